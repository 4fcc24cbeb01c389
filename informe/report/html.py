"""The page: the templates filled with the results, and then its glossary, figures, typeface and script."""

import base64
import hashlib
import re
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path

from jinja2 import Environment
from lxml.etree import strip_tags
from markupsafe import Markup

from informe.records import Record
from informe.report import typeface
from informe.report.dom import Element, parse_html, serialise, xml_safe
from informe.report.explorer import EXPLORER_SCRIPTS, explorer_data
from informe.report.figures.gallery import Gallery, Picture
from informe.report.fitting import fit_page_one
from informe.report.outline import outline
from informe.results import Results
from informe.wording.templating import blaming_own_templates, environment, formatter_for
from informe.wording.terms import Spellings, mentions

SCRIPTS = ("contents.js", "tables.js", *EXPLORER_SCRIPTS)

_TERM = "term-"  # starts the id of an entry of the glossary
_USE = "use-"  # starts the id of the place where page one first uses a term
_QUOTED = re.compile(r"«[^»]*»(?:[^«»]*»)*")  # a user's name may itself hold a closing mark
_FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*")
# These elements hold what the user wrote, or name a term without using it.
_VERBATIM_TAGS = {"h1", "code", "script", "style"}
_VERBATIM_CLASSES = {"prose", "verbatim", "model", "organisation", "synonyms"}
# These take no link or code inside them. Nor does a row's heading, which may be the name of a class.
_PLAIN_TAGS = {"a", "svg", "select", "button", "h2", "h3", "h4", "h5", "h6"}


class Page(Record):
    """A finished HTML report."""

    html: str
    figures: tuple[Picture, ...]  # those that it shows, in its order


