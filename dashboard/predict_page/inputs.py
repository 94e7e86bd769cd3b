"""Setting a case: from a row of the table, or a column at a time."""

from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bayeslens.data.labels import BLANK_LABEL
from bayeslens.errors import InputError
from bayeslens.inspection.case import Question
from bayeslens.reading.clock import as_hours, clock_text
from bayeslens.reading.ticks import ticked
from bayeslens.reading.wording import quoted

from ..widgets import kept, show
from .case import Case

MAX_FIELDS = 30
NOT_KNOWN = "Not known"


def draw(case: Case) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if case.table:
            label = show.literal(" or ".join(filter(None, ["Row number", case.identifier])))
            note = "Start from a row of the table, then change whatever you like."
            show.control(
                st.text_input, label, case.start, case.start_from, key="case-row", help=note
            )
        st.button("Clear", on_click=case.clear, help="Set every column to not known.")
    with st.container(height=470, border=True, gap="xsmall"):
        for question in case.questions[:MAX_FIELDS]:
            _field(question, case)
        if rest := {question.column: question for question in case.questions[MAX_FIELDS:]}:
            title = show.brief(rest)
            for name in kept.picks("More columns", "predict.more", list(rest), format_func=title):
                _field(rest[name], case)


def _hours(text: str) -> float | None:
    if not text.strip():
        return None
    hours = float(as_hours(pd.Series([text]), "h:mm")[0])
    if not np.isfinite(hours):
        raise InputError(f"{quoted(text)} is not a time. Type one such as 07:30 or 1:02:10.")
    return hours


def _field(question: Question, case: Case) -> None:
    name, value = question.column, case.values.get(question.column)
    is_blank = name in case.values and value is None

    def put(given: Any) -> None:
        if given is None or given == "":
            case.drop(name)
        elif given == BLANK_LABEL and given not in question.labels:
            case.put(name, None)
        else:
            case.put(name, given.isoformat() if isinstance(given, date) else given)

    control = partial(
        show.control, label=show.literal(name), apply=put, key=f"case-{question.role}-{name}"
    )
    if question.role == "category" and not question.separator:
        value = BLANK_LABEL if is_blank else value
        blank = [BLANK_LABEL] if question.takes_blank else []
        options = dict.fromkeys([*question.labels, *blank, *filter(None, [value])])
        control(st.selectbox, value=value, options=list(options), index=None, placeholder=NOT_KNOWN)
        return
    if separator := question.separator:
        chosen = list(ticked(value or "", separator).values())
        control(
            st.multiselect,
            value=chosen,
            apply=lambda choices: put(separator.join(choices)),
            options=list(dict.fromkeys([*question.labels, *chosen])),
            placeholder=NOT_KNOWN,
        )
    elif question.role == "text":
        control(st.text_area, value=value or "", placeholder=NOT_KNOWN, height=80)
    elif question.role == "date":
        picker = partial(st.date_input, value=None, min_value=date.min, max_value=date.max)
        control(picker, value=value and date.fromisoformat(value))
    else:
        hint = "Blank" if is_blank else NOT_KNOWN
        if isinstance(value, str):  # a bin that was clicked on Network
            hint, value = value, None
        elif question.middle is not None and not is_blank:
            usual = float(f"{question.middle:.2g}")
            hint += f" (often near {clock_text(usual) if question.clock else f'{usual:g}'})"
        if question.clock:
            typed = "" if value is None else case.text(name)
            control(st.text_input, value=typed, apply=lambda t: put(_hours(t)), placeholder=hint)
        else:
            step = 1.0 if abs(question.middle or 0) >= 5 else 0.1
            number = partial(st.number_input, value=None)
            control(number, value=value, step=step, format="%0.12g", placeholder=hint)
    if question.takes_blank:
        note = "This column had blanks in training, so a blank says something."
        checkbox = partial(show.control, st.checkbox, key=f"blank-{name}", help=note)
        checkbox("Left blank", is_blank, lambda on: put(BLANK_LABEL if on else None))
