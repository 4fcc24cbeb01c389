"""The page's blocks as Word's: paragraphs, headings, lists, the contents and tables."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby

from bs4 import Tag
from bs4.element import NavigableString, PageElement
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.parts.story import StoryPart
from docx.shared import Twips
from PIL import Image

from informe.report.word.grid import Cell, Grid, grid
from informe.report.word.markup import (
    Element,
    Styles,
    classes,
    colour,
    declared,
    field_end,
    field_start,
    flag,
    literal,
    setting,
    share_of_width,
    storable,
    w,
)
from informe.report.word.pictures import to_png

# MERGED: What goes inside a paragraph: words, links, bookmarks, fields and pictures.

_SPACES = re.compile(r"[ \t\n\r\f]+")  # not \s, which takes in the no-break ones
_LOGO_BOX = (2000, 720)
_TALLEST_PICTURE = 12000  # it leaves room on the page for its caption
_TWIPS_PER_PIXEL = 15


@dataclass(frozen=True)
class _Letters:
    width: int  # of the line
    is_bold: bool
    style: str | None = None
    colour: str | None = None
    needs_bold: bool = False


class Runs:
    """For one part of the file: the body, a header or a footer."""

    def __init__(self, part: StoryPart, styles: Styles, targets: Iterable[str], ids: Iterator[int]) -> None:
        """`targets` are the page's ids that some link leads to. `ids` number things across the file."""
        self._part, self._styles, self._ids = part, styles, ids
        # Word's names for bookmarks are short and plain, and it hides those that start like this.
        self._bookmarks = {target: f"_Ref{number}" for target, number in zip(targets, count(1))}
        self._pending: list[str] = []
        self._marked: set[str] = set()

    def mark(self, tag: Tag) -> None:
        """If a link leads to it, the next paragraph gets its bookmark."""
        name = self._bookmarks.get(str(tag.get("id")))
        if name and name not in self._marked:
            self._marked.add(name)
            self._pending.append(name)

    def of(self, nodes: Iterable[PageElement], paragraph_style: str | None, width: int) -> list[Element]:
        """Nothing, if there is only white space."""
        letters = _Letters(width, is_bold=paragraph_style in self._styles.bold)
        line = w("p", *(run for node in nodes for run in self._runs(node, letters)))
        _collapse_spaces(line)
        if not line.xpath(".//w:t | .//w:drawing"):
            return []
        bookmarks = []
        while self._pending:
            number = next(self._ids)
            bookmarks += [
                w("bookmarkStart", id=number, name=self._pending.pop()),
                w("bookmarkEnd", id=number),
            ]
        return [*bookmarks, *line]

    def _runs(self, node: PageElement, letters: _Letters) -> list[Element]:
        if not isinstance(node, Tag):
            is_text = type(node) is NavigableString  # a comment is a kind of string too
            return [_run(literal(_SPACES.sub(" ", str(node))), letters)] if is_text else []
        self.mark(node)
        if node.name == "br" or "tab" in classes(node):
            return [w("r", w("br" if node.name == "br" else "tab"))]
        if node.name == "img":
            return [self._picture(node, letters)]
        inner = self._within(node, letters)
        runs = [run for child in node.children for run in self._runs(child, inner)]
        if code := node.get("data-field"):
            return [*field_start(str(code)), *runs, field_end()]
        return self._linked(str(node.get("href", "")), runs) if node.name == "a" else runs

    def _within(self, tag: Tag, outer: _Letters) -> _Letters:
        letters = replace(outer, colour=colour(tag, "color") or outer.colour)
        style = self._styles.of_words(tag)
        if style is None or (tag.name == "a" and tag.find_parent("nav")):
            return letters
        # A run has one style only, and in Word a bold style over a bold paragraph turns bold off.
        is_bold = outer.is_bold or style in self._styles.bold
        return replace(letters, style=style, is_bold=is_bold, needs_bold=outer.is_bold)

    def _linked(self, address: str, runs: list[Element]) -> list[Element]:
        if address.startswith("#") and address[1:] in self._bookmarks:
            return [w("hyperlink", *runs, anchor=self._bookmarks[address[1:]])]
        if address.startswith(("https://", "http://", "mailto:")):
            link = w("hyperlink", *runs)
            link.set(qn("r:id"), self._part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            return [link]
        return runs

    def _picture(self, tag: Tag, letters: _Letters) -> Element:
        address, description = str(tag.get("src", "")), storable(" ".join(str(tag.get("alt", "")).split()))
        if not address.startswith("data:"):  # the page does not load it either
            return _run(literal(description), letters)
        png = io.BytesIO(to_png(address, description))
        with Image.open(png) as image:
            across, down = image.size
        room = _LOGO_BOX if "logo" in classes(tag) else (_asked_width(tag, letters.width), _TALLEST_PICTURE)
        scale = min(room[0] / across, room[1] / down)
        inline = self._part.new_pic_inline(png, Twips(round(across * scale)), Twips(round(down * scale)))
        inline.docPr.attrib.update({"id": str(next(self._ids)), "descr": description})
        return w("r", w("drawing", inline))


def _asked_width(picture: Tag, most: int) -> int:
    if share := share_of_width(picture):
        return round(most * min(share, 1))
    pixels = str(picture.get("width") or declared(picture, "width")).removesuffix("px")
    return min(most, _TWIPS_PER_PIXEL * int(pixels)) if pixels.isdecimal() else most


def _run(content: Element, letters: _Letters) -> Element:
    looks = w(
        "rPr",
        setting("rStyle", letters.style),
        flag("b", letters.needs_bold),
        setting("color", letters.colour),
    )
    return w("r", looks if len(looks) else None, content)


def _collapse_spaces(line: Element) -> None:
    """As a browser does: none at either end of a line, and never two together."""
    last = None  # the line's latest text or picture
    for piece in [*line.iter(qn("w:t"), qn("w:br"), qn("w:drawing")), w("br")]:
        ends_in_space = last is not None and (last.text or "").endswith(" ")
        if piece.tag == qn("w:br"):
            if last is not None and ends_in_space:
                last.text = last.text[:-1]
            last = None
        elif piece.tag == qn("w:drawing"):
            last = piece
        else:
            if last is None or ends_in_space:
                piece.text = piece.text.removeprefix(" ")
            last = piece if piece.text else last
    for run in line.xpath(".//w:r[w:t = '']"):
        run.getparent().remove(run)


_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "details", "div", "footer", "header", "hr", "main", "nav"),
    *("p", "pre", "section", "small", "summary", "figure", "figcaption", "table"),
    *("ul", "ol", "li", "dt", "dd"),
}
_FILLS = {"chosen": "F2F5F8", "worse": "F6D9D4", "better": "F1F9F4"}  # Word has no styles for single cells
_BOLD_CELLS = {"chosen", "stands-out", "axis"}
_BULLETS, _NUMBERS = 1, 2  # in templates/word/numbering.xml
_DEEPEST_LIST = 2
_ROWS_KEPT_AT_EACH_END = 2  # of a table that may break across pages
_CELL_MARGINS, _BOX_MARGINS = 140, 400


