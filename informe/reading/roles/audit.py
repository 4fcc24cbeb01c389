"""What an audit inherits from the earlier report: the truth's column, the classes and the rules in use."""

from dataclasses import replace

import numpy as np

from informe.cases import Classifier, Scorer
from informe.errors import InputError
from informe.reading.dataset import Dataset
from informe.reading.roles.costs import cost_columns, have_same_amounts
from informe.reading.roles.evidence import USUAL_NAMES
from informe.reading.roles.orders import keys_of
from informe.reading.table import normalised_name
from informe.reading.values.labels import Labels, label_key, natural_sorted
from informe.results.audit import Earlier, changed_settings
from informe.settings.validation import Settings


def with_earlier_truth(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Settings:
    """Return the settings with the earlier report's truth column, unless they or the data name another."""
    if earlier is None:
        return settings
    has_usual = any(normalised_name(name) in USUAL_NAMES for name in dataset.header)
    if settings.truth or (has_usual and not dataset.has(earlier.truth_column)):
        return settings
    return settings.model_copy(update={"truth": earlier.truth_column})


def with_earlier_classes(
    truth: Labels, name: str, asked: str | None, earlier: Earlier
) -> tuple[Labels, str | None]:
    """Add the earlier report's classes to the truth, and return it with the positive class's key.

    A class keeps its place even if it has not occurred yet.
    """
    known = Labels({label_key(label): label for label in earlier.classes}, np.empty(0, dtype=np.int64))
    positive = None if earlier.positive is None else label_key(earlier.positive)
    if asked is not None and positive not in (_key_among(known, asked), truth.key_of(asked)):
        raise InputError("positive_differs_from_earlier", asked=asked, earlier=earlier.positive)
    truth = truth.in_terms_of(known)
    spellings = known.spellings | truth.spellings
    return truth.listing({key: spellings[key] for key in natural_sorted(spellings)}), positive


def _key_among(known: Labels, label: str) -> str:
    """Return a label's key among the known classes: `sí` is the class that was written as `1`."""
    alone = Labels({label_key(label): label}, np.zeros(1, np.int64))
    return alone.in_terms_of(known).keys[0]


def with_earlier_rule(model: Scorer, earlier: Earlier, settings: Settings) -> Scorer:
    """Give a model of two classes the earlier report's rule, unless the user gave it a threshold."""
    before = earlier.model(model.name)
    if before is not None and keys_of(before.levels) != keys_of(model.levels):
        raise InputError("order_differs_from_earlier", model=model.name, levels=before.levels)
    if before is None or model.threshold is not None or model.kind == "label":
        return model
    if before.threshold is None and before.rule is None:
        return model
    if before.lower_is_positive != model.lower_is_positive:
        raise InputError(
            "direction_differs_from_earlier", model=model.name, was_lower=before.lower_is_positive
        )
    threshold = None if before.threshold is None else model.direction.oriented(before.threshold)
    model = replace(model, threshold=threshold, inherits_threshold=True)
    if before.rule is None:
        return model
    if before.rule.steps:
        if not have_same_amounts(earlier.watched, settings):
            raise InputError(
                "earlier_rule_needs_its_costs", model=model.name, columns=cost_columns(earlier.watched)
            )
    elif settings.cost_fp is not None and settings.cost_review is None:
        raise InputError("earlier_rule_needs_review_cost", model=model.name)
    return replace(model, inherited=before.rule.cutoffs(lower_is_positive=model.lower_is_positive))


def with_earlier_review(model: Classifier, earlier: Earlier, settings: Settings) -> Classifier:
    """Give a model of more than two classes the earlier report's rule for sending cases to review.

    That rule is a cost matrix and the expected cost from which a case is reviewed.
    """
    before = earlier.model(model.name)
    if before is None or before.kind == "label" or model.probabilities is None:
        return model
    same_matrix = {"cost_matrix", "cost_error"}.isdisjoint(changed_settings(earlier.watched, settings))
    if before.rule is None or before.rule.review is None:
        return replace(model, inherits_rule=same_matrix and settings.cost_review is not None)
    if not same_matrix:
        raise InputError("earlier_review_needs_its_matrix", model=model.name)
    if settings.cost_review is None:
        raise InputError("earlier_review_needs_its_cost", model=model.name)
    return replace(model, inherits_rule=True, review_from=before.rule.review.threshold)
