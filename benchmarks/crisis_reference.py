"""Check CMAX and the crisis models against values worked out in R on Marcos J. Ribeiro's tables.

python benchmarks/crisis_reference.py FOLDER

FOLDER holds ibovespa_index.csv, crisis.csv and crisis_train_balanced_{oil,vix}.csv.
"""

import argparse
import sys
from pathlib import Path

import bayeslens as bl
from bayeslens.crisis.measures import cmax


def checks(folder: Path) -> list[tuple[str, object, object]]:
    """Each with its name, the value found and the value expected."""
    index = bl.read_table(folder / "ibovespa_index.csv").frame.set_index("date")["ibov_index"]
    # The reference takes its quantile over the whole series, as a forecast must not.
    falls = cmax(index, 12).dropna()
    threshold = falls.quantile(0.05)
    crises = falls.index[falls < threshold]
    found: list[tuple[str, object, object]] = [
        ("CMAX values", len(falls), 253),
        ("Lowest CMAX", f"{falls.min():.6f} in {falls.idxmin():%Y-%m}", "0.504126 in 2008-11"),
        ("5% quantile", f"{threshold:.6f}", "0.695976"),
        ("Crisis months", len(crises), 13),
        ("Last crisis month", f"{crises[-1]:%Y-%m}", "2020-03"),
    ]
    test = bl.read_table(folder / "crisis.csv").frame.iloc[231:241]
    for name in ("oil", "vix"):
        train = bl.read_table(folder / f"crisis_train_balanced_{name}.csv").frame
        right = bl.compare(train, "x", ["gnb"], test=test).predictions("gnb")["right"]
        found.append((f"Gaussian naive Bayes, {name}", f"{right.sum()} of {len(right)}", "2 of 10"))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    results = checks(parser.parse_args().folder)
    for name, found, expected in results:
        print(f"{name:28}{found!s:22}{'ok' if found == expected else f'expected {expected}'}")
    sys.exit(any(found != expected for _, found, expected in results))


if __name__ == "__main__":
    main()
