"""Labels that go from low to high. Their order is always someone's word, never a guess from the outcomes."""

from collections.abc import Collection, Mapping, Sequence

from informe.errors import InputError
from informe.maxima import MOST_LEVELS
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.values.labels import MAYBE_EMPTY, Labels, key_of, labels
from informe.settings.validation import Settings

Orders = Mapping[str, tuple[str, ...]]


def given_orders(dataset: Dataset, settings: Settings) -> dict[str, tuple[str, ...]]:
    """Those of --orden, by each column's exact name."""
    found: dict[str, tuple[str, ...]] = {}
    for typed, levels in settings.order.items():
        name, keys = dataset.name(typed), keys_of(levels)
        if twice := [level for level, key in zip(levels, keys, strict=True) if keys.count(key) > 1]:
            raise InputError(f"En el --orden de {quoted(name)}, {quoted(twice[-1])} está más de una vez.")
        if keys_of(found.setdefault(name, levels)) != keys:
            raise InputError(f"En --orden, hay dos órdenes para {quoted(name)}. Deje solo uno.")
    return found


def keys_of(levels: Sequence[str]) -> list[str]:
    return list(map(key_of, levels))


def in_given_order(found: Labels, name: str, levels: Sequence[str]) -> Labels:
    """The labels that occur, from low to high. Without levels, they stay as they are."""
    if not levels:
        return found
    keys = keys_of(levels)
    refuse_unlisted(found.without(MAYBE_EMPTY).spellings, name, levels)
    present = [key for key in keys if key in found.spellings]
    return Labels({key: found.spellings[key] for key in present}, found.positions_in(present))


def refuse_unlisted(spellings: Mapping[str, str], name: str, levels: Sequence[str]) -> None:
    keys = set(keys_of(levels))
    if unlisted := [text for key, text in spellings.items() if key not in keys]:
        raise InputError(
            f"La columna {quoted(name)} contiene {listed(unlisted, most=5)}, y su --orden solo tiene "
            f"{listed(levels)}. Escriba en él todas las etiquetas, de menor a mayor."
        )


def levels_in(dataset: Dataset, name: str, order: Orders, flag: str, most: int = MOST_LEVELS) -> Labels:
    """A column of grades, partitions or ranks. `NA` is a gap there, unless the order lists it."""
    found = labels([table.stored(name) for table in dataset.tables], most + len(MAYBE_EMPTY))
    levels = order.get(name, ())
    found = found and found.without(MAYBE_EMPTY - set(keys_of(levels)))
    if found is None or len(found.keys) > most:
        raise InputError(
            f"La columna {quoted(name)} tiene más de {most} valores distintos, el máximo de {flag}. "
            "Agrúpelos antes, o indique otra columna."
        )
    return in_given_order(found, name, levels)


def ordered_without_a_role(dataset: Dataset, settings: Settings, truth_name: str) -> list[str]:
    """The columns whose order only a model could use."""
    named = [truth_name, *settings.groups, *settings.partition, *filter(None, [settings.grade])]
    used = set(map(dataset.name, named))
    return [name for name in map(dataset.name, settings.order) if name not in used]


def refuse_idle_orders(ordered: Collection[str], models: Collection[str]) -> None:
    if idle := [name for name in ordered if name not in models]:
        raise InputError(
            f"Sobra el --orden de {quoted(idle[0])}: esa columna no es la clase real, ni está en --modelo, "
            "--grupo, --grado o --particion."
        )
