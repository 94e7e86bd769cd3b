"""Models compared in the background, for as long as some visitor wants them.

Quick and slow models have an executor each, so first results never queue behind a slow model. A
requester has one batch at a time in each, so one huge table cannot take all the workers.
"""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from threading import Condition, Event
from typing import Any

from sklearn.frozen import FrozenEstimator

from bayeslens.evaluation.experiment import Experiment, Progress, Run, is_quick
from bayeslens.interrupt import Abandoned, stopped_by

from .turns import PAGE_RUNS, GivingWay

SPARE_RUNS = 12  # kept though nobody wants them, so that undoing a change costs nothing
WORKERS = 4  # of each executor; a visitor asks for two comparisons at most
HEAD_START_SECONDS = 1.5
RunKey = tuple[str, str]  # a model's name, and its kind and parameters


class _StaggeredExecutor(ThreadPoolExecutor):
    """Starts a task when the one before has ended or had its head start. Each spreads its folds
    over the cores, so many at once would mostly wait on each other."""

    def __init__(self, name: str) -> None:
        super().__init__(WORKERS, name)
        self.queue = ThreadPoolExecutor(1, f"{name}-queue")

    def enqueue(self, task: Callable[[], None]) -> None:
        self.queue.submit(lambda: wait([self.submit(task)], HEAD_START_SECONDS))


_QUICK, _SLOW = _StaggeredExecutor("quick-models"), _StaggeredExecutor("slow-models")


@dataclass(frozen=True)
class Status:
    """How far one requester's models have come."""

    runs: dict[str, Run]
    failures: dict[str, Exception]
    pending: list[str]
    progress: Progress | None


@dataclass(eq=False)
class _Batch:
    """Quick models, which share each fold's bins, or a single slow one."""

    runner: "ComparisonRunner | None"  # None once stopped, so that a queue holds on to no table
    models: dict[RunKey, Any]
    stop: Event
    progress: Progress | None = None

    def run(self) -> None:
        if runner := self.runner:
            with suppress(Abandoned), stopped_by(self.stop):
                runner._run(self, list(self.models))


def run_key(name: str, model: Any) -> RunKey:
    """Two saved models can have the same settings. A run holds its own, so no id comes back."""
    own = id(model.estimator.model_) if isinstance(model, FrozenEstimator) else model.get_params()
    return name, f"{type(model).__name__} {own}"


class ComparisonRunner:
    """One experiment's runs. A model runs once, whoever asks and whatever it is compared with."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._changed = Condition()
        self._wanted: dict[Hashable, dict[RunKey, Any]] = {}
        self._results: dict[RunKey, Run | Exception] = {}
        self._batches: dict[tuple[Hashable, ThreadPoolExecutor], _Batch] = {}

    def request(self, requester: Hashable, models: Mapping[str, Any]) -> None:
        """Say which models a requester wants now, in place of those it wanted before."""
        with self._changed:
            self._wanted[requester] = {run_key(*named): named[1] for named in models.items()}
            if not models:
                del self._wanted[requester]
            self._schedule()

    def finished(self, name: str, model: Any) -> Run | None:
        result = self._results.get(run_key(name, model))
        return result if isinstance(result, Run) else None

    def status(self, requester: Hashable, timeout: float = 0) -> Status:
        """Waits up to `timeout` seconds for all of the requester's models, or in a crowd for the
        quick ones."""
        with self._changed:
            wanted = self._wanted.get(requester, {})
            awaited = {key for key in wanted if is_quick(wanted[key]) or not PAGE_RUNS.is_crowded}
            self._changed.wait_for(lambda: awaited <= self._results.keys(), timeout)
            results = {key[0]: self._results.get(key) for key in wanted}
            batches = [batch for batch in self._batches.values() if batch.models.keys() & wanted]
            return Status(
                {name: found for name, found in results.items() if isinstance(found, Run)},
                {name: found for name, found in results.items() if isinstance(found, Exception)},
                [name for name, found in results.items() if found is None],
                batches[0].progress if batches else None,
            )

    def _schedule(self) -> None:
        """Drop the batches that are done or have a model that nobody wants, and submit the next."""
        wanted = {key for models in self._wanted.values() for key in models}
        for place, batch in list(self._batches.items()):
            unfinished = batch.models.keys() - self._results.keys()
            if not unfinished or unfinished - wanted:
                batch.stop.set()
                batch.runner = None
                del self._batches[place]
        for requester, models in self._wanted.items():
            self._submit_next(requester, models)

    def _submit_next(self, requester: Hashable, models: dict[RunKey, Any]) -> None:
        """The quick models together, and once they are done the slow ones in turn."""
        pending = [key for key in models if key not in self._results]
        quick = [key for key in pending if is_quick(models[key])]
        submitted = {key for batch in self._batches.values() for key in batch.models}
        keys = [key for key in quick or pending if key not in submitted]
        place = requester, _QUICK if quick else _SLOW
        if not keys or place in self._batches:
            return
        keys = keys if quick else keys[:1]
        stop = Event() if quick else GivingWay()
        self._batches[place] = batch = _Batch(self, {key: models[key] for key in keys}, stop)
        if quick:
            _QUICK.enqueue(batch.run)
        else:  # by way of the other queue, to let the first results that wait there start first
            _QUICK.queue.submit(_SLOW.enqueue, batch.run)

    def _run(self, batch: _Batch, keys: list[RunKey]) -> None:
        named = {key[0]: key for key in keys}
        try:
            for step in self.experiment.run({key[0]: batch.models[key] for key in keys}):
                batch.progress = step
                if step.finished:
                    self._record({named[run.key]: run for run in step.finished})
        except Abandoned:
            raise
        except Exception as error:  # raised again on the page that asked for the model
            if len(keys) == 1:
                self._record({keys[0]: error})
            else:  # one at a time, to find whose fault it was
                for key in keys:
                    self._run(batch, [key])

    def _record(self, results: Mapping[RunKey, Run | Exception]) -> None:
        with self._changed:
            self._results |= results
            wanted = {key for models in self._wanted.values() for key in models}
            for key in [key for key in self._results if key not in wanted][:-SPARE_RUNS]:
                del self._results[key]
            self._changed.notify_all()
            self._schedule()
