"""How a large file is laid out, from its two ends."""

import gzip
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

from informe.decoding import decoded
from informe.errors import InputError, quoted
from informe.files import opened_file
from informe.reading.delimited import read_delimited
from informe.reading.dialect import Dialect, dialect_of
from informe.reading.wanted import wanted_by
from informe.settings import Settings

_END = 2**16  # bytes


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    encoding: str
    is_zipped: bool


def layout_of(path: Path, settings: Settings) -> Layout | None:
    """None for Parquet."""
    start, end, is_zipped = _ends(path)
    if start.startswith(b"PAR1"):
        return None
    if b"\0" in start or start.lstrip().startswith((b"{", b"[")):
        raise InputError(
            f"--motor duckdb solo lee Parquet y CSV en UTF-8 o Latin-1, y {quoted(path.name)} no lo es. "
            "Conviértalo, o quite esa opción."
        )
    text, wanted = decoded(start + end), wanted_by(settings)
    dialect = dialect_of(text, path.name, wanted.names)
    # A quoted cell may span the lines that were cut, so rows are only judged where none is quoted.
    if (not end or dialect.quote.encode() not in end) and read_delimited(
        start + end, path.name, wanted
    ).other_rows:
        raise InputError(
            f"{quoted(path.name)} tiene filas de totales, notas o rótulos, y --motor duckdb las contaría "
            "como casos. Bórrelas, o quite esa opción."
        )
    return Layout(dialect, "utf-8" if (start + end).endswith(text.encode()) else "latin-1", is_zipped)


def _ends(path: Path) -> tuple[bytes, bytes, bool]:
    """Whole lines from the start and from the end, and whether the file is gzipped."""
    with opened_file(path) as file:
        is_zipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        try:
            content = gzip.GzipFile(fileobj=file) if is_zipped else file
            start = content.read(_END) + content.readline(_END)
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{quoted(path.name)} está comprimido, pero dañado. Cópielo de nuevo.") from None
        if is_zipped or os.fstat(file.fileno()).st_size < len(start) + _END:
            return start + (b"" if is_zipped else file.read()), b"", is_zipped
        file.seek(-_END, os.SEEK_END)
        return start, file.read().partition(b"\n")[2], False
