"""The truth: its column, its classes, and which of them is the positive one.

Unless the user states otherwise, a column with a usual name is taken for the truth, and each row for one
case. The second half of this module refuses the data that contradict either assumption.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from informe.arrays import Floats
from informe.errors import Choice, InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles import evidence
from informe.reading.roles.evidence import AMBIGUOUS_NAMES, USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.guesses import is_identifier
from informe.reading.roles.models import columns_like, find_patterns, predicted_labels
from informe.reading.roles.strays import remedies
from informe.reading.table import matching_names, normalised_name
from informe.reading.values.labels import (
    BOOLEANS,
    MAYBE_EMPTY,
    NO,
    YES,
    Labels,
    label_key,
    natural_sorted,
    split_no_and_yes,
)
from informe.reading.values.vocabulary import nearest_class, sets_of_labels, yes_and_no_among
from informe.settings.notation import OtherThan
from informe.settings.validation import Settings

_FIRST_ROWS = 1000  # in which to look for the reason why a truth has too many values
_MOST_PREDICTIONS_TRIED = 10  # against each other column, in search of a pair that the truth only compares
_MOST_CELLS = 20_000  # data with more rows are never taken for a table of counts
_MOST_COLUMNS = 10  # of such a table, where it is broken down by more than the classes
_LEAST_OCCUPANCY = 0.75  # the share of its cells that it then fills


def read_checked_truth(dataset: Dataset, settings: Settings, known: Sequence[str] = ()) -> tuple[str, Labels]:
    """Return the truth's column and labels. Refuse a guessed column if the data suggest another."""
    name = truth_column(dataset, settings.truth)
    truth = read_truth(dataset, name, settings, known)
    _refuse_missing_in_no_column(dataset.read_with(settings), truth)
    _ask_about_several_labels(name, truth.spellings.values(), settings)
    if len(known) == 2:
        _refuse_third_class(name, truth, known, settings)
    if settings.truth is None and settings.truth_file is None:
        survey = survey_columns(dataset, settings, name)
        if normalised_name(name) in AMBIGUOUS_NAMES and len(truth.keys) > 1:
            _refuse_hit_mark_as_truth(survey, name, truth)
            _refuse_prediction_as_truth(survey, name, truth)
    return name, truth


def truth_column(dataset: Dataset, asked: str | None) -> str:
    """Return the truth's column: the one asked for, or else the only one with a usual name."""
    if asked is not None:
        return dataset.name(asked)
    usual = [name for name in dataset.header if normalised_name(name) in USUAL_NAMES]
    if len(usual) == 1:
        return usual[0]
    names = usual or [name for name in dataset.header if name]
    if possible := Survey(dataset, ()).possible_truths(names):
        raise InputError("ambiguous_truth", map(_truth_choice, possible), title=dataset.title)
    names = [name for name in names if not name_suggests(name, NameHint.PREDICTION)] or names
    raise InputError("no_truth_found", title=dataset.title, columns=names)


def _truth_choice(name: str) -> Choice:
    return Choice({"truth": name}, Message("truth_is", column=name))


def read_truth(dataset: Dataset, name: str, settings: Settings, known: Sequence[str] = ()) -> Labels:
    """Read the true classes, deciding whether a word such as `NA` or `None` is a class or a missing value.

    `known` are the classes of an earlier report, which settle that question.
    """
    dataset = dataset.read_with(settings)
    labels = dataset.labels(name)
    if labels is None or len(labels.spellings.keys() - MAYBE_EMPTY) > MOST_CLASSES:
        first = dataset.tables[0].stored(name)[:_FIRST_ROWS].drop_null().unique().to_pylist()
        _ask_about_several_labels(name, list(map(str, first)), settings)
        raise InputError("too_many_true_classes", column=name, title=dataset.title, most=MOST_CLASSES)
    named = {labels.key_of(settings.positive)} if settings.positive else set()
    doubtful = (MAYBE_EMPTY & labels.spellings.keys()) - named - ({"-"} if "+" in labels.spellings else set())
    if known:
        return _merge_yes_and_no(labels.without(doubtful - set(map(label_key, known))), named)
    if len(labels.keys) == 2 and len(doubtful) == 1 and not labels.spellings.keys() & {"0", "1"}:
        return labels  # without it there would be one class only
    predicted = {key for key in doubtful if _is_predicted(dataset, name, labels, key)}
    return _merge_yes_and_no(labels.without(doubtful - predicted), named)


