"""Checks of two assumptions: that a column with a usual name is the truth, and that each row is one case.

Both hold unless the user states otherwise. The columns that have no role yet may contradict either.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from informe.arrays import Floats
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles import evidence
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.roles.guesses import is_identifier
from informe.reading.roles.models import columns_like, find_patterns, predicted_labels
from informe.reading.table import matching_names
from informe.reading.values.labels import (
    BOOLEANS,
    MAYBE_EMPTY,
    Labels,
    label_key,
)
from informe.reading.values.vocabulary import is_word_for_no_outcome
from informe.records import Record
from informe.settings.notation import OtherThan
from informe.settings.validation import Settings

_MOST_PREDICTIONS_TRIED = 10  # against each other column, in search of a pair that the truth only compares
_MOST_CELLS = 20_000  # data with more rows are never taken for a table of counts
_MOST_COLUMNS = 10  # of such a table, where it is broken down by more than the classes
_LEAST_OCCUPANCY = 0.75  # the share of its cells that it then fills


def truth_choice(name: str) -> Choice:
    """Offer a column as the truth."""
    return Choice({"truth": name}, Message("truth_is", column=name))


class Survey(Record, eq=False):
    """The columns that have no role yet, each read in whatever way it can be."""

    dataset: Dataset
    taken: Collection[str]
    models: Collection[str] = ()  # those that the user named

    @cached_property
    def names(self) -> list[str]:
        """The columns that have no role yet."""
        return [name for name in self.dataset.header if name not in self.taken and self.dataset.has(name)]

    @cached_property
    def labels(self) -> dict[str, Labels]:
        """The columns that can be read as two or more labels."""
        as_read = {name: self.dataset.labels(name) for name in self.names}
        cleaned = {name: labels.without(MAYBE_EMPTY) for name, labels in as_read.items() if labels}
        return {name: labels for name, labels in cleaned.items() if len(labels.keys) > 1}

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The columns that can be read as numbers."""
        by_name = {}
        for name in self.names:
            with suppress(InputError):
                by_name[name] = self.dataset.numbers(name)
        return by_name

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """The columns of numbers with more than two values, except ids and weights."""
        return {
            name: values
            for name, values in self.numbers.items()
            if not (name in self.labels and len(self.labels[name].keys) == 2)
            and not (is_identifier(name, values) or name_suggests(name, NameHint.WEIGHT))
        }

    def is_prediction(self, name: str) -> bool:
        """Tell whether the user named the column as a model, or its name suggests one."""
        return name in self.models or name_suggests(name, NameHint.PREDICTION)

    def source_of(self, name: str, labels: Labels) -> str | None:
        """Return the score, or the pattern of scores, from which these labels can be derived, if any."""
        scores = {other: values for other, values in self.scores.items() if other != name}
        if len(labels.keys) == 2:
            return next(
                (n for n, values in scores.items() if evidence.follows_threshold(labels, values)), None
            )
        for pattern in find_patterns(scores, labels):
            by_class = {label_key(slot): scores[n] for n, slot in columns_like(scores, pattern).items()}
            columns = [by_class[key] for key in labels.keys if key in by_class]
            if len(columns) == len(labels.keys) and evidence.is_argmax(labels, np.array(columns).T):
                return pattern
        return None

    def possible_truths(self, names: Sequence[str]) -> list[str]:
        """Return the columns of classes that do not seem to be predictions, the likeliest truth first."""
        columns = [
            name
            for name in reversed(names)
            if self._has_classes(name) and not (self.is_prediction(name) or name_suggests(name, NameHint.HIT))
        ]
        columns.sort(key=lambda name: (not name_suggests(name, NameHint.TRUTH), self._outcomes_in(name)))
        columns = columns[: 2 * _MOST_PREDICTIONS_TRIED]
        return [
            n for n in columns if name_suggests(n, NameHint.TRUTH) or not self.source_of(n, self.labels[n])
        ] or columns

    def _has_classes(self, name: str) -> bool:
        if name not in self.labels:
            return False
        keys = self.labels[name].keys
        if len(keys) == 2:
            return True
        if name in self.numbers:
            return evidence.are_whole(self.numbers[name])
        # A word or a limit among measurements does not make them classes.
        return 2 * sum(bool(re.fullmatch(r"-?\d+[.,]\d+", key)) for key in keys) <= len(keys)

    def _outcomes_in(self, name: str) -> int:
        """Count a column's labels, but for words such as «pendiente» beside two others or more."""
        return max(2, sum(not is_word_for_no_outcome(key) for key in self.labels[name].keys))


def survey_columns(dataset: Dataset, settings: Settings, truth_name: str) -> Survey:
    """Survey the columns to which neither the truth nor the settings give a role."""
    models = [name for typed in settings.models for name in matching_names(typed, dataset.header)]
    # A filter that only leaves out a column's blanks gives it no role: it may still be a model.
    where = {name: each for name, each in settings.where.items() if each != (OtherThan(other_than=""),)}
    named = settings.model_copy(update={"where": where}).columns()
    return Survey(dataset, {truth_name, *map(dataset.name, named)}, models)


def refuse_prediction_as_truth(survey: Survey, name: str, truth: Labels) -> None:
    """Refuse a guessed truth that follows from a score, if another column could be the truth."""
    rivals = [other for other in survey.labels if _could_be_predicted_by(survey, other, truth)]
    if not rivals or not (source := survey.source_of(name, truth)):
        return
    if rivals := [n for n in survey.possible_truths(rivals) if not survey.source_of(n, survey.labels[n])]:
        choices, title = map(truth_choice, rivals), survey.dataset.title
        raise InputError("truth_may_be_a_prediction", choices, title=title, column=name, source=source)


