"""Lay out each model's confusion matrix, and find its commonest confusions and its hardest classes.

A matrix is a table while its names and counts fit across the page, and a heat map otherwise.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Generic, Literal, TypeVar

from informe.arrays import Mass
from informe.cases import BLANK, OTHER_ANSWERS
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.confusion import Confusion
from informe.records import Record
from informe.report.outline.lineup import Lineup, Models, batches, lineup, names
from informe.results import Results
from informe.results.models import ClassResult, ModelResult
from informe.results.recommendation import Review, RuleResult

MOST_CLASSES_LISTED = 12  # past that, the pages pick some and the workbook has them all
MOST_PICKED = 8
_PICKED_INDICATORS = ("sensitivity", "ppv", "f1")  # among many classes, the others are all near 100 %
_DIGITS = 9  # so that ties stay ties whatever the scale of the weights
WIDE_COUNT = 1_000_000  # from here, two matrices do not fit side by side
MOST_COUNTED_COLUMNS = 15  # past that, a cell has no room for its count
MOST_NAMED_COLUMNS = 32  # of a heat map
_ALWAYS_A_TABLE = 4  # columns: so few have room for any name, once shortened
_LETTERS_ACROSS = 72  # between the names of the rows and their totals
_LETTERS_OF_REVIEW = 11
_LETTERS_OF_STAND_IN = 10  # in the heading of blank answers, or of pooled ones
_LONGEST_HEADING = 24

# With "list", only the commonest confusions are given.
Form = Literal["table", "counted_map", "map", "list"]
_Item = TypeVar("_Item")


class TopRanked(Record, Generic[_Item]):
    """The first items of a ranking."""

    items: tuple[_Item, ...]
    tied: int = 0  # how many are left out although they tie with the last item


class ConfusedPair(Record):
    """The cases of one class that were given another."""

    real: str
    predicted: str
    cases: Mass
    share_of_class: float
    share_of_errors: float
    share_of_cases: float

    @property
    def is_blank(self) -> bool:
        """Whether they got no answer."""
        return self.predicted == BLANK

    @property
    def is_pooled(self) -> bool:
        """Whether they got any of the rarer invented answers."""
        return self.predicted == OTHER_ANSWERS


class ClassTable(Record):
    """The rows and columns of one model's table of indicators by class."""

    rows: TopRanked[ClassResult]
    are_all: bool
    indicators: tuple[str, ...]
    small: tuple[str, ...]  # the rows with too few cases


class MatrixCell(Record):
    """The cases of one real class that got one answer."""

    cases: Mass
    share: float  # of its row
    is_hit: bool


class MatrixRow(Record):
    """The cases of one real class."""

    label: str
    cells: tuple[MatrixCell, ...]
    reviewed: Mass
    total: Mass


class MatrixColumn(Record):
    """The cases that got one answer."""

    label: str
    total: Mass


class Matrix(Record):
    """One model's confusion matrix, and the form in which it fits on the page."""

    model: ModelResult
    form: Form
    columns: tuple[MatrixColumn, ...]
    rows: tuple[MatrixRow, ...]
    reviewed: Mass  # they have a column of their own
    confusions: TopRanked[ConfusedPair]
    is_inverted: bool = False
    rule: RuleResult | None = None  # of an inverted model; None if it just answers the opposite

    @property
    def total(self) -> Mass:
        """The cases in the whole matrix."""
        return sum(row.total for row in self.rows)

    @property
    def answers(self) -> int:
        """The number of columns, counting one for review if any case goes there."""
        return len(self.columns) + bool(self.reviewed)

    @property
    def has_blanks(self) -> bool:
        """Whether some case has no answer. The last of `columns` then holds them."""
        return bool(self.model.unanswered.blank_by_class)

    @property
    def has_pooled_answers(self) -> bool:
        """Whether a column pools the rarer invented answers."""
        return any(column.label == OTHER_ANSWERS for column in self.columns)

    @property
    def names_all(self) -> bool:
        """Whether a heat map has room to name every class."""
        return len(self.columns) <= MOST_NAMED_COLUMNS

    @property
    def kinds_of_error(self) -> int:
        """The number of cells off the diagonal that hold any case."""
        return sum(1 for row in self.rows for cell in row.cells if cell.cases and not cell.is_hit)

    @property
    def share_of_errors_listed(self) -> float:
        """The share of all errors that the listed confusions account for."""
        return sum(each.share_of_errors for each in self.confusions.items)


