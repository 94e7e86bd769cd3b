"""Reading a file to be scored: a batch at a time, with the types that the model knows."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .cases import case_blocks
from .cells import Mask, respelled, with_labels
from .converter import Converter
from .dates import order_shown
from .grid import Grid, column_names, no_rows
from .labels import as_categories, as_strings, text_series
from .numbers import decimal_shown
from .options import checked_options
from .parts import Part, Parts, open_parts
from .raw_column import RawColumn
from .roles import Role
from .source import Source
from .stored import ArrowColumn, CaseBlocks, Restore, StoredRows
from .stored_text import restore_text
from .table import checked_roles
from .units import without_unit
from .wording import quoted


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive rows of a file, indexed by their position in the whole table."""

    cells: pd.DataFrame  # as written, with "" for an empty cell
    frame: pd.DataFrame  # the columns that were given a role, typed, in the rows that are cases
    notes: list[str]  # those that no earlier batch had
    progress: float
    stored: StoredRows | None = None  # every column with its own type, if that was asked for


def read_batches(
    source: Source,
    *,
    name: str | None = None,
    roles: Mapping[str, Role],
    labels: Mapping[str, Collection[object]] | None = None,
    with_stored: bool = False,
    **options: Any,
) -> Iterator[Batch]:
    """Read a file or a folder in batches, typing the columns named in `roles` and no others.

    Every row under the header is in `cells`, even a total or a footnote.
    `labels` may give the labels that a category had in training. They settle whether NA is a
    label, and bring "yes" or "1.0" to the spelling that the model knows.
    """
    given, roles = checked_options(options), checked_roles(roles)
    known = {column: [str(label) for label in seen] for column, seen in (labels or {}).items()}
    all_labels = list(chain.from_iterable(known.values()))
    with open_parts(source, name, given, roles) as parts, closing(parts.grids()) as grids:
        opening = next(grids)
        grid = opening.grid
        names = column_names(grid.header, grid.notes)
        places = _places(names, roles, grid.notes)

        def preview() -> Iterator[tuple[pa.Table, Mask]]:
            for part in parts.grids():
                yield from case_blocks(part.grid, all_labels)

        restore = _restorer(opening, names, preview()) if with_stored else None
        # A file is closed by the time that its last block is handed on.
        blocks = (
            (part, block, is_case, part.progress, restore(part, block) if restore else None)
            for part in chain([opening], grids)
            for block, is_case in case_blocks(part.grid, all_labels)
        )
        first = next(blocks, None)
        if first is None:
            raise no_rows(parts.name)
        columns = _columns(first[1], first[2], places, first[0].grid)
        converter = Converter(grid.options, columns)
        converter.learn_order([column for column in columns if roles[column.name] == "date"])
        _settle_doubts(parts, roles, places, columns, converter)

        start, n_cases, told = 0, 0, set[str]()
        for current, following in pairwise(chain([first], blocks, [None])):
            assert current is not None
            part, block, is_case, progress, stored = current
            if not (n_cases := n_cases + int(is_case.sum())) and following is None:
                raise no_rows(parts.name)
            index = pd.RangeIndex(start, start := start + len(block))
            typed = dict.fromkeys(places, ())
            if is_case.any():
                columns = _columns(block, is_case, places, part.grid)
                typed |= typed_columns(columns, roles, known, converter)
            written = zip(names, _shown(block, part.grid), strict=True)
            cells = {title: text_series(text.fill_null(""), title).array for title, text in written}
            notes = parts.notes + part.notes + converter.all_notes(finished=following is None)
            yield Batch(
                pd.DataFrame(cells, index=index, copy=False),
                pd.DataFrame(typed, index=index if is_case.all() else index[is_case], copy=False),
                [note for note in notes if note not in told],
                1.0 if following is None else min(progress, 0.99),
                stored,
            )
            told.update(notes)


