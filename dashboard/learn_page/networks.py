"""Lessons 8 to 10: asking a network, independence, and learning a network back from its rows."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import networkx as nx
import streamlit as st

from bayeslens.errors import InputError
from bayeslens.figures import beliefs as cards
from bayeslens.figures.layout import Arc
from bayeslens.model.separation import independence_sentence, open_path, path_arcs
from bayeslens.sample_data import NETWORKS
from bayeslens.settings import Settings

from ..network_page import tools
from ..network_page.arcs import Marked
from ..session import models
from ..session.chosen import Opened, Source
from ..session.values import ModelInUse
from ..session.workspace import Workspace
from ..widgets import browser, in_use, live, show
from . import stage

ROOM = (1150, 330)
SIZES = (100, 1000, 10_000, 100_000)
STORIES = {"xray": "a positive X-ray", "dysp": "shortness of breath", "asia": "a visit to Asia"}


@dataclass(frozen=True)
class NetworkScene:
    key: str
    evidence: dict[str, str]

    def open_in(self, work: Workspace) -> None:
        settings = Settings(view={"case": {"values": dict(self.evidence)}})
        models.open_model(work, Source.sample(self.key), settings)
        st.switch_page("network_page/page.py")


def diagnosis() -> NetworkScene:
    stage.idea(
        "A diagnosis: evidence flows both ways",
        "A patient may have tuberculosis (**tub**), **lung** cancer or **bronc**hitis. Arcs run "
        "from causes to symptoms, and Bayes' rule runs them backwards. Click a bar to observe it.",
    )
    used, evidence = _sample("asia"), _evidence("asia")
    _draw("asia", evidence)
    now, before = used.beliefs(evidence), used.beliefs({})
    told = ", ".join(
        f"{disease} **{now[disease]['yes']:.1%}** (from {before[disease]['yes']:.1%})"
        for disease in ("tub", "lung", "bronc")
    )
    coming = next((node for node in STORIES if node not in evidence), None)
    hint = f" Now observe {STORIES[coming]}: **{coming}** = yes." if coming else ""
    stage.finding(
        f"The probabilities are {told}.{hint}" if evidence else f"Nothing is known.{hint}"
    )
    return NetworkScene("asia", evidence)


def explaining_away() -> NetworkScene:
    stage.idea(
        "Explaining away, and d-separation",
        "Two nodes are **d-separated**, and so independent, if every path between them is blocked. "
        "Observing a node blocks a path through it, except at a **collider**, where two arrows "
        "meet head to head: that path is blocked until the node, or one below it, is observed.",
    )
    used, evidence = _sample("sprinkler"), _evidence("sprinkler")
    graph = used.subject.graph_
    cloudy, *_, wet = nx.topological_sort(graph)
    path = open_path(graph, "sprinkler", "rain", evidence.keys() - {"sprinkler", "rain"})
    _draw("sprinkler", evidence, path_arcs(graph, path))
    given = {node: state for node, state in evidence.items() if node not in ("sprinkler", "rain")}
    rain = [used.beliefs(given | more)["rain"]["yes"] for more in ({}, {"sprinkler": "yes"})]
    hint = "That is **explaining away**: one cause makes the other less needed."
    if wet not in given or given[wet] != "yes":
        hint = f"Now observe **{wet}** = yes." if cloudy in given else f"Observe **{cloudy}**."
    sentence = show.literal(independence_sentence(graph, path, list(given)))
    stage.finding(
        f"Is rain independent of the sprinkler? {sentence} A running sprinkler takes "
        f"rain from **{rain[0]:.1%}** to **{rain[1]:.1%}**. {hint}"
    )
    return NetworkScene("sprinkler", evidence)


def learning_back() -> stage.Scene:
    stage.idea(
        "Sample from a network, and learn it back",
        "Rows are drawn from Asia, and hill climbing starts from no arcs. Networks that imply the "
        "same independences fit equally well, so some directions cannot be told, however many rows "
        "there are.",
    )
    rows = stage.choice("Rows drawn", SIZES, "drawn", 1, format_func="{:,}".format)
    scene = _learned(rows)
    used, truth = in_use.current(scene.work), _sample("asia").subject.graph_
    assert used
    marked = Marked(used)
    found = marked.compare_with(truth, "asia")
    nx.set_edge_attributes(marked.graph, dict.fromkeys(truth.edges, 1), "precedence")
    plans = {
        "Learned": cards.plan(marked.graph, None, None, width_by="", screen=(560, 250)),
        "The truth": cards.plan(truth, None, None, width_by="", screen=(560, 250)),
    }
    for place, (title, plan) in zip(st.columns(2), plans.items(), strict=True):
        with place:
            st.markdown(f"**{title}**", text_alignment="center")
            canvas = cards.draw(plan, None)
            zoom = min(270 / canvas.height, 1.2)
            browser.picture(canvas, title.replace(" ", "-"), lambda _: None, zoom)
    hint = "Weak arcs and rare states need many rows." if found.missing else ""
    hint = hint or ("A greedy search can stop short of the best network." if found.shd else "")
    stage.finding(f"{found.sentence} {hint}")
    return scene


@cache
def _learned(rows: int) -> stage.Scene:
    network = _sample("asia").network
    assert network
    view = {in_use.NO_CLASS: True, tools.TOOL: tools.OVERLAY, tools.KNOWN: "asia"}
    source = stage.made(f"Asia ({rows:,} sampled rows)", network.sample(rows, random_state=0))
    return stage.scene(
        source, "free", "network", target=NETWORKS["asia"].target, model={"tabu": 20}, view=view
    )


@cache
def _sample(key: str) -> ModelInUse:
    return models.in_use(Workspace(), Opened(Source.sample(key), Settings()))


def _evidence(key: str) -> dict[str, str]:
    """It is in the address, as the other lessons' controls are."""
    used, given = _sample(key), st.query_params.get(key, "").split(",")
    pairs = dict(part.partition(":")[::2] for part in given)
    evidence = {
        n: state
        for n, state in pairs.items()
        if n in used.subject.graph_ and state in ("yes", "no")
    }
    try:
        used.beliefs(evidence)
    except InputError:
        return {}
    return evidence


def _draw(key: str, evidence: dict[str, str], lit: Collection[Arc] = ()) -> None:
    def observe(node: str, state: str | None) -> None:
        observed = (evidence | {node: state}).items()
        st.query_params[key] = ",".join(f"{name}:{value}" for name, value in observed if value)

    used = _sample(key)
    plan = used.cached(
        "lesson", lambda: cards.plan(used.subject.graph_, None, used.beliefs({}), screen=ROOM)
    )
    live.draw(
        used,
        plan,
        evidence,
        observe,
        f"lesson-{key}",
        lit=lit,
        zoom=min(ROOM[1] / plan.drawing.height, 1.6),
    )
