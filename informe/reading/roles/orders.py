"""Labels that go from low to high.

An order comes from the settings, from a frame's ordered categories or from an earlier report. It is never
guessed from the outcomes.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from informe.errors import InputError
from informe.maxima import MOST_LEVELS
from informe.reading.dataset import Dataset
from informe.reading.roles.models import ModelColumn, predicted_labels
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.values.labels import MAYBE_EMPTY, Labels, label_key, labels
from informe.results.audit import Earlier
from informe.settings.notation import possible_numbers
from informe.settings.validation import Settings

Orders = Mapping[str, tuple[str, ...]]


def given_orders(dataset: Dataset, settings: Settings) -> dict[str, tuple[str, ...]]:
    """Return the orders that the settings give, by each column's exact name."""
    orders: dict[str, tuple[str, ...]] = {}
    for typed, levels in settings.order.items():
        name, keys = dataset.name(typed), keys_of(levels)
        if twice := [level for level, key in zip(levels, keys, strict=True) if keys.count(key) > 1]:
            raise InputError("level_repeated", column=name, level=twice[-1])
        if keys_of(orders.setdefault(name, levels)) != keys:
            raise InputError("two_orders_for_a_column", column=name)
    return orders


def keys_of(levels: Sequence[str]) -> list[str]:
    """Return the key by which each label is compared."""
    return list(map(label_key, levels))


def in_given_order(column: Labels, name: str, levels: Sequence[str]) -> Labels:
    """Sort a column's labels as `levels` lists them. Without levels, they stay as they are."""
    if not levels:
        return column
    keys = keys_of(levels)
    refuse_unlisted(column.without(MAYBE_EMPTY).spellings, name, levels)
    present = [key for key in keys if key in column.spellings]
    return column.listing({key: column.spellings[key] for key in present})


def refuse_unlisted(spellings: Mapping[str, str], name: str, levels: Sequence[str]) -> None:
    """Refuse a column that has labels which its order does not list."""
    keys = set(keys_of(levels))
    if unlisted := [text for key, text in spellings.items() if key not in keys]:
        raise InputError("labels_missing_from_order", column=name, labels=unlisted, levels=levels)


def read_levels(dataset: Dataset, name: str, order: Orders, keyword: str, most: int = MOST_LEVELS) -> Labels:
    """Read a column of grades, partitions or ranks, for the option with this keyword.

    `NA` is a missing value there, unless the order lists it.
    """
    column = labels([table.stored(name) for table in dataset.tables], most + len(MAYBE_EMPTY))
    levels = order.get(name, ())
    missing = (MAYBE_EMPTY - set(keys_of(levels))) | set(keys_of(dataset.missing_in(name)))
    column = column and column.without(missing)
    if column and keyword == "order":  # a model's answers, which the user may have declared
        column = dataset.as_declared(column, name, keeping=keys_of(levels))
    if column is None or len(column.keys) > most:
        raise InputError("too_many_levels", column=name, most=most, keyword=keyword)
    return in_given_order(column, name, levels)


def ordered_without_a_role(dataset: Dataset, settings: Settings, truth_name: str) -> list[str]:
    """Return the columns that were given an order which only a model could use."""
    named = [truth_name, *settings.groups, *settings.partition, *filter(None, [settings.grade])]
    used = set(map(dataset.name, named))
    return [name for name in map(dataset.name, settings.order) if name not in used]


def read_ranked_model(dataset: Dataset, name: str, order: Orders) -> ModelColumn:
    """Read a column of ordered labels as a score: the rank of each label, from 1."""
    ranks = read_levels(dataset, name, order, "order").positions_in(keys_of(order[name]))
    return ModelColumn(name, "score", np.where(ranks < 0, np.nan, ranks + 1), (name,), levels=order[name])


def with_implied_orders(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Settings:
    """Add to the settings the orders that a frame's categories or an earlier report supply.

    They are stored as if the user had given them, so that the report verifies against the data saved as text.
    """
    categories = _ordered_categories(dataset)
    inherited = {model.name: model.levels for model in (earlier.models if earlier else ()) if model.levels}
    if "order" in settings.dropped:
        inherited = {}
    known = earlier.classes if earlier else ()
    orders = {}
    for name in _models_that_may_be_ordered(dataset, settings) if categories or inherited else ():
        if name in categories and _needs_its_order(dataset, name, settings, known):
            orders[name] = categories[name]
        elif name in inherited:
            orders[name] = inherited[name]
    for name in map(dataset.name, [*settings.partition, *filter(None, [settings.grade])]):
        if name in categories:
            orders[name] = categories[name]
    return settings.model_copy(update={"order": orders | given_orders(dataset, settings)})


def _ordered_categories(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """Return the ordered categories of each column on which all the tables agree."""
    first, *others = (table.orders for table in dataset.tables)
    return {
        name: levels
        for name, levels in first.items()
        if _is_a_scale(levels) and all(other.get(name) == levels for other in others)
    }


def _is_a_scale(levels: tuple[str, ...]) -> bool:
    """Tell whether the levels could be given as an order: two or more, not too many, and distinct."""
    return 1 < len(levels) <= MOST_LEVELS and len(set(keys_of(levels))) == len(levels)


def _models_that_may_be_ordered(dataset: Dataset, settings: Settings) -> list[str]:
    """Return the models named with no kind or, if none is named, the only column with no other role."""
    if settings.models or settings.probabilities or settings.kinds:
        declared = {dataset.name(name) for name in settings.kinds if dataset.has(name)}
        named = [dataset.name(name) for name in settings.models if dataset.has(name)]
        return [name for name in named if name not in declared]
    taken = {truth_column(dataset, settings.truth), *map(dataset.name, settings.columns())}
    free = [name for name in dataset.header if name and name not in taken]
    return free if len(free) == 1 else []


def _needs_its_order(dataset: Dataset, name: str, settings: Settings, known: Sequence[str]) -> bool:
    """Tell whether a model's categories are steps of a scale, and neither numbers nor predicted classes."""
    categories = _ordered_categories(dataset)
    if all(map(possible_numbers, categories[name])):
        return False
    truth_name = truth_column(dataset, settings.truth)
    classes = {label_key(label): label for label in (*known, *categories.get(truth_name, ()))}
    classes |= read_truth(dataset, truth_name, settings, known).spellings
    predicted = predicted_labels(dataset, name, Labels(classes, np.empty(0, dtype=np.int64)))
    # Between a no and a yes, a third label is a step of a scale; among more classes, it is one more class.
    return predicted is None or (len(classes) == 2 and not predicted.spellings.keys() <= classes.keys())
