"""Random draws that repeat, yet are unrelated to the user's own."""

import numpy as np

# People simulate tables with seed 0 too. Drawing rows from that same stream would pick them by
# their values, so every seed is mixed with this.
_OWN_STREAM = 0xBA7E5


def seeded(*seeds: int) -> np.random.Generator:
    return np.random.default_rng([_OWN_STREAM, *seeds])
