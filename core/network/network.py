"""A network is a family for each column. A model is a class prior and one or more networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..encoding.dataset import Cases
from ..encoding.encoded import Encoded, encode, node_sizes
from ..encoding.variables import UNKNOWN, Variable
from ..interrupt import checkpoint
from .discrete import DiscreteFamily
from .elimination import Plan, make_plan, sum_out
from .gaussian import GaussianFamily
from .marginals import linked_gaussian_terms
from .words import WordFamily

Family = DiscreteFamily | GaussianFamily | WordFamily

# Rows are scored in blocks of about this many rows times classes, which bounds the memory.
BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Network:
    """Nodes are numbered as the variables are. The class comes last, and has a family of its
    own only where it has parents."""

    variables: tuple[Variable, ...]
    families: tuple[Family, ...]
    n_classes: int

    @property
    def weighted(self) -> bool:
        return any(family.weights is not None for family in self.families)

    def score(self, cases: Cases) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.evidence(encode(self.variables, cases, self.n_classes))

    def evidence(self, encoded: Encoded) -> Floats:
        """What each row adds to the log prior of each class.

        A plain network sums out what is not known, exactly. In a weighted one, and in a row
        whose sum would be too large, an unknown column gives no term and its children back off
        to the parents that come before it.
        """
        scores = np.zeros((encoded.n_rows, self.n_classes))
        if self.weighted:
            return _add_terms(self.families, encoded, scores)
        self._add_discrete(encoded, scores)
        self._add_gaussian(encoded, scores)
        words = [family for family in self.families if isinstance(family, WordFamily)]
        return _add_terms(words, encoded, scores)

    def _add_discrete(self, encoded: Encoded, scores: Floats) -> None:
        parents = sorted({parent for family in self._discrete for parent in family.parents})
        if not any(encoded.codes[parent].max(initial=0) == UNKNOWN for parent in parents):
            _add_terms(self._discrete, encoded, scores)
            return
        scores[:], too_costly = sum_out(self._plan, encoded.codes)
        for family in self._discrete:
            family.add_evidence(encoded, scores, whole_only=True)
        if too_costly.any():
            rows = np.flatnonzero(too_costly)
            scores[rows] = _add_terms(
                self._discrete, encoded.take(rows), np.zeros_like(scores[rows])
            )

    def _add_gaussian(self, encoded: Encoded, scores: Floats) -> None:
        families = [family for family in self.families if isinstance(family, GaussianFamily)]
        parents = {parent for family in families for parent in family.parents}
        linked = [family for family in families if family.parents or family.node in parents]
        alone = [family for family in families if not (family.parents or family.node in parents)]
        _add_terms(alone, encoded, scores)
        if linked:
            terms = _add_terms(linked, encoded, np.zeros_like(scores))
            rows = np.flatnonzero(np.isnan([encoded.values[node] for node in parents]).any(axis=0))
            if len(rows):
                terms[rows] = linked_gaussian_terms(linked, encoded.take(rows))
            scores += terms

    @cached_property
    def _discrete(self) -> list[DiscreteFamily]:
        return [family for family in self.families if isinstance(family, DiscreteFamily)]

    @cached_property
    def _plan(self) -> Plan:
        return make_plan(self._discrete, node_sizes(self.variables, self.n_classes))


def _add_terms(families: Sequence[Family], encoded: Encoded, scores: Floats) -> Floats:
    for family in families:
        family.add_evidence(encoded, scores)
    return scores


@dataclass(frozen=True)
class Model:
    """`rule` combines the networks: a "product" adds their evidence, each times its share, and a
    "mixture" averages their joint probabilities."""

    class_counts: Ints
    networks: tuple[Network, ...]
    shares: tuple[float, ...] = (1.0,)
    rule: Literal["product", "mixture"] = "product"
    # Added to each class's log score, in proportion to the share of the columns that are known.
    offsets: Floats | None = None

    @property
    def prior(self) -> Floats:
        prior: Floats = self.class_counts / self.class_counts.sum()
        return prior

    def log_scores(self, cases: Cases) -> Floats:
        """The one prediction path: each class's log probability, up to a constant in each row."""
        scores = np.empty((cases.n_rows, len(self.class_counts)))
        block = max(1024, BLOCK_CELLS // len(self.class_counts))
        for start in range(0, cases.n_rows, block):
            rows = slice(start, start + block)
            # Evidence may rule out a class, or all of them, which the caller reports.
            with np.errstate(all="ignore"):
                evidence = self._evidence(cases if cases.n_rows <= block else cases.take(rows))
            np.add(evidence, np.log(self.prior), out=scores[rows])
        return scores

    def _evidence(self, cases: Cases) -> Floats:
        total = np.zeros((cases.n_rows, len(self.class_counts)))
        peak = np.full_like(total, -1e300) if self.rule == "mixture" else None
        encoded = None
        for network, share in zip(self.networks, self.shares, strict=True):
            checkpoint()
            if encoded is None or encoded.variables != network.variables:
                encoded = encode(network.variables, cases, network.n_classes)
            evidence = network.evidence(encoded)
            if peak is None:
                total += share * evidence
            else:
                # A running sum of probabilities, in units of the largest so far.
                peak, before = np.maximum(peak, evidence), peak
                total = total * np.exp(before - peak) + share * np.exp(evidence - peak)
        if peak is not None:
            total = peak + np.log(total)
        if self.offsets is not None and encoded is not None:
            total += encoded.known().mean(axis=0)[:, None] * self.offsets
        return total
