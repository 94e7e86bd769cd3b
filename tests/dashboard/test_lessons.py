import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

from bayeslens.dashboard.learn_page import LESSONS
from bayeslens.dashboard.session.chosen import Source
from bayeslens.dashboard.widgets import links

OWN = Source.upload("secret.csv", b"hush,answer\n" + b"psst,yes\nshh,no\nshh,yes\n" * 5)


@pytest.fixture
def lesson(app):
    """Opens a lesson by its number, for a visitor who has a table of their own."""

    def start(number, **controls):
        started = app(OWN)
        started.open("learn", lesson=list(LESSONS)[number - 1], **controls)
        return started

    return start


def text(started):
    """The page as one line, with stacked fractions written as a/b."""
    html = " ".join(element.proto.body for element in started.test.get("html"))
    html = re.sub(r"<style>.*?</style>", "", html, flags=re.S).replace("</span><span>", "/")
    words = [unescape(re.sub("<[^>]+>", " ", html)), *(m.value for m in started.test.markdown)]
    return " ".join(" ".join(words).replace("**", "").split())


def change(started, **controls):
    started.open("learn", **controls)
    assert not started.test.error
    return text(started)


def percents(shown, pattern):
    return [float(found) for found in re.findall(pattern.replace("#", r"([\d.]+)%"), shown)]


def open_dashboard(started):
    next(b for b in started.test.button if b.label == "Open in the dashboard").click()
    started.run()
    assert not started.test.error
    return started.work


def test_counting_meets_a_zero_and_mends_it(lesson):
    started = lesson(1)
    assert "P(class) 9/21 12/21" in text(started)
    assert "class) 1/9 6/12" in text(started)
    assert "6/7 = 85.71%" in text(started)
    assert "3/8 = 37.50%" in change(started, today="Heavy")
    unseen = change(started, today="Foggy")
    assert "4/7 = 57.14%" in unseen
    assert "not known" in unseen
    zero = change(started, **{"foggy-no": 1})
    assert "probability 100% 0%" in zero
    assert "zero-frequency" in zero
    # 12/22 x 1/16 against 10/22 x 2/14.
    assert "21/61 = 34.43%" in change(started, pseudo=1.0)
    open_dashboard(started)
    assert "21/61 = 34.43%" in text(started)
    assert started.test.header[0].value == "Price increase is “no”, with a probability of 65.6%"


def test_counts_with_one_class_say_what_to_do(lesson):
    started = lesson(1, **{"no-cloud-no": 0, "moderate-no": 0, "heavy-no": 0})
    assert "both answers" in started.test.error[0].value
    assert len(started.test.number_input) == 8


def test_two_counted_days_are_enough(lesson):
    none = dict.fromkeys(["no-cloud-no", "moderate-no", "moderate-yes", "heavy-yes"], 0)
    started = lesson(1, **none, **{"no-cloud-yes": 1, "heavy-no": 1})
    assert "2/3 = 66.67%" in change(started, pseudo=1.0)


def test_credit_risk(lesson):
    started = lesson(2)
    assert "5/42 = 11.90% 9/14 = 64.29% 5/21 = 23.81%" in text(started)
    assert "good, high 0.04762" in text(started)
    assert "6/7 = 85.71% 0% 1/7 = 14.29%" in change(started, history="bad", debt="high")


def test_bell_curves(lesson):
    started = lesson(3)
    assert "5.4175 ± 0.3118" in text(started)
    assert "probability 64.24%" in text(started)
    for height, weight, female in [(5.8, 183, "1.67"), (6.0, 188, "0.73"), (5.0, 188, "99.77")]:
        assert f"probability {female}%" in change(started, height=height, weight=weight)
    assert "71.94% 14.62% 13.43%" in change(started, classes="Three")
    assert "7 of the 8" in text(started)
    assert "4.78% 88.95% 6.27%" in change(started, X1=6.3, X2=2.9)
    # Above the cut of X1 lie no A, all three B and one of two C.
    assert "0 + 1/3 + 2 3 + 1/3 + 2 1 + 1/2 + 2" in change(started, numbers="Bins")
    started.open("predict", **{"predict-way": "Score a file"})
    change(started, numbers="Bell curves")
    open_dashboard(started)
    assert "4.78% 88.95% 6.27%" in text(started)


def test_copies_swell_confidence_until_arcs_mend_it(lesson):
    started = lesson(4)
    no, yes = 9 * (5 / 9) ** 4, 12 * (3 / 12) ** 4
    assert f"says {no / (no + yes):.1%}" in change(started, copies=4)
    assert "5/8 = 62.50%" in change(started, mend="With arcs")
    work = open_dashboard(started)
    assert (work.active, work.settings.model.smoothing, work.frame().shape) == ("hc", 0, (21, 5))


def test_only_an_arc_learns_xor(lesson):
    started = lesson(4, failure="XOR")
    assert percents(text(started), "# right") == pytest.approx([85, 85], abs=4)
    naive, with_arc = percents(change(started, dependence=100), "# right")
    assert (naive, with_arc) == (pytest.approx(50, abs=7), 100)


