"""From a count tree to probabilities.

Each level of a family leans on the one with a parent fewer:

    p = (count + strength * shorter + pseudo_count) / (total + strength + pseudo_count * states)

Back-off smoothing has a strength for each level and no pseudo-count; textbook smoothing has
only the pseudo-count. Where nothing at all is counted, the shorter context's value stands.

By that rule alone a class with few rows in a context would keep its usual distribution, and win
wherever the other classes' rows show a value to be rare. So past the class, a level is pooled:

    own = (count + pooling * count of all classes / total of all classes) / (total + pooling)
    p = (total of all classes * own + strength * shorter) / (total of all classes + strength)

Every class then backs off equally far, and a value that no class has in a context leaves the odds
that it gave in the shorter one.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..data.variables import UNKNOWN
from ..kernels import kernel

STRENGTHS = np.array([1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 512.0, 2048.0])
# A weak pull toward a middling strength decides where the rows say little.
USUAL_STRENGTH = 4.0
STRENGTH_PENALTY = 0.1
# Cuts and parents have seen the left-out rows, so the classes differ less than those suggest.
POOLING_FACTOR = 2.0
BLOCK, LEAST_PROBA = 16, 1e-12  # so that a block's product cannot underflow
NOT_KNOWN = -1.0  # in place of a total, from the first parent that is not known


@kernel(light=True, error_model="numpy")
def state_marginal(keys: Ints, counts: Floats, n_root: int, sizes: Ints, is_class: bool) -> Floats:
    """How common each state is, from the root's entries: where backing off ends."""
    marginal = np.zeros(sizes[-1] if is_class else sizes[-2])
    total = 0.0
    for entry in range(n_root):
        state, label = divmod(keys[entry], sizes[-1])
        if state < sizes[-2]:
            marginal[label if is_class else state] += counts[entry]
            total += counts[entry]
    extra = 0.0 if is_class else 1.0
    for state in range(len(marginal)):
        marginal[state] = (marginal[state] + extra) / (total + extra * len(marginal))
    return marginal


@kernel(light=True, inline="always")
def _first_at_least(values: Ints, start: int, stop: int, wanted: int) -> int:
    span = stop - start
    while span > 1:
        half = span >> 1
        start += half * (values[np.uint64(start + half - 1)] < wanted)
        span -= half
    return start + int(values[np.uint64(start)] < wanted)


@kernel(light=True, error_model="numpy")
def read_levels(
    first_child: Ints,
    branch: Ints,
    first_entry: Ints,
    keys: Ints,
    counts: Floats,
    sizes: Ints,
    is_class: bool,
    cells: Ints,
    group_rows: Ints,
    spans: Ints,
) -> tuple[Floats, Floats]:
    """(levels + 1, cells, classes) twice: the count of each cell's state, and of its context.

    The first line of the counts holds the marginal instead. Unless `spans` is empty, the
    rows `group_rows[:, spans[0, i]:spans[1, i]]` are left out of the counts of cell i. A parent
    that is not known has any state past its last.
    """
    depth, n_cells, n_classes = len(sizes) - 2, cells.shape[1], sizes[-1]
    marginal = state_marginal(keys, counts, first_entry[1], sizes, is_class)
    hits, totals = np.zeros((2, depth + 2, n_cells, n_classes))
    totals_key = sizes[depth] * n_classes
    for at in range(n_cells):
        own = cells[depth, at]
        node, known, lowest = 0, own != UNKNOWN, own * n_classes
        for label in range(n_classes):
            hits[0, at, label] = marginal[label if is_class else own] if known else 1.0
        for level in range(1, depth + 2):
            if level > 1:
                state = cells[level - 2, at]
                known = known and state < sizes[level - 2]
                if known and node >= 0:
                    start, stop = first_child[node], first_child[node + 1]
                    node = start + state
                    if node >= stop or branch[node] != state:
                        node = _first_at_least(branch, start, stop, state)
                        node = node if node < stop and branch[node] == state else -1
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
        if spans.shape[1]:
            for other in range(spans[0, at], spans[1, at]):
                for level in range(1, depth + 2):
                    if level > 1 and group_rows[level - 2, other] != cells[level - 2, at]:
                        break
                    if totals[level, at, 0] < 0 or group_rows[depth, other] == UNKNOWN:
                        break
                    label = group_rows[depth + 1, other]
                    # A cell may hold less than a whole row.
                    left = max(totals[level, at, label] - 1, 0.0)
                    hit = hits[level, at, label] - (group_rows[depth, other] == own)
                    totals[level, at, label], hits[level, at, label] = (
                        left,
                        min(max(hit, 0.0), left),
                    )
        # The class's own states lie along the class axis, so its context spans all of that.
        for level in range(1, depth + 2 if is_class else 0):
            total = 0.0
            for label in range(n_classes):
                total += totals[level, at, label]
            for label in range(n_classes):
                totals[level, at, label] = total
    return hits, totals


