import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayeslens as bl
from bayeslens.evaluation.verdict import difference, plain_accuracy

SPLITS = pytest.mark.parametrize(
    "split", [{"folds": 5}, {"holdout": 0.3}], ids=["k-fold", "single"]
)


def too_many(named):
    """Whether so many winners are beyond what a rate of 5% would give."""
    return stats.binomtest(sum(named), len(named), 0.05, alternative="greater").pvalue < 0.05


@SPLITS
def test_random_labels_seldom_have_a_winner(split):
    named = []
    for seed in range(60):
        cells = np.random.default_rng(seed).integers(2, size=(150, 5))
        frame = pd.DataFrame(cells, columns=list("abcdy")).astype("category")
        verdict = bl.compare(frame, "y", ["majority", "nb", "tan"], jobs=1, **split).verdict
        named.append(bool(verdict.winner or verdict.arcs_winner))
    assert not too_many(named)


@SPLITS
def test_two_equally_good_models_seldom_have_a_winner(split):
    named = []
    models = {name: bl.NaiveBayes(columns={name: {"use": False}}) for name in "ab"}
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=150)
        frame = pd.DataFrame({"a": rng.normal(y), "b": rng.normal(y), "y": y})
        named.append(bl.compare(frame, "y", models, jobs=1, **split).verdict.winner is not None)
    assert not too_many(named)


def planted():
    """The class is whether a and b agree, which neither tells alone."""
    rng = np.random.default_rng(0)
    a, y = rng.integers(2, size=(2, 400))
    return pd.DataFrame({"a": a, "b": a ^ y ^ (rng.random(400) < 0.1), "y": y}).astype("category")


@SPLITS
def test_a_planted_dependence_names_the_augmented_model(split):
    verdict = bl.compare(planted(), "y", ["majority", "nb", "hc"], **split).verdict
    assert verdict.winner == verdict.arcs_winner == "hc"
    assert verdict.best.startswith("Hill climbing beats naive Bayes by")
    assert verdict.arcs == "So learned arcs help."
    assert verdict.baseline is None


def test_arcs_are_judged_only_against_the_same_smoothing():
    models = {"nb": "nb", "raw": bl.HillClimbingBayes(smoothing=0)}
    assert bl.compare(planted(), "y", models).verdict.arcs is None


def test_it_says_when_nothing_beats_the_majority_class():
    verdict = bl.compare(planted(), "y", ["majority", "nb"]).verdict
    assert "majority class" in verdict.sentences[0]
    assert verdict.winner is None


@pytest.mark.parametrize("rivals", [1, 4])
def test_the_interval_is_nadeau_and_bengios(loans, rivals):
    result = bl.compare(loans(6000), "outcome", ["majority", "gnb"], folds=5)
    folds = result.folds("accuracy")
    gaps = folds["gnb"] - folds["majority"]
    error = np.sqrt(gaps.var() * (1 / 5 + 1200 / 4800))
    found = difference(result, "gnb", "majority", rivals, "accuracy")
    assert (found.low, found.high) == pytest.approx(
        stats.t.interval(1 - 0.05 / rivals, 4, gaps.mean(), error)
    )


def test_repeats_cannot_make_a_small_table_say_more_than_its_rows_do(loans):
    result = bl.compare(loans(), "outcome", ["nb", "gnb"], folds=2, repeats=20)
    right = [result.predictions(key)["right"].groupby(level=0).mean() for key in result.runs]
    found = difference(result, "gnb", "nb", metric="accuracy")
    assert found.high - found.mean > 1.96 * (right[1] - right[0]).sem()


@pytest.mark.parametrize("rows", [2000, 50_000])
def test_a_single_splits_interval_is_near_the_corrected_paired_one(loans, rows):
    result = bl.compare(loans(rows), "outcome", ["majority", "gnb"], holdout=0.5)
    first, second = (1.0 * result.predictions(key)["right"] for key in result.runs)
    found = difference(result, "gnb", "majority", metric="accuracy")
    # Twenty blocks know a standard error to within about a sixth.
    expected = stats.t.ppf(0.975, 19) * (second - first).sem() * np.sqrt(1 + 1)
    assert found.high - found.mean == pytest.approx(expected, rel=0.35)


def test_a_lower_loss_is_the_better_one(result):
    assert difference(result, "gnb", "majority", metric="log_loss").mean > 0


@pytest.mark.parametrize(
    ("rare", "words"),
    [(range(0), "none of"), (range(150, 152), "only 2 of"), (range(150, 170), "only 1 spell")],
)
def test_too_few_rare_test_rows_give_no_verdict(rare, words):
    step = np.arange(200)
    y = np.isin(step, [*range(20, 30), *rare])
    frame = pd.DataFrame({"step": step, "x": np.random.default_rng(0).normal(3 * y), "y": y})
    result = bl.compare(frame, "y", ["majority", "nb"], time="step")
    assert result.verdict.best.startswith("No verdict")
    assert words in result.verdict.best
    assert result.summary[result.metric].notna().all()


def test_the_plain_accuracy_weighs_the_commonest_class_too():
    frame = pd.DataFrame({"x": list("ab") * 50, "y": list("ppq" * 34)[:100]})
    frame["w"] = frame["y"].map({"p": 1.0, "q": 6.5})
    share = 33 * 6.5 / (33 * 6.5 + 67)
    told = plain_accuracy(bl.compare(frame, "y", ["nb"], weight="w"), "nb")
    assert told.endswith(f"Always saying “q” gets {share:.0%}.")


def test_under_costs_accuracy_says_nothing_of_the_arcs():
    random = np.random.default_rng(0)
    a, b = random.random((2, 3000)) < 0.5
    frame = pd.DataFrame({"a": a, "b": b, "y": (a ^ b) & (random.random(3000) < 0.4)})
    # Flagging the cell where 40% are positive costs about as much as it saves, and loses accuracy.
    result = bl.compare(frame, "y", ["nb", "tan"], costs={True: {False: 1.55}})
    assert result.score("tan", "accuracy") < result.score("nb", "accuracy") - 0.03
    assert "accuracy" not in str(result.verdict)
