"""The dashboard in Chromium. An action lasts from its click or key to the page's last change."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from ..tables import generated
from .server import Server, serving
from .timing import Result

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
REPEATS = 5
WATCH = """() => {
    window.began = window.changed = performance.now();
    window.watching?.disconnect();
    window.watching = new MutationObserver(changes => {
        // A grid is painted at once, and writes its cells out for screen readers later.
        if (changes.some(({target}) => !target.parentElement?.closest('canvas')
                                       && target.nodeName != 'CANVAS'))
            window.changed = performance.now();
    });
    const pictures = [...document.querySelectorAll('*')].flatMap(each => each.shadowRoot ?? []);
    for (const root of [document.querySelector('[data-testid=stAppViewContainer]'), ...pictures])
        watching.observe(root, {subtree: true, childList: true, characterData: true});
    for (const kind of ['click', 'mouseup', 'keydown'])
        addEventListener(kind, () => window.began = performance.now(), true);
}"""
SETTLED = """() => performance.now() - window.changed > 700
    && !document.querySelector('[data-testid=stProgress]')
    && document.querySelector('[data-testid=stApp]').dataset.testScriptState == 'notRunning'"""
RANKED = """rows => document.body.textContent.includes(rows + ' rows')
    && window.scores != document.querySelector('[data-testid=stDataFrame] tbody')?.textContent
    && [...document.querySelectorAll('[data-testid=stDataFrame] td')]
        .some(cell => cell.textContent == 'Hill climbing')"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        with closing(browser):
            yield browser


def visit(browser: Browser, server: Server, path: str = "compare") -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(60_000)
    page.goto(f"http://{server.address}/{path}")
    page.locator(".js-plotly-plot .main-svg .point, [data-action]").first.wait_for()
    return page


def lasts(page: Page, action: Callable[[], object]) -> float:
    page.evaluate(WATCH)
    action()
    page.wait_for_timeout(300)
    page.wait_for_function(SETTLED, polling=100)
    if page.get_by_test_id("stException").count():
        raise RuntimeError("The page failed.")
    return float(page.evaluate("(window.changed - window.began) / 1000"))


def typical(page: Page, action: Callable[[int], object]) -> float:
    return statistics.median(lasts(page, partial(action, turn)) for turn in range(REPEATS))


def launching(folder: Path) -> Iterator[Result]:
    def until_chart(minimal: bool = False, first_launch: bool = False) -> float:
        with serving(minimal, first_launch) as server, closing(visit(browser, server, "")):
            return time.perf_counter() - server.launched

    with chromium() as browser:
        least, ours = (
            statistics.median(until_chart(minimal) for _ in range(3)) for minimal in (True, False)
        )
        yield Result("Launch to first result", ours, "minimal page", least)
        yield Result(
            "The very first launch", until_chart(first_launch=True), "later launches", ours
        )


def upload(page: Page, path: Path, rows: int) -> float:
    """Seconds until the leaderboard has hill climbing, which finishes with naive Bayes and TAN."""
    page.evaluate(
        "window.scores = document.querySelector('[data-testid=stDataFrame] tbody').textContent"
    )
    start = time.perf_counter()
    page.get_by_test_id("stSidebar").locator("input[type=file]").first.set_input_files(path)
    page.wait_for_function(RANKED, arg=f"{rows:,}", polling=20)
    return time.perf_counter() - start


def uploading(folder: Path) -> Iterator[Result]:
    from sklearn.ensemble import RandomForestClassifier

    census = pd.read_csv(folder / "bench/adult.csv.gz")
    matrix = pd.get_dummies(census.drop(columns="income"))
    start = time.perf_counter()
    RandomForestClassifier().fit(matrix, census["income"])
    forest, times = time.perf_counter() - start, []
    with chromium() as browser, serving() as server, tempfile.TemporaryDirectory() as scratch:
        census.to_csv(path := Path(scratch) / "census.csv", index=False)
        for _ in range(3):
            with closing(visit(browser, server)) as page:
                lasts(page, lambda: None)
                times.append(upload(page, path, len(census)))
                lasts(page, lambda: None)
    yield Result(
        "Census, from upload to the leaderboard", statistics.median(times), "one forest fit", forest
    )


def actions(page: Page) -> Iterator[tuple[str, float]]:
    def go(title: str) -> float:
        return lasts(page, page.get_by_role("link", name=title).first.click)

    def click_node(turn: int) -> None:
        page.get_by_role("button", name="show its table").nth(1 + turn % 2).click()

    def click_state(turn: int) -> None:
        page.get_by_role("button", name=" = ").nth(2 + turn % 2).click()

    def set_number(turn: int) -> None:
        field = page.get_by_test_id("stMain").get_by_role("spinbutton").first
        field.fill(str(turn + 2))
        field.press("Enter")

    def next_axis(turn: int) -> None:
        page.get_by_role("combobox", name="Y axis").first.click()
        page.get_by_role("option").nth(1 + turn % 2).click()

    titles = ["Data", "Network", "Boundaries", "Predict", "Compare"]
    first, *later = ([go(title) for title in titles] for _ in range(4))
    for at, title in enumerate(titles):
        yield f"first visit to {title}", first[at]
        yield f"switch to {title}", statistics.median(times[at] for times in later)
    for title, name, action in [
        ("Network", "node click", click_node),
        ("Network", "state click", click_state),
        ("Predict", "what-if change", set_number),
        ("Boundaries", "new boundary", next_axis),
    ]:
        go(title)
        yield name, typical(page, action)


def interacting(folder: Path) -> Iterator[Result]:
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        with serving(minimal=True) as server, closing(visit(browser, server, "")) as page:
            least = typical(page, lambda _: page.get_by_role("button", name="Again").click())
        with serving() as server:
            page = visit(browser, server)
            lasts(page, lambda: None)
            for name, spent in actions(page):
                yield Result(f"Census, {name}", spent, "minimal page", least)
            generated("", 10**6, 20, numbers=10).frame.to_csv(
                path := Path(scratch) / "million.csv", index=False
            )
            lasts(page, page.get_by_role("link", name="Compare").first.click)
            yield Result(
                "A million rows, from upload to the leaderboard", upload(page, path, 10**6)
            )
            lasts(page, lambda: None)
            for name, spent in actions(page):
                yield Result(f"A million rows, {name}", spent, "minimal page", least)
