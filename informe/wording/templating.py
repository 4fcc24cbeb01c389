"""The template engine, set up for HTML or for plain text."""

import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    pass_context,
)
from jinja2.bccache import Bucket
from platformdirs import user_cache_path

from informe.errors import InputError
from informe.messages import joined, on_terminal, option, options, quoted
from informe.metrics import bounds
from informe.progress import warn
from informe.shell import command_line
from informe.wording import grammar, typesetting
from informe.wording.formatting import Formatter
from informe.wording.grammar import Noun, Vocabulary, general
from informe.wording.names import Names
from informe.wording.terms import term, term_key, terms

# MERGED: An organisation's own templates, which replace the stock ones of the same name.

_STYLES = "styles"  # a style sheet is known by its bare name, in this folder or not
_STOCK = ChoiceLoader([PackageLoader("informe.templates", folder) for folder in (".", _STYLES)])
_SUFFIXES = (".html", ".css", ".j2", ".js", ".xml")

# Version 0.1 kept all templates in one folder. Those not listed here have the same name in a subfolder.
_MERGED = {
    "sections/summary.html": "frequencies summary-classes summary-costs summary-evidence summary-pending",
    "sections/recommendation.html": "recommendation-limits recommendation-new-cases recommendation-options",
    "sections/other_costs.html": "recommendation-reach",
    "sections/decision_curve.html": "figure-decision",
    "sections/report.html": "annex sections/annex",
    "sections/class_curves.html": "roc-classes",
    "macros/matrices.html": "matrix",
    "macros/models.html": "calibration-figures figure-costs figure-scores indicator-table thresholds",
    "macros/slices.html": "slice-parts",
}


def loader(folder: Path | None) -> BaseLoader:
    """The originals stay available under `stock/`."""
    own = [FileSystemLoader([folder, folder / _STYLES], encoding="utf-8-sig")] if folder else []
    return ChoiceLoader([*own, _STOCK, PrefixLoader({"stock": _STOCK})])


def checked_folder(folder: str | os.PathLike[str] | None) -> Path | None:
    """Refuses a folder with no template in it, and warns of each file that no longer replaces one."""
    if folder is None:
        return None
    stock = [name for name in _STOCK.list_templates() if name.endswith(_SUFFIXES)]
    successors = _successors(stock)
    own = [name for name in (*stock, *successors) if os.path.isfile(Path(folder, name))]  # noqa: PTH113
    if not own:
        raise InputError(
            f"En --plantillas, {quoted(folder)} no es una carpeta con alguna plantilla. Cada una debe "
            "llamarse como aquella a la que sustituye: «style.css» o «sections/summary.html», por ejemplo."
        )
    for name in own:
        if name in successors:
            warn(
                f"Aviso: en --plantillas, {quoted(name)} ya no sustituye a ninguna plantilla. Su sucesora es "
                f"{quoted(successors[name])}: parta de ella para rehacer sus cambios."
            )
    return Path(folder).absolute()


def _successors(stock: list[str]) -> dict[str, str]:
    """By the name that each template had in version 0.1."""
    # In this order, a section wins over the macros of the same name.
    moved = {Path(name).name: name for name in sorted(stock) if Path(name).name not in stock}
    merged = {f"{old}.html": new for new, olds in _MERGED.items() for old in olds.split()}
    return moved | merged


@contextmanager
def blaming(folder: Path | None) -> Iterator[None]:
    """A fault in an organisation's own templates is bad input, with its file and line."""
    try:
        yield
    except Exception as error:
        if folder is None or isinstance(error, InputError):
            raise
        place = "una plantilla"
        for frame in traceback.extract_tb(error.__traceback__):
            if (path := Path(frame.filename)).is_relative_to(folder):
                place = f"{quoted(path.relative_to(folder).as_posix())}, línea {frame.lineno},"
        raise InputError(f"En --plantillas, {place} da un error: {quoted(error)}. Corríjalo.") from error


# MERGED: The stock templates, kept compiled between runs as Python keeps its modules.
# MERGED:
# MERGED: Compiling them takes a third of a short run. A cache that cannot be used only costs that time.


