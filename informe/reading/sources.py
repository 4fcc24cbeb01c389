"""Tables from whatever the user passed: a path, a data frame or a dict of arrays."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files import read_bytes
from informe.reading.delimited import read_delimited
from informe.reading.frames import read_frame
from informe.reading.table import Table


def read_tables(data: Any) -> list[Table]:
    sources = _each(data)
    if not sources:
        raise InputError("Falta el fichero de datos.")
    tables = [_from_file(Path(s)) if isinstance(s, str | os.PathLike) else read_frame(s) for s in sources]
    for table in tables:
        if not len(table.rows):
            raise InputError(f"En {table.title} no hay ningún caso, solo los nombres de las columnas.")
    return tables


def paths_in(data: Any) -> list[Path]:
    return [Path(source) for source in _each(data) if isinstance(source, str | os.PathLike)]


def _each(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [data]


def _from_file(path: Path) -> Table:
    raw = read_bytes(path)
    return replace(read_delimited(raw, path.name), sha256=hashlib.sha256(raw).hexdigest())
