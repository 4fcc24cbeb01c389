"""Acceptance criteria as people write them: `auc>=0,75`, `sensibilidad ≥ 80 %`, `fpr[zona]<=0,2`."""

import operator
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from informe.messages import quoted, suggestion
from informe.metrics.intervals import Estimate
from informe.settings import notation
from informe.wording.terms import term, terms

Sign = Literal["≥", "≤", ">", "<"]
Relation = Literal["ratio", "improvement"]  # over the reference group's figure; less the best other model's

ANSWERED = ("flagged", "cleared")  # shares of the answers, which need no outcomes
_RATES = ("accuracy", "sensitivity", "specificity", "fpr", "fnr", "ppv", "npv", "fdr", "false_omission_rate")
_PREFIXES: dict[str, Relation] = {"razon de ": "ratio", "mejora de ": "improvement"}

_SIGNS: dict[str, Sign] = {">=": "≥", "=>": "≥", "≥": "≥", "<=": "≤", "=<": "≤", "≤": "≤", ">": ">", "<": "<"}
_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Criterion:
    figure: str  # its JSON key
    sign: Sign
    bar: float
    scope: str | None = None  # the class or the column of groups in brackets, as typed
    relation: Relation | None = None

    @property
    def is_floor(self) -> bool:
        return self.sign in ("≥", ">")

    def holds_for(self, value: float) -> bool:
        """To twelve digits: 80 of 100 reaches 80 %, whatever the floats say."""
        return bool(_TESTS[self.sign](float(f"{value:.12g}"), float(f"{self.bar:.12g}")))

    def is_assured_by(self, found: Estimate) -> bool:
        return self._outcomes(found) == {True}

    def is_ruled_out_by(self, found: Estimate) -> bool:
        return self._outcomes(found) == {False}

    def _outcomes(self, found: Estimate) -> set[bool]:
        return {self.holds_for(each) for each in (found.value, found.low, found.high) if each is not None}


def criterion(rule: str) -> Criterion:
    # What is in brackets may hold signs, as the class «>50K» does.
    pattern = rf"([^<>=≥≤\[\]]+)(?:\[(.+)\] *)?({'|'.join(_SIGNS)})([^<>=≥≤]+)"
    parts = re.fullmatch(pattern, rule.strip("'\" "))
    if parts is None:
        raise ValueError(
            f"{quoted(rule)} no es un criterio. Escriba una medida, un signo (>=, <=, > o <) y un valor, "
            'todo entre comillas: "auc>=0,75", o "fpr[zona]<=0,2" para un grupo o una clase.'
        )
    relation, figure = _measure(parts[1].strip())
    scope = parts[2].strip() if parts[2] else None
    asked = Criterion(figure, _SIGNS[parts[3]], notation.number(parts[4]), scope, relation)
    if fault := _fault_in(asked):
        raise ValueError(f"en {quoted(rule)}, {fault}")
    return asked


def _measure(name: str) -> tuple[Relation | None, str]:
    bare, relation = _bare(name), None
    for prefix, meaning in _PREFIXES.items():
        if bare.startswith(prefix) and _bare(name) not in _names():  # «razón de falsas alarmas» is a rate
            bare, relation = bare.removeprefix(prefix), meaning
    for key in ANSWERED:
        spanish = _bare(term(key)["name"])
        if bare in (key, spanish, spanish.replace("ñ", "n")):
            return relation, key
    return relation, figure_named(bare if relation else name)


def _fault_in(asked: Criterion) -> str | None:
    is_rate, words = asked.figure in (*_RATES, *ANSWERED), term(asked.figure)
    if asked.relation == "ratio":
        if not is_rate:
            return "la razón solo se calcula para tasas, como fpr, sensibilidad, VPP o señalados."
        if asked.scope is None:
            return 'falta, entre corchetes, la columna de --grupo: "razon_de_fpr[zona]<=1,25".'
        return None if asked.bar > 0 else "el valor debe ser mayor que 0: dos tasas iguales tienen razón 1."
    if asked.relation == "improvement" and (asked.figure not in ("auc", "accuracy") or asked.scope):
        return "solo valen «mejora_de_auc» y «mejora_de_exactitud», sin corchetes."
    if asked.scope is not None and not (is_rate or asked.figure in ("auc", "f1")):
        return (
            "esa medida no se juzga por grupos ni por clases. Quite los corchetes, o use auc, F1 o una "
            "tasa, como fpr, sensibilidad, VPP o señalados."
        )
    if abs(asked.bar) > 1 and (words.get("up_to_one") or words["written"] == "percent"):
        return "esa medida nunca pasa de 1. Si es un porcentaje, escríbalo con su signo: 80%."
    return None


def figure_named(name: str) -> str:
    """Its JSON key, from that or from any of its Spanish names."""
    bare = _bare(re.sub(r"^(indicators|calibration|drift)\.", "", name))
    if bare == "precision":
        raise ValueError(f"{quoted(name)} puede ser dos cosas. Escriba «exactitud» o «VPP».")
    if bare not in _names():
        raise ValueError(
            f"no hay ninguna medida llamada {quoted(name)}.{suggestion(bare, _names())} Valen las del "
            "informe, como auc, gini, sensibilidad, especificidad, coste, pendiente o psi."
        )
    return _names()[bare]


@cache
def _names() -> dict[str, str]:
    keys = {}
    for key in (*terms()["indicators"], *terms()["measures"]):
        words = term(key)
        for name in (key, words["name"], *words.get("synonyms", ())):
            keys[_bare(name)] = key
    return keys


def _bare(name: str) -> str:
    return " ".join(notation.folded(name).replace("−", "-").replace("_", " ").split())
