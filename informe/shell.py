"""Commands as messages propose them, to be pasted into a Unix shell, PowerShell or cmd."""

import csv
import io
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from informe.options import OPTIONS, Option, Trait


def command_line(*words: str) -> str:
    """Join the words of a command, and quote those that a shell would split or expand."""
    return " ".join(map(_quoted_for_a_shell, words))


def flags_of(keywords: Mapping[str, Any]) -> Iterator[str]:
    """Yield the words of the command line that mean the same as these keywords of `evaluate`."""
    for keyword, value in keywords.items():
        option = OPTIONS[keyword]
        if not option.metavar:
            # An empty value turns off a switch that an audit would inherit.
            switched_off = [option.flag, ""] if value is False and Trait.INHERITED in option.traits else []
            yield from [option.flag] if value else switched_off
            continue
        for text in values_as_typed(option, value):
            # Set apart from its flag, a value such as -1 would be taken for another flag.
            yield from [f"{option.flag}={text}"] if text.startswith("-") else [option.flag, text]


def values_as_typed(option: Option, value: Any) -> list[str]:
    """Return the text that follows each repetition of the option's flag."""
    if isinstance(value, Mapping) and "," not in option.metavar:  # each item of a list takes a flag
        lists = {name: each if isinstance(each, list | tuple) else [each] for name, each in value.items()}
        return [f"{name}={item}" for name, items in lists.items() for item in items]
    if isinstance(value, Mapping):
        return [f"{name}={_with_commas(each)}" for name, each in value.items()]
    if option.repeated and isinstance(value, list | tuple):
        return list(map(str, value))
    return [_with_commas(value)]


def _with_commas(value: Any) -> str:
    """Write a list as a line of CSV, so that an item may hold a comma."""
    if not isinstance(value, list | tuple):
        return str(value)
    csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
    return line.getvalue()


def _quoted_for_a_shell(text: str) -> str:
    """Use double quotes, which serve all three shells, unless a Unix shell would expand what is inside."""
    if shlex.quote(text) == text or re.search(r'["$`!]|\\(?:\\|$)', text):
        return shlex.quote(text)
    return f'"{text}"'
