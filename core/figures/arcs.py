"""How arcs look, alike in every picture of a network."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import networkx as nx

from .excerpt import is_free
from .layout import Arc
from .style import ACCENT, NEUTRAL, PALETTE

THICKEST = 5.0
Arcs = Mapping[Arc, Mapping[str, Any]]


class Stroke(NamedTuple):
    meaning: str  # for the key
    colour: str = NEUTRAL
    dashed: bool = False
    headed: bool = True


PLAIN = Stroke("")
# By an arc's attribute `mark`.
MARKS = {
    "required": Stroke("Required", PALETTE[4]),
    "undirected": Stroke("Direction not identifiable", headed=False),
    "missing": Stroke("Missing", PALETTE[1], dashed=True),
    "extra": Stroke("Extra", PALETTE[3]),
    "reversed": Stroke("Reversed", PALETTE[2]),
}


def stroke(data: Mapping[str, Any], is_lit: bool) -> Stroke:
    own = MARKS.get(data.get("mark", ""), PLAIN)
    return own._replace(colour=ACCENT) if is_lit and own.colour == NEUTRAL else own


def marks_used(arcs: Arcs) -> list[Stroke]:
    used = {data.get("mark") for data in arcs.values()}
    return [look for mark, look in MARKS.items() if mark in used]


def widths(arcs: Arcs, width_by: str) -> dict[Arc, float]:
    """In steps of half a pixel, since a plotly trace has one line width."""
    values = {arc: max(data.get(width_by, 0), 0) for arc, data in arcs.items()}
    # Most arcs may be in every network, whereas only one is the strongest.
    full = 1 if width_by == "frequency" else max(values.values(), default=0)
    thickest = THICKEST / 2 if width_by == "frequency" else THICKEST
    ratios = {arc: value / full if full else 0.25 for arc, value in values.items()}
    return {arc: round(2 * (1 + (thickest - 1) * ratio)) / 2 for arc, ratio in ratios.items()}


def shaping(graph: nx.DiGraph, target: Any, arcs: Arcs, width_by: str) -> tuple[list[Arc], bool]:
    """The arcs that shape the layout, and whether the class stands above them as a hub."""
    is_hub = target is not None and not is_free(graph, target)
    own = [arc for arc in arcs if not is_hub or arc[0] != str(target)]
    own.sort(key=lambda arc: (-arcs[arc].get("precedence", 0), -arcs[arc].get(width_by, 0)))
    return own, is_hub and len(own) < len(arcs)
