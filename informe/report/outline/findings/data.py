"""Findings on the data: reasons to doubt them, the cases left unanswered, and what they do not cover."""

from collections.abc import Iterator

from informe.metrics.bounds import DROPPED_WORTH_SAYING
from informe.options import Trait, keywords_with
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results
from informe.results.data import Data
from informe.results.models import ModelResult


def doubts(results: Results) -> Iterator[Finding]:
    """Yield the reasons why the figures may be too good, or less sure than they look."""
    if results.settings.sample == "training":
        yield Finding("training_data", Gravity.INVALIDATING)
    if "immature_outcomes" in results.doubts:
        yield Finding("immature_outcomes", Gravity.INVALIDATING)
    if perfect := results.notices_with_code("perfect_separation"):
        yield Finding("perfect_separation", Gravity.WARNING, {"models": [each.model for each in perfect]})
    if results.notices_with_code("shared_subjects"):
        yield Finding("shared_subjects", Gravity.WARNING)
    if results.data.repeated_ids:
        yield Finding("duplicate_ids", _gravity(results, "duplicate_ids"))
    if results.notices_with_code("looks_repeated"):
        yield Finding("looks_repeated", Gravity.WARNING)
    if results.notices_with_code("few_cases"):
        yield _few_cases(results)
    if results.notices_with_code("costs_concentrated"):
        yield Finding("costs_concentrated", Gravity.WARNING)


def gaps(results: Results) -> Iterator[Finding]:
    """Yield the findings on the cases that models did not answer, and on any other rows that were dropped."""
    silent = [model for model in results.models if model.unanswered.n]
    grave = [model for model in silent if _gaps_matter(model, results)]
    unscored = [model for model in grave if model.kind != "label"]
    if results.data.share_dropped > DROPPED_WORTH_SAYING:
        yield Finding("rows_dropped", _gravity(results, "rows_dropped"), {"models": unscored})
    elif unscored:
        yield Finding("unscored", Gravity.WARNING, {"models": unscored})
    if blank := [model for model in silent if model.unanswered.blank_by_class]:
        gravity = Gravity.CAVEAT if any(model in grave for model in blank) else Gravity.NOTE
        yield Finding("blank_answers", gravity, {"models": blank})


def scope(results: Results) -> Iterator[Finding]:
    """Yield what narrows the cases or the classes that the figures are about."""
    data = results.data
    if data.maturity and data.maturity.judged_until:
        yield Finding("outcomes_awaited", Gravity.CAVEAT)
    yield from _changes_in_reading(results)
    if results.settings.where:
        yield Finding("filtered", Gravity.CAVEAT)
    if data.is_binary and not data.is_of_two_classes:
        rest = [name for name in data.classes if name != data.positive]
        yield Finding("against_the_rest", Gravity.CAVEAT, {"rest": rest})
    if results.settings.partition:
        yield Finding("partition", Gravity.CAVEAT)


def _changes_in_reading(results: Results) -> Iterator[Finding]:
    """Yield what an audit dropped of the earlier report's settings, and the weights or subjects it added."""
    settings, before = results.settings, results.previous.read_with if results.previous else None
    if before is None:
        return
    design = [key for key in keywords_with(Trait.DESIGN) if key in keywords_with(Trait.INHERITED)]
    if dropped := settings.dropped:
        yield Finding("settings_dropped", Gravity.WARNING, {"keywords": dropped})
    if added := [key for key in design if getattr(settings, key) and not getattr(before, key)]:
        yield Finding("design_added", Gravity.WARNING, {"keywords": added})


def _few_cases(results: Results) -> Finding:
    """Grade the lack of cases. A rare class does not invalidate a saving that is clear without it."""
    facts, advice = {"scarce": _scarce_class(results.data)}, results.recommendation
    if "few_cases" not in results.doubts:
        return Finding("few_cases", Gravity.CAVEAT, facts)
    if advice and advice.evidence == "clear":
        return Finding("rare_class", Gravity.CAVEAT, facts)
    return Finding("too_few_cases", Gravity.INVALIDATING, facts)


def _gravity(results: Results, doubt: str) -> Gravity:
    """Grade a flaw of the data by whether it is large enough to withhold the report's conclusions."""
    return Gravity.INVALIDATING if doubt in results.doubts else Gravity.CAVEAT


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
