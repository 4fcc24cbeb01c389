"""Which candidates are the models, when the user names none, and what stops that guess."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.messages import joined, listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles import evidence
from informe.reading.roles.ambiguity import MOST_READINGS, Alternative, AmbiguityError
from informe.reading.roles.evidence import EQUIVOCAL_NAMES, Says, says
from informe.reading.roles.models import (
    Family,
    ModelColumn,
    columns_like,
    family_model,
    patterns_in,
    read_model,
)
from informe.reading.table import loose
from informe.reading.values.labels import Labels, key_of

# MERGED: The columns that could be models, and why each of the others is not.

_FRACTION = re.compile(r"\s*(0?[.,]\d+|[\d.,]+\s*%)\s*")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The truth, as the yardstick of the other columns."""

    name: str
    labels: Labels
    positive: str | None
    counts: Ints | None = None
    is_guessed: bool = False  # by its name

    @cached_property
    def weights(self) -> Floats:
        known = (self.labels.codes >= 0).astype(np.float64)
        return known if self.counts is None else known * self.counts

    def association(self, values: Floats, key: str | None = None) -> evidence.Association:
        """With one class; by default, the positive one."""
        return evidence.association(values, self.labels.among({key or self.positive or ""}), self.weights)


@dataclass(frozen=True, eq=False)
class Candidates:
    models: Sequence[ModelColumn]  # in the order of the columns
    logits: Sequence[str]  # patterns, which are a model only on the user's word
    set_aside: dict[str, str]  # columns, with what each seems to be instead

    @property
    def labels(self) -> dict[str, Labels]:
        return {model.name: model.values for model in self.models if isinstance(model.values, Labels)}

    @property
    def numbers(self) -> dict[str, Floats]:
        return {model.name: model.values for model in self.models if isinstance(model.values, np.ndarray)}

    def without(self, names: Collection[str]) -> "Candidates":
        return replace(self, models=[model for model in self.models if model.name not in names])


def candidates(dataset: Dataset, truth: Outcomes, taken: Collection[str]) -> Candidates:
    names = [name for name in dataset.header if name and name not in taken]
    readable = [model for name in names if (model := _single(dataset, name, truth.labels))]
    found = Candidates(readable, (), {})
    ranks = dict.fromkeys(_ranks(found, truth), "un puesto en una lista ordenada")
    found = _with_patterns(dataset, found.without(ranks), truth)
    roles = {model.name: role for model in found.models if (role := _other_role(model, found, truth))}
    found = replace(found.without(roles), set_aside=ranks | roles)
    for name in filter(dataset.has, names):
        if not found.models or says(name, Says.PREDICTION, Says.SCORE):
            for table in dataset.tables:
                table.refuse_uncalculated(name)
    return found


def is_plainly_a_model(model: ModelColumn) -> bool:
    if isinstance(model.values, Labels):
        return says(model.name, Says.PREDICTION)
    if isinstance(model.values, Family):
        return True
    return model.kind == "probability" and bool(np.any((model.values > 0) & (model.values < 1)))


def is_identifier(name: str, values: Floats) -> bool:
    if says(name, Says.ID, Says.ROW_NUMBER, Says.CODE):
        return evidence.are_whole(values)
    return not says(name, Says.PREDICTION, Says.SCORE, Says.RANK) and evidence.count_the_rows(values)


def _other_role(model: ModelColumn, found: Candidates, truth: Outcomes) -> str | None:
    name, values = model.name, model.values
    if isinstance(values, Labels):
        if _is_a_copy(model, truth.labels) and not _is_the_only_prediction(model, found):
            return "una copia de la clase real"
        if says(name, Says.HIT) and _marks_hits(name, values, found, truth.labels):
            return "la marca de los aciertos"
    elif isinstance(values, np.ndarray):
        if is_identifier(name, values):
            return "un identificador"
        looks_like_weights = says(name, Says.WEIGHT) or evidence.are_sampling_weights(values, truth.labels)
        if looks_like_weights and not says(name, Says.PREDICTION, Says.SCORE):
            return "un peso de muestreo, que se indica con --peso"
    return None


