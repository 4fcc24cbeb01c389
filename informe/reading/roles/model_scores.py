"""A model's numbers: reading them, and deciding whether they are probabilities or scores.

A laboratory writes «<0,01» or «>200» for a value beyond what it can measure. Such a cell is censored: it is
read as a number just beyond its limit. That number depends on the cell alone, so a rule decides the cell
alike in the report and in new rows.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Floats
from informe.cases import Kind
from informe.errors import Choice, InputError
from informe.maxima import LARGEST_SCORE
from informe.messages import Message
from informe.reading.dataset import Dataset, clip_probabilities, is_out_of_range
from informe.reading.table import Table, first_true, matching_names
from informe.reading.values.codes import emptied, without_codes
from informe.reading.values.labels import MAYBE_EMPTY
from informe.reading.values.numbers import LIMIT_SIGN, are_numbers, shown_decimal_mark, words_in
from informe.reading.values.vocabulary import evident_order
from informe.records import Record
from informe.results.data import DecimalMark
from informe.settings.notation import possible_numbers
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL

CODE_QUESTION = "code_among_probabilities"
# A concentration is a unit anywhere in a name. Others need brackets, since «cm» may abbreviate anything.
_UNIT = re.compile(
    r"(?i:(?<![^\W_])(?:(?:[kmµμunpf]?(?:g|mol|eq|kat)|mcg|[kmµμu]?(?:ui|iu|u)|copias|copies)"
    r"[/_ .](?:[dmµμu]?l|kg|g|m[23²³]|mm[3³]|mmol|mol|24 ?h)|mm[_ ]?hg)(?![^\W_]))"
    r"|[(\[] *(?:(?:[kmµμunp]g|[kcmµμn]m|[mµμ]s|[dmµμf][lL]|min|seg)(?:[23²³]|/\w+)?"
    r"|m/s|mV|kPa|Hz|dB|[º°][CF]|ppm|lpm|bpm|años|días|horas|€|EUR|USD) *[)\]]"
)
_NAMES_A_PROBABILITY = re.compile(r"(?<![a-z])prob(?:a|s|abili\w+)?(?![a-z])", re.IGNORECASE)
# Words that stand for a very low or a very high value, and so are no missing data.
_MEANINGFUL = re.compile(
    r"^[<>≤≥]|^[+-]?\d|\d[.,]\d|detec|traza|trace|lo[dq]$|negativ|positiv|alto|bajo|inf|∞"
)
# A short or negative whole number, or one like 999 or 9998. A lone 731 is rather 0.731 with its point lost.
_USUAL_CODE = re.compile(r"-\d+|\d\d?|(\d)\1+\d")
_NUMBER_AND_UNIT = re.compile(r"([<>≤≥]? ?[+-]?\d[\d.,]*) ?[^\W\d][\w/]*")
_MOST_EXAMPLES = 3
_MOST_CODES = 3  # distinct values of a column that may all be codes
_FEW_FRACTIONS, _MANY_FRACTIONS = 3, 20  # distinct values from 0 to 1 that suggest or show probabilities
_SAMPLE_CELLS = 1000


class Measurements(Record, eq=False):
    """A column's numbers, and which of them are censored."""

    values: Floats  # a censored one is just beyond its limit
    limits: Floats  # as the cells write them
    below: Flags
    above: Flags

    @property
    def censored(self) -> Flags:
        """The rows that give a limit in place of a value."""
        return self.below | self.above


def read_scores(dataset: Dataset, name: str, kind: Kind | None, settings: Settings) -> tuple[Floats, Kind]:
    """Read a model's numbers, and return them with their kind. The user's `kind` overrides the guess."""
    if kind == "probability":
        return read_probabilities(dataset, name), kind
    read = None if kind or has_a_unit(name, settings) else _read_if_probabilities(dataset, name)
    read = read or read_measurements(dataset, name)
    values = read.values
    dataset.refuse_any(name, np.abs(values) > LARGEST_SCORE, Message("score_too_large"))
    if kind is not None:
        return values, kind
    is_measured = bool(_UNIT.search(name) or read.censored.any()) and not _NAMES_A_PROBABILITY.search(name)
    if _are_probabilities(values) and not is_measured:
        return clip_probabilities(values), "probability"
    if is_measured or has_a_unit(name, settings) or not likely_codes(dataset, values):
        _refuse_lost_decimals(dataset, name, values)
    elif CODE_QUESTION not in settings.confirmed:
        # Models are guessed on the likelier reading. If this column is one, `question_scores` then asks.
        return clip_probabilities(np.where(is_out_of_range(values), np.nan, values)), "probability"
    return values, "score"


