"""Counting the cells of a contingency table, from rows of codes."""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel

UNUSED = -1  # in place of a node, for an axis of a table that plays no part


def cross_counts(
    states: Ints, n_states: int, y: Ints, n_classes: int, weights: Floats | None = None
) -> Ints:
    """(states, classes). With `weights`, their sums."""
    cells = states * np.uint32(n_classes) + y
    if weights is not None:
        return np.bincount(cells, weights, n_states * n_classes).reshape(n_states, n_classes)
    counts = count_cells(cells.astype(np.uint32, copy=False), n_states * n_classes)
    return counts.reshape(n_states, n_classes).astype(np.int64)


@kernel()
def cell_numbers(codes: Ints, nodes: Ints, sizes: Ints) -> Ints:
    """Each row's place in the dense table over `nodes`, the last of which varies fastest."""
    numbers = np.zeros(codes.shape[1], np.uint32)
    for node in nodes:
        size, states = np.uint32(sizes[node]), codes[node]
        for row in range(0 if node == UNUSED else len(numbers)):
            numbers[row] = numbers[row] * size + states[row]
    return numbers


@kernel()
def count_cells(numbers: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int32)
    # In a small table a count would wait for the one before it, so four tables take turns.
    n_shared = len(numbers) // 4 if 16 * size < len(numbers) else 0
    if n_shared:
        turns = np.zeros((4, size), np.int32)
        for at in range(n_shared):
            for turn in range(4):
                turns[turn, numbers[4 * at + turn]] += 1
        for cell in range(size):
            counts[cell] = turns[0, cell] + turns[1, cell] + turns[2, cell] + turns[3, cell]
    for number in numbers[4 * n_shared :]:
        counts[number] += 1
    return counts


@kernel(light=True)
def row_cells(codes: Ints, nodes: Ints, rows: Ints) -> Ints:
    """(nodes, rows): the states of some rows."""
    cells = np.zeros((len(nodes), len(rows)), np.uint16)
    for axis, node in enumerate(nodes):
        for at in range(0 if node == UNUSED else len(rows)):
            cells[axis, at] = codes[node, np.uint64(rows[at])]
    return cells


@kernel()
def merged_cells(codes: Ints, nodes: Ints, sizes: Ints, n_cells: int) -> tuple[Ints, Ints]:
    """The cells of a small table that occur, and their counts: far quicker than sorting rows."""
    counts = count_cells(cell_numbers(codes, nodes, sizes), n_cells)
    found = 0
    for count in counts:
        found += count > 0
    cells, found = np.zeros((len(nodes), found), np.uint16), 0
    for number in range(n_cells):
        if counts[number]:
            counts[found], rest = counts[number], number
            for axis in range(len(nodes) - 1, -1, -1):
                if nodes[axis] != UNUSED:
                    rest, cells[axis, found] = divmod(rest, sizes[nodes[axis]])
            found += 1
    return cells, counts[:found]
