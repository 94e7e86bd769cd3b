"""Every choice made for a table, in one value that a settings file holds."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    FiniteFloat,
    JsonValue,
    ValidationError,
    field_validator,
    model_validator,
)

from .catalogue import MODELS
from .data.choices import ColumnChoice
from .data.cuts import MAX_BINS
from .data.labels import match
from .data.typed_cuts import Cut
from .errors import InputError
from .evaluation.splits import Splitting
from .formats.writing import Kind, PathLike, read_start, write_file
from .learning.constraints import tiers_among
from .reading.options import VERSION_1, ReadOptions
from .reading.wording import fault, quoted
from .sections import Asleep, CrisisChoices, ModelSettings, Section, Variant, with_target

MAX_SETTINGS_BYTES = 20 * 2**20
MAX_VARIANTS = 8


class Settings(Section):
    """Every choice made for a table, as the dashboard and the commands keep it.

    `bayeslens.analysis` applies it. Classes are named by their labels as text.

    Parameters
    ----------
    version : int, default=2
        Of the file's format. Version 1 opens with the reading options that keep its results.
    reading : dict, optional
        The options of `read_table`.
    columns : dict, optional
        {column: ColumnChoice, or a dict of its arguments}.
    target : str, optional
        The column of the class.
    target_cuts : sequence of float, optional
        Where to cut a class that is a number. A value on a cut goes below it, or above one that
        is written like ">=10".
    count, weight : str, optional
        The column that holds each row's count, or else its sampling weight, as in `compare`.
    drop_duplicates : bool, default=False
        Keep one of each repeated row.
    model : dict, optional
        The arguments of `HillClimbingBayes` other than `columns`, `costs` and `random_state`. Each
        model takes those that apply to it.
    split : dict, optional
        `folds`, `repeats`, `seed`, `holdout`, `group`, `time`, `cutoff`, `walk` and `gap`, as in
        `compare`.
    metric, positive, costs : optional
        As in `compare`.
    variants : dict, optional
        Up to 8 more rows of the leaderboard, by name: each a model's `key`, its own `model`
        settings, and the columns that it goes `without`.
    active : str, optional
        The model to train and to show in detail: a key of `make_model`, or a variant's name.
    added : sequence of str, default=()
        Keys of the models that join the default ones on the leaderboard.
    test : str, optional
        The name of a separate file to test on.
    crisis : dict, optional
        The arguments of `prepare_crisis`, `walk`, and `in_use`, with which the crisis table takes
        the place of the prices.
    view : dict, optional
        What is chosen on the dashboard's pages, such as a boundary's axes. No model depends on it.
    asleep : dict, optional
        Choices that do not apply for the moment, such as those for another class column.

    Attributes
    ----------
    version, columns, target, target_cuts, drop_duplicates, metric, positive, costs, variants
        The parameters, checked and read-only.
    count, weight, active, added, test, view
        The same.
    reading, model, split, crisis, asleep
        Sections, with an attribute for each of their keys.

    Examples
    --------
    >>> import bayeslens as bl
    >>> settings = bl.Settings(target="class", split={"folds": 5})
    >>> settings.split.folds, settings.model.criterion
    (5, 'bic')
    """

    version: Literal[2] = 2
    reading: ReadOptions = ReadOptions()
    columns: dict[str, ColumnChoice] = {}
    target: str | None = None
    target_cuts: tuple[Cut, ...] | None = Field(default=None, max_length=MAX_BINS - 1)
    count: str | None = None
    weight: str | None = None
    drop_duplicates: bool = False
    model: ModelSettings = ModelSettings()
    split: Splitting = Splitting()
    metric: str | None = None
    positive: str | None = None
    costs: dict[str, dict[str, FiniteFloat]] | None = None
    variants: dict[str, Variant] = Field(default={}, max_length=MAX_VARIANTS)  # by name
    active: str | None = None
    added: tuple[str, ...] = ()
    test: str | None = None
    crisis: CrisisChoices | None = None
    view: dict[str, JsonValue] = {}
    asleep: Asleep = Asleep()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, given: Any) -> Any:
        """Version 1 read 12% as 12, and its cut points are in those units."""
        if not isinstance(given, dict) or given.get("version") != 1:
            return given
        reading = dict(ReadOptions.model_validate(given.get("reading", {})))
        reading |= {name: value for name, value in VERSION_1.items() if not reading[name]}
        if reading["header_row"]:  # it was the only one
            reading["header_rows"] = reading["header_rows"] or 1
        return given | {"version": 2, "reading": reading}

    @field_validator("variants")
    @classmethod
    def _of_the_catalogue(cls, variants: dict[str, Variant]) -> dict[str, Variant]:
        taken = MODELS.keys() - {"free"}  # version 1 let a variant have that name
        if any(name in taken or found.key not in MODELS for name, found in variants.items()):
            raise ValueError(f"each needs a name of its own, and a key from {', '.join(MODELS)}")
        return variants

    @model_validator(mode="after")
    def _names_models(self) -> Self:
        named = {*self.added, *filter(None, [self.active])}
        if unknown := named - MODELS.keys() - (self.variants.keys() - set(self.added)):
            raise ValueError(f"there is no model {quoted(min(unknown))}")
        return self

    @model_validator(mode="after")
    def _weighs_one_way(self) -> Self:
        if self.count is not None and self.weight is not None:
            raise ValueError("give either a count or a sampling weight, not both")
        return self

    @field_validator("target_cuts")
    @classmethod
    def _in_order(cls, cuts: tuple[float, ...] | None) -> tuple[float, ...] | None:
        return tuple(sorted(set(cuts))) if cuts else None

    def __repr__(self) -> str:
        chosen = self.model_dump(mode="json", exclude_defaults=True)
        return f"Settings({', '.join(f'{key}={value!r}' for key, value in chosen.items())})"

    def choice(self, column: str) -> ColumnChoice:
        """The choices for one column.

        Parameters
        ----------
        column : str
            The column's name.

        Returns
        -------
        ColumnChoice
            An empty one if nothing was chosen.

        Examples
        --------
        >>> import bayeslens as bl
        >>> settings = bl.Settings(columns={"age": {"cuts": [30]}, "name": {"use": False}})
        >>> settings.choice("age").cuts
        (30.0,)
        """
        return self.columns.get(column, _NO_CHOICE)

    def changed(self, **changes: Any) -> Self:
        """These settings with some changed. Each class column keeps its own choices.

        Parameters
        ----------
        **changes
            Arguments of `Settings`. A dict for a section, such as `model`, changes only the keys
            that it names.

        Returns
        -------
        Settings
            A checked copy.

        Examples
        --------
        >>> import bayeslens as bl
        >>> split = bl.Settings(split={"seed": 1}).changed(split={"folds": 5}).split
        >>> split.seed, split.folds
        (1, 5)
        """
        values = dict(with_target(self, changes["target"]) if "target" in changes else self)
        for key, change in changes.items():
            is_part = isinstance(values.get(key), BaseModel) and isinstance(change, dict)
            values[key] = dict(values[key]) | change if is_part else change
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(f"The setting {fault(error)}") from None

    def with_column(self, column: str, **changes: Any) -> Self:
        """These settings with other choices for one column.

        Parameters
        ----------
        column : str
            The column's name.
        **changes
            Arguments of `ColumnChoice`. The others stay as they were.

        Returns
        -------
        Settings
            A checked copy.

        Examples
        --------
        >>> import bayeslens as bl
        >>> bl.Settings().with_column("age", use=False)
        Settings(columns={'age': {'use': False}})
        """
        return self.with_columns([column], **changes)

    def with_columns(self, columns: Iterable[str], **changes: Any) -> Self:
        """These settings with the same change to several columns.

        Parameters
        ----------
        columns : iterable of str
            Their names.
        **changes
            As in `with_column`.

        Returns
        -------
        Settings
            A checked copy.

        Examples
        --------
        >>> import bayeslens as bl
        >>> list(bl.Settings().with_columns(["age", "name"], use=False).columns)
        ['age', 'name']
        """
        given = {name: dict(self.choice(name)) | changes for name in columns}
        choices = self.changed(columns={**self.columns, **given}).columns
        kept = {name: choice for name, choice in choices.items() if choice != _NO_CHOICE}
        return self.model_copy(update={"columns": kept})

    def with_merged(self, column: str, labels: Collection[str], name: str) -> Self:
        """These settings with some labels of a column made one.

        Parameters
        ----------
        column : str
            The column's name.
        labels : collection of str
            The labels, which may come from earlier merges.
        name : str
            The label that they become.

        Returns
        -------
        Settings
            A checked copy.

        Examples
        --------
        >>> import bayeslens as bl
        >>> bl.Settings().with_merged("sky", ["rain", "snow"], "wet").choice("sky").merge
        {'rain': 'wet', 'snow': 'wet'}
        """
        earlier = self.choice(column).merge
        merge = {old: name if new in labels else new for old, new in earlier.items()}
        return self.with_column(column, merge=dict.fromkeys(labels, name) | merge)

    def absent_from(self, columns: Iterable[str]) -> list[str]:
        """The columns that have a choice, an arc or a tier here, but are not among those given.

        Parameters
        ----------
        columns : iterable of str
            A table's column names.

        Returns
        -------
        list of str
            As these settings spell them.

        Examples
        --------
        >>> import bayeslens as bl
        >>> settings = bl.Settings(columns={"age": {"cuts": [30]}, "name": {"use": False}})
        >>> settings.absent_from(["Age", "income"])
        ['name']
        """
        return [name for name, found in self._spellings(columns).items() if found is None]

    def for_columns(self, columns: Iterable[str]) -> Self:
        """These settings, suited to a table with the given columns.

        Parameters
        ----------
        columns : iterable of str
            A table's column names.

        Returns
        -------
        Settings
            A copy in the table's spelling, without the choices, arcs and tiers of absent columns.

        Examples
        --------
        >>> import bayeslens as bl
        >>> settings = bl.Settings(columns={"age": {"cuts": [30]}, "name": {"use": False}})
        >>> list(settings.for_columns(["Age", "income"]).columns)
        ['Age']
        """
        found = self._spellings(columns)
        arcs = {
            kind: tuple((found[a], found[b]) for a, b in given if found[a] and found[b])
            for kind, given in self.model.model_dump(include={"required", "forbidden"}).items()
        }
        choices = {found[name]: choice for name, choice in self.columns.items() if found[name]}
        present = tiers_among(self.model.tiers, {name for name in found if found[name]})
        tiers = tuple(tuple(found[name] for name in tier) for tier in present)
        model = self.model.model_copy(update={**arcs, "tiers": tiers})
        return self.model_copy(update={"columns": choices, "model": model})

    def _spellings(self, columns: Iterable[str]) -> dict[str, str | None]:
        groups = [*self.model.required, *self.model.forbidden, *self.model.tiers]
        named = dict.fromkeys([*self.columns, *(name for group in groups for name in group)])
        offered = list(columns)
        found: dict[str, str | None] = {}
        for name, at in zip(named, match(list(named), offered).tolist(), strict=True):
            # A column that has choices under its own name is no loose match for another.
            is_match = at >= 0 and (offered[at] == name or offered[at] not in named)
            found[name] = offered[at] if is_match else None
            if at < 0 and name.removesuffix(" (month)").removesuffix(" (weekday)") in offered:
                found[name] = name  # a node that comes from a date
        return found

    def to_json(self) -> str:
        """The text of a settings file.

        Returns
        -------
        str
            The version and only what was chosen, so that it is short enough to read and edit.

        Examples
        --------
        >>> import bayeslens as bl
        >>> print(bl.Settings(target="class").to_json(), end="")
        {
          "version": 2,
          "target": "class"
        }
        """
        chosen = self.model_dump(mode="json", exclude_defaults=True)
        return json.dumps({"version": self.version} | chosen, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "The file") -> Self:
        """Read the text of a settings file.

        Parameters
        ----------
        text : str or bytes
            One JSON object.
        name : str, default="The file"
            What messages call the text.

        Returns
        -------
        Settings
            The checked settings.

        Examples
        --------
        >>> import bayeslens as bl
        >>> bl.Settings.from_json('{"split": {"folds": 5}}').split.folds
        5
        """
        if len(text) > MAX_SETTINGS_BYTES:
            raise InputError(f"{name} is too large to be a settings file. Choose another.")
        try:
            given = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        except (ValueError, RecursionError) as error:
            line = f" (see line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                f"{name} is not a settings file: it is not valid JSON{line}. Mend it, or save "
                "the settings again."
            ) from None
        if not isinstance(given, dict):
            raise InputError(f"{name} is JSON, but not a settings file. Choose another.")
        if isinstance(version := given.get("version"), int) and version > 2:
            raise InputError(f"{name} comes from a newer BayesLens. Upgrade to open it.")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(f"{name} cannot be used as settings: {fault(error)}") from None

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a settings file.

        Parameters
        ----------
        path : str or path
            The file, which is written whole or not at all.
        force : bool, default=False
            Replace even a file that is no settings file.

        Examples
        --------
        >>> import tempfile
        >>> import bayeslens as bl
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bl.Settings(target="class").save(f"{folder}/settings.json")
        ...     bl.Settings.load(f"{folder}/settings.json")
        Settings(target='class')
        """
        write_file(path, self.to_json(), Kind("a settings file", self.load), force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a settings file.

        Parameters
        ----------
        path : str or path
            A file from `save`, or from the dashboard.

        Returns
        -------
        Settings
            The checked settings.

        Examples
        --------
        >>> import tempfile
        >>> import bayeslens as bl
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bl.Settings(target="class").save(f"{folder}/settings.json")
        ...     bl.Settings.load(f"{folder}/settings.json")
        Settings(target='class')
        """
        return cls.from_json(read_start(path, MAX_SETTINGS_BYTES + 1), Path(path).name)


_NO_CHOICE = ColumnChoice()
