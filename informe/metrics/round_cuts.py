"""Round numbers that split the values of an input into parts of about equal size."""

import numpy as np

from informe.arrays import Floats, Ints
from informe.metrics.thresholds import roundest


def round_cuts(values: Floats, counts: Ints | None, parts: int, least: int) -> tuple[float, ...]:
    """Return round cuts near the quantiles of the values, which may be NaN. A value at a cut is above it.

    Each cut is the roundest number in a stretch that reaches `least` cases to either side, or a quarter of
    a part if that is more, so it tells no case's value. A value that fills half a part is cut on both sides.
    """
    if counts is None:
        ordered, ends = np.sort(values), None
    else:
        order = np.argsort(values)
        ordered, ends = values[order], np.append(0, counts[order].cumsum())

    def cases_under(value: float, inclusive: bool = False) -> int:
        rows = int(np.searchsorted(ordered, value, side="right" if inclusive else "left"))
        return rows if ends is None else int(ends[rows])

    def value_at(case: int) -> float:
        return float(ordered[case if ends is None else np.searchsorted(ends, case, side="right") - 1])

    total = cases_under(np.inf, inclusive=True)  # NaN is sorted last
    parts = min(parts, total // (2 * least))
    if parts < 2:
        return ()
    reach = max(least, total // (4 * parts))
    places = set()
    for k in range(1, parts):
        quantile = value_at(k * total // parts)
        start, end = cases_under(quantile), cases_under(quantile, inclusive=True)
        places |= {start, end} if end - start >= 2 * reach else {start}
    cuts = {
        roundest(value_at(max(place - reach, 0)), value_at(min(place + reach, total) - 1))
        for place in places
        if least <= place <= total - least
    }
    return tuple(sorted(cuts))
