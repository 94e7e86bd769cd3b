"""A model without arcs as a workbook: a calculator, the points, and a sheet that scores rows."""

import io
import math
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from scipy.special import softmax
from xlsxwriter.utility import xl_col_to_name, xl_range, xl_range_abs, xl_rowcol_to_cell

from ...arrays import Floats
from ...data.costs import cost_matrix
from ...data.labels import label_text
from ...errors import InputError
from ...model.fitted import FittedModel
from ...model.points import point_table
from ...reading.wording import quoted
from ..kinds import WORKBOOK_MARK
from ..workbook import EXCEL_CHARACTERS, write_text
from .cells import AnyRule, rule_of
from .formulas import UNSURE, Lookups, cell_state, cell_value, header_position
from .terms import check_expressible

MAX_COLUMNS = 200  # whose sum still fits in one formula
READY_ROWS, READY_CELLS = 1000, 30_000  # that get their formulas in advance
_SCALE = "positive", "base_score", "points_to_double"
_PASTED_COLUMNS = 1000
# The formulas of a row are made once, for this row, and then get each real row's number.
_PATTERN_ROW = 1_000_000
_ROW = re.compile(rf"(?<=[A-Z]){_PATTERN_ROW + 1}\b")
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#5A6478"},
    "row note": {"font_color": "#5A6478", "indent": 1},
    "head note": {"bold": True, "bg_color": "#E9EEF6", "bottom": 1, "indent": 1},
    "head": {"bold": True, "bg_color": "#E9EEF6", "bottom": 1},
    "head right": {"bold": True, "bg_color": "#E9EEF6", "bottom": 1, "align": "right"},
    "column": {"bold": True},
    "input": {"num_format": "@", "bg_color": "#FFF4D6", "border": 1, "border_color": "#D9DEE8"},
    "points": {"num_format": "0.0"},
    "proba": {"num_format": "0.0%"},
    "cost": {"num_format": "0.000"},
}


@dataclass(frozen=True)
class _Column:
    rule: AnyRule
    states: list[str]  # lastly "not known", unless the model would infer the column
    points: Floats  # (states, scores)
    rows: list[int]
    first: int  # its row on the sheet of points

    @property
    def is_needed(self) -> bool:
        return len(self.states) == len(self.rule.states)

    def range(self, at: int) -> str:
        return f"Points!{xl_range_abs(self.first, at, self.first + len(self.states) - 1, at)}"


def to_workbook(model: FittedModel, **scale: Any) -> bytes:
    """`scale` is as in `point_table`, and by default as in the model's settings."""
    check_expressible(model)
    own = {name: model.provenance.settings.get(name) for name in _SCALE}
    given = {name: v for each in (own, scale) for name, v in each.items() if v is not None}
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        _Workbook(book, model, point_table(model, **given)).write()
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = WORKBOOK_MARK
    return file.getvalue()


def _columns(model: FittedModel, table: pd.DataFrame, first: int) -> list[_Column]:
    columns = []
    for name, part in table.groupby("column", sort=False):
        rule = rule_of(model, node := model.networks[0].positions[name])
        points = part["points"].to_numpy().reshape(-1, len(rule.states)).T
        if not np.isfinite(points).all():
            raise InputError(
                f"A value of {quoted(name)} rules a class out, which no number of points can say. "
                "Fit the model with smoothing, or export it as SQL."
            )
        if max(map(len, (name, *rule.states))) > EXCEL_CHARACTERS:
            raise InputError(f"A label of {quoted(name)} is too long for a cell. Shorten it.")
        states, rows = [*rule.states], part["rows"].tolist()[: len(points)]
        if node not in model.inferred_nodes:
            unknown = "(not known)"
            while unknown in states:
                unknown = f"({unknown})"
            states, points = [*states, unknown], np.vstack([points, 0 * points[0]])
        columns.append(_Column(rule, states, points, rows, first))
        first += len(points)
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise InputError(
            f"A workbook takes from 1 to {MAX_COLUMNS} columns, and the model uses "
            f"{len(columns)}. Fit it on others, or export it as SQL."
        )
    return columns


