"""The population stability index (PSI), which tells whether scores are distributed as they were."""

import math
from bisect import bisect

import numpy as np

from informe.arrays import Floats, Ints, Mass, Masses
from informe.metrics.bounds import SIGNIFICANT
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import TAIL, Estimate, Z
from informe.metrics.tally import Tally
from informe.metrics.thresholds import threshold_of
from informe.records import Record

BINS = 10
_LEAST_EXPECTED = 5  # cases in a cell of a χ² test (Cochran, 1954)


class ScoreDistribution(Record):
    """The cases in each bin, lowest first: between `edges`, or at each of `values` and then at any other."""

    counts: tuple[Mass, ...]
    edges: tuple[float, ...] = ()  # a score at an edge is in the bin above it
    values: tuple[float, ...] = ()


class Stability(Record):
    """A PSI, with the values that chance alone would give it."""

    psi: Estimate
    typical: float  # the mean that chance alone gives at these sizes
    by_chance: float  # what chance alone passes one time in twenty


def score_distribution(tally: Tally) -> ScoreDistribution:
    """Bin a tally's cases by deciles, or by value if there are ten values or fewer."""
    if tally.last_cut <= BINS:
        return _in_bins_of(tally, ScoreDistribution((), values=tuple(tally.scores[::-1].tolist())))
    return distribution_at(tally, decile_cuts(tally))


def decile_cuts(tally: Tally) -> Ints:
    """Return the inner cuts that split a tally's cases most nearly into tenths."""
    tenths, cases = np.arange(1, BINS) / BINS + tally.rounding, tally.positives + tally.negatives
    every = range(tally.last_cut + 1)
    cuts = [bisect(every, each, key=lambda k: (tally.tp[k] + tally.fp[k]) / cases) - 1 for each in tenths]
    return np.unique(np.clip(cuts, 1, tally.last_cut - 1))


def distribution_at(tally: Tally, cuts: Ints) -> ScoreDistribution:
    """Bin a tally's cases between these inner cuts."""
    edges = tuple(threshold_of(tally, cut) or 0.0 for cut in sorted(cuts.tolist(), reverse=True))
    return _in_bins_of(tally, ScoreDistribution((), edges=edges))


def _in_bins_of(tally: Tally, bins: ScoreDistribution) -> ScoreDistribution:
    """Count a tally's cases in the bins of another distribution."""

    def at_least(score: float) -> Mass:
        return tally.confusion(tally.cut_at(score)).flagged

    if bins.values:
        counts = [at_least(value) - at_least(np.nextafter(value, np.inf)) for value in bins.values]
        return ScoreDistribution((*counts, at_least(-np.inf) - sum(counts)), values=bins.values)
    above = [at_least(edge) for edge in (-np.inf, *bins.edges, np.inf)]
    return ScoreDistribution(tuple((-np.diff(above)).tolist()), edges=bins.edges)


def binned_crosstab(tally: Tally, bins: ScoreDistribution) -> Crosstab:
    """Tabulate a tally's positives and negatives in these bins, from the highest scores down."""
    bars = [*bins.edges, *bins.values, *np.nextafter(bins.values, np.inf)]
    return tally.crosstab(np.unique([0, *map(tally.cut_at, bars), tally.last_cut]))


def effective_bin_counts(tally: Tally, bins: ScoreDistribution) -> Floats:
    """Return the effective counts of a tally's cases in these bins."""
    return np.array(_in_bins_of(tally, bins).counts, dtype=np.float64) / (
        unit_of_shares(binned_crosstab(tally, bins)) or 1.0
    )


