"""Ten stratified folds, the same whatever the order of the rows or the version of numpy."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Ints, occurrences
from informe.cases import BinaryCases, MulticlassCases
from informe.metrics.bounds import FOLDS
from informe.records import Record

_LONGEST_DECK = 100_000  # a larger class goes through the same deck again

CasesT = TypeVar("CasesT", BinaryCases, MulticlassCases)


class Fold(Record, Generic[CasesT], eq=False):
    """The cases that are held out in one round, and their rows in `Folds.cases`."""

    rows: Ints
    cases: CasesT


class Folds(Record, Generic[CasesT], eq=False):
    """The cases, with counted rows split so that each row is in one fold, and the number of that fold."""

    cases: CasesT
    numbers: NDArray[np.int8]

    def __iter__(self) -> Iterator[Fold[CasesT]]:
        """Yield each fold that has cases and leaves some to fit on."""
        # A fold is only added up, and these columns would make it slow to take and to tally.
        cases = replace(self.cases, subjects=None, groups=(), periods=None)
        by_fold = np.argsort(self.numbers, kind="stable")
        for rows in np.split(by_fold, np.cumsum(occurrences(self.numbers, FOLDS))):
            if 0 < len(rows) < len(self.numbers):
                yield Fold(rows, cases.take(rows))


def assign_folds(cases: CasesT) -> Folds[CasesT]:
    """Assign the cases, which must be `in_order`, to stratified folds.

    Each class is dealt a shuffled deck of fold numbers, one card to a case, or to a subject. A row that
    counts several independent cases is split among the folds, just as if it had been written out.
    Weights play no part.
    """
    classes = cases.positive.view(np.int8) if isinstance(cases, BinaryCases) else cases.classes
    if cases.subjects is not None:
        return Folds(cases, _assign_subjects(classes, cases.subjects, cases.counts))
    members = [np.flatnonzero(classes == k) for k in range(classes.max() + 1)]
    if cases.counts is None:
        folds = np.empty(len(classes), dtype=np.int8)
        for k, rows in enumerate(members):
            folds[rows] = np.resize(_deck(len(rows), k).astype(np.int8), len(rows))
        return Folds(cases, folds)
    shares = np.empty((len(classes), FOLDS), dtype=np.int64)
    for k, rows in enumerate(members):
        ends = np.append(0, np.cumsum(cases.counts[rows]))
        deck = _deck(int(ends[-1]), k)
        so_far = np.vstack(
            (np.zeros(FOLDS, dtype=np.int64), np.cumsum(np.eye(FOLDS, dtype=np.int64)[deck], axis=0))
        )
        rounds, rest = np.divmod(ends, len(deck))
        shares[rows] = np.diff(rounds[:, None] * so_far[-1] + so_far[rest], axis=0)
    rows, numbers = np.nonzero(shares)
    return Folds(replace(cases.take(rows), counts=shares[rows, numbers]), numbers.astype(np.int8))


def _assign_subjects(
    classes: Ints | NDArray[np.int8], subjects: Ints, counts: Ints | None
) -> NDArray[np.int8]:
    """Return each row's fold, keeping subjects whole.

    A subject is stratified by the rarest class that it has. For balance, those with most of it go first.
    """
    first_row = np.full(subjects.max() + 1, len(subjects))
    np.minimum.at(first_row, subjects, np.arange(len(subjects)))
    folds = np.full(len(first_row), -1, dtype=np.int8)
    for k in np.argsort(np.bincount(classes, counts), kind="stable").tolist():
        rows = np.flatnonzero(classes == k)
        sizes = np.bincount(subjects[rows], None if counts is None else counts[rows], len(folds))
        members = np.flatnonzero((sizes > 0) & (folds < 0))
        members = members[np.argsort(first_row[members])]
        order = np.lexsort((shuffled(len(members), k * _LONGEST_DECK), -sizes[members]))
        folds[members[order]] = (np.arange(len(members)) + 3 * k) % FOLDS
    return folds[subjects]


def _deck(cases: int, salt: int) -> Ints:
    """Return evenly many of each fold number, shuffled, for a class of so many cases."""
    # The salt also moves the start, so that the odd cases of small classes do not share a fold.
    return (shuffled(min(max(cases, 1), _LONGEST_DECK), salt * _LONGEST_DECK) + 3 * salt) % FOLDS


def shuffled(size: int, skipped: int = 0) -> Ints:
    """Return a fixed permutation of `range(size)`.

    It uses SplitMix64 (Steele, Lea and Flood, 2014), since numpy may change its own random streams.
    """
    keys = (np.arange(size, dtype=np.uint64) + np.uint64(1 + skipped)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.argsort(keys ^ (keys >> np.uint64(31)))