def read_probabilities(dataset: Dataset, name: str) -> Floats:
    """Read a column that must hold probabilities, and refuse any number that is not between 0 and 1."""
    values = read_measurements(without_bare_codes(dataset, name), name).values
    if (faulty := is_out_of_range(values)).any():
        codes = likely_codes(dataset, values)
        choices = [missing_choice(dataset, columns_with_codes(dataset, name, codes), codes)] if codes else []
        dataset.refuse_any(name, faulty, Message("cell_not_a_probability"), choices)
    return clip_probabilities(values)


def columns_with_codes(dataset: Dataset, name: str, codes: list[str]) -> list[str]:
    """List this column and the others with the same codes, since a model may have one for each class."""
    names = [name]
    for other in filter(dataset.has, dataset.header):
        with suppress(InputError):  # it holds no numbers
            if other != name and likely_codes(dataset, dataset.numbers(other)) == codes:
                names.append(other)
    return names


def has_a_unit(name: str, settings: Settings) -> bool:
    """Tell whether a column has a unit, in its name or in the settings."""
    is_given = any(typed == EVERY_MODEL or matching_names(typed, [name]) for typed in settings.unit)
    return is_given or bool(_UNIT.search(name) and not _NAMES_A_PROBABILITY.search(name))


def read_measurements(dataset: Dataset, name: str) -> Measurements:
    """Read a column as numbers, among which there may be censored ones."""
    try:
        values = dataset.numbers(name)
    except InputError:
        if not dataset.has(name) or not any(_starts_with_numbers(table, name) for table in dataset.tables):
            raise
        return _read_censored(dataset, name)
    none = np.zeros(len(values), dtype=bool)
    return Measurements(values, values, none, none)


def first_limit(dataset: Dataset, name: str) -> str | None:
    """Return the first cell of a column that gives a limit, such as `<0,01`, if there is one."""
    for cells in (table.cells(name) for table in dataset.tables if table.matches(name)):
        if not pa.types.is_string(cells.type):
            continue
        if (at := first_true(pc.match_substring_regex(cells, r"^\s*[<≤>≥]"))) is not None:
            return str(cells[at].as_py())
    return None


def _starts_with_numbers(table: Table, name: str) -> bool:
    """Tell whether a column is text with a number or a limit among its first cells."""
    cells = table.cells(name)
    texts = cells.drop_null()[:_SAMPLE_CELLS].to_pylist() if pa.types.is_string(cells.type) else []
    return any(possible_numbers(re.sub(LIMIT_SIGN, "", text)) for text in texts)


def _read_censored(dataset: Dataset, name: str) -> Measurements:
    """Read the numbers without their signs < and >, and then move each limit to the side that it names."""
    tables = [without_codes(table, name, dataset.settings.missing) for table in dataset.tables]
    bare = replace(dataset, tables=[_without_signs(table, name) for table in tables])
    try:
        limits = bare.numbers(name)
    except InputError as error:
        words = sorted({word for table in bare.tables for word in words_in(table, name)})
        if not words or error.code != "faulty_cell":
            raise
        are_codes = len(words) <= _MOST_CODES and not any(_MEANINGFUL.search(word.lower()) for word in words)
        choices = [missing_choice(dataset, [name], words)] if are_codes else []
        choices += scale_choices(dataset, name)
        fault = _what_to_type(tables, name, error.facts["fault"])
        raise InputError(error.code, choices, **error.facts | {"fault": fault}) from None
    below, above = (
        np.concatenate([_flag_matches(table, name, rf"^\s*[{signs}]") for table in tables])
        for signs in ("<≤", ">≥")
    )
    values = limits.copy()
    for rows, side in ((below, -1), (above, 1)):
        distinct, positions = np.unique(limits[rows], return_inverse=True)
        values[rows] = np.array([_just_beyond(limit, side) for limit in distinct.tolist()])[positions]
    return Measurements(values, limits, below, above)


def _what_to_type(tables: Iterable[Table], name: str, fault: object) -> Message:
    """Say what to write in place of each text of a column of numbers, so that one correction is enough."""
    texts = list(dict.fromkeys(text for table in tables for text in words_in(table, name)))
    words = [text for text, is_number in zip(texts, are_numbers(texts), strict=True) if not is_number]
    numbers = {word: match[1] for word in words if (match := _NUMBER_AND_UNIT.fullmatch(word))}
    return Message(
        "score_is_a_word",
        fault=fault,
        with_units=dict(list(numbers.items())[:_MOST_EXAMPLES]),
        words=[word for word in words if word not in numbers],
        limit=next((text for text in texts if text not in words and re.match(LIMIT_SIGN, text)), None),
    )


def _without_signs(table: Table, name: str) -> Table:
    cells = table.cells(name)
    if not pa.types.is_string(cells.type):
        return table
    return table.with_cells(name, pc.replace_substring_regex(cells, LIMIT_SIGN, r"\1"))


