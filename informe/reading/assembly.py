"""From tables and settings to cases, with an account of what was understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BinaryCases, Cases, Labeller, MulticlassCases
from informe.errors import InputError, listed, quoted
from informe.limits import MOST_CASES, MOST_CLASSES, MOST_MODELS
from informe.reading.dataset import Dataset
from informe.reading.guessing import guess_models
from informe.reading.labels import Labels, in_order
from informe.reading.models import ModelColumn, read_model
from informe.reading.scorers import scorers
from informe.reading.sources import read_tables
from informe.reading.truth import positive_class, read_truth, truth_column
from informe.results.data import Data, DataFile, Gap
from informe.settings import Settings


@dataclass(frozen=True, eq=False)
class Reading:
    cases: Cases
    data: Data
    only_predicted: dict[str, list[str]]  # by model, the labels that the truth lacks


def read_cases(source: Any, settings: Settings) -> Reading:
    dataset = Dataset(read_tables(source))
    truth_name = truth_column(dataset, settings.truth)
    truth = read_truth(dataset, truth_name, settings.positive)
    count_name = dataset.name(settings.count) if settings.count else None
    counts = _counts(dataset, count_name) if count_name else None
    models = _models(dataset, settings, truth, [truth_name, *filter(None, [count_name])])

    gaps = {truth_name: truth.codes < 0} | {model.name: model.missing for model in models}
    incomplete = np.logical_or.reduce(list(gaps.values()))
    kept = ~incomplete if counts is None else ~incomplete & (counts > 0)
    for name, missing in gaps.items():
        if missing.all():
            raise InputError(f"La columna {quoted(name)} de {dataset.title} está vacía.")
    truth, models = truth.keeping(kept), [_keeping(model, kept) for model in models]
    positive = positive_class(truth, truth_name, settings.positive)
    weights = None if counts is None else counts[kept]

    cases: Cases
    if positive is None:
        cases = _multiclass(truth, models, weights, settings)
    else:
        cases = BinaryCases(truth.among({positive}), scorers(models, positive, settings), weights)
    sizes = np.bincount(truth.codes, weights).astype(np.int64).tolist()
    data = Data(
        n=sum(sizes),
        positives=None if positive is None else sizes[truth.keys.index(positive)],
        positive=None if positive is None else truth.spellings[positive],
        classes=tuple(truth.spellings.values()),
        class_sizes=tuple(sizes),
        rows=dataset.size,
        dropped=int(incomplete.sum()),
        dropped_cases=int(incomplete.sum() if counts is None else counts[incomplete].sum()),
        gaps=tuple(Gap(column=name, rows=int(gap.sum())) for name, gap in gaps.items() if gap.any()),
        files=tuple(DataFile(name=t.name, sha256=t.sha256) for t in dataset.tables if t.name and t.sha256),
        truth_column=truth_name,
        count_column=count_name,
        unused_columns=tuple(n for n in dataset.header if n and n not in gaps and n != count_name),
    )
    return Reading(cases, data, _only_predicted(truth, models))


def _counts(dataset: Dataset, name: str) -> Ints:
    values = dataset.numbers(name, whole=True)
    dataset.refuse_any(
        name,
        ~(values >= 0) | (values != np.floor(values)),
        "no vale como recuento. La columna de --recuento solo admite números enteros, de cero en adelante.",
    )
    dataset.refuse_any(
        name, np.cumsum(values) > MOST_CASES, "lleva el total más allá del máximo, 10¹⁵ casos."
    )
    return values.astype(np.int64)


def _models(dataset: Dataset, settings: Settings, truth: Labels, taken: Sequence[str]) -> list[ModelColumn]:
    names = list(dict.fromkeys(map(dataset.name, settings.models)))
    if clash := [name for name in names if name in taken]:
        raise InputError(
            f"La columna {listed(clash)} ya se usa como clase real o como recuento: quítela de --modelo."
        )
    if len(names) <= MOST_MODELS:
        models = [read_model(dataset, name, truth) for name in names] or guess_models(dataset, truth, taken)
        if len(models) <= MOST_MODELS:
            return models
    raise InputError(f"Un informe admite {MOST_MODELS} modelos como máximo. Elija algunos con --modelo.")


def _keeping(model: ModelColumn, rows: Flags) -> ModelColumn:
    values: Labels | Floats = (
        model.values.keeping(rows) if isinstance(model.values, Labels) else model.values[rows]
    )
    return ModelColumn(model.name, model.kind, values)


def _only_predicted(truth: Labels, models: Sequence[ModelColumn]) -> dict[str, list[str]]:
    return {
        model.name: foreign
        for model in models
        if isinstance(model.values, Labels)
        and (foreign := [text for key, text in model.values.spellings.items() if key not in truth.spellings])
    }


def _multiclass(
    truth: Labels, models: Sequence[ModelColumn], counts: Ints | None, settings: Settings
) -> MulticlassCases:
    remedy = (
        f"Hay {len(truth.keys)} clases ({listed(truth.spellings.values(), most=5)}): elija con --positivo"
    )
    if settings.threshold or settings.lower_is_positive or settings.cost_fp is not None:
        raise InputError(
            f"Los umbrales y los costes de falsa alarma y de omisión son para dos clases. {remedy} "
            "la que se compara con las demás."
        )
    said: dict[str, Labels] = {}
    for model in models:
        if not isinstance(model.values, Labels):
            raise InputError(
                f"La columna {quoted(model.name)} tiene puntuaciones, que solo separan dos clases. "
                f"{remedy} la que indican las puntuaciones altas."
            )
        said[model.name] = model.values
    spellings = {key: text for each in (*said.values(), truth) for key, text in each.spellings.items()}
    keys = [*truth.keys, *in_order(spellings.keys() - truth.spellings.keys())]
    if len(keys) > MOST_CLASSES:
        raise InputError(f"Entre las reales y las predichas hay más de {MOST_CLASSES} clases, el máximo.")
    labellers = tuple(Labeller(name, labels.positions_in(keys)) for name, labels in said.items())
    return MulticlassCases(tuple(spellings[key] for key in keys), truth.codes, labellers, counts)
