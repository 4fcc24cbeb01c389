"""The figures that a criterion can name, each with its cautious interval and the cases that it rests on."""

from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from informe.analysis.calibration import LOSSES, class_loss
from informe.analysis.problem import BinaryProblem
from informe.analysis.shown import answers_as_shown, answers_at, classes_at
from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, MulticlassCases
from informe.decision.class_review import counted_right, with_review_column
from informe.decision.costs import class_weights
from informe.decision.ledger import cost_of_answers, is_concentrated
from informe.decision.multiclass import cost_of_answers as cost_of_classes
from informe.decision.rules import Candidate
from informe.metrics import roc
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.calibration import Forecasts
from informe.metrics.comparisons import delong, minimum, padded_auc_gap
from informe.metrics.crosstab import FIRST_COLUMN, FIRST_ROW, Crosstab
from informe.metrics.indicators import ANSWER_SHARES, INDICATORS, PrevalenceIndicator
from informe.metrics.intervals import Base, Estimate, difference, widest, with_wald_margin
from informe.metrics.multiclass import SUMMARIES, padded_mean, quadratic_kappa
from informe.metrics.ranking import average_precision, ks, partial_auc
from informe.metrics.sampling import Sampling
from informe.metrics.tally import sampled_tally
from informe.metrics.thresholds import Answers
from informe.reading.assembly import Reading
from informe.records import Record
from informe.results.audit import Alarm, Earlier, EarlierModel, Origin
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult
from informe.settings.criteria import AUC_CHANGES, PSIS

# The gain from a case that only the rival gets right, both or neither do, or only this model does.
_GAINS = np.array([[-1.0, 0.0, 1.0]])


class Evidence(Record):
    """A figure as a criterion sees it. The default stands for one that the model does not have."""

    estimate: Estimate = Estimate()
    base: Base = "smallest_class"
    prevalence: float | None = None  # the one given, if the figure depends on it
    depends_on_threshold: bool = False
    is_concentrated: bool = False  # a cost that a few cases carry
    is_statistic: bool = False  # of a test: it describes this sample, and estimates nothing
    size: float | None = None  # the effective cases behind it, where they are not the subject's own `base`
    rival: str | None = None  # the model that it is set against
    growing: Estimate | None = None  # of a change, the term that more cases would narrow


class JudgedModel(Record, eq=False):
    """A model at one rule, as criteria judge it."""

    model: ModelResult
    position: int
    rule: RuleResult | None  # None without outcomes, or with more than two classes and no review
    reading: Reading
    earlier: Earlier | None
    alarms: Sequence[Alarm] = field(default=(), kw_only=True)  # of the whole report

    @property
    def is_inverted(self) -> bool:
        return self.rule is not None and self.rule.inverted

    @property
    def use_cost(self) -> float:
        """What it costs to run the model on one case."""
        return self.reading.settings.use_cost(self.model.name)

    @cached_property
    def candidate(self) -> Candidate:
        """The tally of a model of two classes, inverted if the rule inverts it."""
        cases = self.reading.cases
        assert isinstance(cases, BinaryCases)
        candidate = Candidate.of(cases, self.position)
        return candidate.inverse() if self.is_inverted else candidate

    @cached_property
    def predicted(self) -> Answers:
        """The rule's answer for each row, with two classes."""
        cases = self.reading.cases
        assert isinstance(cases, BinaryCases)
        if self.rule is None or self.rule is self.model.shown:
            return answers_as_shown(self.model, self.position, cases)
        return answers_at(self.rule, self.position, cases)

    @cached_property
    def predicted_classes(self) -> Ints:
        """The rule's answer for each row, with more than two classes: a class, or REVIEW."""
        cases = self.reading.cases
        assert isinstance(cases, MulticlassCases)
        return classes_at(self.rule, self.position, cases)

    @cached_property
    def answers(self) -> Crosstab:
        """The table of real classes against answers. A reviewed case counts as answered rightly."""
        cases = self.reading.cases
        if isinstance(cases, MulticlassCases):
            return cases.crosstab(counted_right(self.predicted_classes, cases))
        return cases.crosstab(self.predicted.counted_right(cases.positive))

    @cached_property
    def is_right(self) -> Flags:
        cases = self.reading.cases
        if isinstance(cases, MulticlassCases):
            return np.equal(counted_right(self.predicted_classes, cases), cases.classes)
        return np.equal(self.predicted.counted_right(cases.positive), cases.positive)

    def sampling_at(self, prevalence: float | None) -> Sampling:
        """Return the sampling with each class weighted up or down to that prevalence."""
        cases = self.reading.cases
        if prevalence is None or isinstance(cases, MulticlassCases):
            return cases.sampling
        factors = np.where(cases.positive, *class_weights(cases.tallies[self.position], prevalence))
        return cases.sampling.reweighted(factors)

    def effective_cases(self, base: Base) -> float:
        """Return the effective number of cases in the base that a figure rests on."""
        if base == "scored":
            assert self.model.drift is not None
            return min(
                self.model.scored.effective_cases, self.model.drift.earlier.origin.scored.effective_cases
            )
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


