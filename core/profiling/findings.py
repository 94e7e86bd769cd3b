"""Warnings that save an analysis. Each names its columns, and a clean table has none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..arrays import Ints
from ..data.cells import cross_counts
from ..data.columns import Numbers, Texts
from ..data.dataset import Dataset
from ..data.labels import label_text
from ..data.repeats import surplus_rows
from ..evaluation.splits import TINY_TABLE
from ..reading.wording import counted, listed, quoted
from .association import mutual_information
from .redundancy import redundant_groups

# A column gives the class away if it alone leaves at most this share of a blind guess's mistakes.
GIVEAWAY_MISTAKES = 0.03
_GROUPS_NAMED = 3


@dataclass(frozen=True)
class Finding:
    kind: Literal[
        "giveaway",
        "duplicates",
        "marker",
        "redundant",
        "small classes",
        "identifier",
        "count",
        "weight",
    ]
    message: str
    columns: tuple[str, ...] = ()  # those that it is about
    leave_out: tuple[str, ...] = ()  # those that it suggests leaving out
    marker: str | None = None  # a value that it suggests reading as blank

    def __str__(self) -> str:
        return self.message


def find_warnings(
    frame: pd.DataFrame, data: Dataset, tables: dict[str, Ints], folds: int
) -> list[Finding]:
    """The gravest first. `tables` holds each column's counts, (states, classes)."""
    return [
        *_giveaways(data, tables),
        *_duplicates(frame),
        *_markers(data),
        *_redundant(data),
        *_small_classes(data, folds),
        *_identifiers(data),
    ]


def _giveaways(data: Dataset, tables: dict[str, Ints]) -> Iterator[Finding]:
    weights, n_classes = data.effective_weights, len(data.classes)
    totals = np.bincount(data.y, weights)
    n_rows, blind_mistakes = round(totals.sum()), totals.sum() - totals.max()
    found = {}
    for field, column in zip(data.schema.fields, data.cases.columns, strict=True):
        if isinstance(column, Texts):  # such as a reason that is filled in for one class only
            written = np.minimum(np.diff(column.counts.indptr), 1)
            counts = cross_counts(written, 2, data.y, n_classes, weights)
        else:
            counts = tables[field.name]
        # A row counts as right only if the other rows of its state would have told its class.
        second, top = np.sort(counts, axis=1)[:, -2:].T
        right = round(top[top - 1 > second].sum())
        if n_rows - right <= GIVEAWAY_MISTAKES * blind_mistakes:
            statistic = 2 * math.log(2) * n_rows * mutual_information(counts)
            by_chance = chdtrc(max(len(counts), n_classes) - 1, statistic)
            if by_chance * n_rows * len(data.schema.fields) < 0.001:
                found[field.source] = right
    if found:
        least = min(found.values())
        percent = math.floor(1000 * least / n_rows) / 10
        share = "every row" if least == n_rows else f"{percent}% of rows"
        gives, it = ("gives", "it") if len(found) == 1 else ("each give", "each")
        yield Finding(
            "giveaway",
            f"{listed(found)} {gives} the class away: alone, {it} tells "
            f"{quoted(data.schema.target)} in {share}. Leave out what would not be known "
            "at the time of predicting.",
            tuple(found),
            tuple(found),
        )


def _duplicates(frame: pd.DataFrame) -> Iterator[Finding]:
    if surplus := surplus_rows(frame):
        yield Finding(
            "duplicates",
            f"{surplus:,} rows ({surplus / len(frame):.0%}) repeat another row in every column, "
            "more than chance explains. A model that is tested on copies of its training rows "
            "looks better than it is.",
        )


def _markers(data: Dataset) -> Iterator[Finding]:
    """A whole number such as -200 or -999 that comes again and again, far below all the rest."""
    found: dict[str, list[str]] = {}
    for column in data.cases.columns:
        if isinstance(column, Numbers) and (low := np.fmin.reduce(column.values)) <= -9:
            repeats = np.count_nonzero(column.values == low)
            if low % 1 == 0 and repeats >= max(3, len(data) / 100):
                rest = column.values[column.values > low]
                if len(rest) and rest.min() - low > 3 * rest.std() > 0:
                    found.setdefault(f"{low:.0f}", []).append(column.name)
    if found:
        marker = max(found, key=lambda value: len(found[value]))
        yield Finding(
            "marker",
            f"In {listed(found[marker])}, {marker} comes often and lies far below every other "
            "value. If it stands for a missing value, read it as blank.",
            tuple(found[marker]),
            marker=marker,
        )


def _redundant(data: Dataset) -> Iterator[Finding]:
    source = {field.name: field.source for field in data.schema.fields}
    found = redundant_groups(data.cases)
    groups = [tuple(dict.fromkeys(source[name] for name in group)) for group in found]
    groups = [group for group in dict.fromkeys(groups) if len(group) > 1]
    if groups:
        first, *rest = groups[:_GROUPS_NAMED]
        others = "".join(f" So do {_joined(group)}." for group in rest)
        if more := len(groups[_GROUPS_NAMED:]):
            verb = "is" if more == 1 else "are"
            others += f" And there {verb} {counted(more, 'more such group')}."
        yield Finding(
            "redundant",
            f"{_joined(first)} say nearly the same.{others} Naive Bayes counts such evidence "
            "twice; models with learned arcs allow for it.",
            tuple(name for group in groups for name in group),
            tuple(name for group in groups for name in group[1:]),
        )


def _joined(names: tuple[str, ...]) -> str:
    return f"{listed(names[:-1])} and {quoted(names[-1])}" if len(names) <= 4 else listed(names)


def _small_classes(data: Dataset, folds: int) -> Iterator[Finding]:
    needed = 2 if len(data) < TINY_TABLE else folds  # a tiny table gets fewer folds
    small = np.flatnonzero(data.class_counts < needed)
    if len(small):
        labels = listed(map(label_text, data.classes[small]))
        most = counted(int(data.class_counts[small].max()), "row")
        subject = (
            f"class {labels} has only" if len(small) == 1 else f"classes {labels} have at most"
        )
        yield Finding(
            "small classes",
            f"In {quoted(data.schema.target)}, the {subject} {most}: too few to test in every "
            "fold. Merge small classes with others, or add rows.",
            (data.schema.target,),
        )


def _identifiers(data: Dataset) -> Iterator[Finding]:
    if names := tuple(name for name, why in data.schema.unused.items() if why == "identifier"):
        subject = f"{quoted(names[0])} looks like an identifier, so it is"
        if len(names) > 1:
            subject = f"{_joined(names)} look like identifiers, so they are"
        message = f"{subject} left out. If that is wrong, change the role."
        yield Finding("identifier", message, names)
