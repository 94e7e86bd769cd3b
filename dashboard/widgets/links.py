"""Links that reopen a sample with its settings. No other table is ever described in one."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.errors import InputError
from bayeslens.reading.wording import quoted
from bayeslens.sample_data import NETWORKS, SAMPLES
from bayeslens.settings import Settings

from ..session import models, state
from ..session.chosen import Source
from ..session.values import FollowedLink
from ..session.workspace import FIRST_MODEL, Workspace
from . import browser, show

PARTS = ("sample", "model", "settings")


def query(work: Workspace, page: str | None = None, of_model: bool = True) -> dict[str, str]:
    """Empty unless the table is a sample, tested on no upload. With a `page`, only its view."""
    opened = work.chosen.model if of_model and work.chosen.model else work.chosen.table
    if not opened.source.sample_key or opened.test:
        return {}
    parts = (
        {page, "case", "network", models.EDITS}
        if page in ("home", "predict", "network")
        else {page}
    )
    view = opened.settings.view
    view = {name: value for name, value in view.items() if not page or name.split(".")[0] in parts}
    shared = opened.settings.changed(view=view, test=None)
    settings = shared.model_dump_json(exclude_defaults=True, exclude={"active", "asleep"})
    return dict(zip(PARTS, (opened.source.sample_key, work.active, settings), strict=True))


def follow(work: Workspace) -> None:
    """Open what the address asks for, once. A faulty link changes nothing."""
    given = {part: st.query_params[part] for part in PARTS if part in st.query_params}
    session = state.session()
    if not given or (session.followed_link and session.followed_link.given == given):
        return
    try:
        _open(work, given)
    except InputError as error:
        advice = "Ask for the link again, in case it was cut short."
        st.warning(show.literal(f"This link cannot be opened. {error} {advice}"))
        session.followed_link = FollowedLink(given, None)
    else:
        session.followed_link = FollowedLink(given, query(work))


def offer(work: Workspace, page: str) -> None:
    """The link to this view. One that was followed leaves the address once it is out of date."""
    session = state.session()
    if session.followed_link and session.followed_link.opened != query(work):
        session.followed_link = None
        for part in PARTS:
            st.query_params.pop(part, None)
    options: dict[str, Any] = {"icon": ":material/link:", "type": "tertiary", "on_change": "rerun"}
    if not (panel := st.popover("Share this view", key="share-panel", **options)).open:
        return
    with panel:
        if parts := query(work, page, state.view().of_model):
            st.caption("This link opens the same page and sample, with all that is chosen here.")
            link = f"{st.context.url or ''}?{urlencode(parts)}"
            browser.copy_button("Copy the link", link, "copy-link")
            st.code(link, None, wrap_lines=True, width=420, height=110)
        else:
            st.caption("Only samples have links. An upload never goes into an address.")


def _open(work: Workspace, given: dict[str, str]) -> None:
    sample, model = given.get("sample", ""), given.get("model", FIRST_MODEL)
    if sample not in SAMPLES | NETWORKS:
        raise InputError(
            f"There is no sample {quoted(sample)}." if sample else "It names no sample."
        )
    try:
        settings = Settings.from_json(given.get("settings", "{}"))
    except InputError:
        raise InputError("Its settings are damaged.") from None
    if sample in NETWORKS:
        models.open_model(work, Source.sample(sample), settings)
        return
    if model not in (*MODELS, *settings.variants):
        raise InputError(f"There is no model {quoted(model)}.")
    target = settings.target or SAMPLES[sample].target
    with work.transaction():
        work.load(Source.sample(sample), settings.changed(target=target, active=model))
        work.choose(shows_model=False)
