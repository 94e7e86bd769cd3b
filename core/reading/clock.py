"""Times of day and durations, as hours: 07:30, 7:30 PM, 1 day, 2:30:00, 1h 30m, PT90M."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import LABELS_TRIED, NO_NUMBER, among, distinct_text, mask, matches
from .numbers import Decimal, Floats, as_numbers, guess_numbers

Pair = Literal["h:mm", "m:ss"]  # what two numbers with a colon between them are

_PAIR, _TRIPLE = r"^\s*\d\d?:[0-5]\d\s*$", r"^\s*\d+:[0-5]\d:[0-5]\d\s*$"
_AMOUNT = r"\d{1,12}(?:[.,]\d+)?"
_SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_SPELLINGS = [
    # As in a spreadsheet, 1:30 is hours and minutes, but 1:30.5 is minutes and seconds.
    r"(?P<minus>-)?(?P<minutes>\d{1,6}):(?P<seconds>[0-5]\d[.,]\d+)",
    r"(?:(?P<days>-?\d{1,9}) days?,? \+?)?(?P<minus>-)?(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?:\pZ?(?:h|uhr|z|utc))?",
    r"(?P<hours>0?\d|1[0-2])(?:[:.](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?)?"
    r"\pZ?(?P<half>[ap])\.?m\.?",
    rf"(?P<minus>-)?(?:(?:p?(?P<days>{_AMOUNT}) ?d(?:ays?)?|p)[, t]*)?"
    rf"(?:(?P<hours>{_AMOUNT}) ?h(?:rs?|ours?)?[, ]*)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?m(?:ins?|inutes?)?[, ]*)?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?s(?:ecs?|econds?)?)?",
]
_CLOCK_LIKE = r"(?i)\d(:\d\d|\pZ?([ap]\.?m|[dhms]))"
_READABLE_SHARE = 0.9


def pair_shown(labels: pa.Array) -> Pair:
    """What 45:30 is. Beside 1:02:10, and no time of so many hours, it is minutes and seconds."""
    pairs, triples = (
        parse_hours(labels.filter(matches(labels, form))) for form in (_PAIR, _TRIPLE)
    )
    is_short = len(pairs) and len(triples) and 25 <= pairs.max() < 60
    return "m:ss" if is_short and np.median(pairs) > triples.max() else "h:mm"


def parse_hours(labels: pa.Array, pair: Pair = "h:mm") -> Floats:
    """Each label's hours, since midnight if it is a time of day, or NaN."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(labels))
    if pair == "m:ss":
        text = pc.replace_substring_regex(text, _PAIR, r"\0.0")
    hours = np.full(len(text), np.nan)
    rows = np.flatnonzero(matches(text, _CLOCK_LIKE))
    for spelling in _SPELLINGS:
        if not len(rows):
            break
        parts = pc.extract_regex(text.take(rows), f"^{spelling}$")
        found = mask(parts.is_valid())
        hours[rows[found]] = _seconds(parts.drop_null()) / 3600
        rows = rows[~found]
    return hours


def _seconds(parts: pa.StructArray) -> Floats:
    fields = dict(zip(parts.type.names, parts.flatten(), strict=True))
    seconds = np.zeros(len(parts))
    for unit in filter(fields.__contains__, _SECONDS_IN):
        digits = pc.replace_substring(fields[unit], ",", ".")
        amounts = pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64())
        seconds += amounts.to_numpy() * _SECONDS_IN[unit]
    if "half" in fields:
        return np.asarray(seconds % 43200 + 43200 * mask(pc.equal(fields["half"], "p")))
    return np.where(mask(pc.equal(fields["minus"], "-")), -seconds, seconds)


def are_times(labels: pa.Array) -> bool:
    """Whether the labels are times or durations. One unit throughout may be metres, or "20s"."""
    labels = labels[:LABELS_TRIED]
    if not matches(labels, _CLOCK_LIKE).any():
        return False
    filled = labels.filter(~among(labels, NO_NUMBER))
    is_time = np.isfinite(parse_hours(filled))
    times = pc.utf8_lower(filled.filter(is_time))
    units = pc.unique(pc.replace_substring_regex(times, r"^[-\d.,\s]+|\s+|(\pL)s\s*$", r"\1"))
    has_one_unit = len(units) == 1 and not matches(units, r"[\d:]|[ap]\.?m").any()
    return bool(is_time.mean() >= _READABLE_SHARE) and not has_one_unit


def clock_of(column: pd.Series) -> Pair | None:
    """How a column of numbers wrote its times, if it holds any. They may be hours already."""
    if column.dtype.kind in "biuf":
        read: dict[object, Pair] = column.attrs.get("hours", {})
        return read.get(column.name)
    if column.dtype.kind == "m":
        return "h:mm"
    labels = distinct_text(column)[1]
    return pair_shown(labels) if are_times(labels) else None


def as_hours(column: pd.Series, pair: Pair, decimal: Decimal | None = None) -> Floats:
    """A column of any dtype as hours, which is what a plain number is taken for."""
    if column.dtype.kind == "m":
        return as_numbers(column.dt.total_seconds()) / 3600
    if column.dtype.kind in "biuf":
        return as_numbers(column)
    codes, labels = distinct_text(column)
    hours = np.fmax(parse_hours(labels, pair), guess_numbers(labels, decimal))
    return np.append(hours, np.nan)[codes]


def clock_text(hours: float, places: int = 0) -> str:
    """07:30, or 07:30:15 where there are seconds, which are rounded to so many `places`."""
    minutes, seconds = divmod(round(abs(hours) * 3600, places), 60)
    text = f"{'-' if hours < 0 else ''}{minutes // 60:02.0f}:{minutes % 60:02.0f}"
    if not seconds:
        return text
    digits = np.format_float_positional(seconds, places, trim="-")
    return f"{text}:{'0' if seconds < 10 else ''}{digits}"
