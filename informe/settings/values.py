"""The types of the settings on how data are read and judged, and the readers that all settings share.

Each type has a reader for what people type, which may grow stricter from one release to the next. Stored
settings skip it, and are only checked against the type and its bounds, which keep an untrusted value from
harming a page or a sum.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from babel import localedata
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from informe.cases import Kind
from informe.errors import InputError
from informe.maxima import (
    LARGEST_FLOOR,
    LONGEST_LINE,
    LONGEST_PROSE,
    MOST_CRITERIA,
    MOST_GROUPS,
    MOST_LEVELS,
)
from informe.messages import Message
from informe.options import Trait, keywords_with
from informe.questions import confirmable_codes
from informe.settings import notation
from informe.settings.notation import Condition, comparison_in, exclusion_in

EVERY_MODEL = "*"  # stands for the column in a threshold that names none
DeclaredKind = Literal[Kind, "logit"]  # logits are probabilities by the time that they are judged
TYPED = "typed"  # the validation context of values that come from a person


@contextmanager
def blaming_option(keyword: str) -> Iterator[None]:
    """Nest a refusal raised inside the block in one that names the option whose value was being read."""
    try:
        yield
    except InputError as error:
        raise InputError("invalid_option", error.choices, keyword=keyword, cause=error.cause) from None


def if_typed(read: Callable[[Any], object]) -> BeforeValidator:
    """Return a validator that applies `read` to typed values, and passes stored ones through."""

    def read_if_typed(value: Any, info: ValidationInfo) -> object:
        return read(value) if info.context == TYPED else value

    return BeforeValidator(read_if_typed)


def read_text(value: Any) -> str:
    """Read one value as text, refusing a list."""
    if isinstance(value, list | tuple | dict):
        raise InputError("list_for_one_value")
    return str(value)


def _pairs(value: Any, form: str | Message) -> list[tuple[str, Any]]:
    """Read (column, value) pairs from a mapping or from COL=VALUE texts. A refusal shows `form`."""
    if isinstance(value, Mapping):
        return [(str(column), item) for column, items in value.items() for item in notation.as_list(items)]
    split = str.rpartition if form == "COL=TIPO" else str.partition  # a label may hold an =, and a kind not
    pairs = []
    for text in read_names(value):
        if "=" not in text:
            raise InputError("malformed_pair", text=text, form=form)
        column, _, item = split(text, "=")
        if form == "VALOR=CLASE" and (sides := re.fullmatch(r"(.*?[^<>])=(.*)", text, re.DOTALL)):
            column, item = sides.groups()  # the = of a value such as «<=50» separates nothing
        pairs.append((column.strip(), item))
    return pairs


def model_and_value(item: Any) -> tuple[str, Any]:
    """Split COL=VALUE into a model and its value. A bare value is for every model."""
    if not isinstance(item, str):
        return EVERY_MODEL, item
    column, _, value = item.rpartition("=")
    return column.strip() or EVERY_MODEL, value


def read_names(value: Any) -> tuple[str, ...]:
    """Read one value or a list of them as texts."""
    return tuple(str(name) for name in notation.as_list(value))


def one_of(spanish: Mapping[str, str]) -> Callable[[Any], str]:
    """Return a reader that takes one of these Spanish words, or its English code, and gives the code."""
    known = {key: key for key in spanish.values()}
    known |= {notation.folded(name): key for name, key in spanish.items()}

    def translate(value: Any) -> str:
        word = notation.folded(str(value)).replace("ano", "año")
        if word not in known:
            raise InputError("not_among_the_words", value=value, words=list(spanish))
        return known[word]

    return translate


def _thresholds(value: Any) -> dict[str, float | str]:
    """Read each model's threshold, refusing two different ones for the same model."""
    if isinstance(value, Mapping):
        return {str(column): _number_or_label(cut) for column, cut in value.items()}
    thresholds: dict[str, float | str] = {}
    for column, typed in map(model_and_value, notation.as_list(value)):
        cut = _number_or_label(typed)
        if thresholds.setdefault(column, cut) != cut:
            raise InputError("two_thresholds_for_a_model")
    return thresholds


def _number_or_label(value: Any) -> float | str:
    """Read a threshold as a number, or keep it as a label. Only the data tell whether a label is valid."""
    if isinstance(value, str) and value.strip() and not notation.possible_numbers(value):
        return value.strip()
    return notation.number(value)


