"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..errors import InputError
from .grid import BLOCK_CELLS, Grid, block_of, column_names
from .header import HEAD_ROWS, find_layout, names_found
from .options import ReadOptions
from .sheet_scan import XlsxScanner
from .source import File, check_unpacked, check_width, damaged, empty
from .stored_sheet import restore_sheet
from .wording import listed, quoted


def read_workbook(file: File, options: ReadOptions, expected: Collection[str]) -> Grid:
    stream, decimal = file.random_access(), options.decimal or "."
    with _as_input_error(file.name):
        scanner = _checked_archive(stream, file.name)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(page.name for page in pages)
        if options.sheet is not None and options.sheet not in sheets:
            raise InputError(
                f"{file.name} has no sheet {quoted(options.sheet)}. "
                f"Choose one of {listed(sheets, 20)}."
            )
        visible = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
        choices = [options.sheet] if options.sheet is not None else visible or sheets
        formulas = {title: scanner.bare_formulas(title) for title in choices if scanner}
        loaded = (_loaded(book, title) for title in choices)
        sheet = max(loaded, key=lambda candidate: _sheet_score(candidate, expected))
        check_width(file.name, sheet.width)
        head = list(
            islice(_rows(sheet, decimal, options.last_row), HEAD_ROWS + (options.header_row or 0))
        )
    if not head:
        raise empty(f"{file.name}, sheet {quoted(sheet.name)}," if len(sheets) > 1 else file.name)
    numbers, cells = zip(*head, strict=True)
    layout = find_layout(cells, numbers, options, expected, file.name, "row")
    notes = layout.notes
    if len(sheets) > 1 and options.sheet is None:
        notes.insert(0, f"Of {len(sheets)} sheets, {quoted(sheet.name)} seems to hold the data.")
    header = layout.names or [""] * len(cells[0])
    skipped = numbers[layout.first_data - 1] if layout.first_data else numbers[0] - 1
    skipped = max(skipped, (options.first_row or 1) - 1)
    merges = _merged_down(sheet, numbers[layout.header_end - 1] if layout.header_end else 0)
    names, left = column_names(header, []), (sheet.start or (0, 0))[1]
    if merges:
        merged = listed(names[at] for at in sorted({at for row in merges.values() for at in row}))
        notes.append(f"Cells merged down {merged} gave their value to each of their rows.")
    if bare := [
        names[at - left] for at in formulas.get(sheet.name, ()) if 0 <= at - left < len(names)
    ]:
        notes.append(
            f"Formulas in {listed(bare)} have no stored result, and were read as blank. "
            "Open the workbook in a spreadsheet program and save it, to calculate them."
        )

    def blocks() -> Iterator[pa.Table]:
        with _as_input_error(file.name):
            rows = islice(_unmerged(sheet, merges, options.last_row), skipped, None)
            while more := list(islice(rows, BLOCK_CELLS // len(header))):
                texts = [[_text(value, decimal) for value in row] for row in more]
                yield block_of(texts, len(header))

    settled = {"sheet": sheet.name, "decimal": decimal, **layout.settled}
    options = options.model_copy(update=settled)
    stored = partial(restore_sheet, stream, sheet, skipped)
    return Grid(
        header, blocks(), options, notes, sheets, descriptions=layout.descriptions, stored=stored
    )


def _loaded(book: CalamineWorkbook, title: str) -> CalamineSheet:
    with suppress(MergedCellsNotSupported):
        return book.get_sheet_by_name(title, load_merged_cells=True)
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _merged_down(sheet: CalamineSheet, first_row: int) -> dict[int, dict[int, int]]:
    """For each row in which merged cells start, {column: their last row}. All count from 0."""
    merges: dict[int, dict[int, int]] = {}
    left = (sheet.start or (0, 0))[1]
    with suppress(MergedCellsNotSupported, MergedCellsNotLoaded):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if first_row <= top < bottom and 0 <= column - left < sheet.width:
                merges.setdefault(top, {})[column - left] = bottom
    return merges


def _unmerged(
    sheet: CalamineSheet, merges: dict[int, dict[int, int]], last_row: int | None
) -> Iterator[list[Any]]:
    """The sheet's rows, with the value of a merged cell in each row that it covers."""
    running: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(islice(sheet.iter_rows(), last_row)):
        if merges:
            running = {at: merge for at, merge in running.items() if number <= merge[1]}
            running |= {at: (row[at], bottom) for at, bottom in merges.get(number, {}).items()}
            for at, (value, _) in running.items():
                row[at] = value
        yield row


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # The parser is written in Rust, whose panics are no `Exception` and cannot be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise damaged(name, "workbook") from error
        raise


def _checked_archive(stream: IO[bytes], name: str) -> XlsxScanner | None:
    if not zipfile.is_zipfile(stream):
        return None
    archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    check_unpacked(name, sum(member.file_size for member in members))
    if not any(re.match(r"xl[/\\]|content\.xml", member.filename) for member in members):
        raise InputError(f"{name} is a zip archive, not a table. Unzip it first.")
    return XlsxScanner(archive, name)


def _sheet_score(sheet: CalamineSheet, expected: Collection[str]) -> tuple[int, float]:
    """How likely a sheet is to hold the data: by the names on it, then by its filled cells."""
    head = [row for _, row in islice(_rows(sheet, "."), HEAD_ROWS)]
    if not head:
        return 0, 0
    filled = sum(bool(cell) for row in head for cell in row)
    scale = sheet.height / HEAD_ROWS if len(head) == HEAD_ROWS else 1
    return max(names_found(row, expected) for row in head), filled * scale


def _rows(
    sheet: CalamineSheet, decimal: str, last_row: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, as text, each with its number."""
    if sheet.start is None:
        return
    for number, values in enumerate(islice(sheet.iter_rows(), last_row), 1):
        if values.count("") < len(values):
            yield number, [_text(value, decimal) for value in values]


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
