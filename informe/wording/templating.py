"""The template engine, set up for HTML or for plain text, and its cache of compiled templates.

An organisation's own templates replace the stock ones of the same name, which stay available under `stock/`.
"""

import os
import re
import traceback
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from jinja2 import (
    BytecodeCache,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    Template,
    pass_context,
)
from jinja2.bccache import Bucket

from informe.errors import InputError
from informe.files.cache import keep, recall
from informe.files.disk import read_bytes
from informe.messages import Message, joined, on_terminal, option, options
from informe.metrics import bounds
from informe.progress import warn
from informe.shell import command_line
from informe.wording import grammar, typesetting
from informe.wording.formatting import Formatter
from informe.wording.grammar import Noun, Vocabulary, general
from informe.wording.names import Names
from informe.wording.terms import term, term_key, terms

_STYLES = "styles"  # a style sheet is known by its bare name, in this folder or not
_STOCK = ChoiceLoader([PackageLoader("informe.templates", folder) for folder in (".", _STYLES)])
_SUFFIXES = (".html", ".css", ".j2", ".js", ".xml")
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
    grammar.worded,
    joined,
    typesetting.css_width,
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
    """Return the formatter of numbers for the settings' region and currency."""
    return Formatter(settings.locale, settings.currency)


def vocabulary_for(settings: Audience) -> Vocabulary:
    """Return the vocabulary of the settings' context, or the general one."""
    return settings.context or general()


def environment(settings: Audience, html: bool, folder: Path | None = None) -> Environment:
    """Return the engine for this audience, with an organisation's own templates if `folder` is given.

    The folder is an argument of its own, so that no stored setting can name one.
    """
    build = _environment if folder else _cached_environment
    return build(formatter_for(settings), vocabulary_for(settings), html, folder)


def _environment(formatter: Formatter, words: Vocabulary, html: bool, folder: Path | None) -> Environment:
    """Build a Jinja engine with our filters and terms, in which the templates of `folder` come first."""
    own = [_OwnTemplates([folder, folder / _STYLES], encoding="utf-8-sig")] if folder else []
    engine = Environment(
        loader=ChoiceLoader([*own, _STOCK, PrefixLoader({"stock": _STOCK})]),
        autoescape=html,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(html),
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
    """Return a filter for each way of writing a number. `count` replaces Jinja's alias of `length`."""

    def counted(n: float, noun: Noun | str) -> str:
        """Write a count and its noun, in the singular or the plural."""
        word = noun.of(n) if isinstance(noun, Noun) else grammar.plural(n, noun, f"{noun}s")
        return f"{formatter.count(n)} {word}"

    def written(value: float | None, style: str) -> str:
        """Write a number with the formatter's method of that name."""
        return str(getattr(formatter, style)(value))

    def quoting_bounds(text: str) -> str:
        """Replace `{NAME}` with that bound of `metrics.bounds`, and `{NAME%}` with it as a percentage."""
        return re.sub(
            r"\{(\w+)(%?)\}",
            lambda bound: written(_BOUNDS[bound[1]], "share" if bound[2] else "significant"),
            text,
        )

    styles = [name for name, member in vars(Formatter).items() if callable(member) and name[0] != "_"]
    filters = {name: getattr(formatter, name) for name in styles}
    return filters | {"counted": counted, "written": written, "quoting_bounds": quoting_bounds}


def plain_macro(
    settings: Audience, template: str, macro: str, *arguments: Any, names: Names | None = None
) -> str:
    """Render one macro as plain text, in which only a ¶ ends a line.

    The settings must be the caller's own, not stored ones, because their folder of templates is used.
    """
    folder = Path(settings.templates).absolute() if settings.templates else None
    with blaming_own_templates(folder):
        module = environment(settings, False, folder).get_template(template).make_module({"names": names})
        text = getattr(module, macro)(*arguments)
    return "\n".join(grammar.lines(text)).strip()


def checked_templates_folder(folder: str | os.PathLike[str] | None) -> Path | None:
    """Return the absolute path of an organisation's templates, refusing a folder that replaces none."""
    if folder is None:
        return None
    stock = [name for name in _STOCK.list_templates() if name.endswith(_SUFFIXES)]
    if not any(os.path.isfile(Path(folder, name)) for name in stock):  # noqa: PTH113  (a bad name is no file)
        raise InputError("no_templates_in_folder", folder=str(folder))
    _warn_of_unused(Path(folder), stock)
    return Path(folder).absolute()


def _warn_of_unused(folder: Path, stock: list[str]) -> None:
    """Warn of each template in the folder that replaces no stock one, and that no other names."""
    paths = (path for name in {Path(name).parent for name in stock} for path in (folder / name).glob("*"))
    own = sorted(path for path in paths if path.suffix in _SUFFIXES and path.is_file())
    sources = b"".join(map(read_bytes, own))
    for path in own:
        name = path.relative_to(folder).as_posix()
        is_included = re.search(rb"[\"']" + re.escape(os.fsencode(name.removeprefix(f"{_STYLES}/"))), sources)
        if name not in stock and not is_included:
            namesakes = [each for each in stock if Path(each).name == path.name]
            warn(Message("template_replaces_nothing", name=name, known=namesakes or stock))


@contextmanager
def blaming_own_templates(folder: Path | None) -> Iterator[None]:
    """Turn an error in an organisation's own templates into a refusal that gives the file and the line."""
    try:
        yield
    except Exception as error:
        if folder is None or isinstance(error, InputError):
            raise
        name = line = None
        for frame in traceback.extract_tb(error.__traceback__):
            if (path := Path(frame.filename)).is_relative_to(folder):
                name, line = path.relative_to(folder).as_posix(), frame.lineno
        raise InputError("own_template_fails", name=name, line=line, error=str(error)) from error


class _OwnTemplates(FileSystemLoader):
    """An organisation's templates, compiled on each run so that the cache holds nothing of theirs."""

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        """Compile the template without looking in the cache or adding to it."""
        source, filename, is_current = self.get_source(environment, name)
        code = environment.compile(source, name, filename)
        return environment.template_class.from_code(environment, code, globals or {}, is_current)


class CompiledTemplates(BytecodeCache):
    """The stock templates, kept compiled between runs, since compiling takes a third of a short run.

    Jinja checks each against its template's source.
    """

    def __init__(self, html: bool) -> None:
        kind = "html" if html else "text"
        self._folder = f"{version('informe')}-{version('jinja2')}-{kind}"

    def load_bytecode(self, bucket: Bucket) -> None:
        """Fill the bucket from the cache, if its code is there."""
        if code := recall(f"{self._folder}/{bucket.key}"):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Keep the bucket's code in the cache."""
        keep(f"{self._folder}/{bucket.key}", bucket.bytecode_to_string())
