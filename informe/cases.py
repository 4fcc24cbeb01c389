"""The cases to judge: what reading hands to the statistics. Every array has one entry per row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from informe.arrays import Flags, Floats, Ints
from informe.metrics.tally import Tally, tally

Kind = Literal["label", "probability", "score"]


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model of two classes. A label model scores 1 where it says positive, and 0 elsewhere."""

    name: str
    kind: Kind
    scores: Floats  # higher is more positive: negated if `lower_is_positive`
    lower_is_positive: bool = False
    threshold: float | None = None  # the user's, on the scale of `scores`


@dataclass(frozen=True, eq=False)
class BinaryCases:
    positive: Flags
    models: tuple[Scorer, ...]
    counts: Ints | None = None  # None where each row is one case

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        return tuple(tally(model.scores, self.positive, self.counts) for model in self.models)

    @property
    def positives(self) -> int:
        return self.tallies[0].positives

    @property
    def negatives(self) -> int:
        return self.tallies[0].negatives


@dataclass(frozen=True, eq=False)
class Labeller:
    """A model of more than two classes."""

    name: str
    predicted: Ints  # positions in `MulticlassCases.labels`
    probabilities: Floats | None = None  # a column for each of those labels


@dataclass(frozen=True, eq=False)
class MulticlassCases:
    labels: tuple[str, ...]  # the real classes, then any that are only predicted
    real: Ints
    models: tuple[Labeller, ...]
    counts: Ints | None = None


Cases = BinaryCases | MulticlassCases
