"""The alarms of a report: those that its data raise, and the earlier ones that it could not measure again.

They are a pure function of the other results, so a report that did not store them gets them as it is opened.
"""

from informe.metrics.bounds import TOO_FEW_CASES
from informe.results import Results
from informe.results.audit import Alarm
from informe.results.baselines import followed_figures
from informe.results.changes import Movement, movements, significant_among

_OF_THE_DATA = ("prevalence", "volume", "feature_psi")  # these figures belong to no model


def alarms_of(results: Results) -> tuple[Alarm, ...]:
    """Return the alarms raised now, the gravest first, and then those that still stand."""
    tested = movements(results)
    raised = (_alarm(each) for each in significant_among(tested) if each.is_alarm)
    earlier = results.previous.alarms if results.previous else ()
    retested = {_alarm(each).key for each in tested}
    return (*raised, *(each for each in earlier if each.key not in retested and _stands(each, results)))


def _alarm(change: Movement) -> Alarm:
    return Alarm(
        figure=change.figure,
        model=None if change.figure in _OF_THE_DATA else change.model,
        column=change.column,
        group=change.group,
        before=change.before,
        now=change.now,
        direction=change.direction,
    )


def _stands(alarm: Alarm, results: Results) -> bool:
    """Tell whether an earlier alarm that was not tested again stands, because these data cannot measure it.

    It lapses if its model or its input is gone, or if enough data no longer have its figure or its group.
    """
    models = [model for model in results.models if alarm.model in (None, model.name)]
    if not models:
        return False
    if alarm.figure == "feature_psi":
        return any(each.name == alarm.column for each in results.features)
    if "same_data" in results.doubts:
        return True
    measured = {each.key for each in followed_figures(models[0], results)}
    if alarm.figure == "volume" or (alarm.figure, alarm.column, alarm.group) in measured:
        return False
    return results.data.smallest_class < TOO_FEW_CASES
