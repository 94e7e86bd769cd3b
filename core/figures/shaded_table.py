"""A table of shares, each cell shaded by its size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..arrays import Floats
from .style import ACCENT, base_layout, escape, ticks, translucent

MAX_PRINTED_COLUMNS = 26


def shaded_table(
    shares: Floats,
    printed: Sequence[Sequence[str]],
    notes: Sequence[Sequence[str]],
    rows: Sequence[object],
    columns: Sequence[object],
    titles: tuple[str, str],
    full: float = 1.0,
    room: int = 64,
) -> go.Figure:
    """Cells show `printed`, and `notes` on hover; both are already escaped. `titles` are of the
    rows and the columns, and `full` is the share that gets the deepest shade. Headings
    slant if they need `room` for more letters than that."""
    shading = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": full,
        # Translucent, so that the page's own text colour reads on it in light and dark.
        "colorscale": [[0, translucent(ACCENT, 0.04)], [1, translucent(ACCENT, 0.65)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": np.array(notes, object),
        "hoverinfo": "text",
    }
    y, x = np.indices(shares.shape).reshape(2, -1)
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": x,
        "y": y,
        "text": np.array(printed, object).ravel(),
        "textfont": {"size": 13 if len(columns) <= 12 else 11},
        "hoverinfo": "skip",
    }
    across, down = ticks(columns, 20), ticks(rows, 100)
    widest = max(map(len, across["ticktext"]))
    slanted = widest > 3 and widest * len(columns) > room
    cell_width = 30 if slanted else max(30, 6 * widest)
    least_width = 6 * max(map(len, down["ticktext"])) + 10 + cell_width * len(columns)
    plain: dict[str, Any] = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}
    across |= plain | {"range": [-0.5, len(columns) - 0.5], "side": "top"}
    across |= {"tickangle": -40 if slanted else 0, "title": _title(titles[1])}
    down |= plain | {"range": [len(rows) - 0.5, -0.5], "title": _title(titles[0])}
    row_height = 40 if len(rows) <= 5 else 24
    layout = base_layout(
        height=max(len(rows) * row_height + 64 + slanted * 4 * widest, 130),
        xaxis=across,
        yaxis=down,
        showlegend=False,
        meta={"least_width": least_width},
    )
    return go.Figure([shading, numbers][: 1 + (len(columns) <= MAX_PRINTED_COLUMNS)], layout)


def _title(text: str) -> dict[str, Any]:
    return {"text": escape(text), "standoff": 8, "font": {"size": 13}}
