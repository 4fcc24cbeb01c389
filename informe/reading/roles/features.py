"""The model's inputs: which columns they are, and each one read as numbers or as labels.

A column that the user names is read or refused. One that `*` stands for may instead be left out, and the
results say why.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.cases import BLANK, Feature, LabelFeature, NumberFeature
from informe.errors import Choice, InputError
from informe.maxima import LARGEST_SCORE, MOST_FEATURE_LEVELS, MOST_FEATURES
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns
from informe.reading.roles.evidence import NameHint, are_whole, name_suggests
from informe.reading.roles.model_scores import read_measurements
from informe.reading.values.codes import without_codes
from informe.reading.values.dates import is_a_date
from informe.reading.values.labels import BOOLEANS, MAYBE_EMPTY, Labels, labels, undecorated
from informe.reading.values.numbers import are_numbers
from informe.results.data import LeftOutColumn, WhyLeftOut
from informe.settings.validation import EVERY_COLUMN, Settings

_SAMPLE_CELLS = 200  # that show what a column holds, where it is too varied to be read as labels
_FEW_LEVELS = 20  # a column with no more is neither an id nor free text, and its numbers may be labels
_MOST_CODES = 100  # a column that is named like an id and has more values identifies cases, not kinds
_MOST_MISSING_WORDS = 3  # among numbers, that may all stand for a missing value
_SENTENCE_WORDS = 5
_RECENT_DAYS = (36_526, 49_310)  # as a spreadsheet numbers them: from 2000 to 2034
_TELLING_REPEATS = 10  # where chance would repeat so many values, a column that repeats none is an id


def with_features(columns: Columns, dataset: Dataset, settings: Settings) -> Columns:
    """Add the inputs that the settings name, and the account of the columns that could not be inputs."""
    judged = {columns.truth_name, *(name for model in columns.models for name in model.columns)}
    named = dict.fromkeys(dataset.name(typed) for typed in settings.features if typed != EVERY_COLUMN)
    _refuse_too_many(len(named))
    features = [_named_feature(dataset, name, judged, columns.truth_name) for name in named]
    left_out = []
    if EVERY_COLUMN in settings.features:
        taken = {"", *judged, *map(dataset.name, settings.columns())}
        for name in (name for name in dict.fromkeys(dataset.header) if name not in taken):
            found = _feature_or_reason(dataset, name, columns.truth)
            if isinstance(found, str):
                left_out.append(LeftOutColumn(column=name, reason=found))
            else:
                features.append(found)
                _refuse_too_many(len(features))
    return replace(columns, features=tuple(features), left_out=tuple(left_out))


def may_be_a_feature(name: str) -> bool:
    """Tell whether a column's name does not rule it out as an input. No cell is read, so it takes no time."""
    hints = (NameHint.ID, NameHint.ROW_NUMBER, NameHint.DATE, NameHint.TEXT, NameHint.HIT)
    return not name_suggests(name, *hints, NameHint.PREDICTION, NameHint.SCORE)


def _refuse_too_many(count: int) -> None:
    if count > MOST_FEATURES:
        raise InputError("too_many_features", most=MOST_FEATURES)


def _named_feature(dataset: Dataset, name: str, judged: Collection[str], truth_name: str) -> Feature:
    """Read an input that the user named, or refuse it."""
    if name in judged:
        raise InputError("feature_is_judged", column=name, is_truth=name == truth_name)
    feature = _read_feature(dataset, name)
    if feature is None:
        raise InputError("feature_too_varied", column=name, most=MOST_FEATURE_LEVELS)
    return feature


