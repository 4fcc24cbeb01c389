"""A report is stored once, as JSON; each test then changes one thing."""

import json
from pathlib import Path

import pandas as pd
import pytest
from samples import DATA, IRIS_COSTS, ROOT, generated, sample

import informe
from informe.cli import main
from informe.results.identity import report_id, wording_checksum
from informe.settings.validation import Settings
from informe.signoff.verification import Verification
from informe.wording.templating import plain_macro

CSV = DATA / "cancer_de_mama.csv"
NOTICES = ROOT / "templates/text/notices.j2"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / "i.json"
    sample("cancer", context="salud", sample="entrenamiento").save(path)
    return path


def verified(capsys, *paths):
    status = main(["verificar", *map(str, paths)])
    return status, "".join(capsys.readouterr())


def edited(source, target, change, forge=True):
    stored = json.loads(source.read_bytes())
    change(stored)
    if forge:
        stored["provenance"]["wording_checksum"] = wording_checksum(stored)
        stored["report_id"] = report_id(stored)
    target.write_text(json.dumps(stored))
    return target


@pytest.mark.slow
def test_a_frame_and_a_resaved_file_verify_too(made, tmp_path):
    frame = pd.read_csv(CSV).sample(frac=1, random_state=0).assign(nota="x")
    frame["diagnostico"] = frame["diagnostico"].str.upper()
    frame.rename(columns={"arbol": "Árbol"}).to_csv(tmp_path / "otro.csv", sep=";", decimal=",", index=False)
    assert informe.verify(made, frame).holds
    assert informe.verify(made, tmp_path / "otro.csv").holds


DATA_CHANGES = {
    "a score, too slightly to move a count": lambda text: text.replace("0.999646", "0.999647"),
    "an outcome": lambda text: text.replace("maligno", "benigno", 1),
    "a row fewer": lambda text: text[: text.rindex("\n", 0, -1)],
    "a column fewer": lambda text: text.replace("bosque", "otro"),
}


@pytest.mark.parametrize("change", DATA_CHANGES)
@pytest.mark.slow
def test_changed_data_fail(made, change, tmp_path, capsys):
    (tmp_path / "d.csv").write_text(DATA_CHANGES[change](CSV.read_text()))
    status, said = verified(capsys, made, tmp_path / "d.csv")
    assert status == 3
    assert "FALLO: Los datos han cambiado" in said or "«bosque»" in said


def notice(stored, code):
    return next(each for each in stored["notices"] if each["code"] == code)


RESULT_CHANGES = {
    "models[bosque].auc.value": lambda r: r["models"][1]["auc"].update(value=0.999),
    "recommendation.evidence": lambda r: r["recommendation"].update(evidence="clear"),
    "recommendation.cost_per_case": lambda r: r["settings"].update(cost_fn=2),
    "comparisons: 0 elementos": lambda r: r.pop("comparisons"),
    "verdict": lambda r: r.update(verdict="met"),
    "notices[training_data].text": lambda r: notice(r, "training_data").update(text="Todo en orden."),
    "notices[training_data]: ": lambda r: r["notices"].remove(notice(r, "training_data")),
    "settings.context.finds": lambda r: r["settings"]["context"].update(finds="cura"),
    "models[arbol].indicators": lambda r: r["models"][2]["indicators"].pop("fnr"),
}


@pytest.mark.parametrize("key", RESULT_CHANGES)
@pytest.mark.slow
def test_altered_results_are_named_even_under_a_new_id(made, key, tmp_path, capsys):
    status, said = verified(capsys, edited(made, tmp_path / "e.json", RESULT_CHANGES[key]), CSV)
    assert status == 3
    assert key in said


def test_an_edit_that_no_figure_shows_is_caught_by_the_id(made, tmp_path, capsys):
    path = edited(made, tmp_path / "e.json", lambda r: r["settings"].update(conclusions="Apto"), False)
    assert verified(capsys, path, CSV)[0] == 3
    assert informe.load(path).results.report_id != informe.load(made).results.report_id


def test_without_data_the_figures_are_left_unchecked(made, capsys):
    status, said = verified(capsys, made)
    assert (status, "Sin comprobar: Los datos y las cifras" in said) == (4, True)


