"""A Bayesian network with no class and no table. Its methods hand their work to `network_`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from .data.variables import Discrete
from .errors import InputError
from .estimators.saved import SavedModel
from .model import separation
from .model.beliefs import Beliefs, network_beliefs
from .model.discrete import TableFamily
from .model.network import Network, network_graph
from .model.rooted import classifier_of
from .model.tables import NodeTable
from .reading.wording import quoted

MAX_SAMPLED_CELLS = 1 << 28
ROUNDING = 1e-3  # how far a typed row of a table may be from adding up to 1


class BayesianNetwork:
    """A network that can be asked about any of its nodes. It never changes.

    Parameters
    ----------
    network : Network
        The variables and their tables. `read_network`, `learn_network` and `from_tables` make it.
    name : str, optional
        What it is called.

    Attributes
    ----------
    name : str or None
        What it is called.
    network_ : Network
        The immutable value that holds the variables and their tables.
    graph_ : networkx.DiGraph
        The arcs, each with its `strength` in bits.

    Examples
    --------
    >>> import bayeslens as bl
    >>> network = bl.BayesianNetwork.from_tables({
    ...     "rain": (["no", "yes"], [], [0.8, 0.2]),
    ...     "grass": (["dry", "wet"], ["rain"], [[0.75, 0.25], [0, 1]]),
    ... })
    >>> list(network.graph_.edges)
    [('rain', 'grass')]
    """

    def __init__(self, network: Network, name: str | None = None) -> None:
        self._network, self.name = network, name

    def __repr__(self) -> str:
        called = f" {self.name!r}" if self.name else ""
        arcs = sum(len(family.parents) for family in self.network_.families)
        return f"<BayesianNetwork{called}: {len(self.network_.variables)} nodes, {arcs} arcs>"

    @property
    def network_(self) -> Network:
        return self._network

    @cached_property
    def graph_(self) -> nx.DiGraph:
        return network_graph([self.network_])

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, tuple[Sequence[str], Sequence[str], Any]], name: str | None = None
    ) -> "BayesianNetwork":
        """A network from its probabilities.

        Parameters
        ----------
        tables : dict
            {node: (states, parents, probabilities)}, with an axis for each parent, then the node's.
        name : str, optional
            What it is called.

        Returns
        -------
        BayesianNetwork
            The network.

        Examples
        --------
        >>> import bayeslens as bl
        >>> network = bl.BayesianNetwork.from_tables({
        ...     "rain": (["no", "yes"], [], [0.8, 0.2]),
        ...     "grass": (["dry", "wet"], ["rain"], [[0.75, 0.25], [0, 1]]),
        ... })
        >>> network
        <BayesianNetwork: 2 nodes, 1 arcs>
        """
        return cls(Network.from_tables(tables), name)

    def table(self, node: str) -> pd.DataFrame:
        """A node's conditional probability table.

        Parameters
        ----------
        node : str
            Its name.

        Returns
        -------
        DataFrame
            A row for each combination of the parents, and a column for each state.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.table("sprinkler").loc["yes"].to_dict()  # when it is cloudy
        {'yes': 0.1, 'no': 0.9}
        """
        return self.node(node).values

    def node(self, node: str) -> NodeTable:
        """A node's table, with any counts behind it.

        Parameters
        ----------
        node : str
            Its name.

        Returns
        -------
        NodeTable
            Its `parents`, `values` (which `table` gives), `counts` and `intervals`.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.node("wet_grass").parents
        ('sprinkler', 'rain')
        """
        return self.network_.table(self.network_.variables[self.network_.find(node)].name)

    def query(self, evidence: Mapping[str, Any] | None = None) -> Beliefs:
        """The exact posterior of every node.

        Parameters
        ----------
        evidence : dict, optional
            {node: state}. A node that was learned from numbers takes a number too.

        Returns
        -------
        Beliefs
            A mapping from each node to a Series over its states, in their order.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.query({"sprinkler": "yes"})["rain"].round(3).to_dict()  # 0.09 against 0.21
        {'yes': 0.3, 'no': 0.7}
        """
        if not isinstance(evidence, Mapping | pd.Series | None):
            raise InputError("Give the evidence as {node: state}.")
        return network_beliefs(self.network_, {} if evidence is None else evidence)

    def sample(self, n: int, random_state: int | None = None) -> pd.DataFrame:
        """Draw rows from the network.

        Parameters
        ----------
        n : int
            How many.
        random_state : int, optional
            The seed. Without one, each call gives other rows.

        Returns
        -------
        DataFrame
            A column for each node, as an ordered categorical of its states.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.sample(100, random_state=0).shape
        (100, 4)
        """
        variables = self.network_.variables
        most = MAX_SAMPLED_CELLS // len(variables)
        if not isinstance(n, Integral) or not 0 <= n <= most:
            raise InputError(f"Ask for a whole number of rows, up to {most:,}, not {quoted(n)}.")
        if others := [each.name for each in variables if not isinstance(each, Discrete)]:
            raise InputError(f"{quoted(others[0])} has no states to draw. Learn it on bins.")
        try:
            generator = np.random.default_rng(random_state)
        except (TypeError, ValueError):
            raise InputError("random_state must be a whole number, 0 or more.") from None
        codes = self.network_.sample_codes(np.zeros(n, np.uint16), generator)
        columns = {
            name: pd.Categorical.from_codes(codes[node], dtype=dtype, validate=False)
            for node, (name, dtype) in enumerate(self._dtypes.items())
        }
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def _dtypes(self) -> dict[str, pd.CategoricalDtype]:
        variables = self.network_.variables
        return {each.name: pd.CategoricalDtype(each.states, ordered=True) for each in variables}

    def d_separated(self, a: str, b: str, given: Iterable[str] = ()) -> bool:
        """Whether the arcs make two nodes independent.

        Parameters
        ----------
        a, b : str
            Two nodes.
        given : list of str, default=()
            The nodes that are observed.

        Returns
        -------
        bool
            True if every path between them is blocked, or one of them is observed.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.d_separated("rain", "sprinkler", given=["cloudy"])
        True
        """
        return separation.d_separated(self.graph_, a, b, given)

    def open_path(self, a: str, b: str, given: Iterable[str] = ()) -> list[str] | None:
        """A shortest path along which one node tells of another.

        Parameters
        ----------
        a, b : str
            Two nodes.
        given : list of str, default=()
            The nodes that are observed.

        Returns
        -------
        list of str or None
            Its nodes from `a` to `b`, or None if they are d-separated.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.open_path("rain", "sprinkler", given=["cloudy", "wet_grass"])
        ['rain', 'wet_grass', 'sprinkler']
        """
        return separation.open_path(self.graph_, a, b, given)

    def with_table(self, node: str, values: Any) -> "BayesianNetwork":
        """A copy in which one node has other probabilities.

        Parameters
        ----------
        node : str
            Its name.
        values : DataFrame or array-like
            Shaped as `table` gives them, or with an axis for each parent. A DataFrame with the
            table's own labels may have them in any order.

        Returns
        -------
        BayesianNetwork
            The edited copy.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> network.with_table("cloudy", [0.75, 0.25]).query()["rain"].round(3).to_dict()
        {'yes': 0.65, 'no': 0.35}
        """
        network, at = self.network_, self.network_.find(node)
        family = next((each for each in network.discrete_families if each.node == at), None)
        if family is None:
            raise InputError(f"{quoted(node)} has no table of probabilities to edit.")
        shape = tuple(family.sizes[:-1].tolist())
        table = _checked_table(values, self.node(node), shape)
        edited = TableFamily.of(at, family.parents, table)
        families = tuple(edited if each is family else each for each in network.families)
        return BayesianNetwork(replace(network, families=families), self.name)

    def as_classifier(self, node: str) -> SavedModel:
        """The network as a model that predicts one of its nodes from the others.

        Parameters
        ----------
        node : str
            The class.

        Returns
        -------
        SavedModel
            A model such as `load` gives, with the network's probabilities and no counts.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import NETWORKS
        >>> network = bl.read_network(NETWORKS["sprinkler"].path)
        >>> float(network.as_classifier("rain").what_if({"cloudy": "yes"})["yes"].round(3))
        0.8
        """
        return SavedModel(classifier_of(self.network_, self.network_.find(node), self.name))


def _checked_table(values: Any, old: NodeTable, shape: tuple[int, ...]) -> Any:
    what, like = f"The table of {quoted(old.name)}", old.values
    if isinstance(values, pd.Series):
        values = values.to_frame().T
    if isinstance(values, pd.DataFrame) and values.shape == like.shape:
        for axis, labels in enumerate(like.axes):
            if set(values.axes[axis]) == set(labels):
                values = values.reindex(labels, axis=axis)
    try:
        table = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} takes numbers only, as many in each row.") from None
    n_rows, n_states = int(np.prod(shape[:-1])), shape[-1]
    if table.shape not in (shape, (n_rows, n_states)):
        raise InputError(f"{what} needs {n_rows:,} by {n_states:,} probabilities.")
    table = table.reshape(n_rows, n_states)
    fits = (table >= 0).all(axis=1) & (abs(table.clip(0, 2).sum(axis=1) - 1) <= ROUNDING * 1.001)
    if not fits.all():
        raise InputError(
            f"{what} needs probabilities of 0 or more that add up to 1 in each row. Mend row "
            f"{fits.argmin() + 1:,}."
        )
    return (table / table.sum(axis=1, keepdims=True)).reshape(shape)


def read_network(source: Any, name: str | None = None) -> BayesianNetwork:
    """Open a network that another program wrote.

    Parameters
    ----------
    source : path, bytes or open file
        BIF, XMLBIF, XDSL or Hugin NET, which may be gzipped.
    name : str, optional
        The file's name, where `source` has none.

    Returns
    -------
    BayesianNetwork
        The network, called after the file.

    Examples
    --------
    >>> import bayeslens as bl
    >>> text = b'''network coin {}
    ... variable side { type discrete [ 2 ] { heads, tails }; }
    ... probability ( side ) { table 0.5, 0.5; }'''
    >>> bl.read_network(text, "coin.bif").query()["side"].to_dict()
    {'heads': 0.5, 'tails': 0.5}
    """
    from .formats.networks import parse_network

    path = name or (source if isinstance(source, str | Path) else getattr(source, "name", None))
    called = Path(Path(str(path)).name.removesuffix(".gz")).stem if path else None
    return BayesianNetwork(parse_network(source, name), called)
