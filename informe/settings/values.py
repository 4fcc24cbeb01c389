"""The types of the settings' values, each with a reader for what people type.

A reader may grow stricter from one release to the next. Stored settings skip it, and are only checked against
the type and its bounds, which keep an untrusted value from harming a page or a sum.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from babel import localedata
from babel.numbers import is_currency
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from informe.cases import Kind
from informe.errors import InputError
from informe.maxima import (
    LARGEST_COST,
    LARGEST_FLOOR,
    LEAST_COST,
    LEAST_STAKE,
    LONGEST_LINE,
    LONGEST_PROSE,
    LONGEST_UNIT,
    MOST_CRITERIA,
    MOST_GROUPS,
    MOST_LEVELS,
    MOST_SIGNERS,
)
from informe.messages import Message
from informe.options import Trait, keywords_with
from informe.questions import confirmable_codes
from informe.settings import notation
from informe.settings.notation import Condition, comparison_in, exclusion_in, sections_to_omit

EVERY_MODEL = "*"  # stands for the column in a threshold that names none
LEAST_PREVALENCE = 1e-9
DeclaredKind = Literal[Kind, "logit"]  # logits are probabilities by the time that they are judged
TYPED = "typed"  # the validation context of values that come from a person


@contextmanager
def blaming_option(keyword: str) -> Iterator[None]:
    """Nest a refusal raised inside the block in one that names the option whose value was being read."""
    try:
        yield
    except InputError as error:
        raise InputError("invalid_option", error.choices, keyword=keyword, cause=error.cause) from None


def _typed(read: Callable[[Any], object]) -> BeforeValidator:
    """Return a validator that applies `read` to typed values, and passes stored ones through."""

    def read_if_typed(value: Any, info: ValidationInfo) -> object:
        return read(value) if info.context == TYPED else value

    return BeforeValidator(read_if_typed)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        raise InputError("list_for_one_value")
    return str(value)


def _pairs(value: Any, form: str | Message) -> list[tuple[str, Any]]:
    """Read (column, value) pairs from a mapping or from COL=VALUE texts. A refusal shows `form`."""
    if isinstance(value, Mapping):
        return [(str(column), item) for column, items in value.items() for item in notation.as_list(items)]
    split = str.rpartition if form == "COL=TIPO" else str.partition  # a label may hold an =, and a kind not
    pairs = []
    for text in _names(value):
        if "=" not in text:
            raise InputError("malformed_pair", text=text, form=form)
        column, _, item = split(text, "=")
        if form == "VALOR=CLASE" and (sides := re.fullmatch(r"(.*?[^<>])=(.*)", text, re.DOTALL)):
            column, item = sides.groups()  # the = of a value such as «<=50» separates nothing
        pairs.append((column.strip(), item))
    return pairs


def _model_and_value(item: Any) -> tuple[str, Any]:
    """Split COL=VALUE into a model and its value. A bare value is for every model."""
    if not isinstance(item, str):
        return EVERY_MODEL, item
    column, _, value = item.rpartition("=")
    return column.strip() or EVERY_MODEL, value


def _names(value: Any) -> tuple[str, ...]:
    return tuple(str(name) for name in notation.as_list(value))


def _one_of(spanish: Mapping[str, str]) -> Callable[[Any], str]:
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
    for column, typed in map(_model_and_value, notation.as_list(value)):
        cut = _number_or_label(typed)
        if thresholds.setdefault(column, cut) != cut:
            raise InputError("two_thresholds_for_a_model")
    return thresholds


def _number_or_label(value: Any) -> float | str:
    """Read a threshold as a number, or keep it as a label. Only the data tell whether a label is valid."""
    if isinstance(value, str) and value.strip() and not notation.possible_numbers(value):
        return value.strip()
    return notation.number(value)


def _units(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        value = dict(map(_model_and_value, _names(value)))
    return {str(column): _at_most(_line(unit), LONGEST_UNIT) for column, unit in value.items()}


def _model_names(value: Any) -> dict[str, str]:
    """Read the name that the report gives each model."""
    pairs = value.items() if isinstance(value, Mapping) else map(_model_and_name, _names(value))
    names: dict[str, str] = {}
    for model, typed in pairs:
        name = "" if typed is None else _line(typed)
        if not notation.folded(name):
            raise InputError("empty_model_name", model=model)
        if names.setdefault(str(model), name) != name:
            raise InputError("model_named_twice", model=model)
    return names


def _model_and_name(text: str) -> tuple[str, str]:
    """Split at the first = outside brackets, since both sides may hold one: `P(y=1)=Vecinos, k=5`."""
    masked = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda match: " " * len(match[0]), text)
    if (at := masked.find("=")) < 0:
        raise InputError("malformed_pair", text=text, form="COL=TEXTO")
    return text[:at].strip(), text[at + 1 :]


def _kinds(value: Any) -> dict[str, str]:
    kind = _one_of(
        {"etiqueta": "label", "probabilidad": "probability", "puntuacion": "score", "logit": "logit"}
    )
    return {column: kind(word) for column, word in _pairs(value, "COL=TIPO")}


def _labels(value: Any) -> tuple[str, ...]:
    """Read a list of labels. A text is a line of CSV, so a label with a comma goes in double quotes."""
    if isinstance(value, str):
        value = next(csv.reader([_at_most(" ".join(value.split()), LONGEST_PROSE)], skipinitialspace=True))
    return tuple(name.strip() for name in _names(value))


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
    for text in _names(value):
        column, condition = (
            comparison_in(text) or exclusion_in(text) or _pairs(text, Message("form_of_a_filter"))[0]
        )
        conditions.setdefault(column, []).append(condition)
    return conditions


def _missing(value: Any) -> tuple[str, ...]:
    """Read the values that stand for an empty cell, each bare or as COL=VALUE."""
    if isinstance(value, Mapping):
        value = [f"{column}={item}" for column, item in _pairs(value, "COL=VALOR")]
    return tuple(dict.fromkeys(_names(value)))


def _aliases(value: Any) -> dict[str, str]:
    """Read the class that each value stands for, refusing two classes for one value."""
    aliases: dict[str, str] = {}
    for alias, label in _pairs(value, "VALOR=CLASE"):
        if aliases.setdefault(alias, str(label).strip()) != str(label).strip():
            raise InputError("two_classes_for_an_alias", value=alias)
    return aliases


def _confirmed(value: Any) -> tuple[str, ...]:
    """Read the codes of the questions that the user has answered with the plain reading."""
    codes, known = tuple(dict.fromkeys(_names(value))), confirmable_codes()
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


def _cost(value: Any) -> float | str:
    """Read a cost, which is a number or else the name of a column."""
    if isinstance(value, str) and not notation.possible_numbers(value):
        return value
    return _cost_in_range(value)


def _cost_in_range(value: Any) -> float:
    """Read a number, refusing one too large or too small to compute costs with."""
    cost = notation.number(value)
    if abs(cost) > LARGEST_COST:
        raise InputError("cost_too_large", value=value)
    if 0 < abs(cost) < LEAST_COST:
        raise InputError("cost_too_small", value=value)
    return cost


def _fee(value: Any) -> float:
    """Read the cost of a review, which is one number, zero or more."""
    fee = _cost(value)
    if isinstance(fee, str):
        raise InputError("fee_not_a_number", value=value)
    if fee < 0:
        raise InputError("negative_fee", value=value)
    return fee


def _error_cost(value: Any) -> float:
    """Read the cost of any wrong answer, which is one number above zero."""
    cost = _cost(value)
    if isinstance(cost, str) or cost < LEAST_STAKE:
        raise InputError("not_an_error_cost", value=value)
    return cost


def _use_costs(value: Any) -> dict[str, float]:
    """Read what it costs to run each model on one case, refusing two costs for the same model."""
    pairs = value.items() if isinstance(value, Mapping) else map(_model_and_value, notation.as_list(value))
    costs: dict[str, float] = {}
    for model, typed in pairs:
        cost = _cost(typed)
        if isinstance(cost, str) or cost < 0:
            raise InputError("not_a_use_cost", value=typed)
        if costs.setdefault(str(model), cost) != cost:
            raise InputError("two_use_costs_for_a_model")
    return costs


def _rule(value: Any) -> str | None:
    """Read the kind of rule. The default becomes None, so that naming it does not change a report's id."""
    kind = _one_of({"umbral": "threshold", "por-caso": "per_case"})(value)
    return None if kind == "threshold" else kind


