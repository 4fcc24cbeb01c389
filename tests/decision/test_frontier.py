import numpy as np
import pytest

from informe.cases import BinaryCases, Scorer
from informe.decision.frontier import CaseWeights, frontier, is_thin, winning_runs
from informe.decision.rules import BinaryRule, candidates


@pytest.mark.parametrize("seed", range(30))
def test_a_lead_is_thin_if_one_error_undoes_it_at_every_ratio(seed):
    random = np.random.default_rng(seed)
    n = random.choice([4, 14, 30])
    positive = np.append([True, False], random.random(n - 2) < 0.4)
    scores = [random.normal(d * positive).round(seed % 2) for d in random.choice([-2, 0, 1, 3], 1 + seed % 3)]
    competing = candidates(BinaryCases(positive, tuple(Scorer("", "score", each) for each in scores)))
    every_rule = [BinaryRule(each, cut) for each in competing for cut in range(each.tally.last_cut + 1)]
    errors = np.array([(rule.confusion.fp, rule.confusion.fn) for rule in every_rule])
    options = [rule.candidate if rule.action == "model" else rule.action for rule in every_rule]
    fractions = np.unique(np.arange(2 * n)[:, None] / np.arange(1, n))
    for reign in winning_runs(frontier(competing)):
        winners, low, high = [corner.rules[0] for corner in reign], reign[0].low, reign[-1].high
        own = np.array([option == options[every_rule.index(winners[0])] for option in options])
        ratios = np.clip(fractions, low, high)
        costs = errors[:, :1] + errors[:, 1:] * ratios
        lead = costs[~own].min(axis=0) - costs[own].min(axis=0)
        assert is_thin(winners, competing, low, high, CaseWeights()) == np.all(
            lead <= np.maximum(ratios, 1) + 1e-9
        )
