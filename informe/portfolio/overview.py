"""What the portfolio says of each chain of reports: whether it needs attention, and why.

The page, the workbook, the JSON and the terminal all read one `Overview`, so they cannot disagree.
"""

import datetime
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path

from informe.portfolio.chains import Chain, Rejected
from informe.portfolio.rhythm import Rhythm, rhythm
from informe.records import Record
from informe.report.gravest import GravestFinding, gravest_finding
from informe.report.outline.audit import audit
from informe.report.outline.criteria import warnings
from informe.report.outline.lineup import printable_names
from informe.results.audit import Alarm, Milestone
from informe.results.criteria import State
from informe.results.data import Period, last_day_of
from informe.wording.templating import plain_macro

WORDING = "text/portfolio.j2"
# A report without criteria has passed nothing, so it goes before those that have.
WORST_FIRST: tuple[State | None, ...] = ("not_met", "inconclusive", None, "met")
_LONGEST_NAME = 60


class Trend(Record):
    """How a chain's verdict and AUC have gone over its reports."""

    reports: int  # those that were not given too
    streak: int  # how many in a row, up to the latest, have its verdict
    aucs: tuple[float, ...]  # of the model now under validation, in the reports that measured it

    @classmethod
    def of(cls, history: Sequence[Milestone], verdict: State | None) -> "Trend":
        """Summarise a history, from the oldest report to the latest, in which this verdict is in force."""
        *earlier, latest = history
        in_force = [each.verdict for each in accumulate(earlier, _report_in_force)]
        alike = takewhile(lambda each: each == verdict, reversed(in_force))
        aucs = (each.auc.value for each in history if each.model == latest.model)
        return cls(len(history), 1 + len(list(alike)), tuple(auc for auc in aucs if auc is not None))


def _report_in_force(before: Milestone, report: Milestone) -> Milestone:
    """Return the earlier of two reports if the later is inconclusive for want of outcomes."""
    return before if report.lacks_outcomes and report.verdict == "inconclusive" else report


class ChainRow(Record):
    """The portfolio's row for a chain, taken from its latest report."""

    file: Path
    report_id: str
    title: str | None
    model: str
    verdict: State | None  # the one in force
    carried_from: datetime.date | None  # the date of the report that gave it, unless that is the latest
    alarms: tuple[tuple[Alarm, datetime.date], ...]  # those in force, and when each was raised
    warnings_raised: int | None  # the warning criteria that are not met; None if it has none
    warnings_unsettled: int
    finding: GravestFinding | None
    news: str | None  # what the report says has changed, if it has no such finding
    trend: Trend
    is_forked: bool
    date: datetime.date  # of the run
    period: Period | None
    age: int  # in days, of the data if they have dates, or else of the run
    rhythm: Rhythm | None

    @property
    def verdict_date(self) -> datetime.date | None:
        """The date of the report that gave the verdict, if there is one."""
        return (self.carried_from or self.date) if self.verdict else None

    @property
    def has_failed(self) -> bool:
        """Whether it fails its criteria or, with none to be judged by, has an alarm."""
        return self.verdict == "not_met" if self.verdict else bool(self.alarms)

    @property
    def is_overdue(self) -> bool:
        """Whether the chain has missed its usual rhythm."""
        return self.rhythm is not None and self.rhythm.is_overdue

    @property
    def needs_attention(self) -> bool:
        """Whether somebody should look at this chain."""
        return self.finding is not None or self.is_overdue or self.verdict in ("not_met", "inconclusive")


class Overview(Record):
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
    def has_failed(self) -> bool:
        """Whether any chain has failed."""
        return any(entry.has_failed for entry in self.entries)

    @property
    def needing_attention(self) -> list[ChainRow]:
        """The chains that need attention, which are the first."""
        return [entry for entry in self.entries if entry.needs_attention]

    @property
    def rows(self) -> list[ChainRow | Rejected]:
        """All the rows in order, with the rejected files after the chains that need attention."""
        urgent = self.needing_attention
        return [*urgent, *self.rejected, *self.entries[len(urgent) :]]


def overview(chains: Sequence[Chain], rejected: Sequence[Rejected], date: datetime.date) -> Overview:
    """Build the portfolio's rows, and sort them from the worst to the best."""
    entries = [_row(chain, date) for chain in sorted(chains, key=_audience)]
    return Overview(date, tuple(sorted(entries, key=_urgency)), tuple(rejected))


def _audience(chain: Chain) -> str:
    """Return a key that groups chains worded alike, since only a few template engines stay cached."""
    settings = chain.latest.settings
    return repr((settings.locale, settings.currency, settings.context))


def _urgency(entry: ChainRow) -> tuple[bool, bool, int, int, int, Path]:
    """Return the key that sorts rows: failures first, then by gravity, by verdict and by age."""
    return (
        not entry.needs_attention,
        not entry.has_failed,
        -entry.finding.gravity if entry.finding else 0,
        WORST_FIRST.index(entry.verdict),
        -entry.age,
        entry.file,
    )


def _end_of_data(report: Milestone) -> datetime.date:
    """Return the day from which a report's age counts. A row's date may stand for its whole period."""
    if report.maturity:
        return min(report.date, report.maturity.latest)
    return min(report.date, last_day_of(report.period)) if report.period else report.date


def _row(chain: Chain, today: datetime.date) -> ChainRow:
    """Sum up a chain from its latest report: verdict, alarms, gravest finding or news, trend and age."""
    results = chain.latest
    finding, names = gravest_finding(results), printable_names(results)
    milestone, amber = results.milestone(), warnings(results)
    history, news = (*results.history, milestone), None
    verdict, standing = results.verdict_in_force, results.standing_verdict
    if finding is None:
        news = plain_macro(results.settings, WORDING, "news", results, audit(results), names=names)
    return ChainRow(
        file=chain.file,
        report_id=results.report_id,
        title=results.settings.title,
        model=names.model(results.models[0].name, _LONGEST_NAME),
        verdict=verdict,
        carried_from=history[standing.report].date if standing and standing.verdict == verdict else None,
        alarms=tuple(
            (alarm, milestone.date if alarm.raised_in is None else history[alarm.raised_in].date)
            for alarm in results.alarms
        ),
        warnings_raised=len(amber.raised) if amber else None,
        warnings_unsettled=len(amber.unsettled) if amber else 0,
        finding=finding,
        news=news,
        trend=Trend.of(history, verdict),
        is_forked=chain.is_forked,
        date=results.provenance.date,
        period=milestone.period,
        age=max(0, (today - _end_of_data(milestone)).days),
        rhythm=rhythm(history, today),
    )