def _flag_matches(table: Table, name: str, pattern: str) -> Flags:
    matches = pc.match_substring_regex(table.cells(name).cast(pa.string()), pattern)
    return np.asarray(matches.fill_null(False).to_numpy(), dtype=bool)


def _just_beyond(limit: float, side: int) -> float:
    """Move a limit by one in the second decimal place after its own: <0.01 is 0.0099, and >200 is 200.01.

    The next float would rank alike, but a threshold between it and the limit could not be printed.
    """
    decimals = len(np.format_float_positional(limit, trim="-").partition(".")[2])
    return float(Decimal(repr(limit)) + side * Decimal(f"1e-{decimals + 2}"))


def bare_codes(dataset: Dataset) -> list[str]:
    """List the missing values given with no column that a probability could not be."""
    bare = dataset.missing_in(None)
    return [code for code in bare if not any(0 <= value <= 1 for value in possible_numbers(code))]


def _read_if_probabilities(dataset: Dataset, name: str) -> Measurements | None:
    """Read a column without the codes that name no column, if what is left are probabilities."""
    if not bare_codes(dataset):
        return None
    read = read_measurements(without_bare_codes(dataset, name), name)
    return read if _are_probabilities(read.values) or likely_codes(dataset, read.values) else None


def without_bare_codes(dataset: Dataset, name: str) -> Dataset:
    """Empty the cells of a column of probabilities that hold a code which was given with no column."""
    if not (codes := bare_codes(dataset)):
        return dataset  # with the numbers that it has already read
    return replace(dataset, tables=[emptied(table, name, codes) for table in dataset.tables])


def likely_codes(dataset: Dataset, values: Floats) -> list[str]:
    """Return the values outside 0 to 1 if they look like codes among probabilities, or else none.

    They do if they are one value that repeats or, beside many probabilities, a few numbers such as -1 or 999.
    """
    outside = is_out_of_range(values)
    if not 0 < len(np.unique(values[outside][:_SAMPLE_CELLS])) <= _MOST_CODES:  # spares sorting a long column
        return []
    codes = [repr(code).removesuffix(".0") for code in np.unique(values[outside]).tolist()]
    fractions = len(np.unique(values[(values > 0) & (values < 1)]))
    is_repeated = len(codes) == 1 and dataset.rows_in(outside) > 1 and fractions >= _FEW_FRACTIONS
    are_usual = len(codes) <= _MOST_CODES and all(map(_USUAL_CODE.fullmatch, codes))
    return codes if is_repeated or (are_usual and fractions >= _MANY_FRACTIONS) else []


def missing_choice(dataset: Dataset, names: Iterable[str], codes: Collection[str]) -> Choice:
    """Offer to read these values of these columns as empty cells."""
    missing = [*dataset.settings.missing, *(f"{name}={code}" for name in names for code in codes)]
    return Choice({"missing": missing}, Message("score_codes_are_missing", codes=list(codes)))


def scale_choices(dataset: Dataset, name: str) -> list[Choice]:
    """Offer to read a column as a scale, if it has three labels or more and their order is evident."""
    labels = dataset.labels(name)
    levels = evident_order(labels.without(MAYBE_EMPTY).spellings.values()) if labels else []
    order = {"order": dataset.settings.order | {name: levels}}
    return [Choice(order, Message("labels_follow_this_order", levels=levels))] if len(levels) > 2 else []


def decimal_marks(dataset: Dataset, names: Iterable[str]) -> dict[str, DecimalMark]:
    """Return the decimal mark that each of these columns was read with, where the files agree on one."""
    marks: dict[str, DecimalMark] = {}
    for name in filter(dataset.has, names):
        shown = {shown_decimal_mark(table, name, dataset.decimal_mark) for table in dataset.tables} - {None}
        if len(shown) == 1:
            marks[dataset.name(name)] = "," if "," in shown else "."
    return marks


def _are_probabilities(values: Floats) -> bool:
    """Tell whether the values lie from 0 to 1, allowing a rounding error unless they are all tiny."""
    if not ((values < 0) | (values > 1)).any():
        return True
    return not is_out_of_range(values).any() and bool((values > 1e-3).any())


def _refuse_lost_decimals(dataset: Dataset, name: str, values: Floats) -> None:
    """Refuse huge whole numbers among small decimals: a foreign spreadsheet reads 0.731 as 731."""
    size = np.abs(values)
    whole = size == np.floor(size)
    fractions = size[~whole & ~np.isnan(size)]
    if len(fractions) and fractions.max() < 10 and len(np.unique(fractions[:1000])) >= 3:
        huge = whole & (size > 50 * max(1.0, float(fractions.max())))
        codes = [f"{code:.0f}" for code in np.unique(values[huge])]
        choices = [missing_choice(dataset, [name], codes)] if len(codes) == 1 else []
        dataset.refuse_any(name, huge, Message("lost_decimal_mark", column=name), choices)
