"""What a newcomer meets, and two ways in that depend on the world outside."""

import socket
import threading
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bayeslens.sample_data import SAMPLES


def test_home_shows_a_live_network_and_takes_a_file(arrive):
    page = (visitor := arrive("")).page
    expect(page.get_by_text("dependence, not cause")).to_be_visible()
    expect(page.get_by_text("Always saying “<=50K” gets 76%")).to_be_visible()  # 24,720 of 32,561
    assert visitor.in_sight(".st-key-beliefs")
    assert visitor.in_sight(".st-key-drop-zone")
    visitor.observe("gender = Female")
    expect(page.get_by_role("button", name="income = >50K: 1")).to_be_visible()  # 11% in the rows
    visitor.upload("empty.csv", b"", "stMain")
    expect(page.get_by_text("Still showing Census income")).to_be_visible()
    visitor.upload("flowers.csv", SAMPLES["iris"].path.read_bytes(), "stMain")
    expect(page.get_by_text("flowers.csv: 150 rows, tested by")).to_be_visible()


def test_cells_pasted_from_a_spreadsheet_s_clipboard(arrive):
    """Excel puts tabs and CRLF on the clipboard, quotes a cell with a line break, and adds HTML."""
    page = (visitor := arrive("data?sample=wheat")).page
    rows = [f'"line\none"\t{1000 + n:,}.50\t{"yes" if n % 2 else "no"}' for n in range(30)]
    text = "\r\n".join(["Note\tAmount\tPaid", *rows, ""]).replace("one", "two", 9)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate(
        """text => navigator.clipboard.write([new ClipboardItem({
            "text/plain": new Blob([text], {type: "text/plain"}),
            "text/html": new Blob(["<table><tr><td>Note"], {type: "text/html"})})])""",
        text,
    )
    visitor.click("button", "Paste a table")
    page.get_by_role("textbox", name="Copy cells").press("Control+v")
    visitor.click("button", "Use this table")
    expect(page.get_by_text("Pasted table: 30 rows, 3 columns. “Paid”")).to_be_visible()


@pytest.fixture
def proxy(server):
    """Another port on loopback that passes everything on, WebSockets and the Host header too."""

    def pipe(source, sink):
        with suppress(OSError), closing(source):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while client := listener.accept()[0]:
                ends = client, socket.create_connection(("127.0.0.1", urlsplit(server).port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pipe, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def test_a_shared_link_behind_a_reverse_proxy(arrive, proxy, browser):
    visitor = arrive("network?sample=asia", proxy)
    visitor.observe("either = yes")
    visitor.click("button", "Share this view")
    link = visitor.page.get_by_test_id("stCode").inner_text().strip()
    assert link.startswith(f"{proxy}/network?")
    with browser.new_context() as stranger:
        (other := stranger.new_page()).goto(link)
        expect(other.get_by_role("button", name="lung = yes: 84.8%")).to_be_visible()
