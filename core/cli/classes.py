"""The flags that name classes: the positive one, priors, costs and a threshold."""

from typing import Any

import numpy as np

from .. import analysis
from ..data.costs import class_position, cost_matrix, named_costs, rarest, threshold_costs
from ..data.labels import label_text, match
from ..errors import InputError
from ..reading import Table
from ..reading.wording import listed, quoted
from ..settings import Settings
from .options import ColumnFlags


def with_named_classes(settings: Settings, flags: ColumnFlags) -> Settings:
    """The flags that can be taken before the table's classes are known."""
    if flags.cost and flags.threshold is not None:
        raise InputError("Give either --cost or --threshold, not both.")
    if flags.prior:
        priors = dict(_amount("--prior", "CLASS=SHARE", text) for text in flags.prior)
        settings = settings.changed(model={"priors": priors})
    return settings.changed(positive=flags.positive or settings.positive)


def with_costs(table: Table, settings: Settings, flags: ColumnFlags) -> Settings:
    """Also spells the positive class as the table does."""
    data = analysis.survey(table, settings).data
    classes, names = data.classes, [label_text(label) for label in data.classes]
    if flags.positive:
        settings = settings.changed(positive=names[class_position(flags.positive, classes)])
    if flags.cost:
        matrix = cost_matrix({}, classes)
        for text in flags.cost:
            mistake, cost = _amount("--cost", "CLASS=COST or TRUE:PREDICTED=COST", text)
            matrix[_cells(mistake, names)] = cost
        settings = settings.changed(costs=named_costs(matrix, classes))
    if flags.threshold is not None:
        positive = settings.positive or names[rarest(data.class_totals)]
        settings = settings.changed(costs=threshold_costs(classes, positive, flags.threshold))
    return settings


def _amount(flag: str, form: str, text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        if name and 0 <= (amount := float(value)) < np.inf:
            return name, amount
    except ValueError:
        pass
    raise InputError(f"{flag} takes {form} with a number of at least 0, not {quoted(text)}.")


def _cells(mistake: str, names: list[str]) -> tuple[int, Any]:
    """A class alone means every way to miss it. Labels may hold colons themselves."""
    if (truth := int(match([mistake], names)[0])) >= 0:
        return truth, np.arange(len(names)) != truth
    for at in [at for at, letter in enumerate(mistake) if letter == ":"]:
        truth, predicted = match([mistake[:at], mistake[at + 1 :]], names).tolist()
        if min(truth, predicted) >= 0:
            return truth, predicted
    raise InputError(f"--cost names {quoted(mistake)}, but the classes are {listed(names, 20)}.")
