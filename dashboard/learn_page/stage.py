"""What the lessons share. Each computes in a workspace of its own, exactly as the pages would."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bayeslens import analysis
from bayeslens.estimators.methods import BayesMethods
from bayeslens.evaluation.comparison import Comparison
from bayeslens.figures.teaching import projected
from bayeslens.sample_data import SAMPLES
from bayeslens.settings import Settings

from ..predict_page import answer
from ..session.chosen import Source
from ..session.runner import run_key
from ..session.workspace import Workspace
from ..widgets import show

T = TypeVar("T")
# A control's value is in the address, so that the address reopens the view.
LINKED: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
slider = partial(st.slider, **LINKED)
STYLE = """<style>
/* On a phone the sidebar holds the menu of pages. */
@media (min-width: 768px) { [data-testid="stSidebar"] { display: none; } }
.st-key-lesson-stage .stColumn .stColumn { min-width: 0; }
.st-key-lesson-stage h1 { font-size: 2rem; padding: 0 0 .3rem; }
.st-key-lesson-stage :is(p, input, .worked, [data-testid="stSliderThumbValue"]) {
  font-size: clamp(1rem, 1.465vw, 1.25rem);
}
.st-key-lesson-stage p { line-height: 1.35; }
.st-key-lesson-stage [data-testid="stMarkdownContainer"] { margin-bottom: 0; }
.st-key-lesson-stage [data-testid="stMarkdownContainer"] > p { margin-bottom: 0; }
.st-key-lesson-stage [data-testid="stSliderTickBar"] { display: none; }
.st-key-lesson-stage .stSlider label { margin-bottom: .8rem; }
.st-key-lesson-stage .js-plotly-plot text { fill-opacity: 1 !important; }
.st-key-lesson-finding { border-left: 4px solid #F5A81C; padding: .2rem 0 .2rem .8rem; }
.st-key-lesson-stage .worked { line-height: 1.4; margin-top: .3rem; }
.st-key-lesson-bar button { min-height: 2rem; padding-inline: .55rem; }
.st-key-lesson-bar p { font-size: 1rem; }
</style>"""


@dataclass(frozen=True)
class Scene:
    """A table with its settings and model, and the page of the dashboard that shows them best."""

    work: Workspace
    page: str
    case: Mapping[str, Any] = field(default_factory=dict)

    def model(self, key: str | None = None) -> BayesMethods:
        model = self.work.model(key)
        assert isinstance(model, BayesMethods)
        return model

    def compare(self, models: Mapping[str, Any]) -> Comparison:
        """`models` are keys of the catalogue or estimators, by name."""
        table, settings = self.work.table(), self.work.settings
        named = models.items()
        key = tuple(pair if isinstance(pair[1], str) else run_key(*pair) for pair in named)
        compute = partial(analysis.comparison, table, settings, models)
        return self.work.cached(("lesson", key), compute)

    def open_in(self, work: Workspace) -> None:
        view: dict[str, Any] = self.work.settings.view
        if self.case:
            view = {"case": {"values": dict(self.case)}, answer.OPEN_TAB: answer.ARITHMETIC}
        with work.transaction():
            work.load(self.work.source, self.work.settings.changed(view=view))
            work.choose(shows_model=False)
        st.switch_page(f"{self.page}_page/page.py")


def scene(
    table: str | Source,
    active: str,
    page: str,
    case: Mapping[str, Any] | None = None,
    **chosen: Any,
) -> Scene:
    """`table` is a sample's key or comes from `made`, and `chosen` are fields of Settings."""
    if isinstance(table, str):
        chosen.setdefault("target", SAMPLES[table].target)
        table = Source.sample(table)
    work = Workspace()
    work.load(replace(table, from_lesson=True), Settings().changed(active=active, **chosen))
    return Scene(work, page, case or {})


def made(name: str, frame: pd.DataFrame) -> Source:
    return Source.upload(name, frame.to_csv(index=False).encode())


def idea(title: str, text: str) -> None:
    st.title(title, anchor=False)
    st.markdown(text)


def parts(key: str, screens: dict[str, tuple[str, Callable[[], Scene]]]) -> Scene:
    """A lesson of several screens: for each label, a title and the function that draws it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container()
        title, draw = screens[choice("Part", screens, key, label_visibility="collapsed")]
        heading.title(title, anchor=False)
    return draw()


def choice(label: str, options: Iterable[T], key: str, start: int = 0, **more: Any) -> T:
    offered = list(options)
    more |= {"default": offered[start], "required": True, **LINKED}
    chosen: T = st.segmented_control(label, offered, key=key, **more)
    return chosen


def finding(text: str) -> None:
    """What to notice in the numbers as they now stand."""
    st.container(key="lesson-finding").markdown(text)


def figure(chart: go.Figure, name: str, height: int | None = None) -> None:
    show.figure(projected(chart, height), f"lesson-{name}")
