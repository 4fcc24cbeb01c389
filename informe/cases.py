"""The cases to judge: what reading hands to the statistics. Every array has one entry per row."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints, Mass, blocks
from informe.metrics.crosstab import Crosstab, answers_table
from informe.metrics.sampling import Sampling, summable
from informe.metrics.tally import Tally, sampled_tally
from informe.metrics.thresholds import Cutoffs, Direction

Kind = Literal["label", "probability", "score"]
Rows = Ints | Flags
Column = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Grouping:
    """Groups or periods."""

    column: str
    names: tuple[str, ...]
    codes: Ints  # positions in `names`; -1 for a row with no date
    chosen: int | None = None  # the position of the reference group, if one was named

    def reference(self, sampling: Sampling) -> int:
        """The group that the others are set against: by default, the first of those with most cases."""
        if self.chosen is not None:
            return self.chosen
        return int(np.bincount(self.codes, sampling.counts).argmax())

    def take(self, rows: Rows) -> Self:
        return _taken(self, rows)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model of two classes. A label model scores 1 where it says positive, and 0 elsewhere."""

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

    @property
    def direction(self) -> Direction:
        return Direction(self.lower_is_positive)

    @property
    def estimates_risk(self) -> bool:
        """Its scores are probabilities of the positive class."""
        return self.kind == "probability" and not self.lower_is_positive


@dataclass(frozen=True, eq=False)
class Exposure:
    """What an error would add to the cost of each row's cases, were they positive and were they negative."""

    miss: Floats
    alarm: Floats


@dataclass(frozen=True, eq=False)
class BinaryCases:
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

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(len(self.positive), self.counts, self.weights, self.subjects)

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        stakes = None
        if self.cost_if_right is not None and self.cost_if_wrong is not None:
            stakes = self.cost_if_wrong - self.cost_if_right
        return tuple(sampled_tally(m.scores, self.positive, self.sampling, stakes) for m in self.models)

    @cached_property
    def effective_sizes(self) -> tuple[Mass, ...]:
        """Of the positives and of the negatives."""
        return self.sampling.effective_sizes(self.classes, 2)[::-1]

    def crosstab(self, flagged: Flags) -> Crosstab:
        return answers_table(self.sampling, self.positive, flagged)

    @property
    def classes(self) -> Ints:
        return self.positive.astype(np.int64)

    def take(self, rows: Rows) -> Self:
        return _taken(self, rows)

    def contents(self) -> list[Column]:
        """All that a row says but its count."""
        said: list[Column | None] = [
            *(model.scores for model in self.models),
            self.positive,
            self.cost_if_wrong,
            self.cost_if_right,
        ]
        if self.grades:
            said.append(self.grades.codes)
        if self.is_decided_by_amount:
            said.append(self.amounts)
        return [*(column for column in said if column is not None), *_codes(self), *_design(self)]

    def in_order(self) -> Self:
        """From the highest score of the first model down."""
        return _in_order(self, descending=len(self.models))


@dataclass(frozen=True, eq=False)
class Classifier:
    """A model of more than two classes."""

    name: str
    predicted: Ints  # positions in `MulticlassCases.labels`
    probabilities: Floats | None = None  # a column for each of those labels
    inherits_rule: bool = False  # from the previous report
    review_from: float | None = None  # the least expected cost from which that rule sends a case to review


@dataclass(frozen=True, eq=False)
class MulticlassCases:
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

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(len(self.classes), self.counts, self.weights, self.subjects)

    @cached_property
    def effective_sizes(self) -> tuple[Mass, ...]:
        """Of each class that occurs."""
        return tuple(size for size in self.sampling.effective_sizes(self.classes, len(self.labels)) if size)

    @cached_property
    def skews(self) -> Floats | None:
        """Of each class that occurs. None for independent and equal cases."""
        if self.sampling.is_simple:
            return None
        return self.sampling.skews(self.classes, len(self.labels))[np.bincount(self.classes).nonzero()]

    def crosstab(self, predicted: Ints) -> Crosstab:
        size = len(self.labels)
        return Crosstab.of(self.sampling, self.classes * size + predicted, (size, size))

    def take(self, rows: Rows) -> Self:
        return _taken(self, rows)

    def contents(self) -> list[Column]:
        """All that a row says but its count."""
        shares = [column for m in self.models if m.probabilities is not None for column in m.probabilities.T]
        return [
            self.classes,
            *(model.predicted for model in self.models),
            *shares,
            *_codes(self),
            *_design(self),
        ]

    def in_order(self) -> Self:
        return _in_order(self)


