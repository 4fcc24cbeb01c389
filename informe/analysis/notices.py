"""What the reader must be told about the data and the models. The words are in notices.j2."""

from collections.abc import Iterator
from contextlib import nullcontext

from informe.messages import speaking_to
from informe.metrics.bounds import FEW_CASES, TOO_FEW_CASES, TOO_MANY_DROPPED
from informe.reading.assembly import Reading
from informe.results import Doubt, Findings, Notice
from informe.results.audit import Earlier, Milestone
from informe.results.data import Rounded
from informe.results.models import ModelResult, Trivial
from informe.results.provenance import has_own_sentences
from informe.wording.names import Names
from informe.wording.templating import plain_macro

_Fact = ModelResult | Trivial | Rounded | Milestone | bool | tuple[str, ...]


def doubts(reading: Reading, earlier: Earlier | None) -> tuple[Doubt, ...]:
    """List the reasons to doubt the conclusions from these data."""
    data, settings = reading.data, reading.settings
    applies: dict[Doubt, bool] = {
        "few_cases": data.smallest_class < TOO_FEW_CASES,
        "training_data": settings.sample == "training",
        "duplicate_ids": data.repeated_ids > 0,
        "rows_dropped": reading.dropped.share > TOO_MANY_DROPPED,
        "same_data": earlier is not None and earlier.repeated_by(data) is not None,
        "immature_outcomes": _seems_immature(reading),
    }
    return tuple(doubt for doubt, holds in applies.items() if holds)


def _seems_immature(reading: Reading) -> bool:
    """Tell whether an outcome collapses in the latest periods, and the user has not vouched for them."""
    return reading.data.collapse is not None and "immature_outcomes" not in reading.settings.confirmed


def notices(reading: Reading, findings: Findings, earlier: Earlier | None) -> tuple[Notice, ...]:
    """List the notices about each model, the data and the costs, worded for the caller's interface."""
    # The user's own sentences go into the id, which must not depend on the interface.
    with speaking_to("terminal") if has_own_sentences(reading.settings) else nullcontext():
        raised = [
            each for model in findings.models for each in _about_model(reading, model, findings.trivial)
        ]
        raised += [*_about_the_sample(reading, earlier), *_about_the_reading(reading, earlier)]
        if reading.data.shared_subjects:
            raised.append(_notice(reading, "shared_subjects"))
        if findings.recommendation and findings.recommendation.costs_are_concentrated:
            raised.append(_notice(reading, "costs_concentrated"))
    return tuple(raised)


def _about_model(reading: Reading, model: ModelResult, trivial: Trivial | None) -> Iterator[Notice]:
    """Yield the notices about one model: results that are suspect, and odd columns."""
    accuracy = model.indicators["accuracy"].value or 0.0
    if model.inverse:
        yield _notice(reading, "below_chance", model, about=model.name)
    has_help = model.shown is not None and model.shown.reviews  # a reviewer's answers are always right
    if model.auc.value == 1 or (accuracy == 1 and not has_help):
        yield _notice(reading, "perfect_separation", model, about=model.name)
    for oddity in reading.oddities:
        if oddity.model == model.name:
            yield _notice(reading, oddity.code, model, oddity.names, about=model.name)
    calibration = model.calibration or model.class_calibration
    if calibration and calibration.is_miscalibrated:
        yield _notice(reading, "miscalibrated", model, about=model.name)
    if trivial and accuracy <= (trivial.indicators["accuracy"].value or 0.0):
        yield _notice(reading, "accuracy_trap", model, trivial, about=model.name)


def _about_the_sample(reading: Reading, earlier: Earlier | None) -> Iterator[Notice]:
    """Yield the notices about where the cases come from, and whether they repeat."""
    data, settings = reading.data, reading.settings
    if earlier and (repeated := earlier.repeated_by(data)):
        yield _notice(reading, "same_data", repeated)
    if settings.sample == "training":
        yield _notice(reading, "training_data")
    if _seems_immature(reading):
        yield _notice(reading, "immature_outcomes")
    if data.repeated_ids:
        yield _notice(reading, "duplicate_ids")
    yield from (_notice(reading, each.code, each.names) for each in reading.oddities if each.model is None)


def _about_the_reading(reading: Reading, earlier: Earlier | None) -> Iterator[Notice]:
    """Yield the notices about what reading merged, dropped or rounded, and about what was left."""
    data, settings = reading.data, reading.settings
    if data.merged:
        yield _notice(reading, "spellings_merged")
    if data.dropped:
        yield _notice(reading, "rows_dropped")
    for rounded in data.rounded:
        if rounded.digits or len(data.rounded) > 1:
            yield _notice(reading, "scores_rounded", rounded, about=rounded.model)
    if data.lacks_outcomes:
        yield _notice(
            reading, "no_outcomes", earlier is not None, (settings.grade,) if settings.grade else ()
        )
    elif data.smallest_class < FEW_CASES:
        yield _notice(reading, "few_cases")
    if data.unused_columns and not (settings.models or settings.probabilities):
        yield _notice(reading, "columns_ignored")


def _notice(reading: Reading, code: str, *facts: _Fact, about: str | None = None) -> Notice:
    """Word a notice with the macro named `code`, given the data and these facts. `about` names a model."""
    names = Names.of((model.name for model in reading.cases.models), reading.settings.names)
    text = plain_macro(reading.settings, "text/notices.j2", code, reading.data, *facts, names=names)
    return Notice(code=code, model=about, text=text)
