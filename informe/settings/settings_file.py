"""The settings file, informe.toml: the options of `generar`, under the names of their flags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.text import read_toml
from informe.options import OPTIONS
from informe.settings.notation import as_list, key_as_typed
from informe.urls import is_url

_OPTION_OF = {option.key: option for option in OPTIONS.values()}
_KEYS = (*_OPTION_OF, "datos", "salida", "figuras")


@dataclass(frozen=True)
class Config:
    """What a settings file holds: keywords for `evaluate`, the data to read and the files to write."""

    keywords: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    figures: str | None = None

    def overridden_by(self, flags: Mapping[str, Any]) -> dict[str, Any]:
        """Lay the flags over the file's keywords. A model named by a flag goes before those of the file."""
        options = {**self.keywords, **flags}
        if "probabilities" in flags and "models" not in flags and "models" in self.keywords:
            options["models"] = [*flags["probabilities"], *as_list(self.keywords["models"])]
        return options


def read_config(path: Path) -> Config:
    """Read a settings file. The paths in it are relative to its own folder."""

    def beside(name: object) -> str:
        if re.search(r"[\x00-\x1f]", str(name)):  # "datos\nuevos.csv" is valid TOML
            raise InputError("config_path_invalid", file=path.name, value=name)
        return "-" if name == "-" else str(path.parent / str(name))

    values = _values(path)
    data = [name if is_url(name) else beside(name) for name in as_list(values.pop("datos", []))]
    outputs = [beside(name) for name in as_list(values.pop("salida", []))]
    figures = values.pop("figuras", None)
    if figures is not None and not (isinstance(figures, str) and figures):
        raise InputError("config_figures_not_a_folder", file=path.name)
    keywords = {}
    for key, value in values.items():
        option = _OPTION_OF[key]
        keywords[option.keyword] = beside(value) if option.names_a_path(value) else value
    return Config(keywords, data, outputs, figures and beside(figures))


def _values(path: Path) -> dict[str, Any]:
    """Read the file's values by normalised key, refusing an unknown or repeated one."""
    values: dict[str, Any] = {}
    for typed, value in read_toml(path).items():
        key = key_as_typed(typed)
        if key not in _KEYS:
            raise InputError("config_key_unknown", file=path.name, typed=typed, key=key, known=_KEYS)
        if key in values:
            raise InputError("config_key_repeated", file=path.name, key=key)
        values[key] = value
    return values
