"""The numbers, dates and booleans of a text file, in the columns where they leave no doubt."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import LABELS_TRIED, NO_NUMBER, among, matches, name_words
from .dates import POSIX_LAST_YEAR, DateOrder, last_year, order_shown, parse_dates
from .grid import Grid
from .numbers import Decimal, decimal_shown, parse_numbers
from .stored import EXACT_DIGITS, CaseBlocks, Cell, Restore, StoredRows, digits_format
from .wording import listed

# Digits that are no quantity: 007, too many to hold, a telephone number, a part such as 12E3.
_CODE = rf"^([-+]?0\d.*|[-+]?\d{{{EXACT_DIGITS + 1},}}|\+[\d ]{{7,}}|\d+[eE]\d+)$"
_LONG_ID = r"^\d{12,}$"
# What a date and time cannot hold: a zone, a month alone, nanoseconds, a version such as 1.2.10.
_NO_PLAIN_DATE = (
    r"(?i):\d\d(\.\d+)?\pZ?([ap]m)? ?(z|utc|gmt|[-+][\d:]+)$|^\w+\W+\d+$|\.\d{7}"
    r"|^(\d\.\d+|\d+\.\d)\.\d\d$"
)
_CURRENCY = r"(?P<sign>[A-Z]{0,2}\p{Sc}|[A-Z]{3})"
_BOOLEANS = frozenset({"true", "false"})
_MOST_PLACES = 9


def restore_text(grid: Grid, names: list[str], blocks: CaseBlocks) -> Restore:
    """Looks through the whole file first, since a late 007 makes codes of a column's numbers."""
    blanks = NO_NUMBER | {marker.strip().lower() for marker in grid.options.missing or ()}
    tallies = [_Tally(blanks) for _ in names]
    for block, is_case in blocks:
        for tally, cells in zip(tallies, block.columns, strict=True):
            tally.add(cells, is_case)
    marks = [tally.marks for tally in tallies if tally.holds("number")]
    orders = [tally.orders for tally in tallies if tally.holds("date")]
    usual_mark = grid.options.decimal or _agreed(marks)
    if not usual_mark and grid.options.separator in (",", None):
        usual_mark = "."
    usual_order = grid.options.date_order or _agreed(orders)
    readings = [tally.reading(usual_mark, usual_order) for tally in tallies]
    if doubts := [name for name, found in zip(names, readings, strict=True) if found.in_doubt]:
        grid.notes.append(
            f"Written as text, since the numbers or dates read both ways: {listed(doubts)}. "
            "Set the decimal mark or the date order to settle that."
        )

    years = [grid.options.last_year or last_year(name_words(name)) for name in names]

    def restore(block: pa.Table) -> StoredRows:
        parts = zip(names, years, readings, block.columns, strict=True)
        return StoredRows({name: _Part(year, found, text) for name, year, found, text in parts})

    return restore


def _agreed(shown: list[set[Any]]) -> Any:
    """The one decimal mark, or date order, that columns show; None if there is not just one."""
    found = set().union(*shown) - {"either", None}
    return found.pop() if len(found) == 1 else None


@dataclass(frozen=True)
class _Reading:
    """How to read one column."""

    kind: str = "text"
    arrow_type: pa.DataType = field(default_factory=pa.string)  # text if any cell would be lost
    decimal: Decimal = "."
    order: DateOrder = "day first"
    in_doubt: bool = False


