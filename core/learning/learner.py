"""What every learner does around its own method: checks, balancing, priors and provenance."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, NonNegativeInt, SkipValidation

from ..arrays import Floats
from ..catalogue import ESTIMATORS
from ..data.balance import rebalance
from ..data.choices import ColumnChoices
from ..data.costs import Costs, prior_vector
from ..data.dataset import Cases, Dataset, without_empty_classes
from ..data.row_order import in_fixed_order
from ..model.fitted import FittedModel
from ..model.network import Network
from ..model.predictor import Predictor
from ..parallel import one_blas_thread
from .hyperparameters import Balancing, checked, hyperparameters
from .profile import make_profile


def _as_seed(state: Any) -> Any:
    """As in scikit-learn, None draws from NumPy's global stream, and a generator from itself."""
    if isinstance(state, np.random.Generator):
        return int(state.integers(1 << 31))
    if state is None or isinstance(state, np.random.RandomState):
        return int((state or np.random).randint(1 << 30))
    return state


@dataclass(kw_only=True, repr=False, eq=False)
class Learner(Balancing):
    """Its fields are its hyperparameters. By itself it learns the prior alone.

    Parameters
    ----------
    columns : dict, optional
        {column: ColumnChoice, or a dict of its arguments}, in place of the guesses.
    costs : dict, optional
        {true class: {predicted class: cost}}; a mistake that is not named costs 1. `predict` then
        gives the cheapest class, and the probabilities do not change.
    random_state : int, Generator, RandomState or None, default=0
        The seed of whatever is drawn. None takes one from NumPy's global stream at each fit.
    """

    columns: SkipValidation[ColumnChoices | None] = None
    costs: SkipValidation[Costs | None] = None
    random_state: Annotated[NonNegativeInt, BeforeValidator(_as_seed)] = 0

    _draws_rows: ClassVar[bool] = False
    _is_final = True  # or else `_fit` may spare what only describes the model

    def learn(self, data: Dataset, final: bool = True) -> Predictor:
        """Learn a model, and leave this object as it is.

        Parameters
        ----------
        data : Dataset
            Typed rows with their classes.
        final : bool, default=True
            A model that is not final, such as a fold's, can predict but not be questioned.

        Returns
        -------
        Predictor
            The value that `fit` keeps as `model_`.

        Examples
        --------
        >>> import bayeslens as bl, pandas as pd
        >>> X = pd.DataFrame({"sky": ["sun", "sun", "sun", "rain"]})
        >>> from bayeslens.data.inputs import as_dataset
        >>> data = as_dataset(X, ["go", "go", "stay", "stay"])
        >>> bl.NaiveBayes().learn(data).classes.tolist()
        ['go', 'stay']
        """
        learner, present = checked(self), data.class_counts > 0
        learner._is_final = final
        prior: Floats | None = np.ones(len(present)) if self.balance == "priors" else None
        if learner.priors is not None:
            prior = prior_vector(learner.priors, data.classes)
        data = self._prepared(data)
        balanced = rebalance(data, learner.balance, learner.random_state)
        with one_blas_thread:
            model = learner._fit(balanced).with_costs(self.costs)
            if prior is not None:
                model = model.with_prior(prior[present] / prior[present].sum())
            if not (final and isinstance(model, FittedModel)):
                return model
            # Of the rows as they came, since a new file is not rebalanced.
            own = self._as_profile(model) if balanced is data else None
            profile = make_profile(data, own, model.infers)
        settings = hyperparameters(learner)
        del settings["costs"]
        names = [kind.__name__ for kind in type(self).__mro__]
        name = next((name for name in names if name in ESTIMATORS), names[0])
        notes = model.provenance.notes
        if data.weights and data.weights.note:
            notes += (data.weights.note,)
        provenance = replace(model.provenance, estimator=name, settings=settings, notes=notes)
        if data.weights and data.weights.unit is None:
            provenance = replace(provenance, sampling_weights=True)
        return replace(model, profile=profile, provenance=provenance)

    def _learn_for(self, data: Dataset, cases: Cases) -> Predictor:
        """A model that is not final, but answers these cases as a final one would."""
        model = self.learn(data, final=False)
        if not isinstance(model, FittedModel) or not model.unknown_cells(cases):
            return model
        return replace(model, profile=make_profile(self._prepared(data), None, infers=True))

    def _prepared(self, data: Dataset) -> Dataset:
        data = without_empty_classes(data)
        return in_fixed_order(data) if self._draws_rows else data

    def _fit(self, data: Dataset) -> Predictor:
        return Predictor.of(data)

    def _as_profile(self, model: FittedModel) -> Network | None:
        """A network of the model that also describes how the columns go together."""
        return None


def width_notes(data: Dataset, most: int, opening: str) -> tuple[str, ...]:
    if len(data.schema.fields) <= most:
        return ()
    return (f"{opening} the {most} columns most tied to the class, since the table is so wide.",)
