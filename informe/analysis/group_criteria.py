"""A criterion that every group, grade or partition must meet: its figure, or its ratio to the reference's."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from informe.analysis.evidence import Evidence, JudgedModel, is_measurable
from informe.analysis.grades import ordered_grades
from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Grouping
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.comparisons import IntervalByTests, bonferroni, rejected_by_holm, unbounded_ratio
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab, Share
from informe.metrics.indicators import f1_of_jaccard
from informe.metrics.intervals import Estimate, proportion
from informe.metrics.roc import auc
from informe.metrics.tally import sampled_tally
from informe.pooling import Pooling, pool_groups
from informe.records import Record
from informe.results.criteria import GroupStanding, State
from informe.settings.criteria import Criterion

_ALL = np.ones((2, 2), dtype=np.bool_)
_HITS = np.eye(2, dtype=np.bool_)
_NO_FORECAST = 1e-300  # a mean forecast under this cannot be divided by
_OF_RANKING = ("auc", "gini")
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


class GroupFigure(Record):
    """A group's figure, and the effective cases that it rests on."""

    intervals: IntervalByTests
    size: float


class GroupEvidence(Record):
    """The outcome of a criterion on groups: the worst figure, the verdict and each group's standing."""

    evidence: Evidence  # the worst group's
    state: State
    standing: GroupStanding
    is_measured: bool = False  # some group could be judged
    figures: tuple[GroupFigure, ...] = ()  # those that a pass needs; none if some group is under the floor


def group_evidence(criterion: Criterion, subject: JudgedModel, grouping: Grouping) -> GroupEvidence:
    """Judge a criterion on the exact groups, and keep no name or figure of one that is under the floor.

    The figure that is kept is the worst of the pooled groups. That of the group that hosts a pool would not
    do: beside the table by group, it would give the pool's cases back.
    """
    exact, pooling = _judged_by_group(criterion, subject, grouping), _pooling(subject, grouping)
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
    return replace(exact, evidence=evidence, standing=pooled.standing.model_copy(update=facts), figures=())


def _pooling(subject: JudgedModel, grouping: Grouping) -> Pooling:
    """Pool the groups or the grades as their table does, so that no difference gives a small one back."""
    cases, settings = subject.reading.cases, subject.reading.settings
    if grouping in cases.groups:
        return pool_groups(grouping, cases.sampling, settings.min_cell)
    assert isinstance(cases, BinaryCases)
    return ordered_grades(cases, grouping, grouping.column in settings.order, settings.min_cell)[1]


def partition_evidence(criterion: Criterion, subject: JudgedModel, column: str) -> GroupEvidence:
    """Judge the PSI of every other partition against the judged one. One under the floor withholds a pass."""
    sizes = {part.name: part.scored.sampling.effective_size() for part in subject.reading.partitions}
    shown = subject.model.partitions
    own = next((sizes[part.name] for part in shown if part.is_judged), 0)
    figures = {
        part.name: GroupFigure(partial(bonferroni, part.psi), min(own, sizes[part.name]))
        for part in shown
        if not part.is_judged
    }
    standing = GroupStanding(
        column=column,
        small=tuple(name for name, figure in figures.items() if figure.size < TOO_FEW_CASES),
        unnamed=("small",) if len(shown) < len(sizes) else (),
    )
    judged = judge_groups(criterion, figures, standing)
    return replace(
        judged,
        evidence=replace(judged.evidence, base="scored"),
        state="inconclusive" if standing.unnamed and judged.state == "met" else judged.state,
        is_measured=bool(figures),
    )


def _judged_by_group(criterion: Criterion, subject: JudgedModel, grouping: Grouping) -> GroupEvidence:
    """Measure the criterion's figure, or its ratio to the reference, in each group, and judge them all."""
    standing = GroupStanding(column=grouping.column)
    key = criterion.figure
    if not is_measurable(key, subject):
        return GroupEvidence(Evidence(), "inconclusive", standing)
    prevalence = None if key in (*_OF_RANKING, *_OF_ONE_CLASS) else subject.reading.settings.prevalence
    if key in _OF_RANKING:
        measured = _aucs(key, subject, grouping)
    elif key == "observed_expected":
        measured = _observed_over_expected(subject, grouping, prevalence)
    else:
        measured = _shares(key, subject, grouping, prevalence)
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
    evidence = replace(judged.evidence, prevalence=prevalence, depends_on_threshold=key in _SHARES)
    is_measured = judged.standing.worst is not None or judged.standing.is_reference_zero
    is_measured = is_measured or judged.state == "not_met"  # an infinite figure is nobody's worst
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
    return GroupEvidence(evidence, state, standing.model_copy(update=facts), figures=tuple(figures.values()))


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


def _aucs(key: str, subject: JudgedModel, grouping: Grouping) -> dict[str, GroupFigure]:
    """Return each group's AUC, or its Gini."""
    cases = subject.reading.cases
    assert isinstance(cases, BinaryCases)
    scores = cases.models[subject.position].scores * (-1 if subject.is_inverted else 1)
    figures = {}
    for name, k in _groups_with_cases(grouping).items():
        rows = np.flatnonzero(grouping.codes == k)
        tally = sampled_tally(scores[rows], cases.positive[rows], cases.sampling.take(rows))
        area = auc(tally, "cautious")
        estimate = area.rescaled(2, -1) if key == "gini" else area
        figures[name] = GroupFigure(partial(bonferroni, estimate), min(tally.sizes))
    return figures


def _observed_over_expected(
    subject: JudgedModel, grouping: Grouping, prevalence: float | None
) -> dict[str, GroupFigure]:
    """Return each group's rate of positives over its mean forecast, if the model forecasts risks."""
    cases, sampling = subject.reading.cases, subject.sampling_at(prevalence)
    assert isinstance(cases, BinaryCases)
    scorer = cases.models[subject.position]
    if not scorer.estimates_risk or subject.is_inverted:
        return {}
    table = Crosstab.of(
        sampling, 2 * grouping.codes.astype(np.int64) + ~cases.positive, (len(grouping.names), 2)
    )
    figures = {}
    for name, k in _groups_with_cases(grouping).items():
        is_own, rows = np.arange(len(grouping.names))[:, None] == k, np.flatnonzero(grouping.codes == k)
        forecast = sampling.take(rows).mean(scorer.scores[rows])
        figures[name] = back_test_figure(
            table.share(FIRST_COLUMN, is_own), forecast, table.effective_size(is_own)
        )
    return figures


def back_test_figure(observed: Share, forecast: float, size: float) -> GroupFigure:
    """Return a rate of positives over its forecast. As in the back-test, the forecast is taken as known.

    The interval is that of the rate, so it holds with few positives or none, as in the safest grades.
    """
    if forecast > _NO_FORECAST:
        rate = rate_figure(observed, size)
        return GroupFigure(lambda tests: rate.intervals(tests).rescaled(1 / forecast), size)
    return GroupFigure(lambda _: Estimate(math.inf, math.inf, math.inf), size if observed.events else 0)
