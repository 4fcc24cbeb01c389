"""A scheduled job ends with a documented status and a message, whatever happens to it."""

import os
import signal
import subprocess
import sys
from functools import partial

import pyarrow.csv
import pytest
from samples import DATA

import informe
from informe.reading.formats.content import Content

IRIS = ["generar", str(DATA / "iris.csv"), "--recuento", "casos"]
slow = pytest.mark.slow


def program(prelude=""):
    return [sys.executable, "-c", f"{prelude}\nimport sys, informe.cli\nsys.exit(informe.cli.main())"]


@slow
@pytest.mark.parametrize("words", [["--help"], [*IRIS, "-o", "-"], [*IRIS, "-o", "a.json"]])
def test_a_full_disk_on_standard_output_is_named(words, tmp_path):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [*program(), *words], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert done.stderr.startswith("Error: No se puede escribir en la salida estándar: el disco está lleno.")
    assert done.stderr.count("\n") == 1


@slow
def test_with_nowhere_to_complain_the_status_still_holds():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert subprocess.run([*program(), "nada"], stdout=full, stderr=full).returncode == 2


@slow
@pytest.mark.parametrize(
    ("before", "status", "left"), [(signal.SIG_DFL, 130, []), (signal.SIG_IGN, 0, ["a.json"])]
)
def test_a_hangup_in_the_middle_of_a_write_leaves_no_draft_and_nohup_is_respected(
    before, status, left, tmp_path
):
    hang_up = "import os, signal\nos.fsync = lambda _: signal.raise_signal(signal.SIGHUP)"
    done = subprocess.run(
        [*program(hang_up), *IRIS, "-o", "a.json"],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=partial(signal.signal, signal.SIGHUP, before),
    )
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (status, left)


@slow
@pytest.mark.parametrize(("more", "status"), [([], 0), (["--real", "x"], 2)])
def test_a_run_with_no_home_leaves_no_temporary_folder(more, status, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    (tmp_path / "file").touch()  # not even root can make a folder under it
    env = os.environ | {"TMPDIR": str(temporary)}
    env |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(tmp_path / "file" / "home"))
    env.pop("MPLCONFIGDIR", None)
    line = [*program(), *IRIS, *more, "-o", "a.html"]
    assert subprocess.run(line, cwd=tmp_path, env=env, capture_output=True).returncode == status
    assert list(temporary.iterdir()) == []


@slow
def test_a_fault_of_our_own_says_so():
    broken = "import informe.cli.commands\ninforme.cli.commands.parse = None"
    done = subprocess.run(program(broken), capture_output=True, text=True)
    assert done.returncode == 1
    assert "TypeError" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error interno de informe.")


@slow
@pytest.mark.parametrize(
    ("encoding", "written"), [("cp1252", "«año» -10,65 € >= 5"), ("ascii", '"ano" -10,65 EUR >= 5')]
)
def test_an_old_encoding_keeps_every_sign(encoding, written):
    script = "from informe.cli.terminal import *; tolerate_any_encoding(); say(T); complain(T)"
    line = [sys.executable, "-c", f"T = {'«año» −10,65 € ≥ 5'!a}; {script}"]
    done = subprocess.run(
        line, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True, encoding=encoding
    )
    assert done.stdout == done.stderr == f"{written}\n"


@pytest.mark.parametrize("rewritten", ["", "real,m\n1,0.5\n0,0.25\n"])
def test_a_file_rewritten_while_it_is_read_is_refused(rewritten, tmp_path, monkeypatch):
    (path := tmp_path / "d.csv").write_text("real,m\n" + "1,0.75\n0,0.25\n" * 100_000)
    read_csv = pyarrow.csv.read_csv

    def after_a_rewrite(*arguments):
        path.write_text(rewritten)
        return read_csv(*arguments)

    monkeypatch.setattr(pyarrow.csv, "read_csv", after_a_rewrite)
    with pytest.raises(informe.InputError, match=r"«d\.csv» ha cambiado mientras se leía"):
        informe.evaluate(path)


def test_arrow_is_never_lent_pythons_bytes():
    raw = b"real,m\n" * 1000
    holders = sys.getrefcount(raw)
    with Content.of(raw).opened() as file:
        assert (sys.getrefcount(raw), file.read()) == (holders, raw)


@slow
def test_the_page_is_the_same_from_a_second_core(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the working folder must not be imported from')")
    loaded = "print(sorted({'matplotlib', 'scipy'} & set(sys.modules)))"
    prelude = f"import atexit, os, sys; os.cpu_count = lambda: 2; atexit.register(lambda: {loaded})"
    python, *rest = program(prelude)
    data = DATA / "tension_sintetica.csv"
    line = [python, "-P", *rest, "generar", data, "--real", "hipertension", "-o", "a.html"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (tmp_path / "a.html").read_text("utf-8") == informe.evaluate(data, truth="hipertension").to_html()
    assert done.stdout.splitlines()[-1] == "[]"
