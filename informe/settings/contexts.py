"""Contexts: small files with the words of a field. A user's own takes what it lacks from a stock one."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from informe.errors import InputError
from informe.files.text import read_toml
from informe.settings.criteria import figure_named
from informe.settings.notation import as_list, key_as_typed, sections_headed
from informe.settings.values import blaming_option
from informe.wording.grammar import RANKING_MEASURES, Noun, Vocabulary
from informe.wording.terms import term, terms

STOCK = ("fraude", "salud", "pronostico", "credito", "justicia", "reincidencia", "personal", "campaña")
_KEYS = [str(field.alias) for model in (Vocabulary, Noun) for field in model.model_fields.values()]
_SENTENCES = ("explica_falso_negativo", "explica_falso_positivo", "indicadores")
_LONGEST_WORDS = 60
_LONGEST_SENTENCE = 400
_CODE_OF_FAULT = {  # by pydantic's type of error
    "extra_forbidden": "context_key_unknown",
    "missing": "context_key_missing",
    "literal_error": "context_gender_invalid",
    "model_type": "context_noun_malformed",
}


class Context(Vocabulary):
    """A vocabulary that knows which of its words are the user's, since only those go into the report's id."""

    base: str  # the stock context that gave the rest
    own: tuple[str, ...]  # the fields that the user wrote

    def with_current_stock(self) -> "Context":
        """Return the user's words laid over those that the stock context has in this release."""
        own = {name: value for name, value in self if name in self.own}
        return read_context({"base": self.base}).model_copy(update=own | {"own": self.own})


def read_context(given: Any) -> Context:
    """Read a context from a stock one's name, the path of a TOML file, or a table with the same keys."""
    if isinstance(given, Mapping):
        return _context(given)
    if isinstance(given, os.PathLike) or str(given).lower().endswith(".toml"):
        return _context(read_toml(Path(given)))
    return _context({"base": given})


def _stock(name: object) -> dict[str, Any]:
    """Load the table of a context that comes with the package."""
    stem = key_as_typed(str(name))
    if stem not in ("general", *map(key_as_typed, STOCK)):
        raise InputError("unknown_context", name=str(name), known=STOCK)
    return tomllib.loads((files("informe.templates.contexts") / f"{stem}.toml").read_text(encoding="utf-8"))


def _context(written: Mapping[str, Any]) -> Context:
    """Lay a user's table over its stock context, and that over the general one."""
    own = _with_plain_keys(written)
    base = own.pop("base", "general")
    table = _stock("general") | _stock(base) | own
    with blaming_option("context"):
        words = _vocabulary(table)
    own_fields = [name for name, field in Vocabulary.model_fields.items() if field.alias in own]
    return Context.model_validate(dict(words) | {"base": key_as_typed(str(base)), "own": own_fields})


def _vocabulary(written: Mapping[str, Any]) -> Vocabulary:
    """Validate a table with Spanish keys, and turn its names of figures and sections into their keys."""
    entries = dict(written)
    for key, entry in written.items():
        _check_length(key, entry, _LONGEST_SENTENCE if key in _SENTENCES else _LONGEST_WORDS)
        if key == "indicadores":
            entries[key] = _indicators(entry)
        elif key == "destaca":
            entries[key] = [each for name in as_list(entry) for each in _highlighted(str(name))]
        elif isinstance(entry, Mapping):
            entries[key] = _with_plain_keys(entry)
    try:
        return Vocabulary.model_validate(entries, by_name=False)
    except ValidationError as invalid:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        fault = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
        code = _CODE_OF_FAULT.get(fault["type"], "context_value_invalid")
        raise InputError(code, path=list(map(str, fault["loc"])), value=fault["input"], known=_KEYS) from None


def _check_length(key: str, entry: object, most: int) -> None:
    if isinstance(entry, Mapping):
        for name, part in entry.items():
            _check_length(f"{key}.{name}", part, most)
    elif isinstance(entry, str) and len(entry) > most:
        raise InputError("context_text_too_long", key=key)


def _with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key_as_typed(str(key)): value for key, value in table.items()}


def _indicators(reasons: Any) -> list[tuple[str, Any]]:
    """Read the indicators that matter in a field, as pairs of a JSON key and the reason."""
    if not isinstance(reasons, Mapping):
        raise InputError("context_indicators_malformed")
    pairs = [(figure_named(str(name)), reason) for name, reason in reasons.items()]
    for key, _ in pairs:
        if key not in terms()["indicators"]:
            raise InputError("context_not_an_indicator", name=term(key)["name"])
    return pairs


def _highlighted(name: str) -> tuple[str, ...]:
    """Return the keys of the section with this heading, or of the figure with this name."""
    if sections := tuple(key for key in sections_headed(name) if key not in ("annex", "explorer")):
        return sections
    with suppress(InputError):
        if (key := figure_named(name)) in (*terms()["indicators"], *RANKING_MEASURES):
            return (key,)
    raise InputError("context_cannot_highlight", name=name)
