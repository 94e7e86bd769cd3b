"""What a comparison supports, in words.

Differences over folds use the corrected t-test of Nadeau and Bengio (2003), "Inference for the
generalization error". A single split, or splits in time order, use a paired jackknife over
blocks of test rows. Intervals are widened by Bonferroni's rule for the models in contention.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Flags
from ..data.labels import label_text
from ..estimators.classifiers import NaiveBayes
from ..learning.plain import PlainLearner
from ..metrics import METRICS
from ..reading.wording import counted, quoted
from . import last_label
from .scores import BASELINES, Scores
from .uncertainty import INTERVAL, half_width, jackknife, overlap

# In a small table every fold learns the same lucky cut, which neither the folds' spread nor repeats
# can show. There, and with repeats, the variance between two learners is at least twice that of the
# test rows alone, which is what the correction comes to for steady models.
SMALL_TABLE = 5000
# With fewer test rows outside the commonest class, or fewer spells of them, there is no verdict.
MIN_RARE_ROWS = 5
MIN_SPELLS = 3
_SHARED_SETTINGS = ("smoothing", "numeric", "binning", "bins", "columns", "balance", "priors")


@dataclass(frozen=True)
class Difference:
    """How much better `model` is than `other`, whichever way the metric runs."""

    model: str
    other: str
    metric: str
    mean: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0

    def reversed(self) -> "Difference":
        return Difference(self.other, self.model, self.metric, -self.mean, -self.high, -self.low)


@dataclass(frozen=True, repr=False)
class Verdict:
    best: str  # which model is best
    arcs: str | None = None  # whether learned arcs help, where both kinds of model ran
    baseline: str | None = None  # set when nothing clearly beats a baseline
    winner: str | None = None  # the key of the model that clearly beats all the others
    arcs_winner: str | None = None  # the key of the clear winner, with arcs or without

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence in (self.baseline, self.best, self.arcs) if sentence]

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def give_verdict(comparison: Scores) -> Verdict:
    if reason := _too_little(comparison):
        return Verdict(f"No verdict: {reason}")
    ranked = comparison.ranked
    models = [key for key in ranked if not comparison.is_baseline(key)]
    if len(ranked) < 2 or not models:
        return Verdict("No verdict: there is nothing to compare with. Add another model.")
    top, rivals = models[0], len(ranked) - 1
    against = {key: difference(comparison, top, key, rivals) for key in ranked if key != top}
    baselines = dict(BASELINES)
    if comparison.costs:
        baselines["majority"] = "always giving the same answer"
    unclear = {comparison.kind(key) for key, found in against.items() if not found.clear}
    unbeaten = [phrase for kind, phrase in baselines.items() if kind in unclear]
    baseline = f"No model clearly beats {' or '.join(unbeaten)}." if unbeaten else None
    close = [key for key in models[1:] if not against[key].clear]
    runner_up = against[(close or models[1:] or list(against))[0]]
    winner = top if all(found.clear for found in against.values()) else None
    crowded = bool(close) and len(models) > 2
    if ranked[0] != top and against[ranked[0]].mean < 0:  # a baseline tops the board
        runner_up, crowded = against[ranked[0]], False
        best = f"{_name(comparison, top)}, the nearest model, {gap_phrase(comparison, runner_up)}."
        best = f"{comparison.title(ranked[0])} has the best {_metric(comparison.metric)}: {best}"
    elif crowded:
        names = [_name(comparison, key) for key in close]
        others = " and ".join(names)
        if len(names) > 2:
            others = f"{names[0]} and {len(names) - 1} others"
        leads = "shares" if runner_up.mean == 0 else "has"
        best = (
            f"No clear difference at the top: {_name(comparison, top)} {leads} the best "
            f"{_metric(comparison.metric)}, but {others} may be as good."
        )
    elif runner_up.clear:
        is_best = "is best: it " if winner and len(models) > 2 else ""
        best = f"{comparison.title(top)} {is_best}{gap_phrase(comparison, runner_up)}."
    else:
        best = describe_difference(comparison, runner_up)
    arcs, arcs_winner = _about_arcs(comparison, models, None if crowded else runner_up)
    return Verdict(best, arcs, baseline, winner, arcs_winner)


def difference(
    comparison: Scores, model: str, other: str, rivals: int = 1, metric: str | None = None
) -> Difference:
    """With an interval that holds for `rivals` such differences at once."""
    metric, experiment = metric or comparison.metric, comparison.experiment
    sign = 1 if METRICS[metric].higher_is_better else -1
    mean = sign * (comparison.score(model, metric) - comparison.score(other, metric))
    gaps = comparison.fold_scores(model, metric) - comparison.fold_scores(other, metric)

    extra = overlap(experiment)
    if len(gaps) > 1 and experiment.data.time_gap is None and gaps.std() > 1e-12:
        margin = half_width(gaps.var(ddof=1) * (1 / len(gaps) + extra), len(gaps), rivals)
        doubtful = experiment.training_size <= SMALL_TABLE or experiment.repeats > 1
        if doubtful and not any(map(comparison.is_baseline, (model, other))):
            variance, blocks = jackknife(comparison, metric, model, other)
            margin = float(np.fmax(margin, half_width(2 * variance, blocks, rivals)))
    else:
        variance, blocks = jackknife(comparison, metric, model, other)
        # For one split, the same correction allows for the luck of its training rows.
        margin = half_width(variance * (1 + extra) if len(gaps) == 1 else variance, blocks, rivals)
    margin = np.inf if np.isnan(margin) else margin
    return Difference(model, other, metric, mean, mean - margin, mean + margin)


def better_model(
    comparison: Scores, key: str, among: Iterable[str] | None = None
) -> Difference | None:
    """The lead over `key` of the best model that is no baseline, if it is clear. The interval is as
    wide as the verdict's."""
    offered = set(comparison.runs if among is None else among)
    models = (each for each in comparison.ranked if not comparison.is_baseline(each))
    best = next((each for each in models if each in offered), key)
    if best == key or _too_little(comparison):
        return None
    found = difference(comparison, best, key, len(comparison.runs) - 1)
    return found if found.clear else None


