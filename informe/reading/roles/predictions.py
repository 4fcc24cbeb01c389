"""From the models' columns to the models that are judged.

With two classes each becomes a `Scorer`, with its direction, its unit and the threshold in use. With more,
each becomes a `Classifier` over one shared list of classes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from informe.arrays import Ints
from informe.cases import BLANK, OTHER_ANSWERS, Classifier, MulticlassCases, Scorer
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.metrics.thresholds import Direction
from informe.reading.roles.answers import classes_of_families, with_blank_as_answer, with_invented_pooled
from informe.reading.roles.costs import arrange_cost_matrix, matrix_of_one_cost
from informe.reading.roles.models import Family, ModelColumn
from informe.reading.roles.orders import refuse_unlisted
from informe.reading.roles.truth import positive_choice
from informe.reading.table import matching_names
from informe.reading.values.labels import Labels, label_key, natural_sorted
from informe.results.audit import Earlier
from informe.settings.decision_values import CostMatrix
from informe.settings.notation import possible_numbers
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL

Value = TypeVar("Value")
_STAND_INS = (OTHER_ANSWERS, BLANK)  # the last labels, in this order
_WORDS_FOR_REVIEW = ("review", "revision", "revisar")


def build_scorers(
    models: Sequence[ModelColumn], truth: Labels, positive: str, settings: Settings
) -> tuple[Scorer, ...]:
    """Build the models of two classes, with their scores turned so that higher means positive."""
    scored = [model for model in models if model.kind != "label"]
    lower = {_scored_model(name, scored, "lower_is_positive") for name in settings.lower_is_positive}
    thresholds = _by_model(scored, settings.threshold, "threshold")
    units = _by_model(scored, settings.unit, "unit")
    result = []
    for model in models:
        if isinstance(model.values, Labels):
            result.append(_label_scorer(model.name, model.values, truth, positive))
            continue
        direction = Direction(model.name in lower)
        scores = model.values
        if isinstance(scores, Family):
            scores = scores.values[:, list(scores.columns).index(positive)]
        # A unit beats a guess, but not the user's word that these are probabilities, which have none.
        kind = "score" if model.name in units and model.is_kind_guessed else model.kind
        threshold = _threshold(model, thresholds[model.name]) if model.name in thresholds else None
        if model.levels and model.name in units:
            raise InputError("unit_of_ordered_model", model=model.name)
        if kind == "probability" and threshold is not None and not 0 <= threshold <= 1:
            raise InputError("threshold_is_no_probability", model=model.name)
        result.append(
            Scorer(
                model.name,
                kind,
                direction.oriented(scores),
                lower_is_positive=direction.lower_is_positive,
                threshold=None if threshold is None else direction.oriented(threshold),
                unit=units.get(model.name) if kind == "score" else None,
                levels=model.levels,
                answers=None if direction.lower_is_positive else model.answers,
            )
        )
    return tuple(result)


def _label_scorer(name: str, labels: Labels, truth: Labels, positive: str) -> Scorer:
    """Build a label model of two classes. Where it is blank, it is given the wrong answer."""
    flagged, blank = labels.among({positive}), labels.codes < 0
    if not blank.any():
        return Scorer(name, "label", flagged.astype(np.float64))
    scores = np.where(blank, ~truth.among({positive}), flagged).astype(np.float64)
    return Scorer(name, "label", scores, blank=blank)


def _threshold(model: ModelColumn, typed: float | str) -> float:
    """Return the threshold in use as a number on the model's scale.

    For ordered labels, the user types one of them, even where they are numbers, and its rank is returned.
    """
    if not model.levels:
        if isinstance(typed, str):
            raise InputError("threshold_is_no_number", typed=typed)
        return typed
    for rank, level in enumerate(model.levels, start=1):
        if label_key(level) == label_key(typed) or typed in possible_numbers(level):
            return float(rank)
    raise InputError("threshold_is_no_level", model=model.name, levels=model.levels)


def with_labels_in_use(model: Scorer, settings: Settings, earlier: Earlier | None) -> Scorer:
    """Keep a model's own labels as its rule, unless it has a threshold, or costs or limits can choose one.

    An audit keeps the labels if the earlier report did, that is, if it had no threshold, given or picked.
    """
    if model.answers is None:
        return model
    before = earlier.model(model.name) if earlier else None
    was_in_use = before is not None and before.threshold is None and before.picked_on is None
    has_policy = settings.cost_fp is not None or bool(settings.limits())
    if model.threshold is None and model.inherited is None and (was_in_use or not has_policy):
        return model
    return replace(model, answers=None)


def _scored_model(typed: str, scored: Sequence[ModelColumn], keyword: str) -> str:
    """Return the exact name of the model with scores that an option refers to."""
    names = [model.name for model in scored]
    matches = matching_names(typed, names)
    if len(matches) != 1:
        raise InputError("not_a_scoring_model", keyword=keyword, typed=typed, models=names)
    return matches[0]


def _by_model(scored: Sequence[ModelColumn], typed: Mapping[str, Value], keyword: str) -> dict[str, Value]:
    """Return an option's value for each model. One that names no model serves the rest, if on one scale."""
    values = {_scored_model(name, scored, keyword): v for name, v in typed.items() if name != EVERY_MODEL}
    if EVERY_MODEL in typed:
        rest = [model for model in scored if model.name not in values]
        if not rest:
            raise InputError("no_scoring_model_left", keyword=keyword)
        if len(rest) > 1 and any(model.kind != "probability" for model in rest):
            raise InputError(
                "one_value_for_many_scales", keyword=keyword, models=[model.name for model in rest]
            )
        values |= dict.fromkeys((model.name for model in rest), typed[EVERY_MODEL])
    return values


