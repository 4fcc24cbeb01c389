"""The cases that arrived: how many, over how many days, and how many each model left without an answer."""

import numpy as np

from informe.arrays import Ints
from informe.metrics.sampling import Sampling
from informe.reading.roles.columns import Columns
from informe.reading.values.dates import date_of
from informe.results.data import Feed


def read_feed(whole: Columns, after: int | None = None) -> Feed:
    """Count the cases of every row or, given a `day_number`, of the rows that are dated after it."""
    days: float | None = None
    if whole.days is not None and after is not None:
        days = _days_between(after, int(whole.days.max(initial=after))) or None
        whole = whole.keeping(whole.days > after)
    elif whole.days is not None:
        days = _days_covered(whole.days)
    sampling = Sampling(len(whole.truth.codes), whole.counts)
    unanswered = {model.name: sampling.cases(model.missing) for model in whole.models if model.missing.any()}
    return Feed(cases=sampling.cases(), unanswered=unanswered, days=days)


def _days_covered(days: Ints) -> float | None:
    """Return the days from the first date to the last, plus the mean gap between different dates.

    So daily dates cover as many days as they span, and three monthly dates cover a quarter. A single date
    may stand for a day or for a year, so it gives None.
    """
    distinct = np.flatnonzero(np.bincount(days[days >= 0])).tolist()
    if len(distinct) < 2:
        return None
    return _days_between(distinct[0], distinct[-1]) * len(distinct) / (len(distinct) - 1)


def _days_between(first: int, last: int) -> int:
    """Count the calendar days from one `day_number` to another."""
    return (date_of(last) - date_of(first)).days
