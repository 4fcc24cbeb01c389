"""The verdict and the alarms that a report hands to the next, in case that one cannot measure them."""

from informe.results import Results
from informe.results.audit import Alarm
from informe.results.criteria import Judgement, MeasuredVerdict, worst_state
from informe.settings.criteria import ANSWERED


def alarms_to_keep(results: Results) -> tuple[Alarm, ...]:
    """Return a report's alarms, each with the place in the history of the report that raised it."""
    own = {"raised_in": len(results.history)}
    return tuple(each if each.is_standing else each.model_copy(update=own) for each in results.alarms)


def verdict_to_keep(results: Results) -> MeasuredVerdict | None:
    """Return the latest verdict on the criteria that need outcomes: this report's, unless one stands."""
    if results.data.lacks_outcomes or results.standing_verdict:
        return results.standing_verdict
    name = results.models[0].name
    judged = [each for each in results.criteria if each.model == name and _needs_outcomes(each, results)]
    if (verdict := worst_state(each.state for each in judged)) is None:
        return None
    deciding = tuple(each.rule for each in judged if each.state == verdict)
    return MeasuredVerdict(report=len(results.history), model=name, verdict=verdict, deciding=deciding)


def _needs_outcomes(judged: Judgement, results: Results) -> bool:
    """Tell whether a report with no outcomes would be unable to judge this criterion again."""
    if judged.figure in ANSWERED:
        return results.settings.prevalence is not None or results.models[0].scored.reviewed is not None
    return judged.figure not in ("psi", "alarms")
