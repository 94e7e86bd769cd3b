"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from ..errors import InputError
from .grid import Grid, block_of
from .options import ReadOptions
from .records import lines_of
from .roles import Role
from .source import check_unpacked, check_width

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,\t]*?)\s*(?:(,|\t)|\s%.*|$)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_BLOCK_CELLS = 500_000


def is_arff(text: str) -> bool:
    lines = (line.strip() for line in text[:100_000].splitlines())
    return next((line for line in lines if line[:1] not in "%"), "").lower().startswith("@relation")


def read_arff(name: str, texts: Iterator[str], options: ReadOptions) -> Grid:
    numbered = enumerate((line.strip() for text in texts for line in lines_of(text)), 1)
    lines = ((number, line) for number, line in numbered if line[:1] not in "%")
    header: list[str] = []
    zeros: list[str] = []  # what a sparse row leaves unsaid
    declared: dict[int, Role] = {}
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            attribute = _ATTRIBUTE.match(line)
            if not attribute or attribute[2].lower().startswith("relational"):
                raise InputError(
                    f"{name}, line {number}: an attribute needs a name and a type "
                    "(numeric, string, date or a list of labels)."
                )
            kind = attribute[2]
            if kind.startswith("{"):
                declared[len(header)] = "category"
            elif kind.lower().startswith(("numeric", "real", "integer")):
                declared[len(header)] = "number"
            zeros.append(_unquoted(_cells(kind[1:].rstrip("}"))[0]) if kind[0] == "{" else "0")
            header.append(_unquoted(attribute[1]))
    if not header:
        raise InputError(f"{name} declares no columns. Add an @attribute line for each.")
    check_width(name, len(header))

    def blocks() -> Iterator[pa.Table]:
        unpacked, count = 0, _BLOCK_CELLS // len(header)
        while rows := [_row(line, zeros, name, number) for number, line in islice(lines, count)]:
            block = block_of(rows, len(header))
            unpacked += block.nbytes
            check_unpacked(name, unpacked)
            yield block

    return Grid(header, blocks(), options, declared=declared)


def _cells(line: str) -> list[str]:
    if not re.search(r"['\"%\t]", line):
        return [cell.strip() for cell in line.split(",")]
    cells = []
    for cell in _CELL.finditer(line):
        cells.append(cell[1])
        if not cell[2]:
            break
    return cells


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _row(line: str, zeros: list[str], name: str, number: int) -> list[str]:
    if re.search(r",\s*\{[\d.]+\}$", line):
        raise InputError(f"{name}, line {number}: rows cannot have weights. Remove the weights.")
    if line.startswith("{"):
        row = zeros.copy()
        for entry in filter(None, _cells(line[1:].removesuffix("}"))):
            parts = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
            if not parts or int(parts[1]) >= len(row):
                raise InputError(
                    f"{name}, line {number}: each entry of a sparse row needs an attribute's "
                    f"position, from 0 to {len(row) - 1}, and a value."
                )
            row[int(parts[1])] = _unquoted(parts[2])
        return row
    row = [_unquoted(cell) for cell in _cells(line.removesuffix(","))]
    if len(row) != len(zeros):
        raise InputError(
            f"{name}, line {number} has {len(row)} cells, but {len(zeros)} attributes are "
            "declared. Give one cell for each, with ? for a blank."
        )
    return row
