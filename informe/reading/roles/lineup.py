"""The models that the settings name or, if they name none, that the data suggest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from informe.arrays import Ints
from informe.errors import InputError
from informe.maxima import MOST_MODELS
from informe.messages import listed, quoted, suggestion
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import Says, says
from informe.reading.roles.guesses import Outcomes, candidates, guess_models, label_behind, which_models
from informe.reading.roles.models import (
    SLOT,
    Family,
    ModelColumn,
    family_model,
    predicted_labels,
    ranked_model,
    read_model,
    with_confidence,
)
from informe.reading.roles.orders import given_orders, keys_of, ordered_without_a_role, refuse_idle_orders
from informe.reading.roles.sampling import identifiers, looks_repeated, repeated_across
from informe.reading.table import loose, meant_by
from informe.reading.values.labels import Labels
from informe.settings.validation import Settings
from informe.settings.values import DeclaredKind


def chosen_models(
    dataset: Dataset, settings: Settings, outcomes: Outcomes, taken: Collection[str]
) -> list[ModelColumn]:
    """The first is the one under validation. `taken` are the columns that have some other role."""
    truth, positive = outcomes.labels, outcomes.positive
    kinds = {dataset.name(name): kind for name, kind in settings.kinds.items()}
    ordered = ordered_without_a_role(dataset, settings, outcomes.name)
    patterns = {*settings.probabilities, *(name for name in settings.models if SLOT in name)}
    named = [name if name in patterns else dataset.name(name) for name in settings.models]
    names = list(dict.fromkeys([*named, *settings.probabilities]))
    _refuse_too_many(len(names))
    if outcomes.name in names:
        raise InputError(
            f"La columna {quoted(outcomes.name)} no puede ser a la vez un modelo y la clase real. "
            "Quítela de --modelo, o indique otra con --real."
        )
    models = [
        family_model(dataset, name, truth, truth.keys if positive is None else [positive])
        if name in patterns
        else _one_column(dataset, name, kinds.get(name), settings, outcomes)
        for name in names
    ]
    if not names and settings.criteria:
        cause = "Con --criterio hay que decir qué modelo se valida: el primero que se indique."
        raise which_models(candidates(dataset, outcomes, taken), outcomes, cause)
    if not names:
        spoken_of = dict.fromkeys([*kinds, *ordered])
        declared = [_one_column(dataset, name, kinds.get(name), settings, outcomes) for name in spoken_of]
        found = candidates(dataset, outcomes, {*taken, *kinds})
        others = [name for name in dataset.header if name and name not in taken]
        if not (found.models or declared) and len(others) == 1:
            read_model(dataset, others[0], truth)  # its own fault is the better message
        models = declared or guess_models(found, outcomes, dataset.title)
        _refuse_too_many(len(models))
    if unused := kinds.keys() - {model.name for model in models}:
        raise InputError(
            f"En --tipo, {quoted(min(unused))} no es ninguno de los modelos. Añádalo con --modelo."
        )
    refuse_idle_orders(ordered, [model.name for model in models])
    if settings.weight and any(dataset.name(settings.weight) in model.columns for model in models):
        raise InputError(f"La columna {quoted(settings.weight)} no puede ser a la vez un modelo y el --peso.")
    if settings.confidence is None:
        return models
    if len(models) > 1:
        raise InputError("--columna-confianza acompaña a un solo --modelo: la columna de la clase predicha.")
    return [with_confidence(dataset, models[0], dataset.name(settings.confidence), truth, positive or "")]


def _one_column(
    dataset: Dataset, name: str, kind: DeclaredKind | None, settings: Settings, outcomes: Outcomes
) -> ModelColumn:
    order = given_orders(dataset, settings)
    if name not in order:
        return read_model(dataset, name, outcomes.labels, kind)
    if outcomes.positive is None:
        if keys_of(order[name]) == keys_of(order.get(outcomes.name, ())):
            return read_model(dataset, name, outcomes.labels, kind)  # it predicts the ordered classes
        raise InputError(
            f"Con --orden, {quoted(name)} es una puntuación, que solo separa dos clases: elija una con "
            f"--positivo. Si lo que tiene orden son las clases, déselo a {quoted(outcomes.name)}."
        )
    if kind not in (None, "score"):
        raise InputError(f"Con --orden, {quoted(name)} es una puntuación. Quite su --tipo o su --orden.")
    return ranked_model(dataset, name, order)


def names_by_model(typed: Mapping[str, str], models: Sequence[str]) -> dict[str, str]:
    """What --nombre calls the models, keyed by their exact names."""
    names: dict[str, str] = {}
    for key, name in typed.items():
        found = meant_by(key, models)
        if len(found) != 1:
            raise InputError(
                f"En --nombre, {quoted(key)} no es ninguno de los modelos.{suggestion(key, models)} "
                f"Puede dar nombre a {listed(models, 'o')}."
            )
        if names.setdefault(found[0], name) != name:
            raise InputError(f"En --nombre, hay dos nombres para {quoted(found[0])}. Deje solo uno.")
    for name in names.values():
        namesakes = [model for model in models if loose(names.get(model, model)) == loose(name)]
        if len(namesakes) > 1:
            raise InputError(
                f"Con --nombre, {listed(namesakes)} se llamarían igual: {quoted(name)}. "
                "Dé a cada modelo un nombre distinto."
            )
    return names


def _refuse_too_many(models: int) -> None:
    if models > MOST_MODELS:
        raise InputError(
            f"Hay {models} modelos, y un informe admite {MOST_MODELS}. Elija algunos con --modelo."
        )


# MERGED: What is odd about a column, though not enough to refuse it.


@dataclass(frozen=True)
class Oddity:
    """Something about a column that the reader must be told, under a notice's code."""

    code: str
    model: str | None  # None if it is about the data
    names: tuple[str, ...]  # the labels or the columns concerned


