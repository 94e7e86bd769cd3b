"""Turning columns of cells into numbers and dates, under the conventions of their file.

Each column is cast directly; only where that fails are its distinct values cleaned one by one.
"""

from collections import Counter
from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import (
    NO_NUMBER,
    Mask,
    among,
    mask,
    matches,
    name_words,
)
from .clock import Pair, pair_shown, parse_hours
from .dates import POSIX_LAST_YEAR, DateOrder, last_year, order_shown, parse_known_dates
from .numbers import (
    OTHER_DECIMAL,
    Decimal,
    Floats,
    cast_numbers,
    guess_numbers,
    is_percentage,
    is_short_decimal,
    is_whole,
    move_point,
    parse_numbers,
    with_limits,
)
from .options import ReadOptions
from .raw_column import RawColumn, by_row, row_codes
from .wording import counted, listed, quoted

_OTHER_ORDER: dict[DateOrder, DateOrder] = {"day first": "month first", "month first": "day first"}


@dataclass
class Parsed:
    """A column as numbers or dates, and the cells that were neither that nor blank."""

    values: NDArray[np.float64] | NDArray[np.datetime64]
    unparsed: Counter[str] = field(default_factory=Counter)
    markers: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)  # told only if the values are kept
    limits: dict[str, float] = field(default_factory=dict)  # a few such as <0.3, with their values

    @property
    def readable(self) -> int:
        return int((~np.isnan(self.values)).sum())


