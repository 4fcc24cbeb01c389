"""Counting a table in an engine: its distinct rows if they fit in memory, or else an equivalent few."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from informe import maxima
from informe.arrays import Ints
from informe.errors import InputError
from informe.reading.dataset import Dataset
from informe.reading.engines import roles
from informe.reading.engines.numbers import as_number, mark_of_other_columns
from informe.reading.engines.repeated_cases import has_few_labels, question_equal_parts, question_first_rows
from informe.reading.engines.rounded_scores import Margin, band_edges, band_of, count_margin, pair_scores
from informe.reading.engines.source import REPEATS, EngineTable, Frame, alias
from informe.reading.formats.frames import read_frame
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.roles.groups import read_periods
from informe.reading.roles.truth import truth_column
from informe.reading.rows import dataset_of, with_truth_column
from informe.reading.shapes.matrix import is_matrix
from informe.reading.shapes.vectors import holds_vectors
from informe.reading.table import empty_column, matching_names, row_numbers
from informe.reading.values.dates import TIME
from informe.records import Record
from informe.results.audit import Earlier
from informe.settings.validation import Settings

_MOST_DAYS = 20_000  # distinct dates that are grouped into periods inside the engine
MOST_BANDS = 128  # of each model, in the joint count


class _CountRequest(Record, eq=False):
    """A table in an engine, with the settings and the earlier report that say what to count."""

    source: EngineTable
    settings: Settings
    earlier: Earlier | None
    decimal_mark: str | None = None  # of the scores that the engine parsed

    def other_columns(self, truth: str) -> list[str]:
        """List the columns in use that hold no model, the truth first. An audit may have no truth yet."""
        names = [truth, *self.settings.columns()]
        if not self.source.blank.matches(truth):
            names = [name for name in names if name != truth]
        return _distinct(map(self.source.column, names))

    def dataset(self, counted: pa.Table, repeats: Ints) -> Dataset:
        """Build a dataset from counted rows. Uncounted columns stay, empty, to be listed as unused."""
        blank, read = self.source.blank, read_frame(counted)
        if not len(repeats):
            raise blank.no_cases()
        cells = dict(zip(read.header, read.columns, strict=True))
        empty = empty_column(len(repeats))
        columns = tuple(cells.get(alias(k), empty) for k in range(len(blank.header)))
        table = replace(blank, columns=columns, rows=row_numbers(len(repeats)), repeats=repeats)
        table = replace(table, decimal_mark=self.decimal_mark or mark_of_other_columns(self.source, table))
        return with_truth_column(dataset_of([table], self.settings), self.settings, self.earlier)


class SeparateCounts(Record, eq=False):
    """Each model's scores counted on their own, which is enough to choose its threshold."""

    request: _CountRequest
    frame: Frame
    strata: Sequence[str]  # the columns that every count is broken down by
    margins: Mapping[str, Margin]  # by column

    def paired_by_chance(self) -> Dataset:
        """Pair the models' scores at random, with no query. Each model is exact; their agreement is not."""
        first = self._first_margin
        totals = first.strata.append_column(REPEATS, [first.repeats])
        one_band = np.zeros(len(totals), dtype=np.int64)
        return self._paired(totals, [one_band] * len(self.margins))

    def paired_at(self, thresholds: Mapping[str, Sequence[float]]) -> Dataset:
        """Count all the models together once more, so that their agreement is exact at these thresholds."""
        if len(self.margins) == 1:
            return self.paired_by_chance()
        source, bands = self.request.source, self._bands_that_fit()
        banded = {}
        for column, margin in self.margins.items():
            edges = band_edges(margin, bands, thresholds.get(source.name(column), ()))
            banded[f"band_{column}"] = band_of(nw.col(column), edges)
        keys, most = [*self.strata, *banded], maxima.MOST_ENGINE_ROWS
        joint = source.counts(
            self.frame, keys, most, keyed=lambda frame: frame.with_columns(**banded), is_rounded=True
        )
        if joint is None:
            raise roles.too_many_combinations(self.request.settings)
        return self._paired(joint, [joint[key].to_numpy() for key in banded])

    @property
    def _first_margin(self) -> Margin:
        return next(iter(self.margins.values()))

    def _bands_that_fit(self) -> int:
        """Return how many bands each model may have without making the joint count too large."""
        strata = len(self._first_margin.strata.group_by(self.strata).aggregate([]))
        cells_per_stratum = maxima.MOST_ENGINE_CELLS / strata
        return min(MOST_BANDS, int(cells_per_stratum ** (1 / len(self.margins))))

    def _paired(self, joint: pa.Table, bands: Sequence[Ints]) -> Dataset:
        source, margins = self.request.source, list(self.margins.values())
        joint_repeats = joint[REPEATS].to_numpy()
        if any(margin.repeats.sum() != joint_repeats.sum() for margin in margins):
            raise InputError("data_changed_while_counted", title=source.blank.title)
        rows, scores, repeats = pair_scores(joint.select(self.strata), bands, joint_repeats, margins)
        counted = joint.take(rows)
        for column, values in zip(self.margins, scores, strict=True):
            counted = counted.append_column(column, [values])
        rounding = {source.name(column): margin.rounding for column, margin in self.margins.items()}
        return replace(self.request.dataset(counted, repeats), rounding=rounding)


