"""The tables that the benchmarks use: those of a data folder, and generated ones.

A data folder has an INDEX.csv with the columns file, class_column and coded_categories.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import bayeslens as bl
from bayeslens.reading import Role


@dataclass(frozen=True)
class Problem:
    name: str
    frame: pd.DataFrame
    target: str

    @property
    def columns(self) -> pd.DataFrame:
        return self.frame.drop(columns=self.target)

    @property
    def classes(self) -> pd.Series:
        return self.frame[self.target]


def indexed(folder: Path, part: str) -> Iterator[Problem]:
    index = pd.read_csv(folder / "INDEX.csv").fillna("")
    for entry in index[index["file"].str.startswith(f"{part}/")].itertuples():
        if entry.coded_categories == "all":
            frame = pd.read_csv(folder / entry.file, dtype="category", keep_default_na=False)
        else:
            roles: dict[str, Role] = dict.fromkeys(
                filter(None, entry.coded_categories.split("|")), "category"
            )
            frame = bl.read_table(folder / entry.file, roles=roles).frame
        yield Problem(Path(entry.file).name.split(".")[0], frame, entry.class_column)


def generated(
    name: str, rows: int, columns: int, classes: int = 2, numbers: int = 0, seed: int = 0
) -> Problem:
    """Each column follows the class or one or two earlier columns, with noise."""
    random = np.random.default_rng(seed)
    y = random.integers(0, classes, rows)
    codes, cells = [y], {}
    for at in range(columns):
        size = int(random.integers(2, 7))
        first, second = (codes[pick] for pick in random.integers(0, len(codes), 2))
        source = [y, first, np.maximum(first, second)][at % 3]
        rule = random.integers(0, size, source.max() + 1)
        codes.append(
            np.where(random.random(rows) < 0.5, rule[source], random.integers(0, size, rows))
        )
        if at < numbers:
            cells[f"number {at}"] = (codes[-1] + random.normal(size=rows)).round(4)
        else:
            cells[f"label {at}"] = pd.Categorical.from_codes(codes[-1], list("abcdef")[:size])
    cells["class"] = pd.Categorical.from_codes(y, [f"class {label}" for label in range(classes)])
    return Problem(name, pd.DataFrame(cells), "class")


def unseen_shapes() -> Iterator[Problem]:
    yield generated("small", 500, 12, seed=1)
    yield generated("tall", 300_000, 15, seed=2)
    yield generated("wide", 2000, 300, seed=3)
    yield generated("many classes", 20_000, 25, classes=40, seed=4)
