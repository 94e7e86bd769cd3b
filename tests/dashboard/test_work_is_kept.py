"""Choices sleep and wake, every step can be undone, and a closed tab's work waits for it."""

import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1.element_tree import Selectbox

import bayeslens as bl
from bayeslens import analysis
from bayeslens.dashboard.session import chosen, tabs
from bayeslens.dashboard.session.chosen import Source
from bayeslens.dashboard.session.view import View
from bayeslens.dashboard.session.workspace import Workspace


def pupils(rows=90, seed=0):
    random = np.random.default_rng(seed)
    final = random.integers(0, 21, rows)
    columns = {
        "school": random.choice(["GP", "MS"], rows),
        "age": random.integers(15, 22, rows),
        "G1": final + random.integers(-4, 5, rows),
        "G2": final + random.integers(-1, 2, rows),
        "G3": final,
        "status": random.choice(["stays", "leaves"], rows),
    }
    return pd.DataFrame(columns)


def upload(frame, name="pupils.csv"):
    return Source.upload(name, frame.to_csv(index=False).encode())


@pytest.fixture
def work():
    work = Workspace()
    work.load(upload(pupils()))
    work.change(target="G3", target_cuts=[">=10"], split={"folds": 3})
    work.apply(work.settings.with_column("G2", use=False).with_column("G1", cuts=[8]))
    work.change(costs={"< 10": {"≥ 10": 4}}, variants={"Short": {"key": "nb", "without": ["age"]}})
    work.change(active="Short", model={"required": [("age", "school"), ("G1", "age")]})
    assert work.settings.asleep == bl.Settings().asleep
    return work


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ({"reading": {"header_row": 2}}, {"reading": {"header_row": None}}),
        ({"reading": {"header_row": 0}}, {"reading": {"header_row": None}}),
        ({"target": "status"}, {"target": "G3"}),
        ({"target": "school"}, {"target": "G3"}),
        ({"target_cuts": [5]}, {"target_cuts": [">=10"]}),
        ({"model": {"numeric": "gaussian"}}, {"model": {"numeric": "bins"}}),
        ({"model": {"max_parents": 0}}, {"model": {"max_parents": None}}),
    ],
)
def test_choices_come_back_also_through_a_settings_file(work, away, back):
    before = work.settings
    work.change(**away)
    with suppress(bl.InputError):
        work.experiment()
    if work.settings.target in ("G3", "status", "school"):
        work.model("hc")  # nothing stale is in force
    work.apply(bl.Settings.from_json(work.settings.to_json()))
    work.change(**back)
    assert set(work.settings.model.required) == set(before.model.required)
    assert work.settings.changed(model={"required": before.model.required}) == before


def test_cuts_sleep_while_they_would_divide_nothing(work):
    work.apply(work.settings.with_column("G1", role="category"))
    assert work.settings.choice("G1").cuts is None
    work.apply(work.settings.with_column("G1", role="number"))
    assert work.settings.choice("G1").cuts == (8,)
    work.apply(work.settings.with_column("age", cuts=[90]))
    assert "age" in work.model("nb").graph_


@pytest.mark.parametrize("again", [upload(pupils()), upload(pupils(seed=1), "March.csv")])
def test_the_same_file_or_next_month_s_keeps_the_choices(work, again):
    before = work.settings
    work.load(Source.sample("iris"))
    assert not work.settings.columns
    work.load(again)
    assert (work.source, work.settings) == (again, before)


@pytest.mark.parametrize("earlier", [True, False])
def test_a_file_with_one_class_replaces_nothing(earlier):
    work, frame = Workspace(), pupils().rename(columns={"status": "Churn"})
    if earlier:
        work.load(upload(frame))
    before = work.chosen
    with pytest.raises(bl.InputError, match="“Churn” has only one class"):
        work.load(upload(frame.assign(Churn="No"), "stayed.csv"))
    assert work.chosen is before


def test_where_no_column_looks_like_a_class_every_page_asks(app):
    frame = pupils()[["G1", "school", "G2"]].add_suffix("_").assign(G1_=np.arange(90) / 7)
    visit = app(upload(frame.assign(G2_=np.arange(90) ** 0.5)))
    for page in ("data", "network", "boundaries", "predict", "export", "compare"):
        assert not visit.open(page).error
    visit.test.selectbox(key="asked-class").select("school_")
    assert "school_" in visit.run().title[0].value


def test_a_variant_is_trained_as_the_active_model(work):
    settings = bl.Settings.from_json(work.settings.to_json())
    for model in (work.model(), analysis.train(work.table(), settings)):
        assert set(model.graph_) == {"G3", "school", "G1", "status"}


def test_a_refused_split_costs_no_result(work):
    runs, steps = work.compare(["nb"], timeout=60)[1].runs, len(work.history.past)
    with pytest.raises(bl.InputError):
        work.test_by({}, upload(pupils().drop(columns="G3"), "test.csv"))
    assert work.compare(["nb"], timeout=0)[1].runs["nb"] is runs["nb"]
    assert len(work.history.past) == steps


