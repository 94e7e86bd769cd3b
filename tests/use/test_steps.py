"""The steps of an explanation against whole predictions, and large tables in a model file."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bayeslens as bl
from bayeslens.model.network import Network


def linked(rows, columns=7):
    random = np.random.default_rng(0)
    values = [random.integers(0, 3, rows)]
    for _ in range(columns):
        first, second = (values[at] for at in random.integers(0, len(values), 2))
        values.append(0.6 * (first + second) + 0.3 * values[0] + random.normal(size=rows))
    X = pd.DataFrame(np.transpose(values[1:])).add_prefix("x")
    X["x0"] = pd.qcut(X["x0"], 3, list("abc"))
    return X, values[0]


@pytest.mark.parametrize(
    "model",
    [
        bl.TAN(),
        bl.TAN(numeric="gaussian"),
        bl.KDB(),
        bl.KDB(smoothing=0),
        bl.HillClimbingBayes(),
        bl.HillClimbingBayes(class_arcs="learned", required=[("x1", "class"), ("x4", "class")]),
        bl.Scorecard(),
    ],
    ids=repr,
)
def test_each_step_is_the_prediction_from_the_columns_so_far(model):
    X, y = linked(600)
    model.fit(X, y)
    for row, absent in enumerate([[], [], ["x0"], ["x1", "x3"]]):
        case = X.iloc[row].drop(absent).to_dict()
        why = model.explain(case)
        for step, proba in enumerate(why.proba):
            known = {name: case[name] for name in why.columns[:step]}
            assert_allclose(proba, model.what_if(known), atol=1e-9)


@pytest.mark.parametrize(
    "model", [bl.AODE(), bl.AutoBayes(), bl.BayesEnsemble(members=1)], ids=repr
)
def test_the_steps_of_other_models_run_from_the_prior_to_the_prediction(model):
    X, y = linked(600)
    model.fit(X, y)
    for row, absent in enumerate([[], ["x0"], ["x1", "x3"], list(X)[1:]]):
        case = X.iloc[row].drop(absent).to_dict()
        ends = model.explain(case).proba[[0, -1]]
        assert_allclose(ends, [np.bincount(y) / len(y), model.what_if(case)], atol=1e-9)


def test_rows_may_each_have_an_order_of_their_own():
    X, y = linked(600)
    model = replace(bl.BayesEnsemble(members=1).fit(X, y).model_, infers=False)
    cases, random = model.schema.read(X.head(30)), np.random.default_rng(1)
    cases = cases.hide(random.random((7, 30)) < 0.2)
    turns = random.random((7, 30)).argsort(axis=0) + 1
    for step, proba in enumerate(model.proba_by_step(cases, turns)):
        assert_allclose(proba, model.proba(cases.hide(turns > step)), atol=1e-9)


def test_ancestors_go_first_and_whole_rows_need_no_prediction_for_each_step(monkeypatch):
    X, y = linked(600)
    model = bl.KDB().fit(X, y)
    monkeypatch.delattr(Network, "score")
    order, best = model.explain(X.iloc[0]).columns, model.importance_.index[0]
    graph = model.graph_.subgraph(order)
    assert all(order.index(parent) < order.index(child) for parent, child in graph.edges)
    assert set(order[: order.index(best)]) == nx.ancestors(graph, best)


def test_without_arcs_the_steps_follow_importance():
    X, y = linked(600)
    model = bl.NaiveBayes().fit(X, y)
    assert list(model.explain(X.iloc[0]).columns) == list(model.importance_.index)


def test_a_large_table_is_saved_as_gaps_and_checked(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "model.json"
    X = pd.DataFrame(random.choice(list("abcdefgh"), (4000, 4))).add_prefix("x")
    X.iloc[0, :2] = None  # too rare to be a state, so not known
    model = bl.KDB(k=3).fit(X, random.integers(0, 2, len(X)))
    bl.save(model, path)
    assert np.array_equal(bl.load(path).predict_proba(X), model.predict_proba(X))
    saved = json.loads(path.read_text(encoding="utf-8"))
    del saved["checksum"]
    family = max(saved["networks"][0]["families"], key=lambda each: len(each["counts"]))
    *gaps, last = family["gaps"]
    past_the_end = 9**3 * 8 * 2 + 1 - sum(gaps)
    for ending in ([], [0], [-1], [past_the_end], [2**53 - 1], [last, 1]):
        family["gaps"] = gaps + ending
        path.write_text(json.dumps(saved))
        with pytest.raises(bl.InputError, match="damaged"):
            bl.load(path)
