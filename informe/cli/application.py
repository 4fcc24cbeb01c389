"""`informe aplicar`: the rows with their decisions, in Spanish, and a summary of what was done."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from informe.application.decisions import (
    REVIEW,
    DecisionOutcomes,
    Decisions,
    apply_rule,
    follows_own_labels,
    lacking_cost_columns,
    outcomes_of,
    rule_to_apply,
)
from informe.application.export import SUFFIXES, Export
from informe.arrays import Ints
from informe.errors import InputError
from informe.files.disk import write_all
from informe.messages import Message
from informe.progress import announce
from informe.reading.formats.databases.query import with_query
from informe.reading.new_rows import NewRows, reading_as
from informe.reading.table import Cells
from informe.records import Record
from informe.report.outline.lineup import printable_names
from informe.report.outputs import check_outputs
from informe.results.data import DataFile
from informe.results.recommendation import RuleResult
from informe.results.storage import read_stored
from informe.settings.validation import Settings
from informe.wording.templating import plain_macro
from informe.wording.terms import terms


class ApplicationSummary(Record):
    """The facts that the terminal tells after a rule has been applied."""

    rule: RuleResult
    follows_own_labels: bool
    files: tuple[DataFile, ...]
    rows: int
    answers: Mapping[str, int]  # how many rows got each decision
    undecided: int  # cases that lack a score or an amount
    beyond_limits: int
    added: tuple[str, ...]  # the new columns
    without_truth: int
    lacking_costs: Sequence[str]  # the cost columns that the rows do not have
    renamed: Mapping[str, str]
    formulas: int  # cells of a CSV that were escaped, so as not to pass for formulas
    written: Sequence[str]


def write_decisions(report: Path, data: Sequence[str], targets: Sequence[Path], given: Settings) -> str:
    """Apply a report's rule to the data, write the decided rows, and return the terminal's summary.

    `given` says how the data were saved: their query or sheet, and their decimal mark.
    """
    check_outputs(targets, [report, *map(Path, data)], SUFFIXES)
    stored = read_stored(report)
    results = stored.results()
    if not stored.is_intact:
        raise InputError("edited_report_not_applied", name=report.name)
    rule = rule_to_apply(results)
    announce(Message("step_reading_new_rows"))
    with reading_as(results):
        rows = NewRows.read(with_query(data, given.query), results, given.sheet, given.decimal)
        decisions = apply_rule(rule, rows)
        outcomes = outcomes_of(rule, decisions, rows)
    answers = _answers_in_spanish(decisions, results.data.is_binary)
    export = Export.of(
        rows.tables,
        {"decision": _text_column(answers, decisions.codes)} | _columns_of(outcomes),
        rows.decimal_mark,
    )
    counts = np.bincount(decisions.codes + 1, minlength=len(answers) + 1).tolist()
    other_rows = int(rows.summaries.sum())
    summary = ApplicationSummary(
        rule=rule,
        follows_own_labels=follows_own_labels(rule, results),
        files=rows.dataset.files,
        rows=rows.dataset.size,
        answers={answer: n for answer, n in zip(answers, counts[1:], strict=True) if n},
        undecided=counts[0] - decisions.beyond_limits - other_rows,
        beyond_limits=decisions.beyond_limits,
        added=export.added,
        without_truth=int(outcomes.lacks_truth.sum()) - other_rows if outcomes else 0,
        lacking_costs=lacking_cost_columns(rows) if outcomes else (),
        renamed=export.renamed,
        formulas=export.formulas if any(path.suffix.lower() == ".csv" for path in targets) else 0,
        written=list(map(str, targets)),
    )
    text = plain_macro(
        results.settings, "text/applied.j2", "summary", results, summary, names=printable_names(results)
    )
    announce(Message("step_writing"))
    write_all({path: export.content(path.suffix.lower()) for path in targets})
    return text


def _answers_in_spanish(decisions: Decisions, is_binary: bool) -> list[str]:
    """Return the word for each code of a decision. The last is the one for a review."""
    words = terms()["decisions"]
    return [*(words[label] if is_binary else label for label in decisions.labels), words[REVIEW]]


def _columns_of(outcomes: DecisionOutcomes | None) -> dict[str, Cells]:
    """Return the columns with each row's outcome and cost, if the rows have a truth."""
    if outcomes is None:
        return {}
    columns = {
        "resultado": _text_column([terms()["outcomes"][name] for name in outcomes.names], outcomes.codes)
    }
    if outcomes.costs is not None:
        columns["coste"] = pa.array(outcomes.costs, from_pandas=True)
    return columns


def _text_column(words: Sequence[str], codes: Ints) -> Cells:
    """Return a column with the word of each code, and a blank where the code is negative."""
    return pa.array(words).take(pa.array(codes, mask=codes < 0))
