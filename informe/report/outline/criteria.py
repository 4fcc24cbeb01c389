"""The acceptance criteria, and the verdict on the model under validation."""

from dataclasses import dataclass
from typing import get_args

from informe.report.outline.lineup import Lineup
from informe.results import Results
from informe.results.audit import Judgement, State
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult

MOST_NAMED = 3  # criteria, on page one

ByModel = tuple[tuple[ModelResult, tuple[Judgement, ...]], ...]


@dataclass(frozen=True)
class Verdict:
    model: str
    judgements: tuple[Judgement, ...]
    at: ModelResult | None = None  # its threshold is named, where another one of it is recommended

    @property
    def state(self) -> State:
        return max((each.state for each in self.judgements), key=get_args(State).index)

    @property
    def deciding(self) -> tuple[Judgement, ...]:
        """Those in the verdict's own state."""
        return tuple(each for each in self.judgements if each.state == self.state)

    @property
    def is_unanimous(self) -> bool:
        return len(self.deciding) == len(self.judgements)

    @property
    def named(self) -> tuple[Judgement, ...]:
        """What stands in the way."""
        return () if self.state == "met" else self.deciding[:MOST_NAMED]

    @property
    def unnamed(self) -> int:
        return 0 if self.state == "met" else len(self.deciding[MOST_NAMED:])


@dataclass(frozen=True)
class Criteria:
    verdict: Verdict
    by_model: ByModel  # the one under validation, and the recommended one
    others: ByModel
    recommended: tuple[Judgement, ...]  # at the recommended rule, if no model is shown at it


def verdict(results: Results) -> Verdict | None:
    own = _judgements(results, results.models[0])
    judged = results.models[0]
    has_another_rule = any(each.model == judged.name for each in results.recommended_criteria)
    return Verdict(judged.name, own, judged if has_another_rule else None) if own else None


def verdict_on_advice(results: Results, rule: RuleResult) -> Verdict | None:
    """The criteria are asked of models, so a rule that uses none has no standing."""
    if rule.model is None or not results.criteria:
        return None
    return Verdict(
        rule.model, results.recommended_criteria or _judgements(results, results.model(rule.model))
    )


def criteria(results: Results, models: Lineup) -> Criteria | None:
    if (found := verdict(results)) is None:
        return None
    others = [model for model in results.models if model not in models.sliced]
    return Criteria(
        verdict=found,
        by_model=tuple((model, _judgements(results, model)) for model in models.sliced),
        others=tuple((model, _judgements(results, model)) for model in others),
        recommended=results.recommended_criteria,
    )


def _judgements(results: Results, model: ModelResult) -> tuple[Judgement, ...]:
    return tuple(each for each in results.criteria if each.model == model.name)
