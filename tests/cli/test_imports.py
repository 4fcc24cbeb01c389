"""A report of a CSV file does not wait for libraries that it has no use for."""

import subprocess
import sys

import pytest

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
