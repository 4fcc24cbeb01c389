"""Compares each input with the first report of the chain that had it, or with the development partition."""

import numpy as np

from informe.analysis.feature_bins import MOST_BINNED_LEVELS, Binned, common_levels, in_own_bins, within_floor
from informe.arrays import Floats
from informe.cases import Cases, Feature, LabelFeature
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.sampling import Sampling
from informe.metrics.stability import p_of_same_shares, stability
from informe.pooling import size_of
from informe.reading.partitions import PartitionCases
from informe.reading.values.labels import label_key
from informe.results import Results
from informe.results.features import MISSING, REST, Distribution, FeatureOrigin, FeatureResult, Shift

MOST_NEW_LEVELS = 5  # that are named
_LEAST_CELLS = 4  # times the floor: a smaller sample hides too much to say which way it has moved
_DEVELOPMENT = ("desarrollo", "entrenamiento", "train", "training", "dev", "development")


def features_of(
    cases: Cases, origins: tuple[FeatureOrigin, ...], partitions: tuple[PartitionCases, ...], floor: int
) -> tuple[FeatureResult, ...]:
    """Describe each input of the watched cases, and compare it with its reference if it has one."""
    if not cases.features:
        return ()
    by_name, development = {origin.name: origin for origin in origins}, _development(partitions, floor)
    sampling = cases.sampling
    is_enough = _is_enough(sampling.effective_size(), size_of(sampling), floor)
    results = []
    for k, feature in enumerate(cases.features):
        origin = by_name.get(feature.name)
        if origin:
            now = Binned.of(feature, sampling, origin.distribution.bins)
            are_enough = is_enough and origin.distribution.size >= _LEAST_CELLS * floor
            result = _compared(feature, now, origin.distribution, None, floor, are_enough)
            results.append(_against(result, report=origin.report))
        elif development:
            now, other = in_own_bins(feature, sampling, floor), development.scored
            then = Binned.of(other.features[k], other.sampling, now.bins)
            are_enough = is_enough and _is_enough(
                other.sampling.effective_size(), size_of(other.sampling), floor
            )
            result = _compared(feature, now, then.distribution(floor), then.counts, floor, are_enough)
            results.append(_against(result, partition=development.name))
        else:
            distribution = in_own_bins(feature, sampling, floor).distribution(floor)
            results.append(FeatureResult(name=feature.name, distribution=distribution))
    return tuple(results)


def origins_to_keep(results: Results, floor: int) -> tuple[FeatureOrigin, ...]:
    """Return each input's origin, within this floor. An input that is absent keeps it, in case it returns."""
    origins = {each.name: each for each in (results.previous.features if results.previous else ())}
    for each in results.features:
        if _is_enough(
            results.models[0].scored.effective_cases, each.distribution.size, each.distribution.floor
        ):
            own = FeatureOrigin(name=each.name, report=len(results.history), distribution=each.distribution)
            origins.setdefault(each.name, own)
    present = {each.name for each in results.features}
    return tuple(
        FeatureOrigin(
            name=name,
            report=origin.report,
            distribution=within_floor(origin.distribution, floor),
            is_absent=name not in present,
        )
        for name, origin in origins.items()
    )


def _is_enough(effective_size: float, size: int, floor: int) -> bool:
    """Tell whether a sample can be tested, and described within the floor."""
    return effective_size >= TOO_FEW_CASES and size >= _LEAST_CELLS * floor


def _development(partitions: tuple[PartitionCases, ...], floor: int) -> PartitionCases | None:
    """Return the other partition whose name says that it is the development one, or else the largest."""
    others = [each for each in partitions if not each.is_judged and size_of(each.scored.sampling) >= floor]
    return max(
        sorted(others, key=lambda each: label_key(each.name)),
        key=lambda each: (label_key(each.name) in _DEVELOPMENT, each.scored.sampling.cases()),
        default=None,
    )


