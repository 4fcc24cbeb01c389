"""The model's inputs: which columns they are, and each one read as numbers or as labels."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from informe.cases import BLANK, Feature, LabelFeature, NumberFeature
from informe.errors import InputError
from informe.maxima import MOST_FEATURE_LEVELS
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.values.labels import labels
from informe.settings.validation import EVERY_COLUMN, Settings


def with_features(columns: Columns, dataset: Dataset, settings: Settings) -> Columns:
    """Add the inputs that the settings name."""
    names = [dataset.name(typed) for typed in settings.features if typed != EVERY_COLUMN]
    if EVERY_COLUMN in settings.features:
        used = {columns.truth_name, *map(dataset.name, settings.columns())}
        used.update(name for model in columns.models for name in model.columns)
        free = (name for name in dataset.header if dataset.has(name) and name not in used)
        names += [name for name in free if not name_suggests(name, NameHint.ID, NameHint.ROW_NUMBER)]
    features = (_read_feature(dataset, name) for name in dict.fromkeys(names))
    return replace(columns, features=tuple(filter(None, features)))


def _read_feature(dataset: Dataset, name: str) -> Feature | None:
    with suppress(InputError):
        return NumberFeature(name, dataset.numbers(name))
    column = labels([table.stored(name) for table in dataset.tables], MOST_FEATURE_LEVELS)
    if column is None:
        return None
    codes = np.where(column.codes < 0, len(column.keys), column.codes)
    return LabelFeature(name, (*column.spellings.values(), BLANK), codes)
