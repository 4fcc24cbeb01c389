"""Rows that a finished report must decide. Each column means what it meant there, and nothing is guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from informe.arrays import Floats
from informe.errors import InputError
from informe.messages import listed, quoted
from informe.metrics.histogram import Histogram
from informe.reading.dataset import Dataset
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.roles.costs import cost_columns
from informe.reading.roles.models import (
    SLOT,
    ModelColumn,
    family_model,
    in_terms_of_classes,
    ranked_model,
    vector_pattern,
    with_confidence,
)
from informe.reading.shapes.classes import (
    with_named_columns,
    with_named_predictions,
    with_one_truth_column,
    with_value_labels,
)
from informe.reading.shapes.plain import spread
from informe.reading.shapes.vectors import holds_vectors, with_probabilities
from informe.reading.table import Table, meant_by
from informe.reading.values.labels import NO, YES, Labels, in_order, key_of, labels
from informe.results import Results
from informe.results.models import ModelResult

# MERGED: Whether new scores are on the scale of those that a report judged. Only a plain change is refused.

ENOUGH = 20  # rows, for their range to say something of their scale
FAR = 10  # times the range that the report saw
MOSTLY = 0.5


def refuse_other_scale(dataset: Dataset, model: ModelResult, is_logit: bool) -> None:
    """A probability needs no such test: its own range is checked as it is read."""
    if model.histogram is None or (model.kind == "probability" and not is_logit):
        return
    values = dataset.numbers(model.name)
    values = values[~np.isnan(values)]
    if not len(values):
        return
    zero_to_one = (0.5, 1 / (1 + float(np.exp(-1)))) if is_logit else (0.0, 1.0)
    if _look_like_probabilities(values) and _share_within(model.histogram, *zero_to_one) < MOSTLY:
        was = "eran logits" if is_logit else "eran puntuaciones de otra escala"
        raise _refusal(dataset, model, f"solo tiene valores de 0 a 1, y en el informe {was}")
    if not is_logit and _are_all_apart(values, model.histogram):
        low, high = (f"{model.histogram.edges[k]:.4g}".replace(".", ",") for k in (0, -1))
        raise _refusal(dataset, model, f"queda lejos de los valores del informe, en torno a {low}–{high}")


def _look_like_probabilities(values: Floats) -> bool:
    return values.min() >= 0 and values.max() <= 1 and len(np.unique(values)) >= ENOUGH


def _share_within(seen: Histogram, low: float, high: float) -> float:
    """At most: a bar counts whole if it touches the range."""
    edges, masses = np.array(seen.edges), np.add(seen.positives, seen.negatives)
    return float(masses[(edges[1:] >= low) & (edges[:-1] <= high)].sum() / masses.sum())


def _are_all_apart(values: Floats, seen: Histogram) -> bool:
    """A few rows may just be extreme, and more so if the report's own tails did not fit its histogram."""
    low, high = seen.edges[0], seen.edges[-1]
    margin = 0 if len(values) >= ENOUGH and not seen.clipped else FAR * (high - low)
    if len(values) < ENOUGH and seen.clipped:
        return False
    return not ((values >= low - margin) & (values <= high + margin)).any()


def _refusal(dataset: Dataset, model: ModelResult, sign: str) -> InputError:
    return InputError(
        f"La columna {quoted(model.name)} de {dataset.title} {sign}. La regla solo vale en aquella escala: "
        "use las mismas puntuaciones, o genere un informe con las nuevas."
    )


_MOST_OUTCOMES = 10_000  # distinct values in the truth's column, the report's classes among them


