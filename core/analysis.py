"""From a file and its settings to an experiment, alike for the dashboard and the command line."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from .catalogue import MODELS, Entry, default_models, entry_for
from .data.lookup import find_column
from .data.weights import Weighting
from .errors import InputError, InputWarning
from .learning.in_parts import class_labels
from .reading import Role, Table, guess_class, read_table
from .reading.source import Source
from .reading.wording import listed, quoted
from .sections import CrisisChoices
from .settings import Settings

if TYPE_CHECKING:
    from .crisis.problem import CrisisProblem
    from .estimators.saved import SavedModel
    from .evaluation.compare import Models
    from .evaluation.comparison import Comparison
    from .evaluation.experiment import Experiment, Progress
    from .networks import BayesianNetwork
    from .profiling.survey import Survey


def read(
    source: Source, settings: Settings, name: str | None = None, like: Table | None = None
) -> Table:
    """The table as the settings say to read it. Roles for columns that it lacks are ignored.

    Numbers and dates that read both ways are read as they were in the table `like`.
    """
    if settings.crisis and settings.crisis.in_use:
        prices = read(source, settings.changed(crisis=None), name, like)
        return crisis_table(crisis_problem(prices, settings.crisis), settings, prices.name)
    options = reading_options(settings, like)
    try:
        return read_table(source, name=name, roles=chosen_roles(settings), **options)
    except InputError:
        if not chosen_roles(settings):
            raise
    # A role may be for a column that is gone, which only the file's own names can tell.
    columns = read_table(source, name=name, **options).roles
    return read_table(
        source, name=name, roles=chosen_roles(settings.for_columns(columns)), **options
    )


def reading_options(settings: Settings, like: Table | None) -> dict[str, Any]:
    inherited: dict[str, Any] = like.frame.attrs.get("reading", {}) if like else {}
    return inherited | settings.reading.model_dump(exclude_none=True)


def crisis_problem(prices: Table, choices: CrisisChoices) -> "CrisisProblem":
    from .crisis.problem import prepare_crisis  # loads scikit-learn

    return prepare_crisis(prices.frame, **choices.model_dump(exclude={"walk", "in_use"}))


def crisis_table(problem: "CrisisProblem", settings: Settings, name: str) -> Table:
    typed = Settings(columns=settings.columns)
    return read(problem.frame.to_parquet(), typed, f"{name}, crisis forecast")


def absent_notes(table: Table, settings: Settings) -> list[str]:
    gone = settings.absent_from(table.roles)
    note = f"The table lacks {listed(gone, 12)}: the settings for that are ignored."
    return [note] if gone else []


def class_column(table: Table, settings: Settings) -> str:
    """The chosen class, or the likeliest column if none was chosen."""
    if settings.target is None:
        others = _weighting(settings).others(table.frame, table.roles)
        return guess_class(replace(table, roles=others or table.roles))
    return str(find_column(table.frame, settings.target, "the class"))


def prepare(table: Table, settings: Settings) -> pd.DataFrame:
    """The rows that models learn from: without duplicates on request, the class cut or merged."""
    frame = _rows(table, settings)
    return _with_class(frame, class_column(table, settings), settings.for_columns(table.roles))


def experiment(table: Table, settings: Settings, test: Table | None = None) -> "Experiment":
    """The table typed and split as the settings say. `test` is a separate table to test on."""
    from .evaluation.experiment import Experiment  # loads scikit-learn

    target = class_column(table, settings)
    settings = settings.model_copy(update={"target": target})
    fitted = settings.for_columns(table.roles)
    frame, columns = prepare(table, settings), fitted.columns
    held_out = test and prepare(test, settings.model_copy(update={"drop_duplicates": False}))
    made = {"class_cuts": settings.target_cuts, "class_merge": fitted.choice(target).merge}
    split, weighting = settings.split, _weighting(settings)
    trial = Experiment(
        frame, target, split, columns, held_out, None, weighting, table=table.name, **made
    )
    trial.notes += absent_notes(table, settings)
    return trial


def comparison(
    table: Table,
    settings: Settings,
    models: "Models | None" = None,
    test: Table | None = None,
    progress: "Callable[[Progress], object] | None" = None,
    saved: "Mapping[str, SavedModel] | None" = None,
) -> "Comparison":
    """Like `compare`, with every choice taken from the settings. `saved` models, by name, are
    tested as they are."""
    from .evaluation.compare import named_models, with_runs
    from .evaluation.comparison import Comparison

    trial = experiment(table, settings, test)
    models = leaderboard(table, settings, trial) if models is None else models
    chosen = named_models(trial, models, **model_settings(settings.for_columns(table.roles)))
    for name, model in (saved or {}).items():
        key = f"{name} (saved)" if name in chosen or name in MODELS else name
        chosen[key], notes = saved_entry(trial, model, key)
        trial.notes += notes
    result = Comparison(trial, {}, settings.metric, settings.positive, settings.costs)
    return with_runs(result, chosen, progress=progress)


def saved_entry(trial: "Experiment", model: "SavedModel", name: str) -> tuple[Any, list[str]]:
    """A saved model for the leaderboard, which is never refitted, and notes to show with it."""
    from .evaluation.as_saved import as_saved

    return as_saved(trial, model, name)


def with_class_of(settings: Settings, model: "SavedModel") -> Settings:
    """With the saved model's class, cut and merged alike, unless the settings say otherwise."""
    schema = model.schema_
    if settings.target not in (None, schema.target):
        return settings
    cuts = settings.target_cuts or schema.class_cuts
    settings = settings.changed(target=schema.target, target_cuts=cuts)
    if schema.class_merge and not settings.choice(schema.target).merge:
        settings = settings.with_column(schema.target, merge=schema.class_merge)
    return settings