def _restorer(
    first: Part, names: list[str], preview: CaseBlocks
) -> Callable[[Part, pa.Table], StoredRows]:
    """Gives a block's rows as they are stored, in the columns and types of the first file."""
    if not first.grid.stored:
        of_text = restore_text(first.grid, names, preview)
        return lambda _, block: of_text(block)
    restores: dict[str, Restore] = {}
    types: dict[str, pa.DataType] = {}

    def restore(part: Part, block: pa.Table) -> StoredRows:
        places = sorted(range(len(names)), key=part.order.__getitem__)
        if (name := part.file.name) not in restores:
            restores.clear()
            store = part.grid.stored or partial(restore_text, part.grid)
            restores[name] = store([names[at] for at in places], preview)
        rows = restores[name](block.select(places))
        if not part.parts.paths:
            return rows
        if not types:
            types.update({title: cells.array().type for title, cells in rows.columns.items()})
        try:
            if types.keys() == rows.columns.keys():
                arrays = (
                    (title, rows.columns[title].array().cast(types[title])) for title in types
                )
                return StoredRows({title: ArrowColumn(values) for title, values in arrays})
        except pa.ArrowException:
            pass
        raise InputError(
            f"{name} stores its columns in other types than {first.file.name}. Write a CSV."
        )

    return restore


def _shown(block: pa.Table, grid: Grid) -> Iterator[pa.ChunkedArray]:
    """The block's columns, with labels in place of a category's codes."""
    for at, cells in enumerate(block.columns):
        is_category = grid.declared.get(at) == "category"
        yield with_labels(cells, grid.labels.get(at, {})) if is_category else cells


def _places(names: list[str], wanted: Collection[str], notes: list[str]) -> dict[str, int]:
    """Where each wanted column is: under its name, or else under that name in another case."""
    places = {name: at for at, name in enumerate(respelled(names, wanted)) if name in wanted}
    for name, at in places.items():
        if name != names[at]:
            notes.append(f"The column {quoted(names[at])} was taken for {quoted(name)}.")
    return places


def _columns(
    block: pa.Table, is_case: Mask, places: Mapping[str, int], grid: Grid
) -> list[RawColumn]:
    block = block if is_case.all() else block.filter(is_case)
    return [
        RawColumn(name, block.column(at), grid.declared.get(at), grid.labels.get(at))
        for name, at in places.items()
    ]


def _settle_doubts(
    parts: Parts,
    roles: Mapping[str, Role],
    places: Mapping[str, int],
    columns: list[RawColumn],
    converter: Converter,
) -> None:
    """Where the first rows read both ways (1,234 or 03/04/2020), look ahead for one that tells."""
    numbers = {c.name for c in columns if roles[c.name] == "number" and c.decimal == "either"}
    dates = {c.name for c in columns if roles[c.name] == "date" and c.order == "either"}
    if not numbers and not dates:
        return
    with closing(parts.grids()) as grids:
        for block in (block for part in grids for block in part.grid.blocks):
            for name in [*numbers, *dates]:
                values = pc.unique(block.column(places[name])).drop_null()
                if name in numbers and (mark := decimal_shown(values)) and mark != "either":
                    converter.decimals[name] = mark
                    numbers.remove(name)
                elif name in dates and (order := order_shown(values)) and order != "either":
                    converter.orders[name] = order
                    dates.remove(name)
            if not numbers and not dates:
                break


def typed_columns(
    columns: list[RawColumn],
    roles: Mapping[str, Role],
    known: Mapping[str, list[str]],
    converter: Converter,
) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    # Numbers and dates come first, since they show how this file marks a blank.
    for column in sorted(columns, key=lambda column: roles[column.name] not in ("number", "date")):
        name, role = column.name, roles[column.name]
        if name in converter.hours:
            typed[name] = converter.accept(name, converter.times(column))
        elif role == "number":
            bare = without_unit(column, converter, is_number=True)
            typed[name] = converter.accept(name, converter.numbers(bare))
        elif role == "date":
            typed[name] = converter.accept(name, converter.dates(column))
        elif role == "category":
            typed[name] = as_categories(column, converter, known.get(name, ()))
        else:
            typed[name] = as_strings(column, converter).array
    return typed
