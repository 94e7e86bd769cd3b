"""The model file, which docs/model-file.md describes.

Every later release must open every released version, with the same answers.
"""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, JsonValue

from ..model.boosted import SavedBoosted
from ..model.family import SavedFamily
from ..model.full import SavedDensity
from ..model.network import FAMILIES
from ..model.saved import MAX_STATES, Amount, Number, Probability, Rows, Saved, Tally, Weight

FORMAT, VERSION = "bayeslens-model", 2

Distribution = list[Annotated[float, Field(ge=1e-300, le=1)]]
Cuts = Annotated[list[float], Field(max_length=MAX_STATES - 1)]
if TYPE_CHECKING:
    AnyFamily = SavedFamily
else:
    AnyFamily = reduce(or_, [family.saved_form for family in FAMILIES])


class SavedLabels(Saved):
    kind: Literal["labels"]
    name: str
    labels: list[str] = Field(max_length=MAX_STATES)
    pooled: list[str] = []
    has_blank: bool = False
    pools_others: bool = False


class SavedBins(Saved):
    kind: Literal["bins"]
    name: str
    cuts: Cuts
    has_blank: bool = False
    clock: bool = False


class SavedNumber(Saved):
    kind: Literal["number"]
    name: str
    knots: list[Number] = []
    heights: list[Number] = []


class SavedText(Saved):
    kind: Literal["words"]
    name: str
    words: list[str]


AnyVariable = SavedLabels | SavedBins | SavedNumber | SavedText
SavedVariable = Annotated[AnyVariable, Field(discriminator="kind")]


class SavedNetwork(Saved):
    share: Annotated[float, Field(ge=0, le=1e9)] = 1.0
    variables: list[SavedVariable] = []  # where they differ from the file's own list
    families: list[Annotated[AnyFamily, Field(discriminator="kind")]] = []
    density: SavedDensity | None = None
    boosted: SavedBoosted | None = None


class SavedColumn(Saved):
    source: str
    role: Literal["number", "category", "text", "date"]
    part: Literal["month", "weekday"] | None = None
    cuts: Cuts | None = None
    merge: dict[str, str] = {}
    ignore_blanks: bool = False
    keep_rare: bool = False
    order: list[str] = []
    monotone: Literal["increasing", "decreasing", "none"] | None = None
    clock: Literal["h:mm", "m:ss"] | None = None
    choice: str | None = None
    separator: Annotated[str, Field(min_length=1, max_length=1)] = ";"


class Target(Saved):
    name: str
    labels: list[bool | int | float | str] = Field(min_length=1, max_length=500)
    label_type: str = Field(
        pattern=r"^(object|str|bool|u?int(8|16|32|64)|float(16|32|64)|datetime64\[(D|[mun]?s)\])$"
    )
    counts: list[Rows]
    prior: Distribution
    marginal: Distribution | None = None
    cuts: Annotated[list[float], Field(min_length=1, max_length=255)] | None = None
    merge: dict[str, str] = {}


class Reading(Saved):
    missing: list[str] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day first", "month first"] | None = None
    percent: Literal["fraction", "points"] | None = None
    durations: Literal["hours", "counts"] | None = None
    last_year: Annotated[int, Field(ge=1900, le=2200)] | None = None
    limits: Literal["number", "blank"] | None = None


class SavedProvenance(Saved):
    bayeslens: str
    saved: str
    table: str | None = None
    table_columns: list[str]
    named_columns: bool = True
    matrix_width: Annotated[int, Field(ge=0, lt=10**8)] = 0
    unused: dict[str, str] = {}
    settings: dict[str, JsonValue] = {}
    description: str | None = None
    notes: list[str] = []
    holds_rare_values: bool = False
    sampling_weights: bool = False
    structure_score: float | None = None
    moves: list[Annotated[tuple[str, str, str, Number], Field(strict=False)]] | None = None


class SavedHistogram(Saved):
    variable: SavedBins
    counts: list[Rows]


class SavedProfile(Saved):
    importance: list[Probability]
    network: SavedNetwork | None = None  # the model's first, unless given
    rows: Tally = 0
    redundancy: Annotated[float, Field(ge=0, le=1e9)] = 0.0
    histograms: list[SavedHistogram] = []
    implied: list[Annotated[tuple[str, Tally, str], Field(strict=False)]] = []


class ModelFile(Saved):
    format: Literal["bayeslens-model"]
    version: Literal[1, 2]
    model: str
    provenance: SavedProvenance
    reading: Reading = Reading()
    target: Target
    costs: dict[str, dict[str, Amount]] | None = None
    columns: list[SavedColumn] = Field(min_length=1)
    variables: list[SavedVariable]
    rule: Literal["product", "mixture"]
    offsets: list[Weight] | None = None
    tempered: bool = False
    infers: bool = False
    networks: list[SavedNetwork] = Field(min_length=1)
    profile: SavedProfile
