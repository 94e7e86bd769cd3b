"""A numeric node: a bell curve for each class, whose centre moves linearly with its parents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from ..arrays import Floats, Ints, whole_if_possible
from ..data.encoded import Encoded
from ..data.left_out import LeftOut
from ..data.variables import Continuous, Variable
from ..kernels import kernel
from ..reading.wording import quoted
from .family import Family, Likelihood, SavedFamily, add_each
from .marginals import marginal_mahalanobis
from .moments import VARIANCE_FLOOR, class_moments, joint_moments
from .saved import Amount, Covariances, Number, checked_array, checked_covariances
from .tables import ALL_ROWS, Factor


class SavedGaussian(SavedFamily):
    kind: Literal["gaussian"]
    rows: list[Amount]
    means: list[list[Number]]
    variances: list[Annotated[float, Field(ge=1e-300, le=1e300)]]
    covariances: Covariances


@dataclass(frozen=True, kw_only=True)
class GaussianFamily(Family):
    kind, variable_type, saved_form = "gaussian", Continuous, SavedGaussian

    counts: Floats  # (classes,) rows with a value
    means: Floats  # (classes, parents + 1), the node last
    variances: Floats  # (classes,) of the node, whatever its parents are
    covariances: Floats  # (classes, parents + 1, parents + 1), shrunk toward the pooled one

    @property
    def n_levels(self) -> int:
        """The bell curve, and what all the parents add to it."""
        return 2 if self.parents else 1

    @property
    def intercepts(self) -> Floats:
        return np.asarray(self.means[:, -1] - (self.slopes * self.means[:, :-1]).sum(axis=1))

    @cached_property
    def slopes(self) -> Floats:
        """(classes, parents)"""
        among, toward = self.covariances[:, :-1, :-1], self.covariances[:, :-1, -1:]
        return np.linalg.solve(among, toward)[:, :, 0]

    @cached_property
    def residual_variances(self) -> Floats:
        whole = self.covariances[:, -1, -1]
        explained = (self.slopes * self.covariances[:, :-1, -1]).sum(axis=1)
        left: Floats = np.maximum(whole - explained, VARIANCE_FLOOR * whole)
        return left

    def add_log_likelihood(self, encoded: Encoded, scores: Floats) -> None:
        """With a parent not known, the class's own bell curve stands in for the regression."""
        if len(self.counts) < scores.shape[1]:  # the same for every class
            return
        curve, parents = (1.0, 1.0) if self.weights is None else self.weights[[0, -1]]
        if self.parents:
            alone, step = self._steps(encoded)
            scores += curve * alone + parents * step
        else:
            means = self.means[:, -1].copy()
            _add_log_densities(scores, encoded.values[self.node], means, self.variances, curve)

    @staticmethod
    def joint(families: Sequence["GaussianFamily"], sizes: Ints) -> Likelihood:
        parents = {parent for family in families for parent in family.parents}
        linked = [family for family in families if family.parents or family.node in parents]
        alone = [family for family in families if not (family.parents or family.node in parents)]

        def add(encoded: Encoded, scores: Floats) -> None:
            add_each(alone, encoded, scores)
            if linked:
                terms = add_each(linked, encoded, np.zeros_like(scores))
                unknown = np.isnan([encoded.values[node] for node in parents]).any(axis=0)
                if len(rows := np.flatnonzero(unknown)):
                    terms[rows] = _marginal_density(linked, encoded.take(rows))
                scores += terms

        return add

    def frames(self, axes: Sequence[pd.Index]) -> tuple[pd.DataFrame, pd.DataFrame]:
        columns = {"mean": self.means[:, -1], "std": np.sqrt(self.variances)}
        if self.parents:
            slopes = zip(self.parents, self.slopes.T, strict=True)
            columns["intercept"] = self.intercepts
            columns |= {f"slope: {axes[parent].name}": slope for parent, slope in slopes}
            columns["residual std"] = np.sqrt(self.residual_variances)
        index = axes[-1] if self.given_class else ALL_ROWS
        return pd.DataFrame(columns, index), pd.DataFrame(
            {"rows": whole_if_possible(self.counts)}, index
        )

    def arc_strengths(self) -> dict[int, float]:
        prior = np.maximum(self.counts, 1) / np.maximum(self.counts, 1).sum()
        precision = np.linalg.inv(self.covariances)
        diagonal = np.diagonal(precision, axis1=1, axis2=2)
        partial = precision[:, -1, :-1] ** 2 / (diagonal[:, :-1] * diagonal[:, -1:])
        bits = -0.5 * prior @ np.log2(1 - partial.clip(max=1 - 1e-12))
        strengths = dict(zip(self.parents, bits.tolist(), strict=True))
        if self.given_class:
            apart = self.means - prior @ self.means
            mixed = np.average(self.covariances, axis=0, weights=prior) + (apart.T * prior) @ apart
            bits = 0.5 * (prior @ np.log2(diagonal[:, -1]) - np.log2(np.linalg.inv(mixed)[-1, -1]))
            # A bell curve overstates the spread of classes far apart, which can tell no more.
            strengths[-1] = float(min(bits, -prior @ np.log2(prior)))
        return strengths

    def factor(self, encoded: Encoded, title: str) -> Factor:
        means = self.intercepts + self.slopes @ [encoded.values[at][0] for at in self.parents]
        spreads = np.sqrt(self.residual_variances if self.parents else self.variances)
        logs = super().factor(encoded, title).logs
        return Factor("density" + title.removeprefix("P"), logs, curves=(means, spreads))

    def log_variance(self, encoded: Encoded) -> Floats:
        """With a parent not known, that of the class's own bell curve."""
        apart = np.array([encoded.values[at][0] for at in (*self.parents, self.node)]) - self.means
        squares, leverage = apart[:, -1] ** 2 / self.variances, np.zeros(len(apart))
        if self.parents and not np.isnan(apart).any():
            given = apart[:, :-1]
            residuals = apart[:, -1] - (given * self.slopes).sum(axis=1)
            squares = residuals**2 / self.residual_variances
            solved = np.linalg.solve(self.covariances[:, :-1, :-1], given[:, :, None])
            leverage = (given * solved[:, :, 0]).sum(axis=1)
        squares = np.minimum(squares, 1e50)
        variance = (squares * (1 + leverage) + (squares - 1) ** 2 / 2) / np.maximum(self.counts, 1)
        weight = 1.0 if self.weights is None else np.abs(self.weights).max()
        return np.asarray(np.nan_to_num(weight**2 * variance))

    def save(self, names: Sequence[str]) -> dict[str, Any]:
        moments = {key: getattr(self, key) for key in ("means", "variances", "covariances")}
        return {"kind": "gaussian", "rows": self.counts} | moments

    @classmethod
    def load(cls, saved: Any, sizes: Ints, variables: Sequence[Variable], **shared: Any) -> Self:
        n_classes, width = int(sizes[-1]) if saved.given_class else 1, len(saved.parents) + 1
        what = f"the table of {quoted(saved.node)}"
        return cls(
            counts=checked_array(saved.rows, (n_classes,), what),
            means=checked_array(saved.means, (n_classes, width), what),
            variances=checked_array(saved.variances, (n_classes,), what),
            covariances=checked_covariances(saved.covariances, n_classes, width, what),
            **shared,
        )

    @classmethod
    def fit(cls, encoded: Encoded, pseudo_count: float | None, **shared: Any) -> Self:
        y, n_classes = class_axis(encoded, shared.get("given_class", True))
        columns = [encoded.values[member] for member in (*shared["parents"], shared["node"])]
        counts, means, variances = class_moments(columns[-1], y, n_classes)
        means, covariances = means[:, None], variances[:, None, None]
        if len(columns) > 1:
            _, means, covariances = joint_moments(columns, y, n_classes)
        shared.update(means=means, variances=variances, covariances=covariances)
        return cls(counts=counts, **shared)

    def left_out_steps(self, encoded: Encoded, left: LeftOut) -> tuple[Self, Floats]:
        # One row barely moves a mean and a variance, so the rows are not taken out.
        steps = self._steps(encoded.take(left.rows))[: self.n_levels]
        return self, steps.clip(-1e30, 1e30).astype(np.float32)

    def _steps(self, encoded: Encoded) -> Floats:
        values = encoded.values[self.node]
        steps = np.zeros((2, len(values), len(self.counts)))
        _add_log_densities(steps[0], values, self.means[:, -1].copy(), self.variances, 1.0)
        if self.parents:
            residuals = values[:, None] - self.means[:, -1]
            for at, parent in enumerate(self.parents):
                apart = encoded.values[parent][:, None] - self.means[:, at]
                residuals -= apart * self.slopes[:, at]
            spread = self.residual_variances
            regression = -0.5 * (np.log(2 * np.pi * spread) + residuals**2 / spread)
            steps[1] = np.where(np.isnan(regression), 0.0, regression - steps[0])
        return steps


