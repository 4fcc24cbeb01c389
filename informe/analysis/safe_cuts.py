"""The cuts of a model's scores at which the results may give counts and sums.

Two lists that each meet the floor on small cells could still be subtracted from one another. So each model
has one set of safe cuts, and its curves, tables, bins and histograms all take theirs from it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

import numpy as np

from informe.analysis.problem import BinaryProblem
from informe.arrays import Flags, Floats, Ints
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics.roc import spaced_cuts
from informe.metrics.spacing import Spacing, has_unequal_weights
from informe.metrics.stability import decile_cuts
from informe.metrics.tally import Tally
from informe.metrics.thresholds import round_numbers, roundest, significant_digits, threshold_of
from informe.records import Record

CURVE_POINTS = 200
TABLE_ROWS = 10


class SafeCuts(Record, eq=False):
    """One model's safe cuts. Under a floor of 1 every cut is safe, and no method moves or drops one."""

    spacing: Spacing
    cuts: Ints  # ascending, with both ends
    round_thresholds: tuple[float, ...] = ()  # those that a person would try, whether safe or not

    @property
    def is_exact(self) -> bool:
        """Whether the floor hides nothing."""
        return self.spacing.floor == 1

    @property
    def hides_shape(self) -> bool:
        """Whether even a curve with no thresholds must keep to these cuts, since it sums weights."""
        return not self.is_exact and has_unequal_weights(self.spacing.sampling)

    def of(self, candidate: Candidate) -> Ints:
        """Return the safe cuts as the model or its inverse numbers them."""
        return self.spacing.tally.last_cut - self.cuts[::-1] if candidate.inverted else self.cuts

    def allows(self, cuts: Ints, candidate: Candidate) -> Flags:
        """Tell which of a candidate's cuts are safe."""
        return np.isin(cuts, self.of(candidate)) | self.is_exact

    def nearest(self, cuts: Ints, candidate: Candidate) -> Ints:
        """Move each of a candidate's cuts to the nearest safe one, and drop repeats."""
        return np.unique(cuts if self.is_exact else nearest_among(self.of(candidate), cuts))

    def bins(self, cuts: Ints) -> Ints:
        """Return safe cuts near these, with both ends. Not even two named rules leave a small bin between."""
        return self.spacing.thinned((cuts if self.is_exact else nearest_among(self.cuts, cuts)).tolist())

    def for_shape(self, cuts: Ints) -> Ints:
        """Return the cuts at which to draw a curve that has no thresholds."""
        return self.bins(cuts) if self.hides_shape else cuts

    def shape(self, candidate: Candidate) -> Candidate:
        """Return a candidate with only the cuts that a curve with no thresholds may show."""
        if not self.hides_shape:
            return candidate
        return replace(candidate, tally=candidate.tally.merged(self.of(candidate)))

    @cached_property
    def thresholds(self) -> Floats:
        """The thresholds known to make a safe cut, ascending. The first and last lie well past the scores."""
        tally, inner = self.spacing.tally, self.cuts[1:-1]
        rounded = np.array(self.round_thresholds)
        return np.unique(
            [
                *round_bounds(float(tally.scores[-1]), float(tally.scores[0])),
                *rounded[np.isin(tally.cuts_at(rounded), inner)],
                *(threshold_of(tally, cut) or 0.0 for cut in inner.tolist()),
            ]
        )


def safe_cuts(
    competing: Sequence[Candidate],
    named: Iterable[BinaryRule],
    examples: Iterable[BinaryRule],
    problem: BinaryProblem,
    also_wanted: Floats,
) -> SafeCuts:
    """Choose the safe cuts of a model, which comes first in `competing`, before its inverse if it has one.

    The cuts of `named` rules always stay, since the report gives their cells. It gives those of `examples`
    too, so other cuts keep their distance from both. Then come round thresholds, the roundest first, and
    last the cuts that only a drawing needs, such as those of the thresholds `also_wanted`.
    """
    candidate, cases = competing[0], problem.cases
    tally, scores = candidate.tally, cases.models[candidate.model].scores
    floor = 1 if candidate.is_label else problem.min_cell  # a label's only rule is a named one
    spacing = Spacing(tally, scores, cases.sampling, floor)
    if floor == 1:
        return SafeCuts(spacing, np.array([0, tally.last_cut]))
    weighed = (cases.positive, ~cases.positive) if has_unequal_weights(cases.sampling) else ()
    spacing = replace(spacing, kinds=(*weighed, *_rows_with_amounts(problem)))
    exemplified = _cuts_of(examples, candidate)
    wanted = list(exemplified)
    for each in reversed(competing):  # an inverse is the one that would be used
        cuts = each.tally.cuts_at(np.array(sorted(round_thresholds(each, problem), key=_roundness)))
        wanted += (tally.last_cut - cuts if each.inverted else cuts).tolist()
    for cuts in (
        tally.cuts_at(np.array(table_thresholds(tally))),
        tally.hull,
        decile_cuts(tally),
        spaced_cuts(tally, CURVE_POINTS),
        tally.cuts_at(also_wanted),
    ):
        wanted += cuts.tolist()
    kept = spacing.thinned(wanted, _cuts_of(named, candidate), exemplified)
    return SafeCuts(spacing, kept, tuple(round_thresholds(candidate, problem)))


