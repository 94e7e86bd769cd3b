"""A small summary of the training table, the same whichever model was trained on it.

It is a plain TAN over every column but text, with numbers in deciles. That gives each column's
distribution, to tell drift, and the ties between columns, to tell what is worth finding out:
naive Bayes itself would take a copy of a known column for news.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..encoding.cuts import quantile_cuts
from ..encoding.dataset import Dataset
from ..encoding.encoded import encode_with
from ..structure.augmented import tree_structure
from ..structure.scores import Scorer
from .network import Model
from .parameters import fit_network


@dataclass(frozen=True)
class Profile:
    model: Model


def make_profile(data: Dataset) -> Profile:
    encoded = encode_with(data, lambda seen: quantile_cuts(seen, np.arange(1, 10) / 10))
    # BIC, since plain likelihood would tie every column to the one with the most states.
    structure = tree_structure(Scorer(encoded, "bic"))
    return Profile(Model(data.class_counts, (fit_network(encoded, structure, "auto", data.units),)))


class ProfileSource:
    """Most models are never asked for their profile, so it is made on first use. The rows that
    it waits on never leave in a pickle."""

    def __init__(self, source: Dataset | Profile) -> None:
        self._source = source

    def get(self) -> Profile:
        source = self._source
        if isinstance(source, Dataset):
            source = self._source = make_profile(source)
        return source

    def __getstate__(self) -> dict[str, Any]:
        return {"_source": self.get()}
