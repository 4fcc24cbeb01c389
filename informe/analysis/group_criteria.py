"""A criterion that every group must meet: each group's figure, or its ratio to the reference's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from informe.analysis.evidence import Evidence, JudgedModel, is_measurable
from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Grouping
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.comparisons import IntervalByTests, bonferroni, rejected_by_holm, unbounded_ratio
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab, Share
from informe.metrics.indicators import f1_of_jaccard
from informe.metrics.intervals import Estimate, proportion
from informe.metrics.roc import auc
from informe.metrics.tally import sampled_tally
from informe.pooling import pool_groups
from informe.results.audit import GroupStanding, State
from informe.settings.criteria import Criterion

_ALL = np.ones((2, 2), dtype=np.bool_)
_HITS = np.eye(2, dtype=np.bool_)
_OF_ONE_CLASS = ("sensitivity", "specificity", "fpr", "fnr")  # no prevalence moves them

# The cells of a 2×2 table that each figure counts, and those among which it counts them.
_SHARES: dict[str, tuple[Flags, Flags]] = {
    "accuracy": (_HITS, _ALL),
    "sensitivity": (_HITS, FIRST_ROW),
    "fnr": (~_HITS, FIRST_ROW),
    "specificity": (_HITS, ~FIRST_ROW),
    "fpr": (~_HITS, ~FIRST_ROW),
    "ppv": (_HITS, FIRST_COLUMN),
    "fdr": (~_HITS, FIRST_COLUMN),
    "npv": (_HITS, ~FIRST_COLUMN),
    "false_omission_rate": (~_HITS, ~FIRST_COLUMN),
    "flagged": (FIRST_COLUMN, _ALL),
    "cleared": (~FIRST_COLUMN, _ALL),
    "f1": (_HITS, FIRST_ROW | FIRST_COLUMN),
}


@dataclass(frozen=True)
class GroupFigure:
    """A group's figure, and the effective cases that it rests on."""

    intervals: IntervalByTests
    size: float


@dataclass(frozen=True)
class GroupEvidence:
    """The outcome of a criterion on groups: the worst figure, the verdict and each group's standing."""

    evidence: Evidence  # the worst group's
    state: State
    standing: GroupStanding
    is_measured: bool = False  # some group could be judged


def group_evidence(criterion: Criterion, subject: JudgedModel, grouping: Grouping) -> GroupEvidence:
    """Judge a criterion on the exact groups, and keep no name or figure of one that is under the floor.

    The figure that is kept is the worst of the pooled groups. That of the group that hosts a pool would not
    do: beside the table by group, it would give the pool's cases back.
    """
    exact = _judged_by_group(criterion, subject, grouping)
    pooling = pool_groups(grouping, subject.reading.cases.sampling, subject.reading.settings.min_cell)
    if not pooling.small:
        return exact
    pooled = _judged_by_group(criterion, subject, pooling.grouping)
    if not exact.is_measured:
        pooled = replace(exact, standing=GroupStanding(column=grouping.column))
    lists = {key: getattr(exact.standing, key) for key in ("failing", "unsettled", "small")}
    facts = {
        **{key: tuple(name for name in names if name not in pooling.small) for key, names in lists.items()},
        "unnamed": tuple(key for key, names in lists.items() if not pooling.small.isdisjoint(names)),
        "reference": None if exact.standing.reference in pooling.small else exact.standing.reference,
        "could_be_chance": exact.standing.could_be_chance,
        "is_pooled": True,
    }
    evidence = replace(exact.evidence, estimate=pooled.evidence.estimate)
    return replace(exact, evidence=evidence, standing=pooled.standing.model_copy(update=facts))


def _judged_by_group(criterion: Criterion, subject: JudgedModel, grouping: Grouping) -> GroupEvidence:
    """Measure the criterion's figure, or its ratio to the reference, in each group, and judge them all."""
    standing = GroupStanding(column=grouping.column)
    if not is_measurable(criterion.figure, subject):
        return GroupEvidence(Evidence(), "inconclusive", standing)
    is_auc = criterion.figure == "auc"
    prevalence = None if is_auc or criterion.figure in _OF_ONE_CLASS else subject.reading.settings.prevalence
    measured = (
        _aucs(subject, grouping) if is_auc else _shares(criterion.figure, subject, grouping, prevalence)
    )
    figures = {name: figure for name, figure in measured.items() if figure.size}
    facts: dict[str, object] = {
        "left_out": tuple(name for name in measured if name not in figures),
        "small": tuple(name for name, figure in figures.items() if figure.size < TOO_FEW_CASES),
    }
    if criterion.relation == "ratio":
        reference = grouping.names[grouping.reference(subject.reading.cases.sampling)]
        facts["reference"] = reference
        base = figures.pop(reference, None)
        facts["is_reference_zero"] = base is not None and not base.intervals(1).value
        figures = {name: ratio_figure(figure, base) for name, figure in figures.items()} if base else {}
    judged = judge_groups(criterion, figures, standing.model_copy(update=facts))
    evidence = replace(judged.evidence, prevalence=prevalence, depends_on_threshold=not is_auc)
    is_measured = judged.standing.worst is not None or judged.standing.is_reference_zero
    return replace(judged, evidence=evidence, is_measured=is_measured)


