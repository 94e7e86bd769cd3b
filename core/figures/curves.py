"""Curves with a line for each model of a comparison."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..data.labels import label_text
from ..evaluation.comparison import Comparison
from ..metrics import METRICS
from .style import PALETTE, base_layout, guide_trace, line_trace, short_text

MAX_POINTS = 400
HEIGHT = 380
RATE_AXIS = {"tickformat": ".0%", "hoverformat": ".1%", "range": [-0.02, 1.02], "showgrid": True}
Keys = Iterable[str] | None


def roc_figure(comparison: Comparison, keys: Keys = None) -> go.Figure:
    name = positive_name(comparison)
    curves = {key: _thin(comparison.roc(key)) for key in _chosen(comparison, keys)}
    axes = {
        "false_positive_rate": "False positive rate: other rows flagged",
        "recall": f"True positive rate: {name} rows found",
    }
    return _rate_curves(comparison, curves, axes)


def precision_recall_figure(comparison: Comparison, keys: Keys = None) -> go.Figure:
    name = positive_name(comparison)
    curves = {key: _thin(comparison.precision_recall(key)) for key in _chosen(comparison, keys)}
    axes = {"recall": f"Recall: {name} rows found", "precision": "Precision: flags that are right"}
    rate = np.average(
        comparison.experiment.tested_truth == comparison.focus,
        weights=comparison.experiment.tested_weights,
    )
    figure = _rate_curves(comparison, curves, axes, guide_ends=(rate, rate))
    # Precision between two thresholds is not on the straight line that joins them.
    return figure.update_traces(line_shape="vh")


def calibration_figure(comparison: Comparison, keys: Keys = None) -> go.Figure:
    """A larger dot holds more rows."""
    name = positive_name(comparison)
    curves = {key: comparison.calibration(key) for key in _chosen(comparison, keys)}
    axes = {"predicted": f"Predicted probability of {name}", "observed": "Observed frequency"}
    figure = _rate_curves(comparison, curves, axes, "Perfect")
    for trace, curve in zip(figure.data, curves.values(), strict=False):
        sizes = 4 + 14 * np.sqrt(curve["rows"] / curve["rows"].sum())
        note = "%{y} of %{customdata:,} rows given about %{x}"
        marker = {"size": sizes, "opacity": 1, "line": {"width": 0}}
        trace.update(mode="lines+markers", marker=marker, customdata=curve["rows"])
        trace.update(hovertemplate=note)
    return figure


def gains_figure(comparison: Comparison, keys: Keys = None) -> go.Figure:
    name, taken = positive_name(comparison), np.linspace(0, 1, 11)
    curves = {
        key: pd.DataFrame({"taken": taken, "found": [0, *comparison.gains(key)["captured"]]})
        for key in _chosen(comparison, keys)
    }
    axes = {"taken": "Rows taken, likeliest first", "found": f"{name} rows found"}
    return _rate_curves(comparison, curves, axes)


def learning_figure(comparison: Comparison, curve: pd.DataFrame) -> go.Figure:
    """`curve` is what `comparison.learning_curve` gave."""
    metric = METRICS[comparison.metric]
    traces = [
        _line(comparison, key, curve.index, scores).update(mode="lines+markers")
        for key, scores in curve.items()
    ]
    across = {"title": "Training rows", "type": "log", "tickvals": curve.index, "tickformat": ","}
    up = {"title": metric.title, "tickformat": ".1~%" if metric.percent else ".3~f"}
    return go.Figure(traces, _layout(across, up))


def positive_name(comparison: Comparison) -> str:
    return f"“{short_text(label_text(comparison.classes[comparison.focus]), 20)}”"


def _chosen(comparison: Comparison, keys: Keys) -> list[str]:
    """By default, every model but the majority class, which the dashed line stands for."""
    if keys is None:
        return [key for key in comparison.leaderboard.index if comparison.kind(key) != "majority"]
    return [keys] if isinstance(keys, str) else list(keys)


def _thin(curve: pd.DataFrame) -> pd.DataFrame:
    """Points at even steps along the curve, which draw the same line as all of them."""
    if len(curve) <= MAX_POINTS:
        return curve
    steps = np.abs(np.diff(np.nan_to_num(curve.iloc[:, 1:].to_numpy()), axis=0)).sum(axis=1)
    along = np.append(0, steps.cumsum())
    after = along.searchsorted(np.linspace(0, along[-1], MAX_POINTS // 2))
    # The point before each too, so that a long straight stretch keeps both its ends.
    return curve.iloc[np.unique(np.r_[after, after - 1, len(curve) - 1].clip(0, len(curve) - 1))]


def size_figure(comparison: Comparison, curve: pd.Series) -> go.Figure:
    """A scorecard's `size_curve`, beside the best score on the leaderboard."""
    metric, best = METRICS[comparison.metric], comparison.ranked[0]
    sizes, level = curve.index.to_numpy(), comparison.score(best, comparison.metric)
    own = line_trace(sizes, curve.to_numpy(), PALETTE[0], 2, mode="lines+markers", name="Scorecard")
    guide = guide_trace(sizes[[0, -1]], [level] * 2, short_text(comparison.title(best), 40), 1.5)
    across = {"title": "Most columns", "tickvals": sizes, "type": "log"}
    up = {"title": metric.title, "tickformat": ".1~%" if metric.percent else ".3~f"}
    return go.Figure([own, guide], _layout(across, up) | {"height": 260})


def _line(comparison: Comparison, key: str, x: Any, y: Any) -> go.Scatter:
    """A model has the same colour in every chart of a comparison."""
    order = sorted(comparison.runs, key=lambda other: comparison.kind(other) == "majority")
    place, name = order.index(key), short_text(comparison.title(key), 40)
    dash = "solid" if place < len(PALETTE) else "dot"
    colour = PALETTE[place % len(PALETTE)]
    return line_trace(np.asarray(x), np.asarray(y), colour, 2, dash, name=name)


def _rate_curves(
    comparison: Comparison,
    curves: Mapping[str, pd.DataFrame],
    axes: dict[str, str],
    guide: str = "Chance",
    guide_ends: tuple[Any, Any] = (0, 1),
) -> go.Figure:
    (x, across), (y, up) = axes.items()
    traces = [_line(comparison, key, curve[x], curve[y]) for key, curve in curves.items()]
    for trace, curve in zip(traces, curves.values(), strict=True):
        if "threshold" in curve:
            note = "%{x}, %{y}<br>at a threshold of %{customdata:.3f}"
            trace.update(customdata=curve["threshold"].clip(upper=1), hovertemplate=note)
    layout = _layout(RATE_AXIS | {"title": across}, RATE_AXIS | {"title": up})
    return go.Figure([*traces, guide_trace([0, 1], guide_ends, guide, 1)], layout)


def _layout(across: dict[str, Any], up: dict[str, Any]) -> dict[str, Any]:
    return base_layout(height=HEIGHT, xaxis=across, yaxis=up, legend={"y": 0.5}, showlegend=True)
