"""Read real files with no overrides, and check them against an index of what they hold.

    python benchmarks/wild_files.py DATA_FOLDER [--show]

The folder's INDEX.csv has the columns file, rows, columns and class_column. Its files under wild/
are read. The exit status is 1 if a shape or a guessed class differs from the index.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd

from bayeslens.reading import guess_class, guess_role, read_batches, read_table


def faults_of(path: Path, rows: int, columns: int, class_column: str, show: bool) -> list[str]:
    table = read_table(path)
    roles = ", ".join(f"{count} {role}" for role, count in Counter(table.roles.values()).items())
    print(table if show else f"{table.name}: {len(table.frame):,} rows; {roles}")
    faults = []
    if table.frame.shape != (rows, columns):
        faults.append(f"its shape is {table.frame.shape}, not {(rows, columns)}")
    if class_column and guess_class(table) != class_column:
        faults.append(f"the class was guessed as {guess_class(table)}, not {class_column}")
    for seed in range(5):
        fold = table.frame.sample(frac=0.8, random_state=seed)
        varied = [name for name in fold if fold[name].nunique() > 1]  # a lone label may be left out
        changed = [name for name in varied if guess_role(fold[name]) != table.roles[name]]
        faults += [f"{name} changes its role in a fold" for name in changed]
    scored = pd.concat(batch.frame for batch in read_batches(path, roles=table.roles))
    for name, role in table.roles.items():
        modelled = role not in ("identifier", "constant")
        if modelled and not scored[name].astype(object).equals(table.frame[name].astype(object)):
            faults.append(f"{name} is read differently for scoring")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print every role and note")
    arguments = parser.parse_args()
    index = pd.read_csv(arguments.folder / "INDEX.csv", keep_default_na=False)
    index = index[index["file"].str.startswith("wild/")]
    wrong = 0
    for entry in index.to_dict("records"):
        path, shape = arguments.folder / entry["file"], (int(entry["rows"]), int(entry["columns"]))
        faults = faults_of(path, *shape, entry["class_column"], arguments.show)
        wrong += bool(faults)
        for fault in faults:
            print(f"  WRONG: {fault}")
    print(f"{len(index) - wrong} of {len(index)} files agree with the index.")
    return int(wrong > 0 or index.empty)


if __name__ == "__main__":
    raise SystemExit(main())
