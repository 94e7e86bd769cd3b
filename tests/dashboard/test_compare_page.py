import pytest

import bayeslens as bl
from bayeslens import analysis
from bayeslens.dashboard.session.chosen import Source
from bayeslens.sample_data import SAMPLES, market


def press(page, label):
    next(button for button in page.button if button.label == label).click()


def tab(visit, view):
    title = "Threshold and costs"
    return visit.open("compare", **{"compare.tab": title, f"compare.{title}": view})


def figures(page):
    return {metric.label: metric.value for metric in page.metric}


def test_a_threshold_follows_at_once_and_is_kept_as_costs(app):
    visit = app("german")
    before = visit.work.compare(["hc"], timeout=60)[0]
    tab(visit, "Costs").slider(key="threshold").set_value(0.2)
    page = tab(visit, "Costs")
    assert visit.work.settings.costs == {"bad": {"good": 4}}
    assert visit.work.compare(["hc"])[0].runs["hc"] is before.runs["hc"]
    assert figures(page)["Flagged"] == f"{(before.runs['hc'].proba[:, 0] > 0.2).mean():.1%}"
    page.number_input(key="False negative cost").set_value(9.0)
    assert tab(visit, "Costs").slider(key="threshold").value == 0.1


def test_a_pinned_variant_keeps_its_settings_when_the_others_change(app):
    visit = app("iris")
    press(visit.open("compare", **{"variant-fold": True}), "Pin")
    visit.open("compare", **{"variant-fold": True})
    tab(visit, "Rare classes").button_group(key="balance").set_value("rose")
    assert (
        "Hill climbing (pinned)" in tab(visit, "Rare classes").dataframe[0].value["Model"].tolist()
    )
    runs = visit.work.status("leaderboard").runs
    assert [runs[key].estimator.balance for key in ("hc", "Hill climbing (pinned)")] == [
        "rose",
        None,
    ]


def test_variants_travel_in_the_settings_file_and_end_with_their_class(app):
    visit = app("risk")
    visit.work.change(variants={"Short": {"key": "nb", "without": ["debt", "gone"]}})
    settings = bl.Settings.from_json(visit.work.settings.to_json())
    runs = analysis.comparison(visit.work.table(), settings).runs
    assert set(runs["nb"].estimator.graph_) - set(runs["Short"].estimator.graph_) == {"debt"}
    assert not settings.changed(target="history").variants
    for name, key in [("Mine", "svm"), ("hc", "nb")]:
        with pytest.raises(bl.InputError, match="a name of its own"):
            settings.changed(variants={name: {"key": key}})


def test_a_split_that_cannot_work_is_refused_and_changes_nothing(app):
    visit, popover = app("iris"), {"testing-popover": True}
    state = popover | {visit.work.widget_key("split kind"): "Time order"}
    page = visit.open("compare", **state)
    next(box for box in page.text_input if box.label == "Train up to").set_value("99")
    press(page, "Test this way")
    assert "no rows to test" in visit.open("compare", **state).error[0].value
    assert visit.work.settings.split.time is None


def test_a_test_file_is_the_visitors_own(app):
    visit = app("iris")
    frame = bl.read_table(SAMPLES["iris"].path).frame[::5]
    frame.iloc[:, 0] += 0.01  # or they would be training rows
    rows = frame.to_csv(index=False).encode()
    visit.work.test_by({}, Source.upload("t.csv", rows))
    assert "test table of 30 rows" in " ".join(note.value for note in visit.open("compare").caption)
    assert "10-fold" in app("iris").work.experiment().description


def test_arc_stability_on_request(app):
    visit = app("joint_investment")
    visit.work.change(active="hc")
    page = visit.open("network", **{"network.tool": "Arc stability"})
    assert any("of 50 refits" in text.value for text in page.markdown)


def test_the_crisis_path_on_the_simulated_market(app):
    visit = app("market")
    press(visit.open("crisis"), "Test the models")
    page = visit.run()
    assert any("foresaw" in text.value for text in page.markdown)
    prices = bl.read_table(SAMPLES["market"].path).frame
    expected = bl.prepare_crisis(prices, "date", "index", assets=market.BETAS)
    found = visit.work.status("leaderboard").runs
    assert "last" in found
    assert found["hc"].proba == pytest.approx(expected.compare(["hc"]).runs["hc"].proba)

    settings = bl.Settings.from_json(visit.work.settings.to_json())
    again = analysis.comparison(analysis.read(SAMPLES["market"].path, settings), settings, ["hc"])
    assert again.runs["hc"].proba == pytest.approx(found["hc"].proba)

    visit.work.change(split={"time": None, "cutoff": None, "gap": 0})
    assert visit.work.settings.split == expected.split()
    press(page, "Back to the prices")
    visit.run()
    assert visit.work.settings.target == "regime"
