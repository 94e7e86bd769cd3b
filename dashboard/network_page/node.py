"""One node's table, as a picture and as numbers."""

from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bayeslens.data.labels import label_text
from bayeslens.errors import InputError
from bayeslens.estimators.methods import BayesMethods
from bayeslens.figures import beliefs as cards
from bayeslens.figures.node import MAX_ROWS, MAX_STATES, THIN_MARK, node_figure, regression_figure
from bayeslens.model.tables import THIN_ROWS, NodeTable, top_words, with_probability

from ..predict_page.case import Case
from ..session import models, state
from ..session.state import Slot
from ..widgets import kept, live, show

MAX_EDITED_CELLS = 20_000
# A table too wide to stand beside the network goes under it.
_ROOM = "<style>.stColumn:has(.st-key-node-pane) { --table-width: %dpx; }</style>"


def draw(case: Case, name: str, picker: DeltaGenerator, is_live: bool) -> None:
    """Where there are several networks, their list goes into `picker`."""
    used, model = case.used, case.used.model
    members, total = _members(model, name), len(model.model_.networks)
    if not members:
        st.markdown(f"This model leaves {show.literal(name)} out, so it has no table.")
        return
    member = members[0]
    if total > 1:
        member = kept.pick(
            "Network",
            "network.member",
            members,
            widget=picker.selectbox,
            format_func=lambda at: f"Network {at + 1} of {total}",
            label_visibility="collapsed",
            width=170,
        )
    table = used.network.node(name) if used.network else model.node(name, member)
    given = f", given {_and(table.parents)}" if table.parents else ""
    st.subheader(show.literal(f"{name}{given}"), anchor=False)
    if table.weights:
        weights = ", ".join(f"{parent} {weight:.2f}" for parent, weight in table.weights.items())
        st.caption(
            f"Weights on what each parent adds to the evidence: {show.literal(weights)}. At 1 it "
            "counts in full, and at 0 not at all."
        )
    if table.kind == "discrete":
        if is_live and table.values.shape[1] > cards.MAX_ROWS:
            _all_states(case, name)
        (_editable if used.is_saved and used.network else _discrete)(table)
    elif table.kind == "gaussian":
        numeric = [parent for parent in table.parents if parent != model.schema_.target]
        _gaussian(table, [model.node(parent, member) for parent in numeric])
    else:
        show.figure(node_figure(table), "top-words")
        ratio = {"times as likely": st.column_config.NumberColumn(format="%.1f")}
        show.table(top_words(table), "top-words", hide_index=True, column_config=ratio)


def _all_states(case: Case, name: str) -> None:
    """The picture has room for a few of them only."""
    with suppress(InputError):  # it is said above
        used = case.used
        plan = cards.whole_card(used.beliefs({}), name, used.target)
        with st.container(height=330 if plan.drawing.height > 330 else "content", border=False):
            live.draw(used, plan, case.evidence, case.observe, "all-states", zoom=1.1)


