"""The page: templates filled with the results, the figures, the typeface and the script."""

import base64
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from informe.report.explorer import EXPLORER_SCRIPTS, explorer_data
from informe.report.figures.gallery import Gallery, Picture
from informe.report.outline import outline
from informe.results import Results
from informe.wording.templating import blaming, environment, formatter_for
from informe.wording.terms import mentions

# MERGED: The last touches to a worded page: its glossary, the links to it, and flags that stay whole.
# MERGED:
# MERGED: The markup is the templates' own, with all text escaped, so a `<` always opens a tag.

_QUOTED = r"«[^»<]*»(?:[^«»<]*»)*"
# What the user wrote, and what only names a term without using it.
_VERBATIM = (
    r"<(?P<tag>h1|code|script)\b.*?</(?P=tag)>"
    r'|<(?P<classed>\w+) class="(?:prose|verbatim|model|organisation|synonyms)".*?</(?P=classed)>'
)
_NOT_OUR_WORDS = re.compile(rf"{_VERBATIM}|{_QUOTED}|<[^>]*>", re.DOTALL)
# These take no markup inside them. A row's heading may be the name of a class.
_CLOSED = r'<(?P<closed>a|svg|select|button|h\d)\b.*?</(?P=closed)>|<th scope="row">.*?</th>'
_NOT_OPEN_PROSE = re.compile(rf"{_CLOSED}|{_NOT_OUR_WORDS.pattern}", re.DOTALL)

_PAGE_ONE = re.compile(r'<section id="summary".*?</section>', re.DOTALL)
_ENTRY = re.compile(r'<dt id="term-([^"]+)">.*?</dd>\s*', re.DOTALL)
_LINK = re.compile(r'<a href="#term-([^"]+)">(.*?)</a>', re.DOTALL)
_FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*")


def finished(body: str) -> str:
    body = _reworded(body, lambda words: _FLAG.sub(r"<code>\g<0></code>", words))
    body = _PAGE_ONE.sub(lambda page: _linked(page[0]), body)
    kept = _defined_and_used(body)
    body = _ENTRY.sub(lambda entry: entry[0] if entry[1] in kept else "", body)
    return _LINK.sub(lambda link: link[0] if link[1] in kept else link[2], body)


def _linked(markup: str) -> str:
    """With the first mention of each term leading to the glossary."""
    seen: set[str] = set()

    def with_links(words: str) -> str:
        pieces, done = [], 0
        for key, start, end in mentions(words):
            if key not in seen:
                seen.add(key)
                pieces += [words[done:start], f'<a href="#term-{key}">{words[start:end]}</a>']
                done = end
        return "".join(pieces) + words[done:]

    return _reworded(markup, with_links)


def _defined_and_used(body: str) -> set[str]:
    """A term that only another's definition uses is used too."""
    definitions = {entry[1]: entry[0] for entry in _ENTRY.finditer(body)}
    kept: set[str] = set()
    unread = _ENTRY.sub("", body) if definitions else ""
    while found := (_terms_in(unread) & definitions.keys()) - kept:
        kept |= found
        unread = "".join(definitions[key] for key in found)
    return kept


def _terms_in(markup: str) -> set[str]:
    words = _NOT_OUR_WORDS.sub("|", markup)
    return {mention.key for mention in mentions(words)} | {link[1] for link in _LINK.finditer(markup)}


def _reworded(markup: str, change: Callable[[str], str]) -> str:
    """Changes each run of the report's own words."""
    pieces, done = [], 0
    for kept in _NOT_OPEN_PROSE.finditer(markup):
        pieces += [change(markup[done : kept.start()]), kept[0]]
        done = kept.end()
    return "".join(pieces) + change(markup[done:])


SCRIPTS = ("contents.js", "tables.js", *EXPLORER_SCRIPTS)


@dataclass(frozen=True)
class Page:
    html: str
    figures: tuple[Picture, ...]  # those that it shows, in its order


def render(results: Results, templates: Path | None = None, summary_only: bool = False) -> Page:
    formatter, engine = formatter_for(results.settings), environment(results.settings, True, templates)
    found = outline(results)
    figures = Gallery(results, found.names, formatter)
    with blaming(templates):
        body = engine.get_template("sections/report.html").render(
            r=results,
            o=found,
            names=found.names,
            figures=figures,
            explorer=None if summary_only else explorer_data(results, found, formatter),
            summary_only=summary_only,
        )
        from informe.report.typeface import font_faces  # slow to import: the figures are drawn meanwhile

        body = finished(figures.hung_in(body))
        script = "" if summary_only else _script(engine)
        html = engine.get_template("sections/page.html").render(
            r=results,
            names=found.names,
            body=Markup(body),
            fonts=Markup(font_faces(body)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    return Page(html, figures.shown_in(body))


def _script(engine: Environment) -> str:
    """As written, never rendered: no user's text can reach it. The page's policy runs only this."""
    assert engine.loader is not None
    return "\n".join(engine.loader.get_source(engine, f"scripts/{name}")[0] for name in SCRIPTS)
