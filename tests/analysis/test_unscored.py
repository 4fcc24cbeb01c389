"""A model gains nothing by leaving cases without a score.

The worst case is checked against a report on the same rows, in which the wrong answers are written out.
"""

import numpy as np
import pandas as pd
import pytest
from samples import generated, text
from sklearn.metrics import roc_auc_score

import informe

SIZE = 1200
CLASS_COSTS = {"a": {"a": 0, "b": 1, "c": 5}, "b": {"a": 3, "b": 0, "c": 1}, "c": {"a": 1, "b": 2, "c": 0}}
DESIGNS = {
    "plain": {},
    "weights": {"weight": "w"},
    "subjects": {"subject": "s"},
    "counts": {"count": "n"},
    "all": {"weight": "w", "subject": "s", "count": "n"},
}


def with_design(frame):
    random, size = np.random.default_rng(1), len(frame)
    return frame.assign(
        g=random.choice(["x", "y"], size, p=[0.6, 0.4]),
        w=random.uniform(0.5, 2, size),
        s=random.integers(0, size // 2, size),
        n=random.integers(1, 4, size),
        amount=random.uniform(5, 15, size).round(2),
    )


def two_classes():
    return with_design(pd.DataFrame(generated(SIZE, m=2.5, rival=1.0)))


def three_classes():
    random = np.random.default_rng(0)
    real = random.integers(0, 3, SIZE)
    odds = np.exp(random.normal(2.5 * np.eye(3)[real]))
    frame = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=["p_a", "p_b", "p_c"])
    return with_design(frame.assign(real=np.array(["a", "b", "c"])[real]))


def first_of(rows, count):
    return rows & (rows.cumsum() <= count)


def without_scores(frame, rows, columns=("m",)):
    return frame.assign(**{name: frame[name].mask(rows) for name in columns})


def evaluated(frame, **options):
    return informe.evaluate(frame, **{"truth": "real", "models": ["m"]} | options)


def of_classes(frame, **options):
    return informe.evaluate(frame, truth="real", probabilities=["p_{clase}"], **options).results


def page_one(report):
    return text(report, "#summary")


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize("design", [*DESIGNS.values(), {"prevalence": 0.1}], ids=[*DESIGNS, "prevalence"])
@pytest.mark.slow
def test_the_worst_case_is_the_report_with_the_wrong_answers_written_out(design):
    frame = two_classes()
    gaps = frame.index % 17 == 0
    criteria = ["sensibilidad>=0,3", "fpr<=0,5", "vpp>=0,2", "f1>=0,2", "auc>=0,6", "gini>=0,2", "coste<=9"]
    criteria += ["exactitud[g]>=0,5", "auc[g]>=0,6", "sensibilidad[0]>=0,5", "razon_de_exactitud[g]>=0,5"]
    options = {"threshold": 0.5, "criteria": criteria, "groups": ["g"], "cost_fp": 1, "cost_fn": "amount"}
    found = evaluated(without_scores(frame, gaps), **options, **design).results
    written = evaluated(frame.assign(m=frame.m.mask(gaps, 1.0 - frame.real)), **options, **design).results
    for own, expected in zip(found.criteria, written.criteria, strict=True):
        assert own.state == "met", own.rule
        assert ends(own.worst_case) == pytest.approx(ends(expected.estimate)), own.rule


def test_a_model_that_skips_the_positives_it_would_miss_has_not_shown_its_sensitivity():
    frame = two_classes()
    gaps = (frame.real == 1) & (frame.m < 0.5)
    report = evaluated(without_scores(frame, gaps), threshold=0.5, criteria=["sensibilidad>=0,9"])
    (judged,) = report.results.criteria
    assert (judged.estimate.value, judged.state, judged.basis) == (1, "inconclusive", "unscored")
    assert judged.worst_case.value == pytest.approx(1 - gaps.sum() / frame.real.sum())
    assert f"{gaps.sum()} casos sin puntuación" in judged.reason
    assert "acote los datos con un filtro" in judged.reason
    assert f"«m» deja {gaps.sum()} casos sin puntuación" in page_one(report)
    assert "--filtro" not in page_one(report)


