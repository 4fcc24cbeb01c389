"""How the words sit on the page: what fits on page one, what may break across pages, and colours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from markupsafe import Markup

PAGE_ONE_WORDS = 229  # it keeps under 250 with its titles and its foot
_WORDS_WITH_RULINGS = 290  # as many as the sheet holds beside a drawing
_LONGEST_LARGE_HEADLINE = 110
_MOST_ROWS_KEPT_TOGETHER = 13
_LONGEST_LARGE_TITLE = 60
_LEAST_CONTRAST = 5.2  # on white; WCAG asks for 4.5, and the boxes are a little darker than the page
_HIT, _ERROR = "11, 95, 165", "214, 110, 20"


class CaveatToFit(Protocol):
    """A caveat of page one: the name of the macro that words it, and whether it must be shown."""

    @property
    def code(self) -> str: ...
    @property
    def is_required(self) -> bool: ...


class CellToShade(Protocol):
    """A cell of a confusion matrix: its share of its row, and whether it is a right answer."""

    @property
    def share(self) -> float: ...
    @property
    def is_hit(self) -> bool: ...


@dataclass(frozen=True)
class _WordedCaveat:
    lead: Markup  # in bold: what it is
    rest: Markup  # what follows from it
    is_required: bool


@dataclass(frozen=True)
class Fitted:
    """The caveats and the drawing that page one has room for."""

    caveats: list[Markup]
    drawing: str


def fitting(caveats: Sequence[CaveatToFit], macros: Any, findings: str, drawing: str, rulings: str) -> Fitted:
    """Choose what page one has room for beside its findings, by counting words.

    The required caveats always stay, and the drawing gives way to them. Then come the other caveats, and
    last their explanations. The `rulings` are the validator's conclusion and the verdict.
    """
    worded = [_split_at_lead(getattr(macros, caveat.code)(caveat), caveat.is_required) for caveat in caveats]
    room = _WORDS_WITH_RULINGS - _word_count(rulings) if _word_count(rulings) else PAGE_ONE_WORDS
    room -= _word_count(findings) + sum(_word_count(each.lead) for each in worded if each.is_required)
    if room < _word_count(drawing):
        drawing = ""
    return Fitted(_within(worded, room - _word_count(drawing)), drawing)


def _within(worded: Sequence[_WordedCaveat], room: int) -> list[Markup]:
    """Spend `room` words first on the leads of optional caveats, and then on the explanations."""
    kept = []
    for each in worded:
        if each.is_required:
            kept.append(each)
        elif _word_count(each.lead) <= room:
            room -= _word_count(each.lead)
            kept.append(each)
    texts = []
    for each in kept:
        if _word_count(each.rest) <= room:
            room -= _word_count(each.rest)
            texts.append(each.lead + each.rest)
        elif each.lead:
            texts.append(each.lead)
    return texts


def _split_at_lead(markup: Markup, is_required: bool) -> _WordedCaveat:
    """Split a caveat into its opening words in bold and the rest."""
    text = markup.strip()
    lead = re.match(r"<strong>.*?</strong>", text, re.DOTALL)
    end = lead.end() if lead else 0
    return _WordedCaveat(text[:end], text[end:], is_required)


def _word_count(markup: str) -> int:
    return len(Markup(markup).striptags().split())


def is_long_table(rows: str) -> bool:
    """Tell whether a table has too many rows to be kept on one page."""
    return str(rows).count("<tr") > _MOST_ROWS_KEPT_TOGETHER


def is_long_title(title: str | None) -> bool:
    """Tell whether a title is too long for the large type."""
    return len(title or "") > _LONGEST_LARGE_TITLE


def is_long_headline(headline: str) -> bool:
    """Tell whether a headline is too long for the large type."""
    return len(headline) > _LONGEST_LARGE_HEADLINE


def css_width(share: float) -> str:
    """Write a share as a CSS percentage."""
    return f"{share:.1%}"


def shade(cell: CellToShade) -> str:
    """Return the CSS background of a matrix's cell, darker the larger its share of its row."""
    opacity = round(0.07 + 0.38 * cell.share, 2) if cell.share else 0
    return f"background: rgba({_HIT if cell.is_hit else _ERROR}, {opacity})"


def legible(colour: str) -> str:
    """Darken a `#rrggbb` colour until text in it has enough contrast on white."""
    channels = [float(byte) for byte in bytes.fromhex(colour[1:])]
    while 1.05 / (_luminance(channels) + 0.05) < _LEAST_CONTRAST:
        channels = [0.95 * channel for channel in channels]
    return "#" + bytes(map(int, channels)).hex()


def _luminance(channels: list[float]) -> float:
    """Return the relative luminance of an sRGB colour, as WCAG defines it."""
    linear = (c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))
