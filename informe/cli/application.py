"""`informe aplicar`: the rows with their decisions, in Spanish, and an account of what was done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from informe.application.decisions import (
    REVIEW,
    Decisions,
    Outcomes,
    decided,
    follows_own_labels,
    lacking_cost_columns,
    outcomes_of,
    rule_to_apply,
)
from informe.application.export import SUFFIXES, Export
from informe.arrays import Ints
from informe.errors import InputError
from informe.files.disk import write_all
from informe.messages import quoted
from informe.progress import announce
from informe.reading.new_rows import NewRows
from informe.reading.table import Cells
from informe.report.outline.lineup import names_in
from informe.report.outputs import check_outputs
from informe.results.data import DataFile
from informe.results.recommendation import RuleResult
from informe.results.storage import read_stored
from informe.settings.validation import Settings
from informe.wording.templating import plain_macro
from informe.wording.terms import terms


@dataclass(frozen=True)
class Account:
    rule: RuleResult
    follows_own_labels: bool
    files: tuple[DataFile, ...]
    rows: int
    answers: Mapping[str, int]  # how many rows got each
    undecided: int
    added: tuple[str, ...]
    without_truth: int
    lacking_costs: Sequence[str]
    renamed: Mapping[str, str]
    formulas: int
    written: Sequence[str]


def write_decisions(report: Path, data: Sequence[str], targets: Sequence[Path], given: Settings) -> str:
    """Returns what to tell the user. `given` says how the data were saved."""
    check_outputs(targets, [report, *map(Path, data)], SUFFIXES)
    stored = read_stored(report)
    results = stored.results()
    if not stored.is_intact:
        raise InputError(
            f"Los resultados de {quoted(report.name)} se han modificado después de generarlo, y su regla no "
            "se aplica. Indique el informe original."
        )
    rule = rule_to_apply(results)
    announce("Leyendo los datos")
    rows = NewRows.read(data, results, given.sheet, given.decimal)
    decisions = decided(rule, rows)
    outcomes = outcomes_of(decisions, rows)
    answers = _answers_in_spanish(decisions, results.data.is_binary)
    export = Export.of(rows.tables, {"decision": _worded(answers, decisions.codes)} | _columns_of(outcomes))
    times = np.bincount(decisions.codes + 1, minlength=len(answers) + 1).tolist()
    account = Account(
        rule=rule,
        follows_own_labels=follows_own_labels(rule, results),
        files=rows.dataset.files,
        rows=rows.dataset.size,
        answers={answer: n for answer, n in zip(answers, times[1:], strict=True) if n},
        undecided=times[0],
        added=export.added,
        without_truth=int(outcomes.lacks_truth.sum()) if outcomes else 0,
        lacking_costs=lacking_cost_columns(rows) if outcomes else (),
        renamed=export.renamed,
        formulas=export.formulas if any(path.suffix.lower() == ".csv" for path in targets) else 0,
        written=list(map(str, targets)),
    )
    text = plain_macro(
        results.settings, "text/applied.j2", "account", results, account, names=names_in(results)
    )
    announce("Escribiendo")
    write_all({path: export.content(path.suffix.lower()) for path in targets})
    return text


def _answers_in_spanish(decisions: Decisions, is_binary: bool) -> list[str]:
    words = terms()["decisions"]
    return [*(words[label] if is_binary else label for label in decisions.labels), words[REVIEW]]


def _columns_of(outcomes: Outcomes | None) -> dict[str, Cells]:
    if outcomes is None:
        return {}
    columns = {"resultado": _worded([terms()["outcomes"][name] for name in outcomes.names], outcomes.codes)}
    if outcomes.costs is not None:
        columns["coste"] = pa.array(outcomes.costs, from_pandas=True)
    return columns


def _worded(words: Sequence[str], codes: Ints) -> Cells:
    return pa.array(words).take(pa.array(codes, mask=codes < 0))
