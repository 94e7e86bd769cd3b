"""How a model did on a scored file that has the class, in bounded memory."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..encoding.columns import Labels
from ..encoding.fields import Field
from ..encoding.labels import label_text, match
from ..estimators.bayesian import BayesClassifier
from ..estimators.inputs import cost_matrix
from ..evaluation.metrics import METRICS, Outcomes
from ..seeds import seeded

# AUC compares rows with each other. Past this many probabilities, it is that of a random sample.
KEPT_FOR_AUC = 1 << 22


@dataclass(frozen=True)
class Marks:
    scores: dict[str, float]  # by the keys of METRICS
    confusion: pd.DataFrame  # rows are true classes, and columns predicted ones

    @property
    def rows(self) -> int:
        return int(self.confusion.to_numpy().sum())

    @property
    def majority(self) -> float:
        """The accuracy of always saying the commonest class."""
        return float(self.confusion.sum(axis=1).max() / self.rows)


class Marking:
    def __init__(self, model: BayesClassifier) -> None:
        cuts, merge = model.origin_.class_cuts, model.origin_.class_merge
        target, size = model.schema_.target, len(model.classes_)
        self.recipe = Field(target, "number" if cuts else "category", cuts=cuts, merge=merge)
        self.labels = [label_text(label) for label in model.classes_]
        self.strangers = 0  # rows of a class that the model does not have
        self._costs = cost_matrix(model.costs or {}, model.classes_)
        self._confusion = np.zeros((size, size), np.int64)
        self._sums = dict.fromkeys(["accuracy", "log_loss", *["cost"] * bool(model.costs)], 0.0)
        self._kept: list[tuple[Ints, Floats]] = []
        self._share_kept, self._generator = 1.0, seeded(0)

    def add(self, cells: pd.Series, decided: Ints, chances: Floats) -> None:
        column = self.recipe.read(cells)
        assert isinstance(column, Labels)
        truth = np.append(match(column.labels, self.labels), -1)[column.codes]
        self.strangers += int(((truth < 0) & (column.codes >= 0)).sum())
        outcomes = Outcomes(truth, decided, chances, None, self._costs).take(
            (truth >= 0).nonzero()[0]
        )
        if not len(outcomes.truth):
            return
        self._confusion += outcomes.confusion
        for key in self._sums:
            self._sums[key] += METRICS[key].score(outcomes) * len(outcomes.truth)
        self._kept.append(self._sample(outcomes.truth, outcomes.chances, self._share_kept))
        if sum(kept.size for _, kept in self._kept) > KEPT_FOR_AUC:
            self._kept = [self._sample(*part, 0.5) for part in self._kept]
            self._share_kept /= 2

    def _sample(self, truth: Ints, chances: Floats, share: float) -> tuple[Ints, Floats]:
        drawn = self._generator.random(len(truth)) < share
        return truth[drawn], chances[drawn]

    def marks(self) -> Marks | None:
        if not (n_rows := int(self._confusion.sum())):
            return None
        truth, chances = (np.concatenate(parts) for parts in zip(*self._kept, strict=True))
        sizes = self._confusion.sum(axis=1)
        scores = {key: total / n_rows for key, total in self._sums.items()} | {
            "balanced_accuracy": float(
                (np.diag(self._confusion)[sizes > 0] / sizes[sizes > 0]).mean()
            ),
            "auc": METRICS["auc"].score(Outcomes(truth, truth, chances, None, self._costs)),
        }
        axes = pd.Index(self.labels, name="true"), pd.Index(self.labels, name="predicted")
        in_order = {key: scores[key] for key in METRICS if key in scores}
        return Marks(in_order, pd.DataFrame(self._confusion, *axes))
