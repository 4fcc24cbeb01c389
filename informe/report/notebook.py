"""The workbook's tables for a program: as data frames, and as one flat list of figures."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import get_args

import pandas

from informe.metrics.intervals import Estimate
from informe.report.sheets import COLUMNS, MARKS, TEXTS, TRUTHS, Row, Worded, sheets
from informe.results import Results
from informe.results.audit import State
from informe.settings.notation import folded

# MLflow takes keys of up to 250 letters, and may use them as file names, of up to 255 bytes.
_LONGEST_NAME = 64  # bytes
_DIGEST = 16  # hexadecimal digits
_OF_A_MODEL = ("models", "calibration", "drift", "at_prevalence", "classes")


def tables(results: Results) -> dict[str, pandas.DataFrame]:
    found = {}
    for table, rows in _plain_tables(results).items():
        columns = {key: pandas.Series([row[key] for row in rows], dtype=_dtype(key)) for key in rows[0]}
        found[table] = pandas.DataFrame(columns)
    return found


def metrics(results: Results) -> dict[str, float]:
    """What is undefined, or does not apply, has no key."""
    found: Row = {"data.n": results.data.n, "data.positives": results.data.positives}
    if results.data.lacks_outcomes:
        del found["data.positives"]
    for prefix, row in _measured(results):
        found |= {f"{prefix}.{key}": value for key, value in row.items() if key not in TEXTS | MARKS}
    if results.criteria:
        states = Counter(each.state for each in results.criteria)
        found |= {f"criteria.{state}": states[state] for state in get_args(State)}
    return {key: float(value) for key, value in found.items() if value is not None}


def _plain_tables(results: Results) -> dict[str, list[Row]]:
    return {table: [_plain(row, COLUMNS[table]) for row in rows] for table, rows in sheets(results).items()}


def _plain(row: Row, is_estimate: dict[str, bool]) -> Row:
    """With codes in place of words, and each estimate in three cells."""
    cells: Row = {}
    for key, value in row.items():
        if is_estimate[key]:
            found = value or Estimate()
            cells |= {key: found.value, f"{key}_low": found.low, f"{key}_high": found.high}
        else:
            cells[key] = value.code if isinstance(value, Worded) else value
    return cells | {key: bool(row[key]) for key in MARKS if key in row}


def _dtype(key: str) -> str:
    """Counts are floats too, since with weights they are sums."""
    if key in TEXTS:
        return "string"
    if key in TRUTHS:
        return "boolean"
    return "bool" if key in MARKS else "float64"


def _measured(results: Results) -> Iterator[tuple[str, Row]]:
    """The rows that become metrics, each with the start of its keys."""
    found = _plain_tables(results)
    models, classes = _key_parts(model.name for model in results.models), _key_parts(results.data.classes)
    yield from (("recommendation", row) for row in found.get("recommendation", ()))
    for table in _OF_A_MODEL:
        for row in found.get(table, ()):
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
    """Each name in the letters that MLflow accepts on every system.

    Names left alike, even but for case or accents, which disks and databases may ignore, end in a digest.
    Only that puts two underscores together, so no name can pass for another's part.
    """
    parts = {name: _letters(name) for name in names}
    uses = Counter(map(folded, parts.values()))
    return {
        name: part if part and uses[folded(part)] == 1 else f"{part}__{_digest(name)}"
        for name, part in parts.items()
    }


def _letters(name: str) -> str:
    words = re.findall(r"(?:[^\W_]|-)+", name)
    return "_".join(words).encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip("_")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:_DIGEST]
