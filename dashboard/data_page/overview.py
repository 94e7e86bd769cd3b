"""The top of the page, and the tabs that only show things."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from bayeslens.errors import InputError
from bayeslens.figures.columns import balance_figure
from bayeslens.figures.dependence import dependence_figure, ranking_figure
from bayeslens.profiling.findings import Finding
from bayeslens.reading.wording import counted, listed, quoted

from ..session import state
from ..session.workspace import Workspace
from ..widgets import show
from . import target
from .surveying import survey, survey_if_possible, weigh

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 200
NOTES_SHOWN = 2
SEVERE = ("giveaway", "duplicates", "marker", "count", "weight")
OPEN_TAB = "data.tab"
Number = st.column_config.NumberColumn


def heading(work: Workspace) -> None:
    n_rows, n_columns = work.table().frame.shape
    detail = f"{work.table().name}: {counted(n_rows, 'row')}, {counted(n_columns, 'column')}."
    with suppress(InputError):
        schema = work.experiment().data.schema
        used = len({field.source for field in schema.fields})
        detail += f" {quoted(schema.target)} is predicted from {used:,} of them."
    show.heading("What is in the table?", detail)


def advice(work: Workspace) -> None:
    """What stops the analysis, what could spoil it, and what was guessed."""
    notes = work.table().notes
    with target.messages(work):
        with st.spinner("Checking the table…"):
            found = survey(work)
            findings = found.warnings
        if target.should_cut(work):
            target.offer(work)
            findings = [finding for finding in findings if finding.kind != "small classes"]
        for finding in findings:
            _warn(work, finding)
        if found.rows_without_class:
            notes = [f"Rows without a class are set aside: {found.rows_without_class:,}.", *notes]
    if work.settings.drop_duplicates:
        with st.container(horizontal=True, vertical_alignment="center"):
            dropped = len(work.table().frame) - len(work.frame())
            st.caption(f"Dropped {counted(dropped, 'repeated row')}.", width="content")
            undo = {"drop_duplicates": False}
            st.button("Keep them", on_click=work.change, kwargs=undo, type="tertiary")
    if notes:
        more = " More under Reading." if len(notes) > NOTES_SHOWN else ""
        st.caption(show.literal(" ".join(notes[:NOTES_SHOWN]) + more))


def severe_warnings(work: Workspace) -> None:
    """For the leaderboard: whatever makes its scores mislead."""
    if target.should_cut(work):
        target.offer(work)
    for finding in survey(work).warnings:
        if finding.kind in SEVERE:
            _warn(work, finding)


def _warn(work: Workspace, finding: Finding) -> None:
    def leave_out() -> None:
        work.apply(work.settings.with_columns(finding.leave_out, use=False))

    def use_as_weights() -> None:
        weigh(work, finding.kind, finding.columns[0])

    def read_as_blank() -> None:
        work.change(reading={"missing": [*(work.settings.reading.missing or ()), finding.marker]})

    names, open_tab = finding.leave_out, partial(state.view().set, OPEN_TAB, is_step=False)
    one = len(names) == 1 and len(names[0]) < 20
    leaving = f"Leave out {names[0] if one else counted(len(names), 'column')}"
    offers: dict[str, tuple[str, Callable[[], None]]] = {
        "duplicates": ("Drop repeats", lambda: work.change(drop_duplicates=True)),
        "marker": (f"Read {finding.marker} as blank", read_as_blank),
        "count": ("Use as counts", use_as_weights),
        "weight": ("Use as weights", use_as_weights),
        "small classes": ("Merge classes", partial(open_tab, "Class")),
        "identifier": ("See the roles", partial(open_tab, "Columns")),
    }
    label, action = offers.get(finding.kind, (leaving, leave_out))
    message, offer = st.columns([4, 1], vertical_alignment="center")
    if finding.kind in SEVERE:
        message.warning(show.literal(finding.message), icon=":material/warning:")
    else:
        message.info(show.literal(finding.message), icon=":material/info:")
    key = f"offer-{finding.kind}"
    note = show.literal(listed(names, 30)) if names and not one else None
    offer.button(show.literal(label), key=key, on_click=action, help=note, width="stretch")


def draw(work: Workspace) -> None:
    with suppress(InputError):  # the rows are worth seeing without a class too
        found = survey(work)
        left, right = st.columns(2, gap="medium")
        with left, st.container(gap=None):
            st.markdown("**Rows in each class**")
            show.figure(balance_figure(found.balance), "class-balance")
        if len(found.ranking):
            with right, st.container(gap=None):
                st.markdown("**Mutual information with the class**", help=_UNCERTAINTY_REMOVED)
                most = min(max(5, len(found.balance)), 15)
                show.figure(ranking_figure(found.ranking, most), "mutual-information")
    frame = work.table().frame
    shown = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    dates = {
        name: st.column_config.DateColumn()
        for name, cells in shown.items()
        if cells.dtype.kind == "M" and cells.dt.normalize().equals(cells)
    }
    show.preview(shown, hide_index=True, column_config=dates)
    if shown.shape != frame.shape:
        columns = f" and {PREVIEW_COLUMNS} columns" if shown.shape[1] < frame.shape[1] else ""
        st.caption(f"The first {len(shown)} rows{columns}, as they were read.")


_UNCERTAINTY_REMOVED = (
    "The share of the class's entropy, or uncertainty, that a column removes on its own."
)
_RANKING = {
    "share": show.bar_column("Share of entropy", _UNCERTAINTY_REMOVED),
    "information": Number("Mutual information", help="With the class, in bits.", format="%.3f"),
    "chi_square": Number("Chi-square", help="Pearson's test of independence.", format="%,.1f"),
    "p_value": Number(
        "p-value",
        help="How often chance alone gives as large a chi-square. Numbers are tested in fifths.",
        format="%.3f",
    ),
    "information_value": Number(
        "Information value",
        help="As in credit scoring: under 0.02 is of no use, and over 0.3 is strong.",
        format="%.3f",
    ),
}


def dependence(work: Workspace) -> None:
    if not (found := survey_if_possible(work)):
        return
    ranking = found.ranking
    st.markdown("**On the class**")
    order = [name for name in _RANKING if name in ranking]
    config = _RANKING | {"_index": st.column_config.TextColumn("Column")}
    show.table(ranking[order], "column-ranking", column_config=config, max_height=283)
    if len(ranking) < 2:
        return
    matrix = work.cached(("dependence", found), found.dependence, models=False)
    st.markdown(
        "**Conditional mutual information: how columns depend on each other, given the class**"
    )
    scope = f" These are the {len(matrix)} columns of most mutual information."
    st.caption(
        "Naive Bayes assumes that every cell is 0. A strong cell marks evidence that it counts "
        f"twice, and where a learned arc can help.{scope if len(matrix) < len(ranking) else ''}"
    )
    show.figure(dependence_figure(matrix), "dependence-given-class")
    show.download(matrix, "dependence-given-class", index=True)
