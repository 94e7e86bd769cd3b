"""One case's prediction, why it was made, and what to find out next."""

from contextlib import suppress

import streamlit as st

from bayeslens.data.labels import label_text
from bayeslens.errors import InputError
from bayeslens.estimators.methods import BayesMethods
from bayeslens.figures.answers import (
    next_columns_figure,
    proba_figure,
    reasons_figure,
    waterfall_figure,
)
from bayeslens.inspection.arithmetic import is_one_product, work_out
from bayeslens.inspection.explanation import Explanation, percent
from bayeslens.reading.wording import listed, quoted

from ..session import state
from ..session.values import ModelInUse
from ..widgets import kept, show, worked
from . import inputs
from .case import Case

WORTH_ASKING = 0.005  # of the remaining doubt
OPEN_TAB, ARITHMETIC = "predict.tab", "Arithmetic"


def draw(used: ModelInUse, case: Case) -> None:
    fields, result = st.columns([1, 2.3], gap="medium")
    model = used.model
    with fields:
        inputs.draw(case)
    with result, show.messages():
        explanation = model.explain(case.values)
        with st.container(gap=None):
            proba = percent(explanation.proba[-1, explanation.position()])
            predicted = f"{model.schema_.target} is {quoted(label_text(explanation.predicted))}"
            st.header(show.literal(f"{predicted}, with a probability of {proba}"), anchor=False)
            by_cost = " This is the decision of least expected cost." if model.model_.costs else ""
            _interval(model, case, explanation)
            unused = f" Not used: {listed(list(model.unused_))}." if model.unused_ else ""
            told = f"{used.title}. {case.describe(model.schema_.target)}{by_cost}{unused}"
            st.caption(show.literal(told))
        for node, observed in case.on_network.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                aside = ", which this answer sets aside" if node == model.schema_.target else ""
                st.caption(
                    show.literal(f"Observed on Network: {node} = {observed}{aside}."),
                    width="content",
                )
                st.button(
                    "Clear it", f"clear {node}", on_click=case.drop, args=[node], type="tertiary"
                )
        for note in explanation.notes:
            st.warning(show.literal(note))
        titles = ["Why", "All classes", "What to find out next"]
        if is_one_product(model.model_):
            titles.append(ARITHMETIC)
        title, tab = kept.tabs(OPEN_TAB, titles)
        with tab:
            if title == "Why":
                _why(used, explanation)
            elif title == "All classes":
                show.figure(proba_figure(explanation.probabilities), "probabilities")
                show.download(explanation.probabilities.to_frame(), "probabilities", index=True)
            elif title == ARITHMETIC:
                try:
                    worked.draw(work_out(model.model_, case.values), stacked=False)
                except InputError as error:
                    st.info(show.literal(error))
            else:
                _next(model, case)


def _interval(model: BayesMethods, case: Case, explanation: Explanation) -> None:
    if explanation.notes:  # the answer does not rest on the case as it was given
        return
    with suppress(InputError):  # a network that was not counted has none
        interval = model.interval(case.values)
        ends, note = interval.iloc[explanation.position()], interval.attrs["note"]
        st.markdown(f"95% interval: {percent(ends['low'])} to {percent(ends['high'])}", help=note)


def _why(used: ModelInUse, explanation: Explanation) -> None:
    labels = list(map(label_text, explanation.classes))
    label = held if (held := state.view().get("predict.explained")) in labels else None
    if not explanation.columns:
        show.figure(proba_figure(explanation.probabilities), "probabilities")
        st.caption(
            "Nothing is known yet, so these are the prior probabilities. Set a column on the left."
        )
        return
    st.markdown(show.literal(" ".join(explanation.sentences(label, most=2)[1:])))
    is_sum = explanation.own_log_proba is not None
    show.figure((reasons_figure if is_sum else waterfall_figure)(explanation, label), "why")
    with st.container(horizontal=True, vertical_alignment="center"):
        kept.pick(
            "Class to explain",
            "predict.explained",
            labels,
            index=None,
            placeholder="Explain another class",
            label_visibility="collapsed",
            width=220,
        )
        steps = explanation.steps(label)
        shown = steps[["value"]].assign(change=explanation.reasons(label)) if is_sum else steps
        show.download(shown, "why", index=True)
    if is_sum:
        st.caption(
            "Each bar is what that column alone would do to the average case. They are the "
            "model's reasons, not causes. Network shows the points that add up to the score."
        )
        return
    rule = (
        "A column that is not known is inferred from the others."
        if used.model.model_.infers
        else "A column that is not known adds nothing, and its children use simpler tables."
        if any(network.weighted for network in used.model.model_.networks)
        else "A column that is not known is averaged over its possible values."
    )
    st.caption(
        "Columns are taken in the order of their importance to the model, in a plain network each "
        "after its ancestors. Each bar is what one adds to those above it. They are the model's "
        f"reasons, not causes. {rule}"
    )


def _next(model: BayesMethods, case: Case) -> None:
    ranking = model.find_out_next(case.values)
    ranking = ranking[ranking["share"] > 0]
    if ranking.empty:
        st.markdown(
            "Nothing unknown can change the answer. Clear a column to see what it is worth."
        )
        return
    if ranking["share"].iloc[0] < WORTH_ASKING:
        st.markdown("No column that is still unknown is likely to change much.")
    else:
        st.markdown(f"Find out **{show.literal(ranking.index[0])}** next: it should tell the most.")
    show.figure(next_columns_figure(ranking, most=10), "what-to-find-out-next")
    show.download(ranking, "what-to-find-out-next", index=True)
