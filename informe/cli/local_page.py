"""The terminal's side of `informe abrir`: its arguments, the address that it prints, and the browser."""

import os
import re
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from informe.cli.terminal import complain, say
from informe.errors import InputError
from informe.files.disk import opened_file
from informe.messages import Message
from informe.urls import is_url
from informe.web.guard import Access
from informe.web.server import serve

_LAST_PORT = 65535


def serve_page(data: Sequence[str], port: str | None, opens_browser: bool) -> None:
    """Serve the page until Ctrl-C, which is how it is meant to end."""
    if port is not None and not (re.fullmatch("[0-9]{1,5}", port) and int(port) <= _LAST_PORT):
        raise InputError("port_invalid", port=port)
    paths = [_readable_file(name) for name in data]

    def show(access: Access) -> None:
        say(access.address)
        complain(Message("page_is_open"))
        if opens_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(access.address,), daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(paths, int(port or 0), show)
    complain(Message("page_is_closed"))


def _readable_file(name: str) -> Path:
    """Return the path of a file, refusing what the page could not read as many times as it needs to."""
    if is_url(name) or name == "-" or (os.path.exists(name) and not os.path.isfile(name)):  # noqa: PTH110, PTH113
        raise InputError("page_opens_only_files", name=name)
    with opened_file(Path(name)):
        return Path(name).absolute()