def _is_a_copy(model: ModelColumn, truth: Labels) -> bool:
    assert isinstance(model.values, Labels)
    known = (truth.codes >= 0) & ~model.missing
    return bool(known.any() and (model.values.positions_in(truth.keys) == truth.codes)[known].all())


def _is_the_only_prediction(model: ModelColumn, found: Candidates) -> bool:
    if not is_plainly_a_model(model):
        return False
    return not any(is_plainly_a_model(other) for other in found.models if other is not model)


def _marks_hits(name: str, marks: Labels, found: Candidates, truth: Labels) -> bool:
    """Its name is enough, unless that speaks of a prediction too."""
    answers = (said.positions_in(truth.keys) for other, said in found.labels.items() if other != name)
    return not says(name, Says.PREDICTION) or any(
        evidence.tells_agreement(marks, truth.codes, said) for said in answers
    )


def _ranks(found: Candidates, truth: Outcomes) -> Iterator[str]:
    """Of a model's likeliest classes, listed in order with their probabilities, all but the first class."""
    labels, numbers, keys = found.labels, found.numbers, truth.labels.keys
    for first, *rest in _series(labels):
        best = labels[first].positions_in(keys)
        # With two values, they may be a 0/1 column for each class.
        is_a_list = len(labels[first].keys) > 2 or says(first, Says.RANK)
        if is_a_list and all(evidence.never_agree(best, labels[name].positions_in(keys)) for name in rest):
            yield from rest
    for series in _series(numbers):
        columns = [numbers[name] for name in series]
        if not evidence.fall_in_every_row(columns):
            continue
        # Two columns that fall are no evidence: a rare class is the less likely one in every row.
        is_a_list = len(series) > 2 and evidence.share_one_whole(columns)
        if says(series[0], Says.RANK) or (is_a_list and not _rise_with_their_classes(columns, truth)):
            yield from series


def _series(names: Collection[str]) -> list[list[str]]:
    """The sets of names that differ only in their last number, each in the order of that number."""
    found = defaultdict(list)
    for name in names:
        if parts := re.fullmatch(r"(.*?)(\d{1,9})(\D*)", name):
            found[parts[1], parts[3]].append((int(parts[2]), name))
    return [[name for _, name in sorted(series)] for series in found.values() if len(series) > 1]


def _rise_with_their_classes(columns: Sequence[Floats], truth: Outcomes) -> bool:
    keys = truth.labels.keys
    if len(columns) != len(keys):
        return False
    rises = [truth.association(values, key).z for values, key in zip(columns, keys, strict=True)]
    return min(rises) > 0 and sum(rises) > evidence.CLEAR * np.sqrt(len(rises))


def _with_patterns(dataset: Dataset, found: Candidates, truth: Outcomes) -> Candidates:
    """A column for each class is one model, and none of those columns is a model alone."""
    free = {model.name: model for model in found.models}
    families, logits = [], []
    for pattern in patterns_in(list(free), truth.labels):
        family = _family(dataset, pattern, truth.labels)
        if family and set(family.columns) <= free.keys():
            families.append(family)
            members = list(family.columns)
        elif members := _logits(pattern, found.without(set(dataset.header) - free.keys()), truth):
            logits.append(pattern)
        for name in members:
            del free[name]
    models = sorted([*families, *free.values()], key=lambda model: dataset.header.index(model.columns[0]))
    return replace(found, models=models, logits=logits)


def _family(dataset: Dataset, pattern: str, truth: Labels) -> ModelColumn | None:
    try:
        model = family_model(dataset, pattern, truth, truth.keys)
    except InputError:
        return None
    assert isinstance(model.values, Family)
    values = model.values.values[~model.missing]
    if model.values.adds_up or len(truth.keys) > 2:
        return model
    # `modelo_0` and `modelo_1` may be two models, and then they rise together; two inputs are unrelated.
    together = np.sum((values[:, 0] - values[:, 0].mean()) * (values[:, 1] - values[:, 1].mean()))
    chance = 0 if says(pattern, Says.PREDICTION, Says.SCORE) else np.sqrt(len(values)) * values.std(0).prod()
    return model if together < -evidence.CLEAR * chance else None


