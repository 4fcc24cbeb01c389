"""WeasyPrint, and every use of its internals: a document's fonts, its pages' anchors and the pydyf objects.

They may change in any major version, so pyproject.toml caps it. Raise the cap when the slow tests pass.
"""

import contextlib
import datetime
import io
import warnings
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any
from xml.etree import ElementTree

import pypdf  # noqa: F401  (the seal needs it, and this module loads while the figures are drawn)
from pydyf import Array, Dictionary, Stream, String

from informe.files.pdf import SEAL, Seal, blank_seal, digests_of
from informe.records import Record
from informe.report.inks import cmyk_as_png
from informe.report.signature_fields import SignatureField

# Without Pango this raises OSError, after printing its own advice in English.
with contextlib.redirect_stdout(io.StringIO()):
    import weasyprint
    from weasyprint.text.ffi import pango

_POINTS_PER_PIXEL = 0.75
_PRINTED = 4  # an annotation's flag
_SVG = "{http://www.w3.org/2000/svg}"
_PROSE = ("p", "li", "dd", "caption", "figcaption")


class AttachedResults(Record):
    """The file that the pages were made from, to be attached to them."""

    name: str
    description: str
    content: bytes
    date: datetime.date


class PrivateNote(Record):
    """A program's private note in the document, which no viewer shows."""

    application: str
    text: str
    date: datetime.date


class Printout(Record):
    """A PDF, and what its fonts turned out to be."""

    content: bytes
    families: frozenset[str]  # of the fonts used
    missing_letters: tuple[str, ...]  # that no font has, in order
    has_picture_font: bool  # as colour emoji are


class _InlineFetcher(weasyprint.urls.URLFetcher):  # type: ignore[misc]
    """A fetcher that opens only `data:` URLs, and hands over CMYK pictures in sRGB."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"})

    def fetch(self, url: str, headers: Any = None) -> Any:
        with contextlib.closing(super().fetch(url, headers)) as response:
            content = response.read()
        if png := cmyk_as_png(content):
            return weasyprint.urls.URLFetcherResponse(url, png, {"Content-Type": "image/png"})
        return weasyprint.urls.URLFetcherResponse(url, content, response.headers)


def print_to_pdf(
    page: str, source: AttachedResults | PrivateNote | None, fields: Sequence[SignatureField], archival: bool
) -> Printout:
    """Lay out a page as a tagged PDF, with its source and signature fields. An archival one is PDF/A-3a."""
    options: dict[str, Any] = {"pdf_variant": "pdf/a-3a"} if archival else {"pdf_tags": True}
    options["attachments"] = [_attachment(source)] if isinstance(source, AttachedResults) else []
    html = weasyprint.HTML(string=page, url_fetcher=_InlineFetcher())
    _add_titles(html.etree_element)
    _detach_last_spaces(html.etree_element)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"unclosed file .*\.icc", ResourceWarning)  # WeasyPrint's own
        document = html.render(**options)
        if (
            source
        ):  # private data require a /ModDate, to compare with their own /LastModified (ISO 32000, 14.5)
            document.metadata.modified = source.date.isoformat()
        content = document.write_pdf(finisher=partial(_finish, source, fields), **options)
    fonts = document.fonts.values()
    missing = {chr(code) for font in fonts for code in font.missing}
    return Printout(
        _fill_in_seal(content, len(document.pages)) if source else content,
        families=frozenset(font.family for font in fonts),
        missing_letters=tuple(sorted(missing)),
        has_picture_font=any(font.png for font in fonts),
    )


def _add_titles(root: ElementTree.Element) -> None:
    """Copy each chart's label to a <title>, from which WeasyPrint takes its alternative text.

    The HTML file has none, since a browser would show it as a tooltip and a screen reader would say it twice.
    """
    for svg in root.findall(f".//{_SVG}svg[@aria-label]"):
        ElementTree.SubElement(svg, f"{_SVG}title").text = " ".join(svg.attrib["aria-label"].split())


def _detach_last_spaces(root: ElementTree.Element) -> None:
    """Move the space at the end of each run of words in the prose into an element of its own.

    If the words fit their line exactly and that space does not, WeasyPrint breaks the line after the first.
    """

    def detached(text: str | None, parent: ElementTree.Element, at: int) -> str | None:
        if not text or (words := text.rstrip(" \n")) == text or len(words.split()) < 2:
            return text
        parent.insert(at, space := ElementTree.Element("last-space"))
        space.text = text.removeprefix(words)
        return words

    for parent in [each for tag in _PROSE for block in root.iter(tag) for each in block.iter()]:
        for at, child in reversed(list(enumerate(parent, 1))):
            child.tail = detached(child.tail, parent, at)
        parent.text = detached(parent.text, parent, 0)


def _typesetter() -> str:
    """Name the versions that decide a page's bytes, besides the libraries that the results name."""
    return f"Pango {pango.pango_version()}, pydyf {version('pydyf')}, Pillow {version('pillow')}"


