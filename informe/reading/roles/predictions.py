"""Models of more than two classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from informe.cases import Classifier, MulticlassCases, Scorer
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.messages import listed, quoted, suggestion
from informe.metrics.thresholds import Direction
from informe.reading.roles.costs import matrix_for
from informe.reading.roles.models import Family, ModelColumn
from informe.reading.roles.orders import refuse_unlisted
from informe.reading.table import meant_by
from informe.reading.values.labels import Labels, in_order, key_of
from informe.results.audit import Earlier
from informe.settings.notation import readings
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL
from informe.shell import command_line

# MERGED: Models of two classes: which way each one's scores point, and the threshold in use.

Value = TypeVar("Value")


def scorers(
    models: Sequence[ModelColumn], truth: Labels, positive: str, settings: Settings
) -> tuple[Scorer, ...]:
    scored = [model for model in models if model.kind != "label"]
    lower = {_scored_model(name, scored, "--menor-es-positivo") for name in settings.lower_is_positive}
    thresholds = _by_model(scored, settings.threshold, "--umbral")
    units = _by_model(scored, settings.unit, "--unidad")
    found = []
    for model in models:
        if isinstance(model.values, Labels):
            _refuse_misspelt_positive(model.name, model.values, truth, positive, settings)
            found.append(Scorer(model.name, "label", model.values.among({positive}).astype(np.float64)))
            continue
        direction = Direction(model.name in lower)
        scores = model.values
        if isinstance(scores, Family):
            scores = scores.values[:, list(scores.columns).index(positive)]
        # A unit beats a guess, but not the user's word that these are probabilities, which have none.
        kind = "score" if model.name in units and model.is_kind_guessed else model.kind
        threshold = _threshold(model, thresholds[model.name]) if model.name in thresholds else None
        if model.levels and model.name in units:
            raise InputError(f"Sobra la --unidad de {quoted(model.name)}, que da etiquetas ordenadas.")
        if kind == "probability" and threshold is not None:
            _check_probability_threshold(model.name, threshold)
        found.append(
            Scorer(
                model.name,
                kind,
                direction.turned(scores),
                lower_is_positive=direction.lower_is_positive,
                threshold=None if threshold is None else direction.turned(threshold),
                unit=units.get(model.name) if kind == "score" else None,
                levels=model.levels,
                answers=None if direction.lower_is_positive else model.answers,
            )
        )
    return tuple(found)


def _threshold(model: ModelColumn, typed: float | str) -> float:
    """For ordered labels it is always one of them, even where they are numbers, and never a rank."""
    if not model.levels:
        if isinstance(typed, str):
            raise InputError(f"En --umbral, {quoted(typed)} no es un número. Escríbalo como 5, 0,25 o 12,5%.")
        return typed
    for rank, level in enumerate(model.levels, start=1):
        if key_of(level) == key_of(typed) or typed in readings(level):
            return float(rank)
    raise InputError(
        f"El --umbral de {quoted(model.name)} debe ser una de sus etiquetas: {listed(model.levels, 'o')}."
    )


def with_labels_in_use(model: Scorer, settings: Settings, earlier: Earlier | None) -> Scorer:
    """A model's own labels are its rule, unless it has a threshold or there is something to choose one by.

    An audit keeps to the labels if the earlier report did: it had no threshold, given or picked.
    """
    if model.answers is None:
        return model
    before = earlier.model(model.name) if earlier else None
    was_in_use = before is not None and before.threshold is None and before.picked_on is None
    has_policy = settings.cost_fp is not None or bool(settings.limits())
    if model.threshold is None and model.inherited is None and (was_in_use or not has_policy):
        return model
    return replace(model, answers=None)


def _refuse_misspelt_positive(
    name: str, said: Labels, truth: Labels, positive: str, settings: Settings
) -> None:
    """`fraud` for `fraude` would give the report of a model that never flags."""
    foreign = [text for key, text in said.spellings.items() if key not in truth.spellings]
    if foreign and positive not in said.spellings and len(truth.keys) == 2 and not settings.kinds:
        raise InputError(
            f"La columna {quoted(name)} nunca dice {quoted(truth.spellings[positive])}, y sí "
            f"{listed(foreign)}, "
            f"que no es una clase real. Use las mismas etiquetas o, si es correcto, añada --tipo "
            f"{command_line(f'{name}=etiqueta')}."
        )


def _scored_model(typed: str, scored: Sequence[ModelColumn], flag: str) -> str:
    names = [model.name for model in scored]
    found = meant_by(typed, names)
    if len(found) != 1:
        choices = f"Los que dan puntuaciones son {listed(names)}." if names else "Todos dan clases."
        raise InputError(
            f"En {flag}, {quoted(typed)} no es un modelo con puntuaciones."
            f"{suggestion(typed, names)} {choices}"
        )
    return found[0]


def _by_model(scored: Sequence[ModelColumn], typed: Mapping[str, Value], flag: str) -> dict[str, Value]:
    """A value that names no model serves all the rest, if they share a scale."""
    found = {_scored_model(name, scored, flag): v for name, v in typed.items() if name != EVERY_MODEL}
    if EVERY_MODEL in typed:
        rest = [model for model in scored if model.name not in found]
        if not rest:
            raise InputError(f"Sobra {flag}: no queda ningún modelo con puntuaciones que lo necesite.")
        if len(rest) > 1 and any(model.kind != "probability" for model in rest):
            raise InputError(
                f"Un mismo valor de {flag} no sirve para {listed(model.name for model in rest)}, porque cada "
                f"puntuación tiene su escala. Dé uno por modelo, como {flag} COL=VALOR."
            )
        found |= dict.fromkeys((model.name for model in rest), typed[EVERY_MODEL])
    return found


def _check_probability_threshold(model: str, threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError(
            f"El --umbral de {quoted(model)} debe estar entre 0 y 1, como sus probabilidades. "
            "Si es un porcentaje, escríbalo con su signo: 50%."
        )


_WORDS_FOR_REVIEW = ("review", "revision", "revisar")


def multiclass_cases(
    truth: Labels,
    models: Sequence[ModelColumn],
    settings: Settings,
    scale: Sequence[str] = (),
    first: Sequence[str] = (),
) -> MulticlassCases:
    """`scale` is the classes' order, if they have one. Otherwise the labels begin with `first`."""
    remedy = (
        f"Hay {len(truth.keys)} clases ({listed(truth.spellings.values(), most=5)}): elija con --positivo"
    )
    if two_only := settings.for_two_classes():
        costs = ", o dé los costes con --matriz-costes" if two_only[0].startswith("--coste") else ""
        raise InputError(
            f"{two_only[0]} es para dos clases. {remedy} la que se compara con las demás{costs}."
        )
    spellings: dict[str, str] = {}
    for model in models:
        if isinstance(model.values, np.ndarray):
            raise InputError(
                f"La columna {quoted(model.name)} tiene puntuaciones, que solo separan dos clases. "
                f"{remedy} la que indican las puntuaciones altas. Si son clases predichas, use --tipo "
                f"{model.name}=etiqueta."
            )
        if scale:
            refuse_unlisted(model.values.spellings, model.name, scale)
        spellings |= model.values.spellings
    leading = {key_of(label): label for label in scale or first}
    spellings = leading | spellings | truth.spellings
    keys = list(dict.fromkeys([*leading, *truth.keys, *in_order(spellings)]))
    if len(keys) > MOST_CLASSES:
        raise InputError(f"Entre las reales y las predichas hay más de {MOST_CLASSES} clases, el máximo.")
    labels = [spellings[key] for key in keys]
    classifiers = [_classifier(model, keys) for model in models]
    if settings.cost_review is not None:
        _refuse_class_named_review(labels)
    prices = None
    if isinstance(settings.cost_matrix, dict):
        weighs_all = any(model.probabilities is not None for model in classifiers)
        real = labels if weighs_all else list(truth.spellings.values())
        prices = matrix_for(settings.cost_matrix, labels, real)
    classes = truth.positions_in(keys)
    return MulticlassCases(
        tuple(labels), classes, tuple(classifiers), cost_matrix=prices, is_ordered=bool(scale)
    )


def refuse_review_without_probabilities(models: Sequence[ModelColumn]) -> None:
    if all(isinstance(model.values, Labels) for model in models):
        raise InputError(
            "Con más de dos clases, --coste-revision necesita la probabilidad de cada una para saber qué "
            "casos son dudosos. Indique un modelo que las dé con --probabilidades, o quite esa opción."
        )


def _refuse_class_named_review(labels: Sequence[str]) -> None:
    if alike := [label for label in labels if key_of(label) in _WORDS_FOR_REVIEW]:
        raise InputError(
            f"Con --coste-revision, la clase {quoted(alike[0])} se confundiría con la decisión de enviar un "
            "caso a revisión. Dele otro nombre en los datos, o quite esa opción."
        )


def _classifier(model: ModelColumn, keys: Sequence[str]) -> Classifier:
    assert not isinstance(model.values, np.ndarray)
    if isinstance(model.values, Labels):
        return Classifier(model.name, model.values.positions_in(keys))
    places = np.array([keys.index(key) for key in model.values.columns])
    probabilities = np.zeros((len(model.values.values), len(keys)))
    probabilities[:, places] = model.values.values
    return Classifier(model.name, places[model.values.values.argmax(axis=1)], probabilities)
