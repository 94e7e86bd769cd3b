"""Ordinary clicks, reloads and wrong files, in Chromium."""

import io

import pandas as pd
from playwright.sync_api import expect

from bayeslens.estimators.saved import from_json
from bayeslens.sample_data import SAMPLES


def customers():
    """Those on a monthly plan leave 30 times in 40, and the others 10 times in 40."""
    frame = pd.DataFrame({"id": [f"C{n:03d}" for n in range(80)], "shop": list("abcd") * 20})
    churn = ["yes"] * 30 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 30
    return frame.assign(plan=["month"] * 40 + ["year"] * 40, Churn=churn)


def csv(frame):
    return frame.to_csv(index=False).encode()


def copied(visitor, label):
    visitor.page.context.grant_permissions(["clipboard-read"])
    visitor.click("button", label)
    return visitor.page.evaluate("navigator.clipboard.readText()")


def test_a_reload_a_wrong_file_undo_and_forgetting(visitor):
    page = visitor.page
    visitor.upload("2027.01.csv", csv(customers()))
    expect(page.get_by_text("2027.01.csv: 80 rows")).to_be_visible()
    expect(page.locator(".st-key-figure-leaderboard[data-stale=false]")).to_contain_text("Auto")
    visitor.settle()
    visitor.choose("Active model", "TAN")
    visitor.open("Predict")
    page.get_by_label("Row number or id", exact=True).fill("c050")
    page.keyboard.press("Enter")
    looked_up = page.get_by_text("TAN. Row 51.")
    expect(looked_up).to_be_visible()
    page.reload()
    expect(looked_up).to_be_visible()

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("combobox", name="Table")).to_have_value(SAMPLES["census"].title)
    other.close()

    visitor.upload("stayed.csv", csv(customers().assign(Churn="no")))
    expect(page.get_by_text("“Churn” has only one class")).to_be_visible()
    expect(looked_up).to_be_visible()
    visitor.choose("Table", SAMPLES["iris"].title)
    visitor.click("button", "Undo")
    expect(looked_up).to_be_visible()

    visitor.open("Compare")
    visitor.click("button", "Test settings")
    visitor.choose("Keep rows together by", "shop")
    visitor.click("button", "Test this way")
    expect(page.get_by_text("“shop” groups the rows").first).to_be_visible()
    visitor.click("radio", "Test file")
    visitor.upload("test.csv", b"a,b\n1,2\n", "stPopoverBody")
    visitor.click("button", "Test this way")
    page.wait_for_timeout(1000)
    expect(page.get_by_text("still those of before")).to_be_visible()
    page.keyboard.press("Escape")
    visitor.open("Predict")
    expect(looked_up).to_contain_text("“shop”")

    visitor.click("radio", "Score a file")
    visitor.upload("2027.02.new.csv", b"plan,note\nyear,=1+1\n", "stMain")
    page.reload()
    expect(page.get_by_text("apostrophe")).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the scored file").click()
    assert started.value.suggested_filename == "2027.02.new.scored.csv"

    visitor.click("button", "Forget my data")
    page.reload()
    expect(visitor.box("Table")).to_have_value(SAMPLES["census"].title)
    expect(page.get_by_role("button", name="Undo").first).to_be_disabled()


def test_links_hold_the_page_s_own_choices(arrive, browser):
    page = (visitor := arrive("boundaries?sample=penguins")).page
    visitor.choose("Beside the active model", "TAN")
    visitor.choose("X axis", "island")
    visitor.click("radio", "Slice")
    visitor.choose("Hold at another value", "body_mass_g")
    page.keyboard.press("Escape")
    page.get_by_role("spinbutton", name="body_mass_g").fill("5500")
    page.keyboard.press("Enter")
    visitor.open("Predict")
    page.get_by_label("Row number", exact=True).fill("200")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="species is “Gentoo”")).to_be_visible()

    with browser.new_context() as stranger:
        other = stranger.new_page()
        visitor.click("button", "Share this view")
        other.goto(copied(visitor, "Copy the link"))
        expect(other.get_by_role("heading", name="species is “Gentoo”")).to_be_visible()
        page.keyboard.press("Escape")
        visitor.open("Boundaries")
        visitor.click("button", "Share this view")
        other.goto(copied(visitor, "Copy the link"))
        expect(other.get_by_role("combobox", name="X axis")).to_have_value("island")
        expect(other.get_by_role("combobox", name="Beside the active")).to_have_value("TAN")
        expect(other.get_by_role("spinbutton", name="body_mass_g")).to_have_value("5500")


def test_the_winner_a_variant_and_arc_edits_are_what_is_used(arrive):
    page = (visitor := arrive("export?sample=votes&model=majority")).page
    expect(page.get_by_text("This page uses Majority class")).to_be_visible()
    page.locator(".st-key-use-winner button").click()
    expect(page.get_by_text("This page uses Majority class")).to_have_count(0)
    visitor.click("button", "Undo")

    visitor.open("Network")
    visitor.choose("Active model", "Hill climbing")
    visitor.click("button", "Edit arcs")
    visitor.choose("From", "crime")
    visitor.choose("To", "immigration")
    visitor.click("button", "Require")
    assert visitor.in_sight(".st-key-drop-network-0")
    visitor.choose("Class column", "immigration")
    expect(page.get_by_text("learned").first).to_be_visible()
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    visitor.click("button", "Undo")

    visitor.open("Compare")
    expect(page.get_by_text("follows your arc edits: crime → immigration required")).to_be_visible()
    page.get_by_text("Pin a variant").click()
    visitor.settle()
    page.wait_for_timeout(600)  # a list closes if the page moves, as it does while this unfolds
    visitor.choose("Leave out", "mx-missile")
    page.keyboard.press("Escape")
    page.get_by_label("Name", exact=True).fill("Blind")
    page.get_by_role("button", name="Pin", exact=True).click()
    expect(page.get_by_text("Hill climbing, without “mx-missile”")).to_contain_text("Blind")
    visitor.choose("Active model", "Blind")
    visitor.open("Export")
    assert "mx-missile" in from_json(visitor.download("Download the model")).unused_
    page.get_by_text("Show the code").click()
    assert "active='Blind'" in copied(visitor, "Copy the code")


def test_another_sheet_and_back(visitor):
    page, book = visitor.page, io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        customers().assign(grade=[n % 21 for n in range(80)]).to_excel(
            writer, sheet_name="All", index=False
        )
        pd.DataFrame({"size": [1, 2] * 9, "kind": list("pq") * 9}).to_excel(
            writer, sheet_name="Other", index=False
        )
    visitor.upload("book.xlsx", book.getvalue())
    visitor.open("Data")
    visitor.choose("Class column", "grade")
    page.get_by_test_id("stMain").get_by_label("Or at these cut points", exact=True).fill(">=10")
    page.keyboard.press("Enter")
    cut = page.get_by_role("button", name="Cut at >=10")
    expect(cut).to_be_visible()
    visitor.choose("Sheet", "Sheet: Other")
    expect(visitor.box("Class column")).to_have_value("kind")
    visitor.choose("Sheet", "Sheet: All")
    expect(cut).to_be_visible()
