"""What was read, and how it was understood."""

import calendar
import datetime
import math
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import StringConstraints

from informe.results.base import Frozen

DateOrder = Literal["day_first", "month_first"]
DecimalMark = Literal[".", ","]
MatrixRows = Literal["truth", "prediction"]
# Why a row is no case of its own, in the order in which the causes are tried.
ExclusionCause = Literal[
    "filter",
    "paired",  # it holds another model's prediction for a case that is counted already
    "other_partition",
    "already_judged",  # by an earlier report of the chain
    "waiting",  # for its outcome
    "unmatched",  # its id is not in the file with the truth
    "no_outcome",
    "no_prediction",
    "incomplete",  # it lacks the truth or a prediction, and the results do not say which
    "zero_count",
    "zero_weight",
]
# Why a column that `*` stands for is no input. An `outcome` restates the real class, or marks the hits.
WhyLeftOut = Literal["id", "text", "date", "empty", "constant", "outcome", "unreadable"]

# The period of a report's data: `2026-01`, `2026-T1` or `2026`, or the first and the last with a slash.
_NAME = r"[0-9]{1,4}(-(0[1-9]|1[0-2]|T[1-4]))?"
Period = Annotated[str, StringConstraints(pattern=rf"^{_NAME}(/{_NAME})?$")]


def period_of(names: Sequence[str]) -> Period | None:
    """Return the period that spans these periods, which are given in order."""
    if not names:
        return None
    first, last = names[0].partition("/")[0], names[-1].rpartition("/")[2]
    return first if first == last else f"{first}/{last}"


def months_in(period: Period) -> range:
    """Return the months of a period, counted from January of the year 0."""
    names = period.split("/")
    return range(_months(names[0]).start, _months(names[-1]).stop)


def last_day_of(period: Period) -> datetime.date:
    """Return the last day of a period. The year 0, which dates cannot hold, counts as the year 1."""
    year, month = divmod(months_in(period)[-1], 12)
    year = max(year, datetime.MINYEAR)
    return datetime.date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def _months(name: str) -> range:
    """Return the months of one month, quarter or year."""
    year, _, part = name.partition("-")
    length = 3 if part.startswith("T") else 1 if part else 12
    start = 12 * int(year) + length * (int(part.lstrip("T") or 1) - 1)
    return range(start, start + length)


class DataFile(Frozen):
    """A file that was read, and where its table was."""

    name: str
    sha256: str
    sheet: str | None = None
    header_row: int | None = None
    other_rows: tuple[int, ...] = ()  # totals, notes and the like
    hidden_rows: int = 0  # rows that the sheet hides, and that were read like any other


class Join(Frozen):
    """How the ids of the predictions met those of the file with the truth."""

    file: DataFile
    without_outcome: int
    without_prediction: int
    repeated_outcomes: int


class Gap(Frozen):
    """A column that is empty in some rows."""

    column: str
    rows: int


class ExcludedRows(Frozen):
    """The rows that one cause left out, and that no earlier cause had."""

    cause: ExclusionCause
    rows: int | None  # None if the results do not say how many
    model: str | None = None  # the one that gave no prediction, unless several gave none


class LeftOutColumn(Frozen):
    """A column that has no other role, and cannot serve as an input of the model."""

    column: str
    reason: WhyLeftOut


class Merged(Frozen):
    """A class that the data spell in more than one way."""

    name: str
    spellings: tuple[str, ...]  # the other ways, sorted


class Rounded(Frozen):
    """A model that an engine counted apart from the others."""

    model: str
    digits: int | None  # None if its scores were kept whole
    auc_error: float | None  # at most


class Shape(Frozen):
    """What was rewritten to give a row per case and a value per cell. Nothing, for plain data."""

    matrix_rows: MatrixRows | None = None  # the data were a confusion matrix with these in its rows
    truth_columns: tuple[str, ...] = ()  # the truth was a column of 0 and 1 for each class
    vectors: tuple[str, ...] = ()  # the models with a number for each class in one cell
    logits: tuple[str, ...] = ()  # the models given as logits
    class_order: tuple[str, ...] = ()  # the class of each index
    model_column: str | None = None  # there was a row per model and case, and this column named the model
    model_per_file: bool = False  # each file held one model's predictions for the same cases
    paired_rows: int = 0  # the rows that passed the filter, less the cases that they were paired into
    model_sources: dict[str, str] = {}  # of paired models: the column or pattern that each was read from


class Maturity(Frozen):
    """Which dates of an export were judged and which were watched, where outcomes arrive late."""

    latest: datetime.date  # of the export
    mature_until: datetime.date  # later rows wait for their outcome
    judged_since: datetime.date | None = None  # these two are None if no row could be judged
    judged_until: datetime.date | None = None
    watched_since: datetime.date  # drift is measured on the rows from this day on
    watched_cases: int  # with a score or not
    overdue: int = 0  # mature rows with no outcome, where no row could be judged
    never_judged: int = 0  # at least: scored cases of the days already judged that no report has judged
    is_stale: bool = False  # no row is judged, and none is later than those that the chain had seen

    @property
    def watches_later_rows(self) -> bool:
        """Whether some judged rows are not among those watched."""
        return self.judged_since is not None and self.judged_since < self.watched_since


class Collapse(Frozen):
    """An outcome that all but vanishes in the latest periods."""

    outcome: Literal["positive", "negative", "uncommon"]  # the last is any class but the commonest
    period: Period
    rate: float
    before: float


class OneClass(Frozen):
    """Outcomes that have arrived and cannot be judged, because they are all of one class."""

    cases: int
    is_positive: bool  # False also where no class is judged as positive


class Feed(Frozen):
    """The cases that arrived, whether or not they have an outcome or an answer."""

    cases: int
    unanswered: dict[str, int] = {}  # by model: those with no score or a blank label, if there are any
    days: float | None = None  # that they cover; None with fewer than two different dates


