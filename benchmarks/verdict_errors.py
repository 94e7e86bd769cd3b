"""How often the verdict names a winner where no model can beat another.

python benchmarks/verdict_errors.py --runs 1000
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd

import bayeslens as bl

SPLITS: dict[str, dict[str, Any]] = {
    "10-fold": {},
    "5-fold, 3 repeats": {"folds": 5, "repeats": 3},
    "hold-out": {"holdout": 0.3},
    "cut-off": {"time": "step", "cutoff": "139"},
    "walk-forward": {"time": "step", "folds": 5},
}


def random_labels(rng: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    frame = pd.DataFrame(rng.integers(3, size=(200, 5))).add_prefix("x").astype("category")
    return frame.assign(y=rng.integers(2, size=200)), ["majority", "nb", "hc", "tan", "kdb"]


def rare_random_labels(rng: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    """Ranked by AUC."""
    frame, models = random_labels(rng)
    return frame.assign(y=rng.random(200) < 0.2), models


def one_model(rng: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    """Against the majority class alone, on random labels."""
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"])
    return frame.assign(y=rng.integers(2, size=200)), ["majority", "gnb"]


def equal_clues(rng: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    """Two models, each with one of two columns that are equally telling."""
    y = rng.integers(2, size=200)
    frame = pd.DataFrame({"a": rng.normal(y), "b": rng.normal(y), "y": y})
    return frame, {name: bl.NaiveBayes(columns={name: {"use": False}}) for name in "ab"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print(f"Share of {runs:,} runs that name a best model, a side on arcs, or either")
    for make in (equal_clues, one_model, random_labels, rare_random_labels):
        for title, split in SPLITS.items():
            named = np.zeros(3)
            for seed in range(runs):
                frame, models = make(np.random.default_rng(seed))
                frame = frame.assign(step=frame.index) if "time" in split else frame
                verdict = bl.compare(frame, "y", models, seed=seed, jobs=1, **split).verdict
                claims = [verdict.winner is not None, verdict.arcs_winner is not None]
                named += [*claims, any(claims)]
            shares = "".join(f"{share:8.1%}" for share in named / runs)
            print(f"{make.__name__:20}{title:20}{shares}", flush=True)


if __name__ == "__main__":
    main()
