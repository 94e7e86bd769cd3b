"""What a table says about its class before any model is fitted."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.cells import cross_counts
from ..data.choices import ColumnChoices
from ..data.columns import Column, Numbers
from ..data.cuts import Binning
from ..data.dataset import Dataset, make_dataset
from ..data.encoded import Encoded, encode_training
from ..data.fields import Field
from ..data.labels import BLANK_LABEL
from ..data.lookup import find_column
from ..data.repeats import without_copies
from ..data.variables import Bins, Discrete
from ..data.weights import Weighting
from ..errors import InputError
from ..reading.frames import to_pandas
from ..reading.wording import counted, listed, quoted
from .association import conditional_mutual_information, rank_columns, weights_of_evidence
from .findings import Finding, find_warnings
from .weights import find_weights

_HISTOGRAM_BARS = 30


class Survey:
    """Warnings, class balance, distributions, bins and dependence, from all rows with a class.

    Parameters
    ----------
    frame : DataFrame
        The columns and the class.
    target : str
        The column of the class.
    columns, binning, bins
        As in `NaiveBayes`, so the bins here are the ones that the models use.
    folds : int, default=10
        The folds that you plan, against which a class may be too small.
    count, weight : str, optional
        The column of each row's count, or else of its sampling weight, as in `compare`. Sampling
        weights add up to the effective sample size here.
    data : Dataset, optional
        The same rows, where they have been typed already.

    Attributes
    ----------
    warnings : list of Finding
        What could mislead a model, the gravest first. Each has a `kind`, `message` and `columns`.
    balance : DataFrame
        The `rows` of each class, and their `share`.
    ranking : DataFrame
        Columns, but for text, by their mutual `information` with the class in bits, with its
        `share` of the class's entropy, `chi_square`, `p_value` and, for two classes,
        `information_value`.
    rows_without_class : int
        How many rows were set aside.

    Examples
    --------
    >>> import bayeslens as bl, pandas as pd
    >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
    >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
    >>> survey.balance["share"].to_dict()
    {'n': 0.75, 'y': 0.25}
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        target: str,
        columns: ColumnChoices | None = None,
        *,
        folds: int = 10,
        binning: Binning = "mdl",
        bins: int = 5,
        count: str | None = None,
        weight: str | None = None,
        data: Dataset | None = None,
    ) -> None:
        self._given, self._weighting = to_pandas(frame), Weighting(count, weight)
        name = find_column(self._given, target, "the class")
        frame, _, weights = self._weighting.apply(self._given, name)
        if data is None:
            columns = self._weighting.others(self._given, columns)
            data = make_dataset(frame.drop(columns=[name]), frame[name], columns, weights)[0]
        self._counts = data.weights.counts if data.weights else None
        self.frame, self.data = frame, data
        self._folds, self._binning, self._bins = folds, binning, bins
        self._classes = pd.Index(data.classes, name=data.schema.target)

    @property
    def rows_without_class(self) -> int:
        return len(self.frame) - len(self.data)

    @property
    def balance(self) -> pd.DataFrame:
        counts = self.data.class_totals
        return pd.DataFrame({"rows": counts, "share": counts / counts.sum()}, self._classes)

    @cached_property
    def warnings(self) -> list[Finding]:
        tables = (
            self._counted(self._encoded, self._encoded.weights)
            if self.data.weights
            else self._tables
        )
        found = find_warnings(self._given, self.data, tables, self._folds)
        if self._weighting.column is None:
            found = [*find_weights(self.frame, self.data), *found]
        return found

    @cached_property
    def ranking(self) -> pd.DataFrame:
        # The test takes a number in fifths, which have not seen the class.
        blind = encode_training(without_copies(self.data), "bins", "quantile")
        return rank_columns(
            self._tables, self._counted(blind, blind.weights), self.data.class_totals
        )

    def dependence(self, most: int = 30) -> pd.DataFrame:
        """Mutual information between columns given the class, which naive Bayes takes to be 0.

        Parameters
        ----------
        most : int, default=30
            How many of the best columns of `ranking` to cover.

        Returns
        -------
        DataFrame
            In bits, with a row and a column for each.

        Examples
        --------
        >>> import bayeslens as bl
        >>> from bayeslens.sample_data import SAMPLES
        >>> frame = bl.read_table(SAMPLES["iris"].path).frame
        >>> bl.Survey(frame, "species").dependence(most=3).shape
        (3, 3)
        """
        return conditional_mutual_information(self._encoded, self.ranking.index[:most].tolist())

    def column(self, name: str) -> tuple[Field, Column]:
        """How a column with bins or labels is read, and its cells.

        Parameters
        ----------
        name : str
            A column of numbers or labels.

        Returns
        -------
        field : Field
            Its name, role and choices.
        cells : Column
            Its typed cells.

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
        >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
        >>> field, cells = survey.column("age")
        >>> field.role
        'number'
        """
        if name not in self._tables:
            why = self.data.schema.unused.get(name)
            raise InputError(
                f"{quoted(name)} has no bins or labels{f' ({why})' if why else ''}. "
                f"Choose from {listed(self._tables, 30)}."
            )
        node = [field.name for field in self.data.schema.fields].index(name)
        return self.data.schema.fields[node], self.data.cases.columns[node]

    def counts(self, column: str) -> pd.DataFrame:
        """The rows of each class in each of a column's bins or labels.

        Parameters
        ----------
        column : str
            A column of numbers or labels.

        Returns
        -------
        DataFrame
            A row for each bin or label, and a column for each class.

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
        >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
        >>> survey.counts("age").to_numpy().tolist()
        [[20, 0], [10, 10]]
        """
        node = self.data.schema.fields.index(self.column(column)[0])
        variable, counts = self._encoded.variables[node], self._tables[column]
        assert isinstance(variable, Discrete)
        states = (*variable.states, BLANK_LABEL)[: len(counts)]
        return pd.DataFrame(counts, pd.Index(states, name=column), self._classes)

    def bins(self, column: str) -> pd.DataFrame:
        """How the classes fall in each of a column's bins or labels.

        Parameters
        ----------
        column : str
            A column of numbers or labels.

        Returns
        -------
        DataFrame
            For each bin: its `rows`, and for each class its `rate` there and its weight of evidence
            (`woe`), ln P(bin | class) / P(bin | other classes).

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
        >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
        >>> survey.bins("age")["rate", "y"].tolist()
        [0.0, 0.5]
        """
        counts = self.counts(column)
        rows = counts.sum(axis=1)
        weights = pd.DataFrame(weights_of_evidence(counts.to_numpy()), counts.index, counts.columns)
        parts = {
            "rows": rows.to_frame(""),
            "rate": counts.div(rows, axis=0),
            "woe": weights.where(rows > 0, axis=0),
        }
        return pd.concat(parts, axis=1)

    def cuts(self, column: str) -> tuple[float, ...] | None:
        """Where a number is cut, by choice or as found.

        Parameters
        ----------
        column : str
            A column of numbers or labels.

        Returns
        -------
        tuple of float or None
            None for a column that is no number.

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
        >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
        >>> survey.cuts("age")
        (35.0,)
        """
        field = self.column(column)[0]
        variable = self._encoded.variables[self.data.schema.fields.index(field)]
        return variable.cuts if isinstance(variable, Bins) else field.cuts

    def distribution(self, column: str) -> pd.DataFrame:
        """Like `counts`, but a number has narrow, even bins.

        Parameters
        ----------
        column : str
            A column of numbers or labels.

        Returns
        -------
        DataFrame
            A number's bins are indexed by their middles. The outer two also hold the farthest
            values, up to one in two hundred each.

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> frame = pd.DataFrame({"age": [20, 30, 40, 50] * 10, "buys": list("nnny") * 10})
        >>> survey = bl.Survey(frame, "buys", {"age": {"cuts": [35]}})
        >>> survey.distribution("age").sum().to_dict()
        {'n': 30, 'y': 10}
        """
        cells = self.column(column)[1]
        if not isinstance(cells, Numbers):
            return self.counts(column)
        known = ~np.isnan(cells.values)
        bars, middles = _even_bins(cells.values[known])
        weights = None if self._counts is None else self._counts[known]
        counts = cross_counts(bars, len(middles), self.data.y[known], len(self._classes), weights)
        return pd.DataFrame(counts, pd.Index(middles, name=column), self._classes)

    @cached_property
    def _encoded(self) -> Encoded:
        return encode_training(self.data, "bins", self._binning, self._bins)

    @cached_property
    def _tables(self) -> dict[str, Ints]:
        return self._counted(self._encoded, self._counts)

    def _counted(self, encoded: Encoded, weights: Floats | None) -> dict[str, Ints]:
        """Blanks too few to be a state are still shown, unless they are to be ignored."""
        tables, fields = {}, self.data.schema.fields
        for field, variable, codes in zip(fields, encoded.variables, encoded.codes, strict=False):
            if isinstance(variable, Discrete):
                codes, size = np.minimum(codes, variable.size), variable.size + 1
                counts = cross_counts(codes, size, encoded.codes[-1], encoded.n_classes, weights)
                shows_blanks = counts[-1].any() and not field.ignore_blanks
                tables[variable.name] = counts if shows_blanks else counts[:-1]
        return tables

    def __repr__(self) -> str:
        target, rows = quoted(self.data.schema.target), counted(len(self.data), "row")
        heading = f"{target}: {len(self._classes)} classes in {rows}."
        return "\n".join([heading, *map(str, self.warnings), "", repr(self.ranking.round(4))])


def _even_bins(values: np.ndarray[Any, Any]) -> tuple[Ints, np.ndarray[Any, Any]]:
    """Each value's bin, and the bins' middles. The width is round, so that rounded values do not
    fall into a comb."""
    low, high = np.quantile(values, [0.005, 0.995], method="inverted_cdf")
    if low == high:
        low, high = values.min(), values.max()
    bars = min(_HISTOGRAM_BARS, max(2 * math.sqrt(len(values)), 5))
    least = max(high / bars - low / bars, 1e-12 * abs(low), 1e-300) if high > low else 1.0
    unit = 10.0 ** math.floor(math.log10(least))
    width = unit * next(step for step in (1, 2, 5, 10) if step * unit >= least * 0.75)
    if not (values % 1).any():
        width = max(width, 1.0)
    steps = np.floor(values.clip(low, high) / width + 0.5 + 1e-9).astype(np.int64)
    return steps - steps.min(), np.arange(steps.min(), steps.max() + 1) * width
