"""The cases to judge: what reading hands to the statistics. Every array has one entry per row."""

from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints, Mass, taken
from informe.metrics.crosstab import Crosstab, answers_table
from informe.metrics.sampling import Sampling, round_for_exact_sums
from informe.metrics.tally import Tally, sampled_tally
from informe.metrics.thresholds import Cutoffs, Direction
from informe.ordering import row_hashes, scrambled, sort_order
from informe.records import Record

Kind = Literal["label", "probability", "score"]
Rows = Ints | Flags
Column = NDArray[Any]

# Two labels that stand for no class. They are also keys of a matrix in the results.
BLANK = ""  # no answer
OTHER_ANSWERS = "<other>"  # the invented answers past the commonest few


class Omissions(Record):
    """How many cases with a known truth have no answer from a model, whether they are judged or dropped."""

    n: int = 0
    positives: int = 0


class Grouping(Record, eq=False):
    """A division of the rows into groups, periods or grades."""

    column: str
    names: tuple[str, ...]
    codes: Ints  # positions in `names`; -1 for a row with no date
    chosen: int | None = None  # the position of the reference group, if one was named

    def reference(self, sampling: Sampling) -> int:
        """Return the group that the others are compared with: the one chosen, or else the first largest."""
        if self.chosen is not None:
            return self.chosen
        return int(np.bincount(self.codes, sampling.counts).argmax())

    def take(self, rows: Rows) -> Self:
        """Return the grouping of these rows."""
        return _take(self, rows)


class NumberFeature(Record, eq=False):
    """An input of the model that is a number."""

    name: str
    values: Floats  # NaN where it is missing

    @property
    def missing(self) -> Flags:
        """The rows that have no value."""
        return np.isnan(self.values)

    def take(self, rows: Rows) -> Self:
        """Return the input of these rows."""
        return _take(self, rows)


class LabelFeature(Record, eq=False):
    """An input of the model that is a label. Its levels are those of all the data, so some may not occur."""

    name: str
    levels: tuple[str, ...]  # the last is always BLANK, the level of a missing value
    codes: Ints  # positions in `levels`

    @property
    def missing(self) -> Flags:
        """The rows that have no value."""
        return np.equal(self.codes, len(self.levels) - 1)

    def take(self, rows: Rows) -> Self:
        """Return the input of these rows."""
        return _take(self, rows)


Feature = NumberFeature | LabelFeature


class Scorer(Record, eq=False):
    """A model of two classes. A label model scores 1 where it says positive, and 0 elsewhere.

    Where its label is blank, it has the score of the wrong answer, so every figure counts an error there.
    """

    name: str
    kind: Kind
    scores: Floats  # higher is more positive: already turned by `direction`
    lower_is_positive: bool = False
    threshold: float | None = None  # the one in use, on the scale of `scores`
    unit: str | None = None
    inherits_threshold: bool = False  # from the previous report
    inherited: Cutoffs | None = None  # its rule, on the scale of `scores`, if more than one threshold
    levels: tuple[str, ...] = ()  # ordered labels, from low to high: a score of 1 is the first
    answers: Flags | None = None  # the rows that its own labels flag, if those are the rule in use
    blank: Flags | None = None  # the rows where a label model gives no answer, if there are any
    unanswered: Omissions = Omissions()

    def scores_for(self, inverted: bool) -> Floats:
        """Return the scores that a rule reads. A blank is turned for an inverted rule, to stay an error."""
        if not inverted or self.blank is None:
            return self.scores
        return np.where(self.blank, 1 - self.scores, self.scores)

    @property
    def direction(self) -> Direction:
        """Which end of the model's own scale is the positive one."""
        return Direction(self.lower_is_positive)

    @property
    def estimates_risk(self) -> bool:
        """Whether its scores are probabilities of the positive class."""
        return self.kind == "probability" and not self.lower_is_positive


