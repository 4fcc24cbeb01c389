"""Cross-validation of the whole choice of a rule, for any number of classes."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic

import numpy as np

from informe.arrays import Floats
from informe.decision.folds import CasesT, Fold, Folds, assign_folds
from informe.decision.forecast import Performance
from informe.decision.ledger import Ledger
from informe.decision.policy import Chooser
from informe.decision.rules import DecisionCodes, RuleT
from informe.metrics.bounds import FOLDS
from informe.records import Record


class RuleContest(Record, ABC, Generic[CasesT, RuleT], eq=False):
    """The rules that compete on some cases: how they are fitted, chosen and priced.

    Cross-validation and the advice know nothing else, so a new kind of problem needs only a subclass.
    """

    cases: CasesT
    policy: Chooser[RuleT]

    @abstractmethod
    def fit(self, left_out: Fold[CasesT] | None = None) -> list[RuleT]:
        """Fit each candidate's best rule on all the cases, or on all but a fold."""

    @abstractmethod
    def ledger_on(self, cases: CasesT, *decisions: DecisionCodes) -> Ledger:
        """Price some sets of decisions for the rows of these cases."""

    def ledger(self, *decisions: DecisionCodes) -> Ledger:
        """Price some sets of decisions for the rows of `folds.cases`."""
        return self.ledger_on(self.folds.cases, *decisions)

    @cached_property
    def optima(self) -> list[RuleT]:
        """Each candidate's best rule on all the cases."""
        return self.fit()

    @cached_property
    def folds(self) -> Folds[CasesT]:
        """The cases, assigned to their folds."""
        return assign_folds(self.cases)


class HeldOut(Record, eq=False):
    """The decision for each row of the folds, by rules that were fitted and chosen on the other folds."""

    by_choice: DecisionCodes  # the model is chosen too
    by_model: tuple[DecisionCodes, ...]  # each model with its own best rule
    use: float  # the mean cost per case of running the model that was chosen for each fold
    trained: tuple[Performance, ...]  # of the rule that was chosen without each fold, on the other folds


def cross_validate(*contests: RuleContest[CasesT, RuleT]) -> list[HeldOut]:
    """Repeat each contest without each fold, and decide that fold with the winner.

    The contests must have the same cases. They share one pass, so that each fold is tallied once.
    """
    folds = contests[0].folds
    shape = (len(contests), 1 + len(folds.cases.models), len(folds.numbers))
    decisions = np.zeros(shape, dtype=np.int16)
    trained: list[list[Performance]] = [[] for _ in contests]
    uses = np.zeros((len(contests), FOLDS))
    for fold in folds:
        for contest, (by_choice, *by_model), record, use in zip(
            contests, decisions, trained, uses, strict=True
        ):
            optima, policy = contest.fit(fold), contest.policy
            winner = policy.choose(optima)
            by_choice[fold.rows] = decided = winner.decide(fold.cases)
            use[folds.numbers[fold.rows[0]]] = policy.use_cost(winner)
            record.append(Performance.of(winner, policy))
            for model, own in enumerate(by_model):
                best = policy.best([rule for rule in optima if rule.model == model])
                own[fold.rows] = decided if best is winner else best.decide(fold.cases)
    return [
        HeldOut(by_choice, tuple(by_model), _mean_by_fold(use, folds), tuple(record))
        for (by_choice, *by_model), use, record in zip(decisions, uses, trained, strict=True)
    ]


def _mean_by_fold(values: Floats, folds: Folds[CasesT]) -> float:
    """Return the mean, over the cases, of a value that is the same throughout each fold."""
    return folds.cases.sampling.mean(values[folds.numbers]) if values.any() else 0.0


def inflation(models: int = 1) -> float:
    """Return the factor on a held-out variance that allows for the choice varying from sample to sample.

    The choice varies more the more models compete. The constants are those that keep 95 % coverage in
    benchmarks/simulation.py.
    """
    return 1.5 + 0.65 * math.log(models)
