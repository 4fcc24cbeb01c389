"""A column's cells as numbers, however people write them.

One decimal mark serves a whole column. Where the cells leave it in doubt, the column is refused.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Floats
from informe.errors import Choice
from informe.messages import Message
from informe.reading.table import Cells, Table, first_true
from informe.reading.values.labels import BOOLEANS, EMPTY, MAYBE_EMPTY
from informe.settings.notation import AMBIGUOUS_NUMBER, number_pattern

LIMIT_SIGN = r"^\s*(?:[<>]=?|[≤≥])\s*([-−+]?[.,]?\d)"  # with the start of its number, as in «<0,01»
_SAMPLE_CELLS = 2000  # cells that settle the decimal mark in nearly every file
_PATTERNS = {mark: f"^{number_pattern(mark)}%?$" for mark in ".,"}


def numbers(table: Table, name: str, decimal_mark: str | None = None, whole: bool = False) -> Floats:
    """Read a column as floats, with NaN where one is missing. `whole` says that it holds counts."""
    table.refuse_uncalculated(name)
    cells = table.cells(name)
    if pa.types.is_float32(cells.type) or pa.types.is_decimal(cells.type):
        # Converted through text: widened directly, a 32-bit 0.7 would fall under the threshold 0.7.
        values = _floats(cells.cast(pa.string()))
    elif not pa.types.is_string(cells.type):
        values = _floats(cells)
    else:
        values = _parse_text(table, name, decimal_mark or decimal_mark_of(table, name, whole))
    if (infinite := np.isinf(values)).any():
        raise table.refusal(name, int(infinite.argmax()), Message("cell_infinite"))
    return values


def decimal_mark_of(table: Table, name: str, whole: bool = False) -> str:
    """Infer a column's decimal mark from its cells or, failing that, from the file. Refuse if in doubt."""
    cells = table.cells(name)
    if mark := _majority_mark(cells[:_SAMPLE_CELLS]) or _majority_mark(cells):
        return mark
    text = _digits(cells)
    at = first_true(pc.match_substring_regex(text, f"^{AMBIGUOUS_NUMBER}%?$"))
    if at is None:
        return "."
    written = "." if "." in text[at].as_py() else ","
    if whole and first_true(pc.match_substring_regex(text, r"^\d+$|[.,]\d*[1-9]")) is not None:
        return "," if written == "." else "."  # counts have no decimals, unless all end in .000
    if not whole and written == "." and table.separator == "," and not has_decimal_commas(table):
        return "."
    shown = (table.decimal_mark, *(_majority_mark(other[:_SAMPLE_CELLS]) for other in table.texts))
    if len(elsewhere := set(filter(None, shown))) == 1:
        return elsewhere.pop()
    words = {",": "coma", ".": "punto"}
    choices = [Choice({"decimal": words[mark]}, Message("decimal_mark_is", mark=mark)) for mark in words]
    raise table.refusal(name, at, Message("cell_doubtful_decimal_mark"), choices)


def shown_decimal_mark(table: Table, name: str, given: str | None) -> str | None:
    """Return the mark that a column of a text file was read with, or None if no cell depended on one."""
    cells = table.cells(name)
    if not pa.types.is_string(cells.type):
        return table.decimal_mark
    parts = (cells[:_SAMPLE_CELLS], cells)
    if all(first_true(pc.match_substring_regex(part, r"[.,]\d")) is None for part in parts):
        return None
    mark = given or decimal_mark_of(table, name)
    return None if table.sheet and mark == "." else mark  # a workbook's own numbers have no mark


def words_in(table: Table, name: str) -> list[str]:
    """List the distinct cells of a column that are neither numbers nor missing."""
    cells = table.cells(name).cast(pa.string()).unique()
    is_number = pc.match_substring_regex(_normalise(cells), "|".join(_PATTERNS.values()))
    return [text.strip() for text in cells.filter(pc.invert(is_number)).to_pylist()]


def are_numbers(texts: Sequence[str]) -> list[bool]:
    """Tell of each text whether it is a number, a limit such as «<0,01», or a mark of a missing number."""
    matches = pc.match_substring_regex(_digits(pa.array(texts, pa.string())), "|".join(_PATTERNS.values()))
    return list(matches.fill_null(True).to_pylist())


