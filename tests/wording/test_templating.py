"""The cache of compiled templates, and the folder of an organisation's own."""

import pytest
from jinja2 import DictLoader, Environment

from informe.settings.validation import Settings
from informe.wording.templating import CompiledTemplates, checked_templates_folder, environment


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("informe.files.cache.user_cache_path", lambda *_: tmp_path / "cache")
    return tmp_path / "cache"


def run():
    """Render a template as a new process would, and return its text and whether it had to be compiled."""
    engine = Environment(loader=DictLoader({"t": "Hola, {{ who }}"}), bytecode_cache=CompiledTemplates(False))
    compiled, compile_source = [], engine.compile
    engine.compile = lambda *arguments: compiled.append(True) or compile_source(*arguments)
    return engine.get_template("t").render(who="tú"), bool(compiled)


DAMAGES = {
    "empty": lambda _: b"",
    "cut early": lambda content: content[:90],
    "cut late": lambda content: content[:-20],
    "garbage": lambda content: bytes(range(256)),
    "garbage after a sound start": lambda content: content[:90] + bytes(range(256)),
    "one word changed": lambda content: content.replace(b"Hola", b"Bola"),
}


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_file_in_the_cache_is_rebuilt(damage, cache):
    assert [run(), run()] == [("Hola, tú", True), ("Hola, tú", False)]
    [file] = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [("Hola, tú", True), ("Hola, tú", False)]


def test_a_cache_that_cannot_be_written_only_costs_the_compiling(cache):
    cache.touch()
    assert [run(), run()] == [("Hola, tú", True)] * 2


def test_beside_an_organisations_templates_only_the_stock_ones_are_kept(cache, tmp_path):
    (tmp_path / "print.css").write_text('{% include "stock/print.css" %} /* Norma interna */')
    for _ in range(2):
        sheet = environment(Settings(), True, tmp_path).get_template("print.css").render()
        assert ".interactive" in sheet
        assert sheet.endswith("/* Norma interna */")
    [file] = cache.glob("*/*")
    assert b"Norma interna" not in file.read_bytes()
    assert "Norma interna" not in environment(Settings(), True).get_template("print.css").render()


def test_only_a_template_that_nothing_uses_is_warned_of(tmp_path, caplog):
    (tmp_path / "style.css").write_text('{% include "marca.css" %}')
    for name in ("marca.css", "summary.html", "notas.txt"):
        (tmp_path / name).touch()
    assert checked_templates_folder(tmp_path) == tmp_path
    assert caplog.messages == [
        "Aviso: en «templates», «summary.html» no sustituye a ninguna plantilla, y no se usa. "
        "¿Quería decir «sections/summary.html»?"
    ]
