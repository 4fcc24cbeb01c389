"""`informe abrir` as a real process on loopback, and its workers."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from samples import DATA, refused

from informe.cli import main
from informe.pipeline import evaluate
from informe.web import works
from informe.web.jobs import Workers


@contextmanager
def running(temporary):
    """Yield the process and its address. Its temporary files go to a folder of the test's."""
    line = [sys.executable, "-m", "informe", "abrir", "--sin-navegador"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, env=os.environ | {"TMPDIR": str(temporary)}, **pipes) as server:
        try:
            yield server, urlsplit(server.stdout.readline().strip())
        finally:
            server.kill()


def status(address, path):
    with closing(HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status


@pytest.mark.slow
def test_two_servers_keep_apart_and_leave_nothing_however_they_end(tmp_path):
    with running(tmp_path) as (first, one), running(tmp_path) as (second, other):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", one.geturl())
        assert [status(one, f"{each.path}verificar") for each in (one, other)] == [200, 403]
        process = psutil.Process(first.pid)
        assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}
        assert [folder.stat().st_mode & 0o777 for folder in tmp_path.iterdir()] == [0o700, 0o700]
        first.send_signal(signal.SIGTERM)
        second.kill()
        # The pipes close only once the workers have ended too.
        (output, errors), _ = first.communicate(timeout=60), second.communicate(timeout=60)
    assert (first.returncode, output, list(tmp_path.iterdir())) == (0, "", [])
    assert "se han borrado" in errors
    assert one.path not in errors


@pytest.mark.slow
def test_a_long_job_shows_its_progress_and_cancelling_ends_its_process(client, access, tmp_path, monkeypatch):
    with closing(Workers(tmp_path)) as workers:
        work = works.Workspace(tmp_path, workers).new_work()
        refusing = work.job(evaluate, DATA / "cancer_de_mama.csv")
        with refused():
            refusing.outcome.result(60)
        assert refusing.step.code == "step_reading_cases"
        worker = work.job(os.getpid).outcome.result(60)

        monkeypatch.setattr(works, "PATIENCE", 0.05)
        client.application.add_url_rule("/lento", view_func=lambda: work.compute(time.sleep, 600))
        answer = client.get(f"/{access.key}/lento")
        assert (answer.status_code, "Cancelar" in answer.text) == (202, True)
        work.cancel()
        assert not psutil.pid_exists(worker)
        with refused("se ha detenido"):  # as when the system ends a worker
            work.job(os._exit, 1).outcome.result(60)
        assert work.job(abs, -1).outcome.result(60) == 1


def test_a_port_in_use_is_refused_by_its_number(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["abrir", "--sin-navegador", "--puerto", str(port)]) == 2
    output, errors = capsys.readouterr()
    assert (output, f"está usando el puerto {port}." in errors) == ("", True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--puerto", "ochenta"], "entre 1 y 65535"),
        (["--puerto", "65536"], "entre 1 y 65535"),
        (["no-existe.csv"], "no-existe.csv"),
        ([str(DATA)], "solo abre ficheros"),
        (["sqlite:///datos.db"], "solo abre ficheros"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_served(capsys, words, said):
    assert main(["abrir", "--sin-navegador", *words]) == 2
    assert said in capsys.readouterr().err


@pytest.mark.slow
def test_other_commands_do_not_import_the_page(tmp_path):
    script = f"""
import sys
from informe.cli import main
assert main(["generar", {str(DATA / "iris.csv")!r}, "--recuento", "casos", "-o", "i.json"]) == 0
print([name for name in ("informe.web", "flask", "waitress", "werkzeug") if name in sys.modules])"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"[]"
