"""An outcome that all but vanishes in the latest periods, as it does when it has not had time to happen."""

from collections.abc import Iterator

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import BinaryCases, Cases
from informe.metrics.bounds import COLLAPSED_RATE, TOO_FEW_CASES, TOO_MANY_DROPPED
from informe.metrics.intervals import wilson_bounds
from informe.metrics.sampling import Sampling
from informe.pooling import pool_neighbours, size_of
from informe.reading.roles.columns import Columns
from informe.records import Record
from informe.results.data import Collapse, OneClass, months_in, period_of


class _Series(Record, eq=False):
    """One outcome in each period, counted in effective cases."""

    cases: Floats
    events: Floats
    forecast: Floats  # the events that the first model expects, or the cases if it gives no probabilities
    months: list[range]

    def rate(self, periods: slice | Flags) -> float:
        return float(self.events[periods].sum() / self.cases[periods].sum())

    def bounds(self, periods: slice) -> tuple[float, float]:
        return wilson_bounds(float(self.events[periods].sum()), float(self.cases[periods].sum()))


def find_collapse(cases: Cases, floor: int) -> Collapse | None:
    """Find any latest periods in which an outcome is clearly under `COLLAPSED_RATE` of its usual rate.

    The periods are pooled as the report shows them, so that the two rates reveal no small cell.
    """
    if cases.periods is None:
        return None
    sampling = cases.sampling
    pooling = pool_neighbours(cases.periods, sampling, floor)
    titles, cells = [pool.title for pool in pooling.pools], pooling.grouping.codes + 1  # 0 has no date
    if len(titles) < 2:
        return None
    unit = sampling.total(np.ones(len(cells))) / sampling.effective_size()

    def by_period(terms: Floats) -> Floats:
        return sampling.sums(terms, cells, len(titles) + 1)[1:] / unit

    sizes, months = by_period(np.ones(len(cells))), [months_in(title) for title in titles]
    for outcome, rows, risks in _outcomes(cases):
        forecast = sizes if risks is None else by_period(risks)
        series = _Series(sizes, by_period(rows.astype(np.float64)), forecast, months)
        # The usual rate must rest on a third of the periods, or an early outbreak would pass for it.
        for start in range(-(-len(titles) // 3), len(titles)):
            if _collapses_from(series, start):
                rate, before = series.rate(slice(start, None)), series.rate(slice(start))
                return Collapse(outcome=outcome, period=period_of(titles[start:]), rate=rate, before=before)
    return None


def find_one_class(whole: Columns, rows: Flags, positive: str | None, floor: int) -> OneClass | None:
    """Count the outcomes of rows that could not be judged, if most have one: they are then of one class.

    Where many are still missing, those that have come may simply be of the class that is known first.
    """
    sampling = Sampling(len(rows), whole.counts, subjects=whole.subjects)
    known = rows & (whole.truth.codes >= 0)
    cases = sampling.cases(known)
    if cases < (1 - TOO_MANY_DROPPED) * sampling.cases(rows):
        return None
    if size_of(sampling.take(known)) < max(TOO_FEW_CASES, floor):
        return None
    return OneClass(cases=cases, is_positive=bool((known & whole.truth.among({positive or ""})).any()))


def _outcomes(cases: Cases) -> Iterator[tuple[str, Flags, Floats | None]]:
    """Yield each outcome that could be late, with its rows and the first model's probabilities of it."""
    if isinstance(cases, BinaryCases):
        model = cases.models[0]
        yield "positive", cases.positive, model.scores if model.estimates_risk else None
        yield "negative", ~cases.positive, 1 - model.scores if model.estimates_risk else None
        return
    commonest = cases.sampling.totals(cases.classes, cases.class_count).argmax()
    shares = cases.models[0].probabilities
    yield "uncommon", cases.classes != commonest, None if shares is None else 1 - shares[:, commonest]


def _collapses_from(series: _Series, start: int) -> bool:
    """Tell whether the outcome has collapsed from this period to the last.

    Its usual rate is the lowest that the earlier periods support: their median, their lower bound, or the
    rate of the same months in other years. A fall that the model itself forecasts is discounted.
    """
    before, since = slice(start), slice(start, None)
    rates = series.events / series.cases
    usual = [float(np.median(rates[before])), series.bounds(before)[0]]
    season = {month % 12 for months in series.months[since] for month in months}
    is_in_season = np.array([all(month % 12 in season for month in months) for months in series.months])
    is_in_season[since] = False
    if is_in_season.any():
        usual.append(series.rate(is_in_season))
    expected, expected_before = (series.forecast[at].sum() / series.cases[at].sum() for at in (since, before))
    bar = COLLAPSED_RATE * min(usual) * (expected / expected_before if expected < expected_before else 1)
    return bool(series.bounds(since)[1] < bar and rates[start] < bar and rates[-1] < bar)
