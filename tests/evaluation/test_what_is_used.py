import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.evaluation.verdict import better_model, describe_difference, difference


@pytest.fixture
def frame():
    at = np.arange(200)
    noise = np.random.default_rng(0).choice(["u", "v"], 200)
    return pd.DataFrame({"sky": at % 5 == 0, "shop": at % 7, "noise": noise, "y": at % 5 == 0})


def test_costs_rank_even_unbalanced_classes(frame):
    result = bl.compare(frame, "y", ["nb"])
    assert (result.metric, result.at_threshold(0.2).metric) == ("auc", "cost")


@pytest.mark.parametrize("way", ["group", "time"])
def test_a_column_that_splits_the_rows_is_named(frame, way):
    def run(**choice):
        return bl.compare(frame, "y", ["nb"], 3, columns={"shop": choice}, **{way: "shop"})

    kept_out, used = run(role="number"), run(use=True)
    assert "“shop”" in kept_out.heading
    assert "shop" in kept_out.model("nb").unused_
    assert "left out of the models" in kept_out.notes[0]
    assert "shop" not in used.model("nb").unused_
    assert not used.notes + run(use=False).notes


def test_a_clearly_better_model_is_offered(frame):
    blind = bl.NaiveBayes(columns={"sky": {"use": False}})
    result = bl.compare(frame, "y", ["majority", "nb", "tan", ("blind", blind)], metric="accuracy")
    found = better_model(result, "blind")
    assert describe_difference(result, found).startswith("Naive Bayes beats blind by 20.0 points")
    assert better_model(result, "blind", ["tan", "majority"]).model == "tan"
    assert better_model(result, "blind", ["majority"]) is better_model(result, "tan") is None
    told = describe_difference(result, difference(result, "blind", "nb"))
    assert told.startswith("blind trails naive Bayes by 20.0 points of accuracy (95% interval")


def test_a_models_own_choice_does_not_bring_back_the_group_column():
    rows = range(200)
    frame = pd.DataFrame({"x": [at % 3 for at in rows], "site": [at // 20 for at in rows]})
    model = bl.NaiveBayes(columns={"site": {"role": "category"}})
    result = bl.compare(frame.assign(y=frame["x"] > 0), "y", {"own": model}, 2, group="site")
    assert set(result.model("own").graph_) == {"x", "y"}
