"""Checks on findings from an engine's rounded scores, and the thresholds that need exact counts."""

from informe.errors import Choice, InputError
from informe.messages import Message
from informe.results import Findings
from informe.results.data import Data
from informe.results.models import ModelResult

TOLERABLE_AUC_ERROR = 0.01


def refuse_harmful_rounding(findings: Findings, data: Data) -> None:
    """Refuse if rounding may have moved an AUC too far, or if a rounded model is worse than chance."""
    for each in data.rounded:
        if (each.auc_error or 0) > TOLERABLE_AUC_ERROR:
            raise InputError("scores_too_close_to_round", model=each.model)
    rounded = {each.model for each in data.rounded if each.digits}
    for model in findings.models:
        if model.inverse and model.name in rounded:
            turned = [each.name for each in findings.models if each.lower_is_positive or each is model]
            condition = Message("low_rounded_score_is_positive", model=model.name)
            choices = [] if model.lower_is_positive else [Choice({"lower_is_positive": turned}, condition)]
            raise InputError(
                "rounded_scores_inverted", choices, model=model.name, is_turned=model.lower_is_positive
            )


def reported_thresholds(findings: Findings) -> dict[str, list[float]]:
    """Return, for each model, the thresholds at which it must be compared exactly with the others."""
    return {model.name: _thresholds(model) for model in findings.models}


def _thresholds(model: ModelResult) -> list[float]:
    thresholds = [model.threshold]
    if model.optimum:
        thresholds.append(model.optimum.threshold)
    if model.inverse and model.inverse.optimum:
        thresholds.append(model.inverse.optimum.threshold)
    known = [threshold for threshold in thresholds if threshold is not None]
    return known or [1.0]  # the score of a label model that says positive
