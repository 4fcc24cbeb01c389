"""The groups, bands, grades and periods by which the results are broken down.

Their names are part of the data's fingerprint, so they are fixed here and not worded by a template.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import Cases, Grouping
from informe.errors import Choice, InputError
from informe.maxima import MOST_GROUPS, MOST_PERIODS
from informe.messages import Message
from informe.pooling import size_of
from informe.reading.dataset import Dataset
from informe.reading.roles.orders import Orders, in_given_order, keys_of, read_levels
from informe.reading.values.codes import without_codes
from informe.reading.values.dates import Dates, read_dates
from informe.reading.values.labels import Labels, label_key, labels
from informe.settings.notation import possible_numbers
from informe.settings.validation import Settings

NO_VALUE = "(sin dato)"
_Value = TypeVar("_Value")


def read_groups(dataset: Dataset, settings: Settings) -> tuple[Grouping, ...]:
    """Read each column of groups, with its bands, its order and its reference group."""
    names = list(dict.fromkeys(map(dataset.name, settings.groups)))
    bands = _by_group(dataset, settings.bands, names, "bands")
    references = _by_group(dataset, settings.reference, names, "reference")
    groupings = []
    for name in names:
        cuts = bands.get(name, ())
        grouping = _read_grouping(dataset, name, cuts, settings.order.get(name, ()))
        if name in references:
            grouping = replace(grouping, chosen=_reference_position(grouping, references[name], cuts))
        groupings.append(grouping)
    return tuple(groupings)


def _by_group(
    dataset: Dataset, given: Mapping[str, _Value], groups: Sequence[str], keyword: str
) -> dict[str, _Value]:
    """Key an option's values by the exact name of each one's column, which must be among `groups`."""
    values: dict[str, _Value] = {}
    for typed, value in given.items():
        name = dataset.name(typed)
        if name not in groups:
            raise InputError("column_is_no_group", keyword=keyword, column=name)
        if values.setdefault(name, value) != value:
            raise InputError("group_named_twice", keyword=keyword, column=name)
    return values


def _read_grouping(dataset: Dataset, name: str, cuts: Sequence[float], levels: Sequence[str]) -> Grouping:
    """Read one column as groups. Rows with no value form their own, since they may fare the worst."""
    if cuts and levels:
        raise InputError("order_with_bands", column=name)
    tables = (without_codes(table, name, dataset.settings.missing) for table in dataset.tables)
    if cuts:
        column = _in_bands(dataset, name, cuts)
    elif distinct := labels([table.stored(name) for table in tables], MOST_GROUPS):
        column = in_given_order(distinct, name, levels)
    else:
        raise InputError("too_many_groups", column=name, most=MOST_GROUPS)
    codes = np.where(column.codes < 0, len(column.keys), column.codes)
    return Grouping(name, (*column.spellings.values(), NO_VALUE), codes)


def _reference_position(grouping: Grouping, typed: str, cuts: Sequence[float]) -> int:
    """Return the position of the reference group. A band may be named by any number that it holds."""
    keys = keys_of(grouping.names)
    if label_key(typed) in keys:
        return keys.index(label_key(typed))
    if cuts and len(numbers := possible_numbers(typed)) == 1:
        return bisect_right(cuts, numbers.pop())
    raise InputError(
        "unknown_reference_group",
        typed=typed,
        column=grouping.column,
        groups=grouping.names[:-1] or grouping.names,
    )


def refuse_empty_references(groups: Sequence[Grouping]) -> None:
    """Refuse a reference group that has no case left among the rows that are judged."""
    for each in groups:
        if each.chosen is not None and not (each.codes == each.chosen).any():
            raise InputError("reference_group_empty", group=each.names[each.chosen], column=each.column)


def refuse_small_references(cases: Cases, floor: int) -> None:
    """Refuse a reference group under the floor: the settings would name it, and every ratio describe it."""
    for each in cases.groups:
        if (
            each.chosen is not None
            and (size := size_of(cases.sampling.take(each.codes == each.chosen))) < floor
        ):
            raise InputError(
                "reference_group_small",
                [Choice({"min_cell": size}, Message("floor_is_lowered"))],
                group=each.names[each.reference(cases.sampling)],
                column=each.column,
                floor=floor,
                has_subjects=cases.subjects is not None,
            )


def _in_bands(dataset: Dataset, name: str, cuts: Sequence[float]) -> Labels:
    """Group a column of numbers in bands that hold their lower end. Bands with no rows are named too."""
    try:
        values = dataset.numbers(name)
    except InputError as error:
        raise InputError("bands_need_numbers", error.choices, column=name, reason=error.cause) from None
    _refuse_lists_read_as_decimals(name, values, cuts)
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
    return Labels({label_key(band): band for band in _band_names(cuts)}, codes)


def _band_names(cuts: Sequence[float]) -> list[str]:
    ends = list(map(_format_cut, cuts))
    between = (f"de {low} a menos de {high}" for low, high in pairwise(ends))
    return [f"menos de {ends[0]}", *between, f"{ends[-1]} o más"]


def _format_cut(cut: float) -> str:
    """Write a cut with a decimal comma, whatever the report's region."""
    return f"{Decimal(repr(cut + 0.0)).normalize():f}".replace(".", ",")


def _refuse_lists_read_as_decimals(name: str, values: Floats, cuts: Sequence[float]) -> None:
    """Refuse a cut such as 30,45 among whole numbers: it is two cuts typed as one. A half is allowed."""
    fractional = [cut for cut in cuts if cut % 0.5]
    if fractional and not (values % 1 > 0).any():
        raise InputError("fractional_cut", column=name, cut=_format_cut(fractional[0]))


def read_grades(dataset: Dataset, typed: str, order: Orders, kept: Flags) -> Grouping:
    """Read the grades of the kept rows. A missing grade is refused: it would have no place in the order."""
    name = dataset.name(typed)
    grades = read_levels(dataset, name, order, "grade")
    dataset.refuse_any(name, kept & (grades.codes < 0), Message("grade_missing"))
    grades = grades.keeping(kept)
    return Grouping(name, tuple(grades.spellings.values()), grades.codes)


def read_periods(dataset: Dataset, typed: str, settings: Settings) -> tuple[Grouping, Dates]:
    """Group the rows by month, quarter or year. Return also their dates."""
    name = dataset.name(typed)
    tables = [without_codes(table, name, settings.missing) for table in dataset.tables]
    dates = read_dates(tables, name, settings.locale, settings.period == "year", settings.confirmed)
    months, length = dates.months, {"month": 1, "quarter": 3, "year": 12}[settings.period]
    starts = np.unique(months[months >= 0] // length * length)
    if not 0 < len(starts) <= MOST_PERIODS:
        raise InputError("periods_out_of_range", column=name, count=len(starts), most=MOST_PERIODS)
    names = tuple(_period_name(start // 12, start % 12, length) for start in starts.tolist())
    return Grouping(name, names, np.searchsorted(starts, months, side="right") - 1), dates


def _period_name(year: int, month: int, length: int) -> str:
    return {1: f"{year}-{month + 1:02}", 3: f"{year}-T{month // 3 + 1}", 12: str(year)}[length]
