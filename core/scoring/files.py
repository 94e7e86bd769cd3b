"""Scoring a file a batch at a time, with a report of what to know before trusting the result."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Floats, Ints
from ..checks import check_count
from ..data.costs import cost_threshold
from ..data.dataset import Cases
from ..data.inputs import as_cases
from ..data.labels import label_text, loose
from ..data.problems import Problem, describe_problems
from ..data.variables import Categories
from ..errors import InputError, InputWarning
from ..formats.kinds import SCORED
from ..formats.scored import FORMATS, Format, format_of, table_writer
from ..formats.spreadsheet import defused_note
from ..formats.writing import write_errors, writing
from ..inspection.explanation import top_reasons
from ..metrics import METRICS
from ..model.fitted import FittedModel
from ..parallel import map_ahead
from ..reading import Batch, Role, read_batches
from ..reading.frames import in_convention, to_pandas
from ..reading.source import Source
from ..reading.stored import ArrowColumn, StoredRows
from ..reading.wording import counted, listed, quoted
from .drift import Drift
from .streaming import FileMetrics, StreamingMetrics

PREVIEW_ROWS = 200
MOST_REASONS = 10
EXAMPLES = 5  # of unseen labels and of their rows, for each column


@dataclass(frozen=True, repr=False)
class Scored:
    """The report on a scored file. Rows are counted from 1, below the header."""

    predicted: pd.Series  # the number of rows given each class
    preview: pd.DataFrame  # the first rows of the output
    added: tuple[str, ...]  # its columns that the input did not have
    absent: list[str]
    unseen: pd.DataFrame  # by column: how many rows, and examples of the labels and rows
    impossible: int  # rows that no class allows
    drift: pd.DataFrame
    marks: FileMetrics | None  # if the file has the class
    notes: list[str]
    unscored: dict[int, str]  # the first cell of each row that is no case, by its number
    overruled: int  # rows that costs gave another class than the likeliest
    by_costs: str | None  # what the costs did, if there are any

    @property
    def rows(self) -> int:
        return int(self.predicted.sum())

    @property
    def headline(self) -> list[str]:
        """The result, and all that was lost or changed on the way, other than the `warnings`."""
        return self._result() + self.notes

    def _result(self) -> list[str]:
        common = self.predicted[self.predicted > 0].sort_values(ascending=False, kind="stable")
        given = [f"{n:,} as {quoted(label)} ({n / self.rows:.1%})" for label, n in common.items()]
        more = ", …" if len(given) > 5 else ""
        scored = f"Scored {counted(self.rows, 'row')}: {', '.join(given[:5])}{more}."
        return [scored, self.by_costs] if self.by_costs else [scored]

    @property
    def sentences(self) -> list[str]:
        lines = self._result()
        if marks := self.marks:
            metrics = ((METRICS[key], value) for key, value in marks.scores.items())
            scores = (f"{metric.title}: {metric.show(value)}" for metric, value in metrics)
            lines.append(
                f"The class is given in {counted(marks.rows, 'row')}. {'. '.join(scores)}. Always "
                f"saying the commonest class would be right {marks.majority:.1%} of the time."
            )
        return lines

    @property
    def warnings(self) -> list[str]:
        lines = (
            [f"Absent, so taken as not known: {listed(self.absent, 12)}."] if self.absent else []
        )
        for column, count, labels, rows in self.unseen.itertuples():
            lines.append(
                f"{quoted(column)} has labels not seen in training, such as "
                f"{listed(labels, EXAMPLES)}. They are taken as not known in "
                f"{counted(count, 'row')}, the first of which is row {rows[0]:,}."
            )
        if self.unscored:
            labels = dict.fromkeys(filter(None, self.unscored.values()))
            lines.append(
                f"Not scored or counted: {counted(len(self.unscored), 'row')} taken for totals, "
                f"notes, headings or empty space{f' ({listed(labels)})' if labels else ''}, the "
                f"first of which is row {min(self.unscored):,}. Such rows come back with no "
                "prediction."
            )
        if self.impossible:
            lines.append(
                f"No class allows the values of {counted(self.impossible, 'row')}, which get the "
                "class shares. Smoothing mends this."
            )
        for column, psi, _, state, before, after in self.drift[self.drift["drifted"]].itertuples():
            lines.append(
                f"{quoted(column)} has drifted: {quoted(state)} was {before:.0%} of the training "
                f"rows, and is {after:.0%} of these (stability index {psi:.2f})."
            )
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.sentences + self.warnings + self.notes)


def score_file(
    model: FittedModel,
    source: Source,
    out: str | PathLike[str] | IO[bytes],
    *,
    reasons: int = 0,
    format: Format | None = None,
    force: bool = False,
    name: str | None = None,
    progress: Callable[[int, float], object] | None = None,
    **options: Any,
) -> Scored:
    """Write every row and cell of `source` to `out`, with `predicted`, a `P(label)` for each class
    and up to `reasons` reasons. Unless `format` says, a path that ends in .xlsx gets a workbook,
    one in .parquet Parquet, and all else CSV. Only with `force` does it replace a file that is no
    scored file.

    `options` are those of `read_table`. `progress` gets the rows done and their share of the file.
    """
    check_count("reasons", reasons, 0, MOST_REASONS)
    if format not in (None, *FORMATS):
        raise InputError(f"format is one of {listed(FORMATS)}, not {quoted(format)}.")
    if isinstance(frame := to_pandas(source), pd.DataFrame):
        source = _as_parquet(in_convention(frame, model.schema.reading.percent))
    scoring = Scoring(model, min(reasons, len(model.schema.fields)))
    with ExitStack() as stack:
        if isinstance(out, str | PathLike):
            format = format or format_of(out)
            path = source if isinstance(source, str | PathLike) else getattr(source, "name", None)
            inputs = [path] if isinstance(path, str | PathLike) else []
            out = stack.enter_context(writing(out, SCORED, inputs, force=force))
        else:
            format = format or "csv"
            stack.enter_context(write_errors("The scored file"))
        write, changed = stack.enter_context(table_writer(out, format)), 0
        batches = scoring.batches(source, name, options, with_stored=format != "csv")
        for batch, predicted in map_ahead(scoring.predict, stack.enter_context(closing(batches))):
            changed += write(scoring.output(batch, predicted))
            if progress:
                progress(int(scoring.predicted.sum()), batch.progress)
    if changed:
        scoring.notes.append(defused_note(changed))
    return scoring.report()


def _as_parquet(frame: pd.DataFrame) -> bytes:
    """A data frame takes the way of a file that keeps its types. Mixed columns become text."""
    mixed = (name for name, cells in frame.items() if "mixed" in pd.api.types.infer_dtype(cells))
    return bytes(frame.astype(dict.fromkeys(mixed, "str")).rename(columns=str).to_parquet())


def score_frame(model: FittedModel, frame: Any, reasons: int = 0) -> pd.DataFrame:
    """The frame with the columns that `score_file` adds."""
    check_count("reasons", reasons, 0, MOST_REASONS)
    frame, reasons = to_pandas(frame), min(reasons, len(model.variables))
    predicted = _predict(model, as_cases(frame, model.schema, "the model"), reasons)
    for sentence in describe_problems(predicted.problems):
        warnings.warn(sentence, InputWarning, stacklevel=3)
    names = _added_names(model, reasons)
    columns = [model.classes[predicted.decided], *predicted.proba.T]
    frame = pd.DataFrame(frame)
    added = dict(zip(names, columns + predicted.reasons, strict=True))
    return frame.rename(columns=_new_names(names, frame.columns)).assign(**added)


class _Predicted(NamedTuple):
    cases: Cases
    proba: Floats
    decided: Ints
    problems: list[Problem]
    reasons: list[list[str]]


def _predict(model: FittedModel, cases: Cases, reasons: int) -> _Predicted:
    proba, problems = model.answer(cases)
    decided = model.decide(proba)
    texts = top_reasons(model, cases, decided, reasons) if reasons else []
    return _Predicted(cases, proba, decided, problems, texts)


def _added_names(model: FittedModel, reasons: int) -> tuple[str, ...]:
    by_class = (f"P({label_text(label)})" for label in model.classes)
    return "predicted", *by_class, *(f"reason {rank + 1}" for rank in range(reasons))


def _new_names(added: Collection[str], columns: Collection[str]) -> dict[str, str]:
    """A file that was scored before keeps its earlier results, under other names."""
    names = {clash: f"{clash} (input)" for clash in added if clash in columns}
    for clash in names:
        while names[clash] in columns:
            names[clash] += "_"
    return names


class Scoring:
    def __init__(self, model: FittedModel, reasons: int) -> None:
        self.model, self.reasons = model, reasons
        self.metrics, self.drift = StreamingMetrics(model), Drift(model.profile)
        self.predicted = np.zeros(len(model.classes), np.int64)
        self.added = _added_names(model, reasons)
        self.notes: list[str] = []
        self.absent: list[str] = []
        self.unscored: dict[int, str] = {}
        self.overruled = 0
        self.unreadable: Counter[str | None] = Counter()  # times, which their fields read
        self.n_blank = 0  # cases with nothing in the model's columns
        self.preview = pd.DataFrame()
        self.problems: Counter[str | None] = Counter()  # rows by column; None for impossible ones
        self.examples: dict[str, tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))

    def batches(
        self, source: Source, name: str | None, options: dict[str, Any], with_stored: bool
    ) -> Generator[Batch, None, None]:
        schema, class_field = self.model.schema, self.metrics.class_field
        roles: dict[str, Role] = {item.source: item.role for item in (*schema.fields, class_field)}
        # Times are handed over as written, for their fields to read.
        roles |= {item.source: "text" for item in schema.fields if item.clock}
        # An unused column with a name like a used one's must not be taken for it.
        alike = set(map(loose, roles))
        roles |= {other: "identifier" for other in schema.unused if loose(other) in alike}
        labels = {class_field.source: [*self.metrics.labels, *class_field.merge]}
        for item, variable in zip(schema.fields, self.model.variables, strict=True):
            if item.role == "category" and not item.choice and isinstance(variable, Categories):
                labels[item.source] = [*variable.labels, *variable.pooled, *item.merge]
        options = schema.reading.model_dump(exclude_none=True) | options
        wanted = list(dict.fromkeys(item.source for item in schema.fields))
        for batch in read_batches(
            source, name=name, roles=roles, labels=labels, with_stored=with_stored, **options
        ):
            self.absent = [column for column in wanted if column not in batch.frame]
            if self.absent == wanted:
                raise InputError(
                    f"{name or 'The file'} has none of the model's columns ({listed(wanted, 6)}). "
                    f"It has {listed(batch.cells.columns, 6)}. Choose another file, or mend its "
                    "header."
                )
            self.notes += batch.notes
            yield batch

    def predict(self, batch: Batch) -> tuple[Batch, _Predicted | None]:
        """Changes nothing, so several batches can be predicted at once."""
        if batch.frame.empty:
            return batch, None
        frame = batch.frame.drop(columns=self.model.schema.target, errors="ignore")
        return batch, _predict(self.model, self.model.schema.read(frame), self.reasons)

    def output(self, batch: Batch, predicted: _Predicted | None) -> pd.DataFrame | StoredRows:
        """Counts a batch toward the report, and gives its rows: as stored if it has them so."""
        dtypes = {name: float if name.startswith("P(") else "str" for name in self.added}
        columns = self._record(batch, predicted) if predicted else [()] * len(self.added)
        added = pd.DataFrame(dict(zip(self.added, columns, strict=True)), batch.frame.index)
        added = added.astype(dtypes).reindex(batch.cells.index)
        others = batch.cells.loc[batch.cells.index.difference(batch.frame.index)]
        for row, *cells in others.itertuples(name=None):
            self.unscored[row + 1] = next(filter(None, map(str.strip, cells)), "")

        names = _new_names(self.added, (batch.stored or batch.cells).columns)
        scored = pd.concat([batch.cells.rename(columns=names), added], axis=1)
        if self.preview.empty:
            self.preview = scored.head(PREVIEW_ROWS).copy()
            for old, new in names.items():
                self.notes.append(f"The file's own {quoted(old)} is now {quoted(new)}.")
        if batch.stored is None:
            return scored
        stored = {names.get(name, name): cells for name, cells in batch.stored.columns.items()}
        stored |= {name: ArrowColumn(pa.array(values)) for name, values in added.items()}
        return StoredRows(stored, None if names else batch.stored.metadata)

    def _record(self, batch: Batch, predicted: _Predicted) -> list[Any]:
        """Counts a batch's cases toward the report, and gives the columns to add."""
        cases, proba, decided, problems, reasons = predicted
        target = self.model.schema.target
        blank = np.ones(len(decided), bool)
        for name, values in batch.frame.items():
            if name != target and blank.any():
                blank &= values.isna().to_numpy()
        self.n_blank += int(blank.sum())
        self.predicted += np.bincount(decided, minlength=len(self.predicted))
        self.overruled += int((proba[np.arange(len(proba)), decided] < proba.max(axis=1)).sum())
        self.unreadable.update({lost.column: len(lost.rows) for lost in cases.unreadable})
        self.drift.add(cases)
        if target in batch.frame:
            self.metrics.add(batch.frame[target], decided, proba)
        for column, problem, labels, rows in problems:
            if problem == "impossible":
                self.problems[None] += len(rows)
            elif problem == "unseen label" and column:
                self.problems[column] += len(rows)
                known, first = self.examples[column]
                known[:] = list(dict.fromkeys([*known, *labels]))[:EXAMPLES]
                first += (batch.frame.index[rows[: EXAMPLES - len(first)]] + 1).tolist()

        named = pd.array(self.metrics.labels, dtype="str").take(decided)
        return [named, *proba.T, *reasons]

    def _by_costs(self) -> str | None:
        if not (costs := self.model.costs):
            return None
        rule, labels = "each row gets the class that costs least", self.metrics.labels
        if len(labels) == 2:
            at, label = min((cost_threshold(self.model.classes, x, costs), x) for x in labels)
            rule = f"{quoted(label)} is predicted above a probability of {100 * at:.3g}%"
        return (
            f"Decisions are by your costs: {rule}. That gives {counted(self.overruled, 'row')} "
            "another class than the likeliest."
        )

    def report(self) -> Scored:
        for column, count in self.unreadable.items():
            self.notes.append(
                f"In {quoted(column)}, {counted(count, 'cell')} could not be read, and counted as "
                "blank."
            )
        if self.n_blank:
            self.notes.append(
                f"Scored and counted, though blank in all of the model's columns: "
                f"{counted(self.n_blank, 'row')}."
            )
        if unknown := self.metrics.n_unknown:
            self.notes.append(
                f"Left out of the scores: {counted(unknown, 'row')} of a class that the model "
                "does not have."
            )
        unseen = pd.DataFrame(
            [(self.problems[column], *found) for column, found in self.examples.items()],
            pd.Index(list(self.examples), name="column"),
            ["rows", "labels", "first rows"],
        )
        return Scored(
            pd.Series(self.predicted, self.metrics.labels, name="rows"),
            *(self.preview, self.added, self.absent, unseen, self.problems[None]),
            *(self.drift.table(), self.metrics.result(), self.notes, self.unscored),
            *(self.overruled, self._by_costs()),
        )
