"""Opening the data in DuckDB or Spark, whose optional libraries are imported only then."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from informe.errors import Choice, InputError
from informe.messages import Message
from informe.options import Trait
from informe.reading.roles.models import SLOT
from informe.reading.table import blank_table
from informe.settings.validation import Settings

if TYPE_CHECKING:
    from informe.reading.engines.source import EngineTable


def is_for_an_engine(data: Any, settings: Settings) -> bool:
    """Tell whether an engine must count the data: one was asked for, or they are a Spark frame."""
    return settings.engine is not None or _is_spark(data)


@contextmanager
def opened_source(data: Any, settings: Settings) -> Iterator["EngineTable"]:
    """Open the data in their engine for the length of the block. Refuse the options that it cannot serve."""
    engine = "spark" if _is_spark(data) else "duckdb"
    if settings.engine not in (None, engine):
        choice = Choice({"engine": engine}, Message("data_suit_engine", engine=engine))
        raise InputError("wrong_engine", [choice], engine=settings.engine)
    if need_rows := settings.keywords(Trait.DESIGN | Trait.BY_ROW):
        keyword = need_rows[0]
        if keyword in settings.inherited:
            choice = Choice({keyword: ""}, Message("data_go_without", keyword=keyword))
            raise InputError("inherited_option_needs_rows", [choice], keyword=keyword, engine=engine)
        raise InputError("option_needs_rows", keyword=keyword, engine=engine)
    if refused := _option_needing_memory(settings):
        raise InputError("option_needs_memory", refused=refused, engine=engine)
    try:
        import narwhals

        from informe.reading.engines.source import EngineTable, alias

        if engine == "duckdb":
            from informe.reading.engines.duckdb_files import opened_files
    except ModuleNotFoundError:
        packages = ["narwhals", "duckdb"] if engine == "duckdb" else ["narwhals"]
        raise InputError("engine_not_installed", engine=engine, packages=packages) from None
    if engine == "spark":
        renamed = data.toDF(*map(alias, range(len(data.columns))))
        yield EngineTable(narwhals.from_native(_in_local_time(renamed)), blank_table(data.columns))
    else:
        with opened_files(data, settings) as source:
            yield source


def _in_local_time(frame: Any) -> Any:
    """Turn a Spark frame's timestamps into the times that it shows, since it would hand them over in UTC."""
    zoned = [name for name, kind in frame.dtypes if kind == "timestamp"]
    return frame.withColumns({name: frame[name].cast("timestamp_ntz") for name in zoned}) if zoned else frame


def _option_needing_memory(settings: Settings) -> Message | None:
    """Name an option that only the in-memory reader supports, if one was given."""
    if SLOT in (settings.truth or ""):
        return Message("engine_refused_pattern")
    if "logit" in settings.kinds.values():
        return Message("engine_refused_logits")
    keywords = settings.keywords(Trait.NO_ENGINE)
    return Message("engine_refused_option", keyword=keywords[-1]) if keywords else None


def _is_spark(data: Any) -> bool:
    return any(kind.__module__.startswith("pyspark.sql") for kind in type(data).__mro__)
