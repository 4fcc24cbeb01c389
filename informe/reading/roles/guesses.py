"""Guessing the models when the user names none.

The columns that could be models are the candidates. A guess among them stands only if the data bear it out.
Otherwise it is refused, with a choice for each way of reading them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from informe.arrays import Floats, Ints
from informe.errors import MOST_CHOICES, Choice, InputError
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles import evidence
from informe.reading.roles.evidence import AMBIGUOUS_NAMES, NameHint, name_suggests
from informe.reading.roles.models import (
    Family,
    ModelColumn,
    columns_like,
    find_patterns,
    read_family_model,
    read_model,
)
from informe.reading.table import normalised_name
from informe.reading.values.labels import Labels, label_key
from informe.records import Record

_FRACTION = re.compile(r"\s*(0?[.,]\d+|[\d.,]+\s*%)\s*")
_MOST_LABELS_TRIED = 5  # beside each number, as the label that it may be the confidence in
_ENOUGH_CASES = 100  # for a model of any use to show it


class TruthColumn(Record, eq=False):
    """The column of true classes, against which the other columns are tested."""

    name: str
    labels: Labels
    positive: str | None
    counts: Ints | None = None
    is_guessed: bool = False  # the user did not name it: it was taken for its usual name

    @cached_property
    def weights(self) -> Floats:
        """The number of cases in each row, or zero where the class is unknown."""
        known = (self.labels.codes >= 0).astype(np.float64)
        return known if self.counts is None else known * self.counts

    def association(self, values: Floats, key: str | None = None) -> evidence.Association:
        """Correlate the values with being of one class; by default, the positive one."""
        return evidence.association(values, self.labels.among({key or self.positive or ""}), self.weights)


class Candidates(Record, eq=False):
    """The columns that could be models, and those that seem to be something else."""

    models: Sequence[ModelColumn]  # in the order of the columns
    logits: Sequence[str]  # patterns, which are a model only on the user's word
    set_aside: dict[str, Message]  # columns, with what each seems to be instead

    @property
    def labels(self) -> dict[str, Labels]:
        """The candidates that hold predicted classes, by name."""
        return {model.name: model.values for model in self.models if isinstance(model.values, Labels)}

    @property
    def numbers(self) -> dict[str, Floats]:
        """The candidates that hold one number for each case, by name."""
        return {model.name: model.values for model in self.models if isinstance(model.values, np.ndarray)}

    def without(self, names: Collection[str]) -> "Candidates":
        """Return the candidates less those with these names."""
        return replace(self, models=[model for model in self.models if model.name not in names])


def find_candidates(dataset: Dataset, truth: TruthColumn, taken: Collection[str]) -> Candidates:
    """Find the columns, among those not `taken`, that can be read as a model and have no other role."""
    names = [name for name in dataset.header if name and name not in taken]
    readable = [model for name in names if (model := _try_column(dataset, name, truth.labels))]
    pool = Candidates(readable, (), {})
    ranks = dict.fromkeys(_top_k_columns(pool, truth), Message("role_rank"))
    pool = _group_families(dataset, pool.without(ranks), truth)
    roles = {model.name: role for model in pool.models if (role := _other_role(model, pool, truth))}
    pool = replace(pool.without(roles), set_aside=ranks | roles)
    for name in filter(dataset.has, names):
        if not pool.models or name_suggests(name, NameHint.PREDICTION, NameHint.SCORE):
            for table in dataset.tables:
                table.refuse_uncalculated(name)
    return pool


def _try_column(dataset: Dataset, name: str, truth: Labels) -> ModelColumn | None:
    """Read one column as a model, or return None if it cannot be one or is empty."""
    try:
        model = read_model(dataset, name, truth)
    except InputError:
        if _mostly_fractions(dataset, name):
            raise  # a model with a faulty cell must not vanish from the report
        return None
    return None if model.missing.all() else model


def _mostly_fractions(dataset: Dataset, name: str) -> bool:
    """Tell whether most of a column's first cells are written like 0,25 or 25 %.

    In a column that is named as a model, each value counts once: «error» may fill any share of its rows.
    """
    table = dataset.tables[0]
    cells = table.columns[table.header.index(name)]
    if pa.types.is_nested(cells.type):
        return False
    samples = [cells, cells.unique()] if is_named_as_a_model(name) else [cells]
    for sample in samples:
        texts = sample[:200].drop_null().cast(pa.string()).to_pylist()
        if sum(bool(_FRACTION.fullmatch(text)) for text in texts) > 0.8 * len(texts):
            return True
    return False


def _top_k_columns(pool: Candidates, truth: TruthColumn) -> Iterator[str]:
    """Yield the columns of a top-k list of classes and their probabilities, except the top class."""
    labels, numbers, keys = pool.labels, pool.numbers, truth.labels.keys
    for first, *rest in _numbered_series(labels):
        best = labels[first].positions_in(keys)
        # With two values, they may be a 0/1 column for each class.
        is_a_list = len(labels[first].keys) > 2 or name_suggests(first, NameHint.RANK)
        if is_a_list and all(evidence.never_agree(best, labels[name].positions_in(keys)) for name in rest):
            yield from rest
    for series in _numbered_series(numbers):
        columns = [numbers[name] for name in series]
        if not evidence.descend_in_every_row(columns):
            continue
        # Two columns that fall are no evidence: a rare class is the less likely one in every row.
        is_a_list = len(series) > 2 and evidence.sum_to_at_most_one(columns)
        if name_suggests(series[0], NameHint.RANK) or (
            is_a_list and not _rise_with_their_classes(columns, truth)
        ):
            yield from series


def _numbered_series(names: Collection[str]) -> list[list[str]]:
    """Group the names that differ only in their last number, each group in the order of that number."""
    by_stem = defaultdict(list)
    for name in names:
        if parts := re.fullmatch(r"(.*?)(\d{1,9})(\D*)", name):
            by_stem[parts[1], parts[3]].append((int(parts[2]), name))
    return [[name for _, name in sorted(series)] for series in by_stem.values() if len(series) > 1]


def _group_families(dataset: Dataset, pool: Candidates, truth: TruthColumn) -> Candidates:
    """Replace each set of columns, one for each class, with a single family or a pattern of logits."""
    free = {model.name: model for model in pool.models}
    families, logits = [], []
    for pattern in find_patterns(list(free), truth.labels):
        family = _try_family(dataset, pattern, truth.labels)
        if family and set(family.columns) <= free.keys():
            families.append(family)
            members = list(family.columns)
        elif members := _logit_columns(pattern, pool.without(set(dataset.header) - free.keys()), truth):
            logits.append(pattern)
        for name in members:
            del free[name]
    models = sorted([*families, *free.values()], key=lambda model: dataset.header.index(model.columns[0]))
    return replace(pool, models=models, logits=logits)


def _try_family(dataset: Dataset, pattern: str, truth: Labels) -> ModelColumn | None:
    """Read a pattern's columns as one model, or return None if they are not one model's probabilities."""
    try:
        model = read_family_model(dataset, pattern, truth, truth.keys)
    except InputError:
        return None
    assert isinstance(model.values, Family)
    values = model.values.values[~model.missing]
    if model.values.adds_up or len(truth.keys) > 2:
        return model
    # `modelo_0` and `modelo_1` may be two models, and then they rise together; two inputs are unrelated.
    covariation = np.sum((values[:, 0] - values[:, 0].mean()) * (values[:, 1] - values[:, 1].mean()))
    chance = (
        0
        if name_suggests(pattern, NameHint.PREDICTION, NameHint.SCORE)
        else np.sqrt(len(values)) * values.std(0).prod()
    )
    return model if covariation < -evidence.SIGNIFICANT_Z * chance else None


def _logit_columns(pattern: str, pool: Candidates, truth: TruthColumn) -> list[str]:
    """Return a pattern's columns if they are logits: named so, or partly negative and acting so."""
    numbers = pool.numbers
    by_class = {label_key(slot): name for name, slot in columns_like(numbers, pattern).items()}
    if not by_class.keys() >= set(truth.labels.keys):
        return []
    names = [by_class[key] for key in truth.labels.keys]
    if name_suggests(pattern, NameHint.LOGIT):
        return names
    columns = np.array([numbers[name] for name in names])
    if not (columns < 0).any():
        return []
    # A row's logits may share any offset, which hides how each goes with its class but never reverses it.
    pairs = zip(columns, truth.labels.keys, strict=True)
    if any(truth.association(values, key).z < -evidence.SIGNIFICANT_Z for values, key in pairs):
        return []
    return names if _rise_with_their_classes(list(columns - columns.mean(axis=0)), truth) else []


