"""Variants of a model, pinned as rows of the leaderboard."""

from typing import Any

import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.errors import InputError
from bayeslens.estimators.base import Classifier
from bayeslens.evaluation import last_label

from .. import show
from ..sidebar import CRITERIA
from ..workspace import Workspace
from .balance import BALANCES

MOST_VARIANTS = 8


def pinned(work: Workspace) -> dict[str, Classifier]:
    """Unfitted, by name. Each keeps the settings that it was pinned with."""
    key = f"variants {work.source.digest} {work.settings.target}"
    variants: dict[str, Classifier] = st.session_state.setdefault(key, {})
    return variants


def draw(work: Workspace) -> None:
    fold = st.expander("Pin a variant as its own row", key="variant-fold", on_change="rerun")
    if fold.open:
        with fold:
            _form(work)
    with st.container(horizontal=True):
        for title in pinned(work):
            label = f"Unpin {show.literal(title)}"
            st.button(
                label,
                f"unpin {title}",
                on_click=_unpin,
                args=(work, title),
                icon=":material/close:",
            )


def _form(work: Workspace) -> None:
    now = work.settings.model
    columns = list(dict.fromkeys(field.source for field in work.experiment().data.schema.fields))
    keys = [key for key in MODELS if key != "majority"]
    with st.form("variant", border=False):
        st.caption("It starts from the sidebar's settings, and stays as it is when those change.")
        with st.container(horizontal=True):
            start = keys.index(work.active) if work.active in keys else 0
            key = st.selectbox("Model", keys, start, lambda key: MODELS[key].title)
            start, note = list(CRITERIA).index(now.criterion), "For hill climbing."
            score = st.selectbox("Score", list(CRITERIA), start, CRITERIA.__getitem__, help=note)
            count = st.number_input(
                "Pseudo-count", 0.0, value=None, step=0.5, placeholder="As in the sidebar"
            )
            start = list(BALANCES).index(now.balance or "")
            balance = st.selectbox("Rare classes", list(BALANCES), start, BALANCES.__getitem__)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            without = st.multiselect("Leave out", columns, placeholder="No column")
            name = st.text_input("Name", max_chars=40, placeholder="Optional", width=220)
            wanted = st.form_submit_button("Pin", type="primary")
    if wanted:
        smoothing = now.smoothing if count is None else count
        _pin(
            work, key, name, without, criterion=score, smoothing=smoothing, balance=balance or None
        )
        st.rerun()


def _unpin(work: Workspace, title: str) -> None:
    pinned(work).pop(title, None)


def _pin(work: Workspace, key: str, name: str, without: list[str], **settings: Any) -> None:
    variants = pinned(work)
    if len(variants) >= MOST_VARIANTS:
        raise InputError(f"There is room for {MOST_VARIANTS} variants. Unpin one first.")
    kept = [column for column in work.table().roles if column not in without]
    arcs = work.settings.for_columns(kept).model.model_dump(include={"required", "forbidden"})
    columns = {column: {"use": False} for column in without} or None
    model = work.estimator(key, columns=columns, **arcs, **settings)
    title = name.strip() or _describe(key, model.get_params(), without)
    taken = {*variants, *MODELS, *(entry.title for entry in MODELS.values()), last_label.KEY}
    names = [title, *(f"{title} {number}" for number in range(2, MOST_VARIANTS + 3))]
    variants[next(free for free in names if free not in taken)] = model


def _describe(key: str, given: dict[str, Any], without: list[str]) -> str:
    parts = []
    if given.get("criterion", "bic") != "bic":
        parts.append(CRITERIA[given["criterion"]])
    if given.get("smoothing", "auto") != "auto":
        parts.append(f"count {given['smoothing']:g}")
    if given["balance"]:
        parts.append(BALANCES[given["balance"]])
    if without:
        parts.append(f"no {without[0][:20]}" if len(without) == 1 else f"{len(without)} left out")
    return f"{MODELS[key].title} ({', '.join(parts) or 'pinned'})"