@dataclass(frozen=True, eq=False)
class NewRows:
    tables: Sequence[Table]  # as they were given
    results: Results
    decimal_mark: str | None

    @classmethod
    def read(cls, data: Any, results: Results, sheet: str | None, decimal_mark: str | None) -> "NewRows":
        """Every row: the report's filter and partition chose the cases to judge, not those to decide."""
        names = [model.name for model in results.models]
        hints = Hints(
            names=frozenset((*names, results.data.truth_column, *cost_columns(results.settings))),
            sheet=sheet,
            usual_sheet=next((file.sheet for file in results.data.files), None),
            may_be_empty=True,
            is_all_as_written=True,
        )
        return cls(read_tables(data, hints), results, decimal_mark or results.settings.decimal)

    @cached_property
    def dataset(self) -> Dataset:
        settings = self.results.settings.model_copy(update={"where": {}})
        return Dataset(with_value_labels(self.tables, settings, self.results.data.classes), self.decimal_mark)

    @cached_property
    def classes(self) -> Labels:
        """The report's, with no row in any."""
        spellings = {key_of(label): label for label in self.results.data.classes}
        return Labels(spellings, np.full(self.dataset.size, -1, dtype=np.int64))

    def model(self, model: ModelResult) -> ModelColumn:
        if SLOT in model.name or model.name in self.results.data.shape.vectors:
            return self._family(model)
        if levels := self.results.data.levels.get(model.name):
            return ranked_model(self.dataset, model.name, {model.name: levels})
        if model.kind != "label" and self.results.settings.confidence is None:
            return self._scores(model)
        said = self.labels(model)
        if confidence := self.results.settings.confidence:
            positive = key_of(self.results.data.positive)
            return with_confidence(self.dataset, said, confidence, self.classes, positive)
        return said

    def labels(self, model: ModelResult) -> ModelColumn:
        """The classes that a model answers, without its confidence in them."""
        dataset, name = self.dataset, model.name
        if order := self.results.data.shape.class_order:
            has_patterns = any(SLOT in each.name for each in self.results.models)
            dataset = with_named_predictions(dataset, name, order, is_only_use=not has_patterns)
        found = dataset.labels(name)
        known = self._answers_known(model)
        remedy = f"En el informe, {quoted(name)} responde {listed(known, 'o', most=5)}."
        if found is None:
            raise InputError(f"La columna {quoted(name)} de {dataset.title} no contiene clases. {remedy}")
        found = in_terms_of_classes(found, self.classes)
        if not self._flags_nothing_on_other_labels(model):
            unknown = found.spellings.keys() - set(map(key_of, known))
            unknown = unknown - YES - NO or unknown  # beside a stray label, a yes is not yet its class
            dataset.refuse_any(name, found.among(unknown), f"es una etiqueta desconocida. {remedy}")
        return ModelColumn(name, "label", found, (name,))

    def truth(self) -> Labels | None:
        """None without its column. A value that is none of the report's classes is no outcome."""
        data, dataset = self.results.data, self.dataset
        if data.shape.truth_columns and all(map(dataset.has, data.shape.truth_columns)):
            dataset = with_one_truth_column(dataset, data.truth_column, self.results.settings, True)
        if not dataset.has(data.truth_column):
            return None
        found = labels([table.stored(data.truth_column) for table in dataset.tables], _MOST_OUTCOMES)
        if found is None:
            return self.classes
        found, order = self._named_outcomes(found), self.classes.keys
        return Labels(self.classes.spellings, found.positions_in(order))

    def _named_outcomes(self, found: Labels) -> Labels:
        """Under --clases, outcomes that are not the classes themselves may be their indexes."""
        found = in_terms_of_classes(found, self.classes)
        order = self.results.data.shape.class_order
        indexes = [str(k) for k in range(len(order))]
        if found.spellings.keys() <= self.classes.spellings.keys() or not set(found.keys) <= set(indexes):
            return found
        return Labels({key_of(label): label for label in order}, found.positions_in(indexes))

    def _scores(self, model: ModelResult) -> ModelColumn:
        dataset, name = self.dataset, model.name
        if any(holds_vectors(table.columns[table.position(name)]) for table in dataset.tables):
            dataset = self._spread(name, model)  # some libraries give each score in a list of its own
            if not dataset.has(name):
                raise InputError(
                    f"La columna {quoted(name)} de {dataset.title} tiene varios números en cada celda, y en "
                    "el informe tenía uno. Deje solo ese."
                )
        is_logit = self._is_logit(model)
        refuse_other_scale(dataset, model, is_logit)
        if is_logit:
            dataset = with_probabilities(dataset, name, [])
        values = dataset.probabilities(name) if model.kind == "probability" else dataset.numbers(name)
        return ModelColumn(name, model.kind, values, (name,))

    def _family(self, model: ModelResult) -> ModelColumn:
        dataset, pattern, data = self.dataset, model.name, self.results.data
        if SLOT not in pattern:
            dataset, pattern = self._spread(pattern, model), vector_pattern(pattern)
        elif data.shape.class_order:
            dataset = with_named_columns(dataset, pattern, data.shape.class_order)
        if self._is_logit(model):
            dataset = with_probabilities(dataset, pattern, self._indexed_classes())
        needed = self.classes.keys if data.positive is None else [key_of(data.positive)]
        return replace(family_model(dataset, pattern, self.classes, needed), name=model.name)

    def _spread(self, name: str, model: ModelResult) -> Dataset:
        if all(table.cells(name).null_count == len(table.rows) for table in self.dataset.tables):
            names = [vector_pattern(name).replace(SLOT, label) for label in self._indexed_classes()]
            return self.dataset.replacing([name], dict.fromkeys(names, np.full(self.dataset.size, np.nan)))
        kinds = {name: "logit"} if self._is_logit(model) else {}
        settings = self.results.settings.model_copy(update={"kinds": kinds})
        return spread(self.dataset, name, self._indexed_classes(), settings)

    def _indexed_classes(self) -> list[str]:
        by_key = self.classes.spellings
        return list(self.results.data.shape.class_order) or [by_key[key] for key in in_order(by_key)]

    def _is_logit(self, model: ModelResult) -> bool:
        return any(meant_by(typed, [model.name]) for typed in self.results.data.shape.logits)

    def _answers_known(self, model: ModelResult) -> list[str]:
        """The real classes, and any other that the report counted in a matrix or on their scale."""
        counted = (label for row in (model.matrix or {}).values() for label in row)
        scale = self.results.settings.order.get(self.results.data.truth_column, ())
        return list(dict.fromkeys([*self.results.data.classes, *counted, *scale]))

    def _flags_nothing_on_other_labels(self, model: ModelResult) -> bool:
        """The report met such labels, counted them as not flagged and said so."""
        noticed = self.results.noticed("class_only_predicted")
        return self.results.data.is_binary and any(notice.model == model.name for notice in noticed)
