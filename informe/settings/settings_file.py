"""The settings file, informe.toml: the options of `generar`, under the names of their flags."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.text import read_toml
from informe.options import OPTIONS
from informe.records import Record
from informe.settings.notation import as_list, key_as_typed
from informe.settings.validation import Settings
from informe.urls import is_url
from informe.wording.templating import environment

OPTION_OF_KEY = {option.key: option for option in OPTIONS.values()}
_KEYS = (*OPTION_OF_KEY, "datos", "salida", "figuras")


class Config(Record):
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

    values = read_keys(path)
    data = [name if is_url(name) else beside(name) for name in as_list(values.pop("datos", []))]
    outputs = [beside(name) for name in as_list(values.pop("salida", []))]
    figures = values.pop("figuras", None)
    if figures is not None and not (isinstance(figures, str) and figures):
        raise InputError("config_figures_not_a_folder", file=path.name)
    keywords = {}
    for key, value in values.items():
        option = OPTION_OF_KEY[key]
        keywords[option.keyword] = beside(value) if option.names_a_path(value) else value
    return Config(keywords, data, outputs, figures and beside(figures))


def read_keys(path: Path) -> dict[str, Any]:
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


def config_text(
    data: Sequence[str],
    keywords: Mapping[str, Any],
    guessed: Collection[str] = (),
    classes: Sequence[str] = (),
    suggested: Sequence[str] = (),
) -> str:
    """Write a settings file with these values, and the `suggested` options as comments.

    The `guessed` keywords are marked for review, and the `classes` are listed beside the positive one.
    """
    template = environment(Settings(), html=False).get_template("text/settings.j2")
    return template.render(
        chosen=[option for keyword, option in OPTIONS.items() if keyword in keywords],
        suggested=[OPTIONS[keyword] for keyword in suggested],
        values={keyword: _as_toml(value) for keyword, value in keywords.items()},
        guessed=guessed,
        data=_as_toml(data),
        classes=classes,
    )


def _as_toml(value: Any) -> str:
    """Write a value on one line of TOML. A hard space is escaped, or it would be read back as a plain one."""
    if isinstance(value, Mapping):
        pairs = (
            f"{key if re.fullmatch('[A-Za-z0-9_-]+', str(key)) else _as_toml(str(key))} = {_as_toml(item)}"
            for key, item in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_toml, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\u00a0", r"\u00a0").replace("\x7f", r"\u007f")
    import tomlkit  # most runs write no settings

    return str(tomlkit.item(value).as_string())
