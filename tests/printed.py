"""What must hold on any printed page."""

import ctypes

import pypdfium2
from bs4 import BeautifulSoup

MARGIN = 20 / 25.4 * 72  # points
SLACK = 2  # points


def font_at(letters, index):
    name = ctypes.create_string_buffer(100)
    pypdfium2.raw.FPDFText_GetFontInfo(letters, index, name, len(name), None)
    return name.value.decode()


def check_sheet(sheet, number, count):
    letters = sheet.get_textpage()
    assert [round(side) for side in sheet.get_size()] == [595, 842]
    assert f"página {number} de {count}" in letters.get_text_range()
    assert list(sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) == []
    left_limit, right_limit = MARGIN - SLACK, sheet.get_width() - MARGIN + SLACK
    for index in range(letters.count_chars()):
        letter = chr(pypdfium2.raw.FPDFText_GetUnicode(letters, index))
        if letter.isspace():
            continue
        if letter not in "αβγЖук":  # only users' text may depend on the machine's fonts
            assert "Source-Sans-Pro" in font_at(letters, index), f"page {number}: {letter}"
        left, _, right, _ = letters.get_charbox(index, loose=True)
        assert left_limit <= left <= right <= right_limit, f"page {number} overflows: {letter}"


def first_exhibits(html):
    """For each printed heading, the label of any table or figure that only paragraphs part from it."""
    page = BeautifulSoup(html, "html.parser")
    for unprinted in page.select(".interactive"):
        unprinted.decompose()
    labels = {id(each): f"Tabla {k}." for k, each in enumerate(page.select("caption"), 1)}
    labels |= {id(each): f"Figura {k}." for k, each in enumerate(page.select("figcaption"), 1)}
    for heading in page.select("h1, h2, h3"):
        block = heading.find_next_sibling(lambda tag: tag.name != "p")
        yield labels.get(id(block and block.select_one("caption, figcaption")))


def check_headings(pdf, html):
    sheets = [sheet.get_textpage().get_text_range() for sheet in pdf]
    for mark, label in zip(pdf.get_toc(), first_exhibits(html), strict=True):
        words = sheets[mark.get_dest().get_index()]
        assert label is None or label in words, f"«{mark.get_title()}» is parted from {label}"


def check_printed(content, html):
    with pypdfium2.PdfDocument(content) as pdf:
        assert "Índice" in pdf[1].get_textpage().get_text_range()[:150], "the summary must fit on page one"
        for number, sheet in enumerate(pdf, 1):
            check_sheet(sheet, number, len(pdf))
        check_headings(pdf, html)