def is_measurable(key: str, subject: JudgedModel) -> bool:
    """Tell whether a figure can be measured: without outcomes, only a given rule's shares of answers can."""
    if not subject.reading.data.lacks_outcomes:
        return True
    if key not in ANSWER_SHARES or subject.model.scored.flagged is None:
        return False
    return not subject.predicted.reviews and subject.reading.settings.prevalence is None


def evidence_of(key: str, subject: JudgedModel) -> Evidence:
    """Return the evidence on the figure with this key, over all the cases."""
    cases = subject.reading.cases
    if key == "alarms":
        return _alarm_count(subject)
    if key in PSIS:
        return _psi(key, subject.model)
    if not is_measurable(key, subject):
        return Evidence()
    if key == "underestimated_grades":
        count = sum(grade.is_underestimated for grade in subject.model.grades)
        is_tested = subject.model.grades and not subject.is_inverted
        return Evidence(Estimate(count), is_statistic=True) if is_tested else Evidence()
    if key in AUC_CHANGES:
        return _auc_change(key, subject)
    if isinstance(cases, BinaryCases):
        return _of_two_classes(key, subject, cases)
    return _of_more_classes(key, subject, cases)


def _alarm_count(subject: JudgedModel) -> Evidence:
    """Count the alarms of a model and of the data. It is undefined for a model that is new in an audit."""
    count = sum(alarm.model in (None, subject.model.name) for alarm in subject.alarms)
    is_unwatched = subject.earlier is not None and subject.model.drift is None
    return Evidence() if is_unwatched and not count else Evidence(Estimate(count), is_statistic=True)


def class_evidence(key: str, subject: JudgedModel, label: str) -> Evidence:
    """Return the evidence on a figure of one class against the rest."""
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
    evidence = _indicator(key, answers, prevalence)
    given = subject.reading.settings.prevalence if evidence.prevalence else None
    return replace(evidence, prevalence=given, size=_effective_cases(answers, evidence.base))


def _class_auc(cases: MulticlassCases, position: int, k: int) -> Evidence:
    probabilities = cases.models[position].probabilities
    if probabilities is None:
        return Evidence()
    tally = sampled_tally(probabilities[:, k], cases.classes == k, cases.sampling)
    return Evidence(roc.auc(tally, "cautious"), size=min(tally.sizes))


def _auc(subject: JudgedModel) -> Estimate:
    model = subject.model
    if model.auc.value is None:
        return Estimate()
    sizes = subject.reading.cases.effective_sizes
    return widest(
        roc.auc_interval(model.auc.value, model.auc_variance, sizes, interval="cautious"), model.auc
    )


