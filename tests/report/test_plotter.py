"""The worker that draws on a second core changes no byte, and never outlives the command."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

pytestmark = pytest.mark.slow
ROWS = "real,m\n" + "1,1\n1,0\n0,0\n0,0\n" * 10
PROGRAM = """
import os, signal, sys
import informe.cli, informe.report.figures.plotter as plotter
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    os.cpu_count = lambda: 2
    {}
    status = informe.cli.main()
    print("matplotlib" in sys.modules)
    sys.exit(status)
"""


def generate(folder, prelude):
    """Write a script like the installed one, outside the working folder, and return its command line."""
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin/run.py").write_text(PROGRAM.format(prelude))
    return [sys.executable, "bin/run.py", "generar", "-", "-o", "a.html"]


@contextmanager
def command(folder, prelude="", is_read_only=False):
    """Start a run that waits for its data, and yield it with its child processes once it has any.

    With a read-only home, matplotlib makes a temporary folder, and that is waited for too.
    """
    (temporary := folder / "tmp").mkdir()
    (folder / "pickle.py").write_text("raise SystemExit('the working folder must not be imported from')")
    home = {"MPLCONFIGDIR": str(folder / "pickle.py" / "matplotlib")} if is_read_only else {}
    with subprocess.Popen(
        generate(folder, prelude),
        cwd=folder,
        env=os.environ | home | {"TMPDIR": str(temporary)},
        text=True,
        start_new_session=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    ) as run:
        children = psutil.Process(run.pid).children
        while not children() or (is_read_only and not list(temporary.glob("*/matplotlib-*"))):
            assert run.poll() is None
            time.sleep(0.02)
        yield run, children()
    assert list(temporary.iterdir()) == []


@pytest.fixture(scope="module")
def page_of_one_process(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    subprocess.run(
        generate(folder, "os.cpu_count = lambda: 1"), cwd=folder, input=ROWS, text=True, check=True
    )
    return (folder / "a.html").read_bytes()


@pytest.mark.parametrize("worker", ["spawned", "killed"])
def test_the_page_is_that_of_one_process_whatever_happens_to_the_worker(
    worker, tmp_path, page_of_one_process
):
    prelude = "plotter._START_METHOD = 'spawn'" if worker == "spawned" else ""
    with command(tmp_path, prelude) as (run, children):
        if worker == "killed":
            children[0].kill()
        output, errors = run.communicate(ROWS)
    drew_here = output.splitlines()[-1] == "True"
    assert (run.returncode, errors, drew_here) == (0, "", worker == "killed")
    assert b'class="chart"' in page_of_one_process
    assert (tmp_path / "a.html").read_bytes() == page_of_one_process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_ends_both_processes_cleanly(stop, tmp_path):
    with command(tmp_path, is_read_only=True) as (run, (worker,)):
        os.killpg(run.pid, stop)
        assert (run.wait(), run.stderr.read()) == (130, "Interrumpido.\n")
        assert not worker.is_running()


def test_the_worker_of_a_killed_command_cleans_up_and_ends(tmp_path):
    with command(tmp_path, is_read_only=True) as (run, _):
        run.kill()
        assert run.communicate(timeout=60) == ("", "")  # the worker holds standard output open while it lives
