"""The questions that keep several models' rows for the same cases from being judged as one model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Ints
from informe.errors import Choice, InputError
from informe.maxima import MOST_MODELS
from informe.messages import Message
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.sampling import count_repeats, read_counts, stacked_texts
from informe.reading.shapes.pairing import (
    Stack,
    cases_by_id,
    id_columns,
    pair_rows,
    rows_by_column,
    rows_by_file,
    rows_of_tables,
)
from informe.reading.table import is_empty, matching_names, normalised_name
from informe.reading.values.labels import MAYBE_EMPTY, Labels
from informe.results.audit import Earlier
from informe.settings.notation import filters_as_typed
from informe.settings.validation import Settings

_FEWEST_CASES = 10  # in fewer, two sets of cases may have the same outcomes by chance
_FEWEST_CASES_OF_NAMED = 4  # are enough where the column is named like a list of models
_SAMPLE_ROWS = 2000  # that show whether a column splits the rows evenly
_SAMPLE_IDS = 200
_LONGEST_CYCLE = 20  # of outcomes that repeat by design
_PERIOD = re.compile(
    r"(?<!\d)(19|20)\d\d|\b(mes|month|semana|week|trimestre|lote|batch|parte?|fold|ene(ro)?|feb(rero)?|"
    r"mar(zo)?|abr(il)?|mayo?|jun(io)?|jul(io)?|ago(sto)?|sep(tiembre)?|oct(ubre)?|nov(iembre)?|dic(iembre)?)"
    r"(\b|\d)"
)


def question_repeated_cases(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> None:
    """Ask before stacking files, or the parts of a table, that seem to hold the same cases.

    They seem to if they have the same outcomes in the same order, or the same ids with the same outcomes.
    A table of counts has neither, so there the parts must have as many cases of each class.
    """
    asked = with_earlier_truth(dataset, settings, earlier).truth
    usual = [name for name in dataset.header if normalised_name(name) in USUAL_NAMES]
    names = matching_names(asked, dataset.header) if asked else usual
    if dataset.repeats is not None or len(names) != 1 or not dataset.has(names[0]):
        return
    if not dataset.size or (truth := dataset.labels(names[0])) is None:
        return
    truth = truth.without(MAYBE_EMPTY)
    for column in _splitting_columns(dataset, settings, names[0], truth):
        if settings.count:
            _question_counted_column(dataset, column, truth, settings)
        else:
            _question_column(dataset, column, truth, settings)
    if len(dataset.tables) > 1 and not settings.count:
        _question_files(dataset, truth, settings)


def _splitting_columns(dataset: Dataset, settings: Settings, truth_name: str, truth: Labels) -> Iterator[str]:
    """Yield the columns that may name a model: by their own name, or as text that splits the rows evenly."""
    table = max(dataset.tables, key=lambda table: len(table.rows))
    judged, with_a_role = (truth_name, *settings.models, *settings.kinds), settings.columns()
    ids_repeat = cache(lambda: any(_often_repeats(dataset, each) for each in _ids(dataset, settings)))
    for name in dataset.header:
        if not dataset.has(name) or matching_names(name, judged):
            continue
        is_named = name_suggests(name, NameHint.MODEL_NAME)
        if not is_named and (settings.count or len(table.rows) < _FEWEST_CASES):
            continue
        cells = table.columns[table.position(name)]
        is_text = pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type)
        if pa.types.is_nested(cells.type) or not (is_named or is_text):
            continue
        if not is_named and (is_empty(cells) or matching_names(name, with_a_role)):
            continue
        if len(cells[:_SAMPLE_ROWS].unique()) > MOST_MODELS:  # as scores show at once
            continue
        sample = np.random.default_rng(0).integers(0, len(cells), _SAMPLE_ROWS)
        sizes = pc.value_counts(cells.take(sample)).field("counts").to_numpy()
        if len(sizes) > MOST_MODELS or not (is_named or (len(sizes) > 1 and sizes.max() < 2 * sizes.min())):
            continue
        if not (is_named or _could_split_evenly(dataset, name) or ids_repeat()):
            continue
        values = dataset.labels(name)
        if values and len(values.keys) > 1 and not set(values.in_terms_of(truth).keys) <= set(truth.keys):
            yield name


def _could_split_evenly(dataset: Dataset, name: str) -> bool:
    """Tell cheaply whether a column's values may have as many rows each."""
    texts = stacked_texts(dataset, name)
    size = pc.sum(pc.equal(texts, texts[0]), min_count=0).as_py()
    return bool(size > 0 and dataset.size % size == 0)


