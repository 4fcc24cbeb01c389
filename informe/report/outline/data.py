"""Outline how the data were understood, and the notices about them."""

from collections.abc import Collection

from informe.messages import Message
from informe.questions import confirmable_codes, plain_reading
from informe.records import Record
from informe.report.outline.flow import Flow, flow
from informe.report.outline.matrices import MOST_CLASSES_LISTED
from informe.results import Notice, Results
from informe.results.data import DataFile

MOST_FILES = 12  # the annex lists them all
MOST_CLASSES_IN_FULL = 5
# These notices say what the finding of the same code does, and also name the columns or the option at fault.
_FULLER_THAN_FINDING = (
    "below_chance",
    "looks_like_confidence",
    "duplicate_ids",
    "looks_repeated",
    "rows_dropped",
)


class DataSection(Record):
    """The files, classes and notices that describe the data."""

    files: tuple[DataFile, ...]
    has_more_files: bool
    every_file: tuple[DataFile, ...]  # with that of the outcomes
    flow: Flow
    flow_has_unmatched: bool  # so the prose need not count the ids that the truth lacks
    only_zero_counts_left_out: bool  # such rows hold no case, so nothing is lost
    rest: tuple[str, ...]  # the classes that count as negative, if they are several
    missing: tuple[tuple[str | None, str], ...]  # each value read as an empty cell, after its column if any
    confirmed: dict[str, Message | None]  # the plain reading of each code, if this release knows it
    class_letters: int  # the longest that a class name is printed
    lists_classes: bool  # or else it only counts them
    has_thresholds: bool
    is_measurement: bool  # which nobody trains
    notices: tuple[Notice, ...]
    warnings: tuple[Notice, ...]  # the terminal's notices
    unused_columns: tuple[str, ...]  # those that no notice names, and that were not left out of the inputs

    def fuller_notices(self, finding: str) -> list[Notice]:
        """List the notices that the terminal prints in place of the finding with this code."""
        return [each for each in self.warnings if each.code == finding and finding in _FULLER_THAN_FINDING]

    def warnings_besides(self, findings: Collection[str]) -> list[Notice]:
        """List the terminal's notices, but for those that repeat the findings with these codes."""
        told = {"few_cases" if code == "too_few_cases" else code for code in findings}
        return [each for each in self.warnings if each.code not in told]


def data_section(results: Results) -> DataSection:
    """Choose the files, classes and notices that the pages and the terminal list."""
    data = results.data
    is_against_the_rest = data.is_binary and not data.is_of_two_classes
    columns = (data.truth_column, *(model.name for model in results.models))
    return DataSection(
        files=data.files[:MOST_FILES],
        has_more_files=len(data.files) > MOST_FILES,
        every_file=(*data.files, data.join.file) if data.join else data.files,
        flow=flow(data),
        flow_has_unmatched=any(each.cause == "unmatched" for each in data.exclusions),
        only_zero_counts_left_out={each.cause for each in data.exclusions} == {"zero_count"},
        rest=tuple(name for name in data.classes if name != data.positive) if is_against_the_rest else (),
        missing=tuple(column_and_value(typed, columns) for typed in results.settings.missing),
        confirmed={
            code: plain_reading(code) if code in confirmable_codes() else None
            for code in results.settings.confirmed
        },
        class_letters=200 if len(data.classes) <= MOST_CLASSES_IN_FULL else 40,
        lists_classes=len(data.classes) <= MOST_CLASSES_LISTED,
        has_thresholds=any(model.threshold_source for model in results.models),
        is_measurement=all(model.unit for model in results.models),
        # The accuracy trap is explained beside the indicators.
        notices=tuple(notice for notice in results.notices if notice.code != "accuracy_trap"),
        warnings=tuple(notice for notice in results.notices if not _is_harmless(notice, results)),
        unused_columns=()
        if data.left_out or results.notices_with_code("columns_ignored")
        else data.unused_columns,
    )


def column_and_value(typed: str, known: Collection[str]) -> tuple[str | None, str]:
    """Split a missing value from the truth or the model that it names. Leave any other as it was typed."""
    column, sign, value = typed.partition("=")
    return (column, value) if sign and column in known else (None, typed)


def _is_harmless(notice: Notice, results: Results) -> bool:
    """Tell whether a notice is an accuracy trap on a model that beats chance, as it is or inverted.

    A useful model of a rare class is often less accurate than the commonest answer.
    """
    return notice.code == "accuracy_trap" and results.model(notice.model or "").is_informative
