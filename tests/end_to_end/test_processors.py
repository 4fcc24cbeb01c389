"""Reports made with this processor's fastest code verify, and get the same ids, with its plainest code."""

import json
import os
import platform
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from samples import generated

from informe.results.storage import read_stored

# Makes each report in a folder, and verifies those of the folder that it is given after that one.
PROGRAM = """
import json, sys
from pathlib import Path
import informe

own, *others = map(Path, sys.argv[1:])
own.mkdir()
for name, (data, options) in json.loads(Path("reports.json").read_text()).items():
    if "previous_report" in options:
        options["previous_report"] = own / options["previous_report"]
    for other in others:
        verification = informe.verify(other / name, data)
        assert verification.holds, (name, verification)
    report = informe.evaluate(data, truth="real", **options)
    report.save((own / name).with_suffix(".json") if others else own / name)  # one PDF is enough
"""
COSTS = {"cost_fp": 1, "cost_fn": 4}
DESIGN = {"weight": "w", "subject": "s"}
LOGITS = {"probabilities": "z_{clase}", "kinds": {"z_{clase}": "logit"}}
REPORTS = {
    "two.json": ("two.csv", {"models": ["a", "b"], "groups": "g", "criteria": "pendiente>=0,5", **COSTS}),
    "audit.json": ("later.csv", {"models": ["a", "b"], "previous_report": "two.json", **COSTS}),
    "design.json": ("two.csv", {"models": ["a", "b"], **DESIGN, **COSTS}),
    "by_case.json": ("two.csv", {"models": "a", "cost_fp": 1, "cost_fn": "w", "rule": "por-caso"}),
    "logits.json": ("many.csv", LOGITS),
    "perfect.json": ("many.csv", {"models": "copia", "criteria": ["kappa>=0,5", "mcc>=0,5"], **DESIGN}),
    "short.pdf": ("many.csv", {"models": "copia"}),
}


def write_data(folder):
    """Write the synthetic data once, since the way they are drawn depends on the processor too."""
    random = np.random.default_rng(0)
    shared = {"w": random.integers(1, 30, 400) / 7, "s": np.arange(400) // 3, "g": ["x", "y"] * 200}
    real = random.integers(0, 4, 400)
    logits = {f"z_{k}": random.normal(2 * (real == k)) for k in range(4)}
    tables = {
        "two.csv": generated(a=1.5, b=1),
        "later.csv": generated(seed=1, a=1.2, b=1),
        "many.csv": {"real": real, "copia": real, **logits},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns | shared).to_csv(folder / name, index=False)


def plainest_code():
    """Return the variables that turn off the optional instructions in numpy, OpenBLAS and the C library."""
    kernels = {"x86_64": "Nehalem", "amd64": "Nehalem", "aarch64": "ARMV8", "arm64": "ARMV8"}
    optional = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return {
        "OPENBLAS_CORETYPE": kernels.get(platform.machine().lower(), ""),
        "NPY_DISABLE_CPU_FEATURES": " ".join(optional),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    }


@pytest.mark.slow
def test_reports_verify_and_keep_their_ids_on_another_processor(tmp_path):
    write_data(tmp_path)
    (tmp_path / "reports.json").write_text(json.dumps(REPORTS))
    for folders, variables in ((["fast"], {}), (["plain", "fast"], plainest_code())):
        command = [sys.executable, "-c", PROGRAM, *folders]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)

    def ids(folder):
        return {path.stem: read_stored(path).actual_id for path in (tmp_path / folder).iterdir()}

    assert len(ids("fast")) == len(REPORTS)
    assert ids("plain") == ids("fast")
