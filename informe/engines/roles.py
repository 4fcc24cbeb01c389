"""Which columns an engine must count by, and the little that is done to their cells first."""

from collections.abc import Sequence
from dataclasses import replace

import narwhals as nw
import pyarrow as pa

from informe.engines.rounding import Scores
from informe.engines.source import Frame, Source, alias
from informe.errors import InputError
from informe.reading.choosing import chosen_models
from informe.reading.dataset import Dataset
from informe.reading.dates import TIME
from informe.reading.families import SLOT, columns_like
from informe.reading.frames import read_frame
from informe.reading.labels import EMPTY, MAYBE_EMPTY, key_of
from informe.reading.numbers import decimal_mark_of
from informe.reading.table import Table
from informe.reading.truth import read_truth
from informe.results.audit import Earlier
from informe.setting_types import EVERY_MODEL
from informe.settings import Settings
from informe.typed import readings

GLANCE = 10_000  # rows that show what a column holds, if the settings and its type do not


def glance_at(source: Source, rows: int = GLANCE) -> Table:
    found = read_frame(source.first_rows(rows))
    if not len(found.rows):
        raise source.blank.no_cases()
    return replace(source.blank, columns=found.columns, rows=found.rows)


def model_columns(source: Source, settings: Settings, truth_name: str) -> list[str]:
    """Those that the settings name or, if they name none, that the first rows suggest."""
    if named := (*settings.models, *settings.probabilities):
        header = source.blank.header
        return [c for name in named for c in (columns_like(header, name) if SLOT in name else [name])]
    sample = Dataset([glance_at(source)], settings.decimal)
    truth = read_truth(sample, truth_name, settings)
    positive = key_of(settings.positive) if settings.positive else "" if len(truth.keys) <= 2 else None
    taken = {truth_name, *map(sample.name, settings.columns())}
    models = chosen_models(sample, settings.model_copy(update={"confidence": None}), truth, positive, taken)
    return [column for model in models for column in model.columns]


def with_dates_cut(source: Source, settings: Settings) -> Frame:
    """Without the time of day, or every row would be a combination of its own."""
    if settings.date is None:
        return source.frame
    column = source.column(settings.date)
    day = nw.col(column).cast(nw.String).str.replace_all(TIME, "")
    is_temporal = source.frame.collect_schema()[column].is_temporal()
    return source.frame.with_columns(day.str.head(7) if is_temporal else day)


def as_numbers(source: Source, columns: Sequence[str], settings: Settings) -> dict[str, nw.Expr]:
    """Those that hold numbers, each as a float that is null where it is missing."""
    schema, found = source.frame.collect_schema(), {}
    sample = glance_at(source) if any(schema[column] == nw.String for column in columns) else source.blank
    for k, name in enumerate(sample.header):
        if (column := alias(k)) not in columns:
            continue
        cells, kind = nw.col(column), schema[column]
        if kind == nw.String:
            if not any(map(readings, sample.columns[k].cast(pa.string()).unique().drop_null().to_pylist())):
                continue
            cells = nw.when(
                ~cells.str.strip_chars().str.to_lowercase().is_in(sorted(EMPTY | MAYBE_EMPTY))
            ).then(cells)
            if (settings.decimal or decimal_mark_of(sample, name)) == ",":  # then a point must fail
                cells = cells.str.replace_all(".", "·", literal=True).str.replace_all(",", ".", literal=True)
        elif not kind.is_numeric():
            continue
        elif kind in (nw.Float32, nw.Decimal):  # by way of their digits, as in memory
            cells = cells.cast(nw.String)
        found[column] = cells.cast(nw.Float64).fill_nan(None)
    return found


def scores_in(source: Source, column: str, settings: Settings, earlier: Earlier | None) -> Scores:
    def is_named(name: str) -> bool:
        return column in map(alias, source.blank.matches(name))

    given = [t for name, t in settings.threshold.items() if is_named(name)]
    given += [t for name, t in settings.threshold.items() if name == EVERY_MODEL]
    inherited = [model.threshold for model in (earlier.models if earlier else ()) if is_named(model.name)]
    sign = -1 if any(map(is_named, settings.lower_is_positive)) else 1
    return Scores(column, sign, next(iter([*given, *inherited]), None))


def too_many_combinations(settings: Settings) -> InputError:
    flags = [
        f"--coste-{cell.replace('t', 'v')}" for cell, c in settings.cell_costs().items() if isinstance(c, str)
    ]
    given = {
        "--columna-confianza": settings.confidence,
        "--recuento": settings.count,
        "--grupo": settings.groups,
        "--fecha": settings.date,
        "--filtro": settings.where,
    }
    flags += [flag for flag, value in given.items() if value]
    remedy = f"Quite {', '.join(flags)}, o redondee antes sus columnas" if flags else "Use menos modelos"
    return InputError(
        f"Hay demasiadas combinaciones distintas de valores para contarlas fuera de memoria. {remedy}."
    )
