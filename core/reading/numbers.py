"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, 12%, $1,200, (300)."""

from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Mask, distinct_text, matches

Decimal = Literal[".", ","]
Percent = Literal["fraction", "points"]  # whether 12% is 0.12 or 12
Limits = Literal["number", "blank"]  # what <0.3 is among numbers
Floats = NDArray[np.float64]

# Digits that are no quantity: a zero in front, or more of them than a float can hold.
CODE = r"^\s*(0\d+|\d{16,})\s*$"

# A measurement beyond what the instrument can tell: <0.3, >= 1000.
LIMIT = r"^\s*(?:[<>]=?|[≤≥])\s*"
_BEYOND_LIMIT = 0.01  # as a share of the limit
_SLIP_SHARE = 0.02  # far below the tenth of three-place decimals that end in a dropped zero

OTHER_DECIMAL: dict[Decimal, Decimal] = {".": ",", ",": "."}

_SPACES = " \xa0\u2009\u202f"
_CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF)"
_UNITS = rf"^([-+(]?){_CURRENCY}[{_SPACES}]*|[{_SPACES}]*(?:{_CURRENCY}|%)(\)?)$"
# What may be a number with more than digits. The patterns that bare one are slow to compile.
_DRESSED = r".-|[$%(]|USD|EUR|GBP|CHF|[^\x00-\x7f]"
_GROUPING = {".": f"[,'’{_SPACES}]", ",": f"[.'’{_SPACES}]"}
_LAKHS = {".": r"|[1-9]\d{0,2}(,\d\d)+,\d{3}", ",": ""}  # 12,34,567, as in India
_NUMBER = {
    mark: rf"^[-+]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+{_LAKHS[mark]})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][-+]?\d+)?$"
    for mark, group in _GROUPING.items()
}


def _bare(labels: pa.Array) -> pa.Array:
    """The labels without padding and units, and with an ordinary minus sign in front."""
    text = pc.utf8_trim_whitespace(labels)
    if matches(text, _DRESSED).any():
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
            if matches(text, "[０-９]").any():
                text = pc.utf8_normalize(text, "NFKC")
            text = pc.replace_substring_regex(text, r"[−–]", "-")
        text = pc.replace_substring_regex(text, _UNITS, r"\1\2")
        text = pc.replace_substring_regex(text, r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2")
    return text


def parse_numbers(labels: pa.Array, decimal: Decimal, percent: Percent | None = None) -> Floats:
    """Each label's value, or NaN. As in a workbook, 12% is 0.12, unless `percent` is "points".

    `decimal` settles the labels that read both ways; 2,5 and 2.5 need no settling.
    """
    if decimal == "." and (values := cast_numbers(labels)) is not None:
        return values
    text, values = _bare(labels), np.full(len(labels), np.nan)
    for mark in (decimal, OTHER_DECIMAL[decimal]):
        if (
            np.isnan(values).any()
            and (fits := np.isnan(values) & matches(text, _NUMBER[mark])).any()
        ):
            digits = pc.replace_substring_regex(text.filter(fits), _GROUPING[mark], "")
            values[fits] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    if percent != "points" and (marked := is_percentage(labels)).any():
        values[marked] = move_point(values[marked], -2)
    return finite(values)


def with_limits(
    values: Floats, labels: pa.Array, decimal: Decimal, percent: Percent | None = None
) -> Floats:
    """The labels' values, with one just below 0.3 for <0.3, and just above 1000 for >1000."""
    if not np.isnan(values).any() or not (rows := matches(labels, LIMIT)).any():
        return values
    labels, values = labels.filter(rows), values.copy()
    limits = parse_numbers(pc.replace_substring_regex(labels, LIMIT, ""), decimal, percent)
    side = matches(labels, ">[^=]").astype(float) - matches(labels, "<[^=]")
    with np.errstate(over="ignore"):
        beyond = limits + side * _BEYOND_LIMIT * np.where(limits == 0, 1, np.abs(limits))
    values[rows] = finite(move_point(beyond, 0))
    return values


def is_percentage(labels: pa.Array) -> Mask:
    return matches(labels, "[%％]")


def move_point(values: Floats, places: int) -> Floats:
    """Rounded, so that 12.3% is the 0.123 of a workbook, which 12.3 / 100 is not."""
    return np.array([float(f"{value:.15g}") for value in (values * 10.0**places).tolist()])


def cast_numbers(labels: pa.Array) -> Floats | None:
    """The values, if every label is a number as a program would write it."""
    try:
        labels[:20].cast(pa.float64())  # a long cast is slow to fail
        return finite(labels.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def is_whole(values: NDArray[Any]) -> bool:
    return bool((values == np.rint(values)).all())


def finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def decimal_shown(labels: pa.Array) -> Decimal | Literal["either"] | None:
    """The decimal mark that reads more labels; "either" for 1,234; None if no label has a mark."""
    marked = labels.filter(pc.match_substring_regex(labels, r"[.,]\d"))
    if not len(marked):
        return None
    if cast_numbers(marked) is not None:
        return "either" if matches(marked, r"^[-+]?[1-9]\d?\d?\.\d{3}$").all() else "."
    text = _bare(marked)
    point, comma = (int(matches(text, pattern).sum()) for pattern in _NUMBER.values())
    # One mistyped 12,5 does not show that every 1,200 beside it is 1.2.
    slips = int(is_short_decimal(text).sum()) if comma > point > 1 else 0
    if point == comma or comma - point == slips <= max(1, _SLIP_SHARE * point):
        return "either" if point else None
    return "." if point > comma else ","


def is_short_decimal(labels: pa.Array) -> Mask:
    """Which labels have a comma that would mark thousands, but for the count of digits after it."""
    return matches(labels, r"^\D*[1-9]\d{0,2},(\d\d?|\d{4})\D*$")


def guess_numbers(
    labels: pa.Array,
    decimal: Decimal | None = None,
    percent: Percent | None = None,
    limits: Limits = "blank",
) -> Floats:
    """With the decimal mark that the labels show, or else the one given."""
    shown = decimal_shown(labels)
    comma = shown == "," or (shown != "." and decimal == ",")
    mark: Decimal = "," if comma else "."
    values = parse_numbers(labels, mark, percent)
    return values if limits == "blank" else with_limits(values, labels, mark, percent)


def as_numbers(
    column: pd.Series,
    decimal: Decimal | None = None,
    percent: Percent | None = None,
    limits: Limits | None = None,
) -> Floats:
    """A column of any dtype as float64, with NaN where it is blank or unreadable."""
    if column.dtype.kind in "biuf":
        return finite(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if column.dtype == object and pd.api.types.infer_dtype(column) == "boolean":
        return as_numbers(column.astype("boolean"))
    codes, labels = distinct_text(column)
    return np.append(guess_numbers(labels, decimal, percent, limits or "number"), np.nan)[codes]