def _rows_with_amounts(problem: BinaryProblem) -> list[Flags]:
    """Return the rows of each class that has a cost column, and those of them whose amount is not zero."""
    cases, kinds = problem.cases, []
    for cell in problem.costed_by_column:
        rows = cases.positive == (cell in ("tp", "fn"))
        paying = rows & ((cases.cost_if_wrong if cell in ("fp", "fn") else cases.cost_if_right) != 0)
        kinds += [rows] if np.array_equal(rows, paying) else [rows, paying]
    return kinds


def _cuts_of(rules: Iterable[BinaryRule], model: Candidate) -> list[int]:
    """Return the cuts at which these rules flag and review, if they are thresholds on this model."""
    cuts = []
    for rule in rules:
        if rule.model != model.model or rule.candidate.is_label or (rule.stated and rule.stated.starts):
            continue
        ends = [rule.cut, rule.review_cut]
        if rule.stated:
            ends = [
                rule.candidate.tally.cut_at(x) for x in (*rule.stated.thresholds, rule.stated.review_from)
            ]
        cuts += [model.tally.last_cut - cut if rule.candidate.inverted else cut for cut in ends]
    return cuts


def _roundness(number: float) -> tuple[float, bool, float]:
    """Return a key that sorts 0 before 0.5, 0.5 before 0.3, 0.3 before 0.25, and 0.25 before 0.27."""
    digits = significant_digits(number)
    last_place = Decimal(repr(number)).adjusted() - digits + 1 if number else math.inf
    return -last_place, not f"{number:.{digits - 1}e}".partition("e")[0].endswith("5"), number


def round_thresholds(candidate: Candidate, problem: BinaryProblem) -> list[float]:
    """List the thresholds that a person would try, from the highest down, with one past each end."""
    low, high = float(candidate.tally.scores[-1]), float(candidate.tally.scores[0])
    numbers = round_numbers(low, high)
    if problem.min_cell > 1:
        least, greatest = round_bounds(low, high)
        numbers = [least, *(number for number in numbers if low < number <= high), greatest]
    # Any number with more digits would split a cell of the engine's grid.
    digits = problem.grid_digits.get(problem.cases.models[candidate.model].name) or math.inf
    return [number for number in reversed(numbers) if significant_digits(number) <= digits]


def round_bounds(low: float, high: float) -> tuple[float, float]:
    """Return a round number at or under `low` and one over `high`, too coarse to give either score away."""
    start, end = Decimal(repr(low)), Decimal(repr(high))
    power = ((end - start or abs(end) or Decimal(1)) / 3).adjusted()
    under, over = math.floor(start.scaleb(-power)), math.floor(end.scaleb(-power)) + 1
    least, greatest = (float(f"{steps}e{power}") for steps in (under, over))
    return min(least, low), max(greatest, math.nextafter(high, math.inf))


def table_thresholds(tally: Tally) -> list[float]:
    """Return the roundest number in each of ten equal stretches of the ROC curve."""
    if tally.last_cut <= TABLE_ROWS + 2:
        return [threshold_of(tally, cut) or 0.0 for cut in range(1, tally.last_cut + 1)]
    ends = tally.scores[np.unique(spaced_cuts(tally, TABLE_ROWS + 1).clip(max=tally.last_cut - 1))].tolist()
    return [roundest(low, high) for high, low in pairwise(ends)]


def nearest_among(choices: Ints, cuts: Ints) -> Ints:
    """Return, for each cut, the nearest of the choices."""
    return np.asarray(choices[np.abs(cuts[:, None] - choices).argmin(axis=1)])
