"""Writing a long table a batch at a time, as CSV or as an Excel workbook."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..errors import InputError
from ..reading.wording import quoted
from .spreadsheet import defuse, to_csv

EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_576, 32_767
# What a spreadsheet holds as a number and shows as it was written.
_WHOLE, _DECIMAL = r"0|-?[1-9][0-9]{0,10}", r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,6})?"

# Takes rows, and those of their columns that were typed. Gives the number of cells it changed.
Write = Callable[[pd.DataFrame, pd.DataFrame], int]


@contextmanager
def sheet_writer(file: IO[bytes], excel: bool) -> Iterator[Write]:
    if not excel:
        yield _Csv(file).write
        return
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as book:
            yield _Sheet(book).write


class _Csv:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._started = file, False

    def write(self, rows: pd.DataFrame, typed: pd.DataFrame) -> int:
        header, in_header = (b"", 0) if self._started else to_csv(rows.head(0))
        self._started = True
        safe, changed = defuse(rows.set_axis(range(rows.shape[1]), axis=1))
        # Arrow writes many times faster than pandas, but quotes every text or none.
        table = pa.Table.from_pandas(safe, preserve_index=False, nthreads=1)
        try:
            body = _as_csv(table, "none")
        except pa.ArrowInvalid:
            body = _as_csv(table, "needed")
        self._file.write(header)
        self._file.write(body)
        return in_header + changed


def _as_csv(table: pa.Table, quoting: str) -> Any:
    sink = pa.BufferOutputStream()
    csv.write_csv(
        table, sink, csv.WriteOptions(include_header=False, quoting_style=quoting, eol="\r\n")
    )
    return sink.getvalue()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._sheet, self._row = book.add_worksheet("Scored"), 0
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_row(0, None, book.add_format({"bold": True}))

    def write(self, rows: pd.DataFrame, typed: pd.DataFrame) -> int:
        if not self._row:
            for at, (name, cells) in enumerate(rows.head(100).items()):
                longest = 8 if cells.dtype.kind == "f" else cells.str.len().max()
                self._sheet.set_column(at, at, min(max(len(name), longest) + 2, 50))
            self._write_row(rows.columns.tolist(), rows.columns)
        if self._row + len(rows) > EXCEL_ROWS:
            raise InputError(f"An Excel sheet holds {EXCEL_ROWS - 1:,} rows. Choose CSV instead.")
        columns = [_cells(cells, typed.get(name)) for name, cells in rows.items()]
        for cells in zip(*columns, strict=True):
            self._write_row(cells, rows.columns)
        return 0

    def _write_row(self, cells: Any, names: pd.Index) -> None:
        for at, cell in enumerate(cells):
            if not isinstance(cell, str):
                self._sheet.write_number(self._row, at, cell)
            elif len(cell) > EXCEL_CHARACTERS:
                raise InputError(
                    f"Row {self._row:,} of {quoted(names[at])} is too long for a cell of Excel. "
                    "Choose CSV instead."
                )
            elif cell.startswith("<r>"):  # which the writer would take for markup of its own
                self._sheet.write_rich_string(self._row, at, "<", "r", cell[2:])
            elif cell:
                self._sheet.write_string(self._row, at, cell)
        self._row += 1


def _cells(written: pd.Series, typed: pd.Series | None) -> list[Any]:
    """Plain numbers as numbers, so that they sort and add up, and all else as the text it was."""
    cells = written.to_numpy(object, copy=True)
    if written.dtype.kind != "f":
        is_number = typed is not None and typed.dtype.kind in "iuf"
        plain = np.flatnonzero(written.str.fullmatch(_DECIMAL if is_number else _WHOLE))
        if is_number and typed is not None:  # 1.234 may have meant 1234
            plain = plain[cells[plain].astype(float) == typed.to_numpy()[plain]]
        cells[plain] = cells[plain].astype(float)
    found: list[Any] = cells.tolist()
    return found
