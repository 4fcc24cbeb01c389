"""What an audit keeps of the previous report: its models, its verdict and its alarms.

If that report had a lower floor on small cells, whatever is under the present one is left out.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from informe.analysis.features import origins_to_keep
from informe.analysis.track_record import expectations_to_keep
from informe.errors import InputError
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.intervals import Estimate, proportion
from informe.metrics.stability import ScoreDistribution
from informe.pooling import AND_OTHERS
from informe.results import Results
from informe.results.audit import (
    Alarm,
    Baseline,
    Earlier,
    EarlierModel,
    Origin,
    Scored,
    inheritable_settings,
    watched_settings,
)
from informe.results.baselines import SHARES, baselines_to_keep, rates
from informe.results.criteria import Judgement, MeasuredVerdict, worst_state
from informe.results.data import Data, period_of
from informe.results.groups import Slice
from informe.results.models import PICKED, ModelResult
from informe.results.storage import read_stored
from informe.settings.criteria import ANSWERED


def read_earlier(path: Path, floor: int) -> Earlier:
    """Read from the previous report all that an audit compares with. An edited report is refused.

    Nothing is copied about fewer cases than `floor`.
    """
    stored = read_stored(path)
    results = stored.results()
    if not stored.is_intact:
        raise InputError("previous_report_edited", file=path.name)
    data = results.data
    sizes = data.effective_sizes or data.effective_class_sizes
    if data.lacks_outcomes and results.previous:
        sizes = results.previous.class_sizes
    earlier = Earlier(
        history=(*results.history, results.milestone()),
        fingerprint=data.fingerprint,
        truth_column=data.truth_column,
        classes=data.classes,
        class_sizes=sizes,
        positive=data.positive,
        watched=watched_settings(results.settings),
        read_with=inheritable_settings(results.settings, results.data, results.previous),
        models=tuple(_earlier_model(model, results) for model in results.models),
        alarms=_alarms_to_keep(results),
        measured=_verdict_to_keep(results),
        features=origins_to_keep(results, floor),
        expectations=expectations_to_keep(results, floor),
    )
    return _without_small_cells(earlier, results, floor)


def picked_on(model: ModelResult, data: Data) -> str | None:
    """Return the fingerprint of the cases that chose the model's rule, here or earlier in the chain."""
    if model.threshold_source in PICKED:
        return data.fingerprint
    earlier = model.drift.earlier if model.drift else None
    return earlier.picked_on if earlier and earlier.threshold == model.threshold else None


def _earlier_model(model: ModelResult, results: Results) -> EarlierModel:
    """Keep of a model what the next audit compares with.

    If this report has no outcomes, the figures that need them are carried over from the one before. If it
    adds or drops the weights, it becomes the model's first, since the earlier figures measure something else.
    """
    chosen_on = picked_on(model, results.data)
    before = results.previous.read_with if results.previous else None
    if before and bool(before.weight) != bool(results.settings.weight):
        model = model.model_copy(update={"drift": None})
    kept = EarlierModel(
        name=model.name,
        kind=model.kind,
        levels=results.data.levels.get(model.name, ()),
        lower_is_positive=model.lower_is_positive,
        # An audit follows the labels themselves, not a threshold that happened to give them.
        threshold=None if model.threshold_source == "labels" else model.threshold,
        rule=model.compound_rule,
        picked_on=chosen_on,
        auc=model.auc,
        auc_variance=model.auc_variance,
        rates=rates(model, results.data),
        origin=_origin(model, results),
        baselines=baselines_to_keep(model, results),
        scored=model.scored if model.drift else None,
    )
    if model.drift is None or not results.data.lacks_outcomes:
        return kept
    last = model.drift.earlier
    still_hold = {each.figure for baseline in kept.baselines for each in baseline.figures} - set(SHARES)
    carried = {key: rate for key, rate in last.rates.items() if key in still_hold}
    update = {"auc": last.auc, "auc_variance": last.auc_variance, "rates": kept.rates | carried}
    return kept.model_copy(update=update)


def _origin(model: ModelResult, results: Results) -> Origin:
    """Return the model as it was in the first report of the chain that had it."""
    data = results.data
    sizes = () if model.auc.value is None else data.effective_sizes or data.effective_class_sizes
    if model.drift is None:
        return Origin(
            date=results.provenance.date,
            scored=model.scored,
            auc=model.auc,
            auc_variance=model.auc_variance,
            report=len(results.history),
            class_sizes=sizes,
        )
    origin = model.drift.earlier.origin
    if origin.auc.value is None:  # the chain started without outcomes
        update = {"auc": model.auc, "auc_variance": model.auc_variance, "class_sizes": sizes}
        return origin.model_copy(update=update)
    return origin


def _alarms_to_keep(results: Results) -> tuple[Alarm, ...]:
    """Return a report's alarms, each with the place in the history of the report that raised it."""
    own = {"raised_in": len(results.history)}
    return tuple(each if each.is_standing else each.model_copy(update=own) for each in results.alarms)


def _verdict_to_keep(results: Results) -> MeasuredVerdict | None:
    """Return the latest verdict on the criteria that need outcomes: this report's, unless one stands."""
    if results.data.lacks_outcomes or results.standing_verdict:
        return results.standing_verdict
    name = results.models[0].name
    judged = [each for each in results.criteria if each.model == name and _needs_outcomes(each, results)]
    if (verdict := worst_state(each.state for each in judged)) is None:
        return None
    deciding = tuple(each.rule for each in judged if each.state == verdict)
    return MeasuredVerdict(report=len(results.history), model=name, verdict=verdict, deciding=deciding)


def _needs_outcomes(judged: Judgement, results: Results) -> bool:
    """Tell whether a report with no outcomes would be unable to judge this criterion again."""
    if judged.figure in ANSWERED:
        return results.settings.prevalence is not None or results.models[0].scored.reviewed is not None
    return judged.figure not in ("psi", "alarms")


def _without_small_cells(earlier: Earlier, source: Results, floor: int) -> Earlier:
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
