"""Cutting a class that is a number, and merging classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from bayeslens.data.labels import label_text
from bayeslens.data.typed_cuts import parse_cuts, write_cuts
from bayeslens.errors import InputError
from bayeslens.figures.columns import balance_figure
from bayeslens.profiling.target import invites_cutting, quantile_cuts
from bayeslens.reading.wording import quoted

from ..session.view import View
from ..session.workspace import NO_CLASS, Workspace
from ..widgets import in_use, show
from . import merging, ordering
from .surveying import regroup, survey_if_possible

GROUPS = {2: "Halves", 3: "Thirds", 4: "Quarters", 5: "Fifths"}


def choose(work: Workspace, label: str, key: str) -> None:
    with st.spinner("Reading the table…"):
        names = list(work.table().roles)
    target, title = work.settings.target, show.brief(names, 32)
    options: dict[str, Any] = {"index": None, "placeholder": "Pick one"} if target is None else {}
    show.select(
        label,
        target,
        lambda name: work.change(target=name),
        {name: title(name) for name in names},
        key=key,
        help="The column to predict.",
        disabled=work.chosen.table.in_crisis,
        **options,
    )


def should_cut(work: Workspace) -> bool:
    if work.settings.target is None:
        return False
    column = work.table().frame[work.settings.target]
    worth_it = work.cached("invites cutting", lambda: invites_cutting(column), models=False)
    return worth_it and not work.settings.target_cuts


@contextmanager
def messages(work: Workspace) -> Iterator[None]:
    """As `show.messages`, but a class that must be picked or cut first gets the means to do so."""
    with show.messages():
        try:
            yield
        except InputError:
            try:
                work.experiment()
            except InputError:
                if work.settings.target is None:
                    with st.container(border=True, width=520):
                        st.markdown(f"**{NO_CLASS}**")
                        choose(work, "Column to predict", "asked-class")
                        if st.button("Or learn a network with no class", type="tertiary"):
                            View(work).set(in_use.NO_CLASS, True)
                            st.switch_page("network_page/page.py")
                    return
                if should_cut(work):
                    offer(work)
                    return
            raise


def offer(work: Workspace) -> None:
    with st.container(border=True, gap="xsmall"):
        column = work.table().frame[work.settings.target]
        low, high = (write_cuts([end]) for end in (column.min(), column.max()))
        st.markdown(
            f"**{show.literal(quoted(column.name))} is a number with many values**, from {low} to "
            f"{high}. Cut it into a few classes, or pick another class column in the sidebar."
        )
        _cut_controls(work, "offer")


def shortcut(work: Workspace) -> None:
    """For the sidebar, so that a cut is in reach, and in sight, on every page."""
    if (cuts := work.settings.target_cuts) or should_cut(work):
        label = show.literal(f"Cut at {write_cuts(cuts)}") if cuts else "Cut it into classes"
        with st.popover(label, icon=":material/content_cut:", width="stretch", key="cut-popover"):
            _cut_controls(work, "sidebar")


def draw(work: Workspace) -> None:
    name = str(work.settings.target)
    if work.settings.target and work.table().frame[name].dtype.kind in "iuf":
        _cut_controls(work, "tab")
    if not (found := survey_if_possible(work)):
        return
    chart, side = st.columns([3, 2], gap="medium")
    with chart:
        show.figure(balance_figure(found.balance), "class-balance")
        show.download(found.balance, "class-balance", index=True)
    with side:
        labels = [label_text(label) for label in found.balance.index]
        merging.draw(work, name, labels, "classes")
        ordering.draw(work, name, labels, "classes")


def _cut_controls(work: Workspace, place: str) -> None:
    name, cuts = str(work.settings.target), work.settings.target_cuts
    column = work.table().frame[name]

    def cut(at: tuple[float, ...]) -> None:
        settings = work.settings.changed(target_cuts=at)
        if at:
            regroup(work, name, settings)
        else:
            work.apply(settings)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        label, key = "Cut the class into equal groups", f"class-groups-{place}"
        pills = partial(st.pills, options=list(GROUPS), format_func=GROUPS.get)
        show.control(pills, label, None, lambda groups: cut(quantile_cuts(column, groups)), key=key)
        show.control(
            st.text_input,
            "Or at these cut points",
            write_cuts(cuts or ()),
            lambda text: cut(parse_cuts(text, work.table().options.decimal)),
            key=f"class-cuts-{place}",
            placeholder="Such as >=10, or 25, 50",
            help="With 10, a value of 10 falls in the class below. With >=10 it falls in the class "
            "above. Clear this to undo the cut.",
            width=260,
        )
