"""Outline whether a model works alike in every group, and in every period. A slice is either."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from informe.records import Record
from informe.report.outline.lineup import Lineup
from informe.report.outline.performance import calibration_fault
from informe.results import Results
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult

MOST_NAMED = 4  # of the slices that stand out
MOST_IN_A_FIGURE = 36
MOST_IN_THE_BODY = 6  # in its figure
MOST_IN_A_TABLE = 20
ROWS_OF_A_SELECTION = 12  # in a table, where there are more

Standing = Literal["better", "worse", "more", "fewer"]
# Whether being flagged is a harm or a help depends on what is done with those who are.
_HIGHER_IS: dict[str, Standing] = {
    "flagged": "more",
    "fnr": "worse",
    "fpr": "worse",
    "error_rate": "worse",
    "ppv": "better",
    "npv": "better",
}
_OPPOSITE: dict[Standing, Standing] = {"more": "fewer", "worse": "better", "better": "worse"}


class RateGap(Record):
    """An error rate of one slice that differs significantly from that of the rest."""

    rate: str
    is_higher: bool


class RateRange(Record):
    """The slices with the lowest and the highest value of a rate."""

    rate: str
    lowest: Slice
    highest: Slice


class Breakdown(Record):
    """One rule's results by the values of one column."""

    model: ModelResult
    slices: tuple[Slice, ...]
    rule: RuleResult | None = None  # the recommended one, where the model is shown at another

    @property
    def is_inverted(self) -> bool:
        """Whether the rule reads the model the other way round."""
        return self.rule is not None and self.rule.inverted

    @property
    def column(self) -> str:
        """The column that defines the slices."""
        return self.slices[0].column

    @property
    def rates(self) -> tuple[str, ...]:
        """The error rates that are tested against the rest."""
        return tuple(self.slices[0].gaps)

    @property
    def shares(self) -> list[str]:
        """The rates that a group's row shows, in the table's order."""
        return [key for key in _HIGHER_IS if key in self.slices[0].indicators]

    @property
    def reference(self) -> Slice | None:
        """The reference group, or None if there is no other group to compare with it."""
        return next((part for part in self.slices if part.is_reference and self.can_be_compared), None)

    def against_the_rest(self, part: Slice, rate: str) -> Standing | None:
        """Tell how a slice's rate differs from the rest, or return None if not significantly."""
        return _standing(rate, part.gaps[rate].is_above(0)) if rate in part.stands_out else None

    def against_the_reference(self, part: Slice, rate: str) -> Standing | None:
        """Tell how a group's rate differs from the reference's, or return None if not significantly."""
        if rate not in part.unlike_reference:
            return None
        ratio = part.ratios[rate]
        return _standing(rate, ratio.value is None or ratio.value > 1)  # None: the reference's rate is 0

    @property
    def can_be_compared(self) -> bool:
        """Whether there is more than one slice."""
        return len(self.slices) > 1

    @property
    def standing_out(self) -> list[tuple[str, list[RateGap]]]:
        """The first few slices that differ from the rest, each with its gaps."""
        return [(part.name, gaps(part)) for part in self.slices if part.stands_out][:MOST_NAMED]

    @property
    def more_stand_out(self) -> bool:
        """Whether more slices differ than `standing_out` names."""
        return sum(bool(part.stands_out) for part in self.slices) > MOST_NAMED

    @property
    def not_compared(self) -> list[str]:
        """The slices with too few cases to test some error rate."""
        return [part.name for part in self.slices if not is_compared(part)]

    @property
    def some_are_compared(self) -> bool:
        """Whether any error rate of any slice could be tested."""
        return any(part.compared or is_compared(part) for part in self.slices)

    @property
    def has_small(self) -> bool:
        """Whether any slice has too few cases to be reliable."""
        return any(part.is_small for part in self.slices)

    @property
    def has_pools(self) -> bool:
        """Whether any slice holds others that are under the floor on small cells."""
        return any(part.is_pooled for part in self.slices)

    @property
    def is_back_tested(self) -> bool:
        """Whether each slice's positives were tested against the model's forecast."""
        return self.slices[0].back_test is not None

    @property
    def failing_back_test(self) -> list[str]:
        """The slices whose positives differ significantly from the forecast."""
        return [part.name for part in self.slices if part.back_test and part.back_test.fails]

    @property
    def is_miscalibrated_elsewhere(self) -> bool:
        """Whether these slices pass the back-test although the probabilities fail some other test."""
        return not self.failing_back_test and calibration_fault(self.model) is not None

    @property
    def span(self) -> RateRange | None:
        """The range of the first rate that stands out, or else of the first tested. None if it is flat."""
        rate = next((part.stands_out[0] for part in self.slices if part.stands_out), self.rates[0])
        defined = [part for part in self.slices if part.indicators[rate].value is not None]
        ranked = sorted(defined, key=lambda part: part.indicators[rate].value or 0)
        varies = len({part.indicators[rate].value for part in ranked}) > 1
        return RateRange(rate, ranked[0], ranked[-1]) if varies else None

    @property
    def drawn(self) -> "Breakdown":
        """The groups that the figure has room for."""
        return replace(self, slices=self._most_relevant(MOST_IN_A_FIGURE))

    @property
    def drawn_briefly(self) -> "Breakdown":
        """The groups that the body's figure has room for."""
        return replace(self, slices=self._most_relevant(MOST_IN_THE_BODY))

    @property
    def listed_groups(self) -> tuple[Slice, ...]:
        """The groups that the tables have room for."""
        return self._most_relevant(ROWS_OF_A_SELECTION) if self.is_long else self.slices

    @property
    def listed_periods(self) -> tuple[Slice, ...]:
        """The latest periods, as many as the table has room for. Up to half are those that stand out."""
        if not self.is_long:
            return self.slices
        latest = self.slices[::-1]
        outliers = [part for part in latest if part.stands_out][: ROWS_OF_A_SELECTION // 2]
        return self._top_in_order(ROWS_OF_A_SELECTION, [*outliers, *latest])

    @property
    def is_long(self) -> bool:
        """Whether the tables can give only a selection of the slices."""
        return len(self.slices) > MOST_IN_A_TABLE

    def _most_relevant(self, most: int) -> tuple[Slice, ...]:
        """Pick the reference, the groups that the text names, others that differ, and then the largest."""
        named = {name for name, _ in self.standing_out}

        def rank(part: Slice) -> tuple[bool, bool, bool, float]:
            differs = part.stands_out or part.unlike_reference or (part.back_test and part.back_test.fails)
            return part.is_reference, part.name in named, bool(differs), part.n

        return self._top_in_order(most, sorted(self.slices, key=rank, reverse=True))

    def _top_in_order(self, most: int, ranked: Sequence[Slice]) -> tuple[Slice, ...]:
        """Take the first `most` distinct slices of a ranking, and put them back in their own order."""
        kept = list(dict.fromkeys(part.name for part in ranked))[:most]
        return tuple(part for part in self.slices if part.name in kept)


class GroupsSection(Record):
    """The breakdowns by group, one for each rule and column."""

    shown: tuple[Breakdown, ...]
    recommended: tuple[Breakdown, ...]  # where the recommended rule is not among those shown
    leaves_models_out: bool

    @property
    def pictured(self) -> Breakdown | None:
        """The breakdown that the body draws: the first in which a group stands out, or else the first.

        It is one of the recommended rule's, if that has its own, since page one speaks of those.
        """
        comparable = [each for each in self.recommended or self.shown if each.can_be_compared]
        return max(comparable, key=lambda each: bool(each.standing_out), default=None)

    def needs_figure_in_annex(self, breakdown: Breakdown) -> bool:
        """Tell whether the body's figure leaves out any group of a breakdown."""
        return breakdown is not self.pictured or len(breakdown.slices) > MOST_IN_THE_BODY


def groups(results: Results, models: Lineup) -> GroupsSection | None:
    """Outline the results by group, or return None if there are no groups."""
    if not models.lead.groups:
        return None
    advice = results.recommendation
    return GroupsSection(
        shown=tuple(each for model in models.main_models for each in _by_column(model, model.groups)),
        recommended=_by_column(models.lead, advice.groups, advice) if advice else (),
        leaves_models_out=len(models.main_models) < len(results.models),
    )


def periods(models: Lineup) -> tuple[Breakdown, ...]:
    """Break down the main models' results by period, if the cases have dates."""
    return tuple(Breakdown(model, model.periods) for model in models.main_models if model.periods)


def gaps(part: Slice) -> list[RateGap]:
    """List the error rates in which a slice differs significantly from the rest."""
    return [RateGap(rate, (part.gaps[rate].value or 0) > 0) for rate in part.stands_out]


def is_compared(part: Slice) -> bool:
    """Tell whether a slice had enough cases to test all its error rates against the rest."""
    return set(part.compared) == set(part.gaps)


def _standing(rate: str, is_higher: bool) -> Standing:
    return _HIGHER_IS[rate] if is_higher else _OPPOSITE[_HIGHER_IS[rate]]


def _by_column(
    model: ModelResult, slices: Sequence[Slice], rule: RuleResult | None = None
) -> tuple[Breakdown, ...]:
    columns = dict.fromkeys(part.column for part in slices)
    return tuple(
        Breakdown(model, tuple(part for part in slices if part.column == column), rule) for column in columns
    )
