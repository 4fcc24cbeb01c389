"""Weak segments, from synthetic rows to the page."""

import numpy as np
import pandas as pd
import pytest
from samples import text
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import informe
from informe.analysis.segments import _is_new
from informe.cli.summary import summary
from informe.metrics.sampling import Sampling
from informe.metrics.segments import Contrast, Outcomes
from informe.report.gravest import gravest_finding
from informe.report.outline import outline
from informe.results.segments import Condition

INPUTS = ["edad", "ratio", "canal"]
AGENT = Condition(column="canal", values=("agente",))


def loans(shift=lambda rows: 0, size=6000):
    """The inputs drive a sound score, and `shift` adds to the log odds of the outcome alone."""
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "edad": rng.integers(18, 80, size),
            "ratio": rng.random(size).round(2),
            "canal": rng.choice(["agente", "web", "oficina", "correo", "tienda"], size),
        }
    )
    rows["logit"] = 3 * rows.ratio - rows.edad / 25 + rng.normal(size=size) - 1
    return rows.assign(p=expit(rows.logit), real=(rng.random(size) < expit(rows.logit + shift(rows))) * 1)


def by_agents(rows):
    return 1.8 * (rows.canal == "agente")


def searched(rows, **options):
    return informe.evaluate(rows, **{"truth": "real", "models": "p", "features": INPUTS} | options)


def found(rows, **options):
    return searched(rows, **options).results.models[0].weak_segments


def test_a_segment_is_set_against_the_rest_of_its_own_strata():
    # At one score, 30 of its 100 cases against 20 of 200; at the other, 30 of 50 against 40 of 100.
    counts = np.array([30, 70, 20, 180, 30, 20, 40, 60])
    outcomes = Outcomes.of(np.tile([True, False], 4), np.repeat([0.1, 0.4], 4), Sampling(8, counts))
    contrast = Contrast(outcomes, np.tile([True, True, False, False], 2))
    assert (contrast.rate, contrast.peer_rate) == pytest.approx((60 / 150, (10 + 20) / 150))
    excess = 30 - 100 * 50 / 300 + 30 - 50 * 70 / 150
    variance = 100 * 200 * 50 * 250 / (300**2 * 299) + 50 * 100 * 70 * 80 / (150**2 * 149)
    mantel_haenszel = excess / variance**0.5
    assert 0.85 * mantel_haenszel < contrast.z("more") == -contrast.z("fewer") < mantel_haenszel


def test_levels_that_fail_alike_are_one_segment_and_a_rare_one_is_not_named():
    rows = loans(lambda rows: 1.8 * rows.canal.isin(["agente", "correo"]))
    rows.loc[rows.p.nsmallest(4).index, ["canal", "real"]] = "notario", 1
    (segment,) = found(rows)
    assert segment.conditions == (Condition(column="canal", values=("agente", "correo")),)


def test_two_conditions_are_found_and_their_figures_are_those_of_the_rows():
    rows = loans(lambda rows: by_agents(rows) * (rows.ratio >= 0.6))
    report = searched(rows, threshold=0.3, cost_fp=2, cost_fn=10)
    (segment,) = report.results.models[0].weak_segments
    assert segment.conditions == (AGENT, Condition(column="ratio", low=0.6))
    own = rows.query("canal == 'agente' and ratio >= 0.6")
    cost = 2 * len(own.query("p >= 0.3 and real == 0")) + 10 * len(own.query("p < 0.3 and real == 1"))
    assert (segment.n, segment.positives, segment.error_cost) == (len(own), own.real.sum(), cost)
    assert segment.expected_positives == pytest.approx(own.p.sum())
    finding = gravest_finding(report.results)
    assert "subestima el riesgo cuando «canal» es «agente» y «ratio» es 0,6 o más" in finding.sentence
    assert f"anunciaba {round(own.p.sum())} positivos y hubo {own.real.sum()}." in finding.size.replace(
        "\xa0", " "
    )
    (row,) = report.tables()["weak_segments"].itertuples()
    assert (row.n, row.fault, row.error_cost) == (len(own), "more", cost)


def test_neither_a_high_risk_nor_a_poor_calibration_is_a_segment():
    rows = loans()
    assert found(rows.assign(p=rows.p**4), features=[*INPUTS, "logit"]) == ()


@pytest.mark.slow
def test_the_scale_of_the_scores_and_the_order_of_the_rows_play_no_part():
    rows = loans(by_agents)
    (segment,) = found(rows)
    assert found(rows.sample(frac=1, random_state=0)) == (segment,)
    (points,) = found(rows.assign(p=600 - 40 * rows.logit), lower_is_positive=["p"])
    assert (points.conditions, points.peer_rate, points.forecast) == ((AGENT,), segment.peer_rate, None)