class CompiledTemplates(FileSystemBytecodeCache):
    """Jinja checks each entry against its template's source."""

    def __init__(self, html: bool) -> None:
        kind = "html" if html else "text"
        self._folder = user_cache_path("informe", False) / f"{version('informe')}-{version('jinja2')}-{kind}"
        super().__init__(str(self._folder))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


_BOUNDS = {name: value for name, value in vars(bounds).items() if name.isupper()}
_FILTERS: tuple[Callable[..., Any], ...] = (
    term_key,
    grammar.each,
    grammar.in_a_sentence,
    grammar.level_of,
    grammar.lines,
    grammar.model,
    grammar.model_name,
    grammar.models,
    grammar.named,
    grammar.paragraphs,
    grammar.plural,
    grammar.sentence,
    grammar.short,
    joined,
    typesetting.css_width,
    typesetting.fitting,
    typesetting.legible,
    typesetting.shade,
)


class Audience(Protocol):
    """The settings that say how a text is worded."""

    @property
    def locale(self) -> str: ...
    @property
    def currency(self) -> str | None: ...
    @property
    def context(self) -> Vocabulary | None: ...
    @property
    def templates(self) -> str | None: ...


def formatter_for(settings: Audience) -> Formatter:
    return Formatter(settings.locale, settings.currency)


def words_for(settings: Audience) -> Vocabulary:
    return settings.context or general()


def environment(settings: Audience, html: bool, folder: Path | None = None) -> Environment:
    """The folder is an argument of its own, so that no stored setting can name one."""
    build = _environment if folder else _cached_environment
    return build(formatter_for(settings), words_for(settings), html, folder)


def _environment(formatter: Formatter, words: Vocabulary, html: bool, folder: Path | None) -> Environment:
    engine = Environment(
        loader=loader(folder),
        autoescape=html,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=None if folder else CompiledTemplates(html),
        # Nothing is worked out while compiling, or one region's 0,5 would stay in the cache for the next.
        optimized=False,
        finalize=pass_context(lambda _, value: value),
    )
    engine.filters |= {function.__name__: function for function in _FILTERS} | _number_filters(formatter)
    engine.filters |= {"shell": command_line}
    engine.tests |= {
        "one": grammar.is_one,
        "long_table": typesetting.is_long_table,
        "long_headline": typesetting.is_long_headline,
        "long_title": typesetting.is_long_title,
    }
    engine.globals |= {"terms": terms(), "term": term, "w": words, "bounds": _BOUNDS}
    engine.globals |= {"option": option, "options": options, "on_terminal": on_terminal}
    return engine


_cached_environment = lru_cache(maxsize=8)(_environment)


def _number_filters(formatter: Formatter) -> dict[str, Any]:
    """Each way of writing a number. Jinja's own `count`, which one replaces, is only an alias of `length`."""

    def counted(n: float, noun: Noun | str) -> str:
        word = noun.of(n) if isinstance(noun, Noun) else grammar.plural(n, noun, f"{noun}s")
        return f"{formatter.count(n)} {word}"

    def written(value: float | None, style: str) -> str:
        return str(getattr(formatter, style)(value))

    def quoting_bounds(text: str) -> str:
        """`{NAME}` stands for a bound, and `{NAME%}` for the same as a percentage."""
        return re.sub(
            r"\{(\w+)(%?)\}",
            lambda bound: written(_BOUNDS[bound[1]], "share" if bound[2] else "significant"),
            text,
        )

    styles = [name for name, member in vars(Formatter).items() if callable(member) and name[0] != "_"]
    found = {name: getattr(formatter, name) for name in styles}
    return found | {"counted": counted, "written": written, "quoting_bounds": quoting_bounds}


def plain_macro(
    settings: Audience, template: str, macro: str, *arguments: Any, names: Names | None = None
) -> str:
    """One macro's output as plain text, in which only a ¶ ends a line. `settings` are the caller's own."""
    folder = Path(settings.templates).absolute() if settings.templates else None
    with blaming(folder):
        module = environment(settings, False, folder).get_template(template).make_module({"names": names})
        text = getattr(module, macro)(*arguments)
    return "\n".join(grammar.lines(text)).strip()
