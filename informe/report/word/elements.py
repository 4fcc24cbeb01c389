"""The page's elements converted into Word's: paragraphs, lists and tables, and the runs inside them."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, groupby

from bs4 import Tag
from bs4.element import NavigableString, PageElement
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.parts.story import StoryPart
from docx.shared import Twips
from PIL import Image

from informe.records import Record
from informe.report.dom import Element, xml_safe
from informe.report.word.grid import TableLayout, WordCell, lay_out_table
from informe.report.word.markup import (
    WordStyles,
    classes,
    colour,
    css_property,
    field_end,
    field_start,
    flag,
    setting,
    share_of_width,
    text_element,
    w,
)
from informe.report.word.pictures import to_png

_SPACES = re.compile(r"[ \t\n\r\f]+")  # not \s, which takes in the no-break ones
_LOGO_BOX = (2000, 720)
_TALLEST_PICTURE = 12000  # it leaves room on the page for its caption
_TWIPS_PER_PIXEL = 15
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


class BlockContext(Record):
    """What a block inherits from the blocks around it."""

    width: int  # in twentieths of a point
    style: str | None = None
    align: str | None = None
    keeps_with_next: bool = False
    depth: int = -1  # of the list that it is in
    list_id: int | None = None


class BlockConverter:
    """The converter of paragraphs, headings, lists and tables, for one part of the file."""

    def __init__(self, runs: "RunConverter", styles: WordStyles, numbering: Element) -> None:
        self._runs, self._styles, self._numbering = runs, styles, numbering

    def convert_children(self, parent: Tag, context: BlockContext) -> list[Element]:
        """Convert all that an element holds. Loose text between its blocks becomes a paragraph."""
        blocks = []
        for is_block, nodes in groupby(list(parent.children), _is_block):
            if is_block:
                blocks += [
                    each for tag in nodes if isinstance(tag, Tag) for each in self.convert(tag, context)
                ]
            elif runs := self._runs.convert(nodes, context.style, context.width):
                blocks.append(_paragraph(context, *runs))
        return blocks

    def convert(self, tag: Tag, context: BlockContext) -> list[Element]:
        """Convert one block element into Word's blocks. An unknown element gives what it holds."""
        self._runs.add_bookmark(tag)
        if tag.name == "table":
            return self._table(tag, context)
        if tag.name in ("ul", "ol"):
            return self._list(tag, context)
        context = replace(
            context,
            style=self._styles.for_paragraph(tag) or context.style,
            keeps_with_next=context.keeps_with_next or _keeps_with_next(tag),
        )
        blocks = self.convert_children(tag, context)
        if "box" in classes(tag) and not blocks:  # to be signed in
            return [_paragraph(context)]
        if "opening" in classes(tag) and blocks:
            blocks[0].get_or_add_pPr().pageBreakBefore_val = True
        if "signing" in classes(tag):
            _keep_together(blocks)
        return blocks

    def _list(self, tag: Tag, context: BlockContext) -> list[Element]:
        depth = min(context.depth + 1, _DEEPEST_LIST)
        if tag.find_parent("nav"):
            entries = self.convert_children(
                tag, replace(context, style="TOC2" if depth else "TOC1", depth=depth)
            )
            return entries if depth or not entries else [_table_of_contents(entries)]
        if tag.name == "ol":  # a list of its own, or its numbers would go on from the last one's
            numbers = self._numbering.add_num(_NUMBERS)
            numbers.add_lvlOverride(depth).add_startOverride(1)
            return self.convert_children(
                tag, replace(context, style="ListNumber", depth=depth, list_id=numbers.numId)
            )
        list_id = _BULLETS if depth else None  # at the top, the style has it
        return self.convert_children(tag, replace(context, style="ListBullet", depth=depth, list_id=list_id))

    def _table(self, table: Tag, context: BlockContext) -> list[Element]:
        blocks = []
        for caption in table.find_all("caption", recursive=False):
            blocks += self.convert(caption, replace(context, keeps_with_next=True))
        layout = lay_out_table(table, context.width)
        if not layout.rows:
            return blocks
        has_head = layout.rows[0][0].is_head
        properties = w(
            "tblPr",
            setting("tblStyle", self._styles.for_table(table)),
            w("tblW", w=sum(layout.widths), type="dxa"),
            w("tblLayout", type="fixed"),
            w("tblLook", val="0620" if has_head else "0600", firstRow=int(has_head), noHBand=1, noVBand=1),
        )
        columns = w("tblGrid", *(w("gridCol", w=width) for width in layout.widths))
        rows = [self._row(table, layout, number) for number in range(len(layout.rows))]
        # Word joins two tables that have no paragraph between them.
        return [
            *blocks,
            w("tbl", properties, columns, *rows),
            _paragraph(BlockContext(context.width, "p-gap")),
        ]

    def _row(self, table: Tag, layout: TableLayout, number: int) -> Element:
        row, below = layout.rows[number], len(layout.rows) - 1 - number
        is_near_an_end = row[0].is_head or number < _ROWS_KEPT_AT_EACH_END or below < _ROWS_KEPT_AT_EACH_END
        may_break = bool({"long", "dl"} & set(classes(table))) and not is_near_an_end
        if parent := row[-1].tag.parent:
            self._runs.add_bookmark(parent)
        contents = []
        for cell in row:
            margins = _BOX_MARGINS if cell.tag.find(class_="boxed") else _CELL_MARGINS
            context = BlockContext(
                layout.width(cell) - margins,
                _cell_style(cell, layout),
                _alignment(table, cell, layout),
                keeps_with_next=below > 0 and not may_break,
            )
            contents.append(self._cell(cell, layout.width(cell), context, "matrix" in classes(table)))
        left_empty = setting("gridAfter", len(layout.widths) - row[-1].end or None)
        return w("tr", w("trPr", left_empty, w("cantSplit"), flag("tblHeader", row[0].is_head)), *contents)

    def _cell(self, cell: WordCell, width: int, context: BlockContext, is_centred: bool) -> Element:
        self._runs.add_bookmark(cell.tag)
        fills = [_FILLS[name] for name in _cell_and_row_classes(cell) if name in _FILLS]
        fill = colour(cell.tag, "background") or (fills[0] if fills else None)
        is_centred = is_centred or css_property(cell.tag, "vertical-align") == "middle"
        merge = "continue" if cell.is_continued else "restart" if cell.rows > 1 else None
        properties = w(
            "tcPr",
            w("tcW", w=width, type="dxa"),
            setting("gridSpan", cell.columns if cell.columns > 1 else None),
            setting("vMerge", merge),
            w("shd", val="clear", color="auto", fill=fill) if fill else None,
            setting("vAlign", "bottom" if cell.is_head else "center" if is_centred else None),
        )
        blocks = [] if cell.is_continued else self.convert_children(cell.tag, context)
        return w("tc", properties, *(blocks or [_paragraph(context)]))


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (node.name in _BLOCKS or node.find(_BLOCKS - {"small"}) is not None)


