"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, 12%, $1,200, (300)."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import distinct_text, matches

Decimal = Literal[".", ","]
Floats = NDArray[np.float64]

# Digits that are no quantity: a zero in front, or more of them than a float can hold.
CODE = r"^\s*(0\d+|\d{17,})\s*$"

_CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF)"
_UNITS = rf"^([-+(]?){_CURRENCY}\pZ*|\pZ*(?:{_CURRENCY}|%)(\)?)$"
_GROUPING = {".": r"[,'’\pZ]", ",": r"[.'’\pZ]"}
_NUMBER = {
    mark: rf"^[-+]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][-+]?\d+)?$"
    for mark, group in _GROUPING.items()
}


def _bare(labels: pa.Array) -> pa.Array:
    """The labels without padding and units, and with an ordinary minus sign in front."""
    text = pc.utf8_trim_whitespace(labels)
    if matches(text, r"[^\d.,]").any():
        text = pc.replace_substring_regex(text, r"[−–]", "-")
        text = pc.replace_substring_regex(text, _UNITS, r"\1\2")
        text = pc.replace_substring_regex(text, r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2")
    return text


def parse_numbers(labels: pa.Array, decimal: Decimal) -> Floats:
    """Each label's value, or NaN. A percentage keeps its face value: 12% is 12."""
    text = _bare(labels)
    text = pc.if_else(pc.match_substring_regex(text, _NUMBER[decimal]), text, None)
    text = pc.replace_substring_regex(text, _GROUPING[decimal], "")
    text = pc.replace_substring(text, ",", ".")
    return finite(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))


def finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def decimal_shown(labels: pa.Array) -> Decimal | Literal["either"] | None:
    """The decimal mark that reads more labels; "either" for 1,234; None if no label has a mark."""
    marked = labels.filter(pc.match_substring_regex(labels, r"[.,]\d"))
    if not len(marked):
        return None
    text = _bare(marked)
    point, comma = (int(matches(text, pattern).sum()) for pattern in _NUMBER.values())
    if point == comma:
        return "either" if point else None
    return "." if point > comma else ","


def guess_numbers(labels: pa.Array) -> Floats:
    return parse_numbers(labels, "," if decimal_shown(labels) == "," else ".")


def as_numbers(column: pd.Series) -> Floats:
    """A column of any dtype as float64, with NaN where it is blank or unreadable."""
    if column.dtype.kind in "biuf":
        return finite(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if column.dtype == object and pd.api.types.infer_dtype(column) == "boolean":
        return as_numbers(column.astype("boolean"))
    codes, labels = distinct_text(column)
    return np.append(guess_numbers(labels), np.nan)[codes]