def _rise_with_their_classes(columns: Sequence[Floats], truth: TruthColumn) -> bool:
    """Tell whether there is a column for each class, and each one is higher in its own class."""
    keys = truth.labels.keys
    if len(columns) != len(keys):
        return False
    z_scores = [truth.association(values, key).z for values, key in zip(columns, keys, strict=True)]
    return min(z_scores) > 0 and sum(z_scores) > evidence.SIGNIFICANT_Z * np.sqrt(len(z_scores))


def _other_role(model: ModelColumn, pool: Candidates, truth: TruthColumn) -> Message | None:
    """Return what a candidate seems to be instead of a model, if anything."""
    name, values = model.name, model.values
    if isinstance(values, Labels):
        if _is_a_copy(model, truth.labels) and not _is_the_only_prediction(model, pool):
            return Message("role_copy_of_truth")
        if name_suggests(name, NameHint.HIT) and _marks_hits(name, values, pool, truth.labels):
            return Message("role_hit_mark")
    elif isinstance(values, np.ndarray):
        if is_identifier(name, values):
            return Message("role_identifier")
        looks_like_weights = name_suggests(name, NameHint.WEIGHT) or evidence.are_sampling_weights(
            values, truth.labels
        )
        if looks_like_weights and not name_suggests(name, NameHint.PREDICTION, NameHint.SCORE):
            return Message("role_weight")
    return None


