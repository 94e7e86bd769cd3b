"""A scored file gives back every row, and every cell with its value and type."""

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bayeslens as bl
from bayeslens.reading import parquet, source, workbook


@pytest.fixture(scope="module")
def model():
    """Owners are good 3 times in 4, tenants once in 4, and so half of all."""
    frame = pd.DataFrame({"home": ["own"] * 4 + ["rent"] * 4, "size": [1.5, 1.5] * 4})
    risk = pd.Series(["good"] * 3 + ["bad"] * 4 + ["good"], name="risk")
    return bl.NaiveBayes(smoothing=0, columns={"size": {"role": "number"}}).fit(frame, risk)


def scored(model, content, format, **options):
    out = io.BytesIO()
    model.score_file(
        content.encode() if isinstance(content, str) else content, out, format=format, **options
    )
    if format == "parquet":
        return pq.read_table(out)
    return {head.value: cells for head, *cells in openpyxl.load_workbook(out).active.columns}


def values(cells):
    return [cell.value for cell in cells]


def as_workbook(rows, formats=(), top=1, left=1):
    book = openpyxl.Workbook()
    for row, cells in enumerate(rows, top):
        for at, value in enumerate(cells):
            cell = book.active.cell(row, left + at, value)
            if row > top and at < len(formats):
                cell.number_format = formats[at]
    book.save(out := io.BytesIO())
    return out.getvalue()


def as_parquet(table):
    pq.write_table(table, out := io.BytesIO())
    return out.getvalue()


SHEET = {
    "home": (["own", "rent", "own"], "General", pa.string()),
    "size": ([0.95, 0.125, None], "0%", pa.float64()),
    "revenue": ([1234.5, -0.07, 152811.37], '#,##0.00 "€"', pa.float64()),
    "count": ([1, 2, 3], "000", pa.int64()),
    "day": ([datetime(2024, 3, 4), None, datetime(1900, 1, 5)], "mm-dd-yy", pa.date32()),
    "at": (
        [datetime(2024, 3, 4), datetime(2024, 3, 4, 9, 30), None],
        "d mmm yy h:mm",
        pa.timestamp("us"),
    ),
    "clock": ([time(9, 30), time(23, 59, 59), None], "h:mm", pa.time64("us")),
    "took": ([timedelta(hours=30), None, timedelta(minutes=5)], "[h]:mm:ss", pa.duration("us")),
    "paid": ([True, False, None], "General", pa.bool_()),
    "code": (["007", "12", "1.50"], "@", pa.string()),
    "mixed": ([1.5, "two", True], "General", pa.string()),
}


@pytest.mark.parametrize("corner", [(1, 1), (3, 2)])
def test_a_workbook_s_cells_keep_value_type_and_format(model, monkeypatch, corner):
    monkeypatch.setattr(workbook, "BLOCK_CELLS", 2 * len(SHEET))
    columns, formats, types = zip(*SHEET.values(), strict=True)
    content = as_workbook([list(SHEET), *zip(*columns, strict=True)], formats, *corner)
    sheet, table = scored(model, content, "xlsx"), scored(model, content, "parquet")
    for name, (given, code, _) in SHEET.items():
        assert [(v, type(v)) for v in values(sheet[name])] == [(v, type(v)) for v in given]
        assert {cell.number_format for cell in sheet[name] if cell.value is not None} == {code}
    assert table.schema.types[: len(types)] == list(types)
    assert table["revenue"].to_pylist() == SHEET["revenue"][0]
    assert table["at"].to_pylist() == SHEET["at"][0]
    assert table["P(good)"].to_pylist() == pytest.approx([0.75, 0.25, 0.75])


def test_an_error_in_a_workbook_stays_one(model):
    content = as_workbook([["home", "rate"], ["own", "#N/A"], ["rent", 0.5]])
    model.score_file(content, out := io.BytesIO(), format="xlsx")
    cell = openpyxl.load_workbook(out, data_only=True).active["B2"]
    assert (cell.value, cell.data_type) == ("#N/A", "e")
    assert scored(model, content, "parquet")["rate"].to_pylist() == [None, 0.5]