def count_rows(source: EngineTable, settings: Settings, earlier: Earlier | None) -> Dataset | SeparateCounts:
    """Count the distinct rows or, if they are too many, each model's scores separately."""
    request = _CountRequest(source, settings, earlier)
    names_models = settings.models or settings.probabilities
    if not names_models and is_matrix(roles.read_first_rows(source, maxima.MOST_CLASSES + 2)):
        raise InputError("engine_given_a_matrix", title=source.blank.title)
    header = with_truth_column(Dataset([source.blank]), settings, earlier)
    truth = truth_column(header, with_earlier_truth(header, settings, earlier).truth)
    _question_repeated_cases(request, truth)
    models = _distinct(map(source.column, roles.model_columns(source, settings, truth, earlier)))
    others = request.other_columns(truth)

    frame = _truncate_to_days(source, settings)
    exact = source.counts(frame, _distinct([*others, *models]), maxima.MOST_ENGINE_ROWS)
    if exact is not None:
        for column in models:
            if exact[column].type == pa.string() and holds_vectors(exact[column]):
                raise InputError("engine_given_vectors", column=source.name(column))
        return request.dataset(exact, exact[REPEATS].to_numpy())
    return _count_separately(request, _truncate_to_periods(source, frame, settings), others, models)


def _question_repeated_cases(request: _CountRequest, truth: str) -> None:
    """Ask before counting as one model the rows of several."""
    source, settings = request.source, request.settings
    question_first_rows(source, settings, request.earlier)
    if settings.count or not source.blank.matches(truth):
        return
    for name in source.blank.header:
        is_a_model = matching_names(name, [truth, *settings.models])
        if name_suggests(name, NameHint.MODEL_NAME) and not is_a_model and has_few_labels(source, name):
            keys = _distinct(map(source.column, [truth, name, *settings.where]))
            if counted := source.counts(source.frame, keys, maxima.MOST_ENGINE_ROWS):
                question_equal_parts(
                    request.dataset(counted, counted[REPEATS].to_numpy()), name, truth, settings
                )


def _count_separately(
    request: _CountRequest, frame: Frame, others: Sequence[str], models: Sequence[str]
) -> SeparateCounts:
    """Count each column of scores on its own, broken down by all the other columns in use."""
    scores, gaps, marks = {}, {}, set()
    for column in models:
        if column not in others and (read := as_number(request.source, column, request.settings)):
            scores[column], gaps[_missing_flag(column)] = read.values, read.is_missing
            marks |= {read.decimal_mark} - {None}
    if not scores or request.settings.confidence:
        raise roles.too_many_combinations(request.settings)
    labels = [column for column in models if column not in scores]
    # A row that lacks one score is dropped for all, so each model must be counted apart from those.
    strata = _distinct([*others, *labels, *gaps])
    frame = request.source.parsed_once(frame.with_columns(**scores, **gaps).select(*strata, *scores))
    margins = {column: _count_model(request, frame, strata, column) for column in scores}
    request = replace(request, decimal_mark=marks.pop() if len(marks) == 1 else None)
    return SeparateCounts(request, frame, strata, margins)


def _count_model(request: _CountRequest, frame: Frame, strata: Sequence[str], column: str) -> Margin:
    scores = roles.score_column(request.source, column, request.settings, request.earlier)
    margin = count_margin(request.source, frame, strata, scores)
    if margin is None:
        raise roles.too_many_combinations(request.settings)
    # Spark may be set to turn what it cannot read into a missing value.
    if (np.isnan(margin.values) != margin.strata[_missing_flag(column)].to_numpy()).any():
        raise InputError("engine_misreads_numbers", column=request.source.name(column))
    return margin


def _missing_flag(column: str) -> str:
    """Name the column that flags the rows in which this score is missing."""
    return f"no_{column}"


def _distinct(columns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(columns))


def _truncate_to_days(source: EngineTable, settings: Settings) -> Frame:
    """Drop the time from the dates, or every row would be a combination of its own."""
    if (column := _date_column(source, settings)) is None:
        return source.frame
    cells, kind = nw.col(column), source.frame.collect_schema()[column]
    if kind.is_temporal():
        return source.frame.with_columns(cells.cast(nw.Date).cast(nw.String))
    return source.frame.with_columns(cells.str.replace_all(TIME, "")) if kind == nw.String else source.frame


def _truncate_to_periods(source: EngineTable, frame: Frame, settings: Settings) -> Frame:
    """Replace each day with one that represents its period, so that fewer combinations are counted."""
    if (column := _date_column(source, settings)) is None:
        return frame
    days = source.cells(frame.select(column).drop_nulls().unique().head(_MOST_DAYS + 1), column)
    if not 0 < len(days.rows) <= _MOST_DAYS:
        return frame
    periods: dict[int, list[Any]] = {}
    codes = read_periods(Dataset([days], settings=settings), days.header[0], settings)[0].codes
    for code, day in zip(codes.tolist(), days.columns[0].to_pylist(), strict=True):
        periods.setdefault(code, []).append(day)
    day = nw.col(column)
    return frame.with_columns(
        nw.when(~day.is_null()).then(_representative_day(day, list(periods.values()))).alias(column)
    )


def _date_column(source: EngineTable, settings: Settings) -> str | None:
    """Return the alias of the dates, unless there are none or a filter or group needs them unchanged."""
    column = source.column(settings.date) if settings.date else None
    return None if column in [source.column(name) for name in (*settings.groups, *settings.where)] else column


def _representative_day(day: nw.Expr, periods: Sequence[Sequence[Any]]) -> nw.Expr:
    """Build the expression that maps a day to its period's representative, by halving the periods."""
    if len(periods) == 1:
        return nw.lit(max(periods[0], key=_day_rank))
    first, second = periods[: len(periods) // 2], periods[len(periods) // 2 :]
    is_in_first = day.is_in([each for period in first for each in period])
    return (
        nw.when(is_in_first).then(_representative_day(day, first)).otherwise(_representative_day(day, second))
    )


def _day_rank(day: object) -> tuple[int, str]:
    """Rank a period's days so that one after the 12th wins, since it shows which number is the month."""
    return max(map(int, re.findall(r"\b\d\d?\b", str(day))[:2]), default=0), str(day)
