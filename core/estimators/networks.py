"""The classifiers that differ only in who picks the parents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from ..encoding.cuts import MAX_BINS, Binning
from ..encoding.dataset import Dataset
from ..encoding.encoded import Encoded, Numeric, encode_training
from ..network.network import Model
from ..network.parameters import Smoothing, fit_network
from ..structure.augmented import (
    measure_ties,
    one_dependence_structures,
    tree_structure,
)
from ..structure.constraints import Arc, make_constraints
from ..structure.hill_climbing import hill_climb
from ..structure.parents import Structure, naive_structure
from ..structure.scores import MAX_LINKED_COLUMNS, Criterion, Scorer, telling_columns
from .bayesian import BayesClassifier
from .inputs import check_amount, check_choice, check_count


@dataclass(kw_only=True, repr=False, eq=False)
class PlainNetwork(BayesClassifier):
    """Settings of the networks whose tables are counted, with no weights.

    smoothing: "auto" backs off to fewer parents where rows are few; a number is a pseudo-count
        added to every cell, and 0 gives raw frequencies.
    numeric: "bins" cuts numbers; "gaussian" gives them a bell curve for each class.
    binning: "mdl" cuts where the class changes; "quantile" and "width" make `bins` bins.
    """

    smoothing: Smoothing = "auto"
    numeric: Numeric = "bins"
    binning: Binning = "mdl"
    bins: int = 5

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.smoothing != "auto":
            check_amount('smoothing, unless "auto",', self.smoothing)
        check_choice("numeric", self.numeric, "bins", "gaussian")
        check_choice("binning", self.binning, "mdl", "quantile", "width")
        check_count("bins", self.bins, 2, MAX_BINS)

    def _learn_model(self, data: Dataset) -> Model:
        encoded = encode_training(data, self.numeric, self.binning, self.bins)
        networks = tuple(
            fit_network(encoded, structure, self.smoothing, data.units)
            for structure in self._structures(encoded, data.schema.target)
        )
        if any(family.parents for family in networks[0].families):
            self._note_width(data, MAX_LINKED_COLUMNS, "Arcs were learned among")
        return Model(data.class_counts, networks, (1 / len(networks),) * len(networks))

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        raise NotImplementedError


@dataclass(repr=False, eq=False)
class NaiveBayes(PlainNetwork):
    """Every column depends on the class alone."""

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        return [naive_structure(encoded)]


@dataclass(repr=False, eq=False)
class TAN(PlainNetwork):
    """Tree-augmented naive Bayes: each column also depends on one other.

    `structure_score_` is the tree's log-likelihood.
    """

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        scorer = Scorer(encoded, "likelihood")
        structure = tree_structure(scorer)
        self.structure_score_ = scorer.total(structure)
        return [structure]


@dataclass(repr=False, eq=False)
class KDB(PlainNetwork):
    """k-dependence Bayes: each column also depends on up to k that say more about the class."""

    k: int = 2

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        check_count("k", self.k, 0)
        nodes = telling_columns(encoded, MAX_LINKED_COLUMNS)
        ties = measure_ties(Scorer(encoded, "likelihood"), nodes)
        return [naive_structure(encoded) | ties.structure(self.k, encoded.target)]


@dataclass(repr=False, eq=False)
class AODE(PlainNetwork):
    """Averaged one-dependence estimators: each column in turn is a parent of all the others."""

    def _learn_model(self, data: Dataset) -> Model:
        return replace(super()._learn_model(data), rule="mixture")

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        return one_dependence_structures(encoded)


@dataclass(repr=False, eq=False)
class HillClimbingBayes(PlainNetwork):
    """Arcs learned one at a time, each the addition, removal or reversal that gains the most.

    criterion: "bic", "aic", "bdeu" (imaginary sample size 1) or "k2".
    class_arcs: "all" is naive Bayes plus learned arcs; "learned" is a free network.
    max_parents: a limit on each node's parents, besides the class.
    required, forbidden: arcs as (parent, child).
    tabu: how many steps without gain to take past a summit, in search of a higher one.
    restarts: how many times to shake the best network and climb again.

    `structure_score_` is the criterion's value, and `moves_` the way there.
    """

    criterion: Criterion = "bic"
    class_arcs: Literal["all", "learned"] = "all"
    max_parents: int | None = None
    required: Sequence[Arc] | None = None
    forbidden: Sequence[Arc] | None = None
    tabu: int = 0
    restarts: int = 0

    def _check_settings(self) -> None:
        super()._check_settings()
        check_choice("criterion", self.criterion, "bic", "aic", "bdeu", "k2")
        check_choice("class_arcs", self.class_arcs, "all", "learned")
        if self.max_parents is not None:
            check_count("max_parents", self.max_parents, 0)
        check_count("tabu", self.tabu, 0)
        check_count("restarts", self.restarts, 0)

    def _structures(self, encoded: Encoded, target: str) -> list[Structure]:
        required, forbidden = self.required or (), self.forbidden or ()
        constraints = make_constraints(
            encoded, target, required, forbidden, self.max_parents, self.class_arcs == "all"
        )
        scorer = Scorer(encoded, self.criterion)
        search = hill_climb(scorer, constraints, self.tabu, self.restarts, self.random_state)
        self.structure_score_ = search.score
        names = [variable.name for variable in encoded.variables] + [target]
        self._moves = [
            (move.kind, names[move.parent], names[move.child], move.gain) for move in search.moves
        ]
        return [search.structure]

    @property
    def moves_(self) -> pd.DataFrame:
        """Each move in turn: its kind, the arc (as it was, if reversed), its gain and the score."""
        moves = pd.DataFrame(self._moves, columns=["move", "parent", "child", "gain"])
        gains = moves["gain"].astype(float)
        return moves.assign(score=self.structure_score_ - gains.sum() + gains.cumsum())
