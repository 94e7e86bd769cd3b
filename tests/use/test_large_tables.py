"""Files too large to hold, and folders. The limits are shrunk, so that small files stream."""

import gzip
import operator
from functools import reduce

import numpy as np
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens import analysis, large_tables
from bayeslens.cli import main
from bayeslens.learning import in_parts
from bayeslens.learning.in_parts import Sample
from bayeslens.reading import source, streamed
from bayeslens.settings import Settings

N = 12_000
SETTINGS = Settings(target="y")


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 20_000)
    monkeypatch.setattr(source, "BLOCK_BYTES", 30_000)
    monkeypatch.setattr(streamed, "CHUNK_CELLS", 12_000)
    monkeypatch.setattr(large_tables, "SAMPLE_BYTES", 50_000)
    monkeypatch.setattr(in_parts, "MOST_ROWS", 1000)


@pytest.fixture
def rows():
    """Sorted by class."""
    generator, late = np.random.default_rng(0), np.arange(N) >= 0.7 * N
    sky = np.where(generator.random(N) < 0.3 + 0.4 * late, "sun", "rain").astype(object)
    x = generator.normal(late).round(3)
    return pd.DataFrame({"x": x, "sky": sky, "y": np.where(late, "yes", "no").astype(object)})


def counts(model, column):
    return model.model_.table(column).counts


def assert_counted(model, rows, column="sky"):
    expected = pd.crosstab(rows["y"], rows[column])
    found = counts(model, column)
    assert (
        found.loc[expected.index, expected.columns].to_numpy().tolist() == expected.values.tolist()
    )


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([str(argument) for argument in arguments])
    return capsys.readouterr().out


def test_a_sample_is_uniform_and_the_same_in_any_order():
    parts = np.split(np.arange(20_000), [100, 2000, 2000, 15_000])
    samples = [Sample.of(pd.DataFrame({"at": at}), n, 2000) for n, at in enumerate(parts)]
    drawn = reduce(operator.add, samples).frame["at"]
    assert drawn.tolist() == reduce(operator.add, samples[::-1]).frame["at"].tolist()
    assert (len(drawn), drawn.is_unique, drawn.is_monotonic_increasing) == (2000, True, True)
    assert abs(np.bincount(drawn // 2000) - 200).max() < 4 * 200**0.5


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "parquet", "folder"])
def test_every_row_is_counted(rows, tmp_path, kind):
    rows.loc[5000, "sky"], rows.loc[7000, "y"] = "hail", "maybe"
    path = tmp_path / f"rows.{kind}"
    if kind == "folder":
        path.mkdir()
        rows[:5000].to_csv(path / "a.csv", index=False)
        rows[5000:][["y", "x", "sky"]].rename(columns=str.upper).to_csv(path / "b.gz", index=False)
        rows[:0].to_csv(path / "c.csv", index=False)
        for name in ("_SUCCESS", ".a.crc"):
            (path / name).write_text("x")
    else:
        (rows.to_parquet if kind == "parquet" else rows.to_csv)(path, index=False)
    model, _ = large_tables.train(path, SETTINGS, "nb")
    assert_counted(model, rows)
    assert "the counts from all 12,000" in model.notes_[0]
    sample = large_tables.read(path, SETTINGS).frame
    assert (sample["y"] == "yes").mean() == pytest.approx(0.3, abs=0.06)


def test_conventions_and_settings_hold(rows, tmp_path):
    rows.loc[::7, "x"] = np.nan
    written = rows.assign(sky=rows["sky"].mask(rows.index % 5 == 0, rows["sky"].str.upper()))
    written = written.assign(remark='two\n"lines"; here', row=range(N))
    written.loc[::3, "remark"] = "none given"
    text = written.to_csv(sep=";", decimal=",", na_rep="n/a", index=False)
    (path := tmp_path / "rows.csv").write_text(f"A title\n\n{text}Source: a survey\n")
    settings = SETTINGS.with_column("x", cuts=[0.5]).with_column("sky", merge={"sun": "dry"})
    model, _ = large_tables.train(path, settings.with_column("remark", use=False), "nb")
    assert_counted(model, rows.replace("sun", "dry"))
    bins = np.select([rows["x"] <= 0.5, rows["x"] > 0.5], ["≤ 0.5", "> 0.5"], "(blank)")
    assert_counted(model, rows.assign(x=bins), "x")
    assert model.unused_["row"] == "identifier"


def test_a_class_is_cut(rows, tmp_path):
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    model, _ = large_tables.train(path, Settings(target="x", target_cuts=[0]), "tan")
    assert model.model_.class_counts.tolist() == [sum(rows["x"] <= 0), sum(rows["x"] > 0)]


