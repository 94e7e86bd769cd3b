"""The little that runs in the browser: a tab's token, the clipboard, and clicks on a picture."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bayeslens.figures.canvas import Canvas

from ..session import state
from ..session.state import Slot
from ..session.tabs import TABS

# The cookie says only that this browser was here, so that a reload waits for its own table.
_TAB = """export default ({data, setStateValue}) => {
  const held = sessionStorage.getItem("bayeslens");
  if (!data.settled && (data.waiting || (held && held !== data.token))) {
    setStateValue("claim", `${data.token} ${held}`);
  } else {
    sessionStorage.setItem("bayeslens", data.token);
    document.cookie = "bayeslens=seen; path=/; SameSite=Strict";
  }
}"""
# Not navigator.clipboard, which a page served over plain HTTP to a classroom lacks.
_COPY = """export default ({data, parentElement}) => {
  const button = parentElement.querySelector("button");
  button.textContent = data.label;
  button.onclick = () => {
    document.addEventListener("copy", event => {
      event.clipboardData.setData("text/plain", data.text);
      event.preventDefault();
    }, {once: true, capture: true});
    button.textContent = document.execCommand("copy") ? "Copied" : "Select it, then copy";
    setTimeout(() => button.textContent = data.label, 2000);
  };
}"""
_BUTTON = """button {
  font: inherit; color: inherit; background: none; cursor: pointer; padding: .45rem .8rem;
  border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius);
}
button:hover { color: var(--st-primary-color); border-color: currentColor; }"""
# Tab reaches the picture once, and the arrow keys move within it. The time tells two clicks apart.
_PICTURE = """export default ({data, parentElement, setStateValue}) => {
  const frame = parentElement.querySelector(".frame");
  const buttons = () => [...frame.querySelectorAll("[data-action]")];
  if (frame.drawn !== data.svg) {
    const had = parentElement.activeElement?.dataset.action;
    frame.innerHTML = frame.drawn = data.svg;
    const svg = frame.firstChild, width = svg.width.baseVal.value;
    Object.assign(svg.style, {minWidth: `${0.75 * width}px`, maxWidth: `${data.zoom * width}px`});
    buttons().forEach(button => button.setAttribute("tabindex", -1));
    const again = buttons().find(button => button.dataset.action === had);
    (again ?? buttons()[0])?.setAttribute("tabindex", 0);
    again?.focus({preventScroll: true});
  }
  const hint = parentElement.querySelector(".hint");
  frame.watcher?.disconnect();
  frame.watcher = new ResizeObserver(() => hint.hidden = frame.scrollWidth < frame.clientWidth + 4);
  frame.watcher.observe(frame);
  frame.onclick = ({target}) => {
    if (target.dataset.action) setStateValue("clicked", `${Date.now()}:${target.dataset.action}`);
  };
  frame.onkeydown = event => {
    const step = {ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1}[event.key];
    if (step) {
      const all = buttons(), next = all.at((all.indexOf(event.target) + step) % all.length);
      event.target.setAttribute("tabindex", -1);
      next.setAttribute("tabindex", 0);
      next.focus();
    } else if (event.key === "Enter" || event.key === " ") frame.onclick(event);
    else return;
    event.preventDefault();
  };
}"""
_PICTURE_HTML = """<div class="hint" hidden>Scroll sideways for the rest →</div>
<div class="frame"></div>"""
_PICTURE_STYLE = """.frame { overflow: auto hidden; }
.hint { font-size: .875rem; opacity: .7; text-align: right; }
svg { display: block; width: 100%; height: auto; margin: auto; }
[data-action] { fill: transparent; cursor: pointer; }
[data-action]:hover { fill: rgba(61, 112, 230, .18); }
[data-action]:focus-visible { outline: 2px solid var(--st-primary-color); }"""
SETTLED = Slot[bool]("tab settled")


def resume_tab(may_wait: bool) -> None:
    """Go on with the work that this tab did before it was reloaded or lost its connection."""
    state.connect()
    waiting = may_wait and not SETTLED.get() and st.context.cookies.get("bayeslens") == "seen"
    data = {"token": state.session().token, "settled": SETTLED.get(), "waiting": waiting}
    with st.container(key="unseen-tab"):
        tab = st.components.v2.component("tab_token", js=_TAB)
        claim = tab(key="tab-token", data=data, on_claim_change=lambda: None).get("claim")
    # It names the token that it answers, since the browser sends its last answer to a new session.
    answered, _, held = str(claim).partition(" ")
    if answered == data["token"] and not SETTLED.get():
        SETTLED.set(True)
        if held != answered and (kept := TABS.claim(held)):
            state.SESSION.set(kept)
        st.rerun()
    if waiting:
        st.stop()


def copy_button(label: str, text: str, key: str) -> None:
    """Turning off Streamlit's CSV export takes its own Copy buttons away."""
    button = st.components.v2.component("copy", html="<button></button>", css=_BUTTON, js=_COPY)
    button(key=key, data={"label": label, "text": text}, width="content")


def picture(canvas: Canvas, key: str, on_click: Callable[[str], None], zoom: float = 1.2) -> None:
    """`on_click` gets the action of the button. The picture grows to at most `zoom` times."""

    def clicked() -> None:
        if action := Slot[Any](key).value.get("clicked"):
            on_click(str(action).partition(":")[2])

    mount = st.components.v2.component(
        "picture", html=_PICTURE_HTML, css=_PICTURE_STYLE, js=_PICTURE
    )
    mount(
        key=key, data={"svg": canvas.svg(interactive=True), "zoom": zoom}, on_clicked_change=clicked
    )
