"""The drift of the model's inputs, on synthetic data."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import informe
from informe.metrics.round_cuts import round_cuts
from informe.metrics.stability import p_of_same_shares
from informe.report.gravest import gravest_finding
from informe.report.outline import outline

INPUTS = ["income", "age", "channel", "flag"]
OPTIONS = {"truth": "real", "models": "p", "threshold": 0.3}


def loans(seed, size=1200):
    random = np.random.default_rng(seed)
    risk = random.beta(2, 6, size)
    return pd.DataFrame(
        {
            "real": (random.random(size) < risk).astype(int),
            "p": risk,
            "income": random.lognormal(10, 0.45, size),
            "age": random.normal(45, 10, size).round(),
            "channel": random.choice(["web", "branch", "phone"], size),
            "flag": (np.arange(size) < 2).astype(int),
        }
    )


def richer(rows):
    return rows.assign(income=1.5 * rows["income"])


def stored(report, path):
    report.save(path)
    return path


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    report = informe.evaluate(loans(0), features=INPUTS, **OPTIONS)
    return stored(report, tmp_path_factory.mktemp("inputs") / "first.json")


def audit(rows, previous, **options):
    return informe.evaluate(rows, previous_report=previous, **OPTIONS, **options)


def alarms(report):
    return [(each.column, each.direction) for each in report.results.alarms if each.figure == "feature_psi"]


def codes(report):
    return [each.code for each in outline(report.results).summary.findings]


def test_the_test_is_pearsons_with_the_rare_bins_pooled():
    expected = chi2_contingency([[9, 50, 40], [14, 30, 60]], correction=False).pvalue
    assert p_of_same_shares(np.array([50.0, 1, 40, 8]), np.array([30.0, 3, 60, 11])) == pytest.approx(
        expected
    )


def test_a_moved_input_reaches_page_one_beside_graver_alarms(first):
    rows = richer(loans(1))
    report = audit(rows.assign(p=1 - rows["p"].sample(frac=1, random_state=0).to_numpy()), first)
    (finding,) = [each for each in outline(report.results).summary.findings if each.code == "features_moved"]
    assert finding.facts["first"].name == "income"


def test_cuts_are_the_same_from_counts_as_from_rows():
    random = np.random.default_rng(0)
    values, counts = np.append(random.lognormal(size=80), np.nan), random.integers(1, 9, 81)
    cuts = round_cuts(values, counts, 10, 5)
    assert cuts == round_cuts(values.repeat(counts), None, 10, 5)
    assert len(cuts) > 5
    assert not np.isin(cuts, values).any()


def test_the_psi_is_that_of_the_weighted_shares_in_the_first_reports_bins(tmp_path):
    before, now = (rows.assign(w=1 + rows["age"] % 3) for rows in (loans(0), richer(loans(1))))
    earlier = informe.evaluate(before, features="income", weight="w", **OPTIONS)
    (feature,) = audit(now, stored(earlier, tmp_path / "a.json")).results.features
    edges = [0, *earlier.results.features[0].distribution.bins.edges, np.inf]
    a, b = (np.histogram(x["income"], edges, weights=x["w"])[0] / x["w"].sum() for x in (before, now))
    assert feature.psi.value == pytest.approx(np.sum((a - b) * np.log(a / b)), rel=1e-4)


CHANGES = {
    ("income", "lower"): lambda x: x / 1.5,
    ("age", "wider"): lambda x: 2 * x - 45,
    ("age", "narrower"): lambda x: x / 2 + 22,
    ("age", "more_missing"): lambda x: x.mask(x.index < 200),
    ("channel", "more_missing"): lambda x: x.mask(x.index >= 0),
    ("channel", "new_values"): lambda x: x.mask(x.index < 200, "app"),
    ("channel", "other_levels"): lambda x: x.mask(x.index < 500, "WEB"),
    ("flag", "higher"): lambda x: x.mask(x.index < 200, 1),
}


@pytest.mark.parametrize(("column", "direction"), CHANGES)
@pytest.mark.slow
def test_an_alarm_names_the_one_input_that_moved_and_its_direction(first, column, direction):
    rows = loans(1)
    rows[column] = CHANGES[column, direction](rows[column])
    assert alarms(audit(rows, first)) == [(column, direction)]


@pytest.mark.slow
def test_a_drift_reaches_page_one_the_criteria_the_tables_and_verification(first, tmp_path):
    rows = richer(loans(1))
    rows.loc[:30, "channel"] = "app"
    report = audit(rows, first, criteria="alarmas<=0")
    assert report.results.verdict == "not_met"
    assert "la variable «income» toma valores más altos" in gravest_finding(report.results).sentence
    table = report.tables()["features"].set_index("column")
    assert table.index[table["has_moved"]].tolist() == ["income"]
    assert table.loc["channel", "new_levels"] == "app"
    assert informe.verify(stored(report, tmp_path / "b.json"), rows).holds


def test_the_first_report_stays_the_reference_through_a_gap_and_without_outcomes(first, tmp_path):
    second = audit(loans(1).drop(columns="income"), first)
    assert "features_gone" in codes(second)
    third = audit(richer(loans(2)).assign(real=np.nan), stored(second, tmp_path / "b.json"), features=INPUTS)
    assert alarms(third) == [("income", "higher")]
    assert {each.shift.report for each in third.results.features} == {0}
    fourth = audit(loans(3, 20), stored(third, tmp_path / "c.json"))
    assert ("income", 2) in [(each.column, each.raised_in) for each in fourth.results.alarms]


def test_codes_that_lose_their_only_letter_are_still_compared(tmp_path):
    before = loans(0).assign(kind=np.resize(["1", "2", "X"], 1200))
    earlier = stored(informe.evaluate(before, features="kind", **OPTIONS), tmp_path / "a.json")
    report = audit(loans(1).assign(kind=np.resize([1, 2], 1200)), earlier)
    assert report.results.features[0].distribution.shares[:3] == (0.5, 0.5, None)
    assert alarms(report) == [("kind", "other_levels")]
    assert "features_retyped" in codes(report)


def test_late_outcomes_leave_only_the_new_rows_to_be_watched(tmp_path):
    old = loans(0).assign(day=np.resize(["2025-01-15", "2025-03-15"], 1200))
    options = {"date": "day", "maturity": "1m"}
    earlier = stored(informe.evaluate(old, features="income", **options, **OPTIONS), tmp_path / "a.json")
    report = audit(pd.concat([old, richer(loans(1, 300)).assign(day="2025-04-15")]), earlier, **options)
    assert report.results.features[0].distribution.size == 300
    assert alarms(report) == [("income", "higher")]


def test_the_judged_partition_is_set_against_the_development_one():
    parts = {"train": loans(0, 500), "later": richer(loans(1)), "test": richer(loans(2, 500))}
    rows = pd.concat(each.assign(part=name) for name, each in parts.items())
    report = informe.evaluate(rows, features=INPUTS, partition="part=test", **OPTIONS)
    assert gravest_finding(report.results).sentence == (
        "Frente a la muestra «train», la variable «income» toma valores más altos."
    )
    assert not report.results.alarms


def test_many_levels_of_one_size_do_not_drift_for_having_been_chosen(tmp_path):
    before, now = (loans(k).assign(town=np.random.default_rng(k).integers(0, 60, 1200)) for k in (0, 1))
    before, now = (rows.assign(town="t" + rows["town"].astype(str)) for rows in (before, now))
    earlier = stored(informe.evaluate(before, features="town", **OPTIONS), tmp_path / "a.json")
    assert audit(now, earlier).results.features[0].shift.p > 0.01


@pytest.mark.parametrize("subject", [None, "who"])
@pytest.mark.slow
def test_a_higher_floor_hides_what_the_first_report_showed(tmp_path, subject):
    before, now = (loans(k).assign(who=np.arange(1200) // 2) for k in (0, 1))
    before.loc[:19, "channel"] = now.loc[:19, "channel"] = "pigeon"
    earlier = informe.evaluate(before, features=INPUTS, subject=subject, **OPTIONS)
    report = audit(now, stored(earlier, tmp_path / "a.json"), min_cell=150)
    assert "pigeon" in earlier.to_json()
    assert "pigeon" not in report.to_json()
    for origin in json.loads(report.to_json())["previous"]["features"]:
        assert all(share * 1200 >= 150 for share in origin["distribution"]["shares"] if share is not None)
    assert not alarms(report)
