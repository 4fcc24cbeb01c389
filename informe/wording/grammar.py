"""The reader's own words for cases and errors, and the template filters that make words agree."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sized
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Protocol

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from informe.messages import joined
from informe.wording.names import Names

Words = Annotated[str, StringConstraints(min_length=1)]
Sentence = Annotated[str, StringConstraints(min_length=1)]

# With the matrix's indicators, these are the figures that a context may bring forward.
RANKING_MEASURES = ("auc", "gini", "ks", "partial_auc", "average_precision")
_SURNAMES = ("Gini",)


class _SpanishKeyed(BaseModel):
    """A frozen model whose fields have Spanish aliases, because users write them in a context's file."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)


class Noun(_SpanishKeyed):
    """A noun with any adjectives, and the forms that must agree with it in gender and number."""

    one: Words = Field(alias="singular")
    many: Words = Field(alias="plural")
    gender: Literal["m", "f"] = Field(alias="genero")
    is_person: bool = Field(False, alias="persona")

    def of(self, count: float) -> str:
        """Return the singular or the plural, as the count asks."""
        return self.one if count == 1 else self.many

    def agreeing(self, masculine: str, feminine: str) -> str:
        """Return the word that agrees with the noun's gender."""
        return masculine if self.gender == "m" else feminine

    @property
    def o(self) -> str:
        """The ending of an adjective that goes with it."""
        return self.agreeing("o", "a")

    @property
    def a(self) -> str:
        """The singular with its indefinite article: «una operación»."""
        return f"{self.agreeing('un', 'una')} {self.one}"

    @property
    def no(self) -> str:
        """The singular, negated: «ninguna operación»."""
        return f"{self.agreeing('ningún', 'ninguna')} {self.one}"

    @property
    def the(self) -> str:
        """The plural with its definite article: «las operaciones»."""
        return f"l{self.o}s {self.many}"

    @property
    def all(self) -> str:
        """The plural as a whole: «todas las operaciones»."""
        return f"tod{self.o}s {self.the}"

    @property
    def to(self) -> str:
        """The personal «a» that goes before it as a verb's object: «señale a los pacientes»."""
        return "a " if self.is_person else ""

    @property
    def share(self) -> str:
        """The article before a percentage of it as a verb's object: «señale al 5 % de los pacientes»."""
        return "al" if self.is_person else "el"


class Vocabulary(_SpanishKeyed):
    """The words with which a field speaks of its cases, its errors and what a rule does."""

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
    """Load the vocabulary of a report with no context."""
    text = (files("informe.templates.contexts") / "general.toml").read_text(encoding="utf-8")
    return Vocabulary.model_validate(tomllib.loads(text), by_name=False)


class Named(Protocol):
    """Anything that has a name, such as a model's results."""

    @property
    def name(self) -> str: ...


def is_one(things: Sized | float) -> bool:
    """Tell whether a count is one, or a collection has one item."""
    return (len(things) if isinstance(things, Sized) else things) == 1


def plural(things: Sized | float, one: str, several: str) -> str:
    """Choose the singular or the plural form for a count or a collection."""
    return one if is_one(things) else several


def sentence(text: str) -> str:
    """Capitalise the first letter, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def in_a_sentence(name: str) -> str:
    """Put a name's first letter in lower case, unless the name is an acronym or a surname."""
    return name if name[:2].isupper() or name in _SURNAMES else name[:1].lower() + name[1:]


def each(things: Iterable[Any], macro: Callable[[Any], str]) -> list[str]:
    """Apply a macro to each item, and return the results as plain text."""
    return [_plain(macro(thing)) for thing in things]


class Coded(Protocol):
    """Something to be worded by the macro that its code names."""

    @property
    def code(self) -> str: ...
    @property
    def facts(self) -> Mapping[str, object]: ...


def worded(finding: Coded, macros: Any, part: str) -> str:
    """Word one part of a finding as plain text, with the macro of its code among `macros`."""
    text = _plain(getattr(macros, finding.code)(part, **finding.facts))
    return re.sub(r"[ \n]+", " ", text).strip(" ")


def lines(text: str) -> list[str]:
    """Split a text into lines at each ¶, and fold all other white space."""
    return [re.sub(r"[ \n]+", " ", line).strip(" ") for line in _plain(text).split("¶")]


def paragraphs(text: str) -> list[str]:
    """Split a text at its blank lines."""
    return re.split(r"\n\s*\n", text)


@pass_context
def short(context: Context, label: str, most: int) -> str:
    """Shorten a label to `most` characters, keeping it distinct from the report's other labels."""
    return _names(context).label(label, most)


@pass_context
def named(context: Context, label: str, most: int = 40) -> str:
    """Shorten a label and put it between quotation marks."""
    return f"«{short(context, label, most)}»"


@pass_context
def model_name(context: Context, subject: Named | str, most: int = 40) -> str:
    """Return what the report calls a model, shortened to `most` characters."""
    return _names(context).model(subject if isinstance(subject, str) else subject.name, most)


@pass_context
def model(context: Context, subject: Named | str, most: int = 40) -> str:
    """Return what the report calls a model, between quotation marks."""
    return f"«{model_name(context, subject, most)}»"


@pass_context
def models(
    context: Context, subjects: Iterable[Named | str], last: str = "y", most: int = 12, letters: int = 40
) -> str:
    """Join the quoted names of up to `most` models, each shortened to `letters` characters."""
    return joined((model(context, subject, letters) for subject in subjects), last, most)


@pass_context
def level_of(context: Context, threshold: float, model: str, flags_low: bool) -> str | None:
    """Return the label at a threshold of a model of ordered labels, or None for any other model."""
    return _names(context).level(model, threshold, flags_low)


def _names(context: Context) -> Names:
    """Return the template's variable `names`, or an empty `Names` if it was given none."""
    names: Names = context.get("names") or Names()
    return names


def _plain(text: str) -> str:
    return text.unescape() if isinstance(text, Markup) else text
