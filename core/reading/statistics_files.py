"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

import pickle
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .cells import with_labels
from .grid import BLOCK_CELLS, Grid
from .growth import allowed_bytes, check_growth
from .options import ReadOptions
from .parquet import as_text, declared_role
from .source import File, check_width, damaged, empty
from .stored import ArrowColumn, CaseBlocks, Restore, StoredRows
from .wording import listed

_FORMATS = {  # pyreadstat's reader, the program, and how its files start
    "read_sav": ("SPSS", rb"\$FL[23]@\(#\)"),
    "read_por": ("SPSS", rb"(?s).{40}ASCII SPSS PORT FILE"),
    "read_dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "read_sas7bdat": ("SAS", rb"\x00{12}\xc2\xea\x81\x60"),
    "read_xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
_BYTES_A_CELL = 32  # each is a Python object at first
_MOST_UNLABELLED = 10  # points of a scale, such as 0 to 10 with words at its ends
_MEASURED_BYTES = 64 * 2**20
_SCRIPT = [str(Path(__file__).with_name("readstat_script.py"))]
_MOST_SECONDS = 300


def statistics_format(start: bytes) -> str | None:
    return next((key for key, (_, magic) in _FORMATS.items() if re.match(magic, start)), None)


def read_statistics(file: File, format: str, options: ReadOptions) -> Grid:
    table, about = _load(file, format, options.encoding)
    header, notes = table.column_names, []
    roles = (declared_role(kind) for kind in table.schema.types)
    declared = {at: role for at, role in enumerate(roles) if role}
    labels: dict[int, dict[str, str]] = {}
    measures, size = [], table.nbytes
    for at, name in enumerate(header):
        missing = about.missing_ranges.get(name, ())
        named = _value_labels(table[name].type, about.variable_value_labels.get(name, {}), missing)
        if not named:
            continue
        seen = set(pc.unique(table[name]).drop_null().to_pylist()) - {""}
        codes = sorted(seen | named.keys())
        written = as_text(pa.array(codes, table[name].type)).to_pylist()
        labels[at] = {
            text: named.get(code, text) for code, text in zip(codes, written, strict=True)
        }
        size += len(table) * max(map(len, named.values()))
        if declared.get(at) == "text" or _is_scale(seen - named.keys(), named):
            declared[at] = "category"
        elif seen & named.keys():
            measures.append(name)
    check_growth(file, size)
    if about.missing_ranges:
        notes.append(f"Values declared missing are blank in {listed(about.missing_ranges)}.")
    if measures:
        notes.append(
            f"Only some values have labels in {listed(measures)}, so all were read as numbers. "
            "If those values stand for no answer, mark them as missing."
        )

    def blocks() -> Iterator[pa.Table]:
        for batch in table.to_batches(BLOCK_CELLS // len(header)):
            yield pa.table([*map(as_text, batch.columns)], names=[*map(str, range(len(header)))])

    def restorer(names: list[str], _: CaseBlocks) -> Restore:
        done = 0

        def restore(block: pa.Table) -> StoredRows:
            nonlocal done
            columns = table.slice(done, len(block)).columns
            done += len(block)
            for at in labels:
                if declared.get(at) == "category":
                    columns[at] = with_labels(block.column(at), labels[at])
            return StoredRows(dict(zip(names, map(ArrowColumn, columns), strict=True)))

        return restore

    return Grid(header, blocks(), options, notes, declared=declared, labels=labels, stored=restorer)


def _load(file: File, format: str, encoding: str | None) -> tuple[pa.Table, Any]:
    """The values, with null for those declared missing, and pyreadstat's metadata."""
    content = file.random_access().read()
    chosen = {"encoding": encoding} if encoding and format != "read_por" else {}
    listing = {"user_missing": True} if format == "read_sav" else {}
    about = _read(file, content, format, metadataonly=True, **listing, **chosen)[1]
    if not about.column_names:
        raise empty(file.name)
    check_width(file.name, len(about.column_names))
    row_bytes = sum(_BYTES_A_CELL + width for width in about.variable_storage_width.values())
    check_growth(file, row_bytes * (about.number_rows or 0))
    if format == "read_dta":
        _check_long_strings(file, content, about, chosen)
    # Not every file states its number of rows.
    limit = 0 if about.number_rows else allowed_bytes(file) // row_bytes + 1
    columns = _read(file, content, format, row_limit=limit, **chosen)[0]
    kinds = {"float": pa.float32(), "string": pa.string()}
    for name, values in columns.items():
        check_growth(file, row_bytes * len(values))
        array = pa.array(values, from_pandas=True)
        if pa.types.is_floating(array.type) or pa.types.is_null(array.type):
            array = array.cast(kinds.get(about.readstat_variable_types[name], pa.float64()))
        columns[name] = array
    return pa.table(columns), about


def _check_long_strings(file: File, content: bytes, about: Any, chosen: dict[str, str]) -> None:
    """Stata stores a long string once for all rows that have it, so measure a few at a time."""
    names = [name for name, kind in about.readstat_variable_types.items() if kind == "string"]
    strings = content.partition(b"<strls>")[2] if names else b""
    row_bytes = len(names) * max(map(len, re.findall(rb"[^\0]{100,}", strings)), default=100)
    if not strings or row_bytes * about.number_rows <= allowed_bytes(file):
        return
    size, rows = 0, max(_MEASURED_BYTES // row_bytes, 1)
    for start in range(0, about.number_rows, rows):
        part = {"usecols": names, "row_offset": start, "row_limit": rows}
        for cells in _read(file, content, "read_dta", **part, **chosen)[0].values():
            size += sum(len(cell) for cell in cells if isinstance(cell, str))
        check_growth(file, size)


def _read(file: File, content: bytes, format: str, **arguments: Any) -> Any:
    command = [sys.executable, "-P", *_SCRIPT]
    request = pickle.dumps((format, content, arguments))
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{file.name} was not read within the limit of {_MOST_SECONDS} seconds. "
            "Save it again, with fewer rows or columns."
        ) from None
    if not done.returncode:
        return pickle.loads(done.stdout)
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if reason.startswith(("ImportError", "ModuleNotFoundError")):
        raise ImportError(reason)
    if re.search("Unicode|encoding|character set", reason):
        raise InputError(f"{file.name} has text that cannot be read. Set its encoding.")
    raise damaged(file.name, f"{_FORMATS[format][0]} file")


def _value_labels(kind: pa.DataType, labels: Mapping[Any, str], missing: Any) -> dict[Any, str]:
    """A different label for each code that is an answer. Stata's missing codes are letters."""
    role = declared_role(kind)
    if role is None and not pa.types.is_integer(kind):
        return {}
    named = {
        code: label.strip()
        for code, label in labels.items()
        if isinstance(code, str) == (role == "text") and code == code and label.strip()
        if not any(span["lo"] <= code <= span["hi"] for span in missing)
    }
    uses = Counter(named.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({str(code).removesuffix('.0')})"
        for code, label in named.items()
    }


def _is_scale(unlabelled: set[float], labels: Mapping[float, str]) -> bool:
    """Whether the numbers are codes, as against measures with a label such as "90 or older"."""
    return len(unlabelled) <= _MOST_UNLABELLED and all(
        min(labels) < code < max(labels) for code in unlabelled
    )