def _psi(key: str, model: ModelResult) -> Evidence:
    """Return the evidence on the PSI against the first report of the chain, or against the previous one."""
    if (drift := model.drift) is None:
        return Evidence()
    if key == "psi" or drift.earlier.scored is None:  # the previous report is the first
        return Evidence(drift.psi, "scored")
    if (recent := drift.psi_since_previous) is None:
        return Evidence()
    size = min(model.scored.effective_cases, drift.earlier.scored.effective_cases)
    return Evidence(Estimate(recent.value, recent.low, recent.high), "scored", size=size)


def _auc_change(key: str, subject: JudgedModel) -> Evidence:
    """Return the evidence on this report's AUC minus the previous one's, or minus the first one's.

    It needs the class sizes of that report.
    """
    if (drift := subject.model.drift) is None or subject.earlier is None or subject.is_inverted:
        return Evidence()
    then: EarlierModel | Origin
    if key == "auc_change":
        then, sizes, change = drift.earlier, subject.earlier.class_sizes, drift.auc_change
    else:
        then = drift.earlier.origin
        sizes, change = then.class_sizes, drift.auc_change_since_origin
    if then.auc.value is None or not sizes:
        return Evidence()
    before = roc.auc_interval(then.auc.value, then.auc_variance, sizes, interval="cautious")
    now = _auc(subject)
    growing = now if min(sizes) >= TOO_FEW_CASES else None
    evidence = Evidence(widest(change, difference(now, before)), growing=growing)
    if min(sizes) < min(subject.reading.cases.effective_sizes):
        return replace(evidence, base="earlier_smallest_class", size=min(sizes))
    return evidence


def _of_more_classes(key: str, subject: JudgedModel, cases: MulticlassCases) -> Evidence:
    if key in LOSSES:
        return Evidence(class_loss(key, cases.models[subject.position], cases, "cautious"))
    if key == "kappa_quadratic" and cases.is_ordered:
        predicted = cases.ranks(counted_right(subject.predicted_classes, cases))
        kappa = quadratic_kappa(cases.classes, predicted, len(cases.labels), cases.sampling, "cautious")
        return Evidence(kappa, "outside_largest_class", depends_on_threshold=True)
    if key in SUMMARIES:
        summary = SUMMARIES[key]
        return Evidence(summary(subject.answers, "cautious"), summary.base, depends_on_threshold=True)
    if key == "cost_per_case" and cases.cost_matrix:
        return Evidence(_class_cost(subject, cases), depends_on_threshold=True)
    return Evidence(_auc(subject)) if key == "auc" else Evidence()


def _class_cost(subject: JudgedModel, cases: MulticlassCases) -> Estimate:
    """Estimate the cost per case of several classes, allowing for costly errors that were not seen."""
    predicted, fee = subject.predicted_classes, subject.reading.settings.cost_review
    prices = np.array(cases.cost_matrix)
    if fee is not None:
        prices = with_review_column(prices, fee)
    real, answers = prices.shape
    table = Crosstab.of(cases.sampling, cases.classes * answers + predicted % answers, (real, answers))
    return widest(cost_of_classes(cases, predicted, fee), padded_mean(table, prices)).plus(subject.use_cost)


def _of_two_classes(key: str, subject: JudgedModel, cases: BinaryCases) -> Evidence:
    prevalence, candidate = subject.reading.settings.prevalence, subject.candidate
    if key.startswith("at_prevalence.") and prevalence:
        key = key.removeprefix("at_prevalence.")
    if key in INDICATORS or key in ANSWER_SHARES:
        return _indicator(key, subject.answers, prevalence)
    if key == "cost_per_case":
        return _cost(subject.predicted, BinaryProblem.of(cases, subject.reading.settings), subject.use_cost)
    if subject.model.calibration and not subject.is_inverted:
        forecasts = Forecasts(candidate.tally, class_weights(candidate.tally, prevalence))
        if (estimate := _calibration(key, forecasts)) is not None:
            return Evidence(estimate, prevalence=prevalence, is_statistic=key == "spiegelhalter_z")
    return _ranking(key, candidate, prevalence)


