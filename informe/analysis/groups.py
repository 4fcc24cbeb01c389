"""A model's results in each slice of the cases (a group or a period), at the one rule that all share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BinaryCases, Grouping, MulticlassCases
from informe.decision.costs import Costs, class_weights
from informe.decision.ledger import cost_of_answers
from informe.metrics import roc
from informe.metrics.bounds import SIGNIFICANT, TOO_FEW_CASES
from informe.metrics.comparisons import (
    fisher,
    holm,
    holm_by_key,
    jeffreys,
    least_fisher_p,
    rate_ratio,
    ratio_counts,
    two_proportions,
    worth_testing,
)
from informe.metrics.confusion import Confusion, whole_cases
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab, Share
from informe.metrics.indicators import indicators, rate_difference_counts
from informe.metrics.intervals import Estimate, difference
from informe.metrics.ranking import Weights
from informe.metrics.sampling import Sampling
from informe.metrics.thresholds import Answers
from informe.records import Record
from informe.results.groups import BackTest, Slice

# The columns of a table by slice: with two classes tp, fn, fp and tn; with more, errors and hits.
_POSITIVE = np.array([True, True, False, False])
_FLAGGED = np.array([True, False, True, False])


class _RateTest(Record):
    p: float | None
    least_p: float = 0.0  # that it could have given


class _SliceDraft(Record):
    """A slice's results before it is compared with the others."""

    result: Slice
    errors: dict[str, Confusion]  # for each rate, effective errors and hits: its own above, the rest's below


class _SliceRate(Record, eq=False):
    """A rate in a table by slice: the share of the columns `events` in the columns `among` these."""

    table: Crosstab
    events: Flags
    among: Flags | bool = True


def binary_slices(
    cases: BinaryCases, model: int, predicted: Answers, grouping: Grouping, costs: Costs | None
) -> list[Slice]:
    """Measure a model of two classes in each slice, and compare each with the rest and the reference."""
    scorer, flagged = cases.models[model], predicted.counted_right(cases.positive)
    drafts = []
    weights = class_weights(cases.tallies[model], cases.prevalence)
    alone = replace(cases, models=(scorer,), groups=(), periods=None)
    table = _by_slice(cases.sampling, grouping, 2 * ~cases.positive + ~flagged, 4)
    outright = (
        _by_slice(cases.sampling, grouping, 2 * ~cases.positive + ~predicted.flagged, 4)
        if predicted.reviews
        else table
    )
    for name, rows, is_own in _slice_rows(grouping):
        part = alone.take(rows)
        (tally,) = part.tallies
        answers = table.merged(_POSITIVE, _FLAGGED, is_own)
        prevalence = answers.share(FIRST_ROW)
        flagged_share = outright.merged(_POSITIVE, _FLAGGED, is_own).share(FIRST_COLUMN)
        cost = back_test = None
        if costs:
            cost = cost_of_answers(part, replace(costs, prevalence=None), predicted.take(rows)).plus(
                costs.use_of(model)
            )
        if scorer.estimates_risk:
            back_test = _back_test(prevalence, as_sampled(part.models[0].scores, weights), part.sampling)
        result = Slice(
            column=grouping.column,
            name=name,
            n=part.sampling.cases(),
            positives=part.sampling.cases(part.positive),
            auc=roc.auc(tally),
            confusion=answers.confusion,
            indicators={"prevalence": prevalence.estimate, "flagged": flagged_share.estimate}
            | indicators(answers, ("fnr", "fpr", "ppv", "npv")),
            cost_per_case=cost,
            is_small=min(tally.sizes) < TOO_FEW_CASES,
            back_test=back_test,
        )
        misses, alarms = (
            _counts_against_the_rest(table, is_own, ~_FLAGGED, _POSITIVE),
            _counts_against_the_rest(table, is_own, _FLAGGED, ~_POSITIVE),
        )
        drafts.append(_SliceDraft(result, {"fnr": misses, "fpr": alarms}))
    slices = _with_back_tests_judged(_against_the_rest(drafts))
    if grouping not in cases.groups:
        return slices
    rates = {
        "flagged": _SliceRate(outright, _FLAGGED),
        "fnr": _SliceRate(table, ~_FLAGGED, _POSITIVE),
        "fpr": _SliceRate(table, _FLAGGED, ~_POSITIVE),
        "ppv": _SliceRate(table, _POSITIVE, _FLAGGED),
        "npv": _SliceRate(table, ~_POSITIVE, ~_FLAGGED),
    }
    return _against_the_reference(slices, grouping, cases.sampling, rates)


