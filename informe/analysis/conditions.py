"""The conditions that may describe a segment, and sums over the rows that meet each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context
from itertools import combinations
from typing import Any, Self

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BLANK, Feature, LabelFeature, NumberFeature
from informe.metrics.sampling import Sampling
from informe.results.segments import Condition

MOST_LEVELS = 40  # of a label: the commonest
_CUT_SHARES = np.array([5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95]) / 100
_CUT_LEEWAY = 0.024  # of the cases: how far a cut may move to be round


@dataclass(frozen=True, eq=False)
class _Binned:
    """One input in bins, and the run of bins that each of its conditions spans."""

    bins: Ints  # of each row
    spans: dict[Condition, range]
    size: int


@dataclass(frozen=True, eq=False)
class ConditionTable:
    """Every condition on every input, for some rows. Both matrices are sparse, of ones."""

    conditions: tuple[Condition, ...]
    inputs: Ints  # the position of each condition's input
    is_band: Flags  # it has two bounds
    _row_bins: Any
    _condition_bins: Any

    @classmethod
    def of(cls, features: Sequence[Feature], sampling: Sampling) -> Self:
        """List each level of a label, each range of a number between round cuts, and each missing value."""
        from scipy import sparse  # slow to import

        columns = np.empty((len(features), sampling.size), dtype=np.int32)
        conditions, inputs, spans, size = [], [], [], 0
        for k, feature in enumerate(features):
            binned = (
                _ranges(feature, sampling)
                if isinstance(feature, NumberFeature)
                else _levels(feature, sampling)
            )
            columns[k] = binned.bins + size
            for condition, span in binned.spans.items():
                conditions.append(condition)
                inputs.append(k)
                spans.append(np.array(span) + size)
            size += binned.size

        def ones(cells: Any, lengths: Any) -> Any:
            starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
            return sparse.csr_array((np.ones(len(cells)), cells, starts), shape=(len(lengths), size))

        return cls(
            tuple(conditions),
            np.array(inputs),
            np.array([each.low is not None and each.high is not None for each in conditions]),
            ones(columns.T.ravel(), np.full(sampling.size, len(features))),
            ones(np.concatenate(spans), [len(span) for span in spans]),
        )

    def sums(self, rows: Ints, terms: Floats) -> Floats:
        """Add up each column of `terms`, which has a line for each of these rows, under each condition."""
        return np.asarray(self._condition_bins @ (self._row_bins[rows].T @ terms))


def rows_meeting(conditions: Sequence[Condition], features: Sequence[Feature]) -> Flags:
    """Return the rows that meet all the conditions."""
    by_name = {feature.name: feature for feature in features}
    return np.asarray(np.logical_and.reduce([_meets(each, by_name[each.column]) for each in conditions]))


def _meets(condition: Condition, feature: Feature) -> Flags:
    if condition.is_missing:
        return feature.missing
    if isinstance(feature, LabelFeature):
        return np.array([level in condition.values for level in feature.levels])[feature.codes]
    low = -np.inf if condition.low is None else condition.low
    rows = feature.values >= low
    return rows if condition.high is None else rows & (feature.values < condition.high)


def _levels(feature: LabelFeature, sampling: Sampling) -> _Binned:
    cases = np.bincount(feature.codes, sampling.counts)
    spans = {}
    for code in sorted(np.flatnonzero(cases).tolist(), key=lambda k: (-cases[k], feature.levels[k]))[
        :MOST_LEVELS
    ]:
        values = () if feature.levels[code] == BLANK else (feature.levels[code],)
        spans[Condition(column=feature.name, values=values, is_missing=not values)] = range(code, code + 1)
    return _Binned(feature.codes, spans, len(cases))


def _ranges(feature: NumberFeature, sampling: Sampling) -> _Binned:
    missing = feature.missing
    cuts = [] if missing.all() else _round_cuts(feature.values[~missing], sampling.take(~missing))
    bounds, last = [None, *cuts, None], len(cuts) + 1
    spans = {
        Condition(column=feature.name, low=bounds[start], high=bounds[stop]): range(start, stop)
        for start, stop in combinations(range(last + 1), 2)
        if (start, stop) != (0, last)
    }
    spans[Condition(column=feature.name, is_missing=True)] = range(last, last + 1)
    bins = np.where(missing, last, np.searchsorted(cuts, feature.values, side="right"))
    return _Binned(bins, spans, last + 1)


def _round_cuts(values: Floats, sampling: Sampling) -> list[float]:
    """Return the number with the fewest digits near each quantile, and past a least value that is common."""
    shares = np.concatenate([_CUT_SHARES - _CUT_LEEWAY, _CUT_SHARES, _CUT_SHARES + _CUT_LEEWAY])
    quantiles = sampling.quantiles(values, shares.round(3)).reshape(3, -1).T.tolist()
    cuts, least = {_roundest(*near) for near in quantiles}, values.min()
    if least in cuts and least < values.max():  # a column of zeros with a few ones
        following = float(values[values > least].min())
        cuts.add(_roundest(following - (following - least) / 10, following, following))
    return sorted(cut for cut in cuts if cut > least)


def _roundest(low: float, middle: float, high: float) -> float:
    """Round `middle` to the fewest digits that keep it between the other two."""
    if low <= 0 <= high:
        return 0.0
    contexts = (
        Context(digits, way) for digits in range(1, 18) for way in (ROUND_HALF_UP, ROUND_DOWN, ROUND_UP)
    )
    rounded = (float(context.create_decimal(repr(middle))) for context in contexts)
    return next(each for each in rounded if low <= each <= high)
