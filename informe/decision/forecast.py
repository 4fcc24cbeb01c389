"""What a rule that was chosen on some cases should do on new ones.

Its own matrix flatters it, and the held-out one describes the folds' rules, whose thresholds scatter. So its
own is corrected by what those rules lose on cases that they did not see (Burman, 1989):

    forecast = own + held out − the mean of the folds' rules on all the cases
"""

from collections.abc import Sequence

import numpy as np

from informe.arrays import Floats, Masses
from informe.decision.policy import Chooser
from informe.decision.rules import RuleT
from informe.records import Record


class Performance(Record, eq=False):
    """A `decision_matrix`, and the cost per case of its decisions."""

    matrix: Masses
    cost: float

    @classmethod
    def of(cls, rule: RuleT, policy: Chooser[RuleT]) -> "Performance":
        """Return what a rule does on the cases on which it was fitted."""
        return cls(rule.matrix, policy.cost(rule))


def forecast(
    rule: RuleT, held_out: Performance, trained: Sequence[Performance], policy: Chooser[RuleT]
) -> Performance:
    """Correct a rule's own performance. `trained` is that of each fold's rule on the other folds.

    The cost is the price of the matrix. What a matrix does not tell, such as which amounts were missed, is
    corrected in the same way and added.
    """
    own, folds = Performance.of(rule, policy), len(trained)
    if rule.is_trivial or not folds:
        return own

    def beyond_matrix(each: Performance) -> float:
        return each.cost - policy.price(each.matrix)

    # On all the cases, a fold's rule does what it did in training plus what it did held out.
    optimism = (folds - 1) * held_out.matrix - sum(each.matrix for each in trained)
    matrix = _attainable(own.matrix + optimism / folds, own.matrix)
    masses = [float(each.matrix.sum()) for each in trained]
    in_training = float(np.average([beyond_matrix(each) for each in trained], weights=masses))
    beyond = beyond_matrix(own) + (1 - 1 / folds) * (beyond_matrix(held_out) - in_training)
    return Performance(matrix, policy.price(matrix) + beyond)


def _attainable(corrected: Floats, own: Masses) -> Floats:
    """Empty the negative cells and the answers that the rule never gives, keeping each class's total."""
    kept = np.where((corrected > 0) & own.any(axis=0), corrected, 0.0)
    kept = np.where(kept.any(axis=1, keepdims=True), kept, own)
    totals = kept.sum(axis=1, keepdims=True)
    is_cut = (kept != corrected).any(axis=1, keepdims=True) & (totals > 0)
    scales = np.divide(own.sum(axis=1, keepdims=True), totals, out=np.ones_like(totals), where=is_cut)
    return np.asarray(kept * scales)
