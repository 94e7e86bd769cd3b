"""The results of a comparison, read in every way that the pages and the report need."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..catalogue import MODELS
from ..errors import InputError
from ..estimators.base import decide
from ..estimators.inputs import check_choice, class_position, cost_matrix
from . import last_label
from .experiment import Experiment, Run
from .metrics import METRICS, Outcomes
from .verdict import Verdict, give_verdict

# With two classes, the rarer of which has a smaller share than this, accuracy flatters.
UNBALANCED_BELOW = 0.3


@dataclass(frozen=True, repr=False)
class Comparison:
    """Nothing here refits, so `dataclasses.replace` gives another metric, positive class or costs
    at once.

    rank_by: a key of METRICS; by default AUC for two unbalanced classes, else accuracy.
    positive: the class that precision, recall and curves are about; by default the rarer of two.
    costs: {true class: {predicted class: cost}}, which set the decisions of every model.
    """

    experiment: Experiment
    runs: Mapping[str, Run]
    rank_by: str | None = None
    positive: Any = None
    costs: Mapping[Any, Mapping[Any, float]] | None = None
    _kept: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        if self.rank_by is not None:
            check_choice("The metric", self.rank_by, *self.metrics)
        if self.positive is not None:
            class_position(self.positive, self.classes)
        cost_matrix(self.costs or {}, self.classes)

    @property
    def classes(self) -> np.ndarray[Any, Any]:
        return self.experiment.classes

    @property
    def unbalanced(self) -> bool:
        counts = self.experiment.data.class_counts
        return len(counts) == 2 and bool(counts.min() < UNBALANCED_BELOW * counts.sum())

    @property
    def metric(self) -> str:
        return self.rank_by or ("auc" if self.unbalanced else "accuracy")

    @property
    def metrics(self) -> list[str]:
        """The keys of the metrics that apply."""
        absent = {"gini", "ks"} if len(self.classes) > 2 else set()
        return [key for key in METRICS if key not in absent and (key != "cost" or self.costs)]

    @cached_property
    def positive_position(self) -> int | None:
        if self.positive is not None:
            return class_position(self.positive, self.classes)
        counts = self.experiment.data.class_counts
        return int(counts[1] <= counts[0]) if len(counts) == 2 else None

    @property
    def notes(self) -> list[str]:
        estimators = [run.estimator for run in self.runs.values()]
        notes = [note for estimator in estimators for note in getattr(estimator, "notes_", [])]
        if any(
            getattr(model, "balance", None) or getattr(model, "priors", None)
            for model in estimators
        ):
            notes.append(
                "The classes were rebalanced in training, so probabilities no longer reflect "
                "the table's base rates."
            )
        return list(dict.fromkeys(self.experiment.notes + notes))

    def title(self, key: str) -> str:
        return (
            MODELS[key].title
            if key in MODELS
            else last_label.TITLE
            if key == last_label.KEY
            else key
        )

    def outcomes(self, key: str) -> Outcomes:
        """A model's out-of-fold predictions, in the order of `experiment.tested`."""
        if key not in self.runs:
            raise InputError(
                f"'{key}' is not in this comparison, which has: {', '.join(self.runs)}."
            )
        if key not in self._kept:
            run, truth = self.runs[key], self.experiment.truth[self.experiment.tested]
            decided = decide(
                run.chances, self.classes, self.costs or getattr(run.estimator, "costs", None)
            )
            costs = cost_matrix(self.costs or {}, self.classes)
            self._kept[key] = Outcomes(truth, decided, run.chances, self.positive_position, costs)
        outcomes: Outcomes = self._kept[key]
        return outcomes

    def fold_scores(self, key: str, metric: str) -> Floats:
        """The metric in each split; NaN where a split lacks the classes for it."""
        if (key, "folds") not in self._kept:
            spans = pairwise(self.experiment.bounds)
            self._kept[key, "folds"] = [self.outcomes(key).take(slice(*span)) for span in spans]
        if (key, metric) not in self._kept:
            self._kept[key, metric] = np.array(
                list(map(METRICS[metric].score, self._kept[key, "folds"]))
            )
        scores: Floats = self._kept[key, metric]
        return scores

    def score(self, key: str, metric: str) -> float:
        """Over all test rows together. AUC, Gini and KS are the mean over the splits, unless one
        of those lacks a class."""
        if metric == "gini":
            return 2 * self.score(key, "auc") - 1
        if (
            METRICS[metric].ranks_rows
            and not np.isnan(scores := self.fold_scores(key, metric)).any()
        ):
            return float(scores.mean())
        return METRICS[metric].score(self.pooled(key, metric))

    def pooled(self, key: str, metric: str) -> Outcomes:
        outcomes = self.outcomes(key)
        if key == "majority" and METRICS[metric].ranks_rows:
            # Its probabilities differ between folds only, which ranks nothing.
            level = np.ones_like(outcomes.chances)
            return Outcomes(
                outcomes.truth, outcomes.decided, level, outcomes.positive, outcomes.costs
            )
        return outcomes

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each model, in the order given. `accuracy_std` is the spread over splits."""
        rows = {}
        for key, run in self.runs.items():
            spread = self.fold_scores(key, "accuracy")
            rows[key] = {metric: self.score(key, metric) for metric in self.metrics} | {
                "accuracy_std": spread.std(ddof=1) if len(spread) > 1 else np.nan,
                "training_accuracy": run.training_accuracy,
                "fit_seconds": run.fit_seconds,
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The summary, best first."""
        ascending = not METRICS[self.metric].higher_is_better
        return self.summary.sort_values(self.metric, ascending=ascending, kind="stable")

    @cached_property
    def verdict(self) -> Verdict:
        return give_verdict(self)

    def folds(self, metric: str | None = None) -> pd.DataFrame:
        """A row for each split and a column for each model."""
        scores = pd.DataFrame(
            {key: self.fold_scores(key, metric or self.metric) for key in self.runs}
        )
        return scores.set_axis(pd.RangeIndex(1, len(scores) + 1, name="fold"))

    def confusion(self, key: str) -> pd.DataFrame:
        """Rows are true classes and columns predicted ones. Each repeat counts every row again."""
        axes = pd.Index(self.classes, name="true"), pd.Index(self.classes, name="predicted")
        return pd.DataFrame(self.outcomes(key).confusion, *axes)

    def by_class(self, key: str) -> pd.DataFrame:
        outcomes = self.outcomes(key)
        scores = {name: outcomes.by_class(name) for name in ("precision", "recall", "f1")}
        rows = outcomes.confusion.sum(axis=1) // self.experiment.repeats
        return pd.DataFrame({"rows": rows} | scores, pd.Index(self.classes, name="class"))

    def _shown(self) -> pd.DataFrame:
        columns = [self.metric, "accuracy", "balanced_accuracy", "auc", "log_loss", "brier"]
        return self.leaderboard[list(dict.fromkeys(columns))].round(4)

    def __repr__(self) -> str:
        heading = f"Predicting '{self.experiment.target}', by {self.experiment.description}."
        return "\n".join([heading, str(self.verdict), "", self._shown().to_string(), *self.notes])
