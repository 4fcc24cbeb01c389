"""From the user's data and settings to cases, with an account of what was understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from informe.cases import BinaryCases, Cases, Scorer
from informe.errors import InputError
from informe.maxima import MOST_LEVELS
from informe.messages import quoted
from informe.reading.account import Sample, account, sample_of, unused_columns
from informe.reading.dataset import Dataset
from informe.reading.fingerprint import of_partitions
from informe.reading.partitions import Partition, Split, beside, shared_subjects, split_of
from informe.reading.roles.ambiguity import AmbiguityError
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.columns import Columns, arranged, read_columns, with_slices
from informe.reading.roles.costs import (
    decides_by_amount,
    required_amounts,
    with_case_costs,
    with_cost_matrix_read,
    with_matrix_as_cells,
    with_matrix_in_order,
)
from informe.reading.roles.groups import grades_of, refuse_empty_references
from informe.reading.roles.lineup import Oddity, names_by_model, oddities, repeated_identifiers
from informe.reading.roles.models import predicted_labels
from informe.reading.roles.orders import given_orders, keys_of
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.plain import plain_settings, with_plain_models
from informe.reading.values.labels import Labels, key_of
from informe.results.audit import Earlier
from informe.results.data import Data
from informe.settings.notation import readings
from informe.settings.validation import Settings, validated


@dataclass(frozen=True, eq=False)
class Reading:
    cases: Cases  # the same as `scored` if the data lack outcomes
    scored: Cases  # with the rows that have no outcome too, whose classes mean nothing
    data: Data
    oddities: tuple[Oddity, ...]
    settings: Settings  # with what they named in other files read into them
    partitions: tuple[Partition, ...] = ()  # in the order in which they are shown, the judged one included


def read_dataset(dataset: Dataset, settings: Settings, earlier: Earlier | None = None) -> Reading:
    """Give each column its role, keep the complete rows, make them cases, and account for it all."""
    settings = with_cost_matrix_read(with_earlier_truth(dataset, settings, earlier))
    settings = with_orders_settled(dataset, settings, earlier)
    split = split_of(dataset, settings)
    everything = read_columns(dataset, plain_settings(settings, dataset), earlier)
    names = names_by_model(settings.names, [model.name for model in everything.models])
    settings = with_matrix_in_order(settings.model_copy(update={"names": names}), everything.truth_name)
    if everything.positive is not None and decides_by_amount(settings, earlier):
        everything = replace(everything, amounts=required_amounts(dataset, settings, everything.scored))
    if split is None:
        return _judged(dataset, everything, settings, earlier)[0]
    return _partitioned(dataset, everything, split, settings, earlier)


def _judged(
    dataset: Dataset, whole: Columns, settings: Settings, earlier: Earlier | None
) -> tuple[Reading, Sample]:
    whole = with_slices(whole, dataset, settings)
    starts_a_chain = not settings.partition and bool((whole.truth.codes < 0).all())
    sample = sample_of(
        whole, settings.positive, dataset.title, is_audit=earlier is not None or starts_a_chain
    )
    settings = with_matrix_as_cells(settings, sample.columns.truth, sample.columns.positive)
    cases = _judged_cases(dataset, whole, sample, settings, earlier)
    scored = _scored_cases(whole, sample, settings, earlier) or cases
    data = account(dataset, whole, sample, cases, scored, settings)
    odd = _oddities(dataset, whole, sample.columns, cases, settings)
    return Reading(cases, scored, data, odd, settings), sample


def _partitioned(
    dataset: Dataset, everything: Columns, split: Split, settings: Settings, earlier: Earlier | None
) -> Reading:
    """The columns were read whole, so that each one means the same in every partition."""
    rows = split.rows(split.judged)
    try:
        reading, sample = _judged(dataset.keeping(rows), everything.keeping(rows), settings, earlier)
    except InputError as error:
        name = split.labels.spellings[split.judged]
        raise InputError(f"No se puede juzgar la partición {quoted(name)}. {error}") from None
    partitions = []
    for key in split.keys:
        name = split.labels.spellings[key]
        if key == split.judged:
            partitions.append(Partition(name, reading.cases, reading.scored, True, sample.lacks_outcomes))
        else:
            part = everything.keeping(split.rows(key))
            partitions.append(beside(name, part, sample.columns, reading.cases, reading.settings, earlier))
    update = {
        "fingerprint": of_partitions(partitions),
        "shared_subjects": shared_subjects(everything, split, sample.columns),
    }
    return replace(reading, data=reading.data.model_copy(update=update), partitions=tuple(partitions))


def _oddities(
    dataset: Dataset, whole: Columns, columns: Columns, cases: Cases, settings: Settings
) -> tuple[Oddity, ...]:
    """A measurement has none, however much its numbers look like probabilities."""
    measured = {model.name for model in cases.models if isinstance(model, Scorer) and model.unit}
    models = [model for model in columns.models if model.name not in measured]
    found = tuple(oddities(dataset, models, columns.truth, columns.truth_name))
    if settings.count:  # a counted row is not a case
        return found
    unused = unused_columns(dataset, columns, settings)
    return (*found, *repeated_identifiers(dataset, unused, whole.subjects))


def _judged_cases(
    dataset: Dataset, whole: Columns, sample: Sample, settings: Settings, earlier: Earlier | None
) -> Cases:
    cases = sample.columns.cases(settings, earlier)
    refuse_empty_references(cases.groups)
    if isinstance(cases, BinaryCases) and settings.grade:
        _refuse_grades_without_forecasts(cases.models[0])
        cases = replace(cases, grades=grades_of(dataset, settings.grade, settings.order, sample.kept))
    if isinstance(cases, BinaryCases) and not sample.lacks_outcomes:
        is_positive = whole.truth.among({sample.columns.positive or ""})
        cases = with_case_costs(cases, dataset, settings, is_positive, sample.kept)
    return arranged(cases)


def _refuse_grades_without_forecasts(model: Scorer) -> None:
    if not model.estimates_risk:
        raise InputError(
            "--grado contrasta las probabilidades de la clase positiva que da el primer modelo, y "
            f"{quoted(model.name)} no las da. Indique primero con --modelo uno que sí, o quite --grado."
        )


def _scored_cases(
    whole: Columns, sample: Sample, settings: Settings, earlier: Earlier | None
) -> Cases | None:
    """Those by which drift is measured, which needs no outcome. None if they are the ones judged."""
    if np.array_equal(sample.scored, sample.kept):
        return None
    columns = replace(whole.keeping(sample.scored), positive=sample.columns.positive, groups=(), periods=None)
    return arranged(columns.cases(settings, earlier))


# MERGED: The orders that the settings leave unsaid, and a frame's ordered categories or an earlier report supply.


def with_orders_settled(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Settings:
    """As if --orden had given them all, so that the report verifies against the same data saved as text."""
    categories = _categories(dataset)
    inherited = {model.name: model.levels for model in (earlier.models if earlier else ()) if model.levels}
    orders = {}
    for name in _models(dataset, settings) if categories or inherited else ():
        if name in categories and _needs_its_order(
            dataset, name, settings, earlier.classes if earlier else ()
        ):
            orders[name] = categories[name]
        elif name in inherited:
            orders[name] = inherited[name]
    for name in map(dataset.name, [*settings.partition, *filter(None, [settings.grade])]):
        if name in categories:
            orders[name] = categories[name]
    return settings.model_copy(update={"order": orders | given_orders(dataset, settings)})


def _categories(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """The ordered ones on which all the tables agree."""
    first, *others = (table.orders for table in dataset.tables)
    return {
        name: levels
        for name, levels in first.items()
        if _is_a_scale(levels) and all(other.get(name) == levels for other in others)
    }


def _is_a_scale(levels: tuple[str, ...]) -> bool:
    return 1 < len(levels) <= MOST_LEVELS and len(set(keys_of(levels))) == len(levels)


def _models(dataset: Dataset, settings: Settings) -> list[str]:
    """The columns named as models or, if there is none, the only one with no other role."""
    if settings.models or settings.probabilities or settings.kinds:
        declared = {dataset.name(name) for name in settings.kinds if dataset.has(name)}
        named = [dataset.name(name) for name in settings.models if dataset.has(name)]
        return [name for name in named if name not in declared]
    taken = {truth_column(dataset, settings.truth), *map(dataset.name, settings.columns())}
    free = [name for name in dataset.header if name and name not in taken]
    return free if len(free) == 1 else []


def _needs_its_order(dataset: Dataset, name: str, settings: Settings, known: Sequence[str]) -> bool:
    """Numbers are scores already, and the truth's own labels are predictions."""
    categories = _categories(dataset)
    if all(map(readings, categories[name])):
        return False
    truth_name = truth_column(dataset, settings.truth)
    classes = {key_of(label): label for label in (*known, *categories.get(truth_name, ()))}
    classes |= read_truth(dataset, truth_name, settings, known).spellings
    said = predicted_labels(dataset, name, Labels(classes, np.empty(0, dtype=np.int64)))
    # Between a no and a yes, a third label is a step of a scale; among more classes, it is one more class.
    return said is None or (len(classes) == 2 and not said.spellings.keys() <= classes.keys())


# MERGED: Guesses for a settings file, where a report would ask instead. A person reviews them.


def likeliest_reading(dataset: Dataset, given: Mapping[str, Any]) -> tuple[Reading, dict[str, Any]]:
    """The data as read by the first alternative of each ambiguity, and the options that this took."""
    guesses: dict[str, Any] = {}
    while True:
        try:
            return read_dataset(dataset, validated({**given, **guesses, "criteria": None})), guesses
        except AmbiguityError as ambiguity:
            options = ambiguity.readings[0].options if ambiguity.readings else {}
            if not options or options.keys() & {*given, *guesses}:
                raise
        guesses |= options
        if "kinds" in options:  # logits, which are yet to be made probabilities
            dataset = with_plain_models(dataset, validated({**given, **guesses}), None)
