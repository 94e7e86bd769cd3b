"""Numbers, dates, times and lists of choices that are easily misread or thrown away."""

import io
import random
from contextlib import suppress
from datetime import date, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bayeslens as bl
from bayeslens.reading import as_dates, as_numbers, read_batches


def tsv(cells, name="x"):
    return (f"{name}\ty\n" + "".join(f"{cell}\ta\n" for cell in cells)).encode()


def read(cells, name="x", **options):
    return bl.read_table(tsv(cells, name), header_row=1, separator="tab", **options)


def test_indian_grouping():
    cells = ["1,20,000", "12,34,567", "900", "5,000"]
    assert read(cells).frame["x"].tolist() == [120000, 1234567, 900, 5000]
    assert as_numbers(pd.Series(["1,20,000", "2,5", "3,25"])).tolist() == [120000, 2.5, 3.25]


def test_one_mistyped_comma_does_not_settle_the_column():
    cells = ["1,200", "950", "2,300", "12,5", "4,100"]
    table = read(cells)
    assert table.frame["x"].tolist() == [1200, 950, 2300, 12.5, 4100]
    assert any("12,5" in note for note in table.notes)
    assert read(cells, decimal=",").frame["x"].tolist() == [1.2, 950, 2.3, 12.5, 4.1]
    assert read(["1,200", "2,300", "0,125"]).frame["x"].tolist() == [1.2, 2.3, 0.125]


def test_any_mix_of_number_spellings_gives_values_or_an_input_error():
    rng = random.Random(0)
    whole = ["1,20,000", "12,34,567.5", "1.234,5", "1,234.5", "1 234,5", "12,5", "1,200", "1.200"]
    whole += ["0", "007", "1e308", "1.79e308", "1e999", "1e-400", ".5", "5.", ",5", "１２", "٣"]
    whole += ["9" * 30, "1'000", "1,2,3", "7:30", "1h 5m", "NA", "", "inf", "0x1F", "1,5e3"]
    before = ["", "", "", "", "-", "+", "−", "$", "(", "<", ">", "≥ ", "<-", " "]
    after = ["", "", "", "", "%", " €", ")", "-", " kg", ",", ".", "e", ",00"]
    for _ in range(120):
        starts, ends = rng.choices(before, k=2), rng.choices(after, k=2)
        cells = [
            rng.choice(starts) + rng.choice(whole) + rng.choice(ends)
            for _ in range(rng.choice([2, 5, 25]))
        ]
        decimal, roles = rng.choice([None, ".", ","]), rng.choice([{}, {"x": "number"}])
        assert not np.isinf(as_numbers(pd.Series(cells), decimal)).any(), cells
        with suppress(bl.InputError):
            assert len(read(cells, decimal=decimal, roles=roles).frame), cells
        with suppress(bl.InputError):
            batches = read_batches(tsv(cells), roles={"x": "number"}, with_stored=True)
            for batch in batches:
                assert all(len(column.array()) for column in batch.stored.columns.values()), cells


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("os", ["15.1.10", "14.2.11", "13.1.12"], "category"),
        ("app_version", ["2021.3.1", "2022.1.2", "2020.2.4"], "category"),
        ("release date", ["15.1.10", "14.2.11", "13.1.12"], "date"),
        ("x", ["15.01.10", "14.02.11", "13.11.12"], "date"),
    ],
)
def test_versions_are_no_dates(name, cells, role):
    assert read(cells * 2, name).roles[name] == role


def test_nobody_is_born_in_the_future():
    soon = date.today().year + 3
    cells = ["16-07-68", "01-02-55", "14-03-91", "30-06-01", f"30-06-{soon % 100}"]
    table, years = read(cells, "born"), [1968, 1955, 1991, 2001, soon - 100]
    assert table.frame["born"].dt.year.tolist() == years
    assert as_dates(pd.Series(cells, name="DateOfBirth")).dt.year.tolist() == years
    assert any("1968" in note for note in table.notes)
    assert read(cells, "expiry").frame["expiry"].dt.year.tolist() == [2068, 2055, 1991, 2001, soon]


def test_limits_lie_just_beyond_their_number():
    cells = ["<0.3", "0.3", "1.5", "> 1000", "≤2", "<-10"]
    expected = [0.297, 0.3, 1.5, 1010, 2, -10.1]
    assert_array_equal(read(cells).frame["x"], expected)
    assert_array_equal(as_numbers(pd.Series(cells)), expected)
    many = ["<0.3", *np.arange(0.5, 9)]
    assert np.isnan(read(many, limits="blank").frame["x"][0])
    assert read([f"{cell} mg/L" for cell in many]).frame["x"][0] == 0.297


