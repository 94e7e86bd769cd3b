"""Can a crisis be seen coming, from dated prices?"""

import streamlit as st

from bayeslens.crisis.forecast import crisis_forecast, foresight
from bayeslens.crisis.problem import TARGET, prepare_crisis
from bayeslens.dashboard import crisis_panel, progress, show, workspace
from bayeslens.dashboard.compare_page import details, leaderboard
from bayeslens.figures.crisis import crisis_figure

work = workspace.current()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    show.heading(
        "Can a crisis be seen coming?", "From what was known before each date, and nothing later."
    )
if not crisis_panel.applies(work):
    st.info(
        "This needs some years of prices, with one row for each date. Upload such a table, or "
        "pick the simulated stock market in the sidebar."
    )
    st.stop()

in_use = work.source.origin
origin = in_use or workspace.Origin(work.source, work.settings, work.table().frame)
unused = {name for name, choice in origin.settings.columns.items() if choice.use is False}
if in_use:
    top.button("Back to the prices", on_click=work.load, args=(origin.source, origin.settings))
problem = prepare_crisis(origin.frame, **crisis_panel.choices(origin.source, origin.frame, unused))

forecast, remarks = None, [problem.summary, *problem.notes]
if not in_use:
    st.markdown(show.literal(remarks.pop(0)))
    top.button(
        "Test the models",
        on_click=crisis_panel.adopt,
        args=(work, origin, problem),
        type="primary",
        help="Every page then shows the crisis table, until you go back to the prices.",
    )
else:
    if work.settings.target != TARGET:
        work.change(target=TARGET)
        st.rerun()
    crisis_panel.adopt(work, origin, problem)
    comparison, standing = work.compare(details.chosen_models(work))
    with st.container(border=True, gap="xsmall"):
        progress.follow(standing)
        if comparison.runs:
            leaderboard.verdict(comparison, final=not standing.pending)
        if work.active in comparison.runs:
            forecast = crisis_forecast(problem, comparison, work.active)
            st.markdown(foresight(forecast, comparison.title(work.active)))

show.figure(crisis_figure(problem, forecast), "crisis")
if remarks:
    st.caption(show.literal(" ".join(remarks)))
with st.container(horizontal=True, vertical_alignment="center"):
    show.download(problem.frame if forecast is None else forecast.reset_index(), "crisis")
    if in_use:
        st.page_link("views/compare.py", label="See the leaderboard", icon=":material/leaderboard:")
