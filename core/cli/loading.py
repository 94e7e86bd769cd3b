"""From the shared options to a table and its settings."""

from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..formats.writing import read_start
from ..reading import ReadOptions, Table, read_table
from ..reading.options import checked_options
from ..reading.other_files import MODEL, START_BYTES, other_kind
from ..reading.parts import as_folder
from ..reading.source import TooLargeError, is_file
from ..reading.table import checked_roles
from ..reading.wording import quoted
from .options import ColumnFlags, ReadingFlags, SplitFlags
from .printing import progress_bar, say

if TYPE_CHECKING:
    from ..estimators.saved import SavedModel
    from ..networks import BayesianNetwork
    from ..settings import Settings


def load_table(file: Path, reading: ReadingFlags) -> Table:
    """The table alone. Without a settings file, this loads none of the models' libraries."""
    if not reading.settings and not as_folder(file):
        with suppress(*[TooLargeError] if is_file(file) else []):
            return read_table(file, roles=_roles(reading), **_read_options(reading))
    from ..analysis import absent_notes

    settings = reading_settings(reading)
    table = read(file, settings)
    return replace(table, notes=table.notes + absent_notes(table, settings))


def read(file: Path, settings: "Settings", like: Table | None = None) -> Table:
    """The table, or a sample of one that is too large to hold."""
    from .. import large_tables

    with progress_bar() as update:
        return large_tables.read(file, settings, like, update)


def load(
    file: Path,
    reading: ReadingFlags,
    columns: ColumnFlags,
    split: SplitFlags | None = None,
    saved: "SavedModel | None" = None,
) -> tuple[Table, "Settings"]:
    """The table, and the settings file's choices with the flags' on top. A `saved` model's class
    stands in where neither says otherwise."""
    from .. import analysis, large_tables
    from ..data.lookup import find_column
    from ..data.typed_cuts import parse_cut_flag
    from ..profiling.target import invites_cutting, quantile_cuts
    from .classes import with_costs, with_named_classes

    tiers = [[name.strip() for name in tier.split(",")] for tier in columns.tier or ()]
    named = "balance", "max_columns", "base_score", "points_to_double"
    settings = reading_settings(reading).changed(
        split=_given(asdict(split or SplitFlags())),
        model=_given({name: getattr(columns, name) for name in named} | {"tiers": tiers or None}),
        **_given({"target": columns.target, "drop_duplicates": columns.drop_duplicates}),
    )
    if columns.count is not None or columns.weight is not None:
        settings = settings.changed(count=columns.count, weight=columns.weight)
    if saved:
        settings = analysis.with_class_of(settings, saved)
    bins, decimal = _pairs("--bins", columns.bins), settings.reading.decimal
    choices: list[tuple[str, dict[str, Any]]] = [
        *((name, {"cuts": parse_cut_flag(text, decimal)}) for name, text in bins),
        *((name, {"use": True}) for name in columns.use or ()),
        *((name, {"use": False}) for name in columns.ignore or ()),
        *((name, {"ignore_blanks": True}) for name in columns.ignore_blanks or ()),
        *((name, {"monotone": how}) for name, how in _pairs("--monotone", columns.monotone)),
    ]
    for name, choice in choices:
        settings = settings.with_column(name, **choice)
    table = read(file, settings)

    # A settings file may name a column that is gone, but in a flag that is a slip.
    for name in [*_roles(reading), *(name for name, _ in choices), *chain(*tiers)]:
        find_column(table.frame, name, "a flag")
    if columns.class_cuts is not None and columns.class_quantiles is not None:
        raise InputError("Give either --class-cuts or --class-quantiles, not both.")
    if columns.class_cuts is not None:
        cuts = parse_cut_flag(columns.class_cuts, table.options.decimal)
        settings = settings.changed(target_cuts=cuts)
    values = table.frame[analysis.class_column(table, settings)]
    if settings.target is None:
        guess = f"The class was guessed to be {quoted(values.name)}. Name another with --target."
        say(guess, heading="Note", stderr=True)
    if columns.class_quantiles is not None:
        settings = settings.changed(target_cuts=quantile_cuts(values, columns.class_quantiles))
    if not settings.target_cuts and invites_cutting(values):
        note = f"The class {quoted(values.name)} is a number with many values."
        hint = "Cut it with --class-cuts or --class-quantiles, or name another with --target."
        say(f"{note} {hint}", heading="Note", stderr=True)
    settings = with_named_classes(settings, columns)
    has_costs = bool(columns.cost) or columns.threshold is not None  # which cover every class
    with progress_bar() as update:
        table = large_tables.with_classes(table, settings, update, every=has_costs)
    if has_costs or columns.positive:
        settings = with_costs(table, settings, columns)
    return table, settings


def warning_heading(table: Table) -> str:
    from ..large_tables import SampledTable

    return "Warning, of the sample" if isinstance(table, SampledTable) else "Warning"


def kind_of(file: Path) -> str | None:
    """What the file is, if it is no table. A pipe is left unread, for whoever reads it next."""
    return other_kind(read_start(file, START_BYTES)) if is_file(file) else None


def load_network_or_model(file: Path) -> "BayesianNetwork | SavedModel":
    from ..estimators.saved import load
    from ..networks import read_network

    return load(file) if kind_of(file) == MODEL else read_network(file)


def reading_settings(reading: ReadingFlags) -> "Settings":
    from ..settings import Settings

    settings = Settings.load(reading.settings) if reading.settings else Settings()
    for name, role in _roles(reading).items():
        settings = settings.with_column(name, role=role)
    return settings.changed(reading=_read_options(reading))


def later_file_options(reading: ReadingFlags) -> dict[str, Any]:
    """For a file that a saved model reads."""
    if reading.role:
        raise InputError("A model reads each column as it did in training. Drop --role.")
    # A settings file's first and last row are the training table's, and would drop cases here.
    rows = {"first_row": reading.first_row, "last_row": reading.last_row}
    return reading_settings(reading).reading.model_dump(exclude_none=True) | rows


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None and value is not False}


def _read_options(reading: ReadingFlags) -> dict[str, Any]:
    given = _given({option: getattr(reading, option) for option in ReadOptions.model_fields})
    return checked_options(given).model_dump(exclude_none=True)


def _roles(reading: ReadingFlags) -> dict[str, Any]:
    roles: dict[str, Any] = dict(_pairs("--role", reading.role))
    return checked_roles(roles)


def _pairs(flag: str, values: list[str] | None) -> list[tuple[str, str]]:
    pairs = []
    for text in values or ():
        name, _, value = text.rpartition("=")
        if not name or not value.strip():
            raise InputError(f"{flag} takes COLUMN=VALUE, but was given {quoted(text)}.")
        pairs.append((name, value.strip()))
    return pairs
