"""The rule by case: a short table of thresholds, which only fall or only rise with the amount.

Flagging a case saves risk · miss − (1 − risk) · alarm (Elkan, 2001). The table is the one that saves most
by that measure, rather than by the losses that were seen, which a few large amounts would decide.
The cases are first added up by level of amount and of score, so that no fit has to read the rows again.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Self

import numpy as np

from informe.arrays import Floats, Ints, Masses, edges_reached
from informe.cases import BinaryCases
from informe.decision.costs import class_weights
from informe.decision.policy import Limits, Policy
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics.tally import Stakes, Tally, tally
from informe.metrics.thresholds import Cutoffs, roundest, threshold_of
from informe.records import Record

MOST_LINES = 8
NEGLIGIBLE = 0.01  # of what errors cost: a shorter table is preferred if it adds no more than this
_BLENDS = (0.0, 0.05, 0.1, 0.2, 0.4)  # weights of the losses seen, beside the expected ones
_HALVINGS = 12  # of the range in which a limit's price is sought
CLEAR_LINK = 2.5  # standard errors that the amount's own effect on the odds must reach to be used
# The shares of the cases at which levels end. They crowd at the extremes, where rare classes are decided.
_SCORE_SHARES = 1 / (1 + np.exp(-np.linspace(-10, 10, 320)))
_AMOUNT_SHARES = 1 / (1 + np.exp(-np.linspace(-7, 7, 24)))


class GridSums(Record, eq=False):
    """Totals of the cases, in tables with a row for each level of amount and a column for each of score."""

    positives: Masses
    negatives: Masses
    positive_stakes: Floats  # what missing those positives would add
    negative_stakes: Floats
    misses: Floats  # for each level of amount, what missing all its cases would add were they positive
    alarms: Floats

    def without(self, part: "GridSums") -> Self:
        """Return these totals less those of some of the cases."""
        return replace(self, **{name: sums - getattr(part, name) for name, sums in vars(self).items()})

    def tally(self, cuts: Ints, like: Tally) -> Tally:
        """Tally the flagged and the rest, where each level of amount flags so many levels of score."""
        flagged = np.arange(self.positives.shape[1]) < cuts[:, None]

        def running(sums: Masses) -> Masses:
            return np.array([0, sums[flagged].sum(), sums[flagged].sum() + sums[~flagged].sum()])

        stakes = Stakes(running(self.positive_stakes) + 0.0, running(self.negative_stakes) + 0.0)
        tp, fp = running(self.positives), running(self.negatives)
        return Tally(np.array([1.0, 0.0]), tp, fp, stakes, like.units, like.rounding)


class AmountGrid(Record, eq=False):
    """Levels of amount and of score. They are set by ranks, not classes, so all folds may share them."""

    candidate: Candidate
    cuts: Ints  # of the candidate's tally, from the first to the last: the levels of score lie between
    starts: Floats  # round amounts, ascending, at which each level but the first starts

    @classmethod
    def of(cls, cases: BinaryCases, candidate: Candidate) -> Self:
        """Set the levels for a candidate's scores and the cases' amounts."""
        assert cases.amounts is not None
        values, masses = cases.amounts, cases.sampling.masses
        if masses is None:
            rising, counts = np.unique(values, return_counts=True)
            values, masses = rising[::-1], counts[::-1]
        amounts = tally(values, np.zeros(len(values), dtype=np.bool_), masses)
        marks = amounts.scores[_cuts_at_shares(amounts, _AMOUNT_SHARES)[1:] - 1]
        marks = np.unique(np.append(marks, amounts.scores[0])).tolist()
        starts = [roundest(below, above) for below, above in pairwise(marks)]
        return cls(candidate, _cuts_at_shares(candidate.tally, _SCORE_SHARES), np.array(starts))

    def threshold(self, levels: int) -> float:
        """Return the threshold that flags so many levels of score."""
        if levels == len(self.cuts) - 1:
            return -np.inf
        threshold = threshold_of(self.candidate.tally, int(self.cuts[levels]))
        return np.inf if threshold is None else threshold

    def sums(self, cases: BinaryCases) -> GridSums:
        """Add up these cases in each cell of the grid."""
        assert cases.amounts is not None
        assert cases.exposure is not None
        scores = cases.models[self.candidate.model].scores
        floors = self.candidate.tally.scores[self.cuts[1:-1] - 1]
        by_score = len(floors) - edges_reached(-scores if self.candidate.inverted else scores, floors[::-1])
        by_amount = edges_reached(cases.amounts, self.starts)
        shape = (len(self.starts) + 1, len(floors) + 1, 2)
        cells, size = (by_amount * shape[1] + by_score) * 2 + cases.positive, math.prod(shape)
        sampling, misses, alarms = cases.sampling, cases.exposure.miss, cases.exposure.alarm
        masses = sampling.totals(cells, size).reshape(shape)
        stakes = sampling.sums(np.where(cases.positive, misses, alarms), cells, size).reshape(shape)
        return GridSums(
            positives=masses[..., 1],
            negatives=masses[..., 0],
            positive_stakes=stakes[..., 1],
            negative_stakes=stakes[..., 0],
            misses=sampling.sums(misses, by_amount, shape[0]),
            alarms=sampling.sums(alarms, by_amount, shape[0]),
        )


def _cuts_at_shares(values: Tally, shares: Floats) -> Ints:
    """Return the cuts that flag those shares, and both ends. A value that spans several is a level."""
    if values.last_cut <= len(shares):
        return np.arange(values.last_cut + 1)
    flagged = values.tp + values.fp
    cuts = np.searchsorted(flagged, shares * flagged[-1])
    repeated = cuts[1:][cuts[1:] == cuts[:-1]]
    return np.unique(np.concatenate(([0], cuts, repeated - 1, [values.last_cut])))


def risks(positives: Floats, negatives: Floats, unit: float) -> Floats:
    """Estimate the probability of a positive in each cell of the grid, from the masses of each class.

    Scores go from high to low. `unit` is what an effective case weighs.
    """
    log_odds = _isotonic_log_odds(positives.sum(axis=0), negatives.sum(axis=0), unit)
    return _logistic(_adjust_for_amount(log_odds, positives, positives + negatives, unit))


def _isotonic_log_odds(positives: Floats, negatives: Floats, unit: float) -> Floats:
    """Fit each level's log odds by centred isotonic regression (Oron and Flournoy, 2017).

    One more case of each class is spread over the levels, so that no score is taken for a certainty: a large
    enough amount is worth flagging even where no positive was seen.
    """
    masses = positives + negatives
    prior = unit * masses / masses.sum()
    ranks = _logit_ranks(masses)
    blocks: list[list[float]] = []  # positives, negatives, and the sum of their ranks
    levels = np.column_stack((positives + prior, negatives + prior, ranks * (masses + 2 * prior)))
    for block in levels[masses > 0].tolist():
        while blocks and blocks[-1][0] * block[1] <= block[0] * blocks[-1][1] * (1 + 1e-9):
            block = [own + other for own, other in zip(block, blocks.pop(), strict=True)]
        blocks.append(block)
    pooled_positives, pooled_negatives, rank_sums = np.array(blocks).T
    centres = rank_sums / (pooled_positives + pooled_negatives)
    return np.asarray(np.interp(ranks, centres, np.log(pooled_positives / pooled_negatives)))


def _adjust_for_amount(log_odds: Floats, positives: Floats, masses: Floats, unit: float) -> Floats:
    """Refit the log odds by a logistic regression with the amount's rank, if that clearly adds to them."""
    plain = np.broadcast_to(log_odds, masses.shape)
    ranks = np.broadcast_to(_logit_ranks(masses.sum(axis=1))[:, None], masses.shape)
    terms = np.stack((np.ones(masses.shape), plain, ranks)).reshape(3, -1)
    seen, size = positives.ravel() / unit, masses.ravel() / unit
    changes = np.zeros(3)
    for step in range(6):  # Newton's, with a standard normal prior that keeps the changes finite
        chance = _logistic(plain.ravel() + changes @ terms)
        information = (terms * (size * chance * (1 - chance))) @ terms.T + np.eye(3)
        covariance = np.linalg.inv(information)
        move = covariance @ (terms @ (seen - size * chance) - changes)
        if step == 0 and move[2] ** 2 < CLEAR_LINK**2 * covariance[2, 2]:
            return plain
        changes += move / max(1.0, float(np.abs(move).max()))
    return np.asarray(plain + (changes @ terms).reshape(masses.shape))


