"""What is shown while a job takes long, or once it is cancelled, and the sign that the server is there."""

from urllib.parse import urlsplit

from flask import Blueprint, render_template, request

from informe.web.works import UnfinishedError, Work

routes = Blueprint("waiting", __name__)


@routes.app_errorhandler(UnfinishedError)
def progress(unfinished: UnfinishedError) -> tuple[str, int]:
    """Show a running job in place of the screen that needs it."""
    again = request.script_root + request.full_path.removesuffix("?")
    before = urlsplit(request.referrer or "").path
    back = "" if before == urlsplit(again).path else _own_address(before)
    page = render_template("waiting.html", work=unfinished.work, job=unfinished.job, again=again, back=back)
    return page, 202


@routes.post("/<work:work>/cancelar")
def cancel(work: Work) -> str:
    """End a work's jobs, and offer to start them again or to go back."""
    work.cancel()
    again, back = (_own_address(request.form.get(name, "")) for name in ("again", "back"))
    return render_template("cancelled.html", work=work, again=again, back=back)


@routes.get("/estado")
def alive() -> tuple[str, int]:
    """Answer the script, which asks before it leaves a screen."""
    return "", 204


def _own_address(path: str) -> str:
    """Return a path if it leads to this page, and otherwise nothing."""
    return path if path.startswith(f"{request.script_root}/") else ""
