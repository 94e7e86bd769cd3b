"""Scoring an uploaded file."""

import io
from functools import partial
from typing import Any

import streamlit as st

from bayeslens.formats.writing import stem
from bayeslens.reading.wording import counted
from bayeslens.scoring.drift import NOTABLE_PSI
from bayeslens.scoring.files import Scored

from ..session.chosen import Source
from ..session.state import Uploader
from ..session.values import ModelInUse
from ..session.workspace import Workspace
from ..widgets import kept, show, winner

REASONS, WARNINGS_SHOWN = 3, 8
_UPLOADER = Uploader("score-upload")
_FORMATS = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet"}


def draw(work: Workspace, used: ModelInUse) -> None:
    def uploaded() -> None:
        if file := _UPLOADER.slot.get():
            work.choose(to_score=Source.upload(file.name, file.getvalue()))
            _UPLOADER.reset()

    if not (used.is_saved or used.network):
        winner.warn(work)
    chooser, choices = st.columns(2, gap="medium", vertical_alignment="bottom")
    chooser.file_uploader(
        "A file of new cases: CSV, Excel, Parquet, ARFF, SPSS, Stata or SAS",
        key=_UPLOADER.slot.key,
        on_change=uploaded,
    )
    with choices, st.container(horizontal=True, vertical_alignment="center"):
        options = _options()
    if not (upload := work.chosen.to_score):
        st.caption(
            "Columns are matched by name, in any order, and some may be absent. Every row and "
            "cell comes back, with the prediction and the probability of each class."
        )
        return

    def score() -> tuple[Scored, bytes]:
        out, bar = io.BytesIO(), st.progress(0.0, "Scoring…")
        try:
            scored = used.model.score_file(
                upload.content,
                out,
                name=upload.name,
                progress=lambda rows, done: bar.progress(done, f"Scored {rows:,} rows…"),
                **options,
            )
        finally:
            bar.empty()
        return scored, out.getvalue()

    with st.container():
        report, content = work.visit.scored.get((upload, used, *options.items()), score)
    _show(upload.name, report, content, options["format"])


def _options() -> dict[str, Any]:
    kind = kept.switch("Result as", "predict.format", _FORMATS, label_visibility="collapsed")
    note = f"Adds the {REASONS} columns that spoke most for each prediction. It takes longer."
    reasons = kept.value(st.toggle, "Top reasons", "predict.reasons", False, help=note)
    with st.popover("Reading", type="tertiary"):
        st.caption("Only if the file is not read as it should be.")
        pick = partial(kept.pick, index=None, placeholder="As in training")
        text = partial(kept.value, st.text_input)
        given = {
            "sheet": text("Sheet", "predict.sheet", ""),
            "encoding": text("Encoding", "predict.encoding", "", placeholder="Such as cp1250"),
            "decimal": pick("Decimal mark", "predict.decimal", [".", ","]),
            "date_order": pick("Dates", "predict.dates", ["day first", "month first"]),
        }
    chosen = {option: value for option, value in given.items() if value}
    return chosen | {"format": _FORMATS[kind], "reasons": REASONS if reasons else 0}


def _show(name: str, scored: Scored, content: bytes, ending: str) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{show.literal(name)}**. {show.literal(' '.join(scored.headline))}", width="stretch"
        )
        file = f"{stem(name)}.scored.{ending}"
        show.download_button("Download the scored file", lambda: content, file, type="primary")
    if warnings := list(map(show.literal, scored.warnings)):
        st.warning("  \n".join(warnings[:WARNINGS_SHOWN]), icon=":material/warning:")
        if rest := warnings[WARNINGS_SHOWN:]:
            st.expander(counted(len(rest), "more warning")).markdown("  \n".join(rest))
    tested = ["Performance"] if scored.marks else []
    rows, *performance, drift = st.tabs(["Rows", *tested, "Drift"])
    with rows:
        preview, percent = scored.preview, st.column_config.NumberColumn(format="percent")
        first = dict.fromkeys([preview.columns[0], *scored.added, *preview.columns])
        config = {column: percent for column in scored.added if column.startswith("P(")}
        show.table(preview[list(first)], hide_index=True, column_config=config, height=280)
        st.caption(
            f"The first {counted(len(preview), 'row')}. In the file, the new columns come last."
        )
    if scored.marks:
        with performance[0]:
            with st.container(horizontal=True):
                for key, value in scored.marks.scores.items():
                    show.metric(key, value)
            st.caption(
                f"On the {counted(scored.marks.rows, 'row')} with a class. Always saying the "
                f"commonest class would be right {scored.marks.majority:.1%} of the time. Rows "
                "that the model learned from flatter it."
            )
            show.table(scored.marks.confusion.add_prefix("predicted "), "scored-confusion")
    with drift:
        st.caption(
            "How far each column's values have moved since training. A column has drifted if its "
            f"population stability index (PSI) is {NOTABLE_PSI} or more, and beyond chance."
        )
        index = st.column_config.NumberColumn("PSI", format="%.3f")
        formats = {"psi": index, "in training": percent, "in this file": percent}
        show.table(scored.drift, "drift", column_config=formats)