def _read_feature(dataset: Dataset, name: str) -> Feature | None:
    """Read a column as numbers or as labels. Return None if it is text with too many values.

    Many numbers with a few words among them are refused, since as labels they would lose their order.
    """
    kinds = [table.stored(name).type for table in dataset.tables]
    is_coded = name_suggests(name, NameHint.ID, NameHint.CATEGORY_CODE)
    if not is_coded and not any(map(_may_hold_labels, kinds)):
        return _numbers(dataset, name)
    tables = [without_codes(table, name, dataset.settings.missing) for table in dataset.tables]
    for table in tables:
        table.refuse_uncalculated(name)
    column = labels([table.stored(name) for table in tables], MOST_FEATURE_LEVELS)
    if column is None:
        texts = _sample(dataset, name)
        return _numbers(dataset, name) if 2 * sum(are_numbers(texts)) > len(texts) else None
    # A lone minus sign is a result where there is a plus, and «none» may well be a kind of its own.
    column = column.without(MAYBE_EMPTY - {"none", "-" if "+" in column.spellings else ""})
    if not column.keys or (not is_coded and _holds_quantities(column)):
        return _numbers(dataset, name)
    if not dataset.settings.exact_labels:  # «Web.» is «Web», where the column has both
        bare = {key: undecorated(key) for key in column.keys}
        column = column.merging({key: column.spellings[own] for key, own in bare.items() if own in bare})
    codes = np.where(column.codes < 0, len(column.keys), column.codes)
    return LabelFeature(name, (*column.spellings.values(), BLANK), codes)


def _may_hold_labels(kind: pa.DataType) -> bool:
    return not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _holds_quantities(column: Labels) -> bool:
    """Tell whether labels are numbers: all of them or, if they are many, most.

    True and false are labels, and so are limits with no number between them, such as «<50» and «≥50».
    """
    texts = [text for key, text in column.spellings.items() if key not in MAYBE_EMPTY]
    if all(text.lower() in BOOLEANS or text[0] in "<>≤≥" for text in texts):
        return False
    count = sum(are_numbers(texts))
    return count == len(texts) or count > max(_FEW_LEVELS, len(texts) / 2)


def _numbers(dataset: Dataset, name: str) -> NumberFeature:
    """Read a column as numbers. If a few words are in the way, the refusal offers to take them as missing."""
    try:
        values = read_measurements(dataset, name).values
    except InputError as error:
        if error.code != "faulty_cell" or _is_about_decimals(error):
            raise
        tables = (without_codes(table, name, dataset.settings.missing) for table in dataset.tables)
        cells = (table.cells(name).unique().drop_null().cast(pa.string()) for table in tables)
        texts = sorted({text.strip() for each in cells for text in each.to_pylist()})
        words = [text for text, is_number in zip(texts, are_numbers(texts), strict=True) if not is_number]
        missing = [*dataset.settings.missing, *(f"{name}={word}" for word in words)]
        choice = Choice({"missing": missing}, Message("feature_codes_are_missing", codes=words))
        choices = [choice] if 0 < len(words) <= _MOST_MISSING_WORDS else []
        raise InputError(error.code, choices, **error.facts) from None
    dataset.refuse_any(name, np.abs(values) > LARGEST_SCORE, Message("score_too_large"))
    return NumberFeature(name, values)


def _is_about_decimals(error: InputError) -> bool:
    return any("decimal" in choice.options for choice in error.choices)


def _feature_or_reason(dataset: Dataset, name: str, truth: Labels) -> Feature | WhyLeftOut:
    """Read a column that `*` stands for, or say why it is no input."""
    if not dataset.has(name):
        return "unreadable"
    try:
        feature = _read_feature(dataset, name)
    except InputError as error:
        if _is_about_decimals(error):  # the column is an input, and an option settles the doubt
            raise
        return "id" if name_suggests(name, NameHint.ID) else "unreadable"
    if feature is None:
        return _kind_of_text(_sample(dataset, name))
    values = feature.values if isinstance(feature, NumberFeature) else feature.codes
    if feature.missing.all():
        return "empty"
    if (values == values[0]).all():
        return "constant"
    if isinstance(feature, LabelFeature):
        reason = _why_not_labels(feature)
    else:
        reason = _why_not_numbers(feature, dataset)
    return reason or ("outcome" if _restates_outcome(name, values, truth) else feature)


