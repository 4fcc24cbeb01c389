"""An input's cases, counted in a few bins and stored within the floor on small cells."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from informe.arrays import Floats, Ints
from informe.cases import Feature, Grouping, LabelFeature, NumberFeature
from informe.metrics.crosstab import Crosstab
from informe.metrics.round_cuts import round_cuts
from informe.metrics.sampling import Sampling
from informe.metrics.stability import BINS, effective_counts
from informe.metrics.thresholds import roundest
from informe.pooling import SliceSizes, size_of
from informe.reading.values.labels import label_key
from informe.records import Record
from informe.results.features import MISSING, REST, Bins, Distribution

MOST_BINNED_LEVELS = 20  # that get a bin of their own
_LEAST_REACH = 5  # cases on each side of a cut, even with a lower floor: a later audit may have a higher one
_FAR_TAIL = 1e-4  # the level at which a test is decided, once it is corrected for many inputs
_DECIMALS = 6  # of a stored share


class Binned(Record, eq=False):
    """The bin of each row of an input."""

    bins: Bins
    codes: Ints
    sampling: Sampling

    @classmethod
    def of(cls, feature: Feature, sampling: Sampling, bins: Bins) -> "Binned":
        """Place an input in bins that may have been made for other cases, and for another type of values."""
        if isinstance(feature, LabelFeature):
            return cls(bins, _places_of_labels(feature.levels, bins)[feature.codes], sampling)
        if not bins.is_numeric:
            return cls.of(as_labels(feature), sampling, bins)
        codes = np.zeros(sampling.size, dtype=np.int8)
        for edge in bins.edges:  # several times faster than a binary search
            codes += feature.values >= edge
        codes[feature.missing] = bins.count + MISSING
        return cls(bins, codes.astype(np.int64), sampling)

    @cached_property
    def sizes(self) -> SliceSizes:
        """The size of each bin, as the floor counts it."""
        return _sizes(self.codes, self.bins.count, self.sampling)

    @cached_property
    def counts(self) -> Floats:
        """The effective cases in each bin."""
        if not self.sampling.has_design:
            return self.sizes.sizes[:-1].astype(np.float64)
        masses = self.sampling.totals(self.codes, self.bins.count)
        products = self.sampling.products(self.codes, self.bins.count)
        return effective_counts(Crosstab(masses[None], products), _FAR_TAIL)

    def distribution(self, floor: int) -> Distribution:
        """Return the distribution as it may be stored."""
        total = float(self.counts.sum())
        shares, sizes = _masked((self.counts / total).tolist(), self.sizes.together, floor)
        return Distribution(
            bins=self.bins,
            shares=shares,
            sizes=sizes,
            effective_size=round(total, 3),
            size=size_of(self.sampling),
            has_subjects=self.sampling.subjects is not None,
            floor=floor,
        )


def in_own_bins(feature: Feature, sampling: Sampling, floor: int) -> Binned:
    """Bin numbers near their deciles, and labels by the commonest levels that meet the floor."""
    if isinstance(feature, LabelFeature):
        levels = tuple(
            feature.levels[k] for k in common_levels(feature, sampling, floor)[:MOST_BINNED_LEVELS]
        )
        return Binned.of(feature, sampling, Bins(levels=levels))
    cases_each = sampling.cases() / size_of(sampling)  # of a subject
    edges = round_cuts(
        feature.values, sampling.counts, BINS, math.ceil(max(floor, _LEAST_REACH) * cases_each)
    )
    while edges:
        binned = Binned.of(feature, sampling, Bins(is_numeric=True, edges=edges))
        small = np.flatnonzero(binned.sizes.sizes[: len(edges) + 1] < floor)
        if not len(small):
            return binned
        dropped = min(int(small[0]), len(edges) - 1)
        edges = edges[:dropped] + edges[dropped + 1 :]
    return Binned.of(
        feature, sampling, Bins(is_numeric=True, edges=_around_constant(feature, sampling, floor))
    )


def common_levels(feature: LabelFeature, sampling: Sampling, floor: int) -> list[int]:
    """Return the codes of the levels that meet the floor, the commonest first. The blank is not one."""
    sizes = _sizes(feature.codes, len(feature.levels), sampling).sizes[: len(feature.levels) - 1]
    codes: list[int] = np.flatnonzero(sizes >= floor).tolist()
    return sorted(codes, key=lambda k: (-sizes[k], label_key(feature.levels[k])))


def as_labels(feature: NumberFeature) -> LabelFeature:
    """Write each number of an input as a label."""
    values, codes = np.unique(feature.values, return_inverse=True)  # NaN is last, and only once
    return LabelFeature(feature.name, (*(f"{x:.15g}" for x in values[~np.isnan(values)]), ""), codes)


def within_floor(stored: Distribution, floor: int) -> Distribution:
    """Raise the floor of a stored distribution. Small levels lose their names, and ranges are joined."""
    if stored.floor >= floor:
        return stored
    bins, own = stored.bins, stored.sizes[:REST]

    def size_of_all(sizes: Sequence[int]) -> int:
        return max(sizes, default=0) if stored.has_subjects else sum(sizes)  # a subject may be in several

    if bins.is_numeric:
        kept, start = [], 0
        for k in range(len(bins.edges)):
            if min(size_of_all(own[start : k + 1]), size_of_all(own[k + 1 :])) >= floor:
                kept.append(k)
                start = k + 1
        bins = Bins(is_numeric=True, edges=tuple(bins.edges[k] for k in kept))
        places = np.searchsorted(kept, range(len(own))).tolist()
    else:
        kept = [k for k, size in enumerate(own) if size >= floor]
        bins = Bins(levels=tuple(bins.levels[k] for k in kept))
        places = [kept.index(k) if k in kept else len(kept) for k in range(len(own))]
    places += [bins.count + REST, bins.count + MISSING]

    def together(members: Sequence[int]) -> int:
        return size_of_all(
            [size for size, place in zip(stored.sizes, places, strict=True) if place in members]
        )

    joined = np.bincount(places, [share or 0.0 for share in stored.shares], bins.count)
    shares, sizes = _masked(joined.tolist(), together, floor)
    return stored.model_copy(update={"bins": bins, "shares": shares, "sizes": sizes, "floor": floor})


def _masked(
    shares: Sequence[float], together: Callable[[Sequence[int]], int], floor: int
) -> tuple[tuple[float | None, ...], tuple[int, ...]]:
    """Return the shares and sizes of the bins that meet the floor. `together` sizes a set of bins."""
    sizes = [together([k]) for k in range(len(shares))]
    small = [k for k, size in enumerate(sizes) if size < floor]
    shown = {k: share for k, share in enumerate(shares) if k not in small}
    if shown and together(small) < floor:  # or the other bins would give them back
        host = max(shown, key=lambda k: round(shown[k], _DECIMALS))
        shown[host] += 1 - sum(shown.values())
        sizes[host] = together([host, *small])
    return (
        tuple(round(shown[k], _DECIMALS) if k in shown else None for k in range(len(shares))),
        tuple(size if k in shown else 0 for k, size in enumerate(sizes)),
    )


def _sizes(codes: Ints, count: int, sampling: Sampling) -> SliceSizes:
    if sampling.subjects is None:  # `SliceSizes.of` would copy the codes
        return SliceSizes(np.bincount(codes, sampling.counts, count + 1).astype(np.int64))
    return SliceSizes.of(Grouping("", ("",) * count, codes), sampling)


def _around_constant(feature: NumberFeature, sampling: Sampling, floor: int) -> tuple[float, ...]:
    """Return two edges around a value that most cases share, so that an audit sees if it stops being so."""
    known = ~feature.missing
    if not known.any():
        return ()
    value = float(sampling.take(known).quantiles(feature.values[known], np.array([0.5]))[0])
    holders, past = sampling.take(feature.values == value), value + max(abs(value), 1) / 100
    if size_of(holders) < max(floor, _LEAST_REACH) or 2 * holders.cases() <= sampling.cases(known):
        return ()
    return (value, roundest(value, past)) if math.isfinite(past) else (value,)


def _places_of_labels(levels: Sequence[str], bins: Bins) -> Ints:
    """Return the bin of each level. The last level is the blank."""
    rest = bins.count + REST
    if bins.is_numeric:
        numbers = np.array([_number(level) for level in levels[:-1]])
        places = np.where(np.isfinite(numbers), np.searchsorted(bins.edges, numbers, "right"), rest).tolist()
    else:
        by_key = {label_key(level): k for k, level in enumerate(bins.levels)}
        places = [by_key.get(label_key(level), rest) for level in levels[:-1]]
    return np.array([*places, bins.count + MISSING], dtype=np.int64)


def _number(label: str) -> float:
    """Read a label as a number, or return NaN."""
    try:
        return float(label.replace(",", "."))
    except ValueError:
        return math.nan
