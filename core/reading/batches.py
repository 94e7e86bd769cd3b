"""Reading a file to be scored: a batch at a time, with the types that the model knows."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import name_key
from .columns import Column, Converter, text_series
from .dates import order_shown
from .formats import read_grid
from .grid import Grid, column_names, data_blocks, no_rows
from .numbers import decimal_shown
from .options import ReadOptions, checked_options
from .roles import Role
from .source import File, Source, open_file
from .table import checked_roles
from .units import without_unit
from .wording import quoted


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive rows of a file, indexed by their position in the whole table."""

    cells: pd.DataFrame  # as written, with "" for an empty cell
    frame: pd.DataFrame  # the columns that were given a role, typed
    notes: list[str]  # those that no earlier batch had
    progress: float


def read_batches(
    source: Source,
    *,
    name: str | None = None,
    roles: Mapping[str, Role],
    labels: Mapping[str, Collection[object]] | None = None,
    **options: Any,
) -> Iterator[Batch]:
    """Read a file in batches, typing the columns named in `roles` and no others.

    `labels` may give the labels that a category had in training. They settle whether NA is a
    label, and bring "yes" or "1.0" to the spelling that the model knows.
    """
    given, roles = checked_options(options), checked_roles(roles)
    known = {column: [str(label) for label in seen] for column, seen in (labels or {}).items()}
    with open_file(source, name, given.encoding) as file:
        grid = read_grid(file, given, roles)
        names = column_names(grid.header, grid.notes)
        places = _places(names, roles, grid.notes)
        blocks = data_blocks(grid, keep_empty_rows=True)
        first = next(blocks, None)
        if first is None:
            raise no_rows(file.name)
        columns = _columns(first, places, grid)
        converter = Converter(grid.options, columns)
        converter.learn_order([column for column in columns if roles[column.name] == "date"])
        _settle_doubts(file, given, roles, places, columns, converter)
        start, told = 0, set[str]()
        for block, following in pairwise(chain([first], blocks, [None])):
            assert block is not None
            typed = _typed(_columns(block, places, grid), roles, known, converter)
            index = pd.RangeIndex(start, start := start + len(block))
            written = zip(names, block.columns, strict=True)
            cells = {title: text_series(text.fill_null(""), title).array for title, text in written}
            notes = grid.notes + converter.all_notes(finished=following is None)
            yield Batch(
                pd.DataFrame(cells, index=index, copy=False),
                pd.DataFrame({title: typed[title] for title in places}, index=index, copy=False),
                [note for note in notes if note not in told],
                1.0 if following is None else min(file.progress, 0.99),
            )
            told.update(notes)


def _places(names: list[str], wanted: Collection[str], notes: list[str]) -> dict[str, int]:
    """Where each wanted column is: under its name, or else under that name in another case."""
    spare = {name_key(name): name for name in wanted if name not in names}
    places = {}
    for position, name in enumerate(names):
        if name in wanted:
            places[name] = position
        elif same := spare.pop(name_key(name), None):
            places[same] = position
            notes.append(f"The column {quoted(name)} was taken for {quoted(same)}.")
    return places


def _columns(block: pa.Table, places: Mapping[str, int], grid: Grid) -> list[Column]:
    return [Column(name, block.column(at), grid.declared.get(at)) for name, at in places.items()]


def _settle_doubts(
    file: File,
    options: ReadOptions,
    roles: Mapping[str, Role],
    places: Mapping[str, int],
    columns: list[Column],
    converter: Converter,
) -> None:
    """Where the first rows read both ways (1,234 or 03/04/2020), look ahead for one that tells."""
    numbers = {c.name for c in columns if roles[c.name] == "number" and c.decimal == "either"}
    dates = {
        c.name for c in columns if roles[c.name] == "date" and order_shown(c.sample) == "either"
    }
    if not numbers and not dates:
        return
    with file.from_the_start(options.encoding) as again:
        for block in read_grid(again, options, roles).blocks:
            for name in [*numbers, *dates]:
                values = pc.unique(block.column(places[name])).drop_null()
                if name in numbers and (mark := decimal_shown(values)) in (".", ","):
                    converter.decimals[name] = "." if mark == "." else ","
                    numbers.remove(name)
                elif name in dates and (order := order_shown(values)) not in ("either", None):
                    converter.orders[name] = "day first" if order == "day first" else "month first"
                    dates.remove(name)
            if not numbers and not dates:
                break


def _typed(
    columns: list[Column],
    roles: Mapping[str, Role],
    known: Mapping[str, list[str]],
    converter: Converter,
) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    # Numbers and dates come first, since they show how this file marks a blank.
    for column in sorted(columns, key=lambda column: roles[column.name] not in ("number", "date")):
        name, role = column.name, roles[column.name]
        if role == "number":
            bare = without_unit(column, converter, is_number=True)
            typed[name] = converter.accept(name, converter.numbers(bare))
        elif role == "date":
            typed[name] = converter.accept(name, converter.dates(column))
        elif role == "category":
            typed[name] = converter.categories(column, known.get(name, ()))
        else:
            typed[name] = converter.strings(column).array
    return typed