def _why_not_labels(feature: LabelFeature) -> WhyLeftOut | None:
    """Say whether labels are dates, ids or free text. Return None if they are none of these."""
    texts = feature.levels[:-1]
    if _most(texts[:_SAMPLE_CELLS], is_a_date) and (
        name_suggests(feature.name, NameHint.DATE) or not all(are_numbers(texts))
    ):
        return "date"
    if len(texts) <= _FEW_LEVELS:
        return None
    if 2 * len(texts) > np.count_nonzero(~feature.missing):  # hardly any is repeated
        return _kind_of_text(texts)
    if len(texts) > _MOST_CODES and name_suggests(feature.name, NameHint.ID):
        return "id"
    is_prose = _most(texts, lambda text: len(text.split()) >= _SENTENCE_WORDS)
    return "text" if is_prose and len(texts) > _MOST_CODES else None


def _why_not_numbers(feature: NumberFeature, dataset: Dataset) -> WhyLeftOut | None:
    """Say whether numbers are dates or ids. Return None if they are quantities."""
    name, values = feature.name, feature.values
    if name_suggests(name, NameHint.DATE) and (
        np.nanmin(values) > 1e9 or _most(_sample(dataset, name), is_a_date)  # or seconds since 1970
    ):
        return "date"
    is_named = name_suggests(name, NameHint.ID, NameHint.CATEGORY_CODE)
    if (is_named and are_whole(values)) or _numbers_the_rows(name, values):
        return "id"
    return "date" if _are_day_numbers(values) else None


def _are_day_numbers(values: Floats) -> bool:
    """Tell whether numbers look like a spreadsheet's recent days. Amounts vary more, or are round."""
    if np.nanmin(values) < _RECENT_DAYS[0] or np.nanmax(values) >= _RECENT_DAYS[1] or not are_whole(values):
        return False
    return int(np.count_nonzero(np.unique(values[~np.isnan(values)]) % 10)) > _FEW_LEVELS


def _numbers_the_rows(name: str, values: Floats) -> bool:
    """Tell whether whole numbers never repeat, though the name suggests an id or chance would repeat them.

    Of n values drawn from a range of r, chance repeats at least n² / 2r.
    """
    span = np.nanmax(values) - np.nanmin(values) + 1
    if span < np.count_nonzero(~np.isnan(values)) or not are_whole(values):
        return False
    values = np.sort(values[~np.isnan(values)])
    is_named = name_suggests(name, NameHint.ROW_NUMBER, NameHint.CODE)
    is_telling = is_named or len(values) ** 2 >= 2 * span * _TELLING_REPEATS
    return bool(is_telling and np.diff(values).all())


def _restates_outcome(name: str, values: np.ndarray, truth: Labels) -> bool:
    """Tell whether a column is the real class under other labels, or is named as marking the hits."""
    if len(np.unique(values[:_SAMPLE_CELLS])) > len(truth.keys) + 1:
        return False
    if name_suggests(name, NameHint.HIT) and len(np.unique(values)) <= 3:  # yes, no and missing
        return True
    of_class = []
    for own in filter(len, (values[truth.codes == k] for k in range(len(truth.keys)))):
        if (own != own[0]).any():
            return False
        of_class.append(own[0])
    return len(set(of_class)) == len(of_class) > 1


def _sample(dataset: Dataset, name: str) -> list[str]:
    """Return the first cells of a column that are not empty, as text."""
    parts = (table.cells(name).drop_null()[:_SAMPLE_CELLS].cast(pa.string()) for table in dataset.tables)
    return [text for cells in parts for text in cells.to_pylist()]


def _kind_of_text(texts: Sequence[str]) -> WhyLeftOut:
    """Say what a column of texts that hardly repeat holds."""
    if _most(texts, is_a_date):
        return "date"
    return "text" if _most(texts, lambda text: bool(re.search(r"\S\s+\S", text))) else "id"


def _most(texts: Sequence[str], holds: Callable[[str], bool]) -> bool:
    return 2 * sum(map(holds, texts)) > len(texts)
