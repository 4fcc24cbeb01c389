"""What the migration fills is worked out here by hand, from the stored documents."""

import json

import pytest
from samples import ROOT

import informe
from informe.metrics.intervals import Estimate
from informe.results.migration import migrated

STORED = ROOT / "tests" / "stored"


def document(schema):
    return json.loads((STORED / f"schema-{schema}" / "informe.json").read_bytes())


@pytest.fixture(scope="module")
def results():
    return informe.load(STORED / "schema-1" / "informe.json").results


def test_the_stored_document_is_left_alone():
    stored = document(1)
    assert migrated(stored) != stored
    assert stored == document(1)


def test_a_complete_document_of_the_current_schema_is_not_changed():
    current = migrated(document(2))
    assert migrated(current) == current


def test_criteria_take_their_meaning_from_their_judgements(results):
    meanings = {rule: (each.figure, each.sign, each.bar) for rule, each in results.settings.meanings.items()}
    assert meanings == {"auc>=0,7": ("auc", "≥", 0.7), "psi<0,25": ("psi", "<", 0.25)}


def test_the_cost_of_the_baseline_gains_no_interval(results):
    cost = document(1)["recommendation"]["baseline"]["cost_per_case"]
    assert results.recommendation.baseline_cost_per_case == Estimate(cost)
    assert results.recommendation.held_out is None


def test_only_groups_that_were_not_small_were_compared():
    stored = document(1)
    for group, is_small in zip(stored["models"][0]["groups"], (True, False), strict=False):
        group["is_small"] = is_small
    small, large, *_ = migrated(stored)["models"][0]["groups"]
    assert (small["compared"], large["compared"]) == ([], ["fnr", "fpr"])


def test_the_earlier_figures_are_those_of_the_earlier_report(results):
    earlier = informe.load(STORED / "schema-1" / "anterior.json").results
    assert results.previous.class_sizes == (earlier.data.positives, earlier.data.n - earlier.data.positives)
    (baseline,) = results.models[0].drift.earlier.baselines
    figures = {each.figure: each.estimate for each in baseline.figures}
    assert baseline.report == results.models[0].drift.earlier.origin.report == 0
    assert (figures["auc"], figures["fnr"]) == (earlier.models[0].auc, earlier.models[0].indicators["fnr"])


@pytest.mark.parametrize(
    "damage", [{"models": 3}, {"criteria": [{}]}, {"schema_version": 0}, {"previous": [1]}]
)
def test_a_document_that_cannot_be_migrated_is_refused(damage, tmp_path):
    (tmp_path / "i.json").write_text(json.dumps(document(1) | damage))
    with pytest.raises(informe.InputError) as refusal:
        informe.load(tmp_path / "i.json")
    assert refusal.value.code == "damaged_results"
