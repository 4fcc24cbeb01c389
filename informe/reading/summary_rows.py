"""Which of the new rows that look like totals, notes or headings are not cases.

A report drops such rows by their looks. Here that could leave a customer called «Suma» undecided, so the
model's own cells must show that the row is no case.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags
from informe.errors import InputError
from informe.reading.table import Table
from informe.reading.values.labels import label_key
from informe.reading.values.numbers import numbers
from informe.settings.notation import folded, possible_numbers

_MEAN = re.compile(r"medias?|promedios?|mean|average")
_LEAST_SUMMED = 2  # rows, for a figure to be their sum or their mean


def with_summaries_emptied(
    table: Table, columns: Sequence[str], labels: Collection[str], decimal_mark: str | None
) -> Table:
    """Empty the rows that are no cases, and list only those as the table's other rows.

    `columns` are those of the models, and `labels` are the keys of the words that a case may have in them.
    """
    if not table.other_rows:
        return table
    suspected = np.isin(table.rows, table.other_rows)
    others = table.keeping(~suspected)
    is_summary = np.zeros_like(suspected)
    for at in np.flatnonzero(suspected).tolist():
        texts = [str(cells[at].as_py() or "").strip() for cells in table.columns]
        read = {name: text for name in columns if (text := texts[table.position(name)])}
        is_mean = any(_MEAN.fullmatch(folded(text)) for text in texts)
        is_summary[at] = texts == list(table.header) or any(
            _sums_up(text, others, name, is_mean, decimal_mark) or not _is_answer(text, labels)
            for name, text in read.items()
        )
    return replace(_emptied(table, is_summary), other_rows=tuple(table.rows[is_summary].tolist()))


def _is_answer(text: str, labels: Collection[str]) -> bool:
    """Tell whether a model could have written this: a known label, a number or a vector."""
    return label_key(text) in labels or bool(re.fullmatch(r"[\W\deE]*\d[\W\deE]*", text))


def _sums_up(text: str, others: Table, name: str, is_mean: bool, decimal_mark: str | None) -> bool:
    """Tell whether a cell holds the sum or the mean of its column, to the digits that it shows."""
    with suppress(InputError):
        values = numbers(others, name, decimal_mark)
        values = values[~np.isnan(values)]
        if len(values) >= _LEAST_SUMMED:
            figure = float(values.mean() if is_mean else values.sum())
            places = len(decimals[1]) if (decimals := re.search(r"[.,](\d+)$", text)) else 0
            # A total may come from digits that the cells above it do not show.
            tolerance = max(0.5 * 10.0**-places, abs(figure) * (0.0 if is_mean else 0.001), 1e-9)
            return any(abs(number - figure) <= tolerance for number in possible_numbers(text))
    return False


def _emptied(table: Table, rows: Flags) -> Table:
    flags = pa.array(rows)
    return replace(table, columns=tuple(pc.if_else(flags, None, cells) for cells in table.columns))
