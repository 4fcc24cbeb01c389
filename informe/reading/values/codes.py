"""Codes for missing data: the values that the option `missing` declares to be empty cells."""

from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from informe.reading.table import Cells, Table
from informe.reading.values.labels import label_key
from informe.settings.notation import possible_numbers


def codes_of(table: Table, name: str, missing: Sequence[str]) -> list[str]:
    """Return the codes that were given for this column, as COL=VALUE. The name may hold an = of its own."""
    return [
        entry[at + 1 :].strip()
        for entry in missing
        for at, sign in enumerate(entry)
        if at and sign == "=" and table.matches(entry[:at].strip()) == [table.position(name)]
    ]


def without_codes(table: Table, name: str, missing: Sequence[str]) -> Table:
    """Empty the cells of a column that hold a code which was given for it."""
    return emptied(table, name, codes_of(table, name, missing))


def emptied(table: Table, name: str, codes: Collection[str]) -> Table:
    """Empty the cells of a column that hold one of these codes, in any spelling: -1, -1.0 or −1,00."""
    if not codes:
        return table
    cells = table.cells(name)
    is_code = pc.is_in(cells.cast(pa.string()), pa.array(_spellings_in(cells, codes), pa.string()))
    return table.with_cells(name, pc.if_else(is_code, pa.scalar(None, cells.type), cells))


def _spellings_in(cells: Cells, codes: Collection[str]) -> list[str]:
    """List the texts under which the codes appear in a column."""
    texts = cells.unique().drop_null().cast(pa.string())
    keys, numbers = set(map(label_key, codes)), [possible_numbers(code) for code in codes]
    values = {value for readings in numbers if len(readings) == 1 for value in readings}
    if not any(0 < value < 1 for value in values):  # spares a loop over a million probabilities
        texts = texts.filter(pc.invert(pc.match_substring_regex(texts, r"^0[.,]0*[1-9]\d*$")))
    return [text for text in texts.to_pylist() if label_key(text) in keys or _is_among(text, values)]


def _is_among(text: str, values: Collection[float]) -> bool:
    """Tell whether a text can only mean one of these numbers."""
    readings = possible_numbers(text) if values else ()
    return len(readings) == 1 and min(readings) in values