def _editable(table: NodeTable) -> None:
    """The table of a network from a file. The rest of a row makes room for an edited number."""
    view, values = state.view(), table.values
    edits = dict(held) if isinstance(held := view.get(models.EDITS), dict) else {}
    if values.size > MAX_EDITED_CELLS:
        st.caption(f"This table has {values.size:,} numbers, too many to edit here.")
        show.download(values, "probability-table", index=True)
        return
    key = f"edit {table.name} {hash(values.to_numpy().tobytes())} {len(view.work.history.past)}"

    def edited() -> None:
        rows = values.to_numpy().copy()
        for row, cells in Slot[Any](key).value["edited_rows"].items():
            for column, probability in cells.items():
                rows[int(row)] = with_probability(rows[int(row)], int(column), probability or 0)
        view.set(models.EDITS, edits | {table.name: rows.tolist()})

    number = partial(st.column_config.NumberColumn, min_value=0.0, max_value=1.0, format="%.6g")
    config = {str(at): number(label_text(state), required=True) for at, state in enumerate(values)}
    given = values.index.to_frame(index=False).astype(str) if table.parents else pd.DataFrame()
    locked = {f"given {name}": st.column_config.TextColumn(name) for name in given}
    cells = pd.DataFrame(values.to_numpy(), columns=list(config))
    st.data_editor(
        pd.concat([given.add_prefix("given "), cells], axis=1),
        column_config=config | locked,
        disabled=list(locked),
        hide_index=True,
        key=key,
        on_change=edited,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Double-click a probability to edit it. The rest of its row is rescaled to fit.")
        if edits.pop(table.name, None):
            st.button(
                "Restore the file's table", on_click=view.set, args=[models.EDITS, edits or None]
            )


def _members(model: BayesMethods, name: str) -> list[int]:
    """Those of the model's networks that have a table for the node."""
    return [
        at
        for at, network in enumerate(model.model_.networks)
        if name == model.schema_.target
        or any(
            variable.name == name and any(family.node == node for family in network.families)
            for node, variable in enumerate(network.variables)
        )
    ]


def _and(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _discrete(table: NodeTable) -> None:
    figure = node_figure(table)
    grid = sum(_widths(table).values()) if table.values.shape[1] <= MAX_STATES else 0
    st.html(_ROOM % (max(figure.layout.meta["least_width"], grid) + 30))
    title, tab = kept.tabs("network.tab", ["Heatmap", "Probabilities", "Counts", "Intervals"])
    with tab:
        if title == "Probabilities":
            _numbers(table, table.values, "probability-table", "%.4f")
        elif title == "Counts":
            _numbers(table, table.counts, "counts", "%d")
        elif title == "Intervals":
            _intervals(table)
        else:
            if len(table.values) > MAX_ROWS or len(table.values.columns) > MAX_STATES:
                st.caption(
                    f"At most {MAX_ROWS} rows and {MAX_STATES} values are drawn: those with the "
                    "most training rows. The other tabs have the rest."
                )
            show.figure(figure, "probability-table")
    thin = f" {THIN_MARK} marks one that rests on fewer than {THIN_ROWS} training rows."
    st.caption("The probabilities in each row add up to 100%." + (thin if table.thin.any() else ""))


def _intervals(table: NodeTable) -> None:
    if not (ends := table.intervals):
        st.caption("This table was not counted from rows, so it has no intervals.")
        return
    low, high = (end.map("{:.1%}".format) for end in ends)
    cells = (low + " to " + high).rename(columns=lambda state: _heading(table, state))
    titles = {_heading(table, state): label_text(state) for state in table.values}
    show.table(cells, "intervals", column_config=titles, hide_index=not table.parents)
    st.caption("95% intervals, from the rows behind each. They take the bins and arcs as given.")


def _heading(table: NodeTable, state: object) -> str:
    """It names the node too, so that no state can share its heading with a parent."""
    return f"{table.name}: {label_text(state)}"


def _widths(table: NodeTable) -> dict[str, int]:
    """The pixels that each parent and each state needs in a grid."""
    index = table.values.index
    texts: dict[str, list[object]] = {
        name: [name[:16], *index.unique(at)] for at, name in enumerate(table.parents)
    }
    texts |= {_heading(table, state): [state, "0.0000"] for state in table.values}
    return {
        name: 20 + 6 * min(max(5, *(len(label_text(text)) for text in own)), 40)
        for name, own in texts.items()
    }


def _numbers(table: NodeTable, cells: pd.DataFrame, name: str, style: str) -> None:
    widths, titles = _widths(table), {_heading(table, at): label_text(at) for at in cells}
    config = {parent: st.column_config.Column(width=widths[parent]) for parent in table.parents}
    for heading, title in titles.items():
        config[heading] = st.column_config.NumberColumn(title, format=style, width=widths[heading])
    config["Training rows"] = st.column_config.NumberColumn("Rows", width=56)
    behind = {"Training rows": table.rows, "Thin": table.thin.map({True: THIN_MARK, False: ""})}
    frame = pd.concat([cells.set_axis(list(titles), axis=1), pd.DataFrame(behind)], axis=1)
    show.table(frame, name, column_config=config, hide_index=not table.parents)


def _gaussian(table: NodeTable, parents: list[NodeTable]) -> None:
    # In a free network a parent may not depend on the class as its child does.
    alike = [parent for parent in parents if parent.values.index.equals(table.values.index)]
    show.figure(node_figure(table), "bell-curves")
    if by_name := {parent.name: parent for parent in alike}:
        against = kept.pick("Against", "network.against", list(by_name), disabled=len(alike) < 2)
        show.figure(regression_figure(table, by_name[against]), "regression")
    if parents:
        terms = "".join(f" + slope × {parent.name}" for parent in parents)
        st.caption(show.literal(f"{table.name} = intercept{terms}, give or take the residual std."))
    config = dict.fromkeys(table.values, st.column_config.NumberColumn(format="%.5g"))
    show.table(table.values.assign(rows=table.rows), "moments", column_config=config)