@dataclass(frozen=True)
class Place:
    """What a block takes from those around it."""

    width: int  # in twentieths of a point
    style: str | None = None
    align: str | None = None
    keeps_with_next: bool = False
    depth: int = -1  # of the list that it is in
    list_id: int | None = None


class Blocks:
    def __init__(self, runs: Runs, styles: Styles, numbering: Element) -> None:
        self._runs, self._styles, self._numbering = runs, styles, numbering

    def inside(self, parent: Tag, place: Place) -> list[Element]:
        """Text between blocks makes a paragraph. An unknown element gives what it holds."""
        found = []
        for is_block, nodes in groupby(list(parent.children), _is_block):
            if is_block:
                found += [each for tag in nodes if isinstance(tag, Tag) for each in self.of(tag, place)]
            elif runs := self._runs.of(nodes, place.style, place.width):
                found.append(_paragraph(place, *runs))
        return found

    def of(self, tag: Tag, place: Place) -> list[Element]:
        self._runs.mark(tag)
        if tag.name == "table":
            return self._table(tag, place)
        if tag.name in ("ul", "ol"):
            return self._list(tag, place)
        place = replace(
            place,
            style=self._styles.of_paragraph(tag) or place.style,
            keeps_with_next=place.keeps_with_next or _leads_on(tag),
        )
        found = self.inside(tag, place)
        if "box" in classes(tag) and not found:  # to be signed in
            return [_paragraph(place)]
        if "opening" in classes(tag) and found:
            found[0].get_or_add_pPr().pageBreakBefore_val = True
        if "signing" in classes(tag):
            _keep_together(found)
        return found

    def _list(self, tag: Tag, place: Place) -> list[Element]:
        depth = min(place.depth + 1, _DEEPEST_LIST)
        if tag.find_parent("nav"):
            entries = self.inside(tag, replace(place, style="TOC2" if depth else "TOC1", depth=depth))
            return entries if depth or not entries else [_contents(entries)]
        if tag.name == "ol":  # a list of its own, or its numbers would go on from the last one's
            numbers = self._numbering.add_num(_NUMBERS)
            numbers.add_lvlOverride(depth).add_startOverride(1)
            return self.inside(tag, replace(place, style="ListNumber", depth=depth, list_id=numbers.numId))
        list_id = _BULLETS if depth else None  # at the top, the style has it
        return self.inside(tag, replace(place, style="ListBullet", depth=depth, list_id=list_id))

    def _table(self, table: Tag, place: Place) -> list[Element]:
        found = []
        for caption in table.find_all("caption", recursive=False):
            found += self.of(caption, replace(place, keeps_with_next=True))
        cells = grid(table, place.width)
        if not cells.rows:
            return found
        has_head = cells.rows[0][0].is_head
        looks = w(
            "tblPr",
            setting("tblStyle", self._styles.of_table(table)),
            w("tblW", w=sum(cells.widths), type="dxa"),
            w("tblLayout", type="fixed"),
            w("tblLook", val="0620" if has_head else "0600", firstRow=int(has_head), noHBand=1, noVBand=1),
        )
        columns = w("tblGrid", *(w("gridCol", w=width) for width in cells.widths))
        rows = [self._row(table, cells, number) for number in range(len(cells.rows))]
        # Word joins two tables that have no paragraph between them.
        return [*found, w("tbl", looks, columns, *rows), _paragraph(Place(place.width, "p-gap"))]

    def _row(self, table: Tag, cells: Grid, number: int) -> Element:
        row, below = cells.rows[number], len(cells.rows) - 1 - number
        is_near_an_end = row[0].is_head or number < _ROWS_KEPT_AT_EACH_END or below < _ROWS_KEPT_AT_EACH_END
        may_break = bool({"long", "dl"} & set(classes(table))) and not is_near_an_end
        if parent := row[-1].tag.parent:
            self._runs.mark(parent)
        contents = []
        for cell in row:
            margins = _BOX_MARGINS if cell.tag.find(class_="boxed") else _CELL_MARGINS
            place = Place(
                cells.width(cell) - margins,
                _cell_style(cell, cells),
                _alignment(table, cell, cells),
                keeps_with_next=below > 0 and not may_break,
            )
            contents.append(self._cell(cell, cells.width(cell), place, "matrix" in classes(table)))
        left_empty = setting("gridAfter", len(cells.widths) - row[-1].end or None)
        return w("tr", w("trPr", left_empty, w("cantSplit"), flag("tblHeader", row[0].is_head)), *contents)

    def _cell(self, cell: Cell, width: int, place: Place, is_centred: bool) -> Element:
        self._runs.mark(cell.tag)
        fills = [_FILLS[name] for name in _with_row(cell) if name in _FILLS]
        fill = colour(cell.tag, "background") or (fills[0] if fills else None)
        is_centred = is_centred or declared(cell.tag, "vertical-align") == "middle"
        merge = "continue" if cell.is_continued else "restart" if cell.rows > 1 else None
        looks = w(
            "tcPr",
            w("tcW", w=width, type="dxa"),
            setting("gridSpan", cell.columns if cell.columns > 1 else None),
            setting("vMerge", merge),
            w("shd", val="clear", color="auto", fill=fill) if fill else None,
            setting("vAlign", "bottom" if cell.is_head else "center" if is_centred else None),
        )
        blocks = [] if cell.is_continued else self.inside(cell.tag, place)
        return w("tc", looks, *(blocks or [_paragraph(place)]))


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (node.name in _BLOCKS or node.find(_BLOCKS - {"small"}) is not None)


