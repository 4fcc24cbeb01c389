"""Judges each model against the acceptance criteria. The signers approve a model; this never does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from informe.analysis.earlier import picked_on
from informe.analysis.evidence import Evidence, JudgedModel, class_evidence, evidence_of, improvement_evidence
from informe.analysis.group_criteria import group_evidence, partition_evidence
from informe.analysis.unscored import has_worst_case, in_worst_case
from informe.cases import BinaryCases, Grouping, MulticlassCases
from informe.errors import InputError
from informe.metrics.bounds import TOO_FEW_CASES, TOO_MANY_DROPPED
from informe.metrics.intervals import Estimate
from informe.metrics.sample_size import Lead, growth_needed, rounded_up
from informe.reading.assembly import Reading
from informe.reading.values.labels import label_key
from informe.records import Record
from informe.results.audit import Alarm, Earlier
from informe.results.criteria import Basis, Doubt, GroupStanding, Judgement, State, worst_state
from informe.results.models import ModelResult
from informe.results.recommendation import Recommendation
from informe.settings.criteria import ANSWERED, AUC_CHANGES, PSIS, Criterion
from informe.wording.templating import plain_macro


class Scope(Record, eq=False):
    """What a criterion names in brackets: a column or a class. By default, all the cases."""

    grouping: Grouping | None = None
    of_class: str | None = None
    kind: Literal["grades", "partitions"] | None = None  # of a column, unless it is of plain groups


class Measurement(Record):
    """How a figure stands against a criterion, before any doubt is weighed."""

    evidence: Evidence
    state: State
    basis: Basis
    groups: GroupStanding | None = None
    leads: tuple[Lead | None, ...] = ()  # over the bar, of each figure that a pass needs


def check_criteria(reading: Reading) -> None:
    """Refuse any criterion that cannot be judged with these models, classes and groups."""
    data = reading.data
    for rule, criterion in reading.settings.meanings.items():
        scope = _scope_of(rule, reading)
        if criterion.relation == "improvement" and len(reading.cases.models) < 2:
            raise InputError("criterion_lacks_rival", rule=rule)
        if criterion.relation == "ratio" and scope.of_class is not None:
            raise InputError("criterion_ratio_of_class", rule=rule, label=scope.of_class)
        if scope.kind == "grades" and criterion.figure != "observed_expected":
            raise InputError("criterion_grades_only_back_test", rule=rule, scope=criterion.scope)
        if criterion.figure == "observed_expected" and scope.of_class and not data.lacks_outcomes:
            raise InputError("criterion_back_test_of_class", rule=rule)
        if criterion.figure == "underestimated_grades" and not reading.settings.grade:
            raise InputError("criterion_lacks_grades", rule=rule)
        if isinstance(reading.cases, MulticlassCases):
            _check_multiclass(rule, criterion, scope)
        elif scope.of_class not in (None, data.positive) and not data.is_of_two_classes:
            raise InputError(
                "criterion_class_not_judged", rule=rule, positive=data.positive, label=scope.of_class
            )


def _check_multiclass(rule: str, criterion: Criterion, scope: Scope) -> None:
    """Refuse a criterion that has no meaning with more than two classes."""
    if criterion.relation == "improvement" and criterion.figure == "auc":
        raise InputError("criterion_auc_needs_two_classes", rule=rule)
    if scope.of_class and criterion.figure == "gini":
        raise InputError("criterion_gini_needs_two_classes", rule=rule)
    if scope.grouping and criterion.figure != "accuracy":
        raise InputError("criterion_groups_only_accuracy", rule=rule)
    if criterion.figure in ANSWERED and criterion.scope is None:
        raise InputError("criterion_lacks_class", rule=rule)


def _scope_of(rule: str, reading: Reading) -> Scope:
    """Find the class or the column that a criterion names, and refuse an unknown one."""
    criterion = reading.settings.meanings[rule]
    if criterion.scope is None:
        return Scope()
    if criterion.figure == "psi":
        if _matching(criterion.scope, tuple(reading.settings.partition)) is None:
            raise InputError("criterion_psi_needs_partitions", rule=rule)
        return Scope(kind="partitions")
    cases, data = reading.cases, reading.data
    classes = cases.class_labels if isinstance(cases, MulticlassCases) else data.classes
    groupings = {each.column: Scope(each) for each in cases.groups}
    if isinstance(cases, BinaryCases) and cases.grades:
        groupings.setdefault(cases.grades.column, Scope(cases.grades, kind="grades"))
    column, label = _matching(criterion.scope, tuple(groupings)), _matching(criterion.scope, classes)
    if column is not None and label is not None:
        raise InputError("criterion_scope_ambiguous", rule=rule, scope=criterion.scope)
    if column is not None:
        return groupings[column]
    if label is not None:
        return Scope(of_class=label)
    if data.lacks_outcomes and criterion.relation is None and criterion.figure not in ANSWERED:
        return Scope(of_class=criterion.scope)  # the classes are not known yet, and nothing can be measured
    raise InputError(
        "criterion_scope_unknown", rule=rule, scope=criterion.scope, known=[*groupings, *classes]
    )


def _matching(typed: str, names: tuple[str, ...]) -> str | None:
    """Return the name that the user meant, as the data spell it."""
    if typed in names:
        return typed
    return next((name for name in names if label_key(name) == label_key(typed)), None)


class Judge(Record, eq=False):
    """What every criterion of one report is judged on."""

    reading: Reading
    earlier: Earlier | None
    doubts: Sequence[Doubt]  # about the data as a whole
    alarms: Sequence[Alarm]

    def as_shown(self, rules: Sequence[str], models: Sequence[ModelResult]) -> tuple[Judgement, ...]:
        """Judge these criteria for every model, at the rule at which the report shows it."""
        data = self.reading.data
        judgements: list[Judgement] = []
        for k, model in enumerate(models):
            subject = JudgedModel(model, k, model.shown, self.reading, self.earlier, alarms=self.alarms)
            judgements += self._judgements(
                rules, subject, models, is_picked=picked_on(model, data) == data.fingerprint
            )
        return tuple(judgements)

    def as_recommended(
        self, models: Sequence[ModelResult], rule: Recommendation | None
    ) -> tuple[Judgement, ...]:
        """Judge every criterion at the recommended rule, if its model is shown at another rule."""
        if rule is None or rule.action != "model":
            return ()
        k = [model.name for model in models].index(rule.model or "")
        shown = models[k].shown
        if shown is None or rule.decides_as(shown):  # a model of more classes with no cut has one rule
            return ()
        subject = JudgedModel(models[k], k, rule, self.reading, self.earlier, alarms=self.alarms)
        rules = self.reading.settings.criteria
        return tuple(self._judgements(rules, subject, models, is_picked=models[k].kind != "label"))

    def _judgements(
        self, rules: Sequence[str], subject: JudgedModel, models: Sequence[ModelResult], is_picked: bool
    ) -> list[Judgement]:
        """Judge these criteria for one model. `is_picked` means that these cases chose its rule."""
        others = [
            JudgedModel(model, k, model.shown, self.reading, self.earlier)
            for k, model in enumerate(models)
            if k != subject.position
        ]
        return [self._judgement(rule, subject, others, is_picked) for rule in rules]

    def _judgement(
        self, rule: str, subject: JudgedModel, others: Sequence[JudgedModel], is_picked: bool
    ) -> Judgement:
        """Judge one criterion for one model, and word the reason.

        A doubt, or a failure with the model's gaps counted as errors, withholds a pass. Neither excuses a
        failure, or worse data would earn a better verdict.
        """
        settings = self.reading.settings
        criterion = settings.meanings[rule]
        found = _measurement(rule, subject, others)
        evidence, state, basis = found.evidence, found.state, found.basis
        doubts = () if basis == "undefined" else self._doubts_on(criterion, evidence, subject)
        worst = None
        may_pass = state == "met" or (state == "inconclusive" and found.leads and all(found.leads))
        if may_pass and has_worst_case(criterion) and self.reading.dropped.has_gaps(subject.position):
            worst = _worst_measurement(rule, subject, others)
        needed = self._cases_needed(found, worst, doubts)
        if state != "met":
            worst = None  # it decides nothing yet
        if worst and worst.state != "met":
            state, basis = "inconclusive", "unscored"
        elif state == "met" and doubts:
            state, basis = "inconclusive", "doubts"
        elif state == "met" and is_picked and evidence.depends_on_threshold:
            state, basis = "inconclusive", "picked_threshold"
        judged = Judgement(
            rule=rule,
            model=subject.model.name,
            figure=criterion.figure,
            sign=criterion.sign,
            bar=criterion.bar,
            estimate=evidence.estimate,
            prevalence=evidence.prevalence,
            state=state,
            basis=basis,
            doubts=doubts,
            reason="",
            relation=criterion.relation,
            of_class=_scope_of(rule, self.reading).of_class,
            groups=found.groups,
            rival=evidence.rival,
            worst_case=worst and _worst_figure(worst, found),
            cases_needed=needed,
            needs_new_cases=needed is not None and is_picked and evidence.depends_on_threshold,
        )
        at = subject.rule if evidence.depends_on_threshold else None
        facts = (
            judged,
            evidence.base,
            self.reading.data,
            subject.is_inverted,
            at,
            subject.model.unanswered.n,
        )
        return judged.model_copy(
            update={"reason": plain_macro(settings, "text/reasons.j2", "reason", *facts)}
        )

    def _cases_needed(
        self, found: Measurement, worst: Measurement | None, doubts: Sequence[Doubt]
    ) -> int | None:
        """Return the cases in all that would confirm a criterion, or None unless cases are all that it lacks.

        Its worst case must be confirmed too, if it has one.
        """
        parts = [found, worst] if worst else [found]
        states = {part.state for part in parts}
        if "not_met" in states or (states == {"met"} and not doubts) or set(doubts) - {"few_cases"}:
            return None
        if not all(part.leads and all(part.leads) for part in parts):
            return None
        growths = [growth_needed(list(filter(None, part.leads))) for part in parts]
        return None if None in growths else rounded_up(self.reading.data.n * max(filter(None, growths)))

    def _doubts_on(self, criterion: Criterion, evidence: Evidence, subject: JudgedModel) -> tuple[Doubt, ...]:
        """List the doubts that bear on this figure, judging its sample size by the cases behind it."""
        if criterion.figure == "alarms":  # a count of what was found, unless nothing could be tested
            return tuple(doubt for doubt in self.doubts if doubt == "same_data")
        applies = dict.fromkeys(self.doubts, True)
        applies["few_cases"] = _size(evidence, subject) < TOO_FEW_CASES
        applies["costs_concentrated"] = evidence.is_concentrated
        if evidence.base == "scored":
            applies["immature_outcomes"] = False
        if "rows_dropped" in applies or (evidence.base == "scored" and self.reading.data.maturity):
            applies["rows_dropped"] = self._share_dropped(criterion, evidence, subject) > TOO_MANY_DROPPED
        return tuple(doubt for doubt in get_args(Doubt) if applies.get(doubt))

    def _share_dropped(self, criterion: Criterion, evidence: Evidence, subject: JudgedModel) -> float:
        """Return the share of the data, or of a class, that neither a figure nor its worst case counts."""
        data, dropped = self.reading.data, self.reading.dropped
        if evidence.base == "scored" and data.maturity:
            return 1 - subject.model.scored.n / data.maturity.watched_cases
        if evidence.base == "scored":  # rows that lack only an outcome do count
            return max(1 - subject.model.scored.n / (data.n + data.dropped_cases), dropped.share_of_a_class)
        # Errors in two groups can bring their rates together, so they are not the worst for a ratio.
        if has_worst_case(criterion) and criterion.relation != "ratio":
            return dropped.share_besides_own[subject.position]
        return dropped.share


def verdict(judged: Sequence[Judgement]) -> State | None:
    """Return the worst state among the first model's criteria, or None if there are none."""
    return worst_state(each.state for each in judged if each.model == judged[0].model)


