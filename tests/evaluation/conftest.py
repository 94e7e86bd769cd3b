import numpy as np
import pandas as pd
import pytest

import bayeslens as bl


def _loans(rows=300, seed=0, classes=2):
    """A class that shows in two numbers and a label, with a group and a date for each row."""
    rng = np.random.default_rng(seed)
    y = rng.choice(classes, rows, p=[0.8, 0.2] if classes == 2 else None)
    return pd.DataFrame(
        {
            "income": rng.normal(y, 1),
            "debt": rng.normal(-0.5 * y, 1),
            "home": np.where(rng.random(rows) < 0.3 + 0.2 * y, "rents", "owns"),
            "branch": rng.integers(0, 30, rows),
            "day": rng.permutation(pd.date_range("2020-01-01", periods=rows)),
            "outcome": np.array(["paid", "late", "lost"])[y],
        }
    )


@pytest.fixture(scope="session")
def loans():
    return _loans


@pytest.fixture(scope="session")
def result():
    """Two classes, of which "late" is the rarer and the first."""
    return bl.compare(_loans(), "outcome", ["majority", "nb", "gnb", "hc"], folds=5)
