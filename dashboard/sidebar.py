"""The one place where the table, the class column and the active model are chosen."""

from functools import partial
from typing import Any

import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.errors import InputError
from bayeslens.sample_data import SAMPLES

from . import in_use, crisis_panel, show, workspace
from .data_page import reading, target
from .workspace import Source, Workspace

OWN_TABLE, LESSON_TABLE = "own table", "lesson table"
TEXTBOOK_PSEUDO_COUNT = 1.0
BINNINGS = {"mdl": "Where the class changes", "quantile": "Equal counts", "width": "Equal widths"}
NUMERICS = {"bins": "Bins", "gaussian": "Bell curves"}
CRITERIA = {"bic": "BIC", "aic": "AIC", "bdeu": "BDeu", "k2": "K2"}
CLASS_ARCS = {"all": "Naive Bayes plus arcs", "learned": "Free network"}


def draw() -> None:
    work = workspace.current()
    notice = st.container()
    with st.sidebar:
        _choose_table(work, notice)
        with show.messages():
            with st.spinner("Reading the table…"):
                columns = list(work.table().roles)
            show.control(
                st.selectbox,
                "Class column",
                work.settings.target,
                lambda name: work.change(target=name),
                key="class-column",
                options=columns,
                help="The column to predict.",
            )
            target.shortcut(work)
            crisis_panel.link(work)
        show.control(
            st.selectbox,
            "Active model",
            work.active,
            lambda key: setattr(work, "active", key),
            key="active-model",
            options=list(MODELS),
            format_func=lambda key: MODELS[key].title,
            help="The model that the other pages show.",
        )
        st.caption(MODELS[work.active].description)
        show.control(
            st.toggle,
            "Textbook",
            work.settings.model.smoothing != "auto",
            lambda on: work.change_model(smoothing=TEXTBOOK_PSEUDO_COUNT if on else "auto"),
            key="textbook",
            help="Plain counts with a pseudo-count, as in a course. Otherwise a row of a table "
            "with few cases borrows from the rows like it, which predicts better.",
        )
        if work.settings.model.smoothing != "auto":
            note = "Added to every count. 0 gives raw frequencies."
            _setting(st.number_input, "Pseudo-count", "smoothing", note, min_value=0.0, step=0.5)
        with st.expander("Model settings"):
            _model_settings(work)


def _choose_table(work: Workspace, notice: Any) -> None:
    picker = st.container()
    st.file_uploader(
        "Or your own",
        key="upload",
        on_change=lambda: st.session_state.update(upload_waiting=True),
        help="CSV, Excel, Parquet or ARFF. It stays in memory, and only you see it.",
    )
    file = st.session_state["upload"] if st.session_state.get("upload_waiting") else None
    if file and in_use.is_model(file.getvalue()):
        st.session_state["upload_waiting"] = False
        with notice, show.messages():
            in_use.open_saved(file.name, file.getvalue())
            st.switch_page("views/predict.py")
    elif file:
        source = Source.upload(file.name, file.getvalue())
        try:
            with st.spinner("Reading the table…"):
                work.load(source)
        except InputError as error:
            reading.remember_refused(work, source)
            kept = f"{error} Still showing {work.source.name}."
            notice.error(show.literal(kept), icon=":material/error:")
    st.session_state["upload_waiting"] = False
    with notice:
        reading.second_try(work, wanted=bool(st.session_state["upload"]))

    def switch(key: str) -> None:
        if key == OWN_TABLE and work.own:
            work.load(*work.own)
        elif key in SAMPLES:
            work.load(Source.sample(key))

    titles = {OWN_TABLE: f"Yours: {work.own[0].name}"} if work.own else {}
    shown = work.source.sample_key or (LESSON_TABLE if work.source.from_lesson else OWN_TABLE)
    titles |= {LESSON_TABLE: work.source.name} if shown == LESSON_TABLE else {}
    titles |= {key: sample.title for key, sample in SAMPLES.items()}
    sample = SAMPLES.get(work.source.sample_key or "")
    with picker:
        show.control(
            st.selectbox,
            "Table",
            shown,
            switch,
            key="table",
            options=list(titles),
            format_func=titles.get,
            help=f"{sample.shows}\n\n{sample.credit}." if sample else None,
        )


def _model_settings(work: Workspace) -> None:
    note = "How hill climbing, TAN and KDB treat a column of numbers."
    _choice("Numbers", "numeric", NUMERICS, note)
    _choice("Bins", "binning", BINNINGS, "Where numbers are cut. Learned from training rows only.")
    if work.settings.model.binning != "mdl":
        _setting(st.slider, "Number of bins", "bins", "For each column.", min_value=2, max_value=50)
    st.caption("Hill climbing")
    _choice("Score", "criterion", CRITERIA, "What an arc must improve. BIC keeps the fewest.")
    note = "In a free network the class is a node like any other, and some columns may not matter."
    _choice("Structure", "class_arcs", CLASS_ARCS, note)
    note = "The most parents that a column may have, besides the class."
    _setting(st.number_input, "Parent limit", "max_parents", note, min_value=0, placeholder="None")
    note = "Steps without gain to take past the best network, in search of a better one."
    _setting(st.number_input, "Tabu steps", "tabu", note, min_value=0, step=5)
    note = "How many times to shake the best network and climb again."
    _setting(st.number_input, "Restarts", "restarts", note, min_value=0)


def _choice(label: str, name: str, titles: dict[str, str], note: str) -> None:
    _setting(st.selectbox, label, name, note, options=list(titles), format_func=titles.get)


def _setting(widget: Any, label: str, name: str, note: str, **options: Any) -> None:
    work = workspace.current()
    if name == "max_parents":  # a widget can be cleared only if it starts empty
        widget = partial(widget, value=None)
    show.control(
        widget,
        label,
        getattr(work.settings.model, name),
        lambda value: work.change_model(**{name: value}),
        key=f"setting-{name}",
        help=note,
        **options,
    )
