"""The server's life: its socket on loopback, its private folder and its workers, which all end with it."""

import errno
import logging
import socket
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from waitress.server import create_server

from informe.errors import InputError
from informe.files.disk import cause_of
from informe.web.guard import LOOPBACK, Access
from informe.web.jobs import Workers

_THREADS = 12  # they mostly wait for workers


def serve(data: Sequence[Path], port: int, on_listening: Callable[[Access], None]) -> None:
    """Serve the page until the process is interrupted. Port 0 is any free one."""
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listening_on(port))
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="informe-")))
        # Waitress and Werkzeug spool large uploads to temporary files.
        cleanup.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(folder)
        workers = cleanup.enter_context(closing(Workers(folder)))
        access = Access(listener.getsockname()[1])
        on_listening(access)

        # These imports are slow. Meanwhile, the browser starts and its first request waits in the socket.
        from informe.web.app import MOST_REQUEST_BYTES, create_app
        from informe.web.works import Workspace

        app = create_app(Workspace(folder, workers, data), access)
        logging.getLogger("waitress").setLevel(logging.CRITICAL)  # its lines quote the path, with the key
        create_server(
            app, sockets=[listener], threads=_THREADS, max_request_body_size=MOST_REQUEST_BYTES
        ).run()


def _listening_on(port: int) -> socket.socket:
    """Return a socket that listens on loopback, or refuse a port that cannot be had."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError("port_in_use", port=port) from None
        raise InputError("port_unavailable", port=port, cause=cause_of(error)) from None
