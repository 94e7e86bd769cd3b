"""What does the model say of this case, and why?"""

import streamlit as st

from bayeslens.dashboard import in_use, show, workspace
from bayeslens.dashboard.predict_page import answer, scoring

ONE, FILE = "One case", "Score a file"

work = workspace.current()
with st.container(horizontal=True, vertical_alignment="center"):
    title = st.container()
    way = st.segmented_control(
        "What to predict",
        [ONE, FILE],
        default=ONE,
        required=True,
        key="predict-way",
        label_visibility="collapsed",
        persist_state="session",
    )
with title:
    show.heading("What is predicted, and why?" if way == ONE else "What is predicted for new rows?")

if not (used := in_use.current(work)):
    in_use.offer_switch(work, "cannot give reasons. It appears on Compare and Boundaries only.")
elif way == ONE:
    answer.draw(used, None if used.is_saved else work.table())
else:
    scoring.draw(used)