def _compared(
    feature: Feature, now: Binned, then: Distribution, exact: Floats | None, floor: int, is_enough: bool
) -> FeatureResult:
    """Compare an input with a reference, whose `exact` counts are known only if it is a partition."""
    before = _likeliest_counts(then, now.counts) if exact is None else exact
    index = stability(before, now.counts)
    distribution = now.distribution(floor)
    if exact is None:
        tested = _less_selection_bias(before, now.counts, then), now.counts
    else:
        tested = before, _less_selection_bias(now.counts, before, distribution)
    is_labelled = isinstance(feature, LabelFeature)
    have_values = all(any(each.shares[:MISSING]) for each in (then, distribution))
    shift = Shift(
        before=then.shares,
        typical=index.typical,
        p=p_of_same_shares(*tested) if is_enough else None,
        new_levels=_new_levels(feature, now.sampling, then, floor),
        is_retyped=have_values and is_labelled == then.bins.is_numeric,
    )
    if exact is None:  # the next audit goes back to the same origin
        distribution = distribution.model_copy(update={"sizes": ()})
    return FeatureResult(name=feature.name, psi=index.psi, distribution=distribution, shift=shift)


def _against(result: FeatureResult, **reference: object) -> FeatureResult:
    assert result.shift is not None
    return result.model_copy(update={"shift": result.shift.model_copy(update=reference)})


def _likeliest_counts(stored: Distribution, now: Floats) -> Floats:
    """Return the effective counts of a stored distribution, with its bins under the floor filled in.

    Each takes today's share, as far as the floor allows, so that what was hidden cannot pass for a change.
    """
    shown = np.array(stored.shares, dtype=np.float64)
    shares = np.where(np.isnan(shown), np.minimum(now / now.sum(), stored.most_hidden), shown)
    host = np.nan_to_num(shown).argmax()
    shares[host] = max(shares[host] + 1 - shares.sum(), 0)
    return np.asarray(shares / shares.sum() * stored.effective_size)


def _less_selection_bias(own: Floats, other: Floats, stored: Distribution) -> Floats:
    """Correct the counts of the sample that chose the levels, as far as that brings them nearer the other's.

    A level near the cutoff has a bin only if it was lucky, so the bin of the other values is too small. A
    level z standard deviations from the cutoff adds φ(z) of them to that bias on average. That is tripled
    here, since the unlucky levels are not stored and each z is itself an estimate.
    """
    if not stored.bins.levels or stored.shares[REST] is None:
        return own
    named, sizes = own[:REST], np.maximum(stored.sizes[:REST], 1)  # levels are chosen by size, not by weight
    z = (sizes - (sizes.min() if len(sizes) == MOST_BINNED_LEVELS else stored.floor)) / np.sqrt(sizes)
    biases = named * np.minimum(3 * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi * sizes), 1)
    moved = np.clip(other[REST] * own.sum() / other.sum() - own[REST], 0, biases.sum())
    if not moved:
        return own
    return np.array([*(named - moved * biases / biases.sum()), own[REST] + moved, own[MISSING]])


def _new_levels(feature: Feature, sampling: Sampling, then: Distribution, floor: int) -> tuple[str, ...]:
    """Name the levels that the reference does not show, and that have twice the share it could hide."""
    if not isinstance(feature, LabelFeature) or then.bins.is_numeric:
        return ()
    shown = {
        label_key(level): share for level, share in zip(then.bins.levels, then.shares, strict=False) if share
    }
    most = then.most_hidden
    if (
        len(then.bins.levels) == MOST_BINNED_LEVELS
    ):  # a level may have met the floor and still have had no bin
        most = max(most, min([then.shares[REST] or 0.0, *shown.values()]))
    masses = sampling.totals(feature.codes, len(feature.levels))
    new = (
        feature.levels[k]
        for k in common_levels(feature, sampling, floor)
        if label_key(feature.levels[k]) not in shown and masses[k] / masses.sum() > 2 * most
    )
    return tuple(new)[:MOST_NEW_LEVELS]
