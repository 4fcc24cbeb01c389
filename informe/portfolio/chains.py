"""Stored reports, found in files and folders, and joined into chains by their histories."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from informe.errors import InputError
from informe.files.disk import files_in, read_bytes
from informe.maxima import MOST_REPORTS
from informe.messages import Message
from informe.progress import announce
from informe.records import Record
from informe.results import Results
from informe.results.storage import StoredSummary, read_report, read_stored

FORMAT = "informe-cartera"  # the first value of a portfolio's own JSON
_OWN_JSON = re.compile(rb'\{\s*"format":\s*"%b"' % FORMAT.encode())
_ID_IN_THE_NAME = re.compile(r"[0-9]+-([0-9a-f-]{14})\.json")  # as a folder of history names its reports
_ID_IN_THE_HEADER = re.compile(rb"informe ([0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4})</span>")


class Chain(Record):
    """A series of audits, known by the report that no other continues. Each branch of a fork is one."""

    latest: Results
    file: Path  # the most readable one that holds that report
    is_forked: bool


class Rejected(Record):
    """A file that does not open or was edited. Its history is ignored, or it could hide a sound report."""

    file: Path
    error: Message | None  # why it does not open; None if it does, and was edited
    is_folder: bool = False  # in which no report was found


def report_files(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder with the reports in it, and leave out the JSON of an earlier portfolio."""
    found = (file for path in paths for file in (_reports_in(path) if os.path.isdir(path) else [path]))  # noqa: PTH112
    return [file for file in found if not _is_a_portfolio(file)]


def _reports_in(folder: Path, *, is_nested: bool = False) -> list[Path]:
    """List the JSON files in a folder and in the folders that it holds.

    A folder with none stands for itself and will be rejected, since it may be of a model whose audit has
    never run. Beside reports, it is taken for something else, such as their figures.
    """
    try:
        visible = [each for each in files_in(folder) if not each.name.startswith(".")]
    except InputError:
        return [folder]
    own = [each for each in visible if each.suffix.lower() == ".json" and not _is_a_portfolio(each)]
    inner = [] if is_nested else [each for each in visible if each.is_dir()]
    nested = [file for each in inner for file in _reports_in(each, is_nested=True)]
    return [*own, *(file for file in nested if not (own and file in inner))] or [folder]


def _is_a_portfolio(path: Path) -> bool:
    """Tell whether a file starts as a portfolio's JSON does."""
    if not os.path.isfile(path):  # noqa: PTH113  (a pipe can be read only once)
        return False
    try:
        with path.open("rb") as file:
            return _OWN_JSON.match(file.read(64)) is not None
    except OSError:
        return False


def read_chains(paths: Sequence[Path]) -> tuple[list[Chain], list[Rejected]]:
    """Group the files into chains, in whatever order they come, and set apart those that are rejected.

    Only the results of each chain's latest report stay in memory.
    """
    latest: dict[str, Results] = {}
    copies: dict[str, list[Path]] = defaultdict(list)
    continued: set[str] = set()
    rejected = []
    # Names tend to sort by date, and a report that is known to be continued need not be loaded.
    for number, path in enumerate(sorted(set(paths), reverse=True), 1):
        announce(Message("step_reading_report", number=number, total=len(paths)))
        report = _opened(path, continued)
        if isinstance(report, Rejected):
            rejected.append(report)
        elif report:
            copies[report.report_id].append(path)
            for earlier in report.history:
                continued.add(earlier.report_id)
                latest.pop(earlier.report_id, None)
            # The id leaves out the date, and running a report again makes it no younger.
            twin = latest.get(report.report_id, report)
            latest[report.report_id] = min(twin, report, key=lambda each: each.provenance.date)
        if len(latest) > MOST_REPORTS:
            raise InputError("too_many_chains", most=MOST_REPORTS)
    branches = Counter(earlier.report_id for results in latest.values() for earlier in results.history)
    chains = [
        Chain(
            latest=results,
            file=_most_readable(sorted(copies[report_id]), report_id),
            is_forked=any(branches[earlier.report_id] > 1 for earlier in results.history),
        )
        for report_id, results in latest.items()
    ]
    known = continued | set(latest)
    return chains, [each for each in reversed(rejected) if _summarised_in(each.file) not in known]


def _opened(path: Path, continued: set[str]) -> Results | Rejected | None:
    """Load a report's results, or reject the file. Return None for one that another continues."""
    if (name := _ID_IN_THE_NAME.fullmatch(path.name)) and name[1] in continued:
        return None
    if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on some bad names)
        return Rejected(path, None, is_folder=True)
    try:
        stored = read_stored(path)
        if stored.is_intact and stored.actual_id in continued:
            return None
        results = stored.results()
    except InputError as error:
        return Rejected(path, error.cause)
    return results if stored.is_intact else Rejected(path, None)


def _most_readable(copies: Sequence[Path], report_id: str) -> Path:
    """Choose the file to link to: the HTML beside a copy, or else the PDF, or else the first copy.

    A file of the same name may be left from another month, so it must show the same id.
    """
    for page in (copy.with_suffix(".html") for copy in copies):
        if _id_of_page(page) == report_id:
            return page
    for pdf in (copy.with_suffix(".pdf") for copy in copies):
        if pdf in copies or _id_of_pdf(pdf) == report_id:
            return pdf
    return copies[0]


def _summarised_in(path: Path) -> str | None:
    """Return the id of the report that an HTML page or a summary shows, or None for any other file."""
    if path.suffix.lower() == ".html":
        return _id_of_page(path)
    try:
        stored = read_report(path)
    except InputError:
        return None
    return stored.mark.report_id if isinstance(stored, StoredSummary) else None


def _id_of_page(path: Path) -> str | None:
    """Return the report's id in the header of an HTML page, if it can be read."""
    try:
        match = _ID_IN_THE_HEADER.search(read_bytes(path))
    except InputError:
        return None
    return match[1].decode() if match else None


def _id_of_pdf(path: Path) -> str | None:
    """Return the id of the summary or the unedited report in a PDF, if it can be read."""
    try:
        stored = read_report(path)
    except InputError:
        return None
    if isinstance(stored, StoredSummary):
        return stored.mark.report_id
    return stored.document["report_id"] if stored.is_intact else None
