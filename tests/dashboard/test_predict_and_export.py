import json
import re
import runpy
from datetime import date

import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.catalogue import MODELS
from bayeslens.dashboard.session.chosen import Source


def loans():
    """Owners repay 30 times in 40, and tenants 10 times in 40. `city` is a copy of `home`."""
    homes = ["own"] * 40 + ["rent"] * 40
    repaid = ["yes"] * 30 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 30
    ids = [f"L{number:03d}" for number in range(80)]
    frame = pd.DataFrame({"id": ids, "home": homes, "city": [f"<b>{home}" for home in homes]})
    return frame.assign(repaid=repaid).to_csv(index=False).encode()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.fixture
def loan_app(app):
    visit = app(Source.upload("loans.csv", loans()), smoothing=0)
    visit.work.change(target="repaid")
    return visit


@pytest.mark.parametrize("key", [key for key in MODELS if MODELS[key].bayesian] + ["knn"])
def test_every_model_on_predict_and_export(app, key):
    visit = app("penguins", key)
    if key == "knn":
        assert "cannot give reasons" in visit.open("predict").info[0].value
        assert "cannot be saved" in visit.open("export").info[0].value
        return
    first = visit.work.table().frame.head(1)
    chance = visit.work.model().predict_proba(first)[0, 0]
    visit.open("predict").text_input("case-row").set_value("1")
    for tab in ("Why", "All classes", "What to find out next", "Arithmetic"):
        page = visit.open("predict", **{"predict.tab": tab})
        assert page.header[0].value.startswith("species is “Adelie”")
        assert page.header[0].value.endswith(f"{chance:.1%}" if chance < 0.9995 else "99.9%")
        assert not page.error
    labelled(page.button, "Clear").click()
    # 152 of 344. A class with parents gets the network's marginal, which is smoothed.
    assert visit.run().header[0].value.endswith(("44.2%", "44.1%") if key == "free" else "44.2%")
    assert not visit.open(
        "network", **{"network.tool": "Column importance", "edit-panel": True}
    ).error
    page = visit.open("export")
    assert key == "auto" or bool(page.info) == (key in ("gnb", "aode", "ensemble"))
    assert not page.error


def test_the_first_case_is_a_right_prediction_of_the_rarer_class(app):
    page = app("german").open("predict")
    assert page.header[0].value.startswith("class is “bad”")
    assert any(note.value.endswith("Its true value is “bad”.") for note in page.caption)


def test_a_case_starts_from_a_row_and_follows_changes(loan_app):
    loan_app.open("predict").text_input("case-row").set_value("1")
    page = loan_app.run()
    assert page.header[0].value == "repaid is “yes”, with a probability of 75.0%"
    page.text_input("case-row").set_value("l041")
    assert loan_app.run().header[0].value == "repaid is “no”, with a probability of 75.0%"
    page.text_input("case-row").set_value("81")
    assert "from 1 to 80" in loan_app.run().error[0].value
    labelled(page.selectbox, "home").set_value(None)
    loan_app.run()
    labelled(page.selectbox, "city").set_value(None)
    assert loan_app.run().header[0].value.endswith("50.0%")


def test_arcs_are_edited_and_a_cycle_is_refused(app):
    visit = app("votes")

    def press(button, parent, child):
        page = visit.open("network", **{"edit-panel": True})
        labelled(page.selectbox, "From").set_value(parent)
        labelled(visit.open("network", **{"edit-panel": True}).selectbox, "To").set_value(child)
        labelled(visit.open("network", **{"edit-panel": True}).button, button).click()
        return visit.open("network", **{"edit-panel": True}), visit.work.model().graph_

    page, graph = press("Require", "crime", "immigration")
    assert graph.has_edge("crime", "immigration")
    assert any("on held-out rows goes from" in text.value for text in page.markdown)
    assert press("Reverse", "crime", "immigration")[1].has_edge("immigration", "crime")
    press("Require", "crime", "mx-missile")
    page, graph = press("Require", "mx-missile", "immigration")
    assert "cycle" in page.error[0].value
    assert len(visit.work.settings.model.required) == 2
    graph = press("Forbid", "crime", "mx-missile")[1]
    assert not graph.to_undirected().has_edge("crime", "mx-missile")


def test_the_script_gives_the_numbers_on_screen(app, tmp_path, monkeypatch, capsys):
    source = Source.sample("german")
    (tmp_path / "it's.csv").write_bytes(source.content.read_bytes())
    visit = app(Source.upload("it's.csv", source.content.read_bytes()), "tan", smoothing=2)
    visit.work.change(target="class", columns={"age": {"cuts": [25, 50]}}, split={"folds": 3})
    visit.work.change(variants={"Mine": {"key": "gnb", "without": ["job"]}})
    board = visit.open("compare").dataframe[0].value.set_index("Model")
    page = visit.open("predict")
    labelled(page.number_input, "duration").set_value(40.0)
    headline, bars = visit.run().header[0].value, json.loads(page.get("plotly_chart")[0].proto.spec)
    (tmp_path / "script.py").write_text(visit.open("export").code[0].value)
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path("script.py")
    for key in made["result"].runs:
        shown = board.loc[made["result"].title(key)]
        assert shown["Accuracy"] / 100 == pytest.approx(made["result"].summary.loc[key, "accuracy"])
    assert len(made["result"].runs) == len(board)
    assert made["case"]["duration"] == 40
    explanation = made["model"].explain(made["case"])
    assert list(bl.plot_explanation(explanation).data[2].text) == bars["data"][2]["text"]
    assert f"ends at {headline.split()[-1]}" in capsys.readouterr().out


def test_dates_text_blanks_and_many_columns_can_be_set(app):
    random = np.random.default_rng(0)
    late = random.random(120) < 0.5
    frame = (
        pd.DataFrame(random.choice(["p", "q"], (120, 32)))
        .add_prefix("noise ")
        .assign(
            day=np.where(late, "2024-01-06", "2024-03-04"),
            note=np.where(late, "it was late", "it was paid"),
            debt=np.where(late & (random.random(120) < 0.8), np.nan, random.normal(size=120)),
            late=late,
        )
    )
    visit = app(Source.upload("wide.csv", frame.to_csv(index=False).encode()), "nb")
    visit.work.change(target="late", columns={"day": {"use": True}, "note": {"role": "text"}})
    page = visit.open("predict")
    assert len(labelled(page.multiselect, "More columns").options) == 5
    for kind, label, value in [
        ("date_input", "day", date(2025, 1, 4)),
        ("text_area", "note", "late again"),
        ("checkbox", "Left blank", True),
    ]:
        labelled(page.button, "Clear").click()
        labelled(getattr(visit.run(), kind), label).set_value(value)
        assert re.match(
            r"late is “True”, with a probability of (9|over)", visit.run().header[0].value
        )


def test_times_are_shown_and_typed_as_times(app):
    rows = "".join(f"07:{minute},early\n18:{minute},late\n" for minute in range(30, 60))
    visit = app(Source.pasted(f"start,shift\n{rows}"), "nb")
    assert visit.open("data").dataframe[0].value["start"][:2].tolist() == ["07:30", "18:30"]
    visit.open("predict").text_input("case-row").set_value("1")
    assert labelled(visit.run().text_input, "start").value == "07:30"
    labelled(visit.test.text_input, "start").set_value("7:15 pm")
    assert visit.run().header[0].value.startswith("shift is “late”")
    labelled(visit.test.text_input, "start").set_value("soon")
    assert "not a time" in visit.run().error[0].value
    assert labelled(visit.test.text_input, "start").value == "19:15"
