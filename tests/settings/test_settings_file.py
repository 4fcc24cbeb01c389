import re
import tomllib

import pandas as pd
import pytest
from samples import DATA, SAMPLES

import informe
from informe.cli import main
from informe.options import OPTIONS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results_of(*line):
    assert main(["generar", *line, "-o", "r.json"]) == 0
    return informe.load("r.json").results


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_the_starter_file_runs_as_it_is(name):
    counted = ["--recuento", "casos"] * (name == "iris")
    assert main(["iniciar", str(DATA / SAMPLES[name][0]), *counted]) == 0
    assert results_of("--config", "informe.toml").data.truth_column == SAMPLES[name][1].get("truth", "real")


def test_a_guess_is_marked_as_one_and_odd_names_survive(tmp_path, capsys):
    pd.DataFrame({"estado": ["sigue", "baja", "sigue"], 'a"\\ #': [0.1, 0.8, 0.3]}).to_csv(
        "d.csv", index=False
    )
    assert main(["iniciar", "d.csv"]) == 0
    assert "Revise «real», «positivo» y «modelo»" in capsys.readouterr().out
    written = (tmp_path / "informe.toml").read_text(encoding="utf-8")
    assert tomllib.loads(written) == {
        "datos": ["d.csv"],
        "real": "estado",
        "positivo": "baja",
        "modelo": ['a"\\ #'],
    }
    assert written.count("REVÍSELO") == 3
    assert main(["iniciar", "d.csv"]) == 2
    assert (tmp_path / "informe.toml").read_text(encoding="utf-8") == written


@pytest.mark.parametrize(
    ("line", "costs"),
    [
        (["tres_clasificadores.csv"], ["coste_fp", "coste_fn"]),
        (["tres_clasificadores.csv", "--coste-error", "3"], []),
        (["iris.csv", "--recuento", "casos"], ["coste_error"]),
    ],
)
def test_the_starter_file_is_short_and_suggests_costs_that_suit_the_data(line, costs, tmp_path):
    assert main(["iniciar", str(DATA / line[0]), *line[1:]]) == 0
    written = (tmp_path / "informe.toml").read_text(encoding="utf-8")
    assert len(written.splitlines()) < 50
    assert re.findall(r"^# (coste_\w+) = ", written, re.MULTILINE) == costs
    (tmp_path / "informe.toml").write_text(re.sub(r"# (coste_|moneda =)", r"\1", written), encoding="utf-8")
    assert results_of("--config", "informe.toml").settings.currency == "EUR"


def test_the_example_of_every_option_is_toml():
    for option in OPTIONS.values():
        assert option.key in tomllib.loads(f"{option.key} = {option.example}")


def test_paths_are_relative_to_the_file_and_a_flag_beats_it(tmp_path):
    (tmp_path / "otra").mkdir()
    (tmp_path / "otra/d.csv").write_text("id,m\n1,0.2\n2,0.8")
    (tmp_path / "otra/reales.csv").write_text("id,Diagnóstico\n1,0\n2,1")
    settings = 'datos = "d.csv"\nReal = "diagnóstico"\nid = "id"\nfichero-real = "reales.csv"\numbral = "0,9"'
    (tmp_path / "otra/a.toml").write_bytes(settings.encode("cp1252"))
    assert results_of("--config", "otra/a.toml").models[0].threshold == 0.9
    assert results_of("--config", "otra/a.toml", "--umbral", "0,4").models[0].threshold == 0.4


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("unbral = 0.5", ["unbral", "«umbral»"]),
        ('real = "a"\numbral = 0,5', ["línea 2", "umbral = 0,5"]),
        ("real = fraude", ["línea 1", "comillas"]),
        ("coste_fp = 1\ncoste_fn = 1.200", ["--coste-fn", "1200"]),
        ('real = ["a", "b"]', ["--real", "un valor"]),
    ],
)
def test_a_faulty_settings_file_is_refused(content, words, tmp_path, capsys):
    (tmp_path / "a.toml").write_text(content)
    assert main(["generar", str(DATA / "iris.csv"), "--config", "a.toml"]) == 2
    message = capsys.readouterr().err
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize("typed", [r"C:\Users\datos.csv", r"datos\nuevos.csv", r"..\datos.csv"])
def test_backslashes_in_a_path_are_named_as_the_cause(typed, tmp_path, capsys):
    (tmp_path / "informe.toml").write_text(f'datos = "{typed}"')
    assert main(["generar", "--config", str(tmp_path / "informe.toml")]) == 2
    assert "barra invertida" in capsys.readouterr().err


def test_data_on_another_drive_are_named_by_their_whole_path(tmp_path, monkeypatch):
    def relpath(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as windows:
        windows.setattr("os.path.relpath", relpath)
        assert main(["iniciar", str(DATA / "iris.csv"), "--recuento=casos", f"-o{tmp_path}/i.toml"]) == 0
    assert f'datos = ["{DATA.as_posix()}/iris.csv"]' in (tmp_path / "i.toml").read_text("utf-8")
