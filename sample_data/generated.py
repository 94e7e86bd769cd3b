"""Tables that the lessons make to order. All are invented, and the same every time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

CLUES_RIGHT = (0.85, 0.7)  # how often each of two independent clues agrees with the class


def from_counts(counts: Mapping[tuple[str, ...], int], columns: list[str]) -> pd.DataFrame:
    """Each combination of labels, as many times as it is counted."""
    return pd.DataFrame([row for row, n in counts.items() for _ in range(n)], columns=columns)


def with_copies(frame: pd.DataFrame, column: str, times: int) -> pd.DataFrame:
    """The table with one column in it that many times. The copies are numbered from 2."""
    return frame.assign(**{f"{column} {copy}": frame[column] for copy in range(2, times + 1)})


def switches(dependence: float, rows: int = 600) -> pd.DataFrame:
    """A lamp and two switches. In a share `dependence` of the rows the lamp is lit when exactly
    one switch is up (XOR); in the others each switch is an independent clue."""
    draws = np.random.default_rng(0).random((5, rows))
    lit, tangled = draws[0] < np.median(draws[0]), draws[1] < dependence
    first = np.where(tangled, draws[2] < 0.5, lit == (draws[3] < CLUES_RIGHT[0]))
    second = np.where(tangled, first != lit, lit == (draws[4] < CLUES_RIGHT[1]))
    return pd.DataFrame(
        {
            "switch A": np.where(first, "up", "down"),
            "switch B": np.where(second, "up", "down"),
            "lamp": np.where(lit, "lit", "dark"),
        }
    )


def payments(fraud_share: float, rows: int = 2000) -> pd.DataFrame:
    """Two measurements, each one standard deviation higher in a fraud."""
    generator = np.random.default_rng(0)
    fraud = generator.permutation(rows) < round(fraud_share * rows)
    amount, distance = generator.normal(size=(2, rows)) + fraud
    return pd.DataFrame(
        {
            "amount": (100 + 20 * amount).round(2),
            "distance": (50 + 10 * distance).round(1),
            "payment": np.where(fraud, "fraud", "honest"),
        }
    )
