import numpy as np
import pandas as pd
import pytest
from samples import DATA, generated, sample, text
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

import informe
from informe.analysis.groups import binary_slices, multiclass_slices
from informe.cases import BinaryCases, Grouping, MulticlassCases, Scorer
from informe.metrics.thresholds import Answers
from informe.report.outline import outline

FRAUD = pd.read_csv(DATA / "fraude_sintetico.csv", parse_dates=["fecha"])


def test_each_group_is_judged_at_the_shared_threshold():
    model = sample("fraud", groups="region").results.models[0]
    assert [group.name for group in model.groups] == ["Centro", "Levante", "Norte", "Sur"]
    for group in model.groups:
        own, rest = (FRAUD[(FRAUD.region == group.name) == side] for side in (True, False))
        misses = [(part.bosque[part.fraude == 1] < model.threshold) for part in (own, rest)]
        assert (group.n, group.confusion.fn) == (len(own), misses[0].sum())
        assert group.auc.value == pytest.approx(roc_auc_score(own.fraude, own.bosque))
        expected = confint_proportions_2indep(
            *(x for m in misses for x in (m.sum(), len(m))), method="newcomb"
        )
        assert (group.gaps["fnr"].low, group.gaps["fnr"].high) == pytest.approx(expected)
        posterior = stats.beta(own.fraude.sum() + 0.5, (1 - own.fraude).sum() + 0.5)
        assert group.back_test.jeffreys_p_underestimate == pytest.approx(posterior.cdf(own.bosque.mean()))


@pytest.mark.slow
def test_a_group_that_fares_worse_reaches_page_one_and_chance_does_not():
    data, group = generated(2000), np.array(["a", "b", "c", "d"] * 500)
    assert "no funciona igual" not in text(informe.evaluate(data | {"g": group}, groups="g"), "#summary")
    data["m"] = np.where(group == "c", data["m"] / 3, data["m"])
    report = informe.evaluate(data | {"g": group}, groups="g")
    assert [each.name for each in report.results.models[0].groups if each.back_test.fails] == ["c"]
    assert "en «c» deja pasar más positivos" in text(report, "#groups")
    assert "no funciona igual" in text(report, "#summary")


def test_small_one_class_and_unnamed_groups_are_marked_and_kept():
    data = generated(300)
    data["g"] = np.where((data["real"] == 0) & (np.arange(300) < 20), None, "resto")
    known, unknown = informe.evaluate(data, groups="g").results.models[0].groups
    assert (known.is_small, unknown.is_small) == (False, True)
    assert (unknown.name, unknown.auc.value, unknown.indicators["fnr"].value) == ("(sin dato)", None, None)


@pytest.mark.parametrize(("period", "frequency"), [("mes", "M"), ("trimestre", "Q"), ("año", "Y")])
@pytest.mark.slow
def test_periods_match_pandas(period, frequency):
    model = sample("fraud", date="fecha", period=period).results.models[0]
    flagged = FRAUD.bosque >= model.threshold
    cost = 5 * (flagged & (FRAUD.fraude == 0)) + 120 * (~flagged & (FRAUD.fraude == 1))
    expected = cost.groupby(FRAUD.fecha.dt.to_period(frequency)).mean()
    assert [each.name for each in model.periods] == [str(key).replace("Q", "-T") for key in expected.index]
    assert [each.cost_per_case.value for each in model.periods] == pytest.approx(list(expected))


def test_too_many_groups_are_refused():
    with pytest.raises(informe.InputError, match="200 valores"):
        sample("fraud", groups="importe")


def with_errors(errors, sizes):
    """The slices of a model of three classes that makes so many errors in groups of these sizes."""
    codes = np.tile(np.arange(len(sizes)), 2)
    counts = np.append(errors, np.subtract(sizes, errors))
    cases = MulticlassCases(("a", "b", "c"), np.zeros_like(codes), (), counts)
    grouping = Grouping("g", tuple(map(str, range(len(sizes)))), codes)
    return multiclass_slices(cases, np.repeat([False, True], len(sizes)), grouping)


def test_missing_all_of_a_small_group_and_none_of_another_is_a_difference():
    table = {"real": [1, 1, 0], "m": [0, 1, 0], "n": [21, 20, 50], "sexo": ["mujer", "hombre", "hombre"]}
    groups = informe.evaluate(table, models="m", count="n", groups="sexo").results.models[0].groups
    # No woman is a negative, so false alarms cannot be compared.
    assert [(group.compared, group.stands_out) for group in groups] == [(("fnr",), ("fnr",))] * 2


