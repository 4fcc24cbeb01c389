"""Contexts: small files with a field's words. Users' own may leave out what a stock one already says."""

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
from informe.messages import listed, quoted, suggestion
from informe.settings.criteria import figure_named
from informe.settings.notation import key_as_typed, sections_headed, several
from informe.wording.grammar import MEASURES_OF_ORDER, Noun, Vocabulary
from informe.wording.terms import term, terms

STOCK = ("fraude", "salud", "pronostico", "credito", "justicia", "reincidencia", "personal", "campaña")
_KEYS = [str(field.alias) for model in (Vocabulary, Noun) for field in model.model_fields.values()]
_SENTENCES = ("explica_falso_negativo", "explica_falso_positivo", "indicadores")
_LONGEST_WORDS = 60
_LONGEST_SENTENCE = 400


class Context(Vocabulary):
    """A vocabulary that knows which of its words are the user's, since only those go into the report's id."""

    base: str | None = None  # the stock context that gave the rest; schema 1 does not say
    own: tuple[str, ...] = ()  # the fields that the user wrote

    def with_todays_stock(self) -> "Context":
        """The user's words over those that its stock context now has."""
        if self.base is None:
            return self
        own = {name: value for name, value in self if name in self.own}
        return read_context({"base": self.base}).model_copy(update=own | {"own": self.own})


def read_context(given: Any) -> Context:
    """From a stock context's name, the path of a .toml, or a table with the same keys."""
    if isinstance(given, Mapping):
        return _context(given)
    if isinstance(given, os.PathLike) or str(given).lower().endswith(".toml"):
        return _context(read_toml(Path(given)))
    return _context({"base": given})


def _stock(name: object) -> dict[str, Any]:
    stem = key_as_typed(str(name))
    if stem not in ("general", *map(key_as_typed, STOCK)):
        raise InputError(
            f"No existe el contexto {quoted(name)}.{suggestion(str(name), STOCK)} En --contexto puede poner "
            f"{listed(STOCK, 'o')}, o un fichero .toml propio."
        )
    return tomllib.loads((files("informe.templates.contexts") / f"{stem}.toml").read_text(encoding="utf-8"))


def _context(written: Mapping[str, Any]) -> Context:
    own = _with_plain_keys(written)
    base = own.pop("base", "general")
    words = _vocabulary(_stock("general") | _stock(base) | own)
    own_fields = [name for name, field in Vocabulary.model_fields.items() if field.alias in own]
    return Context.model_validate(dict(words) | {"base": key_as_typed(str(base)), "own": own_fields})


def _vocabulary(written: Mapping[str, Any]) -> Vocabulary:
    entries = dict(written)
    for key, entry in written.items():
        _check_length(key, entry, _LONGEST_SENTENCE if key in _SENTENCES else _LONGEST_WORDS)
        if key == "indicadores":
            entries[key] = _indicators(entry)
        elif key == "destaca":
            entries[key] = [found for name in several(entry) for found in _leading(str(name))]
        elif isinstance(entry, Mapping):
            entries[key] = _with_plain_keys(entry)
    try:
        return Vocabulary.model_validate(entries, by_name=False)
    except ValidationError as invalid:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        fault = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = quoted(".".join(map(str, fault["loc"])))
        causes = {
            "extra_forbidden": f"no existe la clave {key}.{suggestion(str(fault['loc'][-1]), _KEYS)}",
            "missing": f"falta la clave {key}.",
            "literal_error": f'{key} debe ser "m" o "f".',
            "model_type": f'{key} debe tener la forma {{ singular = "…", plural = "…", genero = "f" }}.',
        }
        cause = causes.get(fault["type"], f"{quoted(fault['input'])} no vale en {key}.")
        raise InputError(f"En --contexto, {cause}") from None


def _check_length(key: str, entry: object, most: int) -> None:
    if isinstance(entry, Mapping):
        for name, part in entry.items():
            _check_length(f"{key}.{name}", part, most)
    elif isinstance(entry, str) and len(entry) > most:
        raise InputError(f"En --contexto, el texto de {quoted(key)} es demasiado largo. Acórtelo.")


def _with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key_as_typed(str(key)): value for key, value in table.items()}


def _indicators(reasons: Any) -> list[tuple[str, Any]]:
    if not isinstance(reasons, Mapping):
        raise InputError(
            'En --contexto, «indicadores» debe tener la forma { sensibilidad = "Por qué importa." }.'
        )
    try:
        found = [(figure_named(str(name)), reason) for name, reason in reasons.items()]
    except ValueError as error:
        raise InputError(f"En --contexto, {error}") from None
    for key, _ in found:
        if key not in terms()["indicators"]:
            raise InputError(
                f"En --contexto, {quoted(term(key)['name'])} no es un indicador de la matriz de confusión. "
                "Valen los del apartado «Indicadores», como sensibilidad o VPP."
            )
    return found


def _leading(name: str) -> tuple[str, ...]:
    """A section by its heading, or a figure by any of its names."""
    if sections := tuple(key for key in sections_headed(name) if key not in ("annex", "explorer")):
        return sections
    with suppress(ValueError):
        if (key := figure_named(name)) in (*terms()["indicators"], *MEASURES_OF_ORDER):
            return (key,)
    raise InputError(
        f"En --contexto, «destaca» no admite {quoted(name)}. Valen el título de un apartado, como «Curva de "
        "decisión», un indicador, como «F1», o una medida de orden, como «Gini»."
    )
