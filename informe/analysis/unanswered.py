"""The cases that a model leaves without an answer, and how it does on the others."""

from informe.cases import BinaryCases, Cases, Column
from informe.metrics.crosstab import share_of
from informe.results.models import Unanswered


def unanswered_of(cases: Cases, k: int) -> Unanswered:
    """Count the cases that the kth model does not answer. For blank labels, add the figures of the rest."""
    model, is_binary = cases.models[k], isinstance(cases, BinaryCases)
    counted = Unanswered(n=model.unanswered.n, positives=model.unanswered.positives if is_binary else None)
    if model.blank is None:
        return counted
    answered, sampling = ~model.blank, cases.sampling
    masses = sampling.take(model.blank).totals(cases.classes[model.blank], cases.class_count).tolist()
    names: tuple[str, ...]
    answers: Column
    if isinstance(cases, BinaryCases):
        names, answers = ("negative", "positive"), cases.models[k].scores
    else:
        names, answers = cases.labels, cases.models[k].predicted
    details = {
        "blank_by_class": {name: mass for name, mass in zip(names, masses, strict=True) if mass},
        "share_answered": share_of(sampling, answered).estimate,
        "accuracy_if_answered": share_of(
            sampling.take(answered), (answers == cases.classes)[answered]
        ).estimate,
    }
    return counted.model_copy(update=details)
