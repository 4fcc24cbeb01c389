"""Stray quotes in delimited text, which make one cell of several rows and would lose them unnoticed."""

import re
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.questions import ask
from informe.reading.table import Table, categories, decode_categories
from informe.settings.notation import possible_numbers

_SAMPLE_CELLS = 50  # cells that show whether a column holds numbers


def check_quotes(table: Table, is_well_formed: Callable[[], bool], confirmed: Sequence[str]) -> None:
    """Refuse a cell that holds whole rows because a quote never closed.

    A well-formed file may hold anything in its cells. It is only questioned where it would read as more
    cases if two of its quotes were plain characters.
    """
    suspects = list(_cells_with_a_full_line(table))
    if suspects and not is_well_formed():
        raise InputError("quotes_swallow_rows", title=table.title, row=int(table.rows[suspects[0][1]]))
    for column, at in suspects:
        if _splits_into_cases(table, column, at):
            ask(InputError("cell_may_hold_rows", title=table.title, row=int(table.rows[at])), confirmed)


def _cells_with_a_full_line(table: Table) -> Iterator[tuple[int, int]]:
    """Yield the column and the position of each cell in which a line has as many fields as the header."""
    separator = re.escape(table.separator or "")
    field = rf"[^\n{separator}]*"
    whole_row = rf"\n{field}(?:{separator}{field}){{{min(len(table.header) - 1, 500)}}}(?:\n|$)"
    for column, stored in enumerate(table.columns):
        if pa.types.is_floating(stored.type) or (
            pa.types.is_dictionary(stored.type) and not any("\n" in text for text in categories(stored))
        ):
            continue
        matches = pc.match_substring_regex(decode_categories(stored), whole_row).combine_chunks()
        yield from ((column, at) for at in pc.indices_nonzero(matches).to_pylist())


def _splits_into_cases(table: Table, column: int, at: int) -> bool:
    """Tell whether a cell starts with the end of a row, ends with the start of another, and holds a case."""
    width = len(table.header)
    first, *rest = (line.split(table.separator) for line in table.columns[column][at].as_py().split("\n"))
    if len(first) != width - column or len(rest[-1]) != column + 1:
        return False
    return any(len(fields) == width and _looks_like_a_case(table, fields) for fields in rest)


def _looks_like_a_case(table: Table, fields: Sequence[str]) -> bool:
    """Tell whether fields have numbers where the table does or, in a table of labels, one of its labels."""
    samples = (cells[:_SAMPLE_CELLS].cast(pa.string()).drop_null().to_pylist() for cells in table.columns)
    filled = [(field.strip(), sample) for field, sample in zip(fields, samples, strict=True) if field.strip()]
    if under_numbers := [field for field, sample in filled if sample and all(map(possible_numbers, sample))]:
        return all(map(possible_numbers, under_numbers))
    return any(field in sample for field, sample in filled)
