"""Saved models and network files, which stand without a table."""

import json
from contextlib import suppress
from dataclasses import replace

from bayeslens.catalogue import entry_of
from bayeslens.errors import InputError
from bayeslens.networks import BayesianNetwork, read_network
from bayeslens.sample_data import NETWORKS
from bayeslens.settings import Settings

from .chosen import Opened, Source
from .values import ModelInUse
from .workspace import Workspace

EDITS = "tables"  # in the view: the edited nodes' probabilities


def open_model(work: Workspace, source: Source, settings: Settings | None = None) -> None:
    """By default with what was chosen when it was last open."""
    known = {model.source.key: model.settings for model in work.chosen.models}
    opened = Opened(source, settings or known.get(source.key, Settings()))
    with work.transaction():
        in_use(work, opened)
        work.chosen = replace(work.chosen.with_model(opened), shows_model=True)


def keep(work: Workspace, source: Source) -> None:
    """Hold a file that can be opened, without showing it."""
    shown, known = work.chosen.model, {model.source.key: model for model in work.chosen.models}
    opened = known.get(source.key, Opened(source, Settings()))
    with work.transaction():
        (network if source.is_network else in_use)(work, opened)
        work.chosen = work.chosen.with_model(opened)
        work.chosen = work.chosen.with_model(shown) if shown else work.chosen


def in_use(work: Workspace, opened: Opened) -> ModelInUse:
    source = opened.source

    def saved() -> ModelInUse:
        entry = entry_of(model := work.saved_model(source))
        title, settings = entry.title if entry else "The network", model.get_params()
        return ModelInUse(model, title, source.name, is_saved=True, searched_with=settings)

    if not source.is_network:
        return work.visit.results.get((source,), saved)
    edited = network(work, opened)
    sample, nodes = NETWORKS.get(source.sample_key or ""), list(edited.graph_)
    wanted = [opened.settings.target, sample and sample.target, nodes[-1]]
    target = next(str(node) for node in wanted if node in nodes)
    return work.visit.results.get(
        (source, edited, target),
        lambda: ModelInUse(edited.as_classifier(target), "The network", source.name, True, edited),
    )


def network(work: Workspace, opened: Opened) -> BayesianNetwork:
    """With the user's edits of its tables."""
    source, edits = opened.source, opened.settings.view.get(EDITS)

    def edit() -> BayesianNetwork:
        found = work.visit.results.get((source,), lambda: read_network(source.content, source.name))
        for node, values in edits.items() if isinstance(edits, dict) else ():
            with suppress(InputError):  # as from a damaged link
                found = found.with_table(node, values)
        return found

    return work.visit.results.get((source, json.dumps(edits)), edit)
