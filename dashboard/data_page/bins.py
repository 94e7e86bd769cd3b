"""One column against the class, with the analyst's own bins and merged labels."""

from typing import Any

import pandas as pd
import streamlit as st

from bayeslens.data.columns import Labels
from bayeslens.data.labels import label_text
from bayeslens.data.typed_cuts import parse_cuts, write_cuts
from bayeslens.figures.columns import distribution_figure, rates_figure

from ..session.workspace import Workspace
from ..widgets import kept, show
from . import merging, ordering
from .surveying import regroup, survey_if_possible

_WOE = (
    "Weight of evidence: above 0 the bin speaks for this class, and below 0 against it. It is "
    "ln P(bin | class) / P(bin | other classes)."
)


def draw(work: Workspace) -> None:
    if not (found := survey_if_possible(work)):
        return
    if found.ranking.empty:
        st.caption("Only text is in use, which has no bins.")
        return
    names = found.ranking.index.tolist()
    picker, editor = st.columns([2, 3], gap="medium", vertical_alignment="bottom")
    with picker:
        note = "The columns in use, by their mutual information with the class."
        name = kept.pick("Column", "data.column", names, format_func=show.brief(names), help=note)
    field, cells = found.column(name)
    if field.role == "number":
        with editor:
            _own_cuts(work, name, found.cuts(name) or ())
    elif isinstance(cells, Labels):
        with editor, st.container(horizontal=True):
            with st.popover("Merge labels"), st.container(width=380):
                merging.draw(work, field.source, list(cells.labels))
            with st.popover("Order labels"), st.container(width=380):
                ordering.draw(work, field.source, list(cells.labels))

    left, right = st.columns(2, gap="medium")
    with left:
        distribution = work.cached(
            ("distribution", found, name), lambda: found.distribution(name), models=False
        )
        show.figure(distribution_figure(distribution), "distribution-by-class")
    with right:
        show.figure(rates_figure(found.counts(name)), "class-rates")
    frame, config = _flat(found.bins(name), "Bin" if field.role == "number" else "Label")
    show.table(frame, "bins", hide_index=True, column_config=config)


def _own_cuts(work: Workspace, name: str, in_force: tuple[float, ...]) -> None:
    def cut(text: str) -> None:
        cuts = parse_cuts(text, work.table().options.decimal)
        regroup(work, name, work.settings.with_column(name, cuts=cuts))

    show.control(
        st.text_input,
        "Cut points",
        write_cuts(work.settings.choice(name).cuts or ()),
        cut,
        key="own-cuts",
        placeholder=f"Automatic: {write_cuts(in_force)}",
        help="Such as 25, 35, 50. Every model then uses them, and a value on a cut falls in the "
        "bin below, or with >=25 in the bin above. Clear this for automatic bins.",
    )


def _flat(bins: pd.DataFrame, kind: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    """With two classes, one weight of evidence is enough: the other is its negative."""
    frame = {kind: bins.index, "Rows": bins["rows"].to_numpy()}
    config: dict[str, Any] = {"Rows": st.column_config.NumberColumn(format="%,.0f")}
    weights = bins["woe"].iloc[:, 1:] if bins["woe"].shape[1] == 2 else bins["woe"]
    for label, rates in bins["rate"].items():
        frame[title := f"Share of {label_text(label)}"] = 100 * rates.to_numpy()
        config[title] = st.column_config.NumberColumn(format="%.1f%%")
    for label, values in weights.items():
        frame[title := f"Weight of evidence for {label_text(label)}"] = values.to_numpy()
        config[title] = st.column_config.NumberColumn(format="%+.2f", help=_WOE)
    return pd.DataFrame(frame), config
