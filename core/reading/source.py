"""The bytes of a file, within the limits, and its text."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from bs4 import UnicodeDammit

from ..arrays import Ints
from ..errors import InputError
from ..seeds import seeded

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_COLUMNS = 5000
BLOCK_BYTES = 2 * 2**20
_BEST_DEFLATE_RATIO = 1032
_UNMEASURED_BYTES = 32 * 2**20
_MOST_STREAMED_GROWTH = 200  # well above what real tables are packed by
_USE_THE_SHELL = (
    "The commands bayeslens train, compare and predict take a CSV or Parquet file of any size."
)


class TooLargeError(InputError):
    """A file cannot be held in memory, though it might be streamed."""


@dataclass(frozen=True)
class Stream:
    """A pass that holds no more than a few blocks, and keeps each row with chance `share`."""

    share: float = 1.0
    seeds: tuple[int, ...] = ()

    def draw(self, block: int, n_rows: int) -> Ints:
        """The rows to keep of the block with this number."""
        generator = seeded(*self.seeds, block)
        return np.sort(generator.choice(n_rows, generator.binomial(n_rows, self.share), False))


@dataclass
class File:
    """An open file. `content` is what it holds, unpacked on the fly if it is gzipped."""

    name: str
    raw: IO[bytes]
    size: int
    content: IO[bytes]
    encoding: str | None  # as chosen, and then as found
    garbled: bool = False
    measured: bool = False
    stream: Stream | None = None  # unless the file is to be held whole

    @property
    def thinning(self) -> Stream | None:
        return self.stream if self.stream and self.stream.share < 1 else None

    def check_unpacked(self, size: int) -> None:
        if not self.stream:
            check_unpacked(self.name, size)
        elif size > max(MAX_UNPACKED_BYTES, _MOST_STREAMED_GROWTH * self.size):
            raise InputError(
                f"{self.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB or "
                f"{_MOST_STREAMED_GROWTH} times its size. Give it as a CSV that is not packed."
            )

    def hold_whole(self) -> None:
        """Apply the limits of a file that is not streamed."""
        self.stream = None
        if self.size > MAX_FILE_BYTES:
            raise TooLargeError(
                f"{self.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB. "
                f"Keep fewer rows or columns. {_USE_THE_SHELL}"
            )

    @property
    def progress(self) -> float:
        return min(1.0, self.raw.tell() / max(self.size, 1))

    def read(self, count: int) -> bytes:
        try:
            block = self.content.read(count)
        except (OSError, EOFError, zlib.error) as error:
            raise damaged(self.name, "file") from error
        self.check_unpacked(self.content.tell())
        if self.content is not self.raw and self.content.tell() > _UNMEASURED_BYTES:
            self._measure()
        return block

    def _measure(self) -> None:
        """A gzip states its size modulo 4 GB, so count a large one's bytes before keeping them."""
        if not self.measured and not self.stream:
            self.measured = True
            with self.from_the_start(self.encoding) as again:
                while again.read(BLOCK_BYTES):
                    pass

    def random_access(self) -> IO[bytes]:
        if self.content is self.raw:
            return self.raw
        self.hold_whole()
        return io.BytesIO(b"".join(iter(lambda: self.read(BLOCK_BYTES), b"")))

    @contextmanager
    def from_the_start(self, encoding: str | None) -> Iterator["File"]:
        """A second pass over the file, after which the first goes on where it was."""
        position = self.raw.tell()
        try:
            content = _content(self.raw, self.size, self.name, self.stream)
            yield replace(self, content=content, encoding=encoding, garbled=False)
        finally:
            self.raw.seek(position)

    def text_blocks(self) -> Iterator[str]:
        """The text, a few megabytes at a time."""
        if self.encoding:
            try:
                yield from codecs.iterdecode(self._blocks(), self.encoding)
            except UnicodeError:
                raise InputError(
                    f"{self.name} is not {self.encoding} text. Choose another encoding."
                ) from None
            return
        for block in self._blocks():
            so_far: list[str] = [self.encoding] if self.encoding else []
            decoded = UnicodeDammit(block, so_far, user_encodings=["utf-8", "cp1252"])
            self.encoding = decoded.original_encoding
            self.garbled |= decoded.contains_replacement_characters
            yield decoded.unicode_markup or ""

    def _blocks(self) -> Iterator[bytes]:
        # Each block has a fixed cost, but a stream's memory is that of a few blocks.
        while block := self.read(BLOCK_BYTES if self.stream else 2 * BLOCK_BYTES):
            # Stop on a whole character, whether those take one byte or four.
            rest = [block]
            while rest[-1] and rest[-1][-1] >= 0x80 and len(rest) < BLOCK_BYTES:
                rest.append(self.read(4))
            yield b"".join(rest)


