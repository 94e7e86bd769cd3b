"""A column before it is typed: its cells as text, and what a sample of them shows."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..seeds import SAMPLE_ROWS
from .cells import NO_NUMBER, among, matches
from .dates import DateOrder, order_shown
from .numbers import cast_numbers, decimal_shown
from .roles import Role

_RUNS_SAMPLED = 16
_CACHED_ROWS = 2**15


class RawColumn:
    """A column's cells, with the distinct values of a sample and their counts."""

    def __init__(
        self,
        name: str,
        cells: pa.ChunkedArray,
        declared: Role | None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.cells, self.is_short = name, cells, len(cells) <= SAMPLE_ROWS
        self.declared = declared  # "text" for strings of any kind
        self.labels = labels or {}  # as in `Grid.labels`
        sample, counts = pc.value_counts(_stretches(cells).drop_null()).flatten()
        self.sample: pa.Array = sample
        self.counts: NDArray[np.int64] = counts.to_numpy()
        self.form = self._form()
        is_full = self.form in ("numbers", "dates")
        self.markers = np.zeros(len(sample), bool) if is_full else among(sample, NO_NUMBER)
        self.decimal: Literal[".", ",", "either"] | None = "." if declared == "number" else None
        if not self.decimal and self.form != "words":
            self.decimal = decimal_shown(sample)
        if self.decimal == "either" and not self.is_short:
            self.decimal = decimal_shown(pc.unique(cells))

    def _form(self) -> Literal["numbers", "dates", "words"] | None:
        """What the whole sample plainly is. Arrow compiles a pattern anew for each call, so the
        trials that this rules out would be most of the time for a small or a wide table."""
        if len(self.sample) and (values := cast_numbers(self.sample)) is not None:
            return None if np.isnan(values).any() else "numbers"
        if not matches(self.sample, "[0-9０-９]").any():
            return "words" if self.is_short and not self.declared else None
        return "dates" if matches(self.sample, r"^\d+[-/]\d+[-/]\d").all() else None

    @cached_property
    def order(self) -> DateOrder | Literal["either"] | None:
        return None if self.form in ("numbers", "words") else order_shown(self.sample)


def _stretches(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A sample of evenly spaced runs of rows, which is quicker to gather than a random one."""
    if len(cells) <= SAMPLE_ROWS:
        return cells
    run = SAMPLE_ROWS // _RUNS_SAMPLED
    starts = np.linspace(0, len(cells) - run, _RUNS_SAMPLED, dtype=int)
    return pa.chunked_array([chunk for at in starts for chunk in cells.slice(at, run).chunks])


def row_codes(encoded: pa.DictionaryArray) -> NDArray[np.int32]:
    """Each row's position among the labels; an empty cell comes after the last."""
    codes = encoded.indices
    return np.asarray(codes.fill_null(len(encoded.dictionary)) if codes.null_count else codes)


def by_row(values: NDArray[Any], encoded: pa.DictionaryArray) -> NDArray[Any]:
    """Each row's value, given one for each label and a last one for an empty cell."""
    rows, codes = np.empty(len(encoded), values.dtype), row_codes(encoded)
    for start in range(0, len(rows), _CACHED_ROWS):  # NumPy widens the codes that it is given
        part = slice(start, start + _CACHED_ROWS)
        values.take(codes[part], out=rows[part], mode="clip")
    return rows
