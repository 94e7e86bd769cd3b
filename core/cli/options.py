"""Options that several commands share. A command takes a group as one parameter."""

# ruff: noqa: RUF009 (the defaults are made by `field`)

import inspect
from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

TableFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE",
        help="A table: CSV, TSV, Excel, Parquet, ARFF, SPSS, Stata or SAS; or a folder "
        "of CSV or Parquet files.",
    ),
]
NetworkFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="A network (BIF, XMLBIF, XDSL or Hugin NET), or a saved model."
    ),
]
Force = Annotated[
    bool, typer.Option("--force", help="Overwrite an unrelated file, though never an input.")
]


def _flag(panel: str, text: str, metavar: str | None = None) -> Any:
    """A field of a group. Without a `metavar` it is a switch."""
    shown = {"help": text, "metavar": metavar, "rich_help_panel": panel}
    return field(default=None if metavar else False, metadata=shown)


_PANELS = "Reading", "Class and columns", "Scorecard", "Priors and costs", "Validation"
_reading, _column, _scorecard, _decision, _split = (partial(_flag, panel) for panel in _PANELS)


@dataclass(frozen=True)
class ReadingFlags:
    settings: Path | None = _reading("A settings file, which flags override.", "FILE")
    sheet: str | None = _reading("The workbook's sheet.", "NAME")
    separator: str | None = _reading("The delimiter: one character, or tab.", "CHAR")
    header_row: int | None = _reading("The header's row, from 1; 0 for no header.", "N")
    header_rows: int | None = _reading("How many rows the header spans.", "N")
    first_row: int | None = _reading("The file's row where the data start.", "N")
    last_row: int | None = _reading("The file's row where the data end.", "N")
    decimal: str | None = _reading("The decimal mark: . or ,", "MARK")
    date_order: str | None = _reading("What comes first in 03/04/2020: day or month.", "PART")
    durations: str | None = _reading("Read Parquet durations as hours, or raw counts.", "HOW")
    last_year: int | None = _reading("The latest year that two digits can mean.", "YEAR")
    limits: str | None = _reading("Read detection limits (<0.3) as number or blank.", "HOW")
    percent: str | None = _reading("Read 12% as fraction (0.12) or points (12).", "HOW")
    encoding: str | None = _reading("The text encoding, such as utf-8 or cp1250.", "NAME")
    missing: list[str] | None = _reading("A missing-value code, such as -200.", "TEXT")
    role: list[str] | None = _reading(
        "A column's type: number, category, text, date, identifier or constant.", "COL=ROLE"
    )


@dataclass(frozen=True)
class ColumnFlags:
    target: str | None = _column("The class column, to predict. Guessed if not given.", "COL")
    class_cuts: str | None = _column("Discretise a numeric class at these cut points.", "X,Y")
    class_quantiles: int | None = _column("Discretise it into N groups of equal size.", "N")
    count: str | None = _column("Frequency weights: the cases that each row stands for.", "COL")
    weight: str | None = _column("Sampling weights, as in a survey.", "COL")
    bins: list[str] | None = _column("Cut points for a numeric column.", "COL=X,Y")
    ignore: list[str] | None = _column("Leave a column out.", "COL")
    use: list[str] | None = _column("Use a date or an identifier as a predictor.", "COL")
    ignore_blanks: list[str] | None = _column("Treat blanks here as missing at random.", "COL")
    tier: list[str] | None = _column("A tier, earliest first: no arc goes back to one.", "A,B")
    drop_duplicates: bool = _column("Keep one of each repeated row.")
    monotone: list[str] | None = _scorecard(
        "A monotonic constraint: increasing, decreasing or none.", "COL=HOW"
    )
    max_columns: int | None = _scorecard("The most columns that it may use.", "N")
    base_score: float | None = _scorecard("The score at even odds: 500 unless set.", "X")
    points_to_double: float | None = _scorecard("Points to double the odds: 20 unless set.", "X")
    balance: str | None = _decision("Rebalancing: priors, resample, over, under or rose.", "HOW")
    prior: list[str] | None = _decision("A prior probability, for every class.", "CLASS=SHARE")
    positive: str | None = _decision("The positive class: the rarer of two unless set.", "CLASS")
    threshold: float | None = _decision("Decision threshold on the positive probability.", "P")
    cost: list[str] | None = _decision(
        "Misclassification cost of missing a class, or of one TRUE:PREDICTED mistake.", "CLASS=COST"
    )


@dataclass(frozen=True)
class SplitFlags:
    folds: int | None = _split("Cross-validation folds: 10 unless set.", "N")
    repeats: int | None = _split("Repeats of the cross-validation, each shuffled anew.", "N")
    seed: int | None = _split("The random seed: 0 unless set.", "N")
    holdout: float | None = _split("Holdout: test once, on a share such as 0.25.", "SHARE")
    group: str | None = _split("Grouped folds: a group's rows stay together.", "COL")
    time: str | None = _split("Out-of-time validation: test on later rows.", "COL")
    cutoff: str | None = _split("With --time, the last date to train on.", "DATE")
    walk: bool = _split("With --time, walk-forward validation from the cut-off.")
    gap: int | None = _split("With --time, dates to skip before the test rows.", "N")


def _parameter(flag: Field[Any]) -> inspect.Parameter:
    shown = dict(flag.metadata)
    shown["help"] += " Repeatable." if flag.type == list[str] | None else ""
    annotation = Annotated[flag.type, typer.Option(f"--{flag.name.replace('_', '-')}", **shown)]  # type: ignore[name-defined]
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(flag.name, kind, default=flag.default, annotation=annotation)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it: each field of a group is a parameter of its own."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: given.annotation
        for name, given in parameters.items()
        if is_dataclass(given.annotation)
    }

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{flag.name: values.pop(flag.name) for flag in fields(group)})
        command(**values)

    flat = [given for name, given in parameters.items() if name not in groups]
    flat += [_parameter(flag) for group in groups.values() for flag in fields(group)]
    run.__dict__["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {given.name: given.annotation for given in flat}
    return run
