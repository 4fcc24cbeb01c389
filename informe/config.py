"""The settings file, informe.toml: the options of `generar`, under the names of their flags."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from informe.decoding import decoded
from informe.errors import InputError, quoted, suggestion
from informe.files import read_bytes
from informe.options import OPTIONS
from informe.typed import folded, several

_OPTION_OF = {option.key: option for option in OPTIONS.values()}
_KEYS = (*_OPTION_OF, "datos", "salida")


@dataclass(frozen=True)
class Config:
    keywords: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


def read_config(path: Path) -> Config:
    """Paths in the file are relative to it."""

    def beside(name: object) -> str:
        return "-" if name == "-" else str(path.parent / str(name))

    values = _values(path)
    data, outputs = ([beside(name) for name in several(values.pop(key, []))] for key in ("datos", "salida"))
    keywords = {
        _OPTION_OF[key].keyword: beside(value) if _OPTION_OF[key].names_a_path(value) else value
        for key, value in values.items()
    }
    return Config(keywords, data, outputs)


def _values(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", decoded(read_bytes(path))).replace("\u00a0", " ")
    try:
        # Decimals stay as typed, so that 1.200 is refused here as it is in a flag.
        written = tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        number = int(line[1]) if line else text.rstrip().count("\n") + 1
        raise InputError(
            f"En {quoted(path.name)}, no se entiende la línea {number}: "
            f"{quoted(text.split(chr(10))[number - 1].strip())}. "
            'Cada clave va una sola vez; los textos y los números con coma, entre comillas rectas: "0,5".'
        ) from None
    values: dict[str, Any] = {}
    for typed, value in written.items():
        key = re.sub(r"[- ]", "_", folded(typed).lstrip("-"))
        if key not in _KEYS:
            raise InputError(
                f"En {quoted(path.name)}, no existe la clave {quoted(typed)}.{suggestion(key, _KEYS)}"
            )
        if key in values:
            raise InputError(f"En {quoted(path.name)}, la clave {quoted(key)} está repetida. Deje solo una.")
        values[key] = value
    return values
