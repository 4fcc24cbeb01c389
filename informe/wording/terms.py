"""The Spanish names and definitions of things, declared once in terms.toml, and their mentions in a text."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from informe.records import Record

Spellings = tuple[tuple[str, str], ...]  # each way to write a term, with the key of that term


@cache
def terms() -> dict[str, Any]:
    """Load the tables of terms.toml."""
    return tomllib.loads((files("informe.templates") / "terms.toml").read_text(encoding="utf-8"))


def term(key: str) -> dict[str, Any]:
    """Return the words for a figure or a column, given its JSON key."""
    return next(
        dict(terms()[table][key]) for table in ("indicators", "measures", "columns") if key in terms()[table]
    )


class Definition(Record):
    """A term of the glossary, and what it means."""

    key: str
    name: str
    meaning: str
    formula: str | None
    synonyms: tuple[str, ...]
    caution: str | None
    own_names: tuple[str, ...] = ()  # what the context calls it, in the singular and the plural


class Mention(NamedTuple):
    """A term's key, and the place in a text where it is mentioned."""

    key: str
    start: int
    end: int


def entries(is_binary: bool) -> list[Definition]:
    """Return every term that has a definition, worded for two classes or for more."""
    definitions = []
    for key, declared in _defined().items():
        words = declared if is_binary else declared | declared.get("with_classes", {})
        definitions.append(
            Definition(
                key=key,
                name=words["name"],
                meaning=words["meaning"],
                formula=words.get("formula") or None,
                synonyms=tuple(words.get("synonyms", ())),
                caution=words.get("caution"),
            )
        )
    return definitions


def mentions(text: str, own: Spellings = ()) -> Iterator[Mention]:
    """Yield the terms that a text mentions. The longest spelling wins: «AUC parcial» is not the AUC.

    `own` adds the names that a report's context gives to some terms.
    """
    keys, pattern = _spellings(own)
    for match in pattern.finditer(text):
        assert match.lastindex is not None
        yield Mention(keys[match.lastindex - 1], *match.span())


def term_key(heading: str) -> str | None:
    """Return the last term that a heading mentions, which is the most exact: «Valor p (Jeffreys)»."""
    return next((mention.key for mention in reversed(list(mentions(heading)))), None)


def _defined() -> dict[str, dict[str, Any]]:
    """Return the terms that have a meaning, by key."""
    declared = terms()["indicators"] | terms()["measures"] | terms()["glossary"]
    return {key: words for key, words in declared.items() if "meaning" in words}


@cache
def _spellings(own: Spellings) -> tuple[list[str], re.Pattern[str]]:
    """Return the key of each spelling of a term, and a pattern with a group after each, in that order."""
    keys = {
        spelling: key
        for key, words in _defined().items()
        for spelling in (words["name"], *words.get("spellings", ()))
    } | dict(own)
    longest_first = sorted(keys, key=len, reverse=True)
    # A spelling that starts with plain letters, and not with a group, is ruled out several times sooner.
    groups = "|".join(f"{_inflected(spelling)}()" for spelling in longest_first)
    return [keys[spelling] for spelling in longest_first], re.compile(
        rf"(?<![\w-])(?=\w)(?:{groups})(?![\w-])"
    )


def _inflected(spelling: str) -> str:
    """Return the regex of a spelling, capitalised or not, singular or plural. An acronym never varies."""
    if spelling.isupper():
        return re.escape(spelling)
    rest = r"\s+".join(f"{re.escape(word)}(?:e?s)?" for word in spelling[1:].split(" "))
    initials = (each for each in (spelling[0], spelling[0].lower(), spelling[0].upper()) if len(each) == 1)
    return f"[{re.escape(''.join(initials))}]{rest}"