def test_the_history_is_bounded_in_bytes(monkeypatch):
    work, files = Workspace(), [upload(pupils(seed=seed), f"{seed}.csv") for seed in range(6)]
    monkeypatch.setattr(chosen, "MAX_HELD_BYTES", bound := int(2.5 * len(files[0].content)))
    for file in files:
        work.load(file)
        assert work.held_bytes() <= bound
    assert [table.source for table in work.chosen.tables[-2:]] == files[-2:]


def test_closed_tabs_lose_their_results_first_and_then_the_oldest_goes(monkeypatch):
    kept, sessions = tabs.Tabs(), [tabs.Session() for _ in range(3)]
    for session in sessions:
        kept.enter(session, connection := object())
        session.workspace.load(upload(pupils(2000)))
        session.leave(connection)
    lean = tabs.LEAST_BYTES + sessions[0].workspace.held_bytes()

    def after_sweep(**limits):
        for name, limit in limits.items():
            monkeypatch.setattr(tabs, name, limit)
        kept.sweep()
        return [kept.claim(session.token) is session for session in sessions]

    assert tabs.KEEP_SECONDS >= 3600
    assert after_sweep(MAX_BYTES=3 * lean) == [True, True, True]
    assert after_sweep(MAX_BYTES=2 * lean) == [False, True, True]
    assert after_sweep(KEEP_SECONDS=0) == [False, False, False]


PAGES = ["data", "compare", "network", "boundaries", "predict", "export"]
TABS = {
    "data.tab": ["Overview", "Columns", "Distributions and bins", "Class", "Reading"],
    "compare.tab": ["More models", "Mistakes", "Threshold and costs"],
    "compare.Threshold and costs": ["Costs", "Rare classes"],
    "network.editor": ["One arc", "Tiers"],
    "boundaries.way": ["Refit", "Slice"],
}
PANELS = dict.fromkeys(["edit-panel", "variant-fold", "testing-popover"], True)
SLOW = {"Ensemble", "Random forest", "Logistic regression", "Nearest neighbours", "AODE"}
NOT_PRESSED = ("Undo", "Redo", "Forget my data", "Play")


def act(page, random):
    """Use one of the controls on screen, as a user might."""
    kinds = ("selectbox", "multiselect", "toggle", "number_input", "text_input", "button_group")
    widgets = [widget for kind in (*kinds, "button") for widget in page.get(kind)]
    widget = random.choice([w for w in widgets if not w.disabled and w.label not in NOT_PRESSED])
    options = [option for option in getattr(widget, "options", []) if option not in SLOW]
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "text_input":
        widget.set_value(random.choice(["", "3", ">=10", "8, 17", "9,5", "x", "1000"]))
    elif widget.type == "number_input":
        widget.set_value(max(random.choice([0, 1, 2, 3]), widget.min or 0))
    elif widget.key == "table":
        widget.set_value(random.choice(["iris", "risk", "pupils.csv"]))
    elif widget.type == "selectbox" and options:
        widget.select_index(widget.options.index(random.choice(options)))
    elif widget.key == "balance":
        widget.set_value(random.choice(["", "priors", "over", "own"]))
    elif widget.key == "added-models":
        widget.set_value(random.choice([[], ["kdb"]]))
    elif widget.type == "multiselect" and options:
        widget.set_value(random.sample(options, min(2, len(options))))
    elif widget.type == "button_group" and widget.label.startswith("Cut"):
        widget.set_value(random.choice([2, 3]))
    return widget.label


def numbers(work):
    try:
        return work.compare(["nb", "hc"], "walk", 60)[0].summary["log_loss"].tolist()
    except bl.InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_random_walk_in_which_every_step_can_be_undone(app, seed, monkeypatch):
    # AppTest wants a selectbox's own value, where a user knows only the title on screen.
    by_value = Selectbox.index.fget
    by_title = property(
        lambda box: box.options.index(box._value) if box._value in box.options else by_value(box)
    )
    monkeypatch.setattr(Selectbox, "index", by_title)
    walk, visit, undone = random.Random(seed), app(upload(pupils())), 0
    work = visit.work
    work.change(split={"folds": 2})
    for _ in range(110):
        name, title = walk.choice(PAGES), walk.choice(list(TABS))
        View(work).set(title, walk.choice(TABS[title]), is_step=False)
        page = visit.open(name, **PANELS)
        before, scores, steps = work.chosen, numbers(work), list(work.history.past)
        label = act(page, walk)
        page = visit.open(name, **PANELS)
        if work.history.past == steps:
            assert work.chosen.table.data_key == before.table.data_key, label
            assert work.chosen.table.model_key == before.table.model_key, label
            continue
        after, undone = work.chosen, undone + 1
        page.button(key="undo").click().run()
        assert (work.chosen, numbers(work)) == (before, scores), label
        work.redo()
        assert work.chosen == after
    assert undone > 35
