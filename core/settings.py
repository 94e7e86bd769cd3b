"""Every choice made for a table, in one value that a settings file holds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from .encoding.balance import Balance
from .encoding.choices import ColumnChoice
from .encoding.cuts import MAX_BINS, Binning
from .evaluation.splits import Splitting
from .reading.options import ReadOptions


class _Choices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ModelSettings(_Choices):
    """Arguments of the estimators. Each model takes those that apply to it."""

    smoothing: Literal["auto"] | FiniteFloat = "auto"
    numeric: Literal["bins", "gaussian"] = "bins"
    binning: Binning = "mdl"
    bins: int = Field(default=5, ge=2, le=MAX_BINS)
    criterion: Literal["bic", "aic", "bdeu", "k2"] = "bic"
    class_arcs: Literal["all", "learned"] = "all"
    max_parents: int | None = Field(default=None, ge=0)
    required: tuple[tuple[str, str], ...] = ()
    forbidden: tuple[tuple[str, str], ...] = ()
    tabu: int = Field(default=0, ge=0)
    restarts: int = Field(default=0, ge=0)
    balance: Balance | None = None
    priors: dict[str, FiniteFloat] | None = None


class Settings(_Choices):
    """Classes are named by their labels as text."""

    version: Literal[1] = 1
    reading: ReadOptions = ReadOptions()
    columns: dict[str, ColumnChoice] = {}
    target: str | None = None
    target_cuts: tuple[FiniteFloat, ...] | None = None  # for a class that is a number
    drop_duplicates: bool = False
    model: ModelSettings = ModelSettings()
    split: Splitting = Splitting()
    metric: str | None = None
    positive: str | None = None
    costs: dict[str, dict[str, FiniteFloat]] | None = None
