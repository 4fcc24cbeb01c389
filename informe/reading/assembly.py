"""From the user's data and settings to cases, with an account of what was understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from informe.arrays import Ints
from informe.cases import BinaryCases, Cases
from informe.errors import InputError, quoted
from informe.limits import MOST_CASES
from informe.reading.choosing import chosen_models
from informe.reading.costs import case_costs, with_cost_matrix_read, with_matrix_as_cells
from informe.reading.dataset import Dataset
from informe.reading.families import Family
from informe.reading.grouping import groups_of, periods_of
from informe.reading.guessing import label_beside
from informe.reading.identifiers import identifiers, joined, repeated
from informe.reading.labellers import multiclass_cases
from informe.reading.labels import Labels
from informe.reading.models import ModelColumn
from informe.reading.scorers import scorers
from informe.reading.selecting import selected
from informe.reading.sources import read_tables
from informe.reading.truth import positive_class, read_truth, truth_column
from informe.reading.wanted import wanted_by
from informe.results.data import Data, Gap
from informe.settings import Settings


@dataclass(frozen=True)
class Oddity:
    """Something about a model's column that the reader must be told, under a notice's code."""

    code: str
    model: str
    names: tuple[str, ...]  # the labels or the columns concerned


@dataclass(frozen=True, eq=False)
class Reading:
    cases: Cases
    data: Data
    oddities: tuple[Oddity, ...]
    settings: Settings  # with what they named in other files read into them


def read_cases(source: Any, settings: Settings) -> Reading:
    return read_dataset(open_dataset(source, settings), settings)


def open_dataset(source: Any, settings: Settings) -> Dataset:
    """The rows to judge, stacked, filtered, and with the truth beside them."""
    wanted = wanted_by(settings)
    tables = read_tables(source, wanted)
    kept = selected(tables, settings.where)
    dataset = Dataset(
        kept, settings.decimal, sum(len(a.rows) - len(b.rows) for a, b in zip(tables, kept, strict=True))
    )
    if settings.truth_file is None or settings.id is None:
        return dataset
    outcomes = Dataset(read_tables(settings.truth_file, replace(wanted, sheet=None, decimal_mark=None)))
    name = truth_column(outcomes, settings.truth)
    kept, join = joined(kept, outcomes, settings.id, name, read_truth(outcomes, name, settings))
    return replace(dataset, tables=kept, join=join)


def read_dataset(dataset: Dataset, settings: Settings) -> Reading:
    settings = with_cost_matrix_read(settings)
    truth_name = truth_column(dataset, settings.truth)
    whole_truth = read_truth(dataset, truth_name, settings)
    positive = positive_class(whole_truth, truth_name, settings.positive)
    counts = _counts(dataset, dataset.name(settings.count)) if settings.count else None
    taken = {truth_name, *map(dataset.name, settings.columns())}
    models = chosen_models(dataset, settings, whole_truth, positive, taken)

    gaps = {truth_name: whole_truth.codes < 0} | {model.name: model.missing for model in models}
    for name, missing in gaps.items():
        if missing.all():
            raise InputError(f"La columna {quoted(name)} de {dataset.title} está vacía.")
    incomplete = np.logical_or.reduce(list(gaps.values()))
    kept = ~incomplete if counts is None else ~incomplete & (counts > 0)
    truth, weights = whole_truth, counts
    if not kept.all():
        truth, models = whole_truth.keeping(kept), [model.keeping(kept) for model in models]
        weights = None if counts is None else counts[kept]
        positive = positive_class(truth, truth_name, settings.positive)  # a class may have gone

    cases: Cases
    if positive is None:
        cases = multiclass_cases(truth, models, weights, settings)
    else:
        settings = with_matrix_as_cells(settings, truth, positive)
        costs = case_costs(dataset, settings, whole_truth.among({positive}), kept) or (None, None)
        cases = BinaryCases(
            truth.among({positive}), scorers(models, truth, positive, settings), weights, *costs
        )
    periods, date_order = periods_of(dataset, settings.date, settings) if settings.date else (None, None)
    cases = replace(
        cases,
        groups=tuple(
            groups_of(dataset, name).take(kept) for name in dict.fromkeys(map(dataset.name, settings.groups))
        ),
        periods=periods and periods.take(kept),
    )
    sizes = np.bincount(truth.codes, weights).astype(np.int64).tolist()
    used = taken.union(*(model.columns for model in models))
    data = Data(
        n=sum(sizes),
        positives=None if positive is None else sizes[truth.keys.index(positive)],
        positive=None if positive is None else truth.spellings[positive],
        classes=tuple(truth.spellings.values()),
        class_sizes=tuple(sizes),
        rows=dataset.size,
        filtered_out=dataset.filtered_out,
        dropped=int(incomplete.sum()),
        dropped_cases=int(incomplete.sum() if counts is None else counts[incomplete].sum()),
        gaps=tuple(Gap(column=name, rows=int(gap.sum())) for name, gap in gaps.items() if gap.any()),
        files=tuple(table.described() for table in dataset.tables if table.sha256),
        join=dataset.join,
        repeated_ids=repeated(identifiers(dataset.tables, settings.id).filter(kept)) if settings.id else 0,
        date_order=date_order,
        undated=int(np.sum(cases.periods.codes < 0)) if cases.periods else 0,
        truth_column=truth_name,
        count_column=dataset.name(settings.count) if settings.count else None,
        unused_columns=tuple(name for name in dataset.header if name and name not in used),
    )
    return Reading(cases.in_order(), data, tuple(_oddities(dataset, models, truth, truth_name)), settings)


def _counts(dataset: Dataset, name: str) -> Ints:
    values = dataset.numbers(name, whole=True)
    dataset.refuse_any(
        name,
        ~(values >= 0) | (values != np.floor(values)),
        "no vale como recuento. La columna de --recuento solo admite números enteros, de cero en adelante.",
    )
    dataset.refuse_any(
        name, np.cumsum(values) > MOST_CASES, "lleva el total más allá del máximo, 10¹⁵ casos."
    )
    return values.astype(np.int64)


def _oddities(
    dataset: Dataset, models: Sequence[ModelColumn], truth: Labels, truth_name: str
) -> Iterator[Oddity]:
    for model in models:
        values = model.values
        if isinstance(values, Labels):
            if foreign := tuple(text for key, text in values.spellings.items() if key not in truth.spellings):
                yield Oddity("class_only_predicted", model.name, foreign)
        elif isinstance(values, Family):
            if truth.spellings.keys() <= values.columns.keys() and not values.adds_up:
                yield Oddity("probabilities_do_not_sum", model.name, model.columns)
        elif label := label_beside(dataset, model, truth, truth_name):
            yield Oddity("looks_like_confidence", model.name, (label,))
