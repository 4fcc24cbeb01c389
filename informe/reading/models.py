"""A model's column: whether it holds labels, probabilities or scores."""

from dataclasses import dataclass

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import Kind
from informe.errors import InputError, listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.labels import MAYBE_EMPTY, Labels
from informe.typed import readings


@dataclass(frozen=True, eq=False)
class ModelColumn:
    name: str
    kind: Kind
    values: Labels | Floats

    @property
    def missing(self) -> Flags:
        return self.values.codes < 0 if isinstance(self.values, Labels) else np.isnan(self.values)


def read_model(dataset: Dataset, name: str, truth: Labels) -> ModelColumn:
    if (said := predicted_labels(dataset, name, truth)) is not None:
        return ModelColumn(name, "label", said)
    _refuse_other_codes(dataset, name, truth)
    values = dataset.numbers(name)
    return ModelColumn(name, "score" if ((values < 0) | (values > 1)).any() else "probability", values)


def predicted_labels(dataset: Dataset, name: str, truth: Labels) -> Labels | None:
    """The column's labels, if it holds the truth's. Text may hold others too; numbers may not."""
    found = dataset.labels(name)
    if found is None:
        return None
    found = found.without(MAYBE_EMPTY - truth.spellings.keys())
    foreign = found.spellings.keys() - truth.spellings.keys()
    return found if len(foreign) < len(found.keys) and not any(map(readings, foreign)) else None


def _refuse_other_codes(dataset: Dataset, name: str, truth: Labels) -> None:
    found = dataset.labels(name)
    words = found.without(MAYBE_EMPTY).spellings if found else {}
    if words and not any(map(readings, words)):
        raise InputError(
            f"La columna {quoted(name)} de {dataset.title} contiene {listed(words.values(), most=5)}, "
            f"pero las clases reales son {listed(truth.spellings.values(), most=5)}. "
            "Escriba las predicciones con las mismas etiquetas que la clase real."
        )