def _logit_ranks(masses: Floats) -> Floats:
    """Return the rank of the middle of each level, as log odds, which spreads out the extremes."""
    shares = np.clip((np.cumsum(masses) - masses / 2) / masses.sum(), 1e-9, 1 - 1e-9)
    return np.asarray(np.log(shares / (1 - shares)))


def _logistic(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


class TableFitter:
    """The search for a candidate's cheapest table of thresholds by amount."""

    def __init__(self, cases: BinaryCases, candidate: Candidate, policy: Policy) -> None:
        self._candidate, self._policy = candidate, policy
        self._grid = AmountGrid.of(cases, candidate)
        self._sums = self._grid.sums(cases)

    def fit(self, threshold: BinaryRule, left_out: BinaryCases | None = None) -> BinaryRule:
        """Fit the table on all the cases but those left out, or return `threshold` if no table beats it.

        A threshold can look cheaper than a better table just by catching one large loss. So the losses seen
        get the least weight at which the table beats it on these cases too.
        """
        sums = self._sums if left_out is None else self._sums.without(self._grid.sums(left_out))
        whole, policy = self._candidate.tally, self._policy
        weights = class_weights(whole, policy.costs.prevalence)
        expected, seen = _CellCosts.expected(sums, weights, whole.units[0]), _CellCosts.seen(sums, weights)
        for weight in _BLENDS:
            table = self._rule(
                _within_limits(expected.blended(seen, weight), sums, whole, policy.limits), sums
            )
            if table.is_one_threshold or not policy.allows(table):
                break
            if policy.beats(table, threshold):
                return table
        return threshold

    def _rule(self, cuts: Ints, sums: GridSums) -> BinaryRule:
        """Make the rule of a table, joining the levels of amount that share a cut."""
        firsts = np.flatnonzero(np.diff(cuts, prepend=-1))
        stated = Cutoffs(
            thresholds=tuple(self._grid.threshold(cut) for cut in cuts[firsts].tolist()),
            starts=tuple(self._grid.starts[firsts[1:] - 1].tolist()),
            inverted=self._candidate.inverted,
        )
        return BinaryRule(self._candidate, 1, stated, by_answer=sums.tally(cuts, self._candidate.tally))


class _CellCosts(Record, eq=False):
    """The cases and costs in each cell of the grid, at the prevalence where the model will work."""

    positives: Floats
    negatives: Floats
    losses: Floats  # what its errors add if it is not flagged
    alarms: Floats  # and if it is

    @classmethod
    def seen(cls, sums: GridSums, weights: tuple[float, float]) -> "_CellCosts":
        """Take the classes and the losses as they were observed."""
        positive, negative = weights
        return cls(
            positives=positive * sums.positives.astype(np.float64),
            negatives=negative * sums.negatives.astype(np.float64),
            losses=positive * sums.positive_stakes,
            alarms=negative * sums.negative_stakes,
        )

    @classmethod
    def expected(cls, sums: GridSums, weights: tuple[float, float], unit: float) -> "_CellCosts":
        """Take the classes from the estimated risks, and the losses from each level's mean amount."""
        masses = (sums.positives + sums.negatives).astype(np.float64)
        by_amount = masses.sum(axis=1)
        # Cells with no case must count too, or nothing would set the threshold of the rarest amounts.
        cases = 0.9 * masses + 0.1 * np.outer(by_amount, masses.sum(axis=0)) / masses.sum()
        risk = risks(sums.positives.astype(np.float64), sums.negatives.astype(np.float64), unit)
        positives, negatives = weights[0] * cases * risk, weights[1] * cases * (1 - risk)
        sizes = np.where(by_amount > 0, by_amount, np.inf)
        miss, alarm = sums.misses / sizes, sums.alarms / sizes
        return cls(positives, negatives, positives * miss[:, None], negatives * alarm[:, None])

    @property
    def mean_stake(self) -> float:
        """What an error adds on an average case."""
        stakes = np.abs(self.losses) + np.abs(self.alarms)
        return float(stakes.sum() / (self.positives + self.negatives).sum())

    def blended(self, other: "_CellCosts", weight: float) -> "_CellCosts":
        """Return the weighted mean of these costs and others, which have this weight."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return _CellCosts(*((1 - weight) * own + weight * others for own, others in pairs))

    def priced(self, miss: float, alarm: float) -> "_CellCosts":
        """Return these costs with so much more for each miss and for each false alarm."""
        losses, alarms = self.losses + miss * self.positives, self.alarms + alarm * self.negatives
        return replace(self, losses=losses, alarms=alarms)

    def table(self) -> Ints:
        """Return the shortest table that saves nearly the most: a cut for each level of amount."""
        losses, alarms = self.losses, self.alarms
        savings = np.zeros((len(losses), losses.shape[1] + 1))
        np.cumsum(losses - alarms, axis=1, out=savings[:, 1:])
        falling, rising = _most_saved(savings), _most_saved(savings[::-1])
        rises = rising[-1].max() > falling[-1].max() + 1e-12 * np.abs(savings).max()
        saved = rising if rises else falling
        saved_by_length = saved[-1].max(axis=1)
        bar = saved_by_length.max() - NEGLIGIBLE * abs(losses.sum() - saved_by_length.max())
        cuts = _backtrack(saved, int(np.argmax(saved_by_length >= bar)))
        return cuts[::-1] if rises else cuts


def _most_saved(savings: Floats) -> Floats:
    """Find what the best tables save, among those whose cuts never fall, by dynamic programming.

    Entry [j, k, c] is the most that the levels up to j save with at most k + 1 lines, if j has cut c.
    """
    saved = np.empty((len(savings), MOST_LINES, savings.shape[1]))
    saved[0] = savings[0]
    for j in range(1, len(savings)):
        saved[j] = saved[j - 1]
        np.maximum(saved[j, 1:], np.maximum.accumulate(saved[j - 1, :-1], axis=1), out=saved[j, 1:])
        saved[j] += savings[j]
    return saved


def _backtrack(saved: Floats, changes: int) -> Ints:
    """Recover from `_most_saved` the cuts of the best table with at most so many changes of line."""
    cuts = [int(saved[-1, changes].argmax())]
    for before in saved[-2::-1]:
        cut = cuts[-1]
        if changes and before[changes - 1, : cut + 1].max() > before[changes, cut]:
            changes -= 1
            cut = int(before[changes, : cut + 1].argmax())
        cuts.append(cut)
    return np.array(cuts[::-1])


def _within_limits(cell_costs: _CellCosts, sums: GridSums, whole: Tally, limits: Limits) -> Ints:
    """Return the table that meets the limits when each has its least Lagrange price (Everett, 1963).

    A floor on sensitivity makes misses dearer. The others put a toll on flagging.
    """
    on_flagging = limits.without("min_sensitivity")
    on_missing = limits.without("capacity").without("min_specificity")

    def least_priced(table_at: Callable[[float], Ints], bounds: Limits) -> Ints:
        def meets(cuts: Ints) -> bool:
            return not (bounds.bounds and bounds.shortfall(sums.tally(cuts, whole), np.array([1])).any())

        return _table_at_least_price(table_at, meets, cell_costs.mean_stake)

    def tolled(bonus: float) -> Ints:
        on_hits = "capacity" in limits.bounds  # a hit takes up capacity too
        return least_priced(lambda toll: cell_costs.priced(bonus - toll * on_hits, toll).table(), on_flagging)

    return least_priced(tolled, on_missing)


def _table_at_least_price(
    table_at: Callable[[float], Ints], meets: Callable[[Ints], bool], scale: float
) -> Ints:
    """Bisect for the least price whose table meets a limit. If none does, take the highest price."""
    if meets(free := table_at(0.0)):
        return free
    low, high = -8.0, 20.0
    if not meets(table := table_at(scale * 2**high)):
        return table
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if meets(cuts := table_at(scale * 2**middle)):
            table, high = cuts, middle
        else:
            low = middle
    return table
