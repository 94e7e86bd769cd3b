"""What every classifier shares: reading tables, balancing classes, and deciding."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from numba import njit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Flags, Floats, Ints
from ..encoding.balance import Balance, rebalance
from ..encoding.choices import ColumnChoices
from ..encoding.dataset import Cases, Dataset, Schema, make_dataset
from ..errors import InputError, InputWarning
from ..parallel import one_blas_thread
from .inputs import as_frame, as_series, check_choice, check_count, cost_matrix, prior_vector


# Estimators are dataclasses, which gives each the explicit constructor that scikit-learn reads.
@dataclass(kw_only=True, repr=False, eq=False)
class Classifier(ClassifierMixin, BaseEstimator):
    """Settings that every model takes.

    columns: choices for single columns, such as {"age": {"cuts": [25, 50]}}; see ColumnChoice.
    balance: None; "priors" for equal priors; or to resample the training rows "resample",
        "over", "under" or "rose". Probabilities then no longer reflect the table's base rates.
    priors: a share for each class, in place of its share of the training rows.
    costs: {true class: {predicted class: cost}}. `predict` then gives the cheapest class.
    random_state: the seed of whatever is drawn at random.
    """

    columns: ColumnChoices | None = None
    balance: Balance | None = None
    priors: Mapping[Any, float] | None = None
    costs: Mapping[Any, Mapping[Any, float]] | None = None
    random_state: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table and its classes. Rows without a class are set aside."""
        frame = as_frame(X)
        self.fit_dataset(make_dataset(frame, as_series(y), self.columns)[0])
        if not isinstance(X, pd.DataFrame):
            del self.feature_names_in_
        return self

    def fit_dataset(self, data: Dataset) -> Self:
        """Learn from rows that are already typed, as each fold of a comparison does."""
        self._check_settings()
        chosen = None if self.priors is None else prior_vector(self.priors, data.classes)
        if self.costs is not None:
            cost_matrix(self.costs, data.classes)
        present = data.class_counts > 0
        data = rebalance(data.without_empty_classes(), self.balance, self.random_state)
        prior = np.ones(len(data.classes)) if self.balance == "priors" else 1.0 * data.class_counts
        if chosen is not None:
            prior = chosen[present]
        with one_blas_thread:
            self._learn(data)
        self._describe(data.schema, data.classes, data.class_counts, prior / prior.sum())
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes), in the order of `classes_`."""
        cases = self.read(X)
        chances, impossible = self._posterior(cases)
        for remark in self._remarks(cases, impossible):
            warnings.warn(remark, InputWarning, stacklevel=2)
        return chances

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(self.predict_proba(X))
        return logs

    def predict(self, X: Any) -> np.ndarray[Any, Any]:
        """The most probable class, or with `costs` the one of least expected cost."""
        chances = self.predict_proba(X)
        return self.classes_[decide(chances, self.classes_, self.costs)]

    def read(self, X: Any) -> Cases:
        """New rows, typed as the training rows were."""
        check_is_fitted(self)
        frame = as_frame(X)
        by_name = isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")
        if not by_name and not (frame is X and self.schema_.locate(frame.columns)):
            if frame.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame = frame.set_axis(list(self.schema_.names), axis=1)
        elif frame.shape[1] and not self.schema_.locate(frame.columns):
            wanted = ", ".join(f"“{item.source}”" for item in self.schema_.fields[:5])
            raise InputError(f"The table has none of the model's columns, such as {wanted}.")
        return self.schema_.read(frame)

    def probabilities(self, cases: Cases) -> Floats:
        """`predict_proba` for rows that are already typed, without its warnings."""
        return self._posterior(cases)[0]

    def _posterior(self, cases: Cases) -> tuple[Floats, Flags]:
        shift = np.log(self.class_prior_ * self.class_count_.sum() / self.class_count_)
        with one_blas_thread:
            return normalise(self._log_scores(cases), shift, self.class_prior_)

    def _remarks(self, cases: Cases, impossible: Flags) -> list[str]:
        return []

    def _describe(
        self, schema: Schema, classes: np.ndarray[Any, Any], counts: Ints, prior: Floats
    ) -> None:
        self.schema_, self.unused_ = schema, schema.unused
        self.classes_, self.class_count_, self.class_prior_ = classes, counts, prior
        self.feature_names_in_ = np.array(schema.names, dtype=object)
        self.n_features_in_ = len(schema.names)

    def _check_settings(self) -> None:
        check_choice("balance", self.balance, None, *get_args(Balance))
        check_count("random_state", self.random_state, 0)

    def _learn(self, data: Dataset) -> None:
        raise NotImplementedError

    def _log_scores(self, cases: Cases) -> Floats:
        """Log probabilities under the training rows' own class shares, up to a constant a row."""
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def decide(
    chances: Floats, classes: np.ndarray[Any, Any], costs: Mapping[Any, Mapping[Any, float]] | None
) -> Ints:
    """The position of each row's class: the most probable, or that of least expected cost."""
    expected = -chances if costs is None else chances @ cost_matrix(costs, classes)
    decisions: Ints = expected.argmin(axis=1)
    return decisions


def normalise(scores: Floats, shift: Floats, prior: Floats) -> tuple[Floats, Flags]:
    """Probabilities from log scores, and which rows no class allows: those get the prior."""
    scores = np.ascontiguousarray(scores, np.float64)
    impossible = _centre(scores, shift, np.log(prior))
    np.exp(scores, out=scores)
    scores /= np.einsum("ij->i", scores)[:, None]
    return scores, impossible


@njit(cache=True, nogil=True)
def _centre(scores: Floats, shift: Floats, fallback: Floats) -> Flags:
    impossible = np.zeros(len(scores), np.bool_)
    for row in range(len(scores)):
        largest = -np.inf
        for label in range(len(shift)):
            score = scores[row, label] + shift[label]
            scores[row, label] = score if score < np.inf else -np.inf
            largest = max(largest, scores[row, label])
        impossible[row] = largest == -np.inf
        for label in range(len(shift)):
            scores[row, label] = (
                fallback[label] if impossible[row] else scores[row, label] - largest
            )
    return impossible
