"""The curves of a model that the results keep, so that a reader can try thresholds without the rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from informe.analysis.problem import BinaryProblem
from informe.arrays import Floats, Ints
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics import ranking
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.indicators import indicators
from informe.metrics.roc import spaced_cuts
from informe.metrics.tally import Tally
from informe.metrics.thresholds import Direction, round_numbers, roundest, significant_digits, threshold_of
from informe.results.models import Curve, Decile, Points, Ranking, ThresholdRow

CURVE_POINTS = 200
TABLE_ROWS = 10
TABLE_INDICATORS = ("sensitivity", "specificity", "ppv", "npv")


def curve(candidate: Candidate, named: Iterable[BinaryRule | None], problem: BinaryProblem) -> Curve:
    """Return the counts at the hull, at the cuts that the report names, and at others evenly spaced."""
    tally = candidate.tally
    rules = {rule.cut: rule for rule in named if rule}
    cuts = np.unique([*spaced_cuts(tally, CURVE_POINTS), *tally.hull, *rules])
    thresholds = [
        problem.threshold(rules.get(cut, BinaryRule(candidate, cut))) if cut else None
        for cut in cuts.tolist()
    ]
    return _curve_at(candidate, cuts, thresholds, problem)


def round_cuts(candidate: Candidate, problem: BinaryProblem) -> Curve | None:
    """Return the counts at the thresholds that a person would try, or None for a model of labels."""
    if candidate.is_label:
        return None
    tally, direction = candidate.tally, problem.direction(candidate)
    numbers = round_numbers(float(tally.scores[-1]), float(tally.scores[0]))[::-1]
    if digits := problem.grid_digits.get(problem.cases.models[candidate.model].name):
        # Any other would split a cell of the engine's grid.
        numbers = [number for number in numbers if significant_digits(number) <= digits]
    cuts = tally.cuts_at(np.array(numbers))
    return _curve_at(candidate, cuts, [direction.oriented(number) for number in numbers], problem)


def _curve_at(
    candidate: Candidate, cuts: Ints, thresholds: Sequence[float | None], problem: BinaryProblem
) -> Curve:
    tally = candidate.tally
    return Curve(
        thresholds=tuple(thresholds),
        tp=tally.tp[cuts].tolist(),
        fp=tally.fp[cuts].tolist(),
        cost_per_case=problem.costs.per_case(tally, cuts).tolist() if problem.costs else (),
        column_sums=_column_sums(candidate, cuts, problem) if problem.costed_by_column else {},
    )


def _column_sums(candidate: Candidate, cuts: Ints, problem: BinaryProblem) -> dict[str, tuple[float, ...]]:
    """Sum each cost that is a column over the cases in its cell of the matrix, at each of these cuts."""
    cases = problem.cases
    scores = cases.models[candidate.model].scores * (-1 if candidate.inverted else 1)
    floors = np.where(cuts > 0, candidate.tally.scores[cuts - 1], np.inf)
    first_to_flag = np.searchsorted(-floors, -scores)

    def sums(cell: str) -> Floats:
        costs = cases.cost_if_wrong if cell in ("fp", "fn") else cases.cost_if_right
        assert costs is not None
        paid = costs * (cases.positive == (cell in ("tp", "fn")))
        added = cases.sampling.sums(paid, first_to_flag, len(cuts) + 1)
        if cell in ("tp", "fp"):
            return np.cumsum(added, dtype=np.float64)[:-1]
        return np.cumsum(added[::-1], dtype=np.float64)[::-1][1:]

    return {cell: tuple(sums(cell).tolist()) for cell in problem.costed_by_column}


def ranking_of(tally: Tally, weights: ranking.Weights, direction: Direction) -> Ranking:
    """Describe a score as a ranking: precision and recall, gain, the ROC band and a table of thresholds."""
    cuts, tenths = spaced_cuts(tally, 120), np.arange(1, 11) / 10
    prevalence = weights[0] * tally.positives / (tally.positives + tally.negatives)
    recall = tally.tp[cuts] / tally.positives
    lower, upper = ranking.roc_band(tally, spaced_cuts(tally, 50))
    return Ranking(
        prevalence=prevalence,
        precision_recall=rounded_points(recall[1:], ranking.precision(tally, cuts[1:], weights)),
        gain=rounded_points(ranking.share_flagged(tally, cuts, weights), recall),
        deciles=tuple(
            Decile(reviewed=share, found=gain, precision=min(1, prevalence * gain / share), lift=gain / share)
            for share, gain in zip(tenths, ranking.gain(tally, tenths, weights), strict=True)
        ),
        thresholds=tuple(_threshold_rows(tally, direction)),
        roc_band=(rounded_points(*lower.T), rounded_points(*upper.T)),
    )


def rounded_points(x: Floats, y: Floats) -> Points:
    """Pair the coordinates, rounded to the four digits that a drawing needs."""
    return tuple((float(f"{a:.4g}"), float(f"{b:.4g}")) for a, b in zip(x, y, strict=True))


def _round_thresholds(tally: Tally) -> list[float]:
    """Return the roundest number in each of ten equal stretches of the ROC curve."""
    if tally.last_cut <= TABLE_ROWS + 2:
        return [threshold_of(tally, cut) or 0.0 for cut in range(1, tally.last_cut + 1)]
    ends = tally.scores[np.unique(spaced_cuts(tally, TABLE_ROWS + 1).clip(max=tally.last_cut - 1))].tolist()
    return [roundest(low, high) for high, low in pairwise(ends)]


def _threshold_rows(tally: Tally, direction: Direction) -> Iterator[ThresholdRow]:
    thresholds = _round_thresholds(tally)
    table = tally.crosstab(np.array([0, *map(tally.cut_at, thresholds), tally.last_cut]))
    for k, threshold in enumerate(thresholds):
        answers = table.merged(FIRST_ROW, np.arange(len(thresholds) + 1) <= k)
        yield ThresholdRow(
            threshold=direction.oriented(threshold),
            confusion=answers.confusion,
            indicators=indicators(answers, TABLE_INDICATORS),
        )
