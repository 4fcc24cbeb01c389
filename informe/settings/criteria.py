"""Acceptance criteria as people write them: `auc>=0,75`, `sensibilidad ≥ 80 %`, `fpr[zona]<=0,2`."""

import operator
import re
from functools import cache
from typing import Literal

from informe.errors import InputError
from informe.messages import Message
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.settings import notation
from informe.wording.terms import term, terms

Sign = Literal["≥", "≤", ">", "<"]
# A ratio divides by the reference group's figure. An improvement subtracts the best other model's.
Relation = Literal["ratio", "improvement"]

ANSWERED = ("flagged", "cleared")  # shares of the answers, which need no outcomes
PSIS = ("psi", "psi_since_previous")  # against the first report of the chain, and against the last
AUC_CHANGES = ("auc_change_since_origin", "auc_change")  # likewise
RATES = ("accuracy", "sensitivity", "specificity", "fpr", "fnr", "ppv", "npv", "fdr", "false_omission_rate")
_ALSO_SCOPED = ("auc", "gini", "f1", "observed_expected", "psi")  # they take brackets, as the rates do
_PREFIXES: dict[str, Relation] = {"razon de ": "ratio", "mejora de ": "improvement"}

_SIGNS: dict[str, Sign] = {">=": "≥", "=>": "≥", "≥": "≥", "<=": "≤", "=<": "≤", "≤": "≤", ">": ">", "<": "<"}
_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}


class Criterion(Record):
    """An acceptance criterion: a figure, a sign, and the bar that the figure is compared with."""

    figure: str  # its JSON key
    sign: Sign
    bar: float
    scope: str | None = None  # the class or the column in brackets, as typed
    relation: Relation | None = None

    @property
    def is_floor(self) -> bool:
        """Whether the figure must be above the bar, and not below it."""
        return self.sign in ("≥", ">")

    def holds_for(self, value: float) -> bool:
        """Tell whether a value meets the criterion, to twelve digits, so that 80 of 100 reaches 80 %."""
        return bool(_TESTS[self.sign](float(f"{value:.12g}"), float(f"{self.bar:.12g}")))

    def is_assured_by(self, estimate: Estimate) -> bool:
        """Tell whether the estimate and both ends of its interval meet the criterion."""
        return self._checks(estimate) == {True}

    def is_ruled_out_by(self, estimate: Estimate) -> bool:
        """Tell whether the estimate and both ends of its interval fail the criterion."""
        return self._checks(estimate) == {False}

    def _checks(self, estimate: Estimate) -> set[bool]:
        return {
            self.holds_for(each) for each in (estimate.value, estimate.low, estimate.high) if each is not None
        }


def criterion(rule: str) -> Criterion:
    """Parse a criterion, refusing one that is malformed or cannot be judged."""
    # What is in brackets may hold signs, as the class «>50K» does.
    pattern = rf"([^<>=≥≤\[\]]+)(?:\[(.+)\] *)?({'|'.join(_SIGNS)})([^<>=≥≤]+)"
    parts = re.fullmatch(pattern, rule.strip("'\" "))
    if parts is None:
        raise InputError("malformed_criterion", rule=rule)
    relation, figure = _measure(parts[1].strip())
    scope = parts[2].strip() if parts[2] else None
    parsed = Criterion(figure, _SIGNS[parts[3]], notation.number(parts[4]), scope, relation)
    if fault := _fault_in(parsed):
        raise InputError("invalid_criterion", rule=rule, cause=fault)
    return parsed


def _measure(name: str) -> tuple[Relation | None, str]:
    """Split a name such as `razon_de_fpr` into its relation, if it has one, and its figure's JSON key."""
    folded, relation = _normalised(name), None
    for prefix, meaning in _PREFIXES.items():
        if (
            folded.startswith(prefix) and _normalised(name) not in _names()
        ):  # «razón de falsas alarmas» is a rate
            folded, relation = folded.removeprefix(prefix), meaning
    for key in ANSWERED:
        spanish = _normalised(term(key)["name"])
        if folded in (key, spanish, spanish.replace("ñ", "n")):
            return relation, key
    return relation, figure_named(folded if relation else name)


def _fault_in(parsed: Criterion) -> Message | None:
    """Return the reason why a well-formed criterion cannot be judged, if there is one."""
    is_rate, words = parsed.figure in (*RATES, *ANSWERED), term(parsed.figure)
    if parsed.relation == "ratio":
        if not is_rate:
            return Message("ratio_needs_a_rate")
        if parsed.scope is None:
            return Message("ratio_needs_a_group")
        return None if parsed.bar > 0 else Message("ratio_not_positive")
    if parsed.relation == "improvement" and (parsed.figure not in ("auc", "accuracy") or parsed.scope):
        return Message("improvement_not_available")
    if parsed.scope is not None and not (is_rate or parsed.figure in _ALSO_SCOPED):
        return Message("figure_takes_no_scope")
    if abs(parsed.bar) > 1 and (words.get("up_to_one") or words["written"] == "percent"):
        return Message("figure_never_above_one")
    return None


def figure_named(name: str) -> str:
    """Return the JSON key of a figure, given that key or any of its Spanish names."""
    folded = _normalised(re.sub(r"^(indicators|calibration|drift)\.", "", name))
    if folded == "precision":
        raise InputError("ambiguous_figure_name", name=name)
    if folded not in _names():
        raise InputError("unknown_figure", name=name, typed=folded, known=list(_names()))
    return _names()[folded]


@cache
def _names() -> dict[str, str]:
    """Map every normalised name and synonym of a figure to its JSON key."""
    keys = {}
    for key in (*terms()["indicators"], *terms()["measures"]):
        words = term(key)
        for name in (key, words["name"], *words.get("synonyms", ())):
            keys[_normalised(name)] = key
    return keys


def _normalised(name: str) -> str:
    return " ".join(notation.folded(name).replace("−", "-").replace("_", " ").split())