def has_decimal_commas(table: Table) -> bool:
    """Tell whether a column of numbers has decimal commas. A stray «3,5» among comments does not count."""

    def is_of_numbers(cells: Cells) -> bool:
        return bool(pc.mean(pc.match_substring_regex(_digits(cells), _PATTERNS[","])).as_py() > 0.5)

    samples = (cells[:_SAMPLE_CELLS] for cells in table.texts)
    return table.decimal_mark == "," or any(_majority_mark(s) == "," and is_of_numbers(s) for s in samples)


def plain_decimal_mark(cells: Cells) -> str | None:
    """Return the decimal mark of the first cells, if all are bare numbers and one leaves no doubt."""
    texts = cells[:50].drop_null().to_pylist()
    for mark in ".,":
        bare = re.compile(rf"-?\d+(\{mark}\d+)?([eE][+-]?\d+)?")
        if all(map(bare.fullmatch, texts)) and any(
            mark in text and not re.fullmatch(AMBIGUOUS_NUMBER, text) for text in texts
        ):
            return mark
    return None


def _majority_mark(cells: Cells) -> str | None:
    """Return the mark of most of the cells that can be read in only one way, if there are any."""
    text = _digits(cells.filter(pc.match_substring_regex(cells, "[.,]")))
    point, comma = (pc.match_substring_regex(text, pattern) for pattern in _PATTERNS.values())
    points, commas = (pc.sum(pc.and_not(a, b)).as_py() or 0 for a, b in ((point, comma), (comma, point)))
    return ("." if points >= commas else ",") if points or commas else None


def _parse_text(table: Table, name: str, mark: str) -> Floats:
    """Parse a column of text with this decimal mark, allowing thousands, currency signs and %."""
    cells = table.cells(name)
    if mark == ".":
        try:
            return _floats(cells)
        except pa.ArrowInvalid:
            pass  # not plain numbers: tidy them
    text = _normalise(cells)
    if first_true(pc.match_substring_regex(text, f"^{AMBIGUOUS_NUMBER}%?$")) is None:
        # Typed by hand, a column may mix 0,5 and 0.5, and neither can mean anything else.
        text = pc.replace_substring_regex(text, r"^([+-]?\d*)[.,](\d+%?)$", rf"\1{mark}\2")
    if (at := first_true(pc.invert(pc.match_substring_regex(text, _PATTERNS[mark])))) is not None:
        raise table.refusal(name, at, _describe_fault(text[at].as_py(), mark))
    text = pc.replace_substring_regex(text, "[, '+]" if mark == "." else "[. '+]", "")
    values = _floats(pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2"))
    percent = pc.ends_with(text, "%").fill_null(False).to_numpy()
    if percent.any() and (bare := ~percent & (values > 1)).any():
        raise table.refusal(name, int(bare.argmax()), Message("cell_lacks_percent_sign"))
    return values


def _floats(cells: Cells) -> Floats:
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(), dtype=np.float64)


def _describe_fault(text: str, mark: str) -> Message:
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return Message("cell_infinite")
    if re.match(LIMIT_SIGN, text):
        return Message("cell_is_a_limit")
    if first_true(pc.match_substring_regex(pa.array([text]), "|".join(_PATTERNS.values()))) is None:
        return Message("cell_not_a_number")
    return Message("cell_other_decimal_mark", mark=mark)


def _digits(cells: Cells) -> Cells:
    """Normalise the cells and drop the sign of a limit, whose number shows a decimal mark like any other."""
    return pc.replace_substring_regex(_normalise(cells), LIMIT_SIGN, r"\1")


def _normalise(cells: Cells) -> Cells:
    """Put the cells in lower case, drop currency signs and stray spaces, and make missing values null."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    text = pc.replace_substring_regex(pc.replace_substring(text, "−", "-"), r"\pZ+", " ")
    text = pc.replace_substring_regex(text, r"^'|[€$£] ?| (?:[€$£]|(%))$", r"\1")
    words = dict.fromkeys(EMPTY | MAYBE_EMPTY) | BOOLEANS
    meanings = pa.array(list(words.values()), pa.string())
    positions = pc.index_in(text, pa.array(list(words)))
    return pc.if_else(pc.is_valid(positions), meanings.take(positions), text)
