"""What each column says about the class, and what columns say about each other."""

import math

import numpy as np
import pandas as pd
from scipy.special import entr

from ..arrays import Floats, Ints
from ..data.encoded import Encoded
from ..evaluation.independence import chi_square_test
from ..learning.scores import Scorer


def entropy(counts: Ints | Floats) -> float:
    """In bits."""
    return float(entr(counts / counts.sum()).sum() / math.log(2))


def mutual_information(counts: Ints) -> float:
    """Of a table's rows and columns, in bits."""
    return max(entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1)) - entropy(counts), 0.0)


def weights_of_evidence(counts: Ints) -> Floats:
    """(states, classes): ln P(state | class) / P(state | any other class)."""
    inside, outside = _likelihoods(counts)
    weights: Floats = np.log(inside / outside)
    return weights


def _likelihoods(counts: Ints) -> tuple[Floats, Floats]:
    others = counts.sum(axis=1, keepdims=True) - counts
    # As in credit scoring, a state that lacks one side gets half a row on both.
    half = 0.5 * ((counts == 0) | (others == 0))
    inside = (counts + half) / counts.sum(axis=0).clip(1)
    return inside, (others + half) / others.sum(axis=0).clip(1)


def rank_columns(
    tables: dict[str, Ints], tested: dict[str, Ints], class_sizes: Ints | Floats
) -> pd.DataFrame:
    """From each column's counts, (states, classes). Those that are `tested` must have bins that
    did not see the class."""
    rows, uncertainty = [], entropy(class_sizes)
    for name, counts in tables.items():
        inside, outside = _likelihoods(counts[counts.any(axis=1)])
        value = (inside - outside)[:, 0] @ np.log(inside / outside)[:, 0]
        bits = mutual_information(counts)
        rows.append((bits, bits / uncertainty, *chi_square_test(tested[name][None]), value))
    measures = ["information", "share", "chi_square", "p_value", "information_value"]
    ranking = pd.DataFrame(rows, pd.Index(list(tables), name="column"), measures, dtype=float)
    if len(class_sizes) > 2:
        del ranking["information_value"]
    return ranking.sort_values("information", ascending=False, kind="stable")


def conditional_mutual_information(encoded: Encoded, names: list[str]) -> pd.DataFrame:
    """Of each pair of the named columns, given the class, in bits."""
    position = {variable.name: node for node, variable in enumerate(encoded.variables)}
    nodes = [position[name] for name in names]
    variables, kept = tuple(encoded.variables[node] for node in nodes), [*nodes, encoded.target]
    part = Encoded(variables, encoded.codes[kept], encoded.sizes[kept], {}, encoded.weights)
    gains = Scorer(part, "likelihood").dependence().reshape(len(nodes), len(nodes))
    bits = np.where(np.isinf(gains), np.nan, gains.clip(min=0)) / (
        encoded.effective_rows * math.log(2)
    )
    return pd.DataFrame(np.fmax(bits, bits.T), names, names)
