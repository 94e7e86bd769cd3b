"""Lesson 1: Bayes' rule by counting, the zero-frequency problem and smoothing."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bayeslens.errors import InputError
from bayeslens.inspection.arithmetic import Arithmetic, work_out
from bayeslens.sample_data.generated import from_counts

from ..widgets import worked
from . import stage

COLUMN, TARGET, CLASSES = "Weather", "Price increase", ("no", "yes")
SKIES = {
    "No cloud": "No cloud cover",
    "Moderate": "Moderate cloud cover",
    "Heavy": "Heavy cloud cover",
    "Foggy": "Foggy",
}


def draw() -> stage.Scene:
    stage.idea(
        "Bayes' rule is counting",
        "Will the price of wheat rise? Take how common each answer is (the **prior**), multiply "
        "by how common today's weather is on such days (the **likelihood**), and rescale to 100% "
        "(the **posterior**).",
    )
    wheat = stage.scene("wheat", "nb", "predict").work.frame()
    original = wheat[[COLUMN, TARGET]].astype(str).value_counts()
    original = {(sky, up): original.get((sky, up), 0) for sky in SKIES.values() for up in CLASSES}
    st.space("xxsmall")
    days, likelihoods, posterior = st.columns([11, 8, 15], gap="medium")
    with days:
        counts = _edit(original)
    with likelihoods:
        st.markdown("**2. Divide: P(weather | class)**")
        table = st.container()
        smoothing = stage.slider("Smoothing: add to each count", 0.0, 3.0, 0.0, 0.5, "%g", "pseudo")
    with posterior:
        st.markdown("**3. Multiply, for today's weather**")
        today = stage.choice("Today", SKIES, "today", label_visibility="collapsed")
    _check(counts)

    edited = stage.made("Wheat prices (edited)", from_counts(counts, [COLUMN, TARGET]))
    source = "wheat" if counts == original else edited
    columns = {} if counts == original else {COLUMN: {"role": "category"}}
    settings = {"target": TARGET, "columns": columns, "model": {"smoothing": smoothing}}
    scene = stage.scene(source, "nb", "predict", {COLUMN: SKIES[today]}, **settings)
    answers = {name: work_out(scene.model().model_, {COLUMN: sky}) for name, sky in SKIES.items()}
    with table:
        rows = [[name, *_likelihoods(answer)] for name, answer in answers.items()]
        worked.grid("", CLASSES, rows, list(SKIES).index(today))
    with posterior:
        worked.draw(answers[today])
    stage.finding(_finding(answers[today], SKIES[today].lower()))
    return scene


def _row() -> Sequence[DeltaGenerator]:
    """It stays a row on a phone."""
    return st.columns([7, 10, 10], gap="xsmall", vertical_alignment="center", wrap=False)


def _edit(original: dict[tuple[str, str], int]) -> dict[tuple[str, ...], int]:
    st.markdown("**1. Count the days: did the price rise?**")
    counts: dict[tuple[str, ...], int] = {}
    for place, label in zip(_row()[1:], CLASSES, strict=True):
        place.markdown(f"**{label}**", text_alignment="center")
    for name, sky in SKIES.items():
        title, *places = _row()
        title.markdown(name)
        for place, label in zip(places, CLASSES, strict=True):
            key, start = f"{name}-{label}".lower().replace(" ", "-"), int(original[sky, label])
            field = partial(place.number_input, label_visibility="collapsed", **stage.LINKED)
            counts[sky, label] = field(f"{name}, {label}", 0, 999, start, key=key)
    title, *places = _row()
    title.markdown("All days")
    for place, label in zip(places, CLASSES, strict=True):
        days = sum(counts[sky, label] for sky in SKIES.values())
        place.markdown(f"**{days}**", text_alignment="center")
    return counts


def _check(counts: dict[tuple[str, ...], int]) -> None:
    seen = [row for row, days in counts.items() if days]
    if len({sky for sky, _ in seen}) < 2 or len({label for _, label in seen}) < 2:
        raise InputError(
            "There is nothing to compare. Count days of both answers and two kinds of weather."
        )


def _likelihoods(answer: Arithmetic) -> list[str]:
    if len(answer.factors) == 1:
        return ["<small>not seen</small>"] * len(CLASSES)
    return [worked.cell(answer.factors[1], at) for at in range(len(CLASSES))]


def _finding(answer: Arithmetic, today: str) -> str:
    if len(answer.factors) == 1:
        return (
            f"No day was ever “{today}”, so this weather is **not known**: it gives no "
            f"factor, and the answer is the prior. Now count one such day under “no”."
        )
    likelihood = answer.factors[1]
    assert likelihood.hits is not None
    never = CLASSES[likelihood.hits.argmin()]
    if not likelihood.values.all():
        return (
            f"**The zero-frequency problem.** No such day was a “{never}”, so one zero calls "
            "it impossible, however few days were counted. Raise the smoothing."
        )
    if not likelihood.hits.all():
        return (
            f"**Smoothing** pretends that each weather was seen a little more with each class. "
            f"“{never}” keeps a chance, and with more real days the pretence fades."
        )
    return (
        f"Knowing the weather takes the probability of a rise from **{answer.prior[1]:.1%}**"
        f" to **{answer.posterior[1]:.1%}**. Change a count, or ask about a foggy day."
    )