def _keeps_with_next(tag: Tag) -> bool:
    """Tell whether a paragraph ends in a colon, or ties a heading to its table or figure."""
    following = tag.find_next_sibling()
    if tag.name != "p" or following is None or following.name in _HEADINGS:
        return False
    before = tag.find_previous_sibling(lambda each: each.name != "p")
    after = tag.find_next_sibling(lambda each: each.name != "p")
    ties = before and before.name in _HEADINGS and after and after.name not in _HEADINGS
    return bool(ties) or tag.get_text().rstrip().endswith(":")


def _paragraph(context: BlockContext, *runs: Element) -> Element:
    item = None
    if context.list_id and context.style in ("ListBullet", "ListNumber"):
        item = w("numPr", w("ilvl", val=context.depth), w("numId", val=context.list_id))
    style, keep = setting("pStyle", context.style), flag("keepNext", context.keeps_with_next)
    return w("p", w("pPr", style, keep, item, setting("jc", context.align)), *runs)


def _keep_together(blocks: list[Element]) -> None:
    """Keep these blocks on one page."""
    for block in blocks[:-2]:  # the last two are a table and the space after it
        for properties in block.xpath(".//w:pPr"):
            properties.keepNext_val = True


def _table_of_contents(entries: list[Element]) -> Element:
    """Wrap the entries in Word's own table of contents, without page numbers: only Word knows them."""
    levels = 2 if any(entry.style == "TOC2" for entry in entries) else 1
    entries[0][1:1] = field_start(rf'TOC \o "1-{levels}" \n \h')
    entries[-1].append(field_end())
    kind = w("docPartObj", w("docPartGallery", val="Table of Contents"), w("docPartUnique"))
    return w("sdt", w("sdtPr", kind), w("sdtContent", *entries))


def _cell_and_row_classes(cell: WordCell) -> list[str]:
    return classes(cell.tag) + (classes(cell.tag.parent) if cell.tag.parent else [])


def _cell_style(cell: WordCell, layout: TableLayout) -> str:
    is_bold = cell.is_head or not _BOLD_CELLS.isdisjoint(_cell_and_row_classes(cell))
    return f"p-{'tight-' if layout.is_tight else ''}{'th' if is_bold else 'td'}"


def _alignment(table: Tag, cell: WordCell, layout: TableLayout) -> str | None:
    if table.get("role") == "presentation" or cell.column == 0:
        return None
    if "matrix" in classes(table) or (cell.is_head and cell.columns > 1):
        return "center"
    is_text = cell.column in layout.text_columns or "words" in classes(table) or "text" in classes(cell.tag)
    return None if is_text else "right"


class _RunFormat(Record):
    """The format that a run inherits from the elements around it."""

    width: int  # of the line
    is_bold: bool
    style: str | None = None
    colour: str | None = None
    needs_bold: bool = False