def judged_answers(
    models: Sequence[ModelColumn], classes: Collection[str], settings: Settings, counts: Ints | None
) -> Sequence[ModelColumn]:
    """Pool the rarer invented answers of models of several classes, and make a blank an answer.

    `classes` are the keys of those that the data name. An answer that the cost matrix prices is never pooled.
    """
    matrix = settings.cost_matrix if isinstance(settings.cost_matrix, dict) else {}
    priced = {label_key(answer) for row in matrix.values() for answer in row}
    if classes:
        models = with_invented_pooled(models, {*classes, *classes_of_families(models), *priced}, counts)
    return list(map(with_blank_as_answer, models))


def multiclass_cases(
    truth: Labels,
    models: Sequence[ModelColumn],
    settings: Settings,
    scale: Sequence[str] = (),
    first: Sequence[str] = (),
    absent: Collection[str] = (),
) -> MulticlassCases:
    """Build the cases of more than two classes, over every class that is true or predicted.

    `scale` is the order of the classes, if they have one. Otherwise the list of classes begins with `first`.
    `absent` are the keys of classes that have no case here. An answer is invented if it is not among those,
    nor true, nor on the scale, and has neither a column of probabilities nor a row of costs.
    """
    real = list(truth.spellings.values())
    choices = [] if settings.cost_matrix else list(map(positive_choice, real))
    if two_only := settings.two_class_keywords():
        raise InputError("option_needs_two_classes", choices, keyword=two_only[0], classes=real)
    spellings: dict[str, str] = {}
    for model in models:
        if isinstance(model.values, np.ndarray):
            raise InputError("scores_need_two_classes", choices, column=model.name, classes=real)
        if scale:
            named = {key: text for key, text in model.values.spellings.items() if key != BLANK}
            refuse_unlisted(named, model.name, scale)
        spellings |= model.values.spellings
    leading = {label_key(label): label for label in scale or first if label not in _STAND_INS}
    spellings = leading | spellings | truth.spellings
    keys = list(dict.fromkeys([*leading, *truth.keys, *natural_sorted(spellings.keys() - _STAND_INS)]))
    matrix = settings.cost_matrix if isinstance(settings.cost_matrix, dict) else {}
    known = {*truth.keys, *absent, *classes_of_families(models), *map(label_key, [*scale, *matrix])}
    if len(known.intersection(keys)) > MOST_CLASSES:
        raise InputError("too_many_classes_in_all", most=MOST_CLASSES)
    keys += [key for key in _STAND_INS if key in spellings]
    non_classes = tuple(k for k, key in enumerate(keys) if key not in known)
    labels = [spellings[key] for key in keys]
    classifiers = [_classifier(model, keys) for model in models]
    if settings.cost_review is not None:
        _refuse_class_named_review(labels)
    costs = None
    if settings.cost_error is not None:
        matrix = matrix_of_one_cost(settings.cost_error, labels)
    if settings.prices_errors:
        has_probabilities = any(model.probabilities is not None for model in classifiers)
        classes = [spellings[key] for key in keys if key in known]
        matrix = _with_dearest_errors(matrix, [labels[k] for k in non_classes])
        costs = arrange_cost_matrix(matrix, labels, classes if has_probabilities else real)
    return MulticlassCases(
        tuple(labels),
        truth.positions_in(keys),
        tuple(classifiers),
        cost_matrix=costs,
        is_ordered=bool(scale),
        non_classes=non_classes,
    )


def _with_dearest_errors(matrix: CostMatrix, answers: Sequence[str]) -> CostMatrix:
    """Price each of these answers at its row's dearest error, unless the row gives it a cost."""
    return {
        real: dict.fromkeys(answers, max(row.values(), default=0.0)) | row for real, row in matrix.items()
    }


def refuse_review_without_probabilities(models: Sequence[ModelColumn]) -> None:
    """Refuse to price a review if no model gives the probabilities that single out doubtful cases."""
    if all(isinstance(model.values, Labels) for model in models):
        raise InputError("review_needs_class_probabilities")


def _refuse_class_named_review(labels: Sequence[str]) -> None:
    if alike := [label for label in labels if label_key(label) in _WORDS_FOR_REVIEW]:
        raise InputError("class_named_review", label=alike[0])


def _classifier(model: ModelColumn, keys: Sequence[str]) -> Classifier:
    """Build a model over the classes in `keys`. From probabilities, it predicts the likeliest class."""
    assert not isinstance(model.values, np.ndarray)
    if isinstance(model.values, Labels):
        blank = model.values.among({BLANK}) if BLANK in model.values.spellings else None
        return Classifier(model.name, model.values.positions_in(keys), blank=blank)
    places = np.array([keys.index(key) for key in model.values.columns])
    probabilities = np.zeros((len(model.values.values), len(keys)))
    probabilities[:, places] = model.values.values
    return Classifier(model.name, places[model.values.values.argmax(axis=1)], probabilities)