def _logits(pattern: str, found: Candidates, truth: Outcomes) -> list[str]:
    """The pattern's columns, if they are logits: called so or, with some negative, acting so."""
    numbers = found.numbers
    by_class = {key_of(slot): name for name, slot in columns_like(numbers, pattern).items()}
    if not by_class.keys() >= set(truth.labels.keys):
        return []
    names = [by_class[key] for key in truth.labels.keys]
    if says(pattern, Says.LOGIT):
        return names
    columns = np.array([numbers[name] for name in names])
    if not (columns < 0).any():
        return []
    # A row's logits may share any offset, which hides how each goes with its class but never reverses it.
    pairs = zip(columns, truth.labels.keys, strict=True)
    if any(truth.association(values, key).z < -evidence.CLEAR for values, key in pairs):
        return []
    return names if _rise_with_their_classes(list(columns - columns.mean(axis=0)), truth) else []


def _single(dataset: Dataset, name: str, truth: Labels) -> ModelColumn | None:
    try:
        model = read_model(dataset, name, truth)
    except InputError:
        if _mostly_fractions(dataset, name):
            raise  # a model with a faulty cell must not vanish from the report
        return None
    return None if model.missing.all() else model


def _mostly_fractions(dataset: Dataset, name: str) -> bool:
    table = dataset.tables[0]
    cells = table.columns[table.header.index(name)]
    if pa.types.is_nested(cells.type):
        return False
    texts = cells[:200].drop_null().cast(pa.string()).to_pylist()
    return sum(bool(_FRACTION.fullmatch(text)) for text in texts) > 0.8 * len(texts)


_MOST_LABELS_TRIED = 5  # beside each number, as the label that it may be the confidence in
_ENOUGH_CASES = 100  # for a model of any use to show it


def guess_models(found: Candidates, truth: Outcomes, title: str) -> list[ModelColumn]:
    """A lone candidate, or else those that are plainly models, if the data bear them all out."""
    if truth.positive is None and len(found.numbers) < len(found.models):
        found = found.without(found.numbers)  # one number for each case cannot tell three classes apart
    is_alone = len(found.models) == 1 and not found.logits
    chosen = [model for model in found.models if is_alone or is_plainly_a_model(model)]
    numbers = {model.name: model.values for model in chosen if isinstance(model.values, np.ndarray)}
    causes = [f"No se sabe qué columnas de {title} son modelos."]
    for name, label in _confidences(numbers, found, truth).items():
        causes.append(
            f"{quoted(name)} parece la confianza en la respuesta de {quoted(label)}, "
            "y no la probabilidad de una clase."
        )
    if len(causes) == 1 and (inputs := _inputs(found.models, truth)):
        causes.append(f"Que vaya de 0 a 1 no basta para tomar por un modelo {listed(inputs, 'ni')}.")
    if chosen and len(causes) == 1:
        return chosen
    raise which_models(found, truth, " ".join(causes))


def which_models(found: Candidates, truth: Outcomes, cause: str) -> AmbiguityError:
    if alternatives := list(_alternatives(found, truth)):
        return AmbiguityError(cause, alternatives)
    roles = [f"{quoted(name)} parece {role}" for name, role in found.set_aside.items()]
    reasons = f" {joined(roles, most=5)}." if roles else ""
    return AmbiguityError(
        f"{cause}{reasons} Indique con --modelo la que tiene las puntuaciones o las clases predichas."
    )


def label_behind(values: Floats, labels: Mapping[str, Labels], truth: Outcomes) -> str | None:
    """If the numbers are the confidence in a predicted label, the column of that label."""

    def rise_with_hits(name: str) -> float:
        right = labels[name].positions_in(truth.labels.keys) == truth.labels.codes
        return evidence.association(values, right, truth.weights).correlation

    names = [name for name in labels if says(name, Says.PREDICTION)] or list(labels)
    fitting = [
        name
        for name in names[:_MOST_LABELS_TRIED]
        if evidence.is_confidence(values, labels[name], truth.labels, truth.weights)
    ]
    if not fitting or any(evidence.follows_from(labels[name], values) for name in names):
        return None
    return max(fitting, key=rise_with_hits)


