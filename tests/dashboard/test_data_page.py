import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from bayeslens.dashboard.session.chosen import Source
from bayeslens.sample_data import SAMPLES

TABS = ["Overview", "Columns", "Distributions and bins", "Dependence", "Class", "Reading"]


def upload(frame):
    return Source.upload("own.csv", frame.to_csv(index=False).encode())


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def rerun(visit, tab):
    return visit.open("data", **{"data.tab": tab})


@pytest.fixture
def houses():
    generator = np.random.default_rng(0)
    rooms = generator.integers(1, 6, 120)
    price = (rooms * 50 + generator.normal(0, 30, 120)).round(2)
    return pd.DataFrame(
        {"area": generator.choice(list("abc"), 120), "rooms": rooms, "price": price}
    )


@pytest.mark.parametrize("sample", ["penguins", "wheat"])
def test_every_tab_draws_and_a_clean_table_has_no_warning(app, sample):
    visit = app(sample)
    for tab in TABS:
        page = visit.open("data", **{"data.tab": tab})
        assert not [*page.error, *page.warning, *page.info]


def test_a_measurement_can_be_cut_from_any_page(app, houses):
    visit = app(upload(houses))
    visit.work.change(target="price")
    for tab in TABS:
        assert visit.open("data", **{"data.tab": tab}).text_input(key="class-cuts-offer")
    visit.open("network").text_input(key="class-cuts-offer").set_value("9000")
    assert "one group" in visit.run().error[0].value
    visit.test.text_input(key="class-cuts-offer").set_value("150")
    assert not visit.run().error
    assert set(visit.work.model().classes_) == {"≤ 150", "> 150"}


def test_offers_mend_what_they_warn_of_on_the_leaderboard_too(app):
    iris = pd.read_csv(SAMPLES["iris"].path)
    visit = app(upload(pd.concat([iris, iris]).assign(shelf=lambda rows: rows["species"] + "!")))
    assert len(visit.open("compare").warning) == 2
    visit.test.button(key="offer-giveaway").click()
    visit.run()
    visit.open("data").button(key="offer-duplicates").click()
    assert not visit.run().warning
    assert len(visit.work.frame()) == len(iris.drop_duplicates())
    assert "shelf" not in visit.work.model().graph_


def test_own_bins_and_merged_labels_reach_the_model(app):
    visit, tab = app("penguins"), "Distributions and bins"
    visit.open("data", **{"data.tab": tab}).selectbox(key="data.column").select("body_mass_g")
    rerun(visit, tab).text_input(key="own-cuts").set_value("3500, 5000")
    bins = rerun(visit, tab).dataframe[0].value
    assert bins["Bin"].tolist() == ["≤ 3500", "3500 to 5000", "> 5000", "(blank)"]
    assert bins["Rows"][0] == (visit.work.frame()["body_mass_g"] <= 3500).sum()
    visit.test.text_input(key="own-cuts").set_value("heavy")
    assert "not a list of numbers" in rerun(visit, tab).error[0].value

    visit.test.selectbox(key="data.column").select("island")
    labelled(rerun(visit, tab).multiselect, "Merge labels").set_value(["Dream", "Torgersen"])
    labelled(visit.test.button, "Merge").click()
    assert rerun(visit, tab).dataframe[0].value["Label"].tolist() == ["Biscoe", "Dream + Torgersen"]
    assert "Dream + Torgersen" in visit.work.model("nb").table("island").to_string()

    labelled(visit.test.multiselect, "Order the labels").set_value(["Dream + Torgersen"])
    labelled(visit.test.button, "Put in this order").click()
    assert rerun(visit, tab).dataframe[0].value["Label"].tolist() == ["Dream + Torgersen", "Biscoe"]
    assert list(visit.work.model("nb").table("island")) == ["Dream + Torgersen", "Biscoe"]
    labelled(visit.test.button, "Undo the order").click()
    assert rerun(visit, tab).dataframe[0].value["Label"][0] == "Biscoe"


def test_a_reading_option_changes_the_table(app, houses):
    visit = app(upload(houses))
    visit.open("data", **{"data.tab": "Reading"}).number_input(key="reading-header_row").set_value(
        0
    )
    rerun(visit, "Reading")
    assert len(visit.work.table().frame) == len(houses) + 1


def test_paste_edit_the_grid_and_bring_the_settings_back(arrive, houses):
    page = (visitor := arrive("data?sample=wheat")).page

    def paste(frame):
        page.get_by_role("button", name="Paste a table").click()
        visitor.settle()
        page.get_by_role("textbox", name="Copy cells").fill(frame.to_csv(index=False, sep="\t"))
        page.get_by_role("button", name="Use this table").click()
        expect(page.get_by_text(f"Pasted table: {len(frame)} rows")).to_be_visible()
        visitor.settle()

    paste(houses)
    visitor.choose("Class column", "price")
    page.get_by_test_id("stMain").get_by_text("Halves").click()
    expect(page.get_by_text("is predicted from 2 of them")).to_be_visible()
    page.get_by_role("tab", name="Columns").click()
    visitor.settle()
    grid = page.get_by_test_id("stDataFrame").locator("visible=true")
    expect(grid.get_by_test_id("glide-cell-1-0")).to_have_text("area")
    first_tick = {"x": 35, "y": 50}
    grid.hover(position=first_tick)
    page.wait_for_timeout(200)  # the grid ticks what it last saw under the pointer
    grid.click(position=first_tick, delay=50)
    expect(page.get_by_text("is predicted from 1 of them")).to_be_visible()
    page.get_by_role("button", name="Settings file").click()
    visitor.settle()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the settings").click()
    saved = download.value.path().read_bytes()
    assert json.loads(saved)["columns"] == {"area": {"use": False}}

    page.keyboard.press("Escape")
    visitor.click("button", "Forget my data")
    paste(houses.drop(columns="area").head(100))
    page.get_by_role("button", name="Settings file").click()
    file = {"name": "s.json", "mimeType": "application/json", "buffer": saved}
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("the choices for “area”, which the table lacks")).to_be_visible()
    expect(page.get_by_text("“price” is predicted from 1 of them")).to_be_visible()
