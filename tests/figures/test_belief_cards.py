import networkx as nx
import numpy as np
import pandas as pd

import bayeslens as bl
from bayeslens.figures import beliefs

SCALE = ["Strongly disagree", "Disagree", "Slightly disagree", "Neutral"]
SCALE += ["Slightly agree", "Agree", "Strongly agree"]


def drawn(frame, evidence, **settings):
    model = bl.NaiveBayes(smoothing=0, **settings).fit(frame, ["a", "b"] * (len(frame) // 2))
    plan = beliefs.plan(model.graph_, model.schema_.target, model.query({}))
    return beliefs.draw(plan, model.query(evidence))


def test_a_seven_point_scale_is_shown_whole():
    canvas = drawn(pd.DataFrame({"answer": SCALE * 4}), {})
    assert set(SCALE) <= {text.text for text in canvas.texts}


def test_each_of_many_bins_can_be_clicked_in_order():
    frame, cuts = pd.DataFrame({"age": np.arange(1, 101)}), list(range(10, 100, 10))
    canvas = drawn(frame, {"age": 35}, columns={"age": {"cuts": cuts}})
    bins = [button for button in canvas.buttons if button.label.startswith("age = ")]
    assert [button.pressed for button in bins] == [at == 3 for at in range(10)]
    assert np.all(np.diff([button.area.x for button in bins]) > 0)
    assert {"≤ 10", "30 to 40", "> 90"} <= {text.text for text in canvas.texts}


def test_a_long_chain_goes_down_the_page_and_not_past_its_side():
    graph = nx.path_graph([f"column {n}" for n in range(20)], nx.DiGraph)
    nx.set_edge_attributes(graph, 1.0, "strength")
    canvas = beliefs.draw(beliefs.plan(graph, None, None, screen=(940, 100)), None)
    assert canvas.width <= 940
