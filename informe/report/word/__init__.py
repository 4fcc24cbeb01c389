"""The Word file: the page converted by its elements, so that no section needs code or words of its own."""

from itertools import count
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from docx.oxml.parser import parse_xml

from informe.progress import announce
from informe.report.word.arrangement import arrange
from informe.report.word.elements import Blocks, Place, Runs
from informe.report.word.markup import Styles, w
from informe.report.word.package import TEXT_WIDTH, WordFile
from informe.report.word.pictures import with_svg_as_images
from informe.results import Results
from informe.wording.templating import blaming, environment
from informe.wording.typesetting import legible

_ACCENT = "#12395b"
_DEFINITIONS = ("styles", "numbering", "settings")


def to_docx(html: str, results: Results, templates: Path | None = None) -> bytes:
    announce("Componiendo el documento de Word")
    settings = results.settings
    accent, language = legible(settings.accent or _ACCENT), settings.locale.replace("_", "-")
    engine = environment(settings, True, templates)
    facts = {"r": results, "accent": accent, "language": language, "width": TEXT_WIDTH}
    with blaming(templates):
        own_words = BeautifulSoup(engine.get_template("word/copy.html").render(facts), "html.parser")
        definitions = {
            kind: parse_xml(engine.get_template(f"word/{kind}.xml").render(facts)) for kind in _DEFINITIONS
        }
    page = BeautifulSoup(with_svg_as_images(html), "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    arrange(page, own_words, accent)

    file = WordFile()
    file.describe(
        results.provenance.date,
        title=title,
        author=settings.organisation or "",
        identifier=results.report_id,
        language=language,
    )
    for kind, root in definitions.items():
        file.add_definitions(kind, root)
    styles, ids = Styles(definitions["styles"]), count(1)
    for (kind, pages), content in _margins(page, own_words, title).items():
        part = file.add_margin(kind, pages)
        margin = Blocks(Runs(part, styles, (), ids), styles, definitions["numbering"])
        part.element.extend(margin.of(content, Place(TEXT_WIDTH)) or [w("p")])
    body = Blocks(Runs(file.main, styles, _link_targets(page), ids), styles, definitions["numbering"])
    file.set_body(body.inside(page.body or page, Place(TEXT_WIDTH)))
    return file.to_bytes()


def _margins(page: BeautifulSoup, own_words: BeautifulSoup, title: str) -> dict[tuple[str, str], Tag]:
    """The logo moves above page one, as on a letterhead, and the title heads the other pages."""
    letterhead = page.new_tag("p", attrs={"class": "logo"})
    letterhead.extend(page.select("header img.logo"))
    footer = own_words.footer or page.new_tag("footer")
    return {
        ("header", "first"): letterhead,
        ("header", "default"): page.new_tag("p", attrs={"class": "running-head"}, string=title),
        ("footer", "first"): footer,
        ("footer", "default"): footer,
    }


def _link_targets(page: BeautifulSoup) -> list[str]:
    linked = {str(link["href"])[1:] for link in page.select('a[href^="#"]')}
    return [str(tag["id"]) for tag in page.select("[id]") if tag["id"] in linked]
