"""A refusal put as a question: its cause in the words of the page, and a labelled answer for each choice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from informe.errors import InputError
from informe.messages import option, speaking_to
from informe.options import OPTIONS, Trait, keywords_with


@dataclass(frozen=True)
class Answer:
    """One way to settle a question."""

    label: str  # such as «Se quiere detectar «maligno»»
    options: dict[str, Any]  # all of them, with this answer laid over those that were given


@dataclass(frozen=True)
class Question:
    """Why the report cannot go on, and what the user can do about it."""

    code: str
    text: str
    answers: tuple[Answer, ...]  # the likeliest first; none if the file or a field has to be corrected
    keywords: tuple[str, ...]  # the options that the text names, in its order, whose fields may settle it


@speaking_to("page")
def question(error: InputError, options: Mapping[str, Any]) -> Question:
    """Word the refusal that these options met. A choice that the page cannot take is left out."""
    barred, text = set(keywords_with(Trait.NOT_ON_PAGE)), str(error.cause)
    answers = (
        Answer(_capitalised(str(choice.condition)), {**options, **choice.options})
        for choice in error.choices
        if barred.isdisjoint(choice.options)
    )
    named = (keyword for keyword in OPTIONS if keyword not in barred and option(keyword) in text)
    return Question(
        error.code, text, tuple(answers), tuple(sorted(named, key=lambda k: text.index(option(k))))
    )


def _capitalised(clause: str) -> str:
    return clause[0].upper() + clause[1:]
