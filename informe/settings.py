"""One validated Settings, from flags or keywords."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from babel.numbers import is_currency
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from informe import typed
from informe.cases import Kind
from informe.errors import InputError, listed, quoted, suggestion
from informe.options import OPTIONS

EVERY_MODEL = "*"  # stands for the column in a threshold that names none
LARGEST_COST = 1e15


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        raise ValueError("solo cabe un valor, no una lista.")
    return str(value)


def _pairs(value: Any, form: str) -> list[tuple[str, Any]]:
    """From a mapping, or from texts of the form COL=VALUE."""
    if isinstance(value, Mapping):
        return [(str(column), item) for column, items in value.items() for item in typed.several(items)]
    texts = [str(item) for item in typed.several(value)]
    for text in texts:
        if "=" not in text:
            raise ValueError(f"{quoted(text)} debe tener la forma {form}.")
    split = str.partition if form == "COL=VALOR" else str.rpartition  # only a filter's value may hold an =
    return [(column.strip(), item) for column, _, item in (split(text, "=") for text in texts)]


def _names(value: Any) -> tuple[str, ...]:
    return tuple(str(name) for name in typed.several(value))


def _one_of(spanish: Mapping[str, str]) -> Callable[[Any], str]:
    """Takes the Spanish word, or the English one that the results store."""

    def translate(value: Any) -> str:
        word = typed.folded(str(value))
        known = {typed.folded(name): key for name, key in spanish.items()} | {k: k for k in spanish.values()}
        if word not in known:
            raise ValueError(f"{quoted(value)} no es válido. Use {listed(spanish, 'o')}.")
        return known[word]

    return translate


def _thresholds(value: Any) -> dict[str, float]:
    if isinstance(value, Mapping):
        return {str(column): typed.number(cut) for column, cut in value.items()}
    found: dict[str, float] = {}
    for item in typed.several(value):
        column, _, cut = item.rpartition("=") if isinstance(item, str) else ("", "", item)
        if found.setdefault(column.strip() or EVERY_MODEL, typed.number(cut)) != typed.number(cut):
            raise ValueError("hay dos umbrales para el mismo modelo. Dé uno por modelo, como COL=T.")
    return found


def _kinds(value: Any) -> dict[str, str]:
    kind = _one_of({"etiqueta": "label", "probabilidad": "probability", "puntuacion": "score"})
    return {column: kind(word) for column, word in _pairs(value, "COL=TIPO")}


def _filters(value: Any) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column, item in _pairs(value, "COL=VALOR"):
        found.setdefault(column, []).append(str(item))
    return found


def _cost(value: Any) -> float:
    cost = typed.number(value)
    if abs(cost) > LARGEST_COST:
        raise ValueError(f"{quoted(value)} es demasiado grande. Exprese los costes en una unidad mayor.")
    return cost


def _currency(value: Any) -> str:
    code = str(value).strip().upper().replace("€", "EUR")
    if not is_currency(code):
        raise ValueError(f"{quoted(value)} no es un código de moneda ISO 4217, como EUR, USD o MXN.")
    return code


Text = Annotated[str, BeforeValidator(_text)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Cost = Annotated[float, BeforeValidator(_cost)]
Sample = Annotated[
    Literal["training", "test", "external"],
    BeforeValidator(_one_of({"entrenamiento": "training", "prueba": "test", "externa": "external"})),
]


class Settings(BaseModel):
    """The fields are the keywords of `options.py`, which says what each one means."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    truth: Text | None = None
    positive: Text | None = None
    models: Names = ()
    probabilities: Names = ()
    confidence: Text | None = None
    kinds: Annotated[dict[str, Kind], BeforeValidator(_kinds)] = {}
    lower_is_positive: Names = ()
    threshold: Annotated[dict[str, float], BeforeValidator(_thresholds)] = {}
    count: Text | None = None
    id: Text | None = None
    truth_file: Text | None = None
    where: Annotated[dict[str, tuple[str, ...]], BeforeValidator(_filters)] = {}
    sample: Sample | None = None
    sheet: Text | None = None
    decimal: Annotated[str, BeforeValidator(_one_of({"coma": ",", "punto": "."}))] | None = None
    cost_fp: Cost | None = None
    cost_fn: Cost | None = None
    currency: Annotated[str, BeforeValidator(_currency)] | None = None

    def columns(self) -> list[str]:
        """Every column of the data that these settings name."""
        named = (self.truth, self.confidence, self.count, self.id, *self.models, *self.where)
        return [name for name in named if name is not None]

    def for_two_classes(self) -> list[str]:
        """The flags given that mean nothing with more classes."""
        keywords = ("threshold", "lower_is_positive", "cost_fp")
        return [OPTIONS[keyword].flag for keyword in keywords if getattr(self, keyword) not in (None, (), {})]

    def paths(self) -> dict[str, Path]:
        """The files that these settings name, by keyword."""
        return {key: Path(value) for key, value in self if OPTIONS[key].is_path and isinstance(value, str)}

    def without_folders(self) -> Self:
        """As the results store them: those travel, and must not say where the files were."""
        return self.model_copy(update={key: path.name for key, path in self.paths().items()})

    @model_validator(mode="after")
    def _a_join_has_an_id(self) -> Self:
        if self.truth_file is not None and self.id is None:
            raise ValueError("Falta --id: la columna por la que se unen los datos con --fichero-real.")
        return self

    @model_validator(mode="after")
    def _costs_can_decide(self) -> Self:
        if (self.cost_fp is None) != (self.cost_fn is None):
            missing = "--coste-fp" if self.cost_fp is None else "--coste-fn"
            raise ValueError(f"Falta {missing}: para decidir hace falta el coste de los dos errores.")
        for flag, cost in (("--coste-fp", self.cost_fp), ("--coste-fn", self.cost_fn)):
            if cost is not None and cost <= 0:
                raise ValueError(f"{flag} debe ser mayor que cero: un error cuesta más que un acierto.")
        return self


def validated(keywords: Mapping[str, Any]) -> Settings:
    """Settings from users' values, where None means that the option was not given."""
    for keyword in keywords:
        if keyword not in OPTIONS:
            raise InputError(f"No existe la opción {quoted(keyword)}.{suggestion(keyword, OPTIONS)}")
    try:
        return Settings(**{key: value for key, value in keywords.items() if value is not None})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        cause = fault.get("ctx", {}).get("error", f"{quoted(fault['input'])} no es un valor válido.")
        where = f"En {OPTIONS[str(fault['loc'][0])].flag}, " if fault["loc"] else ""
        raise InputError(f"{where}{cause}") from None
