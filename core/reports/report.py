"""One HTML file that opens offline and prints: a comparison, and one of its models in detail."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import __version__
from ..catalogue import entry_of
from ..data.dataset import Dataset
from ..data.labels import label_text
from ..errors import InputError
from ..estimators.base import BayesClassifier
from ..estimators.methods import BayesMethods
from ..evaluation.comparison import Comparison
from ..evaluation.rows import printed_shares
from ..evaluation.uncertainty import INTERVAL, INTERVAL_HELP
from ..figures.answers import importance_figure
from ..figures.boundary import density_figure
from ..figures.comparison import MAX_CLASSES, confusion_figure, leaderboard_figure
from ..figures.network import network_figure
from ..figures.nomogram import nomogram_figure
from ..figures.shaded_table import largest
from ..figures.style import PLOTLY_CONFIG
from ..formats.kinds import REPORT
from ..formats.saving import plain
from ..formats.writing import PathLike, write_file
from ..inspection import boundary
from ..inspection.density import class_contours
from ..learning.learner import Learner
from ..metrics import METRICS
from ..model.points import is_additive
from ..model.tables import THIN_ROWS, NodeTable, top_words
from ..profiling.findings import Finding
from ..reading import Table
from . import disclosure

WIDTH = 700  # pixels, which fit both A4 and letter paper
MAX_TABLES, MAX_ROWS, MAX_STATES = 12, 16, 8

Groups = Iterable[str] | Mapping[str, Iterable[Any] | None]


@dataclass(frozen=True)
class HtmlTable:
    """A table of texts. The first `labels` columns name the row, and the rest are numbers."""

    headings: list[str]
    rows: list[list[str]]
    labels: int = 1
    title: str = ""
    note: str = ""


def report(
    comparison: Comparison,
    path: PathLike,
    *,
    model: str | None = None,
    table: Table | None = None,
    warnings: Iterable[Finding] = (),
    groups: Groups = (),
    force: bool = False,
) -> None:
    """Write a comparison as one HTML file that opens offline and holds no row of the table.

    Parameters
    ----------
    comparison : Comparison
        The result of `compare`.
    path : str or path
        The file, which is written whole or not at all.
    model : str, optional
        The key of the model to show in detail; by default the best single network.
    table : Table, optional
        With it, the report names the file and says how it was read.
    warnings : iterable of Finding, default=()
        Warnings to show, from `Survey.warnings`.
    groups : list or dict, default=()
        Columns to break the model's errors down by, or {column: cut points or None}.
    force : bool, default=False
        Replace even a file that is no report.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import bayeslens as bl, pandas as pd
    >>> frame = pd.DataFrame({"sky": ["sun", "rain"] * 20, "play": ["yes", "no"] * 20})
    >>> result = bl.compare(frame, "play", ["majority", "nb"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bl.report(result, path := Path(folder, "report.html"))
    ...     path.exists()
    True
    """
    if not isinstance(comparison, Comparison):
        raise InputError(
            f"A report needs the result of compare, not a {type(comparison).__name__}."
        )
    write_file(path, report_html(comparison, model, table, warnings, groups), REPORT, force=force)


def report_html(
    comparison: Comparison,
    key: str | None = None,
    table: Table | None = None,
    warnings: Iterable[Finding] = (),
    groups: Groups = (),
) -> str:
    experiment, key = comparison.experiment, key or _most_readable(comparison)
    confusion = confusion_figure(comparison, key)  # refuses a key that was not compared
    runs = comparison.runs
    model, data = runs[key].estimator, experiment.data
    board = comparison.printed()
    classes = [
        [label_text(label), f"{count:,.0f}", f"{share:.1%}"]
        for label, count, share in zip(
            data.classes, data.class_totals, data.class_shares, strict=True
        )
    ]
    roles: dict[str, list[str]] = {}
    for item in data.schema.fields:
        roles.setdefault(item.role, []).append(item.name)
    costs = [
        [truth, called, f"{cost:g}"]
        for truth, row in (comparison.costs or {}).items()
        for called, cost in row.items()
    ]
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages.filters["chart"] = _chart
    names = [*experiment.frame.columns, *data.schema.unused, *map(label_text, data.classes)]
    names += [item.name for item in data.schema.fields]
    if table:
        names += [*table.roles, *table.sheets]
    pages.filters["without_cells"] = lambda note: disclosure.without_cells(str(note), names)
    return pages.get_template("report.html").render(
        version=__version__,
        today=date.today().isoformat(),
        plotly=Markup(get_plotlyjs()),
        experiment=experiment,
        comparison=comparison,
        table=table,
        warnings=[found for found in warnings if found.kind != "identifier"],  # see "Not used"
        metrics=[METRICS[metric] for metric in comparison.main_metrics],
        interval=(INTERVAL, INTERVAL_HELP),
        board=HtmlTable(board.columns.tolist(), board.to_numpy().tolist()),
        leaderboard=leaderboard_figure(comparison, key),
        classes=HtmlTable([data.schema.target, "Rows", "Share"], classes),
        roles=roles,
        costs=HtmlTable(["True class", "Predicted", "Cost"], costs, 2),
        models=[(comparison.title(name), _described(run.estimator)) for name, run in runs.items()],
        title=comparison.title(key),
        confusion=confusion,
        most_classes=MAX_CLASSES,
        # What is too rare to show cannot be told for a model that learned from other rows.
        network=_network(model, data) if isinstance(model, BayesClassifier) else None,
        boundary=_boundary(comparison, key),
        groups=list(_groups(comparison, key, groups)),
        least_group=THIN_ROWS,
    )


def _groups(comparison: Comparison, key: str, groups: Groups) -> Iterator[HtmlTable]:
    named = [groups] if isinstance(groups, str) else groups
    for column, cuts in (named if isinstance(named, Mapping) else dict.fromkeys(named)).items():
        found = comparison.breakdown(key, column, cuts)
        found = found[found["rows"] >= THIN_ROWS]
        shown = {"Rows": found["rows"].map("{:,}".format)}
        shown["Accuracy"] = found["accuracy"].map(METRICS["accuracy"].show)
        cells = pd.DataFrame(shown).join(printed_shares(found)).reset_index(allow_duplicates=True)
        yield HtmlTable(list(map(str, cells.columns)), cells.to_numpy().tolist())


def _most_readable(comparison: Comparison) -> str:
    def rank(key: str) -> int:
        model = comparison.runs[key].estimator
        return int(len(model.model_.networks) > 1) if isinstance(model, BayesMethods) else 2

    return str(min(comparison.leaderboard.index, key=rank))


def _described(model: Any) -> str:
    entry = entry_of(model)
    told = getattr(model, "description_", entry.description if entry else "")
    if not entry:
        return told
    given, usual = plain(model.get_params(deep=False)), plain(entry.build().get_params())
    settings = {name: own for name, own in given.items() if own not in (usual.get(name), None)}
    if "columns" in settings:  # the choices for a column can name its rare labels
        settings["columns"] = {name: list(choice) for name, choice in settings["columns"].items()}
    changed = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()
    ]
    return f"{told} Settings: {'; '.join(changed)}." if changed else told


def _network(model: BayesMethods, data: Dataset) -> dict[str, Any]:
    target, networks, ranked = model.schema_.target, model.model_.networks, model.importance_.index
    tables: list[HtmlTable] = []
    for name in ranked:
        with suppress(InputError):  # a column that the network leaves out has no table
            if len(tables) < MAX_TABLES:
                tables.append(_node_table(model.node(name), data))
    return {
        "figure": network_figure(model.graph_, target),
        "nomogram": _nomogram(model, data),
        "importance": importance_figure(model.importance_),
        "tables": tables,
        "members": len(networks),
        "columns": len(ranked),
    }


def _nomogram(model: BayesMethods, data: Dataset) -> go.Figure | None:
    if not is_additive(model.model_):
        return None
    points = model.points()
    return nomogram_figure(points[disclosure.is_common(points, data)])


def _node_table(whole: NodeTable, data: Dataset) -> HtmlTable:
    node = disclosure.without_rare(whole, data)
    title = f"{node.name}, given {', '.join(node.parents)}" if node.parents else node.name
    if node.kind == "words":
        words = top_words(node, 8).itertuples(index=False)
        rows = [[label_text(label), word, f"{ratio:.1f}"] for label, word, ratio, _ in words]
        return HtmlTable(["Class", "Word", "Times as likely"], rows[: 2 * MAX_ROWS], 2, title)
    values, style = node.values, ".1%" if node.kind == "discrete" else ".4g"
    support = whole.rows.loc[values.index]
    kept, states = largest(support, MAX_ROWS), list(range(values.shape[1]))[:MAX_STATES]
    if node.kind == "discrete":
        states = largest(node.counts.sum(), MAX_STATES).tolist()
    given = values.index.to_frame(index=False)
    rows = [
        [
            *map(label_text, given.iloc[row].tolist()),
            *(format(value, style) for value in values.iloc[row, states]),
            f"{support.iloc[row]:,}" + (" †" if support.iloc[row] < THIN_ROWS else ""),
        ]
        for row in kept
    ]
    notes, (n_rows, n_states) = [], whole.values.shape
    if len(kept) < n_rows:
        notes.append(f"The {len(kept)} commonest of {n_rows:,} rows.")
    if len(states) < n_states:
        notes.append(f"{len(states)} of {n_states:,} values.")
    if any("†" in row[-1] for row in rows):
        notes.append(f"† rests on fewer than {THIN_ROWS} rows.")
    if node.weights:
        weights = ", ".join(f"{name} {weight:.2f}" for name, weight in node.weights.items())
        notes.append(f"Weights: {weights}.")
    parents = [name or "" for name in values.index.names]
    headings = [*parents, *map(label_text, values.columns[states]), "Rows"]
    return HtmlTable(headings, rows, given.shape[1], title, " ".join(notes))


def _boundary(comparison: Comparison, key: str) -> go.Figure | None:
    data, model = comparison.experiment.data, comparison.runs[key].estimator
    if not isinstance(model, Learner):
        return None
    usable = (name for name in boundary.axis_columns(data) if disclosure.stays_varied(data, name))
    if len(names := list(islice(usable, 2))) < 2:
        return None
    pair = disclosure.coarsened(boundary.column_pair(data, names[0], names[1]))
    if len(pair.classes) < 2:
        return None
    shown = set(map(label_text, pair.classes))
    costs = {
        truth: {called: cost for called, cost in row.items() if called in shown}
        for truth, row in (comparison.costs or {}).items()
        if truth in shown
    }
    try:
        found = boundary.refitted_boundary(model, pair, names[0], names[1], costs)
    except InputError:  # the model's own settings name a class that was left out
        return None
    contours = class_contours(pair, found.x, found.y, disclosure.MIN_ROWS)
    return density_figure(found, contours, comparison.title(key))


def _chart(figure: go.Figure) -> Markup:
    figure.update_layout(width=WIDTH, font_color="#1B2433")
    config = PLOTLY_CONFIG | {"displayModeBar": False, "responsive": False}
    return Markup(figure.to_html(config, include_plotlyjs=False, full_html=False))
