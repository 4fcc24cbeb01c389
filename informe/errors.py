"""The exception that users see, and the phrases that its messages share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The data or the settings cannot give a trustworthy report.

    The message is in Spanish, and names the cause and the remedy.
    """


def shortened(text: str, most: int) -> str:
    """The text on one line, cut in the middle: long names often differ only at the end."""
    text = "".join(char if char.isprintable() else " " for char in text)
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def quoted(value: object) -> str:
    return f"«{shortened(str(value), 80)}»"


def listed(values: Iterable[object], last: str = "y", most: int = 12) -> str:
    """«a», «b» y «c»."""
    names = [quoted(value) for value in values]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} más"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest name, if any is near."""
    by_lower_case = {name.lower(): name for name in known}
    near = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" ¿Quería decir {quoted(by_lower_case[near[0]])}?" if near else ""
