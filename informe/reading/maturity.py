"""Outcomes that arrive late: which rows of an export are judged now, which were before, and which wait."""

import calendar
import datetime
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Ints
from informe.errors import InputError
from informe.messages import Message
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.partitions import read_split
from informe.reading.table import decode_categories
from informe.reading.values.codes import without_codes
from informe.reading.values.dates import date_of, day_number, read_dates
from informe.records import Record
from informe.results.audit import Earlier
from informe.settings.validation import Settings

_LONG_GAP = 93  # days with no row, after which a few rows may have a mistyped date
_FEW_STRAYS = 0.01  # of the rows


class Timeline(Record, eq=False):
    """The day of each row, and the dates that divide the rows."""

    days: Ints  # as `day_number` gives them; -1 only outside the judged partition
    latest: datetime.date
    mature_until: datetime.date
    judged_before: datetime.date | None  # the last day that the chain has judged
    seen_before: datetime.date | None  # the last day that it has seen, judged or not
    judged_cases: int = 0  # by the chain, in all

    def keeping(self, rows: Flags) -> "Timeline":
        """Return the timeline of these rows, with the dates of the whole export."""
        return replace(self, days=self.days[rows])

    @property
    def young(self) -> Flags:
        """The rows whose outcome is not known yet, whatever their truth holds."""
        return self._after(self.mature_until)

    @property
    def already_judged(self) -> Flags:
        """The rows of the days that the chain has judged."""
        return ~self.young & ~self._after(self.judged_before)

    @property
    def due(self) -> Flags:
        """The rows to judge now: old enough, and later than those already judged."""
        return ~self.young & self._after(self.judged_before)

    @property
    def new(self) -> Flags:
        """The rows that the chain has not seen. If it knows no dates, the young ones stand for them."""
        return self._after(self.seen_before)

    def _after(self, day: datetime.date | None) -> Flags:
        return self.days > (-1 if day is None else day_number(day.year, day.month, day.day))


def read_timeline(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Timeline | None:
    """Read the rows' dates and place the chain among them. Return None without `--maduracion`."""
    if settings.maturity is None or settings.date is None:
        return None
    name = dataset.name(settings.date)
    tables = [without_codes(table, name, settings.missing) for table in dataset.tables]
    days = read_dates(tables, name, settings.locale, settings.period == "year", settings.confirmed).days
    dataset.refuse_any(name, (days < 0) & _in_judged_partition(dataset, settings), Message("date_missing"))
    _question_stray_dates(days[days >= 0], name, settings)
    latest = date_of(int(days.max()))
    mature_until = last_mature_day(latest, settings.maturity)
    if earlier is None:
        return Timeline(days, latest, mature_until, None, None)
    seen = earlier.seen_until or mature_until
    return Timeline(days, latest, mature_until, earlier.judged_until, seen, earlier.judged_cases)


def refuse_if_nothing_is_mature(timeline: Timeline, settings: Settings) -> None:
    """Refuse a first report with no row old enough, unless its settings name the classes to start a chain."""
    if not timeline.due.any() and (settings.partition or not (settings.positive and settings.models)):
        until = timeline.mature_until.isoformat()
        raise InputError("nothing_is_mature", until=until, may_start_a_chain=not settings.partition)


def last_mature_day(latest: datetime.date, maturity: str) -> datetime.date:
    """Return the last day that is old enough. Months back from the end of a month lead to another's end."""
    length = int(maturity[:-1])
    if maturity.endswith("d"):
        return latest - datetime.timedelta(length)
    year, month = divmod(12 * latest.year + latest.month - 1 - length, 12)
    last = calendar.monthrange(year, month + 1)[1]
    ends_a_month = (latest + datetime.timedelta(1)).day == 1
    return datetime.date(year, month + 1, last if ends_a_month else min(latest.day, last))


def unread_outcomes(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Flags | None:
    """Flag the rows whose truth this report must not read. Return None without `--maduracion`."""
    timeline = read_timeline(dataset, settings, earlier)
    if timeline is None:
        return None
    return timeline.young | (timeline.already_judged & _in_judged_partition(dataset, settings))


def with_cells_emptied(dataset: Dataset, names: Sequence[str], rows: Flags) -> Dataset:
    """Return the dataset with these columns empty in the flagged rows."""
    ends = np.cumsum([len(table.rows) for table in dataset.tables])
    tables = []
    for table, own in zip(dataset.tables, np.split(rows, ends[:-1]), strict=True):
        for name in names:
            cells = decode_categories(table.columns[table.position(name)])
            table = table.with_cells(name, pc.if_else(pa.array(own), pa.scalar(None, cells.type), cells))
        tables.append(table)
    return replace(dataset, tables=tables)


def _in_judged_partition(dataset: Dataset, settings: Settings) -> Flags:
    split = read_split(dataset, settings)
    return split.rows(split.judged) if split else np.ones(dataset.size, dtype=np.bool_)


def _question_stray_dates(days: Ints, name: str, settings: Settings) -> None:
    """Ask about a few rows dated long after the rest, since they would make every other row look mature."""
    distinct, counts = np.unique(days, return_counts=True)
    later = len(days) - np.cumsum(counts)[:-1]
    gaps = np.flatnonzero((np.diff(distinct) > _LONG_GAP) & (later < _FEW_STRAYS * len(days)))
    if len(gaps):
        last, stray = (date_of(int(day)).isoformat() for day in (distinct[gaps[0]], distinct[-1]))
        ask(InputError("latest_date_is_stray", (), column=name, last=last, stray=stray), settings.confirmed)
