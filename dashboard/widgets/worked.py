"""A prediction's arithmetic, set out with its fractions, for the lessons and the Predict page."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from bayeslens.data.labels import label_text
from bayeslens.figures.style import class_colours
from bayeslens.inspection.arithmetic import Arithmetic
from bayeslens.model.tables import Factor

LARGEST_DENOMINATOR = 99  # a longer fraction tells the reader nothing
_STYLE = """<style>
.worked { overflow-x: auto; }
.worked table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.worked th, .worked td { padding: .22em .45em; border-bottom: 1px solid #7F8A9C44; }
.worked td, .worked thead th + th { text-align: center; white-space: nowrap; }
.worked th { text-align: left; font-weight: 400; }
.worked thead th, .worked .marked > * { font-weight: 700; }
.worked .marked { background: #7F8A9C22; }
.worked .over { display: inline-grid; vertical-align: middle; line-height: 1.15; }
.worked .over > :first-child { border-bottom: 1.5px solid; }
.worked .bar { height: .4em; margin-top: .2em; border-radius: .2em; }
.worked small { opacity: .75; }
</style>"""


def draw(arithmetic: Arithmetic, *, stacked: bool = True) -> None:
    """A line for each factor, then their product and the probabilities. Unless `stacked`,
    fractions take one line."""
    places = range(len(arithmetic.classes))
    rows = [
        [escape(factor.title), *(cell(factor, at, stacked) for at in places)]
        for factor in arithmetic.factors
    ]
    for row in rows[1:]:
        row[0] = f"× {row[0]}"
    rows.append(["= product", *map(number, arithmetic.log_products)])
    colours, exact = class_colours(arithmetic.classes).values(), arithmetic.exact_posterior()
    last = ["All are zero, so the prior" if arithmetic.impossible else "÷ their sum = probability"]
    for at, (proba, colour) in enumerate(zip(arithmetic.posterior, colours, strict=True)):
        ratio = ""
        if exact and 1 < max(part.denominator for part in exact) <= LARGEST_DENOMINATOR and proba:
            ratio = _over(exact[at].numerator, exact[at].denominator, stacked) + " = "
        bar = f'<div class="bar" style="width:{proba:.1%};background:{colour}"></div>'
        last.append(ratio + _percent(proba) + bar)
    grid(arithmetic.classes.name, arithmetic.classes, [*rows, last], marked=len(rows))


def grid(
    corner: str, classes: Iterable[object], rows: Sequence[Sequence[str]], marked: int | None = None
) -> None:
    """A table with a column for each class. `rows` are HTML, so their text must be escaped."""
    head = "".join(
        f'<th><span style="color:{colour}">●</span> {escape(label_text(label))}</th>'
        for label, colour in class_colours(classes).items()
    )
    body = "".join(
        f'<tr class="{"marked" if at == marked else ""}"><th>{title}</th>'
        + "".join(f"<td>{text}</td>" for text in cells)
        + "</tr>"
        for at, (title, *cells) in enumerate(rows)
    )
    table = f"<thead><tr><th>{escape(corner)}</th>{head}</tr></thead><tbody>{body}</tbody>"
    st.html(f'{_STYLE}<div class="worked"><table>{table}</table></div>')


def cell(factor: Factor, at: int, stacked: bool = True) -> str:
    """One class's factor: a fraction where it is one, otherwise its value."""
    if factor.curves:
        mean, std = (values[at] for values in factor.curves)
        return f"{number(factor.logs[at])}<br><small>{mean:,.5g} ± {std:,.4g}</small>"
    if factor.hits is None or factor.totals is None:
        return number(factor.logs[at])
    above, below = f"{factor.hits[at]:,.0f}", f"{factor.totals[at]:,.0f}"
    if factor.added is None or factor.fraction(at) is None:
        return f"{number(factor.logs[at])} <small>({above} of {below}, smoothed)</small>"
    if factor.added[0]:
        above, below = f"{above} + {factor.added[0]:g}", f"{below} + {factor.added[1]:g}"
        if not stacked:
            above, below = f"({above})", f"({below})"
    return _over(above, below, stacked)


def number(log: float) -> str:
    """Four digits, from a logarithm, since a long product is too small for a float."""
    if not math.isfinite(log):
        return "0"
    power = math.floor(log / math.log(10))
    if -5 < power < 4:
        return f"{math.exp(log):.4g}"
    exponent = str(power).replace("-", "−")
    return f"{math.exp(log - power * math.log(10)):.3g} × 10<sup>{exponent}</sup>"


def _percent(proba: float) -> str:
    """Only what is impossible shows as 0%."""
    if 0 < proba < 0.00005 or 0.99995 <= proba < 1:
        return "&lt; 0.01%" if proba < 0.5 else "&gt; 99.99%"
    return f"{proba:.0%}" if proba in (0, 1) else f"{proba:.2%}"


def _over(above: object, below: object, stacked: bool) -> str:
    if stacked:
        return f'<span class="over"><span>{above}</span><span>{below}</span></span>'
    return f"{above}/{below}"
