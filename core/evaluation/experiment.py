"""A table, typed once and split once, on which any number of models can be run."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from ..arrays import Floats, Ints
from ..data.choices import ColumnChoice, ColumnChoices, checked_choices
from ..data.costs import cost_matrix
from ..data.dataset import Cases, Dataset, make_dataset, with_class_order
from ..data.encoded import encode_training
from ..data.fields import plan_fields
from ..data.folds import Split, assign_folds
from ..data.inputs import as_cases
from ..data.labels import label_text, match
from ..data.lookup import find_column
from ..data.problems import describe_problems, unknown_values
from ..data.weights import Weighting, effective_size
from ..errors import InputError
from ..estimators.base import Classifier
from ..estimators.classifiers import AODE, Majority
from ..estimators.methods import BayesMethods
from ..estimators.saved import SavedModel
from ..learning.auto import AutoLearner
from ..learning.plain import PlainLearner
from ..learning.scorecard import ScorecardLearner
from ..parallel import run_tasks
from ..reading.wording import quoted
from .last_label import LastLabel
from .overlap import copied_rows
from .splits import Splitting, date_order, given_splits, random_splits, time_splits, time_steps

BLOCKS = 20
# With fewer rows times classes, these models spend their time in Python, column by column.
SHORT_TABLE = 6000
_BY_COLUMN = Majority, LastLabel, PlainLearner, ScorecardLearner, AutoLearner


@dataclass(frozen=True)
class Run:
    """One model's results on an experiment."""

    key: str
    estimator: Any  # fitted on all the rows
    proba: Floats  # (tested rows, classes), in the order of `Experiment.tested`
    training_proba: Floats  # of `estimator`, for the rows that it learned from
    fit_seconds: float  # the mean over the splits
    refitted: bool = False  # it came fitted, and only its settings were used
    notes: tuple[str, ...] = ()
    # Scores that no decision changes, so that other costs need not work them out again.
    kept: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    working_on: tuple[str, ...]
    finished: tuple[Run, ...] = ()  # the runs that this step completed


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    proba: Floats
    seconds: float


