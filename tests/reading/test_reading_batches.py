import gzip

import pandas as pd
import pytest

from bayeslens.reading import read_batches, source


def test_one_row_takes_the_given_types_and_keeps_its_cells():
    roles = {"code": "category", "income": "number", "day": "date", "absent": "number"}
    (batch,) = read_batches(b'extra,Code,income,day\n 007,10,"$1,200",\n', roles=roles)
    assert batch.cells.to_dict("records") == [
        {"extra": " 007", "Code": "10", "income": "$1,200", "day": ""}
    ]
    assert batch.frame.iloc[0].tolist() == ["10", 1200, pd.NaT]
    assert batch.progress == 1


def test_expected_names_settle_the_header():
    (batch,) = read_batches(b"7,1\n5,6\n", roles={"7": "number"})
    assert batch.frame["7"].tolist() == [5]
    (batch,) = read_batches(b"red,small\n", roles={"column 1": "category"})
    assert batch.frame["column 1"].tolist() == ["red"]


def test_a_case_with_nothing_known_keeps_its_row():
    (batch,) = read_batches(b"a,b\n1,x\n,\n2,y\n", roles={"a": "number"})
    assert batch.cells["a"].tolist() == ["1", "", "2"]


def test_a_last_message_is_no_footnote():
    text = b"message,spam\n" + b"see you at the station,\n" * 3 + b"Urgent: call now,\n"
    (batch,) = read_batches(text, roles={"message": "text"})
    assert len(batch.frame) == 4


def test_known_labels_settle_spelling():
    known = {"region": ["NA", "EU"], "code": [1, "02"]}
    roles = dict.fromkeys(known, "category")
    (batch,) = read_batches(b"region,code\nNA,1.0\neu,2\n", roles=roles, labels=known)
    assert batch.frame.to_dict("list") == {"region": ["NA", "EU"], "code": ["1", "02"]}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_late_rows_settle_early_batches(monkeypatch, pack):
    monkeypatch.setattr(source, "BLOCK_BYTES", 2**14)
    text = "x\tday\tok\n" + "1,250\t03/04/2020\tYes\n" * 6000 + "2,5\t04/25/2020\tyes\n" * 3000
    roles = {"x": "number", "day": "date", "ok": "category"}
    batches = list(read_batches(pack(text.encode()), roles=roles))
    frame = pd.concat(batch.frame for batch in batches)
    assert len(batches) > 3
    assert frame.index.tolist() == list(range(9000))
    assert frame["x"].tolist() == [1.25] * 6000 + [2.5] * 3000
    assert frame["day"][0] == pd.Timestamp(2020, 3, 4)
    assert set(frame["ok"]) == {"Yes"}
    progress = [batch.progress for batch in batches]
    assert progress == sorted(progress)
    assert progress[0] < progress[-1] == 1
