"""What one visitor has chosen, the changes to it, and everything computed from it.

    work = state.workspace()
    work.load(Source.upload(name, data))      # or Source.pasted(text), Source.sample(key)
    work.change(target="churn")               # any fields of Settings
    work.table(), work.frame(), work.experiment(), work.model()
    ranks = work.cached("ranks", lambda: rank_columns(work.experiment()), models=False)

Each change is one step that `undo` takes back. One that raises InputError leaves everything as it
was. Results are shared between reruns, and for samples between visitors, so never alter one.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from bayeslens import analysis
from bayeslens.catalogue import MODELS, Entry
from bayeslens.errors import InputError
from bayeslens.estimators.base import Classifier
from bayeslens.estimators.saved import SavedModel, from_json
from bayeslens.evaluation.compare import Models, named_models
from bayeslens.evaluation.comparison import Comparison
from bayeslens.evaluation.experiment import Experiment
from bayeslens.profiling.target import invites_cutting
from bayeslens.reading import Table
from bayeslens.sample_data import SAMPLES
from bayeslens.settings import Settings

from . import relatives, sleeping
from .cache import ResultCache
from .chosen import Chosen, History, Opened, Source, held_bytes
from .runner import ComparisonRunner, Status, run_key
from .visit import Visit

if TYPE_CHECKING:
    from bayeslens.crisis.problem import CrisisProblem

T = TypeVar("T")
FIRST_SAMPLE, FIRST_MODEL = "census", "hc"
LEADERBOARD = "leaderboard"  # the purpose of the main comparison
SAVED = "leaderboard.saved"  # in the view: the keys of the saved models that are on it
NO_CLASS = "No column looks like a class. Pick the one to predict."
_SAMPLE_RESULTS = ResultCache(512)


def for_sample(key: str, settings: Settings) -> Settings:
    sample = SAMPLES[key]
    return settings.changed(target=sample.target).with_columns(sample.left_out, use=False)


class Workspace:
    def __init__(self) -> None:
        self.visit, self.lock, self._depth = Visit(), RLock(), 0
        self.forget()

    def forget(self) -> None:
        """Back to the opening sample, with nothing left to undo."""
        settings = for_sample(FIRST_SAMPLE, Settings(active=FIRST_MODEL))
        self.chosen = Chosen((Opened(Source.sample(FIRST_SAMPLE), settings),))
        self.history = History()
        self.visit.end()

    @property
    def source(self) -> Source:
        return self.chosen.table.source

    @property
    def settings(self) -> Settings:
        """Those in force. The rest are in their `asleep`."""
        return self.chosen.table.settings

    @property
    def active(self) -> str:
        """A key of the catalogue, or a variant's name."""
        return self.settings.active or FIRST_MODEL

    def held_bytes(self) -> int:
        return held_bytes([self.chosen, *self.history.past, *self.history.undone])

    def entry(self, key: str | None = None) -> Entry:
        return analysis.entry(self.settings, key or self.active)

    @contextmanager
    def transaction(self, is_step: bool = True, *, view_only: bool = False) -> Iterator[None]:
        """Several changes as one step. An error takes them back, and costs no result. A change of
        the view alone leaves nothing to free."""
        with self.lock:
            before, self._depth = self.chosen, self._depth + 1
            try:
                yield
            except BaseException:
                self.chosen = before
                raise
            finally:
                self._depth -= 1
                if not (self._depth or view_only):
                    self._release(before)
            if is_step and not self._depth and self.chosen != before:
                self.history.record(before, self.chosen)

    def undo(self) -> None:
        self._travel(self.history.past, self.history.undone)

    def redo(self) -> None:
        self._travel(self.history.undone, self.history.past)

    def choose(self, **fields: Any) -> None:
        """Change fields of `Chosen` that concern no table."""
        with self.transaction():
            self.chosen = replace(self.chosen, **fields)

    def load(self, source: Source, settings: Settings | None = None) -> Opened | None:
        """Switch to another table, unless its class cannot be used. Without `settings` it gets
        those last chosen for it, or else those of a table like it, which is then returned."""
        known = {table.source.key: table for table in self.chosen.tables}.get(source.key)
        relative = None
        with self.transaction():
            if settings is None and not known and source.is_own:
                relative, settings = relatives.inherited(self.chosen, source, self._file)
            if settings is None:
                settings = known.settings if known else self._first_settings(source)
            self._adopt(Opened(source, settings, known.test_file if known else None))
            target = self.settings.target
            if target and not known and not invites_cutting(self.table().frame[target]):
                self.experiment()
        return relative

    def apply(self, settings: Settings) -> None:
        """Replace all the settings."""
        self._adopt(replace(self.chosen.table, settings=settings))

    def change(self, **fields: Any) -> None:
        """As `Settings.changed`: a dict changes part of a section, as in `model={"tabu": 5}`."""
        self.apply(self.settings.changed(**fields))

    def change_model(self, **fields: Any) -> None:
        self.change(model=fields)

    def activate(self, key: str) -> None:
        """Its row stays on the leaderboard when another model becomes the active one."""
        added = [*self.settings.added, key] if key in MODELS else self.settings.added
        self.change(active=key, added=list(dict.fromkeys(added)))

    def test_by(self, split: dict[str, Any], file: Source | None = None) -> None:
        """Split the table in another way, or test on a file, if that can be done."""
        settings = self.settings.changed(
            split=split, test=file and file.name, asleep={"split": None}
        )
        with self.transaction():
            table = self.chosen.table
            self._adopt(replace(table, settings=settings, test_file=file or table.test_file))
            self.experiment()

    def prices(self) -> Table:
        """The file's own table, from which a crisis table is made."""
        return self._file(self.chosen.table)

    def table(self) -> Table:
        return self._table(self.chosen.table)

    def frame(self) -> pd.DataFrame:
        """The table's rows as the models get them: the class cut, and duplicates dropped."""
        table, settings = self.table(), self.settings
        return self.cached("frame", lambda: analysis.prepare(table, settings), models=False)

    def experiment(self) -> Experiment:
        """The typed rows and their splits. Raises InputError if the class cannot be used."""
        return self._runner(self.chosen.table).experiment

    def estimator(self, key: str | None = None, **overrides: Any) -> Classifier:
        """An unfitted model (by default the active one) with the current settings."""
        estimator: Classifier = analysis.estimator(self.table(), self.settings, key or self.active)
        estimator.set_params(**overrides)
        return estimator

    def model(self, key: str | None = None) -> Classifier:
        """A model (by default the active one), fitted on all rows."""
        key, runner = key or self.active, self._runner(self.chosen.table)
        estimator = self.estimator(key)

        def fit() -> Classifier:
            run = runner.finished(key, estimator)
            fitted: Classifier = run.estimator if run else runner.experiment.fit(estimator)
            return fitted

        return self.cached(run_key(key, estimator), fit, models=False)

    def models(self) -> dict[str, Any]:
        """Those of the leaderboard."""
        return analysis.leaderboard(self.table(), self.settings, self.experiment())

    def saved_model(self, source: Source) -> SavedModel:
        assert isinstance(source.content, bytes)
        parse = partial(from_json, source.content, source.name)
        return self.visit.results.get((source, "parsed"), parse)

    def saved_entries(self) -> dict[str, tuple[Any, list[str]]]:
        """The saved models on the leaderboard, with notes. One that cannot be tested is None."""
        wanted = self.settings.view.get(SAVED)
        entries: dict[str, tuple[Any, list[str]]] = {}
        for source in (model.source for model in self.chosen.models):
            if isinstance(wanted, list) and source.key in wanted:
                name = f"{source.name} (saved{f' {len(entries) + 1}' if entries else ''})"
                entry = partial(self._saved_entry, source, name)
                entries[name] = self.cached((source, name), entry, models=False)
        return entries

    def _saved_entry(self, source: Source, name: str) -> tuple[Any, list[str]]:
        try:
            return analysis.saved_entry(self.experiment(), self.saved_model(source), name)
        except InputError as error:
            return None, [str(error)]

    def compare(
        self, models: Models | None = None, purpose: str = LEADERBOARD, timeout: float = 0.25
    ) -> tuple[Comparison, Status]:
        """Start or go on comparing in the background, and give what has finished so far.

        A call replaces the last one with the same `purpose`. `progress.follow` keeps the page
        up to date until the rest have finished.
        """
        runner, settings = self._runner(self.chosen.table), self.settings
        shared = analysis.model_settings(settings)
        named = named_models(runner.experiment, models or self.models(), **shared)
        if models is None:
            named |= {name: entry for name, (entry, _) in self.saved_entries().items() if entry}
        if self.visit.runners.get(purpose) is not runner:
            self.stop(purpose)
        self.visit.runners[purpose] = runner
        runner.request((self.visit, purpose), named)
        status = runner.status((self.visit, purpose), timeout)
        scoring = settings.metric, settings.positive, settings.costs
        comparison = self.cached(
            ("comparison", *(run_key(name, named[name]) for name in status.runs)),
            lambda: Comparison(runner.experiment, status.runs, *scoring),
        )
        return comparison, status

    def status(self, purpose: str) -> Status | None:
        """How far the last `compare` has come, unless it was stopped."""
        runner = self.visit.runners.get(purpose)
        return runner.status((self.visit, purpose)) if runner else None

    def stop(self, purpose: str) -> None:
        """Give up the unfinished models of a `compare`."""
        self.visit.stop_comparing(purpose)

    def cached(self, name: Hashable, compute: Callable[[], T], *, models: bool = True) -> T:
        """A result kept under the current table and settings. `name` holds whatever else it
        depends on, such as `("boundary", work.active, x, y)`. With `models=False` it outlasts a
        change of the model settings, metric, positive class or costs."""
        table = self.chosen.table
        key = table.data_key, table.model_key if models else None, name
        return self._results(table).get(key, compute)

    def widget_key(self, name: str) -> str:
        """For a form, whose unsent values mean nothing with another table, class or columns."""
        return (
            f"{name}-{hashlib.sha256(repr(self.chosen.table.data_key).encode()).hexdigest()[:12]}"
        )

    def problem(self, table: Opened | None = None) -> "CrisisProblem":
        table = table or self.chosen.table
        prices, choices = self._file(table), table.settings.crisis
        assert choices
        key = table.file_key, choices
        return self._results(table).get(key, lambda: analysis.crisis_problem(prices, choices))

    def _first_settings(self, source: Source) -> Settings:
        own = [table for table in self.chosen.tables if not table.source.from_lesson]
        settings = sleeping.for_another_table(own[-1].settings)
        return for_sample(source.sample_key, settings) if source.sample_key else settings

    def _results(self, table: Opened) -> ResultCache:
        """A sample's are shared, and outlast their visitor, unless an upload has a part in them."""
        has_upload = table.test or table.settings.view.get(SAVED)
        return _SAMPLE_RESULTS if table.source.sample_key and not has_upload else self.visit.results

    def _file(self, table: Opened) -> Table:
        def read() -> Table:
            settings = sleeping.woken(table.settings).model_copy(update={"crisis": None})
            return analysis.read(table.source.content, settings, name=table.source.name)

        return self._results(table).get((table.file_key,), read)

    def _table(self, table: Opened) -> Table:
        if not table.in_crisis:
            return self._file(table)
        made = self.problem(table), table.settings, table.source.name
        return self._results(table).get((table.table_key,), lambda: analysis.crisis_table(*made))

    def _runner(self, opened: Opened) -> ComparisonRunner:
        table, settings, file = self._table(opened), opened.settings, opened.test
        if settings.target is None:
            raise InputError(NO_CLASS)

        def start() -> ComparisonRunner:
            test = analysis.read(file.content, settings, file.name, like=table) if file else None
            return ComparisonRunner(analysis.experiment(table, settings, test))

        return self._results(opened).get((opened.data_key,), start)

    def _adopt(self, opened: Opened) -> None:
        with self.transaction():
            settings = opened.settings
            settings = sleeping.woken(settings.changed(active=settings.active or FIRST_MODEL))
            opened = replace(opened, settings=settings)
            table = self._table(opened)
            if opened.in_crisis:
                settings = sleeping.for_crisis(settings, table, self.problem(opened))
            else:
                settings = sleeping.for_table(settings, table)
            opened = replace(opened, settings=settings, columns=tuple(self._file(opened).roles))
            if sleeping.names_classes_or_arcs(settings):
                with suppress(InputError):  # the pages say what is wrong with the class
                    settings = sleeping.for_experiment(settings, self._runner(opened).experiment)
            self.chosen = self.chosen.showing(replace(opened, settings=settings))

    def _travel(self, start: list[Chosen], end: list[Chosen]) -> None:
        with self.transaction(is_step=False):
            if start:
                end.append(self.chosen)
                self.chosen = start.pop()

    def _release(self, before: Chosen) -> None:
        """Stop and free what is of no use to the table as it now stands."""
        now, then = self.chosen.table, before.table
        if now.data_key != then.data_key or now.settings.model != then.settings.model:
            self.visit.stop_comparing()
        wanted: list[Hashable] = [now.file_key, now.table_key, now.data_key]
        wanted += [model.source for model in self.chosen.models]
        self.visit.results.retain(lambda key: key[0] in wanted)
