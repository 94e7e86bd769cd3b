"""The router. A page is a script in views/ and a line in PAGES."""

import streamlit as st

PAGES = [
    st.Page("views/data.py", title="Data", icon=":material/table:"),
    st.Page("views/compare.py", title="Compare", icon=":material/leaderboard:", default=True),
    st.Page("views/network.py", title="Network", icon=":material/account_tree:"),
    st.Page("views/boundaries.py", title="Boundaries", icon=":material/scatter_plot:"),
]
# Drawn here, since Streamlit fetches emoji and Material favicons from other hosts.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<path d="M16 7 7 24h18z" fill="none" stroke="#7F8A9C" stroke-width="2.5"/>
<circle cx="16" cy="7" r="6" fill="#F5A81C"/><circle cx="7" cy="24" r="6" fill="#3D70E6"/>
<circle cx="25" cy="24" r="6" fill="#3D70E6"/></svg>"""

st.set_page_config(page_title="BayesLens", page_icon=ICON, layout="wide", initial_sidebar_state=270)
st.logo(ICON)
page = st.navigation(PAGES, position="top")

# Imported only now, so that the visitor sees something while pandas and scikit-learn load.
with st.sidebar, st.spinner("Starting BayesLens…"):
    from bayeslens.dashboard import show, sidebar, workspace

with workspace.page_run():
    sidebar.draw()
    with show.messages():
        page.run()
