"""Numbers typed with their unit, as in 39.1 mm."""

import re

import pyarrow.compute as pc

from .cells import LABELS_TRIED
from .converter import Converter
from .raw_column import RawColumn
from .roles import FEWEST_VALUES, READABLE_SHARE
from .wording import listed, quoted

# A lone capital stuck to digits is a code, such as seat 12A, and the e3 of 5e3 is no unit.
_WITH_UNIT = re.compile(
    r"[\s<>=≤≥]*[-+−]?[\d.,]*\d(?:\s+|(?![A-Z]\s*$|[eE]\d))(°?[^\W\d_][^\s\d]{0,11}[23]?)\s*"
)


def without_unit(column: RawColumn, converter: Converter, *, is_number: bool) -> RawColumn:
    """The column less the one unit that its cells share; otherwise the column as it is."""
    if column.declared or column.form:
        return column
    cells = column.sample.filter(~column.markers)[:LABELS_TRIED].to_pylist()
    if len(cells) < FEWEST_VALUES and not is_number:
        return column
    found = [match[1] for cell in cells if (match := _WITH_UNIT.fullmatch(cell))]
    plain = sum(cell.strip()[-1:].isdigit() and not _WITH_UNIT.fullmatch(cell) for cell in cells)
    if len(found) <= plain or len(found) + plain < READABLE_SHARE * len(cells):
        return column
    units = sorted({unit.lower().removesuffix("s") or "s" for unit in found})
    name = quoted(column.name)
    if len(units) > 1:
        if len(units) < 4:
            mixed = listed(sorted(set(found)))
            mend = "Give them all in one unit to use them as numbers."
            converter.note(column.name, f"{name} mixes units ({mixed}). {mend}")
        return column
    converter.note(column.name, f"{name} was read as numbers, in {quoted(found[0])}.")
    ending = rf"(?i)(\d)\s*\Q{units[0]}\Es?\s*$"
    return RawColumn(column.name, pc.replace_substring_regex(column.cells, ending, r"\1"), None)
