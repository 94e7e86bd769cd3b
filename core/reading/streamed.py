"""A table too large to hold: some of its rows as cells, and then all of them typed like those."""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from .batches import typed_columns
from .converter import Converter
from .frames import AnnotatedFrame
from .grid import column_names, data_blocks
from .numbers import decimal_shown
from .parts import Part, Parts
from .raw_column import RawColumn
from .roles import Role, guess_role
from .source import Stream
from .table import Table, raw_columns, typed_table
from .wording import listed, quoted

CHUNK_CELLS = 2_500_000
_CHUNK_BYTES = 16 * 2**20
_ROWS_TRIED = 2000


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of one file, as text. Columns go by their positions."""

    cells: pa.Table
    part: Part
    progress: float


def chunks(
    parts: Parts, stream: Stream, notes: list[str] | None = None
) -> Generator[Chunk, None, None]:
    """The cases, without totals and empty rows. `notes` gets what was skipped in each file."""
    with closing(parts.grids(stream)) as grids:
        for part in grids:
            # A thinned block stands for more, and progress must still be told.
            for cells in _joined(data_blocks(part.grid), max(stream.share, 0.25)):
                yield Chunk(cells, part, part.progress)
            if notes is not None:
                notes += part.notes


def _joined(blocks: Iterable[pa.Table], scale: float) -> Iterator[pa.Table]:
    held, n_cells, n_bytes = [], 0, 0
    for block in blocks:
        held.append(block.rename_columns([str(at) for at in range(block.num_columns)]))
        n_cells, n_bytes = n_cells + len(block) * block.num_columns, n_bytes + block.nbytes
        if n_cells >= scale * CHUNK_CELLS or n_bytes >= scale * _CHUNK_BYTES:
            yield pa.concat_tables(held)
            held, n_cells, n_bytes = [], 0, 0
    if held:
        yield pa.concat_tables(held)


def with_one_decimal_mark(stream: Iterable[Chunk]) -> Iterator[Chunk]:
    """Refuses files that write one column's numbers in two ways, as no sample could be typed."""
    marks: dict[str, tuple[str, str]] = {}
    seen = None
    for chunk in stream:
        part = chunk.part
        if part is not seen and len(part.parts.paths) > 1 and part.grid.options.separator:
            for at, cells in enumerate(chunk.cells.slice(0, _ROWS_TRIED).columns):
                if (mark := decimal_shown(cells.unique().drop_null())) in (".", ","):
                    usual, other = marks.setdefault(str(at), (str(mark), part.file.name))
                    if mark != usual:
                        raise InputError(
                            f"{part.file.name} does not fit {other}: its decimal mark in "
                            f"{quoted(part.grid.header[at])} is “{mark}”. Write them one way."
                        )
        seen = part
        yield chunk


@dataclass(frozen=True)
class Typing:
    """A sample's table, and how to read any other rows as those were read."""

    table: Table
    names: list[str]  # of the cells' columns
    converter: Converter

    @classmethod
    def of(
        cls, cells: pa.Table, head: Chunk, notes: list[str], roles: Mapping[str, Role]
    ) -> "Typing":
        """`head` holds the first rows of all. Roles for columns that are not there are ignored."""
        parts, grid = head.part.parts, replace(head.part.grid, notes=[*notes])
        columns = raw_columns([cells], grid, parts.name)
        roles = {name: role for name, role in roles.items() if name in columns}
        file = replace(head.part.file, name=parts.name)
        table, converter = typed_table(columns, grid, file, parts.options, roles)
        return cls(table, column_names(grid.header, []), converter)._with_running_numbers(
            head, roles
        )

    def _with_running_numbers(self, head: Chunk, given: Collection[str]) -> "Typing":
        """Numbers that run on do so no longer in a sample, and would give a sorted class away."""
        frame, roles = self.table.frame, self.table.roles
        numbers = [name for name in roles if roles[name] == "number" and name not in given]
        whole = [name for name in numbers if frame[name].dtype.kind == "i"]
        first = self.frame(head, whole)[0]
        found = [
            name
            for name in whole
            if guess_role(first[name]) == "identifier"
            and frame[name].nunique() > min(_ROWS_TRIED, len(frame) / 2)
        ]
        if not found:
            return self
        frame = AnnotatedFrame(frame)
        identifiers: dict[str, Role] = dict.fromkeys(found, "identifier")
        frame.attrs = {**self.table.frame.attrs}
        frame.attrs["roles"] = frame.attrs.get("roles", {}) | identifiers
        notes = [*self.table.notes, f"Taken for identifiers: {listed(found)}."]
        table = replace(self.table, frame=frame, roles=roles | identifiers, notes=notes)
        return replace(self, table=table)

    def frame(self, chunk: Chunk, wanted: Collection[str]) -> tuple[pd.DataFrame, Converter]:
        """These columns, typed, and what was lost on the way. Threads may call it at once."""
        grid, converter = chunk.part.grid, self.converter.for_block()
        roles = {name: _role_of(kind) for name, kind in self.table.frame.dtypes.items()}
        typed: dict[str, Any] = {}
        columns = []
        for at, (name, cells) in enumerate(zip(self.names, chunk.cells.columns, strict=True)):
            if name not in wanted:
                continue
            values = converter.plain_numbers(name, cells) if roles[name] == "number" else None
            if values is None:
                columns.append(RawColumn(name, cells, grid.declared.get(at), grid.labels.get(at)))
            else:
                typed[name] = values
        typed |= typed_columns(columns, roles, {}, converter)
        return pd.DataFrame(typed, pd.RangeIndex(len(chunk.cells)), copy=False), converter


def _role_of(dtype: Any) -> Role:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    return "number" if dtype.kind in "iuf" else "date" if dtype.kind == "M" else "text"
