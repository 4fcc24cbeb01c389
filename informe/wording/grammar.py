"""What the templates need to make words agree, and to name things."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sized
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Protocol

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from informe.messages import joined
from informe.wording.names import Names

# MERGED: The reader's own words for cases and errors, which agree in gender and number.

Words = Annotated[str, StringConstraints(min_length=1)]
Sentence = Annotated[str, StringConstraints(min_length=1)]

# With the matrix's indicators, these are the figures that a context may bring forward.
MEASURES_OF_ORDER = ("auc", "gini", "ks", "partial_auc", "average_precision")


class _Entry(BaseModel):
    """The aliases are Spanish because users write them."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)


class Noun(_Entry):
    """A noun, with any adjectives."""

    one: Words = Field(alias="singular")
    many: Words = Field(alias="plural")
    gender: Literal["m", "f"] = Field(alias="genero")
    is_person: bool = Field(False, alias="persona")

    def of(self, count: float) -> str:
        return self.one if count == 1 else self.many

    def agreeing(self, masculine: str, feminine: str) -> str:
        return masculine if self.gender == "m" else feminine

    @property
    def o(self) -> str:
        """The ending of an adjective that goes with it."""
        return self.agreeing("o", "a")

    @property
    def a(self) -> str:
        return f"{self.agreeing('un', 'una')} {self.one}"

    @property
    def no(self) -> str:
        return f"{self.agreeing('ningún', 'ninguna')} {self.one}"

    @property
    def the(self) -> str:
        return f"l{self.o}s {self.many}"

    @property
    def all(self) -> str:
        return f"tod{self.o}s {self.the}"

    @property
    def to(self) -> str:
        """What goes before it as a verb's object: «señale a los pacientes»."""
        return "a " if self.is_person else ""

    @property
    def share(self) -> str:
        """The same before a percentage: «señale al 5 % de los pacientes»."""
        return "al" if self.is_person else "el"


class Vocabulary(_Entry):
    case: Noun = Field(alias="caso")
    positive: Noun = Field(alias="positivo")
    tp: Noun = Field(alias="verdadero_positivo")
    fn: Noun = Field(alias="falso_negativo")
    fp: Noun = Field(alias="falso_positivo")
    tn: Noun = Field(alias="verdadero_negativo")

    # «20 son fraude. La regla detecta 16, deja pasar 4 y da 31 falsas alarmas.»
    are_positive: Words | None = Field(None, alias="son")
    finds: Words = Field(alias="detecta")
    misses: Words = Field(alias="deja_pasar")
    raises: Words = Field(alias="da")

    flagging: Words | None = Field(None, alias="senalar")  # «Señalar una operación es…»
    fn_means: Sentence | None = Field(None, alias="explica_falso_negativo")
    fp_means: Sentence | None = Field(None, alias="explica_falso_positivo")
    indicators: tuple[tuple[str, Sentence], ...] = Field((), alias="indicadores")  # a key, and why it matters
    leads: tuple[Words, ...] = Field((), alias="destaca")  # sections and figures that go in the body
    falls_on_people: bool = Field(False, alias="afecta_a_personas")


@cache
def general() -> Vocabulary:
    """The words of a report with no context."""
    text = (files("informe.templates.contexts") / "general.toml").read_text(encoding="utf-8")
    return Vocabulary.model_validate(tomllib.loads(text), by_name=False)


_SURNAMES = ("Gini",)


class Named(Protocol):
    @property
    def name(self) -> str: ...


def is_one(things: Sized | float) -> bool:
    return (len(things) if isinstance(things, Sized) else things) == 1


def plural(things: Sized | float, one: str, several: str) -> str:
    return one if is_one(things) else several


def sentence(text: str) -> str:
    """With a capital, and the rest as it is."""
    return text[:1].upper() + text[1:]


def in_a_sentence(name: str) -> str:
    """Without its capital, unless it is an acronym or a surname alone."""
    return name if name[:2].isupper() or name in _SURNAMES else name[:1].lower() + name[1:]


def each(things: Iterable[Any], macro: Callable[[Any], str]) -> list[str]:
    """A macro's words for each thing, as plain text."""
    return [_plain(macro(thing)) for thing in things]


def lines(text: str) -> list[str]:
    """A ¶ ends a line; other white space is folded."""
    return [re.sub(r"[ \n]+", " ", line).strip(" ") for line in _plain(text).split("¶")]


def paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text)


@pass_context
def short(context: Context, label: str, most: int) -> str:
    return _names(context).label(label, most)


@pass_context
def named(context: Context, label: str, most: int = 40) -> str:
    return f"«{short(context, label, most)}»"


@pass_context
def model_name(context: Context, subject: Named | str, most: int = 40) -> str:
    return _names(context).model(subject if isinstance(subject, str) else subject.name, most)


@pass_context
def model(context: Context, subject: Named | str, most: int = 40) -> str:
    return f"«{model_name(context, subject, most)}»"


@pass_context
def models(
    context: Context, subjects: Iterable[Named | str], last: str = "y", most: int = 12, letters: int = 40
) -> str:
    return joined((model(context, subject, letters) for subject in subjects), last, most)


@pass_context
def level_of(context: Context, threshold: float, model: str, flags_low: bool) -> str | None:
    return _names(context).level(model, threshold, flags_low)


def _names(context: Context) -> Names:
    """A template's variable `names`, where it was given one."""
    found: Names = context.get("names") or Names()
    return found


def _plain(text: str) -> str:
    return text.unescape() if isinstance(text, Markup) else text