def _cost_matrix(value: Any) -> Any:
    """Read a cost matrix from a data frame or nested mappings, or keep the name of its file."""
    if hasattr(value, "to_dict"):  # a data frame, whose index holds the real classes unless its name says not
        corner = str(getattr(getattr(value, "index", None), "name", "")).partition("\\")[0]
        value = value.to_dict("dict" if notation.roles_in(corner) == {"prediction"} else "index")
    if not isinstance(value, Mapping):
        return _text(value)
    if not all(isinstance(row, Mapping) for row in value.values()):
        raise InputError("cost_matrix_not_nested")
    return {
        str(real): {str(predicted): _cost_in_range(cost) for predicted, cost in row.items()}
        for real, row in value.items()
    }


def _share(value: Any) -> float:
    share = notation.number(value)
    if not 0 <= share <= 1:
        raise InputError("not_a_share", value=value)
    return share


def _prevalence(value: Any) -> float:
    share = _share(value)
    if not LEAST_PREVALENCE <= share <= 1 - LEAST_PREVALENCE:
        raise InputError("prevalence_leaves_one_class", value=value)
    return share


def _volume(value: Any) -> int:
    cases = notation.number(value)
    if not (1 <= cases <= LARGEST_COST and cases.is_integer()):
        raise InputError("not_a_volume", value=value)
    return int(cases)


