"""Models that are stacked, in a long table or a file each, set side by side with a column for each.

An option may name a model (`arbol`) or the column that it is read from (`prob`), which stands for them all.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from informe.arrays import Ints
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.reading.dataset import Dataset, is_out_of_range
from informe.reading.roles.audit import with_earlier_classes, with_earlier_truth
from informe.reading.roles.guesses import TruthColumn
from informe.reading.roles.lineup import choose_models
from informe.reading.roles.models import SLOT, Family, ModelColumn, columns_like, vector_pattern
from informe.reading.roles.sampling import stacked_texts
from informe.reading.roles.score_questions import question_scores
from informe.reading.roles.survey import survey_columns
from informe.reading.roles.truth import obvious_positive, read_truth, truth_column
from informe.reading.shapes.pairing import Stack, pair_rows, rows_by_column, rows_by_file
from informe.reading.shapes.plain import plain_settings, with_plain_models
from informe.reading.table import Cells, Table, matching_names
from informe.reading.values.labels import label_key
from informe.records import Record
from informe.results.audit import Earlier
from informe.settings.validation import Settings


class _StackedModel(Record, eq=False):
    """One model of a stack, read from its own rows so that a refusal names the right file and row."""

    name: str
    rows: Dataset  # in the plain shape
    source: ModelColumn
    cases: Ints  # the case of each row

    @property
    def is_small_measurement(self) -> bool:
        """Whether its numbers would pass for probabilities without their column's name, which has a unit."""
        values = self.source.values
        return (
            self.source.kind == "score"
            and isinstance(values, np.ndarray)
            and not is_out_of_range(values).any()
        )

    def columns(self) -> dict[str, Cells]:
        """Return the predictions by their new names. Numbers come parsed, as each file writes its own way."""
        values = self.source.values
        if isinstance(values, Family):
            names = [vector_pattern(self.name).replace(SLOT, text) for text in values.spellings.values()]
            return {name: pa.array(values.values[:, k], from_pandas=True) for k, name in enumerate(names)}
        if isinstance(values, np.ndarray) and not self.source.levels:
            with suppress(InputError):  # values such as «<0,01» stay as text, to be known for limits
                self.rows.numbers(self.source.name)
                return {self.name: pa.array(values, from_pandas=True)}
        return {self.name: stacked_texts(self.rows, self.source.name).combine_chunks()}


