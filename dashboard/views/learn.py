"""Lessons for a projector or a student alone. They leave the visitor's table as it is."""

import streamlit as st

from bayeslens.dashboard import show, workspace
from bayeslens.dashboard.lessons import LESSONS, stage
from bayeslens.reading.wording import listed

st.html(stage.STYLE)
# Streamlit drops whatever a control cannot take from the address, without a word.
asked = {} if st.session_state.get("learning") else st.query_params.to_dict()
st.session_state["learning"] = True

notice = st.container()
bar = st.container(horizontal=True, horizontal_alignment="distribute", key="lesson-bar")
chosen = bar.segmented_control(
    "Lesson",
    list(LESSONS),
    default=next(iter(LESSONS)),
    required=True,
    key="lesson",
    label_visibility="collapsed",
    **stage.LINKED,
)
with st.container(key="lesson-stage", gap="xsmall"), show.messages():
    scene = LESSONS[chosen]()
    note = "The same table, model and smoothing. A table of your own stays in the sidebar's list."
    if bar.button("Open in the dashboard", help=note, icon=":material/open_in_new:"):
        scene.open_in(workspace.current())

ignored = [
    f"{key}={value}"
    for key, value in asked.items()
    if key not in st.query_params and str(st.session_state.get(key)).lower() != value.lower()
]
if ignored:
    notice.warning(show.literal(f"Part of this link was not understood: {listed(ignored)}."))
