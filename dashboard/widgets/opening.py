"""Whatever is uploaded goes to its place. A file that cannot be used replaces nothing."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from bayeslens import analysis
from bayeslens.errors import InputError
from bayeslens.reading import ReadOptions
from bayeslens.reading.options import checked_options
from bayeslens.reading.other_files import MODEL, NETWORK, SETTINGS, other_kind
from bayeslens.settings import Settings

from ..data_page import files, reading
from ..session import models, state
from ..session.chosen import Source
from ..session.state import Slot, Uploader
from ..session.values import RefusedUpload
from ..session.workspace import Workspace
from . import show

IN_SIDEBAR, ON_HOME = Uploader("upload"), Uploader("home-upload")
_TRIED = Slot[str]("tried upload")
_PLACES: dict[str | None, str] = {MODEL: "predict", NETWORK: "network", SETTINGS: "data"}


def uploader(place: Uploader = IN_SIDEBAR, label: str = "Upload a file") -> None:
    note = (
        "A table (CSV, Excel, Parquet, ARFF, SPSS, Stata or SAS), a network (BIF, XMLBIF, XDSL or "
        "NET), a saved model or a settings file. It is held in the server's memory, where no other "
        "visitor sees it, until you click “Forget my data” or for an hour after you leave."
    )
    st.file_uploader(label, key=place.slot.key, help=note)


def take_upload(work: Workspace, page: str) -> None:
    """The uploader holds a file only while it is refused, so it never names the wrong table."""
    session = state.session()
    held = [(place, file) for place in (IN_SIDEBAR, ON_HOME) if (file := place.slot.get())]
    held.sort(key=lambda pair: pair[1].file_id == _TRIED.get())  # a new one first
    if not held:
        session.refused_upload = None
        return
    (place, file), *older = held
    for other, _ in older:
        other.reset()
    kind, is_new = None, _TRIED.get() != file.file_id
    if is_new:
        session.refused_upload = None
        kind = _open(work, file.name, file.getvalue())
        _TRIED.set(file.file_id)
    if (refused := session.refused_upload) and refused.in_view == work.source:
        with st.container(key="refusal"):
            _second_try(work, refused)
            if is_new:  # the page may be scrolled down
                show.reveal("refusal", 100)
        return
    session.refused_upload = None
    place.reset()
    if kind in _PLACES or page == "home":
        st.switch_page(f"{_PLACES.get(kind, 'compare')}_page/page.py")


def _open(work: Workspace, name: str, content: bytes) -> str | None:
    """Gives the kind of a file that is no table."""
    source, kind = Source.upload(name, content), other_kind(content)
    try:
        if kind in (MODEL, NETWORK):
            models.open_model(work, source)
        elif kind == SETTINGS:
            files.load_settings(work, name, content)
        else:
            with st.spinner("Reading the table…"):
                files.load_table(work, source)
    except InputError as error:
        _refuse(RefusedUpload(source, ReadOptions(), str(error), work.source))
    return kind


def _refuse(refused: RefusedUpload) -> None:
    source, columns = refused.source, {}
    with suppress(InputError):
        columns = analysis.read(
            source.content, Settings(reading=refused.options), source.name
        ).roles
    state.session().refused_upload = replace(refused, columns=tuple(columns))


def _second_try(work: Workspace, refused: RefusedUpload) -> None:
    """It may only need another class column, separator, header row or encoding."""

    def retry(target: str | None = None, **given: object) -> None:
        options = refused.options
        try:
            options = checked_options(dict(options) | given)
            work.load(refused.source, Settings(reading=options, target=target))
            state.session().refused_upload = None
        except InputError as error:
            _refuse(replace(refused, options=options, reason=str(error)))

    show.error(f"{refused.reason} Still showing {work.source.name}.")
    if isinstance(content := refused.source.content, bytes) and other_kind(content):
        return  # no option makes a table of it
    with st.expander(show.literal(f"Try {refused.source.name} with other options")):
        if names := refused.columns:
            titles = dict(zip(names, map(show.brief(names), names), strict=True))
            options: dict[str, Any] = {
                "key": "retry-class",
                "index": None,
                "placeholder": "Pick another",
            }
            show.select("Column to predict", None, retry, titles, **options)
        reading.options(refused.options, retry, "retry", is_text=True)