@contextmanager
def open_file(
    source: Source,
    name: str | None,
    encoding: str | None,
    unnamed: str = "The table",
    stream: Stream | None = None,
) -> Iterator[File]:
    """Only a file on disk can be a `stream`, and so be of any size."""
    if not (isinstance(source, str | os.PathLike) and is_file(source)):
        stream = None
    with ExitStack() as stack:
        raw: IO[bytes]
        if isinstance(source, str | os.PathLike):
            name = name or Path(source).name
            try:
                source = stack.enter_context(Path(source).expanduser().open("rb"))
            except (OSError, ValueError, RuntimeError) as error:
                reason = getattr(error, "strerror", None) or "not a valid path"
                raise InputError(
                    f"{str(source)[:200]} cannot be opened ({reason}). Check the path."
                ) from None
        own_name = getattr(source, "name", None)
        name = name or (Path(own_name).name if isinstance(own_name, str) else unnamed)
        if isinstance(source, bytes | bytearray | memoryview):
            raw = io.BytesIO(source)
        elif not hasattr(source, "read"):
            raise InputError(f"Give a path, bytes or an open file, not {type(source).__name__}.")
        else:
            raw, was_text = _rewound(source, name)
            encoding = "utf-8" if was_text else encoding
        size = raw.seek(0, os.SEEK_END)
        file = File(name, raw, size, raw, encoding, stream=stream)
        if not stream:
            file.hold_whole()
        file.content = _content(raw, size, name, stream)
        yield file


def is_file(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113 (never raise)


def _rewound(stream: IO[Any], name: str) -> tuple[IO[bytes], bool]:
    """The stream's bytes from their start, and whether it held text."""
    if getattr(stream, "seekable", bool)():
        stream.seek(0)
        if isinstance(stream.read(0), bytes):
            return stream, False
    try:
        held = stream.read(MAX_FILE_BYTES + 1)
    except UnicodeError:
        raise InputError(f"{name} was opened in the wrong encoding. Open it as binary.") from None
    if isinstance(held, str):
        return io.BytesIO(held.encode(errors="replace")), True
    return io.BytesIO(held), False


def _content(raw: IO[bytes], size: int, name: str, stream: Stream | None) -> IO[bytes]:
    raw.seek(max(size - 4, 0))
    stated_size = int.from_bytes(raw.read(4), "little")
    raw.seek(0)
    gzipped = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    if not gzipped:
        return raw
    if not stream and MAX_UNPACKED_BYTES < stated_size <= size * _BEST_DEFLATE_RATIO:
        # A file that was cut short ends in arbitrary bytes, which may look like a huge size.
        check_unpacked(f"{name} is cut short, or it", stated_size)
    return cast(IO[bytes], gzip.GzipFile(fileobj=raw, mode="rb"))


def check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB. "
            f"Keep fewer rows or columns. {_USE_THE_SHELL}"
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer "
            "columns; if each of them is a case, swap rows and columns."
        )


def damaged(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} cannot be read: the {kind} is damaged, cut short or protected by a password. "
        "Save or download it again."
    )


def empty(name: str) -> InputError:
    return InputError(f"{name} is empty. Give a table with a header and a row for each case.")
