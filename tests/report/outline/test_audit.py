import numpy as np
import pytest
from samples import codes, generated, text
from scipy import stats

import informe
from informe.metrics.intervals import p_of_zero, wald
from informe.report.outline.audit import audit
from informe.results.changes import movements, significant_changes
from informe.results.data import months_in


@pytest.fixture
def chain(tmp_path):
    """Each call is the next report of a chain."""
    saved = []

    def next_report(data, **options):
        options = {"models": "m", "threshold": 0.3} | options
        report = informe.evaluate(data, previous_report=saved[-1] if saved else None, **options)
        saved.append(tmp_path / f"{len(saved)}.json")
        report.save(saved[-1])
        return report

    return next_report


def late(data):
    return data | {"real": [None] * len(data["real"])}


def dated(month, seed):
    return generated(seed=seed) | {"dia": [f"{month}-15"] * 400}


def test_the_p_read_off_a_normal_interval_is_that_of_the_z_test():
    assert p_of_zero(wald(-0.3, 0.01)) == pytest.approx(2 * stats.norm.sf(3))


@pytest.mark.parametrize(
    ("period", "first", "last"), [("1-03", 14, 14), ("1-T2", 15, 17), ("1", 12, 23), ("1-11/2-01", 22, 24)]
)
def test_a_period_spans_its_months(period, first, last):
    assert months_in(period) == range(first, last + 1)


def test_a_real_change_that_is_small_is_no_alarm(chain):
    counts = {"real": [0, 0, 1, 1], "m": [0.1, 0.6, 0.1, 0.6]}
    chain(counts | {"n": [80_000, 20_000, 20_000, 30_000]}, count="n")
    found = audit(chain(counts | {"n": [78_000, 22_000, 20_000, 30_000]}, count="n").results)
    assert {"fpr", "psi"} <= {each.figure for each in found.changes}
    assert (found.headline, found.is_alarm) == (None, False)


def test_an_improvement_is_told_but_is_no_alarm(chain):
    counts = {"real": [0, 0, 1, 1], "m": [0.1, 0.6, 0.1, 0.6]}
    chain(counts | {"n": [4000, 1000, 500, 1500]}, count="n")
    found = audit(chain(counts | {"n": [4300, 700, 200, 1800]}, count="n").results)
    assert (found.headline.is_improvement, found.is_alarm) == (True, False)


def test_after_late_outcomes_the_comparison_is_with_the_last_report_that_had_them(chain):
    chain(generated(m=2))
    last = chain(generated(seed=1, m=2)).results
    assert audit(chain(late(generated(seed=2, m=2))).results).scope == "scores"
    now = chain(generated(seed=3, m=0.5)).results
    fall = next(each for each in significant_changes(now) if each.figure == "auc")
    assert (fall.against, fall.since.report_id, fall.is_alarm) == ("last", last.report_id, True)
    assert now.models[0].drift.auc_change.value == now.models[0].auc.value - last.models[0].auc.value


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "options"), [(["0", "1"], {}), (["bueno", "malo"], {"order": {"real": ["bueno", "malo"]}})]
)
def test_a_chain_can_start_without_outcomes(chain, classes, options):
    def named(data):
        return data | {"real": np.array(classes)[data["real"]]}

    start = chain(late(generated(m=2)), positive=classes[1], **options)
    assert "solo sirve de referencia" in text(start)
    second = chain(named(generated(seed=1, m=2)))
    assert {each.figure for each in movements(second.results)} == {"psi", "flagged", "unanswered"}
    assert "No hay con qué comparar" in text(second)
    assert significant_changes(chain(named(generated(seed=2, m=0.5))).results)[0].figure == "auc"


def test_errors_are_not_compared_across_a_change_of_rule(chain):
    chain(generated())
    chain(generated(seed=1), threshold=0.8)
    made = movements(chain(generated(seed=2), threshold=0.8).results)
    assert [each.against for each in made if each.figure == "fnr"] == ["previous"]
    assert [each.against for each in made if each.figure == "auc"] == ["first", "previous"]


def test_cases_judged_anywhere_in_the_chain_are_a_doubt(chain):
    first = chain(generated()).results
    assert chain(generated(seed=1), criteria="auc>0,6").results.verdict == "met"
    again = chain(generated(), criteria="auc>0,6")
    assert (again.results.doubts, again.results.verdict) == (("same_data",), "inconclusive")
    assert "same_data" in codes(again)
    assert audit(again.results).same_cases_as.report_id == first.report_id


@pytest.mark.parametrize("option", ["groups", "features"])
def test_another_breakdown_does_not_make_the_cases_new(chain, option):
    zones = {"zona": ["N", "S"] * 200}
    chain(generated())
    assert chain(generated() | zones, **{option: "zona"}).results.doubts == ("same_data",)
    assert chain(generated(seed=1) | zones).results.doubts == ()


@pytest.mark.slow
def test_the_history_goes_by_period_and_says_when_one_is_not_later(chain):
    chain(dated("2025-01", 0), date="dia")
    assert not audit(chain(dated("2025-03", 1), date="dia").results).is_out_of_order
    report = chain(dated("2025-02", 2), date="dia")
    assert [past.period for past in report.results.history] == ["2025-01", "2025-03"]
    assert "de 2025-02, no son posteriores a los del informe anterior, de 2025-03" in text(report)
    assert "por periodo de los datos" in text(report)
