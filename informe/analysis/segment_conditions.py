"""The conditions that may describe a segment, and sums over the rows that meet each one."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from informe.analysis.feature_bins import common_levels
from informe.arrays import Flags, Floats, Ints
from informe.cases import Feature, LabelFeature, NumberFeature
from informe.metrics.round_cuts import round_cuts
from informe.metrics.sampling import Sampling
from informe.pooling import size_of
from informe.records import Record
from informe.results.segments import Condition

_MOST_LEVELS = 40  # of a label: the commonest
_PARTS = 20  # of a number, between round cuts


class _BinnedInput(Record, eq=False):
    """One input in bins. Each of its conditions takes a run of them."""

    bins: Ints  # of each row
    size: int
    runs: Ints  # a line for each condition: its first bin, and the one past its last
    is_band: Flags
    describe: Callable[[int, int], Condition]


class ConditionTable(Record, eq=False):
    """Every condition on every input, for some rows."""

    inputs: Ints  # the position of each condition's input
    is_band: Flags  # it has two bounds
    _binned: Sequence[_BinnedInput]
    _offsets: Ints  # of each input's bins among those of all
    _runs: Ints  # among the bins of all the inputs
    _row_bins: Any  # a sparse matrix of ones

    @classmethod
    def of(cls, features: Sequence[Feature], sampling: Sampling, floor: int) -> Self:
        """List each level of a label, each range of a number between round cuts, and each missing value."""
        from scipy import sparse  # slow to import

        least = floor * sampling.cases() // size_of(sampling)
        binned = [
            _ranges(each, sampling.counts, least)
            if isinstance(each, NumberFeature)
            else _levels(each, sampling, floor)
            for each in features
        ]
        offsets = np.cumsum([0, *(each.size for each in binned)])
        inputs = np.repeat(np.arange(len(binned)), [len(each.runs) for each in binned])
        cells = (
            np.array([each.bins for each in binned], dtype=np.int32).T + offsets[:-1].astype(np.int32)
        ).ravel()
        starts = np.arange(0, len(cells) + 1, len(binned), dtype=np.int32)
        return cls(
            inputs,
            np.concatenate([each.is_band for each in binned]),
            binned,
            offsets,
            np.concatenate([each.runs for each in binned]) + offsets[inputs, None],
            sparse.csr_array((np.ones(len(cells)), cells, starts), shape=(sampling.size, offsets[-1])),
        )

    def condition(self, k: int) -> Condition:
        """Return the kth condition."""
        start, stop = (self._runs[k] - self._offsets[self.inputs[k]]).tolist()
        return self._binned[int(self.inputs[k])].describe(start, stop)

    def sums(self, rows: Ints, terms: Floats) -> Floats:
        """Add up each column of `terms`, which has a line for each of these rows, under each condition."""
        running = np.vstack([np.zeros(terms.shape[1]), self._row_bins[rows].T @ terms]).cumsum(axis=0)
        return np.asarray(running[self._runs[:, 1]] - running[self._runs[:, 0]])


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


def _levels(feature: LabelFeature, sampling: Sampling, floor: int) -> _BinnedInput:
    blank = len(feature.levels) - 1

    def describe(code: int, _: int) -> Condition:
        if code == blank:
            return Condition(column=feature.name, is_missing=True)
        return Condition(column=feature.name, values=(feature.levels[code],))

    codes = [*common_levels(feature, sampling, floor)[:_MOST_LEVELS], blank]
    runs = np.array([(code, code + 1) for code in codes])
    return _BinnedInput(feature.codes, blank + 1, runs, np.zeros(len(runs), dtype=np.bool_), describe)


def _ranges(feature: NumberFeature, counts: Ints | None, least: int) -> _BinnedInput:
    cuts = round_cuts(feature.values, counts, _PARTS, least)
    bounds, missing = [None, *cuts, None], len(cuts) + 1  # the last bin is of the missing values

    def describe(start: int, stop: int) -> Condition:
        if start == missing:
            return Condition(column=feature.name, is_missing=True)
        return Condition(column=feature.name, low=bounds[start], high=bounds[stop])

    ranges = np.column_stack(np.triu_indices(missing + 1, 1))
    runs = np.vstack([ranges[ranges[:, 1] - ranges[:, 0] < missing], (missing, missing + 1)])
    bins = np.where(feature.missing, missing, np.searchsorted(cuts, feature.values, side="right"))
    return _BinnedInput(bins, missing + 1, runs, (runs[:, 0] > 0) & (runs[:, 1] < missing), describe)
