"""One call for each picture that a notebook wants most. The rest are in `figures`."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from .encoding.dataset import make_dataset
from .encoding.labels import match
from .errors import InputError
from .estimators.base import Classifier
from .estimators.bayesian import BayesClassifier, fitted_bayesian
from .estimators.inputs import as_frame, as_series
from .evaluation.comparison import Comparison
from .figures.answers import waterfall_figure
from .figures.boundary import boundary_figure
from .figures.comparison import leaderboard_figure
from .figures.network import network_figure
from .figures.node import node_figure
from .questions.boundary import axis_columns, refitted_boundary
from .questions.explanation import Explanation


def plot_network(model: BayesClassifier, focus: str | None = None) -> go.Figure:
    """The model's graph. `focus` keeps only that column, its parents and its children."""
    model = fitted_bayesian(model, "drawn")
    focus = None if focus is None else _spelled(focus, list(model.graph_))
    return network_figure(model.graph_, model.schema_.target, focus=focus)


def plot_table(model: BayesClassifier, column: str) -> go.Figure:
    """A column's conditional probability table, or its bell curves or telling words."""
    return node_figure(fitted_bayesian(model, "drawn").node(column))


def plot_boundary(
    model: Classifier, X: Any, y: Any, columns: Sequence[str] | None = None
) -> go.Figure:
    """What a copy of the model decides when it learns from two columns alone: those named, or
    two that say much about the class."""
    if not isinstance(model, Classifier):
        raise InputError(f"Only a BayesLens model can be drawn, not a {type(model).__name__}.")
    data = make_dataset(as_frame(X), as_series(y), model.columns)[0]
    usable = axis_columns(data)
    axes = usable[:2] if columns is None else [_spelled(name, usable) for name in columns]
    if isinstance(columns, str) or len(axes) != 2:
        raise InputError("A boundary needs two columns of numbers or labels. Name two in a list.")
    return boundary_figure(refitted_boundary(model, data, axes[0], axes[1]), type(model).__name__)


def plot_comparison(comparison: Comparison) -> go.Figure:
    """Each model's score, best first, with a dot for each fold."""
    return leaderboard_figure(comparison)


def plot_explanation(explanation: Explanation, label: Any = None) -> go.Figure:
    """The waterfall from the prior to the probability of a class, by default the predicted one."""
    return waterfall_figure(explanation, label)


def _spelled(name: str, names: list[str]) -> str:
    """As the model spells it. A name that it lacks is left for the figure to refuse."""
    position = int(match([str(name)], names)[0])
    return names[position] if position >= 0 else name