def _could_be_predicted_by(survey: Survey, name: str, predicted: Labels) -> bool:
    """Tell whether a column has the predicted classes, or other labels that clearly go with them."""
    own = survey.labels[name].in_terms_of(predicted)
    if survey.is_prediction(name) or len(own.keys) != len(predicted.keys):
        return False
    known = ((own.codes >= 0) & (predicted.codes >= 0)).astype(np.float64)
    association = evidence.association((own.codes == 0).astype(np.float64), predicted.codes == 0, known)
    return set(own.keys) == set(predicted.keys) or abs(association.z) >= evidence.SIGNIFICANT_Z


def refuse_hit_mark_as_truth(survey: Survey, name: str, truth: Labels) -> None:
    """Refuse a guessed truth that may only record whether two other columns agree."""
    for real, predicted in _pairs_compared_by(survey, truth):
        if _beats_rival(survey, truth, real, predicted):
            continue
        choices = [truth_choice(real)]
        if not survey.is_prediction(predicted):  # then either of the two may be the model
            choices = [
                Choice({"truth": one, "models": [other]}, Message("truth_is", column=one))
                for one, other in ((real, predicted), (predicted, real))
            ]
        title = survey.dataset.title
        raise InputError("truth_may_mark_hits", choices, title=title, column=name, compared=[real, predicted])


def _pairs_compared_by(survey: Survey, hit: Labels) -> Iterator[tuple[str, str]]:
    """Yield each pair of columns, as truth and prediction, whose agreement `hit` records."""
    labels = survey.labels
    likeliest = sorted(
        labels, key=lambda name: (not survey.is_prediction(name), name_suggests(name, NameHint.TRUTH))
    )
    for predicted in likeliest[:_MOST_PREDICTIONS_TRIED]:
        for real in labels:
            is_a_hit_mark = name_suggests(real, NameHint.HIT) or name_suggests(predicted, NameHint.HIT)
            if real == predicted or survey.is_prediction(real) or is_a_hit_mark:
                continue
            own, answers = labels[real], labels[predicted].in_terms_of(labels[real])
            is_comparable = answers.spellings.keys() <= own.spellings.keys()
            if is_comparable and evidence.marks_agreement(hit, own.codes, answers.positions_in(own.keys)):
                yield real, predicted


def _beats_rival(survey: Survey, truth: Labels, rival: str, predicted: str) -> bool:
    """Tell whether names, spellings or a score show that the guessed truth, and not its rival, is real.

    Such evidence is needed because, with two classes, each of the three columns records whether the other two
    agree.
    """
    spellings, rival_spellings, predicted_spellings = (
        {text.lower() for text in labels.spellings.values()}
        for labels in (truth, survey.labels[rival], survey.labels[predicted])
    )
    is_spelt_as_hits = spellings <= BOOLEANS.keys() and spellings != predicted_spellings
    if name_suggests(rival, NameHint.TRUTH) or len(rival_spellings) > 2 or is_spelt_as_hits:
        return False
    if (spellings == predicted_spellings) != (rival_spellings == predicted_spellings):
        return spellings == predicted_spellings  # a prediction is spelt like the truth
    source = survey.source_of(predicted, survey.labels[predicted])
    if source not in survey.scores:
        return False
    own, rivals = (
        evidence.association(survey.scores[source], labels.codes == 0, (labels.codes >= 0).astype(np.float64))
        for labels in (truth, survey.labels[rival])
    )
    return abs(own.z) > abs(rivals.z) + 1


def refuse_table_of_counts(survey: Survey, truth: Labels) -> None:
    """Refuse data that look like a cross table: a row for each cell, beside a column of whole numbers."""
    if survey.dataset.size > _MOST_CELLS:
        return
    predictions = {n: labels for n in survey.labels if (labels := predicted_labels(survey.dataset, n, truth))}
    counts = []
    for name in survey.names:
        is_named = name_suggests(name, NameHint.COUNT)
        if name in survey.models or name in predictions or not (predictions or is_named):
            continue
        if _has_a_row_per_cell(survey, name, truth, list(predictions.values())) and name in survey.numbers:
            values = survey.numbers[name]
            is_other = name_suggests(name, NameHint.PREDICTION, NameHint.SCORE) or is_identifier(name, values)
            if evidence.are_whole(values) and (values >= 0).all() and (is_named or not is_other):
                counts.append(name)
    if counts:
        counts = [name for name in counts if name_suggests(name, NameHint.COUNT)] or counts
        choices = [Choice({"count": name}, Message("count_is", column=name)) for name in counts]
        raise InputError("rows_may_be_counts", choices, title=survey.dataset.title, columns=counts)


def _has_a_row_per_cell(survey: Survey, name: str, truth: Labels, predictions: Sequence[Labels]) -> bool:
    """Tell whether each row is one cell of the confusion matrix, or of the table of all other columns."""
    if 0 < len(predictions) <= 3 and evidence.cross_table_occupancy([truth, *predictions]):
        return True
    if len(survey.dataset.header) > _MOST_COLUMNS:
        return False
    others = [survey.dataset.labels(n) for n in survey.dataset.header if n != name and survey.dataset.has(n)]
    columns = [labels for labels in others if labels]
    return 1 < len(columns) == len(others) and evidence.cross_table_occupancy(columns) >= _LEAST_OCCUPANCY
