"""The models of a report: those that the settings name or, if they name none, that the data suggest."""

from collections.abc import Collection, Mapping, Sequence

from informe.errors import InputError
from informe.maxima import MOST_MODELS
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.guesses import (
    TruthColumn,
    ask_for_models,
    find_candidates,
    guess_models,
)
from informe.reading.roles.models import (
    SLOT,
    ModelColumn,
    read_family_model,
    read_model,
    with_confidence,
)
from informe.reading.roles.orders import given_orders, keys_of, ordered_without_a_role, read_ranked_model
from informe.reading.roles.strays import LabelReview
from informe.reading.table import matching_names, normalised_name
from informe.settings.validation import Settings
from informe.settings.values import DeclaredKind


def choose_models(
    dataset: Dataset, settings: Settings, outcomes: TruthColumn, taken: Collection[str]
) -> list[ModelColumn]:
    """Read the named models, or guess them among the columns not `taken`. The first is the one validated."""
    truth, positive = outcomes.labels, outcomes.positive
    kinds = {dataset.name(name): kind for name, kind in settings.kinds.items()}
    ordered = ordered_without_a_role(dataset, settings, outcomes.name)
    patterns = {*settings.probabilities, *(name for name in settings.models if SLOT in name)}
    named = [name if name in patterns else dataset.name(name) for name in settings.models]
    names = list(dict.fromkeys([*named, *settings.probabilities]))
    _refuse_too_many(len(names))
    if outcomes.name in names:
        raise InputError("model_is_the_truth", column=outcomes.name)
    models = [
        read_family_model(dataset, name, truth, truth.keys if positive is None else [positive])
        if name in patterns
        else _read_column(dataset, name, kinds.get(name), settings, outcomes)
        for name in names
    ]
    if not names and settings.criteria:
        raise ask_for_models(
            find_candidates(dataset, outcomes, taken), outcomes, Message("criteria_need_a_model")
        )
    if not names:
        mentioned = dict.fromkeys([*kinds, *ordered])
        declared = [_read_column(dataset, name, kinds.get(name), settings, outcomes) for name in mentioned]
        pool = find_candidates(dataset, outcomes, {*taken, *kinds})
        others = [name for name in dataset.header if name and name not in taken]
        if not (pool.models or declared) and len(others) == 1:
            read_model(dataset, others[0], truth)  # its own fault is the better message
        models = declared or guess_models(pool, outcomes, dataset.title)
        _refuse_too_many(len(models))
    if unused := kinds.keys() - {model.name for model in models}:
        raise InputError("kind_of_no_model", column=min(unused))
    if idle := [name for name in ordered if all(name != model.name for model in models)]:
        raise InputError("order_not_used", column=idle[0])
    if settings.weight and any(dataset.name(settings.weight) in model.columns for model in models):
        raise InputError("model_is_the_weight", column=settings.weight)
    if settings.confidence is None:
        return models
    if len(models) > 1:
        raise InputError("confidence_with_several_models")
    # The answers are reviewed now, because the model is about to become a column of probabilities.
    LabelReview(dataset, settings, outcomes, models).ask_about_answers()
    return [with_confidence(dataset, models[0], dataset.name(settings.confidence), truth, positive or "")]


def _read_column(
    dataset: Dataset, name: str, kind: DeclaredKind | None, settings: Settings, outcomes: TruthColumn
) -> ModelColumn:
    """Read one column as a model: as ranks if it was given an order, and otherwise by its kind."""
    order = given_orders(dataset, settings)
    if name not in order:
        return read_model(dataset, name, outcomes.labels, kind)
    if outcomes.positive is None:
        if keys_of(order[name]) == keys_of(order.get(outcomes.name, ())):
            return read_model(dataset, name, outcomes.labels, kind)  # it predicts the ordered classes
        raise InputError("ordered_model_with_many_classes", column=name, truth=outcomes.name)
    if kind not in (None, "score"):
        raise InputError("ordered_model_with_a_kind", column=name)
    return read_ranked_model(dataset, name, order)


def display_names(typed: Mapping[str, str], models: Sequence[str]) -> dict[str, str]:
    """Return the display names that the user gave, keyed by each model's exact name."""
    names: dict[str, str] = {}
    for key, name in typed.items():
        matches = matching_names(key, models)
        if len(matches) != 1:
            raise InputError("name_of_no_model", typed=key, models=list(models))
        if names.setdefault(matches[0], name) != name:
            raise InputError("two_names_for_a_model", model=matches[0])
    for name in names.values():
        namesakes = [
            model for model in models if normalised_name(names.get(model, model)) == normalised_name(name)
        ]
        if len(namesakes) > 1:
            raise InputError("models_share_a_name", models=namesakes, name=name)
    return names


def _refuse_too_many(models: int) -> None:
    if models > MOST_MODELS:
        raise InputError("too_many_models", count=models, most=MOST_MODELS)
