from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import rivals, rows

from informe.cases import BinaryCases, Scorer
from informe.decision.costs import Costs
from informe.decision.frontier import frontier, possibly_optimal
from informe.decision.optimum import cheapest_of_all, optimum
from informe.decision.rules import as_given

tenths = st.integers(1, 30).map(lambda k: Fraction(k, 10))


def candidates_of(*models):
    scorers = tuple(Scorer(str(k), "score", model.scores) for k, model in enumerate(models))
    return as_given(BinaryCases(models[0].positive, scorers, models[0].counts))


@given(rows(), tenths, tenths)
def test_the_optimum_is_the_cheapest_threshold_that_flags_fewest(data, fp, fn):
    expected = min(data.every_confusion(), key=lambda m: (fp * m.fp + fn * m.fn, m.flagged))
    assert optimum(candidates_of(data)[0], Costs(float(fp), float(fn))).confusion == expected


@given(rivals(), tenths, tenths)
def test_a_trivial_rule_wins_a_tie_and_then_the_earlier_model(models, fp, fn):
    def rank(entry):
        model, m = entry
        return fp * m.fp + fn * m.fn, -1 if m.flagged in (0, m.n) else model, m.flagged

    model, expected = min(((k, m) for k, each in enumerate(models) for m in each.every_confusion()), key=rank)
    found = cheapest_of_all(candidates_of(*models), Costs(float(fp), float(fn)))
    assert (found.candidate.model, found.confusion) == (model, expected)


@given(rivals())
def test_each_corner_is_the_cheapest_rule_inside_its_range_of_cost_ratios(models):
    matrices = [m for model in models for m in model.every_confusion()]
    winners = [corner for corner in frontier(candidates_of(*models)) if corner.wins_somewhere]
    assert [corner.low for corner in winners] == [0, *(corner.high for corner in winners[:-1])]
    assert winners[-1].high is None
    for corner in winners:
        for ratio in (corner.low, corner.high or corner.low + 1000):
            m = corner.rules[0].confusion
            assert m.fp + ratio * m.fn == pytest.approx(min(m.fp + ratio * m.fn for m in matrices))


@given(rows())
def test_twin_models_are_both_possibly_optimal_or_neither(data):
    assert possibly_optimal(frontier(candidates_of(data, data))) in (set(), {0, 1})