class Exposure(Record, eq=False):
    """What an error would add to the cost of each row's cases, were they positive and were they negative."""

    miss: Floats
    alarm: Floats


class BinaryCases(Record, eq=False):
    """The rows of a problem of two classes, with each model's scores."""

    positive: Flags
    models: tuple[Scorer, ...]
    counts: Ints | None = None  # None where each row is one case
    # Only where some cost comes from a column: what each case costs if answered right, and if wrong.
    cost_if_right: Floats | None = None
    cost_if_wrong: Floats | None = None
    prevalence: float | None = None  # in the population that they were drawn from, if it is not their own
    groups: tuple[Grouping, ...] = ()
    periods: Grouping | None = None
    weights: Floats | None = None  # above zero
    subjects: Ints | None = None  # numbered from 0, by their rows' contents
    grades: Grouping | None = None
    # What a rule by case reads, whatever the class. None unless every row has one, known beforehand.
    amounts: Floats | None = None
    is_decided_by_amount: bool = False  # such a rule was asked for, or inherited
    exposure: Exposure | None = None  # only where one can be fitted
    features: tuple[Feature, ...] = ()

    @cached_property
    def sampling(self) -> Sampling:
        """How the rows were sampled."""
        return Sampling(len(self.positive), self.counts, self.weights, self.subjects)

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        """Each model's tally, with the costs at stake if they come from a column."""
        return tuple(self.tally_of(model.scores) for model in self.models)

    def tally_of(self, scores: Floats) -> Tally:
        """Tally the cases by these scores."""
        stakes = None
        if self.cost_if_right is not None and self.cost_if_wrong is not None:
            stakes = self.cost_if_wrong - self.cost_if_right
        return sampled_tally(scores, self.positive, self.sampling, stakes)

    @cached_property
    def effective_sizes(self) -> tuple[Mass, ...]:
        """The effective number of positives, and that of negatives."""
        return self.sampling.effective_sizes(self.classes, 2)[::-1]

    def crosstab(self, flagged: Flags) -> Crosstab:
        """Cross the real classes with the rows that are flagged."""
        return answers_table(self.sampling, self.positive, flagged)

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return 2

    @property
    def classes(self) -> Ints:
        """Each row's real class: 1 if positive, and else 0."""
        return self.positive.astype(np.int64)

    def take(self, rows: Rows) -> Self:
        """Return the cases of these rows."""
        return _take(self, rows)

    def contents(self) -> list[Column]:
        """Return the columns that tell one row from another, apart from the count."""
        columns: list[Column | None] = [
            *(model.scores for model in self.models),
            self.positive,
            self.cost_if_wrong,
            self.cost_if_right,
            *(model.blank for model in self.models),
        ]
        if self.grades:
            columns.append(self.grades.codes)
        if self.is_decided_by_amount:
            columns.append(self.amounts)
        return [*(column for column in columns if column is not None), *_shared_columns(self)]

    def in_order(self) -> Self:
        """Return the cases in canonical order, from the first model's highest score down."""
        return _in_order(self, descending=len(self.models))


class Classifier(Record, eq=False):
    """A model of more than two classes."""

    name: str
    predicted: Ints  # positions in `MulticlassCases.labels`
    probabilities: Floats | None = None  # a column for each of those labels
    inherits_rule: bool = False  # from the previous report
    review_from: float | None = None  # the least expected cost from which that rule sends a case to review
    blank: Flags | None = None  # the rows where it answers BLANK, if there are any
    unanswered: Omissions = Omissions()