def test_a_filter_narrows_the_scope_to_the_cases_that_the_model_is_for():
    frame = two_classes()
    frame, options = without_scores(frame, frame.g == "y"), {"criteria": ["auc>=0,8"]}
    assert evaluated(frame, **options).results.verdict == "inconclusive"
    assert evaluated(frame, **options, where={"g": "x"}).results.verdict == "met"


def test_gaps_excuse_no_failure_and_a_few_do_not_reach_page_one():
    frame = two_classes()
    report = evaluated(without_scores(frame, frame.index < 3), criteria=["auc>=0,999", "auc>=0,8"])
    assert [each.state for each in report.results.criteria] == ["not_met", "met"]
    assert "sin puntuación" not in page_one(report)


def test_other_figures_are_doubted_when_one_class_loses_many_cases():
    frame = two_classes()
    frame = without_scores(frame, first_of(frame.real == 1, 110))
    results = evaluated(frame, criteria=["brier<=0,5", "exactitud>=0,5"], threshold=0.5).results
    assert results.data.share_dropped < 0.1
    assert [(each.state, each.doubts) for each in results.criteria] == [
        ("inconclusive", ("rows_dropped",)),
        ("met", ()),
    ]


@pytest.mark.parametrize(("count", "state"), [(40, "met"), (110, "inconclusive")])
def test_the_gaps_of_another_model_are_no_errors_but_many_are_a_doubt(count, state):
    frame = two_classes()
    frame = without_scores(frame, first_of(frame.real == 1, count), ["rival"])
    judged = evaluated(frame, models=["m", "rival"], criteria=["auc>=0,9"]).results.criteria[0]
    assert (judged.state, judged.worst_case) == (state, None)


def test_a_group_with_no_scores_at_all_is_not_passed_over():
    frame = two_classes()
    frame.loc[:39, "g"] = "z"
    results = evaluated(
        without_scores(frame, frame.g == "z"), groups=["g"], criteria=["exactitud[g]>=0,5"], threshold=0.5
    ).results
    assert (results.criteria[0].basis, results.criteria[0].worst_case.value) == ("unscored", 0)


def test_a_model_does_not_beat_another_by_skipping_cases():
    frame = two_classes().assign(rival=lambda rows: rows.m)
    frame["m"] = generated(SIZE, m=3.5)["m"]
    options = {"models": ["m", "rival"], "criteria": ["mejora_de_auc>=0", "mejora_de_exactitud>=0"]}
    for count, basis in ((0, "interval"), (100, "unscored")):
        results = evaluated(without_scores(frame, frame.index < count), **options, threshold=0.5).results
        assert [each.basis for each in results.criteria[:2]] == [basis, basis]


def test_the_worst_score_follows_the_direction_of_the_scale():
    frame = two_classes()
    gaps = frame.index % 17 == 0
    turned = without_scores(frame.assign(m=-10 * frame.m), gaps)
    (judged,) = evaluated(turned, lower_is_positive=["m"], criteria=["auc>=0,6"]).results.criteria
    assert judged.worst_case.value == pytest.approx(
        roc_auc_score(frame.real, frame.m.mask(gaps, 1 - frame.real))
    )


def test_an_unscored_row_with_no_amount_costs_as_the_dearest_of_its_class():
    frame = two_classes()
    gaps = first_of(frame.real == 1, 5)
    options = {"threshold": 0.5, "cost_fp": 1, "cost_fn": "amount", "criteria": ["coste<=9"]}
    results = evaluated(without_scores(frame, gaps, ["m", "amount"]), **options).results
    seen, dearest = results.criteria[0].estimate.value, frame.amount[~gaps & (frame.real == 1)].max()
    assert results.criteria[0].worst_case.value == pytest.approx((seen * (SIZE - 5) + 5 * dearest) / SIZE)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.slow
