"""The workbook's tables for a program: as data frames, and as one flat list of figures."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import pandas

from informe.metrics.intervals import Estimate
from informe.report.sheet_columns import BOOLEANS, COLUMNS, MARKS, TEXTS
from informe.report.sheets import Row, Worded, sheets
from informe.results import Results
from informe.results.criteria import State
from informe.settings.notation import folded

# MLflow takes keys of up to 250 letters, and may use them as file names, of up to 255 bytes.
_LONGEST_NAME = 64  # bytes
_DIGEST = 16  # hexadecimal digits
_MODEL_TABLES = ("models", "calibration", "drift", "at_prevalence", "classes")


def tables(results: Results) -> dict[str, pandas.DataFrame]:
    """Return each table that has rows as a data frame, by its English name."""
    return {
        table: pandas.DataFrame({key: _column(rows, key) for key in rows[0]})
        for table, rows in _plain_tables(results).items()
    }


def metrics(results: Results) -> dict[str, float]:
    """Return the main figures under dotted keys. One that is undefined, or does not apply, has no key."""
    values: Row = {"data.n": results.data.n, "data.positives": results.data.positives}
    if results.data.lacks_outcomes:
        del values["data.positives"]
    for prefix, row in _metric_rows(results):
        values |= {f"{prefix}.{key}": value for key, value in row.items() if key not in TEXTS | MARKS}
    for name, judged in (("criteria", results.criteria), ("warning_criteria", results.warning_criteria)):
        if states := Counter(each.state for each in judged):
            values |= {f"{name}.{state}": states[state] for state in get_args(State)}
    return {key: float(value) for key, value in values.items() if value is not None}


def _plain_tables(results: Results) -> dict[str, list[Row]]:
    return {
        table: [_plain_row(row, COLUMNS[table]) for row in rows] for table, rows in sheets(results).items()
    }


def _plain_row(row: Row, is_estimate: dict[str, bool]) -> Row:
    """Put codes in place of Spanish words, and split each estimate into its value and two bounds."""
    cells: Row = {}
    for key, value in row.items():
        if is_estimate[key]:
            estimate = value or Estimate()
            cells |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
        else:
            cells[key] = value.code if isinstance(value, Worded) else value
    return cells | {key: bool(row[key]) for key in MARKS if key in row}


def _column(rows: list[Row], key: str) -> "pandas.Series[Any]":
    """Return one column with its declared type. Counts are floats too, since with weights they are sums."""
    dtype = (
        "string" if key in TEXTS else "boolean" if key in BOOLEANS else "bool" if key in MARKS else "float64"
    )
    return pandas.Series([row[key] for row in rows], dtype=dtype)


def _metric_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the rows that become metrics, each after the prefix of its keys."""
    by_name = _plain_tables(results)
    models, classes = _key_parts(model.name for model in results.models), _key_parts(results.data.classes)
    yield from (("recommendation", row) for row in by_name.get("recommendation", ()))
    for table in _MODEL_TABLES:
        for row in by_name.get(table, ()):
            owner = "trivial" if row.get("is_trivial") else f"models.{models[row['model']]}"
            if table == "models":
                yield owner, row
            elif table != "classes":
                yield f"{owner}.{table}", row
            elif row["average"]:
                yield f"{owner}.averages.{row['average']}", row
            else:
                yield f"{owner}.classes.{classes[row['real']]}", row


def _key_parts(names: Iterable[str]) -> dict[str, str]:
    """Map each name to a unique part of a key, in the letters that MLflow accepts on every system.

    Names that come out alike, even but for case or accents, which disks and databases may ignore, end in a
    digest. Only that puts two underscores together, so no name can pass for another's part.
    """
    parts = {name: _slug(name) for name in names}
    uses = Counter(map(folded, parts.values()))
    for name, part in parts.items():
        if not part or uses[folded(part)] > 1:
            parts[name] = f"{part}__{hashlib.sha256(name.encode()).hexdigest()[:_DIGEST]}"
    return parts


def _slug(name: str) -> str:
    words = re.findall(r"(?:[^\W_]|-)+", name)
    return "_".join(words).encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip("_")
