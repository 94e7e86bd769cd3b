"""What a model said of each test date, whether it saw any crisis coming, and what it says now."""

from typing import Any

import pandas as pd

from ..data.costs import class_position, decide
from ..errors import InputError
from ..evaluation import last_label
from ..evaluation.comparison import Comparison
from ..evaluation.experiment import proba_of
from ..evaluation.splits import shown_time
from ..reading.wording import counted
from .prices import next_dates
from .problem import CRISIS, TARGET, CrisisProblem, spells


def crisis_forecast(problem: CrisisProblem, comparison: Comparison, key: str) -> pd.DataFrame:
    """What a tested model said of each test date.

    Parameters
    ----------
    problem : CrisisProblem
        The result of `prepare_crisis`.
    comparison : Comparison
        The result of `problem.compare`.
    key : str
        The model's name in the comparison.

    Returns
    -------
    DataFrame
        By date: the out-of-sample `probability` of a crisis, whether it was `flagged`, whether
        there was a `crisis`, and whether one was `under_way` when the forecast was made.

    Examples
    --------
    >>> import bayeslens as bl
    >>> from bayeslens.sample_data import SAMPLES
    >>> prices = bl.read_table(SAMPLES["market"].path).frame
    >>> problem = bl.prepare_crisis(prices, date="date", price="index", cutoff="1989")
    >>> forecast = bl.crisis_forecast(problem, problem.compare(["nb"]), "nb")
    >>> forecast.index[0].year
    1990
    """
    experiment, outcomes = comparison.experiment, comparison.outcomes(key)
    at = class_position(CRISIS, comparison.classes)
    dates = pd.Index(experiment.frame[problem.frame.columns[0]].iloc[experiment.tested])
    earlier = problem.series[TARGET].shift(problem.horizon, fill_value=False)
    table = {
        "probability": outcomes.proba[:, at],
        "flagged": outcomes.decided == at,
        TARGET: outcomes.truth == at,
        "under_way": earlier.reindex(dates).to_numpy(bool),
    }
    forecast = pd.DataFrame(table, dates).sort_index()
    forecast.attrs["onsets"] = _onsets(problem, dates.min())
    return forecast


def coming_forecast(problem: CrisisProblem, comparison: Comparison, key: str) -> pd.DataFrame:
    """By date, for the `horizon` dates after the table's last: the `probability` of a crisis under
    the model fitted on all rows, whether it is `flagged`, and the date that it was `made_on`."""
    if comparison.kind(key) == last_label.KEY:
        raise InputError("The last known label is only a baseline. Forecast with another model.")
    dates = next_dates(problem.series.index, problem.horizon)
    rows = problem.latest.set_axis(dates).reset_index(names=problem.frame.columns[0])
    model, classes = comparison.model(key), comparison.classes
    proba, at = proba_of(model, rows, list(rows), classes), class_position(CRISIS, classes)
    decided = decide(proba, classes, comparison.costs or model.get_params().get("costs"))
    table = {"probability": proba[:, at], "flagged": decided == at, "made_on": problem.latest.index}
    return pd.DataFrame(table, dates)


def outlook(coming: pd.DataFrame, model: str = "The model") -> str:
    """The furthest date of a `coming_forecast`, in a sentence."""
    probability, flagged, made_on = coming.iloc[-1]
    percent = f"{probability:.0%}"
    percent = {"0%": "under 1%", "100%": "over 99%"}.get(percent, percent)
    verb = "flags" if flagged else "does not flag"
    told = (
        f"{model} puts the probability of a crisis on {shown_time(coming.index[-1])} at {percent}, "
        f"from what was known on {shown_time(made_on)}, and {verb} it."
    )
    if len(earlier := coming["flagged"].iloc[:-1]):
        told += f" It flags {earlier.sum():,} of the {counted(len(earlier), 'date')} before that."
    return told


def _onsets(problem: CrisisProblem, first_test: Any) -> dict[str, list[str]]:
    """The first date of each crisis that reaches past the cut-off, by the period it lies in."""
    starts = [first for first, last in spells(problem.series[TARGET]) if last > problem.cutoff]
    return {
        "training": [shown_time(date) for date in starts if date <= problem.cutoff],
        "gap": [shown_time(date) for date in starts if problem.cutoff < date < first_test],
        "test": [shown_time(date) for date in starts if date >= first_test],
    }


def foresight(forecast: pd.DataFrame, model: str = "The model") -> str:
    """Scores mostly reward noticing a crisis that has begun. This counts the real warnings."""
    onsets, calm = forecast.attrs["onsets"], forecast[~forecast["under_way"]]
    begun, flagged = calm[TARGET], calm["flagged"]
    alarms = counted(int((flagged & ~begun).sum()), "false alarm")
    sentences = [
        f"A crisis that began on {date} was still under way at the cut-off."
        for date in onsets["training"]
    ]
    if onsets["gap"]:
        sentences.append(
            f"{_began(onsets['gap'])}, in the gap between the cut-off and the first test date, "
            "where no forecast is tested."
        )
    if begun.any():
        sentences.append(
            f"{model} foresaw {(flagged & begun).sum():,} of "
            f"{counted(int(begun.sum()), 'crisis date')} while all was still calm, with {alarms}."
        )
        return " ".join(sentences)
    if onsets["test"]:  # only with a horizon that is longer than the calm between two crises
        sentences.append(
            f"{_began(onsets['test'])}, but every crisis date that was tested was forecast while "
            "a crisis was under way."
        )
    else:
        sentences.append(f"No {'other ' if sentences else ''}crisis began after the cut-off.")
    return " ".join([*sentences, f"{model} raised {alarms} while all was calm."])


def _began(dates: list[str]) -> str:
    if len(dates) == 1:
        return f"A crisis began on {dates[0]}"
    return f"{len(dates):,} crises began from {dates[0]} to {dates[-1]}"
