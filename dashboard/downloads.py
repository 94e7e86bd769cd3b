"""CSV files in which no cell runs as a formula."""

import re

import pandas as pd

# Numbers and lone signs are harmless.
_FORMULA = re.compile(r"(?![-+]?[\d.,]*(?:\d[eE][-+]?\d+)?%?\Z)\s*[-+=@].", re.DOTALL)


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell))


def _flat(frame: pd.DataFrame, index: bool) -> pd.DataFrame:
    return frame.reset_index(allow_duplicates=True) if index else frame


def formula_cells(frame: pd.DataFrame, index: bool = False) -> int:
    """How many cells, headings included, `safe_csv` changes."""
    frame = _flat(frame, index)
    tallies = [column.value_counts() for _, column in frame.items() if column.dtype.kind == "O"]
    cells = sum(count for tally in tallies for cell, count in tally.items() if _is_formula(cell))
    return int(cells) + sum(map(_is_formula, frame.columns))


def safe_csv(frame: pd.DataFrame, index: bool = False) -> bytes:
    def guarded(cell: object) -> object:
        return f"'{cell}" if _is_formula(cell) else cell

    frame = _flat(frame, index).rename(columns=guarded)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            frame.isetitem(position, frame.iloc[:, position].map(guarded))
    # The mark at the start tells Excel that this is UTF-8.
    return str(frame.to_csv(index=False)).encode("utf-8-sig")
