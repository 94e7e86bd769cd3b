"""Writing a file whole or not at all, and never over an input."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import InputError

PathLike = str | os.PathLike[str]

_NEVER_TABLES = {
    ".json",
    ".html",
    ".htm",
    ".bif",
    ".xmlbif",
    ".bifxml",
    ".xml",
    ".xdsl",
    ".dot",
    ".gv",
}
_TELLING_BYTES = 32


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """The file that `path` leads to. Call this before long work, to refuse a bad path early."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {target.parent}.")
    if target.exists():
        if not target.is_file():
            raise InputError(f"{path} is not a file. Give a file's name.")
        sources = (Path(source).expanduser() for source in inputs if source)
        if any(source.exists() and target.samefile(source) for source in sources):
            raise InputError(f"{path} is also an input, and would be lost. Give another name.")
    return target


@contextmanager
def writing(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Iterator[IO[bytes]]:
    """An open file that takes the place of `path` only if the block ends without an error."""
    target = check_output(path, inputs)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write a model, an export, a report or settings. A file that could be someone's table is
    replaced only if it starts as the new one does, as an earlier export to CSV would."""
    content = content.encode() if isinstance(content, str) else content
    target = check_output(path)
    could_be_table = target.exists() and target.suffix.lower() not in _NEVER_TABLES
    if could_be_table and not content.startswith(read_start(target, _TELLING_BYTES)):
        raise InputError(f"{path} holds something else, which would be lost. Give another name.")
    with writing(path) as file:
        file.write(content)


def read_start(path: PathLike, most_bytes: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
