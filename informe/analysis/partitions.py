"""A model in each partition of the data, at the rule at which the judged partition shows it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.calibration import class_calibration
from informe.analysis.groups import binary_slices, multiclass_slices
from informe.analysis.shown import answers_as_shown, classes_at
from informe.arrays import Floats
from informe.cases import OTHER_ANSWERS, BinaryCases, Cases, Grouping, MulticlassCases, answered_by
from informe.decision.class_review import counted_right
from informe.decision.costs import class_weights
from informe.metrics.calibration import Forecasts
from informe.metrics.comparisons import difference_p, holm_by_key
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import hand_till
from informe.metrics.roc import auc_interval
from informe.metrics.stability import effective_bin_counts, effective_counts, score_distribution, stability
from informe.pooling import size_of
from informe.reading.partitions import PartitionCases as ReadPartition
from informe.results.models import ModelResult
from informe.results.partitions import COMPARED, Partition
from informe.results.recommendation import RuleResult


def partitions_of(
    model: ModelResult, k: int, parts: Sequence[ReadPartition], floor: int
) -> tuple[Partition, ...]:
    """Measure the kth model in each partition, and test each against the judged one.

    Another partition with fewer cases than `floor` is left out. It needs no pool, as no total includes it.
    """
    if not parts:
        return ()
    judged = next(part for part in parts if part.is_judged)
    measured = [
        _partition(model, k, part if part.is_judged else _without_few_outcomes(part, floor), judged)
        for part in parts
        if part.is_judged or size_of(part.scored.sampling) >= floor
    ]
    withheld = {"withheld": len(parts) - len(measured) or None}
    return _with_p_values([each.model_copy(update=withheld) if each.is_judged else each for each in measured])


def _without_few_outcomes(part: ReadPartition, floor: int) -> ReadPartition:
    """Treat a partition as having no outcomes yet if fewer cases than `floor` have one."""
    return (
        part
        if size_of(part.cases.sampling) >= floor
        else replace(part, cases=part.scored, lacks_outcomes=True)
    )


def _partition(model: ModelResult, k: int, read: ReadPartition, judged: ReadPartition) -> Partition:
    """Measure the model in one partition. If it or the judged one lacks outcomes, only the PSI is given."""
    cases = read.cases
    part = Partition(
        name=read.name,
        is_judged=read.is_judged,
        n=cases.sampling.cases(),
        psi=Estimate(0.0) if read.is_judged else _psi(k, judged.scored, read.scored),
    )
    if read.lacks_outcomes or judged.lacks_outcomes:
        return part
    if isinstance(cases, BinaryCases):
        return _of_two_classes(part, model, k, cases)
    return _of_more_classes(part, model.shown, k, cases, judged.cases)


def _of_two_classes(part: Partition, model: ModelResult, k: int, cases: BinaryCases) -> Partition:
    """Add the kth model's figures on a partition's cases, and its calibration if it estimates a risk."""
    scorer, tally = cases.models[k], cases.tallies[k]
    (whole,) = binary_slices(cases, k, answers_as_shown(model, k, cases), _one_group(cases), None)
    part = part.model_copy(
        update={
            "positives": whole.positives,
            "is_small": whole.is_small,
            "auc": whole.auc,
            "confusion": whole.confusion,
            "indicators": whole.indicators,
        }
    )
    if not scorer.estimates_risk:
        return part
    forecasts = Forecasts(tally, class_weights(tally, cases.prevalence))
    calibration = {"observed_expected": forecasts.observed_expected(), "brier": forecasts.brier()}
    return part.model_copy(update=calibration)


def _of_more_classes(
    part: Partition, shown: RuleResult | None, k: int, cases: MulticlassCases, judged: Cases
) -> Partition:
    """Add the kth model's figures on a partition's cases. The AUC needs the judged partition's classes."""
    model, predicted = cases.models[k], counted_right(classes_at(shown, k, cases), cases)
    (whole,) = multiclass_slices(cases, predicted == cases.classes, _one_group(cases))
    part = part.model_copy(update={"is_small": whole.is_small, "indicators": whole.indicators})
    # A mean over other pairs of classes would be another figure.
    if model.probabilities is not None and np.array_equal(
        np.unique(cases.classes), np.unique(judged.classes)
    ):
        area, variance = hand_till(cases.classes, model.probabilities, cases.sampling)
        auc = auc_interval(area, variance, cases.effective_sizes, cases.skews)
        part = part.model_copy(update={"auc": auc})
    if calibration := class_calibration(model, cases):
        part = part.model_copy(
            update={"observed_expected": calibration.observed_expected, "brier": calibration.brier}
        )
    return part


def _one_group(cases: Cases) -> Grouping:
    return Grouping("", ("",), np.zeros(cases.sampling.size, dtype=np.int64))


def _psi(k: int, judged: Cases, other: Cases) -> Estimate:
    """Estimate the PSI between two partitions, in the judged one's bins or by the class answered."""
    judged, other = answered_by(judged, k), answered_by(other, k)
    if isinstance(judged, BinaryCases):
        assert isinstance(other, BinaryCases)
        direction = judged.models[k].direction
        tallies = [direction.oriented_tally(cases.tallies[k]) for cases in (judged, other)]
        bins = score_distribution(tallies[0])
        counts = np.array([effective_bin_counts(tally, bins) for tally in tallies])
    else:
        assert isinstance(other, MulticlassCases)
        labels = list(dict.fromkeys((*judged.labels, *other.labels)))
        if OTHER_ANSWERS in labels:  # each partition names other invented answers, so all are pooled
            labels = [*dict.fromkeys((*judged.class_labels, *other.class_labels)), OTHER_ANSWERS]
        counts = np.array([_answer_counts(k, cases, labels) for cases in (judged, other)])
    return stability(*counts).psi


def _answer_counts(k: int, cases: MulticlassCases, labels: list[str]) -> Floats:
    """Count the effective cases that the kth model assigns to each label. The last one takes any other."""
    places = np.array([labels.index(label) if label in labels else len(labels) - 1 for label in cases.labels])
    return effective_counts(Crosstab.of(cases.sampling, places[cases.models[k].predicted], (1, len(labels))))


def _with_p_values(parts: Sequence[Partition]) -> tuple[Partition, ...]:
    """Test every figure of every other partition against the judged one's, as one family of tests."""
    judged = next(part for part in parts if part.is_judged)
    tests = {
        (part.name, key): difference_p(part.figure(key), judged.figure(key))
        for part in parts
        if not (part.is_judged or part.is_small or judged.is_small)
        for key in COMPARED
    }
    adjusted = holm_by_key(tests)
    tested = []
    for part in parts:
        own = {key: p for (name, key), p in adjusted.items() if name == part.name}
        tested.append(part.model_copy(update={"p_holm": own}))
    return tuple(tested)
