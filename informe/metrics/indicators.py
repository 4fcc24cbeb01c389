"""The indicators of a 2×2 matrix, each declared once with its intervals and the cases that it rests on.

Each kind of indicator has `effective`, which turns a table into the counts at which its interval follows the
design, and `estimate`, which takes those counts.
"""

from collections.abc import Callable, Iterable
from dataclasses import astuple

import numpy as np

from informe.arrays import Floats, Mass, Masses
from informe.metrics import multiclass
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab, as_crosstab
from informe.metrics.intervals import (
    Base,
    Estimate,
    IntervalKind,
    difference,
    log_wald,
    proportion,
    widest,
)
from informe.records import Record

_ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)  # at which an ellipse is searched

Formula = Callable[["CellShares"], Floats]


class CellShares(Record, eq=False):
    """The share of all cases in each cell, for several matrices at once."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats


class ClassRate(Record):
    """An indicator that is a share of one real class, such as the sensitivity."""

    counts: Callable[[Confusion], tuple[Mass, Mass]]
    base: Base

    def effective(self, table: Crosstab) -> Confusion:
        return table.by_class().confusion

    def estimate(self, m: Confusion, interval: IntervalKind = "ordinary") -> Estimate:
        return proportion(*self.counts(m), interval)


class RatesIndicator(Record):
    """An indicator that follows from the two error rates, whatever the prevalence."""

    published: Callable[[Confusion], Estimate]  # with its ordinary interval
    formula: Formula
    base: Base = "smallest_class"

    def effective(self, table: Crosstab) -> Confusion:
        return _effective_counts(self.formula, table.by_class())

    def estimate(self, m: Confusion, interval: IntervalKind = "ordinary") -> Estimate:
        if interval == "ordinary":
            return self.published(m)
        return widest(self.published(m), _on_the_ellipse(self.formula, m, 0.5, interval))


class PrevalenceIndicator(Record):
    """An indicator that depends on the prevalence. At one that is given, it rests on both classes."""

    in_sample: Callable[[Confusion, IntervalKind], Estimate]
    formula: Formula
    base: Base
    published: Callable[[Confusion, float], Estimate] | None = None  # its own interval at a prevalence

    def effective(self, table: Crosstab, prevalence: float | None = None) -> Confusion:
        return _effective_counts(self.formula, table if prevalence is None else table.by_class(), prevalence)

    def estimate(self, m: Confusion, interval: IntervalKind = "ordinary") -> Estimate:
        return self.in_sample(m, interval)

    def estimate_at(self, m: Confusion, prevalence: float, interval: IntervalKind = "ordinary") -> Estimate:
        """Estimate the indicator for a population with this prevalence and the matrix's error rates."""
        if interval == "cautious":
            ordinary = self.estimate_at(m, prevalence)
            return widest(ordinary, _on_the_ellipse(self.formula, m, prevalence, interval))
        if self.published:
            return self.published(m, prevalence)
        return _on_the_ellipse(self.formula, m, prevalence, interval)


def _effective_counts(formula: Formula, table: Crosstab, prevalence: float | None = None) -> Confusion:
    """Return the counts at which a figure's interval follows the design."""
    return table.effective(_influence(formula, table.masses, prevalence)).confusion


def _on_the_ellipse(formula: Formula, m: Confusion, prevalence: float, interval: IntervalKind) -> Estimate:
    """Estimate a figure by `from_rates`, with this kind of interval for the matrix's two rates."""
    sensitivity, fpr = proportion(m.tp, m.positives, interval), proportion(m.fp, m.negatives, interval)
    return from_rates(formula, sensitivity, fpr, prevalence)


def from_rates(formula: Formula, sensitivity: Estimate, fpr: Estimate, prevalence: float) -> Estimate:
    """Estimate a function of the two rates by its extremes on the ellipse that their intervals span.

    For a sum of the rates this is Newcombe's (1998) square-and-add interval, and for their ratio,
    Donner and Zou's (2012).
    """
    if sensitivity.value is None or fpr.value is None:
        return Estimate()
    hits, alarms = _around(sensitivity, np.cos(_ANGLES)), _around(fpr, np.sin(_ANGLES))
    others = 1 - prevalence
    cells = CellShares(prevalence * hits, others * alarms, prevalence * (1 - hits), others * (1 - alarms))
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = formula(cells)
    if not np.isfinite(figures).all():
        return Estimate()
    return Estimate(float(figures[0]), float(figures.min()), float(figures.max()))


def _around(rate: Estimate, steps: Floats) -> Floats:
    """Return a rate's value, and then the points at these fractions of the way to its interval's ends."""
    value, low, high = np.array(astuple(rate))
    reach = np.where(steps < 0, value - low, high - value)
    return np.append(value, value + steps * reach).clip(0, 1)


