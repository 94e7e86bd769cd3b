"""Where a model's rows came from, as far as reading another file like them requires."""

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from ..encoding.cuts import MAX_BINS
from ..reading.dates import DateOrder
from ..reading.numbers import Decimal


class Origin(BaseModel):
    """The sheet, separator, header row and encoding are left out: each file has its own."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str | None = None
    missing: tuple[str, ...] | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    # How the class was made from its column.
    class_cuts: tuple[FiniteFloat, ...] | None = Field(default=None, max_length=MAX_BINS - 1)
    class_merge: dict[str, str] = {}


READING = {"missing", "decimal", "date_order"}
