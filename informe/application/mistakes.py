"""The rows that a rule gets wrong, worst first. They are for the analyst, and never enter a report."""

from dataclasses import replace

import numpy as np

from informe.application.decisions import Decisions, apply_rule, lacking_cost_columns, outcomes_of, scores_of
from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.reading.new_rows import NewRows
from informe.reading.roles.costs import read_amounts
from informe.reading.roles.models import Family
from informe.reading.values.labels import label_key
from informe.results.recommendation import RuleResult

_ERRORS = ("fp", "fn", "wrong")


def worst_mistakes(rule: RuleResult, rows: NewRows) -> Ints:
    """Return the positions of the rows that a rule gets wrong: the costliest first, and then the surest.

    An error costs what it adds to the right answer's cost. Ties keep the order of the rows, and a row whose
    cost or sureness is unknown follows those that have one.
    """
    decisions = apply_rule(rule, rows)
    outcomes = outcomes_of(rule, decisions, rows)
    if outcomes is None or (len(outcomes.codes) and outcomes.lacks_truth.all()):
        raise InputError(
            "mistakes_need_truth", column=rows.results.data.truth_column, title=rows.dataset.title
        )
    if lacking := lacking_cost_columns(rows):
        raise InputError("mistakes_need_costs", column=lacking[0], title=rows.dataset.title)
    errors = [k for k, name in enumerate(outcomes.names) if name in _ERRORS]
    wrong = np.flatnonzero(np.isin(outcomes.codes, errors))
    keys = [-_sureness(rule, decisions, rows)[wrong]]
    if outcomes.costs is not None:
        # A reviewer answers rightly, for a fee that is the same in every row.
        nobody = np.zeros_like(decisions.reviewed)
        by_hand = replace(decisions, reviewed=~nobody, undecided=nobody, unanswered=nobody)
        right = outcomes_of(rule, by_hand, rows)
        assert right is not None
        assert right.costs is not None
        keys.append((right.costs - outcomes.costs)[wrong].round(9))  # so that equal stakes stay tied
    return wrong[np.lexsort(keys)]


def _sureness(rule: RuleResult, decisions: Decisions, rows: NewRows) -> Floats:
    """Measure how sure a rule is of each answer: by its probability, or by how far a score is from the cut.

    A rule with no model is equally sure of every row, and so is a model of bare labels.
    """
    alike = np.where(decisions.unanswered, np.nan, 0.0)
    if rule.model is None or (model := rows.results.model(rule.model)).kind == "label":
        return alike
    if not rows.results.data.is_binary:
        family = rows.model(model).values
        assert isinstance(family, Family)
        place = {key: k for k, key in enumerate(family.columns)}
        columns = np.array([place.get(label_key(label), -1) for label in decisions.labels])[decisions.answers]
        return np.where(columns < 0, 0.0, family.values[np.arange(len(columns)), columns])
    scores, cutoffs, flagged = scores_of(model, rows, False), rule.cutoffs(), decisions.answers == 1
    if model.kind == "probability":
        return np.where(flagged != cutoffs.inverted, scores, 1 - scores)
    scores, thresholds = -scores if cutoffs.inverted else scores, np.array(cutoffs.thresholds)
    if cutoffs.starts:
        amounts = read_amounts(rows.dataset, rows.results.settings)
        thresholds = thresholds[np.searchsorted(cutoffs.starts, amounts, side="right")]
    cuts = np.where(flagged, thresholds, np.minimum(thresholds, cutoffs.review_from))
    # Where a rule gives one answer whatever the score, the cut is taken at the far end of the scores.
    least, most = np.fmin.reduce(scores, initial=0), np.fmax.reduce(scores, initial=0)
    distances: Floats = np.abs(scores - np.nan_to_num(cuts, posinf=most, neginf=least))
    return distances