def _leads_on(tag: Tag) -> bool:
    """A paragraph stays with what follows if it ends in a colon, or ties a heading to its table or figure."""
    following = tag.find_next_sibling()
    if tag.name != "p" or following is None or following.name in _HEADINGS:
        return False
    before = tag.find_previous_sibling(lambda each: each.name != "p")
    after = tag.find_next_sibling(lambda each: each.name != "p")
    ties = (
        before is not None and before.name in _HEADINGS and after is not None and after.name not in _HEADINGS
    )
    return ties or tag.get_text().rstrip().endswith(":")


def _paragraph(place: Place, *runs: Element) -> Element:
    item = None
    if place.list_id and place.style in ("ListBullet", "ListNumber"):
        item = w("numPr", w("ilvl", val=place.depth), w("numId", val=place.list_id))
    looks = w(
        "pPr",
        setting("pStyle", place.style),
        flag("keepNext", place.keeps_with_next),
        item,
        setting("jc", place.align),
    )
    return w("p", looks, *runs)


def _keep_together(blocks: list[Element]) -> None:
    for block in blocks[:-2]:  # the last two are a table and the space after it
        for looks in block.xpath(".//w:pPr"):
            looks.keepNext_val = True


def _contents(entries: list[Element]) -> Element:
    """Without page numbers: only Word knows them, and it asks for leave before it works them out."""
    levels = 2 if any(entry.style == "TOC2" for entry in entries) else 1
    entries[0][1:1] = field_start(rf'TOC \o "1-{levels}" \n \h')
    entries[-1].append(field_end())
    kind = w("docPartObj", w("docPartGallery", val="Table of Contents"), w("docPartUnique"))
    return w("sdt", w("sdtPr", kind), w("sdtContent", *entries))


def _with_row(cell: Cell) -> list[str]:
    """Its classes, and then its row's."""
    return classes(cell.tag) + (classes(cell.tag.parent) if cell.tag.parent else [])


def _cell_style(cell: Cell, cells: Grid) -> str:
    is_bold = cell.is_head or not _BOLD_CELLS.isdisjoint(_with_row(cell))
    return f"p-{'tight-' if cells.is_tight else ''}{'th' if is_bold else 'td'}"


def _alignment(table: Tag, cell: Cell, cells: Grid) -> str | None:
    if table.get("role") == "presentation" or cell.column == 0:
        return None
    if "matrix" in classes(table) or (cell.is_head and cell.columns > 1):
        return "center"
    is_text = cell.column in cells.wordy or "words" in classes(table) or "text" in classes(cell.tag)
    return None if is_text else "right"