class Experiment:
    """`splits` index the rows of `data` for training, and those of `asked` for testing: the same
    rows, unless there is a separate `test` table. `frame` and `truth` describe the asked rows.
    `cv` gives the splits, as in scikit-learn, and `source` holds the `Schema`'s fields on where
    the table and its class came from. Classes are sorted, or if they were cut keep their order.
    A row with a count is there once for each of its cases."""

    def __init__(
        self,
        frame: pd.DataFrame,
        target: str,
        plan: Splitting | None = None,
        columns: ColumnChoices | None = None,
        test: pd.DataFrame | None = None,
        cv: Any = None,
        weighting: Weighting = Weighting(),  # noqa: B008
        **source: Any,
    ) -> None:
        self.plan = plan = plan or Splitting()
        ways = sum(way is not None for way in (test, plan.holdout, plan.time, cv))
        if ways > 1 or (plan.group and (plan.time or test is not None)):
            raise InputError(
                "Choose one way to split: a hold-out, a test table, time order or cv; groups go "
                "with folds or a hold-out."
            )
        if plan.time is None and (plan.cutoff or plan.walk or plan.gap):
            raise InputError(
                "A cut-off, a gap and walk-forward testing need a time column. Name one."
            )
        if plan.repeats > 1 and (plan.holdout or plan.time or test is not None or cv is not None):
            raise InputError("Only cross-validation can be repeated. Leave out the repeats.")
        self.target = find_column(frame, target, "the class")
        self.weighting, self._given = weighting, frame
        columns = weighting.others(frame, columns)
        frame, origins, self._table_weights = weighting.apply(frame, self.target)
        if origins is not None and cv is not None and not hasattr(cv, "split"):
            cv = _among_cases(cv, origins, len(self._given))
        self._table, self._test, self._cv, self._source = frame, test, cv, source
        self._choices = checked_choices(columns)
        kept_out = self._keep_out(name) if (name := plan.group or plan.time) else []
        self.data, self._rows = self._dataset(self._choices)
        self.classes = self.data.classes
        self.notes = self.data.notes + kept_out
        if unlabelled := len(frame) - len(self._rows):
            lost = float(unlabelled)
            if (weights := self._table_weights) and weights.unit:
                lost = np.delete(weights.values, self._rows).sum()
            self.notes.append(f"Rows without a class were set aside: {lost:,.0f}.")
        self.frame = frame.iloc[self._rows] if unlabelled else frame
        self._training_frame, self.truth = self.frame, self.data.y
        self.weights = self.data.weights
        if self.weights and self.weights.note:
            self.notes.append(self.weights.note)
        self.splits, self.description, notes = self._split()
        self.notes += notes
        self.asked = self._asked(self.data)
        self.tested: Ints = np.concatenate([test_rows for _, test_rows in self.splits])
        self.tested_truth: Ints = self.truth[self.tested]
        self.tested_weights = self.weights.values[self.tested] if self.weights else None
        self.bounds: Ints = np.cumsum([0, *(len(test_rows) for _, test_rows in self.splits)])

    @property
    def has_numbers(self) -> bool:
        return self.data.has_numbers

    @property
    def training_size(self) -> float:
        return float(self.data.weights.effective.sum() if self.data.weights else len(self.data))

    def effective_size(self, rows: Ints) -> float:
        """How many rows without weights would tell as much as these asked rows."""
        if self.weights is None:
            return len(rows)
        if self.weights.unit:
            return float(self.weights.effective[rows].sum())
        return effective_size(self.weights.values[rows])

    @cached_property
    def repeats(self) -> int:
        """How often a row is tested."""
        return round(len(self.tested) / np.count_nonzero(np.bincount(self.tested)))

    @cached_property
    def blocks(self) -> Ints:
        """A block for each test row. Rows that could move together share one: neighbours in time,
        or a group."""
        groups = self.data.groups
        if groups is not None and self.data.time_gap is not None:
            steps: Ints = groups[self.tested] - groups[self.tested].min()
            return steps * BLOCKS // (int(steps.max()) + 1)
        # Not by class: a difference that comes from the test rows' mix of classes is chance too.
        together = self.tested if groups is None else groups[self.tested]
        return assign_folds(np.zeros(len(together), np.int64), BLOCKS, 0, together)

    def run(self, models: Mapping[str, Any], jobs: int = -1) -> Iterator[Progress]:
        """Fit each model on every split and on all rows, reporting after each split.

        The quick models go first and together, sharing each fold's bins.
        """
        given, models = models, {key: self._seeded_copy(model) for key, model in models.items()}
        for key, model in models.items():
            if self.data.weights and not _takes_weights(model):
                raise InputError(
                    f"{quoted(key)} takes no sample_weight, so it cannot learn from weighted "
                    "rows, or from fractional or very large counts. Leave it out."
                )
        quick = {key: model for key, model in models.items() if is_quick(model)}
        slow = [{key: model} for key, model in models.items() if key not in quick]
        batches = [quick, *slow] if quick else slow
        # Each split with the bins that it has so far, which later batches need not find again.
        splits: list[tuple[Split | None, dict[Any, Any]]]
        splits = [(split, {}) for split in (None, *self.splits)]
        done, total = 0, len(batches) * len(splits)
        for batch in batches:
            yield Progress(done, total, tuple(batch))
            prepared = [(model, *self.data_for(model)) for model in batch.values()]
            fits, is_short = [], len(self.data) * len(self.classes) < SHORT_TABLE
            are_light = is_short and all(isinstance(model, _BY_COLUMN) for model in batch.values())
            for fitted in run_tasks(partial(self._fit_all, prepared), splits, jobs, are_light):
                fits.append(fitted)
                done += 1
                if len(fits) < len(splits):
                    yield Progress(done, total, tuple(batch))
            by_model = zip(batch, zip(*fits, strict=True), strict=True)
            runs = tuple(_gather(key, given[key], own) for key, own in by_model)
            yield Progress(done, total, tuple(batch), runs)

    def fit(self, model: Any) -> Any:
        """A copy of a BayesLens model, fitted on all rows as `run` would fit it."""
        return self._seeded_copy(model).fit_dataset(self.data_for(model)[0])

    def predictor(self, models: Iterable[Any]) -> Callable[[Split], list[Any]]:
        """From a split to its test rows' probabilities, under a fresh copy of each model."""
        prepared = [(model, *self.data_for(model)) for model in models]
        return lambda split: [fit.proba for fit in self._fit_all(prepared, (split, {}))]

    def _seeded_copy(self, model: Any) -> Any:
        """A copy of the model, which takes the split's seed unless it has one of its own. A model
        from a file is tested as it is, unless it learned from this very table."""
        if isinstance(model, FrozenEstimator):
            return SavedModel(model.model_) if isinstance(model.estimator, BayesMethods) else model
        if isinstance(model, SavedModel):
            rows = as_cases(self._training_frame, model.schema_, "the model")
            if not model.model_.profile.describes(rows):
                return model
        model = clone(model)
        if isinstance(model, Classifier):
            cost_matrix(model.costs or {}, self.classes)
        if isinstance(model, ScorecardLearner):
            model = model._settled(self.data_for(model)[0])
        unset = (None, 0) if isinstance(model, Classifier) else (None,)
        seeds = {
            name: self.plan.seed
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value in unset
        }
        return model.set_params(**seeds)

    def _keep_out(self, name: str) -> list[str]:
        """The column that splits the rows is a predictor only if the analyst says to use it."""
        cells = self._table[find_column(self._table, name, "the split")]
        column = str(cells.name)
        choice = self._choices.get(column, ColumnChoice())
        if choice.use is not None or cells.name == self.target:
            return []
        self._choices[column] = choice.model_copy(update={"use": False})
        if not plan_fields({column: cells}, {column: choice})[0]:
            return []
        job = "groups" if self.plan.group else "orders"
        return [
            f"{quoted(column)} {job} the rows for testing, so it is left out of the models. To "
            "keep it in them, choose to use it."
        ]

    def _dataset(self, choices: Mapping[str, ColumnChoice]) -> tuple[Dataset, Ints]:
        labels = self._table[self.target]
        data, rows = make_dataset(
            self._table.drop(columns=[self.target]), labels, choices, self._table_weights
        )
        data = replace(data, schema=replace(data.schema, **self._source))
        if data.schema.class_cuts and not self.choice(self.target).order:
            data = with_class_order(data, labels.cat.categories)
        return data, rows

    def choice(self, column: str) -> ColumnChoice:
        return self._choices.get(column, ColumnChoice())

    def data_for(self, model: Any) -> tuple[Dataset, Cases]:
        """The training rows and the asked rows, under the model's own choices for columns."""
        own = checked_choices(model.columns) if isinstance(model, Classifier) else {}
        own = self.weighting.others(self._given, own)
        # A model's choice of bins or role does not bring back a column that was left out.
        for name, choice in own.items():
            if choice.use is None and self.choice(name).use is False:
                own[name] = self.choice(name)
        if self._choices | own == self._choices:
            return self.data, self.asked
        data, _ = self._dataset(self._choices | own)
        data = replace(data, groups=self.data.groups, time_gap=self.data.time_gap)
        return data, self._asked(data)

    def _asked(self, data: Dataset) -> Cases:
        return data.cases if self._test is None else data.schema.read(self.frame)

    def _split(self) -> tuple[list[Split], str, list[str]]:
        plan = self.plan
        if self._test is not None:
            return self._split_by_table(self._test)
        if plan.time:
            times = self.frame[find_column(self.frame, plan.time, "time")]
            steps, distinct = time_steps(times)
            self.data = replace(self.data, groups=steps, time_gap=plan.gap)
            return time_splits(plan, steps, distinct, date_order(times))
        if plan.group:
            groups = pd.factorize(self.frame[find_column(self.frame, plan.group, "groups")])[0]
            # A row without a group is a group of its own.
            groups = np.where(groups < 0, -1 - np.arange(len(groups)), groups)
            self.data = replace(self.data, groups=groups)
        if self._cv is not None:
            return given_splits(self._cv, self._table, self._rows, self.data)
        return random_splits(plan, self.data.y, self.data.groups)

    def _split_by_table(self, test: pd.DataFrame) -> tuple[list[Split], str, list[str]]:
        notes, self.weights = [], None
        if (column := self.weighting.column) is not None:
            if match([str(column)], list(map(str, test.columns)))[0] < 0:
                notes.append(f"The test table lacks {quoted(column)}, so its rows count equally.")
            else:
                test, _, self.weights = self.weighting.apply(test)
        labels = test[find_column(test, str(self.target), "the test table's class")]
        self.weights = self.weights and self.weights.take(np.flatnonzero(labels.notna()))
        self.frame = test[labels.notna().to_numpy()]
        codes, found = pd.factorize(labels.dropna())
        known = match(list(map(label_text, found)), list(map(label_text, self.classes)))
        if not len(known) or (known < 0).any():
            cause = "no row with a class"
            if len(known):
                cause = f"a class {quoted(found[known.argmin()])} that the training table lacks"
            raise InputError(f"The test table has {cause}. Mend its column {quoted(self.target)}.")
        if not self.data.schema.locate(test.columns):
            raise InputError("The test table has none of the training table's columns.")
        self.truth = known[codes].astype(np.uint16)
        if unlabelled := len(test) - len(self.frame):
            notes.append(f"Test rows without a class were set aside: {unlabelled:,}.")
        copied = copied_rows(self.data, self._asked(self.data), self.truth)
        if copied.all():
            raise InputError(
                "Every row of the test table is in the training table, so it would test nothing "
                "new. Choose another test table, or use folds."
            )
        if copied.any():
            self.frame, self.truth = self.frame[~copied], self.truth[~copied]
            self.weights = self.weights and self.weights.take(np.flatnonzero(~copied))
            notes.append(f"Test rows that repeat a training row were set aside: {copied.sum():,}.")
        asked, variables = self._asked(self.data), encode_training(self.data).variables
        problems = [*asked.unreadable, *unknown_values(variables, asked.columns)]
        notes += [f"In the test table: {sentence}" for sentence in describe_problems(problems)]
        split = np.arange(len(self.data)), np.arange(len(self.frame))
        return [split], f"a separate test table of {len(self.frame):,} rows", notes

    def _fit_all(
        self, prepared: list[tuple[Any, Dataset, Cases]], task: tuple[Split | None, dict[Any, Any]]
    ) -> list[_Fitted]:
        """Without a split, models train and are scored on all the rows."""
        split, variables = task
        train, test = split or (slice(None), slice(None))
        parts: dict[int, tuple[Dataset, Cases]] = {}
        results = []
        for model, data, asked in prepared:
            if id(data) not in parts:
                parts[id(data)] = data.take(train), (asked if split else data.cases).take(test)
            training, cases = parts[id(data)]
            shared = variables if data is self.data else {}
            training.variables.update(shared)
            started = time.perf_counter()
            if isinstance(model, Classifier):
                fitted = model._learn_for(training, cases) if split else model.learn(training)
                seconds = time.perf_counter() - started
                proba: Floats = np.zeros((cases.n_rows, len(self.classes)))
                proba[:, training.class_counts > 0] = fitted.proba(cases)
                model = copy(model)
                model.model_ = fitted
            elif isinstance(model, LastLabel):
                seconds, proba = 0.0, model.proba(data, train, test)
            else:
                sources = {item.source for item in data.schema.fields}
                used = [name for name in self._table if str(name) in sources]
                if not isinstance(model, SavedModel):  # a frozen one ignores this
                    X, y = self._training_frame[used].iloc[train], self.classes[training.y]
                    weights = {"sample_weight": training.effective_weights} if data.weights else {}
                    model = clone(model).fit(X, y, **weights)
                seconds = time.perf_counter() - started
                frame = (self.frame if split else self._training_frame).iloc[test]
                proba = proba_of(model, frame, used, self.classes, quiet=split is not None)
            shared.update(training.variables)
            results.append(_Fitted(None if split else model, proba, seconds))
        return results