def _is_predicted(dataset: Dataset, name: str, truth: Labels, key: str) -> bool:
    """Tell whether another column answers a label such as `None` as a model would a class.

    It does if it gives that label in most of the rows that have it, yet is no exact copy of them.
    """
    classes = truth.spellings.keys() - MAYBE_EMPTY
    if not key.isalpha() or classes <= YES | NO or not any(map(str.isalpha, "".join(classes))):
        return False
    real = truth.among({key})
    for other in dataset.header:
        labels = dataset.labels(other) if other != name and dataset.has(other) else None
        if labels and classes & set(labels.keys):
            predicted = labels.among({key})
            if (predicted & real).sum() >= real.sum() / 2 and (predicted != real).any():
                return True
    return False


def _merge_yes_and_no(truth: Labels, named: set[str]) -> Labels:
    """Merge the ways of writing yes, and those of no: a column typed by hand may mix `sí`, `S` and `1`."""
    sides = yes_and_no_among(truth.keys)
    if len(truth.keys) <= 2 or not sides:
        return truth
    names = [truth.spellings[max(side, key=lambda key: (key in named, len(key)))] for side in sides]
    merged = truth.merging({key: text for side, text in zip(sides, names, strict=True) for key in side})
    return merged.listing({label_key(text): text for text in names}) if len(merged.keys) == 2 else merged


def _refuse_missing_in_no_column(dataset: Dataset, truth: Labels) -> None:
    """Refuse a `COL=VALUE` whose column does not exist, since it would silently blank nothing."""
    for typed in dataset.missing_in(None):
        scoped = re.fullmatch(r"(\w[^<>=]*)=.+", typed)
        if scoped and label_key(typed) not in map(label_key, truth.blanked):
            columns = list(filter(None, dataset.header))
            raise InputError("missing_in_no_column", column=scoped[1].strip(), columns=columns)


def _ask_about_several_labels(name: str, texts: Collection[str], settings: Settings) -> None:
    """Stop at a truth whose cells list several classes."""
    if examples := sets_of_labels(texts):
        ask(InputError("several_labels", column=name, examples=examples[:3]), settings.confirmed)


def _refuse_third_class(name: str, truth: Labels, known: Sequence[str], settings: Settings) -> None:
    """Refuse a value that is neither of an earlier report's two classes."""
    classes = {label_key(label): label for label in known}
    either = YES | NO if split_no_and_yes(list(classes)) else frozenset()
    own = truth.in_terms_of(Labels(classes, truth.codes)).spellings
    new = own.keys() - classes.keys()
    if new := new - either or new:  # beside a stray value, a yes is not yet spelt as its class
        strays = {own[key]: classes.get(nearest_class(key, classes) or "") for key in natural_sorted(new)}
        choices = remedies(strays, known, settings)
        raise InputError(
            "classes_differ_from_earlier", choices, column=name, labels=list(strays), classes=known
        )


def with_expected_classes(truth: Labels, name: str, settings: Settings) -> Labels:
    """Give an empty truth the classes that the settings imply, so that it can start a chain of audits."""
    if truth.spellings or not (settings.positive and settings.models):
        return truth
    classes = settings.order.get(name, ())
    if not classes and label_key(settings.positive) in YES:
        classes = ("0" if label_key(settings.positive) == "1" else "no", settings.positive)
    spellings = {label_key(label): label for label in classes}
    return Labels({key: spellings[key] for key in natural_sorted(spellings)}, truth.codes)


