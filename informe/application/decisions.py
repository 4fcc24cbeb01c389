"""Which rule a report puts to work, what it decides for each row, and how that turned out if known."""

from dataclasses import replace

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BLANK, OTHER_ANSWERS
from informe.decision.class_review import answers_of
from informe.decision.multiclass import with_cheapest_answers
from informe.errors import InputError
from informe.reading.new_rows import NewRows
from informe.reading.roles.costs import cost_columns, read_amounts
from informe.reading.roles.models import Family
from informe.reading.roles.predictions import multiclass_cases
from informe.reading.values.labels import Labels, label_key, natural_sorted
from informe.records import Record
from informe.results import Results
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult

TWO_ANSWERS = ("negative", "positive")
REVIEW = "review"
CELLS = ("tn", "fp", "fn", "tp")  # at twice the truth, plus the answer
RIGHT_OR_WRONG = ("wrong", "right")


class Decisions(Record, eq=False):
    """What a rule decides for each new row."""

    labels: tuple[str, ...]  # the answers that a rule may give outright
    answers: Ints  # positions in `labels`; they mean nothing where a row is reviewed or undecided
    reviewed: Flags
    undecided: Flags  # the row lacks a score that settles it, or the amount that a rule by case reads
    unanswered: Flags  # of those, the rows in which a model of labels is blank, which counts as its error
    beyond_limits: int = 0  # how many are undecided because a score such as «<0,5» spans a threshold

    @property
    def codes(self) -> Ints:
        """Each row's position in `labels`, with review after the last of them, or -1 if it is undecided."""
        return np.select([self.undecided, self.reviewed], [-1, len(self.labels)], self.answers)


def rule_to_apply(results: Results) -> RuleResult:
    """Return the recommended rule or, without one, the rule at which the first model is shown."""
    if results.is_infeasible:
        raise InputError("no_rule_meets_limits")
    if results.recommendation:
        return results.recommendation
    first = results.models[0]
    return first.shown or _rule_without_a_matrix(first, results.data.is_binary)


def _rule_without_a_matrix(first: ModelResult, is_binary: bool) -> RuleResult:
    """Return the rule of a model of more than two classes, or of one whose outcomes are still to come."""
    if first.threshold_source == "previous" and first.drift and first.drift.earlier.rule:
        return first.drift.earlier.rule
    if is_binary and first.kind != "label" and first.threshold_source is None:
        raise InputError("no_rule_without_threshold")
    return RuleResult(
        action="model",
        model=first.name,
        threshold=first.threshold,
        unit=first.unit,
        flags_low=first.lower_is_positive,
    )


def follows_own_labels(rule: RuleResult, results: Results) -> bool:
    """Tell whether the rule is to take a model's own labels, and not the threshold that matched them."""
    if rule.model is None or results.model(rule.model).threshold_source != "labels":
        return False
    return rule is not results.recommendation or rule.action == "keep"


def apply_rule(rule: RuleResult, rows: NewRows) -> Decisions:
    """Apply a rule to new rows. Not even a rule that reads no column decides a row of totals."""
    decide = _decide_two_classes if rows.results.data.is_binary else _decide_many_classes
    decisions = decide(rule, rows)
    return replace(decisions, undecided=decisions.undecided | rows.summaries)


def _decide_two_classes(rule: RuleResult, rows: NewRows) -> Decisions:
    """Flag, review or pass each row. A missing value, or a limit that spans a cut, leaves it undecided."""
    size, is_label = rows.dataset.size, False
    scores = farthest = np.zeros(size)  # a trivial rule reads no column
    unanswered = np.zeros(size, dtype=np.bool_)
    if rule.model is not None:
        model = rows.results.model(rule.model)
        is_label = model.kind == "label" or follows_own_labels(rule, rows.results)
        scores = scores_of(model, rows, is_label)
        farthest, unanswered = rows.farthest(model, scores), np.isnan(scores) & (model.kind == "label")
    undecided, amounts = np.isnan(scores), None
    if rule.steps:
        amounts = read_amounts(rows.dataset, rows.results.settings)
        undecided |= np.isnan(amounts)
    answers, at_far_end = (rule.cutoffs(is_label).answers(each, amounts) for each in (scores, farthest))
    spans = (answers.flagged != at_far_end.flagged) | (answers.reviewed != at_far_end.reviewed)
    flagged, beyond_limits = answers.flagged.astype(np.int64), int(np.sum(spans & ~undecided))
    return Decisions(TWO_ANSWERS, flagged, answers.reviewed, undecided | spans, unanswered, beyond_limits)


def scores_of(model: ModelResult, rows: NewRows, is_label: bool) -> Floats:
    """Return the model's scores on its own scale, with NaN where it gives none."""
    column = rows.labels(model) if is_label else rows.model(model)
    values, positive = column.values, label_key(rows.results.data.positive)
    if isinstance(values, Labels):
        values = values.among({positive}).astype(np.float64)
    elif isinstance(values, Family):
        values = values.values[:, list(values.columns).index(positive)]
    return np.where(column.missing, np.nan, values)


