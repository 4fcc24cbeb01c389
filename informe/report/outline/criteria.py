"""Outline the acceptance criteria, and the verdict on the model under validation."""

from collections.abc import Sequence
from typing import get_args

from informe.records import Record
from informe.report.outline.lineup import Lineup
from informe.results import Results
from informe.results.criteria import Judgement, State
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult

MOST_NAMED = 3  # criteria, on page one


class Verdict(Record):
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
        """The deciding criteria that page one names."""
        return self.deciding[:MOST_NAMED]

    @property
    def unnamed(self) -> int:
        """The number of deciding criteria that page one has no room for."""
        return len(self.deciding[MOST_NAMED:])


class Warnings(Record):
    """How one model fares against the warning criteria, which play no part in the verdict."""

    model: str
    judgements: tuple[Judgement, ...]

    @property
    def raised(self) -> tuple[Judgement, ...]:
        """The warning criteria that are not met."""
        return tuple(each for each in self.judgements if each.state == "not_met")

    @property
    def unsettled(self) -> tuple[Judgement, ...]:
        """The warning criteria that are inconclusive."""
        return tuple(each for each in self.judgements if each.state == "inconclusive")

    @property
    def named(self) -> tuple[Judgement, ...]:
        """The warning criteria that page one names: those not met, and then the inconclusive ones."""
        return (*self.raised, *self.unsettled)[:MOST_NAMED]

    @property
    def unnamed(self) -> int:
        """The number of those that page one has no room for."""
        return len(self.raised) + len(self.unsettled) - len(self.named)


class ModelCriteria(Record):
    """One model's judgements, of both kinds."""

    model: ModelResult
    criteria: tuple[Judgement, ...]
    warnings: tuple[Judgement, ...]


class CriteriaSection(Record):
    """The verdict, the warnings, and each model's judgements."""

    verdict: Verdict | None
    warnings: Warnings | None
    by_model: tuple[ModelCriteria, ...]  # the one under validation, and the recommended one
    others: tuple[ModelCriteria, ...]
    recommended: tuple[Judgement, ...]  # at the recommended rule, if no model is shown at it
    has_groups: bool  # some criterion is demanded of every group, grade or partition


def verdict(results: Results) -> Verdict | None:
    """Return the verdict on the model under validation, or None if there are no criteria."""
    judged = results.models[0]
    own = _of_model(results.criteria, judged.name)
    has_another_rule = any(each.model == judged.name for each in results.recommended_criteria)
    return Verdict(judged.name, own, judged if has_another_rule else None) if own else None


def verdict_on_advice(results: Results, rule: RuleResult) -> Verdict | None:
    """Return the verdict on the recommended rule, or None if it uses no model or there are no criteria."""
    if rule.model is None or not results.criteria:
        return None
    return Verdict(rule.model, results.recommended_criteria or _of_model(results.criteria, rule.model))


def warnings(results: Results) -> Warnings | None:
    """Return the warnings on the model under validation, or None if there are no warning criteria."""
    name = results.models[0].name
    own = _of_model(results.warning_criteria, name)
    return Warnings(name, own) if own else None


def criteria(results: Results, models: Lineup) -> CriteriaSection | None:
    """Outline the criteria section, or return None if there are no criteria of either kind."""
    judged = (*results.criteria, *results.warning_criteria)
    if not judged:
        return None

    def own(model: ModelResult) -> ModelCriteria:
        return ModelCriteria(
            model, _of_model(results.criteria, model.name), _of_model(results.warning_criteria, model.name)
        )

    return CriteriaSection(
        verdict=verdict(results),
        warnings=warnings(results),
        by_model=tuple(map(own, models.main_models)),
        others=tuple(own(model) for model in results.models if model not in models.main_models),
        recommended=results.recommended_criteria,
        has_groups=any(each.groups for each in judged),
    )


def _of_model(judgements: Sequence[Judgement], name: str) -> tuple[Judgement, ...]:
    return tuple(each for each in judgements if each.model == name)
