"""What a tested model said of each date, and whether it saw any crisis coming."""

import pandas as pd

from ..estimators.inputs import class_position
from ..evaluation.comparison import Comparison
from ..reading.wording import counted
from .problem import CRISIS, TARGET, CrisisProblem


def crisis_forecast(problem: CrisisProblem, comparison: Comparison, key: str) -> pd.DataFrame:
    """By test date: the out-of-sample `probability` of a crisis, whether it was `flagged`, whether
    there was a `crisis`, and whether one was `under_way` when the forecast was made."""
    experiment, outcomes = comparison.experiment, comparison.outcomes(key)
    at = class_position(CRISIS, comparison.classes)
    dates = pd.Index(experiment.frame[problem.frame.columns[0]].iloc[experiment.tested])
    earlier = problem.series[TARGET].shift(problem.horizon, fill_value=False)
    table = {
        "probability": outcomes.chances[:, at],
        "flagged": outcomes.decided == at,
        TARGET: outcomes.truth == at,
        "under_way": earlier.reindex(dates).to_numpy(bool),
    }
    return pd.DataFrame(table, dates).sort_index()


def foresight(forecast: pd.DataFrame, model: str = "The model") -> str:
    """Scores mostly reward noticing a crisis that has begun. This counts the real warnings."""
    calm = forecast[~forecast["under_way"]]
    begun, flagged = calm[TARGET], calm["flagged"]
    alarms = counted(int((flagged & ~begun).sum()), "false alarm")
    if not begun.any():
        return f"No crisis began in the test period. {model} raised {alarms}."
    return (
        f"{model} foresaw {(flagged & begun).sum():,} of "
        f"{counted(int(begun.sum()), 'crisis date')} while all was still calm, with {alarms}."
    )
