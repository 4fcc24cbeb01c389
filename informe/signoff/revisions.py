"""Finds what was done to a PDF: which pages differ, what lies over them, and what followed a signature.

Pages are numbered from 1. Signing programs rewrite different objects to the same effect, so two documents are
compared by what they hold, and not by which objects were written again.
"""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Literal

from informe.errors import InputError
from informe.files.pdf import STORAGE_KEYS, digests_of, entry, opened_pdf

LaterChange = Literal["signatures", "content", "unknown"]
_Boxes = dict[tuple[int, str], tuple[int, ...]]  # by page and name

# What a signing program keeps up to date, in the catalogue and in the form.
_BOOKKEEPING = {"/Metadata", "/DSS", "/Extensions", "/Version", "/SigFlags", "/DA", "/DR"}


def differing_pages(actual: Sequence[str], expected: Sequence[str]) -> list[int]:
    """Return the numbers of the pages at which two lists, with an item for each page, differ."""
    return [number for number, (a, b) in enumerate(zip_longest(actual, expected), 1) if a != b]


def letters_by_page(pdf: bytes, name: str) -> list[str]:
    """Return the text of each page without white space, which depends on the layout."""
    with opened_pdf(pdf, name) as reader:
        return ["".join(page.extract_text().split()) for page in reader.pages]


def annotated_pages(pdf: bytes, name: str) -> list[int]:
    """Return the numbers of the pages with a note or a form field drawn over them."""
    with opened_pdf(pdf, name) as reader:
        pages = enumerate(reader.pages, 1)
        return [number for number, page in pages if any(map(_may_cover, page.annotations or ()))]


def field_names(pdf: bytes) -> set[str]:
    """Return the full names of a PDF's form fields."""
    with opened_pdf(pdf, "") as reader:
        return set(reader.get_fields() or ())


def _field_of(widget: Any) -> Any:
    """Return the form field of a widget, its box on the page. They may be one object or two."""
    return widget if "/T" in widget else entry(widget, "/Parent", widget)


def _is_signature(widget: Any) -> bool:
    """Tell whether an annotation or a field is that of a signature."""
    is_widget = entry(widget, "/Subtype", "/Widget") == "/Widget"
    return is_widget and bool(entry(_field_of(widget), "/FT") == "/Sig")


def _may_cover(reference: Any) -> bool:
    """Tell whether an annotation draws over its page. Only the stamp of a signed field is allowed to."""
    annotation = reference.get_object()
    if entry(annotation, "/Subtype") == "/Link":
        return "/AP" in annotation or bool(entry(entry(annotation, "/BS", {}), "/W"))
    if not _is_signature(annotation):
        return True
    if "/ByteRange" in entry(_field_of(annotation), "/V", {}):
        return False
    appearance = entry(entry(annotation, "/AP", {}), "/N")
    return appearance is not None and bool(appearance.get_data().strip())


def change_since(signed: bytes, pdf: bytes) -> LaterChange:
    """Tell what was added after a signature: only other signatures, content, or something unknown.

    `signed` is the start of `pdf`, as far as that signature covers it.
    """
    if signed == pdf:
        return "signatures"
    try:
        if digests_of(signed, "") != digests_of(pdf, ""):
            return "content"
        if annotated_pages(signed, "") != annotated_pages(pdf, ""):
            return "content"
        with opened_pdf(signed, "") as before, opened_pdf(pdf, "") as after:
            boxes_stay = _boxes_stay(_boxes(before), _boxes(after))
            fields = before.get_fields() or {}
            filled = {name for name, field in fields.items() if "/V" in field}
            rest_stays = _same_but_for_signatures(before.root_object, after.root_object, filled)
    except InputError:
        return "unknown"
    return "signatures" if boxes_stay and rest_stays else "unknown"


def _boxes(reader: Any) -> _Boxes:
    """Return the rectangle of each signature field, rounded to the point."""
    boxes = {}
    for number, page in enumerate(reader.pages):
        for reference in page.annotations or ():
            widget = reference.get_object()
            if _is_signature(widget):
                boxes[number, _field_name(widget)] = tuple(round(edge) for edge in widget["/Rect"])
    return boxes


def _boxes_stay(before: _Boxes, after: _Boxes) -> bool:
    """Tell whether no signature field has moved. PDFBox shrinks one to nothing if it adds no stamp."""
    return all(after.get(field) in (box, (0, 0, 0, 0)) for field, box in before.items())


def _field_name(widget: Any) -> str:
    return str(entry(_field_of(widget), "/T"))


def _same_but_for_signatures(first: Any, second: Any, filled: set[str]) -> bool:
    """Tell whether two documents differ only in new signatures, by walking both at once.

    The fields in `filled` were signed already, and may not change.
    """
    pending, seen = [(first, second)], set()
    while pending:
        a, b = pending.pop()
        if hasattr(a, "idnum") and hasattr(b, "idnum"):
            if (a.idnum, b.idnum) in seen:
                continue
            seen.add((a.idnum, b.idnum))
        a, b = _resolved(a, filled), _resolved(b, filled)
        if isinstance(a, dict) and isinstance(b, dict):
            if _stream_data(a) != _stream_data(b):
                return False
            keys = (set(a) | set(b)) - _BOOKKEEPING - STORAGE_KEYS
            pending += [(a.get(key), b.get(key)) for key in keys]
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            pending += zip(a, b, strict=True)
        elif not _same_value(a, b):
            return False
    return True


def _resolved(value: Any, filled: set[str]) -> Any:
    """Follow a reference, and drop later signatures from a list. A missing value is an empty list."""
    if value is None:
        return []
    value = value.get_object()
    if isinstance(value, list):
        return [item for item in value if not _is_later_signature(item.get_object(), filled)]
    return value


def _is_later_signature(item: Any, filled: set[str]) -> bool:
    return isinstance(item, dict) and _is_signature(item) and _field_name(item) not in filled


def _stream_data(dictionary: Any) -> bytes | None:
    return dictionary.get_data() if hasattr(dictionary, "get_data") else None


def _same_value(a: Any, b: Any) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-5)  # some programs keep single precision
    return bool(a == b)