def _confidences(numbers: Mapping[str, Floats], found: Candidates, truth: Outcomes) -> dict[str, str]:
    labels = found.labels
    return {name: label for name, values in numbers.items() if (label := label_behind(values, labels, truth))}


def _inputs(models: Sequence[ModelColumn], truth: Outcomes) -> list[str]:
    """Probabilities that neither their names nor the truth bear out, where another column might be the model.

    They may be a model's inputs, scaled to 0..1. A constant is a baseline, not an input.
    """
    named = [model for model in models if says(model.name, Says.PREDICTION, Says.SCORE)]
    unnamed = [model for model in models if model not in named and is_plainly_a_model(model)]
    if len(models) == 1 or not unnamed or truth.positive is None:
        return []
    links = {model: _association(model, truth) for model in models}
    if not named and all(map(_is_unrelated, links.values())):
        return []
    best = max((abs(links[model].correlation) for model in named), default=0.0)
    inputs = []
    for model in unnamed:
        values, link = model.values, links[model]
        if isinstance(values, np.ndarray) and link.correlation and link.cases >= evidence.FEW_ROWS:
            is_far_behind = abs(link.correlation) < best / 3
            if _is_unrelated(link) or is_far_behind or evidence.are_stretched(values):
                inputs.append(model.name)
    return inputs


def _is_unrelated(link: evidence.Association) -> bool:
    return link.cases >= _ENOUGH_CASES and abs(link.z) < evidence.CLEAR


def _association(model: ModelColumn, truth: Outcomes) -> evidence.Association:
    key = truth.positive or truth.labels.keys[0]
    if isinstance(model.values, Labels):
        scores = np.where(model.missing, np.nan, model.values.among({key}))
    elif isinstance(model.values, np.ndarray):
        scores = model.values
    else:
        columns = list(model.values.columns)
        scores = model.values.values[:, columns.index(key) if key in columns else 0]
    return truth.association(scores, key)


def _alternatives(found: Candidates, truth: Outcomes) -> Iterator[Alternative]:
    """Each way to read the candidates as models, the likeliest first."""
    for pattern in found.logits:
        options = {"probabilities": [pattern], "kinds": [f"{pattern}=logit"]}
        yield Alternative(f"{quoted(pattern)} son los logits de un modelo", options)
    confidences = _confidences(found.numbers, found, truth)
    for name, label in confidences.items():
        yield from _with_confidence(name, label, found, truth)

    rest = found.without({*confidences, *confidences.values()}).models
    links = {model: _association(model, truth) for model in rest}
    related = [model for model in rest if not _is_unrelated(links[model])]
    if related or confidences or found.logits:  # the others are then no reading of these data
        rest = related
    doubtful = _inputs([model for model in found.models if model.name not in confidences], truth)
    likely = [model.name for model in related if model.name not in doubtful and links[model].z > 0]
    if 1 < len(likely) <= MOST_READINGS:
        yield Alternative(f"{listed(likely)} son modelos", {"models": likely})
    for model in sorted(rest, key=lambda model: (model.name in doubtful, -abs(links[model].z))):
        options = {"models": [model.name]}
        if isinstance(model.values, np.ndarray) and links[model].z <= -evidence.CLEAR:
            options["lower_is_positive"] = [model.name]
        yield Alternative(f"el modelo es {quoted(model.name)}", options)


def _with_confidence(name: str, label: str, found: Candidates, truth: Outcomes) -> Iterator[Alternative]:
    """Only with two classes does a confidence give the probability of each."""
    is_usable = len(truth.labels.keys) == 2 and np.nanmax(found.numbers[name]) <= 1
    confidence = {"confidence": name} if is_usable else {}
    yield Alternative(f"la predicción es {quoted(label)}", {"models": [label], **confidence})
    # A confidence goes with two columns' agreeing, whichever of them is the truth.
    if truth.is_guessed and loose(truth.name) in EQUIVOCAL_NAMES and not says(label, Says.PREDICTION):
        yield Alternative(
            f"la predicción es {quoted(truth.name)}, y la clase real, {quoted(label)}",
            {"truth": label, "models": [truth.name], **confidence},
        )
