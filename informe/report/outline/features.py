"""Outline the drift of the model's inputs: which have moved, which way, and which are gone."""

from informe.metrics.bounds import PSI_THAT_MATTERS, SIGNIFICANT
from informe.metrics.comparisons import holm_by_key
from informe.records import Record
from informe.results import Results
from informe.results.changes import movements, significant_among
from informe.results.features import MISSING, FeatureResult, Shift
from informe.results.trends import FeatureTrend, trend_of

MOST_LISTED = 12  # inputs in the table
MOST_DRAWN = 3


class ComparedFeature(Record):
    """An input against its reference."""

    feature: FeatureResult
    shift: Shift
    is_tested: bool
    is_significant: bool  # after Holm's correction

    @property
    def name(self) -> str:
        """The name of its column."""
        return self.feature.name

    @property
    def has_moved(self) -> bool:
        """Whether chance does not explain its change, which is also large enough to act on."""
        return self.is_significant and self.feature.excess >= PSI_THAT_MATTERS

    @property
    def trend(self) -> FeatureTrend | None:
        """Which way it has moved, unless that may be chance."""
        return trend_of(self.feature) if self.is_significant else None

    @property
    def missing(self) -> tuple[float | None, float | None]:
        """The share of missing values, before and now. It is None under the floor."""
        return self.shift.before[MISSING], self.feature.distribution.shares[MISSING]


class FeaturesSection(Record):
    """The inputs that have a reference, those that moved most first, and those that are new or gone."""

    compared: tuple[ComparedFeature, ...]
    new: tuple[str, ...]
    gone: tuple[str, ...]  # since the previous report

    @property
    def tested(self) -> tuple[ComparedFeature, ...]:
        """The inputs that had enough new cases for a test."""
        return tuple(each for each in self.compared if each.is_tested)

    @property
    def moved(self) -> tuple[ComparedFeature, ...]:
        """The inputs with a change that matters."""
        return tuple(each for each in self.compared if each.has_moved)

    @property
    def listed(self) -> tuple[ComparedFeature, ...]:
        """The inputs that the table has room for."""
        return self.compared[:MOST_LISTED]

    @property
    def is_cut(self) -> bool:
        """Whether the table leaves inputs out."""
        return len(self.compared) > MOST_LISTED

    @property
    def drawn(self) -> tuple[FeatureResult, ...]:
        """The few that moved most. Chance alone gets no figure."""
        return tuple(each.feature for each in self.moved[:MOST_DRAWN])

    @property
    def with_new_levels(self) -> tuple[ComparedFeature, ...]:
        """The inputs that have new levels."""
        return tuple(each for each in self.compared if each.shift.new_levels)

    @property
    def retyped(self) -> tuple[str, ...]:
        """The names of the inputs whose type of values has changed."""
        return tuple(each.name for each in self.compared if each.shift.is_retyped)

    @property
    def partition(self) -> str | None:
        """The partition that some inputs are compared with, if any is."""
        return next((each.shift.partition for each in self.compared if each.shift.partition), None)

    @property
    def is_audited(self) -> bool:
        """Whether some inputs are compared with an earlier report."""
        return any(each.shift.report is not None for each in self.compared)


def features(results: Results) -> FeaturesSection | None:
    """Outline the drift of the inputs, or return None if there is nothing to compare them with."""
    names = [each.name for each in results.features]
    origins = results.previous.features if results.previous else ()
    gone = tuple(each.name for each in origins if not each.is_absent and each.name not in names)
    shifts = [(each, each.shift) for each in results.features if each.shift]
    if not shifts and not (gone and results.settings.features):
        return None
    tested, significant = _tests(results, {each.name: shift for each, shift in shifts})
    compared = [ComparedFeature(f, shift, f.name in tested, f.name in significant) for f, shift in shifts]
    compared.sort(key=lambda each: (not each.is_significant, -round(each.feature.excess, 9)))
    new = tuple(each.name for each in results.features if not each.shift)
    return FeaturesSection(tuple(compared), new, gone)


def _tests(results: Results, shifts: dict[str, Shift]) -> tuple[set[str], set[str]]:
    """Name the inputs that are tested, and those whose change is significant.

    Those of an audit share the correction of its other figures. The others are a family of their own.
    """
    audit = movements(results)
    audited = {each.column or "" for each in audit if each.figure == "feature_psi"}
    significant = {each.column or "" for each in significant_among(audit) if each.figure == "feature_psi"}
    is_repeat = "same_data" in results.doubts
    others = {
        name: shift.p
        for name, shift in shifts.items()
        if name not in audited and shift.p is not None and not (is_repeat and shift.report is not None)
    }
    significant |= {name for name, p in holm_by_key(others).items() if p < SIGNIFICANT}
    return audited | set(others), significant
