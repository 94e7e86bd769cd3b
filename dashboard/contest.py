"""Models compared in the background, for as long as some visitor wants them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from threading import Condition, Event, Thread
from typing import Any

from bayeslens.evaluation.experiment import Experiment, Progress, Run
from bayeslens.interrupt import Abandoned, stopped_by

SPARE_RUNS = 12  # kept though nobody wants them, so that undoing a change costs nothing
Entrant = tuple[str, str]  # a model's name, and its kind and parameters


@dataclass(frozen=True)
class Standing:
    """How far one visitor's models have come."""

    runs: dict[str, Run]
    failures: dict[str, Exception]
    pending: list[str]
    progress: Progress | None


def entrant(name: str, model: Any) -> Entrant:
    return name, f"{type(model).__name__} {model.get_params()}"


class Contest:
    """One experiment's runs. A model runs once, whoever asks and whatever it is compared with."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._changed = Condition()
        self._wanted: dict[Hashable, dict[Entrant, Any]] = {}
        self._results: dict[Entrant, Run | Exception] = {}
        self._running: set[Entrant] = set()
        self._stop, self._busy = Event(), False
        self._progress: Progress | None = None

    def enter(self, visitor: Hashable, models: Mapping[str, Any]) -> None:
        """Say which models a visitor wants now, in place of those they wanted before."""
        with self._changed:
            self._wanted[visitor] = {entrant(*named): named[1] for named in models.items()}
            if not models:
                del self._wanted[visitor]
            pending = self._pending()
            if self._running - self._results.keys() - pending.keys():
                self._stop.set()
            if pending and not self._busy:
                self._busy = True
                Thread(target=self._work, name="comparison", daemon=True).start()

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
                self._progress,
            )

    def _pending(self) -> dict[Entrant, Any]:
        return {
            key: model
            for models in self._wanted.values()
            for key, model in models.items()
            if key not in self._results
        }

    def _work(self) -> None:
        most = None  # models in a round; one, after a failure, to find whose it was
        while True:
            with self._changed:
                pending = self._pending()
                # Visitors may want different models under one name, which then take turns.
                keys = dict(list({key[0]: key for key in pending}.items())[:most])
                self._running, self._stop, self._progress = set(keys.values()), Event(), None
                if not keys:
                    self._busy = False
                    return
            try:
                with stopped_by(self._stop):
                    for step in self.experiment.run({name: pending[keys[name]] for name in keys}):
                        self._progress = step
                        self._record({keys[run.key]: run for run in step.finished})
            except Abandoned:
                continue
            except Exception as error:  # raised again on the page that asked for the model
                most = 1
                if len(keys) == 1:
                    self._record(dict.fromkeys(keys.values(), error))

    def _record(self, results: Mapping[Entrant, Run | Exception]) -> None:
        with self._changed:
            self._results |= results
            wanted = {key for models in self._wanted.values() for key in models}
            for key in [key for key in self._results if key not in wanted][:-SPARE_RUNS]:
                del self._results[key]
            self._changed.notify_all()
