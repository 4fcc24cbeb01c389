"""The report's decimal marks, applied to new rows.

«1.967» may be nearly two or nearly two thousand. If the other rows settled that, a row's decision would
depend on which rows came with it.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import Choice
from informe.messages import Message
from informe.reading.table import Cells, Table, first_true
from informe.reading.values.codes import without_codes
from informe.settings.notation import number_pattern

# What may stand before or after a number: spaces, currency, a percent sign or the sign of a limit.
_BEFORE, _AFTER = r"[\s\pZ'<>=≤≥€$£−+-]*", r"[\s\pZ€$£%]*"
_OTHER_MARK = {".": ",", ",": "."}
_ENOUGH_CELLS = 3  # that fit only the other mark, to show that the rows were saved in another way


def with_marks(table: Table, marks: Mapping[str, str], missing: Sequence[str]) -> Table:
    """Rewrite each cell that fits both decimal marks, so that it reads only as the report read its column."""
    for name, mark in marks.items():
        if len(table.matches(name)) == 1 and pa.types.is_string(table.cells(name).type):
            table = _with_mark(without_codes(table, name, missing), name, mark)
    return table


def _with_mark(table: Table, name: str, mark: str) -> Table:
    """Settle a column's doubtful cells, unless it clearly has the other mark. Refuse if a few cells have."""
    cells, other = table.cells(name), _OTHER_MARK[mark]
    if first_true(pc.match_substring_regex(cells, _doubtful(".,"))) is None:
        return table
    contrary = pc.and_not(_fits(cells, other), _fits(cells, mark))
    if (pc.sum(contrary).as_py() or 0) >= _ENOUGH_CELLS:
        return table
    if (at := first_true(contrary)) is not None:
        words = {",": "coma", ".": "punto"}
        choices = [Choice({"decimal": words[m]}, Message("decimal_mark_is", mark=m)) for m in (other, mark)]
        raise table.refusal(name, at, Message("cell_against_report_mark", mark=mark), choices)
    cells = pc.replace_substring_regex(cells, _doubtful(other), r"\1\2\3")
    return table.with_cells(name, pc.replace_substring_regex(cells, _doubtful(mark), rf"\1{mark}\20\3"))


def _doubtful(marks: str) -> str:
    """Return the regex of a cell such as 1.967, with a group for each side of the mark and for the rest."""
    return rf"^({_BEFORE}[1-9]\d{{0,2}})[{marks}](\d{{3}})({_AFTER})$"


def _fits(cells: Cells, mark: str) -> Cells:
    return pc.match_substring_regex(cells, f"^{_BEFORE}{number_pattern(mark)}{_AFTER}$")
