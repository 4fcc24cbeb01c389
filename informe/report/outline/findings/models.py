"""Findings on the models: scores that seem misread, what has got worse, and where they fail."""

from collections.abc import Iterator

from informe.report.outline.audit import audit
from informe.report.outline.findings.finding import Finding, Gravity
from informe.report.outline.grades import underestimated
from informe.report.outline.groups import gaps, is_compared
from informe.report.outline.lineup import lineup, names
from informe.report.outline.partitions import falls
from informe.report.outline.performance import calibration
from informe.results import Results
from informe.results.groups import Slice
from informe.wording.templating import vocabulary_for

MOST_FURTHER_ALARMS = 2  # the first alarm counts them all, and the audit's section lists them


def misread_scores(results: Results) -> Iterator[Finding]:
    """Yield the models whose scores seem to be a confidence, or upside down. The recommended one leads."""
    lead = lineup(results).lead.name
    for code in ("looks_like_confidence", "below_chance"):
        if misread := sorted(_models_with_notice(results, code), key=lambda name: name != lead):
            yield Finding(
                code, Gravity.INVALIDATING, {"model": results.model(misread[0]), "also": misread[1:]}
            )


def alarms(results: Results) -> Iterator[Finding]:
    """Yield an audit's gravest changes for the worse, or that its cases were already judged."""
    changes = audit(results)
    if changes is None or not changes.is_alarm:
        return
    if changes.same_cases_as:
        yield Finding("same_data", Gravity.INVALIDATING, {"audit": changes})
        return
    yield Finding("alarm", Gravity.FAILURE, {"audit": changes})
    # The inputs that have moved share a finding of their own.
    further = [each for each in changes.listed if each.is_alarm and each.figure != "feature_psi"]
    for movement in further[:MOST_FURTHER_ALARMS]:
        yield Finding("further_alarm", Gravity.CAVEAT, {"movement": movement})


def falls_between_partitions(results: Results) -> Iterator[Finding]:
    """Yield the worst fall, from another partition to the judged one, of a model at stake."""
    at_stake = _at_stake(results)
    if fallen := [fall for fall in falls(results) if fall.model in at_stake]:
        yield Finding("fall", Gravity.FAILURE, {"fall": fallen[0]})


def probabilities(results: Results) -> Iterator[Finding]:
    """Yield the probabilities that do not come true, overall or in some grades, groups or periods."""
    at_stake = _at_stake(results)
    if off := [name for name in _models_with_notice(results, "miscalibrated") if name in at_stake]:
        yield Finding("miscalibrated", Gravity.CAVEAT, {"models": [results.model(name) for name in off]})
    grades, section = underestimated(results), calibration(results, lineup(results))
    for fault in section.local_faults if section else ():
        is_told = grades and fault.model == results.models[0].name  # its grades have a finding of their own
        failing = {kind: parts for kind, parts in fault.failing.items() if not (is_told and kind == "grades")}
        if failing and fault.model in at_stake:
            yield Finding("miscalibrated_in_part", Gravity.CAVEAT, {"model": fault.model, "failing": failing})
            break
    if grades:
        worst = max(grades, key=lambda grade: (grade.observed.value or 0) - grade.forecast)
        yield Finding("grades_underestimated", Gravity.WARNING, {"grades": grades, "worst": worst})


def poor_answers(results: Results) -> Iterator[Finding]:
    """Yield the models that answer what is no class, or do no better than a constant answer."""
    if results.data.lacks_outcomes:
        return
    if mistyped := _models_with_notice(results, "class_only_predicted"):
        yield Finding("class_only_predicted", Gravity.CAVEAT, {"models": mistyped})
    trapped = _models_with_notice(results, "accuracy_trap")
    if useless := [name for name in trapped if not results.model(name).is_informative]:
        # Their accuracy is the sample's, and page one speaks of the prevalence given.
        code = "uninformative" if results.settings.prevalence else "accuracy_trap"
        is_judged = results.models[0].name in useless
        yield Finding(code, Gravity.CAVEAT if is_judged else Gravity.NOTE, {"models": useless})


def unequal_errors(results: Results) -> Iterator[Finding]:
    """Yield the groups in which the recommended rule errs more, or that this could not be checked.

    A group with fewer errors is no finding, and a rule with no model treats everybody alike.
    """
    advice, lead = results.recommendation, lineup(results).lead
    if results.data.lacks_outcomes or (advice and advice.model is None):
        return
    groups = advice.groups if advice and advice.groups else lead.groups
    if results.settings.bands:  # «menos de 40» says nothing without its column
        groups = tuple(each.model_copy(update={"name": f"{each.column}: {each.name}"}) for each in groups)
    falls_on_people = vocabulary_for(results.settings).falls_on_people
    if worse := _worse_groups(groups):
        yield Finding("unequal_groups", Gravity.WARNING, {"model": lead, "worse": worse})
    elif not_compared := [group.name for group in groups if not is_compared(group)]:
        yield Finding("groups_too_small", Gravity.CAVEAT, {"groups": not_compared})
    elif falls_on_people and not groups:
        yield Finding("groups_not_compared", Gravity.CAVEAT)


def _worse_groups(groups: tuple[Slice, ...]) -> dict[str, list[tuple[Slice, float]]]:
    """Map each error rate to the groups where it is higher, the widest gap first, with the rest's rate."""
    worse: dict[str, list[tuple[Slice, float]]] = {}
    higher = [(gap.rate, group) for group in groups for gap in gaps(group) if gap.is_higher]
    for rate, group in sorted(higher, key=lambda pair: (pair[0], -(pair[1].gaps[pair[0]].value or 0))):
        rest = (group.indicators[rate].value or 0) - (group.gaps[rate].value or 0)
        worse.setdefault(rate, []).append((group, max(rest, 0.0)))
    return worse


def _at_stake(results: Results) -> tuple[str, ...]:
    """Name the models that the decision is about, but for those that have a graver fault: being inverted."""
    models = lineup(results).main_models if results.recommendation else results.models
    return () if results.data.lacks_outcomes else names(model for model in models if not model.inverse)


def _models_with_notice(results: Results, code: str) -> list[str]:
    return [notice.model or "" for notice in results.notices_with_code(code)]
