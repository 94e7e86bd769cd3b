"""From a structure and training rows to a network."""

from typing import Literal

from ..arrays import Ints
from ..encoding.encoded import Encoded
from ..encoding.variables import Continuous, Words
from ..interrupt import checkpoint
from ..structure.parents import Structure
from .discrete import DiscreteFamily, count_family
from .gaussian import fit_gaussian
from .left_out import leave_out
from .network import Family, Network
from .words import count_words

Smoothing = Literal["auto"] | float

ROWS_FOR_SMOOTHING = 1000
WORD_PSEUDO_COUNT = 1.0


def fit_network(
    encoded: Encoded, structure: Structure, smoothing: Smoothing, units: Ints | None
) -> Network:
    families = count_families(encoded, structure, smoothing)
    if smoothing == "auto":
        left = leave_out(encoded.n_rows, units, ROWS_FOR_SMOOTHING)
        families = [
            family.fit_strengths(encoded, left) if isinstance(family, DiscreteFamily) else family
            for family in families
        ]
    return Network(encoded.variables, tuple(families), encoded.n_classes)


def count_families(encoded: Encoded, structure: Structure, smoothing: Smoothing) -> list[Family]:
    families: list[Family] = []
    for node, all_parents in structure.items():
        checkpoint()
        parents = tuple(parent for parent in all_parents if parent != encoded.target)
        given_class = encoded.target in all_parents
        variable = None if node == encoded.target else encoded.variables[node]
        if isinstance(variable, Words):
            if given_class:
                extra = WORD_PSEUDO_COUNT if smoothing == "auto" else float(smoothing)
                families.append(count_words(encoded, node, extra))
        elif isinstance(variable, Continuous):
            families.append(fit_gaussian(encoded, node, parents, given_class))
        elif variable is not None or parents:
            extra = 0.0 if smoothing == "auto" else float(smoothing)
            families.append(count_family(encoded, node, parents, given_class, extra))
    return families
