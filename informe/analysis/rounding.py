"""What an engine's rounding does to a report."""

from informe.errors import InputError, quoted
from informe.reading.assembly import Reading
from informe.results import Findings

TOLERABLE = 0.01  # error of an AUC


def named_thresholds(findings: Findings, reading: Reading) -> dict[str, list[float]]:
    """Those at which the models must be compared exactly. Refuses what rounded scores cannot give."""
    for each in reading.data.rounded:
        if (each.auc_error or 0) > TOLERABLE:
            raise InputError(
                f"Las puntuaciones de {quoted(each.model)} están tan juntas que, redondeadas para contarlas "
                "fuera de memoria, dejan de distinguirse. Cámbielas de escala: "
                "reste su media o tome logaritmos."
            )
    rounded = {each.model for each in reading.data.rounded if each.digits}
    for model in findings.models:
        if model.inverse and model.name in rounded:
            raise InputError(
                f"{quoted(model.name)} lo hace peor que el azar, y con sus puntuaciones redondeadas "
                "no se puede medir su inverso. "
                f"{'Quite' if model.lower_is_positive else 'Añada'} --menor-es-positivo, o "
                "revise --positivo."
            )
    return {
        model.name: [
            threshold
            for rule in (model, model.optimum, model.inverse and model.inverse.optimum)
            if rule and (threshold := rule.threshold) is not None
        ]
        or [1.0]  # a label model's
        for model in findings.models
    }
