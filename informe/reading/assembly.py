"""From the dataset and the settings to cases, with an account of what was understood."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np

from informe.arrays import Flags
from informe.cases import BinaryCases, Cases
from informe.errors import InputError
from informe.reading.account import Oddity, find_oddities, summarise_data
from informe.reading.dataset import Dataset
from informe.reading.exclusions import with_rows_set_aside
from informe.reading.fingerprint import fingerprint, fingerprint_partitions
from informe.reading.maturity import Timeline, read_timeline, refuse_if_nothing_is_mature
from informe.reading.partitions import PartitionCases, Split, compared_partition, read_split, shared_subjects
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.columns import (
    Columns,
    RowSelection,
    in_canonical_order,
    read_columns,
    select_rows,
    with_groups_and_periods,
)
from informe.reading.roles.costs import (
    decides_by_amount,
    required_amounts,
    use_costs,
    with_case_costs,
    with_costs_as_cells,
    with_matrix_in_order,
)
from informe.reading.roles.features import with_features
from informe.reading.roles.groups import read_grades, refuse_empty_references
from informe.reading.roles.lineup import display_names
from informe.reading.roles.model_scores import first_limit
from informe.reading.roles.orders import with_implied_orders
from informe.reading.rows import shaped_dataset
from informe.reading.shapes.cost_matrix import with_cost_matrix_read
from informe.reading.shapes.plain import plain_settings
from informe.reading.shapes.stacked import with_models_named
from informe.reading.table import Table
from informe.reading.truth_file import with_truth_apart
from informe.reading.unscored import Dropped, read_dropped
from informe.reading.waiting import Waiting, read_waiting, watched_rows, with_dates_accounted
from informe.records import Record
from informe.results.audit import Earlier
from informe.results.data import Data
from informe.settings.validation import Settings, validated

# The refusals whose first choice is the likeliest, and so may be written in a starter file as a guess.
_GUESSABLE = frozenset(
    {"ambiguous_truth", "ambiguous_positive", "ambiguous_models"}
    | {"truth_may_be_a_prediction", "truth_may_mark_hits", "rows_may_be_counts"}
    | {"rows_may_be_models", "files_may_be_models", "several_predictions_per_row"}
    | {"positive_may_be_minus_one", "values_may_be_no_class"}
)


class Reading(Record, eq=False):
    """The outcome of reading: the cases, the account of the data, and the settings as they were applied."""

    cases: Cases  # the same as `scored` if the data lack outcomes
    # Those on which drift is measured, whose classes mean nothing: the judged ones and those with no outcome
    # or, with `maturity`, those that are new to the chain.
    scored: Cases
    data: Data
    oddities: tuple[Oddity, ...]
    settings: Settings  # with what they named in other files read into them
    dropped: Dropped
    partitions: tuple[
        PartitionCases, ...
    ] = ()  # in the order in which they are shown, the judged one included
    waiting: Waiting | None = None  # the scored rows with no outcome, or too young to judge
    limits: Mapping[str, str] = field(default_factory=dict)  # of each score that has any, one such as <0,01


def read_dataset(dataset: Dataset, settings: Settings, earlier: Earlier | None = None) -> Reading:
    """Give each column its role, keep the complete rows, make them cases, and account for it all."""
    typed_truth, apart = settings.truth, with_truth_apart(settings, dataset)
    settings = with_cost_matrix_read(with_earlier_truth(dataset, apart, earlier))
    settings = with_implied_orders(dataset, with_models_named(settings, dataset), earlier)
    dataset = dataset.read_with(settings)
    split = read_split(dataset, settings)
    timeline = read_timeline(dataset, settings, earlier)
    if timeline and not earlier:
        refuse_if_nothing_is_mature(
            timeline.keeping(split.rows(split.judged)) if split else timeline, settings
        )
    everything = read_columns(dataset, plain_settings(settings, dataset), earlier)
    models = [model.name for model in everything.models]
    by_model = {
        "names": display_names(settings.names, models),
        "cost_use": use_costs(settings.cost_use, models),
    }
    settings = with_matrix_in_order(settings.model_copy(update=by_model), everything.truth_name)
    if everything.positive is not None and decides_by_amount(settings, earlier):
        everything = replace(everything, amounts=required_amounts(dataset, settings, everything.scored))
    if settings.features:
        everything = with_features(everything, dataset, settings)
    if split is None:
        reading = _read_sample(dataset, everything, timeline, settings, earlier)[0]
    else:
        reading = _read_partitions(dataset, everything, split, timeline, settings, earlier)
    if apart.truth == typed_truth:
        return reading
    # The results keep the name that the truth has in its own file, so that the call can be repeated.
    return replace(reading, settings=reading.settings.model_copy(update={"truth": typed_truth}))


def _read_sample(
    dataset: Dataset, whole: Columns, timeline: Timeline | None, settings: Settings, earlier: Earlier | None
) -> tuple[Reading, RowSelection]:
    """Read all the rows or, where outcomes are late, judge those that are due and watch the new ones.

    If the due rows cannot be judged, they go on waiting, and the report is of the watched rows alone.
    """
    whole = with_groups_and_periods(whole, dataset, settings)
    if timeline is None:
        reading, selection = _read_judged_rows(dataset, whole, settings, earlier)
        rows = selection.scored if selection.lacks_outcomes else selection.scored & ~selection.kept
        return _with_waiting(reading, dataset, whole, rows, selection, earlier), selection
    due, watched = timeline.due, watched_rows(whole, timeline, settings.min_cell)
    is_complete = due & whole.scored & (whole.truth.codes >= 0)
    if whole.keeping(is_complete).can_be_judged or (earlier is None and is_complete.any()):
        reading, selection = _read_judged_rows(dataset.keeping(due), whole.keeping(due), settings, earlier)
    else:
        blind = replace(whole, truth=replace(whole.truth, codes=np.full_like(whole.truth.codes, -1)))
        reading, selection = _read_judged_rows(
            dataset.keeping(watched), blind.keeping(watched), settings, earlier
        )
    scored = _cases_to_watch(whole, watched & whole.scored, selection, reading.settings, earlier)
    data = with_dates_accounted(reading.data, dataset, whole, timeline, watched, settings.min_cell)
    if scored and not data.lacks_outcomes:
        data = data.model_copy(update={"fingerprint": fingerprint(reading.cases, scored)})
        reading = replace(reading, scored=scored)
    rows = whole.scored & (timeline.young | (due if data.lacks_outcomes else due & ~is_complete))
    return _with_waiting(replace(reading, data=data), dataset, whole, rows, selection, earlier), selection


def _with_waiting(
    reading: Reading,
    dataset: Dataset,
    whole: Columns,
    rows: Flags,
    selection: RowSelection,
    earlier: Earlier | None,
) -> Reading:
    """Add the rows that wait. Costs that the judged cases show to depend on the outcome are not read."""
    columns, judged = replace(whole, positive=selection.columns.positive), reading.cases
    waiting = read_waiting(dataset, columns, rows, reading.settings, earlier)
    if (
        waiting
        and isinstance(judged, BinaryCases)
        and judged.cost_if_wrong is not None
        and not judged.exposure
    ):
        waiting = replace(waiting, costs=None)
    return replace(reading, waiting=waiting)


def _read_judged_rows(
    dataset: Dataset, whole: Columns, settings: Settings, earlier: Earlier | None
) -> tuple[Reading, RowSelection]:
    """Read the rows that the report is about, and return also which of them were kept."""
    starts_a_chain = not settings.partition and bool((whole.truth.codes < 0).all())
    selection = select_rows(
        whole, settings.positive, dataset.title, is_audit=earlier is not None or starts_a_chain
    )
    settings = with_costs_as_cells(settings, selection.columns.truth, selection.columns.positive)
    unsorted = _judged_cases(dataset, whole, selection, settings, earlier)
    cases = in_canonical_order(unsorted)
    dropped = read_dropped(dataset, whole, selection, unsorted, cases, settings)
    del unsorted  # as large as the cases
    scored = cases
    if not np.array_equal(selection.scored, selection.kept):
        scored = _cases_to_watch(whole, selection.scored, selection, settings, earlier) or cases
    data = summarise_data(dataset, whole, selection, cases, scored, settings)
    oddities = tuple(find_oddities(dataset, whole, selection.columns, cases, settings))
    scores = [model.name for model in whole.models if model.kind == "score" and not model.levels]
    limits = {name: limit for name in scores if (limit := first_limit(dataset, name))}
    return Reading(cases, scored, data, oddities, settings, dropped, limits=limits), selection


def _read_partitions(
    dataset: Dataset,
    everything: Columns,
    split: Split,
    timeline: Timeline | None,
    settings: Settings,
    earlier: Earlier | None,
) -> Reading:
    """Read the judged partition in full, and the others for comparison with it.

    The columns were read over all the rows, so that each one means the same in every partition.
    """
    rows = split.rows(split.judged)
    try:
        reading, selection = _read_sample(
            dataset.keeping(rows),
            everything.keeping(rows),
            timeline and timeline.keeping(rows),
            settings,
            earlier,
        )
    except InputError as error:
        name = split.labels.spellings[split.judged]
        raise InputError(
            "partition_cannot_be_judged", error.choices, partition=name, reason=error.cause
        ) from None
    partitions = []
    for key in split.keys:
        name = split.labels.spellings[key]
        if key == split.judged:
            partitions.append(
                PartitionCases(name, reading.cases, reading.scored, True, selection.lacks_outcomes)
            )
        else:
            part = everything.keeping(split.rows(key))
            partitions.append(
                compared_partition(name, part, selection.columns, reading.cases, reading.settings, earlier)
            )
    update = {
        "fingerprint": fingerprint_partitions(partitions),
        "shared_subjects": shared_subjects(everything, split, selection.columns),
    }
    data = with_rows_set_aside(
        reading.data.model_copy(update=update), "other_partition", dataset.rows_in(~rows)
    )
    return replace(reading, data=data, partitions=tuple(partitions))


def _judged_cases(
    dataset: Dataset, whole: Columns, selection: RowSelection, settings: Settings, earlier: Earlier | None
) -> Cases:
    """Build the cases of the kept rows, with their grades and their own costs."""
    cases = selection.columns.cases(settings, earlier)
    refuse_empty_references(cases.groups)
    if isinstance(cases, BinaryCases) and settings.grade:
        if not cases.models[0].estimates_risk:
            raise InputError("grades_need_probabilities", model=cases.models[0].name)
        cases = replace(cases, grades=read_grades(dataset, settings.grade, settings.order, selection.kept))
    if isinstance(cases, BinaryCases) and not selection.lacks_outcomes:
        is_positive = whole.truth.among({selection.columns.positive or ""})
        cases = with_case_costs(cases, dataset, settings, is_positive, selection.kept)
    return cases


def _cases_to_watch(
    whole: Columns, rows: Flags, selection: RowSelection, settings: Settings, earlier: Earlier | None
) -> Cases | None:
    """Build cases of these rows for what needs no outcome, such as drift. Return None if there are none."""
    if not rows.any():
        return None
    columns = replace(whole.keeping(rows), positive=selection.columns.positive, groups=(), periods=None)
    return in_canonical_order(columns.cases(settings, earlier))


def likeliest_reading(tables: Sequence[Table], given: Mapping[str, Any]) -> tuple[Reading, dict[str, Any]]:
    """Read the data by taking the likeliest choice at each ambiguity, and return the options taken too.

    This serves a starter settings file, which a person reviews. A report asks instead.
    """
    guesses: dict[str, Any] = {}
    while True:
        try:
            settings = validated({**given, **guesses, "criteria": None})
            return read_dataset(shaped_dataset(tables, settings), settings), guesses
        except InputError as error:
            options = error.alternatives[0] if error.code in _GUESSABLE else {}
            if not options or options.keys() & {*given, *guesses, "confirmed", "where"}:
                raise
        guesses |= options
