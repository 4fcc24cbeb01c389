"""The page: the templates filled with the results, and then its glossary, figures, typeface and script."""

import base64
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment
from lxml.etree import strip_tags
from markupsafe import Markup

from informe.report.dom import Element, parse_html, serialise, xml_safe
from informe.report.explorer import EXPLORER_SCRIPTS, explorer_data
from informe.report.figures.gallery import Gallery, Picture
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


@dataclass(frozen=True)
class Page:
    """A finished HTML report."""

    html: str
    figures: tuple[Picture, ...]  # those that it shows, in its order


def render(results: Results, templates: Path | None = None, summary_only: bool = False) -> Page:
    """Make the self-contained page of some results. `templates` is a folder of an organisation's own."""
    formatter, engine = formatter_for(results.settings), environment(results.settings, True, templates)
    plan = outline(results)
    figures = Gallery(results, plan.names, formatter)
    with blaming_own_templates(templates):
        body = engine.get_template("sections/report.html").render(
            r=results,
            o=plan,
            names=plan.names,
            figures=figures,
            explorer=None if summary_only else explorer_data(results, plan, formatter),
            summary_only=summary_only,
        )
        from informe.report.typeface import font_faces  # slow to import: the figures are drawn meanwhile

        own = tuple((name, entry.key) for entry in plan.glossary for name in entry.own_names)
        body = finish_body(figures.insert_drawings(body), own)
        script = "" if summary_only else _script(engine)
        html = engine.get_template("sections/page.html").render(
            r=results,
            names=plan.names,
            body=Markup(body),
            fonts=Markup(font_faces(body)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    return Page(html, figures.pictures_in(body))


def finish_body(markup: str, own: Spellings = ()) -> str:
    """Fit page one, set flags as code, link its terms to the glossary and back, and drop unused entries.

    `own` are the names that the report's context gives to some terms.
    """
    from informe.report.fitting import fit_page_one  # it imports the typeface, which is slow

    # Entities pass through as plain text, so that they stay as the templates wrote them.
    body = parse_html(f"<body>{markup.replace('&', '&amp;')}</body>").body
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
    _prune_glossary(body, own)
    return serialise(body).removeprefix("<body>").removesuffix("</body>").replace("&amp;", "&")


def _prune_glossary(body: Element, own: Spellings) -> None:
    """Keep the entries that the page uses, itself or through another entry, and undo links to the rest."""
    entries = {
        term.get("id").removeprefix(_TERM): [term, *term.xpath("following-sibling::dd[1]")]
        for term in body.xpath(f".//dt[starts-with(@id, '{_TERM}')]")
    }
    entry_of = {element: key for key, elements in entries.items() for element in elements}
    texts: dict[str | None, list[str]] = {key: [] for key in (None, *entries)}  # None is the rest of the page
    for text in body.xpath(".//text()[normalize-space()]") if entries else ():
        if not any(map(_is_verbatim, ancestors := _ancestors(text))):
            key = next((entry_of[each] for each in ancestors if each in entry_of), None)
            texts[key].append(_without_quotes(text))
    links = body.xpath(f".//a[starts-with(@href, '#{_TERM}')]")
    targets = [link.get("href").removeprefix(f"#{_TERM}") for link in links]
    used, wanted = set[str](), set(targets) | _terms_in(texts[None], own)
    while new := (wanted & entries.keys()) - used:
        used |= new
        wanted = _terms_in((text for key in new for text in texts[key]), own)
    for element, key in entry_of.items():
        if key not in used:
            element.getparent().remove(element)
    for link, key in zip(links, targets, strict=True):
        if key not in used:
            link.tag = "unlinked"
    strip_tags(body, "unlinked")


def _terms_in(texts: Iterable[str], own: Spellings) -> set[str]:
    return {mention.key for mention in mentions("|".join(set(texts)), own)}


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
