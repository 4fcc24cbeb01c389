"""Imports point one way, between folders as well as between files."""

import ast
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

import jinja2
import pytest
from jinja2 import nodes
from samples import ROOT

MODULES = {
    path.relative_to(ROOT).with_suffix("").parts: path for path in sorted((ROOT / "informe").rglob("*.py"))
}


def imported_by(path):
    """The modules, as tuples of names. Imports inside a function count too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ((*node.module.split("."), alias.name) for alias in node.names)


def module_of(name):
    """The file that holds a dotted name, or None if it is a library's."""
    for parts in (name, (*name, "__init__"), name[:-1], (*name[:-1], "__init__")):
        if parts in MODULES:
            return parts
    return None


def neighbours():
    """For each file or folder, those beside it that it imports from."""
    graph = defaultdict(set)
    for source, path in MODULES.items():
        for target in filter(None, map(module_of, imported_by(path))):
            if target != source:
                depth = 1 + next(k for k, (a, b) in enumerate(zip(source, target, strict=False)) if a != b)
                graph[".".join(source[:depth])].add(".".join(target[:depth]))
    return graph


@pytest.mark.slow
def test_no_file_or_folder_imports_one_that_imports_it():
    order = list(TopologicalSorter(neighbours()).static_order())  # raises CycleError, which names the cycle
    assert order.index("informe.metrics") < order.index("informe.analysis") < order.index("informe.pipeline")


@pytest.mark.parametrize("folder", ["informe.metrics", "informe.decision"])
@pytest.mark.slow
def test_the_statistics_know_nothing_of_files_settings_or_words(folder):
    imported = neighbours()[folder]
    assert "informe.arrays" in imported
    assert imported <= {"informe.arrays", "informe.cases", "informe.metrics", "informe.records"}


@pytest.mark.slow
def test_the_pages_are_made_from_the_results_alone():
    imported = neighbours()["informe.report"]
    assert "informe.results" in imported
    assert not imported & {"informe.reading", "informe.analysis", "informe.pipeline"}


@pytest.mark.slow
def test_no_template_compares_a_figure_or_does_arithmetic():
    found = []
    for path in sorted((ROOT / "templates").rglob("*")):
        if path.suffix in (".html", ".j2"):
            tree = jinja2.Environment().parse(path.read_text(encoding="utf-8"))
            sums = tree.find_all((nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv))
            tests = [each for each in tree.find_all(nodes.Compare) if each.ops[0].op[:2] in ("lt", "gt")]
            bounds = [each for each in tree.find_all(nodes.Getattr) if each.attr in ("is_above", "is_below")]
            found += [f"{path.name}:{node.lineno}" for node in (*sums, *tests, *bounds)]
    assert found == []


@pytest.mark.slow
def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in MODULES.values()]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert names["Results"] == 1
    assert [name for name, times in names.items() if times > 1] == []
