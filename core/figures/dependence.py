"""Which columns tell most about the class, and which depend on each other."""

import pandas as pd
import plotly.graph_objects as go

from .columns import axis_labels
from .style import ACCENT, NEUTRAL, base_layout, translucent


def ranking_figure(ranking: pd.DataFrame, most: int = 12) -> go.Figure:
    shown = ranking.head(most)
    bars = go.Bar(
        x=shown["share"],
        y=axis_labels(shown.index, 28),
        orientation="h",
        marker_color=NEUTRAL,
        customdata=shown["information"],
        texttemplate="%{x:.1%}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y}: %{customdata:.3f} bits<extra></extra>",
    )
    layout = base_layout(
        height=max(110, 40 + 24 * len(shown)),
        xaxis={"visible": False, "range": [0, 1.2 * max([1e-6, *shown["share"]])]},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )
    return go.Figure(bars, layout)


def dependence_figure(dependence: pd.DataFrame) -> go.Figure:
    names = axis_labels(dependence.index, 20)
    cells = go.Heatmap(
        z=dependence.to_numpy(),
        x=names,
        y=names,
        zmin=0,
        xgap=1,
        ygap=1,
        colorscale=[[0, translucent(ACCENT, 0.06)], [1, translucent(ACCENT, 1)]],
        colorbar={"title": "bits", "thickness": 12, "outlinewidth": 0},
        hoverongaps=False,
        hovertemplate="%{y} and %{x}: %{z:.3f} bits<extra></extra>",
    )
    axis = {"type": "category", "showgrid": False, "dtick": 1, "tickfont": {"size": 12}}
    layout = base_layout(
        height=max(300, 150 + 17 * len(names)),
        xaxis=axis | {"tickangle": -45},
        yaxis=axis | {"autorange": "reversed"},
    )
    return go.Figure(cells, layout)
