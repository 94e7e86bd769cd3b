"""Which model predicts the class best?"""

import streamlit as st

from bayeslens.dashboard.compare_page import details, leaderboard, testing
from bayeslens.dashboard.crisis_page import panel as crisis_panel
from bayeslens.dashboard.data_page.overview import severe_warnings
from bayeslens.dashboard.session import state
from bayeslens.dashboard.widgets import show
from bayeslens.reading.wording import quoted

work = state.workspace()
with st.container(horizontal=True, vertical_alignment="center"):
    heading = st.container()
    testing.draw(work)
crisis_panel.pointer(work)
testing.missing_file(work)
with heading:
    detail, target = work.table().name, work.settings.target
    try:
        with st.spinner("Preparing the table…"):
            experiment = work.experiment()
        unit = "cases" if work.settings.count else "rows"
        detail += f": {len(experiment.data):,} {unit}, tested by {experiment.description}."
    finally:
        show.heading(
            f"Which model predicts {quoted(target) if target else 'the class'} best?", detail
        )
comparison, status = work.compare()

cautions = st.container()
with st.container(border=True, gap="xsmall"):
    leaderboard.verdict(work, comparison, status)
with st.container():
    if comparison.runs:
        leaderboard.draw(work, comparison)

details.draw(work, comparison)

with cautions:  # last, so that the leaderboard does not wait for the checks
    severe_warnings(work)
