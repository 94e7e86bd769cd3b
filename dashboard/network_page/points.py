"""A model without arcs as a nomogram and a table of points, and what its simplicity costs."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bayeslens.data.labels import label_text
from bayeslens.evaluation.comparison import Comparison
from bayeslens.evaluation.verdict import describe_difference, difference
from bayeslens.figures.curves import size_figure
from bayeslens.figures.nomogram import nomogram_figure
from bayeslens.inspection.case import case_points
from bayeslens.inspection.explanation import percent
from bayeslens.reading.wording import quoted

from ..predict_page.case import Case
from ..session.values import ModelInUse
from ..session.workspace import Workspace
from ..widgets import kept, progress, show

SCORECARD = "scorecard"
DIRECTIONS = {
    None: "As the data show",
    "increasing": "Increasing",
    "decreasing": "Decreasing",
    "none": "Unconstrained",
}
_SCALE = {
    "base_score": ("Base score", "The score at even odds.", None),
    "points_to_double": ("PDO", "Points to double the odds.", 1e-6),
}


def scale(work: Workspace, used: ModelInUse) -> dict[str, Any]:
    """The arguments of `points`. A saved model has its own."""
    if used.is_saved:
        return {}
    model = work.settings.model
    own = {"base_score": model.base_score, "points_to_double": model.points_to_double}
    return own | {"positive": work.settings.positive}


def draw(work: Workspace, case: Case) -> None:
    used = case.used
    points = used.cached("points", lambda: used.model.points(**scale(work, used)))
    label, is_card = points.attrs["positive"], not used.is_saved and work.entry().key == SCORECARD
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_card and work.active == SCORECARD:
            _shape(work, used, label)
        if not used.is_saved:
            _scale_controls(work)
        if "class" in points:
            classes = list(map(label_text, used.model.classes_))
            label = kept.pick("Score of", "network.score of", classes, label, width=200)
    cost = st.container()
    marked = case_points(used.model.model_, case.values, points, label)
    st.markdown(show.literal(_summary(case, points, marked, label)))
    if points.empty:
        return
    titles = ["Nomogram", "Table of points", *(["Score by size"] if is_card else [])]
    title, tab = kept.tabs("network.points", titles)
    with tab:
        if title == "Nomogram":
            show.figure(nomogram_figure(points, marked, label), "nomogram")
        elif title == "Table of points":
            config = {"points": st.column_config.NumberColumn(format="%+.1f")}
            show.table(points, "points", 460, hide_index=True, column_config=config)
    notes = ["A column that is not known adds no points."]
    if texts := [item.name for item in used.model.schema_.fields if item.role == "text"]:
        notes.append(
            f"Each word of {quoted(texts[0])} adds its own: see its table under Structure."
        )
    st.caption(show.literal(" ".join(notes)))
    if not used.is_saved:
        comparison, status = work.compare(timeout=0.05)
        with cost:
            progress.follow(status)
            if not status.pending and work.active in comparison.runs:
                told = work.cached(
                    ("cost of", work.active, *comparison.runs), lambda: _cost(work, comparison)
                )
                st.markdown(show.literal(told))
        if title == "Score by size" and work.active in comparison.runs:
            with tab, st.spinner("Refitting with fewer columns…"):
                curve = work.cached(
                    ("sizes", work.active), lambda: comparison.size_curve(work.active)
                )
                show.figure(size_figure(comparison, curve), "score-by-size")


def _summary(
    case: Case, points: pd.DataFrame, marked: dict[str, tuple[str, float]], label: str
) -> str:
    about = points.attrs
    start = about["start"][label] if "class" in points else about["start"]
    told = (
        f"The score starts at {start:,.0f}, and every {about['points_to_double']:g} points double "
        f"the odds of {quoted(label)}."
    )
    if not marked:
        return f"{told} Set a case on Predict to see it marked here."
    why = case.used.model.explain(case.values)
    proba = percent(why.probabilities.rename(label_text)[label])
    score = start + sum(own for _, own in marked.values())
    told += f" The case on Predict, in amber, scores {score:,.0f}"
    if why.own_log_proba is None:
        return f"{told} so far. With its other columns inferred, the probability is {proba}."
    return f"{told}: that is {proba}."


def _cost(work: Workspace, comparison: Comparison) -> str:
    best = next(key for key in comparison.ranked if not comparison.is_baseline(key))
    if best == work.active:
        return "No model on the leaderboard scores better than this one."
    gap = difference(comparison, work.active, best)
    return f"Against the best model on the leaderboard. {describe_difference(comparison, gap)}"


def _shape(work: Workspace, used: ModelInUse, label: str) -> None:
    def limit(most: int | None) -> None:
        work.change_model(max_columns=most)

    def direct(name: str, title: str) -> None:
        direction = next(key for key in DIRECTIONS if DIRECTIONS[key] == title)
        work.apply(work.settings.with_column(name, monotone=direction))

    most = partial(st.number_input, value=None, min_value=1, placeholder="All", width=150)
    show.control(most, "Most columns", work.settings.model.max_columns, limit, key="max-columns")
    model = used.model.model_
    fields = [model.schema.fields[family.node] for family in model.networks[0].families]
    numbers = [item.source for item in fields if item.role == "number"][:30]
    if not numbers or len(model.classes) > 2:
        return
    with st.popover("Monotone constraints"):
        st.caption(show.literal(f"What the probability of {quoted(label)} does as a number grows."))
        for name in numbers:
            now = DIRECTIONS[work.settings.choice(name).monotone]
            pick = partial(st.selectbox, options=list(DIRECTIONS.values()))
            show.control(
                pick, show.literal(name), now, partial(direct, name), key=f"direction-{name}"
            )


def _scale_controls(work: Workspace) -> None:
    def change(name: str, value: float) -> None:
        work.change_model(**{name: value})

    number = partial(st.number_input, format="%g", step=10.0, width=190)
    for name, (label, note, least) in _SCALE.items():
        value, apply = float(getattr(work.settings.model, name)), partial(change, name)
        show.control(number, label, value, apply, key=name, help=note, min_value=least)
