"""The form that corrects what was understood: the sheet, the truth, the positive class and the models."""

from collections.abc import Mapping
from typing import Any

from werkzeug.datastructures import MultiDict

from informe.guidance.form import field, with_form
from informe.guidance.interpretation import Interpretation
from informe.guidance.preview import Preview
from informe.records import Record


class RoleForm(Record):
    """What each list of the form offers, as a label by value, and what the form starts with."""

    sheets: dict[str, str]
    columns: dict[str, str]
    classes: dict[str, str]
    models: dict[str, str]
    lower_is_positive: dict[str, bool]  # by model that has a direction
    shown: dict[str, str]


def role_form(options: Mapping[str, Any], read: Interpretation, preview: Preview) -> RoleForm:
    """Offer the file's own sheets, columns and classes."""
    columns = {name: name for name in preview.header if name}
    models = {model.source: model.name for model in read.models}
    lower = field("lower_is_positive", options, None).values
    scores = [model.source for model in read.models if model.has_direction]
    return RoleForm(
        sheets={name: name for name in preview.sheets},
        columns=columns,
        classes={name: name for name in read.classes},
        models=models | {name: name for name in columns if name != read.truth and name not in models},
        lower_is_positive=dict.fromkeys(scores, False) | dict.fromkeys(lower, True),
        shown={"sheet": preview.sheet or "", "truth": read.truth, "positive": read.positive or ""},
    )


def with_roles(options: Mapping[str, Any], form: "MultiDict[str, str]") -> dict[str, Any]:
    """Return the options with what the form changed. What rested on a changed choice is found out anew."""
    changed: dict[str, Any] = {
        key: form[key] or None
        for key in ("sheet", "truth", "positive")
        if key in form and form[key] != form[f"was-{key}"]
    }
    if "sheet" in changed:
        return {
            **options,
            **dict.fromkeys(("truth", "positive", "models", "lower_is_positive")),
            "sheet": changed["sheet"],
        }
    if "truth" in changed:
        changed["positive"] = None
    chosen = dict.fromkeys([form["main"], *form.getlist("compared")])
    models = [name for name in chosen if name != form["truth"]]
    lower = form.getlist("lower")
    if models != form.getlist("was-models"):
        changed |= {"models": models or None, "probabilities": None}
        lower = [name for name in lower if name in models]
    return with_form(options, {"lower_is_positive": lower}) | changed


def without_stale_positive(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Return the new options, without a positive class that was chosen for another column of the truth."""
    is_another_truth = before.get("truth") not in (None, after.get("truth"))
    is_stale = is_another_truth and before.get("positive") == after.get("positive")
    return {**after, "positive": None} if is_stale else dict(after)
