"""Outline how the judged partition compares with the others, and which figures are really worse in it."""

import math

from informe.metrics.bounds import AUC_FALL_THAT_MATTERS, RATE_CHANGE_THAT_MATTERS, SIGNIFICANT
from informe.records import Record
from informe.report.outline.lineup import Lineup, batches
from informe.results import Results
from informe.results.changes import fold_change
from informe.results.models import PICKED, ModelResult
from informe.results.partitions import COMPARED, Partition

MOST_IN_A_TABLE = 5


class Fall(Record):
    """A figure that is worse in the judged partition than in another, significantly and enough to act on."""

    model: str
    partition: str  # the other one
    figure: str
    before: float
    now: float

    @property
    def gravity(self) -> float:
        """The size of the fall, as a multiple of the smallest change that matters."""
        if self.figure == "auc":
            return (self.before - self.now) / AUC_FALL_THAT_MATTERS
        if self.figure == "observed_expected":
            is_further = fold_change(self.now, 1) > fold_change(self.before, 1)
            factor = fold_change(self.now, self.before) if is_further else 1.0
        elif self.now > self.before:
            # Where errors are already common, what can fall by a quarter is the hits.
            factor = max(fold_change(self.now, self.before), fold_change(1 - self.now, 1 - self.before))
        else:
            factor = 1.0
        return (factor - 1) / RATE_CHANGE_THAT_MATTERS


class PartitionContrast(Record):
    """One model's figures in every partition."""

    model: ModelResult
    judged: Partition
    figures: tuple[str, ...]
    falls: tuple[Fall, ...]  # every one, the gravest first
    untested: tuple[str, ...]  # the partitions in which some figure could not be compared
    is_tested: bool  # some figure was
    has_small: bool
    is_threshold_picked: bool  # on the judged partition, which that favours

    @property
    def worst_falls(self) -> tuple[Fall, ...]:
        """The gravest fall of each figure."""
        worst: dict[str, Fall] = {}
        for fall in self.falls:
            worst.setdefault(fall.figure, fall)
        return tuple(worst.values())

    @property
    def rows(self) -> tuple[str, ...]:
        """The figures that the table shows."""
        return (*self.figures, "brier") if self.judged.brier else self.figures

    @property
    def tables(self) -> tuple[tuple[Partition, ...], ...]:
        """The partitions of each table, split as evenly as possible."""
        parts = self.model.partitions
        return batches(parts, math.ceil(len(parts) / math.ceil(len(parts) / MOST_IN_A_TABLE)))

    def has_fallen(self, part: Partition, figure: str) -> bool:
        """Tell whether this cell of the table is a figure that has fallen in the judged partition."""
        return part.is_judged and any(fall.figure == figure for fall in self.falls)


class PartitionsSection(Record):
    """The models that are compared across partitions."""

    contrasts: tuple[PartitionContrast, ...]
    leaves_models_out: bool


def partitions(results: Results, models: Lineup) -> PartitionsSection | None:
    """Outline the comparison of partitions, or return None if there are not two.

    Any model that falls is shown, so that page one never points to a table that is not there.
    """
    if len(models.judged.partitions) < 2:
        return None
    contrasts = map(_contrast, results.models)
    shown = tuple(each for each in contrasts if each.falls or each.model in models.main_models)
    return PartitionsSection(shown, len(shown) < len(results.models))


def falls(results: Results) -> tuple[Fall, ...]:
    """Return the worst fall of each figure of each model, the gravest first."""
    worst = [fall for model in results.models if model.partitions for fall in _contrast(model).worst_falls]
    return _by_gravity(worst)


def _contrast(model: ModelResult) -> PartitionContrast:
    judged = next(part for part in model.partitions if part.is_judged)
    others = [part for part in model.partitions if not part.is_judged]
    figures = tuple(k for k in COMPARED if any(part.figure(k).value is not None for part in model.partitions))
    return PartitionContrast(
        model=model,
        judged=judged,
        figures=figures,
        falls=_by_gravity([fall for other in others for fall in _falls_from(other, judged, model.name)]),
        untested=tuple(part.name for part in others if not part.p_holm.keys() >= set(figures)),
        is_tested=any(part.p_holm for part in others),
        has_small=any(part.is_small for part in model.partitions),
        is_threshold_picked=model.threshold_source in PICKED,
    )


def _falls_from(other: Partition, judged: Partition, model: str) -> list[Fall]:
    changes = [
        Fall(model, other.name, key, other.figure(key).value or 0, judged.figure(key).value or 0)
        for key, p in other.p_holm.items()
        if p < SIGNIFICANT
    ]
    return [change for change in changes if change.gravity >= 1]


def _by_gravity(unsorted: list[Fall]) -> tuple[Fall, ...]:
    """Sort falls by gravity. A loss of AUC comes first, as no threshold or recalibration repairs it."""
    return tuple(sorted(unsorted, key=lambda fall: (fall.figure != "auc", -fall.gravity)))
