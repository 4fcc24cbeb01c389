"""New rows for a finished report's rule to decide.

Each column means what it meant in the report, and nothing is guessed. Scores that are clearly on another
scale are refused.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import BLANK, OTHER_ANSWERS
from informe.errors import InputError
from informe.maxima import LARGEST_SCORE, MOST_CLASSES
from informe.messages import Message
from informe.metrics.histogram import Histogram
from informe.reading.dataset import Dataset
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.report_marks import with_marks
from informe.reading.roles.costs import cost_columns
from informe.reading.roles.model_scores import read_measurements, read_probabilities
from informe.reading.roles.models import (
    MOST_ANSWERS,
    SLOT,
    ModelColumn,
    columns_like,
    in_terms_of_classes,
    read_family_model,
    vector_pattern,
    with_confidence,
)
from informe.reading.roles.orders import read_ranked_model
from informe.reading.shapes.classes import (
    with_named_columns,
    with_named_predictions,
    with_one_truth_column,
    with_value_labels,
)
from informe.reading.shapes.plain import expand_vectors
from informe.reading.shapes.vectors import holds_vectors, with_probabilities
from informe.reading.summary_rows import with_summaries_emptied
from informe.reading.table import Table, is_empty, matching_names
from informe.reading.values.labels import (
    EMPTY,
    MAYBE_EMPTY,
    NO,
    YES,
    Labels,
    comparing_labels,
    label_key,
    natural_sorted,
)
from informe.records import Record
from informe.results import Results
from informe.results.models import ModelResult

_ENOUGH_ROWS = 20  # rows, for their range to say something of their scale
_FAR = 10  # times the range that the report saw
_MOSTLY = 0.5  # the share of the report's cases from 0 to 1 at which new values there are no surprise
_MOST_OUTCOMES = 10_000  # distinct values in the truth's column, the report's classes among them
_OWN_KEYWORDS = {"sheet", "decimal"}  # the only options that come with new rows
_LIMIT_QUESTIONS = {"limit_among_values", "threshold_beyond_limit"}


@contextmanager
def reading_as(results: Results) -> Iterator[None]:
    """Compare labels as this report did, and keep out of a refusal the choices that new rows cannot take."""
    try:
        with comparing_labels(results.settings.exact_labels):
            yield
    except InputError as error:
        own = [choice for choice in error.choices if choice.options.keys() <= _OWN_KEYWORDS]
        if len(own) == len(error.choices):
            raise
        if "confirmed" in (last := error.choices[-1]).options:
            facts = {"cause": error.cause, "reading": last.condition, "question": error.code}
            raise InputError("new_rows_need_confirming", own, **facts) from None
        raise InputError(error.code, own, **error.facts) from None


class NewRows(Record, eq=False):
    """Tables of new cases, read in the terms of a finished report."""

    tables: Sequence[Table]  # as they were given
    results: Results
    decimal_mark: str | None

    @classmethod
    def read(cls, data: Any, results: Results, sheet: str | None, decimal_mark: str | None) -> "NewRows":
        """Read every row: the report's filter and partition chose the cases to judge, not those to decide."""
        names = [model.name for model in results.models]
        hints = Hints(
            names=frozenset((*names, results.data.truth_column, *cost_columns(results.settings))),
            sheet=sheet,
            usual_sheet=next((file.sheet for file in results.data.files), None),
            may_be_empty=True,
            is_all_as_written=True,
            confirmed=results.settings.confirmed,
        )
        return cls(read_tables(data, hints), results, decimal_mark or results.settings.decimal)

    @cached_property
    def dataset(self) -> Dataset:
        """The tables as one dataset, whose values read as the report's did."""
        data, settings = self.results.data, self.results.settings.model_copy(update={"where": {}})
        marks = {} if self.decimal_mark else data.decimal_marks
        tables = [
            self._without_summaries(with_marks(table, marks, settings.missing)) for table in self.tables
        ]
        return Dataset(
            with_value_labels(tables, settings, data.classes), self.decimal_mark, settings=settings
        )

    def _without_summaries(self, table: Table) -> Table:
        """Empty the totals, notes and headings of a table, which are written out with no decision."""
        results, settings = self.results, self.results.settings
        columns = [name for model in results.models for name in _columns_of(model, table)]
        words = [
            *(label for model in results.models for label in self._answers_known(model)),
            *(level for levels in results.data.levels.values() for level in levels),
            *settings.aliases,
            *(entry.rpartition("=")[2] for entry in settings.missing),
        ]
        keys = {*map(label_key, words), *YES, *NO, *EMPTY, *MAYBE_EMPTY}
        return with_summaries_emptied(table, columns, keys, self.decimal_mark)

    @property
    def summaries(self) -> Flags:
        """The rows that hold totals, notes or headings."""
        return np.concatenate([np.isin(table.rows, table.other_rows) for table in self.dataset.tables])

    @cached_property
    def classes(self) -> Labels:
        """The report's classes, as a column in which every row is empty."""
        spellings = {label_key(label): label for label in self.results.data.classes}
        return Labels(spellings, np.full(self.dataset.size, -1, dtype=np.int64))

    def model(self, model: ModelResult) -> ModelColumn:
        """Read a model's predictions in the shape that they had in the report."""
        self._refuse_unpaired(model)
        if SLOT in model.name or model.name in self.results.data.shape.vectors:
            return self._family(model)
        if levels := self.results.data.levels.get(model.name):
            return read_ranked_model(self.dataset, model.name, {model.name: levels})
        if model.kind != "label" and self.results.settings.confidence is None:
            return self._scores(model)
        predicted = self.labels(model)
        if confidence := self.results.settings.confidence:
            positive = label_key(self.results.data.positive)
            return with_confidence(self.dataset, predicted, confidence, self.classes, positive)
        return predicted

    def labels(self, model: ModelResult) -> ModelColumn:
        """Read the classes that a model predicts, without its confidence in them. Refuse an unknown label."""
        self._refuse_unpaired(model)
        dataset, name = self.dataset, model.name
        if order := self.results.data.shape.class_order:
            has_patterns = any(SLOT in each.name for each in self.results.models)
            dataset = with_named_predictions(dataset, name, order, is_only_use=not has_patterns)
        takes_others = self._takes_other_labels(model)
        predicted = dataset.labels(name, MOST_ANSWERS if takes_others else MOST_CLASSES)
        known = self._answers_known(model)
        if predicted is None:
            raise InputError("new_column_has_no_classes", column=name, title=dataset.title, known=known)
        predicted = in_terms_of_classes(predicted, self.classes)
        if not takes_others:
            unknown = predicted.spellings.keys() - set(map(label_key, known))
            unknown = unknown - YES - NO or unknown  # beside a stray label, a yes is not yet its class
            dataset.refuse_any(
                name, predicted.among(unknown), Message("unknown_new_label", column=name, known=known)
            )
        return ModelColumn(name, "label", predicted, (name,))

    def farthest(self, model: ModelResult, scores: Floats) -> Floats:
        """Move each score such as «<0,5» or «>200» to the far end of the values that it may stand for."""
        is_confirmed = _LIMIT_QUESTIONS.intersection(self.results.settings.confirmed)
        if model.kind != "score" or model.name in self.results.data.levels or is_confirmed:
            return scores
        read = read_measurements(self._with_bare_scores(model), model.name)
        # What is too small to measure is not negative.
        least = np.where(read.limits > 0, np.finfo(np.float64).tiny, -LARGEST_SCORE)
        return np.select([read.below, read.above], [least, LARGEST_SCORE], scores)

    def truth(self) -> Labels | None:
        """Read the true classes, or return None without their column. Any other value counts as missing."""
        data, dataset = self.results.data, self.dataset
        if data.shape.truth_columns and all(map(dataset.has, data.shape.truth_columns)):
            dataset = with_one_truth_column(dataset, data.truth_column, self.results.settings, True)
        if not dataset.has(data.truth_column):
            return None
        outcomes = dataset.labels(data.truth_column, _MOST_OUTCOMES)
        if outcomes is None:
            return self.classes
        outcomes, order = self._named_outcomes(outcomes), self.classes.keys
        return Labels(self.classes.spellings, outcomes.positions_in(order))

    def _named_outcomes(self, outcomes: Labels) -> Labels:
        """Spell outcomes as the report's classes. If it had a class order, they may be given as indexes."""
        outcomes = in_terms_of_classes(outcomes, self.classes)
        order = self.results.data.shape.class_order
        indexes = [str(k) for k in range(len(order))]
        if outcomes.spellings.keys() <= self.classes.spellings.keys() or not set(outcomes.keys) <= set(
            indexes
        ):
            return outcomes
        return Labels({label_key(label): label for label in order}, outcomes.positions_in(indexes))

    def _scores(self, model: ModelResult) -> ModelColumn:
        """Read a model that gives one number for each case, turning logits into probabilities."""
        dataset, name = self._with_bare_scores(model), model.name
        is_logit = self._is_logit(model)
        _refuse_other_scale(dataset, model, is_logit)
        if is_logit:
            dataset = with_probabilities(dataset, name, [])
        if model.kind == "probability":
            return ModelColumn(name, model.kind, read_probabilities(dataset, name), (name,))
        return ModelColumn(name, model.kind, read_measurements(dataset, name).values, (name,))

    def _with_bare_scores(self, model: ModelResult) -> Dataset:
        """Return the dataset with each score taken out of its list, in which some libraries give it."""
        dataset, name = self.dataset, model.name
        if any(holds_vectors(table.columns[table.position(name)]) for table in dataset.tables):
            dataset = self._spread(name, model)
            if not dataset.has(name):
                raise InputError("new_scores_are_vectors", column=name, title=dataset.title)
        return dataset

    def _refuse_unpaired(self, model: ModelResult) -> None:
        """Refuse rows without the column of a model that the report took from a long table or from a file."""
        settings = self.results.settings
        for table in self.tables:
            if (settings.model_column or settings.model_per_file) and not _columns_of(model, table):
                keyword = "model_column" if settings.model_column else "model_per_file"
                raise InputError(
                    "new_rows_lack_paired_model", keyword=keyword, title=table.title, model=model.name
                )

    def _family(self, model: ModelResult) -> ModelColumn:
        """Read a model that gives a number for each class, in columns or in vectors."""
        dataset, pattern, data = self.dataset, model.name, self.results.data
        if SLOT not in pattern:
            dataset, pattern = self._spread(pattern, model), vector_pattern(pattern)
        elif data.shape.class_order:
            dataset = with_named_columns(dataset, pattern, data.shape.class_order)
        if self._is_logit(model):
            dataset = with_probabilities(dataset, pattern, self._indexed_classes())
        needed = self.classes.keys if data.positive is None else [label_key(data.positive)]
        return replace(read_family_model(dataset, pattern, self.classes, needed), name=model.name)

    def _spread(self, name: str, model: ModelResult) -> Dataset:
        """Return the dataset with a column of vectors spread into a column for each class."""
        if all(is_empty(table.cells(name)) for table in self.dataset.tables):
            names = [vector_pattern(name).replace(SLOT, label) for label in self._indexed_classes()]
            return self.dataset.replacing([name], dict.fromkeys(names, np.full(self.dataset.size, np.nan)))
        kinds = {name: "logit"} if self._is_logit(model) else {}
        settings = self.results.settings.model_copy(update={"kinds": kinds})
        return expand_vectors(self.dataset, name, self._indexed_classes(), settings)

    def _indexed_classes(self) -> list[str]:
        """Return the class that each index 0, 1, 2… stands for."""
        by_key = self.classes.spellings
        return list(self.results.data.shape.class_order) or [by_key[key] for key in natural_sorted(by_key)]

    def _is_logit(self, model: ModelResult) -> bool:
        return any(matching_names(typed, [model.name]) for typed in self.results.data.shape.logits)

    def _answers_known(self, model: ModelResult) -> list[str]:
        """Return the true classes, and any other label that the report had in a matrix or in their order."""
        counted = (label for row in (model.matrix or {}).values() for label in row)
        counted = (label for label in counted if label not in (BLANK, OTHER_ANSWERS))
        scale = self.results.settings.order.get(self.results.data.truth_column, ())
        return list(dict.fromkeys([*self.results.data.classes, *counted, *scale]))

    def _takes_other_labels(self, model: ModelResult) -> bool:
        """Tell whether the report takes labels that are no class, pooling them or leaving them unflagged."""
        if any(OTHER_ANSWERS in row for row in (model.matrix or {}).values()):
            return True
        noticed = self.results.notices_with_code("class_only_predicted")
        is_confirmed = "answers_are_no_class" in self.results.settings.confirmed
        return self.results.data.is_binary and (is_confirmed or any(n.model == model.name for n in noticed))


