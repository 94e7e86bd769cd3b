"""The learners of networks without weights, which differ only in who picks the parents."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from pydantic import NonNegativeInt

from ..data.dataset import Dataset
from ..data.encoded import Encoded, encode_training
from ..model.fitted import FittedModel, Provenance
from ..model.network import Network
from .augmented import mutual_information, one_dependence_structures, tree_structure
from .constraints import make_constraints
from .hill_climbing import hill_climb
from .hyperparameters import Climbing, Counting
from .learner import Learner, width_notes
from .parameters import fit_network
from .parents import Structure, naive_structure
from .scores import MAX_LINKED_COLUMNS, Scorer, top_features

Structures = tuple[list[Structure], Provenance]


@dataclass(kw_only=True, repr=False, eq=False)
class PlainLearner(Counting, Learner):
    """Naive Bayes, unless `_structures` says otherwise."""

    _rule: ClassVar[Literal["product", "mixture"]] = "product"

    def _structures(self, encoded: Encoded, target: str) -> Structures:
        """The parents in each network, and what is worth recording of how they were found."""
        return [naive_structure(encoded)], Provenance()

    def _fit(self, data: Dataset) -> FittedModel:
        encoded = encode_training(data, self.numeric, self.binning, self.bins)
        structures, provenance = self._structures(encoded, data.schema.target)
        networks = [fit_network(encoded, each, self.smoothing, data) for each in structures]
        if any(family.parents for family in networks[0].families):
            notes = width_notes(data, MAX_LINKED_COLUMNS, "Arcs were learned among")
            provenance = replace(provenance, notes=notes)
        weights = (1 / len(networks),) * len(networks)
        return FittedModel.of(
            data, networks=tuple(networks), weights=weights, rule=self._rule, provenance=provenance
        )

    def _score(self, scorer: Scorer, structure: Structure) -> float | None:
        return scorer.total(structure) if self._is_final else None

    def _as_profile(self, model: FittedModel) -> Network | None:
        network, *others = model.networks
        is_whole = len(network.families) == len(network.variables) and not others
        is_augmented = all(family.given_class for family in network.families)
        has_arcs = any(family.parents for family in network.families)
        is_smoothed = self.smoothing != 0 and self.numeric == "bins"
        return network if is_whole and is_augmented and has_arcs and is_smoothed else None


class TANLearner(PlainLearner):
    def _structures(self, encoded: Encoded, target: str) -> Structures:
        scorer = Scorer(encoded, "likelihood")
        structure = tree_structure(scorer)
        return [structure], Provenance(structure_score=self._score(scorer, structure))


@dataclass(repr=False, eq=False)
class KDBLearner(PlainLearner):
    """Each column takes its parents among those that say more about the class.

    Parameters
    ----------
    k : int, default=2
        The most parents of a column, besides the class.
    """

    k: NonNegativeInt = 2

    def _structures(self, encoded: Encoded, target: str) -> Structures:
        nodes = top_features(encoded, MAX_LINKED_COLUMNS)
        information = mutual_information(Scorer(encoded, "likelihood"), nodes)
        structure = naive_structure(encoded) | information.structure(self.k, encoded.target)
        return [structure], Provenance()


class AODELearner(PlainLearner):
    _rule = "mixture"

    def _structures(self, encoded: Encoded, target: str) -> Structures:
        return one_dependence_structures(encoded), Provenance()


@dataclass(repr=False, eq=False)
class HillClimbingLearner(Climbing, PlainLearner):
    def _structures(self, encoded: Encoded, target: str) -> Structures:
        names = [*(variable.name for variable in encoded.variables), target]
        scorer, allowed = Scorer(encoded, self.criterion), make_constraints(encoded, names, self)
        found, moves = hill_climb(scorer, allowed, self.tabu, self.restarts, self.random_state)
        named = tuple((m.kind, names[m.parent], names[m.child], m.gain) for m in moves)
        structure = dict(sorted(found.items()))
        return [structure], Provenance(structure_score=self._score(scorer, found), moves=named)
