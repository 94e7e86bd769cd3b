"""Columns that are not known are summed out, exactly."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bayeslens as bl
from bayeslens.data.dataset import make_dataset
from bayeslens.data.encoded import encode, encode_continuous
from bayeslens.data.variables import Continuous
from bayeslens.model import junction_tree
from bayeslens.model.full import fit_full_network


def tangled(seed):
    """Six categories and a class, each a noisy function of two earlier ones."""
    rng = np.random.default_rng(seed)
    columns = {}
    for name in rng.permutation(list("abcdefy")):
        size = rng.integers(2, 4)
        earlier = [columns[other] for other in rng.permutation(list(columns))[:2]]
        value = sum(earlier) % size if len(earlier) < 2 else np.maximum(*earlier) % size
        columns[name] = np.where(
            rng.random(1500) < (0.3 if earlier else 1), rng.integers(0, size, 1500), value
        )
    frame = pd.DataFrame(columns).astype(str).sort_index(axis=1)
    return frame.drop(columns="y"), frame["y"]


def joint_table(model, X):
    """Every combination with its probability, multiplied out from the published tables."""
    names = [*X.columns, "y"]
    states = [sorted(X[name].unique()) for name in X] + [list(model.classes_)]
    grid = pd.DataFrame(itertools.product(*states), columns=names)
    total = 0
    for network in range(len(model.model_.networks)):
        product = np.ones(len(grid))
        for name in names:
            node = model.node(name, network)
            rows = (
                node.values.index.get_indexer(grid.set_index(list(node.parents)).index)
                if node.parents
                else 0
            )
            product *= node.values.to_numpy()[rows, node.values.columns.get_indexer(grid[name])]
        total += product
    return grid.assign(chance=total)


@pytest.mark.parametrize(
    "model",
    [
        bl.NaiveBayes(),
        bl.TAN(),
        bl.KDB(3, smoothing=1),
        bl.AODE(),
        bl.HillClimbingBayes("aic"),
        bl.HillClimbingBayes(class_arcs="learned"),
        bl.HillClimbingBayes(
            class_arcs="learned",
            required=[("a", "y"), ("b", "y"), ("y", "c"), ("d", "c"), ("e", "d")],
        ),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_discrete_networks_equal_enumeration(model, seed):
    X, y = tangled(seed)
    joint = joint_table(model.fit(X, y), X)
    asked = X[:64].mask(np.array(list(itertools.product([False, True], repeat=6))))
    for (_, case), proba in zip(asked.iterrows(), model.predict_proba(asked), strict=True):
        known = case.dropna()
        expected = (
            joint[(joint[known.index].to_numpy() == known.to_numpy()).all(axis=1)]
            .groupby("y")["chance"]
            .sum()
        )
        assert_allclose(proba, expected / expected.sum(), atol=1e-12)


def test_a_sum_too_large_backs_off(monkeypatch):
    X, y = tangled(0)
    monkeypatch.setattr(junction_tree, "MAX_TABLE_CELLS", 1)
    others = [(a, b) for a in X for b in X if (a, b) != ("a", "b")]
    linked = bl.HillClimbingBayes(required=[("a", "b")], forbidden=others, smoothing=1).fit(X, y)
    asked = X[:20].assign(a=None)
    assert_allclose(
        linked.predict_proba(asked), bl.NaiveBayes(smoothing=1).fit(X, y).predict_proba(asked)
    )


def slanted():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 900)
    X = rng.normal(size=(900, 4)) @ rng.normal(size=(4, 4)) + y[:, None] * [0.5, -0.5, 0, 1]
    hidden = np.array(list(itertools.product([False, True], repeat=4)))
    return pd.DataFrame(X, columns=list("abcd")), y, np.repeat(hidden[:-1], 2, axis=0)


@pytest.mark.parametrize("model", [bl.KDB(numeric="gaussian"), bl.TAN(numeric="gaussian")], ids=str)
def test_gaussian_networks_equal_their_marginal_density(model):
    X, y, hidden = slanted()
    model.fit(X, y)
    expected = np.empty((len(hidden), 3))
    for label in range(3):
        slopes, intercepts, noise = np.zeros((4, 4)), np.zeros(4), np.zeros(4)
        for at, name in enumerate(X):
            line = model.table(name).loc[label]
            slopes[at] = [line.get(f"slope: {other}", 0) for other in X]
            intercepts[at], noise[at] = (
                line.get("intercept", line["mean"]),
                line.get("residual std", line["std"]),
            )
        spread = np.linalg.inv(np.eye(4) - slopes)
        mean, covariance = spread @ intercepts, spread @ np.diag(noise**2) @ spread.T
        for row, known in enumerate(~hidden):
            density = stats.multivariate_normal(mean[known], covariance[np.ix_(known, known)])
            expected[row, label] = (y == label).mean() * density.pdf(X.to_numpy()[row, known])
    assert_allclose(
        model.predict_proba(X[: len(hidden)].mask(hidden)),
        expected / expected.sum(axis=1, keepdims=True),
    )


def test_a_regression_is_near_least_squares():
    X, y, _ = slanted()
    table = (
        bl.HillClimbingBayes(numeric="gaussian", required=[("a", "b")], max_parents=1)
        .fit(X, y)
        .table("b")
    )
    fit = stats.linregress(X["a"][y == 1], X["b"][y == 1])
    assert_allclose(table.loc[1, ["slope: a", "intercept"]], [fit.slope, fit.intercept], atol=0.02)


def test_a_full_network_equals_the_marginal_t_density():
    X, y, hidden = slanted()
    data = make_dataset(X, pd.Series(y))[0]
    network = fit_full_network(
        encode_continuous(data, Continuous.standardised), [0, 1, 2, 3], shared=False
    )
    encoded = encode(network.variables, data.schema.read(X[: len(hidden)].mask(hidden)), 3)
    points = np.column_stack(list(encoded.values.values()))
    for known, point, found in zip(~hidden, points, network.log_likelihood(encoded), strict=True):
        expected = np.array(
            [
                stats.multivariate_t(
                    mean[known], shape[np.ix_(known, known)], df=network.df
                ).logpdf(point[known])
                for mean, shape in zip(network.means, network.covariances, strict=True)
            ]
        )
        assert_allclose(found - found[0], expected - expected[0], atol=1e-9)


def relayed(rows=4000):
    """The class follows a cause, and its sign says nothing more than the cause does."""
    random = np.random.default_rng(0)
    cause = random.random(rows) < 0.5
    sign, y = (cause ^ (random.random(rows) < 0.1) for _ in range(2))
    X = pd.DataFrame({"cause": cause, "sign": sign, "noise": random.random(rows) < 0.5})
    return X.replace({True: "yes", False: "no"}), y


@pytest.mark.filterwarnings("ignore::bayeslens.InputWarning")
@pytest.mark.parametrize("model", [bl.AutoBayes(), bl.BayesEnsemble()], ids=repr)
def test_a_fitted_model_infers_what_is_not_known(model, tmp_path):
    X, y = relayed()
    bl.save(model.fit(X, y), tmp_path / "model.json")
    given_sign = 0.9 * 0.9 + 0.1 * 0.1
    asked = pd.DataFrame({"cause": [None, "unseen"], "sign": "yes", "noise": "no"})
    for each in (model, bl.load(tmp_path / "model.json")):
        assert each.what_if({"sign": "yes"})[True] == pytest.approx(given_sign, abs=0.04)
        assert each.explain({"sign": "yes"}).reasons(True)["sign"] > 0.25
        assert each.score_frame(asked, 1)["reason 1"].str.startswith("sign = yes").all()
        assert_allclose(each.predict_proba(asked)[:, 1], given_sign, atol=0.08)


@pytest.mark.filterwarnings("ignore::bayeslens.InputWarning")
def test_a_fold_infers_as_its_own_fit_would():
    X, y = relayed(900)
    train, test = np.arange(600), np.arange(600, 900)
    X.loc[test[:50], "cause"] = None
    found = bl.compare(X.assign(y=y), "y", ["auto"], cv=[(train, test)]).runs["auto"].proba
    assert_allclose(found, bl.AutoBayes().fit(X[:600], y[:600]).predict_proba(X[600:]), atol=1e-9)


def test_a_rare_label_is_inferred_from_all_of_its_rows():
    X, y = relayed(60_000)
    rare = X.index[X["cause"] == "yes"][:300]
    X.loc[rare, "sign"] = "rare"
    share = y[rare].mean()
    found = bl.AutoBayes().fit(X, y).interval({"sign": "rare"}).loc[True]
    assert found["probability"] == pytest.approx(share, abs=0.03)
    binomial = 2 * 1.96 * np.sqrt(share * (1 - share) / 300)
    assert found["high"] - found["low"] == pytest.approx(binomial, rel=0.3)


@pytest.mark.filterwarnings("ignore::bayeslens.InputWarning")
def test_many_columns_that_say_the_same_do_not_make_an_inferred_answer_surer(tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(2, size=2000)
    factor = y + random.normal(size=2000)
    X = pd.DataFrame((factor[:, None] + random.normal(size=(2000, 100))).round()).add_prefix("q")
    bl.save(bl.AutoBayes().fit(X[:1000], y[:1000]), tmp_path / "model.json")
    proba = bl.load(tmp_path / "model.json").predict_proba(X.iloc[1000:, :50])
    # One who knew the factor itself would have log odds of factor - 1/2.
    least = np.logaddexp(0, (1 - 2 * y) * (factor - 0.5))[1000:].mean()
    assert -np.log(proba[np.arange(1000), y[1000:]]).mean() < least + 0.04
