"""The pooling of groups, periods and grades that have too few cases to be described on their own.

A slice is *small* if it has fewer cases than the floor (`min_cell`), or fewer subjects where there are any.
Small slices are pooled. A pool that is still small joins another slice, its *host*, since otherwise it would
be the difference between the total and the slices that are shown.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from informe.arrays import Floats, Ints
from informe.cases import Grouping
from informe.metrics.sampling import Sampling
from informe.metrics.stability import ScoreDistribution
from informe.records import Record

# Names are part of the results and of their id, so they are fixed here and not worded by a template.
OTHERS = "(otros)"
AND_OTHERS = " y otros"

_NO_SLICE = -1  # the code of a row with no date


class SliceSizes(Record, eq=False):
    """The size of each slice, as the floor counts it: in cases, or else in subjects. Weights play no part."""

    sizes: Ints  # by code, so the last is that of the rows in no slice
    subjects: Sequence[Ints] | None = None  # the distinct ones of each slice

    @classmethod
    def of(cls, grouping: Grouping, sampling: Sampling) -> "SliceSizes":
        """Count the cases or the subjects in each slice of a grouping."""
        count = len(grouping.names) + 1
        codes = grouping.codes.astype(np.int64) % count
        if sampling.subjects is None:
            return cls(np.bincount(codes, sampling.counts, count).astype(np.int64))
        width = int(sampling.subjects.max(initial=0)) + 1
        pairs = np.sort(codes * width + sampling.subjects)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        sizes = np.bincount(pairs // width, minlength=count)
        return cls(sizes, np.split(pairs % width, np.cumsum(sizes)[:-1]))

    def together(self, members: Sequence[int]) -> int:
        """Return the size of these slices as one. A subject that is in several of them counts once."""
        if self.subjects is None or len(members) < 2:
            return int(self.sizes[list(members)].sum())
        return len(np.unique(np.concatenate([self.subjects[k] for k in members])))

    @property
    def occupied(self) -> list[int]:
        """The codes of the slices that have cases."""
        return np.flatnonzero(self.sizes[:-1]).tolist()


class Pool(Record):
    """The slices that are shown as one. Most pools are one slice that meets the floor."""

    title: str  # its name, before it hosts any other slice
    members: tuple[int, ...]
    guests: tuple[int, ...] = ()  # the small slices that have joined it

    @property
    def name(self) -> str:
        """The name under which it is stored and shown."""
        return self.title + AND_OTHERS if self.guests else self.title

    @property
    def codes(self) -> tuple[int, ...]:
        """The codes of all its slices."""
        return self.members + self.guests


class Pooling(Record, eq=False):
    """The slices of a column as they may be shown."""

    exact: Grouping
    pools: tuple[Pool, ...]
    small: frozenset[str]  # the names of the slices under the floor
    reference: int | None = None  # the position of the pool that holds the reference group

    @property
    def pooled_names(self) -> frozenset[str]:
        """The names of the pools that are not just one slice."""
        return frozenset(pool.name for pool in self.pools if len(pool.codes) > 1)

    @property
    def grouping(self) -> Grouping:
        """The rows divided by pool."""
        places = np.full(len(self.exact.names) + 1, _NO_SLICE, dtype=np.int64)
        for place, pool in enumerate(self.pools):
            places[list(pool.codes)] = place
        names = tuple(pool.name for pool in self.pools)
        return Grouping(self.exact.column, names, places[self.exact.codes], self.reference)


def size_of(sampling: Sampling) -> int:
    """Return the size that the floor is set against: the cases, or the subjects if there are any."""
    return (
        sampling.cases()
        if sampling.subjects is None
        else int(np.count_nonzero(np.bincount(sampling.subjects)))
    )


def pool_groups(grouping: Grouping, sampling: Sampling, floor: int) -> Pooling:
    """Pool the small groups. If the pool is still small, it joins the smallest other group."""
    sizes = SliceSizes.of(grouping, sampling)
    small = tuple(k for k in sizes.occupied if sizes.sizes[k] < floor)
    pools = [Pool(grouping.names[k], (k,)) for k in sizes.occupied if sizes.sizes[k] >= floor]
    if small and pools and sizes.together(small) < floor:
        _join(small, pools, range(len(pools)), sizes)
    elif small:
        pools.append(Pool(OTHERS, small))
    pools = _with_distinct_names(pools)
    reference = grouping.reference(sampling)
    place = next(place for place, pool in enumerate(pools) if reference in pool.codes)
    return Pooling(grouping, tuple(pools), frozenset(grouping.names[k] for k in small), place)


def pool_neighbours(
    grouping: Grouping, sampling: Sampling, floor: int, order: Sequence[int] | None = None
) -> Pooling:
    """Join each small period or grade to a neighbour, in the `order` of their codes if one is given.

    Small neighbours that reach the floor together are named by their ends, as in `2026-01/2026-03`. Any left
    over join the smaller neighbour. A few rows with no date join the smallest period. If all the dated rows
    together are too few, no period is shown.
    """
    sizes, names = SliceSizes.of(grouping, sampling), grouping.names
    order = sizes.occupied if order is None else order
    pools: list[Pool] = []
    left_over: list[tuple[int, tuple[int, ...]]] = []  # each with the position of the pool that follows
    for is_small, codes in groupby(order, lambda k: sizes.sizes[k] < floor):
        run: tuple[int, ...] = ()
        for k in codes:
            run += (k,)
            if not is_small or sizes.together(run) >= floor:
                pools.append(Pool(f"{names[run[0]]}/{names[k]}" if is_small else names[k], run))
                run = ()
        if run:
            left_over.append((len(pools), run))
    if pools:
        for after, run in left_over:
            _join(run, pools, range(max(after - 1, 0), min(after + 1, len(pools))), sizes)
        if 0 < sizes.sizes[_NO_SLICE] < floor:
            _join((_NO_SLICE,), pools, range(len(pools)), sizes)
    small = frozenset(names[k] for k in order if sizes.sizes[k] < floor)
    return Pooling(grouping, tuple(_with_distinct_names(pools)), small)


def pool_bins(
    bins: ScoreDistribution, scores: Floats, sampling: Sampling, floor: int
) -> ScoreDistribution | None:
    """Pool the bins of a distribution that hold too few of these scores, or return None if none does.

    A range joins a neighbour. A single value joins the last bin, which is that of any other value.
    """
    last = len(bins.counts) - 1
    if bins.values:
        codes = np.where(np.isin(scores, bins.values), np.searchsorted(bins.values, scores), last)
    else:
        codes = np.searchsorted(bins.edges, scores, side="right")
    grouping = Grouping("", tuple(map(str, range(last + 1))), codes)
    pooling = (pool_groups if bins.values else pool_neighbours)(grouping, sampling, floor)
    if not pooling.small:
        return None
    pools = [pool.codes for pool in pooling.pools if len(pool.codes) > 1]
    if bins.values:
        kept = [k for k in range(last) if not any(k in pool for pool in pools)]
        other = sum(count for k, count in enumerate(bins.counts) if k not in kept)
        return ScoreDistribution(
            (*(bins.counts[k] for k in kept), other), values=tuple(bins.values[k] for k in kept)
        )
    kept = [k for k in range(last) if pools and not any(min(pool) <= k < max(pool) for pool in pools)]
    counts = np.add.reduceat(bins.counts, [0, *(k + 1 for k in kept)])
    return ScoreDistribution(tuple(counts.tolist()), edges=tuple(bins.edges[k] for k in kept))


def _join(guests: tuple[int, ...], pools: list[Pool], candidates: range, sizes: SliceSizes) -> None:
    """Add small slices to the smallest of the pools at the `candidates` positions."""
    host = min(candidates, key=lambda place: sizes.together(pools[place].codes))
    pools[host] = replace(pools[host], guests=pools[host].guests + guests)


def _with_distinct_names(pools: Sequence[Pool]) -> list[Pool]:
    """Add an asterisk to the title of a pool whose name the data already use for another slice."""
    taken = {pool.name for pool in pools if len(pool.codes) == 1}
    distinct = []
    for pool in pools:
        renamed = pool
        while len(pool.codes) > 1 and renamed.name in taken:
            renamed = replace(renamed, title=renamed.title + "*")
        distinct.append(renamed)
    return distinct
