"""A pasted table, and the settings file."""

from pathlib import PurePath

import streamlit as st

from bayeslens import analysis
from bayeslens.errors import InputError
from bayeslens.reading.wording import quoted
from bayeslens.settings import Settings

from .. import show
from ..workspace import Source, Workspace

MAX_PASTED_CHARACTERS = 5_000_000
_OUTCOME = "outcome of loading"  # a way to show a message, and the message


def paste(work: Workspace) -> None:
    def use() -> None:
        try:
            if len(text := st.session_state["pasted"]) > MAX_PASTED_CHARACTERS:
                raise InputError("That is too much to paste. Upload it as a file.")
            work.load(Source.pasted(text))
        except InputError as error:
            st.session_state[_OUTCOME] = "error", f"{error} Still showing {work.source.name}."
        st.session_state["paste-popover"] = False

    popover = st.popover("Paste a table", key="paste-popover", on_change="rerun")
    with popover, st.form("paste", border=False, width=420):
        label = "Copy cells from a spreadsheet, with their header row, and paste them here"
        st.text_area(label, key="pasted", height=180)
        st.form_submit_button("Use this table", on_click=use, type="primary")


def settings_file(work: Workspace) -> None:
    key = f"settings-file-{st.session_state.get('settings files', 0)}"

    def load() -> None:
        if file := st.session_state[key]:
            try:
                settings = Settings.from_json(file.getvalue(), file.name)
                work.load(work.source, settings)
                st.session_state[_OUTCOME] = _loaded(work, settings, file.name)
            except InputError as error:
                st.session_state[_OUTCOME] = "error", f"{error} The settings are as they were."
            # A new uploader, so that the same file can be loaded again for another table.
            st.session_state["settings files"] = st.session_state.get("settings files", 0) + 1
            st.session_state["settings-popover"] = False

    with (
        st.popover("Settings file", key="settings-popover", on_change="rerun"),
        st.container(width=340),
    ):
        st.caption(
            "Every choice made for this table, pinned variants too, and none of its rows. Load it "
            "after a refresh, with next month's table, or on the command line."
        )
        st.download_button(
            "Download the settings",
            work.settings.to_json(),
            f"{PurePath(work.source.name).stem}.settings.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        st.file_uploader("Load settings", type="json", key=key, on_change=load, max_upload_size=20)


def report() -> None:
    """How the last paste or load of settings went."""
    if outcome := st.session_state.pop(_OUTCOME, None):
        kind, message = outcome
        getattr(st, kind)(show.literal(message))


def _loaded(work: Workspace, settings: Settings, name: str) -> tuple[str, str]:
    remarks = analysis.absent_notes(work.table(), settings)
    if settings.target is not None and settings.target != work.settings.target:
        remarks.append(
            f"There is no column {quoted(settings.target)}, so the class is "
            f"{quoted(work.settings.target)}."
        )
    return "warning" if remarks else "success", " ".join([f"Loaded {name}.", *remarks])
