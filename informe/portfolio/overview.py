"""What the portfolio says. The page, the workbook and the terminal all read it, so they cannot disagree."""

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
from informe.progress import announce
from informe.report.outline.audit import audit
from informe.report.outline.lineup import names_in
from informe.results import Results
from informe.results.audit import Milestone, State
from informe.results.data import Period, months_in
from informe.results.storage import StoredSummary, read_report, read_stored
from informe.wording.templating import plain_macro

# MERGED: Stored reports, joined into chains by their histories.

_ID_IN_THE_HEADER = re.compile(rb"informe ([0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4})</span>")


@dataclass(frozen=True)
class Chain:
    """A report that no other continues. Each branch of a fork is a chain, so that none hides another."""

    latest: Results
    file: Path  # the most readable one that holds that report
    is_forked: bool


@dataclass(frozen=True)
class Rejected:
    """A file that is no evidence. Not even its history is believed, or it could hide a sound report."""

    file: Path
    error: str | None  # why it does not open; None if it does, and was edited


def read_chains(paths: Sequence[Path]) -> tuple[list[Chain], list[Rejected]]:
    """The order of the paths changes nothing. Only the results of each chain's latest stay in memory."""
    latest: dict[str, Results] = {}
    copies: dict[str, list[Path]] = defaultdict(list)
    continued: set[str] = set()
    rejected = []
    for k, path in enumerate(sorted(set(paths)), 1):
        announce(f"Leyendo el informe {k} de {len(paths)}")
        found = _opened(path)
        if isinstance(found, Rejected):
            rejected.append(found)
            continue
        copies[found.report_id].append(path)
        for earlier in found.history:
            continued.add(earlier.report_id)
            latest.pop(earlier.report_id, None)
        if found.report_id not in continued:
            # The id leaves out the date, and running a report again makes it no younger.
            twin = latest.get(found.report_id, found)
            latest[found.report_id] = min(twin, found, key=lambda each: each.provenance.date)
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
    try:
        stored = read_stored(path)
        results = stored.results()
    except InputError as error:
        return Rejected(path, str(error))
    return results if stored.is_intact else Rejected(path, None)


def _most_readable(copies: Sequence[Path], report_id: str) -> Path:
    """A file of the same name may be left from another month, so it must show the same id."""
    for page in (copy.with_suffix(".html") for copy in copies):
        if _id_of_page(page) == report_id:
            return page
    for pdf in (copy.with_suffix(".pdf") for copy in copies):
        if pdf in copies or _id_of_pdf(pdf) == report_id:
            return pdf
    return copies[0]


def _summarised_in(path: Path) -> str | None:
    """The id of the report that a page or a summary shows. Neither carries results, nor is another report."""
    if path.suffix.lower() == ".html":
        return _id_of_page(path)
    try:
        found = read_report(path)
    except InputError:
        return None
    return found.mark.report_id if isinstance(found, StoredSummary) else None


def _id_of_page(path: Path) -> str | None:
    try:
        found = _ID_IN_THE_HEADER.search(read_bytes(path))
    except InputError:
        return None
    return found[1].decode() if found else None


def _id_of_pdf(path: Path) -> str | None:
    try:
        found = read_report(path)
    except InputError:
        return None
    if isinstance(found, StoredSummary):
        return found.mark.report_id
    return found.document["report_id"] if found.is_intact else None


WORDING = "text/portfolio.j2"
# A report without criteria has passed nothing, so it goes before those that have.
WORST_FIRST: tuple[State | None, ...] = ("not_met", "inconclusive", None, "met")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Trend:
    reports: int  # those that were not given too
    streak: int  # how many in a row, up to the latest, have its verdict
    aucs: tuple[float, ...]  # of the model now under validation, in the reports that measured it

    @classmethod
    def of(cls, history: Sequence[Milestone]) -> "Trend":
        latest = history[-1]
        alike = takewhile(lambda each: each.verdict == latest.verdict, reversed(history))
        aucs = (each.auc.value for each in history if each.model == latest.model)
        return cls(len(history), len(list(alike)), tuple(auc for auc in aucs if auc is not None))


@dataclass(frozen=True)
class Entry:
    """A chain, by its latest report."""

    file: Path
    report_id: str
    title: str | None
    model: str
    verdict: State | None
    change: str  # in the report's own words
    is_bad_news: bool
    trend: Trend
    is_forked: bool
    date: datetime.date  # of the run
    period: Period | None
    age: int  # in days, of the data if they have dates, or else of the run


@dataclass(frozen=True)
class Overview:
    date: datetime.date
    entries: tuple[Entry, ...]  # the worst first
    rejected: tuple[Rejected, ...]

    @property
    def counts(self) -> dict[State | None, int]:
        """Of each verdict that there is, the worst first."""
        found = Counter(entry.verdict for entry in self.entries)
        found["inconclusive"] += len(self.rejected)
        return {verdict: found[verdict] for verdict in WORST_FIRST if found[verdict]}

    @property
    def verdict(self) -> State | None:
        return next(iter(self.counts))

    @property
    def rows(self) -> list[Entry | Rejected]:
        failed = self.counts.get("not_met", 0)
        return [*self.entries[:failed], *self.rejected, *self.entries[failed:]]


def overview(chains: Sequence[Chain], rejected: Sequence[Rejected], date: datetime.date) -> Overview:
    entries = [_entry(chain, date) for chain in sorted(chains, key=_audience)]
    return Overview(date, tuple(sorted(entries, key=_urgency)), tuple(rejected))


def _audience(chain: Chain) -> str:
    """Templates are compiled for each audience, and only the last few are kept."""
    settings = chain.latest.settings
    return repr((settings.locale, settings.currency, settings.context))


def _urgency(entry: Entry) -> tuple[int, bool, int, Path]:
    return WORST_FIRST.index(entry.verdict), not entry.is_bad_news, -entry.age, entry.file


def _entry(chain: Chain, today: datetime.date) -> Entry:
    results = chain.latest
    found, names = audit(results), names_in(results)
    milestone = results.milestone()
    return Entry(
        file=chain.file,
        report_id=results.report_id,
        title=results.settings.title,
        model=names.model(results.models[0].name, _LONGEST_NAME),
        verdict=results.verdict,
        change=plain_macro(results.settings, WORDING, "main_change", results, found, names=names),
        is_bad_news=found is not None and found.is_alarm,
        trend=Trend.of((*results.history, milestone)),
        is_forked=chain.is_forked,
        date=results.provenance.date,
        period=milestone.period,
        age=max(0, (today - _as_of(milestone)).days),
    )


def _as_of(report: Milestone) -> datetime.date:
    """The last day of its period, unless it was made before that period was over."""
    if report.period is None:
        return report.date
    year, month = divmod(months_in(report.period)[-1], 12)
    year = max(year, datetime.MINYEAR)
    _, last_day = calendar.monthrange(year, month + 1)
    return min(report.date, datetime.date(year, month + 1, last_day))
