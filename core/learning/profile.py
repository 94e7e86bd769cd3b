"""Summing up the training table for a model, so that the model need not keep its rows."""

import numpy as np

from ..arrays import Floats
from ..data.columns import Numbers
from ..data.cuts import Histogram, quantile_cuts
from ..data.dataset import Dataset, per_dataset
from ..data.encoded import encode, encode_with, histogram_of
from ..data.variables import Bins
from ..model.implications import find_implications
from ..model.network import Network
from ..model.profile import Profile
from ..seeds import sample_rows
from .augmented import tree_structure
from .parameters import fit_network
from .scores import Scorer

MOST_BINS, ROWS_PER_BIN = 10, 30
MOST_ROWS = 5000


def make_profile(data: Dataset, own: Network | None, infers: bool = False) -> Profile:
    """A model's `own` network will do if it was counted from these rows, on bins, with learned
    arcs. Otherwise a TAN is fitted to a sample, or counted from all rows if the model `infers`
    by it, or if they have weights, since a heavy one must not be missed."""
    counts_all = bool(data.weights) or (infers and len(data) > MOST_ROWS)
    return _shared_profile(data, counts_all) if own is None else _profile(data, own, counts_all)


@per_dataset
def _shared_profile(data: Dataset, counts_all: bool) -> Profile:
    return _profile(data, None, counts_all)


def _profile(data: Dataset, own: Network | None, counts_all: bool) -> Profile:
    bins = int(np.clip(len(data) // ROWS_PER_BIN, 2, MOST_BINS))

    def deciles(hist: Histogram) -> Floats:
        return quantile_cuts(hist, np.arange(1, bins) / bins)

    rows = sample_rows(len(data), MOST_ROWS)
    if own is None or counts_all:
        counted = data if counts_all or len(data) <= MOST_ROWS else data.take(rows)
        encoded = encode_with(counted, deciles)
        sample = encoded.take(rows) if counts_all else encoded
        # Plain likelihood always links a column to its copy; smoothing weakens spurious arcs.
        structure = tree_structure(Scorer(sample, "likelihood"))
        structure = {node: parents for node, parents in structure.items() if encoded.sizes[node]}
        network = fit_network(encoded, structure, "auto", counted)
        implied = find_implications(encoded if data.weights else sample)
        return Profile(network, round(counted.class_totals.sum()), implied=implied)
    histograms = {}
    for node, column in enumerate(data.cases.columns):
        if isinstance(column, Numbers):
            hist = histogram_of(data, node)
            cuts = deciles(hist)
            starts = np.append(0, hist.boundaries.searchsorted(cuts) + 1)
            counts = np.add.reduceat(hist.counts.sum(axis=1), starts)
            blanks = len(data) - counts.sum()
            variable = Bins(column.name, tuple(cuts.tolist()), clock=column.clock)
            histograms[node] = variable, np.append(counts, blanks)
    implied = find_implications(encode(own.variables, data.cases.take(rows), own.n_classes))
    return Profile(own, len(data), histograms, implied=implied)
