"""How often a chain's reports come, and when the next one is overdue."""

import datetime
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from informe.records import Record
from informe.results.audit import Milestone
from informe.results.data import months_in

LEAST_GAPS, MOST_GAPS = 2, 6  # one gap is no habit, and an old one may no longer be
LEAST_GRACE = 3  # days, so that a long weekend does not make a daily audit overdue
_DAYS_IN_A_MONTH = 365.25 / 12


class Rhythm(Record):
    """The usual gap between a chain's reports, and how long ago the latest was made."""

    days: int
    elapsed: int
    due: datetime.date

    @property
    def is_overdue(self) -> bool:
        """Whether the next report is late by more than half the usual gap."""
        return self.elapsed - self.days > max(self.days / 2, LEAST_GRACE)


def rhythm(history: Sequence[Milestone], today: datetime.date) -> Rhythm | None:
    """Return the rhythm of a history that ends with the latest report, or None if it shows none yet.

    The gap is that between the runs, or between their data if it is longer: a year of monthly audits may be
    caught up in a day or two. Lateness counts from the last run, since data that wait for their outcomes
    are always old.
    """
    runs = sorted({each.date.toordinal() for each in history})
    months = [months_in(each.period).stop for each in history if each.period]
    days = max(_usual_gap(runs), round(_usual_gap(months) * _DAYS_IN_A_MONTH))
    if days <= 0:
        return None
    last = history[-1].date
    due = datetime.date.fromordinal(min(last.toordinal() + days, datetime.date.max.toordinal()))
    return Rhythm(days, (today - last).days, due)


def _usual_gap(times: Sequence[int]) -> int:
    """Return the median of the latest gaps between some times, or 0 if there are too few."""
    gaps = [later - earlier for earlier, later in pairwise(times)][-MOST_GAPS:]
    return median_high(gaps) if len(gaps) >= LEAST_GAPS else 0
