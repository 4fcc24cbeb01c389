"""The screens that verify a received report, with or without its data."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from informe.errors import InputError
from informe.settings.validation import Settings
from informe.signoff.verification import verify
from informe.web.works import Work, workspace
from informe.wording.templating import plain_macro

routes = Blueprint("verification", __name__)
_REPORT, _DATA = "received_report", "received_data"  # their keys in a work's notes


@routes.get("/verificar")
def form() -> str:
    return render_template("verification.html", error=None)


@routes.post("/verificar")
def receive() -> Response:
    """Keep a report in a work of its own, with any data that came with it."""
    work = workspace().new_work()
    work.notes[_REPORT] = work.save(request.files["report"])
    return add_data(work)


@routes.post("/<work:work>/verificacion")
def add_data(work: Work) -> Response:
    """Take the data against which the report is checked, in place of any earlier ones."""
    work.notes[_DATA] = [work.save(upload) for upload in request.files.getlist("data") if upload.filename]
    return redirect(url_for(".outcome", work=work), 303)


@routes.get("/<work:work>/verificacion")
def outcome(work: Work) -> str:
    """Show each check and the conclusion, in the words of `informe verificar`."""
    report, data = work.notes.get(_REPORT) or abort(404), work.notes.get(_DATA)
    checks = work.compute(verify, report, data or None)
    verdict = plain_macro(Settings(), "text/verification.j2", "verdict", checks)
    proviso = plain_macro(Settings(), "text/verification.j2", "proviso")
    return render_template(
        "verified.html", data=data, report=report, checks=checks, verdict=verdict, proviso=proviso
    )


@routes.errorhandler(InputError)
def refused(error: InputError) -> tuple[str, int]:
    """Ask for the files again, and say what was wrong with the last ones."""
    return render_template("verification.html", error=error.cause), 422
