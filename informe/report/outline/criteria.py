"""Outline the acceptance criteria, and the verdict on the model under validation."""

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
    """How one model fares against all the criteria."""

    model: str
    judgements: tuple[Judgement, ...]
    at: ModelResult | None = None  # its threshold is named, where another one of it is recommended

    @property
    def state(self) -> State:
        """The worst state of any criterion."""
        return max((each.state for each in self.judgements), key=get_args(State).index)

    @property
    def deciding(self) -> tuple[Judgement, ...]:
        """The criteria that are in that worst state."""
        return tuple(each for each in self.judgements if each.state == self.state)

    @property
    def is_unanimous(self) -> bool:
        """Whether every criterion is in the same state."""
        return len(self.deciding) == len(self.judgements)

    @property
    def named(self) -> tuple[Judgement, ...]:
        """The failed or inconclusive criteria that page one names."""
        return () if self.state == "met" else self.deciding[:MOST_NAMED]

    @property
    def unnamed(self) -> int:
        """The number of deciding criteria that page one has no room for."""
        return 0 if self.state == "met" else len(self.deciding[MOST_NAMED:])


@dataclass(frozen=True)
class CriteriaSection:
    """The verdict, and each model's judgements."""

    verdict: Verdict
    by_model: ByModel  # the one under validation, and the recommended one
    others: ByModel
    recommended: tuple[Judgement, ...]  # at the recommended rule, if no model is shown at it


def verdict(results: Results) -> Verdict | None:
    """Return the verdict on the model under validation, or None if there are no criteria."""
    judged = results.models[0]
    own = _judgements(results, judged)
    has_another_rule = any(each.model == judged.name for each in results.recommended_criteria)
    return Verdict(judged.name, own, judged if has_another_rule else None) if own else None


def verdict_on_advice(results: Results, rule: RuleResult) -> Verdict | None:
    """Return the verdict on the recommended rule, or None if it uses no model or there are no criteria."""
    if rule.model is None or not results.criteria:
        return None
    return Verdict(
        rule.model, results.recommended_criteria or _judgements(results, results.model(rule.model))
    )


def criteria(results: Results, models: Lineup) -> CriteriaSection | None:
    """Outline the criteria section, or return None if there are no criteria."""
    if (overall := verdict(results)) is None:
        return None
    others = [model for model in results.models if model not in models.main_models]
    return CriteriaSection(
        verdict=overall,
        by_model=tuple((model, _judgements(results, model)) for model in models.main_models),
        others=tuple((model, _judgements(results, model)) for model in others),
        recommended=results.recommended_criteria,
    )


def _judgements(results: Results, model: ModelResult) -> tuple[Judgement, ...]:
    return tuple(each for each in results.criteria if each.model == model.name)
