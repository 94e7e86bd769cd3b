"""What a model keeps of its training table, so that it can be questioned without the rows."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, whole_if_possible
from ..data.columns import Column
from ..data.dataset import Cases
from ..data.encoded import encode
from ..data.variables import Bins, Discrete
from ..seeds import sample_rows
from .counted import CountFamily
from .discrete import TableFamily
from .implications import Implication
from .network import Network


@dataclass(frozen=True)
class Profile:
    # How the columns go together: naive Bayes itself would take a copy of a known column for news.
    network: Network = field(default_factory=lambda: Network((), ()))
    n_rows: int = 0  # those counted, which may be a sample; 0 if that was not recorded
    # Counts in finer bins than the network's, and lastly of the blanks.
    histograms: dict[int, tuple[Bins, Ints]] = field(default_factory=dict)
    importance: Floats | None = None  # as it was saved
    implied: tuple[Implication, ...] = ()  # in the states of `network`
    # How far each further column repeats what others say, beyond what the arcs account for.
    redundancy: float = 0.0

    def trust(self, cases: Cases) -> Floats:
        """For each row, the factor that keeps the network's log likelihood from being too sure."""
        encoded = encode(self.network.variables, cases, self.network.n_classes)
        n_known = encoded.known()[[family.node for family in self.network.families]].sum(axis=0)
        return np.asarray(1 / (1 + self.redundancy * np.maximum(n_known - 1, 0)))

    def marginals(self) -> dict[int, tuple[Discrete, Ints]]:
        """For each column but text: its states, the rows in each, and lastly those in none."""
        found: dict[int, tuple[Discrete, Ints]] = {}
        for family in self.network.families:
            if family.node == len(self.network.variables):
                continue
            variable = self.network.variables[family.node]
            if isinstance(family, CountFamily) and isinstance(variable, Discrete):
                cells, counts = family.cells()
                known = whole_if_possible(np.bincount(cells[-2], counts, family.size))
                found[family.node] = variable, np.append(known, max(self.n_rows - known.sum(), 0))
        return found | self.histograms

    def describes(self, cases: Cases) -> bool:
        """Whether these are the very rows that were counted."""
        if any(isinstance(family, TableFamily) for family in self.network.families):
            return False
        cases = cases.take(sample_rows(cases.n_rows, self.n_rows or cases.n_rows))
        return all(
            np.array_equal(counts[:-1], state_counts(variable, cases.columns[node])[:-1])
            for node, (variable, counts) in self.marginals().items()
        )


def state_counts(variable: Discrete, column: Column, weights: Floats | None = None) -> Ints:
    """The rows in each state, and lastly those in none."""
    states = np.minimum(variable.encode(column), variable.size)
    return np.bincount(states, weights, variable.size + 1)