def test_climbing_reaches_the_true_network(lesson):
    started = lesson(5, rows=1000)
    assert "Arcs: 6 missing" in text(started)
    assert "Arcs: 2 right, 4 missing" in change(started, **{"move-of-1000": 2})
    assert "Arcs: 6 right " in change(started, **{"move-of-1000": 6})
    assert len(open_dashboard(started).frame()) == 1000


def test_arcs_widen_the_gap_between_training_and_hidden_rows(lesson):
    started, scores = lesson(6, test="Overfitting"), "# on"
    naive = percents(text(started), scores)
    tangled = percents(change(started, parents=6), scores)
    assert tangled[0] > naive[0] > naive[1] > tangled[1]


def test_always_honest_is_95_percent_right_and_balancing_catches_frauds(lesson):
    started, caught = lesson(7), r"Catches (\d+) of 100"
    assert "“honest”: 95.0% right Catches 0 of 100" in text(started)
    assert int(re.findall(caught, text(started))[1]) < 20
    # Classes the square root of 2 deviations apart: 76% of each lie on their own side.
    balanced = change(started, balancing="Equal priors")
    assert int(re.findall(caught, balanced)[1]) == pytest.approx(76, abs=9)
    assert "“honest”: 80.0% right" in change(started, frauds=20)


def test_time_order_removes_the_skill_that_shuffling_showed(lesson):
    started = lesson(7, trap="Time")
    model, baseline = percents(text(started), "#")
    assert model > baseline
    model, baseline = percents(change(started, split="In time order"), "#")
    assert model < baseline


@pytest.mark.parametrize(
    ("number", "controls", "score"),
    [
        (4, {"failure": "XOR", "dependence": 40}, r"\(TAN\): #"),
        (6, {"folds": 3}, "gets #"),
        (6, {"test": "Overfitting", "parents": 2}, "# on hidden"),
        (6, {"test": "Choosing k", "shuffle": 4}, "alone scores #"),
        (7, {"frauds": 10, "balancing": "ROSE"}, "naive Bayes: #"),
        (7, {"trap": "Time", "split": "In time order"}, "# right, against"),
    ],
)
def test_the_dashboard_has_the_lesson_s_number(lesson, number, controls, score):
    started = lesson(number, **controls)
    [shown] = percents(text(started), score)
    work = open_dashboard(started)
    comparison, _ = work.compare([work.active], timeout=60)
    assert 100 * comparison.score(work.active, "accuracy") == pytest.approx(shown, abs=0.051)


def test_a_lesson_neither_loses_the_visitor_s_table_nor_lends_its_settings(lesson):
    started = lesson(1, **{"foggy-no": 1})
    assert started.work.source == OWN
    assert not started.test.sidebar.selectbox
    work = open_dashboard(started)
    started.open("network").selectbox("table").select(OWN.key)
    started.run()
    assert (work.source, work.settings.model.smoothing) == (OWN, "auto")
    started.open("learn")
    open_dashboard(started).load(Source.sample("iris"))
    assert work.settings.model.smoothing == "auto"


def test_a_sample_s_link_reopens_it_and_an_upload_has_none(app):
    sender = app("risk", "tan", smoothing=0.5, required=[("debt", "history")])
    sender.work.change(split={"folds": 3})
    link = sender.open("network", **{"share-panel": True}).code[0].value
    receiver = app(OWN)
    assert links.query(receiver.work) == {}
    receiver.open("compare").query_params.update(parse_qsl(urlsplit(link).query))
    receiver.run()
    assert receiver.work.settings == sender.work.settings
    receiver.test.selectbox("table").select(OWN.key)
    receiver.run()
    assert receiver.work.source == OWN
    assert not receiver.test.query_params
    assert not receiver.test.code
    sender.work.test_by({}, Source.pasted("history,debt,risk\nbad,none,low\nnew,none,high\n"))
    assert links.query(sender.work) == {}


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "iri"},
        {"model": "nb"},
        {"sample": "iris", "model": "**"},
        {"sample": "iris", "settings": '{"model":{"smoo'},
        {"sample": "iris", "settings": '{"model":{"smoothing":-1}}'},
    ],
)
def test_a_mangled_link_gives_a_message_and_changes_nothing(app, query):
    started = app(OWN)
    started.open("compare").query_params.update(query)
    assert "This link cannot be opened" in started.run().warning[0].value
    assert started.work.source == OWN


def test_labels_stay_text_in_the_arithmetic(app):
    started = app(Source.pasted("<i>a,class\n" + "<b>x,<u>p\ny&amp,q\n<b>x,q\n" * 4), "nb")
    started.open("predict").text_input("case-row").set_value("1")
    started.open("predict", **{"predict.tab": "Arithmetic"})
    assert "P(<i>a = <b>x | class)" in text(started)
    assert "<u>p" in text(started)


def test_the_search_is_replayed_for_any_table(app):
    started = app(Source.pasted("a,b,c\n" + "x,u,p\ny,v,p\nx,u,q\ny,v,q\ny,v,q\n" * 8))
    started.open("network", replay=True).slider[0].set_value(1)
    started.open("network", replay=True)
    assert "Move 1: add a → b" in text(started)
