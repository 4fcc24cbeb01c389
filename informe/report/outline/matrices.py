"""Each model's confusion matrix: a table while its names and counts fit across the page, else a heat map."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from informe.arrays import Mass
from informe.metrics.bounds import TOO_FEW_CASES
from informe.report.outline.lineup import Lineup, Models, batches, lineup, names
from informe.results import Results
from informe.results.models import ClassResult, ModelResult

# MERGED: Where a model of several classes fails: its commonest confusions and the classes that it misses most.

MOST_CLASSES_LISTED = 12  # past that, the pages pick some and the workbook has them all
MOST_PICKED = 8
_OF_THE_PICKED = ("sensitivity", "ppv", "f1")  # among many classes, the others are all near 100 %
_DIGITS = 9  # so that ties stay ties whatever the scale of the weights

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Leading(Generic[_Item]):
    """The head of a ranking."""

    items: tuple[_Item, ...]
    tied: int = 0  # left out, though they rank with the least of those


@dataclass(frozen=True)
class Confused:
    """The cases of one class that were given another."""

    real: str
    predicted: str
    cases: Mass
    share_of_class: float
    share_of_errors: float
    share_of_cases: float


@dataclass(frozen=True)
class ClassTable:
    rows: Leading[ClassResult]
    are_all: bool
    indicators: tuple[str, ...]
    small: tuple[str, ...]  # the rows with too few cases


def confusions(model: ModelResult, most: int) -> Leading[Confused]:
    matrix = model.matrix or {}
    sizes = {real: sum(row.values()) for real, row in matrix.items()}
    cells = [(real, said, n) for real, row in matrix.items() for said, n in row.items() if n and said != real]
    errors, mass = sum(n for _, _, n in cells), sum(sizes.values())
    found = (Confused(real, said, n, n / sizes[real], n / errors, n / mass) for real, said, n in cells)
    return _leading(found, lambda each: -each.share_of_errors, most)


def hardest(results: Results, model: ModelResult, most: int) -> Leading[ClassResult]:
    """Picked by the upper bound of their sensitivity, so that a miss or two in a tiny class count for little.

    Those with too few cases go last: none of them is known to be the worst.
    """
    missed = (each for each in model.classes if each.confusion.fn)
    picked = _leading(missed, lambda each: each.indicators["sensitivity"].high or 1, most)
    small = small_among(results, picked.items)
    return Leading(tuple(sorted(picked.items, key=lambda each: each.name in small)), picked.tied)


def clearly_least_distinct(results: Results, model: ModelResult) -> ClassResult | None:
    """The class of least AUC, if it has cases enough and its interval is under that of every other."""
    least, *others = sorted(model.classes, key=lambda each: each.auc.value or 0)
    if least.auc.high is None or small_among(results, [least]):
        return None
    return least if all(other.auc.is_above(least.auc.high) for other in others) else None


def small_among(results: Results, classes: Iterable[ClassResult]) -> tuple[str, ...]:
    sizes = dict(zip(results.data.classes, results.data.sizes_that_count, strict=True))
    return tuple(each.name for each in classes if sizes[each.name] < TOO_FEW_CASES)


def class_tables(results: Results) -> dict[str, ClassTable]:
    """By model."""
    return {model.name: _class_table(results, model) for model in results.models if model.classes}


def _class_table(results: Results, model: ModelResult) -> ClassTable:
    if len(model.classes) <= MOST_CLASSES_LISTED:
        return ClassTable(Leading(model.classes), True, tuple(model.classes[0].indicators), ())
    rows = hardest(results, model, MOST_PICKED)
    return ClassTable(rows, False, _OF_THE_PICKED, small_among(results, rows.items))


def _leading(items: Iterable[_Item], rank: Callable[[_Item], float], most: int) -> Leading[_Item]:
    ranked = sorted(((round(rank(item), _DIGITS), item) for item in items), key=lambda pair: pair[0])
    tied = sum(place == ranked[most - 1][0] for place, _ in ranked[most:])
    return Leading(tuple(item for _, item in ranked[:most]), tied)


WIDE_COUNT = 1_000_000  # from here, two matrices do not fit side by side
MOST_COUNTED_COLUMNS = 15  # past that, a cell has no room for its count
MOST_NAMED_COLUMNS = 32  # of a heat map
_ALWAYS_A_TABLE = 4  # columns: so few have room for any name, once shortened
_LETTERS_ACROSS = 72  # between the names of the rows and their totals
_LETTERS_OF_REVIEW = 11
_LONGEST_HEADING = 24

# With "list", only the commonest confusions are given.
Form = Literal["table", "counted_map", "map", "list"]


@dataclass(frozen=True)
class Cell:
    cases: Mass
    share: float  # of its row
    is_hit: bool


@dataclass(frozen=True)
class Row:
    label: str
    cells: tuple[Cell, ...]
    reviewed: Mass
    total: Mass


@dataclass(frozen=True)
class Column:
    label: str
    total: Mass


@dataclass(frozen=True)
class Matrix:
    model: ModelResult
    form: Form
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    reviewed: Mass  # they have a column of their own
    confusions: Leading[Confused]

    @property
    def answers(self) -> int:
        """Its columns, and one for review if any case goes there."""
        return len(self.columns) + bool(self.reviewed)

    @property
    def names_all(self) -> bool:
        return len(self.columns) <= MOST_NAMED_COLUMNS

    @property
    def kinds_of_error(self) -> int:
        return sum(1 for row in self.rows for cell in row.cells if cell.cases and not cell.is_hit)

    @property
    def share_of_errors_listed(self) -> float:
        return sum(each.share_of_errors for each in self.confusions.items)


@dataclass(frozen=True)
class Matrices:
    lines: tuple[tuple[Matrix, ...], ...]  # those of a line stand side by side
    is_wide: bool

    @property
    def are_tables(self) -> bool:
        return all(matrix.form == "table" for line in self.lines for matrix in line)


def matrices(results: Results, models: Lineup) -> Matrices | None:
    return None if results.data.lacks_outcomes else matrices_of(results, models.featured)


def matrices_of(results: Results, models: Models) -> Matrices:
    main = names(lineup(results).sliced)
    found = [_matrix(model, model.name in main) for model in models]
    is_wide = results.data.mass >= WIDE_COUNT or any(matrix.reviewed for matrix in found)
    return Matrices(batches(found, 2 if results.data.is_binary and not is_wide else 1), is_wide)


def _matrix(model: ModelResult, is_main: bool) -> Matrix:
    counts: dict[str, dict[str, Mass]]
    if (m := model.confusion) is not None:
        counts = {"positive": {"positive": m.tp, "negative": m.fn}}
        counts["negative"] = {"positive": m.fp, "negative": m.tn}
    else:
        counts = {real: dict(said) for real, said in (model.matrix or {}).items()}
    reviewed = reviewed_by_class(model)
    for real, cases in reviewed.items():
        counts[real][real] -= cases
    labels = next(iter(counts.values()))
    columns = tuple(Column(label, sum(row[label] for row in counts.values())) for label in labels)
    return Matrix(
        model=model,
        form=_form(columns, any(reviewed.values()), is_main),
        columns=columns,
        rows=tuple(_row(real, said, reviewed.get(real, 0)) for real, said in counts.items()),
        reviewed=sum(reviewed.values()),
        confusions=confusions(model, MOST_PICKED),
    )


def reviewed_by_class(model: ModelResult) -> dict[str, Mass]:
    """The model's matrix counts them among its hits."""
    if model.shown is None or (review := model.shown.review) is None:
        return {}
    if model.confusion is None:
        return {real: cases for real, cases in review.by_class.items() if cases}
    return {"positive": review.positives or 0, "negative": review.negatives}


def _row(real: str, said: dict[str, Mass], reviewed: Mass) -> Row:
    total = sum(said.values()) + reviewed
    cells = tuple(Cell(cases, cases / total, label == real) for label, cases in said.items())
    return Row(real, cells, reviewed, total)


def _form(columns: tuple[Column, ...], has_review: bool, is_main: bool) -> Form:
    if len(columns) <= _ALWAYS_A_TABLE:
        return "table"
    room = (_LETTERS_ACROSS - has_review * _LETTERS_OF_REVIEW) / len(columns)
    if len(columns) > MOST_COUNTED_COLUMNS or any(_letters(column.total) > room for column in columns):
        return "map" if is_main else "list"
    return "table" if all(_heads_a_column(column.label, room) for column in columns) else "counted_map"


def _letters(count: Mass) -> int:
    """With its thousands set off. A sum of weights may take four, with its decimals."""
    return len(f"{count:,}") if isinstance(count, int) else max(4, len(f"{count:,.0f}"))


def _heads_a_column(label: str, room: float) -> bool:
    """Whole, and with no word broken."""
    return len(label) <= _LONGEST_HEADING and all(len(word) + 1 <= room for word in label.split())
