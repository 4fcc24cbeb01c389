"""The floor on small cells, in every breakdown by a column. The data are synthetic."""

import json

import numpy as np
import pytest
from samples import undrawn

import informe
from informe.cases import Grouping
from informe.metrics.sampling import Sampling
from informe.metrics.stability import ScoreDistribution
from informe.pooling import pool_bins, pool_groups, pool_neighbours

TOWNS = {"Madrid": 200, "Soria": 120, "Aldea": 1, "Villar": 2}


def data(sizes, seed=0, **columns):
    rng, slices = np.random.default_rng(seed), np.repeat(list(sizes), list(sizes.values()))
    real = (np.arange(len(slices)) % 2 == 0).astype(int)
    scores = np.clip(0.35 + 0.3 * real + rng.normal(0, 0.2, len(real)), 0.01, 0.99).round(3)
    return {"real": real, "p": scores, "g": slices, **columns}


def report(table, **options):
    return informe.evaluate(table, truth="real", models=["p"], threshold=0.5, **options)


def sizes_of(slices):
    return {part.name: part.n for part in slices}


def stored(made):
    return made.results.model_dump_json()


def page(made, drawn=False):
    return " ".join((made.to_html() if drawn else undrawn(made)).split())


@pytest.mark.parametrize("pool", [pool_groups, pool_neighbours])
@pytest.mark.parametrize("has_subjects", [False, True])
def test_no_pool_and_no_remainder_is_under_the_floor(pool, has_subjects):
    rng = np.random.default_rng(1)
    for _ in range(200):
        codes = np.repeat(np.arange(-1, 6), rng.choice([0, 1, 2, 4, 5, 12], 7))
        codes = np.append(codes if pool is pool_neighbours else codes[codes >= 0], [rng.integers(6)] * 20)
        people = np.append(rng.integers(0, 9, len(codes) - 20), np.arange(20))
        people = people if has_subjects else np.arange(len(codes))
        sampling = Sampling(len(codes), subjects=people if has_subjects else None)
        pooled = pool(Grouping("g", tuple("abcdef"), codes), sampling, 5).grouping.codes
        assert all(len(set(people[pooled == k])) >= 5 for k in set(pooled))
        assert all(len(set(pooled[codes == k])) == 1 for k in set(codes))
        assert (pooled[codes >= 0] >= 0).all()


@pytest.mark.slow
def test_a_small_pool_joins_the_smallest_other_group():
    made, exact = (report(data(TOWNS), groups=["g"], min_cell=floor) for floor in (5, 1))
    assert sizes_of(made.results.models[0].groups) == {"Madrid": 200, "Soria y otros": 123}
    assert sizes_of(exact.results.models[0].groups) == TOWNS
    assert made.results.data.fingerprint == exact.results.data.fingerprint
    text = page(made, drawn=True)
    assert "Aldea" not in text + stored(made)
    assert text.count("Los grupos con menos de 5 casos se han reunido") == 1
    assert "se han reunido" not in page(exact)


def test_a_pool_that_reaches_the_floor_stands_alone_under_a_name_of_its_own():
    made = report(data({"(otros)": 50, "Aldea": 3, "Villar": 2}), groups=["g"])
    assert sizes_of(made.results.models[0].groups) == {"(otros)": 50, "(otros)*": 5}


def test_the_floor_counts_subjects_and_counted_cases_but_not_weights():
    sizes = {"Madrid": 60, "Soria": 40, "Aldea": 4}
    extra = np.append(np.ones(100, dtype=int), [9] * 4)
    for option, names in (("count", set(sizes)), ("weight", {"Madrid", "Soria y otros"})):
        made = report(data(sizes, k=extra), groups=["g"], **{option: "k"})
        assert set(sizes_of(made.results.models[0].groups)) == names
    made = report(data(sizes | {"Aldea": 8}, k=np.arange(108).clip(max=100)), groups=["g"], subject="k")
    assert sizes_of(made.results.models[0].groups) == {"Madrid": 60, "Soria y otros": 48}


def test_groups_are_pooled_with_more_classes():
    classes = np.resize(["a", "b", "c"], 323)
    table = data(TOWNS) | {"real": classes, "p": np.where(np.arange(323) % 7, classes, "a")}
    made = informe.evaluate(table, truth="real", models=["p"], groups=["g"])
    assert sizes_of(made.results.models[0].groups) == {"Madrid": 200, "Soria y otros": 123}


def test_a_small_reference_is_refused_with_a_floor_that_admits_it():
    options = {"groups": ["g"], "reference": {"g": "Villar"}}
    with pytest.raises(informe.InputError, match="menos de 5 casos") as refusal:
        report(data(TOWNS), **options)
    assert report(data(TOWNS), **options, **refusal.value.alternatives[0]).results.settings.min_cell == 2


def test_small_periods_and_undated_rows_join_other_periods():
    days = {"2019-03-01": 1, "2026-01-15": 60, "2026-02-15": 3, "2026-03-15": 3, "2026-04-15": 50, "": 2}
    made = report(data(days), date="g")
    expected = {"2026-01 y otros": 61, "2026-02/2026-03 y otros": 8, "2026-04": 50}
    assert sizes_of(made.results.models[0].periods) == expected
    assert made.results.data.period == "2026-01/2026-04"
    assert "2019-03" not in stored(made)
    assert "Los periodos (o las filas sin fecha) con menos de 5 casos" in page(made)