class MatricesSection(Record):
    """The matrices of several models, arranged in lines."""

    lines: tuple[tuple[Matrix, ...], ...]  # those of a line stand side by side
    is_wide: bool

    @property
    def are_tables(self) -> bool:
        """Whether every matrix is printed whole, as a table."""
        return all(matrix.form == "table" for line in self.lines for matrix in line)


def matrices(results: Results, models: Lineup) -> MatricesSection | None:
    """Lay out the featured models' matrices, or return None if there are no outcomes."""
    return None if results.data.lacks_outcomes else matrices_of(results, models.featured)


def matrices_of(results: Results, models: Models) -> MatricesSection:
    """Lay out these models' matrices, two to a line if they are binary and narrow enough.

    A model that competes inverted is followed by the matrix that it has that way round.
    """
    main = names(lineup(results).main_models)
    laid_out = []
    for model in models:
        laid_out.append(_matrix(model, model.confusion, reviewed_by_class(model), model.name in main))
        if model.inverse:
            laid_out.append(_inverted_matrix(results, model, model.inverse.confusion))
    is_wide = results.data.mass >= WIDE_COUNT or any(each.reviewed or each.has_blanks for each in laid_out)
    return MatricesSection(batches(laid_out, 2 if results.data.is_binary and not is_wide else 1), is_wide)


def _inverted_matrix(results: Results, model: ModelResult, opposite: Confusion) -> Matrix:
    """Build the matrix of an inverted model, at the rule with which it competes.

    Where nothing chose a rule for it, the matrix is `opposite`: the reverse of the answers shown.
    """
    advice, limits = results.recommendation, results.limits
    rules = (advice, *advice.options) if advice else (limits.rule,) if limits else ()
    rule = next((each for each in rules if each.model == model.name and each.inverted), None)
    if rule is None or rule.confusion is None:
        return replace(_matrix(model, opposite, reviewed_by_class(model), True), is_inverted=True)
    confusion, reviewed = rule.confusion, {}
    if review := rule.review:
        confusion, reviewed = review.counted_right(confusion), _reviewed_of_two_classes(review)
    return replace(_matrix(model, confusion, reviewed, True), is_inverted=True, rule=rule)


def _matrix(model: ModelResult, m: Confusion | None, reviewed: dict[str, Mass], is_main: bool) -> Matrix:
    """Build a model's matrix, moving the reviewed cases and the blank ones to columns of their own."""
    counts: dict[str, dict[str, Mass]]
    if m is not None:
        counts = {"positive": {"positive": m.tp, "negative": m.fn}}
        counts["negative"] = {"positive": m.fp, "negative": m.tn}
        if blank := model.unanswered.blank_by_class:
            for real, error in (("positive", "negative"), ("negative", "positive")):
                counts[real][BLANK] = blank.get(real, 0)
                counts[real][error] -= counts[real][BLANK]
    else:
        counts = {real: dict(answers) for real, answers in (model.matrix or {}).items()}
    for real, cases in reviewed.items():
        counts[real][real] -= cases
    labels = next(iter(counts.values()))
    columns = tuple(MatrixColumn(label, sum(row[label] for row in counts.values())) for label in labels)
    return Matrix(
        model=model,
        form=_form(columns, any(reviewed.values()), is_main),
        columns=columns,
        rows=tuple(_row(real, answers, reviewed.get(real, 0)) for real, answers in counts.items()),
        reviewed=sum(reviewed.values()),
        confusions=confusions(model, MOST_PICKED),
    )


def reviewed_by_class(model: ModelResult) -> dict[str, Mass]:
    """Count the cases of each real class that go to review. The stored matrix has them as hits."""
    if model.shown is None or (review := model.shown.review) is None:
        return {}
    if model.confusion is None:
        return {real: cases for real, cases in review.by_class.items() if cases}
    return _reviewed_of_two_classes(review)


def _reviewed_of_two_classes(review: Review) -> dict[str, Mass]:
    return {"positive": review.positives or 0, "negative": review.negatives}


def _row(real: str, answers: dict[str, Mass], reviewed: Mass) -> MatrixRow:
    total = sum(answers.values()) + reviewed
    cells = tuple(MatrixCell(cases, cases / total, label == real) for label, cases in answers.items())
    return MatrixRow(real, cells, reviewed, total)


