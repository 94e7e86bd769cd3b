"""Counts for a discrete family, kept only for the parent contexts that occur.

The tree branches on each parent in turn, so a node at depth d is a context of the first d
parents. Every node holds its counts by state and class, which is what backing off needs.
Nodes are numbered level by level, and a node's children and entries are sorted runs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..arrays import Floats, Ints
from ..encoding.variables import UNKNOWN

NOT_KNOWN = -1.0  # in place of a total, from the first parent that is not known


class CountTree(NamedTuple):
    first_child: Ints  # (nodes + 1,)
    branch: Ints  # (nodes,) the parent's state that leads to each node
    first_entry: Ints  # (nodes + 1,)
    keys: Ints  # state * classes + class; one state past the last holds the class totals
    counts: Ints


def grow_tree(cells: Ints, sizes: Ints, weights: Ints) -> CountTree:
    """`cells` is (parents + 2, rows): each parent's state, then the node's own, then the class."""
    return CountTree(*_grow(cells, sizes, weights))


def tree_cells(tree: CountTree, sizes: Ints) -> tuple[Ints, Ints]:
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


@njit(cache=True, nogil=True)
def cell_numbers(codes: Ints, nodes: Ints, sizes: Ints) -> Ints:
    """Each row's place in the dense table over `nodes`, the last of which varies fastest."""
    numbers = np.zeros(codes.shape[1], np.uint32)
    for node in nodes:
        size, states = np.uint32(sizes[node]), codes[node]
        for row in range(len(numbers)):
            numbers[row] = numbers[row] * size + states[row]
    return numbers


@njit(cache=True, nogil=True)
def count_cells(numbers: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int32)
    for number in numbers:
        counts[number] += 1
    return counts


@njit(cache=True, nogil=True, inline="always")
def _sort_touched(touched: Ints, n_touched: int, tally: Ints, size: int) -> None:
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


@njit(cache=True, nogil=True)
def _grow(cells: Ints, sizes: Ints, weights: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    depth, n_rows = len(sizes) - 2, cells.shape[1]
    states, classes, n_classes = cells[depth], cells[depth + 1], sizes[depth + 1]
    totals_key = sizes[depth] * n_classes
    most_nodes, most_entries, contexts, widest = 0, 0, 1, totals_key + n_classes
    for level in range(depth + 1):
        most_nodes += contexts
        most_entries += min(2 * n_rows, contexts * (totals_key + n_classes))
        contexts = min(n_rows, contexts * sizes[level])
        widest = max(widest, sizes[level])
    first_child, first_entry = (
        np.empty(most_nodes + 1, np.int32),
        np.empty(most_nodes + 1, np.int32),
    )
    branch, starts, stops = np.empty((3, most_nodes), np.int32)
    keys, counts = np.empty(most_entries, np.int32), np.empty(most_entries, np.int32)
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
                found += tally[key] == 0
                tally[key] += weights[row]
                key = totals_key + classes[row]
                touched[found] = key
                found += tally[key] == 0
                tally[key] += weights[row]
            _sort_touched(touched, found, tally, totals_key + n_classes)
            for at in range(found):
                keys[n_entries], counts[n_entries] = touched[at], tally[touched[at]]
                tally[touched[at]] = 0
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
            _sort_touched(touched, found, tally, sizes[level])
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


@njit(cache=True, nogil=True, inline="always")
def _first_at_least(values: Ints, start: int, stop: int, wanted: int) -> int:
    span = stop - start
    while span > 1:
        half = span >> 1
        start += half * (values[start + half - 1] < wanted)
        span -= half
    return start + int(values[start] < wanted)


@njit(cache=True, nogil=True, inline="always")
def _descend(first_child: Ints, branch: Ints, node: int, state: int) -> int:
    """The child for this state of the next parent, or -1 if that context never occurred."""
    start, stop = first_child[node], first_child[node + 1]
    if start + state < stop and branch[start + state] == state:
        return int(start + state)
    child: int = _first_at_least(branch, start, stop, state)
    return child if child < stop and branch[child] == state else -1


@njit(cache=True, nogil=True)
def distinct_rows(
    first_child: Ints, branch: Ints, codes: Ints, parents: Ints, states: Ints, size: int
) -> tuple[Ints, Ints]:
    """One row for each different reading of the tree, and which of them each row is like."""
    depth = len(parents)
    slots = 2
    while slots < min(2 * len(states), len(branch) * (depth + 1) * (size + 1)):
        slots *= 2
    # A collision only means that the same reading is taken twice.
    slot_key, slot_place = np.full(slots, -1, np.int64), np.empty(slots, np.uint32)
    examples, like = np.empty(len(states), np.int64), np.empty(len(states), np.uint32)
    found = 0
    for row in range(len(states)):
        node, known, seen = 0, 0, True
        while known < depth and codes[parents[known], row] != UNKNOWN:
            if seen:
                child = _descend(first_child, branch, node, codes[parents[known], row])
                seen = child >= 0
                node = child if seen else node
            known += 1
        key = (node * (depth + 1) + known) * (size + 1) + min(states[row], size)
        slot = np.uint64(key & (slots - 1))
        if slot_key[slot] != key:
            slot_key[slot], slot_place[slot], examples[found] = key, found, row
            found += 1
        like[row] = slot_place[slot]
    return examples[:found], like


@njit(cache=True, nogil=True)
def read_counts(
    first_child: Ints,
    branch: Ints,
    first_entry: Ints,
    keys: Ints,
    counts: Ints,
    codes: Ints,
    parents: Ints,
    states: Ints,
    rows: Ints,
    size: int,
    n_classes: int,
) -> tuple[Floats, Floats]:
    """For each level, row and class: the count of the row's state, and of its context."""
    hits = np.zeros((len(parents) + 1, len(rows), n_classes), np.float32)
    totals = np.zeros((len(parents) + 1, len(rows), n_classes), np.float32)
    totals_key = size * n_classes
    for at, row in enumerate(rows):
        node, known, lowest = 0, states[row] != UNKNOWN, states[row] * n_classes
        for level in range(len(parents) + 1):
            if level:
                state = codes[parents[level - 1], row]
                known = known and state != UNKNOWN
                if known and node >= 0:
                    node = _descend(first_child, branch, node, state)
            if not known:
                for label in range(n_classes):
                    totals[level, at, label] = NOT_KNOWN
            elif node >= 0:
                start, stop = first_entry[node], first_entry[node + 1]
                while keys[stop - 1] >= totals_key:
                    stop -= 1
                    totals[level, at, keys[stop] - totals_key] = counts[stop]
                entry = _first_at_least(keys, start, stop, lowest)
                while keys[entry] < lowest + n_classes:
                    hits[level, at, keys[entry] - lowest] = counts[entry]
                    entry += 1
    return hits, totals