def test_a_small_grade_joins_its_neighbour_in_the_order_of_risk():
    table = data({"A": 40, "B": 50, "Rara": 2, "Z": 60})
    table["p"] = np.repeat([0.1, 0.8, 0.9, 0.4], [40, 50, 2, 60])
    made = report(table, grade="g")
    assert list(sizes_of(made.results.models[0].grades).items()) == [("A", 40), ("Z", 60), ("B y otros", 52)]
    assert "Los grados con menos de 5 casos" in page(made)


def test_a_small_partition_is_left_out():
    made = report(data({"prueba": 100, "piloto": 3}), partition={"g": "prueba"})
    assert "piloto" not in stored(made)
    assert "Se omiten las particiones con menos de 5 casos" in page(made)


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("sensibilidad[g]>=0,3", "En algún grupo demasiado pequeño para nombrarlo hay menos de 30 casos"),
        ("sensibilidad[g]>=0,99", "Lo incumplen «Madrid» y «Soria»."),
    ],
)
@pytest.mark.slow
def test_criteria_are_judged_on_the_exact_groups_and_give_a_pooled_figure(rule, sentence):
    made, exact = (report(data(TOWNS), groups=["g"], criteria=[rule], min_cell=floor) for floor in (5, 1))
    (judged,) = made.results.criteria
    assert judged.state == exact.results.criteria[0].state
    assert sentence in judged.reason
    shown = [1 - part.indicators["fnr"].value for part in made.results.models[0].groups]
    assert judged.estimate.value == pytest.approx(min(shown))
    assert all(name not in stored(made) + page(made, drawn=True) for name in ("Aldea", "Villar"))


@pytest.mark.parametrize("floor", [1, 5])
@pytest.mark.slow
def test_an_audit_copies_no_small_group_and_follows_no_pool(floor, tmp_path):
    report(data(TOWNS), groups=["g"], min_cell=floor).save(tmp_path / "before.json")
    made = report(data(TOWNS, seed=1), groups=["g"], previous_report=tmp_path / "before.json")
    (baseline,) = made.results.previous.models[0].baselines
    assert {each.group for each in baseline.figures} == {None, "Madrid"}
    assert "Aldea" not in stored(made)


@pytest.mark.parametrize("scores", [np.linspace(0.1, 0.9, 24), np.repeat([0.2, 0.6, 0.9], [12, 11, 1])])
@pytest.mark.slow
def test_an_audit_copies_and_shows_no_small_bin(scores, tmp_path):
    report(data({"a": 24}) | {"p": scores}, min_cell=1).save(tmp_path / "before.json")
    now = np.repeat([0.2, 0.6, 0.95], [20, 19, 1])
    made = report(data({"a": 40}) | {"p": now}, previous_report=tmp_path / "before.json")
    counts = json.loads(stored(made))["previous"]["models"][0]["origin"]["scored"]["spread"]["counts"]
    assert sum(counts) == 24
    assert all(count == 0 or count >= 5 for count in counts)
    assert all(share == 0 or share * 40 > 4.5 for _, share in made.results.models[0].drift.shares)
    assert page(made, drawn=True)


def test_pooled_bins_keep_the_counts_and_the_edges_that_they_can():
    bins = ScoreDistribution((10, 20, 30, 40), edges=(1.0, 2.0, 3.0))
    scores = np.repeat([0.5, 1.5, 2.5, 3.5], [9, 6, 1, 8])
    assert pool_bins(bins, scores, Sampling(24), 5) == ScoreDistribution((10, 50, 40), edges=(1.0, 3.0))
    assert pool_bins(bins, scores, Sampling(24), 1) is None


def test_the_weight_of_one_dropped_row_is_not_stored():
    table = data({"a": 100}, k=np.linspace(1, 2, 100))
    table["p"][0] = np.nan
    shares = [
        report(table, weight="k", min_cell=floor).results.data.share_of_weight_dropped for floor in (1, 5)
    ]
    assert shares == [pytest.approx(1 / 150), None]


def test_one_case_that_waits_for_its_outcome_is_in_no_bin():
    table = data({"a": 100}) | {"real": [None, *[0, 1] * 49, 0]}
    scored = report(table).results.models[0].scored
    assert (scored.n, sum(scored.spread.counts)) == (100, 99)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_drawn_shares_cannot_be_subtracted_from_the_curve(sign, tmp_path):
    before, now = (data({"a": 400}, seed) for seed in (0, 1))
    options = {"truth": "real", "models": ["p"], "lower_is_positive": ["p"] if sign < 0 else []}
    informe.evaluate(before | {"p": sign * before["p"]}, **options).save(tmp_path / "before.json")
    audit = informe.evaluate(
        now | {"p": sign * now["p"]}, previous_report=tmp_path / "before.json", **options
    )
    (model,) = audit.results.models
    drawn = np.rint(400 * np.array(model.drift.shares)[:, 1])
    edges = model.drift.earlier.origin.scored.spread.edges
    assert np.abs(drawn - np.bincount(np.searchsorted(edges, sign * now["p"], side="right"))).max() <= 10
    stated = [x for curve in (model.curve, model.round_cuts) for x in curve.thresholds if x is not None]
    flagged = np.array([(now["p"] >= sign * x).sum() for x in stated])
    gaps = np.abs(np.cumsum(drawn[::-sign])[:, None] - flagged)
    assert ((gaps == 0) | (gaps >= 5)).all()
