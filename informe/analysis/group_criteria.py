"""A criterion that every group must meet: each group's figure, or its ratio to the reference's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from informe.analysis.evidence import Evidence, Subject, auc_of, is_measurable
from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Grouping
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab, Share
from informe.metrics.groups import Intervals, rejected_by_holm, stretched, unbounded_ratio
from informe.metrics.indicators import f1_of_overlap
from informe.metrics.intervals import Estimate, cautious_proportion
from informe.metrics.tally import sampled_tally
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
class Member:
    """A group's figure, and the effective cases that it rests on."""

    intervals: Intervals
    size: float


@dataclass(frozen=True)
class GroupEvidence:
    evidence: Evidence  # the worst group's
    state: State
    standing: GroupStanding


def group_evidence(asked: Criterion, subject: Subject, grouping: Grouping) -> GroupEvidence:
    standing = GroupStanding(column=grouping.column)
    if not is_measurable(asked.figure, subject):
        return GroupEvidence(Evidence(), "inconclusive", standing)
    is_auc = asked.figure == "auc"
    prevalence = None if is_auc or asked.figure in _OF_ONE_CLASS else subject.reading.settings.prevalence
    found = _areas(subject, grouping) if is_auc else _shares(asked.figure, subject, grouping, prevalence)
    members = {name: member for name, member in found.items() if member.size}
    facts: dict[str, object] = {
        "left_out": tuple(name for name in found if name not in members),
        "small": tuple(name for name, member in members.items() if member.size < TOO_FEW_CASES),
    }
    if asked.relation == "ratio":
        reference = grouping.names[grouping.reference(subject.reading.cases.sampling)]
        facts["reference"] = reference
        base = members.pop(reference, None)
        facts["is_reference_zero"] = base is not None and not base.intervals(1).value
        members = {name: ratio_member(member, base) for name, member in members.items()} if base else {}
    judged = judged_together(asked, members, standing.model_copy(update=facts))
    evidence = replace(judged.evidence, prevalence=prevalence, depends_on_threshold=not is_auc)
    return replace(judged, evidence=evidence)


def judged_together(
    asked: Criterion, members: Mapping[str, Member], standing: GroupStanding
) -> GroupEvidence:
    """A pass needs every group, so it takes no correction. A failure needs only one, and takes Holm's."""
    if not members:
        return GroupEvidence(Evidence(), "inconclusive", standing)
    alone = {name: member.intervals(1) for name, member in members.items()}
    family = {name: member.intervals for name, member in members.items() if member.size >= TOO_FEW_CASES}
    failing = rejected_by_holm(family, asked.is_ruled_out_by)
    unsettled = [name for name in family if name not in failing and not asked.is_assured_by(alone[name])]
    state: State = "met"
    if failing:
        state = "not_met"
    elif unsettled or len(family) < len(members):
        state = "inconclusive"
    values = {name: each.value for name, each in alone.items() if each.value is not None}
    finite = {name: value for name, value in values.items() if math.isfinite(value)}
    worst = (min if asked.is_floor else max)(finite, key=finite.__getitem__, default=None)
    facts = {
        "worst": worst,
        "failing": tuple(failing),
        "unsettled": tuple(unsettled),
        "could_be_chance": any(asked.is_ruled_out_by(alone[name]) for name in unsettled),
    }
    evidence = Evidence(Estimate() if worst is None else alone[worst], size=math.inf)  # few cases: by name
    return GroupEvidence(evidence, state, standing.model_copy(update=facts))


def rate_member(share: Share, size: float) -> Member:
    return Member(partial(cautious_proportion, share.events, share.trials), size)


def ratio_member(member: Member, base: Member) -> Member:
    def intervals(tests: int) -> Estimate:
        return unbounded_ratio(member.intervals(tests), base.intervals(tests))

    return Member(intervals, min(member.size, base.size))


def _present(grouping: Grouping) -> dict[str, int]:
    return {grouping.names[k]: k for k in np.flatnonzero(np.bincount(grouping.codes)).tolist()}


def _shares(key: str, subject: Subject, grouping: Grouping, prevalence: float | None) -> dict[str, Member]:
    cells = 4 * grouping.codes.astype(np.int64) + _cells(subject)
    table = Crosstab.of(subject.sampling_at(prevalence), cells, (len(grouping.names), 4))
    events, among = _SHARES[key]
    members = {}
    for name, k in _present(grouping).items():
        is_own = np.arange(len(grouping.names))[:, None] == k
        own = table.merged(np.arange(4) < 2, np.arange(4) % 2 == 0, is_own)
        member = rate_member(own.share(events, among), own.effective_size(among))
        members[name] = _as_f1(member) if key == "f1" else member
    return members


def _cells(subject: Subject) -> Ints:
    """Each row's place in a flattened 2×2 table. With more classes, only hits and errors are told apart."""
    cases = subject.reading.cases
    if isinstance(cases, BinaryCases):
        return 2 * ~cases.positive + ~subject.said.counted_right(cases.positive)
    return (~subject.is_right).astype(np.int64)


def _as_f1(overlap: Member) -> Member:
    return Member(lambda tests: f1_of_overlap(overlap.intervals(tests)), overlap.size)


def _areas(subject: Subject, grouping: Grouping) -> dict[str, Member]:
    cases = subject.reading.cases
    assert isinstance(cases, BinaryCases)
    scores = cases.models[subject.position].scores * (-1 if subject.is_inverted else 1)
    members = {}
    for name, k in _present(grouping).items():
        rows = np.flatnonzero(grouping.codes == k)
        tally = sampled_tally(scores[rows], cases.positive[rows], cases.sampling.take(rows))
        members[name] = Member(partial(stretched, auc_of(tally)), min(tally.sizes))
    return members