def with_a_column_per_model(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """Pair the models' rows into a row for each case. A case that a model lacks is a gap in its column."""
    truth_name = truth_column(dataset, with_earlier_truth(dataset, settings, earlier).truth)
    truth = read_truth(dataset, truth_name, settings, earlier.classes if earlier else ())
    column = dataset.name(settings.model_column) if settings.model_column else None
    rows = rows_by_column(dataset, column) if column else rows_by_file(dataset)
    chosen = _chosen_models(dataset, list(rows), settings)
    if settings.confidence and len(chosen) > 1:
        raise InputError("confidence_with_several_models")
    stack = Stack(dataset, {name: rows[name] for name in chosen}, truth.codes)
    cases = pair_rows(stack, settings)
    settings = settings.model_copy(update={"truth": truth_name})
    models = [
        _StackedModel(name, *_read_model(part, name, list(rows), settings, earlier), own)
        for (name, part), own in zip(stack.parts.items(), cases, strict=True)
    ]
    tables = _side_by_side(models, stack, {truth_name, *map(models[0].rows.name, settings.columns())})
    tables[0] = replace(tables[0], parts=dataset.files)
    shape = {
        "model_column": column,
        "model_per_file": settings.model_per_file,
        "model_sources": {model.name: model.source.name for model in models},
        "paired_rows": dataset.size - sum(len(table.rows) for table in tables),
        "vectors": tuple(model.name for model in models if isinstance(model.source.values, Family)),
        "logits": tuple(model.name for model in models if model.rows.shape.logits),
        "class_order": settings.class_order,
    }
    kinds = {model.name: "score" for model in models if model.is_small_measurement}
    return replace(
        dataset,
        tables=tables,
        unmatched=None,
        shape=dataset.shape.model_copy(update=shape),
        settings=settings.model_copy(update={"kinds": kinds}),
    )


def _chosen_models(dataset: Dataset, names: Sequence[str], settings: Settings) -> list[str]:
    """Return the models that `--modelo` names, in its order, or all of them if it names only columns."""
    chosen = []
    for typed in (*settings.models, *settings.probabilities):
        matches = matching_names(typed, names)
        if not (matches or any(_holds(table, typed) for table in dataset.tables)):
            raise InputError("neither_model_nor_column", typed=typed, models=names, header=dataset.header)
        chosen += matches
    return list(dict.fromkeys(chosen or names))


def _holds(table: Table, typed: str) -> bool:
    return bool(columns_like(table.header, typed) if SLOT in typed else table.matches(typed))


def _read_model(
    part: Dataset, name: str, names: Sequence[str], settings: Settings, earlier: Earlier | None
) -> tuple[Dataset, ModelColumn]:
    """Read the one prediction in a model's rows, and return it with those rows in the plain shape."""
    named = (*settings.models, *settings.probabilities) or tuple(settings.kinds)
    sources = [typed for typed in dict.fromkeys(named) if _holds(part.tables[0], typed)]
    if not sources:
        guessing = _for_one_model(part, None, name, names, settings)
        found = _models_in(part, guessing, earlier)[1]
        # A predicted label beside a probability is only that probability, cut at some threshold.
        sources = [model.name for model in found if model.kind != "label"] or [model.name for model in found]
        if len(sources) > 1:
            choices = [
                Choice({"models": [*settings.models, each]}, Message("prediction_is", column=each))
                for each in sources
            ]
            raise InputError("several_predictions_per_row", choices, columns=sources)
    if len(sources) > 1:
        raise InputError("several_predictions_named", columns=sources)
    own = _for_one_model(part, sources[0], name, names, settings)
    plain, (model,) = _models_in(part, own, earlier)
    question_scores(plain, [model], own)  # now, since only the parsed numbers go on to the paired rows
    return plain, model


def _for_one_model(
    part: Dataset, source: str | None, name: str, names: Sequence[str], settings: Settings
) -> Settings:
    """Restate the settings for one model's rows. Without a `source`, its column is left to a guess."""

    def columns(typed: str) -> list[str]:
        if _holds(part.tables[0], typed):
            return [typed]
        return [source] if source and name in matching_names(typed, names) else []

    update = {
        "models": (source,) if source else (),
        "probabilities": (),
        "confidence": None,
        "criteria": ()
        if any(matching_names(typed, names) for typed in settings.models)
        else settings.criteria,
        "kinds": {column: kind for typed, kind in settings.kinds.items() for column in columns(typed)},
        "order": {column: order for typed, order in settings.order.items() for column in columns(typed)},
        "missing": _with_columns_renamed(settings.missing, columns),
        # Only the first model's rows need have the columns that describe a case.
        **{
            keyword: Settings.model_fields[keyword].default
            for keyword, needed in settings.columns_by_keyword().items()
            if keyword not in ("truth", "order") and not all(map(part.has, needed))
        },
    }
    return settings.model_copy(update=update)


def _models_in(
    part: Dataset, settings: Settings, earlier: Earlier | None
) -> tuple[Dataset, list[ModelColumn]]:
    """Bring one model's rows to the plain shape, and read the predictions that the settings name or imply."""
    plain = with_plain_models(part, settings, earlier)
    settings, name = plain_settings(settings, plain), truth_column(plain, settings.truth)
    truth = read_truth(plain, name, settings, earlier.classes if earlier else ())
    if earlier:
        truth, positive = with_earlier_classes(truth, name, settings.positive, earlier)
    elif settings.positive and label_key(settings.positive) in truth.spellings:
        positive = label_key(settings.positive)
    else:  # if it is not obvious, it is asked for once the rows are paired
        positive = None if len(truth.keys) > 2 else obvious_positive(truth) or "".join(truth.keys[-1:])
    taken = survey_columns(plain, settings, name).taken
    return plain, choose_models(plain, settings, TruthColumn(name, truth, positive), taken)


def _side_by_side(models: Sequence[_StackedModel], stack: Stack, used: Collection[str]) -> list[Table]:
    """Keep a row for each case, the first that has its outcome, and add every model's prediction to it."""
    cases = np.concatenate([model.cases for model in models])
    lacks_outcome = np.concatenate([stack.outcomes[rows] < 0 for rows in stack.rows.values()])
    order = np.argsort(lacks_outcome, kind="stable")
    is_kept = np.zeros(len(cases), dtype=np.bool_)
    is_kept[order[np.unique(cases[order], return_index=True)[1]]] = True

    predictions = {}
    for model in models:
        row_of_case = np.full(int(cases.max()) + 1, -1)
        row_of_case[model.cases] = np.arange(len(model.cases))
        rows = row_of_case[cases[is_kept]]
        for name, cells in model.columns().items():
            if name in used and name not in model.source.columns:
                raise InputError("model_named_as_a_column", name=name)
            predictions[name] = pa.chunked_array([cells.take(pa.array(rows, mask=rows < 0))])

    spent = {column for model in models for column in model.source.columns if column not in used}
    stacked = Dataset([table for model in models for table in model.rows.tables]).keeping(is_kept)
    tables, start = [], 0
    for table in (table for table in stacked.tables if len(table.rows)):
        kept = [k for k, name in enumerate(table.header) if name not in (*spent, *predictions)]
        header = (*predictions, *(table.header[k] for k in kept))
        added = (cells.slice(start, len(table.rows)) for cells in predictions.values())
        tables.append(replace(table, header=header, columns=(*added, *(table.columns[k] for k in kept))))
        start += len(table.rows)
    return tables


def with_models_named(settings: Settings, dataset: Dataset) -> Settings:
    """Restate the settings by the names of the paired models, if the dataset has any."""
    if not (sources := dataset.shape.model_sources):
        return settings

    def models(typed: str) -> list[str]:
        read_from = [name for name, source in sources.items() if matching_names(typed, [source])]
        return matching_names(typed, list(sources)) or read_from or [typed]

    def by_model(values: Mapping[str, Any]) -> dict[str, Any]:
        # What is said of one model overrides what is said of the column.
        shared_first = sorted(values, key=lambda typed: len(models(typed)) == 1)
        return {name: values[typed] for typed in shared_first for name in models(typed)}

    update: dict[str, Any] = {
        keyword: by_model(getattr(settings, keyword)) for keyword in ("kinds", "order", "threshold", "unit")
    }
    update["kinds"] = dataset.settings.kinds | update["kinds"]
    update["lower_is_positive"] = tuple(by_model(dict.fromkeys(settings.lower_is_positive)))
    # The models are listed so that the same files, given in another order, repeat the report.
    typed = [name for name in settings.models if not matching_names(name, list(sources))]
    is_shared = len({*sources.values()}) == 1 and not settings.probabilities
    update["models"] = tuple(dict.fromkeys([*sources, *(sources.values() if is_shared else typed)]))
    update["missing"] = _with_columns_renamed(settings.missing, models)
    return settings.model_copy(update=update)


def _with_columns_renamed(missing: Sequence[str], renamed: Callable[[str], list[str]]) -> tuple[str, ...]:
    """Restate each COL=VALUE of `--sin-dato` for the columns that COL stands for."""
    entries = []
    for entry in missing:
        typed, sign, value = entry.partition("=")
        entries += [f"{column}={value}" for column in renamed(typed)] if sign and typed else [entry]
    return tuple(entries)
