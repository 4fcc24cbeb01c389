"""The rows that a report watches while outcomes are late, and the account of those that it sets aside."""

from dataclasses import replace

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import BinaryCases, Column
from informe.errors import InputError
from informe.metrics.sampling import Sampling
from informe.pooling import size_of
from informe.reading.account import last_day_in, period_spanned
from informe.reading.collapse import find_one_class
from informe.reading.dataset import Dataset
from informe.reading.exclusions import with_rows_set_aside
from informe.reading.feed import read_feed
from informe.reading.maturity import Timeline
from informe.reading.roles.columns import Columns
from informe.reading.roles.costs import are_valid_costs
from informe.reading.values.dates import date_of
from informe.records import Record
from informe.results.audit import Earlier
from informe.results.data import Data, Maturity
from informe.settings.validation import Settings

_MOSTLY_ZERO = 0.9  # an error that costs nothing in this share of the rows is priced after the outcome


class Waiting(Record, eq=False):
    """The scored rows whose outcome is not known yet, in an order that does not depend on the file's."""

    sampling: Sampling
    cases: BinaryCases | None = None  # None with more than two classes. Their classes mean nothing
    costs: dict[str, Floats] | None = None  # of each row, by cell; None unless all are known beforehand

    @classmethod
    def of_judged(cls, cases: BinaryCases, settings: Settings) -> "Waiting":
        """Return judged cases as they were while they waited."""
        given = settings.cell_costs() if settings.cost_fp is not None else {}
        costs = {
            cell: np.full(len(cases.positive), cost)
            for cell, cost in given.items()
            if not isinstance(cost, str)
        }
        if cases.exposure and costs.keys() >= {"tp", "tn"}:
            costs |= {"fn": costs["tp"] + cases.exposure.miss, "fp": costs["tn"] + cases.exposure.alarm}
        return cls(cases.sampling, cases, costs if len(costs) == 4 else None)


def read_waiting(
    dataset: Dataset, whole: Columns, rows: Flags, settings: Settings, earlier: Earlier | None
) -> Waiting | None:
    """Read these rows as cases that wait, with their costs. Return None if there are none."""
    if not rows.any():
        return None
    columns = replace(whole.keeping(rows), groups=(), periods=None)
    if columns.positive is None:
        return Waiting(Sampling(len(columns.truth.codes), columns.counts, columns.weights, columns.subjects))
    cases, costs = columns.cases(settings, earlier), _costs_beforehand(dataset, rows, settings)
    assert isinstance(cases, BinaryCases)
    keys: list[Column | None] = [*(costs or {}).values(), cases.amounts, cases.counts, cases.weights]
    keys += [column for model in cases.models for column in (model.answers, model.scores)]
    order = np.lexsort([key for key in keys if key is not None])
    cases = cases.take(order)
    return Waiting(cases.sampling, cases, costs and {cell: values[order] for cell, values in costs.items()})


def _costs_beforehand(dataset: Dataset, rows: Flags, settings: Settings) -> dict[str, Floats] | None:
    """Return each cell's cost in these rows, or None if there are no costs or some is not known yet."""
    if settings.cost_fp is None:
        return None
    given = settings.cell_costs()
    try:
        costs = {
            cell: dataset.numbers(cost)[rows] if isinstance(cost, str) else np.full(rows.sum(), float(cost))
            for cell, cost in given.items()
        }
    except InputError:  # an export with no outcomes need not have the column, or numbers in it
        return None
    for wrong, right in (("fn", "tp"), ("fp", "tn")):
        is_valid = (
            are_valid_costs(costs[wrong]) & are_valid_costs(costs[right]) & (costs[wrong] >= costs[right])
        )
        is_unfilled = isinstance(given[wrong], str) and np.mean(costs[wrong] == 0) >= _MOSTLY_ZERO
        if is_unfilled or not is_valid.all():
            return None
    return costs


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
