"""The case on screen: a row of the table, if it starts from one, and the user's changes to it.

Predict and Network share it. Only the row's number is kept, so that the settings file and links
hold none of its cells.
"""

from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, ValidationError

from bayeslens.data.labels import label_text
from bayeslens.errors import InputError
from bayeslens.inspection.case import Question, by_column, questions
from bayeslens.inspection.explanation import example_row
from bayeslens.reading.clock import clock_text
from bayeslens.reading.wording import quoted

from ..session import state
from ..session.values import ModelInUse
from ..session.workspace import Workspace


class Choice(BaseModel):
    row: NonNegativeInt | None = None
    values: dict[str, FiniteFloat | str | None] = {}  # None is a blank
    cleared: list[str] = []  # the row's cells that are taken as not known


class Case:
    """A column that `values` leaves out is not known."""

    def __init__(self, work: Workspace, used: ModelInUse) -> None:
        self.used, self._view = used, state.view()
        self.table = table = None if used.is_saved or used.network else work.table()
        self.choice = Choice()
        with suppress(ValidationError):
            self.choice = Choice.model_validate(self._view.get("case"))
        row = self.choice.row
        self.row = row if table and row is not None and row < len(table.frame) else None
        self.values: dict[str, Any] = {}
        given, model = self.choice.values, used.model.model_
        self._columns = used.cached("columns", lambda: by_column(model))
        for name, question in self._columns.items():
            if name in given and self._fits(question, given[name]):
                self.values[name] = given[name]
            elif table and self.row is not None and name not in self.choice.cleared:
                self.values |= _cell(question, table.frame[name].iloc[self.row])
        # A part of a date, a ticked choice or the class can be observed only on Network.
        nodes = [name for name in model.node_names if name in given and name not in self.values]
        self.on_network = {name: given[name] for name in nodes if self._is_state(name, given[name])}
        self.evidence = self.values | self.on_network
        self.values = {n: value for n, value in self.evidence.items() if n != model.schema.target}

    @property
    def questions(self) -> list[Question]:
        return self.used.cached("questions", lambda: questions(self.used.model.model_))

    def start_from_example(self) -> None:
        """Unless a case has been chosen."""
        if (table := self.table) and self._view.get("case") is None:
            model = self.used.model.model_
            row = self.used.cached("example", lambda: example_row(model, table.frame))
            self._view.set("case", {"row": int(row)}, is_step=False)

    def observe(self, node: str, value: str | None) -> None:
        if value is not None:
            self.put(node, value)
        elif node in self.on_network or node in self.values:
            self.drop(node)
        else:  # one of several nodes that come from a column
            self.drop(next(f.source for f in self.used.model.schema_.fields if f.name == node))

    @property
    def start(self) -> str:
        """What to type for this row."""
        if self.table is None or self.row is None:
            return ""
        name = self.identifier
        return label_text(self.table.frame[name].iloc[self.row]) if name else str(self.row + 1)

    @property
    def identifier(self) -> str | None:
        roles = self.table.roles if self.table else {}
        return next((name for name, role in roles.items() if role == "identifier"), None)

    def describe(self, target: str) -> str:
        if self.table is None or self.row is None:
            return "Set what you know of a case. The rest is taken as not known."
        truth = self.table.frame[target].iloc[self.row]
        known = "blank" if pd.isna(truth) else quoted(label_text(truth))
        changed = ", with your changes" if self.choice.values or self.choice.cleared else ""
        return f"Row {self.row + 1:,}{changed}. Its true value is {known}."

    def text(self, name: str) -> str:
        """What is observed of a node, in brief."""
        value = self.evidence[name]
        if value is None or isinstance(value, str):
            return "blank" if value is None else value[:30]
        return clock_text(value, 3) if self._columns[name].clock else f"{value:g}"

    def put(self, name: str, value: float | str | None) -> None:
        cleared = [other for other in self.choice.cleared if other != name]
        self._keep(Choice(row=self.row, values=self.choice.values | {name: value}, cleared=cleared))

    def drop(self, name: str) -> None:
        values = {other: value for other, value in self.choice.values.items() if other != name}
        cleared = [] if self.row is None else [*self.choice.cleared, name]
        self._keep(Choice(row=self.row, values=values, cleared=cleared))

    def clear(self) -> None:
        self._keep(Choice())

    def start_from(self, text: str) -> None:
        if text.strip():
            self._keep(Choice(row=self._find_row(text.strip())))

    def _fits(self, question: Question, value: float | str | None) -> bool:
        """It may have been set while the column had another role, or other bins."""
        if question.role == "date" and value is not None:
            with suppress(ValueError):
                return bool(date.fromisoformat(str(value)))
            return False
        if question.role == "number" and isinstance(value, str):
            return self._is_state(question.column, value)
        return value is None or isinstance(value, float) == (question.role == "number")

    def _is_state(self, node: str, value: object) -> bool:
        model = self.used.model.model_
        states = {variable.name: variable.states for variable in model.shown_variables}
        return value in (states.get(node) or map(label_text, model.classes))

    def _keep(self, choice: Choice) -> None:
        self._view.set("case", choice.model_dump(exclude_defaults=True))

    def _find_row(self, text: str) -> int:
        """An identifier wins over a row number that reads the same."""
        assert self.table
        frame = self.table.frame
        if name := self.identifier:
            if (cells := frame[name]).dtype.kind in "iuf":
                same = cells == pd.to_numeric(text, errors="coerce")
            else:
                same = cells.astype("str").str.lower() == text.lower()
            if same.any():
                return int(np.argmax(same))
        digits = text.replace(",", "")
        if digits.isdecimal() and len(digits) < 12 and 1 <= int(digits) <= len(frame):
            return int(digits) - 1
        raise InputError(
            f"There is no row {quoted(text)}. Give a number from 1 to {len(frame):,}"
            + (f", or a value of {quoted(name)}." if name else ".")
        )


def _cell(question: Question, cell: Any) -> dict[str, Any]:
    if pd.isna(cell):
        return {question.column: None} if question.takes_blank else {}
    if question.role == "date":
        return {question.column: cell.date().isoformat()}
    return {question.column: float(cell) if question.role == "number" else label_text(cell)}
