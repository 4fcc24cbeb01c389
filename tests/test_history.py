"""A folder keeps one chain of audits, whatever is run against it and however a run ends."""

import io
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from samples import generated, refused

import informe
from informe import history
from informe.cli import main

OPTIONS = {"truth": "real", "models": "m", "date": "fecha", "threshold": 0.3, "criteria": "auc>=0,7"}
FLAGS = ["--real", "real", "--modelo", "m", "--fecha", "fecha", "--umbral", "0,3", "--criterio", "auc>=0,7"]


def month(number, separation=2.0):
    cases = pd.DataFrame(generated(300, number, m=separation))
    return cases.assign(fecha=f"2025-{number:02}-15", zona=np.resize(["norte", "sur"], 300))


def audit(data, folder, **changes):
    return informe.evaluate(data, history_folder=folder, **(OPTIONS | changes))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != history.LOCK}


@pytest.fixture(scope="module")
def two_months(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "modelos/serie"
    audit(month(1), folder)
    audit(month(3, separation=0.2), folder)
    return folder


@pytest.fixture
def folder(two_months, tmp_path):
    """A chain of January and of March, in which the model fails."""
    return shutil.copytree(two_months, tmp_path / "serie")


@pytest.mark.slow
def test_a_report_continues_the_latest_and_is_stored_without_the_folders_name(folder):
    earlier = [informe.load(path).results.report_id for path in sorted(folder.glob("*.json"))]
    moved = shutil.copytree(folder, folder.with_name("otra-carpeta"))
    report = audit(month(4), folder)
    assert [past.report_id for past in report.results.history] == earlier
    assert (folder / f"0003-{report.results.report_id}.json").read_text(encoding="utf-8") == report.to_json()
    assert audit(month(4), moved).to_json() == report.to_json()


@pytest.mark.slow
def test_the_same_data_on_another_day_give_the_same_report_and_status(folder, tmp_path, monkeypatch, caplog):
    before = contents(folder)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "4000000000")
    piped = month(3, separation=0.2).sample(frac=1, random_state=0).to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    status = main(["generar", "-", *FLAGS, "--historial", str(folder), "-o", str(tmp_path / "otra.json")])
    assert status == 3
    assert (tmp_path / "otra.json").read_bytes() == before[max(before)]
    assert contents(folder) == before
    assert "no hay datos nuevos" in caplog.text
    assert "No es el último" not in caplog.text


def test_the_data_of_an_earlier_report_give_that_report_and_say_so(folder, caplog):
    before = contents(folder)
    assert audit(month(1), folder).to_json().encode() == before[min(before)]
    assert contents(folder) == before
    assert "No es el último" in caplog.text


def test_the_same_cases_with_more_rows_that_lack_a_score_are_other_data(folder):
    data = pd.concat([month(3, separation=0.2), month(3).assign(m=np.nan)])
    assert len(audit(data, folder).results.history) == 2


@pytest.mark.slow
def test_another_filter_on_the_same_file_gives_other_data(tmp_path):
    pd.concat([month(1), month(2)]).to_csv(tmp_path / "todo.csv", index=False)
    for day in ("2025-01-15", "2025-02-15"):
        report = audit(tmp_path / "todo.csv", tmp_path / "serie", where={"fecha": day})
    assert len(report.results.history) == 1


@pytest.mark.parametrize(
    ("data", "changes", "words"),
    [
        (
            month(3, separation=0.2),
            {"criteria": "auc>=0,4"},
            "ya se auditaron .* otro valor de --criterio\\.",
        ),
        (month(3, separation=0.2), {"groups": "zona"}, "ya se auditaron .* otro valor de --grupo\\."),
        (month(2), {}, r"\(2025-02\) terminan antes .* \(2025-03\)"),
        (month(4), {"previous_report": "a.json"}, "quite --informe-anterior"),
        (month(4), {"models": "otro"}, "«otro»"),
    ],
)
@pytest.mark.slow
def test_a_refusal_leaves_the_history_as_it_was(folder, data, changes, words):
    before = contents(folder)
    with refused(words):
        audit(data, folder, **changes)
    assert contents(folder) == before


