"""What the XML of an .xlsx sheet says before it is loaded: its true size, and bare formulas."""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from ..errors import InputError
from .source import MAX_UNPACKED_BYTES, check_unpacked
from .wording import quoted

_BYTES_A_CELL = 32  # a sheet is held as a full rectangle, however few cells are filled
_SPARE_BYTES = 128 * 2**20
_BYTES_A_FILLED_CELL = 500
_MOST_SEARCHED_BYTES = 128 * 2**20
_CELL_COLUMN, _CELL_ROW = re.compile(rb'<c r="([A-Z]+)'), re.compile(rb'<c r="[A-Z]+(\d+)')
# Any cell but one with its place, a style and a type, which is empty or has a value.
_UNUSUAL_CELL = re.compile(
    rb'c(?<=[<:]c)(?=[\s/>])(?!(?<=<c) r="[A-Z]{1,3}\d{1,7}"(?: [st]="\w+")*+'
    rb"(?: ?/>|></c>|><is>|>(?:<f[^<>]*+>(?:[^<]*+</f>)?)?<v>[^<\s]))"
)


class XlsxScanner:
    """Guards the parser, which ends the whole process if it runs out of memory."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        members = [m for m in archive.namelist() if m.lower().startswith("xl")]
        self.members = {PurePosixPath(m.replace("\\", "/")).name.lower(): m for m in members}
        self.paths: dict[str, str] = {}
        if "workbook.xml" in self.members:
            targets = {link["Id"]: link["Target"] for link in self._all("workbook.xml.rels", "Id")}
            for sheet in self._all("workbook.xml", "name"):
                for key, value in sheet.items():
                    if re.search(r"\bid$", key) and value in targets:
                        self.paths[sheet["name"]] = PurePosixPath(targets[value]).name.lower()
        self.strings = _StringSizes()
        self._parse("sharedstrings.xml", self.strings)

    def bare_formulas(self, title: str) -> list[int]:
        """The columns, from 0, with formulas that have no result. Refuses a sheet that swells."""
        if self._is_plain(self.paths.get(title, "")):
            return []
        cells = _Cells(self.strings.sizes)
        self._parse(self.paths.get(title, ""), cells)
        size = cells.height * cells.width * _BYTES_A_CELL + cells.text_bytes
        limit = _SPARE_BYTES + _BYTES_A_FILLED_CELL * cells.filled
        if size > limit:
            mend = f"Delete stray cells, which reach row {cells.height:,}, column {cells.width:,}."
            if 2 * cells.text_bytes > size:
                mend = "Shorten the long text that many of its cells repeat."
            raise InputError(
                f"{self.name}, sheet {quoted(title)}, unpacks to more than the limit of "
                f"{limit >> 20:,} MB for {cells.filled:,} filled cells. {mend}"
            )
        check_unpacked(self.name, size)
        return sorted(column - 1 for column, count in cells.bare_formulas.items() if count)

    def _is_plain(self, part: str) -> bool:
        """Whether patterns show, far sooner than parsing would, that all is in order."""
        if part not in self.members:
            return False
        with self.archive.open(self.members[part]) as file:
            if len(xml := file.read(_MOST_SEARCHED_BYTES)) == _MOST_SEARCHED_BYTES:
                return False
        columns = _CELL_COLUMN.findall(xml)
        if not columns or _UNUSUAL_CELL.search(xml):
            return False
        width = max(_column_number(letters.decode()) for letters in set(columns))
        size = max(map(int, set(_CELL_ROW.findall(xml)))) * width * _BYTES_A_CELL
        size += xml.count(b' t="s"') * max(self.strings.sizes, default=0)
        limit = _SPARE_BYTES + _BYTES_A_FILLED_CELL * xml.count(b"<v>")
        return size <= min(limit, MAX_UNPACKED_BYTES)

    def _all(self, part: str, attribute: str) -> list[dict[str, str]]:
        root = ElementTree.fromstring(self.archive.read(self.members[part]))
        return [element.attrib for element in root.iterfind(f".//*[@{attribute}]")]

    def _parse(self, part: str, handler: Any) -> None:
        if part in self.members:
            parser = expat.ParserCreate()
            parser.buffer_text = True
            parser.StartElementHandler, parser.CharacterDataHandler = handler.start, handler.text
            with self.archive.open(self.members[part]) as xml:
                parser.ParseFile(xml)


@lru_cache(2**14)
def _column_number(letters: str) -> int:
    places = enumerate(reversed(letters.upper()))
    return sum((ord(letter) - 64) * 26**place for place, letter in places)


@dataclass
class _StringSizes:
    sizes: list[int] = field(default_factory=list)

    def start(self, tag: str, _: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            self.sizes.append(0)

    def text(self, text: str) -> None:
        if self.sizes:
            self.sizes[-1] += len(text.encode())


@dataclass(slots=True)
class _Cells:
    """Counts the cells that hold a value. One that only has a colour takes no room."""

    string_sizes: list[int]
    height: int = 0
    width: int = 0
    filled: int = 0
    text_bytes: int = 0
    bare_formulas: Counter[int] = field(default_factory=Counter)  # how many, by column
    row: int = 0
    column: int = 0
    kind: str | None = None
    tag: str = ""
    awaits_result: bool = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.kind, self.awaits_result = attributes.get("t"), False
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row, self.column = int(place[len(letters) :]), _column_number(letters)
            else:
                self.column += 1
        elif tag in ("v", "is"):
            self.filled += 1
            if self.row > self.height:
                self.height = self.row
            if self.column > self.width:
                self.width = self.column
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "f" and self.kind not in ("str", "inlineStr"):  # whose result may be ""
            self.awaits_result = True
            self.bare_formulas[self.column] += 1

    def text(self, text: str) -> None:
        if self.tag != "v" or text.isspace():
            return
        if self.kind == "s":
            self.text_bytes += self.string_sizes[int(text)]
        if self.awaits_result:
            self.awaits_result = False
            self.bare_formulas[self.column] -= 1
