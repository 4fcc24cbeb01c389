"""Whether a saving depends on the classes that have too few cases to tell how a model treats them."""

import numpy as np

from informe.decision.advice import Advice
from informe.decision.cross_validation import inflation
from informe.decision.multiclass import ClassContest, ClassRule
from informe.metrics.bounds import TOO_FEW_CASES
from informe.results.data import Data


def has_two_common_classes(data: Data) -> bool:
    """Tell whether two classes have enough cases. With fewer, any rule's merit rests on a rare one."""
    return sum(size >= TOO_FEW_CASES for size in data.effective_class_sizes) >= 2


def rests_on_rare_classes(advice: Advice[ClassRule], contest: ClassContest) -> bool:
    """Tell whether a saving is no longer clear if the change makes its dearest error on every rare case.

    On those cases a trivial baseline gives its usual answer, and a model in use is taken to be right.
    """
    cases, change, baseline = contest.folds.cases, advice.recommended, advice.baseline
    sizes = np.array(cases.sampling.effective_sizes(cases.classes, cases.class_count))
    is_rare = (sizes < TOO_FEW_CASES)[cases.classes]
    if baseline is None or not is_rare.any():
        return False
    usual = baseline.decide(cases)
    dearest = np.where(np.eye(cases.class_count), -np.inf, contest.policy.prices).argmax(axis=1)
    worst = contest.ledger(
        change.decisions
        if change.rule.is_trivial
        else np.where(is_rare, dearest[cases.classes], change.decisions),
        usual if baseline.is_trivial else np.where(is_rare, cases.classes, usual),
    ).saving(inflation())
    # Whatever the advice took off the held-out saving comes off this one too.
    deducted = (contest.ledger(change.decisions, usual).saving().value or 0) - (change.saving.value or 0)
    return not worst.is_above(max(deducted, 0.0))
