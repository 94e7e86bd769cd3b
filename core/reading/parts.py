"""A file, or a folder of files with the same columns, as the parts of one table."""

import os
from collections.abc import Collection, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from .cells import respelled
from .formats import read_grid
from .grid import Grid, column_names
from .options import ReadOptions
from .source import File, Source, Stream, open_file
from .wording import listed

# Hidden files, and what Spark, Hadoop and Dask leave beside the parts that they write.
_PASSED_OVER = (".", "_SUCCESS", "_metadata", "_common_metadata", "_started_", "_committed_")


@dataclass(frozen=True)
class Part:
    """An open file, with its columns in the order of the first file's."""

    file: File
    grid: Grid
    order: list[int]  # where the file itself has each column
    bytes_before: int
    parts: "Parts"

    @property
    def progress(self) -> float:
        return (self.bytes_before + self.file.progress * self.file.size) / max(self.parts.size, 1)

    @property
    def notes(self) -> list[str]:
        opening = f"In {self.file.name}: " if self.parts.paths else ""
        return [opening + note for note in self.grid.notes]


@dataclass(frozen=True)
class Parts:
    name: str
    size: int
    options: ReadOptions
    expected: Collection[str]
    file: File | None = None
    paths: dict[str, Path] = field(default_factory=dict)  # of a folder, by their names in it

    @property
    def notes(self) -> list[str]:
        folders = (folder for name in self.paths for folder in Path(name).parent.parts)
        keys = dict.fromkeys(folder.partition("=")[0] for folder in folders if "=" in folder)
        return [f"The folders' names were not read as columns: {listed(keys)}."] if keys else []

    def grids(self, stream: Stream | None = None) -> Generator[Part, None, None]:
        """One pass over the files. Another may begin and end while this one waits."""
        first, done = None, 0
        for number, opened in enumerate(self._files()):
            with opened as file:
                if stream and file.stream:
                    file.stream = replace(stream, seeds=(*stream.seeds, number))
                grid = read_grid(file, self.options, self.expected)
                if self.paths and not (grid.options.separator or file.stream):
                    raise InputError(
                        f"{file.name} is neither CSV nor Parquet. Move it out of the folder."
                    )
                order = _order(file, grid, first) if first else list(range(len(grid.header)))
                part = Part(file, _reordered(grid, order), order, done, self)
                first, done = first or part, done + file.size
                yield part

    def _files(self) -> Iterator[AbstractContextManager[File]]:
        if self.file:
            yield self.file.from_the_start(self.file.encoding)
        for name, path in self.paths.items():
            yield open_file(path, name, self.options.encoding, stream=Stream())


@contextmanager
def open_parts(
    source: Source, name: str | None, options: ReadOptions, expected: Collection[str] = ()
) -> Iterator[Parts]:
    if not (folder := as_folder(source)):
        with open_file(source, name, options.encoding, stream=Stream()) as file:
            yield Parts(file.name, file.size, options, expected, file)
        return
    name = name or folder.resolve().name
    if options.first_row or options.last_row:
        raise InputError(f"{name} is a folder, which has no first or last row. Clear those.")
    try:
        sizes = {path: path.stat().st_size for path in files_in(folder)}
    except OSError as error:
        raise InputError(f"{error.filename} cannot be opened ({error.strerror}).") from None
    paths = {path.relative_to(folder).as_posix(): path for path in sizes if sizes[path]}
    if not paths:
        raise InputError(f"The folder {name} holds no table. Put CSV or Parquet files in it.")
    yield Parts(name, sum(sizes.values()), options, expected, paths=paths)


def as_folder(source: object) -> Path | None:
    if isinstance(source, str | os.PathLike) and source:
        path = os.path.expanduser(source)  # noqa: PTH111 (never raises)
        return Path(path) if os.path.isdir(path) else None  # noqa: PTH112
    return None


def files_in(folder: Path) -> Iterator[Path]:
    """By name, and those of its folders too."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(_PASSED_OVER):
            yield from files_in(path) if path.is_dir() else [path]


def _order(file: File, grid: Grid, first: Part) -> list[int]:
    misfit = f"{file.name} does not fit {first.file.name}"
    mend = "Mend it, or move it out of the folder."
    if (ours := grid.options.separator) != (theirs := first.grid.options.separator):
        kinds = [f"cells separated by {mark!r}" if mark else "no text" for mark in (ours, theirs)]
        raise InputError(f"{misfit}: it holds {kinds[0]}, and the other {kinds[1]}. {mend}")
    wanted = column_names(first.grid.header, [])
    own = respelled(column_names(grid.header, []), wanted)
    places = {name: at for at, name in enumerate(own)}
    if lacking := [name for name in wanted if name not in places]:
        raise InputError(f"{misfit}: it lacks {listed(lacking)}. {mend}")
    if extra := [name for name in own if name not in wanted]:
        raise InputError(f"{misfit}: it also has {listed(extra)}. {mend}")
    return [places[name] for name in wanted]


def _reordered(grid: Grid, order: list[int]) -> Grid:
    if order == sorted(order):
        return grid
    return replace(
        grid,
        header=[grid.header[at] for at in order],
        blocks=(block.select(order) for block in grid.blocks),
        declared={to: grid.declared[at] for to, at in enumerate(order) if at in grid.declared},
        labels={to: grid.labels[at] for to, at in enumerate(order) if at in grid.labels},
        descriptions=[
            [[*row, *[""] * len(order)][at] for at in order] for row in grid.descriptions
        ],
    )