def describe_difference(comparison: Scores, found: Difference) -> str:
    """One sentence on a pair of models, with its interval."""
    if reason := _too_little(comparison):
        return f"No verdict: {reason}"
    if found.clear or found.reversed().clear:
        return f"{comparison.title(found.model)} {gap_phrase(comparison, found)}."
    return f"No clear difference: {_name(comparison, found.model)} {gap_phrase(comparison, found)}."


def plain_accuracy(comparison: Scores, key: str) -> str:
    """For a reader who knows no metric."""
    truth = comparison.experiment.tested_truth
    counts = np.bincount(truth, comparison.experiment.tested_weights)
    right = comparison.score(key, "accuracy")
    usual = quoted(label_text(comparison.classes[counts.argmax()]))
    return (
        f"The model gets {quoted(comparison.experiment.target)} right in {right:.0%} of rows that "
        f"it has not seen. Always saying {usual} gets {counts.max() / counts.sum():.0%}."
    )


def count_spells(flags: Flags) -> int:
    return int((np.diff(flags.astype(int), prepend=0) == 1).sum())


def _too_little(comparison: Scores) -> str | None:
    experiment = comparison.experiment
    rows = np.flatnonzero(np.bincount(experiment.tested))
    if experiment.data.time_gap is not None and experiment.data.groups is not None:
        rows = rows[np.argsort(experiment.data.groups[rows], kind="stable")]
    truth = experiment.truth[rows]
    common = np.bincount(truth).argmax()
    rare = truth != common
    two = len(experiment.classes) == 2
    label = label_text(experiment.classes[1 - common if two else common])
    cases = f"{experiment.target} {'=' if two else 'other than'} {quoted(label)}"
    if (count := int(rare.sum())) < MIN_RARE_ROWS:
        some, have = f"only {count}" if count else "none", "have" if count > 1 else "has"
        return (
            f"{some} of the {len(rows):,} test rows {have} {cases}, so models cannot be told apart."
        )
    if (size := experiment.effective_size(rows[rare])) < MIN_RARE_ROWS - 0.5:
        return (
            f"the {count:,} test rows with {cases} have an effective sample size of only "
            f"{size:.1f}, so models cannot be told apart."
        )
    spells = count_spells(rare)
    if last_label.LastLabel.applies(experiment.data) and spells < MIN_SPELLS:
        return (
            f"the {count:,} test rows with {cases} come in only {counted(spells, 'spell')}, so "
            "models cannot be told apart."
        )
    return None


