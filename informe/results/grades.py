"""The back-test of each rating grade."""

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
    is_pooled: bool = False  # it holds grades that are under the floor on small cells
    is_underestimated: bool = False  # by the one-sided test, after Holm's correction
    inversion_p_holm: float | None = None  # where its rate breaks the order with the grade before it


def risk_falls(grades: Sequence[Grade]) -> bool:
    """Tell whether the grades go from the riskiest down, judging by their forecasts."""
    return grades[0].forecast > grades[-1].forecast