def _measurement(rule: str, subject: JudgedModel, others: Sequence[JudgedModel]) -> Measurement:
    """Measure the figure that a criterion is about, and set it against the bar."""
    criterion, scope = subject.reading.settings.meanings[rule], _scope_of(rule, subject.reading)
    if scope.kind == "partitions":
        (column,) = subject.reading.settings.partition
        by_group = partition_evidence(criterion, subject, column)
    elif scope.grouping:
        by_group = group_evidence(criterion, subject, scope.grouping)
    else:
        evidence = _evidence(criterion, scope, subject, others)
        found = Measurement(evidence, _state(criterion, evidence), _basis(evidence))
        if found.basis != "interval":
            return found
        lead = _lead(criterion, evidence.estimate, _size(evidence, subject), evidence.growing)
        return replace(found, leads=(lead,))
    return Measurement(
        evidence=by_group.evidence,
        state=by_group.state,
        basis="interval" if by_group.is_measured else "undefined",
        groups=by_group.standing.model_copy(update={"kind": scope.kind}),
        leads=tuple(_lead(criterion, each.intervals(1), each.size) for each in by_group.figures),
    )


def _size(evidence: Evidence, subject: JudgedModel) -> float:
    """Return the effective cases behind a figure."""
    return subject.effective_cases(evidence.base) if evidence.size is None else evidence.size


