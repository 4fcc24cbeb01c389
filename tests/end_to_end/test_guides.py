"""The Spanish guides can be followed as they are written, and what they quote is what the reader sees.

In a guide, a figure of the report is in bold and any other words of it are «between guillemets».
"""

import re
import runpy
import shlex
import shutil

import lxml.html
import pytest
from samples import ROOT
from signers import PASSWORD, certificate
from threadpoolctl import threadpool_limits

from informe.cli import main
from informe.options import OPTIONS

INDEX = ROOT / "docs/guia.md"
GUIDES = sorted((ROOT / "docs/guias").glob("*.md"))
STATUSES = {  # of each guide's `informe` commands
    "auditoria-mensual": [0, 3, 0, 3],
    "clasificadores-de-texto": [0, 0, 0],
    "modelo-de-credito": [0, 3, 0],
    "prueba-diagnostica": [0, 0, 0, 0],
}
INSTALLERS = ("conda", "pip")


def text_of(path):
    return path.read_text(encoding="utf-8")


def steps(guide):
    """Return each block of commands, split into words, with the prose that follows it."""
    _, *parts = re.split(r"```sh\n(.*?)```", text_of(guide), flags=re.DOTALL)
    blocks = [[shlex.split(line) for line in block.splitlines()] for block in parts[::2]]
    return list(zip(blocks, parts[1::2], strict=True))


def plain(text):
    """Reduce a text to its words and figures, in lower case, with a space at each end."""
    return " {} ".format(" ".join(re.findall(r"\d+(?:,\d+)?|\w+|[%€]", text.lower())))


def misquoted(prose, shown):
    quotes = re.findall(r"\*\*.*?\*\*|«.*?»", prose, re.DOTALL)
    shown = plain(shown)
    return [quote for quote in quotes if plain(quote) not in shown]


def page_text(name):
    page = lxml.html.parse(name)
    return " ".join(page.xpath("//body//text()[not(ancestor::script or ancestor::style)]"))


def without_printing(words):
    """Put the JSON in place of a whole PDF, which holds the same results and is slow to print."""
    if "--solo-resumen" in words or words[0] == "firmar":
        return words
    return [word.replace(".pdf", ".json") for word in words]


@pytest.mark.slow
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guides_commands_show_what_it_quotes(guide, tmp_path, monkeypatch, capsys):
    for folder in ("examples", "sample_data"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("historial"))
    certificate(tmp_path / "firma.p12", "Sello de prueba")
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    monkeypatch.setattr("informe.report.figures.gallery.finish_drawing", lambda *_: "")  # charts are slow
    monkeypatch.chdir(tmp_path)
    statuses = []
    for commands, prose in steps(guide):
        shown = ""
        for program, *words in commands:
            if program == "informe":
                statuses.append(main(without_printing(words)))
                shown += " ".join(page_text(word) for word in words if word.endswith(".html"))
            elif program == "python":
                monkeypatch.setattr("sys.argv", words)
                with threadpool_limits(1):  # threads only slow such small fits down
                    runpy.run_path(words[0], run_name="__main__")
            elif program == "cd":
                monkeypatch.chdir(*words)
            else:
                assert program in INSTALLERS
        assert misquoted(prose, shown + capsys.readouterr().out) == []
    assert statuses == STATUSES[guide.stem]


def test_the_index_opens_the_page_and_quotes_its_screens(monkeypatch):
    opened = []
    monkeypatch.setattr("informe.cli.local_page.serve_page", lambda *_, **how: opened.append(how))
    _, ([(_, *words)], prose) = steps(INDEX)
    assert main(words) == 0
    assert opened == [{"opens_browser": True}]
    assert misquoted(prose, " ".join(map(text_of, (ROOT / "templates/web").glob("*.html")))) == []


@pytest.mark.parametrize("guide", [INDEX, *GUIDES], ids=lambda path: path.stem)
def test_a_guide_installs_as_the_manual_does_and_names_real_options(guide):
    (create, activate, _), _ = steps(guide)[0]
    assert f"{shlex.join(create)}\n{shlex.join(activate)}\n" in text_of(ROOT / "docs/install.md")
    flags = {option.flag for option in OPTIONS.values()} | {"--figuras"}
    assert set(re.findall(r"`(--[\w-]+)", text_of(guide))) <= flags


def test_the_code_that_a_guide_shows_is_the_code_that_it_runs():
    [code] = re.findall(r"```python\n(.*?)```", "".join(map(text_of, GUIDES)), re.DOTALL)
    assert code in text_of(ROOT / "examples/text-classifiers/predict.py")
