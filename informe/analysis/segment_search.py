"""Search most of the cases for the segment that departs most from its peers, and test it on the rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from informe.analysis.segment_conditions import ConditionTable, rows_meeting
from informe.arrays import Flags, Floats, Ints
from informe.cases import Feature
from informe.metrics.bounds import (
    SEGMENT_FLAT_LEVELS,
    SEGMENT_ODDS_SOUGHT,
    SEGMENT_RATE_LEVELS,
    TOO_FEW_CASES,
)
from informe.metrics.sampling import Sampling
from informe.metrics.segments import Contrast, Fault, Outcomes
from informe.records import Record
from informe.results.segments import Condition

PARTS = 3  # finding a segment takes more cases than testing it, so two parts search and one tests
SEARCHED_ROWS = 20_000  # at most, with an event and with none, in all the parts together
_ANCHORS = 6  # the inputs whose best condition is tried with every other
# What a second condition, a second bound or one more level must add to z² to be worth stating.
_PAIR_PENALTY, _BAND_PENALTY, _LEVEL_PENALTY = 8.0, 4.0, 4.0
_MOST_VALUES = 3  # of a label in one condition
_SLIGHT = 0.1  # a change of the log odds that is not looked for, since in many cases it would hide grave ones
_LARGEST = 0.55  # share of the cases: a little over half, so that one of two even parts is always tried
_NOISE = 1e-9  # a sum under this share of its total is a rounding error
_DETECTABLE_Z = 6.5  # at which one input's segment is nearly always found (benchmarks/segments.py)


class Suspect(Record):
    """A segment that the search suggests, with the p-value of its fault in the cases held out."""

    conditions: tuple[Condition, ...]
    fault: Fault
    p: float

    def merit(self, z: float) -> float:
        """Return some evidence of the fault, less the penalty for the length of the description."""
        bands = sum(each.low is not None and each.high is not None for each in self.conditions)
        levels = sum(len(each.values[1:]) for each in self.conditions)
        penalty = _PAIR_PENALTY * (len(self.conditions) - 1) + _BAND_PENALTY * bands + _LEVEL_PENALTY * levels
        return z * abs(z) - penalty


class Search(Record, eq=False):
    """The rows in parts, and the sample of them in which segments are looked for."""

    outcomes: Outcomes
    features: Sequence[Feature]
    parts: Ints  # of each row
    has_scores: bool  # or else only an excess of errors is a fault
    sample: Ints
    sampling: Sampling  # of the sample, weighted to stand for all the rows
    sampled_features: Sequence[Feature]
    table: ConditionTable  # on the sample

    @classmethod
    def of(
        cls, outcomes: Outcomes, features: Sequence[Feature], parts: Ints, has_scores: bool, floor: int
    ) -> Self:
        """Sample evenly along the scores, apart for each outcome so that no rare event is lost."""
        sides = [np.flatnonzero(outcomes.events), np.flatnonzero(~outcomes.events)]
        steps = [max(math.ceil(len(rows) / SEARCHED_ROWS), 1) for rows in sides]
        sample = np.sort(np.concatenate([rows[::step] for rows, step in zip(sides, steps, strict=True)]))
        sampling = outcomes.sampling.take(sample)
        if max(steps) > 1:
            sampling = sampling.reweighted(np.where(outcomes.events[sample], *steps).astype(np.float64))
        taken = [feature.take(sample) for feature in features]
        table = ConditionTable.of(taken, sampling, floor)
        return cls(outcomes, features, parts, has_scores, sample, sampling, taken, table)

    def confirmed(self, among: Flags) -> Iterator[Suspect]:
        """Hold out each part of these rows in turn, and yield the segments of the rest that it confirms."""
        for part in range(PARTS):
            is_held_out = self.parts == part
            rows = np.flatnonzero(among & is_held_out)
            searched = np.flatnonzero(among[self.sample] & ~is_held_out[self.sample])
            if not (len(rows) and len(searched)):
                continue
            held_out, scan = self.outcomes.take(rows), self._scan(searched)
            for is_flat in (False, True) if self.has_scores else (False,):
                levels = SEGMENT_FLAT_LEVELS if is_flat else SEGMENT_RATE_LEVELS
                for level, suspect in zip(levels, scan.suspects(is_flat), strict=False):
                    members = rows_meeting(suspect.conditions, self.features)[rows]
                    p = math.erfc(Contrast(held_out, members).z(suspect.fault) / math.sqrt(2)) / 2
                    if p < level:
                        yield replace(suspect, p=p)

    def detectable_share(self) -> float | None:
        """Return the least share of the cases at which the odds sought are likely to be found, if any.

        A share f gives z² = f (1 − f) · ln²(odds) · V, where V is the residuals' information.
        """
        outcomes = self.outcomes
        residuals, cases = outcomes.residuals[self.sample], outcomes.sampling.cases()
        if not (noise := self.sampling.sum_of_squares(residuals)):
            return None
        information = self.sampling.total(residuals**2) ** 2 / noise
        needed = _DETECTABLE_Z**2 + 4 * math.log(len(self.features))
        product = needed / (math.log(SEGMENT_ODDS_SOUGHT) ** 2 * information)
        if product > 1 / 4:
            return None
        return max((1 - math.sqrt(1 - 4 * product)) / 2, TOO_FEW_CASES / cases)

    @cached_property
    def _cases_per_mass(self) -> float:
        return float(self.outcomes.sampling.cases() / self.outcomes.masses.sum())

    def _scan(self, rows: Ints) -> "_Scan":
        """Prepare the search of these rows of the sample, in strata of their own."""
        sampling = self.sampling.take(rows)
        own = replace(self.outcomes.take(self.sample[rows]), sampling=sampling)
        residuals, strata = own.residuals, own.strata
        expected, squares = sampling.weighted(own.variances[strata]), sampling.weighted(residuals**2)
        # The mean of the expected and the observed variance makes z² close to a likelihood ratio.
        observed = squares if sampling.weights is None else squares * sampling.weights
        variances = np.zeros(len(rows))
        if observed.any():
            variances = (expected / expected.sum() + observed / observed.sum()) / 2
            variances *= sampling.sum_of_squares(residuals)
        excess, ranks = sampling.weighted(residuals), own.ranks[strata]
        cases = sampling.weighted(np.ones(len(rows))) * self._cases_per_mass
        terms = [cases, excess, expected, variances, excess * ranks, variances * ranks, variances * ranks**2]
        return _Scan(self, rows, np.column_stack(terms))


class _Scan(Record, eq=False):
    """The terms whose sums tell how far any segment of some rows departs from its peers."""

    search: Search
    rows: Ints  # of the sample
    terms: Floats  # in the order in which `_merits` names them

    def suspects(self, is_flat: bool) -> Iterator[Suspect]:
        """Yield conditions and pairs, the best first and each of other inputs. Pairs grow from conditions."""
        table = self.search.table
        merits, excess = self._merits(self._single_sums, is_flat)
        order = np.argsort(-merits, kind="stable")
        order = order[np.isfinite(merits[order])]
        if not len(order):
            return
        anchors = order[np.sort(np.unique(table.inputs[order], return_index=True)[1])][:_ANCHORS]
        found: list[tuple[float, float, tuple[int, ...]]] = [
            (merits[order[0]], excess[order[0]], (int(order[0]),))
        ]
        pairs = [self._with_best_partner(anchor, is_flat) for anchor in anchors.tolist()]
        for _ in range(2):  # each condition of the best pair gets the chance to find a better partner
            pairs.append(self._with_best_partner(max(pairs, key=lambda pair: pair[0])[2][-1], is_flat))
        found += [(merit - _PAIR_PENALTY, surplus, pair) for merit, surplus, pair in pairs]
        seen = set()
        for merit, surplus, chosen in sorted(found, key=lambda each: -each[0]):
            inputs = frozenset(table.inputs[list(chosen)].tolist())
            if np.isfinite(merit) and inputs not in seen:
                seen.add(inputs)
                yield self._suspect(chosen, "flat" if is_flat else "more" if surplus > 0 else "fewer")

    def _suspect(self, chosen: Sequence[int], fault: Fault) -> Suspect:
        """Describe these conditions of the table as a segment, still untested."""
        table, is_flat = self.search.table, fault == "flat"
        conditions = [table.condition(k) for k in sorted(chosen)]
        for place, k in enumerate(sorted(chosen)):
            if conditions[place].values:
                others = conditions[:place] + conditions[place + 1 :]
                conditions[place] = self._with_like_levels(k, others, is_flat)
        # A label reads best first: «canal» es «agente» y «ratio» es 0,7 o más.
        conditions.sort(key=lambda each: not each.values)
        return Suspect(tuple(conditions), fault, 1.0)

    def _with_best_partner(self, anchor: int, is_flat: bool) -> tuple[float, float, tuple[int, ...]]:
        """Return the merit, the excess of events and the conditions of the best pair that has this one."""
        table = self.search.table
        merits, excess = self._merits(self._sums_within([table.condition(anchor)]), is_flat)
        merits[table.inputs == table.inputs[anchor]] = -np.inf
        partner = int(merits.argmax())
        return merits[partner] - _BAND_PENALTY * table.is_band[anchor], excess[partner], (anchor, partner)

    def _with_like_levels(self, first: int, others: Sequence[Condition], is_flat: bool) -> Condition:
        """Widen a condition on one level with the levels that fail in the same way, given the others."""
        table, sums = self.search.table, self._sums_within(others)
        siblings = np.flatnonzero(table.inputs == table.inputs[first]).tolist()
        taken = [first]
        while len(taken) < _MOST_VALUES:
            rest = [k for k in siblings if k not in taken and table.condition(k).values]
            own = sums[taken].sum(axis=0)
            merits, excess = self._merits(np.vstack([own, own + sums[rest]]), is_flat, has_bands=False)
            merits[1:] -= _LEVEL_PENALTY
            if not is_flat:
                merits[excess * excess[0] < 0] = -np.inf
            if not (best := int(merits.argmax())):
                break
            taken.append(rest[best - 1])
        values = sorted(table.condition(k).values[0] for k in taken)
        return table.condition(first).model_copy(update={"values": tuple(values)})

    def _sums_within(self, conditions: Sequence[Condition]) -> Floats:
        """Return the sums of every condition among the rows that meet these."""
        if not conditions:
            return self._single_sums
        inside = rows_meeting(conditions, self.search.sampled_features)[self.rows]
        return self.search.table.sums(self.rows[inside], self.terms[inside])

    def _merits(self, sums: Floats, is_flat: bool, has_bands: bool = True) -> tuple[Floats, Floats]:
        """Return the z² of each line of sums, less any penalty for a band, and its excess of events.

        A segment that is too small has no merit, and nor has one that is most of the cases: the rest is told.
        """
        cases, excess, expected, variance, trend, first_moment, second_moment = sums.T
        all_cases, _, _, all_variance, *_ = self._totals
        is_eligible = (cases.round(6) >= TOO_FEW_CASES * (PARTS - 1) / PARTS) & (cases < _LARGEST * all_cases)
        is_eligible &= variance > _NOISE * all_variance
        with np.errstate(divide="ignore", invalid="ignore"):
            outside = 1 - variance / all_variance
            if is_flat:
                centre = first_moment / variance
                gap, spread = centre * excess - trend, second_moment - centre * first_moment
            else:
                gap = (np.abs(excess) if self.search.has_scores else excess) - _SLIGHT * expected * outside
                spread = variance
            is_eligible &= (gap > _NOISE * expected) & (spread * outside > _NOISE * all_variance)
            merits = gap**2 / (spread * outside)
        if has_bands:
            merits -= _BAND_PENALTY * self.search.table.is_band
        # Rounded, so that the first of two descriptions of the same cases wins on any processor.
        return np.where(is_eligible, merits, -np.inf).round(4), excess

    @cached_property
    def _single_sums(self) -> Floats:
        return self.search.table.sums(self.rows, self.terms)

    @cached_property
    def _totals(self) -> Floats:
        return np.asarray(self.terms.sum(axis=0))
