"""Reading one model: a column of labels, probabilities or scores, or a family of columns.

A family has a column of probabilities for each class, such as `p_no` and `p_sí`. It is named by a pattern
that has a slot for the class: `p_{clase}`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from informe.arrays import Flags, Floats
from informe.cases import Kind
from informe.errors import Choice, InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import FEW_ROWS, NameHint, name_suggests
from informe.reading.roles.model_scores import read_probabilities, read_scores, scale_choices
from informe.reading.table import matching_names
from informe.reading.values.labels import (
    MAYBE_EMPTY,
    NO,
    YES,
    Labels,
    label_key,
    labels,
    natural_sorted,
    split_no_and_yes,
    undecorated,
)
from informe.reading.values.vocabulary import codes_among
from informe.records import Record
from informe.settings.notation import possible_numbers
from informe.settings.values import DeclaredKind

SLOT = "{clase}"
MOST_ANSWERS = 100_000  # distinct ones, of a model that answers in free text
_FIRST_ROWS = 1000  # enough to tell free text from numbers that are stored as text
# A number, a word (camelCase is split) or any other character: where a class may start and end in a name.
_TOKEN = re.compile(r"\d+|[^\W\d_][^\W\d_A-Z]*(?:(?<=[A-Z])[A-Z]+)?|.")


class Family(Record, eq=False):
    """The probabilities of a model that gives a column for each class."""

    columns: dict[str, tuple[str, ...]]  # by class key, in the classes' order
    spellings: dict[str, str]
    values: Floats  # a column for each

    def keeping(self, rows: Flags) -> "Family":
        """Return the family with only these rows."""
        return Family(self.columns, self.spellings, self.values[rows])

    @property
    def adds_up(self) -> bool:
        """Whether every complete row sums to 1, give or take rounding to two decimals."""
        return not (np.abs(self.values.sum(axis=1) - 1) > 0.005 * len(self.columns) + 1e-9).any()


class ModelColumn(Record, eq=False):
    """One model's predictions, as they were read from the data."""

    name: str
    kind: Kind
    values: Labels | Family | Floats
    columns: tuple[str, ...]  # those that it was read from
    is_kind_guessed: bool = False  # from the range of its numbers alone
    answers: Flags | None = None  # of a label with a confidence: the rows where it is the positive class
    levels: tuple[str, ...] = ()  # the ordered labels whose ranks, from 1, are its values

    @property
    def missing(self) -> Flags:
        """The rows for which the model gives no prediction."""
        if isinstance(self.values, Labels):
            return self.values.codes < 0
        if isinstance(self.values, Family):
            return np.asarray(np.isnan(self.values.values).any(axis=1))
        return np.isnan(self.values)

    def keeping(self, rows: Flags) -> "ModelColumn":
        """Return the model with only these rows."""
        values = self.values
        return replace(
            self,
            values=values[rows] if isinstance(values, np.ndarray) else values.keeping(rows),
            answers=None if self.answers is None else self.answers[rows],
        )


def read_model(dataset: Dataset, name: str, truth: Labels, kind: DeclaredKind | None = None) -> ModelColumn:
    """Read a column as labels, probabilities or scores. The user's `kind` overrides the guess."""
    assert kind != "logit", "logits are made probabilities before roles are assigned"
    if kind in (None, "label") and (predicted := predicted_labels(dataset, name, truth, kind == "label")):
        return ModelColumn(name, "label", predicted, (name,))
    _refuse_foreign_labels(dataset, name, truth, kind)
    values, decided = read_scores(dataset, name, kind, dataset.settings)
    return ModelColumn(name, decided, values, (name,), is_kind_guessed=kind is None)


