"""The back-test of the first model's probabilities in each rating grade."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from informe.analysis.groups import binary_slices
from informe.cases import BinaryCases, Grouping
from informe.decision.costs import class_weights
from informe.metrics.bounds import SIGNIFICANT
from informe.metrics.comparisons import difference_p, holm
from informe.metrics.ranking import Weights
from informe.metrics.thresholds import Answers
from informe.pooling import Pooling, pool_neighbours
from informe.results.grades import Grade, risk_falls
from informe.results.groups import Slice


def grades_of(cases: BinaryCases, grouping: Grouping, is_ordered: bool, floor: int) -> tuple[Grade, ...]:
    """Back-test each grade, in the user's order if there is one and else from the lowest forecast up.

    A grade with fewer cases than `floor` joins a neighbour in that order.
    """
    grades, pooling = ordered_grades(cases, grouping, is_ordered, floor)
    if pooling.small:
        grades = [
            grade.model_copy(update={"is_pooled": grade.name in pooling.pooled_names})
            for grade in back_test_grades(cases, pooling.grouping)
        ]
    if not grades:
        return ()
    # No grade without positives can have had too many, whatever the prior says.
    underestimated = holm([grade.jeffreys_p_underestimate if grade.positives else 1.0 for grade in grades])
    return tuple(
        grade.model_copy(
            update={"is_underestimated": p is not None and p < SIGNIFICANT, "inversion_p_holm": inversion}
        )
        for grade, p, inversion in zip(grades, underestimated, _inversions(grades), strict=True)
    )


def ordered_grades(
    cases: BinaryCases, grouping: Grouping, is_ordered: bool, floor: int
) -> tuple[list[Grade], Pooling]:
    """Return the exact grades in the order of the scale, and how the small ones join their neighbours."""
    grades = back_test_grades(cases, grouping)
    if not is_ordered:
        grades.sort(key=lambda grade: grade.forecast)
    order = [grouping.names.index(grade.name) for grade in grades]
    return grades, pool_neighbours(grouping, cases.sampling, floor, order)


def back_test_grades(cases: BinaryCases, grouping: Grouping) -> list[Grade]:
    """Set the first model's forecasts against the outcomes, in each grade that has cases."""
    nobody = np.zeros(len(cases.positive), dtype=np.bool_)  # no threshold plays a part
    weights = class_weights(cases.tallies[0], cases.prevalence)
    parts = binary_slices(cases, 0, Answers.outright(nobody), grouping, None)
    total = sum(_population_mass(part, weights) for part in parts)
    return [_grade(part, _population_mass(part, weights) / total) for part in parts]


def _population_mass(part: Slice, weights: Weights) -> float:
    """Return a grade's mass in the population, since a sample rich in positives swells the worst grades."""
    assert part.confusion is not None
    return weights[0] * part.confusion.positives + weights[1] * part.confusion.negatives


def _grade(part: Slice, share: float) -> Grade:
    assert part.back_test is not None
    return Grade(
        **dict(part.back_test),
        name=part.name,
        n=part.n,
        positives=part.positives,
        share=share,
        forecast=part.back_test.expected_positives / part.n,
        observed=part.indicators["prevalence"],
    )


def _inversions(grades: Sequence[Grade]) -> list[float | None]:
    """Return a p-value for each grade whose rate goes against the scale. Every step counts as a test."""
    sign = -1 if risk_falls(grades) else 1
    steps = [(before.observed, after.observed) for before, after in pairwise(grades)]
    against = [sign * ((after.value or 0) - (before.value or 0)) < 0 for before, after in steps]
    tests = [
        difference_p(*step) if is_against else None for step, is_against in zip(steps, against, strict=True)
    ]
    adjusted = holm([1.0 if p is None else p for p in tests])
    return [None, *(p if is_against else None for p, is_against in zip(adjusted, against, strict=True))]
