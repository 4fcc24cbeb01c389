"""Single values as people type them in an option."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, StrictFloat

from informe.messages import listed, quoted, suggestion
from informe.wording.terms import terms

# 1.200 or 1,200: a thousand and more to some, barely over one to others.
TWO_WAYS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"


def number_pattern(decimal_mark: str) -> str:
    """A number with this decimal mark, whose thousands may be set off by the other one or by spaces."""
    group = "[, ']" if decimal_mark == "." else "[. ']"
    mark = re.escape(decimal_mark)
    plain = rf"(?:\d+(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?"
    grouped = (
        rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{mark}\d*)?"  # never with an exponent: 1,250E-01 is 0.125
    )
    return rf"[+-]?(?:{plain}|{grouped})"


def folded(text: str) -> str:
    """The text without case, accents or stray spaces. The ñ is a letter of its own, and stays."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", text.casefold()).replace("n\u0303", "ñ")
    return " ".join(re.sub("[\u0300-\u036f\u200b\ufeff]", "", letters).split())


def several(value: object) -> list[Any]:
    """One value, or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def readings(text: str) -> set[float]:
    """Every number that the text could mean."""
    text = folded(text).replace("−", "-").strip("€$£ ")
    digits = text.removesuffix("%").rstrip()
    found = set()
    for mark in ".,":
        if re.fullmatch(number_pattern(mark), digits, re.ASCII):
            value = float(re.sub(rf"[^\de+\-{mark}]", "", digits).replace(",", "."))
            if text.endswith("%"):
                value = float(Decimal(repr(value)) / 100)  # in decimal, so that 7,3 % is exactly 0.073
            found.add(value)
    return found


def number(typed: object) -> float:
    """A finite number, with a decimal comma or point; 5% is 0.05."""
    if isinstance(typed, Real | Decimal) and not isinstance(typed, bool):
        meanings = [float(typed)]
    else:
        meanings = sorted(readings(str(typed)), key=abs)
    if len(meanings) > 1:
        small, large = meanings
        raise ValueError(
            f"{quoted(typed)} puede leerse de dos maneras. "
            f"Escriba {large:.0f} o, si son decimales, {f'{small:.4f}'.replace('.', ',')}."
        )
    if not meanings or not math.isfinite(meanings[0]):
        raise ValueError(f"{quoted(typed)} no es un número. Escríbalo como 5, 0,25 o 12,5%.")
    return meanings[0]


def key_as_typed(typed: str) -> str:
    """`--Coste FP` is `coste_fp`."""
    return re.sub(r"[- ]", "_", folded(typed).lstrip("-")).replace("ñ", "n")


# MERGED: What `--filtro` asks of a column: to hold one of some labels, or to compare with a number or a date.

# Whatever has an = of its own is a label: `edad=>65` and `edad>65=sí`.
_COMPARISON = re.compile(r"([^=]+?)(<=|>=|[<>≤≥])([^=<>]*)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Comparison(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sign: Literal["<", "<=", ">", ">="]
    bound: StrictFloat | datetime.date

    def __str__(self) -> str:
        return f"{self.sign}{self.bound}".removesuffix(".0")


Condition = str | Comparison  # a text is a label


def comparison_in(text: str) -> tuple[str, Comparison] | None:
    """The column and what is asked of it. None unless the text compares."""
    if not (match := _COMPARISON.fullmatch(text)):
        return None
    sign = match[2].replace("≤", "<=").replace("≥", ">=")
    return match[1].strip(), Comparison.model_validate({"sign": sign, "bound": _bound(match[3].strip())})


def _bound(text: str) -> float | datetime.date:
    if readings(text):
        return number(text)
    if not _DAY.fullmatch(text):
        raise ValueError(
            f"{quoted(text)} no es un número ni una fecha. Compare como en edad>=50 o fecha<2026-07-01."
        )
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"la fecha {quoted(text)} no existe. Escriba año, mes y día: 2026-07-01.") from None


def labels_among(conditions: Iterable[Condition]) -> list[str]:
    return [each for each in conditions if isinstance(each, str)]


# MERGED: The report's sections, as people name them: by their headings.


def sections_headed(name: str) -> tuple[str, ...]:
    """The ids of those that may have this heading, if any. Two classes and many have a «Calibración» each."""
    found = [key for key, title in terms()["sections"].items() if folded(title) == folded(name)]
    for key, titles in terms()["other_titles"].items():
        if folded(name) in map(folded, titles.values()):
            found.append(key)
    return tuple(found)


def sections_to_omit(name: str) -> tuple[str, ...]:
    found = sections_headed(name)
    if "summary" in found:
        raise ValueError(
            f"{quoted(name)} no se puede omitir: es la primera página, con las advertencias del informe."
        )
    if not found:
        known = dict.fromkeys(title for key, title in terms()["sections"].items() if key != "summary")
        raise ValueError(
            f"no hay ningún apartado llamado {quoted(name)}.{suggestion(name, known)} "
            f"Puede poner {listed(known, 'o', len(known))}."
        )
    return found
