"""A run does not wait for libraries that it has no use for, and loads the others in a safe order."""

import os
import shutil
import subprocess
import sys

import pytest
from samples import ROOT

PROGRAM = """
import sys, informe.cli
assert informe.cli.main() == 0
assert not {"pandas", "bs4", "filelock"} & sys.modules.keys()
import pandas, pyarrow
assert pyarrow.table({"a": [1]}).to_pandas().equals(pandas.DataFrame({"a": [1]}))
"""


@pytest.mark.slow
def test_a_csv_needs_no_pandas_which_can_still_be_used_afterwards(tmp_path):
    (tmp_path / "a.csv").write_text("real,m\n" + "1,1\n1,0\n0,0\n0,0\n" * 10)
    subprocess.run(
        [sys.executable, "-c", PROGRAM, "generar", "a.csv", "-o", "a.json"], cwd=tmp_path, check=True
    )


STOP_AT_ARROW = """
import os, sys
def stop_at_arrow(event, arguments):
    if event == "import" and arguments[0].startswith("pyarrow"):
        os.write(1, b"NumPy came first" if "numpy" in sys.modules else b"Arrow came first")
        os._exit(0)
sys.addaudithook(stop_at_arrow)
import informe.cli
"""
COMMANDS = [
    "generar a.csv -o a.json",
    "generar a.xlsx -o a.json",
    "iniciar a.csv",
    "aplicar a.json a.csv -o b.csv",
    "verificar a.json",
    "abrir --sin-navegador",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "start",
    [f"informe.{name}" for name in ("evaluate", "verify", "Report")]
    + [f"informe.cli.main({line.split()})" for line in COMMANDS],
)
def test_numpy_loads_before_arrow_which_under_conda_would_break_sqlite(start, tmp_path):
    line = [sys.executable, "-c", STOP_AT_ARROW + start]
    assert subprocess.check_output(line, cwd=tmp_path, timeout=60).endswith(b"NumPy came first")


@pytest.mark.slow
def test_python_started_in_the_projects_folder_finds_its_templates(tmp_path):
    for folder in ("informe", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    line = [sys.executable, "-c", "import informe.templates as found; print(found.__file__)"]
    found = subprocess.check_output(line, cwd=tmp_path, env=os.environ | {"PYTHONSAFEPATH": ""}, text=True)
    assert (tmp_path / "templates/__init__.py").samefile(found.strip())
