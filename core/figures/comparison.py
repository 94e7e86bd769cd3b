"""The charts of a comparison."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..arrays import Floats
from ..data.labels import label_text
from ..evaluation.comparison import Comparison
from ..evaluation.uncertainty import INTERVAL
from ..metrics import METRICS
from . import style
from .shaded_table import largest, shaded_table
from .style import ACCENT, NEUTRAL, TRANSPARENT, base_layout, escape, line_trace, ticks, translucent

ROW_HEIGHT = 32
MAX_CLASSES = 40
MAX_LABEL, LINE_LETTERS = 44, 88  # of a class, and of the confusion matrix from side to side


def leaderboard_figure(comparison: Comparison, highlight: str | None = None) -> go.Figure:
    """Each model's score, best first, with its interval, over a small dot for each fold."""
    metric, board = METRICS[comparison.metric], comparison.leaderboard
    folds, rows = comparison.folds()[board.index].to_numpy(), np.arange(len(board))
    colours = [ACCENT if highlight in (key, None) else NEUTRAL for key in board.index]
    offsets = np.linspace(-0.18, 0.18, len(folds)) if len(folds) > 1 else np.zeros(1)
    faint = {"size": 5, "color": [translucent(colour, 0.6) for colour in colours] * len(folds)}
    each_fold = _dots(folds.ravel(), np.add.outer(offsets, rows).ravel(), "Each fold", faint)
    marker = {"size": 18, "symbol": "line-ns", "line": {"color": colours, "width": 3}}
    overall = _dots(board[comparison.metric], rows, "Overall", marker)
    score, ends = board[comparison.metric], board[["low", "high"]].to_numpy().T
    reach = {"array": ends[1] - score, "arrayminus": score - ends[0]}
    overall.update(
        error_x=reach | {"color": translucent(NEUTRAL, 0.25), "thickness": 18, "width": 0},
        text=list(map(metric.show_interval, *ends)),
        hovertemplate=f"Overall: %{{x}}<br>{INTERVAL}: %{{text}}<extra></extra>",
    )
    title = metric.title + (" " if metric.higher_is_better else ", lower is better<br>")
    title += f"(band: {INTERVAL}{'; dots: folds' if len(folds) > 1 else ''})"
    layout = _by_model(comparison, title, metric.percent, top=ROW_HEIGHT) | {"showlegend": False}
    _zoom_past_majority(layout, comparison, comparison.metric, np.vstack([folds, ends]))
    return go.Figure([each_fold, overall], layout)


def training_figure(comparison: Comparison) -> go.Figure:
    """Accuracy on the rows that a model learned from, beside that on rows it had not seen."""
    board = comparison.leaderboard
    rows, gaps = np.arange(len(board)), np.full(len(board), np.nan)
    seen, unseen = board["training_accuracy"], board["accuracy"]
    x, y = np.column_stack([seen, unseen, gaps]).ravel(), np.repeat(rows, 3)
    links = line_trace(x, y, translucent(NEUTRAL, 0.5), 2, showlegend=False, hoverinfo="skip")
    hollow = {"size": 13, "color": TRANSPARENT, "line": {"color": NEUTRAL, "width": 2}}
    traces = [
        links,
        _dots(seen, rows, "On its training rows", hollow),
        _dots(unseen, rows, "On unseen rows", {"size": 10, "color": ACCENT}),
    ]
    layout = _by_model(comparison, "Accuracy", percent=True, top=36)
    _zoom_past_majority(layout, comparison, "accuracy", np.array([seen, unseen]))
    return go.Figure(traces, layout)