@pytest.mark.parametrize("failed", [(), ("Mal.",)])
@pytest.mark.parametrize("unchecked", [(), ("Falta.",)])
@pytest.mark.parametrize("by_seal_only", [False, True])
def test_the_closing_line_claims_no_more_than_was_checked(failed, unchecked, by_seal_only):
    found = Verification(("Bien.",), failed, unchecked, ("Ojo.",), by_seal_only)
    closing = plain_macro(Settings(), "text/verification.j2", "conclusion", found).splitlines()[-2]
    assert ("NO supera" in closing) == bool(failed)
    assert ("no se ha podido comprobar todo" in closing) == bool(unchecked and not failed)
    assert ("solo se han comparado con sus huellas" in closing) == (found.holds and by_seal_only)
    assert ("El informe se corresponde" in closing) == (found.holds and not by_seal_only)


def test_a_criterion_cannot_be_given_another_meaning(tmp_path):
    def lower_the_bar(stored):
        stored["settings"]["meanings"]["auc>=0,99"]["bar"] = 0.5
        stored["criteria"][0].update(bar=0.5, state="met", reason="Todo el intervalo lo cumple.")
        stored["verdict"] = "met"

    informe.evaluate(generated(), models="m", criteria="auc>=0,99").save(tmp_path / "i.json")
    path = edited(tmp_path / "i.json", tmp_path / "e.json", lower_the_bar)
    (failure,) = informe.verify(path, generated()).failed
    assert "bar: 0,5 en el informe; 0,99" in failure


def test_settings_from_which_nothing_follows_fail_with_their_cause(made, tmp_path):
    path = edited(made, tmp_path / "e.json", lambda r: r["settings"].update(cost_fn=None))
    (failure,) = informe.verify(path, CSV).failed
    assert "Falta «cost_fn»" in failure


