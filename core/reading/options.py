"""The choices that reading a file involves."""

import codecs
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from ..errors import InputError
from .dates import DateOrder, Year
from .numbers import Decimal, Limits, Percent
from .wording import fault

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "tilde": "~", "space": " "}
MAX_HEADER_ROWS = 10
MAX_ROW = 2**31
Durations = Literal["hours", "counts"]


class ReadOptions(BaseModel):
    """How to read a file. Whatever is None is guessed."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    sheet: str | None = None
    separator: str | None = None
    header_row: NonNegativeInt | None = None  # counted from 1; 0 means that there is no header
    header_rows: int | None = Field(default=None, ge=1, le=MAX_HEADER_ROWS)  # joined into the names
    first_row: int | None = Field(default=None, ge=1, le=MAX_ROW)  # counted as `header_row` is
    last_row: int | None = Field(default=None, ge=1, le=MAX_ROW)
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    percent: Percent | None = None
    limits: Limits | None = None
    durations: Durations | None = None  # of Parquet
    last_year: Year | None = None  # the latest that two digits can stand for
    encoding: str | None = None
    missing: tuple[str, ...] | None = None  # markers for a blank, besides the usual ones

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        separator = {**SEPARATORS, "\\t": "\t"}.get(separator, separator)
        if len(separator) != 1 or not separator.isascii() or separator in "\"'\\\r\n\0":
            raise ValueError(f"give one character, or one of {', '.join(SEPARATORS)}")
        return separator

    @field_validator("first_row", "last_row")
    @classmethod
    def _in_order(cls, row: int | None, info: ValidationInfo) -> int | None:
        header_row = info.data.get("header_row")
        under_header = header_row + (info.data.get("header_rows") or 1) if header_row else 1
        lowest = info.data.get("first_row") or under_header
        if row is not None and row < lowest:
            raise ValueError(f"give {lowest} or more, as the header and the first row come before")
        return row

    @field_validator("date_order", mode="before")
    @classmethod
    def _spelled_out(cls, order: object) -> object:
        if isinstance(order, str):
            for start, spelled in (("d", "day first"), ("m", "month first")):
                if order.lower().startswith(start):
                    return spelled
        return order

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            if encoding is not None:
                "a".encode(encoding)
                codecs.getincrementaldecoder(encoding)
        except LookupError:
            raise ValueError("give an encoding such as utf-8, cp1250 or shift_jis") from None
        return encoding

    @field_validator("missing", mode="before")
    @classmethod
    def _several(cls, markers: object) -> object:
        return (markers,) if isinstance(markers, str | int | float) else markers


# How a table writes its values, which its model keeps for other files. Each has its own layout.
CONVENTIONS = {"missing", "decimal", "date_order", "percent", "limits", "durations", "last_year"}
# What version 1 of the model and settings files did without saying so.
VERSION_1 = {"percent": "points", "limits": "blank", "durations": "counts", "last_year": 2068}


def checked_options(given: dict[str, Any]) -> ReadOptions:
    try:
        return ReadOptions(**given)
    except ValidationError as error:
        known = ReadOptions.model_fields
        offered = f" The options are {', '.join(known)}." if given.keys() - known else ""
        raise InputError(f"The reading option {fault(error)}{offered}") from None
