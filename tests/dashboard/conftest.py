"""`app` is the dashboard without a browser. `visitor` is a real Chromium page on a real server."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from importlib.resources import files
from unittest.mock import Mock, patch
from urllib.parse import urlsplit

import pytest
import streamlit as st
from playwright.sync_api import expect, sync_playwright
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import AppTest, app_test, local_script_runner

from bayeslens import analysis
from bayeslens.catalogue import default_models
from bayeslens.dashboard.session.chosen import Source
from bayeslens.dashboard.session.state import SESSION
from bayeslens.dashboard.session.tabs import Session
from bayeslens.dashboard.session.view import View
from bayeslens.dashboard.session.workspace import Workspace
from bayeslens.dashboard.widgets import browser as browser_widgets

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # No page lives long enough to repay the optimising compilers, or a thrifty heap.
    "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64",
]
# Seconds, enough for a first compilation on a busy machine.
PATIENCE = int(os.environ.get("TEST_PATIENCE", "120"))
SCRIPTS = ScriptCache()
IDLE = """document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stProgress]")"""


class App:
    """`test` is Streamlit's AppTest, and `work` the visitor's workspace."""

    def __init__(self, source, active="hc", **model_settings):
        self.work = Workspace()
        self.work.load(Source.sample(source) if isinstance(source, str) else source)
        self.work.change(model=model_settings)
        self.work.activate(active)
        script = files("bayeslens.dashboard") / "app.py"
        self.test = AppTest.from_file(str(script), default_timeout=PATIENCE)
        self.test.session_state[SESSION.key] = Session(self.work)
        # AppTest learns of the pages from a first run, which need go no further than the menu.
        with patch.object(browser_widgets, "resume_tab", lambda may_wait: st.stop()):
            self.test.run()

    def open(self, page, **state):
        self.test.switch_page(f"{page}_page/page.py")
        for key, value in state.items():
            if "." in key:
                View(self.work).set(key, value, is_step=False)
            else:
                self.test.session_state[key] = value
        return self.run()

    def run(self):
        """Runs the page until its comparisons have finished, and fails on an exception."""
        self.test.run()
        while self.test.get("progress") and not self.test.exception:
            for purpose, runner in self.work.visit.runners.items():
                assert not runner.status((self.work.visit, purpose), PATIENCE).pending
            self.test.run()
        assert not self.test.exception
        return self.test


@pytest.fixture
def app(monkeypatch):
    """Call it with a sample's key or a Source, then open a page. Its leaderboard has Auto and the
    scorecard only when they are asked for, since they would take half of the time."""

    def quick_models(*given):
        return [key for key in default_models(*given) if key not in ("auto", "scorecard")]

    monkeypatch.setattr(analysis, "default_models", quick_models)
    # AppTest would compile the pages for each run, and search every package for components.
    for module in (app_test, local_script_runner):
        monkeypatch.setattr(module, "ScriptCache", lambda: SCRIPTS)
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())
    return App


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        with closing(launched):
            yield launched


@pytest.fixture(scope="session")
def server(browser):
    """The address of one dashboard, shared by all the browser tests."""
    start = "import sys; from bayeslens.launch import launch; launch(sys.argv[1:])"
    with _serving([sys.executable, "-c", start]) as (address, _):
        yield address


@pytest.fixture(scope="session")
def serving():
    """For a test file that needs a server of its own."""
    return _serving


@contextmanager
def _serving(command, **options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    with subprocess.Popen([*command, *flags], **options) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not _listens(port):
                assert process.poll() is None, "The server stopped."
                assert time.monotonic() < deadline, "The server did not start."
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Visitor:
    """What a person does on the pages. `page` is Playwright's."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_timeout(300)
        self.page.wait_for_function(IDLE, polling=25, timeout=PATIENCE * 1000)

    def open(self, title):
        self.click("link", title)

    def click(self, role, name):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def download(self, button):
        self.settle()  # two runs of the page would drop the file before it is fetched
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).first.click()
        return started.value.path().read_bytes()

    def in_sight(self, selector):
        """Whether all of it shows, without scrolling."""
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] <= 1280 and 0 <= box["y"] <= 720 - box["height"]

    def upload(self, name, content, place="stSidebar"):
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.get_by_test_id(place).locator("input[type=file]").set_input_files(file)
        self.settle()

    def box(self, label):
        return self.page.get_by_role("combobox", name=label).first

    def choose(self, label, option):
        self.box(label).click()
        self.box(label).fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def bar(self, text):
        """Of the live network: "xray = yes"."""
        return self.page.get_by_role("button", name=f"{text}:").first

    def observe(self, text):
        self.bar(text).click()
        self.settle()

    def click_node(self, name):
        label = self.page.locator(".shape-label-text").get_by_text(name, exact=True)
        label.hover(force=True)
        self.page.wait_for_timeout(200)  # plotly clicks on what it last saw under the pointer
        label.click(force=True)
        self.settle()


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that the scripts are fetched and compiled once. Each tab is its own visitor."""
    screen = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
    with closing(browser.new_context(**screen)) as shared:
        yield shared


@pytest.fixture
def arrive(context, server):
    """Call it with a path. The test fails if a page crashes or calls another host."""
    expect.set_options(timeout=PATIENCE * 1000)
    hosts = set()
    context.clear_cookies()
    with closing(context.new_page()) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

        def at(path, address=server):
            page.goto(f"{address}/{path}")
            page.wait_for_function("document.querySelector('h1')", polling=25)
            Visitor(page).settle()
            return Visitor(page)

        yield at
        assert page.get_by_test_id("stException").count() == 0
    assert hosts - {None} == {"127.0.0.1"}


@pytest.fixture
def visitor(arrive):
    """On Compare, with a tiny sample."""
    return arrive("compare?sample=wheat")
