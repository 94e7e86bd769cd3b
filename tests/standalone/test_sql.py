"""The exported query gives the library's answer or NULL, on three real databases."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.cli import main
from bayeslens.data.labels import label_text
from bayeslens.formats.export import exported

pytestmark = pytest.mark.filterwarnings("ignore::bayeslens.InputWarning")
SAMPLES = Path(__file__).parents[2] / "sample_data"


def answered(query, model, new):
    """Which rows got an answer. Each such answer must be the library's."""
    result, count = query(exported(model, "sql").decode(), new), len(model.classes_)
    assert list(result)[-count - 1 :] == ["predicted", *(f"P({c})" for c in model.classes_)]
    proba, predicted = result.iloc[:, -count:].to_numpy(float), result.iloc[:, -count - 1]
    rows = predicted.notna().to_numpy()
    assert np.isnan(proba[~rows]).all()
    np.testing.assert_allclose(proba[rows], model.predict_proba(new)[rows], rtol=0, atol=1e-9)
    clear = rows & (np.ptp(np.sort(proba)[:, -2:], axis=1) > 1e-9)
    assert list(map(label_text, predicted[clear])) == list(
        map(label_text, model.predict(new)[clear])
    )
    return rows


MODELS = {
    "nb": lambda: bl.NaiveBayes(costs={"bad": {"A": 4}}, balance="priors"),
    "unsmoothed": lambda: bl.NaiveBayes(smoothing=0),
    "scorecard": lambda: bl.Scorecard(max_columns=4),
    "auto": lambda: bl.AutoBayes(),
    "tan": lambda: bl.TAN(),
    "kdb": lambda: bl.KDB(),
    "free": lambda: bl.HillClimbingBayes(
        class_arcs="learned", required=[("code", "class")], balance="priors"
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_every_single_network(query, awkward, kind):
    X, y, columns, new = awkward(("bad", 'it\'s\n"ok"', "A", "a"))
    if kind == "auto":  # which might otherwise choose a bell curve
        columns["top"] = {"cuts": [0, 1, 2]}
    rows = answered(query, MODELS[kind]().set_params(columns=columns).fit(X, y), new)
    assert rows[25:].all()
    assert rows.all() or kind in ("auto", "tan", "kdb", "free")


SPELLINGS = [
    "1",
    "01",
    "1.0",
    "1.00",
    "1,0",
    "+1",
    "-1",
    "-0",
    "0",
    "0.0",
    "1000",
    "1,000",
    "1.000",
]
SPELLINGS += ["50%", "0.5", "2.5", "2.50", "1e3", "e1", "7", "true", "True", "TRUE", "t", "false"]
SPELLINGS += ["False", "yes", "Y", "no", "NA", "nan", "?", "a b", "A  B", "a\tb", "a\xa0b", "", " "]
SPELLINGS += ["straße", "STRASSE", "İ", "i", "I", "É", "é", "１", "inf", "x"]


@pytest.mark.parametrize("seed", range(12))
def test_any_spelling_of_any_labels(query, seed):
    random = np.random.default_rng(seed)
    labels = [*random.choice(SPELLINGS, 9, replace=False).tolist(), None]
    labels += [["True", "False"], ["yes", "no"], ["1", "0"]][seed % 3]
    merge = {str(random.choice(SPELLINGS)): labels[-1]} if seed % 2 else {}
    X = pd.DataFrame({"x": random.choice(np.array(labels, object), 400)})
    model = bl.NaiveBayes(smoothing=1, columns={"x": {"role": "category", "merge": merge}})
    model.fit(X, random.integers(3, size=400))
    assert answered(query, model, pd.DataFrame({"x": SPELLINGS})).mean() > 0.5
    for cells in ([0, 1, -1, 7, 1000], [0.0, 1.0, 0.5, 2.5, 1e3, 1e20, np.nan], [True, False]):
        if query.engine != "sqlite" or cells[0] is not True:  # which stores 1 and 0
            assert answered(query, model, pd.DataFrame({"x": cells})).any()


@pytest.mark.parametrize("decimal", [".", ","])
def test_numbers_held_as_text(query, decimal):
    X = pd.DataFrame({"x": np.arange(-20, 2000, 5.0)})
    X.attrs["reading"] = {"decimal": decimal}
    model = bl.NaiveBayes(columns={"x": {"cuts": [0, 2, 100]}}).fit(X, (X["x"] % 400 > 90) * 1)
    plain = ["5", " -3.5 ", ".5", "1e3", "1.5E-2", "007", "", "NA", None, "99e99"]
    others = ["abc", "1.234", "$5", "5%", "-", "e5", "-.e5", "1..2", "1.2.3", "1-2", "1e999", "--1"]
    assert answered(query, model, pd.DataFrame({"x": plain})).all()
    for text in others:
        answered(query, model, pd.DataFrame({"x": [text]}))
    assert answered(query, model, pd.DataFrame({"x": [1.234, -1.234, 1234.567, np.nan]})).all()


@pytest.mark.parametrize("node", ["lung", "either", "smoke", "dysp"])
def test_a_network_file_with_unknown_and_impossible_rows(query, node):
    model = bl.read_network(SAMPLES / "asia.bif").as_classifier(node)
    states = np.random.default_rng(0).choice(["yes", "no", None], (300, 7), p=[0.43, 0.43, 0.14])
    new = pd.DataFrame(states, columns=model.feature_names_in_)
    rows = answered(query, model, new)
    assert rows[new.notna().all(axis=1)].all()
    assert not rows.all()


def test_odds_beyond_what_a_float_can_hold(query):
    y = np.arange(400) % 2
    X = pd.DataFrame({f"c{at}": np.where(y, "a", "b") for at in range(60)})
    assert answered(query, bl.NaiveBayes(smoothing=1e-6).fit(X, y), X.head(2)).all()


def test_names_that_differ_only_by_case(query):
    X = pd.DataFrame({"a": list("xxyy") * 5, "A": list("xyyy") * 5})
    model = bl.NaiveBayes().fit(X, list("pqqq") * 5)
    if query.engine == "postgresql":
        assert answered(query, model, X).all()
    else:
        assert not answered(query, model, X[["a"]]).any()


@pytest.mark.parametrize("costs", [None, {"bad": {"good": 2}}])
@pytest.mark.parametrize("before", ["", "ANALYZE"])
def test_sqlite_does_not_compare_every_row_with_every_other(awkward, costs, before):
    X, y, columns, _ = awkward(("bad", "good"))
    sql, steps = exported(bl.TAN(columns=columns, costs=costs).fit(X, y), "sql").decode(), []
    for rows in (pd.concat([X] * 2), pd.concat([X] * 8)):
        with closing(sqlite3.connect(":memory:")) as link:
            rows.to_sql("cases", link, index=False)
            link.execute(before)
            steps.append(ticks := [])
            link.set_progress_handler(partial(ticks.append, 1), 1000)
            link.execute(sql).fetchall()
    assert len(steps[1]) < 5 * len(steps[0])


def test_an_absent_column_is_an_error_and_not_a_string():
    model = bl.NaiveBayes().fit(pd.DataFrame({"sky": list("aabb")}), list("ppqq"))
    with closing(sqlite3.connect(":memory:")) as link:
        link.execute("CREATE TABLE cases (other)")
        with pytest.raises(sqlite3.OperationalError, match="sky"):
            link.execute(exported(model, "sql").decode())


@pytest.mark.parametrize("kind", ["sql", "xlsx"])
def test_refusals_name_the_cause(kind):
    random = np.random.default_rng(0)
    X, y = pd.DataFrame({"x": random.random(60)}), np.arange(60) % 2
    days = pd.DataFrame({"x": pd.date_range("2024-01-01", periods=60)})
    wide = pd.DataFrame(random.integers(40, size=(2000, 3)), columns=list("abc"))
    labelled = {name: {"role": "category"} for name in wide}
    dense = bl.HillClimbingBayes(columns=labelled, required=[("a", "c"), ("b", "c")])
    for model, cause in [
        (bl.NaiveBayes(numeric="gaussian").fit(X, y), "bell curves"),
        (bl.BayesEnsemble(members=2).fit(X, y), "combines"),
        (bl.NaiveBayes(columns={"x": {"use": True}}).fit(days, y), "dates"),
        (dense.fit(wide, np.arange(2000) % 4), "terms"),
        (bl.read_network(SAMPLES / "asia.bif"), "as_classifier"),
    ]:
        with pytest.raises(bl.InputError, match=cause):
            exported(model, kind)


@pytest.mark.parametrize("name", ["model.sql", "model.xlsx"])
def test_the_command_replaces_only_its_own_export(tmp_path, name):
    model = bl.NaiveBayes().fit(pd.DataFrame({"sky": list("aabb")}), list("ppqq"))
    bl.save(model, saved := tmp_path / "model.json")
    bl.export(model, out := tmp_path / name)
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["export", str(saved), "--out", str(out)])
    out.write_text("SELECT 1")
    with pytest.raises(bl.InputError):
        bl.export(model, out)


def test_offsets_count_for_each_known_column(query, awkward):
    X, y, columns, new = awkward()
    model = bl.NaiveBayes(columns=columns).fit(X, y)
    model.model_ = replace(model.model_, weights=(0.7,), offsets=np.array([0.4, -0.9]))
    assert answered(query, model, new).all()