def _kinds(value: Any) -> dict[str, str]:
    kind = one_of(
        {"etiqueta": "label", "probabilidad": "probability", "puntuacion": "score", "logit": "logit"}
    )
    return {column: kind(word) for column, word in _pairs(value, "COL=TIPO")}


def _labels(value: Any) -> tuple[str, ...]:
    """Read a list of labels. A text is a line of CSV, so a label with a comma goes in double quotes."""
    if isinstance(value, str):
        value = next(csv.reader([at_most(" ".join(value.split()), LONGEST_PROSE)], skipinitialspace=True))
    return tuple(name.strip() for name in read_names(value))


def _class_order(value: Any) -> tuple[str, ...]:
    classes = _labels(value)
    if len(classes) < 2 or not all(classes):
        raise InputError("class_order_too_short")
    return classes


def _orders(value: Any) -> dict[str, tuple[str, ...]]:
    """Read each column's labels, from lowest to highest."""
    orders: dict[str, tuple[str, ...]] = {}
    for column, typed in value.items() if isinstance(value, Mapping) else _pairs(value, "COL=A,B,C"):
        levels = _labels(typed)
        if not (2 <= len(levels) <= MOST_LEVELS and all(levels)):
            raise InputError("order_of_bad_length", column=column, most=MOST_LEVELS)
        if orders.setdefault(str(column), levels) != levels:
            raise InputError("order_given_twice", column=column)
    return orders


def _partition(value: Any) -> dict[str, str]:
    """Read the one column and value that select the rows to judge."""
    pairs = _pairs(value, "COL=VALOR")
    if len(pairs) > 1:
        raise InputError("several_partition_values")
    return {column: str(item) for column, item in pairs}


def _filters(value: Any) -> dict[str, list[Condition]]:
    """Read each column's conditions. The values of a mapping are always labels, never comparisons."""
    conditions: dict[str, list[Condition]] = {}
    if isinstance(value, Mapping):
        for column, item in _pairs(value, "COL=VALOR"):
            conditions.setdefault(column, []).append(item if isinstance(item, Condition) else str(item))
        return conditions
    for text in read_names(value):
        column, condition = (
            comparison_in(text) or exclusion_in(text) or _pairs(text, Message("form_of_a_filter"))[0]
        )
        conditions.setdefault(column, []).append(condition)
    return conditions


def _missing(value: Any) -> tuple[str, ...]:
    """Read the values that stand for an empty cell, each bare or as COL=VALUE."""
    if isinstance(value, Mapping):
        value = [f"{column}={item}" for column, item in _pairs(value, "COL=VALOR")]
    return tuple(dict.fromkeys(read_names(value)))


def _aliases(value: Any) -> dict[str, str]:
    """Read the class that each value stands for, refusing two classes for one value."""
    aliases: dict[str, str] = {}
    for alias, label in _pairs(value, "VALOR=CLASE"):
        if aliases.setdefault(alias, str(label).strip()) != str(label).strip():
            raise InputError("two_classes_for_an_alias", value=alias)
    return aliases


def _confirmed(value: Any) -> tuple[str, ...]:
    """Read the codes of the questions that the user has answered with the plain reading."""
    codes, known = tuple(dict.fromkeys(read_names(value))), confirmable_codes()
    for code in codes:
        if code not in known:
            raise InputError("unknown_question", code=code, known=known)
    return codes


def _bands(value: Any) -> dict[str, list[float]]:
    """Read each column's cut points, and sort them."""
    cuts_of: dict[str, set[float]] = {}
    for column, cut in _pairs(value, "COL=CORTE"):
        if isinstance(cut, str) and not notation.possible_numbers(cut):
            raise InputError("cut_not_a_number", value=cut)
        cuts_of.setdefault(column, set()).add(notation.number(cut))
    if any(len(cuts) >= MOST_GROUPS for cuts in cuts_of.values()):
        raise InputError("too_many_bands", most=MOST_GROUPS)
    return {column: sorted(cuts) for column, cuts in cuts_of.items()}


def _references(value: Any) -> dict[str, str]:
    """Read each column's reference group."""
    references: dict[str, str] = {}
    for column, group in _pairs(value, "COL=VALOR"):
        if references.setdefault(column, str(group)) != str(group):
            raise InputError("two_reference_groups", column=column)
    return references


def _min_cell(value: Any) -> int:
    """Read the fewest cases that a breakdown may describe."""
    cases = notation.number(value)
    if not (1 <= cases <= LARGEST_FLOOR and cases.is_integer()):
        raise InputError("not_a_floor", value=value, most=LARGEST_FLOOR)
    return int(cases)