def oddities(
    dataset: Dataset, models: Sequence[ModelColumn], truth: Labels, truth_name: str
) -> Iterator[Oddity]:
    """The models and the truth may hold only some of the dataset's rows."""
    for model in models:
        values = model.values
        if isinstance(values, Labels):
            if foreign := tuple(text for key, text in values.spellings.items() if key not in truth.spellings):
                yield Oddity("class_only_predicted", model.name, foreign)
        elif isinstance(values, Family):
            if truth.spellings.keys() <= values.columns.keys() and not values.adds_up:
                yield Oddity("probabilities_do_not_sum", model.name, model.columns)
        elif label := _label_beside(dataset, model, truth, truth_name):
            yield Oddity("looks_like_confidence", model.name, (label,))


def repeated_identifiers(dataset: Dataset, unused: Sequence[str], subjects: Ints | None) -> Iterator[Oddity]:
    """Of the columns with no role, those that suggest that a case comes more than once."""
    names = [name for name in unused if looks_repeated(dataset, name)]
    if subjects is not None:
        names = [name for name in names if repeated_across(identifiers(dataset.tables, name), subjects)]
    if names:
        yield Oddity("looks_repeated", None, tuple(names))


def _label_beside(dataset: Dataset, model: ModelColumn, truth: Labels, truth_name: str) -> str | None:
    """If the model looks like the confidence in a predicted label, the column of that label."""
    if model.kind != "probability" or len(model.columns) > 1 or not isinstance(model.values, np.ndarray):
        return None
    names = [name for name in dataset.header if name not in (truth_name, model.name) and dataset.has(name)]
    labels = {
        name: said
        for name in names
        if not says(name, Says.HIT) and (said := predicted_labels(dataset, name, truth))
    }
    whole = dataset.labels(truth_name)
    if not labels or whole is None:
        return None
    every_row = Labels(truth.spellings, whole.in_terms_of(truth).positions_in(truth.keys))
    return label_behind(dataset.numbers(model.name), labels, Outcomes(truth_name, every_row, None))