def _ids(dataset: Dataset, settings: Settings) -> list[str]:
    return list(filter(dataset.has, [settings.id])) if settings.id else id_columns(dataset)


def _often_repeats(dataset: Dataset, name: str) -> bool:
    """Tell whether a few ids, drawn at random, have clearly more than one row each."""
    parts = [table.cells(name) for table in dataset.tables]
    is_uniform = len({part.type for part in parts}) == 1 and not pa.types.is_null(parts[0].type)
    chunks = [chunk for part in parts for chunk in part.chunks]
    ids = pa.chunked_array(chunks) if is_uniform else stacked_texts(dataset, name)
    drawn = ids.take(np.random.default_rng(0).integers(0, len(ids), _SAMPLE_IDS)).drop_null().unique()
    return bool(pc.sum(pc.is_in(ids, drawn), min_count=0).as_py() > 1.2 * len(drawn))


def _question_column(dataset: Dataset, column: str, truth: Labels, settings: Settings) -> None:
    """Ask whether a column names the model of each row, if its values split the rows into the same cases."""
    values = dataset.labels(column)
    assert values is not None
    is_named = name_suggests(column, NameHint.MODEL_NAME)
    rows = {text: values.among({key}) for key, text in values.spellings.items()}
    stack = Stack(dataset, rows, truth.codes)
    if not is_named and any(map(_PERIOD.search, map(normalised_name, [column, *rows]))):
        return
    fewest = _FEWEST_CASES_OF_NAMED if is_named else _FEWEST_CASES
    is_repeated = _repeats_cases(stack, settings, is_named, fewest)
    if not (is_repeated or (is_named and _has_equal_classes(stack, settings))):
        return
    choices = []
    try:
        stack = Stack(dataset, rows_by_column(dataset, column), truth.codes)
    except InputError:
        pass  # some row names no model, so only a filter can help
    else:
        condition = Message("column_names_the_model", column=column)
        choices += _pairing_choices(stack, settings, {"model_column": column}, condition)
    ask_about_model_column(dataset, column, list(stack.rows), settings, choices)


def _question_counted_column(dataset: Dataset, column: str, truth: Labels, settings: Settings) -> None:
    """Ask whether a column of a table of counts names the models, if its parts have the very same classes."""
    values, counts = dataset.labels(column), read_counts(dataset, settings)
    assert values is not None
    assert counts is not None
    first, *others = (truth.sizes(counts * values.among({key})) for key in values.keys)
    if all(other == first for other in others):
        ask_about_model_column(dataset, column, list(values.spellings.values()), settings)


def ask_about_model_column(
    dataset: Dataset, column: str, models: Sequence[str], settings: Settings, pairings: Sequence[Choice] = ()
) -> None:
    """Ask whether a column's values are models. Offer these ways to pair them, and to judge one alone."""
    filters = [
        Choice(
            {"where": [*filters_as_typed(settings.where), f"{column}={name}"]},
            Message("only_this_model_matters", model=name),
        )
        for name in ([] if matching_names(column, list(settings.where)) else models[:3])
    ]
    facts = {"title": dataset.title, "column": column, "models": models, "are_counts": bool(settings.count)}
    ask(InputError("rows_may_be_models", [*pairings, *filters], **facts), settings.confirmed)


def _question_files(dataset: Dataset, truth: Labels, settings: Settings) -> None:
    """Ask whether each file is a model, if two of them hold the same cases."""
    names = [table.name or "" for table in dataset.tables]
    rows = {str(k): own for k, own in enumerate(rows_of_tables(dataset)) if own.any()}
    may_be_models = all(names) and not any(_PERIOD.search(normalised_name(name)) for name in names)
    if not _repeats_cases(Stack(dataset, rows, truth.codes), settings, may_be_models):
        return
    try:
        stack = Stack(dataset, rows_by_file(dataset), truth.codes)
    except InputError:
        choices = []  # the files cannot give the models their names
    else:
        choices = _pairing_choices(stack, settings, {"model_per_file": True}, Message("each_file_is_a_model"))
    ask(InputError("files_may_be_models", choices, files=list(filter(None, names))), settings.confirmed)


