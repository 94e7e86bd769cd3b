"""A slider over the moves of a search, with a button that plays them."""

import time
from typing import Any

import streamlit as st

LONGEST_PAUSE, LONGEST_PLAY = 1.5, 20.0  # seconds


def choose_step(last: int, key: str, **options: Any) -> int:
    """Call `keep_playing` with the same arguments once the step is on the screen."""
    state, playing = st.session_state, f"{key} playing"

    def toggle() -> None:
        state[playing] = not state.get(playing)
        if state[playing] and state.get(key) == last:
            state[key] = 0

    if state.pop(f"{key} due", False) and state.get(playing):
        state[key] = min(state.get(key, 0) + 1, last)
        state[playing] = state[key] < last
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        label, icon = ("Pause", "pause") if state.get(playing) else ("Play", "play_arrow")
        st.button(label, f"{key} play", on_click=toggle, icon=f":material/{icon}:", width=110)
        step: int = st.slider(
            "Move", 0, last, key=key, on_change=lambda: state.update({playing: False}), **options
        )
    return step


def keep_playing(last: int, key: str) -> None:
    if not st.session_state.get(f"{key} playing"):
        return
    pause, shown = min(LONGEST_PAUSE, max(LONGEST_PLAY / last, 0.4)), time.monotonic()

    @st.fragment(run_every=pause)
    def tick() -> None:
        if time.monotonic() - shown > pause / 2:  # not the call that sets the timer
            st.session_state[f"{key} due"] = True
            st.rerun()

    tick()
