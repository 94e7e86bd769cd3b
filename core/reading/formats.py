"""Telling a file's format from its content, whatever its name says."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from ..errors import InputError
from .arff import is_arff, read_arff
from .delimited import read_delimited
from .grid import Grid
from .options import ReadOptions
from .parquet import read_parquet
from .source import File
from .workbook import read_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = {
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a compressed archive": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_grid(file: File, options: ReadOptions, expected: Collection[str] = ()) -> Grid:
    """The file's cells. Column names that are `expected` settle sheet, separator and header."""
    start = file.read(512)
    file.content.seek(0)
    if start.startswith(_WORKBOOK):
        return read_workbook(file, options, expected)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(file, options)
    for kind, signature in _NOT_TABLES.items():
        if re.match(signature, start):
            raise _not_a_table(file.name, kind)
    texts = _whole_lines(file.text_blocks())
    first = next(texts, "").removeprefix("\ufeff")
    if len(_CONTROL.findall(first[:4096])) > max(len(first[:4096]) / 20, 2):
        raise _not_a_table(file.name, "binary data (or text whose encoding you need to set)")
    if is_arff(first):
        return read_arff(file.name, chain([first], texts), options)
    return read_delimited(file.name, chain([first], texts), options, expected)


def _whole_lines(texts: Iterator[str]) -> Iterator[str]:
    left: list[str] = []
    for text in texts:
        end = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
        if end:
            yield "".join([*left, text[:end]])
            left = []
        left.append(text[end:])
    if last := "".join(left).rstrip("\x1a\0"):
        yield last


def _not_a_table(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} is {kind}, not a table. Save the table as CSV, Excel, Parquet or ARFF."
    )