@pytest.mark.parametrize(
    ("errors", "sizes", "compared"),
    [
        ([3, 0], [3, 3], [False, False]),  # the most lopsided table has p = 0.1
        ([0, 0], [21, 20], [True, True]),
        ([1, 200], [1, 1000], [False, False]),  # one case errs a fifth of the time anyway
        ([1, 100, 100], [1, 500, 500], [False, True, True]),
        ([5], [100], [False]),
    ],
)
def test_a_rate_is_compared_only_if_some_outcome_could_have_stood_out(errors, sizes, compared):
    slices = with_errors(errors, sizes)
    assert [each.compared == ("error_rate",) for each in slices] == compared
    assert not any(each.stands_out for each in slices)


@pytest.mark.slow
@pytest.mark.parametrize(("sizes", "rate"), [([8] * 10, 0.3), ([5, 12, 25, 400], 0.1), ([40] * 20, 0.02)])
def test_equal_groups_stand_out_in_at_most_one_sample_in_twenty(sizes, rate):
    samples = np.random.default_rng(5).binomial(sizes, rate, (300, len(sizes)))
    assert np.mean([any(each.stands_out for each in with_errors(e, sizes)) for e in samples]) <= 0.05


def undersampled(random, calibrated_at, each_class=400):
    """As many positives as negatives, from a population with 2 %, in two groups."""
    positive = np.repeat([True, False], each_class)
    odds = calibrated_at / (1 - calibrated_at) * np.exp(1.5 * (random.normal(1.5 * positive) - 0.75))
    cases = BinaryCases(positive, (Scorer("m", "probability", odds / (1 + odds)),), prevalence=0.02)
    codes = random.integers(0, 2, len(odds))
    return binary_slices(cases, 0, Answers.outright(odds > 1), Grouping("g", ("a", "b"), codes), None)


@pytest.mark.slow
def test_back_tests_keep_their_level_at_a_stated_prevalence():
    random = np.random.default_rng(6)
    samples = [undersampled(random, calibrated_at=0.02) for _ in range(200)]
    assert np.mean([any(each.back_test.fails for each in slices) for slices in samples]) <= 0.05
    assert all(each.back_test.fails for each in undersampled(random, calibrated_at=0.5))


def test_expected_positives_are_those_of_the_file_however_it_was_sampled():
    # Risks of 10 % and 50 % for 1000 and 200 people, with one negative in ten kept.
    table = {"real": [1, 0, 1, 0], "m": [0.1, 0.1, 0.5, 0.5], "n": [100, 90, 100, 10], "g": list("aabb")}
    report = informe.evaluate(table, models="m", count="n", groups="g", prevalence=1 / 6)
    tests = [group.back_test for group in report.results.models[0].groups]
    assert [(test.expected_positives, test.fails) for test in tests] == [(pytest.approx(100), False)] * 2


@pytest.mark.parametrize(("weight", "copies"), [("count", 1), ("weight", 100)])
def test_groups_are_set_against_the_reference_and_worse_is_said_in_words(weight, copies):
    sizes = {"a": (300, 100, 100, 700), "b": (100, 100, 200, 400), "c": (190, 10, 20, 580)}
    table = pd.DataFrame(
        [
            {"g": name, "real": real, "m": said, "n": size}
            for name, cells in sizes.items()
            for (real, said), size in zip([(1, 1), (1, 0), (0, 1), (0, 0)], cells, strict=True)
        ]
        * copies
    )
    report = informe.evaluate(table, models="m", groups="g", **{weight: "n"})
    a, b, c = report.results.models[0].groups
    assert (a.is_reference, a.ratios) == (True, {})
    expected = {"flagged": 9 / 8, "fnr": 2, "fpr": 8 / 3, "ppv": 4 / 9, "npv": 0.8 / 0.875}
    assert {key: each.value for key, each in b.ratios.items()} == pytest.approx(expected)
    (found,) = outline(report.results).groups.shown
    assert [found.against_the_reference(each, "fpr") for each in (b, c)] == ["worse", "better"]
    assert [found.against_the_reference(each, "ppv") for each in (b, c)] == ["worse", "better"]
