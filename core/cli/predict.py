"""`bayeslens predict`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Force, ReadingFlags, TableFile


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")],
    file: TableFile,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The scored file: .csv, .xlsx or .parquet.")
    ],
    reading: ReadingFlags,
    reasons: Annotated[int, typer.Option(metavar="N", help="Add N reason codes to each row.")] = 0,
    force: Force = False,
) -> None:
    """Score a file with a saved model. Every row and cell comes back, with the prediction."""
    from ..estimators.saved import load
    from ..formats.kinds import SCORED
    from ..formats.writing import check_output
    from .loading import later_file_options
    from .printing import progress_bar, say

    options = later_file_options(reading)
    check_output(out, SCORED, [model, file, reading.settings], force=force)
    with progress_bar() as update:

        def report(rows: int, share: float) -> None:
            update(f"Scored {rows:,} rows", share)

        scored = load(model).score_file(
            file, out, reasons=reasons, force=force, name=file.name, progress=report, **options
        )
    for sentence in [*scored.sentences, f"Wrote {out}."]:
        say(sentence)
    for warning in scored.warnings:
        say(warning, heading="Warning", colour="yellow")
    for note in scored.notes:
        say(note, heading="Note")
