"""The settings file and the command that the page gives make the same report."""

import json
import shlex

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import informe
from informe.cli import main
from informe.cli.arguments import keywords, parse
from informe.cli.commands import COMMANDS
from informe.guidance.recipe import command, read_uploaded_settings, settings_text
from informe.settings.settings_file import read_config
from informe.settings.validation import validated

BY_FILE = "informe generar --config informe.toml"
TEXTS = st.text("añZ1 ,.=-<>%$#'\"\\\n\t\u00a0\x7f«😀", min_size=1, max_size=6)
LISTS = st.lists(TEXTS, min_size=1, max_size=3)
OPTION_SETS = st.fixed_dictionaries(
    {},
    optional={
        "truth": TEXTS,
        "positive": TEXTS,
        "models": LISTS,
        "probabilities": LISTS,
        "missing": LISTS,
        "aliases": st.dictionaries(TEXTS, TEXTS, max_size=2),
        "where": st.dictionaries(TEXTS, TEXTS | LISTS, max_size=2),
        "order": st.dictionaries(TEXTS, st.just(["bajo", "medio, o casi", "alto"]), max_size=1),
        "bands": st.just({"edad": [40, "65,5"]}),
        "threshold": st.sampled_from([["-2,5"], {"m": "50%"}]),
        "exact_labels": st.booleans(),
        "conclusions": TEXTS | LISTS,
        "context": st.sampled_from(["campaña", {"base": "salud", "son": "recaen"}]),
    },
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(OPTION_SETS)
@pytest.mark.slow
def test_the_file_and_the_command_give_back_the_same_settings(tmp_path_factory, options):
    try:
        expected = validated(options)
    except informe.InputError:
        assume(False)
    path = tmp_path_factory.getbasetemp() / "informe.toml"
    path.write_text(settings_text(["subidas/d.csv"], options), encoding="utf-8")
    assert validated(read_config(path).keywords) == expected
    assert validated(read_uploaded_settings(path).options) == expected
    if (line := command(["subidas/d.csv"], options, on_windows=False)) != BY_FILE:
        arguments = parse(shlex.split(line)[1:], COMMANDS)[1]
        assert (arguments.data, validated(keywords(arguments))) == (["d.csv"], expected)


def test_both_make_the_report_with_the_same_id_beside_the_files(tmp_path, monkeypatch):
    (data := tmp_path / "-mis datos.csv").write_text("id,m\n" + "".join(f"{k},{k / 50}\n" for k in range(40)))
    (truth := tmp_path / "real.csv").write_text("id,y\n" + "".join(f"{k},{k % 3 // 2}\n" for k in range(40)))
    options = {"truth_file": str(truth), "id": "id", "truth": "y", "models": ["m"], "title": "Año «1»"}
    expected = informe.evaluate(data, **options).results.report_id
    monkeypatch.chdir(tmp_path)
    (tmp_path / "informe.toml").write_text(settings_text([data], options), encoding="utf-8")
    flags = command([data], options, on_windows=False)
    assert "--fichero-real real.csv" in flags
    for line in (flags, BY_FILE):
        assert main([*shlex.split(line)[1:], "-o", "r.json"]) == 0
        assert json.loads((tmp_path / "r.json").read_bytes())["report_id"] == expected


@pytest.mark.parametrize("title", ['El "nuevo"', "En $", "%A%", "@a"])
def test_what_windows_would_alter_is_left_to_the_file(title):
    assert command(["d.csv"], {"title": title}, on_windows=True) == BY_FILE
    assert "--titulo" in command(["d.csv"], {"title": title}, on_windows=False)


def test_an_uploaded_file_names_no_path_folder_or_query(tmp_path):
    lines = ["datos = 'C:\\datos\\enero.csv'", "salida = 'x.pdf'", "real = 'y'", "logo = '../logo.png'"]
    lines += ["plantillas = 'p'", "historial = 'h'", "contexto = 'propio.toml'", "motor = 'duckdb'"]
    (path := tmp_path / "informe.toml").write_text("\n".join(lines))
    loaded = read_uploaded_settings(path)
    assert (loaded.options, loaded.files, loaded.data) == (
        {"truth": "y"},
        {"logo": "logo.png"},
        ("enero.csv",),
    )
    assert loaded.left_aside == ("plantillas", "historial", "contexto", "motor")
    assert "«logo.png». Elíjalo en «Logotipo»" in loaded.notes[0]
    path.write_text("datos = 'base.sqlite'\nconsulta = 'select 1'")
    loaded = read_uploaded_settings(path)
    assert (loaded.options, loaded.data, loaded.left_aside) == ({}, (), ("consulta",))
