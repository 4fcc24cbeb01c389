from itertools import pairwise

import numpy as np
import pytest
from contests import held_out, split
from hypothesis import given, settings
from strategies import rows

from informe.cases import BinaryCases, Scorer
from informe.decision.costs import Costs
from informe.decision.folds import _deck
from informe.decision.policy import Limits, Policy
from informe.decision.rules import BinaryRule, candidates
from informe.metrics.thresholds import roundest


def cases_of(scores, positive, counts=None):
    return BinaryCases(positive, (Scorer("m", "score", scores),), counts).in_order()


def hands(cases):
    """Each case as (fold, class, score)."""
    cases, folds = split(cases)
    table = np.column_stack((folds, cases.positive, cases.models[0].scores))
    return sorted(map(tuple, np.repeat(table, 1 if cases.counts is None else cases.counts, axis=0)))


@given(rows())
@pytest.mark.slow
def test_folds_are_the_same_for_counted_expanded_and_reversed_rows(data):
    scores, positive = data.expanded()
    counted = hands(cases_of(data.scores, data.positive, data.counts))
    assert counted == hands(cases_of(scores, positive)) == hands(cases_of(scores[::-1], positive[::-1]))


@pytest.mark.parametrize("size", [57, 250_003, 10**13 + 7])
def test_each_class_is_spread_evenly(size):
    cases, folds = split(cases_of(np.arange(4.0), np.arange(4) > 1, np.array([size, 5, 11, size // 3])))
    for side in (True, False):
        assert np.ptp(np.bincount(folds, cases.counts * (cases.positive == side))) <= (
            1 if size < 10**5 else 200
        )


def test_the_deck_is_splitmix64_in_plain_integers():
    def key(index):
        z = index * 0x9E3779B97F4A7C15 % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    assert key(1) == 0xE220A8397B1DCDAF  # the generator's first output from seed 0
    assert _deck(25, 0).tolist() == [k % 10 for k in sorted(range(25), key=lambda k: key(k + 1))]


@settings(max_examples=20)
@given(rows(size=30))
@pytest.mark.slow
def test_held_out_answers_match_a_plain_cross_validation(data):
    scores, positive = data.expanded()
    cases = cases_of(scores + 100 * positive * (np.arange(len(scores)) % 2), positive)  # never backwards
    scores, positive, folds = cases.models[0].scores, cases.positive, split(cases)[1]
    expected = np.zeros(len(scores), dtype=bool)
    for fold in range(10):
        x, y = scores[folds != fold], positive[folds != fold]
        levels = sorted(set(x), reverse=True)
        rules = [np.inf, -np.inf, *(roundest(float(b), float(a)) for a, b in pairwise(levels))]
        best = min(rules, key=lambda t: np.sum((x >= t) & ~y) + 3 * np.sum((x < t) & y))
        expected[folds == fold] = scores[folds == fold] >= best
    assert held_out(cases, Policy(Costs(1, 3))).flagged.tolist() == expected.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_the_short_cuts_give_the_answers_of_tallying_each_nine_folds_again(seed):
    random = np.random.default_rng(seed)
    positive = random.random(200) < random.choice([0.1, 0.5])
    models = tuple(
        Scorer("", "score", random.normal(random.choice([-1.5, 0, 1, 2]) * positive).round(digits))
        for digits in (1, 6)
    )
    stakes = (np.zeros(200), random.integers(0, 9, 200).astype(float)) if seed % 2 else (None, None)
    counts = random.integers(1, 4, 200) if seed % 4 == 0 else None
    limits = [
        {},
        {"capacity": 0.3},
        {"min_sensitivity": 0.9},
        {},
        {"min_sensitivity": 0.7, "min_specificity": 0.8},
    ]
    policy = Policy(Costs(1, 3), Limits(limits[seed % 5]))
    cases = BinaryCases(positive, models, counts, *stakes).in_order()
    found, (cases, folds) = held_out(cases, policy), split(cases)
    for fold in range(10):
        every_cut = [
            BinaryRule(each, cut)
            for each in candidates(cases.take(folds != fold))
            for cut in range(each.tally.last_cut + 1)
        ]
        winner = policy.choose(every_cut)
        expected = winner.answers(cases).flagged[folds == fold]
        assert found.flagged[folds == fold].tolist() == expected.tolist()


def test_scores_that_differ_only_in_their_last_bits_are_put_in_order():
    close = np.nextafter(0.3, 1) + np.spacing(0.3) * np.arange(40)
    scores = np.random.default_rng(0).permutation([*close, *-close, 0.0, -0.0, 5e-324, 1e300, -1e300])
    assert cases_of(scores, scores > 0).models[0].scores.tolist() == sorted(scores, reverse=True)
