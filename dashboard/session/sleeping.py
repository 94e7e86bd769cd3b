"""A choice that does not apply to the table or the class sleeps, and wakes when it does again.

`woken` puts every choice in force. `for_table` and `for_experiment` then send some back to sleep,
so that nothing stale raises and nothing is deleted.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayeslens import analysis
from bayeslens.arc_edits import check_edits, describe_edits
from bayeslens.data.choices import ColumnChoice
from bayeslens.data.costs import class_position, cost_matrix, prior_vector
from bayeslens.errors import InputError
from bayeslens.evaluation.comparison import Comparison
from bayeslens.evaluation.experiment import Experiment
from bayeslens.evaluation.splits import Splitting
from bayeslens.learning.constraints import tier_numbers, tiers_among
from bayeslens.reading import Table, guess_class
from bayeslens.reading.target import looks_like_class
from bayeslens.reading.wording import listed, quoted
from bayeslens.sections import (
    Asleep,
    ClassChoices,
    chosen,
    class_choices,
    with_class_choices,
    with_target,
)
from bayeslens.settings import Settings

if TYPE_CHECKING:
    from bayeslens.crisis.problem import CrisisProblem

_NOUNS = {
    "target_cuts": "the cut of the class",
    "metric": "the score to rank by",
    "positive": "the positive class",
    "costs": "the costs",
    "priors": "the priors",
}


def for_another_table(settings: Settings) -> Settings:
    """Only the choices that name no column and no class."""
    plain = with_class_choices(settings, ClassChoices())
    return Settings(model=plain.model.model_copy(update={"tiers": ()}), active=plain.active)


def woken(settings: Settings) -> Settings:
    asleep, columns = settings.asleep, dict(settings.columns)
    for name, older in asleep.columns.items():
        columns[name] = older.model_copy(update=chosen(settings.choice(name)))
    changes: dict[str, Any] = {"columns": columns, "split": asleep.split or settings.split}
    if not (settings.count or settings.weight):
        changes |= {"count": asleep.count, "weight": asleep.weight}
    tiers = _joined(settings.model.tiers, asleep.tiers)
    changes["model"] = settings.model.model_copy(update={"tiers": tiers})
    changes["asleep"] = Asleep(targets=asleep.targets, sheets=asleep.sheets)
    return with_target(settings.model_copy(update=changes), asleep.target or settings.target)


def for_table(settings: Settings, table: Table, forced: str | None = None) -> Settings:
    """With a class that the table has, or none if no column looks like one."""
    wanted = settings.target
    if forced or not _passes(analysis.class_column, table, settings) or wanted is None:
        target = forced or guess_class(table)
        settings = with_target(
            settings, target if forced or looks_like_class(table, target) else None
        )
        settings = _with_asleep(settings, target=None if wanted == forced else wanted)
    else:
        settings = settings.model_copy(update={"target": analysis.class_column(table, settings)})
    settings = _with_class_awake(settings)

    absent = set(settings.absent_from(table.roles))
    settings = _resting_in_tiers(settings, absent)
    spelled = settings.for_columns(table.roles)
    resting = {name: choice for name, choice in settings.columns.items() if name in absent}
    columns = dict(spelled.columns)
    for name, choice in spelled.columns.items():
        is_label = choice.role in ("category", "text")
        if choice.cuts and (is_label or not _divides(table.frame[name], choice.cuts)):
            resting[name] = ColumnChoice(cuts=choice.cuts)
            columns[name] = choice.model_copy(update={"cuts": None})
    changes: dict[str, Any] = {"columns": {n: own for n, own in columns.items() if chosen(own)}}
    changes["model"] = spelled.model
    lost = {
        kind: tuple(arc for arc in getattr(settings.model, kind) if absent & set(arc))
        for kind in ("required", "forbidden")
    }
    settings = _resting(_with_asleep(settings.model_copy(update=changes), columns=resting), lost)

    for kind in ("count", "weight"):
        if (name := getattr(settings, kind)) and (
            name == settings.target or name not in table.roles
        ):
            settings = _with_asleep(settings.model_copy(update={kind: None}), **{kind: name})
    split, cuts = settings.split, settings.target_cuts
    if cuts and settings.target and not _divides(table.frame[settings.target], cuts):
        settings = _resting(
            settings.model_copy(update={"target_cuts": None}), {"target_cuts": cuts}
        )
    splitting = {split.group, split.time} - {None}
    if any(name == settings.target or name not in table.roles for name in splitting):
        settings = _with_split(settings, Splitting(folds=split.folds, seed=split.seed))
    return settings


def for_crisis(settings: Settings, table: Table, problem: "CrisisProblem") -> Settings:
    """Any other split of a crisis table would see the future."""
    from bayeslens.crisis.problem import CRISIS, TARGET  # slow to import, and seldom needed

    settings = for_table(settings, table, TARGET)
    assert settings.crisis
    settings = _with_split(settings, problem.split(settings.crisis.walk))
    return settings.model_copy(update={"positive": settings.positive or CRISIS})


def _with_split(settings: Settings, split: Splitting) -> Settings:
    """While the chosen one sleeps."""
    resting = _with_asleep(settings, split=settings.asleep.split or settings.split)
    return resting.model_copy(update={"split": split})


def names_classes_or_arcs(settings: Settings) -> bool:
    named = chosen(class_choices(settings)).keys() - {"target_cuts", "variants", "active"}
    return bool(named or settings.model.tiers)


def for_experiment(settings: Settings, experiment: Experiment) -> Settings:
    """Without arcs and tiers that cannot be, or choices about classes that there are not."""
    own, classes, data = class_choices(settings), experiment.classes, experiment.data
    checks: dict[str, Callable[..., object]] = {
        "positive": class_position,
        "costs": cost_matrix,
        "priors": prior_vector,
    }
    resting: dict[str, Any] = {
        name: value
        for name, value in chosen(own).items()
        if name in checks and not _passes(checks[name], value, classes)
    }
    costs = None if "costs" in resting else own.costs
    if own.metric and own.metric not in Comparison(experiment, {}, costs=costs).metrics:
        resting["metric"] = own.metric
    awake: dict[str, Any] = dict.fromkeys(resting)

    nodes = {data.schema.target, *(field.name for field in data.schema.fields)}
    settings = _resting_in_tiers(settings, tier_numbers(settings.model.tiers).keys() - nodes)
    awake |= {"required": (), "forbidden": tuple(a for a in own.forbidden if set(a) <= nodes)}
    for arc in own.required:
        arcs = {"required": (*awake["required"], arc), "forbidden": awake["forbidden"]}
        if _passes(check_edits, settings.model.model_copy(update=arcs), data):
            awake |= arcs
    # A reversed arc is one required and one forbidden, which sleep together.
    pairs = {frozenset(arc) for arc in own.required if arc not in awake["required"]}
    awake["forbidden"] = tuple(arc for arc in awake["forbidden"] if frozenset(arc) not in pairs)
    for kind in ("required", "forbidden"):
        resting[kind] = tuple(arc for arc in getattr(own, kind) if arc not in awake[kind])
    return _resting(with_class_choices(settings, own.model_copy(update=awake)), resting)


def describe(settings: Settings, table: Table) -> list[str]:
    """What sleeps that the user may take to be in force."""
    asleep, told = settings.asleep, []
    in_crisis = bool(settings.crisis and settings.crisis.in_use)
    if asleep.target and not in_crisis:
        told.append(f"the class {quoted(asleep.target)}, which the table lacks")
    if (absent := [name for name in asleep.columns if name not in table.roles]) and not in_crisis:
        told.append(f"the choices for {listed(absent)}, which the table lacks")
    if uncut := [name for name in asleep.columns if name in table.roles]:
        told.append(f"the cut points of {listed(uncut)}, which would not divide its values")
    if asleep.split and not in_crisis:
        told.append(f"the split by {quoted(asleep.split.group or asleep.split.time)}")
    if weights := asleep.count or asleep.weight:
        told.append(f"the weights in {quoted(weights)}")
    if unplaced := list(tier_numbers(asleep.tiers)):
        told.append(f"the place of {listed(unplaced)} in the tiers")
    own = asleep.targets.get(str(settings.target), ClassChoices())
    told += [noun for name, noun in _NOUNS.items() if name in chosen(own)]
    return [*told, *describe_edits(own.required, own.forbidden).values()]


def _with_class_awake(settings: Settings) -> Settings:
    targets = dict(settings.asleep.targets)
    own = class_choices(settings).over(targets.pop(str(settings.target), None))
    return with_class_choices(_with_asleep(settings, targets=targets), own)


def _resting(settings: Settings, choices: dict[str, Any]) -> Settings:
    """With these choices for the class among the sleeping ones."""
    targets, target = settings.asleep.targets, str(settings.target)
    own = ClassChoices(**choices).over(targets.get(target))
    return _with_asleep(settings, targets=targets | {target: own}) if chosen(own) else settings


def _resting_in_tiers(settings: Settings, names: set[str]) -> Settings:
    """With these columns out of the tiers. Each keeps the number of its tier while it sleeps."""
    tiers = settings.model.tiers
    if not (resting := tiers_among(tiers, names)):
        return settings
    awake = tiers_among(tiers, tier_numbers(tiers).keys() - names)
    model = settings.model.model_copy(update={"tiers": awake})
    settings = _with_asleep(settings, tiers=_joined(resting, settings.asleep.tiers))
    return settings.model_copy(update={"model": model})


def _joined(
    newer: Sequence[Sequence[str]], older: Sequence[Sequence[str]]
) -> tuple[tuple[str, ...], ...]:
    """Tier by tier. A column that both have takes its newer place."""
    older = tiers_among(older, tier_numbers(older).keys() - tier_numbers(newer).keys())
    return tuple((*new, *old) for new, old in zip_longest(newer, older, fillvalue=()))


def _with_asleep(settings: Settings, **changes: Any) -> Settings:
    return settings.model_copy(update={"asleep": settings.asleep.model_copy(update=changes)})


def _divides(cells: pd.Series, cuts: tuple[float, ...]) -> bool:
    return cells.dtype.kind in "iuf" and any(cells.min() <= cut < cells.max() for cut in cuts)


def _passes(check: Callable[..., object], *arguments: Any) -> bool:
    try:
        check(*arguments)
    except InputError:
        return False
    return True
