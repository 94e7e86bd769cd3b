"""A log likelihood as the columns of each row become known, one at a time.

It is a sum of terms that each read a few columns, so a step changes only those that read its own.
`turns` is (columns, rows), or (columns, 1) if all rows agree: the step, counted from 1, at which
each cell becomes known. Results are (columns + 1, rows, ...), and begin with nothing known.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Cases
from ..data.encoded import Encoded
from ..data.variables import UNKNOWN
from .family import Likelihood

# Rows are taken in blocks of about this many cells, which bounds the memory.
BLOCK_CELLS = 1 << 22


class Term(NamedTuple):
    add: Likelihood
    parents: Sequence[int]  # the nodes that it can do without
    node: int | None = None  # without which it is 0


def terms_by_step(terms: Iterable[Term], encoded: Encoded, turns: Ints) -> Floats:
    """Each term is read again only when one of its columns has its turn."""
    changes = np.zeros((len(turns) + 1, encoded.n_rows, encoded.n_classes))
    shown = replace(encoded, codes=encoded.codes.copy(), values=dict(encoded.values))
    is_shared, rows = turns.shape[1] == 1, np.arange(encoded.n_rows)
    for add, parents, node in terms:
        members = [*parents] if node is None else [*parents, node]
        steps = _steps(turns, members, node)
        before = None
        for at, step in enumerate(steps, 1):
            if at < len(steps):
                _show(shown, encoded, members, turns, step)
            term = np.zeros(changes.shape[1:])
            add(shown if at < len(steps) else encoded, term)
            # A class that is ruled out stays so, and the difference of infinities is no number.
            change = term if before is None else np.where(term == before, 0.0, term - before)
            changes[step if is_shared else (step, rows)] += change
            before = term
    return _accumulated(changes)


def _steps(turns: Ints, members: list[int], node: int | None) -> list[Any]:
    """At which a term changes, in order: each a number, or one for each row."""
    own = turns[members] if node is None else np.maximum(turns[members], turns[node])
    return sorted(set(own[:, 0].tolist())) if turns.shape[1] == 1 else list(np.sort(own, axis=0))


def _show(shown: Encoded, whole: Encoded, members: list[int], turns: Ints, step: Ints) -> None:
    for member in members:
        if whole.sizes[member]:
            shown.codes[member] = np.where(turns[member] > step, UNKNOWN, whole.codes[member])
        else:
            shown.values[member] = np.where(turns[member] > step, np.nan, whole.values[member])


def shown_until(encoded: Encoded, turns: Ints, steps: Ints | int) -> Encoded:
    """Each row as it is at its step. `turns` has one for each column."""
    waiting = np.broadcast_to(turns[:, None] > steps, (len(turns), encoded.n_rows))
    codes = encoded.codes.copy()
    codes[:-1][waiting & (encoded.sizes[:-1, None] > 0)] = UNKNOWN
    values = {
        node: np.where(waiting[node], np.nan, cells)
        if isinstance(cells, np.ndarray)
        else cells.multiply(~waiting[node, :, None]).tocsr()
        for node, cells in encoded.values.items()
    }
    return replace(encoded, codes=codes, values=values)


def asked_by_step(score: Callable[[Cases], Floats], cases: Cases, turns: Ints) -> Floats:
    """Each row is scored anew at each step."""
    n_steps = len(turns) + 1
    turns = np.broadcast_to(turns, (len(turns), cases.n_rows))
    block, parts = max(1, BLOCK_CELLS // n_steps**2), []
    for start in range(0, cases.n_rows, block):
        rows = np.arange(start, min(start + block, cases.n_rows))
        # Step by step, so that neighbouring rows have the same columns unknown.
        hidden = turns[:, None, rows] > np.arange(n_steps)[:, None]
        asked = cases.take(np.tile(rows, n_steps)).hide(hidden.reshape(n_steps - 1, -1))
        parts.append(score(asked).reshape(n_steps, len(rows), -1))
    return np.concatenate(parts, axis=1)


def sum_by_step(amounts: Floats, turns: Ints) -> Floats:
    """The sum of `amounts`, (columns, rows), over the cells that have had their turn."""
    changes = np.zeros((len(turns) + 1, amounts.shape[1]))
    np.put_along_axis(changes, turns, amounts, axis=0)
    return _accumulated(changes)


def _accumulated(changes: Floats) -> Floats:
    """In place. Along a first axis, this is several times as fast as `cumsum`."""
    for step in range(1, len(changes)):
        changes[step] += changes[step - 1]
    return changes
