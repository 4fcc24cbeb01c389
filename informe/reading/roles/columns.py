"""The dataset's columns, each read in its role, and the choice of the rows that can be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import (
    BinaryCases,
    Cases,
    Classifier,
    Feature,
    Grouping,
    MulticlassCases,
    Omissions,
    Scorer,
)
from informe.decision.multiclass import with_cheapest_answers
from informe.errors import InputError
from informe.messages import Message
from informe.metrics.sampling import Sampling
from informe.reading.dataset import Dataset
from informe.reading.roles.audit import with_earlier_review, with_earlier_rule
from informe.reading.roles.groups import read_groups, read_periods
from informe.reading.roles.models import ModelColumn
from informe.reading.roles.predictions import (
    build_scorers,
    judged_answers,
    multiclass_cases,
    refuse_review_without_probabilities,
    with_labels_in_use,
)
from informe.reading.roles.sampling import read_subjects, read_weights
from informe.reading.roles.score_questions import question_scores
from informe.reading.roles.survey import refuse_table_of_counts, survey_columns
from informe.reading.roles.truth import (
    positive_class,
)
from informe.reading.roles.vetting import read_outcomes, vetted_models
from informe.reading.values.labels import Labels
from informe.records import Record
from informe.results.audit import Earlier
from informe.results.data import DateOrder, LeftOutColumn
from informe.settings.validation import Settings

_Model = TypeVar("_Model", Scorer, Classifier)


class Columns(Record, eq=False):
    """The columns by role, with an entry for each row. The truth may name classes that do not occur."""

    truth_name: str
    truth: Labels
    positive: str | None
    models: Sequence[ModelColumn]
    counts: Ints | None
    weights: Floats | None
    subjects: Ints | None
    groups: tuple[Grouping, ...] = ()
    periods: Grouping | None = None
    days: Ints | None = None  # as `day_number` gives them; -1 where the date is missing
    date_order: DateOrder | None = None
    amounts: Floats | None = None  # only where a per-case rule decides
    absent_classes: frozenset[str] = (
        frozenset()
    )  # the keys of those taken out of the truth for having no case
    unanswered: Mapping[str, Omissions] = field(default_factory=dict)  # by model, before any row was dropped
    features: tuple[Feature, ...] = ()
    left_out: tuple[LeftOutColumn, ...] = ()  # the columns that could not be inputs

    def keeping(self, rows: Flags) -> "Columns":
        """Return the columns with only these rows."""
        if rows.all():
            return self
        return replace(
            self,
            truth=replace(self.truth, codes=self.truth.codes[rows]),
            models=[model.keeping(rows) for model in self.models],
            counts=None if self.counts is None else self.counts[rows],
            weights=None if self.weights is None else self.weights[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
            amounts=None if self.amounts is None else self.amounts[rows],
            groups=tuple(grouping.take(rows) for grouping in self.groups),
            periods=self.periods and self.periods.take(rows),
            days=None if self.days is None else self.days[rows],
            features=tuple(feature.take(rows) for feature in self.features),
        )

    def gaps_of(self, model: ModelColumn) -> Flags:
        """Flag the rows that a model leaves unusable. A blank label is judged if the truth is known."""
        return model.missing & (self.truth.codes < 0) if isinstance(model.values, Labels) else model.missing

    def omissions_of(self, model: ModelColumn) -> Omissions:
        """Count the cases that have a known truth and some weight, but no answer from a model."""
        rows = model.missing
        if not rows.any():
            return Omissions()
        rows = rows & (self.truth.codes >= 0) & (True if self.masses is None else self.masses > 0)
        sampling = Sampling(len(rows), self.counts)
        return Omissions(sampling.cases(rows), sampling.cases(rows & self.truth.among({self.positive or ""})))

    @property
    def unscored(self) -> Flags:
        """The rows that some model leaves unusable."""
        return np.asarray(np.logical_or.reduce([self.gaps_of(model) for model in self.models]))

    @property
    def scored(self) -> Flags:
        """The rows that no model leaves unusable, unless their count or their weight is zero."""
        return ~self.unscored if self.masses is None else ~self.unscored & (self.masses > 0)

    @cached_property
    def masses(self) -> Floats | Ints | None:
        """Each row's count times its weight, or None if there are neither."""
        return Sampling(len(self.truth.codes), self.counts, self.weights).masses

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The number of cases of each class, by its key."""
        return self.truth.sizes(self.counts)

    @property
    def can_be_judged(self) -> bool:
        """Whether two classes or more occur, the positive one among them."""
        present = {key for key, size in self.sizes.items() if size}
        return len(present) > 1 and (self.positive is None or self.positive in present)

    def without_absent_classes(self) -> "Columns":
        """Return the columns without the classes that have no case."""
        absent = {key for key, size in self.sizes.items() if not size}
        if not absent:
            return self
        return replace(self, truth=self.truth.without(absent), absent_classes=self.absent_classes | absent)

    def cases(self, settings: Settings, earlier: Earlier | None, first_labels: Sequence[str] = ()) -> Cases:
        """Build the cases, with the rules in use. With many classes, `first_labels` lead their list."""
        cases: Cases
        if self.positive is None:
            scale = settings.order.get(self.truth_name, ())
            classes = () if scale else {*self.truth.keys, *self.absent_classes}  # a scale admits no other
            answers = judged_answers(self.models, classes, settings, self.counts)
            cases = multiclass_cases(self.truth, answers, settings, scale, first_labels, self.absent_classes)
            classifiers = tuple(map(self._with_omissions, cases.models))
            if earlier:
                classifiers = tuple(with_earlier_review(model, earlier, settings) for model in classifiers)
            cases = replace(cases, models=classifiers)
        else:
            models = build_scorers(self.models, self.truth, self.positive, settings)
            if earlier:
                models = tuple(with_earlier_rule(model, earlier, settings) for model in models)
            models = tuple(with_labels_in_use(model, settings, earlier) for model in models)
            cases = BinaryCases(
                self.truth.among({self.positive}),
                tuple(map(self._with_omissions, models)),
                prevalence=settings.prevalence,
                amounts=self.amounts,
                is_decided_by_amount=self.amounts is not None,
            )
        return replace(
            cases,
            counts=self.counts,
            weights=self.weights,
            subjects=self.subjects,
            groups=self.groups,
            periods=self.periods,
            features=self.features,
        )

    def _with_omissions(self, model: _Model) -> _Model:
        return replace(model, unanswered=self.unanswered.get(model.name, Omissions()))


def in_canonical_order(cases: Cases) -> Cases:
    """Settle each model's predicted class by the costs, and then sort the cases into their fixed order.

    The order depends on the predictions, and the folds and the fingerprint depend on the order.
    """
    if isinstance(cases, MulticlassCases):
        cases = with_cheapest_answers(cases)
    return cases.in_order()


def read_columns(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Columns:
    """Read the truth, the models, the counts, the weights and the subjects of every row."""
    dataset = dataset.read_with(settings)
    outcomes = read_outcomes(dataset, settings, earlier)
    truth_name, truth, positive, counts = outcomes.name, outcomes.labels, outcomes.positive, outcomes.counts
    weights = read_weights(dataset, settings)
    survey = survey_columns(dataset, settings, truth_name)
    if counts is None:
        refuse_table_of_counts(survey, truth)
    models = vetted_models(dataset, settings, outcomes, survey.taken, earlier.classes if earlier else ())
    question_scores(dataset, models, settings)
    if positive is None and settings.cost_review is not None and not settings.two_class_keywords():
        refuse_review_without_probabilities(models)
    # An engine that counts each column apart loses which probabilities went together.
    if dataset.rounding and (families := [model.name for model in models if len(model.columns) > 1]):
        raise InputError("families_too_varied_for_engine", models=families)
    if earlier and not any(earlier.model(model.name) for model in models):
        raise InputError("no_model_from_earlier", models=[model.name for model in earlier.models])
    return Columns(truth_name, truth, positive, models, counts, weights, read_subjects(dataset, settings))


def with_groups_and_periods(columns: Columns, dataset: Dataset, settings: Settings) -> Columns:
    """Add the groups and periods. They are read apart, since only the judged partition needs them."""
    groups = read_groups(dataset, settings)
    if not settings.date:
        return replace(columns, groups=groups)
    periods, dates = read_periods(dataset, settings.date, settings)
    return replace(columns, groups=groups, periods=periods, days=dates.days, date_order=dates.order)


class RowSelection(Record, eq=False):
    """Which rows are judged and which are dropped, as a flag for each row of the dataset."""

    columns: Columns  # of the kept rows
    kept: Flags
    scored: Flags  # the kept rows, and those that lack only an outcome
    dropped: Flags
    gaps: Mapping[str, Flags]  # the rows that each column made drop
    class_sizes: Mapping[str, int]
    lacks_outcomes: bool = False  # too few to judge by, so every scored row is kept


def select_rows(whole: Columns, asked_positive: str | None, title: Message, is_audit: bool) -> RowSelection:
    """Select the rows that have an outcome, a score from every model that gives them, and some weight.

    A blank label keeps its row. Only an audit goes on without outcomes, since it can still show how the
    scores have moved.
    """
    no_outcome = whole.truth.codes < 0
    empty = {model.name: model.missing for model in whole.models}
    for name, missing in (empty if is_audit else {whole.truth_name: no_outcome} | empty).items():
        if missing.all():
            raise InputError("column_is_empty", column=name, title=title)

    whole = replace(whole, unanswered={model.name: whole.omissions_of(model) for model in whole.models})
    unscored, scored = whole.unscored, whole.scored
    complete = scored & ~no_outcome
    columns = whole.keeping(complete)

    if is_audit and not columns.can_be_judged:
        # Nothing is judged, so a blank label cannot count as an error, and its row is dropped.
        unscored = np.asarray(np.logical_or.reduce(list(empty.values())))
        scored = scored & ~unscored
        if not scored.any():
            raise InputError("column_is_empty", column=whole.models[0].name, title=title)
        return RowSelection(
            whole.keeping(scored),
            kept=scored,
            scored=scored,
            dropped=unscored,
            gaps=empty,
            class_sizes=columns.sizes,
            lacks_outcomes=True,
        )

    for name, missing in empty.items():
        if complete.any() and missing[complete].all():
            raise InputError("column_is_empty", column=name, title=title)

    # A class may have gone with the dropped rows, so the positive one is settled again.
    columns = columns.without_absent_classes()
    asked = whole.positive if is_audit else asked_positive
    columns = replace(columns, positive=positive_class(columns.truth, columns.truth_name, asked))
    return RowSelection(
        columns,
        kept=complete,
        scored=scored,
        dropped=unscored | no_outcome,
        gaps={whole.truth_name: no_outcome} | {model.name: whole.gaps_of(model) for model in whole.models},
        class_sizes=columns.sizes,
    )
