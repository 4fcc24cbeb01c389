"""Keeping a page within a number of words."""

from collections.abc import Sequence

from markupsafe import Markup

Caveat = tuple[str, str, bool]  # what it is, what follows from it, and whether it must be said


def word_count(markup: str) -> int:
    return len(Markup(markup).striptags().split())


def fitting(caveats: Sequence[Caveat], room: int) -> list[tuple[str, str]]:
    """As many of the caveats as fit, gravest first; then as many of their explanations."""
    room -= sum(word_count(lead) for lead, _, is_required in caveats if is_required)
    named = []
    for lead, rest, is_required in caveats:
        if is_required or word_count(lead) <= room:
            room -= 0 if is_required else word_count(lead)
            named.append((lead, rest))
    found = []
    for lead, rest in named:
        if fits := word_count(rest) <= room:
            room -= word_count(rest)
        if lead or fits:
            found.append((lead, rest if fits else ""))
    return found