def _fill_in_seal(content: bytes, pages: int) -> bytes:
    """Replace the blank seal with the digests of the finished file, taken as a verifier will take them."""
    blank = blank_seal(pages, _typesetter())
    seal = Seal(digests_of(content, ""), blank.typesetter)
    return content.replace(blank.to_text().encode(), seal.to_text().encode(), 1)


def _attachment(source: AttachedResults) -> Any:
    midnight = datetime.datetime.combine(source.date, datetime.time())
    return weasyprint.Attachment(
        string=source.content,
        name=source.name,
        description=source.description,
        created=midnight,
        modified=midnight,
        relationship="AttachedResults",
    )


def _finish(
    source: AttachedResults | PrivateNote | None, fields: Sequence[SignatureField], document: Any, pdf: Any
) -> None:
    """Add the form and the private notes to the objects in `pdf`. `document` has the pages as laid out."""
    _add_form(fields, document, pdf)
    for each in pdf.objects:
        if isinstance(each, Stream):  # PDF/A forbids asking a viewer to smooth a picture
            each.extra.pop("Interpolate", None)
    if source:
        notes = {SEAL: _private_note(blank_seal(len(document.pages), _typesetter()).to_text(), source.date)}
        if isinstance(source, PrivateNote):
            notes[source.application] = _private_note(source.text, source.date)
        pdf.catalog["PieceInfo"] = Dictionary(notes)
    if "Metadata" in pdf.catalog:
        # AutoFirma's library copies these bytes as they are, and forgets that they were compressed.
        pdf.objects[int(pdf.catalog["Metadata"].split()[0])].compress = False
    write = pdf.write

    def write_objects_apart(output: Any, version: Any, identifier: Any, compress: bool) -> None:
        # Pages stay compressed, but the tags do not share one object stream: checking a second
        # signature reads such a stream once for each object in it, which takes minutes.
        write(output, version, identifier, compress=False)

    pdf.write = write_objects_apart


def _private_note(text: str, date: datetime.date) -> Any:
    return Dictionary({"LastModified": String(f"D:{date:%Y%m%d}"), "Private": String(text)})


def _add_form(fields: Sequence[SignatureField], document: Any, pdf: Any) -> None:
    """Add a signature field over each signer's box, on whichever page it falls."""
    widgets = Array()
    for page, page_reference in zip(document.pages, pdf.page_references, strict=True):
        object_number = int(page_reference.split()[0])
        for field in fields:
            if field.name in page.anchors:
                widget = _add_widget(field, page, page_reference, pdf)
                pdf.objects[object_number].setdefault("Annots", Array()).append(widget)
                widgets.append(widget)
    if widgets:
        form = Dictionary({"Fields": widgets})
        pdf.add_object(form)
        pdf.catalog["AcroForm"] = form.reference


def _add_widget(field: SignatureField, page: Any, page_reference: bytes, pdf: Any) -> Any:
    """Add one field and return its reference. A layout measures from the top, and a PDF from the bottom."""
    left, top, right, bottom = (_POINTS_PER_PIXEL * edge for edge in page.anchors[field.name])
    height = _POINTS_PER_PIXEL * page.height
    # PDF/A wants an appearance for every field, even a blank one.
    bounds = Array([0, 0, right - left, bottom - top])
    blank = Stream(extra={"Type": "/XObject", "Subtype": "/Form", "BBox": bounds})
    pdf.add_object(blank)
    widget = Dictionary(
        {
            "Type": "/Annot",
            "Subtype": "/Widget",
            "FT": "/Sig",
            "T": String(field.name),
            "TU": String(field.role),
            "F": _PRINTED,
            "P": page_reference,
            "Rect": Array([left, height - bottom, right, height - top]),
            "AP": Dictionary({"N": blank.reference}),
        }
    )
    pdf.add_object(widget)
    return widget.reference
