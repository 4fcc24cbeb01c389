"""The indicators of a 2×2 matrix, each declared once with its intervals and what it rests on."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass

import numpy as np

from informe.arrays import Floats, Mass, Masses
from informe.metrics import multiclass
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import (
    Base,
    Estimate,
    cautious_proportion,
    difference,
    log_wald,
    proportion,
    widest,
)

# MERGED: Figures of a 2×2 matrix as functions of its two error rates, at a prevalence that is given.

_ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)


@dataclass(frozen=True, eq=False)
class Cells:
    """The share of all cases in each cell, for several matrices at once."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats


Formula = Callable[[Cells], Floats]


def from_rates(formula: Formula, sensitivity: Estimate, fpr: Estimate, prevalence: float) -> Estimate:
    """The figure, and its extremes on the ellipse whose half axes reach the ends of the rates' intervals.

    For a sum of the rates this is Newcombe's (1998) square-and-add interval, and for their ratio,
    Donner and Zou's (2012).
    """
    if sensitivity.value is None or fpr.value is None:
        return Estimate()
    found, alarms = _around(sensitivity, np.cos(_ANGLES)), _around(fpr, np.sin(_ANGLES))
    others = 1 - prevalence
    cells = Cells(prevalence * found, others * alarms, prevalence * (1 - found), others * (1 - alarms))
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = formula(cells)
    if not np.isfinite(figures).all():
        return Estimate()
    return Estimate(float(figures[0]), float(figures.min()), float(figures.max()))


def pulls(formula: Formula, matrix: Masses, prevalence: float | None = None) -> Floats:
    """How a figure moves with more weight in each cell of a 2×2 matrix, by the complex step.

    An empty cell is taken as nearly empty, so that a ratio still has a slope.
    """
    shares = np.maximum(matrix / (matrix.sum() or 1), 1e-12)
    nudged = shares + 1e-40j * np.eye(4).reshape(4, 2, 2)
    if prevalence is None:
        nudged /= nudged.sum(axis=(1, 2), keepdims=True)
    else:
        nudged *= np.array([[prevalence], [1 - prevalence]]) / nudged.sum(axis=2, keepdims=True)
    tp, fn, fp, tn = nudged.reshape(4, 4).T
    return np.imag(formula(Cells(tp, fp, fn, tn))).reshape(2, 2) * 1e40


def _around(rate: Estimate, steps: Floats) -> Floats:
    """Its value, and then each of these fractions of the way to an end of its interval."""
    value, low, high = np.array(astuple(rate))
    reach = np.where(steps < 0, value - low, high - value)
    return np.append(value, value + steps * reach).clip(0, 1)


Interval = Callable[[float, float], Estimate]  # of so many events in so many trials


@dataclass(frozen=True)
class OfRates:
    """An indicator that follows from the two error rates, whatever the prevalence."""

    estimate: Callable[[Confusion], Estimate]
    formula: Formula
    base: Base = "smallest_class"

    def effective(self, table: Crosstab) -> Confusion:
        return _effective(self.formula, table.by_class())

    def cautious(self, m: Confusion) -> Estimate:
        return widest(self.estimate(m), _from_rates(self.formula, m, 0.5, cautious_proportion))


@dataclass(frozen=True)
class Rate:
    """A share of one real class."""

    counts: Callable[[Confusion], tuple[Mass, Mass]]
    base: Base

    def effective(self, table: Crosstab) -> Confusion:
        return table.by_class().confusion

    def estimate(self, m: Confusion) -> Estimate:
        return proportion(*self.counts(m))

    def cautious(self, m: Confusion) -> Estimate:
        return cautious_proportion(*self.counts(m))


