"""`bayeslens train`."""

from pathlib import Path
from typing import Annotated

import typer

from ..catalogue import MODELS
from .options import ColumnFlags, Force, ReadingFlags, TableFile

_BAYESIAN = ", ".join(key for key, entry in MODELS.items() if entry.bayesian)
_MODEL_HELP = f"One of: {_BAYESIAN}. By default the settings' active model, or else auto."


def train(
    file: TableFile,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to save it, such as model.json.")
    ],
    columns: ColumnFlags,
    reading: ReadingFlags,
    model: Annotated[str | None, typer.Option(metavar="KEY", help=_MODEL_HELP)] = None,
    force: Force = False,
) -> None:
    """Fit a model on all rows of a table, and save it as JSON."""
    from .. import analysis, large_tables
    from ..formats.kinds import MODEL
    from ..formats.saving import save
    from ..formats.writing import check_output
    from ..reading.wording import counted, listed, quoted
    from .loading import load, warning_heading
    from .printing import progress_bar, say

    check_output(out, MODEL, [file, reading.settings], force=force)
    table, settings = load(file, reading, columns)
    key = model or settings.active or "auto"
    key = key if key in settings.variants else key.lower()
    with progress_bar() as update:
        fitted, read_notes = large_tables.train(table, settings, key, update)
        update("Saving", 0.8)
        save(fitted, out, force=force)
    target = quoted(fitted.schema_.target)
    unit = "effective row" if settings.weight else "case" if settings.count else "row"
    rows = counted(round(fitted.model_.class_counts.sum()), unit)
    title = analysis.entry(settings, key).title
    say(f"Saved {out}: {title}, predicting {target}, learned from {rows}.")
    if description := getattr(fitted, "description_", None):
        say(description)
    if len(top_features := fitted.importance_.index[fitted.importance_ > 0][:5]):
        say(listed(top_features, 5), heading="Most important features")
    for finding in analysis.survey(table, settings).warnings:
        say(finding.message, heading=warning_heading(table), colour="yellow")
    # Identifiers have had their warning.
    unused = [name for name, why in fitted.unused_.items() if why != "identifier"]
    notes = [f"Not used: {listed(unused, 12)}."] if unused else []
    for note in [*notes, *read_notes, *analysis.absent_notes(table, settings), *fitted.notes_]:
        say(note, heading="Note")
