"""The docs say what the product does."""

import inspect
import re
import shlex
import tomllib

import pytest
from kinds import report_of
from samples import ROOT

import informe
from informe.cli import commands, main
from informe.cli.commands import COMMANDS
from informe.options import GROUPS, OPTIONS

DOCS = ROOT / "docs"
MANUAL = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
REFERENCE = ("options.md", "input.md", "python.md", "report.md", "sharing.md")


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def section(name, heading):
    """Return the text under a page's second-level heading."""
    return page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def examples(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def first_cells(text):
    """Return every name that is written as code in the first column of a table."""
    cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
    return re.findall("`(.*?)`", " ".join(cells))


@pytest.mark.parametrize("source", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_every_link_leads_somewhere(source):
    broken = []
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
        target = source.parent / name if name else source
        if not name.startswith("https://") and not (target.exists() and has_anchor(target, anchor)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def has_anchor(path, anchor):
    if not anchor:
        return True
    titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_page_that_the_code_names_exists():
    sources = [*(ROOT / "informe").rglob("*.py"), *(ROOT / "templates").rglob("*.toml")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert [name for name in re.findall(r"docs/([\w/-]+\.md)", text) if not (DOCS / name).exists()] == []


def test_every_command_is_listed():
    listed = re.findall(r"^\| `informe (\w+)", page("options.md"), re.MULTILINE)
    assert listed == [command.name for command in COMMANDS]


def test_every_exit_status_is_listed():
    listed = re.findall(r"^\| (\d+) \|", section("options.md", "Exit statuses"), re.MULTILINE)
    declared = [value for name, value in vars(commands).items() if name.isupper() and isinstance(value, int)]
    assert [int(status) for status in listed] == [0, *sorted(declared)]


def test_the_tables_of_options_are_the_declared_groups():
    tables = section("options.md", "Options").split("\n### ")[1:]
    listed = [re.findall(r"^\| `(.*?)` \| `(\w+)` \| \S", table, re.MULTILINE) for table in tables]
    assert listed == [[(option.usage, option.keyword) for option in group] for group in GROUPS.values()]


@pytest.mark.parametrize("name", REFERENCE)
def test_every_flag_that_the_reference_names_exists(name):
    flags = {option.flag for option in OPTIONS.values()} | {"--help", "--ayuda-completa"}
    flags |= {usage.split()[0] for command in COMMANDS for usage in command.flags.values()}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", page(name))) <= flags


def test_every_question_that_is_listed_can_be_confirmed():
    files = (ROOT / "templates/messages").glob("*.toml")
    messages = {code for path in files for code in tomllib.loads(path.read_text(encoding="utf-8"))}
    listed = first_cells(section("input.md", "Questions"))
    assert listed
    assert [code for code in listed if f"{code}_confirmed" not in messages] == []


def test_the_tables_shown_as_input_are_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ("datos.csv", "costes.csv", "matriz.csv")
    for name, table in zip(names, examples(page("input.md"), "csv"), strict=True):
        (tmp_path / name).write_text(table, encoding="utf-8")
    assert main([*shlex.split(examples(page("input.md"), "sh")[0])[1:], "-o", "informe.json"]) == 0
    assert informe.evaluate("matriz.csv").metrics()["models.predicción.fn"] == 12
    missed = {"real": ["leve", "grave", "urgente"], "m": ["leve", "grave", "leve"]}
    report = informe.evaluate(missed, models="m", cost_matrix="costes.csv")
    assert report.metrics()["models.m.cost_per_case"] == pytest.approx(50 / 3)


def test_the_example_of_a_context_gives_the_report_its_words():
    (example,) = examples(page("report.md"), "toml")
    data = {"real": [0, 1] * 20, "m": [0, 1] * 20}
    report = informe.evaluate(data, models="m", context=tomllib.loads(example), summary_only=True)
    assert "piezas" in report.to_html()


def test_the_python_examples_print_what_their_comments_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    program = "".join(examples(page("python.md"), "python"))
    exec(program, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", program)


def test_the_python_signatures_are_the_real_ones():
    calls = re.findall(r"^\| `(Report\.)?(\w+)\((.*?)\)`", page("python.md"), re.MULTILINE)
    assert {name for of_report, name, _ in calls if not of_report} == {"evaluate", "load", "verify"}
    for of_report, name, listed in calls:
        function = getattr(informe.Report if of_report else informe, name)
        parameters = inspect.signature(function).parameters.values()
        real = [str(each.replace(annotation=each.empty)) for each in parameters if each.name != "self"]
        assert listed.split(", ") == real


@pytest.mark.slow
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
