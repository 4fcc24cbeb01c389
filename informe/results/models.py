"""The figures of each model. Thresholds are on the model's own scale."""

import math
from typing import Literal

from informe.arrays import Mass
from informe.cases import Kind
from informe.metrics.bounds import MISCALIBRATION_THAT_MATTERS
from informe.metrics.calibration import Obstacle
from informe.metrics.confusion import Confusion
from informe.metrics.histogram import Histogram, Scale, StretchedHistogram
from informe.metrics.intervals import Estimate
from informe.results.audit import Drift, Scored
from informe.results.base import Frozen
from informe.results.estimates import EstimateCheck, Estimated, Hindrance
from informe.results.grades import Grade
from informe.results.groups import Slice
from informe.results.partitions import Partition
from informe.results.recommendation import RuleResult
from informe.results.segments import SegmentSearch, WeakSegment

Points = tuple[tuple[float, float], ...]
ThresholdSource = Literal["user", "previous", "labels", "cost", "limit", "half", "youden"]
PICKED = ("cost", "limit", "youden")  # on the very cases that then judge the threshold
_FAR = 1 + MISCALIBRATION_THAT_MATTERS


class Decile(Frozen):
    """The cases with the highest scores, up to a share of them all."""

    reviewed: float
    found: float  # share of the positives
    precision: float
    lift: float


class ThresholdRow(Frozen):
    """A row of the table of thresholds: the matrix and the indicators at one of them."""

    threshold: float
    confusion: Confusion
    indicators: dict[str, Estimate]


class Ranking(Frozen):
    """How well the scores put the positives first: precision, gain, deciles and the ROC band."""

    prevalence: float  # the population of all but the threshold table
    precision_recall: Points  # (sensitivity, precision)
    gain: Points  # (share reviewed, share found)
    deciles: tuple[Decile, ...]
    thresholds: tuple[ThresholdRow, ...]
    roc_band: tuple[Points, Points]  # its lower and upper edges


class CalibrationBin(Frozen):
    """The mean probability of a bin of cases, against their observed rate."""

    predicted: float
    observed: Estimate


class Calibration(Frozen):
    """Whether the probabilities of the positive class come true."""

    brier: Estimate
    log_loss: Estimate
    observed_expected: Estimate
    intercept: Estimate
    slope: Estimate
    spiegelhalter_z: Estimate
    obstacle: Obstacle | None  # why there is no slope
    is_miscalibrated: bool
    bins: tuple[CalibrationBin, ...]
    isotonic: Points  # (predicted, observed)

    @property
    def fault(self) -> Literal["level", "extreme", "timid", "low", "high"] | None:
        """The plainest way in which the probabilities are off, both clearly and by enough to matter."""
        if _side_of_one(self.observed_expected):
            return "level"
        if side := _side_of_one(self.slope):
            return "timid" if side > 0 else "extreme"
        # Where positives are common, the odds can be far off while their number is nearly right.
        shift = self.intercept
        if (shift.is_above(0) or shift.is_below(0)) and abs(shift.value or 0) > math.log(_FAR):
            return "low" if shift.is_above(0) else "high"
        return None


def _side_of_one(ratio: Estimate) -> int:
    """Return 1 or -1 if a ratio is above or below 1, both clearly and by enough to matter, or else 0."""
    if ratio.value is None:
        return 0
    return (ratio.is_above(1) and ratio.value > _FAR) - (ratio.is_below(1) and ratio.value < 1 / _FAR)


class Curve(Frozen):
    """Counts, or sums of weights, at some cuts, from the one that flags fewest. No threshold flags nobody."""

    thresholds: tuple[float | None, ...] = ()
    tp: tuple[Mass, ...] = ()
    fp: tuple[Mass, ...] = ()
    cost_per_case: tuple[float, ...] = ()
    # By cell of the matrix, where its cost is a column: the sum over the cases in it, with their weights.
    column_sums: dict[str, tuple[float, ...]] = {}


class Optimum(Frozen):
    """The threshold that costs least on these data. None flags nobody."""

    threshold: float | None
    confusion: Confusion
    cost_per_case: float


class Inverse(Frozen):
    """A model that is reliably worse than chance, read the other way round."""

    auc: Estimate
    confusion: Confusion  # the opposite of the answers shown
    distance_to_diagonal: float
    optimum: Optimum | None
    curve: Curve
    round_cuts: Curve | None = None
    roc_shape: Curve | None = None


class ClassResult(Frozen):
    """One class against the rest."""

    name: str
    confusion: Confusion
    indicators: dict[str, Estimate]
    auc: Estimate = Estimate()
    curve: Curve = Curve()


class ClassCalibration(Frozen):
    """Whether the probabilities of several classes come true."""

    brier: Estimate  # summed over the classes: from 0 to 2
    log_loss: Estimate
    # The rest is about the likeliest class of each case: its probability, and whether it was the real one.
    confidence: float
    hits: Estimate
    observed_expected: Estimate
    is_miscalibrated: bool
    bins: tuple[CalibrationBin, ...]


class Mistake(Frozen):
    """A cell off the diagonal of a matrix of more than two classes."""

    real: str
    predicted: str
    cases: Mass


