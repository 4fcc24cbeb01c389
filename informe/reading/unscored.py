"""The rows that have an outcome but no score from some model, and the share of the data that was dropped.

No figure counts these rows. They are kept so that a criterion or a saving can be checked again with each
model's own gaps counted as its errors, which analysis/unscored.py does.
"""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Cases, Grouping
from informe.maxima import LARGEST_COST
from informe.metrics.sampling import round_for_exact_sums
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns, RowSelection, in_canonical_order
from informe.records import Record
from informe.settings.validation import Settings

_Cases = TypeVar("_Cases", bound=Cases)


class UnscoredRows(Record, eq=False):
    """Rows that some model did not score, as cases. Their predictions are placeholders and mean nothing."""

    cases: Cases
    is_missing: tuple[Flags, ...]  # for each model, which of these rows it did not score
    judged: Cases  # the report's cases, with their subjects numbered as in these rows

    def of_model(self, model: int) -> "UnscoredRows":
        """Return only the rows that the model at this position did not score."""
        rows = self.is_missing[model]
        return UnscoredRows(self.cases.take(rows), tuple(each[rows] for each in self.is_missing), self.judged)


class Dropped(Record, eq=False):
    """How much of the data was dropped, as the largest share of the whole or of any one class."""

    share: float
    share_besides_own: tuple[float, ...]  # for each model, were the rows that it did not score put back
    share_of_a_class: float = 0.0  # leaving aside the rows with no outcome
    unscored: UnscoredRows | None = None

    def has_gaps(self, model: int) -> bool:
        """Tell whether the model at this position left some of the `unscored` rows without a score."""
        return self.unscored is not None and bool(self.unscored.is_missing[model].any())


def read_dropped(
    dataset: Dataset,
    whole: Columns,
    selection: RowSelection,
    unsorted: Cases,
    cases: Cases,
    settings: Settings,
) -> Dropped:
    """Measure what was dropped, and collect the unscored rows. `unsorted` is `cases` in the file's order."""
    if not selection.dropped.any():
        return Dropped(0.0, (0.0,) * len(whole.models))
    if selection.lacks_outcomes:
        share = max(_shares(dataset, whole, selection, selection.dropped))
        return Dropped(share, (share,) * len(whole.models))

    classes = _judged_classes(whole, selection.columns, cases)
    is_case = selection.dropped & (classes >= 0)
    if whole.masses is not None:
        is_case &= whole.masses > 0
    gaps = [is_case & model.missing & (model.kind != "label") for model in whole.models]
    of_all, of_a_class = _shares(dataset, whole, selection, selection.dropped)
    share = max(of_all, of_a_class)
    besides_own = tuple(
        max(_shares(dataset, whole, selection, selection.dropped & ~own)) if own.any() else share
        for own in gaps
    )
    rows = np.flatnonzero(np.logical_or.reduce(gaps))
    if not len(rows):
        return Dropped(share, besides_own, of_a_class)
    added = _as_cases(whole, rows, classes[rows], cases)
    if isinstance(added, BinaryCases) and isinstance(cases, BinaryCases) and cases.cost_if_wrong is not None:
        added = _with_costs(added, rows, cases, dataset, settings)
    unscored = _in_order(added, [own[rows] for own in gaps], unsorted, cases)
    return Dropped(share, besides_own, of_a_class, unscored)


def _shares(dataset: Dataset, whole: Columns, selection: RowSelection, lost: Flags) -> tuple[float, float]:
    """Return the share that the `lost` rows make up of all the data, and of the class that loses most.

    Each is the larger of the share of the cases and that of the weight. The first also counts by rows.
    """
    of_all, of_a_class = dataset.rows_in(lost) / dataset.rows_in(), 0.0
    strata = whole.truth.codes + 1  # 0 for a row with no outcome
    if selection.lacks_outcomes:
        strata = np.zeros_like(strata)
    elif whole.positive is not None:
        strata = (strata > 0) * (1 + whole.truth.among({whole.positive}))
    counted = selection.kept | selection.dropped
    for sizes in (whole.counts,) if whole.weights is None else (whole.counts, whole.masses):
        part, total = (
            np.bincount(strata, rows if sizes is None else sizes * rows) for rows in (lost, counted)
        )
        of_all = max(of_all, part.sum() / total.sum())
        of_a_class = (part / np.where(total > 0, total, 1))[1:].max(initial=of_a_class)
    # Rounded, so that the order of a sum of weights cannot move a share past a bound.
    return round(float(of_all), 12), round(float(of_a_class), 12)


