"""A Spark frame, or files through DuckDB, as a source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from informe.errors import InputError
from informe.options import Trait
from informe.reading.roles.models import SLOT
from informe.reading.table import blank_table
from informe.settings.validation import Settings

if TYPE_CHECKING:
    from informe.reading.engines.source import Source


def is_for_an_engine(data: Any, settings: Settings) -> bool:
    return settings.engine is not None or _is_spark(data)


@contextmanager
def opened_source(data: Any, settings: Settings) -> Iterator["Source"]:
    engine = "spark" if _is_spark(data) else "duckdb"
    if settings.engine not in (None, engine):
        raise InputError(
            f"--motor {settings.engine} no sirve para estos datos. Spark se usa desde Python, pasando su "
            "data frame a informe.evaluate; para ficheros, use --motor duckdb."
        )
    if need_rows := settings.flags(Trait.DESIGN | Trait.BY_ROW):
        raise InputError(
            f"{need_rows[0]} no se puede usar con el motor {engine}, que solo devuelve recuentos. "
            "Lea los datos sin motor; si no caben en memoria, tome antes una muestra."
        )
    if refused := _flags_for_memory(settings):
        raise InputError(
            f"{refused[-1]} no se puede usar con el motor {engine}, que solo devuelve "
            "recuentos. Prepare antes una sola tabla, con un caso por fila, y quite esa opción; "
            "o lea los datos sin motor."
        )
    try:
        import narwhals

        from informe.reading.engines.source import Source, alias

        if engine == "duckdb":
            from informe.reading.engines.duckdb_files import opened_files
    except ModuleNotFoundError:
        needed = "narwhals duckdb" if engine == "duckdb" else "narwhals"
        raise InputError(f"Falta instalar el motor {engine}: «pip install {needed}».") from None
    if engine == "spark":
        renamed = data.toDF(*map(alias, range(len(data.columns))))
        yield Source(narwhals.from_native(renamed), blank_table(data.columns))
    else:
        with opened_files(data, settings) as source:
            yield source


def _flags_for_memory(settings: Settings) -> list[str]:
    flags = settings.flags(Trait.NO_ENGINE)
    if "logit" in settings.kinds.values():
        flags.append("--tipo COL=logit")
    if SLOT in (settings.truth or ""):
        flags.append("--real con un patrón")
    return flags


def _is_spark(data: Any) -> bool:
    return any(kind.__module__.startswith("pyspark.sql") for kind in type(data).__mro__)