def _among_cases(cv: Any, origins: Ints, n_rows: int) -> Iterator[list[Ints]]:
    """Splits of a table's rows, as splits of their cases."""
    for pair in cv:
        parts = (
            np.bincount(np.arange(n_rows)[np.asarray(rows)], minlength=n_rows) for rows in pair
        )
        yield [np.repeat(np.arange(len(origins)), times[origins]) for times in parts]


def _takes_weights(model: Any) -> bool:
    learns_nothing = isinstance(model, LastLabel | SavedModel | FrozenEstimator)
    return learns_nothing or bool(has_fit_parameter(model, "sample_weight"))


def is_quick(model: Any) -> bool:
    return isinstance(model, Majority | LastLabel | PlainLearner) and not isinstance(model, AODE)


def proba_of(
    model: Any, frame: pd.DataFrame, used: list[Any], classes: np.ndarray, quiet: bool = False
) -> Floats:
    """From any scikit-learn classifier; one without probabilities is taken as certain. If
    `quiet`, a saved model does not warn of the cells that it cannot use."""
    if not isinstance(model, SavedModel):  # which finds its own columns, and can do without some
        names = getattr(model, "feature_names_in_", used)
        frame = frame[[find_column(frame, name, "a model") for name in names]]
    if not hasattr(model, "predict_proba"):
        return np.where(np.equal.outer(model.predict(frame), classes), 1.0, 0.0)
    proba = np.zeros((len(frame), len(classes)))
    known = match(list(map(label_text, model.classes_)), list(map(label_text, classes)))
    if (known < 0).any():
        unknown = quoted(model.classes_[known.argmin()])
        raise InputError(f"A fitted model has the class {unknown}, which the table lacks.")
    if quiet and isinstance(model, SavedModel):
        proba[:, known] = model.model_.proba(as_cases(frame, model.schema_, "the model"))
    else:
        proba[:, known] = model.predict_proba(frame)
    return proba


def _gather(key: str, given: Any, fits: Iterable[_Fitted]) -> Run:
    whole, *folds = fits
    proba = np.concatenate([fold.proba for fold in folds])
    seconds = float(np.mean([fold.seconds for fold in folds]))
    run = Run(key, whole.estimator, proba, whole.proba, seconds)
    if isinstance(whole.estimator, FrozenEstimator | SavedModel):
        note = f"{quoted(key)} was tested as it is. Any rows that it learned from flatter it."
        return replace(run, notes=(note,))
    if hasattr(given, "classes_"):
        why = "To test it as it is on new rows, wrap it in scikit-learn's FrozenEstimator."
        if isinstance(given, SavedModel):
            why = "It learned from these very rows, so as it is it would know the answers."
        note = (
            f"{quoted(key)} was already fitted, but was refitted on each split, so only its "
            f"settings are tested. {why}"
        )
        return replace(run, refitted=True, notes=(note,))
    return run