def multiclass_slices(cases: MulticlassCases, right: Flags, grouping: Grouping) -> list[Slice]:
    """Measure the error rate in each slice, and compare each with the rest and the reference."""
    table = _by_slice(cases.sampling, grouping, right.astype(np.int64), 2)
    drafts = []
    for name, rows, is_own in _slice_rows(grouping):
        result = Slice(
            column=grouping.column,
            name=name,
            n=cases.sampling.take(rows).cases(),
            indicators={"error_rate": table.share(FIRST_COLUMN, is_own).estimate},
            is_small=table.effective_size(is_own) < TOO_FEW_CASES,
        )
        drafts.append(
            _SliceDraft(result, {"error_rate": _counts_against_the_rest(table, is_own, FIRST_COLUMN)})
        )
    slices = _against_the_rest(drafts)
    if grouping not in cases.groups:
        return slices
    rates = {"error_rate": _SliceRate(table, FIRST_COLUMN)}
    return _against_the_reference(slices, grouping, cases.sampling, rates)


def _by_slice(sampling: Sampling, grouping: Grouping, columns: Ints, width: int) -> Crosstab:
    """Tabulate the cases with one row for those in no slice, and then one for each slice."""
    cells = (grouping.codes.astype(np.int64) + 1) * width + columns
    return Crosstab.of(sampling, cells, (len(grouping.names) + 1, width))


def _slice_rows(grouping: Grouping) -> Iterator[tuple[str, Ints, Flags]]:
    """Yield each slice's name, its rows of the cases, and its row of the table by slice."""
    order = np.argsort(grouping.codes.astype(np.int16), kind="stable")
    ends = np.searchsorted(grouping.codes[order], np.arange(len(grouping.names) + 1))
    for k, name in enumerate(grouping.names):
        if ends[k] < ends[k + 1]:
            yield name, order[ends[k] : ends[k + 1]], np.arange(len(ends))[:, None] == k + 1


def _counts_against_the_rest(
    table: Crosstab, is_own: Flags, errors: Flags, among: Flags | bool = True
) -> Confusion:
    """Return the effective errors and hits of one slice, above those of all the other slices."""
    in_a_slice = np.arange(len(is_own))[:, None] > 0
    return rate_difference_counts(table.merged(is_own, errors, in_a_slice & among))


def _against_the_rest(drafts: Sequence[_SliceDraft]) -> list[Slice]:
    """Add to each slice its gaps to the rest, and the rates in which it stands out beyond chance."""
    gaps = [{rate: _gap(counts) for rate, counts in draft.errors.items()} for draft in drafts]
    adjusted = _adjusted_tests([draft.errors for draft in drafts])
    slices = []
    for k, draft in enumerate(drafts):
        compared = tuple(rate for rate in draft.errors if adjusted.get((k, rate)) is not None)
        stands_out = tuple(rate for rate in compared if _is_clear(gaps[k][rate], adjusted[k, rate]))
        update = {"gaps": gaps[k], "compared": compared, "stands_out": stands_out}
        slices.append(draft.result.model_copy(update=update))
    return slices