def _is_a_copy(model: ModelColumn, truth: Labels) -> bool:
    """Tell whether a column of labels equals the truth wherever both are known."""
    assert isinstance(model.values, Labels)
    known = (truth.codes >= 0) & ~model.missing
    return bool(known.any() and (model.values.positions_in(truth.keys) == truth.codes)[known].all())


def _is_the_only_prediction(model: ModelColumn, pool: Candidates) -> bool:
    """Tell whether this candidate, and no other, looks like a model."""
    if not _looks_like_a_model(model):
        return False
    return not any(_looks_like_a_model(other) for other in pool.models if other is not model)


def _marks_hits(name: str, marks: Labels, pool: Candidates, truth: Labels) -> bool:
    """Tell whether a column with a name like `acierto` marks the rows that a model got right.

    The name is enough, unless it also suggests a prediction. Then the values must show it.
    """
    predictions = (codes.positions_in(truth.keys) for other, codes in pool.labels.items() if other != name)
    return not name_suggests(name, NameHint.PREDICTION) or any(
        evidence.marks_agreement(marks, truth.codes, codes) for codes in predictions
    )


def is_identifier(name: str, values: Floats) -> bool:
    """Tell whether a column of numbers is an id, by its name or because it numbers the rows."""
    if name_suggests(name, NameHint.ID, NameHint.ROW_NUMBER, NameHint.CODE):
        return evidence.are_whole(values)
    return not name_suggests(
        name, NameHint.PREDICTION, NameHint.SCORE, NameHint.RANK
    ) and evidence.are_row_numbers(values)


