"""The models' columns in the plain shape: vectors expanded, indexes named and logits made probabilities."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.reading.dataset import Dataset, is_out_of_range
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.roles.guesses import TruthColumn
from informe.reading.roles.models import (
    SLOT,
    columns_like,
    find_patterns,
    index_in,
    predicted_labels,
    vector_pattern,
)
from informe.reading.roles.sampling import read_counts
from informe.reading.roles.strays import LabelReview
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.class_order import better_order, question_class_order
from informe.reading.shapes.classes import with_named_columns, with_named_predictions, with_named_truth
from informe.reading.shapes.labelled import (
    column_of_labels,
    holds_labelled_numbers,
    numbers_by_class,
    pairs_with_labels,
    read_pairs,
)
from informe.reading.shapes.vectors import holds_vectors, vectors, with_probabilities
from informe.reading.table import Table, empty_column, matching_names
from informe.reading.values.labels import Labels, label_key, natural_sorted
from informe.results.audit import Earlier
from informe.settings.validation import Settings

_MISFITS = ("vector_misfits_classes", "class_order_lacks_classes", "cell_lacks_classes")


def with_plain_models(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """Expand vectors, replace class indexes and convert logits. Plain data are returned almost at once."""
    dataset = dataset.read_with(settings)
    vector_columns = _vector_columns(dataset, settings)
    logits = [name for name, kind in settings.kinds.items() if kind == "logit"]
    _question_numbered_columns(dataset, settings, earlier)
    if not (vector_columns or logits or settings.class_order):
        return without_lists(dataset)

    truth_name = truth_column(dataset, with_earlier_truth(dataset, settings, earlier).truth)
    truth = read_truth(without_lists(dataset), truth_name, settings, earlier.classes if earlier else ())
    classes = list(settings.class_order) or _sorted_classes(truth, earlier)
    taken = {truth_name, *map(dataset.name, settings.columns())}
    vector_columns = [
        name for name in vector_columns if name not in taken and not _holds_classes(dataset, name, truth)
    ]
    if not _named_models(settings):
        vector_columns = _guess_model_vectors(dataset, vector_columns, truth, taken, classes)

    try:
        for name in vector_columns:
            dataset = expand_vectors(dataset, name, classes, settings, truth)
        dataset = without_lists(dataset)
        if settings.class_order:
            dataset = with_named_truth(dataset, truth_name, truth, classes)
    except InputError as error:
        if error.code in _MISFITS:  # the class too many may be a value such as «pendiente»
            outcomes = TruthColumn(truth_name, truth, None, read_counts(dataset, settings))
            known = earlier.classes if earlier else ()
            LabelReview(without_lists(dataset), settings, outcomes, (), known).ask_about_truth()
        raise
    if settings.class_order:
        dataset = _with_named_models(dataset, settings, taken)
    for name in logits:
        dataset = with_probabilities(dataset, _plain_name(dataset, name), classes)
    update = {"logits": tuple(logits), "class_order": settings.class_order}
    return replace(dataset, shape=dataset.shape.model_copy(update=update))


def plain_settings(settings: Settings, dataset: Dataset) -> Settings:
    """Restate the settings in terms of the plain columns. The results keep the user's own settings."""
    if dataset.shape.matrix_rows:
        truth, model = dataset.header
        return settings.model_copy(update={"truth": truth, "models": (model,), "kinds": {model: "label"}})
    if sources := dataset.shape.model_sources:
        settings = settings.model_copy(update={"models": tuple(sources), "probabilities": ()})
    if not (dataset.shape.vectors or dataset.shape.logits):
        return settings
    models = [_plain_name(dataset, name) for name in (*settings.models, *settings.probabilities)]
    kinds = {_plain_name(dataset, name): kind for name, kind in settings.kinds.items()}
    if not models and not settings.criteria:
        models = list(kinds)
    kinds = {name: "probability" if kind == "logit" else kind for name, kind in kinds.items()}
    # A pattern's columns are probabilities by definition.
    kinds = {name: kind for name, kind in kinds.items() if not (SLOT in name and kind == "probability")}
    return settings.model_copy(update={"models": tuple(models), "probabilities": (), "kinds": kinds})


def without_lists(dataset: Dataset) -> Dataset:
    """Empty every column of lists in the dataset."""
    if not any(pa.types.is_nested(cells.type) for table in dataset.tables for cells in table.columns):
        return dataset
    return replace(dataset, tables=list(map(with_lists_emptied, dataset.tables)))


