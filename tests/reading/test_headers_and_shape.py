"""Headers of several rows, where a table starts and ends, and small files that swell."""

import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

import bayeslens as bl
from bayeslens import InputError, read_table
from bayeslens.reading import read_batches, records, source


def lines(header, row, count=24):
    return (header + "".join(row(n) + "\n" for n in range(count))).encode()


def answer(n):
    return ("Yes", "No")[n % 2]


def measures(n):
    return f"{n * 7 % 11},{n * 3 % 7}.5,{answer(n)}"


def sheet(rows, merged=(), left=0):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None] * left + row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


def rewritten(saved, old, new):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as before, zipfile.ZipFile(changed, "w") as after:
        for member in before.namelist():
            after.writestr(member, before.read(member).replace(old, new))
    return changed.getvalue()


KEYS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))
HEADERS = {
    "choices under a question": (
        lines(
            "ID,Drinks?,,Again?\n,Tea,Milk,Response\n",
            lambda n: f"{900 + n},{'Tea' * (n % 2)},{'Milk' * (n % 3 == 0)},{answer(n)}",
        ),
        ["ID", "Drinks? - Tea", "Drinks? - Milk", "Again? - Response"],
    ),
    "a choice that all have ticked": (
        lines("ID,Drinks?,,Again?\n,Tea,Milk,Response\n", lambda n: f"{n},Tea,,{answer(n)}"),
        ["ID", "Drinks? - Tea", "Drinks? - Milk", "Again? - Response"],
    ),
    "one word under each question": (
        lines("A?,B?,C?\nResponse,Response,Response\n", lambda n: ",".join([answer(n)] * 3)),
        ["A? - Response", "B? - Response", "C? - Response"],
    ),
    "codes, questions, keys": (
        lines(f"Q1,Q2,Q3\nAge?,Size?,Again?\n{KEYS}\n", measures),
        ["Age?", "Size?", "Again?"],
    ),
    "one question twice": (
        lines(f"Q1,Q2,Q3\nWhy?,Why?,Again?\n{KEYS}\n", lambda n: ",".join([answer(n)] * 3)),
        ["Q1 - Why?", "Q2 - Why?", "Q3 - Again?"],
    ),
    "types and roles": (lines("a,b,y\nc,c,d\n,,class\n", measures), ["a", "b", "y"]),
    "types in words": (
        lines("a,b,y\ncontinuous,continuous,Yes No\nmeta,,class\n", measures),
        ["a", "b", "y"],
    ),
    "types of labels": (
        lines("a,b,y\nd,d,d\n,,class\n", lambda n: ",".join([answer(n)] * 3)),
        ["a", "b", "y"],
    ),
    "years under headings": (
        lines(
            "y,Sales,,Cost,\n,2019,2020,2019,2020\n",
            lambda n: f"{answer(n)},{n % 5},{n % 7},{n % 3},{n % 4}",
        ),
        ["y", "Sales - 2019", "Sales - 2020", "Cost - 2019", "Cost - 2020"],
    ),
    "merged headings": (
        sheet(
            [["Trial"], [], ["y", "Before", None, "After"], [None, "kg", "cm", "kg", "cm"]]
            + [[answer(n), n % 5, n % 7, n % 3, n % 4] for n in range(24)],
            ["A3:A4", "B3:C3", "D3:E3"],
        ),
        ["y", "Before - kg", "Before - cm", "After - kg", "After - cm"],
    ),
    "three levels": (
        sheet(
            [["y", "Eye"], [None, "Left", None, "Right"], [None, "near", "far", "near", "far"]]
            + [[answer(n), n % 5, n % 7, n % 3, n % 4] for n in range(24)],
            ["A1:A3", "B1:E1", "B2:C2", "D2:E2"],
        ),
        ["y"] + [f"Eye - {side} - {way}" for side in ("Left", "Right") for way in ("near", "far")],
    ),
    "row names": (
        lines('"a" "b" "y"\n', lambda n: f'"r{n}" ' + measures(n).replace(",", " ")),
        ["column 1", "a", "b", "y"],
    ),
    "row names and labels": (
        lines("a\ty\n", lambda n: f"r{n}\t{answer(n // 2)}\t{answer(n)}"),
        ["column 1", "a", "y"],
    ),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_header_gives_the_same_names_and_rows_in_training_and_scoring(kind):
    saved, names = HEADERS[kind]
    table = read_table(saved)
    assert (list(table.frame), len(table.frame)) == (names, 24)
    assert table.notes
    assert_frame_equal(read_table(saved, **table.options.model_dump()).frame, table.frame)
    (batch,) = read_batches(saved, roles=table.roles)
    assert (list(batch.frame), len(batch.frame)) == (names, 24)


def test_saved_model_scores_a_survey(tmp_path):
    saved, names = HEADERS["choices under a question"]
    frame = read_table(saved).frame
    bl.save(bl.NaiveBayes().fit(frame[names[1:3]], frame[names[3]]), tmp_path / "model.json")
    bl.load(tmp_path / "model.json").score_file(saved, tmp_path / "scored.csv")
    predicted = pd.read_csv(tmp_path / "scored.csv").filter(like="predict").iloc[:, 0]
    assert predicted.tolist() == [answer(n) for n in range(24)]


def test_one_case_under_a_joined_header_is_scored():
    saved, names = HEADERS["choices under a question"]
    one = b"".join(saved.splitlines(keepends=True)[:3])
    (batch,) = read_batches(one, roles=dict.fromkeys(names[1:], "category"))
    assert batch.frame["Again? - Response"].tolist() == ["Yes"]


@pytest.mark.parametrize("first", ["Ann,refused,", "Ann,,maybe", ",3,maybe"])
def test_an_odd_first_case_is_no_header(first):
    saved = lines(f"name,age,y\n{first}\n", lambda n: f"P{n},{n % 9},{answer(n)}")
    table = read_table(saved)
    assert (list(table.frame), len(table.frame)) == (["name", "age", "y"], 25)


@pytest.mark.parametrize("as_sheet", [False, True])
def test_chosen_rows(monkeypatch, as_sheet):
    monkeypatch.setattr(source, "BLOCK_BYTES", 256)
    rows = [["Title"], ["a", "b"], ["x", "y"]] + [[n, n % 2] for n in range(4, 1000)]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    saved = sheet(rows) if as_sheet else text.encode()
    frame = read_table(saved, header_row=2, header_rows=2, first_row=700, last_row=900).frame
    assert list(frame) == ["a - x", "b - y"]
    assert frame["a - x"].tolist() == list(range(700, 901))
    with pytest.raises(InputError, match="no rows"):
        read_table(saved, first_row=2000)


def test_chosen_rows_beat_the_guesses():
    saved = b"a,b\nkg,cm\n1,2\n3,4\n5,6\nTotal,12\n"
    assert len(read_table(saved).frame) == 3
    assert len(read_table(saved, first_row=2, last_row=6).frame) == 5
    assert len(read_table(saved, first_row=1, last_row=6).frame) == 6


@pytest.mark.parametrize(
    "options", [{"first_row": 5, "last_row": 4}, {"header_row": 3, "first_row": 3}]
)
def test_rows_out_of_order_are_refused(options):
    with pytest.raises(InputError, match="or more"):
        read_table(b"a\n1\n", **options)


def test_version_1_settings_keep_their_one_header_row():
    settings = bl.Settings.model_validate({"version": 1, "reading": {"header_row": 1}})
    assert settings.reading.header_rows == 1


@pytest.mark.parametrize("block_bytes", [256, 2**20])
def test_last_column_first_filled_far_down(monkeypatch, block_bytes):
    monkeypatch.setattr(source, "BLOCK_BYTES", block_bytes)
    saved = lines("a,b,,\n", lambda n: f"{n},{answer(n)},{'late' * (n == 900)},", 1000)
    frame = read_table(saved).frame
    assert list(frame) == ["a", "b", "column 3"]
    assert frame["column 3"].dropna().to_dict() == {900: "late"}


def test_footnotes_spread_over_cells():
    rows = [list("abcd")] + [[answer(n), n, n % 3, n % 5] for n in range(9)]
    notes = [[], ["Key"], [None, "by post"], [None, None, "see", "annex"], ["Source:", 2020]]
    assert len(read_table(sheet(rows + notes)).frame) == 9
    assert len(read_table(sheet([*rows, [], ["Yes", 4], ["No"]])).frame) == 11


def test_cells_merged_down_fill_only_their_rows():
    rows = [["site", "x"], ["north", 1], [None, 5], [None, 2], ["south", 7], [None, 3]]
    frame = read_table(sheet(rows, ["C2:C3", "C5:C6"], left=2)).frame
    assert frame["site"].astype(object).fillna("").tolist() == ["north"] * 2 + [""] + ["south"] * 2


@pytest.mark.parametrize("row", [0, 200])
def test_long_cell_of_many_lines(monkeypatch, row):
    monkeypatch.setattr(source, "BLOCK_BYTES", 2**16)
    cells = ["short"] * 300
    cells[row] = "word\n" * 40_000 + "end"
    saved = pd.DataFrame({"n": range(300), "text": cells}).to_csv(index=False).encode()
    assert read_table(saved, roles={"text": "text"}).frame["text"].tolist() == cells


def test_cell_over_the_limit_is_refused():
    cell = ("x" * 999 + "\n") * (records.MAX_CELL_CHARACTERS // 1000 + 1)
    with pytest.raises(InputError, match=r"line 3.*16,000,000"):
        read_table(f'n,text\n1,a\n2,"{cell}"\n'.encode())


def test_formulas_with_no_result_are_named():
    rows = [["x", "twice"]] + [[n, f"=B{n + 2}*2"] for n in range(5)]
    saved = sheet(rows, left=1)
    assert any("Formulas in “twice”" in note for note in read_table(saved).notes)
    calculated = rewritten(rewritten(saved, b"<v />", b"<v>1</v>"), b"<v></v>", b"<v>1</v>")
    assert not read_table(calculated).notes


def test_coloured_empty_cell_takes_no_room():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1, 5, 2])
        page.write_blank("XFD90000", None, book.add_format({"bg_color": "red"}))
    assert read_table(saved.getvalue()).frame["x"].tolist() == [1, 5, 2]


