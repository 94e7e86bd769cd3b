"""Reading a whole file as a table of typed columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from .converter import Converter
from .formats import read_grid
from .frames import AnnotatedFrame
from .grid import Grid, column_names, data_blocks, is_blank, no_rows
from .guessing import convert_columns
from .options import CONVENTIONS, ReadOptions, checked_options
from .raw_column import RawColumn
from .roles import Role, guess_role, tick_separator_of
from .source import File, Source, open_file
from .wording import counted, listed, quoted


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """A file's typed columns, with what was guessed on the way.

    Parameters
    ----------
    frame, roles, notes, options, sheets, name
        The attributes below, which `read_table` fills in.

    Attributes
    ----------
    frame : DataFrame
        The rows, with each column in the type of its role.
    roles : dict
        {column: "number", "category", "text", "date", "identifier" or "constant"}.
    notes : list of str
        What was guessed, merged or skipped.
    options : ReadOptions
        The options of `read_table`, as they were settled.
    sheets : tuple of str
        A workbook's sheets.
    name : str
        What messages call the file.

    Examples
    --------
    >>> import bayeslens as bl
    >>> from bayeslens.sample_data import SAMPLES
    >>> table = bl.read_table(SAMPLES["iris"].path)
    >>> table.name, table.frame.shape, table.roles["species"]
    ('iris.csv', (150, 5), 'category')
    """

    frame: pd.DataFrame
    roles: dict[str, Role]
    notes: list[str]
    options: ReadOptions
    sheets: tuple[str, ...]
    name: str

    def __repr__(self) -> str:
        rows, columns = self.frame.shape
        lines = [f"{self.name}: {counted(rows, 'row')}, {counted(columns, 'column')}"]
        for role in get_args(Role):
            if names := [name for name in self.roles if self.roles[name] == role]:
                lines.append(f"  {role}: {listed(names, 12)}")
        return "\n".join(lines + [f"  note: {note}" for note in self.notes])


def read_table(
    source: Source,
    *,
    name: str | None = None,
    roles: Mapping[str, Role] | None = None,
    **options: Any,
) -> Table:
    """Read CSV, TSV, Excel, Parquet, ARFF, SPSS, Stata or SAS, gzipped or not.

    Parameters
    ----------
    source : path, bytes or open file
        The format is told from the content, not from the name.
    name : str, optional
        What messages call the file.
    roles : dict, optional
        {column: role}, in place of the guess. `Table` lists the roles.
    **options
        Guessed unless given: `sheet` (a name), `separator`, `header_row` (from 1, or 0 for no
        header), `decimal` ("." or ","), `date_order` ("day first" or "month first") and `encoding`.
        `header_rows` is how many rows are joined into the names; `first_row` and `last_row` bound
        the data, and are counted as `header_row` is.
        `missing` lists more markers for a blank. `percent` reads 12% as 0.12 ("fraction", the
        default) or as 12 ("points"). `limits` reads <0.3 as a "number" just below 0.3 (the
        default) or as "blank". `durations` reads those of Parquet as "hours" (the default) or
        as "counts" of the file's unit. `last_year` is the latest year that two digits can stand
        for.

    Returns
    -------
    Table
        The typed `frame`, with its `roles` and `notes`.

    Examples
    --------
    >>> import bayeslens as bl
    >>> text = b'''sky;rain
    ... sun;0,5
    ... fog;-200'''
    >>> bl.read_table(text, missing=["-200"]).frame["rain"].tolist()
    [0.5, nan]
    """
    given, overrides = checked_options(options), checked_roles(roles or {})
    with open_file(source, name, given.encoding) as file:
        grid = read_grid(file, given)
        columns = raw_columns(list(data_blocks(grid)), grid, file.name)
    return typed_table(columns, grid, file, given, overrides)[0]


def typed_table(
    columns: dict[str, RawColumn],
    grid: Grid,
    file: File,
    given: ReadOptions,
    overrides: dict[str, Role],
) -> tuple[Table, Converter]:
    """The table, and what was decided in typing it. `columns` is emptied on the way."""
    if unknown := [column for column in overrides if column not in columns]:
        raise InputError(
            f"{file.name} has no column {listed(unknown)} to give a role. "
            f"Its columns are {listed(columns, 30)}."
        )
    names = list(columns)
    converter = Converter(grid.options, columns.values())
    typed = convert_columns(columns, overrides, converter)
    frame = pd.DataFrame({title: typed[title] for title in names}, copy=False)
    series = dict(frame.items())  # before there are `attrs` for each to copy
    orders = (converter.orders[title] for title in names if title in converter.orders)
    order = converter.order or next(orders, None)
    found = {"encoding": file.encoding, "decimal": converter.decimal, "date_order": order}
    # What a model must know to read another file like this one travels with the frame.
    conventions: dict[str, Any] = {"missing": list(given.missing or ()), "date_order": order}
    conventions["decimal"] = "," if converter.decimal == "," else given.decimal
    conventions |= given.model_dump(include=CONVENTIONS - conventions.keys())
    conventions = {key: value for key, value in conventions.items() if value}
    attrs = {"roles": overrides, "reading": conventions}
    attrs["percentages"] = dict.fromkeys(converter.percentages, given.percent or "fraction")
    attrs["hours"] = converter.hours
    if any(attrs.values()):
        frame = AnnotatedFrame(frame)
        frame.attrs = {key: value for key, value in attrs.items() if value}
    notes = [*grid.notes, *converter.all_notes(finished=True)]
    if markers := sorted(converter.markers - {""}):
        notes.append(f"Among numbers and dates, {listed(markers)} was read as blank.")
    if file.garbled or (file.encoding and not given.encoding and "utf" not in file.encoding):
        notes.append(
            f"The text was read as {file.encoding}. If letters look wrong, set the encoding."
        )
    resolved = {title: overrides.get(title) or guess_role(series[title]) for title in names}
    guessed = (title for title in names if title not in overrides and resolved[title] == "category")
    if ticks := [title for title in guessed if tick_separator_of(series[title])]:
        notes.append(
            f"Tick-all answers give models a yes/no column for each choice: {listed(ticks)}."
        )
    settled = grid.options.model_copy(update=found)
    return Table(frame, resolved, notes, settled, grid.sheets, file.name), converter


def checked_roles(roles: Mapping[str, Role]) -> dict[str, Role]:
    for column, role in roles.items():
        if role not in get_args(Role):
            raise InputError(
                f"{quoted(column)} cannot have the role {quoted(role)}. "
                f"Choose one of {', '.join(get_args(Role))}."
            )
    return dict(roles)


def raw_columns(blocks: list[pa.Table], grid: Grid, file_name: str) -> dict[str, RawColumn]:
    if not blocks:
        raise no_rows(file_name)
    names, columns, nameless = column_names(grid.header, grid.notes), {}, []
    for position, cells in enumerate(pa.concat_tables(blocks).columns):
        name = names[position]
        if not grid.header[position].strip():
            if is_blank(cells):
                continue
            nameless.append(name)
        columns[name] = RawColumn(
            name, cells, grid.declared.get(position), grid.labels.get(position)
        )
    if dropped := len(names) - len(columns):
        grid.notes.append(f"Left out {counted(dropped, 'empty column')} with no name.")
    if nameless and any(grid.header):
        grid.notes.append(f"Columns with no name are called {listed(nameless)}.")
    return columns