@dataclass(frozen=True)
class OfPrevalence:
    """An indicator that depends on the prevalence. At one that is given, it rests on both classes."""

    in_sample: Callable[[Confusion, bool], Estimate]  # told whether to be cautious
    formula: Formula
    base: Base
    published: Callable[[Confusion, float], Estimate] | None = None  # its own interval at a prevalence

    def effective(self, table: Crosstab, prevalence: float | None = None) -> Confusion:
        return _effective(self.formula, table if prevalence is None else table.by_class(), prevalence)

    def estimate(self, m: Confusion) -> Estimate:
        return self.in_sample(m, False)

    def cautious(self, m: Confusion) -> Estimate:
        return self.in_sample(m, True)

    def estimate_at(self, m: Confusion, prevalence: float) -> Estimate:
        if self.published:
            return self.published(m, prevalence)
        return _from_rates(self.formula, m, prevalence, proportion)

    def cautious_at(self, m: Confusion, prevalence: float) -> Estimate:
        found = _from_rates(self.formula, m, prevalence, cautious_proportion)
        return widest(self.estimate_at(m, prevalence), found)


def _effective(formula: Formula, table: Crosstab, prevalence: float | None = None) -> Confusion:
    """The counts at which a figure's interval follows the design."""
    return table.effective(pulls(formula, table.masses, prevalence)).confusion


def _from_rates(formula: Formula, m: Confusion, prevalence: float, interval: Interval) -> Estimate:
    return from_rates(formula, interval(m.tp, m.positives), interval(m.fp, m.negatives), prevalence)


def _share(events: Mass, trials: Mass, cautious: bool) -> Estimate:
    return cautious_proportion(events, trials) if cautious else proportion(events, trials)


def f1(m: Confusion, cautious: bool = False) -> Estimate:
    """F1 = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion and has a Wilson interval."""
    return f1_of_overlap(_share(m.tp, m.tp + m.fp + m.fn, cautious))


def f1_of_overlap(overlap: Estimate) -> Estimate:
    return Estimate(
        *(None if j is None else 2 * j / (1 + j) for j in (overlap.value, overlap.low, overlap.high))
    )


def youden(m: Confusion) -> Estimate:
    return difference(proportion(m.tp, m.positives), proportion(m.fp, m.negatives))


def likelihood_ratio(a: Mass, of_a: Mass, b: Mass, of_b: Mass) -> Estimate:
    """(a / of_a) / (b / of_b), with the log interval of Simel, Samsa and Matchar (1991)."""
    if not (b and of_a):
        return Estimate()
    if a == 0:  # log 0 has no variance; half a case in each cell gives the upper bound
        padded = (0.5 / (of_a + 1)) / ((b + 0.5) / (of_b + 1))
        variance = 2 - 1 / (of_a + 1) + 1 / (b + 0.5) - 1 / (of_b + 1)
        return Estimate(0.0, 0.0, log_wald(padded, variance).high)
    value, variance = (a * of_b) / (b * of_a), (1 / a - 1 / of_a) + (1 / b - 1 / of_b)
    return log_wald(value, variance) if variance > 0 else Estimate(value)


def odds_ratio(m: Confusion) -> Estimate:
    """(TP · TN) / (FP · FN), with Woolf's (1955) interval."""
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
    """Bayes' rule, with the logit interval of Mercaldo, Lau and Zhou (2007)."""
    if a and not b:  # the ratio is infinite, but its reciprocal is not
        return _posterior(1 / odds, b, of_b, a, of_a).rescaled(-1, 1)
    ratio = likelihood_ratio(a, of_a, b, of_b)
    return Estimate(
        *(None if r is None else odds * r / (1 + odds * r) for r in (ratio.value, ratio.low, ratio.high))
    )


def _youden(c: Cells) -> Floats:
    return c.tp / (c.tp + c.fn) - c.fp / (c.fp + c.tn)


def _mcc(c: Cells) -> Floats:
    margins = (c.tp + c.fn) * (c.fp + c.tn) * (c.tp + c.fp) * (c.fn + c.tn)
    return np.asarray((c.tp * c.tn - c.fp * c.fn) / np.sqrt(margins))


def _kappa(c: Cells) -> Floats:
    disagreement_by_chance = (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)
    return 2 * (c.tp * c.tn - c.fp * c.fn) / disagreement_by_chance


