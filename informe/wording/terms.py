"""The Spanish names of things, declared once in terms.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple


@cache
def terms() -> dict[str, Any]:
    return tomllib.loads((files("informe.templates") / "terms.toml").read_text(encoding="utf-8"))


def term(key: str) -> dict[str, Any]:
    """The words for a figure or a column, by its JSON key."""
    return next(
        dict(terms()[table][key]) for table in ("indicators", "measures", "columns") if key in terms()[table]
    )


# MERGED: The terms of art that terms.toml defines, and how to find them in a text.


@dataclass(frozen=True)
class Entry:
    key: str
    name: str
    meaning: str
    formula: str | None
    synonyms: tuple[str, ...]
    caution: str | None


class Mention(NamedTuple):
    key: str
    start: int
    end: int


def entries(is_binary: bool) -> list[Entry]:
    found = []
    for key, declared in _defined().items():
        words = declared if is_binary else declared | declared.get("with_classes", {})
        found.append(
            Entry(
                key=key,
                name=words["name"],
                meaning=words["meaning"],
                formula=words.get("formula") or None,
                synonyms=tuple(words.get("synonyms", ())),
                caution=words.get("caution"),
            )
        )
    return found


def mentions(text: str) -> Iterator[Mention]:
    """The longest spelling wins: «AUC parcial» is no mention of the AUC."""
    keys, pattern = _spellings()
    for match in pattern.finditer(text):
        assert match.lastindex is not None
        yield Mention(keys[match.lastindex - 1], *match.span())


def term_key(heading: str) -> str | None:
    """The last term that a heading mentions, which is the more exact: «Valor p (Jeffreys)»."""
    return next((mention.key for mention in reversed(list(mentions(heading)))), None)


def _defined() -> dict[str, dict[str, Any]]:
    declared = terms()["indicators"] | terms()["measures"] | terms()["glossary"]
    return {key: words for key, words in declared.items() if "meaning" in words}


@cache
def _spellings() -> tuple[list[str], re.Pattern[str]]:
    """A pattern with a group for each spelling, and the term of each group."""
    keys = {
        spelling: key
        for key, words in _defined().items()
        for spelling in (words["name"], *words.get("spellings", ()))
    }
    longest_first = sorted(keys, key=len, reverse=True)
    groups = "|".join(f"({_inflected(spelling)})" for spelling in longest_first)
    return [keys[spelling] for spelling in longest_first], re.compile(
        rf"(?<![\w-])(?=\w)(?:{groups})(?![\w-])"
    )


def _inflected(spelling: str) -> str:
    """With or without a capital, and each word singular or plural. An acronym is only ever itself."""
    if spelling.isupper():
        return re.escape(spelling)
    rest = r"\s+".join(f"{re.escape(word)}(?:e?s)?" for word in spelling[1:].split(" "))
    return f"[{spelling[0].upper()}{spelling[0].lower()}]{rest}"