def judge_groups(
    criterion: Criterion, figures: Mapping[str, GroupFigure], standing: GroupStanding
) -> GroupEvidence:
    """Judge groups together. A pass needs all, so is not corrected; a failure needs one, so takes Holm's."""
    if not figures:
        return GroupEvidence(Evidence(), "inconclusive", standing)
    alone = {name: figure.intervals(1) for name, figure in figures.items()}
    family = {name: figure.intervals for name, figure in figures.items() if figure.size >= TOO_FEW_CASES}
    failing = rejected_by_holm(family, criterion.is_ruled_out_by)
    unsettled = [name for name in family if name not in failing and not criterion.is_assured_by(alone[name])]
    state: State = "met"
    if failing:
        state = "not_met"
    elif unsettled or len(family) < len(figures):
        state = "inconclusive"
    values = {name: each.value for name, each in alone.items() if each.value is not None}
    finite = {name: value for name, value in values.items() if math.isfinite(value)}
    worst = (min if criterion.is_floor else max)(finite, key=finite.__getitem__, default=None)
    facts = {
        "worst": worst,
        "failing": tuple(failing),
        "unsettled": tuple(unsettled),
        "could_be_chance": any(criterion.is_ruled_out_by(alone[name]) for name in unsettled),
    }
    evidence = Evidence(Estimate() if worst is None else alone[worst], size=math.inf)  # few cases: by name
    return GroupEvidence(evidence, state, standing.model_copy(update=facts))


def rate_figure(share: Share, size: float) -> GroupFigure:
    """Return a group's rate, with its cautious intervals."""
    return GroupFigure(partial(proportion, share.events, share.trials, "cautious"), size)


def ratio_figure(figure: GroupFigure, base: GroupFigure) -> GroupFigure:
    """Return a group's figure over that of the reference group, `base`."""

    def intervals(tests: int) -> Estimate:
        return unbounded_ratio(figure.intervals(tests), base.intervals(tests))

    return GroupFigure(intervals, min(figure.size, base.size))


def _groups_with_cases(grouping: Grouping) -> dict[str, int]:
    return {grouping.names[k]: k for k in np.flatnonzero(np.bincount(grouping.codes)).tolist()}


def _shares(
    key: str, subject: JudgedModel, grouping: Grouping, prevalence: float | None
) -> dict[str, GroupFigure]:
    """Return each group's value of a figure that is a share of the cells of its 2×2 table."""
    cells = 4 * grouping.codes.astype(np.int64) + _cells(subject)
    table = Crosstab.of(subject.sampling_at(prevalence), cells, (len(grouping.names), 4))
    events, among = _SHARES[key]
    figures = {}
    for name, k in _groups_with_cases(grouping).items():
        is_own = np.arange(len(grouping.names))[:, None] == k
        own = table.merged(np.arange(4) < 2, np.arange(4) % 2 == 0, is_own)
        figure = rate_figure(own.share(events, among), own.effective_size(among))
        figures[name] = _as_f1(figure) if key == "f1" else figure
    return figures


def _cells(subject: JudgedModel) -> Ints:
    """Return each row's cell in a flattened 2×2 table. With more classes, only hits and errors differ."""
    cases = subject.reading.cases
    if isinstance(cases, BinaryCases):
        return 2 * ~cases.positive + ~subject.predicted.counted_right(cases.positive)
    return (~subject.is_right).astype(np.int64)


def _as_f1(jaccard: GroupFigure) -> GroupFigure:
    return GroupFigure(lambda tests: f1_of_jaccard(jaccard.intervals(tests)), jaccard.size)


def _aucs(subject: JudgedModel, grouping: Grouping) -> dict[str, GroupFigure]:
    cases = subject.reading.cases
    assert isinstance(cases, BinaryCases)
    scores = cases.models[subject.position].scores * (-1 if subject.is_inverted else 1)
    figures = {}
    for name, k in _groups_with_cases(grouping).items():
        rows = np.flatnonzero(grouping.codes == k)
        tally = sampled_tally(scores[rows], cases.positive[rows], cases.sampling.take(rows))
        figures[name] = GroupFigure(partial(bonferroni, auc(tally, "cautious")), min(tally.sizes))
    return figures
