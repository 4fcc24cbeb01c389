"""The curves of a model that the results keep, so that a reader can try thresholds without the rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from informe.analysis.problem import BinaryProblem
from informe.analysis.safe_cuts import CURVE_POINTS, SafeCuts, round_thresholds, table_thresholds
from informe.arrays import Floats, Ints, edges_reached
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics import ranking
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.indicators import indicators
from informe.metrics.roc import spaced_cuts
from informe.metrics.thresholds import Direction, threshold_of
from informe.results.models import Curve, Decile, Points, Ranking, ThresholdRow

TABLE_INDICATORS = ("sensitivity", "specificity", "ppv", "npv")


def curve(
    candidate: Candidate, named: Iterable[BinaryRule | None], problem: BinaryProblem, safe: SafeCuts
) -> Curve:
    """Return the counts at the rules that the report names, and at safe cuts all along the ROC curve."""
    rules = {rule.cut: rule for rule in named if rule}
    cuts = safe.nearest(np.array([*_drawn_cuts(candidate), *rules]), candidate)
    thresholds = [
        problem.threshold(rules.get(cut, BinaryRule(candidate, cut))) if cut else None
        for cut in cuts.tolist()
    ]
    return _curve_at(candidate, cuts, thresholds, problem)


def roc_shape(candidate: Candidate, safe: SafeCuts) -> Curve | None:
    """Return the ROC curve with no thresholds, if it may be finer than the safe cuts are."""
    cuts = _drawn_cuts(candidate)
    if safe.hides_shape or safe.allows(cuts, candidate).all():
        return None
    return Curve(tp=candidate.tally.tp[cuts].tolist(), fp=candidate.tally.fp[cuts].tolist())


def _drawn_cuts(candidate: Candidate) -> Ints:
    """Return the corners of the hull, and cuts evenly spaced along the curve."""
    return np.union1d(spaced_cuts(candidate.tally, CURVE_POINTS), candidate.tally.hull)


def round_cuts(candidate: Candidate, problem: BinaryProblem, safe: SafeCuts) -> Curve | None:
    """Return the counts at the safe thresholds that a person would try, or None for a model of labels."""
    if candidate.is_label:
        return None
    numbers = np.array(round_thresholds(candidate, problem))
    cuts = candidate.tally.cuts_at(numbers)
    kept = safe.allows(cuts, candidate)
    thresholds = problem.direction(candidate).oriented(numbers[kept]).tolist()
    return _curve_at(candidate, cuts[kept], thresholds, problem)


def _curve_at(
    candidate: Candidate, cuts: Ints, thresholds: Sequence[float | None], problem: BinaryProblem
) -> Curve:
    tally, costs = candidate.tally, problem.costs
    return Curve(
        thresholds=tuple(thresholds),
        tp=tally.tp[cuts].tolist(),
        fp=tally.fp[cuts].tolist(),
        cost_per_case=(costs.per_case(tally, cuts) + costs.use_of(candidate.model)).tolist() if costs else (),
        column_sums=_column_sums(candidate, cuts, problem) if problem.costed_by_column else {},
    )


def _column_sums(candidate: Candidate, cuts: Ints, problem: BinaryProblem) -> dict[str, tuple[float, ...]]:
    """Sum each cost that is a column over the cases in its cell of the matrix, at each of these cuts."""
    cases = problem.cases
    scores = cases.models[candidate.model].scores
    floors = np.where(cuts > 0, candidate.tally.scores[cuts - 1], np.inf)
    first_to_flag = len(floors) - edges_reached(-scores if candidate.inverted else scores, floors[::-1])

    def sums(cell: str) -> Floats:
        costs = cases.cost_if_wrong if cell in ("fp", "fn") else cases.cost_if_right
        assert costs is not None
        paid = costs * (cases.positive == (cell in ("tp", "fn")))
        added = cases.sampling.sums(paid, first_to_flag, len(cuts) + 1)
        if cell in ("tp", "fp"):
            return np.cumsum(added, dtype=np.float64)[:-1]
        return np.cumsum(added[::-1], dtype=np.float64)[::-1][1:]

    return {cell: tuple(sums(cell).tolist()) for cell in problem.costed_by_column}


def ranking_of(
    candidate: Candidate, safe: SafeCuts, weights: ranking.Weights, direction: Direction
) -> Ranking:
    """Describe a score as a ranking: precision and recall, gain, the ROC band and a table of thresholds."""
    tally = candidate.tally
    cuts, tenths = safe.for_shape(spaced_cuts(tally, 120)), _tenths(safe)
    gains = ranking.gain(safe.shape(candidate).tally, tenths, weights)
    prevalence = weights[0] * tally.positives / (tally.positives + tally.negatives)
    recall = tally.tp[cuts] / tally.positives
    lower, upper = ranking.roc_band(tally, safe.for_shape(spaced_cuts(tally, 50)))
    return Ranking(
        prevalence=prevalence,
        precision_recall=rounded_points(recall[1:], ranking.precision(tally, cuts[1:], weights)),
        gain=rounded_points(ranking.share_flagged(tally, cuts, weights), recall),
        deciles=tuple(
            Decile(reviewed=share, found=gain, precision=min(1, prevalence * gain / share), lift=gain / share)
            for share, gain in zip(tenths, gains, strict=True)
        ),
        thresholds=tuple(_threshold_rows(safe, direction)),
        roc_band=(rounded_points(*lower.T), rounded_points(*upper.T)),
    )


def _tenths(safe: SafeCuts) -> Floats:
    """Return the shares of the table of deciles: tenths, or larger ones if a tenth is under the floor."""
    sampling = safe.spacing.sampling
    heads = (
        sampling.cases() if sampling.subjects is None else np.count_nonzero(np.bincount(sampling.subjects))
    )
    rows = next((rows for rows in (10, 5, 2) if safe.is_exact or heads >= rows * safe.spacing.floor), 1)
    return np.arange(1, rows + 1) / rows


def rounded_points(x: Floats, y: Floats) -> Points:
    """Pair the coordinates, rounded to the four digits that a drawing needs."""
    return tuple((float(f"{a:.4g}"), float(f"{b:.4g}")) for a, b in zip(x, y, strict=True))


def _safe_table_thresholds(safe: SafeCuts) -> list[float]:
    """Return the table's thresholds, with each that is not safe replaced by the nearest one that is."""
    tally = safe.spacing.tally
    thresholds = table_thresholds(tally)
    if safe.is_exact:
        return thresholds
    by_cut = {tally.cut_at(threshold): threshold for threshold in thresholds}
    cuts = safe.bins(np.array(list(by_cut))).tolist()
    ends_with_everybody = tally.last_cut in by_cut or len(cuts) == 2  # the table is never empty
    inner = cuts[1:] if ends_with_everybody else cuts[1:-1]
    return [by_cut.get(cut, threshold_of(tally, cut) or 0.0) for cut in inner]


def _threshold_rows(safe: SafeCuts, direction: Direction) -> Iterator[ThresholdRow]:
    tally, thresholds = safe.spacing.tally, _safe_table_thresholds(safe)
    table = tally.crosstab(np.array([0, *map(tally.cut_at, thresholds), tally.last_cut]))
    for k, threshold in enumerate(thresholds):
        answers = table.merged(FIRST_ROW, np.arange(len(thresholds) + 1) <= k)
        yield ThresholdRow(
            threshold=direction.oriented(threshold),
            confusion=answers.confusion,
            indicators=indicators(answers, TABLE_INDICATORS),
        )