INDICATORS: dict[str, Rate | OfRates | OfPrevalence] = {
    "accuracy": OfPrevalence(
        lambda m, cautious: _share(m.tp + m.tn, m.n, cautious), lambda c: c.tp + c.tn, "all"
    ),
    "sensitivity": Rate(lambda m: (m.tp, m.positives), "positives"),
    "specificity": Rate(lambda m: (m.tn, m.negatives), "negatives"),
    "fpr": Rate(lambda m: (m.fp, m.negatives), "negatives"),
    "fnr": Rate(lambda m: (m.fn, m.positives), "positives"),
    "ppv": OfPrevalence(
        lambda m, cautious: _share(m.tp, m.flagged, cautious),
        lambda c: c.tp / (c.tp + c.fp),
        "flagged",
        _ppv_at,
    ),
    "npv": OfPrevalence(
        lambda m, cautious: _share(m.tn, m.cleared, cautious),
        lambda c: c.tn / (c.tn + c.fn),
        "cleared",
        _npv_at,
    ),
    "fdr": OfPrevalence(
        lambda m, cautious: _share(m.fp, m.flagged, cautious),
        lambda c: c.fp / (c.tp + c.fp),
        "flagged",
        lambda m, prevalence: _ppv_at(m, prevalence).rescaled(-1, 1),
    ),
    "false_omission_rate": OfPrevalence(
        lambda m, cautious: _share(m.fn, m.cleared, cautious),
        lambda c: c.fn / (c.tn + c.fn),
        "cleared",
        lambda m, prevalence: _npv_at(m, prevalence).rescaled(-1, 1),
    ),
    "f1": OfPrevalence(f1, lambda c: 2 * c.tp / (2 * c.tp + c.fp + c.fn), "positive_or_flagged"),
    "balanced_accuracy": OfRates(lambda m: youden(m).rescaled(0.5, 0.5), lambda c: (1 + _youden(c)) / 2),
    "youden": OfRates(youden, _youden),
    "mcc": OfPrevalence(lambda m, cautious: multiclass.mcc(m.as_matrix(), cautious), _mcc, "smallest_class"),
    "kappa": OfPrevalence(
        lambda m, cautious: multiclass.kappa(m.as_matrix(), cautious), _kappa, "smallest_class"
    ),
    "lr_positive": OfRates(
        lambda m: likelihood_ratio(m.tp, m.positives, m.fp, m.negatives),
        lambda c: (c.tp / (c.tp + c.fn)) / (c.fp / (c.fp + c.tn)),
    ),
    "lr_negative": OfRates(
        lambda m: likelihood_ratio(m.fn, m.positives, m.tn, m.negatives),
        lambda c: (c.fn / (c.tp + c.fn)) / (c.tn / (c.fp + c.tn)),
    ),
    "dor": OfRates(odds_ratio, lambda c: c.tp * c.tn / (c.fp * c.fn)),
}

# The shares of the answers. They say nothing of a model's quality, but a criterion can name them.
ANSWER_SHARES = {
    "flagged": OfPrevalence(
        lambda m, cautious: _share(m.flagged, m.n, cautious), lambda c: c.tp + c.fp, "all"
    ),
    "cleared": OfPrevalence(
        lambda m, cautious: _share(m.cleared, m.n, cautious), lambda c: c.tn + c.fn, "all"
    ),
}


def indicators(answers: Crosstab | Confusion, keys: Iterable[str] = INDICATORS) -> dict[str, Estimate]:
    """A bare matrix is taken to count independent cases."""
    table = _as_table(answers)
    return {key: INDICATORS[key].estimate(INDICATORS[key].effective(table)) for key in keys}


def at_prevalence(answers: Crosstab | Confusion, prevalence: float) -> dict[str, Estimate]:
    """The indicators that depend on the prevalence, at this one."""
    table = _as_table(answers)
    return {
        key: each.estimate_at(each.effective(table, prevalence), prevalence)
        for key, each in INDICATORS.items()
        if isinstance(each, OfPrevalence)
    }


def rates_apart(table: Crosstab) -> Confusion:
    """The effective counts for the difference between the rates of a 2×2 table's rows."""
    return _effective(_youden, table.by_class())


def _as_table(answers: Crosstab | Confusion) -> Crosstab:
    return answers if isinstance(answers, Crosstab) else Crosstab(answers.as_matrix())
