"""What findings on an engine's rounded scores can be trusted for, and what they need counted exactly."""

from informe.errors import InputError
from informe.messages import quoted
from informe.results import Findings
from informe.results.data import Data
from informe.results.models import ModelResult

TOLERABLE_AUC_ERROR = 0.01


def refuse_harmful_rounding(findings: Findings, data: Data) -> None:
    for each in data.rounded:
        if (each.auc_error or 0) > TOLERABLE_AUC_ERROR:
            raise InputError(
                f"Las puntuaciones de {quoted(each.model)} están tan juntas que, redondeadas para contarlas "
                "fuera de memoria, dejan de distinguirse. Cámbielas de escala: "
                "reste su media o tome logaritmos."
            )
    rounded = {each.model for each in data.rounded if each.digits}
    for model in findings.models:
        if model.inverse and model.name in rounded:
            remedy = "Quite" if model.lower_is_positive else "Añada"
            raise InputError(
                f"{quoted(model.name)} lo hace peor que el azar, y con sus puntuaciones redondeadas "
                f"no se puede medir su inverso. {remedy} --menor-es-positivo, o revise --positivo."
            )


def reported_thresholds(findings: Findings) -> dict[str, list[float]]:
    """For each model, those at which it must be compared exactly with the others."""
    return {model.name: _thresholds(model) for model in findings.models}


def _thresholds(model: ModelResult) -> list[float]:
    thresholds = [model.threshold]
    if model.optimum:
        thresholds.append(model.optimum.threshold)
    if model.inverse and model.inverse.optimum:
        thresholds.append(model.inverse.optimum.threshold)
    known = [threshold for threshold in thresholds if threshold is not None]
    return known or [1.0]  # the score of a label model that says positive
