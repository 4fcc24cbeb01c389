"""The screens that take the data: a file, a sample, a corrected file, or new data with saved answers."""

from importlib.resources import files
from pathlib import Path

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from informe.errors import InputError
from informe.guidance.recipe import read_uploaded_settings
from informe.web.works import Work, workspace

routes = Blueprint("start", __name__)
_SAMPLES = {
    "biopsies": ("cancer_de_mama.csv", {"truth": "diagnostico", "positive": "maligno", "context": "salud"}),
    "payments": ("fraude_sintetico.csv", {"truth": "fraude", "context": "fraude", "currency": "EUR"}),
    "flowers": ("iris.csv", {"count": "casos"}),
}


@routes.get("/")
def home() -> Response | str:
    """Open the files that the command line named, or else ask for one."""
    given = workspace().given
    return _to_data(workspace().new_work(given)) if given else blank()


@routes.get("/inicio")
def blank() -> str:
    return render_template("start.html", fault=None)


@routes.post("/inicio")
def upload() -> Response | tuple[str, int]:
    """Start a work with the uploaded data."""
    try:
        return replace(workspace().new_work())
    except InputError as error:
        return render_template("start.html", fault=error.cause), 422


@routes.post("/ejemplo")
def sample() -> Response:
    """Start a work with a sample that comes with the package."""
    name, options = _SAMPLES.get(request.form["sample"]) or abort(404)
    work = workspace().new_work([Path(str(files("informe.sample_data") / name))])
    work.options = options
    return _to_data(work)


@routes.get("/<work:work>/fichero")
def file(work: Work) -> str:
    return render_template("file.html", work=work)


@routes.post("/<work:work>/fichero")
def replace(work: Work) -> Response:
    """Put the uploaded data in place of a work's own, and keep its answers."""
    work.data = [work.save(each) for each in request.files.getlist("data")] or abort(400)
    return _to_data(work)


@routes.get("/repetir")
def repeat() -> str:
    return render_template("repeat.html", fault=None)


@routes.post("/repetir")
def load() -> Response | tuple[str, int]:
    """Start a work with the options of an uploaded settings file and, if it comes too, an earlier report."""
    work = workspace().new_work()
    try:
        saved = read_uploaded_settings(work.save(request.files["settings"]))
        earlier = request.files.get("previous_report")
        work.options = saved.options | {"previous_report": work.save(earlier) if earlier else None}
        work.notes["saved"] = saved
        return replace(work)
    except InputError as error:
        return render_template("repeat.html", fault=error.cause), 422


def _to_data(work: Work) -> Response:
    return redirect(url_for("screens.data", work=work), 303)
