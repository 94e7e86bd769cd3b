"""Lesson 6: a model is judged on rows that had no say in it."""

import pandas as pd
import streamlit as st

from bayeslens.figures.comparison import neighbours_figure
from bayeslens.figures.teaching import folds_figure, lines_figure, with_point
from bayeslens.learning.knn import CANDIDATE_KS

from . import stage

SAMPLE = "credit"
PARENTS = range(7)


def draw() -> stage.Scene:
    screens = {
        "Folds": ("Cross-validation: hide some rows", _folds),
        "Overfitting": ("Overfitting: learning by heart", _overfitting),
        "Choosing k": ("Model selection: no peeking", _neighbours),
    }
    return stage.parts("test", screens)


def _folds() -> stage.Scene:
    st.markdown(
        "A model can remember the rows it learned from, so test it on others. Deal the credit "
        "applications into **folds**. In each round, hide one fold, learn from the rest, and "
        "predict the hidden rows."
    )
    folds = stage.slider("Folds", 2, 10, 5, key="folds", width=560)
    scene = stage.scene(SAMPLE, "nb", "compare", split={"folds": folds})
    result = scene.compare({"nb": "nb"})
    stage.figure(folds_figure(result, "nb", by_fold=True), "folds", 335)
    rounds = result.fold_scores("nb", "accuracy")
    stage.finding(
        f"Every row is tested once, and naive Bayes gets **{result.score('nb', 'accuracy'):.1%}** "
        f"right. A single round might have told you anything from {rounds.min():.1%} to "
        f"{rounds.max():.1%}."
    )
    return scene


def _with_parents(parents: int) -> stage.Scene:
    """Each column depends on those just before it. Arcs chosen from the rows would be a peek."""
    names = stage.scene(SAMPLE, "hc", "compare").model("nb").schema_.names
    arcs = [(a, b) for at, b in enumerate(names) for a in names[max(at - parents, 0) : at]]
    model = {"smoothing": 1, "required": arcs, "max_parents": parents}
    return stage.scene(SAMPLE, "hc", "compare", model=model)


def _overfitting() -> stage.Scene:
    st.markdown(
        "Force more and more arcs into the network, by making each column depend on those before "
        "it. The tables grow until a cell holds a row or two, and the model recites its training "
        "rows."
    )
    parents = stage.slider("Parents for each column", 0, PARENTS[-1], 0, key="parents", width=560)
    scenes = [_with_parents(count) for count in PARENTS]
    names = {"training_accuracy": "On the rows it learned from", "accuracy": "On hidden rows"}
    scores = pd.concat([scene.compare({"hc": "hc"}).summary[list(names)] for scene in scenes])
    arcs = pd.Index([len(scene.work.settings.model.required) for scene in scenes], name="Arcs")
    scores = scores.set_axis(arcs).rename(columns=names)
    stage.figure(lines_figure(scores, arcs[parents], "Accuracy"), "overfitting", 335)
    seen, hidden = scores.iloc[parents]
    stage.finding(
        f"With {arcs[parents]} arcs: **{seen:.1%}** on the training rows and **{hidden:.1%}** on "
        "hidden ones. Only the second says how it will do tomorrow; the gap is **overfitting**."
    )
    return scenes[parents]


def _neighbours() -> stage.Scene:
    st.markdown(
        "Nearest neighbours (kNN) lets the k most similar rows vote. It is tempting to report the "
        "k that does best on the test rows. But hide other rows and another k wins: part of that "
        "peak was **luck**."
    )
    shuffle = stage.slider(
        "Which 30% of the rows to hide", 1, 10, 1, 1, "Shuffle %d", "shuffle", width=560
    )
    scene = stage.scene(SAMPLE, "knn", "compare", split={"holdout": 0.3, "seed": shuffle})
    ks = {f"k = {k}": k for k in CANDIDATE_KS}
    fixed = {name: scene.work.estimator("knn", k=k) for name, k in ks.items()}
    result = scene.compare({"nb": "nb", "knn": "knn"} | fixed)
    accuracy = result.summary["accuracy"]
    best = accuracy[list(ks)].idxmax()
    chart = with_point(neighbours_figure(result, ks, "nb"), list(ks).index(best), accuracy[best])
    stage.figure(chart, "neighbours", 320)
    stage.finding(
        f"Peeking picks {best} and claims **{accuracy[best]:.1%}**. Choosing k from the training "
        f"rows alone scores **{accuracy['knn']:.1%}**: that is the figure to set against naive "
        f"Bayes' **{accuracy['nb']:.1%}**."
    )
    return scene
