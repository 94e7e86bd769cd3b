import pandas as pd
from playwright.sync_api import expect

AWKWARD = [">50K", "<b>x</b>", "![a](b)", "01", "1a", "=1+1"]


def loans():
    """Owners repay 30 times in 40, and tenants 10 times in 40."""
    homes = ["own"] * 40 + ["rent"] * 40
    repaid = ["yes"] * 30 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 30
    frame = pd.DataFrame({"repaid": repaid, "home": homes, "status": ["open", "shut"] * 40})
    return frame.to_csv(index=False).encode()


def test_from_an_upload_to_a_table_a_boundary_and_the_leaderboard(visitor):
    page = visitor.page
    visitor.upload("loans.csv", loans())
    expect(page.get_by_text("loans.csv: 80 rows")).to_be_visible()
    visitor.choose("Class column", "repaid")
    page.get_by_text("Textbook").click()
    expect(page.get_by_label("Pseudo-count", exact=True)).to_be_visible()

    visitor.open("Network")
    visitor.click_node("status")
    expect(page.get_by_role("heading", name="status, given repaid")).to_be_visible()
    visitor.click_node("home")
    expect(page.get_by_role("heading", name="home, given repaid")).to_be_visible()
    # (10 + 1) / (40 + 2) and (30 + 1) / (40 + 2)
    cells = page.locator(".st-key-figure-probability-table .textpoint")
    expect(cells).to_have_text(["26%", "74%", "74%", "26%", "40 rows", "40 rows"])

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


def test_labels_are_shown_literally_and_a_bad_file_loses_nothing(visitor):
    page = visitor.page
    target = "*a* :red[b] www.c.d"
    frame = pd.DataFrame({"<i>p</i>": AWKWARD * 12, "$q$": ["u", "v", "w"] * 24})
    frame[target] = frame["<i>p</i>"]
    visitor.upload("labels.csv", frame.to_csv(index=False).encode())
    expect(page.get_by_text("labels.csv: 72 rows")).to_be_visible()
    visitor.choose("Class column", target)
    expect(page.locator("h1")).to_have_text(f"Which model predicts {target} best?")

    page.get_by_role("tab", name="Mistakes").click()
    ticks = page.locator(".st-key-figure-confusion-matrix .ytick")
    expect(ticks).to_have_text(sorted(AWKWARD))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    saved = pd.read_csv(download.value.path(), dtype=str)
    assert set(saved["true"]) == {*AWKWARD[:-1], "'=1+1"}
    assert "'=1+1" in saved.columns
    assert page.get_by_role("button", name="Download as CSV").count() == 0

    visitor.upload("empty.csv", b"only,a,header\n")
    expect(page.get_by_text("Still showing labels.csv")).to_be_visible()
    expect(page.get_by_text("labels.csv: 72 rows")).to_be_visible()

    visitor.open("Network")
    visitor.click_node("<i>p</i>")
    expect(page.get_by_role("heading", name=f"<i>p</i>, given {target}")).to_be_visible()
    visitor.open("Boundaries")
    expect(page.locator(".st-key-figure-boundary-active .legendtext")).to_have_text(sorted(AWKWARD))
    assert page.get_by_test_id("stMain").locator("img, a[href]").count() == 0
