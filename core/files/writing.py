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


def write_file(
    path: PathLike, content: str | bytes, inputs: Iterable[PathLike | None] = ()
) -> None:
    with writing(path, inputs) as file:
        file.write(content.encode() if isinstance(content, str) else content)