Cases = BinaryCases | MulticlassCases
_Holder = TypeVar("_Holder")
_Cases = TypeVar("_Cases", bound=Cases)


def groupings(cases: Cases) -> list[Grouping]:
    return [*cases.groups, *filter(None, [cases.periods])]


def _codes(cases: Cases) -> list[Ints]:
    return [grouping.codes for grouping in groupings(cases)]


def _design(cases: Cases) -> list[Column]:
    return [column for column in (cases.weights, cases.subjects) if column is not None]


def _in_order(cases: _Cases, descending: int = 0) -> _Cases:
    """Also with weights whose sums are exact, and with subjects numbered whatever their names were."""
    unnamed = replace(cases, subjects=None)
    if cases.weights is not None:
        unnamed = replace(unnamed, weights=summable(cases.weights, cases.counts))
    order = _order([*unnamed.contents(), *_last_keys(cases)], descending)
    ordered = _taken(unnamed, order)
    if cases.subjects is None:
        return ordered
    is_new = np.zeros(len(order), dtype=np.bool_)
    for column in ordered.contents():
        is_new[1:] |= column[1:] != column[:-1]
    kinds = np.cumsum(is_new.astype(np.int64))  # the same for equal rows
    ordered = replace(ordered, subjects=_renumbered(cases.subjects[order], kinds, ordered.counts))
    if is_new[1:].all():
        return ordered
    return _taken(ordered, _order([kinds, ordered.subjects, *_last_keys(ordered)]))


def _last_keys(cases: Cases) -> list[Column | None]:
    """They order the rows whose contents are equal."""
    return [cases.amounts if isinstance(cases, BinaryCases) else None, cases.counts]


def _renumbered(subjects: Ints, kinds: Ints, counts: Ints | None) -> Ints:
    """By a hash of the kinds of row that each has. Subjects with the same rows are interchangeable."""
    hashes = kinds.astype(np.uint64) + np.uint64(1)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(31)
    sums = np.zeros(subjects.max() + 1, dtype=np.uint64)
    np.add.at(sums, subjects, hashes if counts is None else hashes * counts.astype(np.uint64))
    present = np.flatnonzero(np.bincount(subjects))
    numbers = np.zeros(len(sums), dtype=np.int64)
    numbers[present[np.argsort(sums[present])]] = np.arange(len(present))
    return numbers[subjects]


def _taken(holder: _Holder, rows: Rows) -> _Holder:
    """The same, with these rows of every array in it, however deep."""
    value: Any = holder
    if isinstance(value, np.ndarray):
        value = value[rows]
    elif isinstance(value, tuple) and value and is_dataclass(value[0]):
        value = tuple(_taken(each, rows) for each in value)
    elif is_dataclass(value) and not isinstance(value, type):
        value = replace(value, **{f.name: _taken(getattr(value, f.name), rows) for f in fields(value)})
    return cast(_Holder, value)


def _order(keys: Sequence[Column | None], descending: int = 0) -> Ints:
    """An order set by the rows' contents alone, so that neither folds nor sums depend on the file's.

    `descending` is how many of the keys, from the first, go from high to low.
    """
    given = [key for key in keys if key is not None]
    order, same = _roughly_ordered(-given[0] if descending else given[0])
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    rows = order[tied]
    order[tied] = rows[
        np.lexsort([-key[rows] if k < descending else key[rows] for k, key in enumerate(given)][::-1])
    ]
    return order


def _roughly_ordered(values: Column) -> tuple[Ints, Flags]:
    """The rows by their values' leading bits, and which neighbours those do not tell apart.

    Each row's number takes the place of the last bits, since sorting values is faster than sorting rows.
    """
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # -0.0 becomes 0.0
    for rows in blocks(len(keys)):
        keys[rows] ^= (keys[rows] >> 63) & np.iinfo(np.int64).max  # now they sort as the floats do
    spare = len(values).bit_length()
    keys &= -1 << spare
    order = np.arange(len(values))
    keys |= order
    keys.sort()
    np.bitwise_and(keys, (1 << spare) - 1, out=order)
    keys >>= spare
    return order, keys[1:] == keys[:-1]
