"""How time and memory grow, how soon abandoned work stops, and work on a cluster."""

import json
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import psutil

import bayeslens as bl
from bayeslens.formats.saving import to_json
from bayeslens.interrupt import Abandoned, stopped_by

from ..reading import in_new_process
from ..tables import generated
from .timing import Result, peak_memory, seconds


def leaderboard(
    rows: int, columns: int, models: list[str] | None, classes: int = 2
) -> tuple[float, float, float]:
    """Seconds, the process's peak MB, and how much of that came with the table and its work."""
    small = generated("", 2000, 6, numbers=3)
    bl.compare(small.frame, small.target, models, folds=2)  # loads the kernels
    before = psutil.Process().memory_info().rss / 2**20
    problem = generated("", rows, columns, classes, numbers=columns // 2)
    with peak_memory() as peak:
        start = time.perf_counter()
        assert len(bl.compare(problem.frame, problem.target, models).summary)
        elapsed = time.perf_counter() - start
    return elapsed, peak[0], peak[0] - before


def growth(folder: Path) -> Iterator[Result]:
    small, large = (in_new_process(leaderboard, rows, 20, None) for rows in (10**5, 10**6))
    yield Result("Default leaderboard, a million rows by 20", large[0])
    yield Result("Default leaderboard, a million rows by 20, peak memory", large[1], unit="MB")
    yield Result("Ten times the rows, time", large[0] / small[0], unit="x")
    yield Result("Ten times the rows, memory", large[2] / small[2], unit="x")
    wide = in_new_process(leaderboard, 1000, 2000, None)
    yield Result("Default leaderboard, 1,000 rows by 2,000", wide[0], remark=f"{wide[1]:.0f} MB")
    yield Result(
        "Default leaderboard, 2,000 rows and 200 classes",
        in_new_process(leaderboard, 2000, 20, None, 200)[0],
    )


def abandoning(folder: Path) -> Iterator[Result]:
    problem = generated("", 10**6, 20, numbers=10)

    def work(stop: threading.Event, key: str) -> None:
        with suppress(Abandoned), stopped_by(stop):
            bl.compare(problem.frame, problem.target, [key], repeats=3)

    for key in ("hc", "auto", "ensemble", "knn"):
        stop = threading.Event()
        threading.Thread(target=work, args=(stop, key)).start()
        time.sleep(3)
        stop.set()
        start = time.perf_counter()
        while psutil.Process().cpu_percent(interval=0.05) > 30:
            pass
        yield Result(
            f"Cores free after abandoning {key}, a million rows", time.perf_counter() - start
        )


def cluster(folder: Path) -> Iterator[Result]:
    distributed = import_module("distributed")

    problem = generated("", 5000, 12, numbers=4)

    def proba() -> list[np.ndarray]:
        result = bl.compare(problem.frame, problem.target, ["nb", "hc", "auto", "ensemble"])
        ensemble = bl.BayesEnsemble().fit(problem.columns, problem.classes)
        return [
            *(run.proba for run in result.runs.values()),
            ensemble.predict_proba(problem.columns),
        ]

    local = proba()
    client = distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with client, joblib.parallel_config(backend="dask"):
        gap = max(np.abs(a - b).max() for a, b in zip(local, proba(), strict=True))
        remote = seconds(proba)
    yield Result(
        "A comparison on two Dask workers",
        remote,
        "threads",
        seconds(proba),
        remark=f"probabilities differ by at most {gap:.0e}",
    )


PARTITIONS, PARTITION_ROWS, WORKER_MB = 80, 100_000, 900


def partition(number: int) -> pd.DataFrame:
    """Of 20 numbers. The table is sorted by class."""
    label = 2 * number // PARTITIONS
    values = np.random.default_rng(number).normal(0.1 * label, 1, (PARTITION_ROWS, 20))
    return pd.DataFrame(values.cumsum(axis=1)).add_prefix("x").assign(outcome=label)


def partitions(folder: Path) -> Iterator[Result]:
    """A table larger than either worker's memory limit, and a worker killed while it counts."""
    distributed = import_module("distributed")
    table = import_module("dask.dataframe").from_map(partition, range(PARTITIONS))

    def fitted() -> tuple[float, dict[str, object]]:
        start = time.perf_counter()
        model = bl.TAN().fit(table.drop(columns="outcome"), table["outcome"])
        elapsed, saved = time.perf_counter() - start, json.loads(to_json(model))
        assert sum(saved["target"]["counts"]) == PARTITIONS * PARTITION_ROWS
        return elapsed, {key: saved[key] for key in ("target", "variables", "networks", "profile")}

    def uncounted(dask_scheduler: Any) -> int:
        tasks = dask_scheduler.tasks.values()
        return sum("count" in task.prefix.name and task.state == "waiting" for task in tasks)

    elapsed, local = fitted()
    size = partition(0).memory_usage().sum() * PARTITIONS / 2**20
    yield Result(f"TAN on {size:,.0f} MB of partitions, one process", elapsed)
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": WORKER_MB * 2**20}
    with (
        distributed.Client(n_workers=2, threads_per_worker=1, **options) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        elapsed, remote = fitted()
        yield Result(
            f"On two workers of {WORKER_MB} MB", elapsed, remark=f"same: {remote == local}"
        )
        victim = psutil.Process(min(client.run(os.getpid).values()))
        job = pool.submit(fitted)
        while not 0 < (left := client.run_on_scheduler(uncounted)) < PARTITIONS // 2:
            assert not job.done(), "the fit ended before a worker was killed"
            time.sleep(0.05)
        victim.kill()
        elapsed, remote = job.result()
    yield Result(f"One killed, {left} partitions to go", elapsed, remark=f"same: {remote == local}")
