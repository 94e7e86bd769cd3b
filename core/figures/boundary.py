"""Decision regions, shaded by probability, with their borders and the rows or their density."""

import base64
import io
import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats
from ..inspection.boundary import Axis, Boundary
from ..inspection.density import Contour
from ..reading.wording import counted
from ..seeds import seeded
from . import style
from .style import NEUTRAL, base_layout, class_colours, escape, line_trace, shorten, ticks

SHADES = 32
PIXELS = 400
_PLATE = "rgba(255,255,255,0.75)"
PALEST, DEEPEST = 0.04, 0.42
HOVER_STEPS = 24
TICK = 16  # the most letters of a label on an axis
LINE, FRAME = 19, 200  # pixels for a label or a key, and for the titles and labels around the plot
MAX_LEGEND = 10  # more classes would crowd out the plot, whose regions carry their names


def boundary_figure(boundary: Boundary, title: str = "", height: int = 440) -> go.Figure:
    """`title` names the model. The line under it says whether it was refitted or sliced."""
    names, colours = _names_and_colours(boundary)
    layout = _layout(boundary, title, height, marks := _jittered(boundary))
    layout["images"].append(_dots(boundary, marks, colours))
    if boundary.unplaced:
        note = f"Not shown: {counted(boundary.unplaced, 'row')} with a blank or far-off number"
        corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        layout["annotations"].append(corner | {"text": note, "showarrow": False, "font_size": 12})
        layout["margin"]["t"] += LINE
    keys = [
        {"x": [None], "y": [None], "name": name, "marker": {"color": colour, "size": 10}}
        for name, colour in zip(names[:MAX_LEGEND], colours, strict=False)
    ]
    dot = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    return go.Figure([_notes(boundary, names), *(dot | key for key in keys)], layout)


def density_figure(boundary: Boundary, contours: list[Contour], title: str = "") -> go.Figure:
    """The regions with contours in place of the rows, none of which is in the figure."""
    names, colours = _names_and_colours(boundary)
    drawn = np.concatenate([np.empty((0, 2)), *(contour.lines[:, 0] for contour in contours)])
    # A legend taller than the plot would scroll, and lose its end in print.
    layout = _layout(boundary, title, max(480, FRAME + LINE * len(names)), list(drawn.T))
    layout["shapes"] += [
        _path(contour.lines, colours[contour.label], 2.4 if contour.is_inner else 1.2)
        for contour in contours
    ]
    layout["showlegend"] = True
    layout["legend"] |= {"orientation": "v", "x": 1.02, "y": 1, "yref": "paper", "yanchor": "top"}
    keys = [
        line_trace([None], [None], colour, 3, name=name)
        for name, colour in zip(names, colours, strict=True)
    ]
    return go.Figure([_notes(boundary, names), *keys], layout)


def _names_and_colours(boundary: Boundary) -> tuple[list[str], list[str]]:
    return style.short_labels(boundary.classes, 20), list(class_colours(boundary.classes).values())


def _layout(boundary: Boundary, title: str, height: int, marks: list[Floats]) -> dict[str, Any]:
    """`marks` are the x and y of what is drawn over the regions, whose names keep clear of it."""
    names, colours = _names_and_colours(boundary)
    kind = "A slice of the full model" if boundary.is_slice else "Refitted on these two columns"
    text = f'{escape(title)}<br><span style="font-size:13px;font-weight:400">{kind}</span>'
    heading = {"text": text if title else kind, "x": 0, "font": {"size": 15}}
    legend = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    return base_layout(
        height=max(height, FRAME + 15 * len(boundary.y.labels)) if boundary.y.labels else height,
        title=heading | {"y": 1, "yanchor": "top", "pad": {"t": 18, "l": 2}},
        margin=_margin(boundary, names),
        xaxis=_axis(boundary.x),
        yaxis=_axis(boundary.y),
        legend=legend | style.FIXED_LEGEND,
        showlegend=len(names) <= MAX_LEGEND,
        annotations=_region_names(boundary, names, marks),
        shapes=[_path(boundary.lines, NEUTRAL, 1.6)] if len(boundary.lines) else [],
        images=[_regions(boundary, colours)],
        hovermode="closest",
    )


