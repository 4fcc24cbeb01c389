"""What users stored with each released schema. The files in stored/ are never written again."""

import json

import pytest
from samples import ROOT, text

import informe
from informe.results.storage import read_stored
from informe.settings.settings_file import read_config
from informe.signoff.recomputation import differences

SCHEMAS = sorted((ROOT / "tests" / "stored").iterdir())
# Version 0.2 made the intervals of criteria and costs more cautious, and allowed for the prevalence given.
CHANGED_AFTER_SCHEMA_1 = [
    "criteria[].estimate.low",
    "criteria[].estimate.high",
    "models[].cost.high",
    "recommendation.expected_cost_per_case.high",
    "recommendation.nearly_as_cheap.high",
    # These have since become the price of the forecast.
    "recommendation.challenger.expected_cost_per_case.value",
    "recommendation.challenger.saving_per_case.value",
    *(
        f"models[].{slices}[].{key}"
        for slices in ("groups", "periods")
        for key in ("cost_per_case.low", "cost_per_case.high", "back_test")
    ),
]
# Version 0.3 gave the paired DeLong test the allowance of a design.
CHANGED_AFTER_SCHEMA_2 = [
    *(
        f"comparisons[].{key}"
        for key in ("auc_difference.low", "auc_difference.high", "delong_p", "delong_p_holm")
    ),
    "criteria[].estimate.low",
    "criteria[].estimate.high",
]
MOVED = {
    "schema-1": ("0.1.0", "criteria[0].estimate.low: 0,8372540443"),
    "schema-2": ("0.2.0", "comparisons[0].delong_p: 0,002912751868"),
}
pytestmark = pytest.mark.parametrize("folder", SCHEMAS, ids=lambda folder: folder.name)


@pytest.mark.parametrize("name", ["informe.json", "informe.pdf"])
def test_results_open_whole_and_keep_their_id(folder, name):
    stored, report = (folder / "informe.json").read_text(encoding="utf-8"), informe.load(folder / name)
    assert report.to_json() == stored
    assert report.results.report_id == json.loads(stored)["report_id"]


@pytest.mark.slow
def test_results_print_again_with_the_stored_document_attached(folder, tmp_path):
    assert "Cambios desde el informe anterior" in text(informe.load(folder / "informe.json"))
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/report.html").write_text("<h1>Breve</h1>")  # the attachment needs no more pages
    informe.load(folder / "informe.json", templates=tmp_path).save(tmp_path / "i.pdf")
    assert read_stored(tmp_path / "i.pdf").text == (folder / "informe.json").read_text(encoding="utf-8")


@pytest.mark.slow
def test_results_verify_against_their_data(folder):
    found = informe.verify(folder / "informe.json", folder / "casos.csv")
    assert found.failed == ()
    if folder.name in MOVED:
        (release, figure), (unchecked,) = MOVED[folder.name], found.unchecked
        assert f"solo la {release} puede confirmar" in unchecked
        assert f"{figure} en el informe" in unchecked
    else:
        assert found.holds


@pytest.mark.slow
def test_the_pdf_verifies_with_its_pages(folder):
    """It fails if the templates change and the version does not."""
    assert informe.verify(folder / "informe.pdf", folder / "casos.csv").failed == ()


@pytest.mark.slow
def test_the_settings_file_gives_the_stored_results(folder):
    config, stored = read_config(folder / "informe.toml"), json.loads((folder / "informe.json").read_bytes())
    again = json.loads(informe.evaluate(config.data, **{"min_cell": 1} | config.keywords).to_json())
    skipped = ["schema_version", "report_id", "provenance", "notices[].text", "criteria[].reason"]
    skipped += {1: CHANGED_AFTER_SCHEMA_1, 2: CHANGED_AFTER_SCHEMA_2}.get(stored["schema_version"], [])
    if "logit" in config.keywords.get("kinds", {}).values():  # version 0.3 moved their last bits
        skipped += ["data.fingerprint"]
    assert differences(stored, again, skipped, both_ways=False) == []


@pytest.mark.slow
def test_a_stored_report_serves_as_the_previous_one(folder):
    config = read_config(folder / "informe.toml")
    audit = informe.evaluate(config.data, **config.keywords | {"previous_report": folder / "informe.json"})
    stored = json.loads((folder / "informe.json").read_bytes())
    assert audit.results.history[-1].report_id == stored["report_id"]
    assert audit.results.changed_settings == ()