class Unanswered(Frozen):
    """The cases with a known truth and no answer from a model.

    A blank label is judged, as an error. A case with no score is left out of the figures.
    """

    n: int = 0
    positives: int | None = None  # with two classes
    # The rest is only for a model with blank labels. Two classes are called "positive" and "negative".
    blank_by_class: dict[str, Mass] = {}  # the judged ones, which its matrix includes, by real class
    share_answered: Estimate | None = None
    accuracy_if_answered: Estimate | None = None


class ModelResult(Frozen):
    """Every figure of one model."""

    name: str
    kind: Kind
    auc: Estimate = Estimate()
    auc_variance: float | None = None
    # The rule behind the matrix and the indicators, in which a reviewed case counts as answered rightly.
    shown: RuleResult | None = None  # with more than two classes, only if it may send cases to review
    indicators: dict[str, Estimate]
    cost_per_case: float | None = None
    cost: Estimate | None = None  # the same, with its interval
    unanswered: Unanswered = Unanswered()
    scored: Scored = Scored()
    drift: Drift | None = None
    groups: tuple[Slice, ...] = ()
    periods: tuple[Slice, ...] = ()
    partitions: tuple[Partition, ...] = ()
    estimated: Estimated | None = None  # for the cases that wait for an outcome
    not_estimated: Hindrance | None = None  # why some of it, or all, is missing
    estimate_check: EstimateCheck | None = None
    weak_segments: tuple[WeakSegment, ...] = ()  # only of the first model, and only if its inputs are named
    segment_search: SegmentSearch | None = None

    # With two classes.
    lower_is_positive: bool = False
    threshold: float | None = None
    unit: str | None = None
    threshold_source: ThresholdSource | None = None
    confusion: Confusion | None = None
    at_prevalence: dict[str, Estimate] | None = None
    distance_to_diagonal: float | None = None  # negative under the diagonal
    optimum: Optimum | None = None
    possibly_optimal: bool | None = None
    curve: Curve = Curve()
    round_cuts: Curve | None = None  # at round thresholds, of which several may make the same cut
    roc_shape: Curve | None = None  # with no thresholds, where the floor on small cells thinned `curve`
    histogram: Histogram | None = None
    stretched: StretchedHistogram | None = None  # where the scores pile up at an end of the histogram
    # Parts of `bars`, where the rule shown is more than one threshold.
    flagged_scores: Histogram | None = None
    reviewed_scores: Histogram | None = None
    inverse: Inverse | None = None
    gini: Estimate | None = None
    ks: Estimate | None = None
    partial_auc: Estimate | None = None
    average_precision: Estimate | None = None
    ranking: Ranking | None = None
    calibration: Calibration | None = None
    grades: tuple[Grade, ...] = ()

    # With more.
    matrix: dict[str, dict[str, Mass]] | None = None
    classes: tuple[ClassResult, ...] = ()
    averages: dict[str, dict[str, Estimate]] = {}  # of the classes: macro, and weighted by their cases
    commonest_mistakes: tuple[Mistake, ...] = ()
    class_calibration: ClassCalibration | None = None

    def measured(self, key: str) -> Estimate:
        """Return the AUC, the cost per case or an indicator, by its key."""
        if key == "cost_per_case":
            return self.cost or Estimate(self.cost_per_case)
        return self.auc if key == "auc" else self.indicators.get(key, Estimate())

    @property
    def bars(self) -> Histogram | None:
        """The histogram to draw. Its axis is on `scale`."""
        return self.stretched.bars if self.stretched else self.histogram

    @property
    def scale(self) -> Scale:
        """The scale of the histogram's axis."""
        return self.stretched.scale if self.stretched else Scale()

    @property
    def in_use(self) -> RuleResult | None:
        """The rule shown, if the user or the previous report gave its threshold."""
        return self.shown if self.threshold_source in ("user", "previous") else None

    @property
    def compound_rule(self) -> RuleResult | None:
        """The rule shown if it is more than one threshold; with no outcomes, as the last report had it."""
        rule = self.shown
        if rule is None and self.drift and self.threshold_source == "previous":
            rule = self.drift.earlier.rule
        return None if rule is None or rule.is_one_threshold else rule

    @property
    def is_informative(self) -> bool:
        """Whether it beats chance, as it is or read the other way round."""
        return self.beats_chance or self.inverse is not None

    @property
    def beats_chance(self) -> bool:
        """Whether its answers are reliably related to the truth, in the right direction."""
        if self.matrix is None or self.compound_rule:  # a reviewer's answers are no merit of the model
            return self.auc.is_above(0.5)
        return self.indicators["kappa"].is_above(0) or self.indicators["kappa"].value == 1


class Trivial(Frozen):
    """The rule that always answers the commonest class."""

    action: Literal["flag_none", "flag_all", "always_class"]
    predicted_class: str | None = None
    indicators: dict[str, Estimate]


class Comparison(Frozen):
    """Two models on the same cases: McNemar's test of their answers, and DeLong's of their AUCs."""

    a: str
    b: str
    only_a_right: Mass
    only_b_right: Mass
    mcnemar_p: float
    mcnemar_p_holm: float
    curves: Literal["enclose", "cross", "coincide"] | None = None
    dominant: str | None = None
    auc_difference: Estimate | None = None  # a minus b
    delong_p: float | None = None
    delong_p_holm: float | None = None
