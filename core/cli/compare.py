"""`bayeslens compare`."""

from dataclasses import replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from ..catalogue import MODELS
from ..errors import InputError
from .options import ColumnFlags, Force, ReadingFlags, SplitFlags, TableFile

if TYPE_CHECKING:
    from ..evaluation.comparison import Comparison
    from ..evaluation.experiment import Progress


def compare(
    file: TableFile,
    columns: ColumnFlags,
    split: SplitFlags,
    reading: ReadingFlags,
    models: Annotated[
        str | None, typer.Option(metavar="A,B", help=f"Model keys, from: {', '.join(MODELS)}.")
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The metric to rank by: accuracy, auc, f1, log_loss…"),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A test set, in place of cross-validation.")
    ] = None,
    saved: Annotated[
        list[Path] | None,
        typer.Option(metavar="MODEL", help="Also test a saved model, not refitted. Repeatable."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the scores as JSON, keyed by model.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write an HTML report, such as out.html."),
    ] = None,
    force: Force = False,
) -> None:
    """Cross-validate models on the same folds of a table, and say which is best."""
    from .. import analysis
    from ..estimators.saved import load as load_model
    from ..formats.kinds import REPORT
    from ..formats.writing import check_output
    from ..large_tables import SampledTable
    from .loading import load, read, warning_heading
    from .printing import progress_bar, say

    if report:  # before the table is read, and again once the settings have named a test file
        check_output(report, REPORT, [file, test, reading.settings, *(saved or ())], force=force)
    kept = {str(path): load_model(path) for path in saved or ()}
    table, settings = load(file, reading, columns, split, next(iter(kept.values()), None))
    if settings.test and not test and split == SplitFlags():
        test = file.with_name(PurePath(settings.test).name or file.name)
        if not test.is_file():
            raise InputError(
                f"The settings test on {test.name}, which is not beside {file.name}. Name it with "
                "--test, or split the table with --folds."
            )
    if report:
        check_output(report, REPORT, [file, test, reading.settings, *(saved or ())], force=force)
    settings = settings.changed(metric=metric or settings.metric)
    keys = None if models is None else models.lower().replace(",", " ").split()
    held_out = read(test, settings, like=table) if test else None
    sampled = [
        f"Of {each.name}, the comparison used {each.description}."
        for each in (table, held_out)
        if isinstance(each, SampledTable)
    ]
    table = replace(table, notes=sampled + table.notes)
    with progress_bar() as update:

        def follow(step: "Progress") -> None:
            update(f"Testing {', '.join(step.working_on)}", step.done / step.total)

        result = analysis.comparison(table, settings, keys, held_out, follow, kept)

    if as_json:
        print(result.summary.to_json(orient="index", indent=2, double_precision=15))
    else:
        _show(result)
    notes = [*table.notes, *result.notes]
    if held_out:
        notes += [f"In {held_out.name}: {note}" for note in held_out.notes]
    warnings = analysis.survey(table, settings, result.experiment).warnings
    if report:
        from ..reports.report import report as write_report

        write_report(result, report, table=table, warnings=warnings, force=force)
        notes.append(f"The report is in {report}.")
    for finding in warnings:
        say(finding.message, heading=warning_heading(table), colour="yellow", stderr=as_json)
    for note in notes:
        say(note, heading="Note", stderr=as_json)


def _show(result: "Comparison") -> None:
    from ..metrics import METRICS
    from ..reading.wording import quoted
    from .printing import say, show_table

    say(result.heading)
    say()
    for sentence in result.verdict.sentences:
        say(sentence)
    board, scores, share = result.printed(), result.leaderboard, METRICS["accuracy"].show
    board["Training"] = scores["training_accuracy"].map(share)
    show_table(board.columns, board.to_numpy(), numeric=range(1, board.shape[1]))
    say("The confidence interval is for the score before it. Training is the training accuracy.")
    if result.costs and result.threshold is not None:
        best, label = result.leaderboard.index[0], quoted(result.classes[result.focus])
        say(
            f"{label} is predicted above a probability of {result.threshold:.3g}. "
            f"{result.title(best)} then flags {result.flagged(best):.1%} of the rows."
        )
