"""The further questions about a network, one at a time and on request."""

from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx
import streamlit as st

from bayeslens.estimators.classifiers import AODE, NaiveBayes, Scorecard
from bayeslens.figures.answers import importance_figure
from bayeslens.formats.writing import stem
from bayeslens.model.separation import independence_sentence, open_path, path_arcs
from bayeslens.reading.wording import counted, listed
from bayeslens.sample_data import NETWORKS
from bayeslens.settings import Settings

from ..predict_page.case import Case
from ..session import models, state
from ..session.chosen import Opened, Source
from ..session.state import Notice, Slot, Uploader
from ..session.values import ModelInUse
from ..session.workspace import Workspace
from ..widgets import in_use, kept, show
from . import stability
from .arcs import Marked

TOOL, KNOWN = "network.tool", "network.known"
INDEPENDENCE = "Independence (d-separation)"
IMPORTANCE, STABILITY = "Column importance", "Arc stability"
OVERLAY, SAMPLE = "Compare with a known network", "Sample rows"
MOST_ROWS, MOST_CELLS = 1_000_000, 20_000_000
_UPLOADER, _REFUSAL = Uploader("known-network"), Notice("refused network")
_MENU_OPEN = Slot[bool]("tools-menu")


def menu(work: Workspace, used: ModelInUse) -> str | None:
    """Gives the tool that is open."""
    is_single, is_file = len(used.model.model_.networks) == 1, used.is_saved and used.network
    learns_arcs = not (
        used.is_saved or used.network or isinstance(used.model, NaiveBayes | AODE | Scorecard)
    )
    applies = {
        INDEPENDENCE: is_single,
        IMPORTANCE: used.has_class,
        STABILITY: learns_arcs,
        OVERLAY: is_single and not is_file,
        SAMPLE: used.network,
    }
    offered, view = [tool for tool in applies if applies[tool]], state.view()

    def open_tool(tool: str) -> None:
        view.set(TOOL, tool, is_step=False)
        _MENU_OPEN.set(False)

    with st.popover("Tools", key=_MENU_OPEN.key, on_change="rerun"), st.container(gap="xsmall"):
        for tool in offered:
            st.button(tool, on_click=open_tool, args=[tool], type="tertiary")
    return str(view.get(TOOL)) if view.get(TOOL) in offered else None


def draw(tool: str | None, work: Workspace, case: Case, marked: Marked) -> None:
    if tool is None:
        return
    with st.container(border=True, gap="xsmall"), show.messages():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{tool}**", width="stretch")
            close = {"name": TOOL, "value": None, "is_step": False}
            st.button("Close", on_click=state.view().set, kwargs=close, type="tertiary")
        _TOOLS[tool](work, case, marked)


def _independence(work: Workspace, case: Case, marked: Marked) -> None:
    graph = case.used.subject.graph_
    observed = list(case.used.beliefs(case.evidence).observed) if case.evidence else []
    nodes = [node for node in graph if node not in observed]
    if len(nodes) < 2:
        st.caption("This needs two nodes that are not observed. Clear some below.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = show.brief(nodes)
        one = kept.pick("Is", "network.one", nodes, format_func=title, width=190)
        others = [node for node in nodes if node != one]
        other = kept.pick(
            "independent of", "network.other", others, others[-1], format_func=title, width=190
        )
        path = open_path(graph, one, other, observed)
        st.markdown(show.literal(independence_sentence(graph, path, observed)), width="stretch")
    marked.lit = path_arcs(graph, path)


def _importance(work: Workspace, case: Case, marked: Marked) -> None:
    importance = case.used.model.importance_
    show.figure(importance_figure(importance), "column-importance")
    st.caption(
        "Measured on rows simulated like the training rows, with each row's columns revealed in a "
        "random order. Columns that say the same thing share the credit."
    )
    show.download(importance.to_frame(), "column-importance", index=True)


def _stability(work: Workspace, case: Case, marked: Marked) -> None:
    found = stability.measure(work)
    stability.draw(found)
    marked.graph = nx.restricted_view(found.graph, found.graph.nodes - marked.graph.nodes, [])
    marked.width_by, marked.key = "frequency", (STABILITY,)


def _overlay(work: Workspace, case: Case, marked: Marked) -> None:
    def uploaded() -> None:
        if file := _UPLOADER.slot.get():
            with _REFUSAL.catching(), work.transaction():
                models.network(
                    work, Opened(source := Source.upload(file.name, file.getvalue()), Settings())
                )
                models.keep(work, source)
                state.view().set(KNOWN, source.key)
            _UPLOADER.reset()

    known = {key: Opened(Source.sample(key), Settings()) for key in NETWORKS}
    known |= {model.source.key: model for model in work.chosen.models if model.source.is_network}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options: dict[str, Any] = {"index": None, "placeholder": "Pick one", "width": 260}
        titles = {key: opened.source.name for key, opened in known.items()}
        key = kept.pick("Known network", KNOWN, list(known), format_func=titles.get, **options)
        with st.popover("Upload one"):
            st.file_uploader("BIF, XMLBIF, XDSL or NET", key=_UPLOADER.slot.key, on_change=uploaded)
        told = st.container()
    show.notice(_REFUSAL)
    if key:
        found = marked.compare_with(models.network(work, known[key]).graph_, key)
        lone = f" In only one of the two: {listed(found.unshared)}." if found.unshared else ""
        told.markdown(show.literal(found.sentence + lone))


def _sample(work: Workspace, case: Case, marked: Marked) -> None:
    used, shown = case.used, work.chosen.model
    assert used.network
    most = min(MOST_ROWS, MOST_CELLS // len(used.network.graph_))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = partial(kept.value, st.number_input, width=150)
        rows = number("Rows", "network.rows", 1000, min_value=10, max_value=most, step=1000)
        seed = number("Seed", "network.seed", 0, min_value=0, max_value=2**31)

        def use() -> None:
            assert used.network
            content = used.network.sample(rows, random_state=seed).to_parquet()
            source = Source.upload(f"{stem(used.file)}, {counted(rows, 'row')}.parquet", content)
            view = {TOOL: OVERLAY, KNOWN: shown.source.key} if shown else {}
            settings = Settings(
                target=used.target, active="free", view=view | {in_use.NO_CLASS: True}
            )
            with _REFUSAL.catching("Sample more rows."), work.transaction():
                work.load(source, settings)
                work.choose(shows_model=False)

        st.button("Make them the table", on_click=use, type="primary")
        st.caption(
            "They are drawn with nothing observed. A free network is then learned from them."
        )
    show.notice(_REFUSAL)


_TOOLS: dict[str, Callable[[Workspace, Case, Marked], None]] = {
    INDEPENDENCE: _independence,
    IMPORTANCE: _importance,
    STABILITY: _stability,
    OVERLAY: _overlay,
    SAMPLE: _sample,
}