@pytest.mark.parametrize("key", ["nb", "auto"])
def test_what_the_sample_missed_is_kept(rows, tmp_path, key):
    rows = rows.assign(y="no", flag="off")
    rows.loc[[11, 9000], "y"], rows.loc[4000, "flag"], rows.loc[4001, "sky"] = "yes", "on", "hail"
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    assert large_tables.read(path, SETTINGS).frame[["y", "flag"]].nunique().max() == 1
    model = large_tables.train(path, SETTINGS, key)[0].model_
    assert model.class_counts.tolist() == [N - 2, 2]
    assert {"on", "hail"} <= {state for each in model.variables for state in each.states}


def test_counts_and_weights(rows, tmp_path):
    rows["n"] = np.arange(N) % 3
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    model, _ = large_tables.train(path, SETTINGS.changed(count="n"), "nb")
    assert_counted(model, rows.loc[rows.index.repeat(rows["n"])].reset_index())
    model, _ = large_tables.train(path, SETTINGS.changed(weight="n"), "nb")
    assert model.model_.prior == pytest.approx(rows.groupby("y")["n"].sum() / N)
    assert model.model_.class_counts.sum() == pytest.approx(0.6 * N, rel=0.05)
    assert len(model.notes_) == 2  # none gives the sample's own effective size


def test_a_small_folder_is_read_as_its_rows_would_be(rows, tmp_path):
    rows = rows[::20]
    rows[:300].to_csv(tmp_path / "a.csv", index=False)
    rows[300:].to_csv(tmp_path / "b.csv", index=False)
    whole = analysis.read(rows.to_csv(index=False).encode(), SETTINGS)
    pd.testing.assert_frame_equal(large_tables.read(tmp_path, SETTINGS).frame, whole.frame)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x,y\n1,no\n", "lacks “sky”"),
        ("x,sky,y,z\n1,sun,no,2\n", "also has “z”"),
        ("x;sky;y\n1;sun;no\n", "separated by ';'"),
        ('x,sky,y\n"1,5",sun,no\n"2,25",sun,no\n', "decimal mark"),
    ],
)
def test_a_file_that_does_not_fit_is_named(rows, tmp_path, text, reason):
    rows[:100].assign(x=rows["x"].round(1)).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text(text)
    with pytest.raises(bl.InputError, match=f"b.csv does not fit a.csv.*{reason}"):
        large_tables.read(tmp_path, SETTINGS)


def test_refusals(rows, tmp_path, monkeypatch):
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    with pytest.raises(bl.InputError, match="bayeslens train, compare and predict"):
        bl.read_table(path)
    with pytest.raises(bl.InputError, match="too large to drop its duplicates"):
        large_tables.train(path, SETTINGS.changed(drop_duplicates=True), "nb")
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 100_000)
    path.write_bytes(gzip.compress(b"x,y\n" + b"1,no\n" * 400_000))
    with pytest.raises(bl.InputError, match="200 times its size"):
        large_tables.train(path, SETTINGS, "nb")


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_commands_take_a_folder(rows, tmp_path, capsys, kind):
    (folder := tmp_path / "rows").mkdir()
    for name, part in {"a": rows[:5000], "b": rows[5000:][["y", "sky", "x"]]}.items():
        getattr(part, f"to_{kind}")(folder / f"{name}.{kind}", index=False)
    saved = tmp_path / "model.json"
    said = run(capsys, "train", folder, "--target", "y", "--model", "tan", "--out", saved)
    assert "learned from 12,000 rows" in said
    assert "random sample" in run(capsys, "inspect", folder)
    assert "random sample" in run(capsys, "compare", folder, "--target", "y", "--models", "nb")
    for out, read in (("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)):
        run(capsys, "predict", saved, folder, "--out", tmp_path / out)
        scored = read(tmp_path / out)
        assert scored[list(rows)].to_dict("list") == rows.to_dict("list")
        assert scored["P(yes)"].to_numpy() == pytest.approx(
            bl.load(saved).predict_proba(rows)[:, 1]
        )
    with pytest.raises(bl.InputError, match="inside the folder"):
        bl.load(saved).score_file(folder, folder / "out.csv")


@pytest.mark.parametrize(
    ("flags", "costs"),
    [
        ("--prior no=0.5 --prior yes=0.3 --prior maybe=0.2", None),
        ("--positive maybe", None),
        ("--cost maybe=9", {"maybe": {"no": 9, "yes": 9}}),
        ("--cost yes=5", {"yes": {"no": 5, "maybe": 5}}),
    ],
)
def test_flags_reach_a_class_that_the_sample_missed(rows, tmp_path, capsys, flags, costs):
    rows.loc[7000, "y"] = "maybe"
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    assert "maybe" not in set(large_tables.read(path, SETTINGS).frame["y"])
    saved = tmp_path / "model.json"
    run(capsys, "train", path, "--target", "y", "--model", "nb", "--out", saved, *flags.split())
    model = bl.load(saved).model_
    assert (model.class_counts.tolist(), model.costs) == ([1, 8399, 3600], costs)
    if "prior" in flags:
        assert model.prior == pytest.approx([0.2, 0.5, 0.3])
