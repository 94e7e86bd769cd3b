"""Many networks, stacked.

The randomised KDB members are after Zhang, Petitjean and Buntine (2020), "Bayesian network
classifiers using ensembles and smoothing".
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..data.cuts import random_cuts
from ..data.dataset import Dataset, per_dataset
from ..data.encoded import encode_continuous
from ..data.variables import Continuous, Words
from ..model.fitted import FittedModel, Provenance
from ..model.full import fit_full_network
from ..model.network import Network
from ..parallel import run_tasks
from ..seeds import seeded
from .additive import Additive, encode_weighted, weighted_columns
from .augmented import MutualInformation, sampled_information
from .boosting import boost_until_no_gain, fit_boosted
from .learner import Learner, width_notes
from .parameters import fit_families
from .profile import make_profile
from .stacking import InnerFold, inner_folds, stack
from .weights import MAX_WEIGHTED_COLUMNS, weigh

PARENTS = 5
JITTER = 0.5  # of the logarithm of each dependence
MAX_MEMBERS = 500
# What each kind is expected to count: the KDB members together, the straight and the curved full
# network, the fitted terms and the boosted tables.
EXPECTED_WEIGHTS = np.array([0.3, 0.1, 0.1, 0.3, 0.3])
MORE_TABLES = 1.2  # all rows bear this many times the boosted tables of an inner fold
LIGHT_CELLS = 25_000  # rows times columns times classes, below which threads do not pay

HeldOut = list[Floats]  # for each inner fold, its rows' log likelihood


@dataclass(repr=False, eq=False)
class EnsembleLearner(Learner):
    """Fits the networks, and weights each kind on inner folds.

    Parameters
    ----------
    members : int, default=3
        How many KDB networks to average, up to 500.
    n_jobs : int or None, default=-1
        How many are fitted at once; -1 uses every core, and None one.
    """

    members: Annotated[int, Field(ge=1, le=MAX_MEMBERS)] = 3
    n_jobs: int | None = -1

    _draws_rows = True

    def _fit(self, data: Dataset) -> FittedModel:
        folds, seed = inner_folds(data, self.random_state), self.random_state
        _information(data)  # once, before the members ask for it together
        tasks: list[Callable[[], Any]]
        tasks = [partial(kind, data, folds, seed) for kind in (_boosted, _terms, _counted_held_out)]
        tasks += [partial(_member, data, (seed, 0, member)) for member in range(self.members)]
        tasks.append(partial(_full, data))
        if self._is_final:  # it is kept for `learn`, and meanwhile fills a core that would idle
            tasks.append(partial(make_profile, data, None, infers=True))
        is_small = len(data) * len(data.schema.fields) * len(data.classes) < LIGHT_CELLS
        done = run_tasks(operator.call, tasks, 1 if self.n_jobs is None else self.n_jobs, is_small)
        (boosted, by_boosted), (terms, by_terms), by_counted = islice(done, 3)
        weights, offsets = EXPECTED_WEIGHTS, None
        if folds:
            y, prior = np.concatenate([fold.y for fold in folds]), data.class_shares
            held_out = np.array([np.concatenate(by) for by in (*by_counted, by_terms, by_boosted)])
            stacked = stack(held_out, y, prior, EXPECTED_WEIGHTS, True)
            weights, offsets = stacked.weights, stacked.offsets
        members, (full, *_) = list(islice(done, self.members)), done
        parts = [(network, weights[0] / len(members)) for network in members]
        for network, weight in zip([*full, terms, boosted], weights[1:], strict=True):
            # The terms also tell how much a column that is not known could hide.
            if network and (weight > 0 or network is terms):
                parts.append((network, weight))
        notes = width_notes(data, MAX_WEIGHTED_COLUMNS, "The ensemble uses")
        return FittedModel.of(
            data,
            networks=tuple(network for network, _ in parts),
            weights=tuple(float(weight) for _, weight in parts),
            offsets=offsets,
            tempered=True,
            infers=True,
            provenance=Provenance(notes=notes),
        )


def _boosted(data: Dataset, folds: list[InnerFold], seed: int) -> tuple[Network | None, HeldOut]:
    held_out, n_tables = [], 0.0
    for fold in folds:
        scores, needed = boost_until_no_gain(fold, seed)
        held_out.append(fold.widened(scores, len(data.classes)))
        n_tables += MORE_TABLES * needed / len(folds)
    return fit_boosted(data, round(n_tables), seed), held_out


def _terms(data: Dataset, folds: list[InnerFold], seed: int) -> tuple[Network | None, HeldOut]:
    whole = Additive.of(data, None, seed).rescaled()
    inner = [Additive.of(fold.training, whole.fit.factor, seed).network() for fold in folds]
    pairs = zip(folds, inner, strict=True)
    return whole.network(), [
        fold.log_likelihood(own.score, len(data.classes)) for fold, own in pairs
    ]


def _counted_held_out(data: Dataset, folds: list[InnerFold], seed: int) -> list[HeldOut]:
    """Of one KDB member, which stands for all, and of the two full networks."""
    kinds: list[HeldOut] = [[], [], []]
    for at, fold in enumerate(folds):
        networks = _member(fold.training, (seed, at + 1, 0)), *_full(fold.training)
        nothing = np.zeros((len(fold.y), n_classes := len(data.classes)))
        for held_out, network in zip(kinds, networks, strict=True):
            held_out.append(fold.log_likelihood(network.score, n_classes) if network else nothing)
    return kinds


@per_dataset
def _information(data: Dataset) -> MutualInformation:
    """Dependence barely changes with the bins, so the members share one measure of it."""
    encoded = encode_weighted(data, partial(random_cuts, generator=seeded(0)))
    return sampled_information(encoded, weighted_columns(data))


def _member(data: Dataset, seed: tuple[int, ...]) -> Network:
    generator, information = seeded(*seed), _information(data)
    encoded = encode_weighted(data, partial(random_cuts, generator=generator))
    # Gumbel noise on the logarithms draws an order in proportion to relevance.
    keys = np.log(information.relevance.clip(1e-9)) + generator.gumbel(size=len(information.nodes))
    jitter = np.exp(JITTER * generator.standard_normal(information.dependence.shape))
    information = replace(information, dependence=information.dependence * jitter)
    structure = information.reordered(np.argsort(-keys)).structure(PARENTS, encoded.target)
    encoded, groups = encoded.drawn(data.groups, sum(seed))
    families = fit_families(encoded, structure)
    weighted = weigh(families, encoded, groups, int(generator.integers(1 << 31)), signed=True)
    return Network(encoded.variables, tuple(item.family for item in weighted), encoded.n_classes)


def _full(data: Dataset) -> list[Network | None]:
    encoded = encode_continuous(data, Continuous.standardised).drawn()[0]
    nodes = _information(data).nodes.tolist()
    nodes = [node for node in nodes if not isinstance(encoded.variables[node], Words)]
    numbers = [node for node in nodes if not encoded.sizes[node]]
    return [
        fit_full_network(encoded, nodes, shared=True),
        fit_full_network(encoded, numbers, shared=False),
    ]