def _about_arcs(
    comparison: Scores, ranked: list[str], told: Difference | None
) -> tuple[str | None, str | None]:
    """The best network with arcs against the naive Bayes that has the same bins and smoothing.
    `told` is a difference that the verdict has given already."""

    def settings(key: str) -> list[Any]:
        return [getattr(comparison.runs[key].estimator, name) for name in _SHARED_SETTINGS]

    plain = [key for key in ranked if isinstance(comparison.runs[key].estimator, PlainLearner)]
    naive = [key for key in plain if isinstance(comparison.runs[key].estimator, NaiveBayes)]
    with_arcs = [key for key in plain if key not in naive]
    pairs = [(key, nb) for key in with_arcs for nb in naive if settings(key) == settings(nb)]
    if not pairs:
        return None, None
    # Arcs often mend the decisions without changing the ranking of rows, so accuracy has a say.
    # Under costs it has none, since they give up accuracy on purpose.
    metrics = dict.fromkeys([comparison.metric, "cost" if comparison.costs else "accuracy"])
    found = [difference(comparison, *pairs[0], len(pairs) * len(metrics), key) for key in metrics]
    repeated = told is not None and {told.model, told.other} == set(pairs[0])
    if told and repeated and told.clear:
        return f"So learned arcs {'hurt' if told.model in naive else 'help'}.", told.model
    for gap in found:
        if gap.clear or gap.reversed().clear:
            effect, ahead = ("help", gap) if gap.clear else ("hurt", gap.reversed())
            first = _metric(found[0].metric)
            though = "" if gap is found[0] else f", though not clearly in {first}"
            beats = f"{_name(comparison, ahead.model)} {gap_phrase(comparison, ahead)}"
            return f"Learned arcs {effect}: {beats}{though}.", ahead.model
    if repeated:
        return "So learned arcs do not clearly help.", None
    unclear = f"{_name(comparison, found[0].model)} {gap_phrase(comparison, found[0])}"
    return f"Learned arcs do not clearly help: {unclear}.", None


def _metric(key: str) -> str:
    """A metric's title as it reads inside a sentence."""
    title = METRICS[key].title
    return title if title.isupper() or key in ("gini", "brier") else title.lower()


def gap_phrase(comparison: Scores, found: Difference, other: str | None = None) -> str:
    """The rest of a sentence that starts with the model's name. `other` renames its rival."""
    metric, other = METRICS[found.metric], other or _name(comparison, found.other)
    if found.low == found.high == 0:
        return f"scores the same as {other}"
    mean, interval = _amounts(found if found.mean >= 0 else found.reversed())
    title = _metric(found.metric)
    unit = f"points of {title}" if metric.percent else f"in {title}"
    if float(mean) == 0:
        return f"is level with {other} in {title} ({interval})"
    verb = "beats" if found.clear else "leads" if found.mean > 0 else "trails"
    return f"{verb} {other} by {mean} {unit} ({interval})"


def _amounts(found: Difference) -> tuple[str, str]:
    """The mean and the interval, in points if the metric is a share."""
    scale, digits = (100, 1) if METRICS[found.metric].percent else (1, 3)
    # Enough digits that a clear difference never reads as starting from zero.
    while found.clear and round(found.low * scale, digits) == 0 and digits < 6:
        digits += 1
    mean, low, high = (f"{x * scale:z.{digits}f}" for x in (found.mean, found.low, found.high))
    interval = f"{INTERVAL} {low} to {high}"
    return mean, interval if np.isfinite(found.low) else "too few rows for an interval"


def _name(comparison: Scores, key: str) -> str:
    """A title as it reads inside a sentence."""
    title = comparison.title(key)
    if title == key or comparison.runs[key].refitted:
        return title
    if comparison.is_baseline(key) or key in ("ensemble", "free", "scorecard"):
        return f"the {title.lower()}"
    is_name = title.isupper() or key in ("gnb", "auto")
    return title if is_name else title[0].lower() + title[1:]
