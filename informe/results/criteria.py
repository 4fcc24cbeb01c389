"""How each model fares against the acceptance criteria."""

from collections.abc import Iterable
from typing import Literal, get_args

from informe.metrics.intervals import Estimate
from informe.results.base import Frozen
from informe.settings.criteria import Relation, Sign

State = Literal["met", "inconclusive", "not_met"]  # from best to worst
Doubt = Literal[
    "few_cases",
    "training_data",
    "duplicate_ids",
    "rows_dropped",
    "costs_concentrated",
    "same_data",
    "immature_outcomes",
]
Basis = Literal["interval", "value", "undefined", "no_interval", "doubts", "picked_threshold", "unscored"]


def worst_state(states: Iterable[State]) -> State | None:
    """Return the worst of these states, or None if there are none."""
    return max(states, key=get_args(State).index, default=None)


class GroupStanding(Frozen):
    """How the groups of a column fare before a criterion that each must meet.

    Every group is judged on its own, but none that is under the floor on small cells is named.
    """

    column: str
    kind: Literal["grades", "partitions"] | None = None  # of the slices, unless they are plain groups
    worst: str | None = None  # the one whose estimate is given
    reference: str | None = None  # of a ratio
    is_reference_zero: bool = False  # so that no ratio is finite
    failing: tuple[str, ...] = ()  # by Holm's correction
    unsettled: tuple[str, ...] = ()  # with enough cases, they neither pass nor fail
    small: tuple[str, ...] = ()  # with too few cases for this figure
    left_out: tuple[str, ...] = ()  # with none
    could_be_chance: bool = False  # one would fail, but for Holm's correction
    is_pooled: bool = False  # some are under the floor, so `worst` and `left_out` are of the pooled groups
    unnamed: tuple[str, ...] = ()  # which of "failing", "unsettled" and "small" omit such a group

    @property
    def several_fail(self) -> bool:
        """Whether more than one group fails, counting all the unnamed ones as one."""
        return len(self.failing) + ("failing" in self.unnamed) > 1

    @property
    def only_worst_fails(self) -> bool:
        """Whether the worst group is the only one that fails, and none was left out."""
        return self.failing == (self.worst,) and not (self.left_out or self.is_pooled)


class Judgement(Frozen):
    """Whether one model meets one criterion, and on what grounds."""

    rule: str
    model: str
    figure: str
    sign: Sign
    bar: float
    estimate: Estimate  # with the cautious interval, which decides
    prevalence: float | None = None  # the one given, if the figure depends on it
    state: State
    basis: Basis
    doubts: tuple[Doubt, ...] = ()  # those that bear on this figure
    reason: str
    relation: Relation | None = None
    of_class: str | None = None
    groups: GroupStanding | None = None
    rival: str | None = None  # the best other model, for an improvement
    worst_case: Estimate | None = None  # with the model's unscored cases as errors, if a pass needed it
    cases_needed: int | None = None  # in all, to confirm it four times in five if the estimate is the truth
    needs_new_cases: bool = False  # those must not be the ones that picked the rule

    @property
    def is_overall(self) -> bool:
        """Whether it is about the model's own figure, on all the cases."""
        return self.relation is None and self.of_class is None and self.groups is None


class MeasuredVerdict(Frozen):
    """The verdict on the criteria that need outcomes, in the last report that had outcomes."""

    report: int  # its place in the history
    model: str
    verdict: State
    deciding: tuple[str, ...] = ()  # the criteria in that state, as typed; empty if they were not kept
