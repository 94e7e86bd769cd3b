import io
import os
import signal
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.cli import main

TABLE = b"home,risk\n" + b"own,good\nrent,bad\nown,bad\n" * 8
STRANGERS = [
    TABLE,
    b"h",
    b"id,predicted\n1,good\n",
    b"id,predicted,P(bad),P(good),my remark\n1,good,0.1,0.9,call\n",
    b'{"version": 1, "name": "mine"}',
    b"<!doctype html><title>Predicting risk</title><p>Made with BayesLens</p>",
    b'<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3"></BIF>',
    b"network mine {\n}\n",
    b"digraph mine {}",
    b"PK\x03\x04 cut short",
    b"\xff\xfe\0\0",
]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and limits")


@pytest.fixture(scope="module")
def result():
    return bl.compare(bl.read_table(TABLE).frame, "risk", ["nb"], folds=2)


@pytest.fixture(scope="module")
def writers(result):
    """By a name for the file: its kind, and what writes it."""
    model = result.model("nb")
    found = {
        "m.json": ("model", lambda path, **how: bl.save(model, path, **how)),
        "s.json": ("settings", bl.Settings(target="risk").save),
        "r.html": ("report", lambda path, **how: bl.report(result, path, **how)),
    }
    for end in ("bif", "xml", "xdsl", "dot", "csv"):
        found[f"e.{end}"] = end, lambda path, **how: bl.export(model, path, **how)
    for end in ("csv", "xlsx", "parquet"):
        found[f"o.{end}"] = "scored", lambda path, **how: model.score_file(TABLE, path, **how)
    return found


def test_a_file_is_replaced_only_by_its_own_kind(writers, tmp_path):
    existing = [(None, content) for content in STRANGERS]
    for name, (kind, write) in writers.items():
        write(tmp_path / name)
        existing.append((kind, (tmp_path / name).read_bytes()))
    for name, (kind, write) in writers.items():
        path = tmp_path / name
        for old_kind, content in [*existing, (kind, b"")]:
            path.write_bytes(content)
            inode = path.stat().st_ino
            if old_kind == kind:
                write(path)
                assert path.stat().st_ino != inode
            else:
                with pytest.raises(bl.InputError, match=r"would be lost.*--force"):
                    write(path)
                assert path.read_bytes() == content
        path.write_bytes(TABLE)
        write(path, force=True)
        assert path.read_bytes() != TABLE


def test_a_scored_workbook_that_gained_a_sheet_is_the_user_s(writers, tmp_path):
    _, write = writers["o.xlsx"]
    write(path := tmp_path / "o.xlsx")
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))
    book.create_sheet("Pivot")
    book.save(path)
    with pytest.raises(bl.InputError, match="would be lost"):
        write(path)


def test_a_link_is_judged_by_what_it_leads_to(result, tmp_path):
    (real := tmp_path / "real").write_bytes(TABLE)
    (link := tmp_path / "m.json").symlink_to(real)
    with pytest.raises(bl.InputError, match="would be lost"):
        bl.save(result.model("nb"), link)
    bl.save(result.model("nb"), link, force=True)
    assert link.is_symlink()
    assert list(bl.load(real).classes_) == ["bad", "good"]
    (loop := tmp_path / "loop").symlink_to(loop)
    with pytest.raises(bl.InputError, match="not a file"):
        bl.save(result.model("nb"), loop)


def test_a_file_that_appears_during_the_work_is_kept(result, tmp_path):
    path = tmp_path / "out.csv"
    with pytest.raises(bl.InputError, match="would be lost"):
        result.model("nb").score_file(TABLE, path, progress=lambda *_: path.write_bytes(TABLE))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [TABLE]


@pytest.fixture
def folder(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bl.save(result.model("nb"), "m.json")
    (tmp_path / "t.csv").write_bytes(TABLE)
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "train {} --model nb --out",
        "compare {} --models nb --folds 2 --report",
        "predict m.json {} --out",
    ],
)
def test_a_command_refuses_before_it_reads_and_force_spares_inputs(folder, capsys, command):
    def run(table, *rest):
        with pytest.raises(SystemExit) as stop:
            main([*command.format(table).split(), *rest])
        return stop.value.code, capsys.readouterr().err

    (mine := folder / "mine.csv").write_bytes(TABLE)
    assert "--force" in run("not-there.csv", "mine.csv")[1]
    assert "also an input" in run("mine.csv", "mine.csv", "--force")[1]
    assert mine.read_bytes() == TABLE
    assert run("t.csv", "mine.csv", "--force")[0] == 0
    assert mine.read_bytes() != TABLE


def program(arguments, setup="", **streams):
    code = f"import os, signal\nfrom bayeslens.cli import main\n{setup}\nmain()"
    command = [sys.executable, "-c", code, *arguments.split()]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


@posix
def test_ctrl_c_while_writing_leaves_nothing(folder):
    setup = (
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGINT)"
    )
    ended = program("predict m.json t.csv --out o.csv", setup)
    assert (ended.returncode, ended.stderr) == (130, "Stopped. No file was left half written.\n")
    assert sorted(file.name for file in folder.iterdir()) == ["m.json", "t.csv"]


@posix
def test_a_closed_pipe_gives_a_message(folder):
    reader, writer = os.pipe()
    os.close(reader)
    ended = program("inspect t.csv", stdout=writer)
    os.close(writer)
    assert ended.stderr == "Error: The output was cut off: the pipe was closed.\n"
    assert ended.returncode == 2


@posix
@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("rows", [10, 1000])
def test_a_full_disk_gives_a_message_and_no_file(result, tmp_path, ending, rows):
    import resource

    model, path = result.model("nb"), tmp_path / f"o.{ending}"
    table = pd.DataFrame({"id": range(rows), "home": "own"}).to_csv(index=False).encode()
    model.score_file(table, io.BytesIO(), format=ending)  # loads all that it needs
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, usual[1]))
    try:
        with pytest.raises(bl.InputError, match="cannot be written: File too large"):
            model.score_file(table, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize(
    "command",
    [
        "train parts --model nb --out",
        "update m.json parts --out",
        "predict m.json parts --out",
        "compare t.csv --test parts --models nb --report",
    ],
)
def test_force_spares_every_part_of_a_folder(folder, capsys, command):
    (folder / "parts").mkdir()
    for name in ("parts/a.csv", "linked.csv"):
        (folder / name).write_bytes(TABLE)
    (folder / "parts/b.csv").symlink_to(folder / "linked.csv")
    for name, reason in {"parts/a.csv": "inside the folder", "linked.csv": "also an input"}.items():
        with pytest.raises(SystemExit, match=r"^2$"):
            main([*command.split(), name, "--force"])
        assert reason in capsys.readouterr().err
        assert (folder / name).read_bytes() == TABLE
