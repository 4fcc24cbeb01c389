"""Which columns are models, when the user names none."""

import re
import shlex
from collections.abc import Collection

import numpy as np

from informe.errors import InputError, listed
from informe.reading.dataset import Dataset
from informe.reading.labels import Labels
from informe.reading.models import ModelColumn, read_model
from informe.typed import folded

_SAYS_PREDICTION = re.compile(r"pred|pronost|model|clasif|classif|estimad|y_?hat|scored")


def guess_models(dataset: Dataset, truth: Labels, taken: Collection[str]) -> list[ModelColumn]:
    candidates = [
        column
        for name in dataset.header
        if name and name not in taken and (column := _readable(dataset, name, truth))
    ]
    chosen = candidates if len(candidates) == 1 else [c for c in candidates if _is_plainly_a_model(c)]
    if chosen:
        return chosen
    if not candidates:
        raise InputError(
            f"En {dataset.title} no hay ninguna columna que parezca un modelo. Indique con --modelo la "
            "que tiene las puntuaciones o las clases predichas."
        )
    names = [column.name for column in candidates]
    raise InputError(
        f"No se sabe qué columnas de {dataset.title} son modelos: podrían serlo {listed(names)}. "
        f"Añada a la orden las que lo sean: {' '.join(f'--modelo {shlex.quote(n)}' for n in names[:12])}"
    )


def _readable(dataset: Dataset, name: str, truth: Labels) -> ModelColumn | None:
    try:
        return read_model(dataset, name, truth)
    except InputError:
        return None


def _is_plainly_a_model(column: ModelColumn) -> bool:
    if isinstance(column.values, Labels):
        return bool(_SAYS_PREDICTION.search(folded(column.name)))
    return column.kind == "probability" and bool(np.any((column.values > 0) & (column.values < 1)))
