"""Counting scores that have too many distinct values, by rounding them and counting each model separately.

Scores are rounded to a decimal grid. A chosen threshold is the roundest number between two scores, so it is
a point of the grid, which splits rounded and real scores alike: its counts are exact.

A coarser count of all the models together, by bands, says how they agree. Within a band they are paired at
random, which can only hide some agreement. Each model keeps its own counts in every stratum.
"""

from collections.abc import Sequence
from functools import partial

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe import maxima
from informe.arrays import Floats, Ints
from informe.decision.folds import shuffled
from informe.metrics.thresholds import Direction
from informe.reading.dataset import Rounding
from informe.reading.engines.source import REPEATS, EngineTable, Frame
from informe.records import Record

DIGITS = (None, 4, 3, 2)  # significant digits that are tried in turn; None keeps them all


class ScoreColumn(Record):
    """A column of scores, with what rounding must respect: its direction and its threshold."""

    column: str
    direction: Direction
    threshold: float | None  # the one in use, which need not be on the grid


class Margin(Record, eq=False):
    """One model's counts, by stratum and then by rising score."""

    strata: pa.Table
    values: Floats  # NaN where the score is missing
    lowest: Floats  # of the real scores that each value stands for
    repeats: Ints
    rounding: Rounding


def count_margin(
    source: EngineTable, frame: Frame, strata: Sequence[str], scores: ScoreColumn
) -> Margin | None:
    """Count one model's scores by stratum, on the finest grid that fits. Return None if none does."""
    score = nw.col(scores.column)
    ends = (score.min().alias("low"), score.max().alias("high"))
    for digits in DIGITS:
        keyed = partial(_with_cells, scores=scores, digits=digits)
        counted = source.counts(
            frame,
            [*strata, "cell", "side"],
            maxima.MOST_ENGINE_CELLS,
            *ends,
            keyed=keyed,
            is_rounded=digits is not None,
        )
        if counted is not None:
            counted = counted.sort_by([(key, "ascending") for key in (*strata, "low")])
            values, lowest, merged = _representatives(counted, scores.direction)
            return Margin(
                counted.select(strata),
                values,
                lowest,
                counted[REPEATS].to_numpy(),
                Rounding(digits, scores.direction.oriented(merged)),
            )
    return None


def _with_cells(frame: Frame, scores: ScoreColumn, digits: int | None) -> Frame:
    """Add `cell`, the grid point at or under the oriented score, and `side`, whether the rule flags it."""
    x = scores.direction.oriented(nw.col(scores.column))
    side = nw.lit(True) if scores.threshold is None else x >= scores.direction.oriented(scores.threshold)
    frame = frame.with_columns(side=side)
    if digits is None:
        return frame.with_columns(cell=x)
    # Digits count from the nearer of 0 and 1, where probabilities crowd. In doubt, the finer step.
    distance = nw.min_horizontal(x.abs(), (nw.col(scores.column) - 1).abs()).clip(1e-18, 1e300)
    places, up, down, steps = map(nw.col, ("places", "up", "down", "steps"))
    frame = frame.with_columns(places=(digits - 1 - (distance.log(10) - 1e-9).floor()).cast(nw.Float64))
    frame = frame.with_columns(places=nw.when(x.abs() > 0.5).then(places.clip(None, 14)).otherwise(places))
    # Whole powers of ten are exact, so a grid point is the very float that its digits would give.
    frame = frame.with_columns(up=10.0 ** places.clip(0, 22), down=10.0 ** (places * -1).clip(0, 300))
    frame = frame.with_columns(steps=(x * up / down + 0.5).clip(-1e17, 1e17).floor().cast(nw.Float64))
    return frame.with_columns(cell=(steps - (x < steps * down / up).cast(nw.Int64)) * down / up)


def _representatives(counted: pa.Table, direction: Direction) -> tuple[Floats, Floats, Floats]:
    """Return each row's middle and lowest score in its cell, and the middles that merge several scores."""
    cell, low, high = (counted[key].to_numpy() for key in ("cell", "low", "high"))
    side = counted["side"].fill_null(False).to_numpy()
    # A cell is in two pieces if the threshold in use splits it. They are numbered by rising score.
    cell_rank = np.unique(direction.oriented(cell), return_inverse=True)[1]
    is_upper_piece = side != direction.lower_is_positive
    pieces, piece = np.unique(2 * cell_rank + is_upper_piece, return_inverse=True)
    lows, highs = np.full(len(pieces), np.nan), np.full(len(pieces), np.nan)
    np.fmin.at(lows, piece, low)
    np.fmax.at(highs, piece, high)
    values = np.where(lows == highs, lows, lows / 2 + highs / 2)
    # Where the threshold in use splits a cell, each part keeps its score nearest to it.
    split = np.flatnonzero(np.diff(pieces // 2) == 0)
    values[split], values[split + 1] = highs[split], lows[split + 1]
    return values[piece], lows[piece], values[lows < highs]


def band_edges(margin: Margin, bands: int, thresholds: Sequence[float]) -> Floats:
    """Return the lowest score of each band but the first. No band straddles one of the thresholds."""
    known = ~np.isnan(margin.values)
    values, first, level = np.unique(margin.values[known], return_index=True, return_inverse=True)
    # Each class weighs the same, so that the rare one has its share of the bands.
    classes, repeats = _ranks(margin.strata[0])[known], margin.repeats[known]
    reached = np.cumsum(np.bincount(level, repeats / np.bincount(classes, repeats)[classes]))
    even = np.searchsorted(reached, reached.max(initial=0) * np.arange(1, bands) / bands)
    starts = np.unique(
        [*even, *np.searchsorted(values, thresholds), *np.searchsorted(values, thresholds, "right")]
    )
    return margin.lowest[known][first[starts[(starts > 0) & (starts < len(values))].astype(np.int64)]]


def band_of(score: nw.Expr, edges: Floats, first: int = 0) -> nw.Expr:
    """Build the expression that finds a score's band by binary search."""
    if not len(edges):
        return nw.lit(first)
    half = len(edges) // 2
    below, above = band_of(score, edges[:half], first), band_of(score, edges[half + 1 :], first + half + 1)
    return nw.when(score >= float(edges[half])).then(above).otherwise(below)


def pair_scores(
    strata: pa.Table, bands: Sequence[Ints], repeats: Ints, margins: Sequence[Margin]
) -> tuple[Ints, list[Floats], Ints]:
    """Split the rows of the joint count so that each has one score of every model.

    Return, for each new row, the joint row that it comes from, each model's score, and its repeats.
    """
    ranks, rows = [_ranks(column) for column in strata.columns], np.arange(len(repeats))
    scores: list[Floats] = []
    for band, margin in zip(bands, margins, strict=True):
        # Both lists now go through the same cases, stratum by stratum and band by band.
        order = np.lexsort([shuffled(len(rows)), band[rows], *(rank[rows] for rank in reversed(ranks))])
        joint_ends, margin_ends = np.cumsum(repeats[order]), np.cumsum(margin.repeats)
        ends = np.sort(
            np.append(joint_ends, margin_ends), kind="stable"
        )  # a merge, many times faster than union1d
        ends = ends[np.diff(ends, prepend=0) > 0]
        parents = order[np.searchsorted(joint_ends, ends)]
        scores = [*(each[parents] for each in scores), margin.values[np.searchsorted(margin_ends, ends)]]
        rows, repeats = rows[parents], np.diff(ends, prepend=0)
    return rows, scores, repeats


def _ranks(column: pa.ChunkedArray) -> Ints:
    return np.asarray(pc.rank(column, tiebreaker="dense"), dtype=np.int64)
