"""A hash of the cases as they were understood: the same for a frame, a re-saved file or counted rows."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from informe.arrays import Flags, Ints, blocks
from informe.cases import (
    BinaryCases,
    Cases,
    Column,
    Feature,
    LabelFeature,
    features_by_name,
    groupings,
    in_order_of_features,
)
from informe.reading.partitions import PartitionCases
from informe.reading.values.labels import label_key
from informe.results.data import Core


def fingerprint(*parts: Cases) -> str:
    """Return the SHA-256 of sets of sorted cases. Equal rows are hashed once, with their count."""
    digest = hashlib.sha256()
    for cases in parts:
        columns = cases.contents()
        is_new = _differs_from_previous(columns)
        if cases.features:
            cases = in_order_of_features(cases, np.cumsum(is_new))
            inputs = list(map(_comparable, features_by_name(cases)))
            columns, is_new = [*columns, *inputs], is_new | _differs_from_previous(inputs)
        counts = _counts_of_runs(is_new, cases.counts)
        names = [list(map(label_key, each)) for each in _names(cases)]
        digest.update(json.dumps([len(counts), *names]).encode())
        for column, rows in product(columns, blocks(len(is_new), 2**15)):
            values = column[rows] if len(counts) == len(is_new) else column[rows][is_new[rows]]
            digest.update((values + 0.0).astype("<f8", copy=False).data)  # adding zero turns -0.0 into 0.0
        digest.update(counts.astype("<i8", copy=False).data)
    return digest.hexdigest()


def fingerprint_and_core(cases: Cases, scored: Cases) -> tuple[str, Core]:
    """Fingerprint the judged and the scored cases, and then the core of the judged ones.

    The core lacks the columns that the cases are sorted by last, so they stay sorted.
    """
    whole = fingerprint(cases) if scored is cases else fingerprint(cases, scored)
    bare = replace(cases, groups=(), features=(), periods=None, weights=None, subjects=None)
    is_whole = scored is cases and not (groupings(cases) or cases.features or cases.sampling.has_design)
    columns = [*(grouping.column for grouping in cases.groups), *(each.name for each in cases.features)]
    core = Core(fingerprint=whole if is_whole else fingerprint(bare), breakdowns=tuple(sorted(columns)))
    return whole, core


def _counts_of_runs(is_new: Flags, counts: Ints | None) -> Ints:
    """Count the cases in each run of equal rows."""
    if counts is not None:
        return np.add.reduceat(counts, np.flatnonzero(is_new))
    if is_new.all():
        return np.ones(len(is_new), dtype=np.int64)
    return np.diff(np.flatnonzero(is_new), append=len(is_new))


def _differs_from_previous(columns: Sequence[Column]) -> Flags:
    """Flag the first row, and each one that differs from the row before it."""
    is_new = np.zeros(len(columns[0]), dtype=np.bool_)
    is_new[0] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def _comparable(feature: Feature) -> Column:
    """Return an input's column, with infinity for a missing number, since NaN is not equal to itself."""
    return feature.codes if isinstance(feature, LabelFeature) else np.fmin(feature.values, np.inf)


def fingerprint_partitions(partitions: Sequence[PartitionCases]) -> str:
    """Hash all the partitions and which one is judged, but not the order in which they are shown."""
    parts = [
        (label_key(part.name), part.is_judged, fingerprint(*dict.fromkeys([part.cases, part.scored])))
        for part in partitions
    ]
    return hashlib.sha256(json.dumps(sorted(parts)).encode()).hexdigest()


def _names(cases: Cases) -> list[tuple[str, ...]]:
    """Return the labels that the cases' codes stand for: classes, groups, inputs, grades and levels."""
    slices = [grouping.names for grouping in groupings(cases)]
    for feature in features_by_name(cases):
        slices.append((feature.name, *(feature.levels if isinstance(feature, LabelFeature) else ())))
    if not isinstance(cases, BinaryCases):
        return [cases.labels, *slices]
    grades = [cases.grades.names] if cases.grades else []
    return [(), *slices, *grades, *(model.levels for model in cases.models if model.levels)]
