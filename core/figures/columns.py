"""The classes, and each column against them. The tables come from `Survey`."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..encoding.labels import label_text
from .style import base_layout, class_colours, escape, shorten, translucent

MAX_BARS = 20
_CLASSES_SIDE_BY_SIDE = 4


def balance_figure(balance: pd.DataFrame) -> go.Figure:
    """A bar for each class, or for the largest of many."""
    colours = class_colours(balance.index)
    shown = balance if len(balance) <= 30 else balance.nlargest(30, "rows")
    bars = go.Bar(
        x=shown["rows"],
        y=axis_labels(shown.index),
        orientation="h",
        marker_color=[colours[label] for label in shown.index],
        text=[f"{rows:,} ({share:.1%})" for rows, share in shown.itertuples(index=False)],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="y+text",
    )
    layout = base_layout(
        height=max(110, 40 + 24 * len(shown)),
        xaxis={"visible": False, "range": [0, 1.35 * shown["rows"].max()]},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )
    return go.Figure(bars, layout)


def distribution_figure(counts: pd.DataFrame) -> go.Figure:
    """How each class spreads over a column's values."""
    shares = counts / counts.sum().clip(lower=1)
    numeric = counts.index.dtype.kind == "f"
    if not numeric:
        shares = shares.loc[_commonest(counts)]
    x = shares.index if numeric else axis_labels(shares.index)
    few = shares.shape[1] <= _CLASSES_SIDE_BY_SIDE
    traces = []
    for (label, colour), name in zip(
        class_colours(counts.columns).items(), axis_labels(counts.columns), strict=True
    ):
        common = {"x": x, "y": shares[label], "name": name, "hovertemplate": "%{x}: %{y:.1%}"}
        if numeric:
            area = {"fill": "tozeroy", "fillcolor": translucent(colour, 0.18)} if few else {}
            line = {"color": colour, "shape": "hvh", "width": 2 if few else 1.3}
            traces.append(go.Scatter(mode="lines", line=line, **area, **common))
        else:
            traces.append(go.Bar(marker_color=colour, **common))
    layout = base_layout(
        height=320,
        xaxis={
            "type": "linear" if numeric else "category",
            "title": _title(counts),
            "showgrid": False,
        },
        yaxis={"title": "Share of the class's rows", "tickformat": ".0%", "rangemode": "tozero"},
    )
    return go.Figure(traces, _with_legend(layout, counts))


def rates_figure(counts: pd.DataFrame) -> go.Figure:
    """The mix of classes in each of a column's bins or labels."""
    shown = counts.loc[_commonest(counts)]
    rates, x = shown.div(shown.sum(axis=1).clip(lower=1), axis=0), axis_labels(shown.index)
    traces = [
        go.Bar(
            x=x,
            y=rates[label],
            name=name,
            marker_color=colour,
            customdata=shown[label],
            hovertemplate="%{x}: %{y:.1%}, %{customdata:,} rows",
        )
        for (label, colour), name in zip(
            class_colours(counts.columns).items(), axis_labels(counts.columns), strict=True
        )
    ]
    layout = base_layout(
        height=320,
        barmode="stack",
        xaxis={"type": "category", "title": _title(counts)},
        yaxis={"title": "Share of the rows there", "tickformat": ".0%", "range": [0, 1]},
    )
    return go.Figure(traces, _with_legend(layout, counts))


def axis_labels(labels: pd.Index, limit: int = 24) -> list[str]:
    return [escape(text) for text in shorten(map(label_text, labels), limit)]


def _commonest(counts: pd.DataFrame) -> pd.Index:
    return counts.index if len(counts) <= MAX_BARS else counts.sum(axis=1).nlargest(MAX_BARS).index


def _title(counts: pd.DataFrame) -> str:
    cut = len(counts) > MAX_BARS and counts.index.dtype.kind != "f"
    name = escape(shorten([counts.index.name], 40)[0])
    return f"{name} (the {MAX_BARS} commonest of {len(counts):,})" if cut else name


def _with_legend(layout: dict[str, Any], counts: pd.DataFrame) -> dict[str, Any]:
    """Many classes get a list at the side, which scrolls."""
    legend = layout["legend"] if counts.shape[1] <= 6 else {"orientation": "v"}
    return layout | {"legend": legend | {"traceorder": "normal"}}