def with_confidence(
    dataset: Dataset, model: ModelColumn, name: str, truth: Labels, positive: str
) -> ModelColumn:
    """Combine a predicted label and the confidence in it into the probability of the positive class.

    An answer that is neither class is negative, once the user has confirmed it.
    """
    may_stray = "answers_are_no_class" in dataset.settings.confirmed
    if (
        not isinstance(model.values, Labels)
        or len({*truth.keys, *([] if may_stray else model.values.keys)}) != 2
    ):
        raise InputError("confidence_needs_two_labels", model=model.name)
    confidence = read_probabilities(dataset, name)
    answers = model.values.among({positive})
    # Rounded, so that 1 − 0.86 ties with 0.14 as it does on paper.
    values = np.where(answers, confidence, np.round(1 - confidence, 15))
    values[model.missing] = np.nan
    return ModelColumn(model.name, "probability", values, (model.name, name), answers=answers)


def predicted_labels(dataset: Dataset, name: str, truth: Labels, declared: bool = False) -> Labels | None:
    """Read a column as predicted classes, or return None if it holds none of the truth's.

    Other words may stand among the classes. Other numbers suggest scores, unless the user `declared` it a
    column of labels or they seem to be stray answers.
    """
    if not (declared or _is_a_model(dataset, name)) and _starts_with_other_numbers(dataset, name, truth):
        return None  # as most inputs do, which spares reading them whole
    written = dataset.labels(name)
    if written is None and (declared or _is_a_model_of_free_text(dataset, name)):
        written, declared = dataset.labels(name, MOST_ANSWERS), True
    if written is None:
        return None
    labels = in_terms_of_classes(written, truth)
    foreign = labels.spellings.keys() - truth.spellings.keys()
    if len(foreign) == len(labels.keys):
        return None
    if declared or not foreign:
        return labels
    if numbers := set(filter(possible_numbers, foreign)):
        return labels if _are_stray_answers(dataset, name, labels, numbers) else None
    # An input with a yes, a no and a «don't know» is no prediction of a truth that is spelt otherwise.
    is_spelt_alike = not written.spellings.keys().isdisjoint(truth.keys)
    return labels if is_spelt_alike or _is_a_model(dataset, name) else None


def _starts_with_other_numbers(dataset: Dataset, name: str, truth: Labels) -> bool:
    """Tell whether a column's first rows hold a number that can stand for no class."""
    if not (first := labels([dataset.tables[0].stored(name)[:FEW_ROWS]], FEW_ROWS)):
        return False
    first = dataset.as_declared(first, name)
    keys = first.spellings.keys() & in_terms_of_classes(first, truth).keys  # not the 2 of LABEL_2
    return any(map(possible_numbers, keys - truth.spellings.keys() - YES - NO))


def _are_stray_answers(dataset: Dataset, name: str, labels: Labels, numbers: set[str]) -> bool:
    """Tell whether these numbers, which are no class, are a model's odd answers and not its scores.

    Among words, they must be the fewer cases. Among classes that are numbers, they must be usual codes.
    """
    settings = dataset.settings
    if not _is_a_model(dataset, name) or settings.threshold or settings.lower_is_positive or settings.unit:
        return False
    others = labels.spellings.keys() - numbers
    if any(map(possible_numbers, others)):
        return len(others) > 1 and numbers <= set(codes_among(labels.keys))
    return 2 * dataset.rows_in(labels.among(numbers)) < dataset.rows_in(labels.codes >= 0)


def _is_a_model(dataset: Dataset, name: str) -> bool:
    """Tell whether the user named a column as a model, or its name suggests a prediction."""
    is_named = any(name in matching_names(typed, dataset.header) for typed in dataset.settings.models)
    return is_named or name_suggests(name, NameHint.PREDICTION)


def _is_a_model_of_free_text(dataset: Dataset, name: str) -> bool:
    """Tell whether a model's column has mostly words among its first distinct values."""
    if not _is_a_model(dataset, name):
        return False
    first = dataset.tables[0].stored(name)[:_FIRST_ROWS]
    if pa.types.is_floating(first.type) or pa.types.is_nested(first.type):
        return False
    texts = list(map(str, first.drop_null().unique().to_pylist()))[:MOST_CLASSES]
    return 2 * sum(bool(re.search(r"[^\W\d_]{2}", text)) for text in texts) > len(texts)