def unit_of_shares(table: Crosstab, level: float = SIGNIFICANT) -> float | None:
    """Return the mass worth one independent case in a χ² of the columns' shares; None with no design.

    It gives the critical value of Rao and Scott's (1984) second-order correction, at this `level`.
    """
    if table.products is None:
        return None
    from scipy.special import chdtri  # slow to import

    masses = table.masses.sum(axis=0)
    kish = float(masses.sum() / table.effective_size(masses > 0))
    occupied = np.flatnonzero(masses)
    residuals = np.eye(len(masses))[occupied] - (masses / masses.sum())[occupied, None]
    influence = np.tile(residuals / np.sqrt(masses[occupied, None]), len(table.masses))
    effects = influence @ (table.products @ influence.T)
    total, freedom = float(np.trace(effects)), len(occupied) - 1
    if not freedom or total < 1e-9 * kish:
        return kish
    satterthwaite = total**2 / float(np.sum(effects**2))  # degrees of freedom
    return float(total / satterthwaite * chdtri(satterthwaite, level) / chdtri(freedom, level))


def effective_counts(table: Crosstab, level: float = SIGNIFICANT) -> Floats:
    """Return the effective count of each column, for the PSI."""
    return np.asarray(table.masses.sum(axis=0) / (unit_of_shares(table, level) or 1))


def p_of_psi(psi: float, typical: float, bins: int) -> float:
    """Return the p-value of a PSI, given the `typical` value of `stability` and the occupied bins."""
    from scipy.special import chdtrc  # slow to import

    return float(chdtrc(bins - 1, psi / typical * (bins - 1))) if typical and bins > 1 else 1.0


def p_of_same_shares(reference: Floats, now: Floats) -> float:
    """Return the p-value of Pearson's χ² test that two sets of effective counts have the same shares.

    With rare bins it holds far into the tail, where the PSI's own χ² does not. The rarest bins are pooled
    until the smaller sample expects `_LEAST_EXPECTED` cases in each.
    """
    from scipy.special import chdtrc  # slow to import

    counts = np.array([reference, now])
    sizes = counts.sum(axis=1)
    counts = counts[:, np.argsort(counts.sum(axis=0).round(6), kind="stable")]
    expected = (counts.sum(axis=0) * sizes.min() / sizes.sum()).round(6)
    rare = int(np.count_nonzero(expected < _LEAST_EXPECTED))
    if rare and expected[:rare].sum() < _LEAST_EXPECTED:
        rare += 1
    counts = np.add.reduceat(counts, [0, *range(max(rare, 1), len(expected))], axis=1)
    if counts.shape[1] < 2:
        return 1.0
    fitted = np.outer(sizes, counts.sum(axis=0)) / sizes.sum()
    return float(chdtrc(counts.shape[1] - 1, np.sum((counts - fitted) ** 2 / fitted)))


def stability(reference: Masses, now: Masses) -> Stability:
    """Estimate PSI = Σ (a − b) · ln(a / b) over the bins' shares a and b, from their effective counts.

    With n and m cases, PSI / (1/n + 1/m) is near a χ² with one degree of freedom fewer than the
    bins, whose non-centrality is the true PSI on the same scale. The
    interval inverts that distribution, so it reaches down to 0 when chance could explain the value.
    """
    from scipy.special import chdtri, chndtr, chndtrinc  # slow to import

    counts = np.array([reference, now], dtype=np.float64)[:, reference + now > 0]
    scale, freedom = float(np.sum(1 / counts.sum(axis=1))), counts.shape[1] - 1
    if not freedom:
        return Stability(Estimate(0.0), 0.0, 0.0)
    if not counts.all():
        counts += 0.5
    a, b = counts / counts.sum(axis=1, keepdims=True)
    psi = float(np.sum((a - b) * np.log(a / b)))

    def bound(tail: float) -> float:
        if (statistic := psi / scale) > 1e5:  # where the distribution is normal, and slow to invert
            return psi + float(np.sign(0.5 - tail)) * 2 * Z * scale * math.sqrt(statistic)
        return (
            scale * float(chndtrinc(statistic, freedom, tail))
            if chndtr(statistic, freedom, 0) > tail
            else 0.0
        )

    # Shares that agree better than chance would have them do not prove that nothing moved.
    high = max(bound(TAIL), psi, scale * Z**2)
    interval = Estimate(psi, min(psi, bound(1 - TAIL)), high)
    return Stability(interval, scale * freedom, scale * float(chdtri(freedom, SIGNIFICANT)))
