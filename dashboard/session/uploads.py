"""Uploads never touch the disk, and leave memory once their visitor cannot reach them.

Left alone, Streamlit keeps every upload for as long as its session, and ends a closed tab's
session only when another tab closes. No setting changes that, so this module uses its internals.
"""

import ctypes
import gc
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event, Thread
from typing import Any

import pyarrow as pa
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bayeslens.data.labels import loose, natural_order
from bayeslens.data.ordering import scale_places

from . import state
from .state import Slot
from .tabs import TABS

SETTLE_SECONDS = 2  # for abandoned work to stop, and a download to start, before a sweep
_sweep_wanted = Event()
_UPLOADS = Slot[dict[str, str]]("held uploads")  # their uploaders' keys, by file id
_HELD = Slot[int]("held bytes")


@contextmanager
def page_run() -> Iterator[None]:
    """A run that reaches its end releases what the page no longer leads to."""
    _start()
    _UPLOADS.set(uploads := (_UPLOADS.get() or {}) | state.uploaded_files())
    yield
    context, work = get_script_run_ctx(), state.workspace()
    _release_files(context, uploads)
    held = work.held_bytes()
    if held != (_HELD.get() or 0):
        _sweep_wanted.set()
    _HELD.set(held)
    state.forget_hidden_widgets(context)


def _release_files(context: Any, held: dict[str, str]) -> None:
    """Those that were in an uploader and no longer are. The pages keep the bytes that they need."""
    uploaded, shown = state.uploaded_files(), context.shared.widget_user_keys_this_run.snapshot()
    for file_id, key in list(held.items()):
        if key not in shown or file_id not in uploaded:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)
            del held[file_id]
            _sweep_wanted.set()


@cache
def _start() -> None:
    """From the page and not the launcher, which `streamlit run` goes without."""
    MultiPartParser.spool_max_size = 0  # no size at which an upload moves to a temporary file
    if type(server := runtime.get_instance()) is runtime.Runtime:  # not AppTest's stand-in
        Thread(target=_keep_sweeping, args=[server], name="sweeper", daemon=True).start()


def _keep_sweeping(server: Any) -> None:
    while True:
        _sweep_wanted.wait(st.get_option("server.disconnectedSessionTTL") / 4)
        time.sleep(SETTLE_SECONDS)
        _sweep_wanted.clear()
        TABS.sweep()
        _end_expired_sessions(server._session_mgr)
        server.media_file_mgr.remove_orphaned_files()  # downloads that were made on a click
        for remembered in (loose, natural_order, scale_places):  # they hold labels
            remembered.cache_clear()
        gc.collect()  # results refer to each other, and no collection follows a run
        _return_free_memory()


def _return_free_memory() -> None:
    """Arrow and glibc otherwise keep freed pages, and what was written on them."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _end_expired_sessions(sessions: Any) -> None:
    with sessions._storage_lock:
        expired = sessions._session_storage._cache.expire()
    for _, info in expired:
        session = info.session
        session.shutdown()
        # The server's loop holds on to the last session that it served, so that is emptied too.
        state.erase(session)
        session._fragment_storage.clear()
        session._client_state.Clear()
        session.flush_browser_queue()
