"""Outline the rating grades: forecasts that fail, rates out of order, and how the cases are spread."""

from itertools import pairwise

from informe.metrics.bounds import SIGNIFICANT
from informe.records import Record
from informe.report.outline.lineup import leaders
from informe.report.outline.performance import calibration_fault
from informe.results import Results
from informe.results.grades import Grade, risk_falls
from informe.results.models import ModelResult


class Inversion(Record):
    """Two neighbouring grades, of which the one that should be safer had the higher rate."""

    safer: Grade
    riskier: Grade
    is_clear: bool


class GradesSection(Record):
    """The back-test, the order and the concentration of the first model's grades."""

    model: ModelResult
    underestimated: tuple[Grade, ...]
    overestimated: tuple[Grade, ...]
    is_miscalibrated: bool  # by any test in the report, and not only by these grades
    clear_inversions: tuple[Inversion, ...]
    other_inversions: tuple[Inversion, ...]
    is_a_scale: bool  # it has more than one grade
    has_ties: bool
    lowest: Grade  # by its observed rate
    highest: Grade
    rates_vary: bool
    largest: tuple[Grade, ...]  # more than one if they tie
    is_even: bool  # they all tie
    herfindahl: float  # the sum of the squared shares
    even_herfindahl: float  # were the cases spread evenly


def grades(results: Results) -> GradesSection | None:
    """Outline the first model's grades, or return None if it has none."""
    model = results.models[0]
    if not (scale := model.grades):
        return None
    inversions, largest = _inversions(scale), leaders(scale, lambda grade: grade.share)
    return GradesSection(
        model=model,
        underestimated=underestimated(results),
        overestimated=tuple(grade for grade in scale if grade.fails and _rate(grade) < grade.forecast),
        is_miscalibrated=calibration_fault(model) is not None,
        clear_inversions=tuple(each for each in inversions if each.is_clear),
        other_inversions=tuple(each for each in inversions if not each.is_clear),
        is_a_scale=len(scale) > 1,
        has_ties=any(_rate(a) == _rate(b) for a, b in pairwise(scale)),
        lowest=min(scale, key=_rate),
        highest=max(scale, key=_rate),
        rates_vary=len(set(map(_rate, scale))) > 1,
        largest=largest,
        is_even=len(largest) == len(scale),
        herfindahl=sum(grade.share**2 for grade in scale),
        even_herfindahl=1 / len(scale),
    )


def underestimated(results: Results) -> tuple[Grade, ...]:
    """Return the grades with significantly more positives than forecast, after Holm's correction."""
    return tuple(grade for grade in results.models[0].grades if grade.is_underestimated)


def _rate(grade: Grade) -> float:
    return grade.observed.value or 0


def _inversions(scale: tuple[Grade, ...]) -> list[Inversion]:
    inversions = []
    for before, after in pairwise(scale):
        if after.inversion_p_holm is not None:
            safer, riskier = (after, before) if risk_falls(scale) else (before, after)
            inversions.append(Inversion(safer, riskier, after.inversion_p_holm < SIGNIFICANT))
    return inversions
