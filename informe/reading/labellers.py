"""Models of more than two classes."""

from collections.abc import Sequence

import numpy as np

from informe.arrays import Ints
from informe.cases import Labeller, MulticlassCases
from informe.errors import InputError, listed, quoted
from informe.limits import MOST_CLASSES
from informe.reading.labels import Labels, in_order
from informe.reading.models import ModelColumn
from informe.settings import Settings


def multiclass_cases(
    truth: Labels, models: Sequence[ModelColumn], counts: Ints | None, settings: Settings
) -> MulticlassCases:
    remedy = (
        f"Hay {len(truth.keys)} clases ({listed(truth.spellings.values(), most=5)}): elija con --positivo"
    )
    if two_only := settings.for_two_classes():
        raise InputError(f"{two_only[0]} es para dos clases. {remedy} la que se compara con las demás.")
    spellings: dict[str, str] = {}
    for model in models:
        if isinstance(model.values, np.ndarray):
            raise InputError(
                f"La columna {quoted(model.name)} tiene puntuaciones, que solo separan dos clases. "
                f"{remedy} la que indican las puntuaciones altas. Si son clases predichas, use --tipo "
                f"{model.name}=etiqueta."
            )
        spellings |= model.values.spellings
    spellings |= truth.spellings
    keys = [*truth.keys, *in_order(spellings.keys() - truth.spellings.keys())]
    if len(keys) > MOST_CLASSES:
        raise InputError(f"Entre las reales y las predichas hay más de {MOST_CLASSES} clases, el máximo.")
    labellers = tuple(_labeller(model, keys) for model in models)
    return MulticlassCases(tuple(spellings[key] for key in keys), truth.codes, labellers, counts)


def _labeller(model: ModelColumn, keys: Sequence[str]) -> Labeller:
    assert not isinstance(model.values, np.ndarray)
    if isinstance(model.values, Labels):
        return Labeller(model.name, model.values.positions_in(keys))
    places = np.array([keys.index(key) for key in model.values.columns])
    probabilities = np.zeros((len(model.values.values), len(keys)))
    probabilities[:, places] = model.values.values
    return Labeller(model.name, places[model.values.values.argmax(axis=1)], probabilities)