class MulticlassCases(Record, eq=False):
    """The rows of a problem of more than two classes, with each model's answers."""

    labels: tuple[str, ...]  # the real classes, then any that are only predicted
    classes: Ints  # each row's real one
    models: tuple[Classifier, ...]
    counts: Ints | None = None
    cost_matrix: tuple[tuple[float, ...], ...] | None = None  # a row and a column for each label
    groups: tuple[Grouping, ...] = ()
    periods: Grouping | None = None
    weights: Floats | None = None  # above zero
    subjects: Ints | None = None  # numbered from 0, by their rows' contents
    is_ordered: bool = False  # `labels` go from low to high
    non_classes: tuple[int, ...] = ()  # the positions of the labels that are blank or invented answers
    features: tuple[Feature, ...] = ()

    @cached_property
    def sampling(self) -> Sampling:
        """How the rows were sampled."""
        return Sampling(len(self.classes), self.counts, self.weights, self.subjects)

    @cached_property
    def effective_sizes(self) -> tuple[Mass, ...]:
        """The effective number of cases of each class that occurs."""
        return tuple(size for size in self.sampling.effective_sizes(self.classes, len(self.labels)) if size)

    @cached_property
    def skews(self) -> Floats | None:
        """Each occurring class's heaviest weight over Σw²/Σw. None if the cases are independent and alike."""
        if self.sampling.is_simple:
            return None
        return self.sampling.skews(self.classes, len(self.labels))[np.bincount(self.classes).nonzero()]

    @property
    def class_count(self) -> int:
        """The number of classes, with those that are only predicted."""
        return len(self.labels)

    def crosstab(self, predicted: Ints) -> Crosstab:
        """Cross the real classes with the predicted ones."""
        size = len(self.labels)
        table = Crosstab.of(self.sampling, self.classes * size + predicted, (size, size))
        return replace(table, non_classes=self.non_classes)

    @property
    def class_labels(self) -> tuple[str, ...]:
        """The labels that are classes, without the blank and the invented answers."""
        return tuple(label for k, label in enumerate(self.labels) if k not in self.non_classes)

    def ranks(self, predicted: Ints) -> Ints:
        """Return each answer's place among ordered classes. A blank is at the end farthest from the truth."""
        if BLANK not in self.labels:
            return predicted
        blank = self.labels.index(BLANK)  # it follows the highest class
        return np.where(predicted == blank, np.where(2 * self.classes < blank - 1, blank - 1, 0), predicted)

    def take(self, rows: Rows) -> Self:
        """Return the cases of these rows."""
        return _take(self, rows)

    def contents(self) -> list[Column]:
        """Return the columns that tell one row from another, apart from the count."""
        shares = [column for m in self.models if m.probabilities is not None for column in m.probabilities.T]
        return [self.classes, *(model.predicted for model in self.models), *shares, *_shared_columns(self)]

    def in_order(self) -> Self:
        """Return the cases in canonical order, by real class first."""
        return _in_order(self)


Cases = BinaryCases | MulticlassCases
_Holder = TypeVar("_Holder")
_Cases = TypeVar("_Cases", bound=Cases)


def groupings(cases: Cases) -> list[Grouping]:
    """Return the groups, followed by the periods if there are any."""
    return [*cases.groups, *filter(None, [cases.periods])]


def answered_by(cases: _Cases, k: int) -> _Cases:
    """Return the cases without the rows where the kth model's label is blank."""
    blank = cases.models[k].blank
    return cases if blank is None else _take(cases, ~blank)


def _shared_columns(cases: Cases) -> list[Column]:
    """Return the columns of groups, periods, weights and subjects, which any kind of cases may have."""
    design = [column for column in (cases.weights, cases.subjects) if column is not None]
    return [*(grouping.codes for grouping in groupings(cases)), *design]