def _decide_many_classes(rule: RuleResult, rows: NewRows) -> Decisions:
    """Give each row its cheapest class, or send it to review. A row with no prediction stays undecided."""
    results, size = rows.results, rows.dataset.size
    scale = results.settings.order.get(results.data.truth_column, ())
    labels = scale or _labels_in(results)
    nobody = np.zeros(size, dtype=np.bool_)
    if rule.model is None:
        constant = np.zeros(size, dtype=np.int64)
        if rule.predicted_class is None:
            return Decisions(labels, constant, ~nobody, nobody, nobody)
        return Decisions((rule.predicted_class,), constant, nobody, nobody, nobody)
    column = rows.model(results.model(rule.model))
    cases = with_cheapest_answers(multiclass_cases(rows.classes, [column], results.settings, scale, labels))
    answers = answers_of(cases.models[0], cases, rule.review.threshold if rule.review else None)
    reviewed = ~nobody if _reviews_all(rule) else answers < 0
    reviewed &= ~column.missing
    return Decisions(
        cases.labels, answers, reviewed, column.missing, column.missing & (column.kind == "label")
    )


def _reviews_all(rule: RuleResult) -> bool:
    return rule.review is not None and rule.reviews and rule.review.threshold is None


def _labels_in(results: Results) -> tuple[str, ...]:
    """List the classes in the report's order, which breaks ties: the real, then those only predicted."""
    rows = [row for model in results.models for row in (model.matrix or {}).values()]
    predicted = {
        label_key(label): label for row in rows for label in row if label not in (BLANK, OTHER_ANSWERS)
    }
    return tuple(
        dict.fromkeys([*results.data.classes, *(predicted[key] for key in natural_sorted(predicted))])
    )


class DecisionOutcomes(Record, eq=False):
    """How each decision turned out, and what it cost."""

    names: tuple[str, ...]
    codes: Ints  # positions in `names`; -1 without a truth, or without the score to decide
    costs: Floats | None  # None if the report has no costs, or the rows lack a column of them
    lacks_truth: Flags


def outcomes_of(rule: RuleResult, decisions: Decisions, rows: NewRows) -> DecisionOutcomes | None:
    """Compare the decisions with the truth, or return None if the rows have no such column.

    As in the report, a reviewer answers rightly and is paid a fee, a blank label is an error, and each case
    pays for the use of the rule's model.
    """
    truth, positive = rows.truth(), rows.results.data.positive
    if truth is None:
        return None
    names: tuple[str, ...]
    if positive is None:
        names, real = RIGHT_OR_WRONG, truth.positions_in(list(map(label_key, decisions.labels)))
        codes = ((decisions.answers == real) & ~decisions.unanswered).astype(np.int64)
        if (cost := rows.results.settings.cost_error) is None:
            costs = _costs_of_classes(decisions, truth, rows)
        else:
            costs = np.where((codes == 1) | decisions.reviewed, 0.0, cost)
    else:
        names, real = CELLS, truth.among({label_key(positive)}).astype(np.int64)
        codes = 2 * real + np.select(
            [decisions.unanswered, decisions.reviewed], [1 - real, real], decisions.answers
        )
        costs = _costs_of_cells(codes, rows)
    lacks_truth = truth.codes < 0
    unknown = (decisions.undecided & ~decisions.unanswered) | lacks_truth
    if costs is not None:
        fees = decisions.reviewed * (rows.results.settings.cost_review or 0.0)
        costs = np.where(unknown, np.nan, costs + fees + rows.results.settings.use_cost(rule.model))
    codes = np.select([unknown, decisions.reviewed], [-1, len(names)], codes)
    return DecisionOutcomes((*names, "reviewed"), codes, costs, lacks_truth)


def lacking_cost_columns(rows: NewRows) -> list[str]:
    """Return the report's cost columns that the new rows do not have."""
    return [name for name in cost_columns(rows.results.settings) if not rows.dataset.has(name)]


def _costs_of_cells(cells: Ints, rows: NewRows) -> Floats | None:
    """Return the cost of each row's cell of a two-class matrix, or None if some cost is unknown."""
    settings = rows.results.settings
    if settings.cost_fp is None or lacking_cost_columns(rows):
        return None
    given = [settings.cell_costs()[cell] for cell in CELLS]
    costs = [rows.dataset.numbers(cost) if isinstance(cost, str) else np.array(cost) for cost in given]
    return np.asarray(np.choose(cells, costs), dtype=np.float64)


def _costs_of_classes(decisions: Decisions, truth: Labels, rows: NewRows) -> Floats | None:
    """Return each row's cost by the cost matrix, or None if there is none.

    A blank or an invented answer costs the dearest error of the row's class.
    """
    matrix = rows.results.settings.cost_matrix
    if not isinstance(matrix, dict):
        return None
    by_class = {
        label_key(real): {label_key(answer): cost for answer, cost in row.items()}
        for real, row in matrix.items()
    }
    answers, prices = [*map(label_key, decisions.labels), BLANK], []
    for real in truth.keys:
        row = by_class.get(real, {})
        dearest = max((cost for answer, cost in row.items() if answer != real), default=np.nan)
        # The last column is that of a right answer, which is what a person gives.
        prices.append([row.get(answer, dearest) for answer in (*answers, real)])
    given = np.select([decisions.unanswered, decisions.reviewed], [-2, -1], decisions.answers)
    return np.asarray(np.array(prices)[truth.codes, given])
