"""From a table to a small monotone scorecard, a group check, and scores without Python."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from playwright.sync_api import expect

import bayeslens as bl
from bayeslens.estimators.saved import from_json
from bayeslens.sample_data import SAMPLES


def test_an_analyst_builds_checks_and_exports_a_scorecard(arrive):
    visitor = arrive('network?sample=german&model=scorecard&settings={"split":{"folds":3}}')
    page, path = visitor.page, SAMPLES["german"].path
    page.get_by_label("Most columns", exact=True).fill("6")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-figure-nomogram .ytick")).to_have_count(7)
    visitor.click("button", "Monotone constraints")
    visitor.choose("duration", "Increasing")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Against the best model")).to_be_visible()
    visitor.click("tab", "Score by size")
    expect(page.locator(".st-key-figure-score-by-size")).to_contain_text("Most columns")

    visitor.open("Compare")
    visitor.click("tab", "Mistakes")
    visitor.click("radio", "By group")
    visitor.choose("Break down by", "age")
    page.get_by_label("Cut at", exact=True).fill(">=25")
    page.keyboard.press("Enter")
    page.get_by_text("In the report").click()
    visitor.settle()

    visitor.open("Export")
    assert "≥ 25" in visitor.download("Download the report").decode()
    model, frame = from_json(visitor.download("Download the model")), bl.read_table(path).frame
    points = model.points().set_index("column")["points"]
    assert points.index.nunique() == 6
    assert points["duration"].is_monotonic_increasing
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("cases", database, index=False)
        scored = pd.read_sql(visitor.download("Download SQL").decode(), database)
    assert scored["P(bad)"].to_numpy() == pytest.approx(model.predict_proba(frame)[:, 0], abs=1e-9)
    visitor.choose("Format", "Scoring workbook (Excel)")
    assert visitor.download("Download XLSX").startswith(b"PK")
