"""Where does a model change its mind, over two columns?"""

import streamlit as st

from bayeslens.catalogue import MODELS
from bayeslens.dashboard.session import state
from bayeslens.dashboard.widgets import kept, show
from bayeslens.data.columns import Labels
from bayeslens.figures.boundary import boundary_figure
from bayeslens.inspection import boundary

REFIT, SLICE = "Refit", "Slice"
ALONE = ""

work = state.workspace()
show.heading(
    "Where does the prediction change?",
    "Decision boundaries: each region has the colour of the class predicted there, deeper where "
    "the model is surer.",
)
with st.spinner("Preparing the table…"):
    data = work.cached(
        ("data of", work.active), lambda: work.experiment().data_for(work.estimator())[0]
    )
    names = work.cached(("axes", data), lambda: boundary.axis_columns(data), models=False)
    typical = work.cached(
        "typical", lambda: boundary.typical_values(work.experiment().data), models=False
    )
if len(names) < 2:
    st.info("A boundary needs two columns of numbers or categories. Try a table that has two.")
    st.stop()


def natural_partner() -> str:
    """Bell curves beside bins where there are numbers; otherwise arcs beside none. It does not
    depend on the axes, so that it stays when they change."""
    if variant := work.settings.variants.get(work.active):
        return variant.key
    if all(isinstance(typical[name], float) for name in names[:2]):
        return "nb" if getattr(work.estimator(), "numeric", None) == "gaussian" else "gnb"
    return "hc" if work.active in ("nb", "gnb") else "nb"


def held_values(others: list[str]) -> dict[str, float | str | None]:
    """Typical values, with those that the visitor chose to change."""
    columns = {column.name: column for column in data.cases.columns}
    typed = [(name, typical[name]) for name in others[:12]]
    usual = "; ".join(f"{name}: {v if isinstance(v, str) else f'{v:.10g}'}" for name, v in typed)
    more = "; …" if len(others) > len(typed) else ""
    st.caption(show.literal(f"Unless changed, the rest are held at typical values: {usual}{more}"))
    options = {"format_func": show.brief(names), "placeholder": "Choose columns"}
    changed = kept.picks("Hold at another value", "boundaries.held", others, **options)
    held: dict[str, float | str | None] = {}
    with st.container(horizontal=True):
        for name in changed:
            column, label, key = columns[name], show.literal(name), f"boundaries.at {name}"
            if isinstance(column, Labels):
                held[name] = kept.pick(label, key, column.labels, str(typical[name]), width=200)
            else:
                value = float(typical[name])
                held[name] = kept.value(st.number_input, label, key, value, format="%g", width=200)
    return held


def draw(key: str, held: dict[str, float | str | None] | None, side: str) -> None:
    costs = work.settings.costs

    def find() -> boundary.Boundary:
        own = work.experiment().data_for(estimator := work.estimator(key))[0]
        if held is None:
            return boundary.refitted_boundary(estimator, own, x, y, costs)
        used = {name: value for name, value in held.items() if name not in own.schema.unused}
        return boundary.sliced_boundary(work.model(key).model_, own, x, y, used, costs)

    with st.spinner("Drawing the boundary…"):
        found, figure = work.cached(
            ("boundary", key, x, y, repr(held)),
            lambda: (new := find(), boundary_figure(new, work.entry(key).title)),
        )
    show.figure(figure, f"boundary-{side}")
    told = found.summary
    if (found.decided == found.decided.flat[0]).all():
        told += " One class is predicted everywhere. Try other columns, or set costs on Compare."
    st.caption(told)


across, up, beside, kind = st.columns([3, 3, 3, 2])
with across:
    x = kept.pick("X axis", "boundaries.x", names, format_func=show.brief(names, 32))
with up:
    rest = [name for name in names if name != x]
    y = kept.pick("Y axis", "boundaries.y", rest, format_func=show.brief(names, 32))
with beside:
    rivals = [key for key in (*MODELS, *work.settings.variants) if key != work.active]
    titles = {key: work.entry(key).title for key in rivals} | {ALONE: "No other model"}
    label, partner = "Beside the active model", natural_partner()
    other = kept.pick(label, "boundaries.beside", list(titles), partner, format_func=titles.get)
with kind:
    note = (
        "**Refit** trains the model on these two columns alone. **Slice** shows the full model, "
        "with the other columns held at values that you can change."
    )
    way = kept.switch("Other columns", "boundaries.way", [REFIT, SLICE], help=note)

keys = [work.active] if other == ALONE else [work.active, other]
places = st.columns(len(keys))
others = [name for name in names if name not in (x, y)]
held = None if way == REFIT else held_values(others) if others else {}
for place, key, side in zip(places, keys, ["active", "other"], strict=False):
    with place, show.messages():
        draw(key, held, side)
