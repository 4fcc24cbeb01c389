"""Who may use the page: a request needs the key, and must be meant for this server and sent by its own page.

The key is the first part of every path. A cookie would not do: browsers send it to every port of the machine.
"""

import secrets
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Request, Response

LOOPBACK = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Referrer-Policy": "same-origin",  # with no-referrer, a form would not say its Origin
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Access:
    """The port of one server, and the key that opens it."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.key = secrets.token_hex(16)

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.key}/"

    def is_own(self, request: Request) -> bool:
        """Tell whether a request names this server as its host, and comes from no other site."""
        port = "" if self.port == 80 else f":{self.port}"
        host = request.headers.get("Host", "")
        is_own_host = host in (f"{LOOPBACK}{port}", f"localhost{port}")
        return is_own_host and request.headers.get("Origin") in (None, f"http://{host}")


def guarded(app: WSGIApplication, access: Access, refusal: Callable[[], str]) -> WSGIApplication:
    """Wrap an application so that it sees only the owner's requests. Any other gets the page of `refusal`."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        key, _, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if access.is_own(Request(environ)) and secrets.compare_digest(key.encode(), access.key.encode()):
            own = environ | {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{path}"}
            response = Response.from_app(app, own)
        else:
            response = Response(refusal(), 403, mimetype="text/html")
        response.headers.update(_HEADERS)
        response.headers.setdefault("Content-Security-Policy", _POLICY)  # the report brings its own
        return response(environ, start_response)

    return answer