def _margin(boundary: Boundary, names: list[str]) -> dict[str, int]:
    """About what the labels need. Plotly widens one that is short, by drawing everything again."""
    x, y = ([len(label) for label in shorten(a.labels, TICK)] for a in (boundary.x, boundary.y))
    slanted = 3 * max(x) if x and max(x) * len(x) > 40 else 0
    per_line = max(1, 420 // (60 + 6 * max(map(len, names))))
    legend = 10 + LINE * math.ceil(len(names) / per_line) if len(names) <= MAX_LEGEND else 0
    return {"l": 44 + 6 * max(y, default=4), "r": 8, "t": 50, "b": 62 + slanted + legend}


def _path(lines: Floats, colour: str, width: float) -> dict[str, Any]:
    """One path, where a trace would make the browser draw each segment by itself."""
    path = "".join(
        f"M{a:.15g},{b:.15g}L{c:.15g},{d:.15g}" for a, b, c, d in lines.reshape(-1, 4).tolist()
    )
    return {"type": "path", "path": path, "line": {"color": colour, "width": width}}


def _nearest(axis: Axis, fractions: np.ndarray) -> np.ndarray:
    """The places on the grid that lie these fractions of the way along it."""
    edges = (axis.grid[:-1] + axis.grid[1:]) / 2
    places: np.ndarray = edges.searchsorted(axis.grid[0] + fractions * np.ptp(axis.grid))
    return places


def _axis(axis: Axis) -> dict[str, Any]:
    title = {"text": style.short_text(axis.name, 40), "standoff": 10}
    span = [axis.grid[0], axis.grid[-1]]
    shared = {"title": title, "range": span, "showgrid": False, "zeroline": False}
    return shared | (
        ticks(axis.labels, TICK) | {"ticklabeloverflow": "allow"} if axis.labels else {}
    )


def _regions(boundary: Boundary, colours: list[str]) -> dict[str, Any]:
    """A picture behind the plot, which a browser paints far quicker than an uneven heatmap."""
    even = 1 / len(colours)
    shade = (((boundary.confidence - even) / (1 - even)).clip(0, 1) * SHADES).round() / SHADES
    palette = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    cells = np.dstack([palette[boundary.decided], 255 * (PALEST + (DEEPEST - PALEST) * shade)])
    pixels = (np.arange(PIXELS) + 0.5) / PIXELS
    across, up = _nearest(boundary.x, pixels), _nearest(boundary.y, pixels)
    image, picture = Image.fromarray(cells.astype(np.uint8)[up[::-1]][:, across]), io.BytesIO()
    image.save(picture, "png", compress_level=1)
    return _over_the_plot(boundary, "png", picture.getvalue())


def _over_the_plot(boundary: Boundary, kind: str, content: bytes) -> dict[str, Any]:
    x, y = boundary.x.grid, boundary.y.grid
    return {
        "source": f"data:image/{kind};base64,{base64.b64encode(content).decode()}",
        **{"xref": "x", "x": x[0], "sizex": x[-1] - x[0], "sizing": "stretch"},
        **{"yref": "y", "y": y[-1], "sizey": y[-1] - y[0], "layer": "below"},
    }


def _spots(axis: Axis) -> tuple[np.ndarray, list[str]]:
    """Some places on the grid, and what each stands for."""
    if axis.labels:
        places = axis.grid.searchsorted(np.arange(len(axis.labels)))
        return places, [escape(label) for label in shorten(axis.labels, 40)]
    even = np.linspace(axis.grid[0], axis.grid[-1], HOVER_STEPS)
    places = np.unique(axis.grid.searchsorted(even))
    digits = max(0, 2 - int(np.floor(np.log10(np.ptp(axis.grid)))))
    return places, [f"{value:,.{digits}f}" for value in axis.grid[places]]


def _notes(boundary: Boundary, names: list[str]) -> dict[str, Any]:
    """Hover text on a coarser grid, which keeps the figure light."""
    (columns, xs), (rows, ys) = _spots(boundary.x), _spots(boundary.y)
    cells = np.ix_(rows, columns)
    decided, proba = boundary.decided[cells].tolist(), boundary.confidence[cells].tolist()
    notes = [
        [f"<b>{names[at]}</b>: {p:.0%}<br>at {x}; {y}" for x, at, p in zip(xs, *row, strict=True)]
        for y, *row in zip(ys, decided, proba, strict=True)
    ]
    return {
        "type": "heatmap",
        # Evenly spaced and smoothed, it costs the browser a pixel for each cell.
        "x": np.linspace(boundary.x.grid[columns[0]], boundary.x.grid[columns[-1]], len(columns)),
        "y": np.linspace(boundary.y.grid[rows[0]], boundary.y.grid[rows[-1]], len(rows)),
        "zsmooth": "fast",
        "z": np.zeros((len(rows), len(columns)), np.uint8),
        "text": np.array(notes, object),
        "hoverinfo": "text",
        "opacity": 0,
        "showscale": False,
    }


def _jittered(boundary: Boundary) -> list[np.ndarray]:
    """The points' x and y, spread within their labels."""
    jitter = seeded(0).uniform(-0.32, 0.32, (2, len(boundary.points)))
    axes = zip("xy", (boundary.x, boundary.y), jitter, strict=True)
    return [
        boundary.points[on].to_numpy() + (shift if axis.labels else 0) for on, axis, shift in axes
    ]


def _dots(boundary: Boundary, marks: list[Floats], colours: list[str]) -> dict[str, Any]:
    """The rows as one picture, since plotly takes longer over markers than over all the rest.
    They keep the sample's random order, so that no class is always painted over another."""
    n_rows, (x, y) = len(boundary.points), marks
    radius = 4.5 if n_rows < 50 else 3.5 if n_rows < 400 else 2.5
    across = 100 * (x - boundary.x.grid[0]) / np.ptp(boundary.x.grid)
    down = 100 * (boundary.y.grid[-1] - y) / np.ptp(boundary.y.grid)
    circles = "".join(
        f'<circle cx="{left:.2f}%" cy="{top:.2f}%" r="{radius}" fill="{colours[label]}"/>'
        for left, top, label in zip(across, down, boundary.points["truth"], strict=True)
    )
    rim = 'stroke="#FFF" stroke-opacity="0.7" stroke-width="0.6"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {rim}>{circles}</svg>'
    image = _over_the_plot(boundary, "svg+xml", svg.encode())
    # Of two pictures in exactly the same place, plotly draws only the first.
    return image | {"sizex": image["sizex"] * (1 + 1e-9)}


def _region_names(
    boundary: Boundary, names: list[str], marks: list[Floats]
) -> list[dict[str, Any]]:
    """Each class's name, at the spot of its regions that is clearest of borders and marks."""
    side = 60
    xs, ys = (np.linspace(axis.grid[0], axis.grid[-1], side) for axis in (boundary.x, boundary.y))
    columns, rows = boundary.x.grid.searchsorted(xs), boundary.y.grid.searchsorted(ys)
    decided, notes = boundary.decided[np.ix_(rows, columns)], []
    x, y = marks
    empty = np.ones_like(decided, bool)
    empty[ys[:-1].searchsorted(y), xs[:-1].searchsorted(x)] = False
    # A name is wider than it is tall, so a step across counts for less.
    clear = distance_transform_edt(empty, sampling=(1, 0.5))
    for place in np.unique(decided):
        room = distance_transform_edt(np.pad(decided == place, 1), sampling=(1, 0.5))[1:-1, 1:-1]
        fits = room >= side * (0.02 + 0.003 * min(len(names[place]), 12))
        row, column = np.unravel_index((fits * (np.minimum(room, clear) + 1)).argmax(), room.shape)
        if fits.any():
            text = f"<b>{names[place]}</b>"
            spot = {"x": xs[column], "y": ys[row], "showarrow": False, "borderpad": 2}
            notes.append(spot | {"text": text, "font": {"color": "#1B2433"}, "bgcolor": _PLATE})
    return notes
