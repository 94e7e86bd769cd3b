"""What is this, and what can it do with a table?"""

import streamlit as st

from bayeslens.dashboard.network_page import graph
from bayeslens.dashboard.network_page.arcs import Marked
from bayeslens.dashboard.predict_page.case import Case
from bayeslens.dashboard.session import state
from bayeslens.dashboard.widgets import in_use, opening, progress, show
from bayeslens.evaluation.verdict import plain_accuracy

work = state.workspace()
about, drop = st.columns([3, 2], gap="medium", vertical_alignment="center")
with about:
    st.title("Predict any column, and see why", anchor=False)
    st.markdown(
        "BayesLens learns a Bayesian network from a spreadsheet: a model that you can read, "
        "question and test."
    )
with drop, st.container(key="drop-zone"):
    opening.uploader(opening.ON_HOME, "Drop your own table here")


def show_table(node: str) -> None:
    state.view().set("network.node", node, is_step=False)
    graph.NODE_CHOSEN.set(True)


if graph.NODE_CHOSEN.get():
    st.switch_page("network_page/page.py")
if not (used := in_use.current(work)):
    in_use.offer_switch(work, "has no network to draw. It appears on Compare and Boundaries only.")
else:
    score = st.container(border=True, horizontal=True, vertical_alignment="center")
    above = st.container(horizontal=True, vertical_alignment="center")
    notes = graph.beliefs(Case(work, used), Marked(used), None, None, show_table, above)
    st.caption(show.literal(" ".join([graph.summary(used), *notes])))
    with score:  # last, so that the picture does not wait for the test
        told, name = st.container(), f"**{show.literal(used.file)}.**"
        if used.is_saved or used.network:
            told.markdown(f"{name} Only a model trained here, with a class, is tested.")
        else:
            comparison, status = work.compare([(work.active, work.estimator())], "home", 0.5)
            with told:
                progress.follow(status, "home")
                if work.active in comparison.runs:
                    st.markdown(f"{name} {show.literal(plain_accuracy(comparison, work.active))}")
            st.page_link(
                "compare_page/page.py", label="Compare models", icon=":material/leaderboard:"
            )