@pytest.mark.parametrize(
    "cell", [b'<c r="ZZ20000"', b"<c r='ZZ20000'", b'<c s="0" r="ZZ20000"', b'<c\nr="zz20000"']
)
def test_far_cell_is_refused_whatever_size_is_declared(cell):
    saved = rewritten(sheet([["x"], [1]]), b'<c r="A2"', cell)
    with pytest.raises(InputError, match=r"limit of 128 MB.*row 20,000, column 702"):
        read_table(saved)


def test_long_shared_string_in_many_cells_is_refused():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 7000)
    with pytest.raises(InputError, match=r"limit of .* MB.*long text"):
        read_table(saved.getvalue())


def test_gzip_is_measured_before_its_rows_are_kept(monkeypatch):
    for name, size in {"MAX_UNPACKED": 10**5, "_UNMEASURED": 2000, "BLOCK": 1000}.items():
        monkeypatch.setattr(source, f"{name}_BYTES", size)
    # The last member states a small size, as a wrapped one does.
    saved = gzip.compress(b"1,2\n" * 10**5) + gzip.compress(b"1,2\n")
    with source.open_file(saved, None, None) as file:
        file.read(1000)
        with pytest.raises(InputError, match="unpacks to more"):
            file.read(2000)
    assert len(read_table(gzip.compress(lines("a,b,y\n", measures, 5000))).frame) == 5000