def positive_class(truth: Labels, name: str, asked: str | None) -> str | None:
    """Return the key of the positive class, or None if there are more than two and none was asked for."""
    classes = truth.spellings
    if len(classes) < 2:
        raise InputError("too_few_classes", column=name, classes=list(classes.values()))
    if asked is not None:
        if truth.key_of(asked) not in classes:
            labels = list(classes.values())
            choices = map(positive_choice, labels)
            raise InputError("unknown_positive", choices, label=asked, column=name, classes=labels)
        return truth.key_of(asked)
    if len(classes) > 2:
        return None
    if (obvious := obvious_positive(truth)) is None:
        rarer_first = sorted(classes, key=lambda key: int(truth.among({key}).sum()))
        raise InputError(
            "ambiguous_positive", [positive_choice(classes[key]) for key in rarer_first], column=name
        )
    return obvious


def obvious_positive(truth: Labels) -> str | None:
    """Return the yes of a yes/no pair, or `fraude` beside `no fraude`. Return None for other classes."""
    if len(truth.keys) != 2:
        return None
    for yes, no in (truth.keys, truth.keys[::-1]):
        denials = {f"{word}{gap}{yes}" for word in ("no", "not", "non", "sin") for gap in " _-"}
        if (yes in YES and no in NO) or no in denials:
            return yes
    return None


def positive_choice(label: str) -> Choice:
    """Offer a class as the positive one."""
    return Choice({"positive": label}, Message("positive_is", label=label))


@dataclass(frozen=True, eq=False)
class Survey:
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
        columns.sort(key=lambda name: (not name_suggests(name, NameHint.TRUTH), len(self.labels[name].keys)))
        columns = columns[: 2 * _MOST_PREDICTIONS_TRIED]
        return [
            n for n in columns if name_suggests(n, NameHint.TRUTH) or not self.source_of(n, self.labels[n])
        ] or columns

    def _has_classes(self, name: str) -> bool:
        if name not in self.labels:
            return False
        return len(self.labels[name].keys) == 2 or evidence.are_whole(self.numbers.get(name, np.zeros(1)))


def survey_columns(dataset: Dataset, settings: Settings, truth_name: str) -> Survey:
    """Survey the columns to which neither the truth nor the settings give a role."""
    models = [name for typed in settings.models for name in matching_names(typed, dataset.header)]
    # A filter that only leaves out a column's blanks gives it no role: it may still be a model.
    where = {name: each for name, each in settings.where.items() if each != (OtherThan(other_than=""),)}
    named = settings.model_copy(update={"where": where}).columns()
    return Survey(dataset, {truth_name, *map(dataset.name, named)}, models)


def _refuse_prediction_as_truth(survey: Survey, name: str, truth: Labels) -> None:
    """Refuse a guessed truth that follows from a score, if another column could be the truth."""
    rivals = [other for other in survey.labels if _could_be_predicted_by(survey, other, truth)]
    if not rivals or not (source := survey.source_of(name, truth)):
        return
    if rivals := [n for n in survey.possible_truths(rivals) if not survey.source_of(n, survey.labels[n])]:
        choices, title = map(_truth_choice, rivals), survey.dataset.title
        raise InputError("truth_may_be_a_prediction", choices, title=title, column=name, source=source)


def _could_be_predicted_by(survey: Survey, name: str, predicted: Labels) -> bool:
    """Tell whether a column has the predicted classes, or other labels that clearly go with them."""
    own = survey.labels[name].in_terms_of(predicted)
    if survey.is_prediction(name) or len(own.keys) != len(predicted.keys):
        return False
    known = ((own.codes >= 0) & (predicted.codes >= 0)).astype(np.float64)
    association = evidence.association((own.codes == 0).astype(np.float64), predicted.codes == 0, known)
    return set(own.keys) == set(predicted.keys) or abs(association.z) >= evidence.SIGNIFICANT_Z


def _refuse_hit_mark_as_truth(survey: Survey, name: str, truth: Labels) -> None:
    """Refuse a guessed truth that may only record whether two other columns agree."""
    for real, predicted in _pairs_compared_by(survey, truth):
        if _beats_rival(survey, truth, real, predicted):
            continue
        choices = [_truth_choice(real)]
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