def test_parquet_s_columns_come_back_unchanged(model, monkeypatch):
    monkeypatch.setattr(parquet, "BLOCK_CELLS", 20)
    table = pa.table(
        {
            "home": pa.array(["own", "rent", None]).dictionary_encode(),
            "size": pa.array([0.1, None, float("inf")], pa.float32()),
            "tags": [["a"], [], None],
            "id": [2**62 + 1, None, 3],
            "exact": [0.1 + 0.2, None, 1e-30],
            "price": [Decimal("19.90"), None, Decimal("-0.05")],
            "at": [None, None, datetime(2024, 3, 4, 9, tzinfo=UTC)],
            "born": [date(1850, 1, 2), date(2000, 1, 2), None],
            "code": ["007", "12", "=1+1"],
            "paid": [None, True, False],
        }
    )
    back = scored(model, as_parquet(table), "parquet", reasons=1)
    assert back.select(table.column_names).to_pylist() == table.to_pylist()
    assert back.schema.types[:10] == table.schema.types
    sheet = scored(model, as_parquet(table), "xlsx")
    assert values(sheet["size"]) == [0.1, None, "inf"]
    assert values(sheet["id"]) == [str(2**62 + 1), None, 3]
    assert values(sheet["price"]) == [19.9, None, -0.05]
    assert values(sheet["at"]) == [None, None, datetime(2024, 3, 4, 9)]
    assert values(sheet["born"]) == ["1850-01-02", datetime(2000, 1, 2), None]
    for name in ("exact", "code", "paid"):
        assert values(sheet[name]) == table[name].to_pylist()
    assert sheet["code"][2].data_type == "s"


def test_pandas_gets_its_dtypes_and_index_back(model):
    frame = pd.DataFrame({"home": ["own", "rent"], "n": pd.array([1, None], "Int8")}, ["a", "b"])
    back = scored(model, frame.to_parquet(), "parquet").to_pandas()
    pd.testing.assert_frame_equal(back[["home", "n"]], frame)


@pytest.mark.parametrize(
    ("cells", "expected", "shown"),
    [
        (["1234.50", "7", "n/a"], [1234.5, 7, "n/a"], "0.00"),
        (["$1,200.50", "($3.25)"], [1200.5, -3.25], '"$"#,##0.00'),
        (["1.234,5 €", "2,5 €"], [1234.5, 2.5], '#,##0.0" €"'),
        (["95%", "12.3%"], [0.95, 0.123], "0%"),
        (["1.5e-07", "0.30000000000000004"], [1.5e-7, 0.1 + 0.2], "General"),
        (["25/04/2020", "03/04/2020"], [datetime(2020, 4, 25), datetime(2020, 4, 3)], "yyyy-mm-dd"),
        (["2020-04-25 09:30"], [datetime(2020, 4, 25, 9, 30)], "yyyy-mm-dd hh:mm:ss"),
        (["TRUE", "false"], [True, False], "General"),
        *(
            (text, text, "General")
            for text in [
                ["12", "007"],
                ["1234567890123456789", "5"],
                ["400638133393", "400638133394"],
                ["+4930123456", "+4930123457"],
                ["12E3", "14E5"],
                ["$5", "€5"],
                ["1,234", "5,678"],
                ["03/04/2020", "05/06/2020"],
                ["25/04/2020", "04/25/2020"],
                ["2020-04-25T09:30:00+02:00"],
                ["1.2.10", "1.13.10"],
                ["A1", "B2", "3"],
            ]
        ),
    ],
)
def test_text_becomes_values_where_there_is_no_doubt(model, cells, expected, shown):
    text = "home\tx\n" + "".join(f"own\t{cell}\n" for cell in cells)
    column = scored(model, text, "xlsx")["x"]
    assert (values(column), column[0].number_format) == (expected, shown)
    stored = scored(model, text, "parquet")["x"].to_pylist()
    if shown == "yyyy-mm-dd":
        expected = [moment.date() for moment in expected]
    assert stored == [None if value == "n/a" else value for value in expected]


def test_the_last_batch_has_a_say_in_the_schema(model, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 14)
    text = "home,zip,cost,late,day,n\n" + "own,12,3,,03/04/2020,1\n" * 5000
    table = scored(model, text + "own,007,3.5,2,04/25/2020,2\n", "parquet")
    first, last = (table.to_pylist()[at] for at in (0, -1))
    assert list(first.values())[1:6] == ["12", 3.0, None, date(2020, 3, 4), 1]
    assert list(last.values())[1:6] == ["007", 3.5, 2, date(2020, 4, 25), 2]
    assert table["n"].type == pa.int64()


