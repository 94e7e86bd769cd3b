"""What depends on what, in the active model?"""

import streamlit as st

from bayeslens.dashboard import in_use, show, workspace
from bayeslens.dashboard.network_page import editing, graph, node, search

work = workspace.current()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    show.heading("What depends on what?")

if used := in_use.current(work):
    model = used.model
    with top:
        editing.tools(work, used)
    editing.outcome(work, used)
    graph.summary(model, used.title)
    picture, table = st.container(key="network-panes").columns(2, gap="medium")
    with picture:
        selected = graph.draw(work, model, has_table=not used.is_saved)
    with table:
        with show.messages():
            node.draw(model, selected)
        graph.reveal_table_after_click()
    search.draw(work, model)
else:
    in_use.offer_switch(work, "has no network to draw. It appears on Compare and Boundaries only.")
