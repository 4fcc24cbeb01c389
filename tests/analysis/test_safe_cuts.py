"""No two cuts that the results keep, in one list or in two, differ by a handful of cases."""

from itertools import pairwise

import numpy as np
import pytest
from samples import generated

import informe

COSTS = {"cost_fp": 1, "cost_fn": 4}
OPTIONS = {
    "plain": COSTS,
    "given": {**COSTS, "threshold": 0.5},
    "amounts": {"cost_fp": 30, "cost_fn": "amount"},
    "weights": {**COSTS, "weight": "w"},
    "subjects": {**COSTS, "subject": "who"},
    "counts": {**COSTS, "count": "times"},
    "review": {**COSTS, "cost_review": 0.4},
}


def rows(size, separation=1.5, digits=7):
    random = np.random.default_rng(size)
    real = generated(size)["real"]
    return {
        "real": real,
        "m": (1 / (1 + np.exp(1 - random.normal(separation * real)))).round(digits),
        "amount": random.uniform(20, 300, size).round(2),
        "w": random.uniform(0.5, 3, size),
        "who": random.integers(0, size // 4, size),
        "times": random.integers(1, 4, size),
    }


def evaluated(columns, **options):
    return informe.evaluate(columns, truth="real", models=["m"], **options).results


def stored_cuts(model, scores):
    """How many rows lie above each threshold or edge that the model's results keep."""
    edges = [x for bars in (model.histogram, model.bars) for x in bars.edges[1:-1]]
    edges += [*model.curve.thresholds[1:], *model.round_cuts.thresholds, *model.scored.spread.edges]
    edges += [row.threshold for row in model.ranking.thresholds]
    cuts = {int((scores >= edge).sum()) for edge in edges}
    if inverse := model.inverse:
        cuts |= {
            int((scores > x).sum()) for x in inverse.curve.thresholds[1:] + inverse.round_cuts.thresholds
        }
    return sorted(cuts | {0, len(scores)})


def named_cuts(model, scores):
    rules = [model.shown, model.shown.review, model.optimum]
    cuts = {int((scores >= rule.threshold).sum()) for rule in rules if rule and rule.threshold is not None}
    if model.inverse and model.inverse.optimum.threshold is not None:
        cuts.add(int((scores > model.inverse.optimum.threshold).sum()))
    return cuts | {0, len(scores)}


@pytest.mark.parametrize("shape", [(40,), (150,), (150, -1.5), (150, 1.5, 1), (3000,)])
@pytest.mark.parametrize("kind", OPTIONS)
@pytest.mark.slow
def test_any_two_stored_cuts_are_five_cases_apart(kind, shape):
    columns = rows(*shape)
    (model,) = evaluated(columns, **OPTIONS[kind]).models
    order, named = np.argsort(-columns["m"]), named_cuts(model, columns["m"])
    for start, stop in pairwise(stored_cuts(model, columns["m"])):
        if {start, stop} <= named:
            continue
        between = order[start:stop]
        heads = {"subjects": len(set(columns["who"][between])), "counts": columns["times"][between].sum()}
        assert heads.get(kind, len(between)) >= 5
        positives = columns["real"][between].sum()
        if kind in ("amounts", "weights"):
            assert not 0 < positives < 5
        if kind == "weights":
            assert not 0 < len(between) - positives < 5


def test_the_floor_changes_no_figure_and_no_named_rule():
    columns = rows(150)
    safe, exact = (evaluated(columns, min_cell=floor, **OPTIONS["amounts"]) for floor in (5, 1))
    assert safe.recommendation == exact.recommendation
    for key in ("auc", "indicators", "shown", "optimum", "ks", "average_precision"):
        assert getattr(safe.models[0], key) == getattr(exact.models[0], key)
    assert safe.recommendation.threshold in safe.models[0].curve.thresholds
    assert safe.models[0].roc_shape.tp == exact.models[0].curve.tp
    assert exact.models[0].roc_shape is None


def test_weighted_shapes_keep_to_the_safe_cuts():
    results = evaluated(rows(150), **OPTIONS["weights"])
    (model,) = results.models
    points = set(zip(model.curve.tp, model.curve.fp, strict=True))
    assert model.roc_shape is None
    assert set(zip(results.hull.tp, results.hull.fp, strict=True)) <= points
    recalls = {float(f"{tp / model.curve.tp[-1]:.4g}") for tp, _ in points}
    assert {found for _, found in model.ranking.gain} <= recalls


def test_no_end_of_an_axis_or_of_the_isotonic_curve_is_a_case():
    columns = rows(150)
    (model,) = evaluated(columns, **COSTS).models
    assert (model.histogram.edges[0], model.histogram.edges[-1]) == (0, 1)
    inner = {x for x, _ in model.calibration.isotonic} - {0, 1}
    assert inner <= {float(f"{x:.4g}") for x in model.curve.thresholds[1:]}


def test_round_thresholds_come_before_the_others():
    (model,) = evaluated(rows(600), threshold=0.5, **COSTS).models
    assert {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8} <= set(model.round_cuts.thresholds)


def test_a_rare_level_shares_a_bar_and_a_bin_with_its_neighbour():
    levels = np.repeat([1, 2, 3, 4, 5], [30, 30, 30, 30, 1])
    real = (np.arange(121) % 5 < levels - 1).astype(int)
    (model,) = evaluated({"real": real, "m": levels}, threshold=3).models
    assert model.histogram.edges == (0.5, 1.5, 2.5, 3.5, 5.5)
    assert model.scored.spread.counts == (30, 30, 30, 31)


def test_the_deciles_of_a_small_sample_are_fifths():
    (model,) = evaluated(rows(40)).models
    assert [row.reviewed for row in model.ranking.deciles] == [0.2, 0.4, 0.6, 0.8, 1]
