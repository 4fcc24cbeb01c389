"""Estimates for the cases that wait, against the true risks of a synthetic population."""

import json
import re
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest
from samples import undrawn
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import informe
from informe.analysis.track_record import expectations_to_keep
from informe.cli.summary import summary
from informe.metrics.intervals import Estimate
from informe.report.gravest import gravest_finding
from informe.report.outline.estimates import Pair
from informe.report.outline.findings import findings
from informe.report.outline.findings.finding import Gravity
from informe.report.sheets import sheets
from informe.signoff.recomputation import recompute

OPTIONS = {"truth": "real", "models": ["p"], "positive": "1", "threshold": 0.3, "cost_fp": 1, "cost_fn": 4}
STORED = Path(__file__).parents[1] / "stored"


def loans(seed, n=3000, shift=0.0, extra_risk=0.0):
    """Synthetic cases whose score ranks them rightly, but is not their risk."""
    random = np.random.default_rng(seed)
    x = random.normal(shift, 1, n)
    risk = expit(1.5 * x - 1.5 + extra_risk)
    columns = {"p": expit(x - 1).round(4), "risk": risk, "importe": random.integers(2, 9, n)}
    return pd.DataFrame(columns | {"real": (random.random(n) < risk) * 1.0})


def blind(rows):
    return rows.assign(real=np.nan)


def report(rows, folder=None, after=None, **options):
    previous = {}
    if after:
        (path := folder / f"{after.results.report_id}.json").write_text(after.to_json())
        previous = {"previous_report": path}
    return informe.evaluate(rows, **(OPTIONS | previous | options))


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def codes(made):
    return {each.code for each in findings(made.results)}


def verifies(made, rows):
    return not recompute(made.results, json.loads(made.to_json()), rows, None).differences


@pytest.fixture(scope="module")
def first():
    return report(loans(1))


def test_estimates_follow_the_true_risks_and_meet_no_criterion(first, tmp_path):
    rows = loans(2, shift=0.7)
    options = {"cost_fn": "importe", "cost_use": {"p": 0.5}, "criteria": ["sensibilidad>=0,1"]}
    made = report(blind(rows), tmp_path, first, **options)
    own, flagged, risk = made.results.models[0].estimated, rows.p >= 0.3, rows.risk
    assert holds(own.sensitivity, risk[flagged].sum() / risk.sum())
    assert holds(own.specificity, (1 - risk)[~flagged].sum() / (1 - risk).sum())
    assert holds(own.ppv, risk[flagged].mean())
    assert holds(own.fn, risk[~flagged].sum())
    assert holds(own.cost_per_case, np.where(flagged, 1 - risk, risk * rows.importe).mean() + 0.5)
    twice = np.repeat([1, 0], len(rows)), np.tile(rows.p, 2)
    assert holds(own.auc, roc_auc_score(*twice, sample_weight=np.append(risk, 1 - risk)))
    assert own.sensitivity.high - own.sensitivity.low < 0.06
    assert "cost_per_case" not in own.measured  # the prices have changed
    assert made.results.verdict == "inconclusive"
    assert "estimated_worse" in codes(made)
    assert "siguen significando lo mismo" in undrawn(made)
    assert verifies(made, blind(rows))


