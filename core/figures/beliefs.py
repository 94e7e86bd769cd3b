"""A network whose nodes are cards, with a bar for the probability of each state.

A `Plan` does not depend on the evidence, so that a click moves the bars and nothing else.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from ..data.labels import BLANK_LABEL
from ..model.beliefs import Beliefs
from . import arcs as looks
from . import geometry
from .canvas import Button, Canvas, Line, Rect, Text
from .excerpt import excerpt
from .geometry import ARROW_LENGTH, Box, Curve, Drawing
from .layout import Arc
from .network import CLASS, COLUMN, SELECTED
from .style import NEUTRAL, TRANSPARENT, shorten, translucent

NARROWEST, WIDEST, TITLE_HEIGHT, ROW_HEIGHT = 112, 172, 20, 15  # of a card
TITLE_LETTER, LABEL_LETTER, BESIDE_LABEL = 6.6, 5.6, 48  # pixels
MAX_LABELS = 8  # that all get a row, as a seven-point scale and its blanks do
MAX_ROWS = 5  # of a card with more labels than that, or with bins
SCREEN = (940, 520)  # the room that a plan tries to fit
MAX_SHRINK = 1.15  # a plan wider than the screen by more would be hard to read
MARGIN, KEY_HEIGHT = 6, 22
INK, FAINT_INK, BAR, OBSERVED = "#1B2433", "#566174", "#A9C3F5", "#2B3547"
MARK = "#D97A00"
_TURNS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}


@dataclass(frozen=True)
class Plan:
    drawing: Drawing
    arcs: dict[Arc, dict[str, Any]]
    faint: list[Arc]  # from a class that is every column's parent
    target: str | None
    rows: dict[str, list[int]]  # the states that have a row, in each node; none in a histogram
    width_by: str = "strength"
    note: str = ""


def plan(
    graph: nx.DiGraph,
    target: str | None,
    prior: Beliefs | None,
    focus: str | None = None,
    keep: str | None = None,
    width_by: str = "strength",
    screen: tuple[float, float] = SCREEN,
) -> Plan:
    """From the top down or from left to right, whichever fits the screen better. Many bins make
    a histogram, and of many labels the likeliest under `prior` get bars. Without `prior`, a card
    is only a name."""
    part = excerpt(graph, target, focus, keep)
    arcs = {(a, b): data for a, b, data in part.graph.edges(data=True)}
    own, has_hub = looks.shaping(graph, target, arcs, width_by)
    rows = {node: _listed_states(prior, node) if prior else [] for node in part.graph}
    heights = {node: _height(prior, node, rows[node]) for node in rows}
    widths = {node: _card_width(prior, node, rows[node]) for node in rows}
    hub, (across, down) = target if has_hub else None, screen
    spread = max(1.0, (len(rows) / 16) ** 0.25)
    options = [geometry.layered(widths, own, hub, heights, across * min(spread, MAX_SHRINK))]
    if len(rows) <= 30:
        for room in (0.75 * down * spread, down * spread):
            options.append(geometry.layered(heights, own, hub, widths, room).transposed())
    trimmed = [_trimmed(drawing) for drawing in options]
    # A page scrolls down more readily than sideways.
    narrow = [one for one in trimmed if _width(one) <= MAX_SHRINK * across] or trimmed[:1]
    best = min(narrow, key=lambda one: round(max(_width(one) / across, one.height / down, 1), 1))
    faint = [arc for arc in arcs if arc[0] == hub]
    return Plan(best, arcs, faint, target, rows, width_by, part.note)


def whole_card(beliefs: Beliefs, node: str, target: str | None, most: int = 200) -> Plan:
    """One node with all of its states."""
    rows = _likeliest(beliefs, node, most)
    box = Box(0, 0, 1.5 * WIDEST, height=_height(beliefs, node, rows))
    return Plan(_trimmed(Drawing({node: box}, {})), {}, [], target, {node: rows})


def draw(
    made: Plan,
    beliefs: Beliefs | None,
    before: Beliefs | None = None,
    selected: str | None = None,
    lit: Collection[Arc] = (),
) -> Canvas:
    """A mark shows where each bar stood `before`. A button's action is its node's position in the
    plan, and for a bar its state's too: "3" or "3 1"."""
    drawing, used = made.drawing, looks.marks_used(made.arcs)
    key = [(look.meaning, look) for look in used]
    key_width = sum(geometry.box_width(meaning) + 30 for meaning, _ in key)
    width = max(_width(drawing), key_width, geometry.box_width(made.note) if made.note else 0)
    canvas = Canvas(width, drawing.height + KEY_HEIGHT * (bool(key) + bool(made.note)))

    bold = {arc: data for arc, data in made.arcs.items() if arc not in made.faint or arc in lit}
    faint = translucent(CLASS.border, round(0.2 + 3 / (len(made.faint) + 6), 2))
    for arc in made.faint:
        _arrow(canvas, drawing.curves[arc], looks.Stroke("", faint), 1)
    for arc, thickness in looks.widths(bold, made.width_by).items():
        thickness = max(thickness, 3.5) if arc in lit else thickness
        _arrow(canvas, drawing.curves[arc], looks.stroke(bold[arc], arc in lit), thickness)

    letters = round(max(box.width for box in drawing.boxes.values()) / TITLE_LETTER)
    titles = dict(zip(made.rows, shorten(made.rows, letters), strict=True))
    for at, node in enumerate(made.rows):
        box, look = drawing.boxes[node], CLASS if node == made.target else COLUMN
        area = Rect(box.x - box.width / 2, box.y - box.height / 2, box.width, box.height, "#FFFFFF")
        edge, thick = (SELECTED.fill, 2.5) if node == selected else (look.border, 1)
        head = area._replace(height=TITLE_HEIGHT, fill=look.fill, radius=5)
        canvas.rects += [area._replace(radius=5), head]
        canvas.texts.append(
            Text(box.x, head.y + TITLE_HEIGHT / 2, titles[node], INK, 12.5, "middle", True)
        )
        canvas.buttons.append(Button(head, str(at), f"{node}: show its table", node == selected))
        if beliefs:
            first = Rect(area.x + 3, area.y + TITLE_HEIGHT + 2, area.width - 6, ROW_HEIGHT - 1, BAR)
            if made.rows[node]:
                _rows(canvas, first, str(at), node, made.rows[node], beliefs, before)
            elif beliefs.kind(node) == "discrete":
                _histogram(canvas, first, str(at), node, beliefs, before)
            else:
                _summary(canvas, first, node, beliefs)
        canvas.rects.append(
            area._replace(fill=TRANSPARENT, border=edge, border_width=thick, radius=5)
        )

    x, y = float(MARGIN), drawing.height + KEY_HEIGHT / 2 - 4
    for meaning, stroke in key:
        _arrow(canvas, Curve([(x, y), (x + 18, y)], (x + 25, y), "right"), stroke, 2)
        canvas.texts.append(Text(x + 30, y, meaning, NEUTRAL, 12))
        x += geometry.box_width(meaning) + 30
    if made.note:
        canvas.texts.append(Text(MARGIN, y + KEY_HEIGHT * bool(key), made.note, NEUTRAL, 12))
    return canvas


