"""The parts of a validation sample: partitions set side by side, and rating grades."""

from collections.abc import Sequence

from informe.metrics.intervals import Estimate
from informe.results.groups import BackTest


class Grade(BackTest):
    """A rating grade: what the model forecast for its cases, against what happened to them."""

    name: str
    n: int
    positives: int
    share: float  # of all the cases
    forecast: float  # the mean, comparable with `observed`
    observed: Estimate
    is_underestimated: bool = False  # by the one-sided test, after Holm's correction
    inversion_p_holm: float | None = None  # where its rate breaks the order with the grade before it


def risk_falls(grades: Sequence[Grade]) -> bool:
    """Whether the scale was given from its riskiest grade down, as the forecasts tell."""
    return grades[0].forecast > grades[-1].forecast
