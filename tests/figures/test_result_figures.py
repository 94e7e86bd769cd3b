import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.figures import comparison as charts
from bayeslens.figures.node import MAX_ROWS, THIN_MARK, node_figure, regression_figure


@pytest.fixture(scope="module")
def comparison():
    """The column gives the class away, and the commonest class has 30 of the 50 rows."""
    labels = ["<b>x</b>"] * 30 + ["01"] * 10 + ["1a"] * 10
    frame = pd.DataFrame({"copy": labels, "class": labels})
    return bl.compare(frame, "class", ["majority", "nb", ("one", bl.KNN(k=1))], folds=5)


def test_a_confusion_matrix_has_the_truth_down_and_literal_labels(comparison):
    figure = charts.confusion_figure(comparison, "majority")
    assert figure.layout.yaxis.ticktext == ("01", "1a", "&lt;b&gt;x&lt;/b&gt;")
    assert list(figure.data[1].text) == ["0", "0", "10", "0", "0", "10", "0", "0", "30"]


@pytest.mark.parametrize("chart", [charts.leaderboard_figure, charts.training_figure])
def test_a_distant_baseline_is_printed_at_the_edge(comparison, chart):
    figure = chart(comparison)
    assert list(figure.data[-1].x) == [1, 1, 0.6]
    assert figure.layout.annotations[0].text == "← 60.0%"


def test_a_k_that_has_not_run_leaves_a_gap(comparison):
    over_k, level = charts.neighbours_figure(comparison, {"one": 1, "three": 3}, "majority").data
    np.testing.assert_equal(over_k.y, [1, np.nan])
    assert level.y == (0.6, 0.6)


def test_a_table_shows_its_rows_and_marks_the_thin_ones():
    X, y = pd.DataFrame({"c": list("pppq" * 3 + "qq")}), pd.Series(["a"] * 12 + ["b"] * 2)
    _, cells, tallies = node_figure(bl.NaiveBayes(smoothing=0).fit(X, y).node("c")).data
    assert list(cells.text) == ["75%", "25%", "0", "100%"]
    assert [text.strip() for text in tallies.text] == ["12", f"2 {THIN_MARK}"]


def test_a_long_table_keeps_its_best_filled_rows():
    y = pd.Series([f"class {n:02}" for n in range(50) for _ in range(n + 1)])
    X = pd.DataFrame({"c": np.resize(["p", "q"], len(y))})
    labels = node_figure(bl.NaiveBayes().fit(X, y).node("c")).layout.yaxis.ticktext
    assert list(labels) == [f"class {n:02}" for n in range(50 - MAX_ROWS, 50)]


def test_curves_have_unit_area_and_lines_the_planted_slope():
    rng = np.random.default_rng(0)
    u, slope = rng.normal(size=2000), np.repeat([2, -1], 1000)
    X = pd.DataFrame({"u": u, "v": slope * u + rng.normal(0, 0.1, 2000)})
    model = bl.HillClimbingBayes(numeric="gaussian", required=[("u", "v")]).fit(X, slope < 0)
    areas = [np.trapezoid(curve.y, curve.x) for curve in node_figure(model.node("v")).data]
    assert areas == pytest.approx([1, 1], abs=1e-3)
    lines = regression_figure(model.node("v"), model.node("u")).data[1::2]
    slopes = [np.polyfit(line.x, line.y, 1)[0] for line in lines]
    assert slopes == pytest.approx([2, -1], abs=0.05)
