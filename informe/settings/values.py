"""The kinds of value that settings take.

Each has a reader for what people type, which may grow stricter from one release to the next. Stored settings
skip it, and meet only the type and its bounds: what keeps an untrusted value from harming a page or a sum.
"""

import csv
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from babel import localedata
from babel.numbers import is_currency
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from informe.cases import Kind
from informe.errors import InputError
from informe.maxima import (
    LARGEST_COST,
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
from informe.messages import listed, quoted
from informe.settings import notation
from informe.settings.notation import Comparison, Condition, comparison_in, sections_to_omit

EVERY_MODEL = "*"  # stands for the column in a threshold that names none
LEAST_PREVALENCE = 1e-9
DeclaredKind = Literal[Kind, "logit"]  # logits are probabilities by the time that they are judged
TYPED = "typed"  # the validation context of values that come from a person


def _typed(read: Callable[[Any], object]) -> BeforeValidator:
    def read_if_typed(value: Any, info: ValidationInfo) -> object:
        return read(value) if info.context == TYPED else value

    return BeforeValidator(read_if_typed)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        raise ValueError("solo se admite un valor, no una lista.")
    return str(value)


def _pairs(value: Any, form: str) -> list[tuple[str, Any]]:
    """From a mapping, or from texts of the form COL=VALUE."""
    if isinstance(value, Mapping):
        return [(str(column), item) for column, items in value.items() for item in notation.several(items)]
    split = str.rpartition if form == "COL=TIPO" else str.partition  # a label may hold an =, and a kind not
    pairs = []
    for text in _names(value):
        if "=" not in text:
            raise ValueError(f"{quoted(text)} debe tener la forma {form}.")
        column, _, item = split(text, "=")
        pairs.append((column.strip(), item))
    return pairs


def _for_a_model(item: Any) -> tuple[str, Any]:
    """From COL=VALUE, or from a bare value, which serves every model."""
    if not isinstance(item, str):
        return EVERY_MODEL, item
    column, _, value = item.rpartition("=")
    return column.strip() or EVERY_MODEL, value


def _names(value: Any) -> tuple[str, ...]:
    return tuple(str(name) for name in notation.several(value))


def _one_of(spanish: Mapping[str, str]) -> Callable[[Any], str]:
    """Takes the Spanish word, or the English one that the results store."""
    known = {key: key for key in spanish.values()}
    known |= {notation.folded(name): key for name, key in spanish.items()}

    def translate(value: Any) -> str:
        word = notation.folded(str(value)).replace("ano", "año")
        if word not in known:
            raise ValueError(f"{quoted(value)} no es válido. Use {listed(spanish, 'o')}.")
        return known[word]

    return translate


def _thresholds(value: Any) -> dict[str, float | str]:
    if isinstance(value, Mapping):
        return {str(column): _number_or_label(cut) for column, cut in value.items()}
    found: dict[str, float | str] = {}
    for column, typed in map(_for_a_model, notation.several(value)):
        cut = _number_or_label(typed)
        if found.setdefault(column, cut) != cut:
            raise ValueError("hay dos umbrales para el mismo modelo. Dé uno por modelo, como COL=T.")
    return found


def _number_or_label(value: Any) -> float | str:
    """Only the data tell whether the model has ordered labels."""
    if isinstance(value, str) and value.strip() and not notation.readings(value):
        return value.strip()
    return notation.number(value)


def _units(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        value = dict(map(_for_a_model, _names(value)))
    return {str(column): _at_most(_line(unit), LONGEST_UNIT) for column, unit in value.items()}


def _model_names(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, Mapping) else map(_model_and_name, _names(value))
    found: dict[str, str] = {}
    for model, typed in pairs:
        name = "" if typed is None else _line(typed)
        if not notation.folded(name):
            raise ValueError(f"el nombre de {quoted(model)} está vacío.")
        if found.setdefault(str(model), name) != name:
            raise ValueError(f"hay dos nombres para {quoted(model)}. Deje solo uno.")
    return found


def _model_and_name(text: str) -> tuple[str, str]:
    """Split at the first = outside brackets, since both sides may hold one: `P(y=1)=Vecinos, k=5`."""
    masked = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda found: " " * len(found[0]), text)
    if (at := masked.find("=")) < 0:
        raise ValueError(f"{quoted(text)} debe tener la forma COL=TEXTO.")
    return text[:at].strip(), text[at + 1 :]


def _kinds(value: Any) -> dict[str, str]:
    kind = _one_of(
        {"etiqueta": "label", "probabilidad": "probability", "puntuacion": "score", "logit": "logit"}
    )
    return {column: kind(word) for column, word in _pairs(value, "COL=TIPO")}


def _labels(value: Any) -> tuple[str, ...]:
    """As text, it is a line of CSV: a label that holds a comma goes in double quotes."""
    if isinstance(value, str):
        value = next(csv.reader([_at_most(" ".join(value.split()), LONGEST_PROSE)], skipinitialspace=True))
    return tuple(name.strip() for name in _names(value))


def _class_order(value: Any) -> tuple[str, ...]:
    classes = _labels(value)
    if len(classes) < 2 or not all(classes):
        raise ValueError("hacen falta dos clases o más, separadas por comas: gato,pato,perro.")
    return classes


def _orders(value: Any) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for column, typed in value.items() if isinstance(value, Mapping) else _pairs(value, "COL=A,B,C"):
        levels = _labels(typed)
        if not (2 <= len(levels) <= MOST_LEVELS and all(levels)):
            raise ValueError(
                f"{quoted(column)} necesita entre 2 y {MOST_LEVELS} etiquetas, de menor a mayor y separadas "
                "por comas: bajo,medio,alto."
            )
        if found.setdefault(str(column), levels) != levels:
            raise ValueError(f"hay dos órdenes para {quoted(column)}. Deje solo uno.")
    return found


def _partition(value: Any) -> dict[str, str]:
    pairs = _pairs(value, "COL=VALOR")
    if len(pairs) > 1:
        raise ValueError("solo se admite una columna con un valor: el de las filas que se juzgan.")
    return {column: str(item) for column, item in pairs}


def _filters(value: Any) -> dict[str, list[Condition]]:
    """Only texts compare: the values of a mapping are labels, whatever they look like."""
    found: dict[str, list[Condition]] = {}
    if isinstance(value, Mapping):
        for column, item in _pairs(value, "COL=VALOR"):
            found.setdefault(column, []).append(item if isinstance(item, Comparison) else str(item))
        return found
    for text in _names(value):
        column, condition = comparison_in(text) or _pairs(text, "COL=VALOR o COL>=LÍMITE")[0]
        found.setdefault(column, []).append(condition)
    return found


def _bands(value: Any) -> dict[str, list[float]]:
    found: dict[str, set[float]] = {}
    for column, cut in _pairs(value, "COL=CORTE"):
        if isinstance(cut, str) and not notation.readings(cut):
            raise ValueError(f"{quoted(cut)} no es un número. Repita la opción con cada corte: edad=40.")
        found.setdefault(column, set()).add(notation.number(cut))
    if any(len(cuts) >= MOST_GROUPS for cuts in found.values()):
        raise ValueError(f"se admiten hasta {MOST_GROUPS} tramos por columna.")
    return {column: sorted(cuts) for column, cuts in found.items()}


def _references(value: Any) -> dict[str, str]:
    found: dict[str, str] = {}
    for column, group in _pairs(value, "COL=VALOR"):
        if found.setdefault(column, str(group)) != str(group):
            raise ValueError(f"hay dos grupos de referencia para {quoted(column)}. Deje solo uno.")
    return found


def _cost(value: Any) -> float | str:
    """A number, or else the name of a column."""
    if isinstance(value, str) and not notation.readings(value):
        return value
    return cost_in_range(value)


def cost_in_range(value: Any) -> float:
    cost = notation.number(value)
    if abs(cost) > LARGEST_COST:
        raise ValueError(f"{quoted(value)} es demasiado grande. Exprese los costes en una unidad mayor.")
    if 0 < abs(cost) < LEAST_COST:
        raise ValueError(f"{quoted(value)} es demasiado pequeño. Ponga 0, o use una unidad menor.")
    return cost


def refuse_petty_costs(dearest_error: float, flags: str) -> None:
    """Given what that error adds to the cost of the right answer."""
    if dearest_error == 0:
        raise InputError(f"Con estos costes da igual acertar que equivocarse. Revise {flags}.")
    if dearest_error < LEAST_STAKE:
        raise InputError(
            f"Con estos costes, ningún error añade ni una millonésima. Exprese {flags} en una unidad menor."
        )


def _fee(value: Any) -> float:
    fee = _cost(value)
    if isinstance(fee, str):
        raise ValueError(f"{quoted(value)} no es un número. Indique un solo coste para todos los casos.")
    if fee < 0:
        raise ValueError(f"{quoted(value)} es negativo. Indique lo que cuesta revisar un caso: 0 o más.")
    return fee


def _rule(value: Any) -> str | None:
    """The default is stored as nothing, so that naming it leaves a report's id alone."""
    kind = _one_of({"umbral": "threshold", "por-caso": "per_case"})(value)
    return None if kind == "threshold" else kind


def _cost_matrix(value: Any) -> Any:
    if hasattr(value, "to_dict"):  # a data frame, with the real classes as its index
        value = value.to_dict("index")
    if not isinstance(value, Mapping):
        return _text(value)
    if not all(isinstance(row, Mapping) for row in value.values()):
        raise ValueError("cada clase real debe llevar el coste de cada clase predicha.")
    return {
        str(real): {str(said): cost_in_range(cost) for said, cost in row.items()}
        for real, row in value.items()
    }


def _share(value: Any) -> float:
    share = notation.number(value)
    if not 0 <= share <= 1:
        raise ValueError(
            f"{quoted(value)} no es una proporción. Escriba un valor de 0 a 1, o un porcentaje como 5%."
        )
    return share


def _prevalence(value: Any) -> float:
    share = _share(value)
    if not LEAST_PREVALENCE <= share <= 1 - LEAST_PREVALENCE:
        raise ValueError(f"con {quoted(value)} solo quedaría una clase. Si quería decir un 1 %, escriba 1%.")
    return share


def _volume(value: Any) -> int:
    cases = notation.number(value)
    if not (1 <= cases <= LARGEST_COST and cases.is_integer()):
        raise ValueError(f"{quoted(value)} no es un número de casos. Escriba un entero, como 250000.")
    return int(cases)


def _region(value: Any) -> str:
    written = str(value).strip().replace("-", "_").upper()
    country = written.removeprefix("ES_").partition(".")[0]  # es_MX.UTF-8 is es_MX
    if not _is_region(f"es_{country}"):
        raise ValueError(f"{quoted(value)} no es una región de habla española, como es_ES, es_MX o es_AR.")
    return f"es_{country}"


def _is_region(name: str) -> bool:
    return bool(re.fullmatch(r"es_\w{2,3}", name)) and localedata.exists(name)


def _known_to_the_formatter(name: str) -> str:
    if not _is_region(name):
        raise ValueError("no such locale")
    return name


def _currency(value: Any) -> str:
    code = str(value).strip().upper().replace("€", "EUR")
    if not is_currency(code):
        raise ValueError(f"{quoted(value)} no es un código de moneda ISO 4217, como EUR, USD o MXN.")
    return code


def _colour(value: Any) -> str:
    digits = str(value).strip().lower().removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{6}|[0-9a-f]{3}", digits):
        raise ValueError(f"{quoted(value)} no es un color. Escríbalo en hexadecimal, como #12395b.")
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    return f"#{digits}"


def _at_most(text: str, most: int) -> str:
    if len(text) > most:
        raise ValueError(f"el texto tiene {len(text)} caracteres, y el máximo es {most}. Acórtelo.")
    return text


def _line(value: Any) -> str:
    return _at_most(" ".join(_text(value).split()), LONGEST_LINE)


def _prose(value: Any) -> str:
    """A list is a text of several paragraphs."""
    return _at_most("\n\n".join(_names(value)).strip(), LONGEST_PROSE)


def _sections(value: Any) -> tuple[str, ...]:
    """Their ids, sorted, so that the order of the flags does not change the report's id."""
    return tuple(sorted({key for name in notation.several(value) for key in sections_to_omit(_text(name))}))


def _signers(value: Any) -> tuple[str, ...]:
    roles = tuple(map(_line, notation.several(value)))
    if len(roles) > MOST_SIGNERS or not all(roles):
        raise ValueError(f"se admiten hasta {MOST_SIGNERS} cargos, y ninguno puede estar vacío.")
    return roles


def _criteria(value: Any) -> tuple[str, ...]:
    rules = tuple(dict.fromkeys(map(_line, notation.several(value))))
    if len(rules) > MOST_CRITERIA:
        raise ValueError(f"se admiten hasta {MOST_CRITERIA} criterios.")
    return rules


Text = Annotated[str, _typed(_text)]
Line = Annotated[str, _typed(_line)]
Prose = Annotated[str, _typed(_prose)]
Names = Annotated[tuple[str, ...], _typed(_names)]
Criteria = Annotated[tuple[str, ...], _typed(_criteria)]
Sections = Annotated[tuple[str, ...], _typed(_sections)]
Signers = Annotated[tuple[str, ...], _typed(_signers)]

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
CostMatrix = dict[str, dict[str, float]]  # by real class, then by predicted class
CostMatrixOrFile = Annotated[CostMatrix | str, _typed(_cost_matrix)]
Share = Annotated[float, Field(ge=0, le=1), _typed(_share)]
Prevalence = Annotated[float, Field(ge=LEAST_PREVALENCE, le=1 - LEAST_PREVALENCE), _typed(_prevalence)]
Volume = Annotated[int, Field(ge=1, le=int(LARGEST_COST)), _typed(_volume)]

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$"), _typed(_colour)]  # it goes into a style sheet
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$"), _typed(_currency)]
Region = Annotated[str, AfterValidator(_known_to_the_formatter), _typed(_region)]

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
