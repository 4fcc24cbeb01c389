"""What an audit may copy from a report that was made with a lower floor on small cells than its own."""

from collections.abc import Sequence
from itertools import groupby

from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.intervals import Estimate, proportion
from informe.metrics.stability import ScoreDistribution
from informe.pooling import AND_OTHERS
from informe.results import Results
from informe.results.audit import Baseline, Earlier, EarlierModel, Scored
from informe.results.data import period_of
from informe.results.groups import Slice


def without_small_cells(earlier: Earlier, source: Results, floor: int) -> Earlier:
    """Remove the groups, periods and bins under the floor from what was read of the `source` report."""
    if source.settings.min_cell >= floor:
        return earlier
    *older, last = earlier.history
    if periods := source.models[0].periods:
        names = [part.name.removesuffix(AND_OTHERS) for part in periods if part.n >= floor]
        last = last.model_copy(update={"judged_period" if last.maturity else "period": period_of(names)})
        if periods[-1].n < floor:
            last = last.model_copy(update={"last_day": None, "last_judged_day": None})
    models = tuple(_model(model, source, floor) for model in earlier.models)
    kept = {(f.column, f.group) for model in models for each in model.baselines for f in each.figures}
    alarms = tuple(each for each in earlier.alarms if each.group is None or (each.column, each.group) in kept)
    return earlier.model_copy(update={"history": (*older, last), "models": models, "alarms": alarms})


def _model(model: EarlierModel, source: Results, floor: int) -> EarlierModel:
    update = {
        "baselines": _baselines(model.baselines, source.model(model.name).groups, source, floor),
        "origin": model.origin.model_copy(update={"scored": _scored(model.origin.scored, floor)}),
        "scored": model.scored and _scored(model.scored, floor),
    }
    return model.model_copy(update=update)


def _baselines(
    baselines: Sequence[Baseline], groups: Sequence[Slice], source: Results, floor: int
) -> tuple[Baseline, ...]:
    """Drop the figures of small groups, and of the group that would have been their host.

    The sizes of groups are known only for the source itself. In the reports before it, a column is dropped
    whole if there is any sign that it had a small group.
    """
    has_subjects, own = source.data.subjects is not None, len(source.history)
    withheld = {
        (column, name)
        for column, parts in groupby(groups, lambda part: part.column)
        for name in _withheld(list(parts), floor, has_subjects)
    }
    least = max(floor, TOO_FEW_CASES) if has_subjects else floor
    older = (each for baseline in baselines if baseline.report != own for each in baseline.figures)
    doubtful = {column for column, _ in withheld}
    doubtful |= {each.column for each in older if each.column and not _rests_on(each.estimate, least)}
    kept = []
    for baseline in baselines:
        if baseline.report == own:
            figures = tuple(each for each in baseline.figures if (each.column, each.group) not in withheld)
        else:
            figures = tuple(each for each in baseline.figures if each.column not in doubtful)
        kept.append(baseline.model_copy(update={"figures": figures}))
    return tuple(kept)


def _withheld(groups: Sequence[Slice], floor: int, has_subjects: bool) -> list[str]:
    """Name the groups of a column that may be under the floor and, if they may be so together, their host.

    Results do not count a group's subjects, which are only known to be enough where it is not `is_small`.
    """

    def least_size(part: Slice) -> int:
        return (1 if part.is_small else TOO_FEW_CASES) if has_subjects else part.n

    small = [part for part in groups if least_size(part) < floor]
    others = [part for part in groups if least_size(part) >= floor]
    if small and others and (has_subjects or sum(part.n for part in small) < floor):
        small.append(min(others, key=lambda part: part.n))
    return [part.name for part in small]


def _rests_on(rate: Estimate, cases: int) -> bool:
    """Tell whether a rate's interval is as narrow as this many cases would make it."""
    bar = proportion((rate.value or 0.0) * cases, cases)
    return (rate.high or 1.0) - (rate.low or 0.0) <= (bar.high or 1.0) - (bar.low or 0.0) + 1e-9


def _scored(scored: Scored, floor: int) -> Scored:
    """Merge the small bins of a score distribution. With weights or subjects, their sizes are estimated."""
    if scored.spread is None:
        return scored
    least = floor * sum(scored.spread.counts) / min(scored.n, scored.effective_cases)
    merge = _without_rare_values if scored.spread.values else _with_small_ranges_joined
    return scored.model_copy(update={"spread": merge(scored.spread, least)})


def _without_rare_values(spread: ScoreDistribution, least: float) -> ScoreDistribution:
    """Move the rarest values to the last bin, of any other value, until no bin has less than `least`."""
    counts, other = dict(zip(spread.values, spread.counts, strict=False)), spread.counts[-1]
    for value in sorted(counts, key=counts.__getitem__):
        if counts[value] < least or 0 < other < least:
            other += counts.pop(value)
    return ScoreDistribution((*counts.values(), other), values=tuple(counts))


def _with_small_ranges_joined(spread: ScoreDistribution, least: float) -> ScoreDistribution:
    """Drop edges, from the lowest up, until no bin has less than `least`."""
    counts, edges = [spread.counts[0]], []
    for k, edge in enumerate(spread.edges, start=1):
        if min(counts[-1], sum(spread.counts[k:])) >= least:
            edges.append(edge)
            counts.append(0)
        counts[-1] += spread.counts[k]
    return ScoreDistribution(tuple(counts), edges=tuple(edges))
