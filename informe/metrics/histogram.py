"""The histogram of a model's scores in each real class, on a scale that gives room to piled-up scores."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from informe.arrays import Flags, Floats, Mass
from informe.metrics.sampling import Sampling
from informe.metrics.tally import Tally
from informe.records import Record

MOST_BINS = 40
MOST_DISCRETE = 20
_END = 0.1  # of an axis: a class with most of its cases in so little is piled up
_LEAST_GAIN = 1.5  # times more bars that a stretched axis must fill, to be worth the harder reading
_EVEN_SHARES = (np.arange(997) + 0.5) / 997  # a prime, so that none is on the edge of a case
_FINEST_KNEE = 1e-6  # of the largest score
_LEAST_KNEE = 1e-300  # so that its inverse is finite


class Scale(Record):
    """The scale of an axis of scores: linear, logarithmic or logistic.

    With a `knee` k it is asinh(x / k). With a `top` too it is log((x + k) / (top − x + k)), for scores from 0
    to `top`. Both are nearly linear within k of an end, so a score of exactly 0 has a place.
    """

    knee: float | None = None
    top: float | None = None

    @property
    def is_linear(self) -> bool:
        return self.knee is None

    def place(self, scores: ArrayLike) -> Floats:
        """Return the position of each score on the axis."""
        x = np.asarray(scores, dtype=np.float64)
        if self.knee is None:
            return x
        if self.top is None:
            return np.asarray(np.arcsinh(x / self.knee))
        x = x.clip(0, self.top)
        return np.asarray(np.log((x + self.knee) / (self.top - x + self.knee)))

    def score(self, places: ArrayLike) -> Floats:
        """Return the score at each position on the axis."""
        t = np.asarray(places, dtype=np.float64)
        if self.knee is None:
            return t
        if self.top is None:
            return np.asarray(self.knee * np.sinh(t))
        return np.asarray((self.top + 2 * self.knee) / (1 + np.exp(-t)) - self.knee)


class Histogram(Record):
    """The mass of each class between each two edges. Scores past the ends count in the end bars."""

    edges: tuple[float, ...]
    positives: tuple[Mass, ...]
    negatives: tuple[Mass, ...]
    clipped: bool  # some scores lie past the ends
    discrete: bool  # each bar is centred on one value, or spans several that have few cases

    def widths(self, scale: Scale) -> Floats:
        """Return each bar's share of the axis. A drawing divides by it, so that areas show the cases.

        A sliver counts as wider than it is, or its height would flatten all the others.
        """
        widths = np.diff(scale.place(self.edges))
        return np.asarray(np.maximum(widths / widths.sum(), 0.5 / max(MOST_BINS, len(widths))))

    def mirrored(self) -> "Histogram":
        """Return the histogram of the negated scores."""
        edges = tuple(0.0 - edge for edge in reversed(self.edges))
        return Histogram(edges, self.positives[::-1], self.negatives[::-1], self.clipped, self.discrete)


class StretchedHistogram(Record):
    """A histogram whose bars were laid out evenly on a scale that is not linear."""

    scale: Scale
    bars: Histogram


def histogram(tally: Tally, threshold: float | None) -> Histogram:
    """Count the scores in equal bars with an edge at the threshold, so that none mixes hits and errors."""
    grid = _grid_of_values(tally.scores[::-1])
    return count_in_bars(tally, _even_edges(tally, threshold) if grid is None else grid, grid is not None)


def stretched_histogram(
    tally: Tally, threshold: float | None, even: Histogram, negated: bool
) -> StretchedHistogram | None:
    """Return a histogram on another scale, if a class piles up at an end of `even` and one spreads it.

    The scale is for the model's own scores; the bars are of the tally's, which may be those `negated`.
    """
    if even.discrete or len(tally.scores) <= MOST_DISCRETE or not _is_piled(even):
        return None
    sign = -1 if negated else 1
    for scale in _scales(tally, -tally.scores if negated else tally.scores):
        place = partial(_signed_place, scale, sign)
        origin = None if threshold is None else float(place(threshold))
        places = _even_edges(tally, origin, place)
        highest, lowest = place(tally.scores[[0, -1]])
        edges = np.array([float(f"{edge:.12g}") for edge in sign * scale.score(sign * places)])
        edges[0] = min(edges[0], tally.scores[-1]) if places[0] <= lowest else edges[0]
        edges[-1] = max(edges[-1], tally.scores[0]) if places[-1] >= highest else edges[-1]
        if threshold is not None and (scale.top is None or 0 <= sign * threshold <= scale.top):
            edges[places == origin] = threshold
        bars = count_in_bars(tally, edges, discrete=False)
        if _bars_filled(bars) >= _LEAST_GAIN * _bars_filled(even):
            return StretchedHistogram(scale, bars)
    return None


def _signed_place(scale: Scale, sign: int, scores: ArrayLike) -> Floats:
    """Place a tally's scores on the scale of the model's own, which are those times `sign`."""
    return sign * scale.place(sign * np.asarray(scores))


def histogram_of_part(whole: Histogram, scores: Floats, positive: Flags, sampling: Sampling) -> Histogram:
    """Count some of a histogram's cases in the same bars."""
    size = len(whole.positives)
    bars = np.searchsorted(whole.edges[1:-1], scores, side="right")
    negatives, positives = sampling.totals(bars + size * positive, 2 * size).reshape(2, size).tolist()
    return replace(whole, positives=tuple(positives), negatives=tuple(negatives))


