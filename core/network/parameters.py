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
# Also in place of 0, under which one word that a class never used would rule the class out.
WORD_PSEUDO_COUNT = 1.0


def fit_network(
    encoded: Encoded, structure: Structure, smoothing: Smoothing, units: Ints | None
) -> Network:
    if smoothing != "auto":
        families = count_families(encoded, structure, float(smoothing))
    elif units is None:
        families = count_families(encoded, structure, None)
    else:
        left = leave_out(encoded.n_rows, units, ROWS_FOR_SMOOTHING)
        families = [
            family.left_out_steps(encoded, left)[0]
            if isinstance(family, DiscreteFamily)
            else family
            for family in count_families(encoded, structure)
        ]
    return Network(encoded.variables, tuple(families), encoded.n_classes)


def count_families(
    encoded: Encoded, structure: Structure, pseudo_count: float | None = 0.0
) -> list[Family]:
    """None backs off, as `count_family` says. The default leaves the smoothing to the caller."""
    families: list[Family] = []
    for node, all_parents in structure.items():
        checkpoint()
        parents = tuple(parent for parent in all_parents if parent != encoded.target)
        given_class = encoded.target in all_parents
        variable = None if node == encoded.target else encoded.variables[node]
        if isinstance(variable, Words):
            if given_class:
                families.append(count_words(encoded, node, pseudo_count or WORD_PSEUDO_COUNT))
        elif isinstance(variable, Continuous):
            families.append(fit_gaussian(encoded, node, parents, given_class))
        elif variable is not None or parents:
            families.append(count_family(encoded, node, parents, given_class, pseudo_count))
    return families
