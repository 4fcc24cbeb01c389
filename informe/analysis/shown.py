"""The answers of the rule at which a model is shown, also in another partition or with no outcomes."""

import numpy as np

from informe.arrays import Ints
from informe.cases import BinaryCases, MulticlassCases
from informe.decision.class_review import answers_of
from informe.metrics.thresholds import Answers
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult


def answers_as_shown(model: ModelResult, k: int, cases: BinaryCases) -> Answers:
    """Return the kth model's answers to these cases, by the rule at which the report shows it."""
    scorer = cases.models[k]
    if model.threshold_source == "labels" and scorer.answers is not None:
        return Answers.outright(scorer.answers)
    if model.shown is not None:
        return answers_at(model.shown, k, cases)
    # With no outcomes no rule was counted, but one may have been given.
    if scorer.inherited is not None:
        return scorer.inherited.answers(scorer.scores, cases.amounts)
    if model.kind == "label":
        return Answers.outright(scorer.scores >= 1)
    if model.threshold is None:
        return Answers.outright(np.zeros(len(scorer.scores), dtype=np.bool_))
    return Answers.outright(scorer.scores >= scorer.direction.oriented(model.threshold))


def answers_at(rule: RuleResult, k: int, cases: BinaryCases) -> Answers:
    """Return the kth model's answers to these cases, by a rule as the results state it."""
    scorer = cases.models[k]
    cutoffs = rule.cutoffs(scorer.kind == "label", scorer.lower_is_positive)
    return cutoffs.answers(scorer.scores_for(cutoffs.inverted), cases.amounts)


def classes_at(rule: RuleResult | None, k: int, cases: MulticlassCases) -> Ints:
    """Return the kth model's class or REVIEW for each row, by this rule or else by the one it inherited."""
    model = cases.models[k]
    return answers_of(model, cases, rule.review.threshold if rule and rule.review else model.review_from)
