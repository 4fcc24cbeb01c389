"""Text files that people write by hand: their encoding, and TOML."""

import codecs
import logging
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.records import Record

# Without a handler, bs4 prints a complaint in English when it cannot decode, even for an empty file.
logging.getLogger("bs4").addHandler(logging.NullHandler())


class Decoding(Record):
    """A text, and the encoding that it was read with."""

    text: str
    encoding: str | None  # as Python names it


def decoding_of(raw: bytes) -> Decoding:
    """Decode bytes as UTF-8, as UTF-16 or UTF-32 if they have a byte-order mark, or else as Windows-1252."""
    # Plain UTF-8 is the usual case, and importing the detector takes longer than reading a small file.
    with suppress(UnicodeDecodeError):
        if raw and not raw.startswith(codecs.BOM_UTF8):
            return Decoding(raw.decode(), "utf-8")
    from bs4 import UnicodeDammit

    detected = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
    return Decoding(detected.unicode_markup or "", detected.original_encoding)


def decoded(raw: bytes) -> str:
    """Return the text of bytes in any encoding that `decoding_of` detects."""
    return decoding_of(raw).text


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file in any usual encoding, and refuse bad syntax with the line at fault."""
    text = re.sub(r"\r\n?", "\n", decoded(read_bytes(path))).replace("\u00a0", " ")
    try:
        # Decimals stay as typed, so that 1.200 is refused here as it is in a flag.
        return tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except tomllib.TOMLDecodeError as error:
        number = _faulty_line(error, text)
        line = text.split("\n")[number - 1].strip()
        raise InputError("toml_syntax", file=path.name, number=number, line=line) from None


def _faulty_line(error: tomllib.TOMLDecodeError, text: str) -> int:
    """Return the number of the line that a TOML error is on, or the last one if the text ends too soon."""
    # Before Python 3.14, only the message has the number.
    if named := re.search(r"line (\d+)", str(error)):
        return int(named[1])
    return text.rstrip().count("\n") + 1