class Core(Frozen):
    """What recognises the same cases once they are read with other groups or inputs."""

    fingerprint: str  # of the predictions and the outcomes, with no groups, inputs, dates or design
    breakdowns: tuple[str, ...] = ()  # the columns of groups and inputs, sorted

    def is_regrouping_of(self, other: "Core | None") -> bool:
        """Tell whether the cases are the same ones, broken down by other columns."""
        return other is not None and self.fingerprint == other.fingerprint and self != other


class Data(Frozen):
    """The cases that were judged, and an account of every row that was not."""

    n: int
    positives: int | None
    positive: str | None
    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    rows: int  # after the filter, in the judged partition, and neither waiting nor already judged
    filtered_out: int
    filter_gaps: tuple[Gap, ...] = ()  # among those, the rows that lacked a value to compare
    dropped: int  # rows
    dropped_cases: int  # differs from `dropped` where rows stand for counts
    dropped_by_class: tuple[int, ...] = ()  # of those cases, the ones of each of `classes`
    gaps: tuple[Gap, ...]
    exclusions: tuple[ExcludedRows, ...] = ()  # every row that was read is in one of these, or is judged
    files: tuple[DataFile, ...]
    database: str | None = None  # the name of the one that was queried; the query is not kept
    join: Join | None
    repeated_ids: int
    date_order: DateOrder | None  # None if no date depended on it
    undated: int
    period: Period | None = None  # of the scored cases that the chain had not judged, if they have dates
    # Each is None if it falls in a period too small to be named.
    last_day: datetime.date | None = None  # of those cases
    last_judged_day: datetime.date | None = None
    fingerprint: str  # of the cases as they were understood, whatever their order or format
    core: Core | None = None
    lacks_outcomes: bool = False  # then `n` counts the scored cases, and `class_sizes` those with an outcome
    collapse: Collapse | None = None
    one_class: OneClass | None = None
    feed: Feed | None = None
    rounded: tuple[Rounded, ...] = ()
    shape: Shape = Shape()
    merged: tuple[Merged, ...] = ()
    blanked: tuple[str, ...] = ()  # the values of the truth that were read as empty cells, unasked
    decimal_marks: dict[str, DecimalMark] = {}  # of each column of scores or costs that was read from text
    # Each of these is empty without its option.
    maturity: Maturity | None = None
    subjects: int | None = None
    shared_subjects: int | None = None  # of those, the ones that are in another partition too
    effective_size: float | None = None  # Kish's, over subjects
    effective_sizes: tuple[float, ...] = ()  # of the positives and the negatives, or else of each class
    weighted_sizes: tuple[float, ...] = ()  # the sum of the weights of each of `classes`
    weightless: int | None = None  # rows of weight zero, which are no cases
    share_of_weight_dropped: float | None = None
    levels: dict[str, tuple[str, ...]] = {}  # of each model of ordered labels, from low to high
    is_ordered: bool = False  # more than two classes are judged, and they go from low to high
    features: tuple[str, ...] = ()  # the columns that were read as the model's inputs
    left_out: tuple[LeftOutColumn, ...] = ()  # the others that `*` stood for, which are unused too
    truth_column: str
    count_column: str | None
    unused_columns: tuple[str, ...]

    @property
    def file_hashes(self) -> list[str]:
        """The sorted SHA-256 of the files that were read, with that of the outcomes."""
        files = [*self.files, self.join.file] if self.join else self.files
        return sorted(file.sha256 for file in files)

    @property
    def is_binary(self) -> bool:
        """Whether one class is judged as positive, against all the others."""
        return self.positive is not None

    @property
    def is_of_two_classes(self) -> bool:
        """Whether the data have two classes at most, as against one class judged against several."""
        return len(self.classes) <= 2

    @property
    def effective_class_sizes(self) -> tuple[int, ...]:
        """The effective cases, rounded down: of the positives and the negatives, or else of each class."""
        if self.effective_sizes:
            return tuple(map(int, self.effective_sizes))
        return self.class_sizes if self.positives is None else (self.positives, self.n - self.positives)

    @property
    def smallest_class(self) -> int:
        """The effective cases of the smallest class, or 0 without outcomes."""
        return 0 if self.lacks_outcomes else min(self.effective_class_sizes)

    @property
    def has_rarest_class(self) -> bool:
        """Whether one class has fewer effective cases than every other."""
        return self.effective_class_sizes.count(self.smallest_class) == 1

    @property
    def has_commonest_class(self) -> bool:
        """Whether one of the classes that are judged outweighs every other."""
        if self.is_binary:
            return not math.isclose(self.prevalence, 0.5)
        sizes = self.weighted_sizes or self.class_sizes
        return sum(math.isclose(size, max(sizes)) for size in sizes) == 1

    @property
    def mass(self) -> float:
        """What a matrix adds up to: the weights of the cases with an outcome or, without weights, `n`."""
        return sum(self.weighted_sizes) or self.n

    @property
    def prevalence(self) -> float:
        """The share of positives among the cases, weighted if they have weights."""
        if self.positive is not None and any(self.weighted_sizes):
            return self.weighted_sizes[self.classes.index(self.positive)] / self.mass
        return (self.positives or 0) / self.n

    @property
    def share_of_rows_dropped(self) -> float:
        """The share of the rows left by the filter that were dropped."""
        return self.dropped / self.rows

    @property
    def share_dropped(self) -> float:
        """The share dropped of the rows, of their cases or of their weight, whichever is most."""
        of_cases = self.dropped_cases / (self.n + self.dropped_cases)
        return max(self.share_of_rows_dropped, of_cases, self.share_of_weight_dropped or 0)