@kernel(light=True, error_model="numpy")
def smooth(
    hits: Floats, totals: Floats, strengths: Floats, pooling: Floats, pseudo_count: float, size: int
) -> None:
    """Turn the counts of `read_levels` into probabilities, in place. A level whose `pooling` is 0
    is not pooled."""
    for level in range(1, len(hits)):
        strength, pooled = strengths[level - 1], pooling[level - 1]
        if pooled:
            for at in range(hits.shape[1]):
                all_hits, all_totals = 0.0, 0.0
                for label in range(hits.shape[2]):
                    all_hits += hits[level, at, label]
                    all_totals += totals[level, at, label]
                all_totals = max(all_totals, 0.0)
                pooled_hits = pooled * all_hits / max(all_totals, 1e-300)
                mix = all_totals / (all_totals + strength)
                for label in range(hits.shape[2]):
                    own = (hits[level, at, label] + pooled_hits) / (
                        max(totals[level, at, label], 0.0) + pooled
                    )
                    hits[level, at, label] = mix * own + (1 - mix) * hits[level - 1, at, label]
            continue
        shorter, longer, total = hits[level - 1].ravel(), hits[level].ravel(), totals[level].ravel()
        for at in range(len(shorter)):
            below = total[at] + strength + pseudo_count * size
            above = longer[at] + strength * shorter[at] + pseudo_count
            longer[at] = above / below if (total[at] >= 0) & (below > 0) else shorter[at]


@kernel(error_model="numpy", fastmath=True)
def _likeliest_strength(hit: Floats, total: Floats, prior: Floats, repeats: Floats) -> float:
    """The strength at which (hit + strength * prior) / (total + strength) is most likely.

    The penalty can make a second peak, so every third strength is tried, and then the best's
    neighbours.
    """
    most, chosen, proba = -1e300, 0, np.ones(len(hit) + BLOCK)
    untried, places = np.ones(len(STRENGTHS), np.bool_), [8, 5, 2]
    repeated = np.flatnonzero(repeats != 1)
    while places:
        place = places.pop()
        strength, untried[place] = STRENGTHS[place], False
        for at in range(len(hit)):
            proba[at] = max((hit[at] + strength * prior[at]) / (total[at] + strength), LEAST_PROBA)
        likelihood, product = -STRENGTH_PENALTY * math.log(strength / USUAL_STRENGTH) ** 2, 1.0
        for cell in repeated:
            likelihood, proba[cell] = likelihood + repeats[cell] * math.log(proba[cell]), 1.0
        # Single rows are multiplied up, which saves most of the logarithms.
        for start in range(0, len(hit), BLOCK):
            block = 1.0
            for at in range(BLOCK):
                block *= proba[np.uint64(start + at)]
            product *= block
            if product < 1e-100:
                likelihood, product = likelihood + math.log(product), 1.0
        likelihood += math.log(product)
        if likelihood > most + 1e-6:
            most, chosen = likelihood, place
        for near in (chosen - 1, chosen + 1):
            if not places and 0 <= near < len(STRENGTHS) and untried[near]:
                places.append(near)
    return float(STRENGTHS[chosen])


@kernel(error_model="numpy", fastmath=True)
def choose_strengths(
    hits: Floats, totals: Floats, classes: Ints, repeats: Floats, pools: bool
) -> tuple[Floats, Floats]:
    """Level by level, the strength and pooling under which the left-out cells are most likely."""
    n_cells = len(classes)
    strengths, pooling = np.zeros((2, len(hits) - 1))
    shorter, hit, total, shared, all_total, blend, prior = np.zeros((7, n_cells))
    for at in range(n_cells):
        shorter[at] = hits[0, at, classes[at]]
    for level in range(len(strengths)):
        for at, label in enumerate(classes):
            hit[at], total[at] = hits[level + 1, at, label], max(totals[level + 1, at, label], 0.0)
        if not (pools and level):
            strength = strengths[level] = _likeliest_strength(hit, total, shorter, repeats)
            for at in range(n_cells):
                shorter[at] = (hit[at] + strength * shorter[at]) / (total[at] + strength)
            continue
        for at in range(n_cells):
            all_hits, all_totals = 0.0, 0.0
            for label in range(hits.shape[2]):
                all_hits += hits[level + 1, at, label]
                all_totals += totals[level + 1, at, label]
            all_total[at], shared[at] = max(all_totals, 0.0), all_hits / max(all_totals, 1e-300)
            own = (hit[at] + USUAL_STRENGTH * shared[at]) / (total[at] + USUAL_STRENGTH)
            blend[at] = all_total[at] * own
        strength = strengths[level] = _likeliest_strength(blend, all_total, shorter, repeats)
        # With the strength settled, p has the same form in the pooling.
        for at in range(n_cells):
            mix = all_total[at] / (all_total[at] + strength)
            blend[at] = mix * hit[at] + (1 - mix) * shorter[at] * total[at]
            prior[at] = mix * shared[at] + (1 - mix) * shorter[at]
        pooled = pooling[level] = POOLING_FACTOR * _likeliest_strength(blend, total, prior, repeats)
        for at in range(n_cells):
            shorter[at] = (blend[at] + pooled * prior[at]) / (total[at] + pooled)
    return strengths, pooling
