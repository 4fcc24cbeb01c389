"""The template engine, set up for HTML or for plain text."""

import operator
import re
import shlex
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from informe.errors import shortened
from informe.settings import Settings
from informe.wording.formatting import Formatter
from informe.wording.terms import term, terms
from informe.wording.vocabulary import Noun, Vocabulary, built_in


def formatter_for(settings: Settings) -> Formatter:
    return Formatter(settings.locale, settings.currency)


def environment(settings: Settings, html: bool) -> Environment:
    return _environment(formatter_for(settings), built_in(), html)


@lru_cache(maxsize=8)
def _environment(formatter: Formatter, words: Vocabulary, html: bool) -> Environment:
    def counted(n: int, noun: Noun | str, plural: str | None = None) -> str:
        word = noun.of(n) if isinstance(noun, Noun) else noun if n == 1 else plural or f"{noun}s"
        return f"{formatter.count(n)} {word}"

    engine = Environment(
        loader=PackageLoader("informe.templates", "."),
        autoescape=html,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # Each way of writing a number is a filter. Jinja's own `count` is only an alias of `length`.
    styles = [name for name, member in vars(Formatter).items() if callable(member) and name[0] != "_"]
    engine.filters |= {name: getattr(formatter, name) for name in styles}
    engine.filters |= {
        "counted": counted,
        "written": lambda value, style: getattr(formatter, style)(value),
        "short": shortened,
        "named": named,
        "joined": joined,
        "shell": shlex.quote,
        "getitem": operator.getitem,  # `attribute=` would split a label at its dots
    }
    engine.globals |= {"terms": terms(), "term": term, "w": words}
    return engine


def plain_macro(settings: Settings, template: str, macro: str, *arguments: Any) -> str:
    """One macro's output as a line of plain text."""
    module = environment(settings, html=False).get_template(template).module
    return re.sub(r"[ \n]+", " ", getattr(module, macro)(*arguments)).strip()


def named(name: str, most: int = 40) -> str:
    return f"«{shortened(name, most)}»"


def joined(items: Iterable[str], last: str = "y", most: int = 12) -> str:
    """a, b y c; with «e» before the sound of an i, as Spanish asks."""
    parts = list(items)
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1} más"]
    if len(parts) < 2:
        return "".join(parts)
    if last == "y" and re.match(r"«?h?[ií](?![aeo])", parts[-1], re.IGNORECASE):
        last = "e"
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}"
