"""The template engine, set up for HTML or for plain text."""

import operator
import re
import shlex
from collections.abc import Iterable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from informe.errors import shortened
from informe.wording.formatting import Formatter
from informe.wording.terms import terms


@cache
def environment(formatter: Formatter, html: bool) -> Environment:
    engine = Environment(
        loader=PackageLoader("informe.templates", "."),
        autoescape=html,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    written = (
        "count",
        "decimal",
        "percent",
        "significant",
        "exact",
        "threshold",
        "amount",
        "cost",
        "priced",
        "date",
    )
    # Jinja's own `count` is only an alias of `length`.
    engine.filters |= {name: getattr(formatter, name) for name in written}
    engine.filters |= {
        "counted": lambda n, one, many=None: f"{formatter.count(n)} {one if n == 1 else many or one + 's'}",
        "short": shortened,
        "named": named,
        "joined": joined,
        "shell": shlex.quote,
        "getitem": operator.getitem,  # `attribute=` would split a label at its dots
    }
    engine.globals["terms"] = terms()
    return engine


def plain_macro(template: str, macro: str, *arguments: Any) -> str:
    """One macro's output as a line of plain text."""
    module = environment(Formatter(), html=False).get_template(template).module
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
