"""Summing up the training table for a model, so that the model need not keep its rows."""

import numpy as np

from ..arrays import Floats, Ints
from ..data.columns import Numbers
from ..data.cuts import Histogram, quantile_cuts
from ..data.dataset import Dataset, per_dataset
from ..data.encoded import Encoded, encode, encode_with, histogram_of
from ..data.left_out import leave_out
from ..data.variables import Bins
from ..model.implications import find_implications
from ..model.network import Network
from ..model.profile import Profile
from ..model.terms import log_sum
from ..seeds import sample_rows
from .augmented import tree_structure
from .parameters import fit_families, fit_network
from .scores import Scorer

MOST_BINS, ROWS_PER_BIN = 10, 30
MOST_ROWS = 5000
# The factors that are tried on the log likelihood, and on how many rows times classes.
FACTORS = 2.0 ** -np.arange(0, 10, 0.5)
LEFT_OUT_SCORES, FEWEST_LEFT_OUT = 2000, 200


def make_profile(data: Dataset, own: Network | None, infers: bool = False) -> Profile:
    """A model's `own` network will do if it was counted from these rows, on bins, with learned
    arcs. Otherwise a TAN is fitted to a sample, or counted from all rows if the model `infers`
    by it, or if they have weights, since a heavy one must not be missed."""
    return _shared_profile(data, infers) if own is None else _profile(data, own, infers)


@per_dataset
def _shared_profile(data: Dataset, infers: bool) -> Profile:
    return _profile(data, None, infers)


def _profile(data: Dataset, own: Network | None, infers: bool) -> Profile:
    counts_all = infers or bool(data.weights)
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
        redundancy = _redundancy(network, encoded, data.groups) if infers else 0.0
        n_rows = round(counted.class_totals.sum())
        return Profile(network, n_rows, implied=implied, redundancy=redundancy)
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


def _redundancy(network: Network, encoded: Encoded, groups: Ints | None) -> float:
    """With k columns that share one factor, the log likelihood is 1 + redundancy (k - 1) times too
    large. That is measured with all columns, on rows left out."""
    if len(network.families) < 2:
        return 0.0
    families = network.families
    if encoded.weights is not None:  # rows can only be left out of counts of rows
        encoded, groups = encoded.drawn(groups)
        families = tuple(
            fit_families(encoded, {f.node: (encoded.target, *f.parents) for f in families})
        )
    most = max(FEWEST_LEFT_OUT, LEFT_OUT_SCORES // encoded.n_classes)
    left = leave_out(encoded.n_rows, groups, most)
    logs = sum(family.left_out_steps(encoded, left)[1].sum(axis=0) for family in families)
    rows, y = np.arange(len(left.rows)), encoded.codes[-1, left.rows]
    log_prior = np.log(encoded.class_shares + 1e-12)
    scores = FACTORS[:, None, None] * logs + log_prior
    losses = (log_sum(scores, 2)[..., 0] - scores[:, rows, y]).sum(axis=1)
    return float((1 / FACTORS[losses.argmin()] - 1) / (len(families) - 1))
