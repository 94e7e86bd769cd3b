"""The library as it is used from a notebook."""

import io

import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens import analysis


def test_every_model_has_its_pictures(kind, fitted, loans):
    model, frame = fitted(kind), loans()
    drawn = bl.plot_network(model).to_json()
    assert all(name in drawn for name in ("risk", "home"))
    assert "rent" in bl.plot_table(model, "Home").to_json()
    X, y = frame.drop(columns="risk"), frame["risk"]
    plane = bl.plot_boundary(model, X, y, ["Debt", "home"]).layout
    assert (plane.xaxis.title.text, list(plane.yaxis.ticktext)) == ("debt", ["own", "rent"])


def test_a_picture_that_cannot_be_drawn_says_why(loans):
    X, y = loans().drop(columns="risk"), loans()["risk"]
    with pytest.raises(bl.InputError, match="before it is fitted"):
        bl.plot_network(bl.TAN())
    with pytest.raises(bl.InputError, match="two columns"):
        bl.plot_boundary(bl.TAN(), X[["income"]], y)
    with pytest.raises(bl.InputError, match="“shoe” is not"):
        bl.plot_boundary(bl.TAN(), X, y, ["income", "shoe"])


def test_a_comparison_prints_its_verdict_and_keeps_text_as_text():
    frame = pd.DataFrame({"x": ["a", "b"] * 20, "<b>y</b>": ["p", "q"] * 20})
    result = bl.compare(frame, "<b>y</b>", {"majority": "majority", "<i>": "nb"})
    for shown in (repr(result), result._repr_html_()):
        assert all(part in shown for part in ("beats the majority class", "100.0%", "50.0%"))
    assert "<b>" not in result._repr_html_()
    assert "<i>" not in result._repr_html_()
    assert list(bl.plot_comparison(result).data[1].x) == [1, 0.5]


def test_nothing_is_written_over_a_table(loans, tmp_path):
    loans().to_csv(path := tmp_path / "loans.csv", index=False)
    before, frame = path.read_bytes(), pd.read_csv(path)[["home", "risk"]]
    result = bl.compare(frame, "risk", ["nb"], folds=2)
    model = result.model("nb")
    for write, subject in [(bl.save, model), (bl.export, model), (bl.report, result)]:
        with pytest.raises(bl.InputError, match="would be lost"):
            write(subject, path)
    assert path.read_bytes() == before
    for _ in range(2):  # its own earlier files are replaced
        bl.export(model, tmp_path / "tables.csv")
        bl.save(model, tmp_path / "model")


def test_a_marker_for_blanks_goes_from_the_table_through_the_model_to_a_scored_file(tmp_path):
    rows = "".join(f"{at % 2 * 5 + at % 3},{'ab'[at % 2]}\n" for at in range(30))
    frame = bl.read_table(f"size,kind\n{rows}-200,a\n".encode(), missing=["-200"]).frame
    model = bl.NaiveBayes(numeric="gaussian").fit(frame.drop(columns="kind"), frame["kind"])
    bl.save(model, tmp_path / "model.json")
    for scorer in (model, bl.load(tmp_path / "model.json")):
        scored = scorer.score_file(b"size,other\n-200,x\n", io.BytesIO()).preview
        assert scored.at[0, "P(a)"] == pytest.approx(16 / 31)  # the prior


def test_classes_made_by_pandas_cut_are_saved_as_their_text(loans, tmp_path):
    frame = loans()
    model = bl.NaiveBayes().fit(frame[["debt"]], pd.cut(frame["income"], [0, 45, 100]))
    bl.save(model, tmp_path / "model.json")
    loaded = bl.load(tmp_path / "model.json")
    assert loaded.classes_.tolist() == ["(0, 45]", "(45, 100]"]
    np.testing.assert_array_equal(loaded.predict_proba(frame), model.predict_proba(frame))


def test_classes_cut_from_a_number_rise(tmp_path):
    rows = "low,3\n" * 12 + "mid,10\n" * 11 + "high,15\n" * 10
    table = bl.read_table(f"effort,grade\n{rows}".encode())
    settings, rising = bl.Settings(target="grade", target_cuts=[9, 12]), ["≤ 9", "9 to 12", "> 12"]
    confusion = analysis.comparison(table, settings, ["nb"]).confusion("nb")
    assert (list(confusion.index), np.diag(confusion).tolist()) == (rising, [12, 11, 10])
    bl.save(analysis.train(table, settings, "nb"), tmp_path / "model.json")
    model = bl.load(tmp_path / "model.json")
    assert model.classes_.tolist() == rising
    assert model.predict(pd.DataFrame({"effort": ["low", "mid", "high"]})).tolist() == rising


def test_costs_decide_on_training_rows_too_and_leave_probabilities_alone():
    home, risk = ["own"] * 100 + ["rent"] * 50, ["good"] * 80 + ["bad"] * 70
    result = bl.compare(pd.DataFrame({"home": home, "risk": risk}), "risk", ["nb"])
    usual, cautious = result.summary.loc["nb"], result.at_threshold(0.05).summary.loc["nb"]
    for score in ("accuracy", "training_accuracy"):
        assert (usual[score], cautious[score]) == pytest.approx((130 / 150, 70 / 150))
    assert usual["log_loss"] == cautious["log_loss"]


def test_a_table_in_place_of_its_frame_is_told_the_mend():
    table = bl.read_table(b"x,y\n" + b"a,p\nb,q\n" * 5)
    for slip, mend in [
        (lambda: bl.compare(table, "y"), r"\.frame"),
        (lambda: bl.TAN().fit(table, table.frame["y"]), r"\.frame"),
        (lambda: bl.TAN().fit(table.frame, "y"), r"frame\['y'\]"),
    ]:
        with pytest.raises(bl.InputError, match=mend):
            slip()