def _marginal_density(families: Sequence[GaussianFamily], encoded: Encoded) -> Floats:
    """The joint log density, (rows, classes), of families that hold all their own parents."""
    values = np.column_stack([encoded.values[family.node] for family in families])
    terms = np.empty((encoded.n_rows, encoded.n_classes))
    for label in range(encoded.n_classes):
        means, precision, log_det_of_all = _joint_normal(families, label)
        distance, log_det, known = marginal_mahalanobis(values - means, precision, log_det_of_all)
        terms[:, label] = -0.5 * (distance + log_det + known * math.log(2 * math.pi))
    return terms


def _joint_normal(families: Sequence[GaussianFamily], label: int) -> tuple[Floats, Floats, float]:
    """Under one class: the means, the precision, and the log determinant of the covariance."""
    place = {family.node: at for at, family in enumerate(families)}
    # Each node, less its slopes times its parents, is its own intercept plus noise.
    links, (intercepts, noise) = np.eye(len(place)), np.empty((2, len(place)))
    for at, family in enumerate(families):
        own = label if family.given_class else 0
        links[at, [place[parent] for parent in family.parents]] = -family.slopes[own]
        intercepts[at] = family.intercepts[own]
        noise[at] = (family.residual_variances if family.parents else family.variances)[own]
    precision = links.T @ (links / noise[:, None])
    return np.linalg.solve(links, intercepts), precision, float(np.log(noise).sum())


