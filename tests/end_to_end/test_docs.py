"""The docs say what the product does."""

import re
import shlex
import shutil

import pytest
from kinds import report_of
from samples import DATA, ROOT
from signers import PASSWORD, certificate

import informe
from informe.cli import main
from informe.cli.commands import COMMANDS
from informe.options import OPTIONS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_command_is_listed():
    listed = re.findall(r"^\| `informe (\w+)", page("options.md"), re.MULTILINE)
    assert listed == [command.name for command in COMMANDS]


def test_every_option_is_listed_beside_its_keyword():
    rows = page("options.md").splitlines()
    for keyword, option in OPTIONS.items():
        assert any(re.search(f"`{option.flag}[ `].*`{keyword}`", row) for row in rows), keyword


@pytest.mark.parametrize("source", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(source):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
        if name.startswith("https://"):
            continue
        target = source.parent / name if name else source
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_promised_key_is_in_some_results():
    listing = re.search("```text(.*?)```", page("results.md"), re.DOTALL)[1]
    promised = set()
    for keys in re.findall(r"\{([^{}:]*)\}", listing):
        promised.update(re.findall(r'(?<!")\b[a-z_\d]+', keys))
    promised.discard("null")  # a value that some keys may take
    kinds = ("audit", "change", "iris", "odd groups", "fails in a group", "weak segment")
    stored = "".join(report_of(kind).to_json() for kind in kinds)
    dated = {"real": [0, 1] * 20, "m": [0.2, 0.7] * 20, "dia": ["2026-01-15"] * 20 + ["2026-03-15"] * 20}
    stored += informe.evaluate(dated, models="m", date="dia", maturity="1m").to_json()
    assert [key for key in promised if f'"{key}":' not in stored] == []


@pytest.mark.slow
def test_the_guides_commands_lead_to_a_signed_report_that_verifies(tmp_path, monkeypatch):
    shutil.copy(DATA / "fraude_sintetico.csv", tmp_path)
    certificate(tmp_path / "firma.p12", "Sello de prueba")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    commands = [shlex.split(line) for line in re.findall("^informe (.*)", page("guia.md"), re.MULTILINE)]
    for words in commands:
        drafts = ["-o", "borrador.json"] if words[0] == "generar" and "--config" not in words else []
        drafts += ["--omitir", "Anexo"] if words[0] == "iniciar" else []  # it is printed three times
        assert main([*words, *drafts]) == 0, words
    assert informe.load("informe-firmado.pdf").results.verdict == "met"
