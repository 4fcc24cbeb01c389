"""Thresholds: the roundest number for a cut, the direction of a scale, and the answers that a rule gives.

The statistics always take higher scores as more positive. The scores of a model that works the other way are
negated on the way in, and its thresholds and charts are turned back on the way out.
"""

import math
from decimal import ROUND_FLOOR, Context, Decimal, localcontext
from typing import Protocol, Self, TypeVar

import numpy as np

from informe.arrays import Flags, Floats, Ints, edges_reached
from informe.metrics.histogram import Histogram
from informe.metrics.tally import Tally
from informe.records import Record

MOST_MULTIPLES = 150
_LEADING = (10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)
_ARITHMETIC = Context(prec=60)  # the caller's own decimal context must not change a result


def threshold_of(tally: Tally, cut: int) -> float | None:
    """Return the number with the fewest digits that makes this cut, or None if the cut flags nobody."""
    if cut == 0:
        return None
    lowest_flagged = float(tally.scores[cut - 1])
    if cut == tally.last_cut:
        return round_floor(lowest_flagged)
    return roundest(float(tally.scores[cut]), lowest_flagged)


def roundest(above: float, up_to: float) -> float:
    """Return the number with the fewest digits in (above, up_to]; among several, the most central."""
    if above < 0 <= up_to:
        return 0.0
    with localcontext(_ARITHMETIC):
        low, high = Decimal(repr(above)), Decimal(repr(up_to))
        middle = (low + high) / 2
        # A step far wider than the range has one multiple in it at most, so no wider one can find another.
        widest = min(max(-low, high).adjusted(), (high - low).adjusted() + 2)
        for exponent in range(widest, int(high.as_tuple().exponent) - 1, -1):
            step = Decimal(1).scaleb(exponent)
            under = middle.quantize(step, ROUND_FLOOR)
            over = under + step
            for candidate in (over, under) if over - middle <= middle - under else (under, over):
                # Compared as floats, which is how the threshold will be applied.
                if above < float(candidate) <= up_to:
                    return float(candidate)
    return up_to


def round_floor(score: float) -> float:
    """Return zero, or for a negative score the nearest number of one digit at or under it."""
    if score >= 0:
        return 0.0
    return float(Context(prec=1, rounding=ROUND_FLOOR).create_decimal(repr(score)))


def round_numbers(low: float, high: float) -> list[float]:
    """List the thresholds that a person would try in this range, in order, with one past each end.

    They are the multiples of a power of ten, and finer ones towards 0 and ±1, where scores pile up.
    """
    with localcontext(_ARITHMETIC):
        start, end = Decimal(repr(low)), Decimal(repr(high))
        power = ((end - start or abs(end) or Decimal(1)) / MOST_MULTIPLES).adjusted() + 1
        first, last = (math.floor(each.scaleb(-power)) for each in (start, end))
        multiples = [Decimal(k).scaleb(power) for k in range(first, last + 2)]
        small = [Decimal(k).scaleb(power - finer) for k in _LEADING for finer in range(1, 5)]
        sizes = [*small, *(1 - each for each in small if end - start <= 1)]
        piled = [number for size in sizes for number in (size, -size) if start < number <= end]
    return sorted({number for number in map(float, (*multiples, *piled)) if math.isfinite(number)})


def significant_digits(number: float) -> int:
    """Count a number's significant digits: 150 has two."""
    return len(Decimal(repr(number)).normalize(_ARITHMETIC).as_tuple().digits)


class _Negatable(Protocol):
    def __rsub__(self, other: float, /) -> Self: ...


_Values = TypeVar("_Values", bound=_Negatable)


class Direction(Record):
    """Which end of a model's scale is positive. Each method converts both to and from that scale."""

    lower_is_positive: bool

    def oriented(self, values: _Values) -> _Values:
        """Negate a number, array or engine's column if lower is positive, without producing −0.0."""
        return 0.0 - values if self.lower_is_positive else values

    def oriented_tally(self, tally: Tally) -> Tally:
        """Invert a tally if lower is positive."""
        return tally.inverted() if self.lower_is_positive else tally

    def oriented_histogram(self, bars: Histogram) -> Histogram:
        """Mirror a histogram if lower is positive."""
        return bars.mirrored() if self.lower_is_positive else bars


class Answers(Record, eq=False):
    """What a rule of two classes does with each row: flag it, send it to a person, or neither."""

    flagged: Flags
    reviewed: Flags

    @classmethod
    def outright(cls, flagged: Flags) -> Self:
        """Return the answers of a rule that sends nobody to review."""
        return cls(flagged, np.zeros(len(flagged), dtype=np.bool_))

    @property
    def reviews(self) -> bool:
        """Whether any row is sent to a person."""
        return bool(self.reviewed.any())

    @property
    def is_constant(self) -> bool:
        """Whether every row gets the same answer."""
        return bool(self.flagged.all() or self.reviewed.all() or not (self.flagged.any() or self.reviews))

    def counted_right(self, positive: Flags) -> Flags:
        """Return the rows that end up flagged, assuming that the reviewer always answers rightly."""
        return self.flagged | (self.reviewed & positive)

    def erred(self, positive: Flags) -> Flags:
        """Return the rows that end up answered wrongly."""
        return self.counted_right(positive) ^ positive

    def take(self, rows: Ints | Flags) -> "Answers":
        """Return the answers of these rows."""
        return Answers(self.flagged[rows], self.reviewed[rows])

    def put(self, rows: Ints, answers: "Answers") -> None:
        """Overwrite the answers of these rows, in place."""
        self.flagged[rows], self.reviewed[rows] = answers.flagged, answers.reviewed


class Cutoffs(Record):
    """The numbers that state a rule of two classes. A score at or over its threshold is flagged."""

    thresholds: tuple[float, ...]  # one, or one for each line of a table by case; infinity flags nobody
    starts: tuple[float, ...] = ()  # the least amount of each line but the first, ascending
    review_from: float = math.inf  # a score that reaches this and is not flagged goes to a person
    inverted: bool = False  # the scores are negated before they are compared

    @property
    def is_one_threshold(self) -> bool:
        return not self.starts and self.review_from == math.inf

    def answers(self, scores: Floats, amounts: Floats | None = None) -> Answers:
        """Apply the rule to these scores. Only a table by case needs each row's amount."""
        if self.inverted:
            scores = -scores
        if self.starts:
            assert amounts is not None
            lines = edges_reached(amounts, np.array(self.starts))
            flagged = scores >= np.array(self.thresholds)[lines]
        else:
            flagged = scores >= self.thresholds[0]
        if self.review_from == math.inf:
            return Answers.outright(flagged)
        return Answers(flagged, (scores >= self.review_from) & ~flagged)
