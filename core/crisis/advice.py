"""Choices under which models can be told apart. They rest on counts of crises, never on scores."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..checks import check_count
from ..data.lookup import find_column
from ..evaluation.splits import shown_time
from ..evaluation.verdict import MIN_RARE_ROWS, MIN_SPELLS, count_spells
from ..reading.frames import to_pandas
from .measures import cmax
from .prices import by_date, checked_prices
from .problem import TARGET, CrisisProblem, crisis_count, cutoff_range

PERCENTS = range(5, 51, 5)
CUTOFFS_TRIED = 120
# With one spell to learn from, a model knows that crisis, and nothing of crises.
MIN_TRAINING_SPELLS = 2


def suggest_choices(
    frame: pd.DataFrame, date: str, price: str, window: int = 12, horizon: int = 1
) -> dict[str, Any] | None:
    """The `cutoff` and `quantile` of `prepare_crisis` nearest to its defaults that leave enough
    crises on each side for a verdict, or None if there are none."""
    check_count("The window", window, 1)
    check_count("The horizon", horizon, 1)
    frame = to_pandas(frame)
    table = by_date(frame, find_column(frame, date, "the dates"))
    prices = checked_prices(table[find_column(table, price, "the price")].dropna())
    return _search(cmax(prices, window), window, horizon)


def verdict_hint(problem: CrisisProblem) -> str | None:
    """What to change, if the test dates hold too few crises for a verdict."""
    crisis = problem.series[TARGET]
    tested = crisis[crisis.index > problem.cutoff].iloc[problem.horizon :]
    if _allows_verdict(tested.to_numpy()):
        return None
    cause = (
        f"A verdict needs {MIN_RARE_ROWS} crisis dates in {MIN_SPELLS} spells among the test "
        f"dates, with calm between them, and these have {crisis_count(tested)}."
    )
    if not (found := _search(problem.series["cmax"], problem.window, problem.horizon)):
        return (
            f"{cause} This history is too short for any cut-off to give that. Give a longer one, "
            "or shorten the window."
        )
    cutoff = shown_time(found["cutoff"])
    change = "keep the cut-off" if found["cutoff"] == problem.cutoff else f"cut off at {cutoff}"
    return f"{cause} Count the worst {found['quantile']:.0%} as a crisis, and {change}."


def _search(falls: pd.Series, window: int, horizon: int) -> dict[str, Any] | None:
    """The rarest crises that will do, cut off in the middle third if that can be."""
    earliest, latest = cutoff_range(len(falls), window, horizon)
    middle, values = (len(falls) - 1) // 2, falls.to_numpy()
    step = max(1, len(falls) // CUTOFFS_TRIED)
    places = [at for at in range(middle % step, latest + 1, step) if at >= earliest]
    places.sort(key=lambda at: abs(at - middle))
    for reach in (len(falls) / 6, len(falls)):
        for percent in PERCENTS:
            for last in places:
                if abs(last - middle) <= reach and _suffices(
                    values, last, percent, window, horizon
                ):
                    return {"cutoff": falls.index[last], "quantile": percent / 100}
    return None


def _suffices(falls: Floats, last: int, percent: int, window: int, horizon: int) -> bool:
    crisis = falls < np.nanquantile(falls[: last + 1], percent / 100)
    learned, tested = crisis[window + horizon : last + 1], crisis[last + 1 + horizon :]
    is_taught = learned.sum() >= MIN_RARE_ROWS and count_spells(learned) >= MIN_TRAINING_SPELLS
    return bool(is_taught) and _allows_verdict(tested)


def _allows_verdict(crisis: np.ndarray[Any, Any]) -> bool:
    rare = crisis if 2 * crisis.sum() <= len(crisis) else ~crisis
    return bool(rare.sum() >= MIN_RARE_ROWS) and count_spells(rare) >= MIN_SPELLS
