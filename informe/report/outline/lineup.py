"""Assign each model its part in the report: judged, recommended, featured in the body or in the annex."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from informe.records import Record
from informe.results import Results
from informe.results.models import ModelResult
from informe.wording.names import Names

MOST_FEATURED = 4  # in the body; the rest go to the annex
MOST_PANELS = 3  # side by side in one figure
_TIE_DIGITS = 9  # so that the last bits of a sum do not break a tie

Models = tuple[ModelResult, ...]
_Item = TypeVar("_Item")


class Lineup(Record):
    """The models, by the part that they play in the report."""

    judged: ModelResult  # the one under validation
    lead: ModelResult  # the recommended one, or else the judged
    featured: Models
    others: Models
    scored: Models  # those with a threshold to move

    @property
    def main_models(self) -> Models:
        """The judged model and, if it is another, the recommended one."""
        return (self.judged,) if self.lead is self.judged else (self.judged, self.lead)

    @property
    def has_compound_rules(self) -> bool:
        """Whether some model is shown at a rule that is more than a single threshold."""
        return any(model.shown and not model.shown.is_one_threshold for model in self.all)

    @property
    def has_review(self) -> bool:
        """Whether some model is shown at a rule that sends cases to review."""
        return any(model.shown and model.shown.reviews for model in self.all)

    @property
    def all(self) -> Models:
        """Every model, the featured ones first."""
        return (*self.featured, *self.others)

    def featured_among(self, models: Iterable[ModelResult], also: ModelResult | None = None) -> Models:
        """Keep those of `models` that are featured, and `also` even if it is not."""
        wanted = names(self.featured)
        return tuple(model for model in models if model.name in wanted or model is also)


def lineup(results: Results) -> Lineup:
    """Assign the models their parts. The recommended one is always featured."""
    judged, advice = results.models[0], results.recommendation
    lead = judged if advice is None or advice.model is None else results.model(advice.model)
    featured = names(sorted(results.models, key=lambda model: model is not lead)[:MOST_FEATURED])
    return Lineup(
        judged=judged,
        lead=lead,
        featured=tuple(model for model in results.models if model.name in featured),
        others=tuple(model for model in results.models if model.name not in featured),
        scored=tuple(model for model in results.models if model.histogram),
    )


def printable_names(results: Results) -> Names:
    """Collect every name of a model, class, group or column that the pages may have to shorten."""
    data, earlier = results.data, results.previous.models if results.previous else ()
    answers = (label for model in results.models for row in (model.matrix or {}).values() for label in row)
    groups = (name for group in results.models[0].groups for name in (group.name, group.column))
    tables = [each.name for each in results.models[0].partitions]
    tables += [each.name for each in results.models[0].grades]
    for feature in results.features:
        tables += [feature.name, *feature.distribution.bins.levels]
    levels = (level for each in data.levels.values() for level in each)
    shortened = Names.of(
        (*names(results.models), *(model.name for model in earlier)),
        results.settings.names,
        (*data.classes, *answers, *groups, *data.features, *data.unused_columns, *tables, *levels),
    )
    return replace(shortened, levels=data.levels)


def names(models: Iterable[ModelResult]) -> tuple[str, ...]:
    """Return the models' names."""
    return tuple(model.name for model in models)


def leaders(items: Sequence[_Item], merit: Callable[[_Item], float]) -> tuple[_Item, ...]:
    """Return every item that ties for the highest merit, so that no superlative singles one of them out."""
    merits = [round(merit(item), _TIE_DIGITS) for item in items]
    top = max(merits, default=0)
    return tuple(item for item, own in zip(items, merits, strict=True) if own == top)


def batches(items: Sequence[_Item], size: int) -> tuple[tuple[_Item, ...], ...]:
    """Split items into consecutive batches of `size`. The last may be shorter."""
    return tuple(tuple(items[start : start + size]) for start in range(0, len(items), size))


def panels(models: Sequence[ModelResult]) -> tuple[Models, ...]:
    """Split models among figures. Four go two and two, not three and one."""
    return batches(models, 2 if len(models) == MOST_PANELS + 1 else MOST_PANELS)
