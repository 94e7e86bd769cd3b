import numpy as np
import pandas as pd
import pytest

from bayeslens import read_table
from bayeslens.reading import guess_class, guess_role

random = np.random.default_rng(0)
WORDS = [
    "please",
    "call",
    "me",
    "when",
    "you",
    "get",
    "home",
    "and",
    "bring",
    "the",
    "free",
    "prize",
    "now",
]

COLUMNS = {
    "row": ("identifier", np.arange(1, 61)),
    "shuffled": ("identifier", random.permutation(5000) + 1000),
    "customerID": ("identifier", random.integers(10**6, 10**7, 300)),
    "passenger": ("identifier", [f"Smith, Mr. John Henry {n}" for n in range(100)]),
    "ticket": ("identifier", [f"PC {n}" for n in random.integers(0, 10**6, 5000)]),
    "x": ("number", np.arange(20, 41)),
    "tiny": ("number", np.arange(1, 11)),
    "weight": ("number", random.normal(size=300)),
    "salary": ("number", random.choice(90_000, 300, replace=False)),
    "number of children": ("number", random.integers(0, 6, 300)),
    "flag or blank": ("number", [1.0, np.nan] * 20),
    "tiny labels": ("category", list("abcdefgh")),
    "town": ("category", [f"T{n}" for n in random.integers(0, 3000, 30_000)]),
    "answer": ("category", ["Neither agree nor disagree", "Agree", "Do not agree at all"] * 30),
    "tick or blank": ("category", ["x", None] * 20),
    "said": ("text", [" ".join(random.choice(WORDS, 7)) for _ in range(100)]),
    "message": ("text", ["win cash now", "see you soon", "call me", "free prize"] * 20),
    "day": ("date", pd.date_range("2020-01-01", periods=50).astype(str)),
    "same": ("constant", ["a"] * 30),
    "seven": ("constant", [7] * 30),
    "nothing": ("constant", [None] * 30),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_same_role_in_a_frame_a_file_and_a_fold(name):
    role, values = COLUMNS[name]
    frame = pd.DataFrame({name: values, "other": random.normal(size=len(values))})
    table = read_table(frame.to_csv(index=False).encode())
    assert table.roles[name] == role
    for column in (frame[name], frame[name].astype(object), table.frame[name]):
        assert guess_role(column) == role
        assert guess_role(column.sample(frac=0.8, random_state=1)) == role


@pytest.mark.parametrize(
    ("role", "column"),
    [
        ("category", pd.Series(["10", "20", "30"] * 20)),
        ("number", pd.Series([" ", "NA", *(f"{n * 1.5}" for n in range(50))])),
        ("category", pd.Series([1, "a", 2.5, None, (1, 2)])),
        ("category", pd.Series([True, False])),
        ("category", pd.Series([True, None], dtype="boolean")),
        ("number", pd.Series([1, None, 3], dtype="Int64")),
        ("constant", pd.Series(pd.Categorical(["a", "a"], categories=["a", "b"]))),
        ("category", pd.Series(["a"] * 50_000 + ["b"])),
        ("number", pd.Series([0] * 50_000 + [1])),
    ],
)
def test_columns_of_a_users_frame(role, column):
    assert guess_role(column) == role


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Survived,fare,port", "Survived"),
        ("target,fare,port", "target"),
        ("smoker,fare,port", "port"),
        ("smoker,risk score,port", "port"),
    ],
)
def test_class_by_name_values_and_place(header, expected):
    rows = [f"{n % 2},{n * 1.37:.2f},{'SCQ'[n % 3]}" for n in range(40)]
    assert guess_class(read_table("\n".join([header, *rows]).encode())) == expected


def test_class_is_not_a_trailing_measurement_or_identifier():
    rows = [f"{'ab'[n % 2]},{n * 1.37:.2f},{n}" for n in range(40)]
    assert guess_class(read_table("\n".join(["kind,size,id", *rows]).encode())) == "kind"
