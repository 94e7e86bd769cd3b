"""How sure a case's probabilities are, by the delta method on each class's log odds.

Each row of a table has a Dirichlet posterior, and the slope of a log likelihood in the logarithm
of a cell is that cell's posterior, which the junction tree gives for all cells at once.

Van Allen, Singh, Greiner and Hooper (2008), "Quantifying the uncertainty of a belief net
response: Bayesian error-bars for belief net inference".
"""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp, ndtri, softmax

from ..arrays import Floats
from ..data.encoded import Encoded, encode
from ..data.variables import UNKNOWN
from ..errors import InputError, InputWarning
from ..model.counted import CountFamily
from ..model.discrete import TableFamily
from ..model.fitted import FittedModel
from ..model.junction_tree import TooDenseError, propagate, table_cells
from ..model.network import Network
from .case import Case, case_notes, read_case

Z = float(ndtri(0.975))
JEFFREYS = 0.5  # the pseudo-count for a table without smoothing, whose zeros are not certain


def interval(model: FittedModel, case: Case) -> pd.DataFrame:
    if any(isinstance(family, TableFamily) for family in model.networks[0].families):
        raise InputError(
            "This network was given as probabilities, with no counts to tell how sure they are. "
            "Fit a model to rows to get an interval."
        )
    cases = read_case(model, case)
    (proba,), problems = model.answer(cases)
    for note in case_notes(problems):
        warnings.warn(note, InputWarning, stacklevel=3)
    model = _smoothed(model)
    logs = model.proba(cases, log=True)[0].clip(min=-1e300)
    own = np.eye(len(logs), dtype=bool)
    others = np.where(own, -np.inf, logs)
    # (classes, classes): of each class's log odds, in each class's log likelihood.
    slopes = own - softmax(others, axis=1)
    encodings = [encode(network.variables, cases, len(logs)) for network in model.networks]
    pairs = list(zip(model.networks, encodings, strict=True))
    shares = np.array(model.weights)[:, None]
    if model.rule == "mixture":
        likelihoods = np.concatenate([network.log_likelihood(row) for network, row in pairs])
        shares = softmax(likelihoods.clip(min=-1e300) + np.log(shares), axis=0)
    if inferred := model.inferred_share(cases)[0]:
        tree = model.profile.network
        pairs.append((tree, encode(tree.variables, cases, len(logs))))
        shares = np.vstack([shares * (1 - inferred), inferred * model.profile.trust(cases)])
    # Networks counted from the same rows err together, so their deviations add, not their squares.
    deviation = sum(
        np.sqrt(_variance(network, row, slopes * share))
        for (network, row), share in zip(pairs, shares, strict=True)
    )
    variance = np.square(deviation)
    has_table = any(family.node == len(model.variables) for family in model.networks[0].families)
    if not has_table and np.allclose(model.prior, model.empirical_prior):
        variance += slopes**2 @ (1 / model.class_counts)
    centre, reach = logs - logsumexp(others, axis=1), Z * np.sqrt(variance)
    ends = {"low": np.fmin(expit(centre - reach), proba)}
    ends["high"] = np.fmax(expit(centre + reach), proba)
    found = pd.DataFrame({"probability": proba, **ends}, model.class_index)
    found.attrs["note"] = _note(model)
    return found


def _note(model: FittedModel) -> str:
    if model.is_plain:
        return "The 95% interval takes the bins and arcs as given."
    fixed = "bins, arcs and weights"
    if any(not network.families for network in model.networks[1:]):
        fixed = "bins, arcs, weights, joint densities and boosted tables"
    return f"The 95% interval takes the {fixed} as given, so the full doubt is somewhat wider."


def _smoothed(model: FittedModel) -> FittedModel:
    def is_bare(family: object) -> bool:
        if not isinstance(family, CountFamily):
            return False
        return not (family.pseudo_count or family.prior_strength.any())

    def smoothed(network: Network) -> Network:
        families = (
            replace(each, pseudo_count=JEFFREYS) if isinstance(each, CountFamily) else each
            for each in network.families
        )
        return replace(network, families=tuple(families))

    if not any(map(is_bare, model.networks[0].families)):
        return model
    return replace(model, networks=tuple(map(smoothed, model.networks)))


def _variance(network: Network, encoded: Encoded, slopes: Floats) -> Floats:
    """Of each class's log odds, from one network's parameters."""
    variance, posteriors = np.zeros(len(slopes)), _cell_posteriors(network, encoded)
    for family in network.families:
        if isinstance(family, CountFamily) and family.node in posteriors:
            variance += _summed_variance(family, posteriors[family.node], slopes)
        elif isinstance(family, CountFamily) and family.is_class:
            cells = encoded.codes[[*family.parents, -1]]
            proba, dispersion = (part[-1, 0] for part in family.dispersion(cells))
            variance += (slopes**2 @ (1 / proba) - slopes.sum(axis=1) ** 2) * dispersion[0]
        elif family.given_class:
            variance += slopes**2 @ family.log_variance(encoded)
    return np.maximum(variance, 0.0)


def _cell_posteriors(network: Network, encoded: Encoded) -> dict[int, Floats]:
    """(cells, classes) for each family that the answer sums over. Where the answer backs off
    instead, there are none."""
    found: dict[int, Floats] = {}
    unknown = encoded.codes[:, 0] == UNKNOWN
    families = network.discrete_families
    if not network.weighted and any(unknown[list(each.parents)].any() for each in families):
        with suppress(TooDenseError):
            tree = network.junction_tree
            cells = propagate(tree, encoded.codes, prune=True).cells
            for family in families:
                start = tree.offsets[family.node]
                own = cells[start : start + table_cells(family, network.n_classes)]
                if start >= 0 and unknown[[*family.parents, family.node]].any() and own.max() > 0:
                    found[family.node] = own.reshape(-1, network.n_classes)
    return found


def _summed_variance(family: CountFamily, posterior: Floats, slopes: Floats) -> Floats:
    n_states = int(family.sizes[-2])
    posterior = posterior.reshape(-1, n_states, len(slopes))
    reached = np.flatnonzero(posterior.any(axis=(1, 2)))
    posterior, cells = posterior[reached], family.cells_in(family.contexts[:, reached])
    proba, dispersion = (
        part[-1].reshape(len(reached), n_states, -1) for part in family.dispersion(cells)
    )

    def spread(gradient: Floats) -> Floats:
        """Of a sum over each row's log probabilities, with these factors."""
        rows = (gradient**2 / proba).sum(axis=1) - gradient.sum(axis=1) ** 2
        return np.asarray((rows * dispersion[:, 0]).sum(axis=0))

    if family.given_class:
        return slopes**2 @ spread(posterior)
    if family.is_class:
        posterior, proba, weights = posterior[:, 0], proba[:, 0], dispersion[:, 0, 0]
        rows = (posterior**2 / proba) @ (slopes**2).T - (posterior @ slopes.T) ** 2
        return np.asarray(weights @ rows)
    return spread(posterior @ slopes.T)
