"""Stored reports joined into chains by their histories, and what the portfolio says of each chain.

The page, the workbook and the terminal all read one `Overview`, so they cannot disagree.
"""

import calendar
import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.messages import Message
from informe.progress import announce
from informe.report.outline.audit import audit
from informe.report.outline.criteria import warnings
from informe.report.outline.lineup import printable_names
from informe.results import Results
from informe.results.audit import Milestone, State
from informe.results.data import Period, months_in
from informe.results.storage import StoredSummary, read_report, read_stored
from informe.wording.templating import plain_macro

WORDING = "text/portfolio.j2"
# A report without criteria has passed nothing, so it goes before those that have.
WORST_FIRST: tuple[State | None, ...] = ("not_met", "inconclusive", None, "met")
_LONGEST_NAME = 60

_ID_IN_THE_HEADER = re.compile(rb"informe ([0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4})</span>")


@dataclass(frozen=True)
class Chain:
    """A series of audits, known by the report that no other continues. Each branch of a fork is one."""

    latest: Results
    file: Path  # the most readable one that holds that report
    is_forked: bool


@dataclass(frozen=True)
class Rejected:
    """A file that does not open or was edited. Its history is ignored, or it could hide a sound report."""

    file: Path
    error: Message | None  # why it does not open; None if it does, and was edited


def read_chains(paths: Sequence[Path]) -> tuple[list[Chain], list[Rejected]]:
    """Group the files into chains, in whatever order they come, and set apart those that are rejected.

    Only the results of each chain's latest report stay in memory.
    """
    latest: dict[str, Results] = {}
    copies: dict[str, list[Path]] = defaultdict(list)
    continued: set[str] = set()
    rejected = []
    for number, path in enumerate(sorted(set(paths)), 1):
        announce(Message("step_reading_report", number=number, total=len(paths)))
        report = _opened(path)
        if isinstance(report, Rejected):
            rejected.append(report)
            continue
        copies[report.report_id].append(path)
        for earlier in report.history:
            continued.add(earlier.report_id)
            latest.pop(earlier.report_id, None)
        if report.report_id not in continued:
            # The id leaves out the date, and running a report again makes it no younger.
            twin = latest.get(report.report_id, report)
            latest[report.report_id] = min(twin, report, key=lambda each: each.provenance.date)
    branches = Counter(earlier.report_id for results in latest.values() for earlier in results.history)
    chains = [
        Chain(
            latest=results,
            file=_most_readable(copies[report_id], report_id),
            is_forked=any(branches[earlier.report_id] > 1 for earlier in results.history),
        )
        for report_id, results in latest.items()
    ]
    known = continued | set(latest)
    return chains, [each for each in rejected if _summarised_in(each.file) not in known]


def _opened(path: Path) -> Results | Rejected:
    """Load a report's results, or reject the file if it does not open or was edited."""
    try:
        stored = read_stored(path)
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


@dataclass(frozen=True)
class Trend:
    """How a chain's verdict and AUC have gone over its reports."""

    reports: int  # those that were not given too
    streak: int  # how many in a row, up to the latest, have its verdict
    aucs: tuple[float, ...]  # of the model now under validation, in the reports that measured it

    @classmethod
    def of(cls, history: Sequence[Milestone]) -> "Trend":
        """Summarise a history, which runs from the oldest report to the latest."""
        latest = history[-1]
        alike = takewhile(lambda each: each.verdict == latest.verdict, reversed(history))
        aucs = (each.auc.value for each in history if each.model == latest.model)
        return cls(len(history), len(list(alike)), tuple(auc for auc in aucs if auc is not None))


@dataclass(frozen=True)
class ChainRow:
    """The portfolio's row for a chain, taken from its latest report."""

    file: Path
    report_id: str
    title: str | None
    model: str
    verdict: State | None
    warnings_raised: int | None  # the warning criteria that are not met; None if it has none
    warnings_unsettled: int
    change: str  # in the report's own words
    is_bad_news: bool
    trend: Trend
    is_forked: bool
    date: datetime.date  # of the run
    period: Period | None
    age: int  # in days, of the data if they have dates, or else of the run


@dataclass(frozen=True)
class Overview:
    """Everything that the portfolio says on one date."""

    date: datetime.date
    entries: tuple[ChainRow, ...]  # the worst first
    rejected: tuple[Rejected, ...]

    @property
    def counts(self) -> dict[State | None, int]:
        """How many rows have each verdict, the worst first. A rejected file counts as inconclusive."""
        counts = Counter(entry.verdict for entry in self.entries)
        counts["inconclusive"] += len(self.rejected)
        return {verdict: counts[verdict] for verdict in WORST_FIRST if counts[verdict]}

    @property
    def verdict(self) -> State | None:
        """The worst verdict of any row."""
        return next(iter(self.counts))

    @property
    def rows(self) -> list[ChainRow | Rejected]:
        """All the rows in order, with the rejected files after the chains that fail."""
        failed = self.counts.get("not_met", 0)
        return [*self.entries[:failed], *self.rejected, *self.entries[failed:]]


def overview(chains: Sequence[Chain], rejected: Sequence[Rejected], date: datetime.date) -> Overview:
    """Build the portfolio's rows, and sort them from the worst to the best."""
    entries = [_row(chain, date) for chain in sorted(chains, key=_audience)]
    return Overview(date, tuple(sorted(entries, key=_urgency)), tuple(rejected))


def _audience(chain: Chain) -> str:
    """Return a key that groups chains worded alike, since only a few template engines stay cached."""
    settings = chain.latest.settings
    return repr((settings.locale, settings.currency, settings.context))


def _urgency(entry: ChainRow) -> tuple[int, bool, int, Path]:
    """Return the key that sorts rows by verdict, then bad news or warnings first, then the oldest first."""
    is_quiet = not (entry.is_bad_news or entry.warnings_raised)
    return WORST_FIRST.index(entry.verdict), is_quiet, -entry.age, entry.file


def _row(chain: Chain, today: datetime.date) -> ChainRow:
    results = chain.latest
    changes, names = audit(results), printable_names(results)
    milestone, amber = results.milestone(), warnings(results)
    return ChainRow(
        file=chain.file,
        report_id=results.report_id,
        title=results.settings.title,
        model=names.model(results.models[0].name, _LONGEST_NAME),
        verdict=results.verdict,
        warnings_raised=len(amber.raised) if amber else None,
        warnings_unsettled=len(amber.unsettled) if amber else 0,
        change=plain_macro(results.settings, WORDING, "main_change", results, changes, names=names),
        is_bad_news=changes is not None and changes.is_alarm,
        trend=Trend.of((*results.history, milestone)),
        is_forked=chain.is_forked,
        date=results.provenance.date,
        period=milestone.period,
        age=max(0, (today - _data_date(milestone)).days),
    )


def _data_date(report: Milestone) -> datetime.date:
    """Return the last day of a report's period, or the date of its run if that is earlier or it has none."""
    if report.period is None:
        return report.date
    year, month = divmod(months_in(report.period)[-1], 12)
    year = max(year, datetime.MINYEAR)
    _, last_day = calendar.monthrange(year, month + 1)
    return min(report.date, datetime.date(year, month + 1, last_day))
