"""The progress of a background comparison, and a rerun of the page as each model finishes."""

import streamlit as st
from numba.core import event

from bayeslens.catalogue import MODELS

from . import show, workspace
from .contest import Standing

COMPILING = "Compiling the counting code. This happens once, on the first launch…"


class _Compiling(event.Listener):
    """Numba announces a compilation, but not a load from its cache."""

    depth = 0

    def on_start(self, event: object) -> None:
        self.depth += 1

    def on_end(self, event: object) -> None:
        self.depth = max(self.depth - 1, 0)


_compiling = _Compiling()
event.register("numba:compile", _compiling)  # type: ignore[no-untyped-call]


def follow(standing: Standing, purpose: str = "leaderboard") -> None:
    """Call it with what `Workspace.compare` gave. It also reports the models that failed."""
    if standing.pending:
        _watch(standing.pending, purpose)
    for name, failure in standing.failures.items():
        with show.messages():
            st.caption(f"{show.literal(_title(name))} could not be tested.")
            raise failure


def _title(name: str) -> str:
    return MODELS[name].title if name in MODELS else name


@st.fragment(run_every=0.3)
def _watch(pending: list[str], purpose: str) -> None:
    standing = workspace.current().standing(purpose)
    if standing is None or standing.pending != pending:
        st.rerun()
    step = standing.progress
    names = [name for name in pending if step and name in step.working_on] or pending
    text = f"Testing {show.literal(', '.join(map(_title, names)))}…"
    st.progress(step.done / step.total if step else 0.0, COMPILING if _compiling.depth else text)
