import random
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from bayeslens import InputError
from bayeslens.figures import geometry
from bayeslens.figures.geometry import BOX_HEIGHT, WIDTH
from bayeslens.figures.layout import layered_layout
from bayeslens.figures.network import BLANKET, SELECTED, network_figure


def augmented(columns, arcs=()):
    return nx.DiGraph([("class", column) for column in columns] + list(arcs))


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def filled(figure, look):
    return {shape.label.text for shape in figure.layout.shapes if shape.fillcolor == look.fill}


def arrowheads(figure):
    symbols = [part.marker.symbol or () for part in figure.data]
    return sorted(symbol for part in symbols for symbol in part)


def bounds(box, stretch):
    left = box.x * stretch - box.anchor * box.width
    return left, left + box.width, box.y - BOX_HEIGHT / 2, box.y + BOX_HEIGHT / 2


def assert_tidy(drawing):
    for stretch in (1, 1.5, 2):
        boxes = {node: bounds(box, stretch) for node, box in drawing.boxes.items()}
        assert all(left >= 0 and right <= WIDTH * stretch for left, right, *_ in boxes.values())
        for a, b in combinations(boxes.values(), 2):
            assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]
        for (_, child), curve in drawing.curves.items():
            left, right, top, bottom = boxes[child]
            x, y = curve.tip[0] * stretch, curve.tip[1]
            side = {"down": y - top, "up": y - bottom, "right": x - left, "left": x - right}
            assert side[curve.heading] == pytest.approx(0, abs=1e-6)
            assert left - 1e-6 <= x <= right + 1e-6
            assert top - 1e-6 <= y <= bottom + 1e-6


def random_widths(generator, count):
    names = [f"{n}" + generator.choice("iaW宽") * generator.randrange(40) for n in range(count)]
    names = [name[: generator.choice([4, 14, 50])] for name in names]
    labels = geometry.fitting_labels(names)
    return {name: geometry.box_width(label) for name, label in labels.items()}


@pytest.mark.parametrize("seed", range(25))
def test_any_graph_is_tidy_and_its_arcs_avoid_the_boxes(seed):
    generator = random.Random(seed)
    widths = random_widths(generator, generator.randint(2, 40))
    count = generator.randint(0, 2 * len(widths))
    arcs = list(dict.fromkeys(tuple(generator.sample(list(widths), 2)) for _ in range(count)))
    drawing = geometry.layered(widths, arcs)
    assert set(drawing.curves) == set(arcs)
    assert_tidy(drawing)
    x, y = np.reshape([point for c in drawing.curves.values() for point in c.points], (-1, 2)).T
    for box in drawing.boxes.values():
        left, right, top, bottom = bounds(box, 1)
        assert not ((left < x) & (x < right) & (top + 0.1 < y) & (y < bottom - 0.1)).any()


@pytest.mark.parametrize("columns", [1, 4, 7, 13, 60])
def test_a_naive_star_is_tidy(columns):
    widths = random_widths(random.Random(columns), columns + 1)
    drawing = geometry.star(widths, next(iter(widths)))
    assert len(drawing.curves) == columns
    assert_tidy(drawing)


def test_a_shuffled_tree_points_down_without_crossings():
    arcs = [(str((child - 1) // 2), str(child)) for child in range(1, 15)]
    random.Random(0).shuffle(arcs)
    layout = layered_layout({node: 40 for arc in arcs for node in arc}, arcs, WIDTH)
    assert all(layout.places[child][1] == layout.places[parent][1] + 1 for parent, child in arcs)
    steps = [step for route in layout.routes.values() for step in pairwise(route)]
    for (a, b), (c, d) in combinations(steps, 2):
        assert a[1] != c[1] or (a[0] - c[0]) * (b[0] - d[0]) >= 0


def test_class_arcs_recede_or_hide_and_nothing_moves():
    graph = augmented("abc", [("a", "b")])
    faint = network_figure(graph, "class")
    hidden = network_figure(graph, "class", class_arcs="hidden")
    assert len(arrowheads(faint)) == len(arrowheads(hidden)) == 1
    assert np.isnan(faint.data[0].x).sum() == 3
    assert len(hidden.data[0].x) == 0
    assert faint.layout.shapes == hidden.layout.shapes
    assert len(arrowheads(network_figure(augmented("abc"), "class"))) == 3


def test_markov_blanket_is_parents_children_and_their_other_parents():
    graph = nx.DiGraph()
    nx.add_path(graph, ["grandparent", "parent", "class", "child", "grandchild"])
    graph.add_edges_from([("spouse", "child"), ("parent", "sibling")])
    assert filled(network_figure(graph, "class"), BLANKET) == {"parent", "child", "spouse"}
    assert not filled(network_figure(augmented("ab", [("a", "b")]), "class"), BLANKET)


def test_focus_keeps_neighbours_and_selection_is_marked():
    graph = augmented("abcde", pairwise("abcde"))
    figure = network_figure(graph, "class", focus="c", selected="c")
    assert set(trace(figure, "nodes").customdata) == {"class", "b", "c", "d"}
    assert filled(figure, SELECTED) == {"c"}
    with pytest.raises(InputError, match="no node 'z'"):
        network_figure(graph, "class", focus="z")


@pytest.mark.parametrize(("width_by", "widths"), [("strength", [2, 5]), ("frequency", [1, 2])])
def test_opposite_arcs_show_their_strength_or_frequency(width_by, widths):
    graph = augmented("ab")
    graph.add_edge("a", "b", strength=0.4, frequency=0.5)
    graph.add_edge("b", "a", strength=0.1, frequency=0.02)
    figure = network_figure(graph, "class", width_by=width_by)
    assert sorted(part.line.width for part in figure.data[1:] if part.mode == "lines") == widths
    assert arrowheads(figure) == ["arrow-down", "arrow-up"]
    note = "<b>a → b</b><br>Strength: 0.400 bits<br>In 50% of the networks"
    assert note in trace(figure, "arcs").hovertext


def test_names_stay_text_and_clicks_give_them_back():
    columns = ["<b>x</b>", "01", 1, "a very long question " * 5]
    figure = network_figure(augmented(columns), "class")
    assert list(trace(figure, "nodes").customdata) == ["class", *columns]
    assert "&lt;b&gt;x&lt;/b&gt;" in [shape.label.text for shape in figure.layout.shapes]


def test_a_class_without_arcs_is_drawn():
    graph = nx.empty_graph(["class"], nx.DiGraph)
    assert list(trace(network_figure(graph, "class"), "nodes").customdata) == ["class"]
