"""Why a case got its probabilities: the change in them as each column becomes known.

Columns take their turn in the order of their importance to the model, the same for every case. In
a plain network a column's ancestors go before it, so that none has to be summed out. Each step
starts where the last one ended, from the prior to the prediction, so the steps add up exactly.

In a model without arcs, a reason needs no order: it is the column's own term against the average
case, given as the change in probability that it alone would make to that case.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import log_softmax

from ..arrays import Floats, Ints
from ..data.costs import class_position
from ..data.dataset import Cases
from ..data.labels import label_text
from ..model.fitted import FittedModel
from ..model.points import average_terms, column_terms, is_additive
from ..model.steps import BLOCK_CELLS
from ..reading.wording import quoted
from .case import Case, case_notes, cell_texts, read_case

SMALLEST_REASON = 0.0005  # a step that would show as 0.0 points is no reason


@dataclass(frozen=True, repr=False)
class Explanation:
    classes: pd.Index
    columns: tuple[str, ...]  # those that are known, in turn
    values: tuple[str, ...]
    log_proba: Floats  # (columns + 1, classes): with nothing known, then after each column
    predicted: Any
    notes: list[str]
    # Without arcs, (columns + 1, classes): the average case, then that with each column's own term.
    own_log_proba: Floats | None = None

    @property
    def proba(self) -> Floats:
        return np.exp(self.log_proba)

    @property
    def probabilities(self) -> pd.Series:
        return pd.Series(self.proba[-1], self.classes, name="probability")

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self.proba[0], self.classes, name="probability")

    def position(self, label: Any = None) -> int:
        """Where a class is, by default the predicted one."""
        return class_position(self.predicted if label is None else label, self.classes.to_numpy())

    def steps(self, label: Any = None) -> pd.DataFrame:
        """The waterfall of one class, by default the predicted one. `evidence` is the change in
        its log odds, which for naive Bayes and two classes is the weight of evidence."""
        at, logs = self.position(label), self.log_proba
        proba = self.proba[:, at]
        with np.errstate(invalid="ignore"):
            log_odds = logs[:, at] - np.logaddexp.reduce(np.delete(logs, at, axis=1), axis=1)
            woe = np.where(log_odds[1:] == log_odds[:-1], 0.0, np.diff(log_odds))
        steps = {"change": np.diff(proba), "probability": proba[1:], "evidence": woe}
        return pd.DataFrame({"value": self.values} | steps, pd.Index(self.columns, name="column"))

    def reasons(self, label: Any = None) -> pd.Series:
        """The change in one class's probability that each column is credited with."""
        if self.own_log_proba is None:
            return self.steps(label)["change"]
        average, *alone = np.exp(self.own_log_proba[:, self.position(label)])
        return pd.Series(np.array(alone) - average, self.steps(label).index, name="change")

    def sentences(self, label: Any = None, most: int = 3) -> list[str]:
        at, steps = self.position(label), self.steps(label)
        name, (start, end) = quoted(label_text(self.classes[at])), self.proba[[0, -1], at]
        if steps.empty:
            return [f"With nothing known, the probability of {name} is {percent(start)}."]
        lines = [
            f"The probability of {name} starts at {percent(start)} and ends at {percent(end)}."
        ]
        steps["change"] = self.reasons(label)
        for sign, opening in ((1, f"Most in favour of {name}"), (-1, "Most against it")):
            change = sign * steps["change"]
            chosen = steps.loc[change[change >= SMALLEST_REASON].nlargest(most).index]
            if reasons := list(map(reason, chosen.index, chosen["value"], chosen["change"])):
                lines.append(f"{opening}: {'; '.join(reasons)}.")
        return lines

    def __repr__(self) -> str:
        table = [] if not self.columns else ["", self.steps().round(4).to_string()]
        heading = f"Predicted: {label_text(self.predicted)}"
        return "\n".join([heading, *self.sentences(), *table, *self.notes])


