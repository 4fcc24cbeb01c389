"""Which way an input has moved, read off its stored shares, so that it tells nothing of a small cell."""

import numpy as np

from informe.arrays import Floats
from informe.records import Record
from informe.results.features import MISSING, REST, Bins, Direction, FeatureResult, Shares

_LEAST_SHARE = 1e-3  # stands for an empty bin in a logarithm


class FeatureTrend(Record):
    """A direction, and the set of values whose share shows it best."""

    direction: Direction
    before: float
    now: float
    low: float | None = None  # the values are in low <= x < high. The shares are then of those that are known
    high: float | None = None
    level: str | None = None  # the one that moved most, or the commonest of the new ones
    is_rough: bool = False  # some range is under the floor, so its share was guessed


def trend_of(feature: FeatureResult) -> FeatureTrend:
    """Describe the main change: in the missing values, in the unlisted ones, or else among the others."""
    assert feature.shift is not None
    bins, sides = feature.distribution.bins, (feature.shift.before, feature.distribution.shares)
    before, now = (np.array([share or 0.0 for share in side]) for side in sides)
    a, b = _nearest(sides[0], now), _nearest(sides[1], before)
    parts = (b - a) * np.log(np.maximum(b, _LEAST_SHARE) / np.maximum(a, _LEAST_SHARE))
    known = [_among_known(side) for side in sides]
    among_known = 0.0
    if known[0].any() and known[1].any():
        then, today = np.maximum(known, _LEAST_SHARE)
        among_known = float(np.sum((today - then) * np.log(today / then)) * now[:REST].sum())
    if parts[MISSING] >= max(among_known, parts[REST]):
        direction: Direction = "more_missing" if now[MISSING] > before[MISSING] else "fewer_missing"
        return FeatureTrend(direction, float(before[MISSING]), float(now[MISSING]))
    if parts[REST] >= among_known:
        direction = "new_values" if now[REST] > before[REST] else "other_levels"
        example = next(iter(feature.shift.new_levels), None) if direction == "new_values" else None
        return FeatureTrend(direction, float(before[REST]), float(now[REST]), level=example)
    if bins.is_numeric:
        is_rough = any(None in side[:REST] and _left_over(side) > 0 for side in sides)
        return _trend_of_numbers(bins, known[0], known[1], is_rough)
    # Of two levels that trade the same share, the one that rises is named.
    k = int(np.argmax(np.abs(b - a)[:REST].round(3) + 1e-6 * (b > a)[:REST]))
    return FeatureTrend("other_levels", float(before[k]), float(now[k]), level=bins.levels[k])


def _left_over(shares: Shares) -> float:
    """Return the share of the bins under the floor, unless the largest bin has taken it."""
    return max(round(1 - sum(filter(None, shares)), 4), 0.0)


def _nearest(shares: Shares, other: Floats) -> Floats:
    """Fill each bin under the floor with as much of the other side's share as it could have."""
    own = np.array(shares, dtype=np.float64)
    return np.where(np.isnan(own), np.minimum(other, _left_over(shares)), own)


def _among_known(shares: Shares) -> Floats:
    """Return the shares among the ranges or the levels alone. Those under the floor split what is left."""
    each = _left_over(shares) / max(shares[:REST].count(None), 1)
    own = np.array([each if share is None else share for share in shares[:REST]])
    return np.asarray(own / (own.sum() or 1))


def _trend_of_numbers(bins: Bins, before: Floats, now: Floats, is_rough: bool) -> FeatureTrend:
    """Find the edge where the share above changed most or, if both tails moved, two edges."""
    then, today = (np.maximum(1 - side.cumsum()[:-1], 0).round(5) for side in (before, now))
    gaps = (today - then).round(5)
    up, down = int(gaps.argmax()), int(gaps.argmin())
    rise, fall = gaps[up], -gaps[down]
    if min(rise, fall) > max(rise, fall) / 2:
        a, b = sorted((up, down))
        shares = float(then[a] - then[b]), float(today[a] - today[b])
        direction: Direction = "narrower" if up < down else "wider"
        return FeatureTrend(direction, *shares, low=bins.edges[a], high=bins.edges[b], is_rough=is_rough)
    if rise >= fall:
        return FeatureTrend(
            "higher", float(then[up]), float(today[up]), low=bins.edges[up], is_rough=is_rough
        )
    shares = float(1 - then[down]), float(1 - today[down])
    return FeatureTrend("lower", *shares, high=bins.edges[down], is_rough=is_rough)