def leaderboard(table: Table, settings: Settings, trial: "Experiment") -> dict[str, Any]:
    """The default models, those added, the active one, and each variant with its original."""
    originals = [variant.key for variant in settings.variants.values()]
    wanted = {*default_models(trial.has_numbers), *settings.added, settings.active, *originals}
    pinned = {name: estimator(table, settings, name) for name in settings.variants}
    return {key: key for key in MODELS if key in wanted} | pinned


def entry(settings: Settings, key: str) -> Entry:
    """Of a key of the catalogue, or of a variant under its own name."""
    if variant := settings.variants.get(key):
        return replace(MODELS[variant.key], title=key)
    return entry_for(key)


def estimator(table: Table, settings: Settings, key: str) -> Any:
    """An unfitted model of the catalogue, or a variant."""
    if not (variant := settings.variants.get(key)):
        return entry_for(key).build(**model_settings(settings.for_columns(table.roles)))
    without = {column: {"use": False} for column in variant.without if column in table.roles}
    unused = {*without, *(name for name, own in settings.columns.items() if own.use is False)}
    own = Settings(model=variant.model, split=settings.split, positive=settings.positive)
    own = own.for_columns(name for name in table.roles if name not in unused)
    return MODELS[variant.key].build(columns=without or None, **model_settings(own))


def train(table: Table, settings: Settings, key: str | None = None) -> Any:
    """A Bayesian model, fitted on all rows and ready to be saved: by default the active one, or
    else Auto."""
    key = key or settings.active or "auto"
    if not (found := entry(settings, key)).bayesian:
        offered = ", ".join(other.key for other in MODELS.values() if other.bayesian)
        raise InputError(f"{found.title} can only be compared. Choose from: {offered}.")
    model = estimator(table, settings, key).set_params(costs=settings.costs)
    trial = experiment(table, settings)
    for note in trial.data.cut_notes:
        warnings.warn(note, InputWarning, stacklevel=2)
    return trial.fit(model)


def network(table: Table, settings: Settings) -> "BayesianNetwork":
    """Like `learn_network`. A class that the settings name is a column like any other, cut as
    they say."""
    from .learning.classless import SETTINGS
    from .network_learning import learn_network

    if settings.target_cuts and settings.target in table.roles:
        settings = settings.with_column(str(settings.target), cuts=settings.target_cuts)
    fitted = settings.for_columns(table.roles)
    given = {name: value for name, value in model_settings(fitted).items() if name in SETTINGS}
    return learn_network(
        _rows(table, settings),
        columns=fitted.columns,
        name=table.name,
        count=settings.count,
        weight=settings.weight,
        **given,
    )


def survey(table: Table, settings: Settings, typed: "Experiment | None" = None) -> "Survey":
    """The table against its class. An experiment with the same settings saves typing it again."""
    from .profiling.survey import Survey

    return Survey(
        prepare(table, settings),
        class_column(table, settings),
        settings.for_columns(table.roles).columns,
        folds=settings.split.folds,
        binning=settings.model.binning,
        bins=settings.model.bins,
        count=settings.count,
        weight=settings.weight,
        data=typed.data if typed else None,
    )


def model_settings(settings: Settings) -> dict[str, Any]:
    """Arguments for `Entry.build` and `named_models`.

    The choices for columns reach a model through the experiment, and costs through the comparison.
    """
    shared = {"random_state": settings.split.seed, "positive": settings.positive}
    return settings.model.model_dump() | shared


def _weighting(settings: Settings) -> Weighting:
    return Weighting(settings.count, settings.weight)


def _rows(table: Table, settings: Settings) -> pd.DataFrame:
    frame = table.frame
    return frame[~frame.duplicated().to_numpy()] if settings.drop_duplicates else frame


def chosen_roles(settings: Settings) -> dict[str, Role]:
    return {name: choice.role for name, choice in settings.columns.items() if choice.role}


def _with_class(frame: pd.DataFrame, target: str, settings: Settings) -> pd.DataFrame:
    cuts, merge = settings.target_cuts, settings.choice(target).merge
    if not cuts and not merge:
        return frame
    classes = class_labels(frame[target], cuts, merge)
    if cuts and (classes.codes < 0).all():
        raise InputError(f"The class {quoted(target)} holds no numbers, so it cannot be cut.")
    frame = frame.copy(deep=False)
    frame[target] = pd.Categorical.from_codes(classes.codes, classes.labels, ordered=True)
    return frame
