"""From a file of any size, or a folder, to a sample of it and to a model that counts every row."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import analysis
from .arrays import Floats
from .data.columns import Labels
from .data.labels import label_text, match
from .data.lookup import find_column
from .data.weights import Weighting, effective_size
from .errors import InputError
from .learning.in_parts import (
    Counted,
    Sample,
    class_labels,
    count_part,
    learn_in_parts,
    merged,
    missed_rows,
    sample_size,
    stacked,
)
from .parallel import map_ahead
from .reading import Table, as_numbers
from .reading.converter import Converter
from .reading.grid import no_rows
from .reading.parts import as_folder, open_parts
from .reading.source import Stream, TooLargeError, is_file
from .reading.streamed import Chunk, Typing, chunks, with_one_decimal_mark
from .reading.wording import counted, quoted
from .settings import Settings

if TYPE_CHECKING:
    from .model.fitted import FittedModel

# Takes what is being done, and the share of it that is done.
Progress = Callable[[str, float], object]

SAMPLE_BYTES = 32 * 2**20  # how much of the files is split into cells to draw from
_MOST_HELD_BYTES = 64 * 2**20
_MOST_THREADS = 4  # each holds a chunk or two


@dataclass(frozen=True, repr=False, eq=False)
class SampledTable(Table):
    """A table whose `frame` is a random sample of the rows at `path`."""

    path: Path
    n_rows: int  # of the whole, estimated unless `is_exact`
    is_exact: bool
    cells: pd.DataFrame  # the sample as text
    head: Chunk

    @property
    def description(self) -> str:
        whole = f"{self.n_rows:,}" if self.is_exact else f"about {float(f'{self.n_rows:.2g}'):,.0f}"
        return f"a random sample of {counted(len(self.frame), 'row')} out of {whole}"


def read(
    path: str | os.PathLike[str],
    settings: Settings,
    like: Table | None = None,
    progress: Progress | None = None,
) -> Table:
    """As `analysis.read`, but a folder or a file too large to hold gives a `SampledTable`."""
    if not as_folder(path):
        try:
            return analysis.read(path, settings, like=like)
        except TooLargeError:
            if not is_file(path) or (settings.crisis and settings.crisis.in_use):
                raise
    elif settings.crisis and settings.crisis.in_use:
        raise InputError("A crisis forecast needs its prices in one file. Give that file.")
    settings = settings.changed(reading=analysis.reading_options(settings, like))
    notes: list[str] = []
    with open_parts(path, None, settings.reading) as parts:
        with closing(chunks(parts, Stream())) as start:
            if (head := next(start, None)) is None:
                raise no_rows(parts.name)
        row_bytes = head.cells.nbytes // len(head.cells) + 1
        size = min(sample_size(head.cells.num_columns), _MOST_HELD_BYTES // row_bytes + 1)
        # Rows are thinned before they are split into cells, which makes this pass a cheap one.
        stream = Stream(min(1.0, SAMPLE_BYTES / parts.size), (settings.split.seed,))
        drawn = with_one_decimal_mark(chunks(parts, stream, notes))
        samples = (
            Sample.of(_as_frame(chunk), number, size, settings.split.seed)
            for number, chunk in enumerate(_followed(drawn, "Drawing a sample", progress))
        )
        sample = merged(chain([Sample.of(_as_frame(head).head(0), 0, size)], samples))
    if not sample.n_rows:
        raise no_rows(parts.name)
    is_exact = stream.share == 1
    table = _typing(sample.frame, head, notes if is_exact else head.part.notes, settings).table
    if is_exact and sample.n_rows <= size:
        return table
    pa.default_memory_pool().release_unused()
    n_rows = round(sample.n_rows / stream.share)
    return SampledTable(
        **vars(table),
        path=Path(path),
        n_rows=n_rows,
        is_exact=is_exact,
        cells=sample.frame,
        head=head,
    )


def with_classes(
    table: Table, settings: Settings, progress: Progress | None = None, *, every: bool = False
) -> Table:
    """The table, ready to learn from. A sample gets rows of the classes that it missed, if it has
    only one, if it lacks one that the settings name, or if `every` class must be known."""
    if not isinstance(table, SampledTable):
        return table
    if settings.drop_duplicates:
        raise InputError(
            f"{table.name} is too large to drop its duplicates. Keep them, or drop them beforehand."
        )
    target = analysis.class_column(table, settings)
    merge = settings.for_columns(table.roles).choice(target).merge
    classes = partial(class_labels, cuts=settings.target_cuts, merge=merge)
    held = classes(table.frame[target])
    known, costs = (
        [held.labels[at] for at in np.unique(held.codes[held.codes >= 0])],
        settings.costs or {},
    )
    named = [*chain(settings.model.priors or (), costs, *costs.values()), settings.positive]
    lacks_named = (match([label_text(name) for name in named if name is not None], known) < 0).any()
    if len(known) > 1 and not (every or lacks_named):
        return table
    typing = _typing(table.cells, table.head, [], settings)

    def others(number: int, chunk: Chunk) -> Sample:
        labels = classes(typing.frame(chunk, [target])[0][target])
        return missed_rows(_as_frame(chunk), number, [(labels, known)])

    found = _each_chunk(others, table, settings, [], "Looking for a rare class", progress)
    if not (missed := merged(found)).n_rows:
        return table
    cells = stacked([table.cells, missed.frame])
    larger = _typing(cells, table.head, table.head.part.notes, settings).table
    note = "The sample missed a rare class, so a few rows of each such class were added to it."
    return replace(table, **vars(replace(larger, notes=[*larger.notes, note])), cells=cells)


def train(
    table: Table | str | os.PathLike[str],
    settings: Settings,
    key: str | None = None,
    progress: Progress | None = None,
) -> tuple[Any, list[str]]:
    """As `analysis.train`, for a table or a path of any size; and the notes on reading it."""
    if not isinstance(table, Table):
        table = with_classes(read(table, settings, progress=progress), settings, progress)
    if progress:
        progress("Learning", 0)
    if not isinstance(table, SampledTable):
        return analysis.train(table, settings, key), table.notes
    training = _Training(
        table, settings.changed(target=analysis.class_column(table, settings)), key, progress
    )
    model, total = learn_in_parts(table.cells, training.learn, training.count)
    note = (
        f"Bins, arcs and any fitted terms come from a random sample of "
        f"{counted(len(training.typing.table.frame), 'row')}, and the counts from all "
        f"{total.n_rows:,}."
    )
    notes = [note]
    if total.missed.n_rows:
        notes.append("Some very rare labels were taken as not known, and such classes left out.")
    if settings.weight:
        size = f"{model.class_counts.sum():,.0f}"
        notes.append(f"The weights' effective sample size is estimated at {size}.")
    of_sample = training.weights_note()
    notes += [note for note in model.provenance.notes if note != of_sample]
    provenance = replace(model.provenance, notes=tuple(notes))
    training.estimator.model_ = replace(model, provenance=provenance)
    return training.estimator, training.notes


class _Training:
    """The two steps of `learn_in_parts`, for chunks of text."""

    def __init__(
        self, table: SampledTable, settings: Settings, key: str | None, progress: Progress | None
    ) -> None:
        self.table, self.settings, self.key, self.progress = table, settings, key, progress
        self.notes: list[str] = []

    def learn(self, cells: pd.DataFrame) -> "FittedModel":
        self.cells, self.typing = cells, _typing(cells, self.table.head, [], self.settings)
        self.estimator = analysis.train(self.typing.table, self.settings, self.key)
        model: FittedModel = self.estimator.model_
        return model

    def weights_note(self) -> str | None:
        """What the model says of the sample's weights, which is untrue of the whole table's."""
        if not (self.settings.count or self.settings.weight):
            return None
        weights = analysis.experiment(self.typing.table, self.settings).data.weights
        return weights.note if weights else None

    def count(self, model: "FittedModel") -> Iterator[Counted]:
        typing, target = self.typing, str(self.settings.target)
        wanted = {target, *(item.source for item in model.schema.fields)}
        weigher = _Weigher.of(typing.table.frame, self.settings)
        wanted |= {weigher.column} if weigher else set()
        # A column may be constant in the sample only.
        constants = {
            name: _labels(self.cells[name]).labels
            for name, title in zip(self.cells, typing.names, strict=True)
            if typing.table.roles.get(title) == "constant" and title not in wanted
            if (choice := self.settings.choice(title)).use is not False and not choice.role
        }

        def work(number: int, chunk: Chunk) -> tuple[Counted, Converter]:
            (frame, converter), rows = typing.frame(chunk, wanted), _as_frame(chunk)
            weights = weigher.weights(frame, chunk) if weigher else None
            part = count_part(model, frame, frame[target], number, rows, weights)
            columns = [(_labels(rows[name]), known) for name, known in constants.items()]
            return replace(part, missed=part.missed + missed_rows(rows, number, columns)), converter

        lost, skipped = typing.converter.for_block(), list[str]()
        parts = _each_chunk(work, self.table, self.settings, skipped, "Counting", self.progress)
        for part, converter in parts:
            for name, unparsed in converter.unparsed.items():
                lost.add_unparsed(name, unparsed)
            yield part
        of_sample = typing.converter.unparsed_notes()
        typed = [note for note in typing.table.notes if note not in of_sample]
        self.notes = list(dict.fromkeys([*skipped, *typed, *lost.unparsed_notes()]))


@dataclass(frozen=True)
class _Weigher:
    """Sampling weights are scaled to add up to the effective sample size, by the sample's ratio."""

    column: str
    scale: float

    @classmethod
    def of(cls, sample: pd.DataFrame, settings: Settings) -> "_Weigher | None":
        if (name := Weighting(settings.count, settings.weight).column) is None:
            return None
        column = str(find_column(sample, name, "the weights"))
        values = as_numbers(sample[column])
        return cls(column, 1.0 if settings.count else effective_size(values) / values.sum())

    def weights(self, frame: pd.DataFrame, chunk: Chunk) -> Floats:
        values = as_numbers(frame[self.column])
        if not (values >= 0).all():
            raise InputError(
                f"In {chunk.part.file.name}, {quoted(self.column)} has a cell that is blank, "
                "negative or no number. A weight is 0 or more: mend it, or drop the row."
            )
        return values * self.scale


def _each_chunk(
    work: Callable[[int, Chunk], Any],
    table: SampledTable,
    settings: Settings,
    notes: list[str],
    doing: str,
    progress: Progress | None,
) -> Iterator[Any]:
    threads = min(pa.cpu_count(), _MOST_THREADS)
    with open_parts(table.path, None, settings.reading) as parts:
        numbered = enumerate(_followed(chunks(parts, Stream(), notes), doing, progress))
        yield from map_ahead(lambda task: work(*task), numbered, threads, threads)


def _followed(stream: Iterator[Chunk], doing: str, progress: Progress | None) -> Iterator[Chunk]:
    for chunk in stream:
        if progress:
            progress(doing, chunk.progress)
        yield chunk


def _as_frame(chunk: Chunk) -> pd.DataFrame:
    return chunk.cells.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)


def _labels(cells: pd.Series) -> Labels:
    return class_labels(cells, None, {})


def _typing(cells: pd.DataFrame, head: Chunk, notes: list[str], settings: Settings) -> Typing:
    text = pa.Table.from_pandas(cells, preserve_index=False, nthreads=1)
    return Typing.of(text, head, [*head.part.parts.notes, *notes], analysis.chosen_roles(settings))
