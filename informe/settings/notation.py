"""Single values as people type them in an option: numbers, keys, comparisons and headings of sections."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, StrictFloat

from informe.errors import InputError
from informe.wording.terms import terms

# 1.200 or 1,200: a thousand and more to some, barely over one to others.
AMBIGUOUS_NUMBER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
# A filter with an = of its own names a label, and compares nothing: `edad=>65` and `edad>65=sí`.
_COMPARISON = re.compile(r"([^=]+?)(<=|>=|[<>≤≥])([^=<>]*)")
# The words with which a matrix says what its rows or its columns are.
AXIS_WORDS: dict[Literal["truth", "prediction"], str] = {
    "truth": r"real(?:es|idad)?|actual|true|truth|verdad(?:er[oa])?|observ(?:ed|ad[oa])|referenc(?:e|ia)",
    "prediction": r"pred|predic(?:ted|tion|ci[oó]n|h[oa])|pron[oó]stic(?:o|ad[oa])|estimad[oa]",
}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def number_pattern(decimal_mark: str) -> str:
    """Return the regex of a number with this decimal mark. The other mark, or a space, may group digits."""
    group = "[, ']" if decimal_mark == "." else "[. ']"
    mark = re.escape(decimal_mark)
    plain = rf"(?:\d+(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?"
    grouped = (
        rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{mark}\d*)?"  # never with an exponent: 1,250E-01 is 0.125
    )
    return rf"[+-]?(?:{plain}|{grouped})"


def folded(text: str) -> str:
    """Fold a text's case, accents and stray spaces away. The ñ is a letter of its own, and stays."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", text.casefold()).replace("n\u0303", "ñ")
    return " ".join(re.sub("[\u0300-\u036f\u200b\ufeff]", "", letters).split())


def roles_in(heading: str) -> set[Literal["truth", "prediction"]]:
    """Return the roles that the heading of a matrix's rows or columns names."""
    words = folded(heading.replace("_", " "))
    return {role for role, pattern in AXIS_WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)}


def as_list(value: object) -> list[Any]:
    """Return the items of a collection as a list, or a list of one for a single value or a text."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def possible_numbers(text: str) -> set[float]:
    """Return every number that the text could mean, with either decimal mark."""
    text = folded(text).replace("−", "-").strip("€$£ ")
    digits = text.removesuffix("%").rstrip()
    values = set()
    for mark in ".,":
        if re.fullmatch(number_pattern(mark), digits, re.ASCII):
            value = float(re.sub(rf"[^\de+\-{mark}]", "", digits).replace(",", "."))
            if text.endswith("%"):
                value = float(Decimal(repr(value)) / 100)  # in decimal, so that 7,3 % is exactly 0.073
            values.add(value)
    return values


def number(typed: object) -> float:
    """Parse a finite number with a decimal comma or point, refusing an ambiguous one. 5% is 0.05."""
    if isinstance(typed, Real | Decimal) and not isinstance(typed, bool):
        values = [float(typed)]
    else:
        values = sorted(possible_numbers(str(typed)), key=abs)
    if len(values) > 1:
        small, large = values
        decimal = f"{small:.4f}".replace(".", ",")
        raise InputError("ambiguous_number", value=typed, whole=f"{large:.0f}", decimal=decimal)
    if not values or not math.isfinite(values[0]):
        raise InputError("not_a_number", value=typed)
    return values[0]


def key_as_typed(typed: str) -> str:
    """Normalise a key that a person typed: `--Coste FP` becomes `coste_fp`."""
    return re.sub(r"[- ]", "_", folded(typed).lstrip("-")).replace("ñ", "n")


class Inequality(BaseModel):
    """A filter's condition that compares a column with a number or a date."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    sign: Literal["<", "<=", ">", ">="]
    bound: StrictFloat | datetime.date

    def __str__(self) -> str:
        return f"{self.sign}{self.bound}".removesuffix(".0")


class OtherThan(BaseModel):
    """A filter's condition that keeps every row but those with one label."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    other_than: str  # an empty text stands for the blank cells

    def __str__(self) -> str:
        return f"!={self.other_than}"


Condition = str | Inequality | OtherThan  # a text is a label or, if it is empty, the blank cells


def exclusion_in(text: str) -> tuple[str, OtherThan] | None:
    """Split a filter such as `nota!=baja` into column and exclusion. Return None if it excludes nothing."""
    match = re.fullmatch(r"([^=]+)!=(.*)", text, re.DOTALL)
    return (match[1].strip(), OtherThan(other_than=match[2].strip())) if match else None


def filters_as_typed(where: Mapping[str, Iterable[Condition]]) -> list[str]:
    """Write each condition of a filter as the text that gives it."""
    return [
        f"{column}={each}" if isinstance(each, str) else f"{column}{each}"
        for column, conditions in where.items()
        for each in conditions
    ]


def comparison_in(text: str) -> tuple[str, Inequality] | None:
    """Split a filter such as `edad>=50` into column and comparison. Return None if it compares nothing."""
    if not (match := _COMPARISON.fullmatch(text)):
        return None
    sign = match[2].replace("≤", "<=").replace("≥", ">=")
    return match[1].strip(), Inequality.model_validate({"sign": sign, "bound": _bound(match[3].strip())})


def _bound(text: str) -> float | datetime.date:
    """Parse the number or the ISO date that a filter compares with."""
    if possible_numbers(text):
        return number(text)
    if not _DAY.fullmatch(text):
        raise InputError("bound_not_number_or_date", value=text)
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise InputError("no_such_date", value=text) from None


def labels_among(conditions: Iterable[Condition]) -> list[str]:
    """Return the conditions that are labels, leaving out the comparisons."""
    return [each for each in conditions if isinstance(each, str)]


def excluded_among(conditions: Iterable[Condition]) -> list[str]:
    """Return the labels that the conditions exclude."""
    return [each.other_than for each in conditions if isinstance(each, OtherThan)]


def sections_headed(name: str) -> tuple[str, ...]:
    """Return the ids of the sections with this heading. Two may share one, as «Calibración» does."""
    sections = [key for key, title in terms()["sections"].items() if folded(title) == folded(name)]
    for key, titles in terms()["other_titles"].items():
        if folded(name) in map(folded, titles.values()):
            sections.append(key)
    return tuple(sections)


def sections_to_omit(name: str) -> tuple[str, ...]:
    """Return the ids of the sections with this heading, refusing an unknown one and the first page."""
    sections = sections_headed(name)
    if "summary" in sections:
        raise InputError("first_page_not_omittable", name=name)
    if not sections:
        known = dict.fromkeys(title for key, title in terms()["sections"].items() if key != "summary")
        raise InputError("unknown_section", name=name, known=list(known))
    return sections