@pytest.mark.parametrize("output", ["no-existe/a.json", "serie/a.json", "x" * 300 + ".json"])
def test_a_report_that_cannot_be_written_does_not_enter_the_history(folder, tmp_path, output):
    before = contents(folder)
    month(4).to_csv(tmp_path / "abril.csv", index=False)
    line = ["generar", str(tmp_path / "abril.csv"), *FLAGS, "--historial", str(folder)]
    assert main([*line, "-o", str(tmp_path / output)]) == 2
    assert contents(folder) == before


def test_an_edited_damaged_or_foreign_report_stops_the_chain(folder):
    latest = max(folder.glob("*.json"))
    sound = latest.read_text(encoding="utf-8")
    for text, words in [
        (json.dumps(json.loads(sound) | {"verdict": "met"}), "se han modificado"),
        (sound[:500], "no se puede abrir"),
        (informe.evaluate(month(2), **OPTIONS).to_json(), "mezcla dos series"),
    ]:
        latest.write_text(text, encoding="utf-8")
        with refused(words) as refusal:
            audit(month(4), folder)
        assert latest.name in str(refusal.value)


def test_a_copy_of_a_report_starts_a_chain_under_any_name(folder):
    first, latest = sorted(folder.glob("*.json"))
    first.unlink()
    latest.rename(folder / "marzo.json")
    (folder / "LEEME.txt").write_text("notas")
    (folder / ".informe-0123.tmp").write_text("{")  # what a killed run may leave
    assert [len(audit(month(number), folder).results.history) for number in (4, 5)] == [2, 3]


def test_a_settings_file_names_the_folder_from_its_own(tmp_path):
    month(1).to_csv(tmp_path / "enero.csv", index=False)
    settings = tmp_path / "informe.toml"
    settings.write_text(
        'datos = "enero.csv"\nreal = "real"\nmodelo = "m"\nhistorial = "h"\nsalida = "a.json"'
    )
    assert main(["generar", "--config", str(settings)]) == 0
    assert list(contents(tmp_path / "h").values()) == [(tmp_path / "a.json").read_bytes()]


def test_an_empty_name_does_not_turn_the_audit_off():
    with refused("Falta el nombre de la carpeta"):
        audit(month(1), "")


@pytest.mark.slow
def test_runs_at_once_take_turns(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda number: audit(month(number), tmp_path, date=None), [1, 2, 2]))
    assert [len(informe.load(path).results.history) for path in sorted(tmp_path.glob("*.json"))] == [0, 1]


@pytest.mark.slow
def test_a_run_holds_the_folder_until_it_is_killed(folder, monkeypatch):
    monkeypatch.setattr(history, "MOST_MINUTES_WAITED", 0.001)
    holding = "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(); input()"
    line = [sys.executable, "-u", "-c", holding, folder / history.LOCK]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with refused("Otra ejecución"):
            audit(month(4), folder)
        other.kill()
    assert len(audit(month(4), folder).results.history) == 2


@pytest.mark.slow
def test_an_export_with_late_outcomes_is_judged_once_and_in_order(tmp_path):
    exports = [pd.concat(map(month, range(1, last + 1))) for last in (2, 3, 4)]
    made = [audit(exports[k], tmp_path, maturity="1m").to_json() for k in (0, 2, 2, 0)]
    assert (made[2], made[3]) == (made[1], made[0])
    with refused(r"\(2025-03-15\) terminan antes"):
        audit(exports[1], tmp_path, maturity="1m")
    with refused("otro valor de --maduracion\\."):
        audit(exports[2], tmp_path, maturity="2m")
    assert len(contents(tmp_path)) == 2


@pytest.mark.slow
def test_what_a_report_inherited_is_no_change_when_its_data_come_again(tmp_path):
    audit(month(1).assign(w=2.0), tmp_path, weight="w")
    first, again = (audit(month(2).assign(w=2.0), tmp_path) for _ in range(2))
    assert first.results.settings.weight == "w"
    assert again.to_json() == first.to_json()
    assert not informe.verify(max(tmp_path.glob("*.json")), month(2).assign(w=2.0)).failed