@dataclass
class _Tally:
    """What the cells of one column show, over all blocks."""

    blanks: frozenset[str]
    counts: Counter[str] = field(default_factory=Counter)
    marks: set[str | None] = field(default_factory=set)
    orders: set[str | None] = field(default_factory=set)
    currencies: set[str] = field(default_factory=set)
    id_lengths: set[int] = field(default_factory=set)

    def add(self, cells: pa.ChunkedArray, is_case: Any) -> None:
        text = pc.utf8_trim_whitespace(cells.combine_chunks())
        # A total has no say in what its column is, but has to fit in it.
        self.counts["fraction"] += int(matches(text, r"\d[%eE.,]|[.,]\d|%").sum())
        text = text.filter(is_case).drop_null()
        text = text.filter(~among(text, self.blanks))
        self.counts["filled"] += len(text)
        self.counts["boolean"] += int(among(text, _BOOLEANS).sum())
        text = text.filter(matches(text, r"\d"))
        is_number = np.isfinite(parse_numbers(text, "."))
        numbers, others = text.filter(is_number), text.filter(~is_number)
        if len(numbers):
            self.counts["number"] += len(numbers)
            self.counts["code"] += int(matches(numbers, _CODE).sum())
            self.marks.add(decimal_shown(pc.unique(numbers)))
            signs = pc.extract_regex(numbers, _CURRENCY).drop_null().field("sign")
            self.currencies.update(pc.unique(signs).to_pylist())
            lengths = pc.if_else(matches(numbers, _LONG_ID), pc.utf8_length(numbers), 0)
            self.id_lengths.update(pc.unique(lengths).to_pylist())
        if len(others) and not np.isnat(_any_dates(others[:LABELS_TRIED])).all():
            dates = others.filter(~np.isnat(_any_dates(others)))
            self.counts["date"] += len(dates)
            self.counts["clock"] += int(matches(dates, r"\d:\d|[ T]\d\d?\.\d\d(\.\d\d)?$").sum())
            self.orders.add(order_shown(pc.unique(dates)))
            for order in ("day first", "month first"):
                self.counts[order] += int((~np.isnat(parse_dates(dates, order))).sum())

    def holds(self, kind: str) -> bool:
        return 2 * self.counts[kind] > self.counts["filled"]

    def reading(self, usual_mark: Decimal | None, usual_order: DateOrder | None) -> _Reading:
        counts = self.counts

        def unless_lost(kind: pa.DataType, fitting: str) -> pa.DataType:
            return kind if counts[fitting] == counts["filled"] else pa.string()

        if self.holds("boolean"):
            return _Reading("boolean", unless_lost(pa.bool_(), "boolean"))
        if self.holds("number"):
            are_ids = len(self.id_lengths) == 1 and 0 not in self.id_lengths
            if counts["code"] or are_ids or len(self.currencies) > 1:
                return _Reading()
            mark = _agreed([self.marks]) or usual_mark
            if not mark and "either" in self.marks:
                return _Reading(in_doubt=True)
            kind = pa.float64() if counts["fraction"] else pa.int64()
            return _Reading("number", unless_lost(kind, "number"), decimal=mark or ".")
        if self.holds("date"):
            if max(counts["day first"], counts["month first"]) < counts["date"]:
                return _Reading(in_doubt=True)  # some in each order
            order = _agreed([self.orders]) or usual_order
            if not order and "either" in self.orders:
                return _Reading(in_doubt=True)
            kind = pa.timestamp("us") if counts["clock"] else pa.date32()
            return _Reading("date", unless_lost(kind, "date"), order=order or "day first")
        return _Reading()


@dataclass(frozen=True)
class _Part:
    last_year: int
    reading: _Reading
    text: pa.ChunkedArray

    def _values(self) -> pa.Array:
        """With null for a cell that is not of the column's kind."""
        text, reading = pc.utf8_trim_whitespace(self.text.combine_chunks()), self.reading
        if reading.kind == "number":
            return pa.array(parse_numbers(text, reading.decimal), from_pandas=True)
        if reading.kind == "date":
            return pa.array(_dates(text, reading.order, self.last_year), from_pandas=True)
        if reading.kind == "boolean":
            return pa.array(among(text, frozenset({"true"})), mask=~among(text, _BOOLEANS))
        return self.text

    def array(self) -> pa.Array:
        kind = self.reading.arrow_type
        return self.text if kind == pa.string() else self._values().cast(kind, safe=False)

    def cells(self) -> Iterable[Cell]:
        shapes = pc.replace_substring_regex(self.text, r"\d", "0").to_pylist()
        values, reading = self._values().to_pylist(), self.reading
        for value, text, shape in zip(values, self.text.to_pylist(), shapes, strict=True):
            if isinstance(value, float):
                yield value, _number_format(shape.strip(), reading.decimal)
            else:
                yield text if value is None else value, ""


def _dates(text: pa.Array, order: DateOrder, latest: int = POSIX_LAST_YEAR) -> Any:
    return parse_dates(pc.if_else(matches(text, _NO_PLAIN_DATE), None, text), order, latest)


def _any_dates(text: pa.Array) -> Any:
    return np.fmin(_dates(text, "day first"), _dates(text, "month first"))


@lru_cache(1024)
def _number_format(shape: str, decimal: Decimal) -> str:
    """The format that shows a number as it was written, given with 0 for each of its digits."""
    parts = re.fullmatch(r"[-+(−]?([^0.,]*?)-?([0.,](?:.*0)?)\.?([^0]*?)[-)]?", shape)
    if not parts or "e" in parts[2].lower():
        return ""
    before, digits, after = parts.groups()
    whole, _, fraction = digits.partition(decimal)
    if len(fraction) > _MOST_PLACES or not re.fullmatch(r"0*(\D0{2,3})*", whole):
        return "0.00%" if "%" in after else ""
    shown = digits_format(len(fraction), grouped=bool(whole.strip("0")))
    if "%" in after:
        return f"{shown}%"
    return f'"{before}"{shown}"{after}"'.replace('""', "")
