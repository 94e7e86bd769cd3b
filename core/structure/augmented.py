"""Naive Bayes with arcs chosen by a fixed rule from the dependence between columns.

TAN: Friedman, Geiger and Goldszmidt (1997). KDB: Sahami (1996). One-dependence estimators:
Webb, Boughton and Wang (2005).
"""

import numpy as np

from ..arrays import Floats, Ints
from ..encoding.encoded import Encoded
from ..network.left_out import leave_out
from .parents import Structure, naive_structure
from .scores import Scorer

# Dependence is rounded to this many decimals, so that equal columns tie exactly.
DECIMALS = 6
# AODE builds a whole network for each column, or in a wider table for this many.
MAX_SUPER_PARENTS = 100
ROWS_FOR_DEPENDENCE = 5000


def tree_structure(scorer: Scorer) -> Structure:
    """The spanning tree of most dependence, grown from the column most tied to the class."""
    structure, target = naive_structure(scorer.encoded), scorer.encoded.target
    nodes = by_relevance(scorer)
    dependence = scorer.dependence()[np.ix_(nodes, nodes)].round(DECIMALS)
    outside = np.ones(len(nodes), bool)
    best, nearest = np.full(len(nodes), -np.inf), np.zeros(len(nodes), np.int64)
    for _ in nodes:
        joining = np.flatnonzero(outside)[best[outside].argmax()]
        # Numbers and categories cannot be linked, so each kind has a tree of its own.
        if best[joining] > -np.inf:
            structure[int(nodes[joining])] = (target, int(nodes[nearest[joining]]))
        outside[joining] = False
        closer = dependence[joining] > best
        best[closer], nearest[closer] = dependence[joining, closer], joining
    return structure


def ordered_structure(order: Ints, dependence: Floats, k: int, target: int) -> Structure:
    """Each column takes the k columns before it in `order` on which it depends most."""
    structure: Structure = dict.fromkeys(range(target), (target,))
    among = dependence[np.ix_(order, order)].round(DECIMALS)
    among[np.tril_indices(len(order))] = -np.inf
    strongest = np.argsort(-among, axis=0, kind="stable")[:k]
    for at, node in enumerate(order.tolist()):
        parents = strongest[:, at][among[strongest[:, at], at] > -np.inf]
        structure[node] = (target, *order[parents].tolist())
    return structure


def one_dependence_structures(scorer: Scorer) -> list[Structure]:
    """A network for each discrete column, in which it is a parent of all the others."""
    encoded, naive = scorer.encoded, naive_structure(scorer.encoded)
    discrete = [node for node in by_relevance(scorer).tolist() if encoded.sizes[node]]
    return [
        naive | {node: (encoded.target, parent) for node in discrete if node != parent}
        for parent in sorted(discrete[:MAX_SUPER_PARENTS])
    ] or [naive]


def sampled_dependence(encoded: Encoded) -> tuple[Ints, Floats, Floats]:
    """From a sample of the rows: `by_relevance`, each column's relevance, and `dependence`."""
    if encoded.n_rows > ROWS_FOR_DEPENDENCE:
        encoded = encoded.take(leave_out(encoded.n_rows, None, ROWS_FOR_DEPENDENCE).rows)
    scorer = Scorer(encoded, "likelihood")
    return by_relevance(scorer), scorer.relevance, scorer.dependence()


def by_relevance(scorer: Scorer) -> Ints:
    """The columns that can be linked, those most tied to the class first."""
    nodes = scorer.linked
    return nodes[np.argsort(-scorer.relevance[nodes].round(DECIMALS), kind="stable")]
