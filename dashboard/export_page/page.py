"""What can be taken away: a report, the model, other programs' formats, and the code."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from bayeslens.dashboard.compare_page.mistakes import report_groups
from bayeslens.dashboard.data_page.surveying import survey
from bayeslens.dashboard.network_page import points
from bayeslens.dashboard.predict_page.case import Case
from bayeslens.dashboard.session import state
from bayeslens.dashboard.session.values import ModelInUse
from bayeslens.dashboard.widgets import browser, in_use, kept, progress, show, winner
from bayeslens.errors import InputError
from bayeslens.formats.export import NETWORK_FORMATS, exported
from bayeslens.formats.saving import describe_contents, to_json
from bayeslens.formats.writing import stem
from bayeslens.reports.report import report_html
from bayeslens.reports.script import model_script, network_script, table_script

FORMATS = {
    "sql": "Scoring query as SQL (databases)",
    "xlsx": "Scoring workbook (Excel)",
    "bif": "Network as BIF (pgmpy, pyAgrum)",
    "xmlbif": "Network as XMLBIF (Weka)",
    "xdsl": "Network as XDSL (GeNIe)",
    "net": "Network as NET (Hugin)",
    "dot": "Graph as DOT (Graphviz)",
    "csv": "Tables as CSV (spreadsheets)",
}


def report() -> None:
    st.markdown(
        "One file for a colleague: the verdict, the scores, the data, the network and its "
        "tables. It opens offline and prints."
    )
    if is_saved:
        st.caption("A report needs a table to test on. Close the saved model to make one.")
        return
    comparison, status = work.compare()
    if used and used.network:
        progress.follow(status)
        st.caption("It shows the network that has a class. Network has the figure of this one.")
    parts = work.table(), survey(work).warnings, report_groups(work)
    make = partial(report_html, comparison, work.active, *parts)
    name = f"{stem(work.source.name)}.report.html"
    waiting = bool(status.pending) or work.active not in comparison.runs
    show.download_button(
        "Download the report", make, name, "text/html", type="primary", disabled=waiting
    )
    st.caption(
        "It names the columns and classes, and holds counts and densities. It holds no row, and "
        "no other label, word or number that only one or two rows have."
    )


def model_file(used: ModelInUse) -> None:
    st.markdown(
        f"{show.literal(used.title)}, to score files and answer questions later without its table."
    )
    st.caption(describe_contents(used.model.model_))
    content, name = partial(to_json, used.model), f"{stem(used.file)}.model.json"
    show.download_button("Download the model", content, name, "application/json")


def other_programs(used: ModelInUse) -> None:
    kind = kept.pick(
        "Format",
        "export.format",
        list(FORMATS),
        "bif" if used.network else "sql",
        format_func=FORMATS.__getitem__,
        label_visibility="collapsed",
    )
    try:
        scores = kind in ("sql", "xlsx")
        make = partial(exported, used.model if scores else used.subject, kind, plain=True)
        content = used.cached(
            kind, lambda: make(**points.scale(work, used) if kind == "xlsx" else {})
        )
    except InputError as error:
        st.info(show.literal(error))
        return
    if plain := kind in NETWORK_FORMATS and used.model.model_.networks[0].weighted:
        st.caption(
            "This format cannot hold the model's weights. Its plain network has the same arcs "
            "and tables, but gives other probabilities."
        )
    label = "Download the plain network" if plain else f"Download {kind.upper()}"
    ending = f"plain.{kind}" if plain else kind
    show.download_button(label, lambda: content, f"{stem(used.file)}.{ending}")


def script() -> str:
    source, test, values = work.source, work.chosen.table.test, None
    if used and state.view().get("case") is not None:
        values = Case(work, used).values
    if used and is_saved:
        if used.network:
            return network_script(f"{stem(used.file)}.bif", Case(work, used).evidence)
        return model_script(used.file, values)
    file, is_sample = source.sample_key or made_file() or source.name, bool(source.sample_key)
    return table_script(
        file, work.settings, values, is_sample=is_sample, test=test.name if test else None
    )


def made_file() -> str | None:
    """A name for a table that was pasted, and so has no file yet."""
    if is_saved or not isinstance(work.source.content, bytes):
        return None
    return None if PurePath(work.source.name).suffix else "table.csv"


work = state.workspace()
show.heading("What would you like to take away?")
used = in_use.current(work)
is_saved = bool(used and used.is_saved)
if not (is_saved or (used and used.network)):
    winner.warn(work)
cards = [card for _ in range(2) for card in st.columns(2, border=True)]
titles = ["Report", "Model", "For other programs", "Open a saved model"]
for card, title in zip(cards, titles, strict=True):
    card.subheader(title, anchor=False)
with cards[0], show.messages():
    report()
with cards[1]:
    if used:
        model_file(used)
    else:
        in_use.offer_switch(work, "cannot be saved or exported. Only a Bayesian model can.")
with cards[2]:
    if used:
        other_programs(used)
    else:
        st.caption("This needs a Bayesian model.")
with cards[3]:
    in_use.uploader(work, "Network and Predict then show that model, without its table.")
with st.expander("Show the code", icon=":material/code:"):
    note = "This Python script gives the numbers of Compare, Network and Predict."
    if used and used.network and is_saved:
        note += " Download the network as BIF into the same folder."
    elif is_saved or isinstance(work.source.content, bytes):
        note += " Keep the file that it names in the same folder."
    st.caption(note)
    st.code(code := script(), "python")
    with st.container(horizontal=True, vertical_alignment="center"):
        browser.copy_button("Copy the code", code, "copy-code")
        show.download_button("Download the script", code, "analysis_script.py", type="tertiary")
        if (made := made_file()) and isinstance(work.source.content, bytes):
            show.download_button("Download its table", work.source.content, made, type="tertiary")