def count_in_bars(tally: Tally, edges: Floats, discrete: bool) -> Histogram:
    """Count a tally's cases between these edges."""
    cuts = np.array([tally.last_cut, *(tally.cut_at(edge) for edge in edges[1:-1]), 0])
    return Histogram(
        edges=tuple(edges.tolist()),
        positives=tuple((0 - np.diff(tally.tp[cuts])).tolist()),
        negatives=tuple((0 - np.diff(tally.fp[cuts])).tolist()),
        clipped=bool(tally.scores[-1] < edges[0] or tally.scores[0] > edges[-1]),
        discrete=discrete,
    )


def _shares(bars: Histogram) -> Floats:
    """Return each bar's share of its class, with a row for each class."""
    cases = np.array([bars.positives, bars.negatives], dtype=np.float64)
    return np.asarray(cases / cases.sum(axis=1, keepdims=True))


def _is_piled(bars: Histogram) -> bool:
    """Tell whether most of a class lies in the tenth of the bars at either end."""
    shares, few = _shares(bars), math.ceil(_END * len(bars.positives))
    return bool(max(shares[:, :few].sum(axis=1).max(), shares[:, -few:].sum(axis=1).max()) > 0.6)


def _bars_filled(bars: Histogram) -> float:
    """Return the effective number of bars, 1 / Σ share², of the class that has fewest."""
    return float(1 / (_shares(bars) ** 2).sum(axis=1).max())


def _scales(tally: Tally, scores: Floats) -> list[Scale]:
    """Return the scales that suit these scores, likeliest first: probabilities, amounts, percentages."""
    tops: list[float | None] = [None]
    lowest, highest = sorted(scores[[0, -1]])
    if lowest >= 0 and highest <= 100:
        tops = [1.0] if highest <= 1 else [None, 100.0]
    return [Scale(_knee(tally, scores, top), top) for top in tops]


def _knee(tally: Tally, scores: Floats, top: float | None) -> float:
    """Choose a knee that nine cases in ten lie beyond, but no finer than the scores' rounding allows."""
    flagged = tally.tp + tally.fp
    reached = flagged[1:]
    for level in np.flatnonzero((scores == 0) | (scores == (top or 0)))[::-1]:  # cases at an end do not count
        reached[level:] -= flagged[level + 1] - flagged[level]
    # Evenly spaced cases stand for all, which spares sorting them again.
    spaced = scores[np.searchsorted(reached, _EVEN_SHARES * reached[-1])]
    to_an_end = np.abs(spaced) if top is None else np.minimum(spaced, top - spaced)
    tenth = np.quantile(to_an_end, 0.1, method="inverted_cdf")
    finest = _FINEST_KNEE * np.abs(scores[[0, -1]]).max()
    return float(f"{max(tenth, 10 * _least_gap(tally.scores), finest, _LEAST_KNEE):.1g}")


def _least_gap(descending: Floats) -> float:
    return float((descending[:-1] - descending[1:]).min())


def _grid_of_values(values: Floats) -> Floats | None:
    """Return edges halfway between the values if they are few and evenly spaced, like grades."""
    if not 1 < len(values) <= MOST_DISCRETE:
        return None
    gaps = np.diff(values)
    if gaps.min() < 1e-9 * np.abs(values).max() or not np.allclose(gaps, gaps[0], atol=0):
        return None
    return np.append(values - gaps[0] / 2, values[-1] + gaps[0] / 2)


def _even_edges(
    tally: Tally, threshold: float | None, place: Callable[[Floats], Floats] = np.asarray
) -> Floats:
    """Return evenly spaced edges over the bulk of the scores, one of them at the threshold if it is near.

    `place` puts the scores on the axis, where the threshold and the edges are.
    """
    low, high = _range_without_outliers(tally, place)
    if threshold is not None and low - (high - low) <= threshold <= high + (high - low):
        low, high, origin = min(low, threshold), max(high, threshold), threshold
    else:
        origin = low
    bins = min(MOST_BINS, max(10, round(2 * math.sqrt(min(tally.sizes)))))
    step = max((high - low) / bins, 1e-9 * abs(high)) if high > low else max(abs(high), 1.0) / bins
    # A width out of step with rounded scores would draw a comb. Scores that are dense anywhere draw none.
    if len(tally.scores) > 1 and _least_gap(place(tally.scores[:1000])) > step / 10:
        resolution = _least_gap(place(tally.scores))
        if step / 10 < resolution < 2 * step:
            step = math.ceil(step / resolution - 1e-9) * resolution
    first, last = math.floor((low - origin) / step + 1e-9), math.ceil((high - origin) / step - 1e-9)
    if origin + last * step <= origin:  # the top score is the threshold: it needs a flagged bar
        last += 1
    edges = np.array([float(f"{origin + k * step:.12g}") for k in range(first, last + 1)])
    edges[-first] = origin
    return edges


def _range_without_outliers(tally: Tally, place: Callable[[Floats], Floats]) -> tuple[float, float]:
    """Return the range of the scores, less any outliers that would squeeze the rest into a few bars."""
    levels = [
        bisect_left(flagged[1:], (share - tally.rounding) * flagged[-1])
        for flagged in (tally.tp, tally.fp)
        for share in (0.03, 0.97)
    ]
    low, high, *inner = place(tally.scores[[-1, 0, *levels]]).tolist()
    reach = max(inner) - min(inner)
    if reach == 0:
        return low, high
    return max(low, min(inner) - reach), min(high, max(inner) + reach)
