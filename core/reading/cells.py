"""Cells as Arrow strings, and the ways in which people write "no value"."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
LABELS_TRIED = 200  # distinct values that decide whether a column is worth parsing whole

# Blank in every kind of column. All markers are in lower case.
BLANKS = frozenset(
    {"", "?", "\\n", "<na>", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
    | {"#null!"}
)
# Blank among numbers and dates, but possibly a label among labels.
MAYBE_BLANKS = frozenset({"na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil"})
NO_NUMBER = (
    BLANKS
    | MAYBE_BLANKS
    | {"-", "--", "---", "–", "—", ".", "..", "...", "missing", "unknown", "n.a", "n.d.", "nd"}
    | {"inf", "-inf", "+inf", "infinity", "-infinity"}
)
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\0\ufeff\u200b")
_CURLY = str.maketrans("‘’“”–", "''\"\"-")
_WORD_BREAKS = str.maketrans("", "", " _-.")


def among(labels: pa.Array, markers: frozenset[str]) -> Mask:
    """Which labels are one of the markers, whatever their case and padding."""
    lowered = pc.utf8_lower(pc.utf8_trim_whitespace(labels))
    return mask(pc.is_in(lowered, _value_set(markers)))


@lru_cache(64)
def _value_set(markers: frozenset[str]) -> pa.Array:
    return pa.array(list(markers), pa.string())


def matches(labels: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(labels, pattern))


def mask(flags: pa.Array) -> Mask:
    flags = flags.fill_null(False) if flags.null_count else flags
    return np.asarray(flags.to_numpy(zero_copy_only=False), dtype=bool)


def first_bytes(cells: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.integer]]:
    """Each cell's first byte, if it has one, and its length: far quicker than any pattern."""
    _, offsets, data = cells.buffers()
    kind = np.dtype(np.int64 if cells.type == pa.large_string() else np.int32)
    starts = np.frombuffer(offsets, kind, len(cells) + 1, kind.itemsize * cells.offset)
    return np.frombuffer(data or b" ", np.uint8).take(starts[:-1], mode="clip"), np.diff(starts)


def distinct_text(column: pd.Series) -> tuple[NDArray[np.intp], pa.Array]:
    """Each row's code (-1 for a blank) and the distinct values as text, for any dtype."""
    if column.dtype == object:
        column = column.astype("str")
    if isinstance(column.array, pd.arrays.ArrowExtensionArray):
        cells = column.array.__arrow_array__()
        if cells.type in (pa.string(), pa.large_string()):  # quicker without pandas
            encoded = cells.dictionary_encode().combine_chunks()
            positions = np.asarray(encoded.indices.cast(pa.int64()).fill_null(-1))
            return positions, encoded.dictionary.cast(pa.large_string())
    codes, values = pd.factorize(column)
    labels = pa.array(values.astype("str"), pa.large_string())
    return codes, labels.combine_chunks() if isinstance(labels, pa.ChunkedArray) else labels


def take_rows(cells: pa.ChunkedArray, rows: NDArray[np.integer]) -> pa.Array:
    """A few rows, in order. Arrow's own `take` would first join all the chunks."""
    pieces, start = [], 0
    for chunk in cells.chunks:
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        pieces.append(chunk.take(rows[first:last] - start))
        start += len(chunk)
    return pa.concat_arrays(pieces)


def with_labels(cells: pa.Array, labels: Mapping[str, str]) -> pa.Array:
    """The cells, with its label in place of each code that has one."""
    if not labels:
        return cells
    found = pc.index_in(cells, pa.array(list(labels), cells.type))
    return pc.coalesce(pa.array(list(labels.values()), cells.type).take(found), cells)


def plain(text: str) -> str:
    """Text without the differences that nobody can see."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.strip()


def label_key(label: str) -> str:
    """What spellings of one label share, whatever their case, spacing, width and full stop."""
    if not label.isascii():
        label = unicodedata.normalize("NFKC", label).translate(_CURLY)
    return " ".join(label.casefold().split()).removesuffix(".")


def name_words(name: object) -> list[str]:
    """The words of a column's name in lower case: "customerID" gives customer, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def name_key(name: str) -> str:
    """What spellings of one column's name share: PassengerId, passenger_id, Passenger ID."""
    return label_key(plain(name)).translate(_WORD_BREAKS)


def respelled(names: list[str], wanted: Collection[str]) -> list[str]:
    """The names, with one that is `wanted` in place of the first that is another spelling of it."""
    spare = {name_key(name): name for name in wanted if name not in names}
    return [name if name in wanted else spare.pop(name_key(name), name) for name in names]