def _against_the_reference(
    slices: Sequence[Slice], grouping: Grouping, sampling: Sampling, rates: Mapping[str, _SliceRate]
) -> list[Slice]:
    """Add to each group its ratios to the reference group, and the rates in which the two differ.

    An error rate counts as different only if some group stands out in it, so that the tables agree.
    """
    present = np.flatnonzero(np.bincount(grouping.codes)).tolist()
    reference, rows = grouping.reference(sampling), np.arange(-1, len(grouping.names))[:, None]
    counts: list[dict[str, Confusion]] = [{} for _ in present]
    for own, k in zip(counts, present, strict=True):
        if k != reference:
            for key, rate in rates.items():
                own[key] = ratio_counts(rate.table, rows == k, rows == reference, rate.events, rate.among)
    adjusted = _adjusted_tests(counts)
    alike = set(slices[0].gaps).difference(*(each.stands_out for each in slices))
    compared = []
    for at, (part, own) in enumerate(zip(slices, counts, strict=True)):
        unlike = [
            key for key in own if key not in alike and _is_clear(_gap(own[key]), adjusted.get((at, key)))
        ]
        update = {
            "is_reference": present[at] == reference,
            "ratios": {key: rate_ratio(each) for key, each in own.items()},
            "unlike_reference": tuple(unlike),
        }
        compared.append(part.model_copy(update=update))
    return compared


def _gap(m: Confusion) -> Estimate:
    """Estimate the rate of the matrix's upper row minus that of its lower row."""
    return difference(Share(m.tp, m.positives).estimate, Share(m.fp, m.negatives).estimate)


def _adjusted_tests(counts: Sequence[Mapping[str, Confusion]]) -> dict[tuple[int, str], float]:
    """Return Holm's p-values, by slice position and rate, of the tests that could find a difference."""
    tests = {
        (k, rate): _test(*map(whole_cases, (m.tp, m.positives, m.fp, m.negatives)))
        for k, own in enumerate(counts)
        for rate, m in own.items()
        if min(whole_cases(m.positives), whole_cases(m.negatives)) > 0
    }
    made = compress(tests, worth_testing([test.least_p for test in tests.values()], SIGNIFICANT))
    return holm_by_key({key: tests[key].p for key in made})


def _test(errors: int, cases: int, other_errors: int, other_cases: int) -> _RateTest:
    """Test two error rates: by Fisher's test if cases, errors or hits are few, and else by the z test."""
    table = (errors, cases, other_errors, other_cases)
    smaller, total = min(cases, other_cases), cases + other_cases
    if smaller < TOO_FEW_CASES:
        return _RateTest(fisher(*table), least_fisher_p(*table))
    rarer = min(errors + other_errors, total - errors - other_errors)
    is_sparse = smaller * rarer / total < TOO_FEW_CASES
    return _RateTest(fisher(*table) if is_sparse else two_proportions(*table))


def _is_clear(gap: Estimate, p: float | None) -> bool:
    """Tell whether a gap is significant and its interval, which is printed beside it, leaves zero out."""
    return p is not None and p < SIGNIFICANT and (gap.is_above(0) or gap.is_below(0))


def as_sampled(forecasts: Floats, weights: Weights) -> Floats:
    """Convert probabilities for the population into those for a sample that kept the classes unequally."""
    positive, negative = weights
    if positive == negative:
        return forecasts
    return negative * forecasts / (negative * forecasts + positive * (1 - forecasts))


def _back_test(observed: Share, forecasts: Floats, sampling: Sampling) -> BackTest:
    """Test the positives observed against the mean forecast, by Jeffreys' test."""
    mean_forecast = sampling.mean(forecasts)
    expected = mean_forecast * sampling.cases()
    positives, n = observed.events, observed.trials
    under = jeffreys(positives, n, min(1.0, mean_forecast))
    # No count can be under zero or over n, so those outcomes are no evidence that way.
    sides = (under if positives else 0.5, 1 - under if positives < n else 0.5)
    return BackTest(
        expected_positives=expected, jeffreys_p=2 * min(sides), jeffreys_p_underestimate=under, fails=False
    )


def _with_back_tests_judged(slices: Sequence[Slice]) -> list[Slice]:
    """Mark the back-tests that fail after Holm's correction over the slices."""
    adjusted = holm([each.back_test.jeffreys_p if each.back_test else None for each in slices])
    return [
        each.model_copy(update={"back_test": each.back_test.model_copy(update={"fails": p < SIGNIFICANT})})
        if each.back_test and p is not None
        else each
        for each, p in zip(slices, adjusted, strict=True)
    ]
