"""`bayeslens query`."""

import json
from collections.abc import Collection
from typing import Annotated

import typer

from ..errors import InputError
from .options import NetworkFile


def query(
    file: NetworkFile,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE=STATE", help="Evidence: an observed state. Repeatable."),
    ] = None,
    node: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this node. Repeatable.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, keyed by node and state.")
    ] = False,
) -> None:
    """Exact inference: every node's posterior, given the evidence."""
    from ..data.labels import label_text
    from ..reading.wording import listed
    from .loading import load_network_or_model
    from .printing import say, show_table

    network = load_network_or_model(file)
    posteriors = network.query(_evidence(given or [], network.graph_))
    if unknown := [name for name in node or () if name not in posteriors]:
        raise InputError(f"There is no node {listed(unknown)}. Name one of {listed(posteriors)}.")
    answers = {
        name: {label_text(state): float(value) for state, value in posteriors[name].items()}
        for name in node or posteriors
    }
    if as_json:
        print(json.dumps(answers, indent=2))
    else:
        gaussians = [name for name in answers if posteriors.kind(name) == "gaussian"]
        rows = [
            ("" if at else name, state, f"{value:.4g}" if 0 < value < 1e-4 else f"{value:.4f}")
            for name, answer in answers.items()
            if name not in gaussians
            for at, (state, value) in enumerate(answer.items())
        ]
        if rows:
            show_table(("Node", "State", "Probability"), rows, numeric=range(2, 3))
        if gaussians:
            moments = ((name, *(f"{v:.5g}" for v in answers[name].values())) for name in gaussians)
            show_table(("Node", "Mean", "Standard deviation"), moments, numeric=range(1, 3))
    for note in posteriors.notes:
        say(note, heading="Note", stderr=as_json)


def _evidence(given: list[str], nodes: Collection[str]) -> dict[str, str]:
    from ..reading.wording import quoted

    evidence: dict[str, str] = {}
    for text in given:
        # A name may hold the sign too, and so may a state such as >=7.5.
        names = [text[:at] for at, sign in enumerate(text) if sign == "="]
        name = next((name for name in reversed(names) if name in nodes), text.partition("=")[0])
        if not (name and (state := text[len(name) + 1 :])):
            raise InputError(f"--given takes NODE=STATE, but was given {quoted(text)}.")
        if evidence.setdefault(name, state) != state:
            raise InputError(f"{quoted(name)} is given two states. Keep one.")
    return evidence
