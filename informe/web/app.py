"""The application: its screens, its style and typeface, and what it shows when a request fails."""

from importlib.resources import files

from flask import Blueprint, Flask, Response, abort, render_template, send_file
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from informe.errors import InputError
from informe.maxima import MOST_BYTES
from informe.messages import Message, speaking_to
from informe.report.typeface import FACES
from informe.web import downloads, screens, start, verification, waiting
from informe.web.guard import Access, guarded
from informe.web.works import WorkConverter, Workspace

MOST_REQUEST_BYTES = MOST_BYTES + 2**20  # the largest file, and the rest of its form
routes = Blueprint("app", __name__)


def create_app(workspace: Workspace, access: Access) -> Flask:
    """Return the application that serves a workspace to whoever has the key."""
    folder = files("informe.templates") / "web"
    app = Flask(__name__, template_folder=str(folder), static_folder=str(folder / "static"))
    # A form has a field for each column and each pair of classes, which is more than Flask expects.
    app.config.update(MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=None, MAX_FORM_PARTS=None)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.extensions["workspace"] = workspace
    app.url_map.converters["work"] = WorkConverter
    for blueprint in (
        routes,
        start.routes,
        screens.routes,
        downloads.routes,
        verification.routes,
        waiting.routes,
    ):
        app.register_blueprint(blueprint)
    too_large = Message("upload_too_large", gigabytes=MOST_BYTES >> 30)
    app.jinja_env.globals |= {"most_bytes": MOST_BYTES, "too_large": too_large}
    locked = app.jinja_env.get_template("locked.html")
    app.wsgi_app = guarded(speaking_to("page")(app.wsgi_app), access, locked.render)  # type: ignore[method-assign, assignment]
    return app


@routes.get("/static/<int:weight>.ttf")
def font(weight: int) -> Response:
    """Send one weight of the report's typeface."""
    return send_file(FACES.get(weight) or abort(404), "font/ttf")


@routes.app_errorhandler(InputError)
def refused(error: InputError) -> tuple[str, int]:
    """Show a refusal that no screen has turned into a question."""
    return render_template("refusal.html", status=422, reason=error.cause), 422


@routes.app_errorhandler(HTTPException)
def failed(error: HTTPException) -> tuple[str, int]:
    """Say in Spanish that an address is wrong, that a file is too large, or that the program has failed."""
    status = error.code or 500
    return render_template("refusal.html", status=status, reason=None), status
