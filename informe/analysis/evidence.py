"""The figures that a criterion can name: each with its cautious interval, and what it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from informe.analysis.calibration import LOSSES, cautious_loss
from informe.analysis.problem import DecisionProblem
from informe.analysis.shown import answers_as_shown, answers_at, classes_at
from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, MulticlassCases
from informe.decision.class_review import counted_right, with_review_column
from informe.decision.costs import class_weights
from informe.decision.cross_validation import cost_of_answers, is_concentrated
from informe.decision.multiclass import cost_of_answers as cost_of_classes
from informe.decision.rules import Candidate
from informe.metrics import roc
from informe.metrics.calibration import Forecasts
from informe.metrics.comparisons import delong
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab
from informe.metrics.groups import cautious_auc_gap, least
from informe.metrics.indicators import ANSWER_SHARES, INDICATORS, OfPrevalence
from informe.metrics.intervals import Base, Estimate, cautious_cost, difference, widest
from informe.metrics.multiclass import SUMMARIES, cautious_class_cost, quadratic_kappa
from informe.metrics.ranking import cautious_average_precision, cautious_ks, cautious_partial_auc
from informe.metrics.roc import cautious_auc
from informe.metrics.sampling import Sampling, allowance
from informe.metrics.tally import Tally, sampled_tally
from informe.metrics.thresholds import Answers
from informe.reading.assembly import Reading
from informe.results.audit import Earlier
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult


@dataclass(frozen=True)
class Evidence:
    """By default, that of a figure which the model does not have."""

    estimate: Estimate = Estimate()
    base: Base = "smallest_class"
    prevalence: float | None = None  # the one given, if the figure depends on it
    depends_on_threshold: bool = False
    is_concentrated: bool = False  # a cost that a few cases carry
    is_statistic: bool = False  # of a test: it describes this sample, and estimates nothing
    size: float | None = None  # the effective cases behind it, where they are not the subject's own `base`
    rival: str | None = None  # the model that it is set against


@dataclass(frozen=True, eq=False)
class Subject:
    """A model at one rule."""

    model: ModelResult
    position: int
    rule: RuleResult | None  # None without outcomes, or with more than two classes and no review
    reading: Reading
    earlier: Earlier | None

    @property
    def is_inverted(self) -> bool:
        return self.rule is not None and self.rule.inverted

    @cached_property
    def candidate(self) -> Candidate:
        cases = self.reading.cases
        assert isinstance(cases, BinaryCases)
        candidate = Candidate(self.position, cases.tallies[self.position], self.model.kind == "label")
        return candidate.inverse() if self.is_inverted else candidate

    @cached_property
    def said(self) -> Answers:
        """With two classes."""
        cases = self.reading.cases
        assert isinstance(cases, BinaryCases)
        if self.rule is None or self.rule is self.model.shown:
            return answers_as_shown(self.model, self.position, cases)
        return answers_at(self.rule, self.position, cases)

    @cached_property
    def classes_said(self) -> Ints:
        """With more: a class, or REVIEW."""
        cases = self.reading.cases
        assert isinstance(cases, MulticlassCases)
        return classes_at(self.rule, self.position, cases)

    @cached_property
    def answers(self) -> Crosstab:
        """A reviewed case counts as answered rightly."""
        cases = self.reading.cases
        if isinstance(cases, MulticlassCases):
            return cases.crosstab(counted_right(self.classes_said, cases))
        return cases.crosstab(self.said.counted_right(cases.positive))

    @cached_property
    def is_right(self) -> Flags:
        cases = self.reading.cases
        if isinstance(cases, MulticlassCases):
            return np.equal(counted_right(self.classes_said, cases), cases.classes)
        return np.equal(self.said.counted_right(cases.positive), cases.positive)

    def sampling_at(self, prevalence: float | None) -> Sampling:
        """With each class weighed up or down to that prevalence."""
        cases = self.reading.cases
        if prevalence is None or isinstance(cases, MulticlassCases):
            return cases.sampling
        factors = np.where(cases.positive, *class_weights(cases.tallies[self.position], prevalence))
        return replace(cases.sampling, weights=factors if cases.weights is None else factors * cases.weights)

    def effective_cases(self, base: Base) -> float:
        if base == "scored":
            assert self.model.drift is not None
            return min(
                self.model.scored.effective_cases, self.model.drift.earlier.origin.scored.effective_cases
            )
        if base == "earlier_smallest_class":
            assert self.earlier is not None
            return min(self.earlier.class_sizes)
        if base == "smallest_class":
            return min(self.reading.cases.effective_sizes)
        return _effective_cases(self.answers, base)


def _effective_cases(answers: Crosstab, base: Base) -> float:
    classes = np.arange(len(answers.masses))[:, None]
    if base == "smallest_class":
        return min(answers.effective_size(classes == k) for k in range(len(classes)))
    cells: dict[Base, Flags] = {
        "all": classes >= 0,
        "outside_largest_class": classes != answers.masses.sum(axis=1).argmax(),
        "positives": FIRST_ROW,
        "negatives": ~FIRST_ROW,
        "flagged": FIRST_COLUMN,
        "cleared": ~FIRST_COLUMN,
        "positive_or_flagged": FIRST_ROW | FIRST_COLUMN,
    }
    return answers.effective_size(cells[base])


def is_measurable(key: str, subject: Subject) -> bool:
    """Without outcomes, only the answers are: those of a given rule, with no review or prevalence."""
    if not subject.reading.data.lacks_outcomes:
        return True
    if key not in ANSWER_SHARES or subject.model.scored.flagged is None:
        return False
    return not subject.said.reviews and subject.reading.settings.prevalence is None


def evidence_of(key: str, subject: Subject) -> Evidence:
    cases, drift = subject.reading.cases, subject.model.drift
    if key == "psi":
        return Evidence(drift.psi, "scored") if drift else Evidence()
    if not is_measurable(key, subject):
        return Evidence()
    if key == "auc_change":
        return _auc_change(subject)
    if isinstance(cases, BinaryCases):
        return _of_two_classes(key, subject, cases)
    return _of_more_classes(key, subject, cases)


def class_evidence(key: str, subject: Subject, label: str) -> Evidence:
    """Of that class against the rest."""
    if not is_measurable(key, subject):
        return Evidence()
    cases, prevalence = subject.reading.cases, subject.reading.settings.prevalence
    if isinstance(cases, MulticlassCases):
        k = cases.labels.index(label)
        if key == "auc":
            return _class_auc(cases, subject.position, k)
    elif key == "auc" or label == subject.reading.data.positive:
        return evidence_of(key, subject)
    else:
        k, prevalence = 1, None if prevalence is None else 1 - prevalence
    answers = subject.answers.against_the_rest(k)
    found = _indicator(key, answers, prevalence)
    given = subject.reading.settings.prevalence if found.prevalence else None
    return replace(found, prevalence=given, size=_effective_cases(answers, found.base))


def _class_auc(cases: MulticlassCases, position: int, k: int) -> Evidence:
    probabilities = cases.models[position].probabilities
    if probabilities is None:
        return Evidence()
    tally = sampled_tally(probabilities[:, k], cases.classes == k, cases.sampling)
    return Evidence(auc_of(tally), size=min(tally.sizes))


def auc_of(tally: Tally) -> Estimate:
    if not min(tally.sizes):
        return Estimate()
    return widest(cautious_auc(*roc.auc_and_variance(tally), tally.sizes), roc.auc(tally))


def _auc(subject: Subject) -> Estimate:
    model = subject.model
    if model.auc.value is None:
        return Estimate()
    sizes = subject.reading.cases.effective_sizes
    return widest(cautious_auc(model.auc.value, model.auc_variance, sizes), model.auc)


def _auc_change(subject: Subject) -> Evidence:
    drift, earlier = subject.model.drift, subject.earlier
    if drift is None or earlier is None or drift.earlier.auc.value is None or subject.is_inverted:
        return Evidence()
    before = drift.earlier.auc
    base: Base = "smallest_class"
    if earlier.class_sizes:  # the first release did not keep them
        before = cautious_auc(drift.earlier.auc.value, drift.earlier.auc_variance, earlier.class_sizes)
        if min(earlier.class_sizes) < min(subject.reading.cases.effective_sizes):
            base = "earlier_smallest_class"
    return Evidence(widest(drift.auc_change, difference(_auc(subject), before)), base)


def _of_more_classes(key: str, subject: Subject, cases: MulticlassCases) -> Evidence:
    if key in LOSSES:
        return Evidence(cautious_loss(key, cases.models[subject.position], cases))
    if key == "kappa_quadratic" and cases.is_ordered:
        said = counted_right(subject.classes_said, cases)
        kappa = quadratic_kappa(cases.classes, said, len(cases.labels), cases.sampling, cautious=True)
        return Evidence(kappa, "outside_largest_class", depends_on_threshold=True)
    if key in SUMMARIES:
        summary = SUMMARIES[key]
        return Evidence(summary(subject.answers, cautious=True), summary.base, depends_on_threshold=True)
    if key == "cost_per_case" and cases.cost_matrix:
        return Evidence(_class_cost(subject, cases), depends_on_threshold=True)
    return Evidence(_auc(subject)) if key == "auc" else Evidence()


def _class_cost(subject: Subject, cases: MulticlassCases) -> Estimate:
    said, fee = subject.classes_said, subject.reading.settings.cost_review
    prices = np.array(cases.cost_matrix)
    if fee is not None:
        prices = with_review_column(prices, fee)
    real, answers = prices.shape
    table = Crosstab.of(cases.sampling, cases.classes * answers + said % answers, (real, answers))
    return widest(cost_of_classes(cases, said, fee), cautious_class_cost(table, prices))


def _of_two_classes(key: str, subject: Subject, cases: BinaryCases) -> Evidence:
    prevalence, candidate = subject.reading.settings.prevalence, subject.candidate
    if key.startswith("at_prevalence.") and prevalence:
        key = key.removeprefix("at_prevalence.")
    if key in INDICATORS or key in ANSWER_SHARES:
        return _indicator(key, subject.answers, prevalence)
    if key == "cost_per_case":
        return _cost(subject.said, DecisionProblem.of(cases, subject.reading.settings))
    if subject.model.calibration and not subject.is_inverted:
        forecasts = Forecasts(candidate.tally, class_weights(candidate.tally, prevalence))
        if (found := _calibration(key, forecasts)) is not None:
            return Evidence(found, prevalence=prevalence, is_statistic=key == "spiegelhalter_z")
    return _ranking(key, candidate, prevalence)


def _indicator(key: str, answers: Crosstab, prevalence: float | None) -> Evidence:
    indicator = ANSWER_SHARES.get(key) or INDICATORS[key]
    if prevalence and isinstance(indicator, OfPrevalence):
        return Evidence(
            indicator.cautious_at(indicator.effective(answers, prevalence), prevalence),
            prevalence=prevalence,
            depends_on_threshold=True,
        )
    return Evidence(
        indicator.cautious(indicator.effective(answers)), indicator.base, depends_on_threshold=True
    )


def _cost(said: Answers, problem: DecisionProblem) -> Evidence:
    cases, costs = problem.cases, problem.costs
    if costs is None:
        return Evidence()
    return Evidence(
        cautious_cost(cost_of_answers(cases, costs, said)),
        prevalence=problem.prevalence,
        depends_on_threshold=True,
        is_concentrated=is_concentrated(cases, costs, said),
    )


def _calibration(key: str, forecasts: Forecasts) -> Estimate | None:
    if key == "brier":
        return forecasts.brier(cautious=True)
    if key == "log_loss":
        return forecasts.log_loss(cautious=True)
    if key == "observed_expected":
        return forecasts.cautious_observed_expected()
    if key in ("intercept", "slope"):
        intercept, slope = forecasts.cautious_intercept_and_slope()
        return intercept if key == "intercept" else slope
    return forecasts.spiegelhalter_z() if key == "spiegelhalter_z" else None


def _ranking(key: str, candidate: Candidate, prevalence: float | None) -> Evidence:
    tally = candidate.tally
    if key in ("auc", "gini"):
        area = auc_of(tally)
        return Evidence(area if key == "auc" else area.rescaled(2, -1))
    if key == "ks":
        return Evidence(cautious_ks(tally))
    if key == "partial_auc":
        return Evidence(cautious_partial_auc(tally))
    if key == "average_precision":
        found = cautious_average_precision(tally, class_weights(tally, prevalence), prevalence is not None)
        return Evidence(found, prevalence=prevalence)
    return Evidence()


# MERGED: A model's figure less that of the best other model, on the same cases.

_GAINS = np.array([[-1.0, 0.0, 1.0]])  # of a case that only the other gets right, both or none, only this one


def improvement(key: str, subject: Subject, others: Sequence[Subject]) -> Evidence:
    if subject.reading.data.lacks_outcomes or (key == "auc" and subject.is_inverted):
        return Evidence()
    gaps = [_auc_gap(subject, other) if key == "auc" else _accuracy_gap(subject, other) for other in others]
    rival = others[int(np.argmin([gap.value or 0 for gap in gaps]))].model.name
    if key == "auc":
        return Evidence(least(gaps), rival=rival)
    prevalence = subject.reading.settings.prevalence
    base: Base = "smallest_class" if prevalence else "all"
    return Evidence(least(gaps), base, prevalence, depends_on_threshold=True, rival=rival)


def _auc_gap(subject: Subject, other: Subject) -> Estimate:
    cases, pair = subject.reading.cases, (subject.position, other.position)
    assert isinstance(cases, BinaryCases)
    smallest = min(cases.effective_sizes)
    if not smallest:
        return Estimate()
    tallies, scores = [cases.tallies[k] for k in pair], [cases.models[k].scores for k in pair]
    ((gap, _),) = delong(tallies, scores, cases.positive, cases.sampling)
    return cautious_auc_gap(gap, smallest if cases.sampling.is_simple else smallest / allowance(smallest))


def _accuracy_gap(subject: Subject, other: Subject) -> Estimate:
    sampling = subject.sampling_at(subject.reading.settings.prevalence)
    cells = 1 + subject.is_right.astype(np.int64) - other.is_right
    return cautious_class_cost(Crosstab.of(sampling, cells, (1, 3)), _GAINS)
