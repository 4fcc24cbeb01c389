"""Each model as it is shown: its indicators, its scores and their calibration."""

from dataclasses import dataclass

from informe.metrics.intervals import Estimate
from informe.report.outline.lineup import Lineup, Models, names, panels
from informe.report.outline.matrices import ClassTable, class_tables
from informe.results import Notice, Results
from informe.results.models import PICKED
from informe.wording.templating import words_for

# They sum the matrix up in one number, and wait in the annex unless the context asks for them.
INDICES = ("f1", "balanced_accuracy", "youden", "mcc", "kappa", "lr_positive", "lr_negative", "dor")


@dataclass(frozen=True)
class Indicators:
    trivial: dict[str, Estimate]
    classes: dict[str, ClassTable]  # by model
    main: tuple[str, ...]
    others: tuple[str, ...]
    has_picked_thresholds: bool
    traps: tuple[Notice, ...]  # of the models that are no more accurate than the trivial rule


@dataclass(frozen=True)
class Scores:
    models: Models
    leaves_models_out: bool


@dataclass(frozen=True)
class Calibration:
    off: tuple[str, ...]
    not_off: tuple[str, ...]
    has_few_cases: bool
    panels: tuple[Models, ...]


def indicators(results: Results) -> Indicators | None:
    if results.trivial is None:
        return None
    figures = results.trivial.indicators
    words = words_for(results.settings)
    leading = [key for key in dict.fromkeys(words.leads) if key in figures]
    watched = {*leading, *dict(words.indicators)}
    others = [key for key in INDICES if key not in watched] if results.data.is_binary else []
    return Indicators(
        # Its sensitivity is 0 or 100 % by definition, so an interval would mislead.
        trivial={key: Estimate(found.value) for key, found in figures.items()},
        classes=class_tables(results),
        main=(*leading, *(key for key in figures if key not in (*leading, *others))),
        others=tuple(others),
        has_picked_thresholds=any(model.threshold_source in PICKED for model in results.models),
        traps=tuple(results.noticed("accuracy_trap")),
    )


def scores(models: Lineup) -> Scores | None:
    shown = models.featured_among(models.scored)
    return Scores(shown, len(shown) < len(models.scored)) if models.scored else None


def calibration(results: Results, models: Lineup) -> Calibration | None:
    probable = tuple(model for model in results.models if model.calibration)
    if not probable:
        return None
    off = names(model for model in probable if model.calibration and model.calibration.is_miscalibrated)
    return Calibration(
        off=off,
        not_off=tuple(name for name in names(probable) if name not in off),
        has_few_cases=bool(results.noticed("few_cases")),
        panels=panels(models.featured_among(probable) or probable[:1]),
    )


# MERGED: Whose probabilities of several classes come true.


def class_calibration(results: Results, models: Lineup) -> Calibration | None:
    probable = tuple(model for model in results.models if model.class_calibration)
    if not probable:
        return None
    off = names(m for m in probable if m.class_calibration and m.class_calibration.is_miscalibrated)
    return Calibration(
        off=off,
        not_off=tuple(name for name in names(probable) if name not in off),
        has_few_cases=bool(results.noticed("few_cases")),
        panels=panels(probable),
    )