def _lead(
    criterion: Criterion, estimate: Estimate, size: float, growing: Estimate | None = None
) -> Lead | None:
    """Return an estimate's lead over the bar, or None if it has none that more cases could confirm."""
    if criterion.figure in PSIS or not size:  # chance inflates a PSI, so it is no guide to the true one
        return None
    if criterion.figure in AUC_CHANGES and growing is None:
        return None
    return Lead.of(estimate, criterion.bar, criterion.is_floor, size, growing)


def _worst_measurement(rule: str, subject: JudgedModel, others: Sequence[JudgedModel]) -> Measurement:
    """Measure a criterion again, with the cases that the model did not score counted as its errors."""
    figure, scope = subject.reading.settings.meanings[rule].figure, _scope_of(rule, subject.reading)
    worst, *rivals = in_worst_case(subject, others, figure, scope.of_class)
    return _measurement(rule, worst, rivals)


def _worst_figure(worst: Measurement, found: Measurement) -> Estimate:
    """Return the worst case's figure, unless groups were pooled: its added rows may pool them otherwise."""
    is_pooled = any(each.groups and each.groups.is_pooled for each in (worst, found))
    return Estimate() if is_pooled else worst.evidence.estimate


def _evidence(
    criterion: Criterion, scope: Scope, subject: JudgedModel, others: Sequence[JudgedModel]
) -> Evidence:
    """Estimate the figure that a criterion is about: a gain over the rivals, a class's or the model's."""
    if criterion.relation == "improvement":
        return improvement_evidence(criterion.figure, subject, others)
    if scope.of_class is not None:
        return class_evidence(criterion.figure, subject, scope.of_class)
    return evidence_of(criterion.figure, subject)


def _basis(evidence: Evidence) -> Basis:
    """Tell what a judgement can rest on: an interval, the value alone, or nothing."""
    if evidence.estimate.value is None:
        return "undefined"
    if evidence.is_statistic:
        return "value"
    return "no_interval" if evidence.estimate.low is None else "interval"


def _state(criterion: Criterion, evidence: Evidence) -> State:
    """Tell whether the whole interval meets a criterion, none of it does, or it is inconclusive."""
    if _basis(evidence) in ("undefined", "no_interval"):
        return "inconclusive"
    if criterion.is_assured_by(evidence.estimate):
        return "met"
    return "not_met" if criterion.is_ruled_out_by(evidence.estimate) else "inconclusive"
