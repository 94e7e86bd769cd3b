"""Values that settle another column, as "no internet" settles "online security"."""

import math

import numpy as np

from ..arrays import Flags, Ints
from ..data.cells import count_cells
from ..data.encoded import Encoded
from ..data.variables import Categories
from ..kernels import kernel

Implication = tuple[int, int, int]  # a node, its state, and the node that then has one value

MIN_ROWS = 10
MAX_CHANCE = 1e-9  # that so many rows would agree, were the columns independent
MAX_COLUMNS, MAX_IMPLICATIONS = 300, 10_000


def find_implications(encoded: Encoded) -> tuple[Implication, ...]:
    nodes = np.flatnonzero(encoded.sizes[:-1])[:MAX_COLUMNS]
    # A number has more to tell than its bin.
    labelled = np.array([isinstance(encoded.variables[node], Categories) for node in nodes], bool)
    if not labelled.any():
        return ()
    codes, sizes = encoded.codes[nodes], encoded.sizes[nodes]
    counts = np.zeros((len(nodes), sizes.max() + 1), np.int64)
    for at, size in enumerate(sizes.tolist()):
        states = np.minimum(codes[at], size, dtype=np.uint32)
        counts[at, :size] = count_cells(states, size + 1)[:size]
    found = np.empty((MAX_IMPLICATIONS, 3), np.int64)
    found = found[: _search(codes, sizes, counts, labelled, found)]
    return tuple((int(nodes[at]), state, int(nodes[other])) for at, state, other in found.tolist())


@kernel()
def _search(codes: Ints, sizes: Ints, counts: Ints, labelled: Flags, found: Ints) -> int:
    n_found, n_rows = 0, codes.shape[1]
    seen, unseen, varies = np.empty(counts.shape[1], np.int64), -1, -2
    for node in range(len(codes)):
        for other in range(len(codes)):
            if other == node or not labelled[other]:
                continue
            left = 0
            for state in range(sizes[node]):
                seen[state] = unseen if counts[node, state] >= MIN_ROWS else varies
                left += seen[state] == unseen
            for row in range(n_rows):
                state, value = codes[node, row], min(codes[other, row], sizes[other])
                if not left:
                    break
                if state >= sizes[node] or seen[state] == varies:
                    continue
                if seen[state] == unseen:
                    seen[state] = value
                elif seen[state] != value:
                    seen[state], left = varies, left - 1
            for state in range(sizes[node]):
                if 0 <= seen[state] < sizes[other] and n_found < len(found):
                    share = counts[other, seen[state]] / n_rows
                    if counts[node, state] * math.log(share) < math.log(MAX_CHANCE):
                        found[n_found, 0], found[n_found, 1], found[n_found, 2] = node, state, other
                        n_found += 1
    return n_found
