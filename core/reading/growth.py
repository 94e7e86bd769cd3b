"""Measuring text that a file stores once and repeats, before it is written out for each row."""

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .source import MAX_UNPACKED_BYTES, File

_ALWAYS_ALLOWED = 128 * 2**20
_MOST_GROWTH = 1000


def allowed_bytes(file: File) -> int:
    return min(max(_ALWAYS_ALLOWED, _MOST_GROWTH * file.size), MAX_UNPACKED_BYTES)


def check_growth(file: File, size: int) -> None:
    if size > max(_ALWAYS_ALLOWED, _MOST_GROWTH * file.size):
        raise InputError(
            f"{file.name} unpacks to more than the limit of {_ALWAYS_ALLOWED >> 20} MB or "
            f"{_MOST_GROWTH:,} times its size. Keep fewer rows, or shorten text that repeats."
        )
    file.check_unpacked(size)


def text_bytes(values: pa.Array) -> int:
    """The size of the values once each row has its own copy."""
    if isinstance(values, pa.ExtensionArray):
        return text_bytes(values.storage)
    if isinstance(values, pa.DictionaryArray):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if isinstance(values, pa.StructArray):
        return sum(map(text_bytes, values.flatten()))
    return text_bytes(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)