def confusion_figure(comparison: Comparison, key: str) -> go.Figure:
    """Counts, shaded by their share of the true class; of the MAX_CLASSES commonest classes."""
    confusion = comparison.confusion(key)
    totals = confusion.sum(axis=1).to_numpy()
    kept = largest(totals, MAX_CLASSES)
    counts = confusion.to_numpy()[np.ix_(kept, kept)]
    rates = counts / np.maximum(totals[kept, None], 1)
    labels = [label_text(label) for label in confusion.index[kept]]
    notes = [
        [
            f"True: {escape(truth)}<br>Predicted: {escape(predicted)}<br>"
            f"<b>{counts[row, at]:,} rows</b> ({rates[row, at]:.1%} of the true class)"
            for at, predicted in enumerate(labels)
        ]
        for row, truth in enumerate(labels)
    ]
    printed = [[f"{n:,}" if n or len(kept) <= 10 else "" for n in row] for row in counts]
    rows = style.shorten(labels, MAX_LABEL if len(kept) <= 10 else 28)
    room = min(LINE_LETTERS - max(map(len, rows)), 64)
    return shaded_table(rates, printed, notes, rows, labels, ("True", "Predicted"), room)


def neighbours_figure(comparison: Comparison, ks: Mapping[str, int], beside: str) -> go.Figure:
    """kNN's accuracy over k, and the model `beside` as a level line. `ks` gives the k of each of
    the comparison's kNN models; those that have not run yet leave a gap."""
    accuracy = comparison.summary["accuracy"]
    dots: dict[str, Any] = {"mode": "lines+markers", "marker_size": 9, "name": "Nearest neighbours"}
    traces = [line_trace(list(range(len(ks))), accuracy.reindex(list(ks)), ACCENT, **dots)]
    span = [-0.3, len(ks) - 0.7]
    if beside in accuracy:
        name = escape(comparison.title(beside))
        traces.append(line_trace(span, [accuracy[beside]] * 2, NEUTRAL, dash="dash", name=name))
    layout = base_layout(
        height=280,
        xaxis=ticks(ks.values()) | {"title": "k, the number of neighbours", "range": span},
        yaxis={"title": "Accuracy", "tickformat": ".1~%"},
    )
    return go.Figure(traces, layout)


def _zoom_past_majority(
    layout: dict[str, Any], comparison: Comparison, metric: str, scores: Floats
) -> None:
    """A baseline so far off that it would squash the models is printed at the edge instead.
    `scores` has a column for each model of the leaderboard."""
    board = comparison.leaderboard
    is_majority = board.index.map(comparison.kind) == "majority"
    others, place = scores[:, ~is_majority], int(is_majority.argmax())
    if not is_majority.any() or not np.isfinite(others).any():
        return
    low, high, baseline = np.nanmin(others), np.nanmax(others), board[metric].iloc[place]
    span, shown = max(float(high - low), 0.01), METRICS[metric].show(baseline)
    if max(low - baseline, baseline - high) > 1.5 * span:
        layout["xaxis"]["range"] = [low - 0.15 * span, high + 0.15 * span]
        left = baseline < low
        note = {"text": f"← {shown}" if left else f"{shown} →", "x": 0 if left else 1}
        row = {"y": place, "xref": "paper", "showarrow": False}
        layout["annotations"] = [note | row]


def _dots(x: Any, y: Any, name: str, marker: dict[str, Any]) -> go.Scatter:
    note = f"{name}: %{{x}}<extra></extra>"
    return go.Scatter(x=x, y=y, mode="markers", name=name, marker=marker, hovertemplate=note)


def _by_model(comparison: Comparison, title: str, percent: bool, top: int) -> dict[str, Any]:
    titles = [comparison.title(key) for key in comparison.leaderboard.index]
    bottom = 46 + 17 * title.count("<br>")
    digits = {"tickformat": ".1~%", "hoverformat": ".1%"} if percent else {"hoverformat": ".3f"}
    heading = style.axis_title(title)
    return base_layout(
        height=top + ROW_HEIGHT * len(titles) + bottom,
        margin={"l": 8, "r": 8, "t": top, "b": bottom},
        xaxis={"title": heading, "showgrid": True, "fixedrange": True, "nticks": 6} | digits,
        yaxis=style.rows_axis(titles),
    )
