"""What a choice costs on cases that played no part in it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Flags
from informe.cases import BinaryCases
from informe.decision.costs import Costs
from informe.decision.folds import FOLDS, dealt
from informe.decision.policy import Policy
from informe.decision.rules import Rule, candidates
from informe.metrics.intervals import Estimate
from informe.metrics.means import Events, Population


def inflation(models: int = 1) -> float:
    """What held-out counts are divided by, since the choice itself varies from sample to sample.

    It varies more the more models compete. The constants are those that keep 95 % coverage in
    benchmarks/simulation.py.
    """
    return 1.5 + 0.65 * math.log(models)


def cost_of_answers(cases: BinaryCases, costs: Costs, flagged: Flags, allowance: float = 1) -> Estimate:
    right, wrong = costs.of_each(cases)
    erred = flagged != cases.positive
    layers = [Events(wrong, erred), *([Events(right, ~erred)] if right.any() else [])]
    return Population(cases.classes, cases.counts, costs.prevalence).mean(layers, allowance)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each case as answered by rules that were chosen on the other nine folds."""

    cases: BinaryCases
    costs: Costs
    by_choice: Flags  # model and threshold chosen together
    by_model: tuple[Flags, ...]  # each model, with only its threshold chosen

    def flags(self, rule: Rule) -> Flags:
        return rule.flags(self.cases.models[rule.candidate.model].scores)

    def cost(self, flagged: Flags, is_chosen: bool = True) -> Estimate:
        """A rule that was fixed beforehand needs no allowance for a choice."""
        allowance = inflation(len(self.cases.models)) if is_chosen else 1
        return cost_of_answers(self.cases, self.costs, flagged, allowance)

    def saving(self, flagged: Flags, baseline: Flags) -> Estimate:
        """Paired: only the cases that the two answer differently count."""
        right, wrong = self.costs.of_each(self.cases)
        gain = np.where(baseline != self.cases.positive, wrong - right, right - wrong)
        population = Population(self.cases.classes, self.cases.counts, self.costs.prevalence)
        return population.mean([Events(gain, flagged != baseline)], inflation())


def cross_validate(cases: BinaryCases, policy: Policy) -> HeldOut:
    """The whole choice is made again in each fold: which inverses compete, the limits, the winner."""
    cases, folds = dealt(replace(cases, groups=(), periods=None))
    by_choice, *by_model = np.zeros((1 + len(cases.models), len(folds)), dtype=bool)
    for fold in range(FOLDS):
        held = np.flatnonzero(folds == fold)
        if not 0 < len(held) < len(folds):
            continue
        optima = [policy.optimum(candidate) for candidate in candidates(cases.take(folds != fold))]
        winner = policy.choice(optima)
        by_choice[held] = winner.flags(cases.models[winner.candidate.model].scores[held])
        for index, (model, flagged) in enumerate(zip(cases.models, by_model, strict=True)):
            own = policy.best([rule for rule in optima if rule.candidate.model == index])
            flagged[held] = own.flags(model.scores[held])
    return HeldOut(cases, policy.costs, by_choice, tuple(by_model))
