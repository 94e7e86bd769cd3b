"""The parts of `Settings` that are values of their own, and those that follow the class."""

from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from .data.choices import ColumnChoice
from .data.typed_cuts import Cut
from .evaluation.splits import Splitting
from .learning.hyperparameters import Arcs, Balancing, Climbing, Counting, Scoring, Tiers
from .reading.options import ReadOptions

Whole = TypeVar("Whole", bound=BaseModel)  # `Settings`, which is made of these parts


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ModelSettings(Section, Scoring, Climbing, Counting, Balancing):
    """Arguments of the estimators. Each model takes those that apply to it."""


class Variant(Section):
    """A further row of the leaderboard: a model of the catalogue, with settings of its own."""

    key: str
    model: ModelSettings = ModelSettings()
    without: tuple[str, ...] = ()  # columns


class CrisisChoices(Section):
    """Arguments of `prepare_crisis`. While `in_use`, its table takes the place of the prices."""

    date: str
    price: str
    indicators: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    components: int = Field(default=1, ge=1)
    window: int = Field(default=12, ge=1)
    quantile: float = Field(default=0.05, gt=0, le=0.5)
    horizon: int = Field(default=1, ge=1)
    cutoff: str | None = None
    walk: bool = True
    in_use: bool = False


class ClassChoices(Section):
    """The choices that mean something for one class column only."""

    target_cuts: tuple[Cut, ...] | None = None
    metric: str | None = None
    positive: str | None = None
    costs: dict[str, dict[str, FiniteFloat]] | None = None
    priors: dict[str, FiniteFloat] | None = None
    required: Arcs = ()
    forbidden: Arcs = ()
    variants: dict[str, Variant] = {}
    active: str | None = None  # if it is one of the variants

    def over(self, older: Self | None) -> Self:
        """These choices, with the older ones wherever none is made. Of two edits of the same pair
        of columns, the newer holds."""
        if older is None:
            return self
        edited = {frozenset(arc) for arc in (*self.required, *self.forbidden)}
        arcs = {
            kind: (
                *getattr(self, kind),
                *(arc for arc in getattr(older, kind) if frozenset(arc) not in edited),
            )
            for kind in ("required", "forbidden")
        }
        return older.model_copy(update=chosen(self) | arcs)


class Asleep(Section):
    """Choices that do not apply for the moment. The dashboard wakes each once it applies again."""

    target: str | None = None  # while the table lacks it
    targets: dict[str, ClassChoices] = {}
    columns: dict[str, ColumnChoice] = {}
    tiers: Tiers = ()  # the sleeping columns of each tier
    split: Splitting | None = None
    count: str | None = None
    weight: str | None = None
    sheets: dict[str, ReadOptions] = {}  # where the table lies on each other sheet


def chosen(section: BaseModel) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    fields = type(section).model_fields
    return {name: value for name, value in section if value != fields[name].default}


def with_target(settings: Whole, target: Any) -> Whole:
    """The former class's choices go to sleep, and the new one's wake."""
    former, asleep = dict(settings)["target"], dict(settings)["asleep"]
    own, targets = class_choices(settings), dict(asleep.targets)
    if former != target:
        own = own.over(targets.pop(str(former), None))
        if former is not None:
            # An arc between two columns is another matter once one of them is the class.
            shared, ends = {}, {former, target}
            for kind in ("required", "forbidden"):
                arcs = getattr(own, kind)
                shared[kind] = tuple(arc for arc in arcs if ends.isdisjoint(arc))
                own = own.model_copy(update={kind: tuple(a for a in arcs if a not in shared[kind])})
            if chosen(own):
                targets[former] = own
            own = ClassChoices.model_validate(shared)
        own = own.over(targets.pop(str(target), None))
    asleep = asleep.model_copy(update={"target": None, "targets": targets})
    return with_class_choices(settings.model_copy(update={"target": target, "asleep": asleep}), own)


def class_choices(settings: BaseModel) -> ClassChoices:
    given = dict(dict(settings)["model"]) | dict(settings)
    given["active"] = given["active"] if given["active"] in given["variants"] else None
    return ClassChoices.model_construct(**{name: given[name] for name in ClassChoices.model_fields})


def with_class_choices(settings: Whole, choices: ClassChoices) -> Whole:
    given, changes = dict(settings), dict(choices)
    of_model = {name: changes.pop(name) for name in ("priors", "required", "forbidden")}
    variant = given["variants"].get(given["active"])
    changes["active"] = choices.active or (variant.key if variant else given["active"])
    changes["model"] = given["model"].model_copy(update=of_model)
    return settings.model_copy(update=changes)