def with_lists_emptied(table: Table) -> Table:
    """Empty the columns of lists, such as a model's inputs. Their names stay, to be listed as unused."""
    empty = empty_column(len(table.rows))
    columns = tuple(empty if pa.types.is_nested(cells.type) else cells for cells in table.columns)
    return replace(table, columns=columns)


def refuse_lists(tables: Sequence[Table], names: Sequence[str], code: str = "column_holds_lists") -> None:
    """Refuse any of these columns that holds lists."""
    for table in tables:
        for name in names:
            if any(pa.types.is_nested(table.columns[k].type) for k in table.matches(name)):
                raise InputError(code, column=name, title=table.title)


def _named_models(settings: Settings) -> list[str]:
    return [*settings.models, *settings.probabilities, *settings.kinds]


def _plain_name(dataset: Dataset, typed: str) -> str:
    """Return the column or the pattern by which the plain data name a model."""
    if matches := matching_names(typed, dataset.shape.vectors):
        return vector_pattern(matches[0])
    return typed if SLOT in typed else dataset.name(typed)


def _vector_columns(dataset: Dataset, settings: Settings) -> list[str]:
    """List the columns of vectors among the named models or, if none is named, among all the columns."""
    named = _named_models(settings)
    columns = []
    for name in dataset.header:
        if named and not any(name in matching_names(typed, dataset.header) for typed in named):
            continue
        if not dataset.has(name):
            continue
        if any(holds_vectors(table.columns[table.position(name)]) for table in dataset.tables):
            columns.append(name)
        elif named:
            refuse_lists(dataset.tables, [name])
    return columns


def _sorted_classes(truth: Labels, earlier: Earlier | None) -> list[str]:
    spellings = {label_key(label): label for label in (earlier.classes if earlier else ())}
    spellings |= truth.in_terms_of(Labels(spellings, truth.codes)).spellings
    return [spellings[key] for key in natural_sorted(spellings)]


def _holds_classes(dataset: Dataset, name: str, truth: Labels) -> bool:
    """Tell whether a column holds predicted classes, which may be intervals that look like vectors."""
    return predicted_labels(without_lists(dataset), name, truth) is not None


def _guess_model_vectors(
    dataset: Dataset, names: list[str], truth: Labels, taken: set[str], classes: list[str]
) -> list[str]:
    """Pick the vectors that hold a probability for each class, unless another column is the prediction."""
    others = [name for name in dataset.header if name not in (*names, *taken) and dataset.has(name)]
    if any(
        name_suggests(name, NameHint.PREDICTION) and _holds_classes(dataset, name, truth) for name in others
    ):
        return []
    columns = []
    for name in names:
        with suppress(InputError):
            labels, values = _read_vectors(dataset, name, classes, are_indexed=True)
            adds_up = not (np.abs(values.sum(axis=1) - 1) > 0.005 * len(classes)).any()
            if (labels or values.shape[1] == len(classes)) and adds_up and not is_out_of_range(values).any():
                columns.append(name)
    return columns


def _read_vectors(
    dataset: Dataset, name: str, classes: list[str], are_indexed: bool
) -> tuple[list[str] | None, Floats]:
    """Read a column of vectors as a matrix, with the class of each position if the data state it."""
    if any(holds_labelled_numbers(table.columns[table.position(name)]) for table in dataset.tables):
        return numbers_by_class(dataset, name, read_pairs(dataset, name), classes, are_indexed)
    parts = [vectors(table, name) for table in dataset.tables if len(table.rows)]
    if len({part.shape[1] for part in parts}) > 1:
        raise InputError("vector_sizes_differ_by_file", column=name)
    values = np.concatenate(parts)
    if values.shape[1] > 1 and (listing := column_of_labels(dataset, values.shape[1], classes)):
        return numbers_by_class(dataset, name, pairs_with_labels(dataset, values, listing), classes, False)
    return None, values


