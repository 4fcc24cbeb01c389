"""List what could go wrong, gravest first. Page one shows as many as fit, and always the required ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from informe.metrics.bounds import DROPPED_WORTH_SAYING
from informe.report.outline.grades import underestimated
from informe.report.outline.groups import RateGap, gaps, is_compared
from informe.report.outline.lineup import Lineup, names
from informe.report.outline.partitions import Fall, falls
from informe.report.outline.practice import has_criterion_on
from informe.results import Results
from informe.results.data import Data
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.results.recommendation import LimitResult
from informe.wording.templating import vocabulary_for


@dataclass(frozen=True)
class Caveat:
    """A warning for page one, with the facts that its wording needs."""

    code: str  # its macro in macros/caveats.html
    is_required: bool = False
    models: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    unequal: tuple[tuple[RateGap, tuple[str, ...]], ...] = ()  # each gap, and the groups that have it
    scarce_class: str | None = None  # with two classes, "positive" or "negative"
    fall: Fall | None = None
    limit: LimitResult | None = None
    unanswering: tuple[ModelResult, ...] = ()  # the models that left cases with no answer


def caveats(results: Results, models: Lineup) -> tuple[Caveat, ...]:
    """List the caveats that apply to these results, the gravest first."""
    if results.data.lacks_outcomes:
        return (*_about_the_scope(results), *_about_the_data(results))
    return (
        *_about_the_scope(results),
        *_about_the_data(results),
        *_about_groups(results, models),
        *_about_the_models(results, models),
        *_about_the_future(results),
    )


def _about_the_scope(results: Results) -> Iterator[Caveat]:
    if results.settings.where:
        yield Caveat("filtered", is_required=True)
    if results.data.is_binary and not results.data.is_of_two_classes:
        yield Caveat("against_the_rest", is_required=True)
    if results.settings.partition:
        yield Caveat("partition", is_required=True)
    if results.notices_with_code("shared_subjects"):
        yield Caveat("shared_subjects", is_required=True)


def _about_the_data(results: Results) -> Iterator[Caveat]:
    if results.settings.sample == "training":
        yield Caveat("training_data", is_required=True)
    yield from _about_gaps(results)
    if results.data.repeated_ids:
        yield Caveat("duplicate_ids", is_required=True)
    if results.notices_with_code("looks_repeated"):
        yield Caveat("looks_repeated", is_required=True)
    if results.notices_with_code("few_cases"):
        code = "too_few_cases" if "few_cases" in results.doubts else "few_cases"
        yield Caveat(code, is_required=True, scarce_class=_scarce_class(results.data))
    if results.notices_with_code("costs_concentrated"):
        yield Caveat("costs_concentrated", is_required=True)
    if perfect := _models_with_notice(results, "perfect_separation"):
        yield Caveat("perfect_separation", is_required=True, models=perfect)


def _about_gaps(results: Results) -> Iterator[Caveat]:
    """Yield the caveats on the cases that models did not answer, and on any other rows that were dropped."""
    silent = [model for model in results.models if model.unanswered.n]
    grave = [model for model in silent if _gaps_matter(model, results)]
    unscored = tuple(model for model in grave if model.kind != "label")
    if results.data.share_dropped > DROPPED_WORTH_SAYING:
        yield Caveat("rows_dropped", is_required=True, unanswering=unscored)
    elif unscored:
        yield Caveat("unscored", is_required=True, unanswering=unscored)
    if blank := tuple(model for model in silent if model.unanswered.blank_by_class):
        yield Caveat("blank_answers", is_required=any(model in grave for model in blank), unanswering=blank)


def _gaps_matter(model: ModelResult, results: Results) -> bool:
    """Tell whether the cases that a model did not answer undo a conclusion, or are many for some class."""
    judged, advice = (*results.criteria, *results.recommended_criteria), results.recommendation
    if any(each.basis == "unscored" and each.model == model.name for each in judged):
        return True
    cheapest = advice.challenger.rule if advice and advice.challenger else advice
    if advice and cheapest and advice.is_undone_by_gaps and cheapest.model == model.name:
        return True
    return _share_unanswered(model, results.data) > DROPPED_WORTH_SAYING


def _share_unanswered(model: ModelResult, data: Data) -> float:
    """Return the share of its cases that a model did not answer, in the class where it is largest."""
    n, positives = model.unanswered.n, model.unanswered.positives or 0
    parts = [(n, data.n)]  # the cases that it did not answer, and those that are judged
    if data.positives is not None:
        parts += [(positives, data.positives), (n - positives, data.n - data.positives)]
    elif model.kind != "label":  # the results count each class's dropped cases, but not by model
        parts += [
            (min(n, lost), size) for lost, size in zip(data.dropped_by_class, data.class_sizes, strict=False)
        ]
    # A blank label is among the judged cases, and a missing score is not.
    return max(part / (size if model.kind == "label" else size + part) for part, size in parts if size)


def _scarce_class(data: Data) -> str:
    """Name the class with the fewest effective cases."""
    classes = ("positive", "negative") if data.is_binary else data.classes
    return classes[data.effective_class_sizes.index(data.smallest_class)]


def _about_groups(results: Results, models: Lineup) -> Iterator[Caveat]:
    """Yield the caveat on the recommended rule's groups. A rule with no model treats everybody alike."""
    advice = results.recommendation
    if advice and advice.model is None:
        return
    groups = advice.groups if advice and advice.groups else models.lead.groups
    if results.settings.bands:  # «menos de 40» says nothing without its column
        groups = tuple(each.model_copy(update={"name": f"{each.column}: {each.name}"}) for each in groups)
    falls_on_people = vocabulary_for(results.settings).falls_on_people
    not_compared = tuple(group.name for group in groups if not is_compared(group))
    if unequal := _unequal_groups(groups):
        yield Caveat("unequal_groups", is_required=True, unequal=unequal)
    elif not_compared:
        yield Caveat("groups_too_small", is_required=falls_on_people, groups=not_compared)
    elif falls_on_people:
        yield Caveat("groups_alike" if groups else "groups_not_compared", is_required=True)


