"""Time and peak memory of reading a large table of 20 mixed columns, beside pandas.read_csv.

    python benchmarks/reading.py [--rows 1000000] [--repeats 3]

Each reading runs in a process of its own. Imports count toward memory but not toward time.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

READERS = ("pandas.read_csv", "bayeslens.read_table")


def write_table(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    columns: dict[str, Any] = {"id": np.arange(1, rows + 1)}
    for number in range(4):
        columns[f"count {number}"] = random.integers(0, 10 ** (number + 1), rows)
    for number in range(6):
        values = random.normal(100, 30, rows).round(number + 1)
        blank = random.random(rows) < (0.05 if number % 2 else 0)
        columns[f"measure {number}"] = np.where(blank, np.nan, values)
    for labels in (3, 5, 8, 12, 40, 1000):
        columns[f"one of {labels}"] = random.choice([f"label {n}" for n in range(labels)], rows)
    columns["day"] = np.datetime64("2020-01-01") + random.integers(0, 1500, rows)
    columns["customer"] = np.char.add("C-", random.permutation(rows).astype(str))
    columns["approved"] = random.choice(["yes", "no"], rows)
    pd.DataFrame(columns).to_csv(path, index=False)


def measure(reader: str, path: Path) -> dict[str, float]:
    read: Callable[[Path], object] = pd.read_csv
    if reader == "bayeslens.read_table":
        from bayeslens import read_table

        read = read_table
    start, cpu_start = time.perf_counter(), time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "seconds": time.perf_counter() - start,
        "cpu seconds": time.process_time() - cpu_start,
        "peak MB": peak / (2**20 if sys.platform == "darwin" else 2**10),
    }


def in_new_process(job: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mixed.csv"
        in_new_process(write_table, path, arguments.rows)
        print(f"{arguments.rows:,} rows, {path.stat().st_size / 2**20:.0f} MB; medians:")
        runs = [
            {"reader": reader, **in_new_process(measure, reader, path)}
            for _ in range(arguments.repeats)
            for reader in READERS
        ]
    medians = pd.DataFrame(runs).groupby("reader", sort=False).median()
    medians.loc["ratio"] = medians.iloc[1] / medians.iloc[0]
    print(medians.round(2).to_string())


if __name__ == "__main__":
    main()
