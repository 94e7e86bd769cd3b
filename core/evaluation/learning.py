"""Predictions from models that saw only a part of each split's training rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..parallel import run_tasks
from ..seeds import seeded
from .experiment import Experiment

SHARES = (0.05, 0.1, 0.25, 0.5, 1.0)
FEWEST_ROWS = 10


def training_part(experiment: Experiment, train: Ints, share: float) -> Ints:
    """Smaller parts lie within larger ones. In time order they are the latest rows; otherwise
    they keep the classes' shares, with at least a row of each."""
    data, size = experiment.data, max(round(share * len(train)), min(FEWEST_ROWS, len(train)))
    if data.time_gap is not None and data.units is not None:
        return np.sort(train[np.argsort(data.units[train], kind="stable")[-size:]])
    shuffled = seeded(experiment.plan.seed).permutation(train)
    by_class = shuffled[np.argsort(data.y[shuffled], kind="stable")]
    counts = np.bincount(data.y[train])
    place = np.concatenate([np.arange(count) / max(count, 1) for count in counts])
    return np.sort(by_class[np.argsort(place, kind="stable")[: max(size, len(counts))]])


def partial_chances(
    experiment: Experiment, models: Mapping[str, Any], parts: list[Ints], jobs: int
) -> dict[str, Floats]:
    """Each model's probabilities for `experiment.tested`, given the training rows of each split."""
    splits = [(part, test) for part, (_, test) in zip(parts, experiment.splits, strict=True)]
    found = list(run_tasks(experiment.predictor(models.values()), splits, jobs))
    return {key: np.concatenate([fold[at] for fold in found]) for at, key in enumerate(models)}