def in_terms_of_classes(labels: Labels, truth: Labels) -> Labels:
    """Blank the words for a missing value, and spell each class as the truth does."""
    labels = labels.without(MAYBE_EMPTY - truth.spellings.keys())
    labels = _without_index_prefix(_without_decoration(labels, truth), truth).in_terms_of(truth)
    sides = split_no_and_yes(truth.keys)
    if len(truth.keys) != 2 or not (sides and all(sides)):
        return labels
    # Other answers may stand among the yeses and noes, so a letter or a digit may mean something else.
    pairs = zip((NO, YES), sides, strict=True)
    return labels.merging(
        {word: truth.spellings[key] for words, (key,) in pairs for word in words if word[1:].isalpha()}
    )


def _without_decoration(labels: Labels, truth: Labels) -> Labels:
    """Read a class in quotes, with emphasis or with final punctuation as that class."""
    if not (foreign := labels.spellings.keys() - truth.spellings.keys()):
        return labels
    uses = Counter(map(undecorated, truth.keys))
    classes = {word: word for word in YES | NO} if split_no_and_yes(truth.keys) else {}
    classes |= {
        undecorated(key): text for key, text in truth.spellings.items() if uses[undecorated(key)] == 1
    }
    classes |= truth.spellings
    return labels.merging({key: classes[plain] for key in foreign if (plain := undecorated(key)) in classes})


def _refuse_foreign_labels(dataset: Dataset, name: str, truth: Labels, kind: Kind | None) -> None:
    """Refuse a column of labels, declared or apparent, that are not the truth's classes."""
    labels = dataset.labels(name)
    words = labels.without(MAYBE_EMPTY).spellings if labels else {}
    if kind in (None, "label"):
        _refuse_indexed_predictions(name, words, truth)
    if kind == "label" or (kind is None and words and not any(map(possible_numbers, words))):
        raise InputError(
            "labels_are_not_classes",
            [*_pairings(dataset, name, truth), *(scale_choices(dataset, name) if kind is None else ())],
            column=name,
            title=dataset.title,
            labels=list(words.values()),
            most=MOST_CLASSES,
            classes=list(truth.spellings.values()),
            may_be_a_scale=kind is None,
        )


def _pairings(dataset: Dataset, name: str, truth: Labels) -> list[Choice]:
    """Offer both ways to match a model's two labels with two classes, the one with more hits first."""
    labels = dataset.labels(name)
    if labels:  # beside a plus, a minus is an answer
        labels = labels.without(MAYBE_EMPTY - {"-"} if "+" in labels.keys else MAYBE_EMPTY)
    if not labels or len(labels.keys) != 2 or len(truth.keys) != 2:
        return []
    if set(truth.blanked) & set(labels.spellings.values()):  # the alias would invent those outcomes
        return []
    pairings = [dict(zip(labels.keys, keys, strict=True)) for keys in (truth.keys, truth.keys[::-1])]
    pairings.sort(
        key=lambda pairs: -sum((labels.among({a}) & truth.among({b})).sum() for a, b in pairs.items())
    )
    choices = []
    for pairs in pairings:
        aliases = {labels.spellings[label]: truth.spellings[key] for label, key in pairs.items()}
        by_class = {real: [label] for label, real in aliases.items()}
        meaning = Message("strays_mean", blanks=[], by_class=by_class, are_answers=True)
        choices.append(Choice({"aliases": dataset.settings.aliases | aliases}, meaning))
    return choices


def read_family_model(dataset: Dataset, pattern: str, truth: Labels, needed: Sequence[str]) -> ModelColumn:
    """Read the columns that fit a pattern as one model. If they were vectors, it takes their name."""
    family = _read_family(dataset, pattern, truth, needed)
    name = next((name for name in dataset.shape.vectors if vector_pattern(name) == pattern), pattern)
    return ModelColumn(name, "probability", family, tuple(chain(*family.columns.values())))


