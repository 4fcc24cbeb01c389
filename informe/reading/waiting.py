"""The rows that a report watches while outcomes are late, and the account of those that it sets aside."""

import numpy as np

from informe.arrays import Flags
from informe.metrics.sampling import Sampling
from informe.pooling import size_of
from informe.reading.account import last_day_in, period_spanned
from informe.reading.collapse import find_one_class
from informe.reading.dataset import Dataset
from informe.reading.exclusions import with_rows_set_aside
from informe.reading.feed import read_feed
from informe.reading.maturity import Timeline
from informe.reading.roles.columns import Columns
from informe.reading.values.dates import date_of
from informe.results.data import Data, Maturity


def watched_rows(whole: Columns, timeline: Timeline, floor: int) -> Flags:
    """Flag the rows on which drift is measured: those that are new to the chain.

    If too few of them have a score to be shown, they are joined by the others that wait, or else by all.
    """
    sampling = Sampling(len(timeline.days), whole.counts, subjects=whole.subjects)
    for rows in (timeline.new, timeline.new | timeline.young):
        if size_of(sampling.take(rows & whole.scored)) >= floor:
            return rows
    return np.ones(sampling.size, dtype=np.bool_)


def with_dates_accounted(
    data: Data, dataset: Dataset, whole: Columns, timeline: Timeline, watched: Flags, floor: int
) -> Data:
    """Extend to the whole export the account of the due rows or, without outcomes, of the watched ones."""
    read, days = watched if data.lacks_outcomes else timeline.due, timeline.days
    old, sampling = timeline.already_judged, Sampling(len(days), whole.counts)
    data = with_rows_set_aside(data, "already_judged", dataset.rows_in(old & ~read))
    data = with_rows_set_aside(data, "waiting", dataset.rows_in(~old & ~read))
    no_outcome = whole.truth.codes < 0
    judged = days[:0] if data.lacks_outcomes else days[read & whole.scored & ~no_outcome]
    maturity = Maturity(
        latest=timeline.latest,
        mature_until=timeline.mature_until,
        judged_since=date_of(int(judged.min())) if len(judged) else None,
        judged_until=date_of(int(judged.max())) if len(judged) else None,
        watched_since=date_of(int(days[watched].min())),
        watched_cases=sampling.cases(watched),
        overdue=dataset.rows_in(timeline.due & no_outcome) if data.lacks_outcomes else 0,
        never_judged=max(0, sampling.cases(old & whole.scored) - timeline.judged_cases),
        is_stale=data.lacks_outcomes and not timeline.new.any(),
    )
    seen = days[~timeline.new]
    update: dict[str, object] = {
        "maturity": maturity,
        "period": period_spanned(whole, whole.scored & (read | ~old), floor),
        "last_day": last_day_in(whole, whole.scored & (read | ~old), floor),
        "feed": read_feed(whole, after=int(seen.max()) if len(seen) else None),
    }
    if data.lacks_outcomes:
        update["one_class"] = find_one_class(whole, timeline.due & whole.scored, whole.positive, floor)
    if data.join and dataset.unmatched is not None:
        unmatched = int(np.count_nonzero(dataset.unmatched & timeline.due))
        update["join"] = data.join.model_copy(update={"without_outcome": unmatched})
    return data.model_copy(update=update)
