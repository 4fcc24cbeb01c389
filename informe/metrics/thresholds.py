"""The threshold that stands for a cut: the number with the fewest digits that makes it. And round ones."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal, localcontext
from typing import Protocol, Self, TypeVar

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.metrics.histogram import Histogram
from informe.metrics.tally import Tally

MOST_MULTIPLES = 150
_LEADING = (10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)
_ARITHMETIC = Context(prec=60)  # the caller's own decimal context must not change a result


def threshold_of(tally: Tally, cut: int) -> float | None:
    """None for the cut that flags nobody."""
    if cut == 0:
        return None
    lowest_flagged = float(tally.scores[cut - 1])
    if cut == tally.last_cut:
        return round_floor(lowest_flagged)
    return roundest(float(tally.scores[cut]), lowest_flagged)


def roundest(above: float, up_to: float) -> float:
    """The number with the fewest digits in (above, up_to]; among several, the most central."""
    if above < 0 <= up_to:
        return 0.0
    with localcontext(_ARITHMETIC):
        low, high = Decimal(repr(above)), Decimal(repr(up_to))
        middle = (low + high) / 2
        for exponent in range(max(-low, high).adjusted(), int(high.as_tuple().exponent) - 1, -1):
            step = Decimal(1).scaleb(exponent)
            under = middle.quantize(step, ROUND_FLOOR)
            for candidate in sorted((under + step, under), key=lambda x: abs(x - middle)):
                # Compared as floats, which is how the threshold will be applied.
                if above < float(candidate) <= up_to:
                    return float(candidate)
    return up_to


def round_floor(score: float) -> float:
    """Zero, or else the nearest number of one digit, at or under the score."""
    if score >= 0:
        return 0.0
    return float(Context(prec=1, rounding=ROUND_FLOOR).create_decimal(repr(score)))


def round_numbers(low: float, high: float) -> list[float]:
    """Those that a person would try as thresholds for scores in this range, in order, and one past each end.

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


def digits_of(number: float) -> int:
    """The significant ones: 150 has two."""
    return len(Decimal(repr(number)).normalize(_ARITHMETIC).as_tuple().digits)


# MERGED: Which end of a model's scale is the positive one.
# MERGED:
# MERGED: The statistics always take higher scores as more positive. The scores of a model that works the
# MERGED: other way are negated on the way in, and its thresholds and charts are turned back on the way out.


class _Negatable(Protocol):
    def __rsub__(self, other: float, /) -> Self: ...


_Values = TypeVar("_Values", bound=_Negatable)


@dataclass(frozen=True)
class Direction:
    """Turning twice undoes it, so each method serves both ways."""

    lower_is_positive: bool

    def turned(self, values: _Values) -> _Values:
        """A number, an array or an engine's column. Subtracted from zero, so that none becomes −0.0."""
        return 0.0 - values if self.lower_is_positive else values

    def turned_tally(self, tally: Tally) -> Tally:
        return tally.inverted() if self.lower_is_positive else tally

    def turned_histogram(self, bars: Histogram) -> Histogram:
        return bars.mirrored() if self.lower_is_positive else bars


# MERGED: A rule for two classes as the numbers that state it, and the answers that it gives.


@dataclass(frozen=True, eq=False)
class Answers:
    """For each row: flagged outright, sent to a person, or neither."""

    flagged: Flags
    reviewed: Flags

    @classmethod
    def outright(cls, flagged: Flags) -> Self:
        return cls(flagged, np.zeros(len(flagged), dtype=np.bool_))

    @property
    def reviews(self) -> bool:
        return bool(self.reviewed.any())

    @property
    def is_constant(self) -> bool:
        return bool(self.flagged.all() or self.reviewed.all() or not (self.flagged.any() or self.reviews))

    def counted_right(self, positive: Flags) -> Flags:
        """The rows that end up flagged, since the person answers rightly."""
        return self.flagged | (self.reviewed & positive)

    def erred(self, positive: Flags) -> Flags:
        return self.counted_right(positive) ^ positive

    def take(self, rows: Ints | Flags) -> "Answers":
        return Answers(self.flagged[rows], self.reviewed[rows])

    def put(self, rows: Ints, answers: "Answers") -> None:
        self.flagged[rows], self.reviewed[rows] = answers.flagged, answers.reviewed


@dataclass(frozen=True)
class Cutoffs:
    """A score at or over its threshold is flagged: infinity flags nobody, and minus infinity everybody."""

    thresholds: tuple[float, ...]  # one, or one for each line of a table by case
    starts: tuple[float, ...] = ()  # the least amount of each line but the first, ascending
    review_from: float = math.inf  # a score that reaches this and is not flagged goes to a person
    inverted: bool = False  # the scores are negated before they are compared

    @property
    def is_one_threshold(self) -> bool:
        return not self.starts and self.review_from == math.inf

    def answers(self, scores: Floats, amounts: Floats | None = None) -> Answers:
        """Only a table needs each row's amount."""
        if self.inverted:
            scores = -scores
        if self.starts:
            assert amounts is not None
            lines = np.searchsorted(self.starts, amounts, side="right")
            flagged = scores >= np.array(self.thresholds)[lines]
        else:
            flagged = scores >= self.thresholds[0]
        if self.review_from == math.inf:
            return Answers.outright(flagged)
        return Answers(flagged, (scores >= self.review_from) & ~flagged)