def conditional_moments(families: Sequence[GaussianFamily], encoded: Encoded) -> dict[int, Floats]:
    """For each number that one row leaves unknown, (2, classes): its means and variances."""
    parents = {parent for family in families for parent in family.parents}
    linked = [family for family in families if family.parents or family.node in parents]
    found: dict[int, Floats] = {
        family.node: np.array([family.means[:, -1], family.variances]) * np.ones(encoded.n_classes)
        for family in families
    }
    values = np.array([encoded.values[family.node][0] for family in linked])
    unknown = np.isnan(values)
    for label in range(encoded.n_classes if unknown.any() else 0):
        means, precision, _ = _joint_normal(linked, label)
        covariance = np.linalg.inv(precision[np.ix_(unknown, unknown)])
        pull = precision[np.ix_(unknown, ~unknown)] @ (values - means)[~unknown]
        moments = np.column_stack([means[unknown] - covariance @ pull, covariance.diagonal()])
        for at, own in zip(np.flatnonzero(unknown), moments, strict=True):
            found[linked[at].node][:, label] = own
    return found


def class_axis(encoded: Encoded, given_class: bool) -> tuple[Ints, int]:
    if given_class:
        return encoded.codes[-1], encoded.n_classes
    return np.zeros(encoded.n_rows, np.uint16), 1


@kernel(light=True, error_model="numpy")
def _add_log_densities(
    scores: Floats, values: Floats, means: Floats, variances: Floats, weight: float
) -> None:
    terms = np.empty(min(len(values), 1024))
    for label in range(len(means)):
        height = -0.5 * weight * math.log(2 * math.pi * variances[label])
        mean, steepness = means[label], -0.5 * weight / variances[label]
        # Worked out side by side for a block of rows, which vectorises, and then spread.
        for start in range(0, len(values), 1024):
            block, own = values[start : start + 1024], scores[start : start + 1024, label]
            for row in range(len(block)):
                term = height + steepness * (block[row] - mean) * (block[row] - mean)
                terms[row] = term if term == term else 0.0
            for row in range(len(block)):
                own[row] += terms[row]