def test_a_saving_is_clear_only_if_it_outlasts_the_gaps(design):
    frame, options = two_classes(), {"cost_fp": 1, "cost_fn": 10, **design}
    few = evaluated(without_scores(frame, first_of(frame.real == 1, 3)), **options).results
    many = evaluated(without_scores(frame, first_of(frame.real == 1, 65)), **options).results
    assert few.recommendation.evidence == "clear"
    assert many.recommendation.saving_per_case.is_above(0)
    assert (many.recommendation.evidence, many.doubts) == ("inconclusive", ())


def test_the_worst_saving_charges_each_gap_against_the_rule_with_no_model():
    frame = two_classes()
    report = evaluated(without_scores(frame, first_of(frame.real == 1, 65)), cost_fp=1, cost_fn=10)
    advice = report.results.recommendation
    assert advice.baseline.action == "flag_all"
    expected = (advice.saving_per_case.value * (SIZE - 65) - 65 * 10) / SIZE
    assert advice.worst_case_saving.value == pytest.approx(expected)
    assert "el ahorro deja de ser seguro si los casos sin puntuación" in page_one(report)
    assert "65 casos sin puntuación" in page_one(report)


def test_a_rule_in_use_of_the_same_model_has_the_same_gaps():
    frame = two_classes()
    frame = without_scores(frame, first_of(frame.real == 1, 110))
    advice = evaluated(frame, cost_fp=1, cost_fn=10, threshold=0.99).results.recommendation
    assert advice.evidence == "clear"
    assert advice.worst_case_saving.value == pytest.approx(advice.saving_per_case.value * (SIZE - 110) / SIZE)


@pytest.mark.parametrize("design", [{}, DESIGNS["all"]], ids=["plain", "all"])
def test_with_many_classes_a_gap_is_the_worst_error_for_each_figure(design):
    frame = three_classes()
    gaps = (frame.index % 17 == 0).astype(bool)
    criteria = ["exactitud>=0,5", "coste<=2", "vpp[b]>=0,4", "auc[b]>=0,6", "auc>=0,6"]
    results = of_classes(
        without_scores(frame, gaps, ["p_a"]), criteria=criteria, cost_matrix=CLASS_COSTS, **design
    )
    shares, prices = frame[["p_a", "p_b", "p_c"]].to_numpy(), pd.DataFrame(CLASS_COSTS).T.to_numpy()
    real, said = frame.real.map("abc".index).to_numpy(), (shares @ prices).argmin(axis=1)
    mass = (frame.w * frame.n).to_numpy() if design else np.ones(SIZE)
    says_b = np.where(gaps, real != 1, said == 1)
    scores = np.where(gaps[:, None], 1 - np.eye(3)[real], shares)

    def auc(k, rows):
        return roc_auc_score(real[rows] == k, scores[rows, k], sample_weight=mass[rows])

    assert [each.worst_case.value for each in results.criteria] == pytest.approx(
        [
            np.average((said == real) & ~gaps, weights=mass),
            np.average(np.where(gaps, prices.max(axis=1)[real], prices[real, said]), weights=mass),
            np.average(real[says_b] == 1, weights=mass[says_b]),
            auc(1, real >= 0),
            np.mean([auc(k, real != left_out) for k in range(3) for left_out in range(3) if k != left_out]),
        ]
    )
    assert results.recommendation.evidence == "clear"


def test_with_many_classes_gaps_can_undo_a_saving():
    frame = three_classes()
    advice = of_classes(
        without_scores(frame, frame.index % 4 == 0, ["p_a"]), cost_matrix=CLASS_COSTS
    ).recommendation
    assert (advice.evidence, advice.is_undone_by_gaps) == ("inconclusive", True)


def test_a_class_that_is_never_scored_is_a_doubt():
    frame = three_classes()
    frame = frame.assign(real=frame.real.mask(frame.index < 10, "d"), p_d=0.0)
    results = of_classes(without_scores(frame, frame.real == "d", ["p_a"]), criteria=["exactitud>=0,5"])
    assert results.criteria[0].doubts == ("rows_dropped",)


