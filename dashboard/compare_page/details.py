"""The tabs under the leaderboard. Only the open one is drawn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from bayeslens import analysis
from bayeslens.catalogue import MODELS, default_models
from bayeslens.estimators.knn import CANDIDATE_KS
from bayeslens.evaluation.comparison import Comparison
from bayeslens.evaluation.metrics import METRICS
from bayeslens.figures import comparison as figures

from .. import progress, show
from ..workspace import FIRST_MODEL, Workspace
from . import balance, costs, curves, mistakes, variants
from .leaderboard import scores

NEIGHBOURS = "Nearest neighbours"


def chosen_models(work: Workspace) -> dict[str, Any]:
    """The default models and those added or pinned. The active one is always there."""
    _added(work).add(work.active)  # so that its row stays when another row is clicked
    wanted = {*default_models(work.experiment().has_numbers), *_added(work)}
    pinned = analysis.variants(work.table(), work.settings)
    return {key: key for key in MODELS if key in wanted} | pinned


def _added(work: Workspace) -> set[str]:
    """Kept for each table, since a model that was quick on a small one may not be on the next."""
    added: set[str] = st.session_state.setdefault(f"added models {work.source.digest}", set())
    return added


def models(work: Workspace, comparison: Comparison) -> None:
    usual = default_models(work.experiment().has_numbers)
    others = [key for key in MODELS if key not in {*usual, "gnb"}]

    def choose(keys: list[str]) -> None:
        if work.active in others and work.active not in keys:
            work.active = FIRST_MODEL
        _added(work).intersection_update(keys)
        _added(work).update(keys)

    show.control(
        st.pills,
        "Add to the leaderboard, on the same folds",
        [key for key in others if key in _added(work)],
        choose,
        key="added-models",
        options=others,
        format_func=lambda key: MODELS[key].title,
        selection_mode="multi",
        help="\n\n".join(f"**{MODELS[key].title}**. {MODELS[key].description}" for key in others),
    )
    variants.draw(work)


def overfitting(work: Workspace, comparison: Comparison) -> None:
    st.caption("A wide gap means that a model has learned its training rows by heart.")
    if comparison.costs:  # training accuracy is that of the likeliest class
        comparison = replace(comparison, costs=None, rank_by="accuracy")
    show.figure(figures.training_figure(comparison), "training-and-test-accuracy")


def all_scores(work: Workspace, comparison: Comparison) -> None:
    frame, config = scores(comparison, list(comparison.summary))
    config["Model"] = st.column_config.TextColumn(pinned=True)
    show.table(frame, "leaderboard", hide_index=True, column_config=config, height="content")


def by_fold(work: Workspace, comparison: Comparison) -> None:
    metric = METRICS[comparison.metric]
    st.caption(f"{metric.title} in each fold. Every model is tested on the same rows.")
    frame = comparison.folds()[comparison.leaderboard.index].rename(columns=comparison.title)
    style = st.column_config.NumberColumn(format="percent" if metric.percent else "%.3f")
    show.table(frame, "folds", column_config=dict.fromkeys(frame, style))


def neighbours(work: Workspace, comparison: Comparison) -> None:
    rows = min(len(training) for training, _ in comparison.experiment.splits)
    ks = {f"k = {k}": k for k in CANDIDATE_KS if k <= rows}
    entrants = {"nb": "nb"} | {name: work.estimator("knn", k=k) for name, k in ks.items()}
    over_k, standing = work.compare(entrants, purpose=NEIGHBOURS)
    st.caption(
        "Picking the best k from this chart would flatter it, since these are the test rows. "
        "The leaderboard's row picks k from its training rows alone."
    )
    with st.container():
        progress.follow(standing, NEIGHBOURS)
    if over_k.runs:
        show.figure(figures.neighbours_figure(over_k, ks, "nb"), "accuracy-over-k")


View = Callable[[Workspace, Comparison], None]
TABS: dict[str, dict[str, View]] = {
    "More models": {"Add": models},
    "Mistakes": {
        "By class": mistakes.by_class,
        "By row": mistakes.rows,
        "By group": mistakes.groups,
    },
    "Threshold": {"Threshold and costs": costs.draw, "Rare classes": balance.draw},
    "Curves": {
        **{kind: partial(curves.draw, kind) for kind in curves.KINDS},
        "Learning": curves.learning,
        NEIGHBOURS: neighbours,
    },
    "All scores": {"Scores": all_scores, "By fold": by_fold, "Overfitting": overfitting},
}


def draw(work: Workspace, comparison: Comparison) -> None:
    def opened() -> None:
        st.session_state["tab opened"] = True

    with st.container(key="details"):
        tabs = st.tabs(list(TABS), key="compare-tab", on_change=opened)
    tab, title = next(found for found in zip(tabs, TABS, strict=True) if found[0].open)
    with tab, show.messages():
        view, *others = views = TABS[title]
        if others:
            view = st.segmented_control(
                title,
                list(views),
                default=view,
                required=True,
                key=f"view-{title}",
                label_visibility="collapsed",
                persist_state="session",
            )
        if view != NEIGHBOURS:
            work.stop(NEIGHBOURS)
        if comparison.runs or views[view] in (models, balance.draw):
            views[view](work, comparison)
    if st.session_state.pop("tab opened", False):
        show.reveal("details", 620)