def _pairing_choices(
    stack: Stack, settings: Settings, options: Mapping[str, Any], condition: Message
) -> list[Choice]:
    """Offer the options if the rows can then be paired, together with the id that pairs them."""
    for name in [settings.id] if settings.id else [*id_columns(stack.dataset), None]:
        try:
            pair_rows(stack, settings.model_copy(update={"id": name, "groups": ()}))
        except InputError:
            continue
        return [Choice({**options, **({"id": name} if name != settings.id else {})}, condition)]
    return []


def _repeats_cases(
    stack: Stack, settings: Settings, trusts_patterns: bool, fewest: int = _FEWEST_CASES
) -> bool:
    """Tell whether two parts of the stack hold the same cases, as their ids or their outcomes show.

    Outcomes that are sorted or that follow a cycle may be equal by design, and so count only if
    `trusts_patterns` and no id tells the parts apart.
    """
    if not trusts_patterns and _are_repeated_measurements(stack, settings):
        return False
    ids = _ids(stack.dataset, settings)
    repeated = [name for name in ids if _often_repeats(stack.dataset, name)]
    if len(repeated) < len(ids) and any(name_suggests(name, NameHint.ID) for name in ids):
        trusts_patterns = False
    outcomes = {name: stack.outcomes[rows] for name, rows in stack.rows.items()}
    # Each part meets the first for their ids, which are slow to match, and every other for their outcomes.
    for k, (one, other) in enumerate(combinations(stack.rows, 2)):
        pair = Stack(stack.dataset, {name: stack.rows[name] for name in (one, other)}, stack.outcomes)
        is_in_order = np.array_equal(outcomes[one], outcomes[other]) and not settings.id
        shared = [outcomes[one]] if is_in_order else []
        shared += [_shared_outcomes(pair, name) for name in repeated if k < len(outcomes) - 1]
        if any(_are_telling(each, trusts_patterns, fewest) for each in shared) and _share_dates(
            pair, settings
        ):
            return True
    return False


def _are_repeated_measurements(stack: Stack, settings: Settings) -> bool:
    """Tell whether `--sujeto` can only be about these parts, since no subject repeats inside any of them."""
    if not (settings.subject and stack.dataset.has(settings.subject)):
        return False
    return not any(count_repeats(stacked_texts(part, settings.subject)) for part in stack.parts.values())


def _shared_outcomes(pair: Stack, column: str) -> Ints:
    """Return the outcomes of the ids that two parts share, if they agree and are most of the smaller."""
    try:
        first, second = cases_by_id(pair, column)
    except InputError:
        return pair.outcomes[:0]
    shared = np.sort(second[second < len(first)])
    is_most = 2 * len(shared) > min(len(first), len(second))
    return pair.outcomes[next(iter(pair.rows.values()))][shared if is_most else shared[:0]]


def _are_telling(outcomes: Ints, trusts_patterns: bool, fewest: int = _FEWEST_CASES) -> bool:
    """Tell whether two parts would hardly have these same outcomes unless they were the same cases."""
    known = outcomes[outcomes >= 0]
    if len(known) < fewest or known.min() == known.max():
        return False
    is_sorted = np.count_nonzero(np.diff(known)) < np.count_nonzero(np.bincount(known))
    cycles = range(2, min(_LONGEST_CYCLE, len(known) // 2) + 1)
    return trusts_patterns or not (is_sorted or any(np.array_equal(known[k:], known[:-k]) for k in cycles))


def _share_dates(pair: Stack, settings: Settings) -> bool:
    """Tell whether two parts share a date, or have none. A customer seen in two months is two cases."""
    if not (settings.date and pair.dataset.has(settings.date)):
        return True
    first, second = (stacked_texts(part, settings.date).unique() for part in pair.parts.values())
    return bool(pc.any(pc.is_in(first, second)).as_py())


def _has_equal_classes(stack: Stack, settings: Settings) -> bool:
    """Tell whether every part has as many cases of each class, as the same cases would in any order."""
    if settings.id or any(not _often_repeats(stack.dataset, name) for name in id_columns(stack.dataset)):
        return False
    first, *others = (np.sort(stack.outcomes[rows]) for rows in stack.rows.values())
    return _are_telling(first, True) and all(np.array_equal(first, other) for other in others)
