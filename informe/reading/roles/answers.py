"""The answers of label models that are none of several classes: blank ones and invented ones."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from informe.arrays import Ints
from informe.cases import BLANK, OTHER_ANSWERS
from informe.reading.roles.models import Family, ModelColumn
from informe.reading.values.labels import Labels

MOST_INVENTED_NAMED = 3


def classes_of_families(models: Sequence[ModelColumn]) -> set[str]:
    """Return the keys of the classes for which some model has a column of probabilities."""
    return {key for model in models if isinstance(model.values, Family) for key in model.values.columns}


def with_invented_pooled(
    models: Sequence[ModelColumn], known: Collection[str], counts: Ints | None
) -> Sequence[ModelColumn]:
    """Keep the few commonest answers whose keys are not `known`, and pool the rest as OTHER_ANSWERS.

    They are counted over all the models, which share one list of labels. A tie goes to the first key.
    """
    columns = [model.values for model in models if isinstance(model.values, Labels)]
    invented = {key for labels in columns for key in labels.spellings if key not in known}
    if len(invented) <= MOST_INVENTED_NAMED:
        return models
    uses: Counter[str] = Counter()
    for labels in columns:
        uses.update(labels.sizes(counts))
    pooled = set(sorted(invented, key=lambda key: (-uses[key], key))[MOST_INVENTED_NAMED:])
    return [
        replace(model, values=_pooling(model.values, pooled)) if isinstance(model.values, Labels) else model
        for model in models
    ]


def _pooling(labels: Labels, pooled: Collection[str]) -> Labels:
    """Return the column with these keys read as OTHER_ANSWERS."""
    kept = {key: text for key, text in labels.spellings.items() if key not in pooled}
    if len(kept) == len(labels.spellings):
        return labels
    codes = np.where(labels.among(pooled), len(kept), labels.positions_in(list(kept)))
    return Labels(kept | {OTHER_ANSWERS: OTHER_ANSWERS}, codes)


def with_blank_as_answer(model: ModelColumn) -> ModelColumn:
    """Give a label model's empty cells the label BLANK, so that they have a column in its matrix."""
    labels = model.values
    if not isinstance(labels, Labels) or not model.missing.any():
        return model
    codes = np.where(model.missing, len(labels.spellings), labels.codes)
    return replace(model, values=Labels(labels.spellings | {BLANK: BLANK}, codes))
