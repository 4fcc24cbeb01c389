"""The rows that are not judged, each counted once, under the first cause that leaves it out."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from informe.arrays import Flags
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns, RowSelection
from informe.results.data import Data, ExcludedRows, ExclusionCause


def count_exclusions(dataset: Dataset, whole: Columns, selection: RowSelection) -> tuple[ExcludedRows, ...]:
    """Count the rows that each cause leaves out. Those set aside are not in this dataset."""
    exclusions = [
        ExcludedRows(cause="filter", rows=dataset.filtered_out),
        ExcludedRows(cause="paired", rows=dataset.shape.paired_rows),
    ]
    uncounted = ~selection.kept
    if uncounted.any():
        for cause, model, rows in _causes(dataset, whole, selection):
            exclusions.append(ExcludedRows(cause=cause, model=model, rows=dataset.rows_in(rows & uncounted)))
            uncounted &= ~rows
    return tuple(each for each in exclusions if each.rows)


def with_rows_set_aside(data: Data, cause: ExclusionCause, rows: int) -> Data:
    """Add to the account some rows that were set aside before the others were read."""
    if not rows:
        return data
    exclusions = [*data.exclusions, ExcludedRows(cause=cause, rows=rows)]
    exclusions.sort(key=lambda each: get_args(ExclusionCause).index(each.cause))
    return data.model_copy(update={"exclusions": tuple(exclusions)})


def _causes(
    dataset: Dataset, whole: Columns, selection: RowSelection
) -> Iterator[tuple[ExclusionCause, str | None, Flags]]:
    """Yield each cause in turn, with the model that it concerns and all the rows that it applies to."""
    if not selection.lacks_outcomes:
        if dataset.unmatched is not None:
            yield "unmatched", None, dataset.unmatched
        yield "no_outcome", None, whole.truth.codes < 0
    gaps = {model.name: selection.gaps[model.name] for model in whole.models if model.name in selection.gaps}
    # A row that several models lack is charged to none, so that their order changes no count.
    is_shared = np.sum(list(gaps.values()), axis=0) > 1
    for name, rows in gaps.items():
        yield "no_prediction", name, rows & ~is_shared
    yield "no_prediction", None, selection.dropped
    if whole.counts is not None:
        yield "zero_count", None, whole.counts == 0
    if whole.weights is not None:
        yield "zero_weight", None, whole.weights == 0
