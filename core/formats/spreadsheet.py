"""CSV that a spreadsheet opens without running any cell as a formula."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..reading.cells import first_bytes, mask
from ..reading.wording import counted

_SPACE = r"[\s\pZ\x0b\x1c-\x1f\x85]*"
_FORMULA_START = rf"^{_SPACE}[=+\-@]"
_HARMLESS = rf"^{_SPACE}(?:[=+\-@]|[+\-][$€£]?[.,]?\d[\d.,' ]*(?:[eE][+\-]?\d+)?[%$€£]?){_SPACE}$"
_PLAIN_BYTES = np.array([bytes([code]).isalnum() for code in range(256)])


def defuse(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The table with ' before each cell or name that would run as a formula, and their number.

    Those start with =, +, - or @, and are neither a number nor a lone sign.
    """
    names, changed = _defused(pd.Series(frame.columns.to_flat_index()))
    safe = frame.copy(deep=False)
    for position, (_, cells) in enumerate(frame.items()):
        defused, count = _defused(cells)
        if count:
            safe.isetitem(position, defused.array)
            changed += count
    return safe.set_axis(names.tolist(), axis=1), changed


def to_csv(frame: pd.DataFrame) -> tuple[bytes, int]:
    """The table, without its index, as safe CSV, and how many cells were changed for that."""
    safe, changed = defuse(frame)
    # With both line ends in the terminator, a cell that holds either is quoted.
    text: str = safe.to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig"), changed  # Excel needs the mark


def defused_note(changed: int) -> str:
    return (
        f"An apostrophe was put before {counted(changed, 'cell')} that a spreadsheet would run "
        "as a formula."
    )


def _defused(cells: pd.Series) -> tuple[pd.Series, int]:
    if cells.dtype.kind in "iufbMm" or cells.empty:
        return cells, 0
    text = cells.astype("str")
    # Given to Arrow directly, since pandas would run these patterns in Python, a cell at a time.
    held = pa.array(text, pa.large_string())
    held = held.combine_chunks() if isinstance(held, pa.ChunkedArray) else held
    live = ~_PLAIN_BYTES[first_bytes(held)[0]]
    if not live.any():
        return cells, 0
    live[live] = mask(pc.match_substring_regex(held.filter(live), _FORMULA_START))
    live[live] = ~mask(pc.match_substring_regex(held.filter(live), _HARMLESS))
    count = int(np.count_nonzero(live))
    return (text.mask(live, "'" + text) if count else cells), count
