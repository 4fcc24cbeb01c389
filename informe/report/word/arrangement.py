"""What the style sheets do to the page, done to its elements instead.

Word has no floats, flexible boxes or counters. Whatever stands side by side or in a box becomes a table,
and what CSS writes is written out, so that only text, lists, tables and pictures are left to convert.
"""

import copy
import re

from bs4 import BeautifulSoup, Tag
from bs4.element import AttributeValueList

from informe.report.word.markup import classes, share_of_width
from informe.report.word.pictures import bar_image

_NOT_PRINTED = "script, style, template, [hidden], [aria-hidden=true], .interactive"
_TERM_WIDTH = "26%"
_DOTS_WIDTH = "70%"


def arrange(page: BeautifulSoup, additions: BeautifulSoup, accent: str) -> None:
    """Rewrite the page in place into what Word can show, with the `additions` of word/copy.html."""
    for tag in page.select(f"body :is({_NOT_PRINTED})"):
        tag.extract()
    _insert_additions(page, additions)
    for annex in page.select("nav ol + ol"):  # Word has one table of contents
        page.select("nav ol")[0].extend(annex.extract().contents)
    _restyle_text(page)
    for filled in page.select(".bar > div > div"):
        _draw_bar(page, filled, accent)
    for wrapper in page.select(".table:has(table)"):
        for table in wrapper.select("table"):
            _add_classes(table, *classes(wrapper))
    for terms in page.select("dl"):
        _terms_to_table(page, terms)
    for tile in page.select(".tiles > div"):
        _restyle_tile(tile)
    for box in page.select("div.verdict, div.ruling"):
        _to_one_row_table(page, box, [_wrap_contents(page, box, "boxed")])
    for row in page.select(".tiles, .icons, .signatures"):
        _to_one_row_table(page, row, row.find_all(recursive=False))


def _insert_additions(page: BeautifulSoup, additions: BeautifulSoup) -> None:
    """Insert the notice that this is a copy, and number the captions of tables and figures."""
    for notice in additions.select("#notice"):
        for header in page.select("body > header", limit=1):
            header.append(notice)
        if notice.find_parent("header") is None and page.body:
            page.body.insert(0, notice)
    for label in additions.select("#caption, #figcaption"):
        for number, caption in enumerate(page.select(str(label["id"])), 1):
            numbered = copy.copy(label)
            for field in numbered.select("[data-field]"):
                field.string = str(number)
            caption.insert(0, numbered)


def _restyle_text(page: BeautifulSoup) -> None:
    """Write out the text styles, tabs and line breaks that the style sheets would apply."""
    for long in page.select("h1.long, .headline.long"):
        _add_classes(long, "long-title" if long.name == "h1" else "long-headline")
    for number in page.select("nav .number"):
        if isinstance(title := number.next_sibling, str):
            title.replace_with(page.new_tag("span", attrs={"class": "tab"}), title.lstrip())
    for later in page.select("li > * ~ p"):  # an item has one bullet, however many paragraphs
        _add_classes(later, "continued")
    for bold in page.select("b"):
        bold.name = "strong"
    for text in [text for prose in page.select(".prose, pre") for text in prose.find_all(string=True)]:
        pieces = re.split("(\n)", str(text))
        text.replace_with(*(page.new_tag("br") if piece == "\n" else piece for piece in pieces))


def _draw_bar(page: BeautifulSoup, filled: Tag, accent: str) -> None:
    """Replace a bar made of nested boxes with a picture of it."""
    share, cell = share_of_width(filled) or 0, filled.find_parent(class_="bar")
    assert cell is not None
    figure = cell.find_next_sibling()
    cell.clear()
    cell["style"] = "width: 50%"
    cell.append(page.new_tag("img", src=bar_image(share, accent), alt=figure.get_text() if figure else ""))


def _restyle_tile(tile: Tag) -> None:
    """Give the amount in one of page one's tiles a paragraph of its own."""
    for amount in tile.find_all("strong", recursive=False):
        amount.name = "p"
        _add_classes(amount, "main-amount" if "main" in classes(tile) else "amount")
        for unit in amount.select("span"):
            _add_classes(unit, "unit")


def _terms_to_table(page: BeautifulSoup, terms: Tag) -> None:
    """Turn a definition list into a table of two columns."""
    rows: list[Tag] = []
    for entry in terms.select(":scope > :is(dt, dd), :scope > div > :is(dt, dd)"):
        if entry.name == "dt" or not rows:
            rows.append(page.new_tag("tr"))
            rows[-1].extend([page.new_tag("td", style=f"width: {_TERM_WIDTH}"), page.new_tag("td")])
        term, meaning = rows[-1].find_all("td", recursive=False)
        if entry.name == "dt":
            _add_classes(entry, "th")
        (term if entry.name == "dt" else meaning).append(entry)
    terms.name = "table"
    terms["class"] = "dl"
    terms["role"] = "presentation"
    terms.clear()
    terms.extend(rows)


def _to_one_row_table(page: BeautifulSoup, parent: Tag, contents: list[Tag]) -> None:
    """Turn an element into a table of one row, with a cell for each of the contents."""
    row = page.new_tag("tr")
    cells = [
        content.wrap(page.new_tag("td", style=f"width: {1 / len(contents):.1%}")) for content in contents
    ]
    row.extend(cells)
    if "icons" in classes(parent):
        for cell in cells:
            cell["style"] = f"vertical-align: middle; width: {_DOTS_WIDTH if cell.img else 'auto'}"
    elif "signatures" in classes(parent) and len(cells) == 1:  # as wide as a box that has a neighbour
        cells[0]["style"] = "width: 50%"
        row.append(page.new_tag("td"))
    parent.name = "table"
    parent["role"] = "presentation"
    parent.append(row)


def _wrap_contents(page: BeautifulSoup, parent: Tag, class_: str) -> Tag:
    wrapper = page.new_tag("div", attrs={"class": class_})
    wrapper.extend(list(parent.contents))
    parent.append(wrapper)
    return wrapper


def _add_classes(tag: Tag, *names: str) -> None:
    tag.attrs["class"] = AttributeValueList([*classes(tag), *names])
