"""`bayeslens inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import ReadingFlags


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table or a network.")],
    reading: ReadingFlags,
) -> None:
    """Show how a file is read: its columns, their roles, and what was guessed.

    Of a network, show the nodes with their states and parents.
    """
    from ..profiling.columns import describe_columns, describe_reading
    from ..reading import guess_class
    from ..reading.other_files import NETWORK
    from ..reading.wording import counted, quoted
    from .loading import kind_of, load_table
    from .printing import say, show_table

    if kind_of(file) == NETWORK:
        _inspect_network(file)
        return
    table = load_table(file, reading)
    n_rows, n_columns = table.frame.shape
    say(f"{counted(n_rows, 'row')}, {counted(n_columns, 'column')}", heading="Table")
    if sample := getattr(table, "description", None):
        say(f"The figures are those of {sample}.", heading="Sample")
    say(describe_reading(table), heading="Read with")
    rows = (
        (name, role, f"{blanks:,}", f"{distinct:,}", values)
        for name, role, blanks, distinct, values in describe_columns(table).itertuples()
    )
    show_table(("Column", "Role", "Blanks", "Distinct", "Values"), rows, numeric=range(2, 4))
    say(quoted(guess_class(table)), heading="Guessed class column")
    for note in table.notes:
        say(note, heading="Note")


def _inspect_network(file: Path) -> None:
    from ..formats.networks import parse_network
    from ..reading.wording import counted
    from .printing import say, show_table

    network = parse_network(file)
    variables, families = network.variables, network.discrete_families
    free = sum(int(family.sizes[:-2].prod()) * (family.size - 1) for family in families)
    counts = {"node": len(variables), "arc": len(network.arcs.edges), "free parameter": free}
    say(", ".join(counted(count, noun) for noun, count in counts.items()), heading="Network")
    rows = (
        (
            variables[family.node].name,
            ", ".join(variables[family.node].states),
            ", ".join(variables[parent].name for parent in family.parents),
        )
        for family in families
    )
    show_table(("Node", "States", "Parents"), rows, numeric=range(0))
