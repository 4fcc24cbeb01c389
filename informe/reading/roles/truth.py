"""The truth: its column, its classes, and which of them is the positive one."""

import re
from collections.abc import Collection, Sequence

from informe.errors import Choice, InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import AMBIGUOUS_NAMES, USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.strays import remedies
from informe.reading.roles.survey import (
    Survey,
    refuse_hit_mark_as_truth,
    refuse_prediction_as_truth,
    survey_columns,
    truth_choice,
)
from informe.reading.table import normalised_name
from informe.reading.values.labels import (
    MAYBE_EMPTY,
    NO,
    YES,
    Labels,
    label_key,
    natural_sorted,
    noes_among,
    split_no_and_yes,
)
from informe.reading.values.vocabulary import nearest_class, sets_of_labels, yes_and_no_among
from informe.settings.validation import Settings

_FIRST_ROWS = 1000  # in which to look for the reason why a truth has too many values


def read_checked_truth(dataset: Dataset, settings: Settings, known: Sequence[str]) -> tuple[str, Labels]:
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
            refuse_hit_mark_as_truth(survey, name, truth)
            refuse_prediction_as_truth(survey, name, truth)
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
        raise InputError("ambiguous_truth", map(truth_choice, possible), title=dataset.title)
    names = [name for name in names if not name_suggests(name, NameHint.PREDICTION)] or names
    raise InputError("no_truth_found", title=dataset.title, columns=names)


def read_truth(dataset: Dataset, name: str, settings: Settings, known: Sequence[str]) -> Labels:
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
    either = YES | set(noes_among(truth.keys)) if split_no_and_yes(list(classes)) else frozenset()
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
