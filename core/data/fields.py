"""The recipe for each column that a model uses, applied alike in training and to new rows."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats
from ..errors import InputError
from ..kernels import kernel
from ..reading import ReadOptions, as_dates, as_numbers
from ..reading.cells import NO_NUMBER, among, distinct_text, label_key
from ..reading.clock import Pair, as_hours, clock_of
from ..reading.roles import guess_role, is_used, modelled_role, tick_separator_of
from ..reading.ticks import MOST_CHOICES, ticked
from .choices import ColumnChoice, Monotone
from .columns import Column, Labels, Numbers, Texts
from .cuts import MIN_SUPPORT, bin_codes
from .labels import BLANK_LABEL, bin_labels, label_text, match, natural_order
from .ordering import in_order, with_first
from .problems import Problem

DatePart = Literal["month", "weekday"]
DATE_LABELS: dict[DatePart, tuple[str, ...]] = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
TICK_LABELS = ("no", "yes")
GUESSED = ReadOptions()
LARGEST = 1e100  # a number beyond this cannot be squared and summed, and counts as blank
_WORD = re.compile(r"\b\w\w+\b")  # as scikit-learn's CountVectorizer has it


@dataclass(frozen=True)
class Field:
    source: str  # the table's column
    role: Literal["number", "category", "text", "date"]
    part: DatePart | None = None
    cuts: tuple[float, ...] | None = None
    merge: dict[str, str] = field(default_factory=dict)
    ignore_blanks: bool = False
    keep_rare: bool = False
    order: tuple[str, ...] = ()
    monotone: Monotone | None = None
    clock: Pair | None = None  # set if the numbers are times of day or durations, in hours
    choice: str | None = None  # of a tick-all answer, whose choices `separator` parts
    separator: str = ";"

    @property
    def name(self) -> str:
        part = self.part or self.choice
        return f"{self.source} ({part})" if part else self.source

    def read(self, cells: pd.Series, reading: ReadOptions = GUESSED) -> Column:
        if self.role == "text":
            return _count_words(self.name, cells)
        if self.choice:
            codes, answers = _factorise(cells)
            key = label_key(self.choice)
            ticks = [key in ticked(answer, self.separator) for answer in answers]
            return self._merged(np.array([*ticks, -1])[codes], TICK_LABELS)
        if self.role == "category":
            return self._merged(*_factorise(cells))
        if self.part:
            dates = as_dates(cells, reading.date_order, reading.last_year).dt
            positions = dates.month - 1 if self.part == "month" else dates.day_of_week
            return self._merged(positions.fillna(-1).to_numpy(), DATE_LABELS[self.part])
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":
            numbers = cells.to_numpy()
        elif self.clock:
            numbers = as_hours(cells, self.clock, reading.decimal)
        else:
            numbers = as_numbers(cells, reading.decimal, reading.percent, reading.limits)
        values = np.array(numbers, np.float64)
        _blank_extremes(values)
        if self.cuts is None:
            return Numbers(name=self.name, values=values, clock=bool(self.clock))
        # The largest 16-bit code reads as -1, which is blank.
        codes = bin_codes(values, self.cuts, blank=0xFFFF).view(np.int16)
        return self._merged(codes, bin_labels(self.cuts, bool(self.clock)))

    def ordered(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Its labels from low to high, if they are a number's bins or were given a direction."""
        if self.cuts is not None:
            bins = bin_labels(self.cuts, bool(self.clock))
            return replace(self, order=())._merged(np.zeros(0, np.int64), bins).labels
        return labels if self.monotone in ("increasing", "decreasing") else ()

    def unreadable(self, cells: pd.Series, column: Column) -> Problem | None:
        """The cells that were read as blank, though they hold something."""
        is_parsed = self.role in ("number", "date") and cells.dtype.kind not in "biuf"
        if not is_parsed or self.part == "weekday":
            return None
        rows = np.flatnonzero(column.is_blank() & cells.notna().to_numpy())
        codes, texts = distinct_text(cells.iloc[rows])
        lost = ~among(texts, NO_NUMBER | {BLANK_LABEL})
        if not lost.any():
            return None
        labels = tuple(texts.filter(lost).to_pylist())
        return Problem(self.source, "unreadable", labels, rows[lost[codes]])

    def _merged(self, codes: np.ndarray, labels: tuple[str, ...]) -> Labels:
        if self.merge or self.order:
            targets = list(self.merge.values())
            found = zip(labels, match(labels, list(self.merge)), strict=True)
            renamed = [targets[at] if at >= 0 else old for old, at in found]
            labels = tuple(with_first(list(dict.fromkeys(renamed)), self.order))
            codes = np.append(match(renamed, labels), -1)[codes]
        return Labels(name=self.name, codes=codes.astype(np.int32), labels=labels)


