"""A message is a code and its facts, worded for the terminal, for Python or for the page."""

import ast
import pickle
import re
import shlex
import tomllib
from collections import Counter

import jinja2.meta
import pytest
from jinja2 import nodes
from samples import ROOT, on_terminal

import informe
from informe import messages
from informe.cli import main
from informe.cli.arguments import keywords, parse
from informe.cli.commands import COMMANDS
from informe.errors import Choice, InputError
from informe.messages import Message, catalogue
from informe.options import OPTIONS, Trait, keywords_with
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


@pytest.mark.slow
def test_every_message_is_given_the_facts_that_its_template_uses():
    made = list(calls())
    assert made
    assert {code for code, _ in made} - catalogue().keys() == set()
    lacking = [(code, facts_used_by(code) - facts) for code, facts in made if None not in facts]
    assert [each for each in lacking if each[1]] == []


@pytest.mark.slow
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


# The page runs no command, engine or query, keeps no history, takes no templates and signs nothing.
NEVER_ON_PAGE = {
    code
    for name in ("commands", "databases", "engines", "history")
    for code in tomllib.loads((ROOT / f"templates/messages/{name}.toml").read_text(encoding="utf-8"))
} - {"start_another_chain", "step_preparing"}
NEVER_ON_PAGE |= {"no_templates_in_folder", "template_replaces_nothing", "own_template_fails"}
NEVER_ON_PAGE |= {"signed_copy_not_pdf", "edited_report_not_signed", "no_free_signature_field"}
NEVER_ON_PAGE |= {"port_invalid", "port_in_use"}
# These send the user to the terminal, for what the page cannot do. They may name a command, but no flag.
BEYOND_THE_PAGE = {"page_opens_only_files", "option_not_on_the_page", "upload_too_large"}


def holds_on_page(test):
    """The value of a template's test on the page, or None if it depends on the facts."""
    if isinstance(test, nodes.Not):
        return {True: False, False: True}.get(holds_on_page(test.node))
    is_call = isinstance(test, nodes.Call) and isinstance(test.node, nodes.Name)
    return {"on_page": True, "on_terminal": False}.get(test.node.name) if is_call else None


def nodes_on_page(node):
    """Yield the nodes of a template, in every branch that the page can take."""
    yield node
    children = list(node.iter_child_nodes())
    if isinstance(node, nodes.If | nodes.CondExpr) and (holds := holds_on_page(node.test)) is not None:
        if isinstance(node, nodes.If):
            children = node.body if holds else [*node.elif_, *node.else_]
        else:
            children = filter(None, [node.expr1 if holds else node.expr2])
    for child in children:
        yield from nodes_on_page(child)


@pytest.mark.slow
def test_no_message_tells_the_page_of_a_flag_a_keyword_or_an_option_that_it_lacks():
    jargon = re.compile(r"(?<!brew )--[a-z]|(?<!\S)-o\b|informe (generar|verificar|iniciar)|\bCOL=T\b")
    keywords = re.compile("|".join(keyword for keyword in OPTIONS if "_" in keyword))
    found = []
    for code in sorted(catalogue().keys() - NEVER_ON_PAGE):
        for node in nodes_on_page(messages._environment().parse(catalogue()[code])):
            if isinstance(node, nodes.TemplateData):
                is_faulty = jargon.search(node.data) or keywords.search(node.data)
            else:
                text = str(node.value) if isinstance(node, nodes.Const) else ""
                is_faulty = jargon.search(text) or text in keywords_with(Trait.NOT_ON_PAGE)
            if is_faulty and not (code in BEYOND_THE_PAGE and "--" not in catalogue()[code]):
                found.append(code)
    assert found == []


def test_the_page_is_told_the_labels_of_its_fields_and_of_their_choices():
    with messages.speaking_to("page"):
        assert str(Message("rule_by_case_with_review")).startswith(
            "No se puede combinar «Por caso: un umbral según el coste de cada uno» en «Tipo de regla»"
        )
        assert messages.options(bands={"edad": [40, 65]}) == "«edad=40» y «edad=65» en «Tramos»"
        assert messages.options(confirmed=["immature_outcomes"]) == "su casilla de «Confirmaciones»"