def _form(columns: tuple[MatrixColumn, ...], has_review: bool, is_main: bool) -> Form:
    """Choose the fullest form that fits the page. Only a main model gets a heat map without counts."""
    if len(columns) <= _ALWAYS_A_TABLE:
        return "table"
    room = (_LETTERS_ACROSS - has_review * _LETTERS_OF_REVIEW) / len(columns)
    if len(columns) > MOST_COUNTED_COLUMNS or any(_printed_width(column.total) > room for column in columns):
        return "map" if is_main else "list"
    return "table" if all(_fits_as_heading(column.label, room) for column in columns) else "counted_map"


def _printed_width(count: Mass) -> int:
    """Count the characters of a printed count. A sum of weights may take four, with its decimals."""
    return len(f"{count:,}") if isinstance(count, int) else max(4, len(f"{count:,.0f}"))


def _fits_as_heading(label: str, room: float) -> bool:
    """Tell whether a label fits over a column whole, with no word broken."""
    if label in (BLANK, OTHER_ANSWERS):
        return room >= _LETTERS_OF_STAND_IN
    return len(label) <= _LONGEST_HEADING and all(len(word) + 1 <= room for word in label.split())


def confusions(model: ModelResult, most: int) -> TopRanked[ConfusedPair]:
    """Return a model's `most` commonest confusions."""
    matrix = model.matrix or {}
    sizes = {real: sum(row.values()) for real, row in matrix.items()}
    cells = [
        (real, predicted, n)
        for real, row in matrix.items()
        for predicted, n in row.items()
        if n and predicted != real
    ]
    errors, mass = sum(n for _, _, n in cells), sum(sizes.values())
    pairs = (
        ConfusedPair(real, predicted, n, n / sizes[real], n / errors, n / mass)
        for real, predicted, n in cells
    )
    return _top_ranked(pairs, lambda each: -each.share_of_errors, most)


def hardest(results: Results, model: ModelResult, most: int) -> TopRanked[ClassResult]:
    """Return the `most` classes that a model recognises worst.

    They are ranked by the upper bound of their sensitivity, so that a miss or two in a tiny class count for
    little. Classes with too few cases go last, because none of them is known to be the worst.
    """
    missed = (each for each in model.classes if each.confusion.fn)
    picked = _top_ranked(missed, lambda each: each.indicators["sensitivity"].high or 1, most)
    small = small_classes(results, picked.items)
    return TopRanked(tuple(sorted(picked.items, key=lambda each: each.name in small)), picked.tied)


def clearly_least_distinct(results: Results, model: ModelResult) -> ClassResult | None:
    """Return the class of lowest AUC, if it has enough cases and its interval is below every other's."""
    least, *others = sorted(model.classes, key=lambda each: each.auc.value or 0)
    if least.auc.high is None or small_classes(results, [least]):
        return None
    return least if all(other.auc.is_above(least.auc.high) for other in others) else None


def small_classes(results: Results, classes: Iterable[ClassResult]) -> tuple[str, ...]:
    """Name those of `classes` that have too few effective cases."""
    sizes = dict(zip(results.data.classes, results.data.effective_class_sizes, strict=True))
    return tuple(each.name for each in classes if sizes[each.name] < TOO_FEW_CASES)


def class_tables(results: Results) -> dict[str, ClassTable]:
    """Map each model's name to its table by class. With many classes, it lists only the hardest."""
    return {model.name: _class_table(results, model) for model in results.models if model.classes}


def _class_table(results: Results, model: ModelResult) -> ClassTable:
    if len(model.classes) <= MOST_CLASSES_LISTED:
        return ClassTable(TopRanked(model.classes), True, tuple(model.classes[0].indicators), ())
    rows = hardest(results, model, MOST_PICKED)
    return ClassTable(rows, False, _PICKED_INDICATORS, small_classes(results, rows.items))


def _top_ranked(items: Iterable[_Item], rank: Callable[[_Item], float], most: int) -> TopRanked[_Item]:
    """Take the `most` items of lowest `rank`, and count those left out that tie with the last."""
    ranked = sorted(((round(rank(item), _DIGITS), item) for item in items), key=lambda pair: pair[0])
    tied = sum(place == ranked[most - 1][0] for place, _ in ranked[most:])
    return TopRanked(tuple(item for _, item in ranked[:most]), tied)
