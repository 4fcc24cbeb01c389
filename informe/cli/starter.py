"""The informe.toml that `informe iniciar` writes: what was given, what the data show, and suggestions."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.disk import check_writable, write_all
from informe.options import OPTIONS
from informe.reading.assembly import Reading, likeliest_reading
from informe.reading.engines.connection import opened_source
from informe.reading.formats.databases.query import with_query
from informe.reading.roles.guesses import is_named_as_a_model
from informe.reading.rows import read_data
from informe.reading.table import Table
from informe.reading.values.labels import comparing_labels
from informe.settings.settings_file import config_text
from informe.settings.validation import Settings, validated
from informe.urls import is_url, without_password

_FIRST_ROWS = 500_000  # of data that only an engine can read whole


def write_starter(data: Sequence[str], given: Mapping[str, Any], target: Path) -> list[str]:
    """Write a settings file for the data, and return the keys whose values had to be guessed."""
    check_writable(target)
    if os.path.lexists(target):
        raise InputError("starter_exists", path=str(target))
    settings = validated(given)
    with comparing_labels(settings.exact_labels):
        reading, guesses = likeliest_reading(_tables(with_query(data, settings.query), settings), given)
    detected: dict[str, Any] = {"truth": reading.data.truth_column, "positive": reading.data.positive}
    if not {*given, *guesses} & {"models", "probabilities"}:
        guesses["models"] = _guessed_models(reading)
    keywords: dict[str, Any] = {key: value for key, value in detected.items() if value}
    keywords |= {**guesses, **given}
    for keyword in keywords:
        if OPTIONS[keyword].names_a_path(keywords[keyword]):
            keywords[keyword] = _relative_to(target, keywords[keyword])
    paths = [_relative_to(target, name) for name in data]
    text = config_text(paths, keywords, guesses, reading.data.classes, _suggestions(keywords))
    write_all({target: text.encode()})
    return [OPTIONS[keyword].key for keyword in guesses]


def _suggestions(chosen: Mapping[str, Any]) -> list[str]:
    """List a few options that are worth adding. Costs are among them only if errors have no price yet."""
    costs = ["cost_fp", "cost_fn"] if "positive" in chosen else ["cost_error"]
    if chosen.keys() & {"cost_fp", "cost_fn", "cost_error", "cost_matrix"}:
        costs = []
    return [keyword for keyword in (*costs, "currency", "groups", "criteria") if keyword not in chosen]


def _guessed_models(reading: Reading) -> list[str]:
    """List the models' columns, those named as predictions first, since the criteria judge the first."""
    sources = reading.data.shape.model_sources
    names = dict.fromkeys(sources.get(model.name, model.name) for model in reading.cases.models)
    return sorted(names, key=lambda name: not is_named_as_a_model(name))


def _tables(data: Any, settings: Settings) -> Sequence[Table]:
    """Read the data, or only their first rows if they need an engine."""
    if settings.engine is None:
        return read_data(data, settings)
    with opened_source(data, settings) as source:
        from informe.reading.engines.roles import read_first_rows

        return [read_first_rows(source, _FIRST_ROWS)]


def _relative_to(target: Path, name: str) -> str:
    """Return a path relative to the folder of the settings file, or a URL with no password."""
    if name == "-" or is_url(name):
        return without_password(name)
    path = Path(name).resolve()
    with suppress(ValueError):  # no relative path leads to another drive
        path = Path(os.path.relpath(path, target.resolve().parent))
    return path.as_posix()
