"""Questions about a model's numbers: codes among probabilities, and limits that leave a value in doubt.

They are asked once the models are chosen, so that a column with no role raises none.
"""

from collections.abc import Iterable

import numpy as np

from informe.arrays import Flags
from informe.errors import InputError
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles.model_scores import (
    CODE_QUESTION,
    Measurements,
    columns_with_codes,
    likely_codes,
    missing_choice,
    read_measurements,
    without_bare_codes,
)
from informe.reading.roles.models import ModelColumn
from informe.reading.table import matching_names
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL


def question_scores(dataset: Dataset, models: Iterable[ModelColumn], settings: Settings) -> None:
    """Ask about whatever has another reasonable reading in the models that give one number for each case."""
    for model in models:
        if len(model.columns) > 1 or model.levels or not isinstance(model.values, np.ndarray):
            continue
        name = model.name
        cells = without_bare_codes(dataset, name) if model.kind == "probability" else dataset
        read = read_measurements(cells, name)
        if model.kind == "probability" and (codes := likely_codes(dataset, read.values)):
            choices = [missing_choice(dataset, columns_with_codes(dataset, name, codes), codes)]
            ask(InputError(CODE_QUESTION, choices, column=name, codes=codes), dataset.settings.confirmed)
        _question_limits(cells, name, read)
        own = [cut for typed, cut in settings.threshold.items() if matching_names(typed, [name])]
        if isinstance(threshold := own[0] if own else settings.threshold.get(EVERY_MODEL), float):
            question_threshold(cells, name, threshold)


def _question_limits(dataset: Dataset, name: str, read: Measurements) -> None:
    """Ask about a limit that has measured values beyond it, since the cell's rank among them is unknown."""
    if not read.censored.any() or not len(measured := read.values[~read.censored & ~np.isnan(read.values)]):
        return
    among = (read.below & (read.limits > measured.min())) | (read.above & (read.limits < measured.max()))
    _ask_about_cell(dataset, name, among, "limit_among_values")


def question_threshold(dataset: Dataset, name: str, threshold: float) -> None:
    """Ask about a censored cell that could lie on either side of a threshold, as «>200» does of 250."""
    read = read_measurements(dataset, name)
    flags_all = (threshold <= 0) & (read.limits > 0)  # what is too small to measure is not negative
    unknown = (read.below & (threshold < read.values) & ~flags_all) | (read.above & (threshold > read.values))
    _ask_about_cell(dataset, name, unknown, "threshold_beyond_limit")


def _ask_about_cell(dataset: Dataset, name: str, rows: Flags, code: str) -> None:
    """Ask the question with this code about the first flagged cell, if there is one."""
    if rows.any():
        cells = (table.cells(name) for table in dataset.keeping(rows).tables if len(table.rows))
        ask(InputError(code, column=name, value=next(cells)[0].as_py()), dataset.settings.confirmed)
