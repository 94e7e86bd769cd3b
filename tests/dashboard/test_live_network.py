"""The Network page in Chromium. Asia's posteriors are pyAgrum's, rounded."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import bayeslens as bl
from bayeslens.dashboard.session import models
from bayeslens.dashboard.session.chosen import Source
from bayeslens.figures import beliefs
from bayeslens.sample_data import NETWORKS, SAMPLES


def test_asia_from_two_clicks_to_a_network_learned_back(arrive):
    page = (visitor := arrive("network?sample=wheat")).page
    visitor.upload("asia.bif", NETWORKS["asia"].path.read_bytes())
    visitor.observe("xray = yes")
    visitor.observe("dysp = yes")
    for text in ("tub = yes: 11.4%", "lung = yes: 62.1%", "bronc = yes: 68.2%"):
        expect(page.get_by_role("button", name=text)).to_be_visible()
    figure = visitor.download("Download the figure")
    assert "62.1%" in [text.text for text in ElementTree.fromstring(figure).iter()]
    assert b"data-action" not in figure

    visitor.choose("Class node", "lung")
    expect(page.get_by_text("Now lung = yes: 62.1%, from 5.5%")).to_be_visible()
    visitor.open("Predict")
    expect(page.get_by_role("heading", name="with a probability of 62.1%")).to_be_visible()
    visitor.choose("asia", "yes")
    visitor.open("Network")
    expect(page.get_by_role("button", name="lung = yes: 44.4%")).to_be_visible()

    visitor.click("button", "Clear all")
    visitor.observe("tub = yes")
    visitor.observe("either = no")
    expect(page.get_by_text("cannot happen together")).to_be_visible()
    page.keyboard.press("ArrowUp")  # from the bar that was clicked
    page.keyboard.press("Enter")
    expect(visitor.bar("either = yes")).to_have_attribute("aria-pressed", "true")
    visitor.observe("tub = yes")
    expect(page.get_by_role("button", name="lung = yes: 84.8%, was 5.5%")).to_be_visible()

    visitor.click("button", "Tools")
    visitor.click("button", "Independence")
    expect(page.get_by_text("asia → tub → either ← lung ← smoke → bronc → dysp")).to_be_visible()
    visitor.click("button", "Tools")
    visitor.click("button", "Sample rows")
    visitor.click("button", "Make them the table")
    expect(page.get_by_text("up to equivalence")).to_be_visible()
    expect(visitor.box("Active model")).to_have_value("Free network")


def test_a_bin_and_the_class_are_observed_and_tiers_are_set(arrive):
    page = (visitor := arrive("network?sample=iris")).page
    visitor.observe("species = setosa")
    visitor.click("button", "≤")
    visitor.open("Predict")
    expect(page.get_by_text("species = setosa, which this answer sets aside")).to_be_visible()
    expect(page.get_by_placeholder("≤")).to_have_count(1)
    expect(page.get_by_text("95% interval")).to_be_visible()

    visitor.choose("Active model", "Free network")
    visitor.open("Network")
    visitor.click("button", "Edit arcs")
    visitor.click("tab", "Tiers")
    visitor.choose("Tier 1", "species")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Tiers: “species”").first).to_be_visible()


def test_an_edited_table_is_asked_exported_and_kept(app):
    visit = app("iris")
    edits = bl.Settings(view={models.EDITS: {"smoke": [[1.0, 0.0]]}})
    models.open_model(visit.work, Source.sample("asia"), edits)
    visit.work.choose(shows_model=False)
    models.open_model(visit.work, Source.sample("asia"))
    assert visit.open("predict").header[0].value.endswith("90.0%")  # P(no lung cancer | smoker)
    for page in ("network", "export"):
        assert not visit.open(page).error


@pytest.mark.parametrize("model", ["nb", "gnb", "hc", "aode", "ensemble", "free"])
@pytest.mark.parametrize("sample", ["penguins", "german"])
def test_cards_do_not_overlap_and_nothing_is_clipped(sample, model):
    frame, target = bl.read_table(SAMPLES[sample].path).frame, SAMPLES[sample].target
    fitted = bl.make_model(model).fit(frame.drop(columns=target), frame[target])
    plan = beliefs.plan(fitted.graph_, target, prior := fitted.query({}))
    canvas, boxes = beliefs.draw(plan, prior), list(plan.drawing.boxes.values())
    for at, one in enumerate(boxes):
        for other in boxes[:at]:
            apart = abs(one.x - other.x) >= (one.width + other.width) / 2
            assert apart or abs(one.y - other.y) >= (one.height + other.height) / 2
    corners = [(rect.x + rect.width, rect.y + rect.height) for rect in canvas.rects]
    for x, y in corners + [point for line in canvas.lines for point in line.points]:
        assert 0 <= x <= canvas.width
        assert 0 <= y <= canvas.height


def test_the_library_draws_the_same_beliefs():
    figure = bl.plot_network(bl.read_network(NETWORKS["asia"].path), evidence={"either": "yes"})
    assert {"16.0%", "84.8%", "55.3%"} <= set(figure.data[0].text)


def test_a_network_with_no_class_is_one_step_from_any_model(app):
    visit = app("penguins", "tan")
    visit.open("network").toggle(key="no-class").set_value(True)
    assert any("with no class" in note.value for note in visit.run().caption)
    assert visit.work.settings.view.get("network.node") is None
    visit.work.undo()
    assert (visit.run().toggle(key="no-class").value, visit.work.active) == (False, "tan")


def test_on_a_phone_a_lesson_keeps_its_grid_and_its_menu(arrive):
    page = (visitor := arrive("learn")).page
    page.set_viewport_size({"width": 390, "height": 844})
    visitor.settle()
    no, yes = (page.get_by_label(f"Heavy, {rise}").bounding_box() for rise in ("no", "yes"))
    assert no["y"] == yes["y"]
    page.get_by_test_id("stExpandSidebarButton").click()
    visitor.open("Home")
    expect(page.get_by_text("Scroll sideways")).to_be_visible()
