"""Sufficient statistics: what a model keeps of its rows, in a form that adds up.

Updating, large files and clusters all `count` parts of a table under one model's bins and arcs,
add the parts, and turn the sum into a model with `with_statistics`.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, whole_if_possible
from ..data.cells import UNUSED
from ..data.dataset import Cases
from ..data.variables import Variable
from ..errors import InputError
from ..reading.wording import quoted
from .counted import CountFamily
from .fitted import FittedModel
from .gaussian import GaussianFamily
from .network import Network
from .network_counts import NetworkCounts
from .profile import Profile, state_counts
from .widening import Classes, class_order, state_map, with_classes
from .words import WordFamily


@dataclass(frozen=True, repr=False, eq=False)
class Statistics:
    """Those that were counted under one model can be added, in any order."""

    classes: Classes
    class_counts: Floats
    networks: tuple[NetworkCounts, ...]  # one for each distinct set of variables
    profile: NetworkCounts | None  # unless it is the first network, or there is none
    histograms: dict[int, Floats]
    profile_rows: float  # those that it rests on, where a sample stands for the rest

    def __add__(self, other: "Statistics") -> "Statistics":
        classes, places = with_classes(self.classes, list(other.classes))
        ours = self.with_classes(classes, np.arange(len(self.classes)))
        theirs = other.with_classes(classes, places)
        return Statistics(
            classes,
            ours.class_counts + theirs.class_counts,
            tuple(a + b for a, b in zip(ours.networks, theirs.networks, strict=True)),
            ours.profile + theirs.profile if ours.profile and theirs.profile else None,
            {node: counts + other.histograms[node] for node, counts in self.histograms.items()},
            self.profile_rows + other.profile_rows,
        )

    def with_classes(self, classes: Classes, places: Ints) -> "Statistics":
        """With each class moved to its place among `classes`."""

        def moved(counts: NetworkCounts) -> NetworkCounts:
            return counts.recoded(counts.variables, places, len(classes))

        return replace(
            self,
            classes=classes,
            class_counts=np.bincount(places, self.class_counts, len(classes)).astype(np.float64),
            networks=tuple(map(moved, self.networks)),
            profile=self.profile and moved(self.profile),
        )


def is_counted(model: FittedModel) -> bool:
    """Whether counts are all that it has learned besides its bins and arcs."""
    families = [family for network in model.networks for family in network.families]
    kinds = CountFamily, GaussianFamily, WordFamily
    return model.is_plain and all(isinstance(family, kinds) for family in families)


def count(
    model: FittedModel,
    cases: Cases,
    y: Ints,
    weights: Floats | None = None,
    classes: Classes | None = None,
) -> Statistics:
    """The statistics of some rows, under the model's bins and arcs.

    `y` has positions in `classes`, which are the model's unless given, and -1 for a row to pass
    over. A row counts as often as its weight says. If the model `is_counted`, new labels, words
    and classes are counted apart. Otherwise they are read as in predicting.
    """
    used = y >= 0 if weights is None else (y >= 0) & (weights > 0)
    if not used.all():
        rows = np.flatnonzero(used)
        cases, y, weights = cases.take(rows), y[rows], None if weights is None else weights[rows]
    weights = None if weights is None else np.asarray(weights, np.float64)
    if classes is None:
        classes = model.classes
    else:
        present = np.bincount(y, minlength=len(classes)) > 0
        classes, places = with_classes(model.classes, list(classes[present]))
        y = places[np.cumsum(present)[y] - 1]
    profile, given = model.profile, (cases, y, len(classes), weights, is_counted(model))
    pairs = {(node, other, UNUSED) for node, _, other in profile.implied}
    networks = tuple(
        NetworkCounts.count(group, *given, () if at or _has_own_profile(model) else pairs)
        for at, group in enumerate(_groups(model).values())
    )
    own = NetworkCounts.count([profile.network], *given, pairs) if _has_own_profile(model) else None
    histograms: dict[int, Floats] = {
        node: state_counts(bins, cases.columns[node], weights).astype(np.float64)
        for node, (bins, _) in profile.histograms.items()
    }
    class_counts = np.bincount(y, weights, len(classes)).astype(np.float64)
    return Statistics(classes, class_counts, networks, own, histograms, class_counts.sum())


def statistics_of(model: FittedModel) -> Statistics:
    """Those of the rows that the model has learned from."""
    profile, class_counts = model.profile, model.class_counts.astype(np.float64)
    networks = tuple(NetworkCounts.of(group, class_counts) for group in _groups(model).values())
    own, rows = None, class_counts.sum()
    if _has_own_profile(model):
        own = NetworkCounts.of([profile.network], class_counts)
        rows = profile.n_rows or max((n.sum() for _, n in own.cells.values()), default=rows)
        own = own.scaled(class_counts.sum() / rows)
    histograms = {node: 1.0 * counts for node, (_, counts) in profile.histograms.items()}
    return Statistics(model.classes, class_counts, networks, own, histograms, rows)


def with_statistics(model: FittedModel, statistics: Statistics) -> FittedModel:
    """The model with these statistics in place of its own.

    Rare labels are pooled, and smoothing is chosen, as in a fit. Weights, fitted terms and a prior
    that was chosen stay as they are.
    """
    classes = statistics.classes
    if len(classes) > len(model.classes):
        order = class_order(model.classes, classes)
        statistics = statistics.with_classes(classes[order], np.argsort(order))
    prior = _chosen_prior(model, classes)
    classes, class_counts = statistics.classes, statistics.class_counts
    if not class_counts.all():
        raise InputError(f"No row has the class {quoted(classes[class_counts.argmin()])}.")

    def kept(counts: NetworkCounts) -> NetworkCounts:
        variables = counts.kept_variables(model.schema.fields)
        return counts.recoded(variables, np.arange(len(classes)), len(classes))

    counted = dict(zip(_groups(model), map(kept, statistics.networks), strict=True))
    networks = tuple(counted[each.variables].fitted(each, class_counts) for each in model.networks)
    profile = model.profile
    if statistics.profile:
        own = kept(statistics.profile).scaled(statistics.profile_rows / class_counts.sum())
        profile = _profile(profile, own.fitted(profile.network, class_counts), own, statistics)
    elif profile.network is model.networks[0]:
        profile = _profile(profile, networks[0], counted[model.variables], statistics)
    updated = replace(
        model,
        classes=classes,
        class_counts=whole_if_possible(class_counts),
        prior=class_counts / class_counts.sum(),
        class_marginal=None,
        networks=networks,
        profile=profile,
    )
    return updated if prior is None else updated.with_prior(prior)


def _groups(model: FittedModel) -> dict[tuple[Variable, ...], list[Network]]:
    groups: dict[tuple[Variable, ...], list[Network]] = {}
    for network in model.networks:
        groups.setdefault(network.variables, []).append(network)
    return groups


def _has_own_profile(model: FittedModel) -> bool:
    network = model.profile.network
    return bool(network.variables) and network is not model.networks[0]


def _chosen_prior(model: FittedModel, classes: Classes) -> Floats | None:
    """None where the prior is the classes' frequencies. `classes` begin with the model's."""
    settings, new = model.provenance.settings, classes[len(model.classes) :]
    is_chosen = settings.get("priors") is not None
    is_balanced = settings.get("balance", "none") not in (None, "none")
    if len(new) and (is_chosen or not is_counted(model)):
        what = "chosen priors" if is_chosen else "fitted terms"
        raise InputError(
            f"The class {quoted(new[0])} is new, and the model's {what} have no place for it. "
            "Fit the model anew, on rows of every class."
        )
    if len(new):
        return np.full(len(classes), 1 / len(classes)) if is_balanced else None
    is_own = np.allclose(model.prior, model.empirical_prior, 1e-9, 0)
    return model.prior if is_chosen or is_balanced or not is_own else None


def _profile(
    old: Profile, network: Network, counts: NetworkCounts, statistics: Statistics
) -> Profile:
    histograms = {
        node: (bins, whole_if_possible(statistics.histograms[node]))
        for node, (bins, _) in old.histograms.items()
    }
    implied = []
    for node, old_state, other in old.implied:
        state = int(state_map(counts.known[node], counts.variables[node])[old_state])
        cells = counts.cells.get((node, other, UNUSED), (np.empty((3, 0)),))[0]
        if np.count_nonzero(cells[0] == state) <= 1:
            implied.append((node, state, other))
    n_rows = round(statistics.profile_rows)
    return Profile(network, n_rows, histograms, None, tuple(implied), old.redundancy)
