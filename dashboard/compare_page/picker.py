"""The model that a tab looks at."""

import streamlit as st

from bayeslens.evaluation.comparison import Comparison

from .. import show
from ..workspace import Workspace


def pick_model(work: Workspace, comparison: Comparison) -> str:
    """The active model, until another row is picked. All the tabs share the choice."""
    keys, kept = list(comparison.runs), f"looked at, while {work.active} is active"
    key = next(key for key in (st.session_state.get(kept), work.active, keys[0]) if key in keys)
    show.control(
        st.selectbox,
        "Model",
        key,
        lambda chosen: st.session_state.update({kept: chosen}),
        key="looked-at",
        options=keys,
        format_func=comparison.title,
        width=220,
    )
    return str(key)
