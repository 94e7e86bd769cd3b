"""What every format is read into: named columns of text, a block of rows at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .cells import Mask, mask, plain
from .numbers import guess_numbers
from .options import ReadOptions
from .roles import Role
from .source import Stream
from .stored import CaseBlocks, Restore
from .wording import counted, listed

BLOCK_CELLS = 500_000  # in a block of any format but CSV, which goes by bytes
_TAIL_ROWS = 1000
_MOST_NOTES = 30
_ROWS_COMPARED = 200
TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( \(.*\)| all)? ?:?", re.I
)
FOOTNOTE = re.compile(r"```$|\(?\d+ rows?\b|[*#©] ?\w|\w[\w ]*: |end of ", re.I)


@dataclass
class Grid:
    """A table's cells as written, with null for an empty one. Notes grow as blocks are read."""

    header: list[str]  # blank where a column has no name
    blocks: Iterator[pa.Table]
    options: ReadOptions  # with what the format has settled
    notes: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    declared: dict[int, Role] = field(default_factory=dict)  # types stated by the file itself
    # The labels declared for a column, in their order, by the cell that stands for each.
    labels: dict[int, dict[str, str]] = field(default_factory=dict)
    descriptions: Sequence[Sequence[str]] = ()  # rows of units or types left among the blocks
    # For a format with types of its own. Takes the columns' names and a look at all the rows.
    stored: Callable[[list[str], CaseBlocks], Restore] | None = None