def _influence(formula: Formula, matrix: Masses, prevalence: float | None) -> Floats:
    """Return a figure's derivative for more weight in each cell of a 2×2 matrix, by the complex step.

    An empty cell is taken as nearly empty, so that a ratio still has a slope.
    """
    shares = np.maximum(matrix / (matrix.sum() or 1), 1e-12)
    nudged = shares + 1e-40j * np.eye(4).reshape(4, 2, 2)
    if prevalence is None:
        nudged /= nudged.sum(axis=(1, 2), keepdims=True)
    else:
        nudged *= np.array([[prevalence], [1 - prevalence]]) / nudged.sum(axis=2, keepdims=True)
    tp, fn, fp, tn = nudged.reshape(4, 4).T
    return np.imag(formula(CellShares(tp, fp, fn, tn))).reshape(2, 2) * 1e40


def f1(m: Confusion, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate F1 = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion with its own interval."""
    return f1_of_jaccard(proportion(m.tp, m.tp + m.fp + m.fn, interval))


def f1_of_jaccard(jaccard: Estimate) -> Estimate:
    """Convert an estimate of the Jaccard index J into one of F1 = 2J / (1 + J)."""
    return Estimate(
        *(None if j is None else 2 * j / (1 + j) for j in (jaccard.value, jaccard.low, jaccard.high))
    )


def youden(m: Confusion) -> Estimate:
    """Estimate Youden's index: the sensitivity minus the false positive rate."""
    return difference(proportion(m.tp, m.positives), proportion(m.fp, m.negatives))


def likelihood_ratio(a: Mass, of_a: Mass, b: Mass, of_b: Mass) -> Estimate:
    """Estimate (a / of_a) / (b / of_b), with the log interval of Simel, Samsa and Matchar (1991)."""
    if not (b and of_a):
        return Estimate()
    if a == 0:  # log 0 has no variance; half a case in each cell gives the upper bound
        padded = (0.5 / (of_a + 1)) / ((b + 0.5) / (of_b + 1))
        variance = 2 - 1 / (of_a + 1) + 1 / (b + 0.5) - 1 / (of_b + 1)
        return Estimate(0.0, 0.0, log_wald(padded, variance).high)
    value, variance = (a * of_b) / (b * of_a), (1 / a - 1 / of_a) + (1 / b - 1 / of_b)
    return log_wald(value, variance) if variance > 0 else Estimate(value)


def odds_ratio(m: Confusion) -> Estimate:
    """Estimate (TP · TN) / (FP · FN), with Woolf's (1955) interval."""
    if not (m.fp and m.fn):
        return Estimate()
    if not (m.tp and m.tn):
        tp, fp, fn, tn = (cell + 0.5 for cell in (m.tp, m.fp, m.fn, m.tn))
        return Estimate(0.0, 0.0, log_wald(tp * tn / (fp * fn), 1 / tp + 1 / fp + 1 / fn + 1 / tn).high)
    return log_wald(m.tp * m.tn / (m.fp * m.fn), 1 / m.tp + 1 / m.fp + 1 / m.fn + 1 / m.tn)


def _ppv_at(m: Confusion, prevalence: float) -> Estimate:
    return _posterior(prevalence / (1 - prevalence), m.tp, m.positives, m.fp, m.negatives)


def _npv_at(m: Confusion, prevalence: float) -> Estimate:
    return _posterior(1 / (prevalence / (1 - prevalence)), m.tn, m.negatives, m.fn, m.positives)


def _posterior(odds: float, a: Mass, of_a: Mass, b: Mass, of_b: Mass) -> Estimate:
    """Estimate a predictive value by Bayes' rule, with the interval of Mercaldo, Lau and Zhou (2007)."""
    if a and not b:  # the ratio is infinite, but its reciprocal is not
        return _posterior(1 / odds, b, of_b, a, of_a).rescaled(-1, 1)
    ratio = likelihood_ratio(a, of_a, b, of_b)
    return Estimate(
        *(None if r is None else odds * r / (1 + odds * r) for r in (ratio.value, ratio.low, ratio.high))
    )


def _youden(c: CellShares) -> Floats:
    return c.tp / (c.tp + c.fn) - c.fp / (c.fp + c.tn)


def _mcc(c: CellShares) -> Floats:
    margins = (c.tp + c.fn) * (c.fp + c.tn) * (c.tp + c.fp) * (c.fn + c.tn)
    return np.asarray((c.tp * c.tn - c.fp * c.fn) / np.sqrt(margins))


def _kappa(c: CellShares) -> Floats:
    disagreement_by_chance = (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)
    return 2 * (c.tp * c.tn - c.fp * c.fn) / disagreement_by_chance


INDICATORS: dict[str, ClassRate | RatesIndicator | PrevalenceIndicator] = {
    "accuracy": PrevalenceIndicator(
        lambda m, interval: proportion(m.tp + m.tn, m.n, interval), lambda c: c.tp + c.tn, "all"
    ),
    "sensitivity": ClassRate(lambda m: (m.tp, m.positives), "positives"),
    "specificity": ClassRate(lambda m: (m.tn, m.negatives), "negatives"),
    "fpr": ClassRate(lambda m: (m.fp, m.negatives), "negatives"),
    "fnr": ClassRate(lambda m: (m.fn, m.positives), "positives"),
    "ppv": PrevalenceIndicator(
        lambda m, interval: proportion(m.tp, m.flagged, interval),
        lambda c: c.tp / (c.tp + c.fp),
        "flagged",
        _ppv_at,
    ),
    "npv": PrevalenceIndicator(
        lambda m, interval: proportion(m.tn, m.cleared, interval),
        lambda c: c.tn / (c.tn + c.fn),
        "cleared",
        _npv_at,
    ),
    "fdr": PrevalenceIndicator(
        lambda m, interval: proportion(m.fp, m.flagged, interval),
        lambda c: c.fp / (c.tp + c.fp),
        "flagged",
        lambda m, prevalence: _ppv_at(m, prevalence).rescaled(-1, 1),
    ),
    "false_omission_rate": PrevalenceIndicator(
        lambda m, interval: proportion(m.fn, m.cleared, interval),
        lambda c: c.fn / (c.tn + c.fn),
        "cleared",
        lambda m, prevalence: _npv_at(m, prevalence).rescaled(-1, 1),
    ),
    "f1": PrevalenceIndicator(f1, lambda c: 2 * c.tp / (2 * c.tp + c.fp + c.fn), "positive_or_flagged"),
    "balanced_accuracy": RatesIndicator(
        lambda m: youden(m).rescaled(0.5, 0.5), lambda c: (1 + _youden(c)) / 2
    ),
    "youden": RatesIndicator(youden, _youden),
    "mcc": PrevalenceIndicator(
        lambda m, interval: multiclass.mcc(m.as_matrix(), interval), _mcc, "smallest_class"
    ),
    "kappa": PrevalenceIndicator(
        lambda m, interval: multiclass.kappa(m.as_matrix(), interval), _kappa, "smallest_class"
    ),
    "lr_positive": RatesIndicator(
        lambda m: likelihood_ratio(m.tp, m.positives, m.fp, m.negatives),
        lambda c: (c.tp / (c.tp + c.fn)) / (c.fp / (c.fp + c.tn)),
    ),
    "lr_negative": RatesIndicator(
        lambda m: likelihood_ratio(m.fn, m.positives, m.tn, m.negatives),
        lambda c: (c.fn / (c.tp + c.fn)) / (c.tn / (c.fp + c.tn)),
    ),
    "dor": RatesIndicator(odds_ratio, lambda c: c.tp * c.tn / (c.fp * c.fn)),
}

# The shares of the answers. They say nothing of a model's quality, but a criterion can name them.
ANSWER_SHARES = {
    "flagged": PrevalenceIndicator(
        lambda m, interval: proportion(m.flagged, m.n, interval), lambda c: c.tp + c.fp, "all"
    ),
    "cleared": PrevalenceIndicator(
        lambda m, interval: proportion(m.cleared, m.n, interval), lambda c: c.tn + c.fn, "all"
    ),
}


def indicators(answers: Crosstab | Confusion, keys: Iterable[str] = INDICATORS) -> dict[str, Estimate]:
    """Estimate these indicators of a 2×2 table. A bare matrix is taken to count independent cases."""
    table = as_crosstab(answers)
    return {key: INDICATORS[key].estimate(INDICATORS[key].effective(table)) for key in keys}


def at_prevalence(answers: Crosstab | Confusion, prevalence: float) -> dict[str, Estimate]:
    """Estimate the indicators that depend on the prevalence, at this one."""
    table = as_crosstab(answers)
    return {
        key: each.estimate_at(each.effective(table, prevalence), prevalence)
        for key, each in INDICATORS.items()
        if isinstance(each, PrevalenceIndicator)
    }


def rate_difference_counts(table: Crosstab) -> Confusion:
    """Return the effective counts for the difference between the rates of a 2×2 table's rows."""
    return _effective_counts(_youden, table.by_class())
