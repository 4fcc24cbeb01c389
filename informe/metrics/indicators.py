"""The indicators of a 2×2 matrix, each declared once with its interval."""

from collections.abc import Callable, Iterable

from informe.metrics import agreement
from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate, difference, log_wald, proportion


def f1(m: Confusion) -> Estimate:
    """F1 = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion and has a Wilson interval."""
    overlap = proportion(m.tp, m.tp + m.fp + m.fn)
    return Estimate(
        *(None if j is None else 2 * j / (1 + j) for j in (overlap.value, overlap.low, overlap.high))
    )


def youden(m: Confusion) -> Estimate:
    return difference(proportion(m.tp, m.positives), proportion(m.fp, m.negatives))


def likelihood_ratio(a: int, of_a: int, b: int, of_b: int) -> Estimate:
    """(a / of_a) / (b / of_b), with the log interval of Simel, Samsa and Matchar (1991)."""
    if not (b and of_a):
        return Estimate()
    if a == 0:  # log 0 has no variance; half a case in each cell gives the upper bound
        padded = (0.5 / (of_a + 1)) / ((b + 0.5) / (of_b + 1))
        variance = 2 - 1 / (of_a + 1) + 1 / (b + 0.5) - 1 / (of_b + 1)
        return Estimate(0.0, 0.0, log_wald(padded, variance).high)
    value, variance = (a * of_b) / (b * of_a), (1 / a - 1 / of_a) + (1 / b - 1 / of_b)
    return log_wald(value, variance) if variance else Estimate(value)


def odds_ratio(m: Confusion) -> Estimate:
    """(TP · TN) / (FP · FN), with Woolf's (1955) interval."""
    if not (m.fp and m.fn):
        return Estimate()
    if not (m.tp and m.tn):
        tp, fp, fn, tn = (cell + 0.5 for cell in (m.tp, m.fp, m.fn, m.tn))
        return Estimate(0.0, 0.0, log_wald(tp * tn / (fp * fn), 1 / tp + 1 / fp + 1 / fn + 1 / tn).high)
    return log_wald(m.tp * m.tn / (m.fp * m.fn), 1 / m.tp + 1 / m.fp + 1 / m.fn + 1 / m.tn)


INDICATORS: dict[str, Callable[[Confusion], Estimate]] = {
    "accuracy": lambda m: proportion(m.tp + m.tn, m.n),
    "sensitivity": lambda m: proportion(m.tp, m.positives),
    "specificity": lambda m: proportion(m.tn, m.negatives),
    "fpr": lambda m: proportion(m.fp, m.negatives),
    "fnr": lambda m: proportion(m.fn, m.positives),
    "ppv": lambda m: proportion(m.tp, m.flagged),
    "npv": lambda m: proportion(m.tn, m.cleared),
    "fdr": lambda m: proportion(m.fp, m.flagged),
    "false_omission_rate": lambda m: proportion(m.fn, m.cleared),
    "f1": f1,
    "balanced_accuracy": lambda m: youden(m).rescaled(0.5, 0.5),
    "youden": youden,
    "mcc": lambda m: agreement.mcc(m.as_matrix()),
    "kappa": lambda m: agreement.kappa(m.as_matrix()),
    "lr_positive": lambda m: likelihood_ratio(m.tp, m.positives, m.fp, m.negatives),
    "lr_negative": lambda m: likelihood_ratio(m.fn, m.positives, m.tn, m.negatives),
    "dor": odds_ratio,
}


def indicators(m: Confusion, keys: Iterable[str] = INDICATORS) -> dict[str, Estimate]:
    return {key: INDICATORS[key](m) for key in keys}


def predictive_values(m: Confusion, prevalence: float) -> dict[str, Estimate]:
    """By Bayes' rule at another prevalence, with the logit intervals of Mercaldo, Lau and Zhou (2007)."""
    odds = prevalence / (1 - prevalence)
    return {
        "ppv": _posterior(odds, m.tp, m.positives, m.fp, m.negatives),
        "npv": _posterior(1 / odds, m.tn, m.negatives, m.fn, m.positives),
    }


def _posterior(odds: float, a: int, of_a: int, b: int, of_b: int) -> Estimate:
    if a and not b:  # the ratio is infinite, but its reciprocal is not
        return _posterior(1 / odds, b, of_b, a, of_a).rescaled(-1, 1)
    ratio = likelihood_ratio(a, of_a, b, of_b)
    return Estimate(
        *(None if r is None else odds * r / (1 + odds * r) for r in (ratio.value, ratio.low, ratio.high))
    )
