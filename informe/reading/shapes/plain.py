"""The models' columns in the plain shape: vectors spread out, indexes named and logits made probabilities."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.errors import InputError
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset, is_out_of_range
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import Says, says
from informe.reading.roles.models import SLOT, classes_flag, patterns_in, predicted_labels, vector_pattern
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.classes import with_named_columns, with_named_predictions, with_named_truth
from informe.reading.shapes.vectors import holds_vectors, vectors, with_probabilities
from informe.reading.table import Table, meant_by, no_cells
from informe.reading.values.labels import Labels, in_order, key_of
from informe.results.audit import Earlier
from informe.settings.validation import Settings
from informe.shell import command_line


def with_plain_models(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """Data that are plain already cost a glance at each column."""
    in_cells = _vector_columns(dataset, settings)
    logits = [name for name, kind in settings.kinds.items() if kind == "logit"]
    if not (in_cells or logits or settings.class_order):
        return without_lists(dataset)

    truth_name = truth_column(dataset, with_earlier_truth(dataset, settings, earlier).truth)
    truth = read_truth(without_lists(dataset), truth_name, settings, earlier.classes if earlier else ())
    classes = list(settings.class_order) or _classes(truth, earlier)
    taken = {truth_name, *map(dataset.name, settings.columns())}
    in_cells = [name for name in in_cells if name not in taken and not _holds_classes(dataset, name, truth)]
    if not _named(settings):
        in_cells = _unasked_vectors(dataset, in_cells, truth, taken, len(classes))

    for name in in_cells:
        dataset = spread(dataset, name, classes, settings)
    dataset = without_lists(dataset)
    if settings.class_order:
        dataset = with_named_truth(dataset, truth_name, truth, classes)
        dataset = _with_named_models(dataset, settings, taken)
    for name in logits:
        dataset = with_probabilities(dataset, _spelt(dataset, name), classes)
    update = {"logits": tuple(logits), "class_order": settings.class_order}
    return replace(dataset, shape=dataset.shape.model_copy(update=update))


def plain_settings(settings: Settings, dataset: Dataset) -> Settings:
    """What the settings say of the data once they are plain. The results keep the user's own."""
    if dataset.shape.matrix_rows:
        truth, model = dataset.header
        return settings.model_copy(update={"truth": truth, "models": (model,), "kinds": {model: "label"}})
    if not (dataset.shape.vectors or dataset.shape.logits):
        return settings
    models = [_spelt(dataset, name) for name in (*settings.models, *settings.probabilities)]
    kinds = {_spelt(dataset, name): kind for name, kind in settings.kinds.items()}
    if not models and not settings.criteria:
        models = list(kinds)
    kinds = {name: "probability" if kind == "logit" else kind for name, kind in kinds.items()}
    # A pattern's columns are probabilities by definition.
    kinds = {name: kind for name, kind in kinds.items() if not (SLOT in name and kind == "probability")}
    return settings.model_copy(update={"models": tuple(models), "probabilities": (), "kinds": kinds})


def without_lists(dataset: Dataset) -> Dataset:
    if not any(pa.types.is_nested(cells.type) for table in dataset.tables for cells in table.columns):
        return dataset
    return replace(dataset, tables=list(map(with_lists_emptied, dataset.tables)))


def with_lists_emptied(table: Table) -> Table:
    """Lists that are no model, such as its inputs, keep only their names, to be listed as unused."""
    empty = no_cells(len(table.rows))
    columns = tuple(empty if pa.types.is_nested(cells.type) else cells for cells in table.columns)
    return replace(table, columns=columns)


def refuse_lists(tables: Sequence[Table], names: Sequence[str]) -> None:
    for table in tables:
        for name in names:
            if any(pa.types.is_nested(table.columns[k].type) for k in table.matches(name)):
                raise InputError(
                    f"La columna {quoted(name)} de {table.title} debe tener un valor por fila, no una lista. "
                    "Saque antes a otra columna el que interese."
                )


def _named(settings: Settings) -> list[str]:
    return [*settings.models, *settings.probabilities, *settings.kinds]


def _spelt(dataset: Dataset, typed: str) -> str:
    """How the plain data name a model: by its column or by a pattern."""
    if found := meant_by(typed, dataset.shape.vectors):
        return vector_pattern(found[0])
    return typed if SLOT in typed else dataset.name(typed)


