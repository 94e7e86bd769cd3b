"""Lesson 3: numbers, as bell curves or as bins, and the boundary that they make."""

import streamlit as st

from bayeslens.figures.boundary import boundary_figure
from bayeslens.figures.node import node_figure
from bayeslens.figures.teaching import with_point, with_rule
from bayeslens.inspection.arithmetic import work_out
from bayeslens.inspection.boundary import refitted_boundary

from ..widgets import worked
from . import stage

# A sample, and for each of its columns a slider's lowest, highest and first value and its step.
TABLES = {
    "Two": ("height_weight", {"height": (5.0, 6.0, 5.4, 0.05), "weight": (100, 190, 170, 1)}),
    "Three": ("three_class", {"X1": (4.7, 6.5, 5.5, 0.1), "X2": (2.2, 3.5, 3.1, 0.1)}),
}
MODELS = {"Bell curves": "gnb", "Bins": "nb"}
HEIGHT = 340


def draw() -> stage.Scene:
    stage.idea(
        "Gaussian naive Bayes: a bell curve for each class",
        "An exact number rarely comes twice, so counting fails. Give each class a bell curve "
        "(mean ± standard deviation), and let the curve's **density at the number** be the "
        "factor. Or cut the numbers into bins, and count those.",
    )
    with st.container(horizontal=True, gap="large"):
        sample, sliders = TABLES[stage.choice("Classes", TABLES, "classes")]
        key = MODELS[stage.choice("Numbers as", MODELS, "numbers")]
        case = {
            name: float(stage.slider(name, *span, "%g", name)) for name, span in sliders.items()
        }
    scene = stage.scene(sample, key, "predict", case, model={"smoothing": 1})
    work, model, (x, y) = scene.work, scene.model(), case
    boundary = work.cached(
        ("lesson boundary", key),
        lambda: refitted_boundary(work.estimator(), work.experiment().data, x, y),
    )

    curves, plane, product = st.columns([7, 9, 14], gap="small")
    with curves, st.container(gap=None):
        for at, (name, value) in enumerate(case.items()):
            chart = node_figure(model.node(name)).update_layout(showlegend=False, margin_t=4)
            if key == "gnb":
                with_rule(chart, value).update_yaxes(visible=False)
            else:
                chart.update_traces(visible=False, selector=-1).update_layout(margin_r=8)
            stage.figure(chart, f"column-{at}", HEIGHT // 2)
    with plane:
        chart = with_point(boundary_figure(boundary), case[x], case[y])
        chart.update_layout(title_text="", margin_t=4, showlegend=False)
        stage.figure(chart, "boundary", HEIGHT)
    with product:
        worked.draw(work_out(model.model_, case))
    rows = len(boundary.points)
    shape = "Bell curves bend it" if key == "gnb" else "Bins can only make boxes"
    stage.finding(
        f"Slide the cross. The **decision boundary** is where the two largest products tie. "
        f"{shape}, and {round(boundary.agreement * rows)} of the {rows} training points lie on "
        "their own side."
    )
    return scene
