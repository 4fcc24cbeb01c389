import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from samples import ROOT


def imported_packages():
    for path in (ROOT / "informe").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def distribution(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


@pytest.mark.slow
def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(distribution, project["dependencies"]))
    for extra, requirements in project["optional-dependencies"].items():
        if extra not in ("test", "lint"):
            declared.update(map(distribution, requirements))
    providers = packages_distributions()
    for package in set(imported_packages()) - sys.stdlib_module_names - {"informe"}:
        assert declared & set(map(distribution, providers[package])), package


@pytest.mark.slow
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("informe", "templates", "sample_data"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"informe/{path.relative_to(source)}".replace("informe/informe/", "informe/")
        for path in source.glob("*/**/*.*")
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert expected - set(wheel.namelist()) == set()
        wheel.extractall(site)

    demo = [sys.executable, "-m", "informe", "demo", "-o", "informe.html"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(demo, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert str(site) in done.stdout
    assert "Resumen" in (tmp_path / "informe.html").read_text(encoding="utf-8")
