import errno
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from printed import check_printed
from samples import DATA

import informe
from informe.cli import main
from informe.cli.arguments import parse
from informe.cli.commands import COMMANDS
from informe.files.disk import write_all
from informe.options import GROUPS, OPTIONS, help_texts
from informe.report.pdf import why_no_pdf

THREE = [str(DATA / "tres_clasificadores.csv"), "--modelo", "A", "--modelo", "C"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_the_demo_writes_both_formats_and_prints_a_command_that_does_the_same(tmp_path, capsys, caplog):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    assert "Recomendación: Use el modelo «logistica»" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["informe.html", "informe.pdf"]
    assert caplog.messages == []
    check_printed((tmp_path / "informe.pdf").read_bytes(), (tmp_path / "informe.html").read_text("utf-8"))
    _, *line = shlex.split(printed.splitlines()[-1])
    assert main([*line, "-o", "otra.json"]) == 0
    assert informe.load("otra.json").results.report_id == informe.load("informe.pdf").results.report_id


def test_a_dash_prints_the_json_and_nothing_else(tmp_path, capsys):
    assert main(["generar", *THREE, "--coste-fp", "1", "--coste-fn", "1,5", "-o", "-"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["recommendation"]["model"] == "C"
    assert "Recomendación" in printed.err
    assert list(tmp_path.iterdir()) == []


def test_a_negative_number_is_a_value_and_not_a_flag(capsys):
    line = [str(DATA / "tension_sintetica.csv"), "--real", "hipertension", "--umbral", "-2,5", "-o", "-"]
    assert main(["generar", *line]) == 0
    assert json.loads(capsys.readouterr().out)["models"][0]["threshold"] == -2.5


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (["genera"], ["genera", "«generar»"]),
        (["generar"], ["fichero de datos"]),
        (["generar", "nada.csv"], ["nada.csv", "no existe"]),
        (["generar", "."], ["carpeta"]),
        (["generar", *THREE, "--modelos", "B"], ["--modelos", "«--modelo»"]),
        (["generar", *THREE, "--real"], ["A --real le falta su valor", "informe generar --help"]),
        (["generar", *THREE, "-o"], ["A --salida le falta su valor"]),
        (["generar", *THREE, "--solo-resumen=no"], ["--solo-resumen no lleva ningún valor"]),
        (["firmar", "i.pdf", "--certificados", "f.p12"], ["«informe firmar» no admite", "«--certificado»"]),
        (["verificar", "i.pdf", "-o", "a.json"], ["«informe verificar» no admite «-o»"]),
        (["demo", "datos.csv"], ["«informe demo» no admite «datos.csv»"]),
        (["generar", *THREE, "--real", "A", "--real", "B"], ["--real", "un valor"]),
        (["generar", *THREE, "-o", "falta/informe.pdf"], ["falta", "no existe", "-o"]),
        (["generar", *THREE, "-o", "informe.odt"], ["informe.odt", ".pdf"]),
        (["generar", *THREE, "-o", "x" * 300 + ".json"], ["demasiado largo"]),
    ],
)
def test_bad_usage_exits_2_with_the_cause(line, words, capsys):
    assert main(line) == 2
    printed = capsys.readouterr()
    assert [word for word in words if word not in printed.err] == []
    assert printed.out == ""


@pytest.mark.parametrize("line", [[], ["demo", "-h"], *([command.name, "--help"] for command in COMMANDS)])
def test_help_is_in_spanish(line, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(line)
    printed = capsys.readouterr().out
    assert printed.startswith("uso: informe")
    assert not {"usage:", "options:", "show", "positional"} & set(printed.split())


def test_the_help_shows_a_dozen_options_and_the_command_that_shows_them_all(capsys):
    def help_of(*line):
        with pytest.raises(SystemExit, match="0"):
            main(line)
        printed = capsys.readouterr().out
        return printed, set(re.findall(r"^  (--[\w-]+)", printed, re.MULTILINE)) & flags

    flags = {option.flag for option in OPTIONS.values()}
    printed, shown = help_of("generar", "--help")
    assert len(shown) == 12
    assert "SUPPRESS" not in printed
    assert help_of(*re.search("Para ver todas: informe (.*)", printed)[1].split())[1] == flags


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_the_examples_in_the_help_are_understood(command):
    for example in command.help["examples"]:
        assert parse([command.name, *shlex.split(example)], COMMANDS)[0] is command


def test_every_command_flag_and_option_has_its_help_and_no_help_is_left_over():
    texts = help_texts()
    assert list(texts["groups"]) == list(GROUPS)
    assert list(texts["options"]) == list(OPTIONS)
    assert [keyword for keyword, option in OPTIONS.items() if not (option.help and option.example)] == []
    assert list(texts["commands"]) == [command.name for command in COMMANDS]
    for command in COMMANDS:
        assert list(command.help["flags"]) == [*command.flags, *["outputs"] * command.takes_outputs]


def test_the_starter_file_keeps_any_text_as_typed(tmp_path):
    typed = 'Año "1" \\n \x1b\x7f\t😀'
    assert main(["iniciar", *THREE, "--conclusiones", typed, "--solo-resumen"]) == 0
    written = tomllib.loads((tmp_path / "informe.toml").read_text(encoding="utf-8"))
    assert written["conclusiones"] == typed
    assert written["modelo"] == ["A", "C"]
    assert written["solo_resumen"] is True


def test_an_input_is_never_overwritten(tmp_path):
    shutil.copy(THREE[0], "datos.json")
    assert main(["generar", "datos.json", *THREE[1:], "-o", "./datos.json"]) == 2
    assert (tmp_path / "datos.json").read_bytes() == (DATA / "tres_clasificadores.csv").read_bytes()


def test_a_full_disk_leaves_the_earlier_report_and_no_draft(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.json").write_text("anterior")
    outcomes = iter([None, OSError(28, "No space left on device")])

    def fsync(_):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    assert main(["generar", *THREE, "-o", "a.json", "-o", "b.json"]) == 2
    assert "lleno" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.json": "anterior"}


def refuse_renames(monkeypatch, is_refused, error=None):
    """Make the renames that `is_refused(source, target)` picks fail, as Windows does with an open file."""
    real = Path.replace

    def replace(source, target):
        if is_refused(source, target):
            raise error or PermissionError(errno.EACCES, "The file is being used by another process")
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)


def texts_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("held", ["a.json", "c.json"])
@pytest.mark.parametrize("held_exists", [True, False])
def test_one_refused_file_leaves_them_all_as_they_were(held, held_exists, tmp_path, monkeypatch, capsys):
    before = {name: f"anterior {name}" for name in ("a.json", "c.json") if held_exists or name != held}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    refuse_renames(monkeypatch, lambda source, target: held in (source.name, target.name))
    assert main(["generar", *THREE, "-o", "a.json", "-o", "b.json", "-o", "c.json"]) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert f"«{held}»: falta permiso, o está abierto en otro programa" in said
    assert "todo queda como estaba" in said
    assert texts_in(tmp_path) == before


def test_an_interruption_between_two_renames_is_undone_and_a_later_save_leaves_nothing_else(tmp_path):
    contents = {tmp_path / "i.html": b"nuevo", tmp_path / "i.pdf": b"nuevo"}
    (tmp_path / "i.html").write_text("anterior")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        refuse_renames(patch, lambda _, target: target.name == "i.pdf", KeyboardInterrupt())
        write_all(contents)
    assert texts_in(tmp_path) == {"i.html": "anterior"}
    write_all(contents)
    assert texts_in(tmp_path) == {"i.html": "nuevo", "i.pdf": "nuevo"}


def test_an_earlier_file_that_cannot_be_put_back_is_kept_and_named(tmp_path, monkeypatch):
    (tmp_path / "i.pdf").write_text("anterior")
    refuse_renames(monkeypatch, lambda _, target: target.name == "i.pdf")
    with pytest.raises(informe.InputError) as refusal:
        write_all({tmp_path / "i.html": b"nuevo", tmp_path / "i.pdf": b"nuevo"})
    ((name, text),) = texts_in(tmp_path).items()
    assert text == "anterior"
    assert f"{name} por «i.pdf»" in str(refusal.value)


def test_macos_is_told_how_to_make_any_python_find_pango(no_pango, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        refusal = why_no_pdf()
    assert "«brew install pango»" in str(refusal)
    assert '«export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"»' in str(refusal)


def test_a_private_report_stays_private_when_written_again(tmp_path):
    (tmp_path / "a.json").touch(mode=0o600)
    assert main(["generar", *THREE, "-o", "a.json"]) == 0
    assert (tmp_path / "a.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "heavy"),
    [
        (["generar", *THREE, "-o", "a.json"], "matplotlib weasyprint fontTools duckdb narwhals tqdm"),
        (["generar", "-h"], "jinja2 numpy pydantic tomlkit tqdm"),
    ],
)
def test_only_what_is_needed_is_imported(line, heavy):
    script = f"""
import atexit, sys
atexit.register(lambda: print("imported:", [name for name in {heavy.split()} if name in sys.modules]))
from informe.cli import main
sys.exit(main())"""
    done = python(script, *line)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "imported: []")


@pytest.mark.slow
def test_without_pango_the_html_is_written_and_the_error_says_what_to_install(tmp_path):
    script = """
import sys, cffi
def missing(*_): raise OSError("cannot load library")
cffi.FFI.dlopen = missing
from informe.cli import main
sys.exit(main())"""
    done = python(script, "generar", DATA / "iris.csv", "--recuento", "casos")
    assert (done.returncode, done.stdout) == (2, "")
    assert "install" in done.stderr
    assert "pango" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["informe.html"]
