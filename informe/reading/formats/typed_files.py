"""Formats that name and type their own columns: Parquet, JSON, SPSS, SAS and Stata."""

import io
import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from informe.errors import InputError
from informe.files.text import decoded
from informe.messages import Message
from informe.reading.formats.content import Content, refuse_too_many
from informe.reading.formats.frames import read_frame
from informe.reading.table import Table

Columns = dict[str, list[Any]]


def read_typed(content: Content, name: str) -> Table | None:
    """Read the content as a table if it starts as one of these formats does, or else return None."""
    for kind, (start, read) in _FORMATS.items():
        if re.match(start, content.start(64), re.DOTALL):
            try:
                return read(content)
            except ModuleNotFoundError:
                raise InputError("pyreadstat_missing", name=name, format=kind) from None
            except (InputError, MemoryError):
                raise
            except Exception as error:  # each library has its own kinds, with no common base
                raise InputError(
                    "unreadable_typed_file", name=name, format=kind, detail=str(error)
                ) from error
    return None


def _read_parquet(content: Content) -> Table:
    import pyarrow.parquet

    with content.opened() as source:
        file = pyarrow.parquet.ParquetFile(source)
        refuse_too_many(file.metadata.num_rows, file.metadata.num_columns, Message("this_data_file"))
        return read_frame(file.read())


def _read_statistical(reader: str, content: Content) -> Table:
    """Read an SPSS, SAS or Stata file. Value labels are kept apart, since a labelled grade is a score."""
    import pyreadstat

    read = partial(getattr(pyreadstat, reader), output_format="dict")
    try:
        columns, metadata = read(io.BytesIO(content.whole()))
    except UnicodeDecodeError:  # SAS transport files, and Stata's older ones, do not record their encoding
        columns, metadata = read(io.BytesIO(content.whole()), encoding="WINDOWS-1252")
    for name, kind in metadata.readstat_variable_types.items():
        columns[name] = cells = pa.array(columns[name], from_pandas=True)
        # The library widens Stata's `float`, and a 32-bit 0.7 would then fall under the threshold 0.7.
        if kind == "float" and pa.types.is_floating(cells.type):  # a date may be stored as one too
            columns[name] = cells.cast(pa.float32())
    return replace(read_frame(pa.table(columns)), value_labels=metadata.variable_value_labels)


def _json_columns(content: Content) -> Columns:
    """Parse JSON Lines, or a table in any of the forms in which pandas writes one with its names."""
    text = decoded(content.whole()).strip()
    document, end = json.JSONDecoder().raw_decode(text)
    if end < len(text):
        return _from_records([json.loads(line) for line in text.split("\n") if line.strip()])
    if isinstance(document, list):
        return _from_records(document)
    if document.keys() == {"schema", "data"}:
        return _from_records(document["data"])
    if document.keys() - {"index"} == {"columns", "data"}:
        return {name: [row[k] for row in document["data"]] for k, name in enumerate(document["columns"])}
    if all(isinstance(value, list) for value in document.values()):
        return dict(document)
    if all(isinstance(value, dict) for value in document.values()):
        return _from_nested(document)
    return _from_records([document])


def _from_records(rows: Sequence[Mapping[str, Any]]) -> Columns:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _from_nested(document: Mapping[str, Mapping[str, Any]]) -> Columns:
    """Turn an object of objects into columns. The rows' keys become a first column with no name."""
    inner = dict.fromkeys(key for values in document.values() for key in values)
    if _are_rows(document.keys(), inner.keys()):
        return {"": list(document)} | _from_records(list(document.values()))
    return {"": list(inner)} | {name: [cells.get(key) for key in inner] for name, cells in document.items()}


def _are_rows(keys: Collection[str], others: Collection[str]) -> bool:
    """Tell whether `keys` name the rows: they do if only they are numbers or, failing that, if more."""
    are_digits, others_are_digits = (all(map(str.isdigit, side)) for side in (keys, others))
    return are_digits if are_digits != others_are_digits else len(keys) > len(others)


_FORMATS: dict[str, tuple[bytes, Callable[[Content], Table]]] = {
    "Parquet": (rb"PAR1[\x00-\x1f]", _read_parquet),
    "JSON": (
        rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"|\xff\xfe\{\x00',
        lambda content: read_frame(_json_columns(content)),
    ),
    "SPSS": (rb"\$FL[23]", partial(_read_statistical, "read_sav")),
    "SAS": (rb"\x00{12}\xc2\xea\x81\x60", partial(_read_statistical, "read_sas7bdat")),
    "XPORT": (rb"HEADER RECORD\*{7}LIB", partial(_read_statistical, "read_xport")),
    "Stata": (rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00", partial(_read_statistical, "read_dta")),
}