def test_fewer_positives_and_missing_values_are_found_without_their_mirror_image():
    rows = loans(lambda rows: -2 * (rows.index % 4 == 0) + (rows.index % 4 != 0) * by_agents(rows))
    segments = found(rows.assign(edad=rows.edad.where(rows.index % 4 != 0)))
    told = {each.fault: each.conditions for each in segments}
    assert len(segments) == 2
    assert told["fewer"] == (Condition(column="edad", is_missing=True),)
    assert AGENT in told["more"]


def test_scores_that_tell_nothing_are_found_though_their_mean_is_right():
    rows = loans()
    is_own = rows.canal == "agente"
    rows.loc[is_own, "real"] = np.random.default_rng(2).permutation(rows.real[is_own])
    (segment,) = found(rows)
    assert (segment.fault, segment.conditions) == ("flat", (AGENT,))
    assert segment.auc == pytest.approx(roc_auc_score(rows.real[is_own], rows.p[is_own]))
    assert segment.peer_auc == pytest.approx(roc_auc_score(rows.real[~is_own], rows.p[~is_own]), abs=0.03)


@pytest.mark.parametrize("classes", [2, 3])
def test_answers_are_weak_where_they_err_more_than_the_same_answers_elsewhere(classes):
    rows = loans()
    rows["p"] = np.digitize(rows.ratio, [0.5, 0.8][: classes - 1])
    is_wrong = np.random.default_rng(2).random(len(rows)) < expit(rows.p - 3 + by_agents(rows))
    (segment,) = found(rows.assign(real=(rows.p + is_wrong) % classes))
    assert (segment.conditions, segment.errors) == ((AGENT,), is_wrong[rows.canal == "agente"].sum())


def test_counted_rows_give_the_figures_of_the_rows_written_out():
    rows = loans(by_agents).assign(p=lambda rows: rows.p.round(1))
    counted = rows.groupby(["real", "p", "canal"]).size().reset_index(name="casos")
    (whole,), (segment,) = found(rows, features=["canal"]), found(counted, features=["canal"], count="casos")
    assert (segment.conditions, segment.n) == (whole.conditions, whole.n)
    assert segment.peer_rate == pytest.approx(whole.peer_rate)


def test_rates_are_weighted_and_cases_are_not():
    rows = loans(by_agents).assign(peso=lambda rows: 3 - 2 * rows.real)
    (segment,), own = found(rows, weight="peso"), rows.query("canal == 'agente'")
    assert (segment.n, segment.rate) == (len(own), pytest.approx(np.average(own.real, weights=own.peso)))


def test_a_subjects_repeated_rows_are_no_further_evidence():
    rows = loans(size=300).rename_axis("cliente").reset_index()
    assert found(pd.concat([rows] * 20), subject="cliente") == ()


def test_no_segment_is_under_the_floor():
    rows = loans(lambda rows: 4 * (rows.index < 150))
    rows.loc[:149, "canal"] = "quiosco"
    assert found(rows, min_cell=150)[0].conditions[0].values == ("quiosco",)
    assert "quiosco" not in searched(rows, min_cell=151).to_json()


@pytest.mark.parametrize(
    ("start", "stop", "is_new"),
    [(40, 80, True), (35, 80, True), (10, 80, False), (36, 80, False), (40, 96, False)],
    ids=["apart", "five shared", "a repeat", "four shared", "four left over"],
)
def test_a_further_segment_repeats_none_and_leaves_no_handful_to_subtract(start, stop, is_new):
    rows = np.arange(100)
    assert _is_new((rows >= start) & (rows < stop), [rows < 40], Sampling(100), 5) == is_new


@pytest.mark.parametrize("size", [12, 300])
def test_few_cases_are_said_to_show_nothing(size):
    model = searched(loans(size=size)).results.models[0]
    assert (model.weak_segments, model.segment_search.detectable_share) == ((), None)


@pytest.mark.slow
def test_the_section_tells_each_segment_or_what_could_have_been_missed():
    assert "Subestima el riesgo cuando «canal» es «agente»." in text(searched(loans(by_agents)), "#segments")
    assert "podría haber pasado inadvertido si reuniera menos del" in text(searched(loans()), "#segments")


def test_the_terminal_tells_a_weak_segment_that_is_only_a_caveat():
    results = searched(loans(lambda rows: 0.4 * (rows.canal == "agente"), size=40_000)).results
    assert "weak_segment" not in [finding.code for finding in outline(results).summary.gravest]
    assert "subestima el riesgo cuando «canal» es «agente»" in summary(results, [], None)
