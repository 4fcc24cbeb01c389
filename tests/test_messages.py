"""A message is a code and its facts, worded from the templates for the terminal or for Python."""

import ast
import pickle
import shlex
import tomllib
from collections import Counter

import jinja2.meta
import pytest
from samples import ROOT, on_terminal

import informe
from informe import messages
from informe.cli import main
from informe.cli.arguments import keywords, parse
from informe.cli.commands import COMMANDS
from informe.errors import Choice, InputError
from informe.messages import Message, catalogue
from informe.settings.validation import validated

SOURCES = [ast.parse(path.read_text(encoding="utf-8")) for path in sorted((ROOT / "informe").rglob("*.py"))]


def calls():
    """Yield the code and the facts of every message that the source makes with a literal code."""
    for node in (node for source in SOURCES for node in ast.walk(source)):
        is_message = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("InputError", "Message")
        if is_message and node.args and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value, {each.arg for each in node.keywords} - {"choices"}


def facts_used_by(code):
    tree = messages._environment().parse(catalogue()[code])
    included = jinja2.meta.find_referenced_templates(tree)
    return jinja2.meta.find_undeclared_variables(tree).union(*map(facts_used_by, included))


def test_every_message_is_given_the_facts_that_its_template_uses():
    made = list(calls())
    assert made
    assert {code for code, _ in made} - catalogue().keys() == set()
    lacking = [(code, facts_used_by(code) - facts) for code, facts in made if None not in facts]
    assert [each for each in lacking if each[1]] == []


def test_every_template_is_used_and_has_a_code_of_its_own():
    files = (ROOT / "templates/messages").glob("*.toml")
    codes = Counter(code for file in files for code in tomllib.loads(file.read_text(encoding="utf-8")))
    assert [code for code, times in codes.items() if times > 1] == []
    named = {node.value for source in SOURCES for node in ast.walk(source) if isinstance(node, ast.Constant)}
    for text in catalogue().values():
        named |= set(jinja2.meta.find_referenced_templates(messages._environment().parse(text)))
    named |= {f"{code}_confirmed" for code in named if isinstance(code, str)}
    assert codes.keys() - named == set()


@pytest.mark.parametrize(
    "options",
    [
        {"truth": "d'a b", "models": ["a", "b c", "$x"]},
        {"positive": "-1"},
        {"positive": "dos  espacios"},
        {"kinds": {"m": "puntuacion"}, "summary_only": True},
        {"class_order": ["gato", "pato, oca", 'el "can"'], "order": {"real": ["a", "b"]}},
    ],
)
def test_a_choice_means_the_same_pasted_into_the_terminal_and_into_python(options):
    error = InputError("did_you_mean", [Choice(options, Message("did_you_mean", name="b"))], name="a")
    assert error.alternatives == [options]
    flags, in_python = (text.splitlines()[1].partition(": ")[2] for text in (on_terminal(error), str(error)))
    assert validated(keywords(parse(["generar", *shlex.split(flags)], COMMANDS)[1])) == validated(options)
    call = ast.parse(f"evaluate({in_python})", mode="eval").body
    assert {each.arg: ast.literal_eval(each.value) for each in call.keywords} == options


def test_each_caller_is_told_in_its_own_words(tmp_path, capsys):
    (data := tmp_path / "d.csv").write_text("real,m\n--real,0.2\nperro,0.9\n")
    with pytest.raises(informe.InputError, match="«--real»: positive='--real'") as refusal:
        informe.evaluate(data)
    assert refusal.value.alternatives == [{"positive": "--real"}, {"positive": "perro"}]
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    assert main(["generar", str(data), "-o", "-"]) == 2
    assert "\n  Si se quiere detectar «perro»: --positivo perro" in capsys.readouterr().err
