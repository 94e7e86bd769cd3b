"""What a model keeps of its training table, so that it can be questioned without the rows.

A plain TAN over the columns, with numbers in deciles, gives each column's distribution, to tell
drift, and the ties between columns, to tell what is worth finding out: naive Bayes itself would
take a copy of a known column for news.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ..arrays import Floats
from ..encoding.cuts import quantile_cuts
from ..encoding.dataset import Cases, Dataset
from ..encoding.encoded import encode_with
from ..seeds import seeded
from ..structure.augmented import tree_structure
from ..structure.scores import Scorer
from .network import Model, Network
from .parameters import fit_network
from .steps import answers_by_step

MOST_BINS, ROWS_PER_BIN = 10, 30
# Importance is measured on about this many steps of explanations, from at least this many rows.
STEPS_MEASURED, FEWEST_ROWS = 10_000, 20


@dataclass(frozen=True)
class Profile:
    network: Network
    # For each column, the mean probability that it moves between classes on becoming known.
    importance: Floats


def make_profile(data: Dataset, model: Model) -> Profile:
    bins = int(np.clip(len(data) // ROWS_PER_BIN, 2, MOST_BINS))
    encoded = encode_with(data, lambda seen: quantile_cuts(seen, np.arange(1, bins) / bins))
    # Plain likelihood always ties a column to its copy; smoothing quiets the ties due to chance.
    structure = tree_structure(Scorer(encoded, "likelihood"))
    structure = {node: parents for node, parents in structure.items() if encoded.sizes[node]}
    return Profile(fit_network(encoded, structure, "auto", data.units), _importance(data, model))


def _importance(data: Dataset, model: Model) -> Floats:
    """Each row reveals its columns in a random order, so columns that overlap share the credit."""

    def answer(cases: Cases) -> Floats:
        scores = model.log_scores(cases)
        scores[~np.isfinite(scores.max(axis=1))] = np.log(model.prior)
        chances: Floats = softmax(scores, axis=1)
        return chances

    generator, n_columns = seeded(0), len(data.cases.columns)
    n_rows = max(STEPS_MEASURED // (n_columns + 1), FEWEST_ROWS)
    rows = generator.choice(len(data), n_rows, replace=n_rows > len(data))
    turns = generator.permuted(np.tile(np.arange(n_columns), (n_rows, 1)), axis=1)
    answers = answers_by_step(answer, data.cases.take(rows), turns)
    moved = np.abs(np.diff(answers, axis=1)).sum(axis=2) / 2
    importance: Floats = np.take_along_axis(moved, turns, axis=1).mean(axis=0).round(9)
    return importance


class ProfileSource:
    """Most models are never asked for their profile, so it is made on first use. The rows that
    it waits on never leave in a pickle."""

    def __init__(self, source: tuple[Dataset, Model] | Profile) -> None:
        self._source = source

    def get(self) -> Profile:
        source = self._source
        if not isinstance(source, Profile):
            source = self._source = make_profile(*source)
        return source

    def __getstate__(self) -> dict[str, Any]:
        return {"_source": self.get()}
