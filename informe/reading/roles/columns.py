"""Each column in its role, with every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BinaryCases, Cases, Grouping, MulticlassCases
from informe.decision.multiclass import at_least_expected_cost
from informe.errors import InputError
from informe.messages import listed
from informe.metrics.sampling import Sampling
from informe.reading.dataset import Dataset
from informe.reading.roles.audit import with_earlier_classes, with_earlier_review, with_earlier_rule
from informe.reading.roles.groups import groups_of, periods_of
from informe.reading.roles.guesses import Outcomes
from informe.reading.roles.lineup import chosen_models
from informe.reading.roles.models import ModelColumn
from informe.reading.roles.orders import in_given_order
from informe.reading.roles.predictions import (
    multiclass_cases,
    refuse_review_without_probabilities,
    scorers,
    with_labels_in_use,
)
from informe.reading.roles.sampling import case_counts, case_weights, subject_codes
from informe.reading.roles.truth import (
    positive_class,
    refuse_table_of_counts,
    settled_truth,
    survey_of,
    with_awaited_classes,
)
from informe.reading.values.labels import Labels
from informe.results.audit import Earlier
from informe.results.data import DateOrder
from informe.settings.validation import Settings


@dataclass(frozen=True, eq=False)
class Columns:
    """Every array has an entry per row. The truth may name classes that do not occur."""

    truth_name: str
    truth: Labels
    positive: str | None
    models: Sequence[ModelColumn]
    counts: Ints | None
    weights: Floats | None
    subjects: Ints | None
    groups: tuple[Grouping, ...] = ()
    periods: Grouping | None = None
    date_order: DateOrder | None = None
    amounts: Floats | None = None  # only where a rule by case decides

    def keeping(self, rows: Flags) -> "Columns":
        if rows.all():
            return self
        return replace(
            self,
            truth=Labels(self.truth.spellings, self.truth.codes[rows]),
            models=[model.keeping(rows) for model in self.models],
            counts=None if self.counts is None else self.counts[rows],
            weights=None if self.weights is None else self.weights[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
            amounts=None if self.amounts is None else self.amounts[rows],
            groups=tuple(grouping.take(rows) for grouping in self.groups),
            periods=self.periods and self.periods.take(rows),
        )

    @property
    def unscored(self) -> Flags:
        return np.asarray(np.logical_or.reduce([model.missing for model in self.models]))

    @property
    def scored(self) -> Flags:
        """The rows with an answer from every model, unless their count or their weight is zero."""
        return ~self.unscored if self.masses is None else ~self.unscored & (self.masses > 0)

    @cached_property
    def masses(self) -> Floats | Ints | None:
        return Sampling(len(self.truth.codes), self.counts, self.weights).masses

    @cached_property
    def sizes(self) -> dict[str, int]:
        found = np.bincount(self.truth.codes + 1, self.counts, len(self.truth.keys) + 1)[1:]
        return dict(zip(self.truth.keys, found.astype(np.int64).tolist(), strict=True))

    @property
    def can_be_judged(self) -> bool:
        present = {key for key, size in self.sizes.items() if size}
        return len(present) > 1 and (self.positive is None or self.positive in present)

    def without_absent_classes(self) -> "Columns":
        absent = {key for key, size in self.sizes.items() if not size}
        return replace(self, truth=self.truth.without(absent)) if absent else self

    def cases(self, settings: Settings, earlier: Earlier | None, first_labels: Sequence[str] = ()) -> Cases:
        found: Cases
        if self.positive is None:
            scale = settings.order.get(self.truth_name, ())
            found = multiclass_cases(self.truth, self.models, settings, scale, first_labels)
            if earlier:
                classifiers = tuple(with_earlier_review(model, earlier, settings) for model in found.models)
                found = replace(found, models=classifiers)
        else:
            models = scorers(self.models, self.truth, self.positive, settings)
            if earlier:
                models = tuple(with_earlier_rule(model, earlier, settings) for model in models)
            models = tuple(with_labels_in_use(model, settings, earlier) for model in models)
            found = BinaryCases(
                self.truth.among({self.positive}),
                models,
                prevalence=settings.prevalence,
                amounts=self.amounts,
                is_decided_by_amount=self.amounts is not None,
            )
        return replace(
            found,
            counts=self.counts,
            weights=self.weights,
            subjects=self.subjects,
            groups=self.groups,
            periods=self.periods,
        )


def arranged(cases: Cases) -> Cases:
    """The answers must be final by now: the order, and with it the folds and the fingerprint, follow them."""
    if isinstance(cases, MulticlassCases):
        cases = at_least_expected_cost(cases)
    return cases.in_order()


def read_columns(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Columns:
    truth_name, truth = settled_truth(dataset, settings, earlier.classes if earlier else ())
    if earlier:
        truth, positive = with_earlier_classes(truth, truth_name, settings.positive, earlier)
    else:
        truth = with_awaited_classes(truth, truth_name, settings)
        positive = positive_class(truth, truth_name, settings.positive)
    truth = in_given_order(truth, truth_name, settings.order.get(truth_name, ()))
    counts, weights = case_counts(dataset, settings), case_weights(dataset, settings)
    survey = survey_of(dataset, settings, truth_name)
    if counts is None:
        refuse_table_of_counts(survey, truth)
    outcomes = Outcomes(truth_name, truth, positive, counts, is_guessed=settings.truth is None)
    models = chosen_models(dataset, settings, outcomes, survey.taken)
    if positive is None and settings.cost_review is not None and not settings.for_two_classes():
        refuse_review_without_probabilities(models)
    if dataset.rounding:
        _refuse_rounded_families(models)
    if earlier:
        _refuse_only_new_models(models, earlier)
    return Columns(truth_name, truth, positive, models, counts, weights, subject_codes(dataset, settings))


def with_slices(columns: Columns, dataset: Dataset, settings: Settings) -> Columns:
    """Groups and periods are read apart, since only the judged partition is broken down by them."""
    groups = groups_of(dataset, settings)
    periods, date_order = periods_of(dataset, settings.date, settings) if settings.date else (None, None)
    return replace(columns, groups=groups, periods=periods, date_order=date_order)


def _refuse_rounded_families(models: Sequence[ModelColumn]) -> None:
    """An engine that counts each column apart loses which probabilities went together."""
    if families := [model.name for model in models if len(model.columns) > 1]:
        raise InputError(
            "Hay demasiados valores distintos para contar fuera de memoria las --probabilidades "
            f"{listed(families)}. Indique con --modelo y --positivo la columna de una sola clase."
        )


def _refuse_only_new_models(models: Sequence[ModelColumn], earlier: Earlier) -> None:
    if not any(earlier.model(model.name) for model in models):
        names = listed(model.name for model in earlier.models)
        raise InputError(
            f"Ningún modelo se llama como los del informe anterior, {names}. "
            "Dé el mismo nombre a su columna, o quite --informe-anterior."
        )