def _maturity(value: Any) -> str:
    """Read how long an outcome takes to be known, such as `12m` or `90 días`, into its short form."""
    match = re.fullmatch(r"0*([1-9][0-9]{0,3}) ?(m|mes|meses|d|dias?)", notation.folded(read_text(value)))
    if not match:
        raise InputError("not_a_maturity", value=value)
    return match[1] + match[2][0]


def _region(value: Any) -> str:
    """Read a Spanish-speaking locale, such as `es_MX`, `es-mx` or `MX`."""
    written = str(value).strip().replace("-", "_").upper()
    country = written.removeprefix("ES_").partition(".")[0]  # es_MX.UTF-8 is es_MX
    if not _is_region(f"es_{country}"):
        raise InputError("unknown_region", value=value)
    return f"es_{country}"


def _is_region(name: str) -> bool:
    return bool(re.fullmatch(r"es_\w{2,3}", name)) and localedata.exists(name)


def _checked_region(name: str) -> str:
    """Return a locale's name if numbers can be formatted for it. Stored settings meet this check too."""
    if not _is_region(name):
        raise ValueError("no such locale")
    return name


def _checked_inheritable(keywords: tuple[str, ...]) -> tuple[str, ...]:
    """Return stored keywords if an audit can inherit them all, since the pages look up their names."""
    if not set(keywords) <= set(keywords_with(Trait.INHERITED)):
        raise ValueError("an option that is not inherited")
    return keywords


def at_most(text: str, most: int) -> str:
    """Return the text, refusing it if it is longer than `most` characters."""
    if len(text) > most:
        raise InputError("text_too_long", length=len(text), most=most)
    return text


def read_line(value: Any) -> str:
    """Read a short text, and put it on one line."""
    return at_most(" ".join(read_text(value).split()), LONGEST_LINE)


def _criteria(value: Any) -> tuple[str, ...]:
    rules = tuple(dict.fromkeys(map(read_line, notation.as_list(value))))
    if len(rules) > MOST_CRITERIA:
        raise InputError("too_many_criteria", most=MOST_CRITERIA)
    return rules


Text = Annotated[str, if_typed(read_text)]
Names = Annotated[tuple[str, ...], if_typed(read_names)]
Criteria = Annotated[tuple[str, ...], if_typed(_criteria)]

Missing = Annotated[tuple[str, ...], if_typed(_missing)]
Aliases = Annotated[dict[str, str], if_typed(_aliases)]
Confirmed = Annotated[tuple[str, ...], if_typed(_confirmed)]
Filters = Annotated[dict[str, tuple[Condition, ...]], if_typed(_filters)]
Bands = Annotated[dict[str, Annotated[tuple[float, ...], Field(min_length=1)]], if_typed(_bands)]
References = Annotated[dict[str, str], if_typed(_references)]
ClassOrder = Annotated[tuple[str, ...], if_typed(_class_order)]
Kinds = Annotated[dict[str, DeclaredKind], if_typed(_kinds)]
Orders = Annotated[dict[str, tuple[str, ...]], if_typed(_orders)]
Partition = Annotated[dict[str, str], Field(max_length=1), if_typed(_partition)]
Thresholds = Annotated[dict[str, float | str], if_typed(_thresholds)]

Maturity = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,3}[md]$"), if_typed(_maturity)]
MinCell = Annotated[int, Field(ge=1, le=LARGEST_FLOOR), if_typed(_min_cell)]
Region = Annotated[str, AfterValidator(_checked_region), if_typed(_region)]
Inheritable = Annotated[tuple[str, ...], AfterValidator(_checked_inheritable)]

DecimalMark = Annotated[Literal[",", "."], if_typed(one_of({"coma": ",", "punto": "."}))]
Engine = Annotated[Literal["duckdb", "spark"], if_typed(one_of({"duckdb": "duckdb", "spark": "spark"}))]
MatrixRows = Annotated[
    Literal["truth", "prediction"], if_typed(one_of({"real": "truth", "prediccion": "prediction"}))
]
Period = Annotated[
    Literal["month", "quarter", "year"],
    if_typed(one_of({"mes": "month", "trimestre": "quarter", "año": "year"})),
]
Sample = Annotated[
    Literal["training", "test", "external"],
    if_typed(one_of({"entrenamiento": "training", "prueba": "test", "externa": "external"})),
]
