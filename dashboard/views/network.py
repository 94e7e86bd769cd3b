"""What depends on what, in the active model?"""

import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.dashboard import show, workspace
from bayeslens.dashboard.network_page import graph, node, search
from bayeslens.dashboard.workspace import FIRST_MODEL
from bayeslens.estimators.bayesian import BayesClassifier

work = workspace.current()
entry = MODELS[work.active]
show.heading("What depends on what?")
with st.spinner("Learning the network…"):
    model = work.model() if entry.bayesian else None

if isinstance(model, BayesClassifier):
    graph.summary(model, entry.title)
    picture, table = st.container(key="network-panes").columns(2, gap="medium")
    with picture:
        selected = graph.draw(work, model)
    with table:
        with show.messages():
            node.draw(model, selected)
        graph.reveal_table_after_click()
    search.draw(work, model)
else:
    st.info(f"{entry.title} has no network to draw. It appears on Compare and Boundaries only.")
    st.button(
        f"Switch to {MODELS[FIRST_MODEL].title.lower()}",
        on_click=lambda: setattr(work, "active", FIRST_MODEL),
    )
