"""Tables from delimited text."""

import io

import pyarrow as pa
import pyarrow.csv

from informe.errors import InputError, quoted
from informe.reading.table import Table, numbered


def read_delimited(raw: bytes, name: str) -> Table:
    try:
        header = pyarrow.csv.open_csv(io.BytesIO(raw)).schema.names
        as_text = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(header, pa.string()), strings_can_be_null=True, null_values=[""]
        )
        body = pyarrow.csv.read_csv(io.BytesIO(raw), convert_options=as_text)
    except (pa.ArrowInvalid, UnicodeError):
        raise InputError(f"No se puede leer {quoted(name)}. Guárdelo como CSV en UTF-8.") from None
    return Table(tuple(header), tuple(body.columns), numbered(body.num_rows, 2), name, separator=",")