def _unequal_groups(groups: tuple[Slice, ...]) -> tuple[tuple[RateGap, tuple[str, ...]], ...]:
    """Pair each gap with the groups that have it.

    Gaps of fewer errors are reported only if no group has more, since all the other cases then have more.
    """
    by_gap: dict[RateGap, dict[str, None]] = {}
    for group in groups:
        for gap in gaps(group):
            by_gap.setdefault(gap, {})[group.name] = None
    reported = [gap for gap in by_gap if gap.is_higher] or list(by_gap)
    return tuple((gap, tuple(by_gap[gap])) for gap in sorted(reported, key=lambda gap: gap.rate))


def _about_the_models(results: Results, models: Lineup) -> Iterator[Caveat]:
    at_stake = names(
        m for m in (models.main_models if results.recommendation else results.models) if not m.inverse
    )
    if fallen := [fall for fall in falls(results) if fall.model in at_stake]:
        yield Caveat("fall", is_required=True, fall=fallen[0])
    if miscalibrated := tuple(
        name for name in _models_with_notice(results, "miscalibrated") if name in at_stake
    ):
        yield Caveat("miscalibrated", is_required=True, models=miscalibrated)
    if grades := underestimated(results):
        yield Caveat("grades_underestimated", is_required=True, groups=tuple(each.name for each in grades))
    if mistyped := _models_with_notice(results, "class_only_predicted"):
        yield Caveat("class_only_predicted", models=mistyped)
    trapped = _models_with_notice(results, "accuracy_trap")
    if useless := tuple(name for name in trapped if not results.model(name).is_informative):
        # Their accuracy is the sample's, and page one speaks of the prevalence given.
        yield Caveat("uninformative" if results.settings.prevalence else "accuracy_trap", models=useless)


def _about_the_future(results: Results) -> Iterator[Caveat]:
    advice = results.recommendation
    if any(rule and rule.reviews for rule in (advice, advice and advice.baseline, results.models[0].shown)):
        yield Caveat("reviewer", is_required=True)
    limits = results.limits
    if limits and not results.is_infeasible and limits.rule.model is not None:
        at_risk = [item for item in limits.items if item.is_at_risk]
        if at_risk:
            has_other_interval = has_criterion_on(results, "sensitivity", "fnr", "specificity", "fpr")
            yield Caveat("limit_in_doubt" if has_other_interval else "limit_at_risk", limit=at_risk[0])
    is_measurement = all(model.unit for model in results.models)  # which nobody trains
    if results.settings.sample is None and not is_measurement:
        yield Caveat("sample_unknown")
    yield Caveat("same_population")


def _models_with_notice(results: Results, code: str) -> tuple[str, ...]:
    return tuple(notice.model or "" for notice in results.notices_with_code(code))