def guess_models(pool: Candidates, truth: TruthColumn, title: Message) -> list[ModelColumn]:
    """Take a lone candidate, or else all that look like models. Refuse if the data put one in doubt."""
    if truth.positive is None and len(pool.numbers) < len(pool.models):
        pool = pool.without(pool.numbers)  # one number for each case cannot tell three classes apart
    is_alone = len(pool.models) == 1 and not pool.logits
    chosen = [model for model in pool.models if is_alone or _looks_like_a_model(model)]
    numbers = {model.name: model.values for model in chosen if isinstance(model.values, np.ndarray)}
    confidences = _suspected_confidences(numbers, pool, truth)
    inputs = [] if confidences else _suspected_inputs(pool.models, truth)
    if chosen and not (confidences or inputs):
        return chosen
    doubt = Message("models_in_doubt", title=title, confidences=confidences, inputs=inputs)
    raise ask_for_models(pool, truth, doubt)


def is_named_as_a_model(name: str) -> bool:
    """Tell whether a column's name suggests a prediction or a score."""
    return name_suggests(name, NameHint.PREDICTION, NameHint.SCORE)


def _looks_like_a_model(model: ModelColumn) -> bool:
    """Tell whether a candidate is a family, a probability, or labels with the name of a prediction."""
    if isinstance(model.values, Labels):
        return name_suggests(model.name, NameHint.PREDICTION)
    if isinstance(model.values, Family):
        return True
    return model.kind == "probability" and bool(np.any((model.values > 0) & (model.values < 1)))


def _suspected_confidences(
    numbers: Mapping[str, Floats], pool: Candidates, truth: TruthColumn
) -> dict[str, str]:
    """Map each of these columns that seems to be a confidence to its column of predicted labels."""
    labels = pool.labels
    return {
        name: label
        for name, values in numbers.items()
        if (label := label_of_confidence(values, labels, truth))
    }


def label_of_confidence(values: Floats, labels: Mapping[str, Labels], truth: TruthColumn) -> str | None:
    """Return the column of predicted labels in which these values are the confidence, if any."""

    def rise_with_hits(name: str) -> float:
        right = labels[name].positions_in(truth.labels.keys) == truth.labels.codes
        return evidence.association(values, right, truth.weights).correlation

    names = [name for name in labels if name_suggests(name, NameHint.PREDICTION)] or list(labels)
    fitting = [
        name
        for name in names[:_MOST_LABELS_TRIED]
        if evidence.is_confidence(values, labels[name], truth.labels, truth.weights)
    ]
    if not fitting or any(evidence.follows_threshold(labels[name], values) for name in names):
        return None
    return max(fitting, key=rise_with_hits)


def _suspected_inputs(models: Sequence[ModelColumn], truth: TruthColumn) -> list[str]:
    """Return the supposed probabilities that may be a model's inputs, scaled from 0 to 1.

    Neither their names nor the truth bear them out, and another column could be the model. A constant is a
    baseline, not an input.
    """
    named = [model for model in models if name_suggests(model.name, NameHint.PREDICTION, NameHint.SCORE)]
    unnamed = [model for model in models if model not in named and _looks_like_a_model(model)]
    if len(models) == 1 or not unnamed or truth.positive is None:
        return []
    associations = {model: _association(model, truth) for model in models}
    if not named and all(map(_is_unrelated, associations.values())):
        return []
    best = max((abs(associations[model].correlation) for model in named), default=0.0)
    inputs = []
    for model in unnamed:
        values, association = model.values, associations[model]
        if (
            isinstance(values, np.ndarray)
            and association.correlation
            and association.cases >= evidence.FEW_ROWS
        ):
            is_far_behind = abs(association.correlation) < best / 3
            if _is_unrelated(association) or is_far_behind or evidence.are_min_max_scaled(values):
                inputs.append(model.name)
    return inputs