def _min_cell(value: Any) -> int:
    """Read the fewest cases that a breakdown may describe."""
    cases = notation.number(value)
    if not (1 <= cases <= LARGEST_FLOOR and cases.is_integer()):
        raise InputError("not_a_floor", value=value, most=LARGEST_FLOOR)
    return int(cases)


def _maturity(value: Any) -> str:
    """Read how long an outcome takes to be known, such as `12m` or `90 días`, into its short form."""
    match = re.fullmatch(r"0*([1-9][0-9]{0,3}) ?(m|mes|meses|d|dias?)", notation.folded(_text(value)))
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


def _currency(value: Any) -> str:
    code = str(value).strip().upper().replace("€", "EUR")
    if not is_currency(code):
        raise InputError("unknown_currency", value=value)
    return code


def _colour(value: Any) -> str:
    """Read a hexadecimal colour as `#rrggbb`."""
    digits = str(value).strip().lower().removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{6}|[0-9a-f]{3}", digits):
        raise InputError("not_a_colour", value=value)
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    return f"#{digits}"


def _at_most(text: str, most: int) -> str:
    """Return the text, refusing it if it is longer than `most` characters."""
    if len(text) > most:
        raise InputError("text_too_long", length=len(text), most=most)
    return text


def _line(value: Any) -> str:
    """Read a short text, and put it on one line."""
    return _at_most(" ".join(_text(value).split()), LONGEST_LINE)


def _prose(value: Any) -> str:
    """Read a long text. The items of a list become its paragraphs."""
    return _at_most("\n\n".join(_names(value)).strip(), LONGEST_PROSE)


def _sections(value: Any) -> tuple[str, ...]:
    """Read headings as ids of sections, sorted so that their order does not change the report's id."""
    return tuple(sorted({key for name in notation.as_list(value) for key in sections_to_omit(_text(name))}))


def _signers(value: Any) -> tuple[str, ...]:
    roles = tuple(map(_line, notation.as_list(value)))
    if len(roles) > MOST_SIGNERS or not all(roles):
        raise InputError("bad_signers", most=MOST_SIGNERS)
    return roles


def _criteria(value: Any) -> tuple[str, ...]:
    rules = tuple(dict.fromkeys(map(_line, notation.as_list(value))))
    if len(rules) > MOST_CRITERIA:
        raise InputError("too_many_criteria", most=MOST_CRITERIA)
    return rules