def _question_numbered_columns(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> None:
    """Check the order of the classes in each model whose columns are numbered from 0, such as `prob_0`."""
    named = _named_models(settings)
    first_two = Labels({"0": "0", "1": "1"}, np.empty(0, dtype=np.int64))
    for pattern in dict.fromkeys(named or find_patterns(dataset.header, first_two)):
        slots = columns_like(dataset.header, pattern) if SLOT in pattern else {}
        columns = {index_in(label_key(slot)): name for name, slot in slots.items()}
        if (width := len(columns.keys() - {None})) < 2 or not columns.keys() >= set(range(width)):
            continue
        try:
            truth_name = truth_column(dataset, with_earlier_truth(dataset, settings, earlier).truth)
            truth = read_truth(
                without_lists(dataset), truth_name, settings, earlier.classes if earlier else ()
            )
            values = np.column_stack([dataset.numbers(columns[k]) for k in range(width)])
        except InputError:
            continue  # it is refused, or found to be no model, when the columns get their roles
        classes = list(settings.class_order) or _sorted_classes(truth, earlier)
        is_model = named or not (np.abs(values.sum(axis=1) - 1) > 0.005 * width).any()
        if is_model and len(classes) == width and _are_indexed(classes, settings):
            question_class_order(pattern, values, truth, classes, settings)


def _are_indexed(classes: list[str], settings: Settings) -> bool:
    """Tell whether the class of each index is known: it was given, or the classes are 0, 1, 2… themselves."""
    return bool(settings.class_order) or list(map(label_key, classes)) == list(map(str, range(len(classes))))


def expand_vectors(
    dataset: Dataset, name: str, classes: list[str], settings: Settings, truth: Labels | None = None
) -> Dataset:
    """Expand a column of vectors into a column for each class.

    The order of the classes must be given, unless the cells state it or the classes are the indexes 0, 1, 2…
    themselves. It is checked against the `truth`, if there is one.
    """
    stated, values = _read_vectors(dataset, name, classes, _are_indexed(classes, settings))
    width = values.shape[1]
    if stated:
        classes = stated
    elif width == 1:
        return dataset.replacing([name], {name: values[:, 0]})
    elif width != len(classes):
        raise InputError("vector_misfits_classes", column=name, width=width, classes=classes)
    elif not _are_indexed(classes, settings):
        order = truth and better_order(values, truth.positions_in(list(map(label_key, classes))), classes)
        choice = Choice({"class_order": order or classes}, Message("vector_positions_are_sorted"))
        raise InputError("vector_order_unknown", [choice], column=name)
    elif truth:
        question_class_order(name, values, truth, classes, settings)
    kind = next(
        (kind for typed, kind in settings.kinds.items() if matching_names(typed, [name])), "probability"
    )
    if kind != "logit" and (kind != "probability" or is_out_of_range(values).any()):
        others = {typed: kind for typed, kind in settings.kinds.items() if not matching_names(typed, [name])}
        choice = Choice({"kinds": others | {name: "logit"}}, Message("vectors_are_logits"))
        raise InputError("vectors_not_probabilities", [choice], column=name)
    names = [vector_pattern(name).replace(SLOT, label) for label in classes]
    shape = dataset.shape.model_copy(update={"vectors": (*dataset.shape.vectors, name)})
    return replace(dataset.replacing([name], dict(zip(names, values.T, strict=True))), shape=shape)


def _with_named_models(dataset: Dataset, settings: Settings, taken: set[str]) -> Dataset:
    """Replace class indexes with the classes of `--clases`, in the models' cells and column names."""
    classes = settings.class_order
    if _named_models(settings):
        kinds = {_plain_name(dataset, name): kind for name, kind in settings.kinds.items()}
        models = list(dict.fromkeys(_plain_name(dataset, name) for name in _named_models(settings)))
        patterns = [name for name in models if SLOT in name]
        columns = [name for name in models if SLOT not in name and kinds.get(name, "label") == "label"]
    else:
        columns = [name for name in dataset.header if name not in taken and dataset.has(name)]
        indexes = Labels({str(k): str(k) for k in range(len(classes))}, np.empty(0, dtype=np.int64))
        patterns = find_patterns(columns, indexes)
        columns = (
            [name for name in columns if name_suggests(name, NameHint.PREDICTION)]
            if len(columns) > 1
            else columns
        )

    for name in columns:
        dataset = with_named_predictions(dataset, name, classes, is_only_use=not patterns)
    from_vectors = set(map(vector_pattern, dataset.shape.vectors))
    for pattern in patterns:
        if pattern not in from_vectors:
            dataset = with_named_columns(dataset, pattern, classes)
    return dataset
