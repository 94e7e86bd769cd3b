"""A text node: a multinomial bag of words under the class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Floats
from ..encoding.encoded import Encoded
from .left_out import LeftOut


@dataclass(frozen=True)
class WordFamily:
    node: int
    counts: Floats  # (words, classes)
    pseudo_count: float
    weights: Floats | None = None
    parents: tuple[int, ...] = ()
    given_class: bool = True

    @cached_property
    def probabilities(self) -> Floats:
        smoothed = self.counts + self.pseudo_count
        chances: Floats = smoothed / smoothed.sum(axis=0)
        return chances

    def add_evidence(self, encoded: Encoded, scores: Floats) -> None:
        weight = 1.0 if self.weights is None else self.weights[0]
        scores += weight * (encoded.values[self.node] @ np.log(self.probabilities))

    def left_out_steps(self, encoded: Encoded, left: LeftOut) -> tuple["WordFamily", Floats]:
        bags, y = encoded.values[self.node], encoded.codes[-1]
        owner = np.repeat(np.arange(len(left.rows)), left.spans[1] - left.spans[0])
        mates = np.concatenate([left.mates[a:b] for a, b in left.spans.T])
        own = bags[left.rows].tocoo()
        steps = np.zeros((1, len(left.rows), encoded.n_classes), np.float32)
        for label in range(encoded.n_classes if own.nnz else 0):
            is_mate = (y[mates] == label).astype(np.float64)
            gone = sparse.csr_array((is_mate, (owner, mates)), (len(left.rows), len(y))) @ bags
            counts = self.counts[:, label] + self.pseudo_count
            hits = counts[own.col] - gone[own.row, own.col]
            totals = counts.sum() - gone.sum(axis=1)[own.row]
            terms = own.data * np.log(hits / totals)
            steps[0, :, label] = np.bincount(own.row, terms, len(left.rows))
        return self, steps


def count_words(encoded: Encoded, node: int, pseudo_count: float) -> WordFamily:
    y, rows = encoded.codes[-1], np.arange(encoded.n_rows)
    members = sparse.csr_array((np.ones(len(y)), (rows, y)), (len(y), encoded.n_classes))
    counts = (encoded.values[node].T @ members).toarray()
    return WordFamily(node, counts, pseudo_count)
