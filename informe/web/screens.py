"""The screens from a file to its report. Any of them gives way to a question if the data raise one.

A POST only changes the work's options and redirects, so going back or reloading repeats nothing.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from informe.errors import InputError
from informe.guidance import recipe
from informe.guidance.amendments import Amendment
from informe.guidance.boxes import entries_in
from informe.guidance.form import field, is_of_use, purposes, with_form
from informe.guidance.interpretation import Interpretation, interpret
from informe.guidance.preview import FINDING_THE_TABLE, Preview, preview
from informe.guidance.question import question
from informe.messages import joined, quoted, shortened, thousands
from informe.options import OPTIONS, Trait, keywords_with
from informe.settings.validation import validated
from informe.web.costs import COSTS_ASKED, cost_form, has_words_for_costs, with_costs, without_costs
from informe.web.downloads import report_of
from informe.web.roles import role_form, with_roles, without_stale_positive
from informe.web.works import Work
from informe.wording.grammar import sentence

routes = Blueprint("screens", __name__)
_BACK = "<any(data,costs,report):back>"  # the screen to return to
_ROLES = ("truth", "positive", "models")
for _filter in (joined, quoted, sentence, shortened, thousands):
    routes.add_app_template_filter(_filter)


@routes.get("/<work:work>/datos")
def data(work: Work) -> str:
    """Show what was understood, beside the first rows."""
    table, (read, _) = _preview(work), _understood(work)
    return render_template(
        "data.html",
        work=work,
        preview=table,
        read=read,
        roles=role_form(work.options, read, table),
        answers=_answers(work),
        needed=_still_needed(work),
    )


@routes.post("/<work:work>/datos")
def correct(work: Work) -> Response:
    work.options = with_roles(work.options, request.form)
    return _go(work, "data")


@routes.get("/<work:work>/costes")
def costs(work: Work) -> str:
    """Ask what each error costs. Costs that cannot be used are shown as typed, under the reason."""
    read, fault = _understood(work)
    return render_template(
        "costs.html",
        work=work,
        read=read,
        form=cost_form(work.options, read, _preview(work)),
        fault=fault,
        is_unfinished="ambito" in request.args,  # the form was sent only to change its words
    )


@routes.post("/<work:work>/costes")
def set_costs(work: Work) -> Response:
    """Keep the costs, and go where the button that was pressed leads."""
    then = request.form.get("then")
    if then == "skip":
        work.options = without_costs(work.options)
        return _go(work, "report")
    work.options = with_costs(work.options, request.form) | _uploads(work)
    if "context" in request.form:
        work.options = with_form(work.options, {"context": [request.form["context"]]})
        return redirect(url_for("screens.costs", work=work, ambito=1), 303)
    if has_words_for_costs(request.form) or not _are_valid(work.options):
        return _go(work, "costs")
    return _go(work, "options" if then == "options" else "report")


@routes.get("/<work:work>/opciones")
def options(work: Work) -> str:
    """Show the fields that no other screen asks for, by purpose."""
    asked = {*_ROLES, *COSTS_ASKED, "sheet", "currency", "context", "lower_is_positive"}
    read, shown = _understood_if_any(work), []
    for purpose in purposes(work.options, _preview(work), read):
        if fields := [each for each in purpose.fields if each.keyword not in asked and is_of_use(each, read)]:
            shown.append(replace(purpose, fields=tuple(fields)))
    return render_template("options.html", work=work, purposes=shown)


@routes.post(f"/<work:work>/opciones/{_BACK}")
def set_options(work: Work, back: str) -> Response:
    """Keep the fields that a form showed. A box that is not ticked sends nothing, so the form lists them."""
    sent = request.form.getlist
    texts = {
        key: [*entries_in(sent(f"{key}-prefix"), sent(f"{key}-box")), *sent(key)] for key in sent("shown")
    }
    removed = dict.fromkeys(filter(OPTIONS.__contains__, sent("removed")))
    work.options = without_stale_positive(
        work.options, with_form(work.options, texts) | removed | _uploads(work)
    )
    return _go(work, back)


@routes.get("/<work:work>/informe")
def report(work: Work) -> str:
    return render_template("report.html", work=work, made=report_of(work))


@routes.get("/<work:work>/repetir")
def again(work: Work) -> str:
    """Give the settings file and the command that make the same report."""
    return render_template(
        "again.html",
        work=work,
        made=report_of(work),
        command=recipe.command(work.data, work.options),
        settings=recipe.settings_text(work.data, work.options),
    )


@routes.get("/<work:work>/informe.toml")
def settings(work: Work) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={recipe.SETTINGS_FILE}"}
    text = recipe.settings_text(work.data, work.options)
    return Response(text, headers=headers, content_type="application/toml; charset=utf-8")


@routes.errorhandler(InputError)
def ask(error: InputError) -> str:
    """Put a refusal as a question, with its answers, the fields that it names and the first rows."""
    work: Work = (request.view_args or {})["work"]
    asked, screen = question(error, work.options), str(request.endpoint).removeprefix("screens.")
    offered = [Amendment.of(each, work.options) for each in asked.answers]
    work.notes.setdefault("offered", {}).update({each.id: each for each in offered})
    table = _preview_if_any(work)
    needed = _still_needed(work)
    shown_apart = {*COSTS_ASKED, *(each.keyword for each in needed["fields"])}
    named = [keyword for keyword in asked.keywords if keyword not in shown_apart]
    roles = [*(["sheet"] if table.sheets[1:] else []), *_ROLES] if table else []
    return render_template(
        "question.html",
        work=work,
        question=asked,
        offered=offered,
        preview=table,
        fields=[field(keyword, work.options, table) for keyword in named],
        other_fields=[field(keyword, work.options, table) for keyword in roles if keyword not in named],
        is_about_costs=not set(COSTS_ASKED).isdisjoint(asked.keywords),
        answers=_answers(work),
        needed=needed,
        back=screen if screen in ("costs", "report") else "data",
    )


@routes.post(f"/<work:work>/respuesta/{_BACK}")
def answer(work: Work, back: str) -> Response:
    if chosen := work.notes.get("offered", {}).get(request.form["answer"]):
        work.options = {**work.options, **chosen.after}
        work.notes.setdefault("answers", {})[chosen.id] = chosen
    return _go(work, back)


@routes.post(f"/<work:work>/deshacer/{_BACK}")
def undo(work: Work, back: str) -> Response:
    if given := work.notes.get("answers", {}).pop(request.form["answer"], None):
        work.options = without_stale_positive(work.options, given.undone_in(work.options))
    return _go(work, back)


def _go(work: Work, screen: str) -> Response:
    return redirect(url_for(f"screens.{screen}", work=work), 303)


def _answers(work: Work) -> list[Amendment]:
    """List the answers that are still in force."""
    return [each for each in work.notes.get("answers", {}).values() if each.holds_in(work.options)]


def _still_needed(work: Work) -> dict[str, Any]:
    """Return the notes on what an uploaded settings file lacks, and a field for each file yet to come."""
    saved: recipe.UploadedSettings | None = work.notes.get("saved")
    awaited = [field(key, {}, None) for key in saved.files if key not in work.options] if saved else []
    return {"notes": saved.notes if saved and (awaited or saved.left_aside) else (), "fields": awaited}


def _uploads(work: Work) -> dict[str, Any]:
    """Save the files that a form sent for its options, and return their paths by keyword."""
    sent = (keyword for keyword in keywords_with(Trait.PATH) if request.files.get(keyword))
    return {keyword: work.save(request.files[keyword]) for keyword in sent}


def _are_valid(options: Mapping[str, Any]) -> bool:
    try:
        validated(options)
    except InputError:
        return False
    return True


def _understood(work: Work) -> tuple[Interpretation, str | None]:
    """Return what was understood and, if only the costs stand in the way, why they do."""
    try:
        return _interpretation(work, work.options), None
    except InputError as error:
        return _interpretation(work, without_costs(work.options)), question(error, work.options).text


def _understood_if_any(work: Work) -> Interpretation | None:
    try:
        return _understood(work)[0]
    except InputError:
        return None


def _interpretation(work: Work, options: Mapping[str, Any]) -> Interpretation:
    """Read the data. What only affects the wording is left out, so that changing it reads nothing again."""
    bearing = sorted(options.keys() - keywords_with(Trait.PRESENTATION))
    return work.compute(interpret, work.data, {key: options[key] for key in bearing})


def _preview(work: Work) -> Preview:
    """Look at the first file. Only the options that find its table are passed, so the look is reused."""
    finding = {key: work.options[key] for key in FINDING_THE_TABLE if key in work.options}
    return work.compute(preview, work.data[0], finding)


def _preview_if_any(work: Work) -> Preview | None:
    try:
        return _preview(work)
    except InputError:
        return None
