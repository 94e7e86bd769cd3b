"""Putting things on a page, so that users' text stays text.

Streamlit reads Markdown in labels, captions, messages, tabs, pills and radio options: pass any
name, label or message that came from a table through `literal`. The options of a selectbox and
the cells of `table` are plain text already.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.errors import InputError
from bayeslens.figures.style import PLOTLY_CONFIG, shorten
from bayeslens.formats.spreadsheet import defuse, defused_note, to_csv
from bayeslens.metrics import METRICS
from bayeslens.reading.clock import clock_of, clock_text

from ..session.state import Notice, Slot

_LONG_NAME = 48
T = TypeVar("T")
_ERROR_ICON = ":material/error:"
_MARKUP = re.compile(r"[\\`*\[\]<>$~|#@]|&\S|www\.|:\S|--|(?<![^\W_])_|_(?![^\W_])", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= |$)")
_SCROLLS = "<style>.st-key-%s { overflow: auto hidden; & > div { min-width: %dpx; } }</style>"
# The number makes it run again.
_REVEAL = """<script>/* %d */ {
const part = document.querySelector(".st-key-%s");
setTimeout(() => {
  part.style.scrollMarginBottom = `${%d - part.offsetHeight}px`;
  part.style.scrollMarginTop = "4.5rem";
  part.scrollIntoView({block: "nearest", behavior: "smooth"});
}, 250);
}</script>"""

download_button = partial(st.download_button, on_click="ignore", icon=":material/download:")


def literal(text: object) -> str:
    """Markdown that shows the text as it is. Only a code span stops links, emoji and arrows."""
    words = [_code_span(word) if _MARKUP.search(word) else word for word in str(text).split()]
    return _LIST_MARK.sub(r"\1\\\2", " ".join(words))


def _code_span(word: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
    return f"{fence} {word} {fence}"


def heading(question: str, detail: str | None = None) -> None:
    """The question that a page answers, and a quiet line under it. Both are plain text."""
    with st.container(gap=None):
        st.title(literal(question), anchor=False)
        if detail:
            st.caption(literal(detail))


@contextmanager
def messages() -> Iterator[None]:
    """An InputError ends the block and shows as a message. Every page runs inside one."""
    try:
        yield
    except InputError as fault:
        error(fault)


def error(message: object) -> None:
    st.error(literal(message), icon=_ERROR_ICON)


def notice(kept: Notice, icon: str | None = _ERROR_ICON) -> None:
    """The message that a callback left, if there is one."""
    if message := kept.pop():
        level, text = message
        getattr(st, level)(literal(text), icon=icon)


def model_title(key: str) -> str:
    return MODELS[key].title if key in MODELS else key


def metric(key: str, value: float, title: str | None = None, **options: Any) -> None:
    about = METRICS[key]
    st.metric(title or about.title, about.show(value), help=about.help, **options)


def figure(chart: go.Figure, name: str, camera: bool = True, **options: Any) -> Any:
    """A chart that downloads as `name`.svg. `options` are those of `st.plotly_chart`.

    One that names its `least_width` scrolls sideways in a narrower place, so nothing overlaps.
    """
    config = PLOTLY_CONFIG | {
        # Listed in full, since turning off Streamlit's CSV export removes the default button.
        "modeBarButtons": [["toImage"]],
        "modeBarButtonsToRemove": [],
        **({} if camera else {"displayModeBar": False}),
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    options = {"key": f"figure-{name}", "alt": name.replace("-", " ")} | options
    if width := (chart.layout.meta or {}).get("least_width"):
        st.html(_SCROLLS % (options["key"], width))
    return st.plotly_chart(chart, config=config, **options)


def reveal(key: str, height: int) -> None:
    """Scroll no further than it takes to show the top of the container with this key."""
    st.html(_REVEAL % (time.monotonic_ns(), key, height), unsafe_allow_javascript=True)


def brief(names: Iterable[Any], room: int = 40) -> Callable[[Any], str]:
    """A `format_func` for columns' names, which keeps long questions apart in a narrow list."""
    texts = list(map(str, names))
    if max(map(len, texts), default=0) <= _LONG_NAME:
        return str
    short = dict(zip(texts, shorten(texts, room), strict=True))
    return lambda name: short.get(str(name), str(name))


def table(
    frame: pd.DataFrame, name: str | None = None, max_height: int | None = None, **options: Any
) -> None:
    """A grid; with a `name`, one that downloads as `name`.csv. `options` are those of
    `st.dataframe`, whose own export is turned off because it leaves formulas live."""
    if max_height:
        options["height"] = grid_height(frame, max_height)
    title, config = brief(frame.columns), dict(options.pop("column_config", None) or {})
    for column in map(str, frame.columns):
        given = config.get(column, {})
        if title(column) != column and isinstance(given, dict) and not given.get("label"):
            config[column] = given | {"label": title(column), "help": literal(column)}
    shown = frame
    if frame.index.nlevels == 1 and frame.index.inferred_type == "string":
        shown = frame.rename(index=brief(frame.index, 60))
    st.dataframe(shown, placeholder="", column_config=config, **options)
    if name:
        download(frame, name, index=not options.get("hide_index"))


def percent_column(title: str, note: str, step: float = 0.001) -> Any:
    return st.column_config.NumberColumn(title, help=note, format="percent", step=step)


def bar_column(title: str, note: str) -> Any:
    """Percentages as bars."""
    scale: dict[str, Any] = {"format": "percent", "min_value": 0, "max_value": 1}
    return st.column_config.ProgressColumn(title, help=note, **scale)


def preview(rows: pd.DataFrame, **options: Any) -> None:
    """Some rows of a table. A grid is sent every label of a category, so those go as text."""
    labels = dict.fromkeys(rows.select_dtypes("category"), "str")
    shown = rows.astype(labels)
    for at, (_, cells) in enumerate(rows.items()):
        if cells.dtype.kind == "f" and clock_of(cells):
            shown.isetitem(at, cells.map(partial(clock_text, places=3), na_action="ignore"))
    table(shown, max_height=320, **options)


def grid_height(frame: pd.DataFrame, most: int) -> int:
    return min(38 + 35 * len(frame), most)


def download(frame: pd.DataFrame, name: str, *, index: bool = False) -> None:
    """A quiet button that gives the frame as a CSV file with no live formula."""
    flat = frame.reset_index(allow_duplicates=True) if index else frame
    changed = defuse(flat)[1]
    download_button(
        "Download CSV",
        lambda: to_csv(flat)[0],
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        help=defused_note(changed) if changed else None,
        type="tertiary",
    )


def control(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    apply: Callable[[Any], object],
    *,
    key: str,
    **options: Any,
) -> None:
    """A widget that always shows `value`, which the workspace holds, and calls `apply` with the
    user's choice before the page is drawn. A refused choice is undone, with its reason.

        show.control(st.toggle, "Drop duplicates", work.settings.drop_duplicates,
                     lambda on: work.change(drop_duplicates=on), key="duplicates")
    """
    slot, refusal = Slot[Any](key), Notice(f"refusal of {key}")

    def changed() -> None:
        with refusal.catching():
            apply(slot.value)

    slot.set(value)
    widget(label, key=key, on_change=changed, **options)
    notice(refusal)


def select(
    label: str,
    value: T | None,
    apply: Callable[[T], object],
    titles: Mapping[T, str],
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> None:
    """A `control` that lists values under their titles."""
    control(widget, label, value, apply, options=list(titles), format_func=titles.get, **options)
