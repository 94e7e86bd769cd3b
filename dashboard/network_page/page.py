"""What depends on what, and what follows from what is observed?"""

import streamlit as st

from bayeslens.dashboard.network_page import arcs, editing, graph, node, points, search, tools
from bayeslens.dashboard.predict_page.case import Case
from bayeslens.dashboard.session import state
from bayeslens.dashboard.widgets import in_use, kept, show
from bayeslens.figures.geometry import WIDTH
from bayeslens.model.points import is_additive

# The panes stack unless both fit. Beside a tall network, the table and what is observed
# stay in sight.
st.html(f"""<style>
.stColumn:has(.st-key-network) {{ min-width: min({WIDTH}px, 100%); }}
.stColumn:has(.st-key-node-pane) {{
  min-width: min(max(380px, var(--table-width, 0px)), 100%);
  align-self: start; position: sticky; top: 4rem;
}}
[data-testid="stLayoutWrapper"]:has(> * > .st-key-clear-evidence) {{
  position: sticky; top: 3.5rem; z-index: 2; background: Canvas;
}}
</style>""")

POINTS = "Points"


def network(is_live: bool) -> None:
    with top:
        editing.button(work, case.used)
        tool = tools.menu(work, case.used)
    with st.container():
        editing.outcome(work, case.used)
        marked = arcs.Marked(case.used)
        tools.draw(tool, work, case, marked)
    picture, beside = (
        (st.container(), st.container()) if is_live else st.columns([5, 4], gap="small")
    )
    pane = beside.container(key="node-pane", border=True, gap="xsmall")
    picker = pane.container(horizontal=True)
    with picture, st.container(gap="xsmall"):
        selected = graph.draw(case, marked, picker, is_live)
    with pane, show.messages():
        node.draw(case, selected, picker, is_live)
    search.draw(work, case.used.model)
    if graph.NODE_CHOSEN.pop():  # stacked, the table may be out of sight
        show.reveal("node-pane", 400)


work = state.workspace()
top = st.container(horizontal=True, vertical_alignment="center")
title = top.container().empty()
with title:
    show.heading("What depends on what?")

if not (used := in_use.current(work)):
    in_use.offer_switch(work, "has no network to draw. It appears on Compare and Boundaries only.")
else:
    case, ways, name = Case(work, used), [*graph.WAYS], "network.way"
    if is_additive(used.model.model_) and not used.network:
        is_card = "max_columns" in used.searched_with  # then its points come first
        ways, name = (
            ([POINTS, *ways], "network.way of a card") if is_card else ([*ways, POINTS], name)
        )
    with top:
        editing.class_toggle(work, used)
        way = kept.switch("View", name, ways, False, label_visibility="collapsed")
    if way == POINTS:
        with title:
            show.heading("How many points does each value add?")
        points.draw(work, case)
    else:
        network(way == graph.BELIEFS)
