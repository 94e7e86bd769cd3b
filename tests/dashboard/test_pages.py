import json

import numpy as np
import pandas as pd
import pytest

from bayeslens.catalogue import MODELS
from bayeslens.dashboard.compare_page.details import TABS
from bayeslens.dashboard.session.chosen import Source
from bayeslens.sample_data import SAMPLES


def charts(page):
    return [json.loads(chart.proto.spec) for chart in page.get("plotly_chart")]


def upload(frame):
    return Source.upload("own.csv", frame.to_csv(index=False).encode())


@pytest.mark.parametrize("key", MODELS)
def test_every_model_on_every_page(app, key):
    visit = app("penguins", key)
    assert MODELS[key].title in visit.open("compare").dataframe[0].value["Model"].tolist()
    assert not [*visit.open("network").error, *visit.test.warning]
    network = visit.open(
        "network", **dict.fromkeys(["network.way", "network.way of a card"], "Structure")
    )
    assert not network.error
    if MODELS[key].bayesian:
        assert len(charts(network)) >= 2
    else:
        assert "has no network" in network.info[0].value
    for way, words in [("Refit", "Refitted"), ("Slice", "A slice")]:
        page = visit.open("boundaries", **{"boundaries.way": way})
        title = charts(page)[0]["layout"]["title"]["text"]
        assert MODELS[key].title in title
        assert words in title
        assert not page.error


@pytest.mark.parametrize("key", ["wheat", "risk", "height_weight", "three_class"])
def test_tiny_tables_on_every_page(app, key):
    visit = app(key, smoothing=0)
    assert SAMPLES[key].target in visit.open("compare").title[0].value
    for page in ("compare", "network", "boundaries"):
        shown = visit.open(page)
        assert not shown.error
        assert charts(shown) or "two columns" in shown.info[0].value


@pytest.mark.parametrize(("title", "view"), [(tab, view) for tab in TABS for view in TABS[tab]])
def test_every_view_of_compare(app, title, view):
    page = app("joint_investment").open(
        "compare", **{"compare.tab": title, f"compare.{title}": view}
    )
    assert len(page.get("plotly_chart")) == 2 or title != "Curves"
    filled = [tab.label for tab in page.tabs if tab.children]
    assert filled == [title]
    assert not page.error


def test_a_further_model_is_one_click_away(app):
    visit = app("iris")
    assert "KDB" not in visit.open("compare").dataframe[0].value["Model"].tolist()
    visit.test.button_group(key="added-models").set_value(["kdb"])
    assert "KDB" in visit.run().dataframe[0].value["Model"].tolist()


def test_two_numbers_open_on_bell_curves_beside_bins(app):
    titles = [chart["layout"]["title"]["text"] for chart in charts(app("iris").open("boundaries"))]
    assert [title.split("<br>")[0] for title in titles] == ["Hill climbing", "Gaussian naive Bayes"]


def test_a_gaussian_node_shows_its_moments(app):
    visit = app("height_weight", "gnb")
    visit.open("network").selectbox(key="node").set_value("height")
    female = visit.run().dataframe[0].value.iloc[0]
    assert female[["mean", "std"]].tolist() == pytest.approx([5.4175, 0.3118092])


@pytest.mark.parametrize("numeric", ["bins", "gaussian"])
def test_every_node_of_a_free_network(app, numeric):
    visit = app("penguins", class_arcs="learned", numeric=numeric)
    for name in visit.open("network").selectbox(key="node").options:
        visit.test.selectbox(key="node").set_value(name)
        page = visit.run()
        assert page.subheader[0].value.startswith(name)
        assert not page.error


def test_a_text_node_shows_its_top_words(app):
    rng = np.random.default_rng(0)
    filler = [a + b for a in ("the", "so", "we", "at", "on") for b in ("", "n", "re", "s")]
    messages = [" ".join([word, *rng.choice(filler, 9)]) for word in ["prize", "lunch"] * 40]
    page = app(upload(pd.DataFrame({"message": messages, "class": ["spam", "ham"] * 40})))
    words = page.open("network").dataframe[0].value.groupby("class")["word"].first()
    assert words.to_dict() == {"ham": "lunch", "spam": "prize"}


def test_a_class_that_cannot_be_used_gets_a_message_on_each_page(app):
    frame = pd.DataFrame({"shop": "north", "u": list("pq") * 9, "class": list("aab") * 6})
    visit = app(upload(frame))
    visit.open("compare").selectbox(key="class-column").set_value("shop")
    visit.run()
    for page in ("compare", "network", "boundaries"):
        assert "only one class" in visit.open(page).error[0].value


def test_a_model_that_fails_leaves_the_others_standing(app):
    visit, arcs = app("risk"), [("history", "debt"), ("debt", "history")]
    visit.work.change(variants={"Loop": {"key": "hc", "model": {"required": arcs}}})
    page = visit.open("compare")
    assert "cycle" in page.error[0].value
    assert {"Naive Bayes", "TAN"} <= set(page.dataframe[0].value["Model"])
