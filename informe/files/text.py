"""Bytes to text."""

import logging
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.messages import quoted

# It would print a complaint in English, about an empty file too.
logging.getLogger("bs4").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Decoding:
    text: str
    encoding: str | None  # as Python names it


def decoding_of(raw: bytes) -> Decoding:
    """UTF-8, UTF-16 or UTF-32 with a byte-order mark, or else Windows-1252."""
    found = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
    return Decoding(found.unicode_markup or "", found.original_encoding)


def decoded(raw: bytes) -> str:
    return decoding_of(raw).text


# MERGED: TOML files that people write by hand.

BACKSLASHES = (
    "Entre comillas dobles, la barra invertida (\\) tiene otro significado. Escriba las rutas con barras "
    "normales, \"C:/datos/enero.csv\", o entre comillas simples: 'C:\\datos\\enero.csv'."
)
_SYNTAX = 'Cada clave va una sola vez; los textos y los números con coma, entre comillas rectas: "0,5".'


def read_toml(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", decoded(read_bytes(path))).replace("\u00a0", " ")
    try:
        # Decimals stay as typed, so that 1.200 is refused here as it is in a flag.
        return tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except tomllib.TOMLDecodeError as error:
        number = _faulty_line(error, text)
        line = text.split("\n")[number - 1].strip()
        advice = BACKSLASHES if "\\" in line else _SYNTAX
        raise InputError(
            f"En {quoted(path.name)}, no se entiende la línea {number}: {quoted(line)}. {advice}"
        ) from None


def _faulty_line(error: tomllib.TOMLDecodeError, text: str) -> int:
    """Before Python 3.14 only the message has the number. It has none if the text ends too soon."""
    if named := re.search(r"line (\d+)", str(error)):
        return int(named[1])
    return text.rstrip().count("\n") + 1
