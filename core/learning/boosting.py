"""Small tables, each fitted to the errors of those before it: Newton boosting of decision tables.

They find sharp thresholds, and cuts that matter only together with other columns.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..data.cuts import Histogram, quantile_cuts
from ..data.dataset import Dataset
from ..data.encoded import Encoded, encode, encode_with
from ..data.variables import Bins
from ..interrupt import checkpoint
from ..kernels import kernel
from ..model.boosted import MAX_DEPTH, BoostedNetwork, find_cells
from ..seeds import sample_rows, seeded
from .additive import encode_weighted, weighted_columns
from .features import label_places
from .stacking import InnerFold

QUANTILES = 32
LEARNING_RATE = 0.25
LARGEST_STEP = 4.0
# The ridge on a cell grows with the share of the rows still in doubt: noise needs it, rules do not.
LEAST_RIDGE, RIDGE = 0.1, 20.0
# Splits are chosen on some of the columns, and on a sample of the rows that favours those in error:
# so many for each expected mistake, within these bounds.
ROWS_PER_ERROR, FEWEST_ROWS, MOST_ROWS, ROW_SHARE = 8, 150, 1500, 0.6
FEWEST_COLUMNS, COLUMN_SHARE, MOST_COLUMNS = 8, 0.6, 40
JITTER = 0.2  # of the logarithm of each column's gain
MAX_TABLES = 240
# These bound the work, as rows times classes, and the size of the model.
MAX_ROW_CELLS, MAX_TERMS = 500_000, 500_000
# The search ends after this many batches of tables that do not cut the held-out loss by this much.
BATCH, PATIENCE, LEAST_GAIN = 6, 2, 4e-4
DECIMALS = 3  # keeps the saved model short

Table = tuple[Ints, Floats, Ints]  # splits, terms and counts


def fit_boosted(data: Dataset, n_tables: int, seed: int) -> BoostedNetwork | None:
    encoded = encode_weighted(data, _candidate_cuts)
    return _network(encoded, list(islice(_tables(encoded, weighted_columns(data), seed), n_tables)))


def boost_until_no_gain(fold: InnerFold, seed: int) -> tuple[Floats, int]:
    """The held-out rows' log likelihood where it is best, and the tables that this takes."""
    encoded, nodes = encode_with(fold.training, _candidate_cuts), weighted_columns(fold.training)
    held_out = encode(encoded.variables, fold.cases, encoded.n_classes)
    truth, log_prior = fold.y[:, None] == fold.present, np.log(fold.training.class_totals)
    scores = best = np.zeros(truth.shape)
    tables, least, n_tables, n_best = _tables(encoded, nodes, seed), np.inf, 0, 0
    while n_tables < n_best + PATIENCE * BATCH:
        if not (batch := _network(encoded, list(islice(tables, BATCH)))):
            break
        scores, n_tables = scores + batch.log_likelihood(held_out), n_tables + len(batch.terms)
        loss = -np.log(softmax(scores + log_prior, axis=1)[truth] + 1e-6).sum() / len(truth)
        if loss < least - LEAST_GAIN:
            best, least, n_best = scores, loss, n_tables
    return best, n_best


