"""Outline each model as it is shown: its indicators, its scores and their calibration."""

from typing import Literal

from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.report.outline.lineup import Lineup, Models, names, panels
from informe.report.outline.matrices import ClassTable, class_tables
from informe.results import Notice, Results
from informe.results.models import PICKED, ModelResult
from informe.wording.templating import vocabulary_for

# They sum the matrix up in one number, and wait in the annex unless the context asks for them.
INDICES = ("f1", "balanced_accuracy", "youden", "mcc", "kappa", "lr_positive", "lr_negative", "dor")

# Where a model's probabilities fail: over all the cases, or else only in some of their parts.
CalibrationFault = Literal["overall", "grades", "groups", "periods"]


class IndicatorsSection(Record):
    """The indicators of the body and of the annex, and those of the trivial rule."""

    trivial: dict[str, Estimate]
    classes: dict[str, ClassTable]  # by model
    main: tuple[str, ...]
    others: tuple[str, ...]
    has_picked_thresholds: bool
    traps: tuple[Notice, ...]  # of the models that are no more accurate than the trivial rule


class ScoresSection(Record):
    """The models whose score histograms are drawn."""

    models: Models
    leaves_models_out: bool


class LocalFault(Record):
    """A model whose probabilities pass over all the cases, but fail in some grades, groups or periods."""

    model: str
    failing: dict[CalibrationFault, tuple[str, ...]]


class CalibrationSection(Record):
    """The models that give probabilities: those that fail overall, those that fail in part, and the rest."""

    miscalibrated: tuple[str, ...]
    local_faults: tuple[LocalFault, ...]
    others: tuple[str, ...]
    has_few_cases: bool
    panels: tuple[Models, ...]


def indicators(results: Results) -> IndicatorsSection | None:
    """Split the indicators between body and annex, or return None if there are no outcomes."""
    if results.trivial is None:
        return None
    figures = results.trivial.indicators
    words = vocabulary_for(results.settings)
    leading = [key for key in dict.fromkeys(words.leads) if key in figures]
    watched = {*leading, *dict(words.indicators)}
    others = [key for key in INDICES if key not in watched] if results.data.is_binary else []
    return IndicatorsSection(
        # Its sensitivity is 0 or 100 % by definition, so an interval would mislead.
        trivial={key: Estimate(estimate.value) for key, estimate in figures.items()},
        classes=class_tables(results),
        main=(*leading, *(key for key in figures if key not in (*leading, *others))),
        others=tuple(others),
        has_picked_thresholds=any(model.threshold_source in PICKED for model in results.models),
        traps=tuple(results.notices_with_code("accuracy_trap")),
    )


def scores(models: Lineup) -> ScoresSection | None:
    """Pick the featured models that give scores, or return None if no model does."""
    shown = models.featured_among(models.scored)
    return ScoresSection(shown, len(shown) < len(models.scored)) if models.scored else None


def calibration(results: Results, models: Lineup) -> CalibrationSection | None:
    """Outline the calibration of two classes, or return None if no model gives probabilities."""
    probable = tuple(model for model in results.models if model.calibration)
    return _calibration(results, probable, drawn=models.featured_among(probable) or probable[:1])


def class_calibration(results: Results) -> CalibrationSection | None:
    """Outline the calibration of the likeliest of many classes, or return None with no probabilities."""
    probable = tuple(model for model in results.models if model.class_calibration)
    return _calibration(results, probable, drawn=probable)


def calibration_fault(model: ModelResult) -> CalibrationFault | None:
    """Tell where a model's probabilities fail, or return None if they pass every test in the report.

    This is the report's one conclusion on calibration. No section calls them sound unless it is None.
    """
    measured = model.calibration or model.class_calibration
    if measured and measured.is_miscalibrated:
        return "overall"
    return next(iter(_failing_parts(model)), None)


def _failing_parts(model: ModelResult) -> dict[CalibrationFault, tuple[str, ...]]:
    """Name the grades, groups and periods whose back-test fails. A kind with no failure is left out."""
    parts: dict[CalibrationFault, tuple[str, ...]] = {
        "grades": tuple(grade.name for grade in model.grades if grade.fails or grade.is_underestimated),
        "groups": tuple(part.name for part in model.groups if part.back_test and part.back_test.fails),
        "periods": tuple(part.name for part in model.periods if part.back_test and part.back_test.fails),
    }
    return {kind: failing for kind, failing in parts.items() if failing}


def _calibration(results: Results, probable: Models, drawn: Models) -> CalibrationSection | None:
    if not probable:
        return None
    faults = [(model, calibration_fault(model)) for model in probable]
    return CalibrationSection(
        miscalibrated=names(model for model, fault in faults if fault == "overall"),
        local_faults=tuple(
            LocalFault(model.name, _failing_parts(model))
            for model, fault in faults
            if fault not in (None, "overall")
        ),
        others=names(model for model, fault in faults if fault is None),
        has_few_cases=bool(results.notices_with_code("few_cases")),
        panels=panels(drawn),
    )