@pytest.mark.slow
def test_rows_with_an_empty_truth_are_estimated_alike_in_any_order():
    rows = pd.concat([loans(1, 800), blind(loans(2, 400, shift=1))], ignore_index=True)
    rows = rows.assign(peso=1 + rows.index % 3 / 7, cliente=rows.index // 2)
    options = {"weight": "peso", "subject": "cliente", "cost_fn": "importe"}
    own, again = (report(each, **options).results.models[0].estimated for each in (rows, rows[::-1]))
    assert own == again
    assert (own.n, own.report_id) == (400, None)
    assert sum(own.figure(cell).value for cell in ("tp", "fn", "fp", "tn")) == pytest.approx(
        rows.peso[800:].sum()
    )


def test_counted_rows_give_the_estimates_of_their_cases(first, tmp_path):
    rows = blind(loans(2, 600)).assign(p=lambda each: each.p.round(2))
    counted = blind(rows.groupby("p").size().reset_index(name="n"))
    plain = report(rows, tmp_path, first).results.models[0].estimated
    short = report(counted, tmp_path, first, count="n").results.models[0].estimated
    assert short.scores_hash == plain.scores_hash
    assert vars(short.auc) == pytest.approx(vars(plain.auc))
    assert vars(short.cost_per_case) == pytest.approx(vars(plain.cost_per_case))


@pytest.mark.parametrize("kind", ["points", "labels"])
def test_points_and_labels_are_estimated(kind, tmp_path):
    def scored(rows):
        return rows.assign(p=(900 - 600 * rows.p).round() if kind == "points" else (rows.p >= 0.3) * 1)

    options = {"threshold": 720, "lower_is_positive": ["p"]} if kind == "points" else {"threshold": None}
    rows = loans(2, 1000)
    made = report(blind(scored(rows)), tmp_path, report(scored(loans(1)), **options), **options)
    assert holds(made.results.models[0].estimated.ppv, rows.risk[rows.p >= 0.3].mean())
    assert "estimated_worse" not in codes(made)


@pytest.mark.slow
def test_outcomes_are_set_beside_the_estimate_of_their_own_rows(first, tmp_path):
    rows = loans(2, extra_risk=1.0)
    waiting = report(blind(rows), tmp_path, first)
    later = report(blind(loans(3, 500)), tmp_path, waiting)
    assert later.results.models[0].estimated.report_id == first.results.report_id
    arrived = report(rows, tmp_path, later)
    check = arrived.results.models[0].estimate_check
    assert (check.report_id, check.match) == (waiting.results.report_id, "rows")
    assert check.figures["ppv"] == waiting.results.models[0].estimated.ppv
    quiet = arrived.results.model_copy(update={"alarms": ()})
    for results, gravity in ((arrived.results, Gravity.WARNING), (quiet, Gravity.CAVEAT)):
        assert [each.gravity for each in findings(results) if each.code == "worse_than_estimated"] == [
            gravity
        ]
    assert sheets(arrived.results)["estimate_checks"][0]["is_outside"]
    assert "fuera del intervalo" in arrived.to_html()
    assert verifies(arrived, rows)


@pytest.mark.parametrize(("errors", "warns"), [(2.5, False), (2.65, True)])
def test_one_figure_of_five_warns_only_past_the_normal_quantile_of_one_percent(errors, warns):
    pair = Pair("cost_per_case", Estimate(2, 2 - 1.96, 2 + 1.96), 2 + errors)  # that quantile is 2.576
    assert (pair.is_outside, pair.came_worse) == (True, warns)


@pytest.mark.slow
def test_rows_that_mature_are_set_beside_their_part_of_the_estimate(tmp_path):
    months = [loans(k, 500, shift=k // 3).assign(fecha=f"2026-0{k}-15") for k in (1, 2, 3, 4)]
    options = {"date": "fecha", "maturity": "2m"}
    before = report(pd.concat(months[:3]), **options)
    assert before.results.models[0].estimated.n == 1000
    after = report(pd.concat(months), tmp_path, before, **options)
    check = after.results.models[0].estimate_check
    assert check.match == "part"
    assert holds(check.figures["ppv"], months[1].risk[months[1].p >= 0.3].mean())
    assert verifies(after, pd.concat(months))


def test_a_much_worse_estimate_is_the_gravest_finding_of_a_sound_report():
    months = [loans(1).assign(fecha="2026-01-15"), loans(2, shift=1).assign(fecha="2026-02-15")]
    found = gravest_finding(report(pd.concat(months), date="fecha", maturity="1m").results)
    assert found.code == "estimated_worse"
    assert "siguen significando lo mismo" in found.sentence


@pytest.mark.parametrize(
    ("rows", "options", "hindrance"),
    [
        (loans(2, 20), {}, "few_waiting"),
        (loans(2, 200), {"prevalence": 0.05}, "prevalence"),
        (loans(2, 200, shift=6), {}, "unseen_scores"),
        (loans(2, 200).assign(importe=0), {"cost_fn": "importe"}, "unknown_costs"),
    ],
)
def test_what_cannot_be_estimated_is_named(rows, options, hindrance, first, tmp_path):
    model = report(blind(rows), tmp_path, first, **options).results.models[0]
    assert model.not_estimated == hindrance
    assert model.estimated is None or model.estimated.cost_per_case.value is None


def test_training_data_give_no_estimate(tmp_path):
    made = report(blind(loans(2, 200)), tmp_path, report(loans(1, 500), sample="entrenamiento"))
    assert made.results.models[0].not_estimated == "no_record"


def test_many_classes_are_refused_by_name():
    labels = np.random.default_rng(1).choice(["a", "b", "c"], (2, 300))
    rows = pd.DataFrame({"real": [*labels[0, :250], *[None] * 50], "p": labels[1]})
    assert (
        informe.evaluate(rows, truth="real", models=["p"]).results.models[0].not_estimated == "many_classes"
    )


def test_an_audit_with_no_waiting_rows_stores_nothing_for_estimates(first, tmp_path):
    results = report(loans(2, 500), tmp_path, first).results
    assert not results.previous.expectations
    assert results.models[0].estimated is None


def test_ranges_meet_a_floor_that_was_raised(tmp_path):
    made = report(blind(loans(2, 200)), tmp_path, report(loans(1, 1000), min_cell=1), min_cell=25)
    assert made.results.previous.expectations["p"].record.ranges.masses.min() >= 25


@pytest.mark.parametrize("schema", ["schema-1", "schema-2"])
def test_stored_reports_give_a_track_record(schema):
    results = informe.load(STORED / schema / "informe.json").results
    as_sampled = {"settings": results.settings.model_copy(update={"prevalence": None})}
    model = results.models[0]
    ranges = expectations_to_keep(results.model_copy(update=as_sampled), 5)[model.name].record.ranges
    assert sum(ranges.positives) == pytest.approx(model.confusion.positives)
    assert sum(ranges.negatives) == pytest.approx(model.confusion.negatives)


def test_page_one_of_a_quiet_month_gives_one_estimate_with_its_proviso(first, tmp_path):
    made = report(blind(loans(2, 500)), tmp_path, first)
    page = lxml.html.fromstring(undrawn(made)).get_element_by_id("summary")
    text = " ".join(page.text_content().split())
    assert "siguen significando lo mismo, para el modelo «p» se estima un coste de" in text
    assert "por caso. No se podrá comprobar" in text


def test_the_terminal_gives_the_estimated_auc_by_its_name():
    waiting = loans(2)
    told = summary(report(pd.concat([loans(1), blind(waiting)])).results, [], None)
    stated = re.search(r"3000 casos sin resultado: .*; un AUC de (0,\d\d);", told)
    assert float(stated[1].replace(",", ".")) == pytest.approx(
        roc_auc_score(waiting.real, waiting.p), abs=0.03
    )
