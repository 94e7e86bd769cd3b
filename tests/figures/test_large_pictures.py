"""However large a network or an axis, its picture is bounded and says what it leaves out."""

import base64
import re
import time
from itertools import pairwise, permutations
from threading import Event

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.data.dataset import make_dataset
from bayeslens.figures.boundary import boundary_figure
from bayeslens.figures.excerpt import excerpt
from bayeslens.figures.layout import layered_layout
from bayeslens.figures.network import network_figure
from bayeslens.inspection.boundary import refitted_boundary
from bayeslens.interrupt import Abandoned, stopped_by
from bayeslens.reports.report import report_html


def every_pair(n):
    """As AODE's graph is. The higher a column's number, the stronger its arcs."""
    graph = nx.DiGraph()
    graph.add_edges_from(("class", at, {"strength": at, "frequency": 1}) for at in range(n))
    pairs = permutations(range(n), 2)
    graph.add_edges_from((a, b, {"strength": a + b, "frequency": 1 / n}) for a, b in pairs)
    return graph


def random_graph(nodes, arcs, seed=0):
    return nx.relabel_nodes(nx.gnm_random_graph(nodes, arcs, seed, directed=True), str)


def test_the_strongest_columns_stay_with_the_selected_one():
    part = excerpt(every_pair(180), "class", keep=3)
    assert set(part.graph) == {"class", 3, *range(150, 180)}
    # Three arcs for every four of the 32 nodes, out of 180 * 179.
    assert part.note == "The strongest are drawn. Left out: 149 columns and 32,196 arcs."
    assert part.graph.has_edge(178, 179) != part.graph.has_edge(179, 178)


def test_neighbours_are_bounded_too():
    part = excerpt(every_pair(20), "class", focus=0)
    assert set(part.graph) == {"class", 0, *range(8, 20)}
    assert all({0, "class"} & set(arc) for arc in part.graph.edges)
    assert (part.nodes_left_out, part.arcs_left_out) == (7, 20 * 19 - 12)


def test_a_tree_of_sixty_columns_is_whole():
    graph = nx.DiGraph([*(("class", at) for at in range(60)), *pairwise(range(60))])
    part = excerpt(graph, "class")
    assert nx.utils.graphs_equal(part.graph, graph)
    assert not part.note


@pytest.mark.parametrize("seed", range(12))
def test_what_is_drawn_and_what_is_left_out_add_up(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(5, 150))
    graph = random_graph(n, int(rng.integers(n, n * n // 2)), seed)
    for focus in (None, "1"):
        scope = graph.subgraph(["1", *nx.all_neighbors(graph, "1")]) if focus else graph
        part = excerpt(graph, "0", focus)
        assert len(part.graph) <= (14 if focus else 61)
        assert len(part.graph.edges) <= 80
        assert len(part.graph) + part.nodes_left_out == len(scope)
        assert len(part.graph.edges) + part.arcs_left_out == len(scope.edges)
        assert len(network_figure(graph, "0", focus=focus).layout.shapes) == len(part.graph)


def test_the_notebook_and_the_report_draw_the_same_part():
    frame = pd.DataFrame(np.random.default_rng(0).choice(["u", "v"], (60, 71))).add_prefix("c")
    result = bl.compare(frame, "c70", ["aode"], folds=2)
    (note,) = bl.plot_network(result.runs["aode"].estimator).layout.annotations
    assert "Left out: 40 columns and" in note.text
    assert note.text in report_html(result)


@pytest.mark.parametrize(("nodes", "arcs"), [(150, 15_000), (500, 800), (1500, 0)])
def test_any_graph_is_laid_out_quickly_without_overlaps(nodes, arcs):
    graph, start = random_graph(nodes, arcs), time.process_time()
    layout = layered_layout(dict.fromkeys(graph, 120), list(graph.edges), 900)
    assert time.process_time() - start < 10
    assert set(layout.routes) == set(graph.edges)
    assert all(layout.places[a][1] != layout.places[b][1] for a, b in graph.edges)
    places = sorted((row, x) for x, row in layout.places.values())
    assert all(60 <= x <= 840 for _, x in places)
    assert all(a[0] != b[0] or b[1] - a[1] >= 120 for a, b in pairwise(places))


def test_an_abandoned_layout_stops():
    (stop := Event()).set()
    with stopped_by(stop), pytest.raises(Abandoned):
        layered_layout({"a": 40, "b": 40}, [("a", "b")], 520)


@pytest.mark.parametrize("towns", [30, 31, 45, 100])
def test_rare_labels_share_a_band_and_keep_their_rows(towns):
    rng = np.random.default_rng(towns)
    town = np.repeat(np.arange(towns), np.where(np.arange(towns) < 29, 8, 4))
    X = pd.DataFrame({"town": [f"t{at}" for at in town], "kind": rng.choice(["a", "b"], len(town))})
    y = np.where(rng.random(len(town)) < 0.1 + 0.8 * (town % 2), "yes", "no")
    data = make_dataset(X, pd.Series(y), {"town": {"role": "category"}})[0]
    found = refitted_boundary(bl.NaiveBayes(), data, "town", "kind")
    model = bl.NaiveBayes().fit_dataset(data)
    assert len(found.points) == len(X)
    assert found.agreement == pytest.approx(np.mean(model.predict(X) == y))
    assert (found.points["x"] == 29).sum() == 4 * (towns - 29)
    last = boundary_figure(found).layout.xaxis.ticktext[-1]
    assert (last == f"({towns - 29} others)") == ("average" in found.summary) == (towns > 30)
    if 30 < towns < 100:
        mean = model.predict_proba(X[town >= 29].assign(kind=found.y.labels[0])).mean(axis=0)
        assert found.confidence[0, -1] == pytest.approx(mean.max())


def test_rows_that_have_no_place_are_counted():
    X = pd.DataFrame({"u": [np.nan] * 3 + [*np.linspace(0, 1, 37)], "v": np.sin(range(40))})
    figure = bl.plot_boundary(bl.NaiveBayes(), X, ["a", "b"] * 20, ["u", "v"])
    assert figure.layout.annotations[-1].text.startswith("Not shown: 3 rows")


def test_each_row_is_a_dot_at_its_place_in_its_class_colour():
    X = pd.DataFrame({"u": np.linspace(0, 10, 40), "v": np.sin(range(40))})
    layout = (figure := bl.plot_boundary(bl.NaiveBayes(), X, ["a", "b"] * 20, ["u", "v"])).layout
    regions, rows = layout.images
    svg = base64.b64decode(rows.source.partition(",")[2]).decode()
    found = re.findall(r'cx="(.*?)%" cy="(.*?)%" r=".*?" fill="(.*?)"', svg)
    across, down, colours = zip(*sorted((float(x), float(y), c) for x, y, c in found), strict=True)
    assert rows.x + rows.sizex * np.array(across) / 100 == pytest.approx(X["u"], abs=0.01)
    assert rows.y - rows.sizey * np.array(down) / 100 == pytest.approx(X["v"], abs=0.01)
    assert list(colours) == [key.marker.color for key in figure.data[1:]] * 20
    assert rows.sizex != regions.sizex  # or plotly would draw only the regions