def _rows(
    canvas: Canvas,
    first: Rect,
    action: str,
    node: str,
    rows: list[int],
    beliefs: Beliefs,
    before: Beliefs | None,
) -> None:
    observed = beliefs.observed.get(node)
    states, now = list(map(str, beliefs.states(node))), beliefs.array(node)
    if observed is not None and observed not in rows:
        rows = sorted([*sorted(rows, key=lambda state: -now[state])[:-1], int(observed)])
    groups = [[state] for state in rows]
    labels = shorten([states[state] for state in rows], _letters(first))
    if rest := sorted(set(range(len(states))) - set(rows)):
        groups, labels = [*groups, rest], [*labels, f"{len(rest):,} others"]
    for line, (group, label) in enumerate(zip(groups, labels, strict=True)):
        row, proba = first._replace(y=first.y + line * ROW_HEIGHT), float(now[group].sum())
        is_observed = group == [observed]
        canvas.rects.append(
            row._replace(width=proba * row.width, fill=OBSERVED if is_observed else BAR)
        )
        was = float(before.array(node)[group].sum()) if before else proba
        if abs(was - proba) >= 0.005 and observed is None:
            mark = Rect(row.x + was * row.width - 1.5, row.y + row.height - 4, 3, 5, MARK)
            canvas.rects.append(mark)
        ink = "#FFFFFF" if is_observed else INK if group is not rest else FAINT_INK
        _ends(canvas, row, label, _percent(proba), ink)
        if group is rest:
            canvas.buttons.append(Button(row, action, f"{node}: show all of its states"))
        else:
            told = _tooltip(node, states[group[0]], proba, was)
            canvas.buttons.append(Button(row, f"{action} {group[0]}", told, is_observed))


