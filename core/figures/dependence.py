"""Mutual information: of each column with the class, and between columns."""

import pandas as pd
import plotly.graph_objects as go

from .columns import labelled_bars
from .style import ACCENT, NEUTRAL, base_layout, short_labels, translucent


def ranking_figure(ranking: pd.DataFrame, most: int = 12) -> go.Figure:
    shown = ranking.head(most)
    top = 1.2 * max([1e-6, *shown["share"]])
    note = "%{y}: %{customdata:.3f} bits<extra></extra>"
    figure = labelled_bars(shown["share"], 28, top, marker_color=NEUTRAL, texttemplate="%{x:.1%}")
    return figure.update_traces(customdata=shown["information"], hovertemplate=note)


def dependence_figure(dependence: pd.DataFrame) -> go.Figure:
    names = short_labels(dependence.index, 20)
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
        height=150 + max(17 * len(names), min(100 + 20 * len(names), 420)),
        xaxis=axis | {"tickangle": -45},
        yaxis=axis | {"autorange": "reversed"},
    )
    return go.Figure(cells, layout)