def _association(model: ModelColumn, truth: TruthColumn) -> evidence.Association:
    """Correlate a model of any kind with the positive class or, if there is none, with the first."""
    key = truth.positive or truth.labels.keys[0]
    if isinstance(model.values, Labels):
        scores = np.where(model.missing, np.nan, model.values.among({key}))
    elif isinstance(model.values, np.ndarray):
        scores = model.values
    else:
        columns = list(model.values.columns)
        scores = model.values.values[:, columns.index(key) if key in columns else 0]
    return truth.association(scores, key)


def _is_unrelated(association: evidence.Association) -> bool:
    """Tell whether a column shows no association with the truth, in enough cases for one to show."""
    return association.cases >= _ENOUGH_CASES and abs(association.z) < evidence.SIGNIFICANT_Z


def ask_for_models(pool: Candidates, truth: TruthColumn, reason: Message) -> InputError:
    """Build the refusal that asks which columns are the models, with a choice for each likely answer."""
    if choices := list(_model_choices(pool, truth)):
        return InputError("ambiguous_models", choices, reason=reason)
    roles = [Message("column_seems", column=name, role=role) for name, role in pool.set_aside.items()]
    return InputError("no_model_found", reason=reason, roles=roles)


def _model_choices(pool: Candidates, truth: TruthColumn) -> Iterator[Choice]:
    """Yield a choice for each way to read the candidates as models, the likeliest first."""
    for pattern in pool.logits:
        options = {"probabilities": [pattern], "kinds": [f"{pattern}=logit"]}
        yield Choice(options, Message("pattern_holds_logits", pattern=pattern))
    confidences = _suspected_confidences(pool.numbers, pool, truth)
    for name, label in confidences.items():
        yield from _confidence_choices(name, label, pool, truth)

    rest = pool.without({*confidences, *confidences.values()}).models
    associations = {model: _association(model, truth) for model in rest}
    related = [model for model in rest if not _is_unrelated(associations[model])]
    if related or confidences or pool.logits:  # the others are then no reading of these data
        # A weak model that is named as one must still come before the inputs that do better.
        has_named = confidences or pool.logits or any(is_named_as_a_model(model.name) for model in related)
        rest = [
            each for each in rest if each in related or (not has_named and is_named_as_a_model(each.name))
        ]
    doubtful = _suspected_inputs([model for model in pool.models if model.name not in confidences], truth)

    def likely_inputs_last(model: ModelColumn) -> tuple[bool, bool, bool]:
        return model.name in doubtful, not is_named_as_a_model(model.name), not _looks_like_a_model(model)

    rest = sorted(rest, key=likely_inputs_last)
    likely = [model.name for model in rest if model.name not in doubtful and associations[model].z > 0]
    if 1 < len(likely) <= MOST_CHOICES:
        yield Choice({"models": likely}, Message("models_are", columns=likely))
    for model in sorted(rest, key=lambda model: (likely_inputs_last(model), -abs(associations[model].z))):
        options = {"models": [model.name]}
        if isinstance(model.values, np.ndarray) and associations[model].z <= -evidence.SIGNIFICANT_Z:
            options["lower_is_positive"] = [model.name]
        yield Choice(options, Message("model_is", column=model.name))


def _confidence_choices(name: str, label: str, pool: Candidates, truth: TruthColumn) -> Iterator[Choice]:
    """Yield the choices that read a column as the confidence in a predicted label.

    The confidence is used only with two classes, where it gives the probability of each.
    """
    is_usable = len(truth.labels.keys) == 2 and np.nanmax(pool.numbers[name]) <= 1
    confidence = {"confidence": name} if is_usable else {}
    yield Choice({"models": [label], **confidence}, Message("prediction_is", column=label))
    # A confidence goes with two columns' agreeing, whichever of them is the truth.
    if (
        truth.is_guessed
        and normalised_name(truth.name) in AMBIGUOUS_NAMES
        and not name_suggests(label, NameHint.PREDICTION)
    ):
        swapped = Message("prediction_and_truth_are", prediction=truth.name, truth=label)
        yield Choice({"truth": label, "models": [truth.name], **confidence}, swapped)
