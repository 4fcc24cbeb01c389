"""The Word file: the page converted by its elements, so that no section needs code or words of its own."""

import datetime
import io
import zipfile
from itertools import count
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.opc.parts.coreprops import CorePropertiesPart
from docx.oxml.coreprops import CT_CoreProperties
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.package import Package
from docx.parts.document import DocumentPart
from docx.parts.story import StoryPart

from informe.messages import Message
from informe.progress import announce
from informe.report.dom import Element, xml_safe
from informe.report.word.arrangement import arrange
from informe.report.word.elements import BlockContext, BlockConverter, RunConverter
from informe.report.word.markup import WordStyles, w
from informe.report.word.pictures import with_svg_as_images
from informe.results import Results
from informe.wording.templating import blaming_own_templates, environment
from informe.wording.typesetting import legible

# A4, in twentieths of a point.
_PAGE = {"w": 11906, "h": 16838}
_MARGINS = {"top": 1247, "right": 1134, "bottom": 1247, "left": 1134, "header": 510, "footer": 624}
TEXT_WIDTH = _PAGE["w"] - _MARGINS["left"] - _MARGINS["right"]
_LONGEST_PROPERTY = 255
_KINDS = {
    "styles": (CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES),
    "numbering": (CONTENT_TYPE.WML_NUMBERING, RELATIONSHIP_TYPE.NUMBERING),
    "settings": (CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS),
    "header": (CONTENT_TYPE.WML_HEADER, RELATIONSHIP_TYPE.HEADER),
    "footer": (CONTENT_TYPE.WML_FOOTER, RELATIONSHIP_TYPE.FOOTER),
}
_ACCENT = "#12395b"
_DEFINITIONS = ("styles", "numbering", "settings")


def to_docx(html: str, results: Results, templates: Path | None = None) -> bytes:
    """Convert a rendered page into a .docx file, which says that it is an editable copy."""
    announce(Message("step_composing_word"))
    settings = results.settings
    accent, language = legible(settings.accent or _ACCENT), settings.locale.replace("_", "-")
    engine = environment(settings, True, templates)
    facts = {"r": results, "accent": accent, "language": language, "width": TEXT_WIDTH}
    with blaming_own_templates(templates):
        additions = BeautifulSoup(engine.get_template("word/copy.html").render(facts), "html.parser")
        definitions = {
            kind: parse_xml(engine.get_template(f"word/{kind}.xml").render(facts)) for kind in _DEFINITIONS
        }
    page = BeautifulSoup(with_svg_as_images(html), "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    arrange(page, additions, accent)

    file = WordFile()
    date, author = results.provenance.date, settings.organisation or ""
    file.set_properties(date, title=title, author=author, identifier=results.report_id, language=language)
    for kind, root in definitions.items():
        file.add_definitions(kind, root)
    styles, ids = WordStyles(definitions["styles"]), count(1)
    for (kind, pages), content in _headers_and_footers(page, additions, title).items():
        part = file.add_header_or_footer(kind, pages)
        margin = BlockConverter(RunConverter(part, styles, (), ids), styles, definitions["numbering"])
        part.element.extend(margin.convert(content, BlockContext(TEXT_WIDTH)) or [w("p")])
    body = BlockConverter(
        RunConverter(file.main, styles, _link_targets(page), ids), styles, definitions["numbering"]
    )
    file.set_body(body.convert_children(page.body or page, BlockContext(TEXT_WIDTH)))
    return file.to_bytes()


def _headers_and_footers(
    page: BeautifulSoup, additions: BeautifulSoup, title: str
) -> dict[tuple[str, str], Tag]:
    """Return the content of each header and footer. The logo heads page one, and the title the others."""
    letterhead = page.new_tag("p", attrs={"class": "logo"})
    letterhead.extend(page.select("header img.logo"))
    footer = additions.footer or page.new_tag("footer")
    return {
        ("header", "first"): letterhead,
        ("header", "default"): page.new_tag("p", attrs={"class": "running-head"}, string=title),
        ("footer", "first"): footer,
        ("footer", "default"): footer,
    }


def _link_targets(page: BeautifulSoup) -> list[str]:
    """Return the ids that some link in the page leads to, in the page's order."""
    linked = {str(link["href"])[1:] for link in page.select('a[href^="#"]')}
    return [str(tag["id"]) for tag in page.select("[id]") if tag["id"] in linked]


class WordFile:
    """A .docx package, built from nothing so that it carries no library's defaults."""

    def __init__(self) -> None:
        self._package = Package()
        self._body = w("body")
        self._margin_references: list[Element] = []
        uri, content_type = PackURI("/word/document.xml"), CONTENT_TYPE.WML_DOCUMENT_MAIN
        self.main = DocumentPart(uri, content_type, w("document", self._body), self._package)
        self._package.relate_to(self.main, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)

    def add_definitions(self, kind: str, root: Element) -> None:
        """Add the part that holds the styles, the numbering or the settings."""
        content_type, relationship = _KINDS[kind]
        part = XmlPart(PackURI(f"/word/{kind}.xml"), content_type, root, self._package)
        self.main.relate_to(part, relationship)

    def add_header_or_footer(self, kind: str, pages: str) -> StoryPart:
        """Add an empty header or footer for the "first" page or the "default" ones, and return it."""
        content_type, relationship = _KINDS[kind]
        root = w("hdr" if kind == "header" else "ftr")
        part = StoryPart(PackURI(f"/word/{kind}-{pages}.xml"), content_type, root, self._package)
        reference = w(f"{kind}Reference", type=pages)
        reference.set(qn("r:id"), self.main.relate_to(part, relationship))
        self._margin_references.append(reference)
        return part

    def set_body(self, blocks: list[Element]) -> None:
        """Fill the document with these blocks, on A4 pages with the headers and footers added so far."""
        layout = w("pgSz", **_PAGE), w("pgMar", **_MARGINS, gutter=0), w("titlePg")
        self._body[:] = [*blocks, w("sectPr", *self._margin_references, *layout)]

    def set_properties(self, date: datetime.date, **texts: str) -> None:
        """Set the document's date and its other core properties, which go by python-docx's names."""
        uri, content_type = PackURI("/docProps/core.xml"), CONTENT_TYPE.OPC_CORE_PROPERTIES
        part = CorePropertiesPart(uri, content_type, CT_CoreProperties.new(), self._package)
        self._package.relate_to(part, RELATIONSHIP_TYPE.CORE_PROPERTIES)
        for name, text in texts.items():
            setattr(part.core_properties, name, xml_safe(text)[:_LONGEST_PROPERTY])
        # Word shows it in local time, and noon is on the same day nearly everywhere.
        noon = datetime.datetime.combine(date, datetime.time(12))
        part.core_properties.created = part.core_properties.modified = noon

    def to_bytes(self) -> bytes:
        """Zip the file without the time of day, so that the same report gives the same bytes."""
        dated, undated = io.BytesIO(), io.BytesIO()
        self._package.save(dated)
        with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
            for name in source.namelist():
                target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        return undated.getvalue()
