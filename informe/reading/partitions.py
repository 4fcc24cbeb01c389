"""The parts of the data that --particion tells apart: the one judged, and those that stand beside it."""

from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Flags
from informe.cases import Cases, MulticlassCases
from informe.errors import InputError
from informe.maxima import MOST_PARTITIONS
from informe.messages import listed, quoted, suggestion
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns, arranged
from informe.reading.roles.orders import levels_in
from informe.reading.values.labels import Labels, key_of
from informe.results.audit import Earlier
from informe.settings.validation import Settings


@dataclass(frozen=True, eq=False)
class Partition:
    """Only the judged one has groups, periods, grades and each case's costs."""

    name: str
    cases: Cases  # the same as `scored` if it lacks outcomes
    scored: Cases  # with the rows that have no outcome too, whose classes mean nothing
    is_judged: bool
    lacks_outcomes: bool  # it has none, or all are of one class


@dataclass(frozen=True, eq=False)
class Split:
    """Which partition each row of the dataset is in."""

    labels: Labels
    keys: tuple[str, ...]  # in the order in which they are shown
    judged: str

    def rows(self, key: str) -> Flags:
        return self.labels.among({key})


def split_of(dataset: Dataset, settings: Settings) -> Split | None:
    if not settings.partition:
        return None
    ((typed, value),) = settings.partition.items()
    name, judged = dataset.name(typed), key_of(value)
    found = levels_in(dataset, name, settings.order, "--particion", MOST_PARTITIONS)
    fault = "no dice de qué partición es la fila. Complete el dato, o elija las particiones con --filtro."
    dataset.refuse_any(name, found.codes < 0, fault)
    values = list(found.spellings.values())
    if judged not in found.spellings:
        raise InputError(
            f"En --particion, ninguna fila tiene {quoted(value)} en {quoted(name)}."
            f"{suggestion(value, values)} En esa columna hay {listed(values)}."
        )
    if len(values) == 1:
        raise InputError(
            f"Sobra --particion: todas las filas tienen {quoted(value)} en {quoted(name)}, y no hay otras "
            "con las que compararlas."
        )
    keys = found.keys if name in settings.order else sorted(found.keys, key=lambda key: key == judged)
    return Split(found, tuple(keys), judged)


def beside(
    name: str, part: Columns, judged: Columns, cases: Cases, settings: Settings, earlier: Earlier | None
) -> Partition:
    """Another partition, in the terms of the judged one, whose columns and cases are given."""
    if not part.scored.any():
        raise InputError(
            f"La partición {quoted(name)} no tiene ningún caso con respuesta de todos los modelos. "
            "Complete sus datos, o elija las demás con --filtro."
        )
    part = replace(part.keeping(part.scored), positive=judged.positive)
    complete = part.keeping(part.truth.codes >= 0)
    own = complete.without_absent_classes().truth.spellings
    foreign = [text for key, text in own.items() if key not in judged.truth.spellings]
    if foreign and judged.positive is not None and settings.positive is None:
        raise InputError(
            f"En la partición {quoted(name)}, {quoted(part.truth_name)} contiene {listed(foreign)}, que no "
            "aparece en la que se juzga. Vacíe esas celdas o, si son casos negativos, indique --positivo."
        )
    labels = cases.labels if isinstance(cases, MulticlassCases) else ()
    scored = arranged(part.cases(settings, earlier, labels))
    lacks_outcomes = not complete.can_be_judged
    if lacks_outcomes or complete is part:
        return Partition(name, scored, scored, is_judged=False, lacks_outcomes=lacks_outcomes)
    known = arranged(complete.cases(settings, earlier, labels))
    return Partition(name, known, scored, is_judged=False, lacks_outcomes=False)


def shared_subjects(everything: Columns, split: Split, judged: Columns) -> int | None:
    """How many of the judged cases' subjects have a case in another partition too."""
    if everything.subjects is None or judged.subjects is None:
        return None
    is_elsewhere = np.zeros(everything.subjects.max() + 1, dtype=bool)
    is_elsewhere[everything.subjects[everything.scored & ~split.rows(split.judged)]] = True
    return len(np.unique(judged.subjects[is_elsewhere[judged.subjects]]))