def test_the_worst_case_does_not_depend_on_the_order_of_the_rows():
    frame = two_classes()
    frame = without_scores(frame.assign(m=frame.m.round(1)), frame.index % 29 == 0)
    options = {"cost_fp": 1, "cost_fn": 3, "criteria": ["auc>=0,6"], **DESIGNS["all"]}
    first, second = (
        evaluated(rows, **options).results for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    assert first.recommendation.worst_case_saving is not None
    assert first.report_id == second.report_id


@pytest.mark.slow
def test_verification_notices_a_change_in_the_rows_with_no_score(tmp_path):
    frame = without_scores(two_classes(), np.arange(SIZE) < 20)
    report = evaluated(frame, criteria=["auc>=0,6"])
    report.save(tmp_path / "report.json")
    changed = frame.assign(real=frame.real.mask(frame.index < 20, 1))
    assert evaluated(changed).results.data.fingerprint == report.results.data.fingerprint
    assert informe.verify(tmp_path / "report.json", frame).holds
    assert not informe.verify(tmp_path / "report.json", changed).holds


@pytest.mark.parametrize("rule", [{"cost_review": 0.3}, {"rule": "per_case"}, {"capacity": 0.3}], ids=str)
@pytest.mark.slow
def test_a_gap_is_an_error_under_any_kind_of_rule(rule):
    frame = two_classes()
    frame = without_scores(frame, first_of(frame.real == 1, 5))
    results = evaluated(frame, cost_fp=1, cost_fn="amount", criteria=["sensibilidad>=0,5"], **rule).results
    (judged,), positives = results.criteria, frame.real.sum()
    assert judged.worst_case.value == pytest.approx(judged.estimate.value * (positives - 5) / positives)
    assert results.recommendation.worst_case_saving.value < results.recommendation.saving_per_case.value


@pytest.mark.parametrize("most_rows", [20_000, 12_000], ids=["whole", "each model apart"])
@pytest.mark.slow
def test_an_engine_gives_the_same_worst_case(most_rows, tmp_path, monkeypatch):
    monkeypatch.setattr("informe.maxima.MOST_ENGINE_ROWS", most_rows)
    monkeypatch.setattr("informe.maxima.MOST_ENGINE_CELLS", 8000)
    frame = pd.DataFrame(generated(20_000, m=1.5, rival=1.0)).round(3)
    without_scores(frame, frame.index % 17 == 0).to_parquet(path := tmp_path / "cases.parquet")
    options = {"models": ["m", "rival"], "criteria": ["auc>=0,6"]}
    counted, read = (evaluated(path, engine=engine, **options).results for engine in ("duckdb", None))
    assert ends(counted.criteria[0].worst_case) == pytest.approx(ends(read.criteria[0].worst_case))


def test_only_the_gaps_of_the_judged_partition_count():
    frame = two_classes()
    frame = without_scores(frame, frame.index % 17 == 0)
    (part,) = evaluated(frame, partition={"g": "x"}, criteria=["auc>=0,6"]).results.criteria
    (alone,) = evaluated(frame[frame.g == "x"], criteria=["auc>=0,6"]).results.criteria
    assert part.worst_case == alone.worst_case


def test_page_one_counts_blank_labels():
    frame = two_classes()
    labels = frame.real.map({0: "no", 1: "sí"})
    page = page_one(evaluated(frame.assign(real=labels, m=labels.mask(frame.index < 120))))
    assert "«m» deja 120 casos sin respuesta" in page


def test_page_one_names_the_rest():
    report = evaluated(three_classes().rename(columns={"p_a": "m"}), positive="a")
    assert "Se evalúa «a» frente al resto: «b» y «c»." in page_one(report)


def test_a_notice_says_which_spellings_were_merged():
    frame = two_classes()
    labels = frame.real.map({0: "sano", 1: "enfermo"}).mask((frame.real == 0) & (frame.index < 9), "Sano")
    (notice,) = evaluated(frame.assign(real=labels), positive="enfermo").results.notices_with_code(
        "spellings_merged"
    )
    assert "«Sano» como «sano»" in notice.text
