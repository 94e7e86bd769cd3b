"""Models compared in the background, for as long as some visitor wants them."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Condition, Event, Thread
from typing import Any

from bayeslens.evaluation.experiment import Experiment, Progress, Run, is_quick
from bayeslens.interrupt import Abandoned, stopped_by

from . import turns

SPARE_RUNS = 12  # kept though nobody wants them, so that undoing a change costs nothing
Entrant = tuple[str, str]  # a model's name, and its kind and parameters


@dataclass(frozen=True)
class Standing:
    """How far one visitor's models have come."""

    runs: dict[str, Run]
    failures: dict[str, Exception]
    pending: list[str]
    progress: Progress | None


@dataclass(eq=False)
class _Job:
    """Models asked for together. Each job has a thread, so a slow one holds up no other."""

    models: dict[Entrant, Any]
    stop: Event = field(default_factory=Event)
    progress: Progress | None = None


def entrant(name: str, model: Any) -> Entrant:
    return name, f"{type(model).__name__} {model.get_params()}"


class Contest:
    """One experiment's runs. A model runs once, whoever asks and whatever it is compared with."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._changed = Condition()
        self._wanted: dict[Hashable, dict[Entrant, Any]] = {}
        self._results: dict[Entrant, Run | Exception] = {}
        self._jobs: list[_Job] = []

    def enter(self, visitor: Hashable, models: Mapping[str, Any]) -> None:
        """Say which models a visitor wants now, in place of those they wanted before."""
        with self._changed:
            self._wanted[visitor] = {entrant(*named): named[1] for named in models.items()}
            if not models:
                del self._wanted[visitor]
            self._schedule()

    def leave(self, visitor: Hashable) -> None:
        self.enter(visitor, {})

    def finished(self, name: str, model: Any) -> Run | None:
        result = self._results.get(entrant(name, model))
        return result if isinstance(result, Run) else None

    def standing(self, visitor: Hashable, patience: float = 0) -> Standing:
        """Waits up to `patience` seconds for all of the visitor's models."""
        with self._changed:
            wanted = self._wanted.get(visitor, {})
            self._changed.wait_for(lambda: wanted.keys() <= self._results.keys(), patience)
            results = {key[0]: self._results.get(key) for key in wanted}
            return Standing(
                {name: found for name, found in results.items() if isinstance(found, Run)},
                {name: found for name, found in results.items() if isinstance(found, Exception)},
                [name for name, found in results.items() if found is None],
                next((job.progress for job in self._jobs if job.models.keys() & wanted), None),
            )

    def _schedule(self) -> None:
        """Stop the jobs with a model that nobody wants, and start those that are missing."""
        wanted = {key for models in self._wanted.values() for key in models}
        for job in self._jobs:
            if job.models.keys() - self._results.keys() - wanted:
                job.stop.set()
        self._jobs = [job for job in self._jobs if not job.stop.is_set()]
        for models in self._wanted.values():
            covered = {*self._results, *(key for job in self._jobs for key in job.models)}
            if missing := {key: model for key, model in models.items() if key not in covered}:
                self._jobs.append(job := _Job(missing))
                Thread(target=self._work, args=[job], name="comparison", daemon=True).start()

    def _work(self, job: _Job) -> None:
        quick = [key for key, model in job.models.items() if is_quick(model)]
        slow = [[key] for key in job.models if key not in quick]
        with suppress(Abandoned), stopped_by(job.stop):
            for keys in filter(None, [quick, *slow]):
                with turns.turn(urgent=keys is quick):
                    self._run(job, keys)
        with self._changed:
            job.stop.set()
            self._schedule()

    def _run(self, job: _Job, keys: list[Entrant]) -> None:
        named = {key[0]: key for key in keys}
        try:
            for step in self.experiment.run({key[0]: job.models[key] for key in keys}):
                job.progress = step
                self._record({named[run.key]: run for run in step.finished})
        except Abandoned:
            raise
        except Exception as error:  # raised again on the page that asked for the model
            if len(keys) == 1:
                self._record({keys[0]: error})
            for key in keys:  # one at a time, to find whose fault it was
                if len(keys) > 1 and key not in self._results:
                    self._run(job, [key])

    def _record(self, results: Mapping[Entrant, Run | Exception]) -> None:
        with self._changed:
            self._results |= results
            wanted = {key for models in self._wanted.values() for key in models}
            for key in [key for key in self._results if key not in wanted][:-SPARE_RUNS]:
                del self._results[key]
            self._changed.notify_all()
