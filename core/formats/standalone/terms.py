"""A single network as a sum of looked-up terms, and the rows for which that sum is its answer."""

import math
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from ...arrays import Floats
from ...data.variables import UNKNOWN
from ...errors import InputError
from ...model.discrete import DiscreteFamily
from ...model.family import Family
from ...model.fitted import FittedModel
from ...reading.wording import quoted
from ..networks.nodes import check_tables

MAX_TERMS, MAX_COLUMNS, MAX_CLASSES = 200_000, 400, 100
IMPOSSIBLE = -1e30  # stands for the log of 0, which neither a query nor a sheet can hold
LEAST_LOG = -200  # a class this far below the best gets 0, since exp() may refuse to underflow


@dataclass(frozen=True)
class Term:
    nodes: tuple[int, ...]
    logs: Floats  # an axis for each node, whose last place is "not known", and one for the class


@dataclass(frozen=True)
class Terms:
    constant: Floats
    terms: list[Term]
    # Parent and child, or None for the class. Where only the child is known, the model sums the
    # parent out, and the terms do not give its answer.
    needs: list[tuple[int, int | None]]

    @property
    def nodes(self) -> list[int]:
        needed = {node for pair in self.needs for node in pair if node is not None}
        return sorted(needed.union(*(term.nodes for term in self.terms)))


def terms_of(model: FittedModel) -> Terms:
    """Logs are relative to the first class, wherever that is possible."""
    network, n_classes = model.networks[0], len(model.classes)
    check_expressible(model)
    families = [each for each in network.discrete_families if each.sizes[-1] == n_classes]
    weight = model.weights[0] if model.rule == "product" else 1.0
    by_nodes: dict[tuple[int, ...], Any] = {}
    for family in families:
        nodes = family.parents if family.is_class else (*family.parents, family.node)
        by_nodes[nodes] = by_nodes.get(nodes, 0.0) + weight * _every_term(family)
    if model.offsets is not None:
        for node, size in enumerate(network.sizes[:-1].tolist()):
            shares = np.outer(np.arange(size + 1) < size, model.offsets / len(model.variables))
            by_nodes[node,] = by_nodes.get((node,), 0.0) + shares
    constant = np.log(model.prior * model.empirical_prior / model.learned_prior)
    constant += by_nodes.pop((), 0.0)
    terms = [Term(nodes, _relative(logs)) for nodes, logs in by_nodes.items()]
    return Terms(_relative(constant), [t for t in terms if t.logs.any()], _needs(model, families))


def check_expressible(model: FittedModel) -> None:
    if (count := len(model.networks)) > 1:
        raise InputError(
            f"The model combines {count} networks, and this format holds one. Export a single "
            "network, such as Scorecard or Auto, or save the model as JSON."
        )
    check_tables(model.networks[0], model.node_names)
    families = [each for each in model.networks[0].discrete_families if each.sizes[-1] > 1]
    sizes = [math.prod((each.sizes[:-1] + 1).tolist()) * int(each.sizes[-1]) for each in families]
    if sum(sizes) > MAX_TERMS:
        largest = model.node_names[families[int(np.argmax(sizes))].node]
        raise InputError(
            f"Written out in full, the model has more than {MAX_TERMS:,} terms, the most of them "
            f"for {quoted(largest)}. Allow fewer parents, merge labels, or save the model as JSON."
        )
    if len(model.networks[0].families) > MAX_COLUMNS or len(model.classes) > MAX_CLASSES:
        raise InputError(
            f"This format holds up to {MAX_COLUMNS} columns and {MAX_CLASSES} classes. Use fewer, "
            "or save the model as JSON."
        )


def _every_term(family: DiscreteFamily) -> Floats:
    sizes = family.sizes[:-1]
    cells = np.indices((sizes + 1).tolist(), np.uint16).reshape(len(sizes), -1)
    cells[cells == sizes[:, None]] = UNKNOWN
    logs = family.log_terms(cells).reshape(*(sizes + 1), -1)
    return logs[..., 0, :] if family.is_class else logs


def _relative(logs: Floats) -> Floats:
    possible = np.isfinite(logs)
    return np.where(possible, logs - np.where(possible, logs, 0.0)[..., :1], IMPOSSIBLE)


def _needs(model: FittedModel, with_class: list[DiscreteFamily]) -> list[tuple[int, int | None]]:
    network = model.networks[0]
    if model.tempered:
        return [(family.node, None) for family in network.families]
    if network.weighted:  # otherwise it backs off, which the terms hold
        return [(node, None) for node in model.inferred_nodes]
    summed = [each for each in network.discrete_families if each.joint is not Family.joint]
    # Beyond the Markov blanket and its descendants a sum is the same for every class. It can still
    # be 0, and the model then answers with the prior.
    blanket = {node for family in with_class for node in (*family.parents, family.node)}
    arcs = network.arcs
    matter = blanket.union(*(nx.descendants(arcs, node) for node in blanket))
    others = (each for each in summed if each.sizes[-1] == 1)
    has_zeros = any(not each.table(each.contexts).all() for each in others)
    return [
        (parent, None if family.is_class else family.node)
        for family in summed
        for parent in family.parents
        if has_zeros or parent in matter
    ]
