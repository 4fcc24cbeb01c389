"""How the words sit on the page: what is too long for large type or for one page, and colours."""

from typing import Protocol

_LONGEST_LARGE_HEADLINE = 110
_MOST_ROWS_KEPT_TOGETHER = 13
_LONGEST_LARGE_TITLE = 60
_LEAST_CONTRAST = 5.2  # on white; WCAG asks for 4.5, and the boxes are a little darker than the page
_HIT, _ERROR = "11, 95, 165", "214, 110, 20"


class CellToShade(Protocol):
    """A cell of a confusion matrix: its share of its row, and whether it is a right answer."""

    @property
    def share(self) -> float: ...
    @property
    def is_hit(self) -> bool: ...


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
