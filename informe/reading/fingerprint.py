"""A hash of the cases as they were understood: the same for a frame, a re-saved file or counted rows."""

import hashlib
import json
from collections.abc import Sequence
from itertools import product

import numpy as np

from informe.arrays import blocks
from informe.cases import BinaryCases, Cases, groupings
from informe.reading.partitions import PartitionCases
from informe.reading.values.labels import label_key


def fingerprint(*parts: Cases) -> str:
    """Return the SHA-256 of sets of sorted cases. Equal rows are hashed once, with their count."""
    digest = hashlib.sha256()
    for cases in parts:
        columns = cases.contents()
        is_new = np.zeros(len(columns[0]), dtype=bool)
        is_new[0] = True
        for column in columns:
            is_new[1:] |= column[1:] != column[:-1]
        starts = np.flatnonzero(is_new)
        counts = (
            np.diff(starts, append=len(is_new))
            if cases.counts is None
            else np.add.reduceat(cases.counts, starts)
        )
        names = [list(map(label_key, each)) for each in _names(cases)]
        digest.update(json.dumps([len(starts), *names]).encode())
        for column, rows in product(columns, blocks(len(is_new))):
            # Adding zero turns -0.0 into 0.0.
            digest.update((column[rows][is_new[rows]] + 0.0).astype("<f8", copy=False).data)
        digest.update(counts.astype("<i8", copy=False).data)
    return digest.hexdigest()


def fingerprint_partitions(partitions: Sequence[PartitionCases]) -> str:
    """Hash all the partitions and which one is judged, but not the order in which they are shown."""
    parts = [
        (label_key(part.name), part.is_judged, fingerprint(*dict.fromkeys([part.cases, part.scored])))
        for part in partitions
    ]
    return hashlib.sha256(json.dumps(sorted(parts)).encode()).hexdigest()


def _names(cases: Cases) -> list[tuple[str, ...]]:
    """Return the labels that the cases' codes stand for: classes, groups, grades and levels."""
    slices = [grouping.names for grouping in groupings(cases)]
    if not isinstance(cases, BinaryCases):
        return [cases.labels, *slices]
    grades = [cases.grades.names] if cases.grades else []
    return [(), *slices, *grades, *(model.levels for model in cases.models if model.levels)]
