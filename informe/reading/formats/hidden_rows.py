"""The rows that a workbook hides, by hand or with a filter, which the library that reads it does not tell."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

_ROW = re.compile(rb"<(?:\w+:)?row\b([^<>]*)>")
_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def hidden_in_excel(sheet: bytes) -> Iterator[int]:
    """Yield the numbers of the hidden rows, given the XML of a sheet (ECMA-376, 18.3.1.73)."""
    if b"hidden=" not in sheet:
        return
    number = 0
    for attributes in _ROW.findall(sheet):
        given = _NUMBER.search(attributes)
        number = int(given[1]) if given else number + 1
        if _HIDDEN.search(attributes):
            yield number


def hidden_in_open_document(content: IO[bytes], title: str | None, last: int) -> Iterator[int]:
    """Yield the numbers of a sheet's hidden rows, up to `last`, given the document's content.xml."""
    sheet, number = None, 1
    for event, element in ElementTree.iterparse(content, ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            sheet = element.get(f"{_TABLE}name")
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if sheet == title:
                end = number + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if element.get(f"{_TABLE}visibility", "visible") != "visible":
                    yield from range(number, min(end, last + 1))
                number = end
            element.clear()
