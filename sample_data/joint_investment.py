"""The known network behind the synthetic joint-investment table.

Will a research institute invest jointly with a company? The class is a parent of all 13 columns,
and six more arcs join the columns. Every probability is invented.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TARGET = "joint_investment"
CLASSES = ("no", "yes")
ROWS = 111


@dataclass(frozen=True)
class Column:
    """A column of two labels.

    `given_no` and `given_yes` hold, for each class, the chance of the second label when none, one,
    two... of the parents take their own second label.
    """

    labels: tuple[str, str]
    given_no: tuple[float, ...]
    given_yes: tuple[float, ...]
    parents: tuple[str, ...] = ()


_LEVELS = ("low", "high")

# Parents come before their children.
NETWORK = {
    "investment_type": Column(("equity", "loan"), (0.6,), (0.4,)),
    "debt": Column(_LEVELS, (0.65,), (0.35,)),
    "investment_amount": Column(("small", "large"), (0.45,), (0.55,)),
    "capital": Column(_LEVELS, (0.38,), (0.62,)),
    "income": Column(_LEVELS, (0.35,), (0.65,)),
    "income_tax": Column(_LEVELS, (0.42,), (0.58,)),
    "institute_capital": Column(
        _LEVELS, (0.97, 0.95, 0.03), (0.97, 0.05, 0.03), ("investment_type", "debt")
    ),
    "relationship": Column(("new", "established"), (0.75, 0.1), (0.2, 0.9), ("investment_amount",)),
    "company_size": Column(
        ("small", "large"),
        (0.01, 0.02, 0.98, 0.99),
        (0.01, 0.02, 0.98, 0.99),
        ("capital", "income", "income_tax"),
    ),
    "sector": Column(("services", "industry"), (0.3,), (0.7,)),
    "company_age": Column(("young", "mature"), (0.35,), (0.7,)),
    "exports": Column(("no", "yes"), (0.25,), (0.55,)),
    "region": Column(("north", "south"), (0.5,), (0.5,)),
}

# The true (parent, child) arcs, besides those from the class.
ARCS = tuple((parent, name) for name, column in NETWORK.items() for parent in column.parents)


def sample(rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """Draw a table from the network. The defaults give the shipped table."""
    generator = np.random.default_rng(seed)
    classes = (generator.random(rows) < 0.5).astype(int)
    codes = {TARGET: classes}
    table = {}
    for name, column in NETWORK.items():
        raised_parents = sum(codes[parent] for parent in column.parents)
        chance = np.array([column.given_no, column.given_yes])[classes, raised_parents]
        codes[name] = (generator.random(rows) < chance).astype(int)
        table[name] = np.array(column.labels)[codes[name]]
    return pd.DataFrame({**table, TARGET: np.array(CLASSES)[classes]})
