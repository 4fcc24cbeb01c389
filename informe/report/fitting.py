"""Keep page one to one sheet, by measuring it and removing what its template marks as spare.

The height is worked out from the typeface's own widths and not by laying the page out, so that every format
has the same words and the HTML needs no Pango. Lengths are in points, and follow style.css and print.css.
"""

import html

from lxml.etree import strip_attributes

from informe.records import Record
from informe.report.dom import Element
from informe.report.typeface import text_width

_SHEET_WIDTH, _SHEET_HEIGHT = 481, 722  # A4, within its margins
_SLACK = 18  # for what the measure misses
_LOGO_WIDTH = 110
_BOLD = {"strong", "em", "h1", "h2", "h3"}


class _Block(Record):
    """How a kind of element is set."""

    space: float = 0  # its margins, padding and borders, above and below
    inset: float = 0  # and at its sides
    size: float = 10.5  # of its type
    leading: float = 1.38
    height: float | None = None  # where it does not depend on the words


_BOX = _Block(space=13, inset=25)
# An element is set as its first class that is listed here, or else as its tag.
_BLOCKS = {
    "h1": _Block(size=19, leading=1.15),
    "long": _Block(size=13, leading=1.15),
    "organisation": _Block(space=2, size=10),
    "byline": _Block(space=3, size=9),
    "h2": _Block(height=40),
    "h3": _Block(space=6, size=11),
    "p": _Block(space=6),
    "note": _Block(space=6, size=9),
    "ul": _Block(space=4, inset=11),
    "li": _Block(space=1),
    "alert": _BOX,
    "opinion": _BOX,
    "ruling": _Block(space=3, inset=25),
    "verdict": _Block(space=23, inset=25),
    "headline": _Block(space=6, size=15, leading=1.2),
    "headline long": _Block(space=6, size=12.5, leading=1.2),
    "tiles": _Block(height=74),
    "icons": _Block(height=137),
    "steps": _Block(height=58),
    "table": _Block(space=3),
    "tr": _Block(space=6, inset=330, size=9.2, leading=1.25),  # the inset leaves the width of its heading
    **dict.fromkeys(("header", "section", "div", "thead", "tbody"), _Block()),
}


def fit_page_one(body: Element) -> None:
    """Keep the elements marked `data-spare` that page one has room for, and remove the others.

    Room goes first to the highest rank and, within a rank, to what comes first on the page.
    """
    for summary in body.xpath(".//section[@id='summary']"):
        spare = summary.xpath(".//*[@data-spare]")
        for element in spare:
            element.set("hidden", "")
        for element in sorted(spare, key=lambda each: each.get("data-spare"), reverse=True):
            del element.attrib["hidden"]
            if page_one_height(body) > _SHEET_HEIGHT - _SLACK:
                element.drop_tree()
        for wrapper in summary.xpath(".//*[self::div or self::span][@data-spare]"):
            wrapper.drop_tag()  # it joins the texts on both sides, which the glossary's links need as one
        strip_attributes(summary, "data-spare")


def page_one_height(body: Element) -> float:
    """Estimate the printed height of the header and the summary."""
    header_width = _SHEET_WIDTH - _LOGO_WIDTH * len(body.xpath("./header/img"))
    header = sum(_height(each, header_width) for each in body.xpath("./header"))
    return header + sum(_height(each, _SHEET_WIDTH) for each in body.xpath(".//section[@id='summary']"))


def _block(element: Element) -> _Block | None:
    """Return how an element is set, or None if it runs within a line."""
    classes = element.get("class", "")
    if element.tag not in _BLOCKS:
        return None
    return next(_BLOCKS[key] for key in (classes, *classes.split(), element.tag) if key in _BLOCKS)


def _height(element: Element, width: float) -> float:
    block = _block(element) or _Block()
    if element.get("hidden") is not None:
        return 0
    if block.height is not None:
        return block.height
    if inner := [child for child in element if _block(child)]:
        return block.space + sum(_height(child, width - block.inset) for child in inner)
    words = element[0] if element.tag == "tr" else element
    return block.space + block.size * block.leading * _lines(words, (width - block.inset) / block.size)


def _lines(element: Element, ems: float) -> int:
    """Count the lines that an element's words take, in a column `ems` wide."""
    lines, used, gap = 0, ems, text_width(" ")
    is_headline = "headline" in element.get("class", "")
    for text in element.xpath(".//text()[not(ancestor::*[@hidden])]"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        weight = 600 if is_headline or holder.tag in _BOLD else 400
        for word in filter(
            None, html.unescape(text).replace("\n", " ").split(" ")
        ):  # not at a no-break space
            width = text_width(word, weight)
            if used + gap + width > ems:
                lines, used = lines + 1 + int(width // ems), width % ems
            else:
                used += gap + width
    return lines
