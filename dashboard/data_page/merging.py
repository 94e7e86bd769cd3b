"""Merging labels, of the class or of any other column."""

import streamlit as st

from bayeslens.errors import InputError

from .. import show
from ..workspace import Workspace
from .surveying import regroup


def draw(work: Workspace, column: str, labels: list[str], noun: str = "labels") -> None:
    key = work.widget_key(f"merge {column}")

    def merge() -> None:
        chosen, name = st.session_state[f"{key} labels"], st.session_state[f"{key} name"].strip()
        try:
            if len(chosen) < (1 if name else 2):
                raise InputError(f"Pick two or more {noun}, or one and a new name for it.")
            regroup(
                work, column, work.settings.with_merged(column, chosen, name or " + ".join(chosen))
            )
        except InputError as error:
            st.session_state["merge refused"] = str(error)

    def undo() -> None:
        work.load(work.source, work.settings.with_column(column, merge={}))

    with st.form(key, border=False):
        st.multiselect(f"Merge {noun}", labels, key=f"{key} labels", placeholder="Pick two or more")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Under the name", key=f"{key} name", placeholder="Optional")
            st.form_submit_button("Merge", on_click=merge)
    if refusal := st.session_state.pop("merge refused", None):
        show.error(refusal)
    if work.settings.choice(column).merge:
        st.button("Undo the merges", on_click=undo, type="tertiary", icon=":material/undo:")
