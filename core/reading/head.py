"""What each of a file's first rows looks like: a title, names, units or data."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from .cells import NO_NUMBER, among
from .dates import order_shown, parse_dates
from .numbers import parse_numbers

HIGHEST_HEADER = 60
_COLUMNS_JUDGED = 300
ROWS_JOINED = 4  # unless the user asks for more
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°$€£-].?|[kcmµnd]?[mglsjwvah][²³23]?(/\w+)?|units?|years?|yrs?|days?|min|lbs?"
    r"|in|ft|usd|eur|gbp|[kmh]?pa|mmhg|bpm|pp[mb]|pcs|count|text|date|[ymd/.-]{8,10}",
    re.I,
)
_TYPE = re.compile(
    r"[cdst]|continuous|discrete|string|time|text|date(time)?|numeric|number|nominal|categorical"
    r"|factor|int(eger)?\d*|float\d*|double|real|bool(ean)?|char(acter)?|str|object|<\w+>",
    re.I,
)
_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\w+=\S+)( |$))+")
_JSON = re.compile(r"\{\s*[\"'].*:.*\}", re.S)

Row = Sequence[str]


class Head:
    """A file's first rows, with each cell known as a value (number or date), a word or neither."""

    def __init__(self, rows: Sequence[Row]) -> None:
        width = min(max(map(len, rows)), _COLUMNS_JUDGED)
        flat = [row[at].strip() if at < len(row) else "" for row in rows for at in range(width)]
        labels = pa.array(flat, pa.string())
        self.cells = np.array(flat, dtype=object).reshape(-1, width)
        self.numbers = parse_numbers(labels, ".").reshape(-1, width)
        self.values = np.isfinite(self.numbers)
        others = labels.filter(~self.values.ravel())
        is_date = ~np.isnat(parse_dates(others, "day first"))
        if order_shown(others):
            is_date |= ~np.isnat(parse_dates(others, "month first"))
        self.values[~self.values] = is_date
        self.words = ~self.values & ~among(labels, NO_NUMBER).reshape(-1, width)
        self.filled = (self.cells != "").sum(axis=1)
        body = slice(len(rows) // 2, None)
        self.typed = self.values[body].sum(axis=0) > 2 * self.words[body].sum(axis=0)
        self.usual = float(np.median(self.filled[body]))
        self.lengths = [len(row) for row in rows]

    def guess(self, expected: Collection[str]) -> tuple[int | None, int]:
        """The header's position, if there is one, and that of the first row of data."""
        top = range(min(len(self.cells), HIGHEST_HEADER))
        wide = [row for row in top if self.filled[row] > self.usual / 2] or [0]
        uncommented = next((at for at in wide if not self.cells[at, 0].startswith("# ")), wide[0])
        start = uncommented if self._is_header(uncommented) else wide[0]
        nameless = expected and all(re.fullmatch(r"column \d+", name) for name in expected)
        if nameless and not self.words[start, self.typed].any():
            return None, 0  # a lone word above may be a case's ID
        header = start if self._is_header(start) else None
        for row in top[start + 1 : len(self.cells) - 1]:
            if header is not None and self._is_metadata(row):
                break
            if self._replaces(row, start if header is None else header):
                header = row
            elif self.filled[row] >= self.usual:
                break
        if header is not None:
            return header, header + 1
        if start and self._is_header(start - 1) and self.filled[start - 1] > 1:
            return start - 1, start  # a header that leaves many columns unnamed
        return None, self._first_data(start)

    def _first_data(self, start: int) -> int:
        """Sparse rows above a table with no header are data, unless they hold one lone word."""
        titles = (self.filled == 1) & self.words.any(axis=1)
        return next((row for row in range(start) if not titles[row]), start)

    def _label_recurs(self, row: int) -> list[bool]:
        """For each column of labels, whether this row's cell is among them further down."""
        below = self.cells[row + 1 :]
        below = below[(below != self.cells[row]).any(axis=1)]  # joined files repeat their header
        recurs = []
        for column in np.flatnonzero(~self.typed & (self.cells[row] != "")):
            cell, labels = self.cells[row, column], set(below[:, column])
            recurs.append(cell in labels and labels != {cell, ""})
        return recurs

    def _is_header(self, row: int) -> bool:
        words, values = self.words[row, self.typed].sum(), self.values[row, self.typed].sum()
        recurs = self._label_recurs(row)
        if len(self.cells) == 1 or not (words or values):
            return 2 * sum(recurs) < max(len(recurs), 1) and not self.values[row].any()
        if not values:
            return True
        if any(recurs):
            return bool(words > values)
        return bool(words) or self._numbers_are_names(row, has_labels=bool(recurs))

    def _numbers_are_names(self, row: int, has_labels: bool) -> bool:
        """Years, wavelengths or 0, 1, 2: even steps that the next row does not take."""
        if row + 1 == len(self.cells):
            return False
        steps, next_steps = (np.diff(self.numbers[at, self.typed]) for at in (row, row + 1))
        if not len(steps) or steps[0] <= 0 or np.ptp(steps) != 0 or (steps == next_steps).all():
            return False
        first = self.numbers[row, self.typed][0]
        if 1900 <= first <= 2100 and steps[0] <= 10:
            return True
        return len(steps) > 1 and (has_labels or (first == 0 and steps[0] == 1))

    def _replaces(self, row: int, above: int) -> bool:
        """Whether this row holds the real names, under a row of groups, codes or export details."""
        if self.filled[row] < self.filled[above] or self.values[row].any() or self.is_units(row):
            return False
        if any(self._label_recurs(row)):
            return False
        words = int(self.words[row, self.typed].sum())
        if self.filled[row] == self.filled[above]:
            return words > 1 and words == self.typed.sum()
        if self.typed.any():
            return words > 0
        # With labels alone, only a shorter line or labels that repeat can tell names from data.
        repeats = any(len(set(column)) <= len(column) / 2 for column in self.cells[row + 1 :].T)
        nameless_first = self.filled[row] - self.filled[above] == 1 and not self.cells[above, 0]
        return self.lengths[row] > self.lengths[above] or (repeats and not nameless_first)

    def is_heading(self, row: int) -> bool:
        """Whether the row could head groups of columns, unlike a title or an export's details."""
        if self.cells[row, 0].startswith("#") or self.cells[row, 0].endswith(":"):
            return False
        spans_table = self.lengths[row] == self.lengths[row + 1] or self.filled[row] > 2
        is_detail = self.filled[row] <= 2 and self.filled[row] == (self.cells[row, :2] != "").sum()
        is_title = is_detail and self.cells[row, 0] and self.cells[row + 1, 0]
        return bool(spans_table and not is_title)

    def header_end(self, row: int) -> int:
        """The position after the last row of names, in a header that has reached this row."""
        end = row + 1
        while end - row < ROWS_JOINED and end + 1 < len(self.cells) and self._continues(end):
            end += 1
        return end

    def data_start(self, row: int) -> int:
        """The first row from here on that does not describe the columns."""
        if self._is_json(row + 1) and not self.values[row].any():
            row += 1
        while self._is_metadata(row) or self.is_units(row):
            row += 1
        return row

    def _continues(self, row: int) -> bool:
        """Whether the row holds more of the names: it fits the header's gaps, and not the data."""
        if self._is_metadata(row):
            return False
        if self._is_json(row + 1) and not self.values[row].any():
            return True
        cells, above, below = self.cells[row], self.cells[row - 1], self.cells[row + 1 :]
        if (below == cells).all(axis=1).sum() > (below == above).all(axis=1).sum():
            return False  # other cases give the same answers
        filled = cells != ""
        # A column of ticks holds its own name, or nothing.
        ticks = ((below == cells) | (below == "")).all(axis=0) & (below == "").any(axis=0)
        values = self.numbers[row, self.values[row] & ~ticks]
        years = (self.numbers % 1 == 0) & (self.numbers >= 1900) & (self.numbers <= 2100)
        heads_column = years[row] & (
            2 * years[row + 1 :].sum(axis=0) < self.values[row + 1 :].sum(axis=0)
        )
        if len(values) != heads_column.sum() or len(values) == 1:
            return False
        constant = filled & ~self.typed & (below == cells).all(axis=0)
        if sum(self._label_recurs(row)) > constant.sum():
            return False
        few_labels = np.array([3 * len(set(column)) <= len(column) for column in below.T])
        strangers = self.words[row] & (self.typed | few_labels) & ~ticks & ~constant
        under_heading = filled & (above == "") & np.logical_or.accumulate(above != "")
        named_above = ~filled & (above != "") & (below != "").all(axis=0)
        repeats = len(set(cells[strangers])) < strangers.sum()
        if under_heading.any():
            has_gap = named_above.any() and len(below) > 3
            is_unlike_data = strangers.any() or len(values) or (ticks & filled).sum() > 1
            return bool(is_unlike_data and (has_gap or strangers.sum() + len(values) > 1))
        if len(values) or self.is_units(row):
            return False
        return bool((named_above[0] and strangers.any()) or (repeats and strangers.sum() > 2))

    def _is_metadata(self, row: int) -> bool:
        """Whether the row gives the columns' types, their roles or a program's keys for them."""
        if row + 1 >= len(self.cells) or self.values[row].any():
            return False
        if self._is_json(row) or self._is_flags(row):
            return True
        recurs = self._label_recurs(row)
        if 2 * sum(recurs) > len(recurs) or self.filled[row] < self.usual:
            return False
        types = [cell for cell in self.cells[row] if _TYPE.fullmatch(cell)]
        if self._is_flags(row + 1):
            return bool(types) or all(" " in cell for cell in self.cells[row])
        # Names such as "date" and "time" differ from each other, and types seldom do.
        return len(types) == self.filled[row] > len(set(types)) and not any(recurs)

    def _is_json(self, row: int) -> bool:
        if row + 1 >= len(self.cells):
            return False
        here, below = (all(map(_JSON.fullmatch, filter(None, self.cells[at]))) for at in (row, -1))
        return here and not below

    def _is_flags(self, row: int) -> bool:
        if row + 1 >= len(self.cells) or self.filled[row] >= self.usual:
            return False
        cells = [cell for cell in self.cells[row] if cell]
        follows_types = row > 0 and any(map(_TYPE.fullmatch, self.cells[row - 1]))
        is_clear = follows_types or any(len(cell) > 1 for cell in cells)
        return is_clear and all(map(_FLAGS.fullmatch, cells)) and not any(self._label_recurs(row))

    def is_units(self, row: int) -> bool:
        if row + 1 >= len(self.cells) or self.values[row].any():
            return False
        if self.filled[row] > 1 and not "".join(self.cells[row]).strip("-="):
            return True
        cells = self.cells[row, self.typed & self.words[row]]
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        return 2 * units > len(cells) and not any(self._label_recurs(row))
