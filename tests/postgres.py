"""A PostgreSQL server of its own, on loopback and in a temporary folder, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

USER, PASSWORD = "ana", "s3creta-de-prueba"


def program(name):
    """Find one of the server's programs. Debian keeps them off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, "PostgreSQL is not installed; .ci/test installs it"
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_server():
    """Yield the host and port of a new server, whose database `postgres` takes USER and PASSWORD."""
    with TemporaryDirectory(prefix="informe-postgres-") as folder:
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(name, *arguments):
            command = [program(name), "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        accounts = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *accounts, "--encoding=UTF8", "--no-locale", "--no-sync")
        port = free_port()
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off -c timezone=Europe/Madrid"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            yield f"127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
