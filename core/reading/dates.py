"""Dates as people write them: 2020-04-25, 25/04/2020, 4/25/20 1:30 PM, 25 Apr 2020."""

import re
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import Field

from .cells import LABELS_TRIED, distinct_text, mask, matches, name_words

DateOrder = Literal["day first", "month first"]
Year = Annotated[int, Field(ge=1900, le=2200)]
Dates = NDArray[np.datetime64]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))?"
    r"\pZ?(?P<half>[ap]m)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?$"
)
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH, _NAME, _GAP = r"(?P<month>\d\d?)", r"(?P<month>[a-z]{3,9})\.?", r"(?:[-/]|\. ?)"
_UNMISTAKABLE = [
    rf"(?P<year>\d{{4}}){_GAP}(?P<month>\d\d?|[a-z]{{3}}){_GAP}{_DAY}",
    rf"{_DAY}\.?[-/ ]?{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)(?P<day>)",
    rf"{_NAME}[- ](?P<year>\d{{4}})(?P<day>)",
]
_ORDERED = {
    "day first": f"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
    "month first": f"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
}
_DATE_LIKE = rf"\d\D+\d|\b({'|'.join(name[:3] for name in _MONTHS.split())}).*\d"
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
_DATE_WORDS = {"date", "datum", "day", "dob", "born", "month", "since", "timestamp"}
_VERSION_WORDS = {"version", "ver", "release", "build", "firmware", "revision"}
_FEW_VERSIONS = 20
POSIX_LAST_YEAR = 2068  # 68 is 2068, and 69 is 1969
_YEARS_AHEAD = 20
_BIRTH = re.compile(r"birth|born|\bdob\b|geb(urt|oren)|naissance|nacimiento|nascita")
_DEADLINE = re.compile(r"expir|matur|\b(due|end|until)\b")


def last_year(name: list[str]) -> int:
    """The latest year that two digits can stand for, in a column with these words in its name."""
    words, now = " ".join(name), date.today().year
    if _BIRTH.search(words):
        return now
    return (
        max(POSIX_LAST_YEAR, now + _YEARS_AHEAD) if _DEADLINE.search(words) else now + _YEARS_AHEAD
    )


def are_versions(name: list[str], labels: pa.Array) -> bool:
    """Whether labels such as 15.1.10 are versions: by their name, or as few and never padded."""
    if _is_dated(name) or "." not in "".join(labels[:LABELS_TRIED].to_pylist()):
        return False
    filled = labels.filter(matches(labels, r"\d"))
    if not matches(filled, r"^\s*\d+\.\d+\.\d+\s*$").all():
        return False
    if _VERSION_WORDS.intersection(name):
        return True
    unpadded = matches(filled, r"^\s*[1-9]\d?\.[1-9]\d?\.[1-9]\d?\s*$")
    return len(filled) < _FEW_VERSIONS and bool(unpadded.all())


def _is_dated(name: list[str]) -> bool:
    dated = any(word in _DATE_WORDS or word.endswith(("ed", "datum")) for word in name)
    return dated or bool(_BIRTH.search(" ".join(name)))


def parse_dates(labels: pa.Array, order: DateOrder, latest: int = POSIX_LAST_YEAR) -> Dates:
    """Each label's date and clock time as written (a time zone is left off), or NaT."""
    with suppress(pa.ArrowInvalid):
        labels[:20].cast(pa.timestamp("us"))  # a long cast is slow to fail
        return np.asarray(pc.cast(labels, pa.timestamp("us")).to_numpy(zero_copy_only=False))
    text = pc.utf8_lower(pc.utf8_trim_whitespace(labels.cast(pa.string())))
    dates = np.full(len(text), np.datetime64("NaT", "us"))
    rows = np.flatnonzero(matches(text, _DATE_LIKE))
    for pattern in (_ORDERED[order], *_UNMISTAKABLE):
        if not len(rows):
            break
        parts = pc.extract_regex(text.take(rows), _WEEKDAY + pattern + _TIME)
        found = mask(parts.is_valid())
        if found.any():
            dates[rows[found]] = _assemble(parts.drop_null(), latest)
            rows = rows[~found]
    return dates