def _read_family(dataset: Dataset, pattern: str, truth: Labels, needed: Sequence[str]) -> Family:
    """Read the columns that fit a pattern. `needed` are the classes that must have one."""
    if pattern.count(SLOT) != 1:
        raise InputError("pattern_without_slot", pattern=pattern, slot=SLOT)
    aliases = {_slot_key(value): label for value, label in dataset.settings.aliases.items()}
    classes, written = _classes_by_slot_key(truth), columns_like(dataset.header, pattern)
    slots = {name: aliases.get(_slot_key(slot), slot) for name, slot in written.items()}
    _refuse_indexed_columns(pattern, slots, truth)
    known: dict[str, dict[str, str]] = {}  # each class's columns, by slot: several if classes were merged
    for name, slot in slots.items():
        if _slot_key(slot) in classes:
            known.setdefault(classes[_slot_key(slot)], {})[_slot_key(written[name])] = name
    if lacking := [pattern.replace(SLOT, truth.spellings[key]) for key in needed if key not in known]:
        raise InputError(
            "class_columns_missing",
            pattern=pattern,
            title=dataset.title,
            lacking=lacking,
            columns=list(filter(None, dataset.header)),
        )
    names = {key: tuple(columns.values()) for key, columns in known.items()}
    family = _family_of(dataset, names, truth.spellings)
    if family.adds_up or len(known) < len(truth.keys):
        return family
    # The model may know classes that these cases lack.
    spellings = dict(truth.spellings)
    for name, slot in slots.items():
        if _slot_key(slot) not in classes and _holds_probabilities(dataset, name):
            names[label_key(slot)] = (*names.get(label_key(slot), ()), name)
            spellings[label_key(slot)] = slot
    wider = _family_of(dataset, names, spellings)
    return wider if wider.adds_up else family


def _family_of(dataset: Dataset, names: Mapping[str, tuple[str, ...]], spellings: dict[str, str]) -> Family:
    """Read these columns, given by class key, as probabilities in the order of the classes.

    The probabilities of a class with several columns are added, and rounded so that they tie as on paper.
    """
    columns = {key: names[key] for key in natural_sorted(names)}
    parts = [[read_probabilities(dataset, name) for name in own] for own in columns.values()]
    values = np.column_stack(
        [part[0] if len(part) == 1 else np.sum(part, axis=0).round(15).clip(0, 1) for part in parts]
    )
    return Family(columns, {key: spellings[key] for key in columns}, values)


def _holds_probabilities(dataset: Dataset, name: str) -> bool:
    """Tell whether a column could be a class's probability: it has fractions, or is all zeros."""
    try:
        values = read_probabilities(dataset, name)
    except InputError:
        return False
    return bool(np.any((values > 0) & (values < 1)) or not values.any())


def find_patterns(names: Iterable[str], truth: Labels) -> list[str]:
    """Find the patterns, such as `p_{clase}`, for which the names hold a column for every class."""
    classes = _classes_by_slot_key(truth)
    longest = max((len(_TOKEN.findall(text)) for text in truth.spellings.values()), default=0) + 2
    classes_by_pattern: dict[str, set[str]] = defaultdict(set)
    for name in names:
        edges = [0, *(token.end() for token in _TOKEN.finditer(name))]
        for k, start in enumerate(edges):
            for end in edges[k + 1 : k + 1 + longest]:
                if (key := classes.get(_slot_key(name[start:end]))) is not None:
                    classes_by_pattern[f"{name[:start]}{SLOT}{name[end:]}"].add(key)
    return [pattern for pattern, keys in classes_by_pattern.items() if len(keys) == len(truth.keys)]


def columns_like(header: Iterable[str], pattern: str) -> dict[str, str]:
    """Return the columns that fit the pattern, each with the text that stands in its slot."""
    before, _, after = map(re.escape, pattern.partition(SLOT))
    return {name: match[1] for name in header if (match := re.fullmatch(f"{before}(.+){after}", name, re.I))}


