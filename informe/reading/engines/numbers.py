"""Reading a column of scores inside an engine, as `values/numbers.py` and `values/codes.py` do in memory."""

import re
from collections.abc import Collection

import narwhals as nw
import pyarrow.compute as pc

from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.reading.dataset import ROUNDING, Dataset
from informe.reading.engines.roles import SAMPLE_ROWS, read_first_rows
from informe.reading.engines.source import EngineTable
from informe.reading.roles.model_scores import bare_codes, has_a_unit
from informe.reading.table import Table, first_true, matching_names
from informe.reading.values.codes import codes_of
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY
from informe.reading.values.numbers import LIMIT_SIGN, has_decimal_commas, shown_decimal_mark
from informe.records import Record
from informe.settings.notation import AMBIGUOUS_NUMBER, folded, possible_numbers
from informe.settings.validation import Settings


class ParsedColumn(Record, eq=False):
    """The expressions that read a column as floats and flag its missing cells."""

    values: nw.Expr
    is_missing: nw.Expr  # apart from the values, since Spark may turn what it cannot read into a null
    decimal_mark: str | None = None  # that its text was parsed with, if a cell had one


def as_number(source: EngineTable, column: str, settings: Settings) -> ParsedColumn | None:
    """Parse a column as floats, with its missing codes emptied. Return None if it holds labels."""
    name = source.name(column)
    own, bare = (
        codes_of(source.blank, name, settings.missing),
        bare_codes(Dataset([source.blank], settings=settings)),
    )
    kind = next((kind for typed, kind in settings.kinds.items() if matching_names(typed, [name])), None)
    if bare and (kind == "probability" or not (kind or has_a_unit(name, settings))):
        parsed = _parsed(source, column, [*own, *bare], settings)
        if parsed is None or kind or _are_probabilities(source, parsed.values):
            return parsed
    return _parsed(source, column, own, settings)


def _are_probabilities(source: EngineTable, values: nw.Expr) -> bool:
    """Tell whether all the values lie from 0 to 1. Only then does a code that names no column apply."""
    strays = source.frame.select(values.alias("value")).filter(
        ~nw.col("value").is_between(-ROUNDING, 1 + ROUNDING)
    )
    return not len(source.collected(strays.head(1)))


def _parsed(
    source: EngineTable, column: str, codes: Collection[str], settings: Settings
) -> ParsedColumn | None:
    """Parse a column with these codes as empty cells. A code that is a number matches in any spelling."""
    numbers = [min(readings) for readings in map(possible_numbers, codes) if len(readings) == 1]
    words = {
        form for code in codes if len(possible_numbers(code)) != 1 for form in (code.lower(), folded(code))
    }
    cells, kind = nw.col(column), source.frame.collect_schema()[column]
    if kind.is_numeric():
        # Converted through text, as in memory, so that a 32-bit 0.7 stays 0.7.
        values = (cells.cast(nw.String) if kind in (nw.Float32, nw.Decimal) else cells).cast(nw.Float64)
        parsed: ParsedColumn | None = ParsedColumn(values.fill_nan(None), values.fill_nan(None).is_null())
    else:
        parsed = _parsed_text(source, column, words, settings) if kind == nw.String else None
    if parsed is None or not numbers:
        return parsed
    is_code = parsed.values.is_in(numbers).fill_null(False)
    return ParsedColumn(
        nw.when(~is_code).then(parsed.values), parsed.is_missing | is_code, parsed.decimal_mark
    )


def _parsed_text(
    source: EngineTable, column: str, words: set[str], settings: Settings
) -> ParsedColumn | None:
    """Parse a column of text by the decimal mark of its first cells. `words` are its codes, in lower case."""
    cells, name = nw.col(column), source.name(column)
    is_missing = (
        cells.str.strip_chars().str.to_lowercase().is_in(sorted(EMPTY | MAYBE_EMPTY | words)).fill_null(True)
    )
    if not any(word[:1].isdigit() for word in words):
        starts_with_a_digit = (cells >= nw.lit("0")) & (cells < nw.lit(":"))  # far cheaper to test
        is_missing = nw.when(starts_with_a_digit).then(False).otherwise(is_missing)
    sample = source.cells(source.frame.filter(~is_missing).head(SAMPLE_ROWS))
    texts = sample.cells(name).unique().to_pylist()
    numbers = sum(bool(possible_numbers(text)) for text in texts)
    if numbers < len(texts) and (len(texts) <= MOST_CLASSES or 2 * numbers < len(texts)):
        return None
    if any(re.match(LIMIT_SIGN, text) for text in texts):
        raise InputError("engine_given_limits", title=source.blank.title, column=name)
    cells = nw.when(~is_missing).then(cells.str.replace_all("−", "-", literal=True))
    mark = shown_decimal_mark(sample, name, settings.decimal)
    if (settings.decimal or mark) == ",":  # then a point must fail
        cells = cells.str.replace_all(".", "·", literal=True).str.replace_all(",", ".", literal=True)
    return ParsedColumn(cells.cast(nw.Float64), is_missing, mark)


def mark_of_other_columns(source: EngineTable, counted: Table) -> str | None:
    """Return a comma if the counted cells leave the mark in doubt, and the file has decimal commas."""
    doubtful = rf"^\W*{AMBIGUOUS_NUMBER}\W*$"
    if all(first_true(pc.match_substring_regex(cells, doubtful)) is None for cells in counted.texts):
        return None
    return "," if has_decimal_commas(read_first_rows(source)) else None