def _vector_columns(dataset: Dataset, settings: Settings) -> list[str]:
    """Among the models named or, if there are none, among all the columns."""
    named = _named(settings)
    found = []
    for name in dataset.header:
        if named and not any(name in meant_by(typed, dataset.header) for typed in named):
            continue
        if not dataset.has(name):
            continue
        if any(holds_vectors(table.columns[table.position(name)]) for table in dataset.tables):
            found.append(name)
        elif named:
            refuse_lists(dataset.tables, [name])
    return found


def _classes(truth: Labels, earlier: Earlier | None) -> list[str]:
    spellings = {key_of(label): label for label in (earlier.classes if earlier else ())}
    spellings |= truth.in_terms_of(Labels(spellings, truth.codes)).spellings
    return [spellings[key] for key in in_order(spellings)]


def _holds_classes(dataset: Dataset, name: str, truth: Labels) -> bool:
    """A class may be an interval, which looks like a vector."""
    return predicted_labels(without_lists(dataset), name, truth) is not None


def _unasked_vectors(
    dataset: Dataset, names: list[str], truth: Labels, taken: set[str], classes: int
) -> list[str]:
    """Those that share 1 out among the classes, unless another column says that it is the model."""
    others = [name for name in dataset.header if name not in (*names, *taken) and dataset.has(name)]
    if any(says(name, Says.PREDICTION) and _holds_classes(dataset, name, truth) for name in others):
        return []
    found = []
    for name in names:
        with suppress(InputError):
            values = _values(dataset, name)
            adds_up = not (np.abs(values.sum(axis=1) - 1) > 0.005 * classes).any()
            if values.shape[1] == classes and adds_up and not is_out_of_range(values).any():
                found.append(name)
    return found


def _values(dataset: Dataset, name: str) -> Floats:
    parts = [vectors(table, name) for table in dataset.tables if len(table.rows)]
    if len({part.shape[1] for part in parts}) > 1:
        raise InputError(f"Los vectores de {quoted(name)} no miden lo mismo en todos los ficheros.")
    return np.concatenate(parts)


def spread(dataset: Dataset, name: str, classes: list[str], settings: Settings) -> Dataset:
    """A column for each class. Only classes that are the indexes themselves tell their own order."""
    values = _values(dataset, name)
    width = values.shape[1]
    if width == 1:
        return dataset.replacing([name], {name: values[:, 0]})
    if width != len(classes):
        raise InputError(
            f"Los vectores de {quoted(name)} tienen {width} valores, y hay {len(classes)} clases: "
            f"{listed(classes, most=5)}. Indique con --clases la de cada posición."
        )
    if not settings.class_order and list(map(key_of, classes)) != list(map(str, range(width))):
        raise InputError(
            f"No se sabe de qué clase es cada posición de los vectores de {quoted(name)}: scikit-learn las "
            f"ordena de menor a mayor y Spark, por frecuencia. {classes_flag(classes)}"
        )
    kind = next((kind for typed, kind in settings.kinds.items() if meant_by(typed, [name])), "probability")
    if kind != "logit" and (kind != "probability" or is_out_of_range(values).any()):
        raise InputError(
            f"Los vectores de {quoted(name)} deben ser probabilidades, de 0 a 1, o logits. "
            f"Si son logits, use --tipo {command_line(f'{name}=logit')}."
        )
    names = [vector_pattern(name).replace(SLOT, label) for label in classes]
    shape = dataset.shape.model_copy(update={"vectors": (*dataset.shape.vectors, name)})
    return replace(dataset.replacing([name], dict(zip(names, values.T, strict=True))), shape=shape)


def _with_named_models(dataset: Dataset, settings: Settings, taken: set[str]) -> Dataset:
    classes = settings.class_order
    if _named(settings):
        kinds = {_spelt(dataset, name): kind for name, kind in settings.kinds.items()}
        models = list(dict.fromkeys(_spelt(dataset, name) for name in _named(settings)))
        patterns = [name for name in models if SLOT in name]
        columns = [name for name in models if SLOT not in name and kinds.get(name, "label") == "label"]
    else:
        columns = [name for name in dataset.header if name not in taken and dataset.has(name)]
        indexes = Labels({str(k): str(k) for k in range(len(classes))}, np.empty(0, dtype=np.int64))
        patterns = patterns_in(columns, indexes)
        columns = [name for name in columns if says(name, Says.PREDICTION)] if len(columns) > 1 else columns

    for name in columns:
        dataset = with_named_predictions(dataset, name, classes, is_only_use=not patterns)
    from_vectors = set(map(vector_pattern, dataset.shape.vectors))
    for pattern in patterns:
        if pattern not in from_vectors:
            dataset = with_named_columns(dataset, pattern, classes)
    return dataset
