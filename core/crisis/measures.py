"""Measures of a market. The value at a date depends on no later date, but for what is fitted.

CMAX is from Patel and Sarkar (1998), "Crises in developed and emerging stock markets".
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from ..errors import InputError
from ..reading.wording import quoted


def returns(prices: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """The logarithm of each price over the one before."""
    return (prices / prices.shift()).apply(np.log)


def cmax(prices: pd.Series, window: int = 12) -> pd.Series:
    """Each price over the highest of itself and the `window` before it: 1 at a peak, and 0.7
    after a fall of 30%. Blank until there are that many."""
    return prices / prices.rolling(window + 1).max()


@dataclass(frozen=True)
class Components:
    """Principal components of standardised returns. Each rises when most of its assets do."""

    means: pd.Series
    scales: pd.Series
    loadings: pd.DataFrame  # (assets, components)
    explained: pd.Series  # each component's share of the variance

    @classmethod
    def fit(cls, changes: pd.DataFrame, count: int) -> "Components":
        means, scales = changes.mean(), changes.std()
        if len(flat := scales.index[~(scales > 0)]):
            raise InputError(
                f"The asset {quoted(flat[0])} has no changing price before the cut-off. Leave it "
                "out."
            )
        standard = ((changes - means) / scales).dropna(how="all").fillna(0)
        found = PCA(min(count, *standard.shape), svd_solver="full").fit(standard.to_numpy())
        names = [f"component {at + 1}" for at in range(found.n_components_)]
        signs = np.where(found.components_.sum(axis=1) < 0, -1, 1)
        loadings = pd.DataFrame(found.components_.T * signs, changes.columns, names)
        return cls(means, scales, loadings, pd.Series(found.explained_variance_ratio_, names))

    def scores(self, changes: pd.DataFrame) -> pd.DataFrame:
        """A blank return counts as that asset's mean, unless all of a date's are blank."""
        standard = (changes - self.means) / self.scales
        return (standard.fillna(0) @ self.loadings).where(standard.notna().any(axis=1), axis=0)
