"""A fitted Bayesian classifier: one immutable value, which holds no training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import networkx as nx
import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Ints
from ..data.dataset import Cases
from ..data.encoded import Encoded, encode
from ..data.labels import label_text, match
from ..data.variables import UNKNOWN, Bins, Categories, Discrete, Variable
from ..errors import InputError
from ..interrupt import checkpoint
from ..parallel import one_blas_thread, run_tasks
from .boosted import BoostedNetwork
from .discrete import TableFamily
from .importance import measure_importance
from .network import Network, network_graph
from .predictor import Predictor
from .profile import Profile
from .steps import sum_by_step
from .tables import ALL_ROWS, NodeTable
from .terms import TermFamily

MAX_EXCESS = 500.0  # of a logarithm: its exponential is still far from overflowing
# From so many rows, an ensemble that may use every core scores its networks side by side.
THREADED_ROWS = 500


@dataclass(frozen=True)
class Provenance:
    """How a model was learned."""

    estimator: str = ""  # the name of its class
    settings: Mapping[str, Any] = field(default_factory=dict)
    description: str | None = None
    notes: tuple[str, ...] = ()
    structure_score: float | None = None
    moves: tuple[tuple[str, str, str, float], ...] | None = None  # kind, parent, child and gain
    holds_rare_values: bool = False  # as a model of format version 1 does
    sampling_weights: bool = False  # then its counts add up to an effective sample size


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class FittedModel(Predictor):
    """`rule` combines the networks: a "product" adds their log likelihoods, each times its weight,
    and a "mixture" averages their likelihoods."""

    networks: tuple[Network, ...]
    weights: tuple[float, ...] = (1.0,)
    rule: Literal["product", "mixture"] = "product"
    # Added to each class's log likelihood, in proportion to the share of the columns known.
    offsets: Floats | None = None
    # What a class with parents has with nothing known, where a chosen prior takes its place.
    class_marginal: Floats | None = None
    # Whether fitted terms are toned down for a row that lacks some columns.
    tempered: bool = False
    # Whether the profile's network answers for the part of a row that is not known.
    infers: bool = False
    provenance: Provenance = field(default_factory=Provenance)
    profile: Profile = field(default_factory=Profile)  # left empty for the models of folds

    def __post_init__(self) -> None:
        object.__setattr__(self, "variables", self.networks[0].variables)

    @property
    def class_index(self) -> pd.Index:
        return pd.Index(self.classes, name=self.schema.target)

    @property
    def node_names(self) -> list[str]:
        return [*(variable.name for variable in self.variables), self.schema.target]

    @property
    def learned_prior(self) -> Floats:
        """What the networks give with nothing known, whatever prior was chosen."""
        return self.empirical_prior if self.class_marginal is None else self.class_marginal

    @property
    def is_plain(self) -> bool:
        """Whether it is one joint distribution: a network without weights, or a mixture of such."""
        is_weighted = self.offsets is not None or any(each.weighted for each in self.networks)
        is_one = self.rule == "mixture" or self.weights == (1.0,)
        return is_one and not is_weighted and bool(self.networks[0].families)

    @cached_property
    def unused_marginals(self) -> dict[int, tuple[Discrete, Floats]]:
        """For the columns that the first network leaves out, their distribution in training."""
        unused = set(range(len(self.variables))) - {each.node for each in self.networks[0].families}
        return {
            node: (variable, counts[:-1] / max(counts[:-1].sum(), 1))
            for node, (variable, counts) in (self.profile.marginals() if unused else {}).items()
            if node in unused
        }

    @cached_property
    def shown_variables(self) -> tuple[Variable, ...]:
        """Each column with the states that beliefs are given over."""
        unused = self.unused_marginals
        return tuple(unused[at][0] if at in unused else v for at, v in enumerate(self.variables))

    def with_prior(self, prior: Floats) -> Self:
        if all(family.node < len(self.variables) for family in self.networks[0].families):
            return replace(self, prior=prior)
        own = replace(self, prior=self.empirical_prior, class_marginal=None)
        marginal = own.proba(self.schema.read(pd.DataFrame(index=[0])))[0].clip(min=1e-300)
        return replace(self, prior=prior, class_marginal=marginal)

    def proba_by_step(self, cases: Cases, turns: Ints, log: bool = False) -> Floats:
        """(columns + 1, rows, classes), as `steps` describes. It ends at `proba`."""
        with one_blas_thread, np.errstate(all="ignore"):
            scores = self.log_likelihood(cases, turns)
        return self._normalised(scores.reshape(-1, len(self.classes)), log)[0].reshape(scores.shape)

    def log_likelihood(self, cases: Cases, turns: Ints | None = None) -> Floats:
        """With `turns`, it has a first axis for the steps. All of a row's steps lean on the profile
        as far as its last one does."""
        total, share = self._combined(cases, turns), self.inferred_share(cases)
        if len(rows := np.flatnonzero(share)):
            own = turns if turns is None or turns.shape[1] == 1 else turns[:, rows]
            inferred = self._inferred(cases.take(rows), own)
            total[..., rows, :] += share[rows, None] * (inferred - total[..., rows, :])
        return total

    @cached_property
    def inferred_nodes(self) -> list[int]:
        """The columns that fitted terms and weights count on. Texts, and columns whose blanks are
        ignored, were not known in some training rows too."""
        used = {family.node for network in self.networks for family in network.families}
        fields = enumerate(self.schema.fields) if self.infers else ()
        return [at for at, f in fields if at in used and f.role != "text" and not f.ignore_blanks]

    def unknown_cells(self, cases: Cases) -> dict[int, Flags]:
        """For each of the `inferred_nodes` that some row lacks, the rows that lack it."""
        found = {}
        for node in self.inferred_nodes:
            if isinstance(variable := self.variables[node], Bins):
                variable = replace(variable, cuts=())  # the bin does not matter
            cells = variable.encode(cases.columns[node])
            if (unknown := cells == UNKNOWN if cells.dtype == np.uint16 else np.isnan(cells)).any():
                found[node] = unknown
        return found

    def inferred_share(self, cases: Cases) -> Floats:
        """For each row, the weight of the profile's network in its answer."""
        if not (self.profile.network.families and (unknown := self.unknown_cells(cases))):
            return np.zeros(cases.n_rows)
        return np.asarray(self._influence[list(unknown)] @ np.array(list(unknown.values())))

    @cached_property
    def _influence(self) -> Floats:
        """Each column's share of the model: by the spread of its fitted term, which is at hand, or
        in a counted network by its importance."""
        spreads = [self._hidden_variances.get(node, 0.0) for node in range(len(self.variables))]
        amounts = np.sqrt(spreads) if any(spreads) else self.importance
        return np.asarray(amounts / (amounts.sum() or 1))

    def _inferred(self, cases: Cases, turns: Ints | None) -> Floats:
        """By the profile's network, which sums out what is not known, and the model's own texts."""

        def by(network: Network) -> Floats:
            alone = replace(self, networks=(network,), weights=(1.0,), offsets=None)
            return alone._combined(cases, turns)

        inferred, first = (
            by(self.profile.network) * self.profile.trust(cases)[:, None],
            self.networks[0],
        )
        texts = tuple(family for family in first.families if family.kind == "words")
        return inferred + by(replace(first, families=texts)) if texts else inferred

    def _combined(self, cases: Cases, turns: Ints | None) -> Floats:
        steps = () if turns is None else (len(turns) + 1,)
        total = np.zeros((*steps, cases.n_rows, len(self.classes)))
        peak = np.full_like(total, -1e300) if self.rule == "mixture" else None
        encodings = [encode(self.variables, cases, len(self.classes))]
        for network in self.networks[1:]:
            is_same = network.variables == encodings[-1].variables
            encodings.append(
                encodings[-1] if is_same else encode(network.variables, cases, network.n_classes)
            )

        def score(at: int) -> Floats:
            checkpoint()
            network, encoded = self.networks[at], encodings[at]
            with np.errstate(all="ignore"):
                if turns is None:
                    own = network.log_likelihood(encoded)
                else:
                    own = network.log_likelihood_by_step(cases, encoded, turns)
            if self.tempered and _is_fitted(network):
                own *= self._tempering(encoded, turns)[..., None]
            return own

        places = range(len(self.networks))
        is_threaded = self.provenance.settings.get("n_jobs") == -1 and cases.n_rows >= THREADED_ROWS
        scores = run_tasks(score, places) if is_threaded else map(score, places)
        for own, weight in zip(scores, self.weights, strict=True):
            if peak is None:
                total += weight * own
            else:
                # A running sum of probabilities, in units that change only to avoid an overflow.
                excess = own - peak
                if (excess > MAX_EXCESS).any():
                    peak, before = np.where(excess > MAX_EXCESS, own, peak), peak
                    total, excess = total * np.exp(before - peak), own - peak
                total += np.multiply(np.exp(excess, out=excess), weight, out=excess)
        if peak is not None:
            total = peak + np.log(total)
        if self.offsets is not None:
            known = encodings[-1].known()
            n_known = known.sum(axis=0) if turns is None else sum_by_step(known * 1.0, turns)
            total += (n_known / len(known))[..., None] * self.offsets
        if self.class_marginal is not None:
            total += np.log(self.empirical_prior / self.class_marginal)
        return total

    @cached_property
    def _hidden_variances(self) -> dict[int, float]:
        """What each column would add to the log odds, by its fitted term."""
        families = (family for network in self.networks for family in network.families)
        return {each.node: each.variance for each in families if isinstance(each, TermFamily)}

    def _tempering(self, encoded: Encoded, turns: Ints | None) -> Floats:
        """Fitted terms count on each other, so with some not known the rest are too sure. This is
        the probit approximation to a logistic curve's mean over a normal spread."""
        variance = np.zeros(encoded.n_rows)
        for node, own in self._hidden_variances.items():
            if encoded.has_unknown[node]:
                variance += own * (encoded.codes[node] == UNKNOWN)
        if turns is not None:
            each = np.array([self._hidden_variances.get(node, 0.0) for node in range(len(turns))])
            told = sum_by_step(each[:, None] * encoded.known(), turns)
            variance = variance + (told[-1] - told)
        return 1 / np.sqrt(1 + np.pi / 8 * variance)

    @cached_property
    def graph(self) -> nx.DiGraph:
        return network_graph(self.networks, self.schema.target)

    @cached_property
    def importance(self) -> Floats:
        """For each column, the mean probability that it moves on becoming known."""
        if self.profile.importance is not None:
            return self.profile.importance
        own = replace(self, infers=False)
        return measure_importance(own, self.profile.network, self.networks, own.proba_by_step)

    def plain_network(self) -> Network:
        """The first network's tables in full and unweighted, with the class as an ordinary node."""
        target = len(self.variables)
        families = {target: TableFamily.of(target, (), self.prior)}
        for family in self.networks[0].discrete_families:
            families[family.node] = family.as_plain_node(target)
        classes = Categories(self.schema.target, tuple(map(label_text, self.classes)))
        return Network((*self.variables, classes), tuple(families.values()))

    def table(self, name: str, network: int = 0) -> NodeTable:
        target, unused, name = self.schema.target, self.schema.unused, str(name)
        names = self.node_names
        if name in unused or (at := match([name], names)[0]) < 0:
            why = f" ({unused[name]})" if name in unused else ""
            raise InputError(f"The model does not use a column “{name}”{why}.")
        chosen = self.networks[network]
        if names[at] != target or any(family.node == at for family in chosen.families):
            return chosen.table(names[at], self.class_index)
        values = pd.DataFrame([self.prior], ALL_ROWS, self.class_index)
        counts = pd.DataFrame([self.class_counts], ALL_ROWS, self.class_index)
        return NodeTable(target, "discrete", (), values, counts)


def _is_fitted(network: Network) -> bool:
    has_terms = any(isinstance(family, TermFamily) for family in network.families)
    return has_terms or isinstance(network, BoostedNetwork)


def fitted_model(model: object, verb: str) -> FittedModel:
    """The value inside a Bayesian estimator, or that value itself."""
    if isinstance(found := getattr(model, "model_", model), FittedModel):
        return found
    if hasattr(model, "explain"):
        raise InputError(f"The model cannot be {verb} before it is fitted.")
    raise InputError(f"Only a Bayesian model can be {verb}, not a {type(model).__name__}.")
