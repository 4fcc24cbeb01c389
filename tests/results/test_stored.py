"""What users stored with each released schema. The files in stored/ are never written again."""

import json

import pytest
from samples import ROOT, text

import informe
from informe.results.storage import read_stored
from informe.settings.settings_file import read_config
from informe.signoff.recomputation import differences

SCHEMAS = sorted((ROOT / "tests" / "stored").iterdir())
pytestmark = pytest.mark.parametrize("folder", SCHEMAS, ids=lambda folder: folder.name)


@pytest.mark.parametrize("name", ["informe.json", "informe.pdf"])
def test_results_open_whole_and_keep_their_id(folder, name):
    stored, report = (folder / "informe.json").read_text(encoding="utf-8"), informe.load(folder / name)
    assert report.to_json() == stored
    assert report.results.report_id == json.loads(stored)["report_id"]


@pytest.mark.slow
def test_results_print_again_with_the_stored_document_attached(folder, tmp_path):
    report = informe.load(folder / "informe.json")
    assert "Cambios desde el informe anterior" in text(report)
    report.save(tmp_path / "i.pdf")
    assert read_stored(tmp_path / "i.pdf").text == (folder / "informe.json").read_text(encoding="utf-8")


def test_results_verify_against_their_data(folder):
    assert informe.verify(folder / "informe.json", folder / "casos.csv").failed == ()


@pytest.mark.slow
def test_the_pdf_verifies_with_its_pages(folder):
    """It fails if the templates change and the version does not."""
    assert informe.verify(folder / "informe.pdf", folder / "casos.csv").failed == ()


def test_the_settings_file_gives_the_stored_results(folder):
    config, stored = read_config(folder / "informe.toml"), json.loads((folder / "informe.json").read_bytes())
    again = json.loads(informe.evaluate(config.data, **config.keywords).to_json())
    skipped = ["schema_version", "report_id", "provenance", "notices[].text", "criteria[].reason"]
    if stored["schema_version"] == 1:
        # `previous` has what the migration fills. Version 0.2 made the other intervals more cautious.
        skipped += ["previous.watched.meanings", "criteria[].estimate"]
    assert differences(stored, again, skipped, both_ways=False) == []


def test_a_stored_report_serves_as_the_previous_one(folder):
    config = read_config(folder / "informe.toml")
    audit = informe.evaluate(config.data, **config.keywords | {"previous_report": folder / "informe.json"})
    stored = json.loads((folder / "informe.json").read_bytes())
    assert audit.results.history[-1].report_id == stored["report_id"]
    assert audit.results.changed_settings == ()