class _Workbook:
    _START_ROW = 4  # of the sheet of points

    def __init__(self, book: Any, model: FittedModel, table: pd.DataFrame) -> None:
        self.book, self.model, self.scale = book, model, table.attrs
        self.style = {name: book.add_format(style) for name, style in _STYLES.items()}
        self.columns = _columns(model, table, self._START_ROW + 1)
        self.labels = list(map(label_text, model.classes))
        start, self.is_pair = table.attrs["start"], len(self.labels) == 2
        self.start = np.array([start] if self.is_pair else list(start.values()))
        self.suffixes = [""] if self.is_pair else [f" ({label})" for label in self.labels]
        self.costs = None if model.costs is None else cost_matrix(model.costs, model.classes)
        self.per_point = math.log(2) / table.attrs["points_to_double"]
        names = "Calculator", "Points", "Score rows", "Lookups"
        *self.sheets, lookups = map(book.add_worksheet, names)
        lookups.hide()
        self.lookups = Lookups(lookups)

    def write(self) -> None:
        calculator, points, rows = self.sheets
        self._calculator(calculator)
        self._points(points)
        self._rows(rows)

    def _heading(self, sheet: Any, title: str, *notes: str) -> None:
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        write_text(sheet, 0, 0, f"{self.model.schema.target}: {title}", self.style["title"])
        for row, note in enumerate(notes, 1):
            write_text(sheet, row, 0, note, self.style["note"])
        names = [column.rule.name for column in self.columns]
        states = [state for column in self.columns for state in column.states]
        for at, texts in enumerate([names + self.labels, states]):
            sheet.set_column(at, at, min(max(16, *map(len, texts)) + 3, 50))
        sheet.set_column(2, 3 * len(self.labels), min(max(map(len, self.labels)) + 12, 40))

    def _header(self, sheet: Any, row: int, left: Sequence[str], right: Sequence[str]) -> None:
        for at, name in enumerate([*left, *right]):
            write_text(sheet, row, at, name, self.style["head" if at < len(left) else "head right"])

    def _scale_note(self) -> str:
        step = f"{self.scale['points_to_double']:g} points"
        if not self.is_pair:
            return f"Each class has a score. A lead of {step} doubles its odds against another."
        return (
            f"At a score of {self.scale['base_score']:g}, {quoted(self.scale['positive'])} has "
            f"even odds. They double with every {step}."
        )

    def _points(self, sheet: Any) -> None:
        self._heading(
            sheet, "points", "Add one line of each column to the start.", self._scale_note()
        )
        titles = [*(f"points{suffix}" for suffix in self.suffixes), "training rows"]
        self._header(sheet, self._START_ROW - 1, ["column", "value"], titles)
        sheet.freeze_panes(self._START_ROW, 0)
        sheet.write_string(self._START_ROW, 0, "Start", self.style["column"])
        sheet.write_row(self._START_ROW, 2, self.start.tolist(), self.style["points"])
        for column in self.columns:
            write_text(sheet, column.first, 0, column.rule.name, self.style["column"])
            sheet.write_column(column.first, 2 + len(self.start), column.rows)
            for at, state in enumerate(column.states):
                faint = [self.style["note"]] if at == len(column.rows) else []
                write_text(sheet, column.first + at, 1, state, *faint)
                sheet.write_row(column.first + at, 2, column.points[at], self.style["points"])

    def _start_cell(self, score: int) -> str:
        return f"Points!{xl_rowcol_to_cell(self._START_ROW, 2 + score, True, True)}"

    def _calculator(self, sheet: Any) -> None:
        advice = "Choose a value in each yellow cell. For a whole table, see the sheet Score rows."
        self._heading(sheet, "calculator", advice, self._scale_note())
        answer, first = 5, 8
        self._header(sheet, answer - 1, ["predicted"], self._answer_names())
        self._header(sheet, first - 1, ["column", "value"], [f"points{s}" for s in self.suffixes])
        sheet.freeze_panes(answer + 1, 0)
        sheet.write_string(first, 0, "Start")
        for at, start in enumerate(self.start):
            sheet.write_formula(first, 2 + at, self._start_cell(at), self.style["points"], start)
        scores = self.start.copy()
        for row, column in enumerate(self.columns, first + 1):
            usual, choices = int(np.argmax(column.rows)), column.range(1)
            write_text(sheet, row, 0, column.rule.name)
            write_text(sheet, row, 1, column.states[usual], self.style["input"])
            sheet.data_validation(row, 1, row, 1, {"validate": "list", "source": f"={choices}"})
            cell, scores = xl_rowcol_to_cell(row, 1), scores + column.points[usual]
            chosen = f"--EXACT({choices},{cell})"
            for at, points in enumerate(column.points[usual], 2):
                found = f"IF(SUMPRODUCT({chosen})=1,SUMPRODUCT({chosen},{column.range(at)}),NA())"
                formula = found if column.is_needed else f"IF(LEN({cell})=0,0,{found})"
                sheet.write_formula(row, at, formula, self.style["points"], points)
        last = first + len(self.columns)
        sums = [f"SUM({xl_range(first, 2 + at, last, 2 + at)})" for at in range(len(scores))]
        cells = zip(self._answers(answer, sums), self._answer_values(scores), strict=True)
        for at, ((formula, style), value) in enumerate(cells):
            sheet.write_formula(answer, at, formula, self.style[style], value)

    def _answer_names(self) -> list[str]:
        costs = [] if self.costs is None else [f"cost ({label})" for label in self.labels]
        proba = [f"P({label})" for label in self.labels]
        return [*proba, *(f"score{suffix}" for suffix in self.suffixes), *costs]

    def _answers(self, row: int, sums: Sequence[str]) -> list[tuple[str, str]]:
        """Formulas and styles of the class, its probabilities, the scores and expected costs."""
        count, factor = len(self.labels), repr(self.per_point).upper()
        first_cost = 1 + count + len(sums)
        proba, scores = xl_range(row, 1, row, count), xl_range(row, 1 + count, row, first_cost - 1)
        if self.is_pair:
            logit = f"({scores}-({self.scale['base_score']:.17G}))*{factor}"
            signs = ["-" if label == self.scale["positive"] else "" for label in self.labels]
            posteriors = [f"1/(1+EXP(MIN(700,{sign}{logit})))" for sign in signs]
        else:
            cells = (xl_rowcol_to_cell(row, at) for at in range(1 + count, first_cost))
            total, *odds = (f"EXP(({own}-MAX({scores}))*{factor})" for own in (scores, *cells))
            posteriors = [f"{own}/SUMPRODUCT({total})" for own in odds]
        best, costs = f"MATCH(MAX({proba}),{proba},0)", []
        if self.costs is not None:
            for by_truth in self.costs.T:
                pairs = enumerate(by_truth, 1)
                costs.append("+".join(f"{c:.17G}*{xl_rowcol_to_cell(row, at)}" for at, c in pairs))
            expected = xl_range(row, first_cost, row, first_cost + count - 1)
            best = f"MATCH(MIN({expected}),{expected},0)"
        predicted = [f"INDEX({self.lookups.add(self.labels)},{best})"]
        parts = {"column": predicted, "proba": posteriors, "points": sums, "cost": costs}
        return [(formula, style) for style, formulas in parts.items() for formula in formulas]

    def _answer_values(self, scores: Floats) -> list[str | float]:
        """What `_answers` comes to, for programs that show a workbook without calculating it."""
        by_class = scores
        if self.is_pair:
            is_positive = np.array(self.labels) == self.scale["positive"]
            by_class = np.where(is_positive, scores, self.scale["base_score"])
        proba = softmax(by_class * self.per_point)
        costs = [] if self.costs is None else proba @ self.costs
        label = self.labels[self.model.decide(proba[None])[0]]
        return ["".join(filter(str.isprintable, label)), *proba, *scores, *costs]

    def _rows(self, sheet: Any) -> None:
        """The answers, then hidden working, then a note, and to the right of those the table."""
        names, count = self._answer_names(), len(self.columns)
        values = 1 + len(names)
        states, note = values + count, values + 2 * count
        pasted, last = note + 1, note + _PASTED_COLUMNS
        self._header(sheet, 0, ["predicted"], names)
        sheet.set_column(0, values - 1, min(max(map(len, names)) + 5, 40))
        sheet.set_column(values, note - 1, None, None, {"hidden": True})
        sheet.set_column(note, pasted, 36)
        sheet.freeze_panes(1, 0)
        sheet.write_string(0, pasted, "Paste a table here, with its header", self.style["input"])
        sheet.set_selection(0, pasted, 0, pasted)
        table, header = xl_col_to_name(pasted, True), xl_range_abs(0, pasted, 0, last)
        own = xl_col_to_name(note - 1, True)
        ready = int(np.clip(READY_CELLS // count, 1, READY_ROWS))
        beyond = f"COUNTA(INDEX({table}:{xl_col_to_name(last, True)},COUNTA({own}:{own})+1,0))"
        title = f'IF({beyond}>0,"Fill the formulas down for more rows","note")'
        sheet.write_formula(0, note, title, self.style["head note"], "note")
        for at, column in enumerate(self.columns):
            found = header_position(
                self.lookups, column.rule.source, self.model.schema.names, header
            )
            sheet.write_array_formula(0, values + at, 0, values + at, found, None, "#N/A")
            write_text(sheet, 0, states + at, column.rule.source)
        sources = xl_range_abs(0, states, 0, note - 1)
        row = _PATTERN_ROW
        cells, codes = xl_range(row, pasted, row, last), xl_range(row, states, row, note - 1)
        formulas: dict[int, tuple[str, str]] = {}
        sums = [self._start_cell(at) for at in range(len(self.start))]
        for at, column in enumerate(self.columns):
            cell = f"INDEX({cells},1,{xl_rowcol_to_cell(0, values + at, True, True)})"
            value, state = (xl_rowcol_to_cell(row, first + at) for first in (values, states))
            formulas[values + at] = cell_value(column.rule, cell), "note"
            found = cell_state(self.lookups, column.rule, value)
            if column.is_needed:
                known = self.lookups.add(range(1, len(column.states) + 1))
                found = f"IFERROR(INDEX({known},{found}),{UNSURE})"
            formulas[states + at] = found, "note"
            sums = [f"{own}+INDEX({column.range(k)},{state})" for k, own in enumerate(sums, 2)]
        unread = f'"Cannot find or read "&INDEX({sources},1,MATCH({UNSURE},{codes},0))'
        formulas[note] = f'IF(MIN({codes})<0,{unread},"")', "row note"
        for at, (formula, style) in enumerate(self._answers(row, sums)):
            formulas[at] = f'IF(MIN({codes})<0,"",{formula})', style
        for at, (formula, style) in formulas.items():
            parts = _ROW.split(f'IF(COUNTA({cells})=0,"",{formula})')
            for line in range(1, ready + 1):
                sheet.write_formula(line, at, str(line + 1).join(parts), self.style[style], "")
