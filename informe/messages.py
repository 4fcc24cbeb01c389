"""Messages as data: a code and its facts, put into Spanish only when they are shown.

The Spanish is in `templates/messages/*.toml`, as one Jinja template for each code. There, every run of white
space is one space, and a ¶ ends a line. Options are named through `option` and `options`, which write flags
on the terminal, keywords in Python, and the labels of the form on the page.
"""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

from informe.options import OPTIONS
from informe.records import Record
from informe.shell import command_line, flags_of, values_as_typed

if TYPE_CHECKING:
    from jinja2 import Environment

Interface = Literal["python", "terminal", "page"]
_INTERFACE: ContextVar[Interface] = ContextVar("interface", default="python")


class Message(Record):
    """A sentence or a phrase. Its facts are plain values or other messages, and `str` words it."""

    code: str
    facts: dict[str, Any]

    def __init__(self, code: str, /, **facts: Any) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "facts", facts)

    def __str__(self) -> str:
        return _environment().get_template(self.code).render(self.facts).strip(" ")


@contextmanager
def speaking_to(interface: Interface) -> Iterator[None]:
    """Word the messages inside the block for the users of this interface."""
    token = _INTERFACE.set(interface)
    try:
        yield
    finally:
        _INTERFACE.reset(token)


def on_terminal() -> bool:
    """Tell whether messages are being worded for the command line."""
    return _INTERFACE.get() == "terminal"


def on_page() -> bool:
    """Tell whether messages are being worded for the page of `informe abrir`."""
    return _INTERFACE.get() == "page"


def option(keyword: str) -> str:
    """Name an option as the user knows it: `--real`, `«truth»` in Python, or `«Clase real»` on the page."""
    declared = OPTIONS[keyword]
    return declared.flag if on_terminal() else f"«{declared.label if on_page() else keyword}»"


def options(**values: Any) -> str:
    """Write options with their values, as in `--real y`, `truth='y'` or `«y» en «Clase real»`."""
    if on_page():
        return joined(_as_filled_in(keyword, value) for keyword, value in values.items())
    flags = command_line(*flags_of(values))
    return flags if on_terminal() else ", ".join(f"{keyword}={value!r}" for keyword, value in values.items())


def _as_filled_in(keyword: str, value: Any) -> str:
    """Say what goes in an option's field of the form, with the words that the form shows."""
    declared = OPTIONS[keyword]
    if not declared.metavar:
        return option(keyword)
    if keyword == "confirmed":  # its values are codes, which the form does not show
        return str(Message("its_box_in_field", keyword=keyword))
    texts = [declared.choices.get(text, text) for text in values_as_typed(declared, value)]
    return str(Message("values_in_field", values=texts, keyword=keyword))


@cache
def catalogue() -> dict[str, str]:
    """Return the template of every message, by its code."""
    found: dict[str, str] = {}
    for file in files("informe.templates").joinpath("messages").iterdir():
        if file.name.endswith(".toml"):
            found |= tomllib.loads(file.read_text(encoding="utf-8"))
    return {code: re.sub(" ?¶ ?", "\n", " ".join(text.split())) for code, text in found.items()}


@cache
def _environment() -> "Environment":
    # Imported here, so that `informe --help` does not wait for it.
    from jinja2 import DictLoader, Environment, StrictUndefined

    engine = Environment(loader=DictLoader(catalogue()), undefined=StrictUndefined, optimized=False)
    filters = (joined, listed, option, quoted, shortened, suggestion, thousands)
    engine.filters |= {function.__name__: function for function in filters} | {"shell": command_line}
    engine.globals |= {"on_page": on_page, "on_terminal": on_terminal, "option": option, "options": options}
    return engine


def shortened(text: str, most: int) -> str:
    """Put a text on one line, and cut a long one in the middle, since names often differ only at the end."""
    text = "".join(char if char.isprintable() else " " for char in text)
    if len(text) <= most:
        return text
    tail = most // 3
    head = most - tail - 1
    return f"{text[:head]}…{text[-tail:]}"


def quoted(value: object) -> str:
    """Put a user's text between Spanish quotation marks, shortened if it is long."""
    return f"«{shortened(str(value), 80)}»"


def joined(items: Iterable[object], last: str = "y", most: int = 12) -> str:
    """Join items as «a, b y c», and count those past `most` instead of naming them.

    As Spanish asks, «y» becomes «e» before the sound of an i, and «o» becomes «u» before that of an o.
    """
    parts = list(map(str, items))
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1} más"]
    if len(parts) < 2:
        return "".join(parts)
    if last == "y" and re.match(r"«?h?[ií](?![aeo])", parts[-1], re.IGNORECASE):
        last = "e"
    elif last == "o" and re.match(r"«?h?[oó]", parts[-1], re.IGNORECASE):
        last = "u"
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}"


def listed(values: Iterable[object], last: str = "y", most: int = 12) -> str:
    """Quote each value and join them: «a», «b» y «c»."""
    return joined(map(quoted, values), last, most)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """Return a space and a question that offers the nearest known name, or nothing if none is near."""
    by_lower_case = {name.lower(): name for name in known}
    near = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" {Message('did_you_mean', name=by_lower_case[near[0]])}" if near else ""


def thousands(count: int) -> str:
    """Write a whole number with a space between its thousands, from five digits on."""
    return f"{count:,}".replace(",", " ") if abs(count) >= 10_000 else str(count)
