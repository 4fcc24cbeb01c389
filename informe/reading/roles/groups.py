"""The groups, grades and periods that the results are broken down by."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import Grouping
from informe.errors import InputError
from informe.maxima import MOST_GROUPS, MOST_PERIODS
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.orders import Orders, in_given_order, keys_of, levels_in
from informe.reading.values.dates import dates_in
from informe.reading.values.labels import Labels, key_of, labels
from informe.results.data import DateOrder
from informe.settings.notation import readings
from informe.settings.validation import Settings

# MERGED: A column of numbers, grouped in bands that hold their lower end.


def in_bands(dataset: Dataset, name: str, cuts: Sequence[float]) -> Labels:
    """Every band is named, even one with no rows. The cuts go from low to high."""
    try:
        values = dataset.numbers(name)
    except InputError as error:
        raise InputError(f"Para usar --tramo, {quoted(name)} debe contener números. {error}") from None
    _refuse_lists_read_as_decimals(name, values, cuts)
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
    return Labels({key_of(band): band for band in _names(cuts)}, codes)


def _names(cuts: Sequence[float]) -> list[str]:
    ends = list(map(_written, cuts))
    between = (f"de {low} a menos de {high}" for low, high in pairwise(ends))
    return [f"menos de {ends[0]}", *between, f"{ends[-1]} o más"]


def _written(cut: float) -> str:
    """The same in every region, since the names of the groups are part of the data's fingerprint."""
    return f"{Decimal(repr(cut + 0.0)).normalize():f}".replace(".", ",")


def _refuse_lists_read_as_decimals(name: str, values: Floats, cuts: Sequence[float]) -> None:
    """Among whole numbers, 30,45 is two cuts typed as one. A half is a usual way to fall between two."""
    odd = [cut for cut in cuts if cut % 0.5]
    if odd and not (values % 1 > 0).any():
        raise InputError(
            f"La columna {quoted(name)} solo tiene enteros, y su --tramo corta en {_written(odd[0])}. "
            "Si son dos cortes, repita --tramo con cada uno."
        )


NO_VALUE = "(sin dato)"
_Value = TypeVar("_Value")


def groups_of(dataset: Dataset, settings: Settings) -> tuple[Grouping, ...]:
    names = list(dict.fromkeys(map(dataset.name, settings.groups)))
    bands = _by_group(dataset, settings.bands, names, "--tramo")
    references = _by_group(dataset, settings.reference, names, "--referencia")
    found = []
    for name in names:
        cuts = bands.get(name, ())
        grouping = _grouping(dataset, name, cuts, settings.order.get(name, ()))
        if name in references:
            grouping = replace(grouping, chosen=_position(grouping, references[name], cuts))
        found.append(grouping)
    return tuple(found)


def refuse_empty_references(groups: Sequence[Grouping]) -> None:
    """Of the rows that are judged: those of a group may all have been left out."""
    for each in groups:
        if each.chosen is not None and not (each.codes == each.chosen).any():
            raise InputError(
                f"No queda ningún caso en {quoted(each.names[each.chosen])}, la --referencia de "
                f"{quoted(each.column)}. Elija otro grupo."
            )


def _by_group(
    dataset: Dataset, given: Mapping[str, _Value], groups: Sequence[str], flag: str
) -> dict[str, _Value]:
    """An option's values, by the exact name of each one's column."""
    found: dict[str, _Value] = {}
    for typed, value in given.items():
        name = dataset.name(typed)
        if name not in groups:
            raise InputError(
                f"{flag} nombra {quoted(name)}, que no está en --grupo. Añádala, o quite {flag}."
            )
        if found.setdefault(name, value) != value:
            raise InputError(f"En {flag}, {quoted(name)} está escrita de dos maneras. Use solo una.")
    return found


def _grouping(dataset: Dataset, name: str, cuts: Sequence[float], levels: Sequence[str]) -> Grouping:
    """Rows with no value make a group of their own: they may be just the ones that fare worst."""
    if cuts and levels:
        raise InputError(f"Sobra el --orden de {quoted(name)}: con --tramo, ya va de menor a mayor.")
    if cuts:
        found = in_bands(dataset, name, cuts)
    elif distinct := labels([table.stored(name) for table in dataset.tables], MOST_GROUPS):
        found = in_given_order(distinct, name, levels)
    else:
        raise InputError(
            f"La columna {quoted(name)} tiene más de {MOST_GROUPS} valores distintos, el máximo de --grupo. "
            "Si es una cantidad, indique dónde empiezan sus tramos: --tramo edad=40 --tramo edad=65."
        )
    codes = np.where(found.codes < 0, len(found.keys), found.codes)
    return Grouping(name, (*found.spellings.values(), NO_VALUE), codes)


def _position(grouping: Grouping, typed: str, cuts: Sequence[float]) -> int:
    """A band is known by its name, or by any number that it holds."""
    keys = keys_of(grouping.names)
    if key_of(typed) in keys:
        return keys.index(key_of(typed))
    if cuts and len(numbers := readings(typed)) == 1:
        return bisect_right(cuts, numbers.pop())
    raise InputError(
        f"La --referencia {quoted(typed)} no es un grupo de {quoted(grouping.column)}. "
        f"Los grupos son {listed(grouping.names[:-1] or grouping.names)}."
    )


def grades_of(dataset: Dataset, typed: str, order: Orders, kept: Flags) -> Grouping:
    """Of the kept rows. Those with no grade make none of their own, since it would have no place in order."""
    name = dataset.name(typed)
    found = levels_in(dataset, name, order, "--grado")
    fault = "no es un grado. Con --grado, cada caso necesita el suyo: complételo, o quite esa fila."
    dataset.refuse_any(name, kept & (found.codes < 0), fault)
    found = found.keeping(kept)
    return Grouping(name, tuple(found.spellings.values()), found.codes)


def periods_of(dataset: Dataset, typed: str, settings: Settings) -> tuple[Grouping, DateOrder | None]:
    name = dataset.name(typed)
    dates = dates_in(dataset.tables, name, settings.locale, settings.period == "year")
    months, length = dates.months, {"month": 1, "quarter": 3, "year": 12}[settings.period]
    starts = np.unique(months[months >= 0] // length * length)
    if not 0 < len(starts) <= MOST_PERIODS:
        raise InputError(
            f"La columna {quoted(name)} da {len(starts)} periodos, y deben ser entre 1 y {MOST_PERIODS}. "
            "Revise las fechas, o agrúpelas con --periodo año."
        )
    names = tuple(_period_name(start // 12, start % 12, length) for start in starts.tolist())
    grouping = Grouping(name, names, np.searchsorted(starts, months, side="right") - 1)
    if dates.day_first is None:
        return grouping, None
    return grouping, "day_first" if dates.day_first else "month_first"


def _period_name(year: int, month: int, length: int) -> str:
    return {1: f"{year}-{month + 1:02}", 3: f"{year}-T{month // 3 + 1}", 12: str(year)}[length]