def test_csv_rows_end_in_cr_lf_and_cells_keep_their_own_line_breaks(model):
    model.score_file(b'home,note\nown,"a ""b""\nc"\nrent,"d\r\ne"\n', out := io.BytesIO())
    assert b'"a ""b""\nc"' in out.getvalue()
    assert b'"d\r\ne"' in out.getvalue()
    assert (out.getvalue().count(b"\r\n"), out.getvalue().count(b"\n")) == (4, 5)


HEADER = ["id", "home", "size", "cost", "risk"]
CASES = [[f"C{at}", "own", 1.5, at, "good"] for at in range(1, 5)]


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("rows", "unscored"),
    [
        ([*CASES, ["#1042"]], []),
        ([["C0"], [], *CASES, ["C9"]], []),
        ([*[[f"Ref: {a}", *b] for a, *b in CASES], ["Ref: C9"]], []),
        ([*[[f"Ann {a}", *b] for a, *b in CASES], ["Ana de la Cruz Diaz"]], []),
        ([*CASES, ["Total", "rent", 1.5, 2, "bad"], *CASES], []),
        ([*CASES, ["Total", None, 6, 10], [], ["Source: the bank"]], [5, 6, 7]),
        ([*CASES, ["All of 2024", None, 6, 10]], [5]),
        ([*CASES, ["Subtotal", None, 6, 10], HEADER, *CASES], [5, 6]),
        ([[None, None, "m2", "EUR"], *CASES], [1]),
    ],
)
@pytest.mark.parametrize("given_as", ["csv", "xlsx"])
def test_every_row_comes_back_and_only_cases_count(model, rows, unscored, given_as, format):
    rows = [[*row, *[None] * 5][:5] for row in rows]
    content = as_workbook([HEADER, *rows])
    if given_as == "csv":
        content = pd.DataFrame(rows, columns=HEADER, dtype=object).to_csv(index=False).encode()
    report = model.score_file(content, out := io.BytesIO(), format=format)
    out.seek(0)
    read_excel = partial(pd.read_excel, engine="openpyxl")
    back = {"csv": pd.read_csv, "xlsx": read_excel, "parquet": pd.read_parquet}[format](out)
    assert back["id"].fillna("").tolist() == [row[0] or "" for row in rows]
    assert (back.index[back["predicted"].isna()] + 1).tolist() == list(report.unscored) == unscored
    assert report.rows == len(rows) - len(unscored)
    assert any("Not scored" in warning for warning in report.warnings) == bool(unscored)
    assert not any("Left out of the scores" in note for note in report.notes)
    if format == "parquet":
        assert back["cost"].dtype.kind in "if"


def test_a_long_run_of_empty_rows_at_the_end_holds_no_case(model, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 12)
    report = model.score_file(b"home,x\nown,1\nrent,2\n" + b",\n" * 9000, io.BytesIO())
    assert (report.rows, len(report.unscored)) == (2, 9000)


def test_a_file_with_no_header_keeps_a_first_row_that_holds_only_an_id():
    table = bl.read_table(b"a,1,2,x\nb,2,3,y\nc,1,4,x\nd,2,5,y\n", header_row=0)
    model = bl.NaiveBayes().fit(table.frame.iloc[:, 1:3], table.frame["column 4"])
    report = model.score_file(b"e,,\nf,1,2\ng,2,3\nh,2,4\n", io.BytesIO())
    assert report.preview["column 1"].tolist() == ["e", "f", "g", "h"]


def test_two_digit_years_follow_the_chosen_last_year(model):
    table = scored(model, "home,size,seen\nown,1.5,25/04/30\n", "parquet", last_year=1999)
    assert table["seen"].to_pylist() == [date(1930, 4, 25)]


def test_a_percent_sign_between_digits_makes_no_number(model):
    table = scored(model, "home,size,code\nown,1.5,5%5\nown,1.5,12%3\n", "parquet")
    assert table["code"].to_pylist() == ["5%5", "12%3"]
