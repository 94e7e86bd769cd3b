"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

import pyarrow as pa

from ..errors import InputError
from .grid import BLOCK_CELLS, Grid, block_of
from .options import ReadOptions
from .records import lines_of
from .roles import Role
from .source import check_unpacked, check_width
from .wording import quoted

# As in Weka, spaces separate as commas do, and % starts a comment anywhere outside quotes.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|%.*|[,{}]|[^\0- ,{}%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_ROLES: dict[str, Role] = {"{": "category", "string": "text", "date": "date"}
_ROLES |= dict.fromkeys(("numeric", "real", "integer"), "number")
# Java's date fields for strptime. A run of letters that is not listed goes by its first.
_DATE_FIELDS = {"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"}
_DATE_FIELDS |= {"H": "%H", "h": "%I", "K": "%I", "k": "%H", "m": "%M", "s": "%S", "S": "%f"}
_DATE_FIELDS |= {"Y": "%Y", "E": "%a", "EEEE": "%A", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"}
_YEARS_AHEAD = 20  # the furthest that Java puts a year of two digits


@dataclass(frozen=True)
class _Attribute:
    name: str
    role: Role
    labels: tuple[str, ...] = ()
    date_format: str = ""

    @property
    def zero(self) -> str:
        """What a sparse row leaves unsaid."""
        if self.role == "date":
            return "1970-01-01"
        return self.labels[0] if self.labels else "0"


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?i)(?:\s|%[^\r\n]*+)*+@relation", text))


def read_arff(name: str, texts: Iterator[str], options: ReadOptions) -> Grid:
    numbered = enumerate((line.strip() for text in texts for line in lines_of(text)), 1)
    lines = ((f"{name}, line {number}", line) for number, line in numbered if line[:1] not in "%")
    attributes = []
    for place, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            attributes.append(_attribute(_tokens(line), place))
    if not attributes:
        raise InputError(f"{name} declares no columns. Add an @attribute line for each.")
    check_width(name, len(attributes))
    zeros = [attribute.zero for attribute in attributes]
    formats = {at: _strptime_format(a.date_format) for at, a in enumerate(attributes)}
    formats = {at: pattern for at, pattern in formats.items() if pattern}

    def row(place: str, line: str) -> list[str]:
        cells = _cells(line, len(attributes), place)
        values = zeros.copy()
        for at, cell in cells.items():
            values[at] = "" if cell == "?" else _unquoted(cell)
        for at in formats.keys() & cells.keys():
            values[at] = values[at] and _iso_date(values[at], formats[at], attributes[at], place)
        return values

    def blocks() -> Iterator[pa.Table]:
        unpacked, count = 0, BLOCK_CELLS // len(attributes)
        while rows := [row(*line) for line in islice(lines, count)]:
            block = block_of(rows, len(attributes))
            unpacked += block.nbytes
            check_unpacked(name, unpacked)
            yield block

    header = [attribute.name for attribute in attributes]
    declared = {at: attribute.role for at, attribute in enumerate(attributes)}
    labels = {at: {label: label for label in a.labels} for at, a in enumerate(attributes)}
    return Grid(header, blocks(), options, declared=declared, labels=labels)


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _attribute(tokens: list[str], place: str) -> _Attribute:
    role = _ROLES.get(tokens[2].lower().partition("[")[0]) if len(tokens) > 2 else None
    if role is None:
        raise InputError(
            f"{place}: an attribute needs a name, in quotes if it has spaces, and a type "
            "(numeric, string, date or a list of labels)."
        )
    name, details = _unquoted(tokens[1]), [token for token in tokens[3:] if token != "}"]
    if role == "category":
        labels = _between_commas(details) if "," in details else details
        return _Attribute(name, role, labels=tuple(map(_unquoted, labels)))
    return _Attribute(
        name, role, date_format=_unquoted(" ".join(details)) if role == "date" else ""
    )


def _between_commas(tokens: list[str]) -> list[str]:
    """Other programs than Weka leave cells empty, and write labels with spaces but no quotes."""
    cells: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            cells.append([])
        else:
            cells[-1].append(token)
    return [" ".join(cell) for cell in cells]


def _cells(line: str, width: int, place: str) -> dict[int, str]:
    """The cells that a row states, by their position, with their quotes."""
    line = line.removesuffix(",")
    if line.count(",") == width - 1 and not re.search(r"['\"%{]", line):
        return dict(enumerate(map(str.strip, line.split(","))))
    tokens = _tokens(line)
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        raise InputError(f"{place}: rows cannot have weights. Remove the weights.")
    words = [token for token in tokens if token != ","]
    if words[:1] == ["{"]:
        entries = [word for word in words[1:] if word != "}"]
        positions = [int(at) if re.fullmatch(r"\d{1,9}", at) else width for at in entries[::2]]
        if len(entries) % 2 or max(positions, default=0) >= width:
            raise InputError(
                f"{place}: each entry of a sparse row needs an attribute's position, "
                f"from 0 to {width - 1}, and a value."
            )
        return dict(zip(positions, entries[1::2], strict=True))
    cells = _between_commas(tokens) if tokens.count(",") == width - 1 else words
    if len(cells) != width:
        raise InputError(
            f"{place} has {len(cells)} cells, but {width} attributes are declared. "
            "Give one cell for each, with ? for a blank and quotes around spaces."
        )
    return dict(enumerate(cells))


def _strptime_format(java_format: str) -> str:
    def field(part: re.Match[str]) -> str:
        if letter := part[1]:
            return _DATE_FIELDS.get(part[0]) or _DATE_FIELDS.get(letter, part[0])
        return (part[0].strip("'") or "'").replace("%", "%%")

    return re.sub(r"([A-Za-z])\1*|'[^']*'|%", field, java_format)


def _iso_date(cell: str, pattern: str, attribute: _Attribute, place: str) -> str:
    try:
        date = datetime.strptime(cell, pattern)
    except (ValueError, re.error):
        raise InputError(
            f"{place}: {quoted(cell)} does not fit {quoted(attribute.date_format)}, the date "
            f"format of {quoted(attribute.name)}. Mend the date or the format."
        ) from None
    if "%y" in pattern and date.year > datetime.now().year + _YEARS_AHEAD:
        date = date.replace(year=date.year - 100)
    return date.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