def _in_order(cases: _Cases, descending: int = 0) -> _Cases:
    """Sort the rows by their contents, so that no fold or sum depends on the order of the file.

    Weights are rounded so that their sums are exact, and subjects are numbered whatever their names were.
    """
    unnamed = replace(cases, subjects=None)
    if cases.weights is not None:
        unnamed = replace(unnamed, weights=round_for_exact_sums(cases.weights, cases.counts))
    order = sort_order([*unnamed.contents(), *_tie_breakers(cases)], descending)
    ordered = _take(unnamed, order)
    if cases.subjects is None:
        return ordered
    is_new = np.zeros(len(order), dtype=np.bool_)
    for column in ordered.contents():
        is_new[1:] |= column[1:] != column[:-1]
    kinds = np.cumsum(is_new.astype(np.int64))  # the same for equal rows
    ordered = replace(ordered, subjects=_renumber_subjects(cases.subjects[order], kinds, ordered))
    if is_new[1:].all():
        return ordered
    return _take(ordered, sort_order([kinds, ordered.subjects, *_tie_breakers(ordered)]))


def _tie_breakers(cases: Cases) -> list[Column | None]:
    """Return the columns that order rows whose contents are equal.

    The inputs come last, so that naming them moves no fold and no other figure.
    """
    return [cases.amounts if isinstance(cases, BinaryCases) else None, cases.counts, _feature_hashes(cases)]


def features_by_name(cases: Cases) -> list[Feature]:
    """Return the inputs in an order that depends neither on the file's columns nor on the options."""
    return sorted(cases.features, key=lambda feature: (feature.name.casefold(), feature.name))


def in_order_of_features(cases: _Cases, kinds: Ints) -> _Cases:
    """Sort the rows of each kind by their inputs alone, so that rows with equal inputs are together."""
    if cases.counts is None and (not isinstance(cases, BinaryCases) or cases.amounts is None):
        return cases  # their canonical order has nothing else to break ties by
    return _take(cases, sort_order([kinds, _feature_hashes(cases)]))


def _feature_hashes(cases: Cases) -> NDArray[np.uint64] | None:
    """Hash each row's inputs into one key, which is far quicker to sort by than all of them."""
    if not cases.features:
        return None
    columns = [
        each.values if isinstance(each, NumberFeature) else each.codes for each in features_by_name(cases)
    ]
    return row_hashes(columns)


def _renumber_subjects(subjects: Ints, kinds: Ints, cases: Cases) -> Ints:
    """Number the subjects by the sum of a hash of their rows' `kinds`. Equal ones are interchangeable.

    That sum can tie for unequal subjects, since two rows of one kind may add up to a row of another. A second
    hash breaks those ties. It does not replace the first, on which the folds of stored reports depend.
    A third tells apart the subjects that differ only in their inputs.
    """
    first = scrambled(kinds.astype(np.uint64) + np.uint64(1))
    second = scrambled(first + np.uint64(1))
    if isinstance(cases, BinaryCases) and cases.amounts is not None:
        second = scrambled(second ^ (cases.amounts + 0.0).view(np.uint64))  # adding zero turns -0.0 into 0.0
    inputs = _feature_hashes(cases)
    keys = [first, second] if inputs is None else [first, second, scrambled(second ^ inputs)]
    present = np.flatnonzero(np.bincount(subjects))
    sums = np.zeros((len(keys), present[-1] + 1), dtype=np.uint64)
    for totals, hashes in zip(sums, keys, strict=True):
        np.add.at(
            totals, subjects, hashes if cases.counts is None else hashes * cases.counts.astype(np.uint64)
        )
    numbers = np.zeros(sums.shape[1], dtype=np.int64)
    numbers[present[sort_order(list(sums[:, present]))]] = np.arange(len(present))
    return numbers[subjects]


def _take(holder: _Holder, rows: Rows) -> _Holder:
    """Copy a dataclass with only these rows of every array in it, however deep."""
    value: Any = holder
    if isinstance(value, np.ndarray):
        value = taken(value, rows)
    elif isinstance(value, tuple) and value and is_dataclass(value[0]):
        value = tuple(_take(each, rows) for each in value)
    elif is_dataclass(value) and not isinstance(value, type):
        value = replace(value, **{f.name: _take(getattr(value, f.name), rows) for f in fields(value)})
    return cast(_Holder, value)