def _judged_classes(whole: Columns, judged: Columns, cases: Cases) -> Ints:
    """Return each row's class as the cases code it, or -1 if it has no outcome or its class is not judged."""

    def code(key: str) -> int:
        if whole.positive is None and key not in judged.truth.spellings:
            return -1
        if isinstance(cases, BinaryCases):
            return int(key == judged.positive)
        return cases.labels.index(judged.truth.spellings[key])

    codes: Ints = np.array([*map(code, whole.truth.keys), -1])[whole.truth.codes]
    return codes


def _as_cases(whole: Columns, rows: Ints, classes: Ints, like: Cases) -> Cases:
    """Build cases with the classes, groups and sampling of these rows, and the rest from a judged case."""
    cases = replace(
        like.take(np.zeros_like(rows)),
        counts=None if whole.counts is None else whole.counts[rows],
        weights=None if whole.weights is None else whole.weights[rows],
        subjects=None if whole.subjects is None else whole.subjects[rows],
        groups=tuple(grouping.take(rows) for grouping in whole.groups),
    )
    if isinstance(cases, BinaryCases):
        return replace(cases, positive=classes == 1)
    return replace(cases, classes=classes)


def _with_costs(
    added: BinaryCases, rows: Ints, judged: BinaryCases, dataset: Dataset, settings: Settings
) -> BinaryCases:
    """Add each row's own costs. A row that lacks them takes those of the dearest judged case of its class."""
    assert judged.cost_if_right is not None
    assert judged.cost_if_wrong is not None
    costs = {
        cell: dataset.numbers(cost)[rows] if isinstance(cost, str) else cost
        for cell, cost in settings.cell_costs().items()
    }
    right = np.where(added.positive, costs["tp"], costs["tn"])
    wrong = np.where(added.positive, costs["fn"], costs["fp"])
    is_valid = (right > -LARGEST_COST) & (right <= wrong) & (wrong < LARGEST_COST)
    stakes = judged.cost_if_wrong - judged.cost_if_right
    of_class = [np.where(judged.positive == each, stakes, -np.inf).argmax() for each in (False, True)]
    dearest = np.array(of_class)[added.classes]
    return replace(
        added,
        cost_if_right=np.where(is_valid, right, judged.cost_if_right[dearest]),
        cost_if_wrong=np.where(is_valid, wrong, judged.cost_if_wrong[dearest]),
    )


def _in_order(added: Cases, is_missing: list[Flags], unsorted: Cases, judged: Cases) -> UnscoredRows:
    """Sort the unscored rows by their contents, so that nothing depends on the order of the file.

    Sorting renumbers the subjects, so if there are any the judged cases are sorted along with these rows.
    """
    if added.subjects is not None:
        added = joined(unsorted, added)
        is_missing = [np.append(np.zeros(len(unsorted.classes), np.bool_), own) for own in is_missing]
    # Each model's flags go through the sort as one more grouping.
    groups = len(added.groups)
    marks = [Grouping("", (), own.astype(np.int64)) for own in is_missing]
    added = in_canonical_order(replace(added, groups=(*added.groups, *marks)))
    is_missing = [mark.codes == 1 for mark in added.groups[groups:]]
    added, rows = replace(added, groups=added.groups[:groups]), np.logical_or.reduce(is_missing)
    if added.subjects is not None:
        judged = added.take(~rows)
    return UnscoredRows(added.take(rows), tuple(own[rows] for own in is_missing), judged)


def joined(first: _Cases, second: _Cases) -> _Cases:
    """Return the rows of one set of cases followed by those of another with the same columns."""
    cases = cast(_Cases, _concatenated(first, second))
    if cases.weights is None:
        return cases
    return replace(cases, weights=round_for_exact_sums(cases.weights, cases.counts))


def _concatenated(first: Any, second: Any) -> Any:
    """Copy a dataclass with every array in it, however deep, extended by the same array of another."""
    if isinstance(first, np.ndarray):
        return np.concatenate((first, second))
    if isinstance(first, tuple) and first and is_dataclass(first[0]):
        return tuple(map(_concatenated, first, second))
    if is_dataclass(first) and not isinstance(first, type):
        pairs = {f.name: (getattr(first, f.name), getattr(second, f.name)) for f in fields(first)}
        return replace(first, **{name: _concatenated(*pair) for name, pair in pairs.items()})
    return first
