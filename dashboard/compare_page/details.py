"""The tabs under the leaderboard. Only the open one is drawn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from bayeslens.catalogue import MODELS, default_models
from bayeslens.evaluation.comparison import Comparison
from bayeslens.figures import comparison as figures
from bayeslens.learning.knn import CANDIDATE_KS
from bayeslens.metrics import METRICS

from ..session.workspace import FIRST_MODEL, Workspace
from ..widgets import kept, progress, show
from . import balance, costs, curves, mistakes, saved, variants
from .leaderboard import scores

NEIGHBOURS = "Nearest neighbours"


def models(work: Workspace, comparison: Comparison) -> None:
    usual = default_models(work.experiment().has_numbers)
    others = [key for key in MODELS if key not in {*usual, "gnb"}]

    def choose(keys: list[str]) -> None:
        dropped = work.active in others and work.active not in keys
        work.change(added=keys, active=FIRST_MODEL if dropped else work.active)

    label = "Add to the leaderboard, on the same folds"
    note = "\n\n".join(f"**{MODELS[key].title}**. {MODELS[key].description}" for key in others)
    pills = partial(st.pills, options=others, format_func=show.model_title, selection_mode="multi")
    added = [key for key in others if key in (*work.settings.added, work.active)]
    show.control(pills, label, added, choose, key="added-models", help=note)
    variants.draw(work)
    saved.draw(work)


def overfitting(work: Workspace, comparison: Comparison) -> None:
    st.caption("A wide gap means that a model has learned its training rows by heart.")
    if comparison.costs:  # training accuracy is that of the likeliest class
        comparison = replace(comparison, costs=None, rank_by="accuracy")
    show.figure(figures.training_figure(comparison), "training-and-test-accuracy")


def all_scores(work: Workspace, comparison: Comparison) -> None:
    columns = comparison.summary.columns.drop(["low", "high"])
    frame, config = scores(comparison, list(columns))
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
    candidates = {"nb": "nb"} | {name: work.estimator("knn", k=k) for name, k in ks.items()}
    over_k, status = work.compare(candidates, purpose=NEIGHBOURS)
    st.caption(
        "Picking the best k from this chart would flatter it, since these are the test rows. "
        "The leaderboard's row picks k from its training rows alone."
    )
    with st.container():
        progress.follow(status, NEIGHBOURS)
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
    "Threshold and costs": {"Costs": costs.draw, "Rare classes": balance.draw},
    "Curves": {
        **{kind: partial(curves.draw, kind) for kind in curves.KINDS},
        "Learning": curves.learning,
        NEIGHBOURS: neighbours,
    },
    "All scores": {"Scores": all_scores, "By fold": by_fold, "Overfitting": overfitting},
}


def draw(work: Workspace, comparison: Comparison) -> None:
    title, tab = kept.tabs("compare.tab", list(TABS), reveal=620)
    with tab, show.messages():
        view, *others = views = TABS[title]
        if others:
            view = kept.switch(
                title, f"compare.{title}", views, is_step=False, label_visibility="collapsed"
            )
        if view != NEIGHBOURS:
            work.stop(NEIGHBOURS)
        if comparison.runs or views[view] in (models, balance.draw):
            views[view](work, comparison)