def block_of(rows: Sequence[Sequence[str]], width: int) -> pa.Table:
    """Rows of exactly `width` cells, as a block."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    arrays = [pa.array([cell or None for cell in column], pa.string()) for column in columns]
    return pa.table(arrays, names=[str(position) for position in range(width)])


def thinned(block: pa.Table, number: int, thinning: Stream | None) -> pa.Table:
    return block.take(thinning.draw(number, len(block))) if thinning else block


def column_names(header: Sequence[str], notes: list[str]) -> list[str]:
    """A different, tidy name for every column."""
    written = [" ".join(plain(name).split()) for name in header]
    names: dict[str, None] = {}
    taken, renamed = set(written), []
    for position, name in enumerate(written, 1):
        if not name or name in names:
            stem, copy = name or f"column {position}", 1
            new = stem
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            taken.add(new)
            if name:
                renamed.append(new)
            name = new
        names[name] = None
    if renamed:
        notes.append(f"Columns that share a name were told apart: {listed(renamed)}.")
    return list(names)


def data_blocks(grid: Grid) -> Iterator[pa.Table]:
    """The blocks without empty rows, totals and footnotes, or the header said again."""
    empty = repeated = 0
    for whole, end, skipped in with_tail(grid, summary):
        if skipped:
            grid.notes.append(f"Skipped totals or notes below the table: {listed(skipped)}.")
        elif end < len(whole):
            grid.notes.append(f"Skipped {counted(len(whole) - end, 'empty row')} below the table.")
        block = whole.slice(0, end)
        unwanted = rows_of(block, [""] * block.num_columns)
        empty += int(unwanted.sum())
        if any(grid.header) and len(grid.header) > 1:
            headers = rows_of(block, grid.header)
            repeated += int(headers.sum())
            unwanted |= headers
        if not unwanted.all():
            yield block.filter(~unwanted) if unwanted.any() else block
    if empty:
        grid.notes.append(f"Skipped {counted(empty, 'empty row')}.")
    if repeated:
        grid.notes.append(f"Skipped {counted(repeated, 'row')} repeating the header.")


def rows_of(block: pa.Table, cells: Sequence[str]) -> Mask:
    """Which rows hold just these cells."""
    same = np.ones(len(block), dtype=bool)
    for column, cell in zip(block.columns, cells, strict=True):
        if not same.any():
            break
        if cell.strip():
            same &= mask(pc.equal(column, cell))
        else:
            same &= mask(pc.utf8_is_space(column).fill_null(True))
    return same


def with_tail(
    grid: Grid, label_of: Callable[[pa.Table, int], str | None]
) -> Iterator[tuple[pa.Table, int, list[str]]]:
    """Each block, the row at which the table proper ends in it, and the labels of those below."""
    if grid.options.header_row is None and (grid.options.first_row or grid.options.last_row):
        raise InputError("Only text files and workbooks take a first or last row. Clear those.")
    held = next(grid.blocks, None)
    if held is None:
        return
    for block in grid.blocks:
        kept_back = _TAIL_ROWS if len(block) < _TAIL_ROWS else 0
        if is_blank(block.column(0)[:1]) and all(map(is_blank, block.columns)):
            kept_back = len(held)  # the table may have ended already
        split = max(len(held) - kept_back, 0)
        yield held.slice(0, split), split, []
        held = pa.concat_tables([held.slice(split), block])
    filled = np.flatnonzero(~rows_of(held, [""] * held.num_columns))
    rows, skipped = len(filled), list[str]()
    most = 0 if grid.options.last_row else _MOST_NOTES
    while rows > 2 and len(skipped) < most and (label := label_of(held, int(filled[rows - 1]))):
        skipped.insert(0, label)
        rows -= 1
    end = int(filled[rows - 1]) + 1 if rows else 0
    yield held, end, skipped


def row_cells(block: pa.Table, row: int) -> list[str]:
    return [(column[row].as_py() or "").strip() for column in block.columns]


def summary(block: pa.Table, row: int) -> str | None:
    """The label of a row that sums up or annotates the table, if this is one."""
    cells = row_cells(block, row)
    position = next((at for at, cell in enumerate(cells) if cell), len(cells) - 1)
    label = cells[position]
    others = [cell for cell in cells[position + 1 :] if cell.strip("-–")]
    if _is_remark(block, row):
        return label
    if not others:
        # Under a column of messages, a lone sentence is one more case.
        above = block.column(0).slice(0, min(row, 20)).fill_null("").to_pylist()
        if position or len(cells) == 1 or np.median([len(cell.split()) for cell in above]) > 3:
            return None
        prose = len(cells) > 2 and len(label.split()) > 4
        return label if prose or FOOTNOTE.match(label) or TOTAL.fullmatch(label) else None
    if position and adds_up(block.slice(0, row), cells):
        return label
    if not TOTAL.fullmatch(label) or np.isnan(guess_numbers(pa.array(others))).any():
        return None
    ordinary_label = mask(pc.equal(block.column(position).slice(0, row), label)).any()
    return None if ordinary_label else label


def _is_remark(block: pa.Table, row: int) -> bool:
    """Whether the row is one of a few sparse ones, unlike the table's, under an empty row."""
    near = block.slice(max(row - _MOST_NOTES, 0), min(row, _MOST_NOTES))
    gaps = np.flatnonzero(rows_of(near, [""] * block.num_columns))
    if not len(gaps):
        return False
    gap = row - len(near) + int(gaps[-1])
    sample = block.slice(0, min(gap, _ROWS_COMPARED))
    usual = sum(2 * column.null_count < len(sample) for column in sample.columns)
    for at in range(gap + 1, row + 1):
        cells = {position: cell for position, cell in enumerate(row_cells(block, at)) if cell}
        first = next(iter(cells.values()), "")
        is_marked = FOOTNOTE.match(f"{first} ") and len(cells) < usual
        if not is_marked and (
            2 * len(cells) > usual or not any(map(str.isalpha, "".join(cells.values())))
        ):
            return False
        for position, cell in cells.items():
            column = sample.column(position)
            if mask(pc.equal(column, cell)).any():
                return False
        if (
            len(cells) > 1
            and not is_marked
            and np.isfinite(guess_numbers(pa.array(list(cells.values())[1:]))).any()
        ):
            return False
    return True


def adds_up(above: pa.Table, cells: list[str]) -> bool:
    """Whether a row with no label holds the sums of several columns, and nothing else."""
    filled = [position for position, cell in enumerate(cells) if cell]
    totals = guess_numbers(pa.array([cells[position] for position in filled]))
    if np.isnan(totals).any() or np.count_nonzero(totals) < 2:
        return False
    columns = (guess_numbers(above.column(position).combine_chunks()) for position in filled)
    return all(
        np.count_nonzero(np.nan_to_num(values)) > 2 and np.isclose(np.nansum(values), total)
        for values, total in zip(columns, totals, strict=True)
    )


def is_blank(column: pa.ChunkedArray) -> bool:
    return not mask(pc.not_equal(pc.utf8_trim_whitespace(column), "")).any()


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has a header but no rows. Add a row for each case under it.")
