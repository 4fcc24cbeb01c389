"""Columns with a unit, which the first release read as probabilities if they stayed between 0 and 1.

Read as measurements they may change nearly every figure, and to excuse them all would excuse a forgery too.
So such a report is computed again as it was read then, and the reading itself is named as the correction.
"""

from dataclasses import dataclass
from typing import Any

from informe.reading.roles.models import SLOT
from informe.reading.table import meant_by
from informe.results import Results
from informe.results.identity import Document
from informe.results.models import ModelResult
from informe.signoff.recomputation import Difference


@dataclass(frozen=True)
class AsRead:
    """A stored report, without the units of the models that it took for probabilities."""

    results: Results
    document: Document
    corrected: list[Difference]


def as_read_then(results: Results, document: Document) -> AsRead:
    misread = [model for model in results.models if model.unit and model.kind == "probability"]
    if results.schema_version > 1 or not misread:
        return AsRead(results, document, [])
    units = {model.name: model.unit for model in results.models if model.unit and model.kind == "score"}
    settings = results.settings.model_copy(update={"unit": units})
    return AsRead(
        results.model_copy(update={"settings": settings}),
        _without_units(document, {model.name for model in misread}),
        [_correction(model, results) for model in misread],
    )


def _correction(model: ModelResult, results: Results) -> Difference:
    settings = results.settings
    is_declared = SLOT in model.name or settings.confidence or meant_by(model.name, list(settings.kinds))
    if is_declared:
        return Difference(f"models[{model.name}].unit", "models[].unit", model.unit, None)
    return Difference(f"models[{model.name}].kind", "models[].kind", model.kind, "score")


def _without_units(value: Any, models: set[str]) -> Any:
    """A model and each of its rules carry its unit."""
    if isinstance(value, list):
        return [_without_units(item, models) for item in value]
    if not isinstance(value, dict):
        return value
    found = {key: _without_units(item, models) for key, item in value.items()}
    if "unit" in found and str(found.get("model", found.get("name"))) in models:
        found["unit"] = None
    return found