def _histogram(
    canvas: Canvas, first: Rect, action: str, node: str, beliefs: Beliefs, before: Beliefs | None
) -> None:
    """A column for each bin, under the likeliest one's name and over those of the outer two."""
    states, now, observed = beliefs.states(node), beliefs.array(node), beliefs.observed.get(node)
    former = before.array(node) if before and observed is None else now
    mode, step = int(now.argmax()), first.width / len(states)
    _ends(canvas, first, shorten([states[mode]], _letters(first))[0], _percent(now[mode]), INK)
    top, room = first.y + ROW_HEIGHT, (MAX_ROWS - 2) * ROW_HEIGHT
    scale = (room - 2) / max(now.max(), former.max())
    for at, (state, proba, was) in enumerate(zip(states, now, former, strict=True)):
        column = Rect(first.x + at * step, top, step, room, BAR)
        height, fill = max(proba * scale, 1), OBSERVED if at == observed else BAR
        bar = Rect(column.x + 0.05 * step, top + room - height, 0.9 * step, height, fill)
        canvas.rects.append(bar)
        if abs(was - proba) >= 0.005:
            canvas.rects.append(bar._replace(y=top + room - was * scale - 1, height=2, fill=MARK))
        told = _tooltip(node, state, proba, was)
        canvas.buttons.append(Button(column, f"{action} {at}", told, at == observed))
    low, high = shorten([states[0], states[-1]], round(first.width / 2 / LABEL_LETTER))
    _ends(canvas, first._replace(y=top + room + 1), low, high, FAINT_INK)


def _summary(canvas: Canvas, row: Rect, node: str, beliefs: Beliefs) -> None:
    """For a Gaussian node or a text."""
    observed = beliefs.observed.get(node)
    told = "words" if observed is None else "its words are known"
    if beliefs.kind(node) == "gaussian":
        mean, std = beliefs.moments(node)
        told = f"{mean:.4g} ± {std:.3g}" if observed is None else f"= {observed:.6g}"
    x, y = row.x + row.width / 2, row.y + row.height / 2
    canvas.texts.append(Text(x, y, told, INK, 11.5, "middle", observed is not None))


def _ends(canvas: Canvas, row: Rect, left: str, right: str, ink: str) -> None:
    y = row.y + row.height / 2
    canvas.texts.append(Text(row.x + 3, y, left, ink, 11.5))
    canvas.texts.append(Text(row.x + row.width - 3, y, right, ink, 11.5, "end"))


def _letters(row: Rect) -> int:
    return round((row.width + 6 - BESIDE_LABEL) / LABEL_LETTER)