def refuse_negligible_costs(largest_stake: float, source: Message) -> None:
    """Refuse costs under which no error matters. `source` names the options that gave them.

    An error's stake is what it costs over the right answer.
    """
    if largest_stake == 0:
        raise InputError("costs_without_stakes", source=source)
    if largest_stake < LEAST_STAKE:
        raise InputError("stakes_too_small", source=source)


Text = Annotated[str, _typed(_text)]
Line = Annotated[str, _typed(_line)]
Prose = Annotated[str, _typed(_prose)]
Names = Annotated[tuple[str, ...], _typed(_names)]
Criteria = Annotated[tuple[str, ...], _typed(_criteria)]
Sections = Annotated[tuple[str, ...], _typed(_sections)]
Signers = Annotated[tuple[str, ...], _typed(_signers)]

Missing = Annotated[tuple[str, ...], _typed(_missing)]
Aliases = Annotated[dict[str, str], _typed(_aliases)]
Confirmed = Annotated[tuple[str, ...], _typed(_confirmed)]
Filters = Annotated[dict[str, tuple[Condition, ...]], _typed(_filters)]
Bands = Annotated[dict[str, Annotated[tuple[float, ...], Field(min_length=1)]], _typed(_bands)]
References = Annotated[dict[str, str], _typed(_references)]
ClassOrder = Annotated[tuple[str, ...], _typed(_class_order)]
Kinds = Annotated[dict[str, DeclaredKind], _typed(_kinds)]
ModelNames = Annotated[dict[str, str], _typed(_model_names)]
Orders = Annotated[dict[str, tuple[str, ...]], _typed(_orders)]
Partition = Annotated[dict[str, str], Field(max_length=1), _typed(_partition)]
Thresholds = Annotated[dict[str, float | str], _typed(_thresholds)]
Units = Annotated[dict[str, str], _typed(_units)]

_Amount = Annotated[float, Field(ge=-LARGEST_COST, le=LARGEST_COST)]
Cost = Annotated[_Amount | str, _typed(_cost)]
Fee = Annotated[float, Field(ge=0, le=LARGEST_COST), _typed(_fee)]
ErrorCost = Annotated[float, Field(gt=0, le=LARGEST_COST), _typed(_error_cost)]
UseCosts = Annotated[dict[str, Annotated[float, Field(ge=0, le=LARGEST_COST)]], _typed(_use_costs)]
CostMatrix = dict[str, dict[str, float]]  # by real class, then by predicted class
CostMatrixOrFile = Annotated[CostMatrix | str, _typed(_cost_matrix)]
Share = Annotated[float, Field(ge=0, le=1), _typed(_share)]
Prevalence = Annotated[float, Field(ge=LEAST_PREVALENCE, le=1 - LEAST_PREVALENCE), _typed(_prevalence)]
Maturity = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,3}[md]$"), _typed(_maturity)]
MinCell = Annotated[int, Field(ge=1, le=LARGEST_FLOOR), _typed(_min_cell)]
Volume = Annotated[int, Field(ge=1, le=int(LARGEST_COST)), _typed(_volume)]

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$"), _typed(_colour)]  # it goes into a style sheet
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$"), _typed(_currency)]
Inheritable = Annotated[tuple[str, ...], AfterValidator(_checked_inheritable)]
Region = Annotated[str, AfterValidator(_checked_region), _typed(_region)]

DecimalMark = Annotated[Literal[",", "."], _typed(_one_of({"coma": ",", "punto": "."}))]
Engine = Annotated[Literal["duckdb", "spark"], _typed(_one_of({"duckdb": "duckdb", "spark": "spark"}))]
MatrixRows = Annotated[
    Literal["truth", "prediction"], _typed(_one_of({"real": "truth", "prediccion": "prediction"}))
]
Period = Annotated[
    Literal["month", "quarter", "year"],
    _typed(_one_of({"mes": "month", "trimestre": "quarter", "año": "year"})),
]
Rule = Annotated[Literal["per_case"] | None, _typed(_rule)]
Sample = Annotated[
    Literal["training", "test", "external"],
    _typed(_one_of({"entrenamiento": "training", "prueba": "test", "externa": "external"})),
]