def vector_pattern(name: str) -> str:
    """Return the pattern of the columns into which a column of vectors is spread."""
    return f"{name}[{SLOT}]"


def columns_of_classes(slots: Mapping[str, str], classes: Iterable[str]) -> list[str]:
    """Return the columns whose slot holds one of these classes."""
    known = set(map(_slot_key, classes))
    return [name for name, slot in slots.items() if _slot_key(slot) in known]


def _classes_by_slot_key(truth: Labels) -> dict[str, str]:
    """Index the classes' keys by the form in which a column's name may hold them."""
    return {_slot_key(key): key for key in truth.keys}


def _slot_key(label: str) -> str:
    """Return a label's key with its inner separators as spaces: R and SAS write dots or underscores."""
    return re.sub(r"(?<=[^\W_])[ ._-]+(?=[^\W_])", " ", label_key(label)) if label == label.strip() else ""


def index_in(key: str) -> int | None:
    """Return the index that a label's key stands for: `2`, or `LABEL_2` as Transformers writes it."""
    match = re.fullmatch(r"(?:label_)?([0-9]{1,9})", key)
    return int(match[1]) if match else None


def _without_index_prefix(labels: Labels, truth: Labels) -> Labels:
    """Read `LABEL_1` as the class 1, if the classes are the indexes themselves."""
    if truth.keys != list(map(str, range(len(truth.keys)))):
        return labels
    if not all(key.startswith("label_") and index_in(key) is not None for key in labels.keys):
        return labels
    keys = [str(index_in(key)) for key in labels.keys]
    if len(set(keys)) < len(keys):
        return labels
    return Labels({key: truth.spellings.get(key, key) for key in keys}, labels.codes)


def _are_foreign_indexes(keys: Iterable[str], truth: Labels) -> bool:
    """Tell whether the keys are 0, 1, 2… and neither cover the classes nor are all classes themselves."""
    distinct = set(keys)
    if len(distinct) < 2 or distinct != set(map(str, range(len(distinct)))):
        return False
    return not (distinct <= truth.spellings.keys() or truth.spellings.keys() <= distinct)


def _refuse_indexed_columns(pattern: str, slots: Mapping[str, str], truth: Labels) -> None:
    """Refuse a family whose columns are numbered from 0 while the classes are not.

    Columns 0 to 2 do not name the classes 1 to 3. But with classes -1 and 1, column 1 is that of class 1.
    """
    indexes = [key for key in map(label_key, slots.values()) if key.isdecimal()]
    if _are_foreign_indexes(indexes, truth) and not ("1" in truth.spellings and split_no_and_yes(truth.keys)):
        classes = list(truth.spellings.values())
        raise InputError(
            "columns_named_by_index",
            [_class_order_choice(classes)],
            pattern=pattern,
            last=len(indexes) - 1,
            classes=classes,
        )


def _refuse_indexed_predictions(name: str, keys: Collection[str], truth: Labels) -> None:
    """Refuse predictions that give each class's index. A bare 0 and 1 pass: they mean flagged or not."""
    indexes = list(map(index_in, keys))
    if not keys or not all(index in range(len(truth.keys)) for index in indexes):
        return
    is_prefixed = not any(map(str.isdecimal, keys))
    if is_prefixed or (len(keys) > 2 and _are_foreign_indexes(keys, truth)):
        classes = list(truth.spellings.values())
        raise InputError(
            "predictions_are_indexes", [_class_order_choice(classes)], column=name, classes=classes
        )


def _class_order_choice(classes: list[str]) -> Choice:
    """Offer these classes as the meaning of the indexes 0, 1, 2…, written as a line of CSV."""
    cells = ['"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text for text in classes]
    return Choice({"class_order": ",".join(cells)}, Message("indexes_follow_this_order"))
