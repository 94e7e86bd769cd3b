"""Data frames of any library, and what a table's frame keeps of how it was read."""

from collections.abc import Mapping
from typing import Any, Self

import narwhals as nw
import pandas as pd

from .cells import distinct_text
from .dates import order_shown
from .numbers import Percent, as_numbers, decimal_shown, move_point
from .options import ReadOptions


class AnnotatedFrame(pd.DataFrame):
    """A DataFrame whose declared roles and conventions, in `attrs`, outlast `merge` and `concat`.

    pandas keeps `attrs` only where all inputs have the same.
    """

    @property
    def _constructor(self) -> type[Self]:
        return type(self)

    def __finalize__(self, other: Any, method: str | None = None, **kwargs: Any) -> Self:
        super().__finalize__(other, method, **kwargs)
        parts = getattr(other, "input_objs", ()) if method in ("merge", "concat") else ()
        for part in reversed(parts):
            for key in part.attrs.keys() & {"roles", "reading", "percentages", "hours"}:
                self.attrs[key] = self.attrs.get(key, {}) | part.attrs[key]
        return self


def to_pandas(data: Any) -> Any:
    """A frame or series of Polars, Arrow or the like in pandas' form; anything else as it is."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.Series):
        return wrapped.to_pandas().rename(wrapped.name or None)
    if isinstance(wrapped, nw.DataFrame):
        return wrapped.to_pandas()
    if hasattr(data, "__arrow_c_stream__") or getattr(getattr(data, "dtype", None), "names", None):
        # An Arrow record batch, or a NumPy array with named fields.
        return pd.DataFrame(data) if hasattr(data, "dtype") else pd.DataFrame.from_arrow(data)
    return data


def conventions(frame: pd.DataFrame, roles: Mapping[str, str]) -> ReadOptions:
    """How the frame's file wrote its values, or how its numbers and dates held as text do."""
    found = dict(frame.attrs.get("reading", {}))
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "O" and (role := roles.get(str(name))) in ("number", "date"):
            labels = distinct_text(frame[name])[1]
            if role == "number" and decimal_shown(labels) == ",":
                found.setdefault("decimal", ",")
            elif role == "date" and (order := order_shown(labels)) not in (None, "either"):
                found.setdefault("date_order", order)
    return ReadOptions(**found)


def in_convention(frame: pd.DataFrame, percent: Percent | None) -> pd.DataFrame:
    """The frame with the columns that `read_table` made of percentages as `percent` says."""
    wanted = percent or "fraction"
    read = frame.attrs.get("percentages", {})
    for name in [name for name in read if read[name] != wanted and name in frame]:
        if frame[name].dtype.kind in "iuf":
            values = move_point(as_numbers(frame[name]), 2 if wanted == "points" else -2)
            frame = frame.assign(**{name: values})
    return frame
