"""The rows that pass `--filtro`: labels to keep, labels to exclude, and comparisons."""

import datetime
import difflib
import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Floats
from informe.errors import InputError
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles.sampling import stacked_texts
from informe.reading.table import Cells, matching_names
from informe.reading.values.codes import without_codes
from informe.reading.values.dates import day_number, read_dates
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, label_key
from informe.results.data import Gap
from informe.settings.notation import Condition, Inequality, excluded_among, filters_as_typed, labels_among
from informe.settings.validation import Settings

_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEAR_SPELLING = 0.8  # the similarity from which an excluded label that no row has may be a slip


def apply_filter(whole: Dataset, settings: Settings) -> Dataset:
    """Keep the rows that have, in each column, any of its labels and none excluded, and meet its bounds."""
    dataset = whole
    for column, conditions in settings.where.items():
        _refuse_two_meanings(whole, column, conditions)
        if values := labels_among(conditions):
            dataset = dataset.keeping(_rows_with_labels(dataset, column, values, settings))
        if values := excluded_among(conditions):
            _question_slips(whole, column, values, settings)
            dataset = dataset.keeping(~_rows_among(dataset, column, values, settings))
        if whole.size and not dataset.size:
            raise InputError(
                "filter_excludes_all_rows", title=dataset.title, conditions=filters_as_typed(settings.where)
            )
    comparisons = [
        (column, each)
        for column, conditions in settings.where.items()
        for each in conditions
        if isinstance(each, Inequality)
    ]
    if comparisons:
        dataset = _apply_comparisons(dataset, comparisons, settings)
    return replace(dataset, filtered_out=whole.rows_in() - dataset.rows_in())


def _keys_by_text(texts: Cells) -> dict[str, str]:
    return {text: label_key(text) for text in texts.unique().drop_null().to_pylist()}


def _rows_with_labels(dataset: Dataset, column: str, values: Sequence[str], settings: Settings) -> Flags:
    """Flag the rows that have any of these labels in the column. Refuse a label that no row has."""
    if labels := list(filter(label_key, values)):
        key_by_text = _keys_by_text(stacked_texts(dataset, column))
        for value in labels:
            if label_key(value) not in key_by_text.values():
                raise InputError(
                    "filter_value_absent",
                    title=dataset.title,
                    condition=f"{column}={value}",
                    values=sorted(key_by_text),
                )
    return _rows_among(dataset, column, values, settings)


def _rows_among(dataset: Dataset, column: str, values: Sequence[str], settings: Settings) -> Flags:
    """Flag the rows that have any of these labels. An empty label stands for the blank cells."""
    texts, keys = stacked_texts(dataset, column), set(map(label_key, values))
    rows = np.zeros(dataset.size, dtype=np.bool_)
    if "" in keys:
        rows |= _blank_rows(texts)
        keys = keys - {""} | _declared_missing(dataset, column, settings)
    if keys:
        matching = [text for text, key in _keys_by_text(texts).items() if key in keys]
        rows |= pc.is_in(texts, pa.array(matching, pa.string())).to_numpy()
    return rows


def _blank_rows(texts: Cells) -> Flags:
    """Flag the cells that are empty or hold a usual mark of a missing value. Beside a +, a - is a label."""
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(texts)).fill_null("")
    marks = EMPTY | MAYBE_EMPTY - ({"-"} if pc.any(pc.equal(plain, "+")).as_py() else set())
    return np.asarray(pc.is_in(plain, pa.array(sorted(marks))).to_numpy())


def _declared_missing(dataset: Dataset, column: str, settings: Settings) -> set[str]:
    """Return the keys of the values that `--sin-dato` makes blank in this column."""
    is_judged = matching_names(column, [settings.truth or "", *settings.models])
    return set(
        map(label_key, [*dataset.missing_in(column), *(dataset.missing_in(None) if is_judged else ())])
    )


def _question_slips(dataset: Dataset, column: str, values: Sequence[str], settings: Settings) -> None:
    """Ask about an excluded word that no row has, if some row has nearly that word.

    Any other absent label is accepted, since one month's export may well have nothing to exclude.
    """
    words = [value for value in values if label_key(value) and not any(map(str.isdigit, value))]
    present = (
        {key: text for text, key in _keys_by_text(stacked_texts(dataset, column)).items()} if words else {}
    )
    for word in words:
        if label_key(word) not in present and (
            near := difflib.get_close_matches(label_key(word), present, 1, _NEAR_SPELLING)
        ):
            facts = {"title": dataset.title, "condition": f"{column}!={word}", "near": present[near[0]]}
            ask(InputError("filter_excludes_nothing", (), **facts), settings.confirmed)


def _apply_comparisons(
    dataset: Dataset, comparisons: Sequence[tuple[str, Inequality]], settings: Settings
) -> Dataset:
    """Keep the rows that meet every comparison.

    A row that lacks a value is left out. It is counted as a gap, unless another comparison rules it out.
    """
    fails = np.zeros(dataset.size, dtype=np.bool_)
    lacks: dict[str, Flags] = {}
    for column, comparison in comparisons:
        name = dataset.name(column)
        try:
            values, bound = _on_one_scale(dataset, name, comparison.bound, settings)
        except InputError as error:
            typed = f"{column}{comparison}"
            raise InputError(
                "filter_cannot_compare", error.choices, condition=typed, reason=error.cause
            ) from None
        lacks[name] = np.isnan(values)
        fails |= ~_OPERATORS[comparison.sign](values, bound) & ~lacks[name]
    passes = ~np.logical_or.reduce([fails, *lacks.values()])
    if not passes.any():
        asked = [f"{column}{comparison}" for column, comparison in comparisons]
        raise InputError("filter_leaves_no_rows", title=dataset.title, conditions=asked)
    gaps = (Gap(column=name, rows=dataset.rows_in(rows & ~fails)) for name, rows in lacks.items())
    return replace(dataset.keeping(passes), filter_gaps=tuple(gap for gap in gaps if gap.rows))


def _on_one_scale(
    dataset: Dataset, name: str, bound: float | datetime.date, settings: Settings
) -> tuple[Floats, float]:
    """Return a column and its bound as comparable numbers: dates become days, and missing values NaN."""
    if not isinstance(bound, datetime.date):
        return dataset.numbers(name), bound
    tables = [without_codes(table, name, settings.missing) for table in dataset.tables]
    days = read_dates(tables, name, settings.locale, confirmed=settings.confirmed).days
    return np.where(days < 0, np.nan, days), day_number(bound.year, bound.month, bound.day)


def _refuse_two_meanings(dataset: Dataset, column: str, conditions: Sequence[Condition]) -> None:
    """Refuse `a>=1` or `a!=1` if there is a column called `a>` or `a!`, which may have the label 1."""
    for typed in (str(each) for each in conditions if not isinstance(each, str)):
        if typed[1] == "=" and column + typed[0] in dataset.header:
            raise InputError("filter_has_two_meanings", condition=column + typed, column=column + typed[0])
