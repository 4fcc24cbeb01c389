import json

import numpy as np
import pandas as pd
import pytest
from samples import text

import informe
from informe.report.outline.findings import findings
from informe.results.identity import report_id

COUNTS = {"real": [0, 0, 1, 1], "m": [0.1, 0.6, 0.1, 0.6]}
GOOD, BAD = [800, 200, 100, 400], [600, 400, 250, 250]  # their AUC are 0.8 and 0.55


@pytest.fixture
def chain(tmp_path):
    """Each call is the next report of a chain."""
    saved = []

    def next_report(data, **options):
        options = {"models": "m", "threshold": 0.3, "count": "n" if "n" in data else None} | options
        report = informe.evaluate(data, previous_report=saved[-1] if saved else None, **options)
        saved.append(tmp_path / f"{len(saved)}.json")
        report.save(saved[-1])
        return report

    return next_report


def month(sizes, extra=0):
    return COUNTS | {"n": [size + extra for size in sizes]}


def late(data):
    return data | {"real": [None] * len(data["real"])}


def with_gaps(lost, extra=0):
    return {"real": [*COUNTS["real"], 0], "m": [*COUNTS["m"], None], "n": [*month(GOOD, extra)["n"], lost]}


def daily(first, days, per_day):
    dates = np.datetime64(first) + np.repeat(np.arange(days), 4)
    return {key: values * days for key, values in COUNTS.items()} | {
        "n": [8 * per_day // 15, 2 * per_day // 15, per_day // 15, 4 * per_day // 15] * days,
        "dia": dates.astype(str),
    }


def figures(report):
    return [alarm.figure for alarm in report.results.alarms]


def test_no_alarm_meets_the_criterion_even_in_a_first_report_of_few_cases(chain):
    assert chain(month([8, 2, 1, 4]), criteria="alarmas<=0").results.verdict == "met"


def test_an_alarm_fails_the_criterion_and_only_warns_as_a_warning(chain):
    chain(month(GOOD))
    results = chain(month(BAD), criteria="alarmas<=9", warning_criteria="alarmas<=0").results
    auc = results.alarms[0]
    assert (auc.figure, auc.model, auc.before, auc.now) == ("auc", "m", *map(pytest.approx, (0.8, 0.55)))
    assert (results.verdict, results.warning_criteria[0].state) == ("met", "not_met")


def test_data_already_judged_cannot_pass_for_having_no_alarm(chain):
    chain(month(GOOD))
    assert chain(month(GOOD), criteria="alarmas<=0").results.verdict == "inconclusive"


@pytest.mark.parametrize("prepare", [dict, late])
def test_lost_scores_are_an_alarm_for_as_long_as_they_last(chain, prepare):
    chain(month(GOOD))
    assert figures(chain(with_gaps(30))) == []
    for extra in (1, 2):
        (alarm,) = chain(prepare(with_gaps(265, extra))).results.alarms
        assert (alarm.figure, alarm.now) == ("unanswered", pytest.approx(265 / (1765 + 4 * extra)))


def test_blank_labels_are_lost_answers(chain):
    chain({"real": ["a", "b", "c"], "m": ["a", "b", "a"], "n": [300] * 3}, threshold=None)
    blanks = {"real": ["a", "b", "c", "c"], "m": ["a", "b", "a", None], "n": [300, 300, 165, 135]}
    assert "unanswered" in figures(chain(blanks, threshold=None))


@pytest.mark.parametrize(("divisor", "expected"), [(2.5, []), (4, [("volume", None, 1500, 375)])])
def test_a_fall_in_volume_to_under_a_third_is_an_alarm(chain, divisor, expected):
    chain(month(GOOD))
    alarms = chain(month([int(size / divisor) for size in GOOD])).results.alarms
    assert [(each.figure, each.model, each.before, each.now) for each in alarms] == expected


@pytest.mark.slow
def test_a_fall_in_volume_is_an_alarm_until_it_is_the_usual_volume(chain):
    thin = [size // 5 for size in GOOD]
    reports = [chain(month(sizes, extra)) for extra, sizes in enumerate([GOOD] * 3 + [thin] * 4)]
    assert list(map(figures, reports)) == [[]] * 3 + [["volume"]] * 3 + [[]]
    assert "de volumen habitual, llegan muchos menos casos: de 1500 a 316" in text(reports[4])


def test_an_export_cut_short_is_named_once_its_month_is_over(chain, monkeypatch):
    def is_named(data, today):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(np.datetime64(today, "s").astype(int)))
        report = chain(data, date="dia")
        return "cut_short" in [each.code for each in findings(report.results)]

    assert not is_named(daily("2025-01-01", 31, 60), "2025-02-05")
    assert not is_named(daily("2025-02-01", 26, 60), "2025-03-05")
    assert is_named(daily("2025-03-01", 12, 60), "2025-04-05")
    assert not is_named(daily("2025-04-01", 13, 60), "2025-04-14")


@pytest.mark.parametrize("options", [{}, {"date": "dia", "maturity": "1m"}])
def test_a_class_that_vanishes_is_an_alarm_and_its_return_is_not(chain, options):
    rows = pd.DataFrame(daily("2025-01-01", 120, 60))
    months = rows.dia.str[5:7].astype(int)

    def export(last):
        return rows[months <= last + 1] if options else rows[months == last]

    chain(export(1), **options)
    broken = export(2).assign(real=lambda part: part.real.where(part.dia < "2025-02", 0))
    (alarm,) = chain(broken, **options).results.alarms
    assert (alarm.figure, alarm.before, alarm.now) == ("prevalence", pytest.approx(1 / 3), 0)
    assert figures(chain(export(3).assign(n=lambda part: part.n + 1), **options)) == []


def test_mending_a_fault_raises_no_alarm_but_overshooting_does(chain):
    high, low = [200, 800, 20, 480], [980, 20, 400, 100]
    chain(month(GOOD))
    assert "psi" in figures(chain(month(high)))
    assert figures(chain(month(GOOD, 1))) == []
    chain(month(high, 1))
    assert "psi" in figures(chain(month(low)))


def test_the_first_outcomes_to_come_may_be_of_one_class(chain):
    chain(month(GOOD))
    assert figures(chain(month(GOOD, 1) | {"real": [None, None, 1, 1]})) == []


def test_outcomes_of_one_among_many_classes_need_attention(chain):
    chain({"real": ["a", "b", "c"], "m": ["a", "b", "a"], "n": [300] * 3}, threshold=None)
    report = chain({"real": ["a"] * 3, "m": ["a", "b", "a"], "n": [300] * 3}, threshold=None)
    assert "Todos los resultados nuevos son de una misma clase. Son 900" in text(report)


def test_a_report_that_drops_the_weights_is_the_first_for_those_that_follow(chain):
    chain(month(GOOD) | {"w": [4, 4, 1, 1]}, weight="w")
    assert "prevalence" in figures(chain(month(GOOD, 1), weight=""))
    report = chain(month(GOOD, 2))
    assert (figures(report), report.results.models[0].drift.earlier.origin.report) == ([], 1)


def test_a_failure_by_alarms_alone_does_not_blame_the_model(chain):
    chain(month(GOOD))
    page = text(chain(month([size // 5 for size in GOOD]), criteria="alarmas<=0"))
    assert "Aclare la causa de las alarmas" in page
    assert "Pida que se corrija el modelo" not in page


@pytest.mark.slow
def test_with_dates_the_volume_is_by_day(chain):
    chain(daily("2025-01-01", 59, 60), date="dia")
    assert figures(chain(daily("2025-03-13", 7, 60), date="dia")) == []
    report = chain(daily("2025-04-01", 30, 15), date="dia")
    assert "llegan muchos menos casos: de 60 a 15 al día" in text(report)
    assert figures(chain(daily("2025-05-01", 31, 15), date="dia")) == ["volume"]


def test_with_a_maturity_the_feed_is_that_of_the_new_rows(chain):
    old, new = daily("2025-01-01", 120, 60), daily("2025-05-01", 31, 15)
    chain(old, date="dia", maturity="2m")
    export = {key: [*old[key], *new[key]] for key in old}
    (alarm,) = chain(export, date="dia", maturity="2m").results.alarms
    assert (alarm.figure, alarm.before, alarm.now) == ("volume", 60, 15)


def test_a_failure_and_its_alarms_stand_until_they_are_measured_again(chain):
    criteria = ["auc>=0,7"]
    chain(month(GOOD), criteria=criteria)
    failed = chain(month(BAD), criteria=criteria).results
    for extra in (1, 2):
        report = chain(late(month(BAD, extra)), criteria=criteria)
        results = report.results
        assert (results.verdict, results.verdict_in_force) == ("inconclusive", "not_met")
        assert results.history[results.standing_verdict.report].report_id == failed.report_id
        assert {each.figure: each.raised_in for each in results.alarms}["auc"] == 1
        assert [each.code for each in findings(results)[:2]] == ["standing_failure", "standing_alarm"]
    assert "incumplió los criterios" in text(report)
    assert "se detectan cambios" not in text(report)
    mended = chain(month(GOOD, 3), criteria=criteria).results
    assert (mended.verdict_in_force, mended.standing_verdict) == ("met", None)
    assert not any(each.is_standing or each.figure == "auc" for each in mended.alarms)


def test_a_handful_of_outcomes_does_not_clear_a_failure(chain):
    chain(month(BAD), criteria="auc>=0,7")
    for extra in (0, 1):
        results = chain(month([16, 4, 2, 8], extra), criteria="auc>=0,7").results
        assert (results.verdict, results.verdict_in_force) == ("inconclusive", "not_met")


def test_a_pass_stands_only_for_the_same_criteria(chain):
    chain(month(GOOD), criteria="auc>=0,7")
    assert chain(late(month(GOOD, 1)), criteria="auc>=0,7").results.verdict_in_force == "met"
    assert chain(late(month(GOOD, 2)), criteria="auc>=0,9").results.verdict_in_force == "inconclusive"


def test_a_failure_that_needs_no_outcomes_is_measured_again_without_them(chain):
    criteria = ["auc>=0,55", "alarmas<=0"]
    chain(month(GOOD), criteria=criteria)
    assert chain(with_gaps(265, 2), criteria=criteria).results.verdict == "not_met"
    assert chain(late(month(GOOD, 1)), criteria=criteria).results.verdict_in_force == "met"


def test_a_report_that_stored_no_alarms_gets_them_as_it_is_opened(chain, tmp_path):
    chain(month(GOOD))
    document = json.loads(chain(month(BAD)).to_json())
    stored = document.pop("alarms")
    document["report_id"] = report_id(document)
    (tmp_path / "old.json").write_text(json.dumps(document))
    opened = informe.load(tmp_path / "old.json").results
    assert [each.model_dump() for each in opened.alarms] == stored != []
    assert opened.report_id == document["report_id"]