@pytest.mark.parametrize(
    "cells",
    [["1", "2", ">2"], ["<5", ">5"], ["06:00", "14:00", "22:00"], ["20s", "30s"], ["16:9", "4:3"]],
)
def test_short_scales_stay_labels(cells):
    assert read(cells * 5).roles["x"] == "category"


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["07:30", "23:15:36", "0:00"], [7.5, 23.26, 0]),
        (["12:30 AM", "12:30 pm", "7 p.m."], [0.5, 12.5, 19]),
        (["1 day, 6:00:00", "0 days 00:45:00", "-1 days +23:00:00"], [30, 0.75, -1]),
        (["1h 30m", "45 min", "2 days", "PT1H15M", "90s"], [1.5, 0.75, 48, 1.25, 0.025]),
        (["45:00", "58:30", "1:15:00"], [0.75, 0.975, 1.25]),
        (["07:30", "18:00", "09:15:36"], [7.5, 18, 9.26]),
        (["1:30.0", "0:36.0", "-0:18.0"], [0.025, 0.01, -0.005]),
    ],
)
def test_times_are_hours(cells, hours):
    assert_allclose(read(cells).frame["x"], hours)


def test_durations_have_one_unit_whatever_the_file():
    spans = [timedelta(minutes=45), timedelta(hours=30), timedelta(days=2)]
    for unit in ("s", "ms", "ns"):
        file = io.BytesIO()
        pyarrow.parquet.write_table(pa.table({"x": pa.array(spans, pa.duration(unit))}), file)
        assert bl.read_table(file.getvalue()).frame["x"].tolist() == [0.75, 30, 48]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "at"), *zip(spans, [time(7, 30), time(0), time(18)], strict=True)]:
        book.active.append(row)
    book.save(file)
    frame = bl.read_table(file.getvalue()).frame
    assert frame.to_dict("list") == {"x": [0.75, 30, 48], "at": [7.5, 0, 18]}


def deciding(kind):
    """Cells of which hardly any repeat, and the class that each decides."""
    rng = np.random.default_rng(0)
    minutes = rng.permutation(1440)[:200].tolist()
    if kind == "limits":
        return [f"{n / 100}" if n >= 300 else "<3" for n in minutes], np.less(minutes, 300)
    if kind == "ticks":
        choices = np.array(["Email", "Post", "Chat", "Phone", "Visit", "Fax", "App", "Text", "Web"])
        ticks = rng.random((200, 9)) < 0.5
        return [";".join(choices[row]) or "Web" for row in ticks], ticks[:, 0]
    cells = {
        "clock": [f"{n // 60:02}:{n % 60:02}" for n in minutes],
        "time": [time(*divmod(n, 60)) for n in minutes],
        "timedelta": pd.to_timedelta(minutes, "min"),
    }
    return cells[kind], np.less(minutes, 540)


@pytest.mark.parametrize("kind", ["limits", "ticks", "clock", "time", "timedelta"])
@pytest.mark.parametrize("from_file", [False, True])
def test_deciding_columns_are_used_saved_and_scored(kind, from_file, tmp_path):
    cells, is_early = deciding(kind)
    written = pd.DataFrame({"x": cells, "y": np.where(is_early, "a", "b")})
    written.to_csv(path := tmp_path / "rows.csv", index=False)
    typed = bl.read_table(path).frame
    frame = typed if from_file else written
    bl.save(bl.NaiveBayes().fit(frame[["x"]], frame["y"]), tmp_path / "model.json")
    model = bl.load(tmp_path / "model.json")
    for rows in (written, typed):
        assert model.predict(rows[["x"]]).tolist() == written["y"].tolist()
    model.score_file(path, tmp_path / "scored.csv")
    assert pd.read_csv(tmp_path / "scored.csv")["predicted"].tolist() == written["y"].tolist()
    states = {variable.name: variable.states for variable in model.model_.variables}
    if kind == "ticks":
        assert len(states) == 9
        assert states["x (Email)"] == ("no", "yes")
    elif kind != "limits":
        assert states["x"][0].startswith(("≤ 08:5", "≤ 09:0"))


def test_a_model_keeps_what_two_numbers_with_a_colon_are():
    runs = [f"{minutes}:30" for minutes in range(40, 60)] + [f"1:{n}:30" for n in range(10, 30)]
    model = bl.NaiveBayes().fit(read(runs).frame[["x"]], ["fast"] * 20 + ["slow"] * 20)
    assert model.predict(pd.DataFrame({"x": ["45:10"]})).tolist() == ["fast"]


def test_places_with_commas_are_no_ticks():
    towns = [f"{town}, {state}" for town in ("Ayr", "Ely", "Rye") for state in ("NY", "OH", "TX")]
    model = bl.NaiveBayes().fit(pd.DataFrame({"x": towns * 4}), ["a", "b"] * 18)
    assert [variable.name for variable in model.model_.variables] == ["x"]


@pytest.mark.parametrize("last", ["13e3", "NA"])
def test_an_exponent_is_no_unit(last):
    cells = [*(f"{n}e3" for n in range(1, 13)), last]
    table = bl.read_table(
        "".join(f"{cell},a\n" for cell in ["dose", *cells]).encode(), header_row=1
    )
    assert table.frame["dose"].tolist()[:12] == list(range(1000, 13_000, 1000))


def test_a_reading_that_was_tried_and_dropped_leaves_no_note():
    table = bl.read_table(b"code,y\n7/8/62,a\n1/2/03,b\n3/4/05,a\n99/99/99,b\n")
    assert (table.roles["code"], table.notes) == ("category", [])
