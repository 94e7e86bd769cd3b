"""`bayeslens export`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Force, NetworkFile


def export(
    file: NetworkFile,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="Ends in .bif, .xmlbif, .xdsl, .net, .dot, .csv, .sql or .xlsx."
        ),
    ],
    plain: Annotated[
        bool, typer.Option("--plain", help="Drop a weighted model's weights, to fit the format.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a network or a saved model in another program's format."""
    from ..formats import export as exporting
    from ..formats.kinds import EXPORTS
    from ..formats.writing import check_output
    from .loading import load_network_or_model
    from .printing import say

    check_output(out, EXPORTS[exporting.export_format(out)], [file], force=force)
    exporting.export(load_network_or_model(file), out, plain=plain, force=force)
    say(f"Wrote {out}.")
