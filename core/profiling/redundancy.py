"""Columns that are nearly copies of each other, whatever their units or labels.

Numbers are compared by rank correlation, and all columns by the adjusted Rand index of Hubert and
Arabie (1985), "Comparing partitions". One matrix product on a sample finds the pairs worth testing.
"""

import math

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import gammaln
from scipy.stats import rankdata
from sklearn.metrics import adjusted_rand_score

from ..arrays import Floats, Ints
from ..data.columns import Column, Labels, Numbers
from ..data.dataset import Cases
from ..seeds import sample_rows, seeded

MIN_CORRELATION = 0.98
MIN_RAND_INDEX = 0.92  # two even yes-or-no columns reach this when 98% of their rows agree
_SCREEN_MARGIN = 0.15
_ROW_PAIRS = 4096
_TESTED_ROWS = 20_000
_TESTED_PAIRS = 200


def redundant_groups(cases: Cases) -> list[list[str]]:
    """Each group of columns that say the same, in the table's order."""
    generator = seeded(0)
    if cases.n_rows > _TESTED_ROWS:
        cases = cases.take(np.sort(generator.choice(cases.n_rows, _TESTED_ROWS, replace=False)))
    numbers, codes = {}, {}
    for column in cases.columns:
        if isinstance(column, Numbers):
            numbers[column.name] = column.values
        if (found := _label_codes(column)) is not None:
            codes[column.name] = found
    place = {column.name: at for at, column in enumerate(cases.columns)}
    # A match must be a thousand times less likely than the best of this many pairs by chance.
    min_log_odds = math.log(1000 * max(math.comb(len(place), 2), 1))
    rows = sample_rows(cases.n_rows)
    first, second = generator.integers(cases.n_rows, size=(2, _ROW_PAIRS))
    ranks = {name: _ranks(values[rows]) for name, values in numbers.items()}
    agreements = {
        name: (cells[first] == cells[second]).astype(np.float32) for name, cells in codes.items()
    }

    graph = nx.Graph()
    for a, b in _candidate_pairs(ranks, MIN_CORRELATION):
        if _is_rank_correlated(numbers[a], numbers[b], min_log_odds):
            graph.add_edge(a, b)
    for a, b in _candidate_pairs(agreements, MIN_RAND_INDEX):
        if _is_same_partition(codes[a], codes[b], min_log_odds):
            graph.add_edge(a, b)
    groups = [sorted(group, key=place.__getitem__) for group in nx.connected_components(graph)]
    return sorted(groups, key=lambda group: place[group[0]])


def _label_codes(column: Column) -> Ints | None:
    """Numbers with few values may be codes for labels. Measurements only tell rows apart."""
    if isinstance(column, Numbers):
        codes, distinct = pd.factorize(column.values)
        return codes + 1 if len(distinct) ** 2 <= len(codes) else None
    return column.codes + 1 if isinstance(column, Labels) else None


def _ranks(values: Floats) -> Floats:
    """Centred on 0, where blanks go too."""
    ranks, known = np.zeros(len(values)), ~np.isnan(values)
    ranks[known] = rankdata(values[known]) - (known.sum() + 1) / 2
    return ranks


def _candidate_pairs(sketches: dict[str, np.ndarray], least: float) -> list[tuple[str, str]]:
    """Each column with the earlier one whose sketch is most like its own, if that comes close."""
    if len(sketches) < 2:
        return []
    names, matrix = list(sketches), np.array(list(sketches.values()), np.float32)
    matrix -= matrix.mean(axis=1, keepdims=True)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    similarity = np.tril(np.abs(matrix @ matrix.T), -1)
    closest, closeness = similarity.argmax(axis=1), similarity.max(axis=1)
    best = np.argsort(-closeness, kind="stable")[:_TESTED_PAIRS]
    close = best[closeness[best] > least - _SCREEN_MARGIN]
    return [(names[closest[at]], names[at]) for at in close]


def _is_rank_correlated(a: Floats, b: Floats, min_log_odds: float) -> bool:
    known = ~np.isnan(a + b)
    a, b = _ranks(a[known]), _ranks(b[known])
    if not a.any() or not b.any() or abs(np.corrcoef(a, b)[0, 1]) < MIN_CORRELATION:
        return False
    return _log_arrangements(pd.factorize(a)[0]) > min_log_odds


def _is_same_partition(a: Ints, b: Ints, min_log_odds: float) -> bool:
    sizes = np.bincount(a)
    relabellings = math.lgamma(np.count_nonzero(sizes) + 1)
    could_be_chance = _log_arrangements(a) - relabellings < min_log_odds
    if could_be_chance or adjusted_rand_score(a, b) < MIN_RAND_INDEX:
        return False
    # Sharing one common value, such as "never contacted", does not make the rest alike.
    common = a == sizes.argmax()
    rest = ~common & (b != np.bincount(b[common]).argmax())
    return bool(adjusted_rand_score(a[rest], b[rest]) >= MIN_RAND_INDEX - _SCREEN_MARGIN)


def _log_arrangements(codes: Ints) -> float:
    """In how many ways these values could lie in the rows."""
    return float(math.lgamma(len(codes) + 1) - gammaln(np.bincount(codes) + 1).sum())
