"""Columns as the models take them: typed and factorised once, then only sliced."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Flags, Floats, Ints

Rows = Ints | slice


@dataclass(frozen=True, kw_only=True)
class Column:
    name: str
    # Rows whose value is not known, which is not the same as known to be blank.
    hidden: Flags | None = None

    def take(self, rows: Rows) -> Self:
        # Every fold takes every column, and a frozen class's constructor is slow.
        taken, hidden = object.__new__(type(self)), self.hidden
        vars(taken).update(vars(self), hidden=None if hidden is None else hidden[rows])
        vars(taken).update(self._cells(rows))
        return taken

    def is_blank(self) -> Flags:
        raise NotImplementedError

    def _cells(self, rows: Rows) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Numbers(Column):
    values: Floats  # NaN is blank
    clock: bool = False  # whether they are hours, which are shown as 07:30

    def is_blank(self) -> Flags:
        return np.isnan(self.values)

    def _cells(self, rows: Rows) -> dict[str, Any]:
        return {"values": self.values[rows]}

    def known_values(self) -> Floats:
        return self.values if self.hidden is None else np.where(self.hidden, np.nan, self.values)


@dataclass(frozen=True, kw_only=True)
class Labels(Column):
    codes: Ints  # int32 positions in `labels`; -1 is blank
    labels: tuple[str, ...]

    def is_blank(self) -> Flags:
        return self.codes < 0

    def _cells(self, rows: Rows) -> dict[str, Any]:
        return {"codes": self.codes[rows]}


@dataclass(frozen=True, kw_only=True)
class Texts(Column):
    counts: Any  # sparse (rows, words)
    words: tuple[str, ...]

    def is_blank(self) -> Flags:
        return np.asarray(np.diff(self.counts.indptr) == 0)

    def _cells(self, rows: Rows) -> dict[str, Any]:
        return {"counts": self.counts[rows]}