@pytest.mark.parametrize(
    ("key", "is_refused"),
    [
        ("templates", True),
        ("cost_matrix", True),
        ("context", True),
        ("truth_file", False),
        ("previous_report", False),
        ("logo", False),
    ],
)
@pytest.mark.slow
def test_nothing_in_a_report_makes_us_open_a_file(made, key, is_refused, tmp_path, monkeypatch):
    bait = tmp_path / "cebo.toml"
    bait.write_text("No vale para ninguna opción, así que leerlo haría fallar la verificación.")
    path = edited(made, tmp_path / "e.json", lambda r: r["settings"].update({key: str(bait)}))
    opened, open_path = [], Path.open

    def recording(self, *arguments, **keywords):
        opened.append(self)
        return open_path(self, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", recording)
    found = informe.verify(path, CSV)
    assert path in opened
    assert bait not in opened
    if is_refused:
        assert "están dañados en «settings" in found.failed[0]
    else:
        assert found.holds


def test_another_release_passes_if_its_documented_figures_agree(made, tmp_path, capsys, later_release):
    path = edited(made, tmp_path / "e.json", lambda r: r["models"][0]["curve"]["tp"].pop())
    status, said = verified(capsys, path, CSV)
    assert (status, "Todas las cifras documentadas salen iguales" in said) == (0, True)


DOCUMENTED_CHANGES = {
    "models[bosque].auc.low: 0,5 en el informe; 0,9": lambda r: r["models"][1]["auc"].update(low=0.5),
    "recommendation: nada en el informe": lambda r: r.update(recommendation=None),
    "notices[training_data]": lambda r: r["notices"].remove(notice(r, "training_data")),
}


@pytest.mark.parametrize("line", DOCUMENTED_CHANGES)
@pytest.mark.slow
def test_a_figure_that_differs_is_left_for_its_release_to_confirm(
    made, line, tmp_path, capsys, later_release
):
    release = informe.load(made).results.provenance.versions["informe"]
    status, said = verified(capsys, edited(made, tmp_path / "e.json", DOCUMENTED_CHANGES[line]), CSV)
    assert status == 4
    assert line in said
    assert f"solo la {release} puede confirmar" in said
    assert "salen iguales" not in said


def test_an_edit_under_the_old_id_fails_in_any_release(made, tmp_path, later_release):
    path = edited(made, tmp_path / "e.json", lambda r: r["models"][1]["auc"].update(low=0.5), forge=False)
    (failure,) = informe.verify(path, CSV).failed
    assert "se han modificado" in failure


def test_other_cases_fail_in_any_release(made, later_release):
    found = informe.verify(made, pd.read_csv(CSV).iloc[1:])
    assert (len(found.failed), found.unchecked) == (2, ())


@pytest.mark.slow
def test_the_data_of_another_release_match_by_hash_or_by_fingerprint(made, tmp_path, later_release):
    assert informe.verify(made, pd.read_csv(CSV)).holds
    path = edited(made, tmp_path / "e.json", lambda r: r["data"].update(fingerprint="0" * 64))
    assert informe.verify(path, CSV).holds
    assert informe.verify(path, pd.read_csv(CSV)).failed


def test_in_this_release_the_same_files_must_give_the_same_cases(made, tmp_path):
    path = edited(made, tmp_path / "e.json", lambda r: r["data"].update(fingerprint="0" * 64))
    assert "no se obtienen los mismos casos" in informe.verify(path, CSV).failed[0]


def test_files_that_only_their_release_can_read_are_left_to_it(made, tmp_path, later_release):
    path = edited(made, tmp_path / "e.json", lambda r: r["settings"].update(truth="otra"))
    found = informe.verify(path, CSV)
    (unchecked,) = found.unchecked
    assert not found.failed
    assert "solo esa puede confirmarlas" in unchecked
    (tmp_path / "d.csv").write_text(CSV.read_text() + "\n")
    assert informe.verify(path, tmp_path / "d.csv").failed


@pytest.mark.parametrize("own_template", [None, "style.css", "text/notices.j2"])
@pytest.mark.slow
def test_a_notice_speaks_to_its_caller_under_one_id_and_verifies_anywhere(own_template, tmp_path, capsys):
    data, folder = tmp_path / "d.csv", tmp_path / "plantillas"
    pd.DataFrame(generated()).assign(m=lambda rows: 1 - rows["m"]).to_csv(data, index=False)
    options, flags = {}, []
    if own_template:
        (folder / "text").mkdir(parents=True)
        (folder / own_template).write_bytes(b"" if "css" in own_template else NOTICES.read_bytes())
        options, flags = {"templates": folder}, ["--plantillas", str(folder)]
    paths = tmp_path / "python.json", tmp_path / "terminal.json"
    informe.evaluate(data, models="m", **options).save(paths[0])
    assert main(["generar", str(data), "--modelo", "m", *flags, "-o", str(paths[1])]) == 0

    in_python, on_terminal = (json.loads(path.read_bytes()) for path in paths)
    assert in_python["report_id"] == on_terminal["report_id"]
    assert "añada --menor-es-positivo m." in notice(on_terminal, "below_chance")["text"]
    has_keywords = "añada lower_is_positive=['m']." in notice(in_python, "below_chance")["text"]
    assert has_keywords == (own_template != "text/notices.j2")
    for path in paths:
        assert informe.verify(path, data).holds
        assert verified(capsys, path, data)[0] == 0


def test_keys_that_an_older_report_never_had_are_no_difference(made, tmp_path, later_release):
    def older(stored):
        del stored["hull"], stored["models"][0]["auc"]["low"], stored["models"][0]["indicators"]["mcc"]
        for option in stored["recommendation"]["options"]:
            del option["confusion"]
        stored["notices"][0]["text"] = "Así se decía antes."

    assert informe.verify(edited(made, tmp_path / "e.json", older), CSV).holds


def test_the_cost_matrix_and_the_earlier_figures_travel_inside(tmp_path):
    pd.DataFrame(IRIS_COSTS).T.to_csv(tmp_path / "costes.csv")
    options = {"count": "casos", "cost_matrix": tmp_path / "costes.csv"}
    informe.evaluate(DATA / "iris.csv", **options).save(tmp_path / "a.json")
    informe.evaluate(DATA / "iris.csv", previous_report=tmp_path / "a.json", **options).save(
        tmp_path / "b.json"
    )
    (tmp_path / "a.json").unlink()
    (tmp_path / "costes.csv").unlink()
    assert str(tmp_path) not in (tmp_path / "b.json").read_text()
    assert informe.verify(tmp_path / "b.json", DATA / "iris.csv").holds


def test_the_file_of_outcomes_comes_from_the_command_line(tmp_path, capsys):
    frame = pd.DataFrame(generated())
    scores, truth, report = tmp_path / "m.csv", tmp_path / "r.csv", tmp_path / "i.json"
    frame[["m"]].to_csv(scores, index_label="id")
    frame[["real"]].to_csv(truth, index_label="id")
    informe.evaluate(scores, id="id", truth_file=truth).save(report)
    assert [
        verified(capsys, report, scores, *more)[0] for more in ([], [truth], ["--fichero-real", truth])
    ] == [2, 0, 0]


@pytest.mark.parametrize("content", [b"%PDF-1.7 roto", b"[]", b"{}", b"real,m\n1,0"])
def test_what_is_no_report_is_refused(content, tmp_path, capsys):
    (tmp_path / "x").write_bytes(content)
    status, said = verified(capsys, tmp_path / "x", CSV)
    assert (status, said.count("\n"), "«x»" in said) == (2, 1, True)
