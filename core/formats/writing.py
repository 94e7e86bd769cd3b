"""Writing a file whole or not at all, never over an input, and only over a file of its own kind."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ..errors import InputError

PathLike = str | os.PathLike[str]

_ENDINGS = re.compile(
    r"((\.model|\.settings)?\.json|\.(csv|tsv|tab|txt|dat|data|arff|xls[xmb]?|ods|parquet|pq"
    r"|z?sav|por|dta|sas7bdat|xpt|bif|xmlbif|bifxml|xdsl|net))?(\.(gz|bz2|xz|zst|zip))?$",
    re.IGNORECASE,
)
_removals: dict[Path, Callable[[], object]] = {}  # of the drafts and scratch folders now in use


@dataclass(frozen=True)
class Kind:
    """A kind of file that BayesLens writes."""

    name: str  # as in "it is not a saved model"
    test: Callable[[Path], object]  # is true of a file of this kind; on others it may also raise

    def includes(self, path: Path) -> bool:
        try:
            return bool(self.test(path))
        except Exception:  # a foreign file can make a parser raise anything
            return False


def stem(name: PathLike) -> str:
    """A file's name without the endings that say its format, to name what is made from it."""
    whole = Path(name).name
    return _ENDINGS.sub("", whole) or whole


def check_output(
    path: PathLike, kind: Kind, inputs: Iterable[PathLike | None] = (), *, force: bool = False
) -> Path:
    """The file that `path` leads to. Call this before long work, to refuse a bad path early."""
    if "\0" in os.fspath(path):
        raise InputError(f"{path!r} is not a valid path. Give a file's name.")
    with write_errors(path):
        target = _real(path)
        if not target.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {target.parent}.")
        sources = [_real(source) for source in inputs if source and "\0" not in os.fspath(source)]
        for folder in filter(os.path.isdir, sources.copy()):
            if target.is_relative_to(folder):  # where it would be read as one more part
                raise InputError(f"{path} is inside the folder that is read. Write it elsewhere.")
            sources += folder.rglob("*")  # which may be links to files outside
        if os.path.lexists(target):
            if not target.is_file():
                raise InputError(f"{path} is not a file. Give a file's name.")
            if any(os.path.exists(each) and target.samefile(each) for each in sources):  # noqa: PTH110
                raise InputError(f"{path} is also an input, and would be lost. Give another name.")
            if not force and target.stat().st_size and not kind.includes(target):
                raise InputError(
                    f"{path} is not {kind.name}, and would be lost. Give another name, or replace "
                    "it with --force (in Python, force=True)."
                )
        for place in (target.parent, target):
            if place.exists() and not os.access(place, os.W_OK):
                raise InputError(f"{path} cannot be written: {place} is read-only.")
    return target


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (never raises)


@contextmanager
def writing(
    path: PathLike, kind: Kind, inputs: Iterable[PathLike | None] = (), *, force: bool = False
) -> Iterator[IO[bytes]]:
    """An open file that takes the place of `path` only if the block ends without an error."""
    check = partial(check_output, path, kind, list(inputs), force=force)
    target = check()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    with write_errors(path), _temporary(draft, draft.unlink):
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(check())  # again, since another file may have taken the name by now


def write_file(path: PathLike, content: str | bytes, kind: Kind, *, force: bool = False) -> None:
    with writing(path, kind, force=force) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def write_errors(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name} cannot be written: {error.strerror or error}.") from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.gettempdir(), f"bayeslens-{uuid.uuid4().hex}")
    with _temporary(folder, partial(shutil.rmtree, folder)):
        folder.mkdir(0o700)
        yield folder


@contextmanager
def _temporary(path: Path, remove: Callable[[], object]) -> Iterator[None]:
    _removals[path] = remove
    try:
        yield
    finally:
        with suppress(OSError):
            remove()
        del _removals[path]


def remove_drafts() -> None:
    """For a process that is about to end in the middle of its work."""
    for remove in list(_removals.values()):
        with suppress(OSError):
            remove()


def read_start(path: PathLike, most_bytes: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
