"""The `bayeslens` command. Commands import pandas and the rest only once they run."""

import sys
from typing import Annotated

import typer

from .. import __version__
from ..errors import InputError
from .compare import compare
from .inspect import inspect
from .options import with_groups
from .predict import predict
from .train import train

_OWN_FLAGS = ("-h", "--help", "--version")

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (inspect, compare, train, predict):
    app.command()(with_groups(command))


@app.callback(invoke_without_command=True)
def bayeslens(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Bayesian network classifiers that you can read.

    With no command, opens the dashboard. Streamlit's flags, such as --server.port, pass through.
    """
    if version:
        print(f"BayesLens {__version__}")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_FLAGS):
        from ..launch import launch

        launch(arguments)
        return
    try:
        app(arguments, prog_name="bayeslens")
    except InputError as error:
        from .printing import say

        say(str(error), heading="Error", colour="red", stderr=True)
        sys.exit(2)