def percent(proba: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if 0 < proba < 0.0005 or 0.9995 <= proba < 1:
        return "under 0.1%" if proba < 0.5 else "over 99.9%"
    return f"{proba:.1%}"


def reason(column: str, value: str, change: float) -> str:
    return f"{column} = {value} {_in_points(round(1000 * change))}"


@cache
def _in_points(thousandths: int) -> str:
    return f"({thousandths / 10:+.1f} percentage points)"


def explain(model: FittedModel, case: Case) -> Explanation:
    cases = read_case(model, case)
    order, turns = _turns(model)
    known = [at for at, node in enumerate(order) if cases.columns[node].hidden is None]
    columns = [cases.columns[order[at]] for at in known]
    logs = model.proba_by_step(cases, turns, log=True)[[0, *(at + 1 for at in known)], 0]
    own = None
    if is_additive(model) and not model.unknown_cells(cases):
        average, alone = _own_terms(model, cases)
        logs_alone = dict(alone)
        own = np.array([average, *(logs_alone.get(order[at], [average])[0] for at in known)])
    return Explanation(
        model.class_index,
        tuple(column.name for column in columns),
        tuple(cell_texts(column, np.zeros(1, int))[0] for column in columns),
        logs,
        model.classes[model.decide(np.exp(logs[-1:]))[0]],
        case_notes(model.answer(cases)[1]),
        own,
    )


def example_row(model: FittedModel, frame: pd.DataFrame) -> int:
    """An early row that makes a good first example: of a class other than the commonest, rightly
    predicted, and likely without being certain, so that every column still has room to speak."""
    rows = frame.head(100)
    proba = model.proba(model.schema.read(rows))
    likeliest = proba.argmax(axis=1)
    pairs = zip(model.classes[likeliest], rows[model.schema.target], strict=True)
    wrong = [label_text(predicted) != label_text(truth) for predicted, truth in pairs]
    usual = likeliest == model.class_counts.argmax()
    return int(np.lexsort([abs(proba.max(axis=1) - 0.8), usual, wrong])[0])


def top_reasons(model: FittedModel, cases: Cases, decided: Ints, most: int) -> list[list[str]]:
    """(reasons, rows): each row's largest steps toward its decided class; "" where they run out."""
    n_columns, n_rows = len(cases.columns), cases.n_rows
    texts = np.full((most, n_rows), "", object)
    block = max(1, BLOCK_CELLS // ((n_columns + 1) * len(model.classes)))
    for start in range(0, n_rows, block):
        rows = np.arange(start, min(start + block, n_rows))
        changes, places = _changes(model, cases.take(rows), decided[rows]), np.arange(len(rows))
        best, sizes = np.empty((most, len(rows)), np.int64), np.empty((most, len(rows)))
        for rank in range(most):  # quicker than sorting all columns
            best[rank] = changes.argmax(axis=1)
            sizes[rank], changes[places, best[rank]] = changes[places, best[rank]], -np.inf
        for node in np.unique(best).tolist():
            ranks, at = np.nonzero((best == node) & (sizes >= SMALLEST_REASON))
            column = cases.columns[node]
            found = zip(cell_texts(column, rows[at]), sizes[ranks, at].tolist(), strict=True)
            texts[ranks, rows[at]] = [reason(column.name, *pair) for pair in found]
    reasons: list[list[str]] = texts.tolist()
    return reasons


def _changes(model: FittedModel, cases: Cases, decided: Ints) -> Floats:
    """(rows, nodes): what each node does for the row's decided class."""
    changes, rows = np.zeros((cases.n_rows, len(cases.columns))), np.arange(cases.n_rows)
    if is_additive(model):
        average, alone = _own_terms(model, cases)
        for node, logs in alone:
            changes[:, node] = np.exp(logs[rows, decided]) - np.exp(average[decided])
        # A row in which columns are inferred is no sum of terms.
        rows = np.flatnonzero(np.any(list(model.unknown_cells(cases).values()), axis=0))
    if len(rows):
        order, turns = _turns(model)
        proba = model.proba_by_step(cases.take(rows), turns)[:, np.arange(len(rows)), decided[rows]]
        changes[rows[:, None], order] = np.diff(proba, axis=0).T
    return changes


def _own_terms(model: FittedModel, cases: Cases) -> tuple[Floats, Iterator[tuple[int, Floats]]]:
    """The average case's log probabilities, and for each node those with each row's own term in
    place of the average one. A cell that is not known changes nothing."""
    averages = average_terms(model)
    average = np.log(model.prior) + sum(averages.values())

    def alone() -> Iterator[tuple[int, Floats]]:
        for node, by_row in column_terms(model, cases):
            terms = np.asfortranarray(by_row)  # which makes sums over a few classes quicker
            says = terms.any(axis=1, keepdims=True) & np.isfinite(terms.max(axis=1, keepdims=True))
            yield node, log_softmax(average + np.where(says, terms - averages.get(node, 0), 0), 1)

    return log_softmax(average), alone()


def _turns(model: FittedModel) -> tuple[list[int], Ints]:
    """The nodes in turn, and each one's step."""
    order = np.argsort(-model.importance, kind="stable").tolist()
    network, *others = model.networks
    if not (others or network.weighted):
        arcs = nx.DiGraph(network.arcs)
        arcs.add_nodes_from(order)
        arcs.remove_nodes_from([len(order)])
        # A node is as urgent as the most important one that waits for it.
        ranks = {node: (rank, rank) for rank, node in enumerate(order)}
        for node in reversed(list(nx.topological_sort(arcs))):
            ranks[node] = min(ranks[each][0] for each in (node, *arcs[node])), ranks[node][1]
        order = list(nx.lexicographical_topological_sort(arcs, ranks.get))
    return order, np.argsort(order)[:, None] + 1