def render(
    results: Results,
    templates: Path | None = None,
    summary_only: bool = False,
    meanwhile: Callable[[], object] = lambda: None,
) -> Page:
    """Make the self-contained page of some results. `templates` is a folder of an organisation's own.

    A second core may be drawing the figures, so all that can be done without them comes first. That includes
    the caller's `meanwhile`.
    """
    formatter, engine = formatter_for(results.settings), environment(results.settings, True, templates)
    plan = outline(results)
    figures = Gallery(results, plan.names, formatter)
    with blaming_own_templates(templates):
        markup = engine.get_template("sections/report.html").render(
            r=results,
            o=plan,
            names=plan.names,
            figures=figures,
            explorer=None if summary_only else explorer_data(results, plan, formatter),
            summary_only=summary_only,
        )
        typeface.font_faces(markup)  # it is kept, and serves below unless a figure brings a new letter
        meanwhile()
        script, frame = "" if summary_only else _script(engine), engine.get_template("sections/page.html")
        own = tuple((name, entry.key) for entry in plan.glossary for name in entry.own_names)
        body = finish_body(markup, own, figures.drawing_for)
        html = frame.render(
            r=results,
            names=plan.names,
            body=Markup(body),
            fonts=Markup(typeface.font_faces(markup + body)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    return Page(html, figures.pictures_in(body))


def finish_body(
    markup: str, own: Spellings = (), drawing_for: Callable[[str], str | None] = lambda _: None
) -> str:
    """Fit page one, set flags as code, link its terms, put in the drawings, and drop unused glossary entries.

    `own` are the names that the report's context gives to some terms. `drawing_for` is given each comment.
    """
    body = _parsed(markup)
    fit_page_one(body)
    for text in _editable(body.xpath(".//text()[contains(., '--')]")):
        _wrap(text, "code", [(*flag.span(), {}) for flag in _FLAG.finditer(_without_quotes(text))])
    linked: set[str] = set()
    for text in _editable(body.xpath(".//section[@id='summary']//text()")):
        spans = []
        for key, start, end in mentions(_without_quotes(text), own):
            if key not in linked:
                linked.add(key)
                spans.append((start, end, {"href": f"#{_TERM}{key}", "id": f"{_USE}{key}"}))
        _wrap(text, "a", spans)
    for back in body.xpath(f".//a[starts-with(@href, '#{_USE}')]"):
        if back.get("href").removeprefix(f"#{_USE}") not in linked:
            back.drop_tree()
    entries = _glossary_entries(body)
    wanted = _terms_in([body], own, apart={element for entry in entries.values() for element in entry})
    wanted |= _terms_in(_insert_drawings(body, drawing_for), own)
    _prune_glossary(body, entries, wanted, own)
    return serialise(body).removeprefix("<body>").removesuffix("</body>").replace("&amp;", "&")


def _parsed(markup: str) -> Element:
    """Parse markup as a body. Entities pass as plain text, so that they stay as they were written."""
    return parse_html(f"<body>{markup.replace('&', '&amp;')}</body>").body


def _insert_drawings(body: Element, drawing_for: Callable[[str], str | None]) -> Iterator[Element]:
    """Put each drawing in place of its comment, and yield it."""
    for comment in body.xpath(".//comment()"):
        if markup := drawing_for(comment.text):
            (drawing,) = _parsed(markup)
            drawing.tail = comment.tail
            comment.getparent().replace(comment, drawing)
            yield drawing


def _glossary_entries(body: Element) -> dict[str, list[Element]]:
    """Return the term and the definition of each entry, by its key."""
    return {
        term.get("id").removeprefix(_TERM): [term, *term.xpath("following-sibling::dd[1]")]
        for term in body.xpath(f".//dt[starts-with(@id, '{_TERM}')]")
    }


def _prune_glossary(
    body: Element, entries: dict[str, list[Element]], mentioned: set[str], own: Spellings
) -> None:
    """Keep the entries that the page uses, itself or through another entry, and undo links to the rest."""
    links = body.xpath(f".//a[starts-with(@href, '#{_TERM}')]")
    targets = [link.get("href").removeprefix(f"#{_TERM}") for link in links]
    used, wanted = set[str](), mentioned.union(targets)
    while new := (wanted & entries.keys()) - used:
        used |= new
        wanted = _terms_in((element for key in new for element in entries[key]), own)
    for key in entries.keys() - used:
        for element in entries[key]:
            element.getparent().remove(element)
    for link, key in zip(links, targets, strict=True):
        if key not in used:
            link.tag = "unlinked"
    strip_tags(body, "unlinked")


def _terms_in(elements: Iterable[Element], own: Spellings, apart: Container[Element] = ()) -> set[str]:
    """Return the terms that the report's own words mention in some elements, outside those set `apart`."""
    texts = {
        _without_quotes(text)
        for element in elements
        for text in element.xpath(".//text()[normalize-space()]")
        if not any(each in apart or _is_verbatim(each) for each in _ancestors(text))
    }
    return {mention.key for mention in mentions("|".join(texts), own)}


def _without_quotes(text: str) -> str:
    """Mask what is between quotation marks, which is the user's. Every other letter keeps its position."""
    return _QUOTED.sub(lambda quoted: "|" * len(quoted[0]), text)


def _ancestors(text: Element) -> list[Element]:
    """Return the elements around a text that XPath found. lxml stores a tail with the element before it."""
    holder = text.getparent()
    return [*([] if text.is_tail else [holder]), *holder.iterancestors()]


def _is_verbatim(element: Element) -> bool:
    return element.tag in _VERBATIM_TAGS or not _VERBATIM_CLASSES.isdisjoint(element.get("class", "").split())


def _editable(texts: Iterable[Element]) -> list[Element]:
    """Keep the texts that are the report's own prose, and may take markup."""

    def is_closed(element: Element) -> bool:
        return _is_verbatim(element) or element.tag in _PLAIN_TAGS or element.get("scope") == "row"

    return [text for text in texts if not any(map(is_closed, _ancestors(text)))]


def _wrap(text: Element, tag: str, spans: list[tuple[int, int, dict[str, str]]]) -> None:
    """Put parts of a text in new elements. Each span gives a start, an end and the element's attributes."""
    holder, rest = text.getparent(), xml_safe(text)
    for start, end, attributes in reversed(spans):
        element = holder.makeelement(tag, attributes)
        rest, element.text, element.tail = rest[:start], rest[start:end], rest[end:]
        if text.is_tail:
            holder.tail = rest
            holder.getparent().insert(holder.getparent().index(holder) + 1, element)
        else:
            holder.text = rest
            holder.insert(0, element)


def _script(engine: Environment) -> str:
    """Join the page's scripts as written. They are never rendered, so no user's text can reach them."""
    assert engine.loader is not None
    return "\n".join(engine.loader.get_source(engine, f"scripts/{name}")[0] for name in SCRIPTS)
