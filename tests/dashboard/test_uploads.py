"""What a real server holds of uploads. It is started without our launcher."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import bayeslens as bl
from bayeslens.formats.saving import to_json

GRACE = 4  # seconds in which a dropped connection can come back


@pytest.fixture(scope="module")
def probed(browser, serving):
    dashboard = Path(str(files("bayeslens.dashboard")))
    probe = Path(__file__).with_name("probed_server.py")
    command = [sys.executable, str(probe), "run", str(dashboard / "app.py")]
    command += ["--server.disconnectedSessionTTL", str(GRACE)]
    brief = os.environ | {"BAYESLENS_KEEP_MINUTES": str(GRACE / 60)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with serving(command, cwd=dashboard.parent, env=brief, **pipes) as started:
        yield started


@pytest.fixture
def server(probed):
    return probed[0]


def ask(process):
    print(file=process.stdin, flush=True)
    return json.loads(next(line for line in process.stdout if line.startswith("PROBE"))[6:])


def comes_to_hold(process, *marks):
    deadline = time.monotonic() + 60
    while (held := ask(process)["marks"]) != sorted(marks) and time.monotonic() < deadline:
        time.sleep(0.5)
    assert held == sorted(marks)


def table(mark):
    homes = [f"MARK_{mark}_own"] * 40 + [f"MARK_{mark}_rent"] * 40
    repaid = ["yes"] * 30 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 30
    return pd.DataFrame({"home": homes, "status": ["open", "shut"] * 40, "repaid": repaid})


def csv(mark):
    return table(mark).to_csv(index=False).encode()


def model(mark):
    frame = table(mark)
    return to_json(bl.make_model("nb").fit(frame[["home", "status"]], frame["repaid"])).encode()


def test_uploads_are_held_while_they_can_be_reached_and_never_on_disk(visitor, probed):
    page, process = visitor.page, probed[1]
    visitor.upload("refused.csv", b"MARK_refused_," + b"x" * 2_000_000)
    expect(page.get_by_text("Still showing")).to_be_visible()
    visitor.upload("first.csv", csv("first"))
    expect(page.get_by_text("first.csv: 80 rows")).to_be_visible()
    visitor.click("button", "Test settings")
    visitor.click("radio", "Test file")
    visitor.upload("test.csv", csv("test"), "stPopoverBody")
    visitor.click("button", "Test this way")
    expect(page.get_by_text("a separate test table").first).to_be_visible()
    page.keyboard.press("Escape")
    for title in ("Data", "Network", "Boundaries", "Export"):
        visitor.open(title)
    visitor.download("Download the model")
    visitor.open("Predict")
    visitor.click("radio", "Score a file")
    visitor.upload("old.csv", csv("old"), "stMain")
    visitor.download("Download the scored file")
    comes_to_hold(process, "first", "test", "old")

    visitor.upload("model.json", model("model"))
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Saved model")
    visitor.click("button", "Close it")
    visitor.open("Data")
    visitor.click("button", "Settings file")
    settings = bl.Settings(columns={"MARK_settings_": {"use": False}}).to_json().encode()
    visitor.upload("settings.json", settings, "stPopoverBody")
    expect(page.get_by_text("Loaded settings.json")).to_be_visible()
    visitor.open("Predict")
    visitor.upload("new.csv", csv("new"), "stMain")
    expect(page.get_by_text("new.csv. ")).to_be_visible()
    visitor.upload("second.csv", csv("second"))
    expect(visitor.box("Table")).to_have_value("second.csv")
    comes_to_hold(process, "first", "test", "old", "model", "new", "second")  # for undo

    visitor.click("button", "Forget my data")
    visitor.upload("third.csv", csv("third"))
    comes_to_hold(process, "third")

    page.goto("about:blank")
    comes_to_hold(process)
    assert ask(process)["temporary files"] == []


def test_a_dropped_connection_loses_nothing(browser, server):
    expect.set_options(timeout=120_000)
    keep_sockets = """window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(...given) { super(...given); sockets.push(this); }
    };"""
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.add_init_script(keep_sockets)
        page.goto(f"{server}/compare?sample=wheat")
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": csv("mine")}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("mine.csv: 80 rows")).to_be_visible()
        with page.expect_websocket():
            page.evaluate("sockets.at(-1).close()")
        page.get_by_role("link", name="Network").click()
        expect(page.get_by_role("button", name="status: show its table")).to_be_visible()