class Converter:
    """Converts the columns of one file. What it decides holds for later blocks of that file."""

    def __init__(self, options: ReadOptions, columns: Collection[RawColumn]) -> None:
        self.options = options
        self.notes: dict[str, list[str]] = {column.name: [] for column in columns}
        self.markers: set[str] = set()  # as found among numbers and dates
        self.spellings: dict[str, dict[str, str | None]] = {}
        self.unparsed: dict[str, Counter[str]] = {column.name: Counter() for column in columns}
        self.percentages: set[str] = set()
        self.hours: dict[str, Pair] = {}  # the columns of times and durations
        self.decimals: dict[str, Decimal] = {}
        self.orders: dict[str, DateOrder] = {}
        extra = [marker.strip() for marker in options.missing or ()]
        self.user_blanks = frozenset(marker.lower() for marker in extra)
        numbers = guess_numbers(pa.array(extra, pa.string()), percent="points")
        self.sentinels = numbers[np.isfinite(numbers)]
        shown = Counter(column.decimal for column in columns if column.declared in (None, "text"))
        self.decimal_in_doubt = options.decimal is None and bool(shown["."]) == bool(shown[","])
        comma = shown[","] > shown["."] or (not shown["."] and options.separator == ";")
        if comma and not shown[","]:  # semicolons alone suggest a decimal comma, not 1.234 as 1234
            comma = any(c.decimal == "either" and matches(c.sample, ",").any() for c in columns)
        self.decimal: Decimal = options.decimal or ("," if comma else ".")
        self.order: DateOrder | None = options.date_order

    def for_block(self) -> "Converter":
        """A copy that keeps what was decided, so that blocks can be converted in any order."""
        own = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | set):
                setattr(own, name, copy(value))
        own.spellings = {name: dict(spelling) for name, spelling in self.spellings.items()}
        own.notes = {name: [] for name in self.notes}
        own.unparsed = {name: Counter() for name in self.unparsed}
        return own

    def decimal_of(self, column: RawColumn) -> Decimal:
        if column.decimal is None or column.decimal == "either":
            return self.decimals.get(column.name, self.decimal)
        return column.decimal

    def numbers(self, column: RawColumn) -> Parsed:
        decimal = self.decimal_of(column)
        parsed = Parsed(np.empty(len(column.cells)))
        markers = column.sample.filter(column.markers | self.is_user_blank(column.sample))
        parsed.markers.update(marker.strip() for marker in markers.to_pylist())
        start = 0
        for chunk in column.cells.chunks:
            values = _cast_numbers(chunk, markers, decimal)
            if values is None:
                encoded = chunk.dictionary_encode()
                found = parse_numbers(encoded.dictionary, decimal, self.options.percent)
                if self.options.limits != "blank":
                    found = self._with_limits(found, encoded.dictionary, decimal, parsed)
                values = self._spread(found, encoded, parsed)
            parsed.values[start : start + len(chunk)] = values
            start += len(chunk)
        if len(self.sentinels):
            parsed.values[np.isin(parsed.values, self.sentinels)] = np.nan
        if column.form != "numbers" and is_percentage(column.sample).any():
            self.percentages.add(column.name)
        if self.options.percent != "points" and column.name in self.percentages:
            self._complete_percentages(column, parsed)
        if column.decimal == "either" and column.name not in self.decimals:
            parsed.notes += filter(None, [self._decimal_note(column, decimal)])
        if column.decimal is not None:
            self.decimals[column.name] = decimal
        return parsed

    def plain_numbers(self, name: str, cells: pa.ChunkedArray) -> Floats | None:
        """A short cut for more cells of a known column, if all are numbers or known markers."""
        if len(self.sentinels) or name in self.percentages or name in self.hours:
            return None
        markers = pa.array(sorted(self.markers), pa.string())
        decimal, parts = self.decimals.get(name, self.decimal), []
        for chunk in cells.chunks:
            if (values := _cast_numbers(chunk, markers, decimal)) is None:
                return None
            parts.append(values)
        return np.concatenate(parts)

    def _with_limits(
        self, values: Floats, labels: pa.Array, decimal: Decimal, parsed: Parsed
    ) -> Floats:
        filled = with_limits(values, labels, decimal, self.options.percent)
        found = np.isnan(values) & np.isfinite(filled) & ~self.is_user_blank(labels)
        for at in np.flatnonzero(found)[:2].tolist():
            parsed.limits[labels[at].as_py().strip()] = filled[at]
        return filled

    def times(self, column: RawColumn) -> Parsed:
        """Times of day or durations, as hours."""
        encoded = column.cells.dictionary_encode().combine_chunks()
        labels, parsed = encoded.dictionary, Parsed(np.empty(0))
        hours = parse_hours(labels, self.hours.setdefault(column.name, pair_shown(labels)))
        parsed.values = self._spread(hours, encoded, parsed)
        if np.isnan(hours).all():
            return parsed
        # The largest shows best if 45:30 was meant as minutes and seconds.
        at = int(np.nanargmax(hours))
        parsed.notes.append(
            f"{quoted(column.name)} holds times, which were read as hours: "
            f"{quoted(labels[at].as_py().strip())} is {hours[at]:.4g}."
        )
        return parsed

    def _complete_percentages(self, column: RawColumn, parsed: Parsed) -> None:
        """Among percentages, a plain 15 has lost its sign, and a plain 0.15 has not."""
        values: NDArray[Any] = parsed.values
        marked, sizes = is_percentage(column.cells), np.abs(values)
        plain_sizes, marked_sizes = (sizes[rows & (sizes > 0)] for rows in (~marked, marked))
        if not (len(plain_sizes) and len(marked_sizes)):
            return
        example = f"{plain_sizes[0]:.15g}"
        taken = "as it is"
        if np.median(plain_sizes) > 10 * np.median(marked_sizes):
            values[~marked], taken = move_point(values[~marked], -2), f"as {example}%"
        parsed.notes.append(
            f"{quoted(column.name)} mixes percentages and plain numbers: {example} was taken "
            f"{taken}. If that is wrong, write them all one way.",
        )

    def _decimal_note(self, column: RawColumn, decimal: Decimal) -> str | None:
        marks = decimal, OTHER_DECIMAL[decimal]
        ours, other = (parse_numbers(column.sample, mark, self.options.percent) for mark in marks)
        differing = np.flatnonzero(np.isfinite(ours) & (ours != other))
        if self.options.decimal or not len(differing):
            return None
        cell, value = column.sample[differing[0]].as_py(), ours[differing[0]]
        if "," not in cell and decimal == "." and not self.decimal_in_doubt:
            return None
        slips = column.sample.filter(is_short_decimal(column.sample)).to_pylist()
        odd = f" Only {listed(slips)} has a decimal comma." if slips and decimal == "." else ""
        return (
            f"{quoted(column.name)} reads both ways: {quoted(cell.strip())} was taken as "
            f"{value:.15g}. If it means {other[differing[0]]:.15g}, set the decimal mark to "
            f"“{OTHER_DECIMAL[decimal]}”.{odd}"
        )

    def learn_order(self, columns: Collection[RawColumn]) -> None:
        """Let dates that show their order settle it for the columns that do not."""
        shown = Counter(column.order for column in columns)
        if self.order is None and bool(shown["day first"]) != bool(shown["month first"]):
            self.order = "day first" if shown["day first"] else "month first"

    def dates(self, column: RawColumn) -> Parsed:
        encoded = column.cells.dictionary_encode().combine_chunks()
        shown = column.order if column.is_short else order_shown(encoded.dictionary)
        parsed = Parsed(np.empty(0))
        order = self.orders.get(column.name) or self.order or "day first"
        if shown in ("day first", "month first") and column.name not in self.orders:
            order = "day first" if shown == "day first" else "month first"
        elif shown == "either" and self.order is None and column.name not in self.orders:
            parsed.notes.append(
                f"No date in {quoted(column.name)} settles whether the day or the month comes "
                f"first. They were read {order}; set the date order to {_OTHER_ORDER[order]} "
                "if that is wrong."
            )
        if shown:
            self.orders[column.name] = order
        labels = encoded.dictionary
        latest = self.options.last_year or last_year(name_words(column.name))
        dates = parse_known_dates(labels, order, latest)
        parsed.values = self._spread(dates, encoded, parsed)
        early = np.flatnonzero(dates < np.datetime64(str(POSIX_LAST_YEAR - 99)))
        if len(early) and len(short := early[~matches(labels.take(early), r"\d{4}")]):
            parsed.notes.append(
                f"In {quoted(column.name)}, two-digit years that would lie in the future were "
                f"put a century back: {quoted(labels[short[0]].as_py())} is in "
                f"{dates[short[0]].astype('datetime64[Y]')}. If that is wrong, write them in full.",
            )
        return parsed

    def _spread(
        self, values: NDArray[Any], encoded: pa.DictionaryArray, parsed: Parsed
    ) -> NDArray[Any]:
        """Each row's value from those of the distinct labels, noting the ones that had none."""
        labels = encoded.dictionary
        blank = np.array("NaT" if values.dtype.kind == "M" else "nan", dtype=values.dtype)
        values = np.where(self.is_user_blank(labels), blank, values)
        failed = np.flatnonzero(np.isnan(values))
        if len(failed):
            unread = labels.take(failed)
            markers = among(unread, NO_NUMBER) | self.is_user_blank(unread)
            parsed.markers.update(marker.strip() for marker in unread.filter(markers).to_pylist())
            counts = np.bincount(row_codes(encoded), minlength=len(labels))[failed[~markers]]
            cells = unread.filter(~markers).to_pylist()
            parsed.unparsed.update(dict(zip(cells, counts.tolist(), strict=True)))
        return by_row(np.append(values, blank), encoded)

    def accept(self, name: str, parsed: Parsed) -> NDArray[Any]:
        """The values to keep, as integers where all are whole; what was lost goes on record."""
        self.markers |= parsed.markers
        for note in parsed.notes:
            self.note(name, note)
        if limits := list(parsed.limits.items())[:2]:
            taken = " and ".join(f"{quoted(cell)} as {value:.15g}" for cell, value in limits)
            self.note(name, f"In {quoted(name)}, limits were read as numbers: {taken}.")
        self.add_unparsed(name, parsed.unparsed)
        values = parsed.values
        if values.dtype.kind == "f" and is_whole(values[:100]):
            with np.errstate(invalid="ignore"):
                integers = values.astype(np.int64)
            return integers if (integers == values).all() else values
        return values

    def add_unparsed(self, name: str, more: Counter[str]) -> None:
        unparsed = self.unparsed[name]
        for label, count in more.items():  # a few examples bound the memory
            unparsed[label if label in unparsed or len(unparsed) < 4 else next(iter(unparsed))] += (
                count
            )

    def note(self, name: str, note: str) -> None:
        if note not in self.notes[name]:
            self.notes[name].append(note)

    def all_notes(self, *, finished: bool) -> list[str]:
        """The notes in the order of their columns. Unreadable cells are counted up at the end."""
        notes = [note for notes in self.notes.values() for note in notes]
        return notes + self.unparsed_notes() if finished else notes

    def unparsed_notes(self) -> list[str]:
        return [
            f"{quoted(name)} has {counted(unparsed.total(), 'unreadable cell')}, left blank: "
            f"{'' if len(unparsed) < 4 else 'for example '}{listed(unparsed)}."
            for name, unparsed in self.unparsed.items()
            if unparsed
        ]

    def is_user_blank(self, labels: pa.Array) -> Mask:
        if not self.user_blanks:
            return np.zeros(len(labels), dtype=bool)
        found = among(labels, self.user_blanks)
        if len(self.sentinels):
            found |= np.isin(parse_numbers(labels, self.decimal, "points"), self.sentinels)
        return found


def _cast_numbers(cells: pa.Array, markers: pa.Array, decimal: Decimal) -> Floats | None:
    if len(markers):
        cells = pc.if_else(pc.is_in(cells, markers), None, cells)
    if decimal == ",":
        if mask(pc.match_substring(cells, ".")).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    values = cast_numbers(cells)
    return cast_numbers(pc.ascii_trim_whitespace(cells)) if values is None else values
