"""The exported workbook, recalculated by LibreOffice, gives the library's answer or none."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bayeslens as bl
from bayeslens.formats.export import exported

pytestmark = pytest.mark.filterwarnings("ignore::bayeslens.InputWarning")


def opened(model, data_only=False, **scale):
    return openpyxl.load_workbook(io.BytesIO(exported(model, "xlsx", **scale)), data_only=data_only)


def put(cell, value):
    cell.value = None if pd.isna(value) else value
    if isinstance(value, str):
        cell.data_type = "s"


def paste(book, frame):
    sheet = book["Score rows"]
    first = next(cell.column for cell in sheet[1] if str(cell.value).startswith("Paste"))
    sheet.delete_rows(len(frame) + 2, sheet.max_row)  # the spare formulas only take time
    for row, values in enumerate([list(frame), *frame.astype(object).to_numpy()], 1):
        for at, value in enumerate(values, first):
            put(sheet.cell(row, at), value)


def choices(book):
    rows = book["Calculator"].iter_rows(min_row=10, max_col=2)
    return {name.value: cell for name, cell in rows}


def calculated(book, count):
    predicted, *proba = (cell.value for cell in book["Calculator"][6][: count + 1])
    return predicted, proba


@pytest.mark.parametrize(
    ("classes", "model"),
    [
        (("=bad", "it's ok"), bl.NaiveBayes(balance="priors")),
        (("bad", "good"), bl.Scorecard(costs={"bad": {"good": 3}})),
        (("a*", "ab", ">1"), bl.NaiveBayes(costs={"a*": {"ab": 5}})),
    ],
)
def test_pasted_rows_and_the_calculator(awkward, recalculate, classes, model):
    X, y, columns, new = awkward(classes)
    model, count = model.set_params(columns=columns).fit(X, y), len(classes)
    assert "contact (Café)" in model.graph_ or isinstance(model, bl.Scorecard)
    new = new.head(70).astype(object)
    new.loc[30:33, "case_number"] = ["10", " 9.5 ", "-2", "NA"]
    new.loc[34:35, "code"] = ["30", "2.0"]
    new.loc[36, "flag"] = "yes"
    unsure = {40: ("top", "$5"), 41: ("job", "chef\xa0"), 42: ("code", "02")}
    used = set(model.graph_.successors("class"))
    unsure = {row: pair for row, pair in unsure.items() if pair[0] in used}
    for row, (name, text) in unsure.items():
        new.loc[row, name] = text
    book = opened(model, base_score=600, points_to_double=50)
    paste(book, new.assign(extra=1).iloc[:, ::-1].rename(columns={"case_number": "Case Number"}))
    case = {X.columns[0]: "a?", "job": "(blank)", "case_number": "≥ 10 to 14", "code": "30"}
    case = {name: value for name, value in case.items() if name in used}
    for name, cell in choices(book).items():
        put(cell, case.get(name, "(not known)" if name == "top" else None))
    done = openpyxl.load_workbook(recalculate(book), data_only=True)

    header, *rows = done["Score rows"].iter_rows(values_only=True)
    assert header[: count + 1] == ("predicted", *(f"P({label})" for label in model.classes_))
    notes = {at: row[header.index("note")] for at, row in enumerate(rows) if not row[0]}
    assert notes == {at: f"Cannot find or read {name}" for at, (name, _) in unsure.items()}
    rows, new = [row for row in rows if row[0]], new.drop(index=list(unsure))
    assert [row[0] for row in rows] == model.predict(new).tolist()
    proba = [row[1 : count + 1] for row in rows]
    np.testing.assert_allclose(proba, model.predict_proba(new), rtol=0, atol=1e-9)
    np.testing.assert_allclose(calculated(done, count)[1], model.what_if(case), rtol=0, atol=1e-9)


def test_an_absent_column_gives_no_score(recalculate):
    X = pd.DataFrame({"a": list("xxyy") * 5, "A": list("xyyy") * 5})
    paste(book := opened(bl.NaiveBayes().fit(X, list("pqqq") * 5)), X[["A"]].head(1))
    row = [
        cell.value
        for cell in openpyxl.load_workbook(recalculate(book), data_only=True)["Score rows"][2]
    ]
    assert not any(row[:4])
    assert "Cannot find or read a" in row


def test_results_are_stored_and_follow_the_scale():
    # Odds of "go": 3 to 2 before, and times (2/3) / (1/2) in the sun, which makes 2 to 1.
    X = pd.DataFrame({"sky": ["sun", "sun", "rain", "sun", "rain"]})
    model = bl.NaiveBayes(smoothing=0).fit(X, ["go", "go", "go", "stay", "stay"])
    book = opened(model, data_only=True, positive="go", base_score=100, points_to_double=10)
    assert choices(book)["sky"].value == "sun"
    assert calculated(book, 2) == ("go", pytest.approx([2 / 3, 1 / 3]))
    assert book["Calculator"]["D6"].value == pytest.approx(110)
    assert len(book["Calculator"].data_validations.dataValidation) == 1


def test_a_scorecard_keeps_its_own_scale():
    X = pd.DataFrame({"sky": ["sun", "sun", "rain", "sun", "rain"] * 40})
    model = bl.Scorecard(positive="go", base_score=300, points_to_double=40)
    model.fit(X, ["go", "go", "stay", "stay", "stay"] * 40)
    go, stay = model.what_if({"sky": "sun"})
    score = opened(model, data_only=True)["Calculator"]["D6"].value
    assert score == pytest.approx(300 + 40 * np.log2(go / stay))


def test_what_points_cannot_say_is_refused():
    X, y = pd.DataFrame({"a": list("xxyy") * 5, "b": list("xyyy") * 5}), list("pqqq") * 5
    for model, cause in [(bl.TAN(), "arcs"), (bl.NaiveBayes(smoothing=0), "smoothing")]:
        with pytest.raises(bl.InputError, match=cause):
            exported(model.fit(X, y), "xlsx")


def test_a_workbook_that_the_user_has_saved_is_not_replaced(tmp_path):
    model = bl.NaiveBayes().fit(pd.DataFrame({"sky": list("aabb")}), list("ppqq"))
    opened(model).save(path := tmp_path / "model.xlsx")
    with pytest.raises(bl.InputError, match="force"):
        bl.export(model, path)


def test_auto_gives_no_answer_where_it_would_infer_a_column(recalculate):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice(["low", "high"], (600, 2)), columns=["a", "b"])
    model = bl.AutoBayes().fit(X, (X == "high").sum(axis=1) + random.normal(size=600) > 1)
    new, book = pd.DataFrame({"a": ["low", "new", None], "b": "high"}), opened(model)
    paste(book, new)
    put(choices(book)["a"], None)
    done = openpyxl.load_workbook(recalculate(book), data_only=True)
    first, *others = done["Score rows"].iter_rows(min_row=2, values_only=True)
    assert first[1:3] == pytest.approx(model.predict_proba(new)[0], abs=1e-9)
    assert [(row[0] or None, "Cannot find or read a" in row) for row in others] == [
        (None, True)
    ] * 2
    assert calculated(done, 2)[0] == "#N/A"
