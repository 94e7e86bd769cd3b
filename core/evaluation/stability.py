"""How often each arc comes back when the rows are drawn again.

Friedman, Goldszmidt and Wyner (1999), "Data analysis with Bayesian networks: a bootstrap approach".
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import clone

from ..arrays import Ints
from ..encoding.dataset import Dataset, make_dataset
from ..errors import InputError
from ..estimators.bayesian import BayesClassifier
from ..estimators.inputs import as_frame, as_series, check_count
from ..parallel import run_tasks
from ..seeds import seeded

REFITS = 50


@dataclass(frozen=True, repr=False)
class ArcStability:
    """arcs: a row for each pair that any fit linked, the steadiest first. `frequency` is the share
        of refits that link the pair either way, since the data seldom settles a direction;
        `same_direction` is the share of those that point from `parent` to `child`.
    graph: that of the model fitted on all rows, with `frequency` on each arc.
    """

    arcs: pd.DataFrame
    graph: nx.DiGraph
    refits: int

    def __repr__(self) -> str:
        return f"Arcs in {self.refits} bootstrap refits:\n{self.arcs.round(2)}"


def arc_stability(
    model: Any, X: Any, y: Any, refits: int = REFITS, seed: int = 0, jobs: int = -1
) -> ArcStability:
    """Refit copies of the model, bins included, on bootstrap samples of the rows."""
    data = make_dataset(as_frame(X), as_series(y), getattr(model, "columns", None))[0]
    return bootstrap_arcs(model, data, refits, seed, jobs)


def bootstrap_arcs(
    model: Any,
    data: Dataset,
    refits: int = REFITS,
    seed: int = 0,
    jobs: int = -1,
    progress: Callable[[float], object] | None = None,
) -> ArcStability:
    """`arc_stability` for rows that are already typed. `progress` is told the share done."""
    if not isinstance(model, BayesClassifier):
        raise InputError(f"{type(model).__name__} has no arcs. Pick a Bayesian network.")
    check_count("refits", refits, 2, 10_000)
    check_count("seed", seed, 0)

    def refit(number: int) -> nx.DiGraph:
        rows = data.resample(_draw(data, seeded(seed, number)))
        return clone(model).fit_dataset(rows).graph_

    graph = clone(model).fit_dataset(data).graph_.copy()
    seen: dict[tuple[str, str], float] = defaultdict(float)
    for done, found in enumerate(run_tasks(refit, range(refits), jobs), 1):
        # Of a model with several networks, each has its share of the say.
        for parent, child, share in found.edges(data="frequency", default=1.0):
            seen[parent, child] += share
        if progress:
            progress(done / refits)

    rows: dict[frozenset[str], tuple[Any, ...]] = {}
    for arc in [*graph.edges, *sorted(seen, key=lambda arc: -seen[arc])]:
        either, drawn = seen[arc] + seen[arc[::-1]], arc in graph.edges
        same = seen[arc] / either if either else np.nan
        rows.setdefault(frozenset(arc), (*arc, either / refits, same, drawn))
        if drawn:
            graph.edges[arc]["frequency"] = either / refits
    columns = ["parent", "child", "frequency", "same_direction", "in_model"]
    arcs = pd.DataFrame(rows.values(), columns=columns)
    if getattr(model, "class_arcs", "all") == "all":  # those were never in doubt
        arcs = arcs[arcs["parent"] != data.schema.target]
    arcs = arcs.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)
    return ArcStability(arcs, graph, refits)


def _draw(data: Dataset, generator: np.random.Generator) -> Ints:
    """Rows with replacement. A group, or the rows of one date, is drawn whole."""
    unit = np.arange(len(data)) if data.units is None else pd.factorize(data.units)[0]
    size = int(unit.max()) + 1
    copies = np.bincount(generator.integers(size, size=size), minlength=size)
    return np.repeat(np.arange(len(data)), copies[unit])
