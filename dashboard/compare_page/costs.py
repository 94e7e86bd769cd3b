"""The threshold, or the cost of each kind of mistake. Neither refits anything."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bayeslens.data.costs import named_costs, threshold_costs
from bayeslens.data.labels import label_text
from bayeslens.evaluation.comparison import Comparison
from bayeslens.figures.comparison import MAX_CLASSES
from bayeslens.figures.decisions import threshold_figure
from bayeslens.metrics import METRICS
from bayeslens.reading.wording import quoted

from ..session.state import Slot
from ..session.workspace import Workspace
from ..widgets import show
from .mistakes import confusion
from .picker import pick_model


def draw(work: Workspace, comparison: Comparison) -> None:
    threshold = comparison.threshold
    name = show.literal(quoted(label_text(comparison.classes[comparison.focus])))
    st.caption(
        "Say what each kind of mistake costs you, and every row gets the prediction that costs "
        "least. The choice holds on every page, is saved with the model, and ranks the models."
    )
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        key = pick_model(work, comparison)
        if threshold is not None:
            _two_classes(work, comparison, key, threshold, name)
        st.button("Reset", on_click=lambda: work.change(costs=None), disabled=not comparison.costs)
    if threshold is None:
        _many_classes(work, comparison, key)

    with st.container(horizontal=True):
        title = "Flagged" if threshold is not None else f"Flagged as {name}"
        note = f"The share of rows predicted to be {name}."
        st.metric(title, f"{comparison.flagged(key):.1%}", help=note)
        for metric in ("recall", "precision", "specificity", "npv", "cost"):
            averaged = metric != "cost" and comparison.positive_position is None
            title = f"{METRICS[metric].title}, mean"
            show.metric(metric, comparison.score(key, metric), title if averaged else None)
    matrix, *chart = [st.container()] if threshold is None else st.columns([2, 3], gap="medium")
    with matrix:
        confusion(comparison, key)
    if chart:
        with chart[0]:
            show.figure(threshold_figure(comparison, key), "thresholds")
    if work.settings.model.balance or work.settings.model.priors:
        st.caption("The classes are rebalanced too, so a rare class is favoured twice over.")


def _set_cost(
    work: Workspace, comparison: Comparison, key: str, cell: tuple[int, int], cost: float
) -> None:
    matrix = comparison.outcomes(key).costs.copy()
    matrix[cell] = cost
    work.change(costs=named_costs(matrix, comparison.classes))


def _two_classes(
    work: Workspace, comparison: Comparison, key: str, threshold: float, name: str
) -> None:
    classes, at, matrix = comparison.classes, comparison.focus, comparison.outcomes(key).costs
    miss, alarm = (at, 1 - at), (1 - at, at)

    def set_threshold(level: float) -> None:
        work.change(costs=threshold_costs(classes, classes[at], level, float(matrix[alarm]) or 1.0))

    note = (
        "The threshold and the costs are one choice: a threshold of 0.2 says that a miss "
        "costs as much as four false alarms. Setting either sets the other."
    )
    slider = partial(st.slider, min_value=0.01, max_value=0.99, format="percent", help=note)
    level = min(max(round(threshold, 2), 0.01), 0.99)
    show.control(slider, f"Predict {name} above", level, set_threshold, key="threshold")
    amount = partial(st.number_input, min_value=0.0, step=1.0, format="%.2f", width=160)
    for title, cell, meaning in [
        ("False negative cost", miss, f"A miss: a row of {name} that is not flagged."),
        ("False positive cost", alarm, f"A false alarm: another row that is flagged as {name}."),
    ]:
        set_cost = partial(_set_cost, work, comparison, key, cell)
        show.control(amount, title, float(matrix[cell]), set_cost, key=title, help=meaning)


def _many_classes(work: Workspace, comparison: Comparison, key: str) -> None:
    if len(comparison.classes) > MAX_CLASSES:
        st.info(f"For more than {MAX_CLASSES} classes, give costs in a settings file.")
        return
    labels = [label_text(label) for label in comparison.classes]
    widget, matrix = work.widget_key(f"costs {comparison.costs}"), comparison.outcomes(key).costs

    def edited() -> None:
        changed = matrix.copy()
        for row, cells in Slot[Any](widget).value["edited_rows"].items():
            for column, cost in cells.items():
                changed[int(row), int(column)] = cost or 0
        work.change(costs=named_costs(changed, labels))

    st.caption("Rows are true classes and columns predicted ones. Double-click a cost to edit it.")
    config = {
        str(at): st.column_config.NumberColumn(label, min_value=0.0, required=True)
        for at, label in enumerate(labels)
    }
    frame = pd.DataFrame(matrix, pd.Index(labels, name="True class"), list(config))
    st.data_editor(frame, column_config=config, disabled=["_index"], key=widget, on_change=edited)
