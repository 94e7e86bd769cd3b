"""Guessing each column's type: it is tried as numbers, then as dates, and else holds labels."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..parallel import map_ahead
from .cells import LABELS_TRIED, Mask, first_bytes, matches, name_words
from .clock import are_times
from .converter import Converter, Parsed
from .dates import DateOrder, are_versions, may_count_days, parse_dates
from .labels import as_categories, as_strings
from .numbers import CODE, is_whole, parse_numbers, with_limits
from .raw_column import RawColumn
from .roles import FEWEST_VALUES, READABLE_SHARE, Role, guess_role
from .units import without_unit
from .wording import listed, quoted

_ROWS_WORTH_THREADS = 50_000


def convert_columns(
    columns: dict[str, RawColumn], overrides: Mapping[str, Role], converter: Converter
) -> dict[str, Any]:
    """Each column as an array, in any order. They leave `columns`, which frees their cells."""
    # Numbers and dates come first, since they show how this file marks a blank.
    typed = _converted(columns, _numbers, overrides, converter)
    converter.learn_order(columns.values())
    typed |= _converted(columns, _dates, overrides, converter)
    return typed | _converted(columns, _labels, overrides, converter)


def _converted(
    columns: dict[str, RawColumn],
    convert: Callable[[RawColumn, Role | None, Converter], Any],
    overrides: Mapping[str, Role],
    converter: Converter,
) -> dict[str, Any]:
    def attempt(name: str) -> Any:
        return convert(columns[name], overrides.get(name), converter)

    names, typed = list(columns), {}
    long = any(len(column.cells) > _ROWS_WORTH_THREADS for column in columns.values())
    for name, values in zip(names, (map_ahead if long else map)(attempt, names), strict=True):
        if values is not None:
            typed[name] = values
            del columns[name]
    return typed


def _numbers(column: RawColumn, role: Role | None, converter: Converter) -> Any:
    """The column as numbers, or None if it is something else."""
    if role is None and column.form in ("words", "dates") and column.declared != "number":
        return None
    if role == "number" and are_times(column.sample):
        return _forced(column, converter.times(column), role, converter)
    if role is None and not column.form and _is_timed(column):
        return converter.accept(column.name, converter.times(column))
    if role in (None, "number"):
        column = without_unit(column, converter, is_number=role == "number")
    if role == "number":
        return _forced(column, converter.numbers(column), role, converter)
    if role not in (None, "identifier", "constant") or column.declared not in (None, "number"):
        return None
    if column.declared != "number":
        labels, decimal = column.sample[:LABELS_TRIED], converter.decimal_of(column)
        tried = with_limits(parse_numbers(labels, decimal), labels, decimal)
        if not _worth_parsing(column, np.isfinite(tried), converter):
            return None
    parsed = converter.numbers(column)
    if column.declared != "number":
        if not _is_mostly_read(parsed) or (role and parsed.unparsed):
            if not role and 0 < len(parsed.unparsed) < 4 < len(column.sample):
                converter.note(
                    column.name,
                    f"{quoted(column.name)} was read as labels, since not all of it is numbers: "
                    f"{listed(parsed.unparsed)}. Set its role to number to leave those cells "
                    "blank.",
                )
            return None
        if _has_codes(column, parsed) or (parsed.limits and (role or _are_bands(column))):
            return None
    if not role and may_count_days(name_words(column.name), parsed.values):
        converter.note(
            column.name,
            f"{quoted(column.name)} was read as numbers, which may be a spreadsheet's dates. "
            "If so, set its role to date.",
        )
    return converter.accept(column.name, parsed)


def _is_timed(column: RawColumn) -> bool:
    """A few times that repeat, such as the starts of three shifts, serve well as labels."""
    counts = column.counts[~column.markers]
    is_varied = len(counts) >= FEWEST_VALUES or 2 < len(counts) == counts.sum()
    return column.declared not in ("number", "category") and is_varied and are_times(column.sample)


def _are_bands(column: RawColumn) -> bool:
    """Whether the limits close a short scale, as in 1, 2, >2, and stand among no measurements."""
    values = parse_numbers(column.sample, ".")
    values = values[np.isfinite(values)]
    return len(values) < FEWEST_VALUES and is_whole(values)


def _has_codes(column: RawColumn, parsed: Parsed) -> bool:
    values = parsed.values
    if not is_whole(values[:1000][~np.isnan(values[:1000])]):
        return False
    if column.form != "numbers" and matches(column.sample, CODE).any():
        return True
    starts = (first_bytes(chunk) for chunk in column.cells.chunks if len(chunk))
    has_zero_in_front = any(((first == ord("0")) & (size > 1)).any() for first, size in starts)
    if np.fmax.reduce(values) < 1e15 and not has_zero_in_front:
        return False
    return bool(matches(column.cells, CODE).any())


def _dates(column: RawColumn, role: Role | None, converter: Converter) -> Any:
    if role == "date":
        return _forced(column, converter.dates(column), role, converter)
    # Of the strings in a file with types, only those in ISO form can be nothing but dates.
    is_iso = column.declared == "text" and matches(column.sample, r"^\d{4}-\d\d-\d\d").any()
    if role or column.form == "words" or not (column.declared in (None, "date") or is_iso):
        return None
    order: DateOrder = "month first" if column.order == "month first" else "day first"
    readable = ~np.isnat(parse_dates(column.sample[:LABELS_TRIED], order))
    if not _worth_parsing(column, readable, converter):
        return None
    if are_versions(name_words(column.name), column.sample):
        converter.note(
            column.name,
            f"{quoted(column.name)} was taken for version numbers. If it holds dates, set its "
            "role to date.",
        )
        return None
    parsed = converter.dates(column)
    return converter.accept(column.name, parsed) if _is_mostly_read(parsed) else None


def _labels(column: RawColumn, role: Role | None, converter: Converter) -> Any:
    if role is None and column.declared != "category":
        role = guess_role(pd.Series(pd.arrays.ArrowExtensionArray(column.cells), name=column.name))
        if role in ("text", "identifier"):
            strings = as_strings(column, converter)
            if guess_role(strings) == role:
                return strings.array
        elif role == "number" and are_times(column.sample):
            return converter.accept(column.name, converter.times(column))
        elif role in ("number", "date") and column.declared == "text":
            converter.note(
                column.name,
                f"{quoted(column.name)} is stored as text, so it was read as labels. "
                f"If it holds {role}s, set its role to {role}.",
            )
        elif role in ("number", "date") and not matches(column.cells, CODE).any():
            parsed = converter.numbers(column) if role == "number" else converter.dates(column)
            return converter.accept(column.name, parsed)
    elif role in ("text", "identifier"):
        return as_strings(column, converter).array
    return as_categories(column, converter)


def _worth_parsing(column: RawColumn, readable: Mask, converter: Converter) -> bool:
    """Whether the first labels of the sample are worth reading the whole column for."""
    tried = slice(len(readable))
    filled = ~(column.markers[tried] | converter.is_user_blank(column.sample[tried]))
    counts = column.counts[tried]
    if not filled.any():  # a sparse column may have no value in the sample
        return len(column.cells) > int(column.counts.sum())
    return bool(counts[filled & readable].sum() >= 0.7 * counts[filled].sum())


def _is_mostly_read(parsed: Parsed) -> bool:
    """Whether what could not be read is a slip here and there, and not a label like "5+"."""
    if not parsed.unparsed:
        return not np.isnan(parsed.values[:1000]).all() or parsed.readable > 0
    unparsed, readable = parsed.unparsed.total(), parsed.readable
    distinct = len(np.unique(parsed.values[~np.isnan(parsed.values)][:10_000]))
    if unparsed == 1:
        return distinct >= 5
    return distinct >= 10 and readable >= READABLE_SHARE * (readable + unparsed)


def _forced(column: RawColumn, parsed: Parsed, role: Role, converter: Converter) -> Any:
    if parsed.unparsed.total() > parsed.readable:
        raise InputError(
            f"{quoted(column.name)} cannot be a {role}: it holds {listed(parsed.unparsed)}. "
            "Choose another role, or mark those values as missing."
        )
    return converter.accept(column.name, parsed)
