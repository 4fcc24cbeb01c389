"""The partitions of the data: the one that is judged, and the others that are compared with it."""

from dataclasses import replace

import numpy as np

from informe.arrays import Flags
from informe.cases import Cases, MulticlassCases
from informe.errors import Choice, InputError
from informe.maxima import MOST_PARTITIONS
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.columns import Columns, in_canonical_order
from informe.reading.roles.orders import read_levels
from informe.reading.roles.truth import positive_choice
from informe.reading.values.labels import Labels, label_key
from informe.records import Record
from informe.results.audit import Earlier
from informe.settings.validation import Settings


class PartitionCases(Record, eq=False):
    """The cases of one partition. Only the judged one has groups, periods, grades and per-case costs."""

    name: str
    cases: Cases  # the same as `scored` if it lacks outcomes
    scored: Cases  # with the rows that have no outcome too, whose classes mean nothing
    is_judged: bool
    lacks_outcomes: bool  # it has none, or all are of one class


class Split(Record, eq=False):
    """Which partition each row of the dataset is in."""

    labels: Labels
    keys: tuple[str, ...]  # in the order in which they are shown
    judged: str

    def rows(self, key: str) -> Flags:
        """Flag the rows of the partition with this key."""
        return self.labels.among({key})


def read_split(dataset: Dataset, settings: Settings) -> Split | None:
    """Read the column of partitions, or return None if the settings name none."""
    if not settings.partition:
        return None
    ((typed, value),) = settings.partition.items()
    name, judged = dataset.name(typed), label_key(value)
    labels = read_levels(dataset, name, settings.order, "partition", MOST_PARTITIONS)
    dataset.refuse_any(name, labels.codes < 0, Message("partition_missing"))
    values = list(labels.spellings.values())
    if judged not in labels.spellings:
        choices = [Choice({"partition": {name: each}}, Message("partition_is", name=each)) for each in values]
        raise InputError(
            "unknown_partition",
            choices if len(values) > 1 else [],
            typed=value,
            column=name,
            partitions=values,
        )
    if len(values) == 1:
        raise InputError("single_partition", partition=value, column=name)
    keys = labels.keys if name in settings.order else sorted(labels.keys, key=lambda key: key == judged)
    return Split(labels, tuple(keys), judged)


def compared_partition(
    name: str, part: Columns, judged: Columns, cases: Cases, settings: Settings, earlier: Earlier | None
) -> PartitionCases:
    """Build a partition that is not judged, with the classes of the judged one's columns and cases."""
    if not all((part.scored & ~model.missing).any() for model in part.models):
        raise InputError("partition_has_no_scored_case", partition=name)
    part = replace(part.keeping(part.scored), positive=judged.positive)
    complete = part.keeping(part.truth.codes >= 0)
    own = complete.without_absent_classes().truth.spellings
    foreign = [text for key, text in own.items() if key not in judged.truth.spellings]
    if foreign and judged.positive is not None and settings.positive is None:
        raise InputError(
            "partition_has_other_classes",
            [positive_choice(judged.truth.spellings[judged.positive])],
            partition=name,
            column=part.truth_name,
            labels=foreign,
        )
    labels = cases.labels if isinstance(cases, MulticlassCases) else ()
    scored = in_canonical_order(part.cases(settings, earlier, labels))
    lacks_outcomes = not complete.can_be_judged
    if lacks_outcomes or complete is part:
        return PartitionCases(name, scored, scored, is_judged=False, lacks_outcomes=lacks_outcomes)
    known = in_canonical_order(complete.cases(settings, earlier, labels))
    return PartitionCases(name, known, scored, is_judged=False, lacks_outcomes=False)


def shared_subjects(everything: Columns, split: Split, judged: Columns) -> int | None:
    """Count the judged subjects that also have a case in another partition."""
    if everything.subjects is None or judged.subjects is None:
        return None
    is_elsewhere = np.zeros(everything.subjects.max() + 1, dtype=bool)
    is_elsewhere[everything.subjects[everything.scored & ~split.rows(split.judged)]] = True
    return len(np.unique(judged.subjects[is_elsewhere[judged.subjects]]))
