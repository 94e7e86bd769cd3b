"""What the Bayesian classifiers share: one model, its graph and tables, and its remarks."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..arrays import Flags, Floats
from ..encoding.columns import Labels
from ..encoding.dataset import Cases, Dataset
from ..encoding.labels import match
from ..encoding.variables import Categories
from ..errors import InputError
from ..network.graph import model_graph
from ..network.network import Model
from ..network.profile import Profile, ProfileSource
from ..network.tables import NodeTable, family_table, prior_table
from ..structure.scores import MAX_LINKED_COLUMNS
from .base import Classifier


@dataclass(kw_only=True, repr=False, eq=False)
class BayesClassifier(Classifier):
    """After fitting: `model_` holds the networks, `graph_` their arcs, `table(name)` a node's
    table, `unused_` the columns left out, and `notes_` anything else worth knowing."""

    def _learn(self, data: Dataset) -> None:
        self.notes_: list[str] = []
        self._adopt(self._learn_model(data), ProfileSource(data))
        linked = any(
            family.parents for network in self.model_.networks for family in network.families
        )
        if linked and len(data.schema.fields) > MAX_LINKED_COLUMNS:
            self.notes_.append(
                f"Arcs were learned among the {MAX_LINKED_COLUMNS} columns most tied to the "
                "class. The others depend on the class alone."
            )

    def _adopt(self, model: Model, profile: ProfileSource) -> None:
        self.model_, self._profile = model, profile
        self._drawn: list[nx.DiGraph] = []

    def _learn_model(self, data: Dataset) -> Model:
        raise NotImplementedError

    def _log_scores(self, cases: Cases) -> Floats:
        return self.model_.log_scores(cases)

    @property
    def graph_(self) -> nx.DiGraph:
        """The arcs, each with its `strength` in bits. The class node is named after y."""
        check_is_fitted(self)
        if not self._drawn:
            self._drawn.append(model_graph(self.model_, self.schema_.target))
        return self._drawn[0]

    @property
    def profile_(self) -> Profile:
        """A summary of the training table, for questions that the model alone cannot answer."""
        check_is_fitted(self)
        return self._profile.get()

    def table(self, name: str, network: int = 0) -> pd.DataFrame:
        """A node's conditional probability table; for a Gaussian node, its moments."""
        return self.node(name, network).values

    def node(self, name: str, network: int = 0) -> NodeTable:
        """A node's table with the counts and weights behind it, in one of the model's networks."""
        check_is_fitted(self)
        chosen, target = self.model_.networks[network], self.schema_.target
        classes = pd.Index(self.classes_, name=target)
        names = [variable.name for variable in chosen.variables] + [target]
        for family in chosen.families:
            if names[family.node] == str(name):
                return family_table(chosen, family, classes)
        if str(name) == target:
            return prior_table(target, classes, self.class_prior_, self.class_count_)
        if str(name) in names:
            raise InputError(f"'{name}' has no table in this network.")
        why = f" ({self.unused_[name]})" if name in self.unused_ else ""
        raise InputError(f"The model does not use a column '{name}'{why}.")

    def review(self, X: Any) -> pd.DataFrame:
        """The cells of new rows that could not be used: a line for each column and cause, with
        the positions of its rows."""
        cases = self.read(X)
        return self.review_cases(cases, self._posterior(cases)[1])

    def review_cases(self, cases: Cases, impossible: Flags) -> pd.DataFrame:
        return pd.DataFrame(
            self._findings(cases, impossible), columns=["column", "problem", "labels", "rows"]
        )

    def _findings(self, cases: Cases, impossible: Flags) -> list[tuple[Any, ...]]:
        found: list[tuple[Any, ...]] = []
        for variable, column in zip(self.model_.networks[0].variables, cases.columns, strict=True):
            if column.hidden is not None and column.hidden.any():
                found.append((column.name, "absent", (), np.flatnonzero(column.hidden)))
            elif isinstance(column, Labels) and isinstance(variable, Categories):
                unseen = match(column.labels, variable.labels + variable.pooled) < 0
                if unseen.any() and len(
                    rows := np.flatnonzero(np.append(unseen, False)[column.codes])
                ):
                    labels = tuple(column.labels[code] for code in np.unique(column.codes[rows]))
                    found.append((column.name, "unseen label", labels, rows))
        if impossible.any():
            found.append((None, "impossible", (), np.flatnonzero(impossible)))
        return found

    def _remarks(self, cases: Cases, impossible: Flags) -> list[str]:
        findings = self._findings(cases, impossible)
        absent = [f"'{column}'" for column, problem, _, _ in findings if problem == "absent"]
        remarks = [f"Absent, so taken as not known: {_some(absent)}."] if absent else []
        for column, problem, labels, rows in findings:
            where = f"{len(rows):,} of the rows (positions {_some([str(row) for row in rows[:6]])})"
            if problem == "unseen label":
                quoted = _some([f"'{label}'" for label in labels[:6]])
                remarks.append(
                    f"'{column}' has labels not seen in training ({quoted}), taken as not known "
                    f"in {where}."
                )
            elif problem == "impossible":
                remarks.append(
                    f"The evidence is impossible for every class in {where}, which get the "
                    "prior. Smoothing mends this."
                )
        return remarks


def _some(items: list[str]) -> str:
    return ", ".join(items[:5]) + (", …" if len(items) > 5 else "")
