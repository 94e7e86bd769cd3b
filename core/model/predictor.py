"""What every fitted classifier is: a prior, a likelihood, and the one posterior made of them."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..data.costs import Costs, decide
from ..data.dataset import Cases, Dataset, Schema
from ..data.problems import Problem, unknown_values
from ..data.variables import Variable
from ..kernels import kernel
from ..parallel import one_blas_thread

# Rows are scored in blocks of about this many rows times classes, which bounds the memory.
BLOCK_CELLS = 1 << 17


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Predictor:
    """By itself it ignores the columns, and gives every row the prior."""

    schema: Schema
    classes: np.ndarray[Any, Any]
    class_counts: Ints | Floats
    prior: Floats
    variables: tuple[Variable, ...] = ()
    costs: Costs | None = None

    @classmethod
    def of(cls, data: Dataset, **parts: Any) -> Self:
        """For these training rows, with their class frequencies as the prior."""
        counts = data.class_totals
        parts.update(class_counts=counts, prior=counts / counts.sum())
        return cls(schema=data.schema, classes=data.classes, **parts)

    @property
    def empirical_prior(self) -> Floats:
        """Even, for a network that was given as probabilities and so has counted no rows."""
        counts = self.class_counts if self.class_counts.any() else self.class_counts + 1
        return counts / float(counts.sum())

    def with_prior(self, prior: Floats) -> Self:
        return replace(self, prior=prior)

    def with_costs(self, costs: Costs | None) -> Self:
        """A copy that keeps what this one has worked out, none of which depends on costs."""
        changed = copy(self)
        object.__setattr__(changed, "costs", costs)
        return changed

    def log_likelihood(self, cases: Cases) -> Floats:
        """(rows, classes), up to a constant in each row."""
        return np.zeros((cases.n_rows, len(self.classes)))

    def posterior(self, cases: Cases, log: bool = False) -> tuple[Floats, Flags]:
        """Probabilities or their logs, and the rows that no class allows: they get the prior."""
        scores = np.empty((cases.n_rows, len(self.classes)))
        block = max(1024, BLOCK_CELLS // len(self.classes))
        with one_blas_thread, np.errstate(all="ignore"):
            for start in range(0, cases.n_rows, block):
                rows = slice(start, start + block)
                part = cases if cases.n_rows <= block else cases.take(rows)
                scores[rows] = self.log_likelihood(part)
        return self._normalised(scores, log)

    def _normalised(self, scores: Floats, log: bool) -> tuple[Floats, Flags]:
        impossible = _add_prior(scores, np.log(self.prior))
        if log:
            return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)), impossible
        np.exp(scores, out=scores)
        scores /= np.einsum("ij->i", scores)[:, None]
        return scores, impossible

    def proba(self, cases: Cases, log: bool = False) -> Floats:
        return self.posterior(cases, log)[0]

    def answer(self, cases: Cases, log: bool = False) -> tuple[Floats, list[Problem]]:
        """The probabilities, and the cells that could not be used as they were given."""
        proba, impossible = self.posterior(cases, log)
        problems = [*cases.unreadable, *unknown_values(self.variables, cases.columns)]
        if impossible.any():
            problems.append(Problem(None, "impossible", (), np.flatnonzero(impossible)))
        return proba, problems

    def decide(self, proba: Floats) -> Ints:
        return decide(proba, self.classes, self.costs)


@kernel(light=True)
def _add_prior(scores: Floats, log_prior: Floats) -> Flags:
    """In place, and shifted so that each row's largest is 0."""
    impossible = np.zeros(len(scores), np.bool_)
    for row in range(len(scores)):
        largest = -np.inf
        for label in range(len(log_prior)):
            score = scores[row, label] + log_prior[label]
            scores[row, label] = score if score < np.inf else -np.inf
            largest = max(largest, scores[row, label])
        impossible[row] = largest == -np.inf
        for label in range(len(log_prior)):
            scores[row, label] = (
                log_prior[label] if impossible[row] else scores[row, label] - largest
            )
    return impossible
