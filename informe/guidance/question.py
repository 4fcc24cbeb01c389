"""A refusal put as a question: its cause in the words of the page, and a labelled answer for each choice."""

import re
from collections.abc import Mapping
from typing import Any

from informe.errors import InputError
from informe.messages import Message, speaking_to
from informe.options import OPTIONS, Trait, keywords_with
from informe.reading.table import matching_names
from informe.records import Record
from informe.settings.notation import as_list
from informe.wording.grammar import sentence


class Answer(Record):
    """One way to settle a question."""

    label: str  # such as «Se quiere detectar «maligno»»
    options: dict[str, Any]  # all of them, with this answer laid over those that were given


class Question(Record):
    """Why the report cannot go on, and what the user can do about it."""

    code: str
    text: str
    answers: tuple[Answer, ...]  # the likeliest first; none if the file or a field has to be corrected
    keywords: tuple[str, ...]  # of the fields that may settle it: those that the text names come first


@speaking_to("page")
def question(error: InputError, options: Mapping[str, Any]) -> Question:
    """Word the refusal that these options met. A choice that the page cannot take is left out."""
    barred = set(keywords_with(Trait.NOT_ON_PAGE))
    answers = tuple(
        Answer(sentence(str(choice.condition)), {**options, **choice.options})
        for choice in error.choices
        if barred.isdisjoint(choice.options)
    )
    keywords = _options_named(error.cause)
    if not answers and (column := error.facts.get("column")):
        keywords += _options_that_use(column, options)
    offered = (keyword for keyword in dict.fromkeys(keywords) if keyword not in barred)
    return Question(error.code, str(error.cause), answers, tuple(offered))


@speaking_to("terminal")
def _options_named(message: Message) -> list[str]:
    """List the options that a message names, by their flags: a label such as «Peso» may be a column."""
    by_flag = {option.flag: keyword for keyword, option in OPTIONS.items()}
    return [by_flag[flag] for flag in re.findall(r"--[a-z-]+", str(message)) if flag in by_flag]


def _options_that_use(column: str, options: Mapping[str, Any]) -> list[str]:
    """List the options that give this column a role, and so can give it to another."""
    return [
        keyword
        for keyword, value in options.items()
        if (keyword == "models" or Trait.COLUMN in OPTIONS[keyword].traits)
        and matching_names(column, [re.split("[=<>!]", str(entry))[0] for entry in as_list(value)])
    ]
