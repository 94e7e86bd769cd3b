"""`bayeslens sample`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import Force


def sample(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A network file.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The rows, as .csv.")],
    rows: Annotated[int, typer.Option(metavar="N", min=1, help="How many rows to draw.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The random seed.")] = 0,
    force: Force = False,
) -> None:
    """Forward sampling: draw random rows from a network."""
    from ..formats.kinds import SAMPLED
    from ..formats.spreadsheet import defused_note, to_csv
    from ..formats.writing import check_output, write_file
    from ..networks import read_network
    from ..reading.wording import counted
    from .printing import say

    if out.suffix.lower() != ".csv":
        raise InputError(f"The rows are written as CSV, so end {out} in .csv.")
    check_output(out, SAMPLED, [file], force=force)
    content, changed = to_csv(read_network(file).sample(rows, random_state=seed))
    write_file(out, content, SAMPLED, force=force)
    say(f"Wrote {counted(rows, 'row')} to {out}.")
    if changed:
        say(defused_note(changed), heading="Note")
