"""Scoring a large file from the command line, and what blank cells cost each model.

    python benchmarks/scoring.py [--rows 1000000] [--models nb,tan,auto] [--reasons 0]

Models learn from 20,000 generated rows of 20 columns, none of them blank. Each then scores a file
like it, and the same file with a tenth of its cells blank. `command` is all of `bayeslens predict`,
start-up included, and `predict` is `predict_proba` alone, on at most 100,000 of the rows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import bayeslens as bl
from bayeslens.catalogue import MODELS

TRAINING_ROWS, PREDICTED_ROWS, BLOCK_ROWS = 20_000, 100_000, 50_000
COLUMNS, NUMBERS = 20, 8


def make_rows(rows: int, seed: int, blank: float = 0.0) -> pd.DataFrame:
    """Each column follows the class and, in most rows, an earlier column."""
    random, plan = np.random.default_rng(seed), np.random.default_rng(0)
    y = random.integers(0, 2, rows)
    values = [random.normal(size=rows)]
    for at in range(COLUMNS):
        values.append(
            0.7 * values[plan.integers(at + 1)]
            + plan.normal(0, 0.4) * y
            + random.normal(0, 0.7, rows)
        )
    labels = np.array(["lowest", "low", "middle", "high", "highest"])
    frame = pd.DataFrame(
        {
            f"column {at + 1}": cells.round(2)
            if at < NUMBERS
            else labels[np.digitize(cells, [-1, -0.3, 0.3, 1])]
            for at, cells in enumerate(values[1:])
        }
    )
    return frame.mask(random.random(frame.shape) < blank).assign(outcome=np.array(["no", "yes"])[y])


def write_rows(path: Path, rows: int, blank: float) -> None:
    for start in range(0, rows, BLOCK_ROWS):
        block = make_rows(min(BLOCK_ROWS, rows - start), start + 1, blank)
        block.to_csv(path, mode="a", header=not start, index=False)


def run_command(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes. The command is a grandchild, since Linux counts a parent's
    memory toward the peak of its child."""
    relay = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
        "stdout=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", "from bayeslens.cli import main; main()", *map(str, arguments)]
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", relay, *command])
    return time.perf_counter() - start, int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--models", default=",".join(key for key in MODELS if MODELS[key].bayesian))
    parser.add_argument("--reasons", type=int, default=0)
    given = parser.parse_args()
    training, shares = make_rows(TRAINING_ROWS, 0), {"whole": 0.0, "blank": 0.1}
    asked = {
        kind: make_rows(min(given.rows, PREDICTED_ROWS), 1, blank) for kind, blank in shares.items()
    }
    print(f"{given.rows:,} rows, {os.cpu_count()} cores")
    print("model     command s  with blanks  ratio  peak MB  predict s  with blanks  ratio")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, blank in shares.items():
            write_rows(folder / f"{kind}.csv", given.rows, blank)
        for key in given.models.split(","):
            model = bl.make_model(key).fit(training.drop(columns="outcome"), training["outcome"])
            bl.save(model, folder / "model.json")
            found = []
            for kind, rows in asked.items():
                model.predict_proba(rows.head(1000))  # compiles
                start = time.perf_counter()
                model.predict_proba(rows)
                alone = time.perf_counter() - start
                files = folder / "model.json", folder / f"{kind}.csv", "--out", folder / "out.csv"
                found.append((*run_command("predict", *files, "--reasons", given.reasons), alone))
            (whole, peak, quick), (blanks, other_peak, slow) = found
            print(
                f"{key:<9}{whole:10.1f}{blanks:13.1f}{blanks / whole:7.1f}"
                f"{max(peak, other_peak):9.0f}"
                f"{quick:11.3f}{slow:13.3f}{slow / quick:7.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
