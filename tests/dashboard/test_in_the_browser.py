"""The journeys of an analyst and of a lecturer, in Chromium at 1280 x 720."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from bayeslens.dashboard.learn_page import LESSONS

AWKWARD = [">50K", "<b>x</b>", "![a](b)", "01", "1a", "=1+1"]


def loans():
    """Owners repay 30 times in 40, and tenants 10 times in 40."""
    homes = ["own"] * 40 + ["rent"] * 40
    repaid = ["yes"] * 30 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 30
    frame = pd.DataFrame({"repaid": repaid, "home": homes, "status": ["open", "shut"] * 40})
    return frame.to_csv(index=False).encode()


def test_an_analyst_from_an_upload_to_a_report_and_a_scored_file(visitor):
    page = visitor.page
    visitor.upload("loans.csv", loans())
    expect(page.get_by_text("loans.csv: 80 rows")).to_be_visible()
    visitor.choose("Class column", "repaid")
    page.get_by_text("Laplace smoothing").click()
    expect(page.get_by_label("Pseudo-count", exact=True)).to_be_visible()

    visitor.open("Network")
    visitor.click("radio", "Structure")
    visitor.click_node("status")
    expect(page.get_by_role("heading", name="status, given repaid")).to_be_visible()
    visitor.click_node("home")
    expect(page.get_by_role("heading", name="home, given repaid")).to_be_visible()
    # (10 + 1) / (40 + 2) and (30 + 1) / (40 + 2)
    cells = page.locator(".st-key-figure-probability-table .textpoint")
    expect(cells).to_have_text(["26%", "74%", "74%", "26%", "40", "40"])
    assert visitor.in_sight(".st-key-network")
    assert visitor.in_sight(".st-key-node-pane")

    visitor.open("Boundaries")
    plot = page.locator(".st-key-figure-boundary-active")
    expect(plot).to_contain_text("Refitted on these two columns")
    expect(page.get_by_text("75% of the 80 training rows").first).to_be_visible()
    page.get_by_text("Slice", exact=True).click()
    visitor.settle()
    expect(plot).to_contain_text("A slice of the full model")
    plot.hover()
    with page.expect_download() as download:
        plot.locator(".modebar-btn").first.click()
    assert download.value.path().read_text().startswith("<svg")

    visitor.open("Compare")
    grid = page.get_by_test_id("stDataFrame").first
    majority = grid.locator("tbody tr").last
    expect(majority).to_contain_text("Majority class")
    assert "50" in majority.locator("td").all_text_contents()
    grid.click(position={"x": 90, "y": grid.bounding_box()["height"] - 16})
    expect(visitor.box("Active model")).to_have_value("Majority class")

    visitor.choose("Active model", "Naive Bayes")
    visitor.click("tab", "Threshold")
    flagged = page.get_by_test_id("stMetricValue").first
    expect(flagged).to_have_text("50.0%")
    page.get_by_role("spinbutton", name="False negative").fill("9")  # every row is above 10%
    page.keyboard.press("Enter")
    expect(flagged).to_have_text("100.0%")
    visitor.click("button", "Reset")

    visitor.open("Predict")
    page.get_by_label("Row number", exact=True).fill("41")
    page.keyboard.press("Enter")
    answer = page.get_by_role("heading", name="repaid is “no”, with a probability of 73.8%")
    expect(answer).to_be_visible()
    expect(page.locator(".st-key-figure-why")).to_contain_text("home = rent")
    assert visitor.in_sight(".st-key-figure-why")

    visitor.open("Export")
    assert b"Naive Bayes, in detail" in visitor.download("Download the report")
    saved = visitor.download("Download the model")
    visitor.upload("cut.json", saved[:500], "stMain")
    expect(page.get_by_text("cut short")).to_be_visible()
    visitor.open("Network")

    visitor.click("button", "Forget my data")  # next month
    visitor.upload("model.json", saved)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("learned from 80 rows of loans.csv")
    visitor.choose("home", "rent")
    expect(answer).to_be_visible()
    visitor.click("radio", "Score a file")
    visitor.upload("new.csv", b"HOME,note\nown,a\nboat,b\n", "stMain")
    expect(page.get_by_text("such as “boat”").first).to_be_visible()
    scored = pd.read_csv(io.BytesIO(visitor.download("Download the scored file")))
    assert scored["P(yes)"].tolist() == pytest.approx([31 / 42, 0.5])
    visitor.click("radio", "Parquet")
    stored = pd.read_parquet(io.BytesIO(visitor.download("Download the scored file")))
    assert stored["P(yes)"].tolist() == pytest.approx([31 / 42, 0.5])
    visitor.open("Network")
    expect(page.get_by_text("Naive Bayes has no arcs")).to_be_visible()


def test_a_lecturer_through_the_lessons_and_a_student_s_file(arrive):
    page = (visitor := arrive("learn?lesson=nine")).page
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(page.get_by_text("not understood")).to_be_visible()
    for name in LESSONS:
        visitor.click("radio", name)
        assert visitor.in_sight(".st-key-lesson-finding")
    visitor.click("radio", "5 Climbing")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("No further move gains")).to_be_visible()
    expect(page).to_have_url(re.compile("move-of-111=6"))
    page.reload()
    expect(page.get_by_text("No further move gains")).to_be_visible()
    visitor.settle()  # the tab claims its work in a second run, which would swallow a click
    visitor.click("button", "Open in the dashboard")
    expect(page.get_by_text("learned 6 arcs between columns")).to_be_visible()

    grades = np.arange(105) % 21
    hours = np.where(np.arange(105) % 10, grades // 4 + np.arange(105) % 4, -200)
    notes = ["ill, late", "late, ill"] * 52 + ["ill, late, away"]
    frame = pd.DataFrame({"hours, weekly": hours, "note": notes, "grade": grades})
    visitor.open("Compare")
    visitor.upload("mine.csv", frame.to_csv(index=False, sep="^").encode())
    expect(page.get_by_text("Still showing")).to_be_visible()
    page.get_by_text("with other options").click()
    visitor.box("Separator").fill("^")
    page.keyboard.press("Enter")
    expect(page.get_by_text("mine.csv: 105 rows")).to_be_visible()
    expect(page.get_by_text("Still showing")).to_have_count(0)
    visitor.choose("Class column", "grade")
    page.get_by_test_id("stMain").get_by_text("Halves").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Cut at")
    visitor.click("button", "Read -200 as blank")
    expect(page.get_by_text("mine.csv: 105 rows")).to_be_visible()
    expect(page.get_by_text("-200")).to_have_count(0)


def test_labels_are_shown_literally_and_a_bad_file_loses_nothing(visitor):
    page = visitor.page
    target = "*a* :red[b] www.c.d"
    frame = pd.DataFrame({"<i>p</i>": AWKWARD * 12, "$q$": ["u", "v", "w"] * 24})
    frame[target] = frame["<i>p</i>"]
    visitor.upload("labels.csv", frame.to_csv(index=False).encode())
    expect(page.get_by_text("labels.csv: 72 rows")).to_be_visible()
    visitor.choose("Class column", target)
    expect(page.locator("h1")).to_have_text(f"Which model predicts “{target}” best?")

    page.get_by_role("tab", name="Mistakes").click()
    ticks = page.locator(".st-key-figure-confusion-matrix .ytick")
    expect(ticks).to_have_text(sorted(AWKWARD))
    saved = pd.read_csv(io.BytesIO(visitor.download("Download CSV")), dtype=str)
    assert set(saved["true"]) == {*AWKWARD[:-1], "'=1+1"}
    assert "'=1+1" in saved.columns
    assert page.get_by_role("button", name="Download as CSV").count() == 0

    visitor.upload("empty.csv", b"only,a,header\n")
    expect(page.get_by_text("Still showing labels.csv")).to_be_visible()
    expect(page.get_by_text("labels.csv: 72 rows")).to_be_visible()

    visitor.open("Network")
    visitor.observe("<i>p</i> = <b>x</b>")
    expect(page.get_by_text("Observed: <i>p</i> = <b>x</b>")).to_be_visible()
    visitor.click("radio", "Structure")
    visitor.click_node("<i>p</i>")
    expect(page.get_by_role("heading", name=f"<i>p</i>, given {target}")).to_be_visible()
    visitor.open("Boundaries")
    expect(page.locator(".st-key-figure-boundary-active .legendtext")).to_have_text(sorted(AWKWARD))
    assert page.get_by_test_id("stMain").locator("img, a[href]").count() == 0