def plan_fields(
    cells: Mapping[str, pd.Series], choices: Mapping[str, ColumnChoice]
) -> tuple[list[Field], dict[str, str], list[str]]:
    """The fields to use, why each other column is left out, and which of those by a guess."""
    fields: list[Field] = []
    unused: dict[str, str] = {}
    guessed = []
    for name, column in cells.items():
        choice = choices.get(name, _NO_CHOICE)
        declared = choice.role or column.attrs.get("roles", {}).get(name)
        role = declared or guess_role(column)
        options = choice.ignore_blanks, choice.keep_rare, choice.order, choice.monotone
        if not is_used(role, choice.use):
            unused[name] = "left out by choice" if choice.use is False else role
            if choice.use is None and not declared and role != "constant":
                guessed.append(name)
        elif role == "date":
            for part in DATE_LABELS:
                fields.append(Field(name, role, part, None, choice.merge, *options))
        elif role == "category" and not declared and (ticks := _tick_fields(name, column, choice)):
            fields += ticks
        else:
            role = modelled_role(column, role, bool(choice.role or choice.cuts))
            assert role != "identifier"
            assert role != "constant"
            if choice.cuts and role != "number":
                raise InputError(f"Column “{name}” is a {role}, so it cannot take cut points.")
            if choice.monotone not in (None, "none") and role == "text":
                raise InputError(f"Column “{name}” is a text, so it cannot be monotone.")
            merge = choice.merge
            if merge and role == "category":
                merge = _exact_merge(column, merge)
            clock = clock_of(column) if role == "number" else None
            fields.append(Field(name, role, None, choice.cuts, merge, *options, clock=clock))
    return fields, unused, guessed


_NO_CHOICE = ColumnChoice()


def _tick_fields(name: str, cells: pd.Series, chosen: ColumnChoice) -> list[Field]:
    """A yes/no field for each choice of a tick-all answer, unless whole answers were merged."""
    if chosen.cuts or chosen.merge.keys() - TICK_LABELS or not (mark := tick_separator_of(cells)):
        return []
    rows, spellings = Counter[str](), dict[str, str]()
    for answer, count in cells.value_counts().items():
        for key, choice in ticked(str(answer), mark).items():
            rows[key] += count
            spellings.setdefault(key, choice)
    common = [spellings[key] for key, n in rows.most_common(MOST_CHOICES) if n >= MIN_SUPPORT]
    whole = Field(name, "category", merge=chosen.merge, ignore_blanks=chosen.ignore_blanks)
    return [
        replace(whole, choice=choice, separator=mark, monotone=chosen.monotone)
        for choice in sorted(common, key=natural_order)
    ]


@kernel(light=True)
def _blank_extremes(values: Floats) -> None:
    for row in range(len(values)):
        if abs(values[row]) > LARGEST:
            values[row] = np.nan


def _exact_merge(cells: pd.Series, merge: dict[str, str]) -> dict[str, str]:
    """A label that only resembles a merged one, as "A" does "a", keeps to itself."""
    labels, keys = _factorise(cells)[1], list(merge)
    meant = set(match(keys, labels).tolist())
    alike = np.flatnonzero(match(labels, keys) >= 0).tolist()
    return merge | {labels[at]: labels[at] for at in alike if at not in meant}


def _factorise(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, values, ordered = cells.array.codes, cells.dtype.categories, cells.dtype.ordered
    else:
        try:
            codes, values = pd.factorize(cells)
        except TypeError:
            raise InputError(
                f"Column “{cells.name}” holds lists or other objects. Give one value in each cell."
            ) from None
        ordered = False
    texts = [label_text(value) for value in values.tolist()]
    named = dict.fromkeys(text for text in texts if text.strip())
    labels = list(named) if ordered else in_order(named)
    if labels != texts:
        codes = np.append(match(texts, labels), -1)[codes]
    return codes, tuple(labels)


def _count_words(name: str, cells: pd.Series) -> Texts:
    texts = [_WORD.findall(text.lower()) for text in cells.astype("str").fillna("").tolist()]
    codes, words = pd.factorize(np.array(list(chain.from_iterable(texts)), object), sort=True)
    rows = np.repeat(np.arange(len(texts)), np.array(list(map(len, texts)), np.int64))
    counts = sparse.csr_array((np.ones(len(codes)), (rows, codes)), (len(texts), len(words)))
    return Texts(name=name, counts=counts, words=tuple(words))