def _columns_of(model: ModelResult, table: Table) -> list[str]:
    """List the columns of a table that hold a model's predictions."""
    names = columns_like(table.header, model.name) if SLOT in model.name else [model.name]
    return [name for name in names if len(table.matches(name)) == 1]


def _refuse_other_scale(dataset: Dataset, model: ModelResult, is_logit: bool) -> None:
    """Refuse scores that are clearly off the report's scale. A probability's range is checked elsewhere."""
    if model.histogram is None or (model.kind == "probability" and not is_logit):
        return
    values = read_measurements(dataset, model.name).values
    values = values[~np.isnan(values)]
    if not len(values):
        return
    zero_to_one = (0.5, 1 / (1 + float(np.exp(-1)))) if is_logit else (0.0, 1.0)
    if _look_like_probabilities(values) and _share_within(model.histogram, *zero_to_one) < _MOSTLY:
        raise InputError(
            "new_scores_look_like_probabilities", column=model.name, title=dataset.title, were_logits=is_logit
        )
    if not is_logit and _are_all_out_of_range(values, model.histogram):
        low, high = model.histogram.edges[0], model.histogram.edges[-1]
        raise InputError(
            "new_scores_out_of_range", column=model.name, title=dataset.title, low=low, high=high
        )


def _look_like_probabilities(values: Floats) -> bool:
    return values.min() >= 0 and values.max() <= 1 and len(np.unique(values)) >= _ENOUGH_ROWS


def _share_within(seen: Histogram, low: float, high: float) -> float:
    """Return at most what share of a histogram lies in a range: a bar that touches it counts whole."""
    edges, masses = np.array(seen.edges), np.add(seen.positives, seen.negatives)
    return float(masses[(edges[1:] >= low) & (edges[:-1] <= high)].sum() / masses.sum())


def _are_all_out_of_range(values: Floats, seen: Histogram) -> bool:
    """Tell whether every value lies outside the range that the report saw.

    A few rows may just be extreme, so they must lie far outside it, and they pass if the report's own tails
    did not fit its histogram.
    """
    low, high = seen.edges[0], seen.edges[-1]
    margin = 0 if len(values) >= _ENOUGH_ROWS and not seen.clipped else _FAR * (high - low)
    if len(values) < _ENOUGH_ROWS and seen.clipped:
        return False
    return not ((values >= low - margin) & (values <= high + margin)).any()
