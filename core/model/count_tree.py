"""Counts for a discrete family, kept only for the parent contexts that occur.

The tree branches on each parent in turn, so a node at depth d is a context of the first d
parents. Every node holds its counts by state and class, which is what backing off needs.
A row whose parent is not known takes a branch one past that parent's states, which nothing reads.
Nodes are numbered level by level, and a node's children and entries are sorted runs.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel


class CountTree(NamedTuple):
    first_child: Ints  # (nodes + 1,)
    branch: Ints  # (nodes,) the parent's state that leads to each node
    first_entry: Ints  # (nodes + 1,)
    keys: Ints  # state * classes + class; one state past the last holds the class totals
    counts: Floats


def grow_tree(cells: Ints, sizes: Ints, weights: Ints | Floats) -> CountTree:
    """`cells` is (parents + 2, rows): each parent's state, then the node's own, then the class.
    `weights` are above 0."""
    cells = np.ascontiguousarray(cells)
    return CountTree(*_grow(cells, sizes, np.ascontiguousarray(weights, np.float64)))


def tree_cells(tree: CountTree, sizes: Ints) -> tuple[Ints, Floats]:
    """The distinct cells and their counts, from which `grow_tree` gives the same tree again."""
    nodes = np.arange(len(tree.branch))
    children = np.diff(tree.first_child)
    above = np.append(0, np.repeat(nodes, children))
    node = np.repeat(nodes, np.diff(tree.first_entry))
    deepest = (children[node] == 0) & (tree.keys < sizes[-2] * sizes[-1])
    node = node[deepest]
    cells = np.empty((len(sizes), len(node)), np.uint16)
    cells[-2], cells[-1] = np.divmod(tree.keys[deepest], sizes[-1])
    for depth in reversed(range(len(sizes) - 2)):
        cells[depth], node = tree.branch[node], above[node]
    return cells, tree.counts[deepest]


@kernel(light=True, inline="always")
def _sort_touched(touched: Ints, n_touched: int, tally: Ints | Floats, size: int) -> None:
    if n_touched * n_touched > 4 * size:
        found = 0
        for key in range(size):
            touched[found] = key
            found += tally[key] > 0
        return
    for done in range(1, n_touched):
        key, at = touched[done], done
        while at and touched[at - 1] > key:
            touched[at] = touched[at - 1]
            at -= 1
        touched[at] = key


@kernel(light=True)
def _grow(cells: Ints, sizes: Ints, weights: Floats) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    depth, n_rows = len(sizes) - 2, cells.shape[1]
    states, classes, n_classes = cells[depth], cells[depth + 1], sizes[depth + 1]
    totals_key = sizes[depth] * n_classes
    most_nodes, most_entries, contexts, widest = 0, 0, 1, totals_key + n_classes
    for level in range(depth + 1):
        most_nodes += contexts
        most_entries += min(2 * n_rows, contexts * (totals_key + n_classes))
        contexts = min(n_rows, contexts * (sizes[level] + 1))
        widest = max(widest, sizes[level] + 1)
    first_child = np.empty(most_nodes + 1, np.int32)
    first_entry = np.empty(most_nodes + 1, np.int32)
    branch, starts, stops = np.empty((3, most_nodes), np.int32)
    keys, counts = np.empty(most_entries, np.int32), np.empty(most_entries)
    sums = np.zeros(widest)
    tally, touched = np.zeros(widest, np.int32), np.empty(widest + 1, np.uint32)
    order, next_order = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    for row in range(n_rows):
        order[row] = row

    branch[0], starts[0], stops[0] = 0, 0, n_rows
    level_start, n_nodes, n_entries = 0, 1, 0
    for level in range(depth + 1):
        level_stop, parent = n_nodes, cells[level]
        for node in range(level_start, level_stop):
            first_child[node], first_entry[node] = n_nodes, n_entries
            start, stop = starts[node], stops[node]
            found = 0
            for at in range(start, stop):
                row = order[at]
                key = states[row] * n_classes + classes[row]
                touched[found] = key
                found += sums[key] == 0
                sums[key] += weights[row]
                key = totals_key + classes[row]
                touched[found] = key
                found += sums[key] == 0
                sums[key] += weights[row]
            _sort_touched(touched, found, sums, totals_key + n_classes)
            for at in range(found):
                keys[n_entries], counts[n_entries] = touched[at], sums[touched[at]]
                sums[touched[at]] = 0
                n_entries += 1
            if level == depth:
                continue

            # A counting sort by the next parent gives the rows of each child.
            found = 0
            for at in range(start, stop):
                state = parent[order[at]]
                touched[found] = state
                found += tally[state] == 0
                tally[state] += 1
            _sort_touched(touched, found, tally, sizes[level] + 1)
            place = start
            for at in range(found):
                state = touched[at]
                branch[n_nodes], starts[n_nodes] = state, place
                place += tally[state]
                stops[n_nodes], tally[state] = place, starts[n_nodes]
                n_nodes += 1
            for at in range(start, stop):
                state = parent[order[at]]
                next_order[tally[state]] = order[at]
                tally[state] += 1
            for at in range(found):
                tally[touched[at]] = 0
        level_start = level_stop
        order, next_order = next_order, order
    first_child[n_nodes], first_entry[n_nodes] = n_nodes, n_entries
    return (
        first_child[: n_nodes + 1].copy(),
        branch[:n_nodes].copy(),
        first_entry[: n_nodes + 1].copy(),
        keys[:n_entries].copy(),
        counts[:n_entries].copy(),
    )