def _candidate_cuts(hist: Histogram) -> Floats:
    even = quantile_cuts(hist, np.arange(1, QUANTILES) / QUANTILES)
    return np.union1d(even, hist.boundaries[hist.mdl_cuts[:: len(hist.mdl_cuts) // QUANTILES + 1]])


def _network(encoded: Encoded, tables: list[Table]) -> BoostedNetwork | None:
    if not tables:
        return None
    splits, terms, counts = map(np.array, zip(*tables, strict=True))
    arrays = {"splits": splits, "terms": terms, "counts": counts}
    return BoostedNetwork(encoded.variables, (), encoded.n_classes, **arrays)


def _tables(encoded: Encoded, nodes: Ints, seed: int) -> Iterator[Table]:
    nodes, n_classes = nodes[encoded.sizes[nodes] > 1], encoded.n_classes
    if not len(nodes) or n_classes < 2:
        return
    encoded = encoded.drawn(seed=seed)[0]
    rows = sample_rows(encoded.n_rows, MAX_ROW_CELLS // max(n_classes, 8))
    codes = encoded.take(rows).imputed.codes
    y, generator = codes[-1].astype(np.int64), seeded(seed)
    # Of equally good labels the first is taken, which must not depend on their order.
    states, n_ordered = {}, np.zeros_like(encoded.sizes)
    for node in nodes.tolist():
        variable = encoded.variables[node]
        if isinstance(variable, Bins):
            n_ordered[node] = len(variable.cuts) + 1
        else:
            places = label_places(variable)
            codes[node], states[node] = places[codes[node]], np.argsort(places)
    shares = np.bincount(encoded.codes[-1], minlength=n_classes) / encoded.n_rows
    proba = np.tile(shares, (len(y), 1))
    depth = int(np.clip(np.log2(len(y)) - 4, 3, MAX_DEPTH))
    n_columns = int(np.clip(COLUMN_SHARE * len(nodes), FEWEST_COLUMNS, MOST_COLUMNS))
    for _ in range(min(MAX_TABLES, MAX_TERMS // (n_classes << depth))):
        checkpoint()
        draws = generator.random(len(y) + n_classes + 1)
        drawn, slopes, ridge = _draw_errors(proba, y, draws)
        columns = generator.permutation(nodes)[:n_columns]
        jitter = generator.lognormal(0, JITTER, (depth, len(columns)))
        splits = _choose_splits(
            codes, encoded.sizes, n_ordered, columns, drawn, slopes, ridge, jitter
        )
        cells = find_cells(codes, splits)[0]
        terms, counts = _newton_step(proba, y, cells, 1 << depth, ridge, LEARNING_RATE)
        for level, (node, first, _) in enumerate(splits.tolist()):
            if node in states:
                splits[level, 1:] = states[node][first]
        yield splits, terms / 10**DECIMALS, counts


@kernel(fastmath=True)
def _draw_errors(proba: Floats, y: Ints, draws: Floats) -> tuple[Ints, Floats, float]:
    """Rows drawn by their errors, with the gradient and curvature of each, and the ridge.

    Splits are chosen for one contrast of the classes, so that many classes cost no more than two:
    the class of a row in error against its rival, with the others on either side at random.
    """
    n_rows, n_classes = proba.shape
    error = 0.0
    for row in range(n_rows):
        error += 1 - proba[row, y[row]]
    chosen, left = 0, draws[-1] * error
    while chosen < n_rows - 1 and left > 1 - proba[chosen, y[chosen]]:
        left -= 1 - proba[chosen, y[chosen]]
        chosen += 1
    sides, rival = np.empty(n_classes), int(y[chosen] == 0)
    for label in range(n_classes):
        sides[label] = draws[n_rows + label] < 0.5
        if label != y[chosen] and proba[chosen, label] > proba[chosen, rival]:
            rival = label
    sides[y[chosen]], sides[rival] = 1.0, 0.0
    slopes, sizes, total = np.empty((n_rows, 2)), np.empty(n_rows), 0.0
    for row in range(n_rows):
        share = 0.0
        for label in range(n_classes):
            share += proba[row, label] * sides[label]
        gradient, curvature = sides[y[row]] - share, max(share * (1 - share), 1e-12)
        slopes[row, 0], slopes[row, 1] = gradient, curvature
        sizes[row] = np.sqrt(gradient**2 + 0.3 * curvature)
        total += sizes[row]
    wanted = min(FEWEST_ROWS + ROWS_PER_ERROR * error, MOST_ROWS, ROW_SHARE * n_rows)
    rows, count = np.empty(n_rows, np.int64), 0
    for row in range(n_rows):
        chance = min(sizes[row] * wanted / total, 1.0)
        if draws[row] < chance:
            slopes[count, 0], slopes[count, 1] = slopes[row, 0] / chance, slopes[row, 1] / chance
            rows[count], count = row, count + 1
    return rows[:count], slopes[:count], LEAST_RIDGE + RIDGE * error / n_rows


@kernel(error_model="numpy", fastmath={"reassoc"})
def _choose_splits(
    codes: Ints,
    sizes: Ints,
    n_ordered: Ints,
    nodes: Ints,
    rows: Ints,
    slopes: Floats,
    ridge: float,
    jitter: Floats,
) -> Ints:
    """One split after another, each for all cells so far: a number's lower bins, or one state.

    A split halves each cell, and only the rows on its smaller side are added up again. The sums of
    the other side are what is left.
    """
    depth, first = len(jitter), np.zeros(len(nodes) + 1, np.int64)
    splits, cells = np.zeros((depth, 3), np.int64), np.zeros(len(rows), np.uint32)
    states = np.empty((len(nodes), len(rows)), np.uint16)
    for at in range(len(nodes)):
        first[at + 1] = first[at] + 2 * sizes[nodes[at]]
        for row in range(len(rows)):
            states[at, row] = codes[nodes[at], rows[row]]
    # By cell, for each state of each column: the gradient and the curvature up to that state.
    sums, totals = np.zeros((1 << depth - 1, first[-1])), np.zeros((1 << depth - 1, 2))
    moved, n_moved, gains = np.arange(len(rows)).astype(np.uint32), len(rows), np.empty(sizes.max())
    flat, width = sums.reshape(-1), np.uint64(first[-1])
    for level in range(depth):
        n_cells, unsplit, best, best_at = 1 << level, 0.0, -np.inf, 0
        old = n_cells // 2
        for row in moved[:n_moved]:
            totals[cells[row], 0] += slopes[row, 0]
            totals[cells[row], 1] += slopes[row, 1]
        for cell in range(old):
            totals[cell, 0] -= totals[old + cell, 0]
            totals[cell, 1] -= totals[old + cell, 1]
        for cell in range(n_cells):
            unsplit += totals[cell, 0] ** 2 / (totals[cell, 1] + ridge)
        for at, node in enumerate(nodes):
            size, start = sizes[node], np.uint64(first[at])
            for row in moved[:n_moved]:
                place = cells[row] * width + start + np.uint64(2 * states[at, row])
                flat[place] += slopes[row, 0]
                flat[place + np.uint64(1)] += slopes[row, 1]
            for cell in range(old, n_cells):
                own, rest = sums[cell, first[at] :], sums[cell - old, first[at] :]
                for place in range(2, 2 * n_ordered[node]):
                    own[place] += own[place - 2]
                for place in range(2 * size if old else 0):
                    rest[place] -= own[place]
            gains[:size] = -unsplit
            for cell in range(n_cells):
                own, (gradient, curvature) = sums[cell, first[at] :], totals[cell]
                for state in range(size if curvature > 1e-13 else 0):
                    # Both sides' squared gradient over their curvature, with one division.
                    gradient_in, curvature_in = own[2 * state], own[2 * state + 1] + ridge
                    curvature_out = curvature - own[2 * state + 1] + ridge
                    squares = gradient_in**2 * curvature_out
                    squares += (gradient - gradient_in) ** 2 * curvature_in
                    gains[state] += squares / (curvature_in * curvature_out)
            for state in range(size - (size == 2)):
                gain, is_range = gains[state], state < n_ordered[node]
                if gain * jitter[level, at] > best + 1e-9:
                    best, best_at = gain * jitter[level, at], at
                    splits[level, 0], splits[level, 2] = node, state
                    splits[level, 1] = 0 if is_range else state
        inside = (splits[level, 1] <= states[best_at]) & (states[best_at] <= splits[level, 2])
        smaller, n_moved = 2 * inside.sum() < len(rows), 0
        for row in range(len(rows)):
            moved[n_moved] = row
            n_moved += inside[row] == smaller
            cells[row] += n_cells * (inside[row] == smaller)
    return splits


@kernel(fastmath=True)
def _newton_step(
    proba: Floats, y: Ints, cells: Ints, n_cells: int, ridge: float, rate: float
) -> tuple[Floats, Ints]:
    """A table's terms, in units of the last decimal, and its counts. Updates `proba`."""
    n_classes, counts = proba.shape[1], np.zeros(n_cells, np.int64)
    terms, curvature = np.zeros((n_cells, n_classes)), np.zeros((n_cells, n_classes))
    for row in range(len(y)):
        counts[cells[row]] += 1
        terms[cells[row], y[row]] += 1
        for label in range(n_classes):
            terms[cells[row], label] -= proba[row, label]
            curvature[cells[row], label] += proba[row, label] * (1 - proba[row, label])
    # Every class takes a step of its own, and of two classes both take the same one.
    rate *= 0.5 if n_classes == 2 else 0.8
    factors = np.empty((n_cells, n_classes))
    for cell in range(n_cells):
        first = 0.0
        for label in range(n_classes):
            step = terms[cell, label] / (curvature[cell, label] + ridge)
            step = rate * min(max(step, -LARGEST_STEP), LARGEST_STEP)
            first = first if label else step
            terms[cell, label] = np.rint((step - first) * 10**DECIMALS)
            factors[cell, label] = np.exp(terms[cell, label] / 10**DECIMALS)
    for row in range(len(y)):
        total = 0.0
        for label in range(n_classes):
            proba[row, label] *= factors[cells[row], label]
            total += proba[row, label]
        for label in range(n_classes):
            proba[row, label] /= total
    return terms, counts
