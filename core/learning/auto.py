"""The best single network for a table, chosen on inner folds of the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import log_softmax

from ..arrays import Floats, Ints
from ..data.cuts import fine_cuts
from ..data.dataset import Dataset, per_dataset
from ..data.encoded import Encoded, encode_continuous
from ..data.variables import Continuous
from ..model.family import Family
from ..model.fitted import FittedModel, Provenance
from ..model.network import Network
from ..model.terms import TermFamily
from .additive import Additive, encode_weighted
from .augmented import sampled_information
from .learner import Learner, width_notes
from .parameters import fit_families
from .stacking import InnerFold, inner_folds, stack
from .weights import MAX_WEIGHTED_COLUMNS, Weighted, weigh

# Arcs must cut the held-out loss by this share, by this many nats a row, and by this many standard
# errors of the gain.
MARGIN, LEAST_GAIN, STANDARD_ERRORS = 0.01, 0.005, 1.0
HOPELESS_ERRORS = 2.0
# A parent, or a whole column, that typically moves the log odds by less is dropped.
NEGLIGIBLE = 0.04
# A regression can afford more parents than a table can.
TABLE_PARENTS, REGRESSION_PARENTS = 4, 8
# Terms whose variances add up to more make a near-exact rule, which a missing column would mislead.
SHARP_VARIANCE = 16.0


@dataclass(frozen=True)
class Candidate:
    learn: Callable[[Dataset], Network]
    is_counted: bool  # its weights then need scaling; fitted terms come calibrated
    numbers: str = "numbers in bins"


class AutoLearner(Learner):
    _draws_rows = True

    def _fit(self, data: Dataset) -> FittedModel:
        seed = self.random_state
        whole = Additive.of(data, None, seed)

        @per_dataset
        def additive(rows: Dataset) -> Additive:
            return whole if rows is data else Additive.of(rows, whole.fit.factor, seed)

        def fitted(rows: Dataset, linked: bool) -> Network:
            terms = whole.rescaled() if rows is data else additive(rows)
            return (terms.with_arcs() if linked else terms).readable(NEGLIGIBLE).network()

        def counted(rows: Dataset, binned: bool) -> Network:
            nodes = [*additive(rows).strongest(), *(text.node for text in additive(rows).texts)]
            return _weighted_kdb(rows, np.sort(nodes), binned, seed, rough=rows is not data)

        candidates = [Candidate(partial(fitted, linked=False), False)]
        if len(data.schema.fields) > 1:
            candidates.append(Candidate(partial(fitted, linked=True), False))
            candidates.append(Candidate(partial(counted, binned=True), True))
        if data.has_numbers:
            curves = "numbers as bell curves that follow their parents"
            candidates.append(Candidate(partial(counted, binned=False), True, curves))
        best, scale = _choose(candidates, inner_folds(data, seed), data.class_shares)
        network = best.learn(data)
        families = (
            replace(family, weights=scale * family.weights)
            for family in network.families
            if family.weights is not None and scale > 0
        )
        network = replace(network, families=tuple(families))
        notes = width_notes(data, MAX_WEIGHTED_COLUMNS, "Auto chose among")
        description = _describe(network, best, data.has_numbers)
        provenance = Provenance(description=description, notes=notes)
        terms = (family for family in network.families if isinstance(family, TermFamily))
        is_sharp = sum(family.variance for family in terms) > SHARP_VARIANCE
        return FittedModel.of(
            data, networks=(network,), provenance=provenance, tempered=is_sharp, infers=True
        )


def _choose(
    candidates: list[Candidate], folds: list[InnerFold], prior: Floats
) -> tuple[Candidate, float]:
    """The last that clearly beats the best before it, and the factor on its weights."""
    chosen, least = (candidates[0], 1.0), np.empty(0)
    for candidate in candidates if folds else ():
        held_out, y = np.empty((0, len(prior))), np.empty(0, np.int64)
        for fold in folds:
            own = fold.log_likelihood(candidate.learn(fold.training).score, len(prior))
            held_out, y, scale = np.vstack([held_out, own]), np.append(y, fold.y), 1.0
            if candidate.is_counted:
                scale = float(stack(held_out[None], y, prior, np.ones(1), False).weights[0])
            losses = -log_softmax(scale * held_out + np.log(prior), axis=1)[np.arange(len(y)), y]
            if len(least) and _is_hopeless(losses, least[: len(y)]):
                break
        else:
            if not len(least) or _clearly_less(losses, least):
                chosen, least = (candidate, scale), losses
        if least.mean() <= LEAST_GAIN:
            break
    return chosen


def _gain(losses: Floats, others: Floats) -> tuple[float, float, float]:
    """The mean gain over `others`, its standard error, and the least gain that is worth having."""
    gains = others - losses
    return gains.mean(), gains.std() / np.sqrt(len(gains)), max(MARGIN * others.mean(), LEAST_GAIN)


def _clearly_less(losses: Floats, others: Floats) -> bool:
    gain, error, needed = _gain(losses, others)
    return gain > max(needed, STANDARD_ERRORS * error)


def _is_hopeless(losses: Floats, others: Floats) -> bool:
    """Whether it is behind, or so far short of the margin that more folds will hardly lift it."""
    gain, error, needed = _gain(losses, others)
    return gain <= max(0, needed - HOPELESS_ERRORS * error)


def _weighted_kdb(data: Dataset, nodes: Ints, binned: bool, seed: int, rough: bool) -> Network:
    """A KDB network, weighted for prediction, less the parents and columns that earn no weight."""
    encoded = (
        encode_weighted(data, fine_cuts) if binned else encode_continuous(data, Continuous.clipped)
    )
    information = sampled_information(encoded, nodes)
    structure = information.structure(REGRESSION_PARENTS, encoded.target)
    for node, parents in structure.items():
        if not isinstance(encoded.variables[node], Continuous):
            structure[node] = parents[: 1 + (TABLE_PARENTS if binned else 2)]
    encoded, groups = encoded.drawn(data.groups, seed)
    families = fit_families(encoded, structure)
    weighted = weigh(families, encoded, groups, seed, signed=False, rough=rough)
    pruned = [_pruned(item, encoded) for item in weighted]
    # A column that says nothing alone keeps its table if another column depends on it.
    needed = {item.family.node for item in weighted if item.effects.max() >= NEGLIGIBLE}
    needed |= {parent for family in pruned for parent in family.parents}
    kept = tuple(family for family in pruned if family.node in needed)
    return Network(encoded.variables, kept, encoded.n_classes)


def _pruned(item: Weighted, encoded: Encoded) -> Family:
    """The family without the last parents, as far as they are negligible."""
    levels = int(np.flatnonzero(item.effects >= NEGLIGIBLE).max(initial=0)) + 1
    return item.family if levels == len(item.effects) else item.family.truncated(encoded, levels)


def _describe(network: Network, chosen: Candidate, has_numbers: bool) -> str:
    if not network.families:
        return "Auto found no column that predicts held-out rows, so it gives the class shares."
    arcs = sum(len(family.parents) for family in network.families)
    links = f"{arcs} {'arc' if arcs == 1 else 'arcs'}"
    kind = f"a network with {links} between columns" if arcs else "naive Bayes"
    numbers = f", with {chosen.numbers}" if has_numbers else ""
    columns = f"{len(network.families)} of {len(network.variables)} columns"
    return f"Auto chose {kind}, on {columns}{numbers}, weighted so that nothing counts twice."
