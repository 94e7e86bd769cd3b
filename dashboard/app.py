"""The router. A page is a folder with a `page.py`, and a line in PAGES."""

import importlib
import sys
from typing import Any

import streamlit as st


def _page(name: str, **options: Any) -> st.Page:
    return st.Page(f"{name}_page/page.py", title=name.title(), url_path=name, **options)


PAGES = [
    _page("home", icon=":material/home:", default=True),
    _page("data", icon=":material/table:"),
    _page("compare", icon=":material/leaderboard:"),
    _page("network", icon=":material/account_tree:"),
    _page("boundaries", icon=":material/scatter_plot:"),
    _page("predict", icon=":material/psychology_alt:"),
    _page("export", icon=":material/download:"),
    _page("crisis", visibility="hidden"),  # linked from dated prices
    _page("learn", icon=":material/school:"),
]
# Drawn here, since Streamlit fetches emoji and Material favicons from other hosts.
MARK = """<path d="M16 7 7 24h18z" fill="none" stroke="#7F8A9C" stroke-width="2.5"/>
<circle cx="16" cy="7" r="6" fill="#F5A81C"/><circle cx="7" cy="24" r="6" fill="#3D70E6"/>
<circle cx="25" cy="24" r="6" fill="#3D70E6"/>"""
NAME = """<text x="42" y="25" fill="#3F83E0" font-family="system-ui, sans-serif" font-size="24"
font-weight="700">BayesLens</text>"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} 32">{}</svg>'
ICON = SVG.format(32, MARK)
# What the theme has no setting for. Code spans are only there to keep users' text literal.
STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-left: 2rem; padding-right: 2rem; }
.js-plotly-plot .textpoint text { fill: currentColor !important; }
:is([data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"]) code { all: unset; }
[data-testid="stSidebar"] [data-testid="stFileUploaderDropzone"] { min-height: 0; padding: .4rem; }
[data-testid="stSidebar"] [data-testid="stFileUploaderDropzoneInstructions"] { display: none; }
[class*="upload-"] [data-testid="stFileUploader"]:has([aria-invalid="true"])::after {
  content: "Too large? The commands bayeslens train, compare and predict take any size.";
  display: block; margin-top: .3rem; font-size: .85rem; line-height: 1.3;
}
.st-key-drop-zone [data-testid="stFileUploaderDropzone"] { border: 2px dashed #3F83E0; }
@media (max-width: 1200px) {
  [data-testid="stTopNavLink"] > :has([data-testid="stIconMaterial"]) { display: none; }
  [data-testid="stTopNav"] + div { min-width: 5rem; }
  [data-testid="stMainBlockContainer"] { padding-left: 1rem; padding-right: 1rem; }
  :where(.stColumn:has(.stDataFrame)) { min-width: min(480px, 100%); }
}
@media (max-width: 950px) {
  :where(.stColumn:not(.stColumn *)) { min-width: min(150px, 100%); }
  :where(.stColumn:has(.stPlotlyChart, .stDataFrame, .worked)) { min-width: min(420px, 100%); }
}
@media (max-width: 640px) {
  [data-testid="stMain"] .stHorizontalBlock > :has(h1) { min-width: 100%; }
  .stHorizontalBlock:has(.st-key-predict-tab-box) { flex-wrap: wrap-reverse; }
}
:has(> :is(.st-key-preload, .st-key-unseen-tab)) {
  position: absolute; visibility: hidden; pointer-events: none; }
</style>"""

st.set_page_config(page_title="BayesLens", page_icon=ICON, layout="wide", initial_sidebar_state=270)
st.logo(SVG.format(190, MARK + NAME), icon_image=ICON)
st.html(STYLE)
page = st.navigation(PAGES, position="top")
is_lesson = page.title == "Learn"  # a lesson brings its own table, and needs the whole screen

# Imported only now, so that the visitor sees something while pandas and scikit-learn load.
with st.empty() if is_lesson else st.sidebar, st.spinner("Starting BayesLens…"):
    is_first_run = "bayeslens.dashboard.session.workspace" not in sys.modules
    importlib.import_module("bayeslens.warm_up")  # waits for the launcher's own import
    from bayeslens.dashboard.data_page import target
    from bayeslens.dashboard.session import state, uploads
    from bayeslens.dashboard.widgets import browser, in_use, links, sidebar

browser.resume_tab(may_wait=not is_lesson)

# An unseen chart has the browser fetch plotly while the first result is still being computed.
preload = st.container(key="preload").empty()
if is_first_run:
    preload.plotly_chart({"data": [{"type": "scatter"}]})

# No variable here may hold the workspace: Streamlit keeps this module after its visitor has left.
with state.workspace().visit.page_run(), uploads.page_run():
    state.SHOWS_MODEL.set(page.title in in_use.PAGES)
    if not is_lesson:
        links.follow(state.workspace())
        sidebar.draw(state.workspace(), page.title.lower())
    with target.messages(state.workspace()):
        page.run()
preload.empty()
