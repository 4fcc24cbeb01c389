"""The file of a cost matrix, whose rows are the true classes unless its headings say otherwise."""

import re
from pathlib import Path

import numpy as np

from informe.errors import InputError
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.roles.costs import are_valid_costs
from informe.reading.shapes.matrix import first_column, read_axis, stated_roles
from informe.reading.table import Table
from informe.reading.values.labels import label_key
from informe.settings.decision_values import CostMatrix
from informe.settings.validation import Settings


def with_cost_matrix_read(settings: Settings) -> Settings:
    """Return the settings with the cost matrix in place of its file's name, so that the results hold it."""
    if not isinstance(settings.cost_matrix, str):
        return settings
    try:
        (table,) = read_tables(Path(settings.cost_matrix), Hints())
        matrix = _read_costs(table, settings.decimal)
    except InputError as error:
        # The sheet and the engine are those of the data, so they cannot settle a doubt about this file.
        choices = [choice for choice in error.choices if not choice.options.keys() & {"sheet", "engine"}]
        if len(choices) == len(error.choices):
            raise
        raise InputError("cost_matrix_not_alone", choices, reason=error.cause) from None
    return settings.model_copy(update={"cost_matrix": matrix})


def _read_costs(table: Table, decimal_mark: str | None) -> CostMatrix:
    """Read the costs by true class, and then by predicted class."""
    dataset, names = Dataset([table], decimal_mark), [name for name in table.header[1:] if name]
    for name in names:
        costs = dataset.numbers(name)
        dataset.refuse_any(name, np.isnan(costs), Message("matrix_cost_missing"))
        dataset.refuse_any(name, ~are_valid_costs(costs), Message("matrix_cost_out_of_range"))
    down, across = read_axis(first_column(table)), read_axis(names)
    if len(set(map(label_key, down.classes))) < len(down.classes):
        raise InputError("matrix_class_repeated", title=table.title)
    roles = stated_roles(re.split(r"[/|]", table.header[0])[0], down, across)
    if len(roles) > 1:
        raise InputError("cost_matrix_rows_unknown", title=table.title)
    by_column = {
        label: dict(zip(down.classes, dataset.numbers(name).tolist(), strict=True))
        for label, name in zip(across.classes, names, strict=True)
    }
    if roles == {"prediction"}:
        return by_column
    return {real: {answer: costs[real] for answer, costs in by_column.items()} for real in down.classes}