def parse_known_dates(labels: pa.Array, order: DateOrder, latest: int) -> Dates:
    """For a column known to hold dates, where a number is a spreadsheet's count of days."""
    dates = parse_dates(labels, order, latest)
    if not np.isnat(dates).any() or not (serial := matches(labels, r"^[1-7]\d{4}(\.\d+)?$")).any():
        return dates
    seconds = np.rint(labels.filter(serial).cast(pa.float64()).to_numpy() * 86400)
    dates = dates.copy()
    dates[serial] = _SPREADSHEET_EPOCH + seconds.astype("timedelta64[s]")
    return dates


def may_count_days(name: list[str], values: NDArray[Any]) -> bool:
    """Whether numbers under a name like "start date" or "joined" fall in 1954 to 2050 as days."""
    return _is_dated(name) and bool(
        np.fmin.reduce(values) > 20_000 and np.fmax.reduce(values) < 55_000
    )


def _assemble(parts: pa.StructArray, latest: int) -> Dates:
    def number(text: pa.Array, default: str = "0") -> NDArray[np.float64]:
        return np.asarray(pc.ascii_lpad(text, 1, default).cast(pa.float64()))

    spellings = parts.field("month").dictionary_encode()
    known = [_MONTH_NUMBERS.get(spelling, 0) for spelling in spellings.dictionary.to_pylist()]
    month = np.array(known)[np.asarray(spellings.indices)]
    day = number(parts.field("day"), "1")
    fields = pa.concat_arrays([parts.field(name) for name in ("year", "hour", "minute", "second")])
    year, hour, minute, second = number(fields).reshape(4, -1)
    year = np.where(year < 100, latest - (latest - year) % 100, year)
    morning, afternoon = (mask(pc.equal(parts.field("half"), half)) for half in ("am", "pm"))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months + (day - 1).astype(np.int64).astype("timedelta64[D]")
    real = (month > 0) & (days.astype("datetime64[M]") == months) & (hour <= 24) & (minute < 60)
    clock = np.rint((hour * 3600 + minute * 60 + second) * 1e6).astype("timedelta64[us]")
    return np.where(real, days + clock, np.datetime64("NaT", "us"))


def order_shown(labels: pa.Array) -> DateOrder | Literal["either"] | None:
    """The order that reads more labels; "either" for 03/04/2020; None if no label needs one."""
    open_to_doubt = labels.filter(matches(labels, rf"(^|\s)\d\d?{_GAP}\d\d?{_GAP}\d\d"))
    if not len(open_to_doubt):
        return None
    text = pc.utf8_lower(pc.utf8_trim_whitespace(open_to_doubt))
    parts = pc.extract_regex(text, _WEEKDAY + _ORDERED["day first"] + _TIME).drop_null()
    first, second = (np.asarray(parts.field(name).cast(pa.int8())) for name in ("day", "month"))
    by_day, by_month = (
        int(((day > 0) & (month > 0) & (month <= 12) & (day <= 31)).sum())
        for day, month in ((first, second), (second, first))
    )
    if by_day == by_month:
        return "either" if by_day else None
    return "day first" if by_day > by_month else "month first"


def guess_order(labels: pa.Array, default: DateOrder | None = None) -> DateOrder:
    shown = order_shown(labels)
    return (default or "day first") if shown is None or shown == "either" else shown


def as_dates(
    column: pd.Series, order: DateOrder | None = None, latest: int | None = None
) -> pd.Series:
    """A column of any dtype as datetime64, with NaT where it is blank or unreadable."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None)
    if pd.api.types.is_datetime64_dtype(column.dtype) and isinstance(column.dtype, np.dtype):
        return column
    codes, labels = distinct_text(column)
    known = parse_known_dates(
        labels, guess_order(labels, order), latest or last_year(name_words(column.name))
    )
    dates = np.append(known, np.datetime64("NaT", "us"))
    return pd.Series(dates[codes], index=column.index, name=column.name)