class RunConverter:
    """The converter of the text, links, fields and pictures in the paragraphs of one part of the file."""

    def __init__(
        self, part: StoryPart, styles: WordStyles, targets: Iterable[str], ids: Iterator[int]
    ) -> None:
        """Take the page's ids that some link leads to, and a counter that is shared by the whole file."""
        self._part, self._styles, self._ids = part, styles, ids
        # Word's names for bookmarks are short and plain, and it hides those that start like this.
        self._bookmarks = {target: f"_Ref{number}" for target, number in zip(targets, count(1))}
        self._pending: list[str] = []
        self._marked: set[str] = set()

    def add_bookmark(self, tag: Tag) -> None:
        """Give the next paragraph this element's bookmark, if some link leads to the element."""
        name = self._bookmarks.get(str(tag.get("id")))
        if name and name not in self._marked:
            self._marked.add(name)
            self._pending.append(name)

    def convert(self, nodes: Iterable[PageElement], paragraph_style: str | None, width: int) -> list[Element]:
        """Convert the inline content of a paragraph into runs. White space alone gives none."""
        run_format = _RunFormat(width, is_bold=paragraph_style in self._styles.bold)
        line = w("p", *(run for node in nodes for run in self._runs(node, run_format)))
        _collapse_spaces(line)
        if not line.xpath(".//w:t | .//w:drawing"):
            return []
        bookmarks = []
        while self._pending:
            number, name = next(self._ids), self._pending.pop()
            bookmarks += [w("bookmarkStart", id=number, name=name), w("bookmarkEnd", id=number)]
        return [*bookmarks, *line]

    def _runs(self, node: PageElement, run_format: _RunFormat) -> list[Element]:
        if not isinstance(node, Tag):
            is_text = type(node) is NavigableString  # a comment is a kind of string too
            return [_run(text_element(_SPACES.sub(" ", str(node))), run_format)] if is_text else []
        self.add_bookmark(node)
        if node.name == "br" or "tab" in classes(node):
            return [w("r", w("br" if node.name == "br" else "tab"))]
        if node.name == "img":
            return [self._picture(node, run_format)]
        inner = self._format_inside(node, run_format)
        runs = [run for child in node.children for run in self._runs(child, inner)]
        if code := node.get("data-field"):
            return [*field_start(str(code)), *runs, field_end()]
        return self._hyperlink(str(node.get("href", "")), runs) if node.name == "a" else runs

    def _format_inside(self, tag: Tag, outer: _RunFormat) -> _RunFormat:
        run_format = replace(outer, colour=colour(tag, "color") or outer.colour)
        style = self._styles.for_run(tag)
        if style is None or (tag.name == "a" and tag.find_parent("nav")):
            return run_format
        # A run has one style only, and in Word a bold style over a bold paragraph turns bold off.
        is_bold = outer.is_bold or style in self._styles.bold
        return replace(run_format, style=style, is_bold=is_bold, needs_bold=outer.is_bold)

    def _hyperlink(self, url: str, runs: list[Element]) -> list[Element]:
        if url.startswith("#") and url[1:] in self._bookmarks:
            return [w("hyperlink", *runs, anchor=self._bookmarks[url[1:]])]
        if url.startswith(("https://", "http://", "mailto:")):
            link = w("hyperlink", *runs)
            link.set(qn("r:id"), self._part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            return [link]
        return runs

    def _picture(self, tag: Tag, run_format: _RunFormat) -> Element:
        url, description = str(tag.get("src", "")), xml_safe(" ".join(str(tag.get("alt", "")).split()))
        if not url.startswith("data:"):  # the page does not load it either
            return _run(text_element(description), run_format)
        png = io.BytesIO(to_png(url, description))
        with Image.open(png) as image:
            width, height = image.size
        room = (
            _LOGO_BOX if "logo" in classes(tag) else (_picture_width(tag, run_format.width), _TALLEST_PICTURE)
        )
        scale = min(room[0] / width, room[1] / height)
        inline = self._part.new_pic_inline(png, Twips(round(width * scale)), Twips(round(height * scale)))
        inline.docPr.attrib.update({"id": str(next(self._ids)), "descr": description})
        return w("r", w("drawing", inline))


def _picture_width(picture: Tag, most: int) -> int:
    """Return the width that an image asks for, in twentieths of a point, up to `most`."""
    if share := share_of_width(picture):
        return round(most * min(share, 1))
    pixels = str(picture.get("width") or css_property(picture, "width")).removesuffix("px")
    return min(most, _TWIPS_PER_PIXEL * int(pixels)) if pixels.isdecimal() else most


def _run(content: Element, run_format: _RunFormat) -> Element:
    style, bold = setting("rStyle", run_format.style), flag("b", run_format.needs_bold)
    properties = w("rPr", style, bold, setting("color", run_format.colour))
    return w("r", properties if len(properties) else None, content)


def _collapse_spaces(line: Element) -> None:
    """Remove the spaces that a browser would: those at either end of a line, and repeated ones."""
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