def _indicator(key: str, answers: Crosstab, prevalence: float | None) -> Evidence:
    indicator = ANSWER_SHARES.get(key) or INDICATORS[key]
    if prevalence and isinstance(indicator, PrevalenceIndicator):
        return Evidence(
            indicator.estimate_at(indicator.effective(answers, prevalence), prevalence, "cautious"),
            prevalence=prevalence,
            depends_on_threshold=True,
        )
    return Evidence(
        indicator.estimate(indicator.effective(answers), "cautious"),
        indicator.base,
        depends_on_threshold=True,
    )


def _cost(predicted: Answers, problem: BinaryProblem, use: float) -> Evidence:
    cases, costs = problem.cases, problem.costs
    if costs is None:
        return Evidence()
    return Evidence(
        with_wald_margin(cost_of_answers(cases, costs, predicted)).plus(use),
        prevalence=problem.prevalence,
        depends_on_threshold=True,
        is_concentrated=is_concentrated(cases, costs, predicted),
    )


def _calibration(key: str, forecasts: Forecasts) -> Estimate | None:
    """Estimate a figure of calibration, or return None if the key names none."""
    if key == "brier":
        return forecasts.brier("cautious")
    if key == "log_loss":
        return forecasts.log_loss("cautious")
    if key == "observed_expected":
        return forecasts.observed_expected("cautious")
    if key in ("intercept", "slope"):
        intercept, slope = forecasts.intercept_and_slope("cautious")
        return intercept if key == "intercept" else slope
    return forecasts.spiegelhalter_z() if key == "spiegelhalter_z" else None


def _ranking(key: str, candidate: Candidate, prevalence: float | None) -> Evidence:
    """Return the evidence on a figure of the ranking, which needs no threshold."""
    tally = candidate.tally
    if key in ("auc", "gini"):
        area = roc.auc(tally, "cautious")
        return Evidence(area if key == "auc" else area.rescaled(2, -1))
    if key == "ks":
        return Evidence(ks(tally, "cautious"))
    if key == "partial_auc":
        return Evidence(partial_auc(tally, "cautious"))
    if key == "average_precision":
        estimate = average_precision(
            tally, class_weights(tally, prevalence), prevalence is not None, "cautious"
        )
        return Evidence(estimate, prevalence=prevalence)
    return Evidence()


def improvement_evidence(key: str, subject: JudgedModel, others: Sequence[JudgedModel]) -> Evidence:
    """Return the evidence on a model's AUC or accuracy minus the best other model's, on the same cases."""
    if subject.reading.data.lacks_outcomes or (key == "auc" and subject.is_inverted):
        return Evidence()
    gaps = [_auc_gap(subject, other) if key == "auc" else _accuracy_gap(subject, other) for other in others]
    rival = others[int(np.argmin([gap.value or 0 for gap in gaps]))].model.name
    if key == "auc":
        return Evidence(minimum(gaps), rival=rival)
    prevalence = subject.reading.settings.prevalence
    base: Base = "smallest_class" if prevalence else "all"
    return Evidence(minimum(gaps), base, prevalence, depends_on_threshold=True, rival=rival)


def _auc_gap(subject: JudgedModel, other: JudgedModel) -> Estimate:
    cases, pair = subject.reading.cases, (subject.position, other.position)
    assert isinstance(cases, BinaryCases)
    smallest = min(cases.effective_sizes)
    if not smallest:
        return Estimate()
    tallies, scores = [cases.tallies[k] for k in pair], [cases.models[k].scores for k in pair]
    ((gap, _),) = delong(tallies, scores, cases.positive, cases.sampling)
    return padded_auc_gap(gap, smallest / cases.sampling.allowance(smallest))


def _accuracy_gap(subject: JudgedModel, other: JudgedModel) -> Estimate:
    sampling = subject.sampling_at(subject.reading.settings.prevalence)
    cells = 1 + subject.is_right.astype(np.int64) - other.is_right
    return padded_mean(Crosstab.of(sampling, cells, (1, 3)), _GAINS)