def _tooltip(node: str, state: str, proba: float, was: float) -> str:
    moved = f", was {was:.1%}" if abs(was - proba) >= 0.0005 else ""
    return f"{node} = {state}: {proba:.1%}{moved}"


def _percent(proba: float) -> str:
    """0% and 100% are kept for what is impossible and certain."""
    if 1e-12 < proba < 0.0005 or 0.9995 < proba < 1 - 1e-12:
        return "<0.1%" if proba < 0.5 else ">99.9%"
    return f"{proba:.1%}".replace("100.0", "100") if proba > 1e-12 else "0%"


def _arrow(canvas: Canvas, curve: Curve, look: looks.Stroke, width: float) -> None:
    points = curve.points if look.headed else [*curve.points, curve.tip]
    canvas.lines.append(Line(points, look.colour, width, look.dashed))
    if look.headed:
        (x, y), (dx, dy), half = curve.tip, _TURNS[curve.heading], 3 + width / 2
        x0, y0 = x - dx * ARROW_LENGTH, y - dy * ARROW_LENGTH
        corners = [(x, y), (x0 + dy * half, y0 + dx * half), (x0 - dy * half, y0 - dx * half)]
        canvas.lines.append(Line(corners, look.colour))


def _listed_states(beliefs: Beliefs, node: str) -> list[int]:
    states = beliefs.states(node)
    if len(states) > MAX_ROWS and _are_bins(states):
        return []
    return _likeliest(beliefs, node, MAX_LABELS if len(states) <= MAX_LABELS else MAX_ROWS)


def _are_bins(states: tuple[str, ...]) -> bool:
    """By their labels, since a number cut at the user's own points is held as a category."""
    first, *_, last = (str(state) for state in states if state != BLANK_LABEL)
    return first.startswith(("≤ ", "< ")) and last.startswith(("> ", "≥ "))


def _likeliest(beliefs: Beliefs, node: str, most: int) -> list[int]:
    """With a row to spare for the others, if there are any."""
    if beliefs.kind(node) != "discrete":
        return []
    order = np.argsort(-beliefs.array(node), kind="stable").tolist()
    return sorted(order if len(order) <= most else order[: most - 1])


def _card_width(beliefs: Beliefs | None, node: str, rows: list[int]) -> float:
    states = beliefs.states(node) if beliefs else ()
    labels = [states[at] for at in rows] if rows else states
    longest = max((len(str(label)) for label in labels), default=0)
    wanted = max(TITLE_LETTER * len(str(node)) + 8, LABEL_LETTER * longest + BESIDE_LABEL)
    return min(max(wanted, NARROWEST), WIDEST)


def _height(beliefs: Beliefs | None, node: str, rows: list[int]) -> float:
    if not beliefs:
        return TITLE_HEIGHT
    n_states = len(beliefs.states(node))
    lines = len(rows) + (len(rows) < n_states) if rows else MAX_ROWS if n_states else 1
    return TITLE_HEIGHT + ROW_HEIGHT * lines + 4


def _width(drawing: Drawing) -> float:
    return max(x for x, _ in _corners(drawing)) + MARGIN


def _corners(drawing: Drawing) -> list[geometry.Point]:
    boxes, curves = drawing.boxes.values(), drawing.curves.values()
    corners = [(b.x + at * b.width, b.y + at * b.height) for b in boxes for at in (-0.5, 0.5)]
    return corners + [point for curve in curves for point in curve.points]


def _trimmed(drawing: Drawing) -> Drawing:
    """Moved to the top left corner."""
    dx, dy = MARGIN - np.min(_corners(drawing), axis=0)
    boxes = {name: replace(b, x=b.x + dx, y=b.y + dy) for name, b in drawing.boxes.items()}
    curves = {
        arc: Curve(
            [(x + dx, y + dy) for x, y in c.points], (c.tip[0] + dx, c.tip[1] + dy), c.heading
        )
        for arc, c in drawing.curves.items()
    }
    return Drawing(boxes, curves)
