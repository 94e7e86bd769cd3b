"""`bayeslens update`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Force, ReadingFlags, TableFile


def update(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")],
    file: TableFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save it, such as new.json.")],
    reading: ReadingFlags,
    count: Annotated[
        str | None, typer.Option(metavar="COL", help="Frequency weights: the cases in each row.")
    ] = None,
    force: Force = False,
) -> None:
    """Incremental learning: add rows to a saved model, which keeps its bins and arcs."""
    from ..estimators.saved import load
    from ..formats.kinds import MODEL
    from ..formats.saving import save
    from ..formats.writing import check_output
    from ..reading.wording import counted
    from ..scoring.updating import update_from_file
    from .loading import later_file_options
    from .printing import progress_bar, say

    options = later_file_options(reading)
    check_output(out, MODEL, [model, file, reading.settings], force=force)
    old = load(model).model_
    with progress_bar() as show:

        def report(rows: int, share: float) -> None:
            show(f"Counted {rows:,} rows", share)

        new, notes = update_from_file(old, file, file.name, report, count, **options)
        save(new, out, force=force)
    before, after = (round(float(each.class_counts.sum())) for each in (old, new))
    say(f"Saved {out}: added {counted(after - before, 'row')}, which makes {after:,} in all.")
    say("The bins and arcs are as they were.")
    for note in notes:
        say(note, heading="Note")
