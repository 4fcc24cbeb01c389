"""Whether each model meets the acceptance criteria. The signers approve a model; this never does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from informe.analysis.audit import picked_on
from informe.analysis.evidence import Evidence, Subject, class_evidence, evidence_of, improvement
from informe.analysis.group_criteria import group_evidence
from informe.cases import Grouping, MulticlassCases
from informe.errors import InputError
from informe.messages import listed, quoted, suggestion
from informe.metrics.bounds import TOO_FEW_CASES, TOO_MANY_DROPPED
from informe.reading.assembly import Reading
from informe.reading.values.labels import key_of
from informe.results.audit import Basis, Doubt, Earlier, Judgement, State
from informe.results.models import ModelResult
from informe.results.recommendation import Recommendation
from informe.settings.criteria import ANSWERED, Criterion
from informe.wording.templating import plain_macro

# MERGED: What a criterion names in brackets, a class or a column of groups, and whether these data allow it.


@dataclass(frozen=True, eq=False)
class Scope:
    """By default, all the cases."""

    grouping: Grouping | None = None
    of_class: str | None = None


def check_criteria(reading: Reading) -> None:
    for rule, asked in reading.settings.meanings.items():
        try:
            _check(asked, scope_of(asked, reading), reading)
        except InputError as fault:
            raise InputError(f"En --criterio {quoted(rule)}, {fault}") from None


def scope_of(asked: Criterion, reading: Reading) -> Scope:
    if asked.scope is None:
        return Scope()
    cases, data = reading.cases, reading.data
    classes = cases.labels if isinstance(cases, MulticlassCases) else data.classes
    groupings = {each.column: each for each in cases.groups}
    column, label = _spelt(asked.scope, tuple(groupings)), _spelt(asked.scope, classes)
    if column is not None and label is not None:
        raise InputError(
            f"{quoted(asked.scope)} es a la vez una clase y una columna de --grupo. Cambie el nombre de la "
            "columna."
        )
    if column is not None:
        return Scope(grouping=groupings[column])
    if label is not None:
        return Scope(of_class=label)
    if data.lacks_outcomes and asked.relation is None and asked.figure not in ANSWERED:
        return Scope(of_class=asked.scope)  # the classes are not known yet, and nothing can be measured
    known = (*groupings, *classes)
    raise InputError(
        f"{quoted(asked.scope)} no es una clase ni una columna de --grupo.{suggestion(asked.scope, known)} "
        f"Entre corchetes vale {listed(known, 'o')}. Si es otra columna, añádala con --grupo."
    )


def _spelt(typed: str, names: tuple[str, ...]) -> str | None:
    """As the data write it."""
    if typed in names:
        return typed
    return next((name for name in names if key_of(name) == key_of(typed)), None)


def _check(asked: Criterion, scope: Scope, reading: Reading) -> None:
    data = reading.data
    if asked.relation == "improvement" and len(reading.cases.models) < 2:
        raise InputError("no hay otro modelo con el que comparar. Añádalo con otro --modelo.")
    if asked.relation == "ratio" and scope.of_class is not None:
        raise InputError(
            f"{quoted(scope.of_class)} es una clase, y una razón compara grupos. Ponga entre corchetes una "
            "columna de --grupo, o quite «razon_de_»."
        )
    if isinstance(reading.cases, MulticlassCases):
        _check_with_more_classes(asked, scope)
    elif scope.of_class not in (None, data.positive) and not data.is_of_two_classes:
        raise InputError(
            f"el informe solo juzga {quoted(data.positive)} frente a las demás clases. Para exigir algo a "
            f"{quoted(scope.of_class)}, cambie o quite --positivo."
        )


def _check_with_more_classes(asked: Criterion, scope: Scope) -> None:
    if asked.relation == "improvement" and asked.figure == "auc":
        raise InputError("el AUC de dos modelos solo se compara con dos clases. Use «mejora_de_exactitud».")
    if scope.grouping and asked.figure != "accuracy":
        raise InputError(
            "con más de dos clases, a los grupos solo se les puede exigir «exactitud». Para otra medida, "
            "elija una clase con --positivo."
        )
    if asked.figure in ANSWERED and asked.scope is None:
        raise InputError('falta decir de qué clase, entre corchetes: "señalados[clase]<=0,1".')


@dataclass(frozen=True, eq=False)
class Judge:
    reading: Reading
    earlier: Earlier | None
    doubts: Sequence[Doubt]  # about the data as a whole

    def as_shown(self, models: Sequence[ModelResult]) -> tuple[Judgement, ...]:
        data = self.reading.data
        found: list[Judgement] = []
        for k, model in enumerate(models):
            subject = Subject(model, k, model.shown, self.reading, self.earlier)
            found += self._judgements(subject, models, is_picked=picked_on(model, data) == data.fingerprint)
        return tuple(found)

    def as_recommended(
        self, models: Sequence[ModelResult], rule: Recommendation | None
    ) -> tuple[Judgement, ...]:
        """None unless the rule uses a model in another way than it is shown."""
        if rule is None or rule.action != "model":
            return ()
        k = [model.name for model in models].index(rule.model or "")
        shown = models[k].shown
        if shown is None or rule.decides_as(shown):  # a model of more classes with no cut has one rule
            return ()
        subject = Subject(models[k], k, rule, self.reading, self.earlier)
        return tuple(self._judgements(subject, models, is_picked=models[k].kind != "label"))

    def _judgements(
        self, subject: Subject, models: Sequence[ModelResult], is_picked: bool
    ) -> list[Judgement]:
        others = [
            Subject(model, k, model.shown, self.reading, self.earlier)
            for k, model in enumerate(models)
            if k != subject.position
        ]
        return [self._judgement(rule, subject, others, is_picked) for rule in self.reading.settings.criteria]

    def _judgement(
        self, rule: str, subject: Subject, others: Sequence[Subject], is_picked: bool
    ) -> Judgement:
        """A doubt withholds a pass but excuses no failure, or worse data would earn a better verdict."""
        settings = self.reading.settings
        asked = settings.meanings[rule]
        scope = scope_of(asked, self.reading)
        if scope.grouping:
            found = group_evidence(asked, subject, scope.grouping)
            evidence, state, groups = found.evidence, found.state, found.standing
            basis: Basis = "interval" if groups.worst is not None or groups.is_reference_zero else "undefined"
        else:
            evidence, groups = _evidence(asked, scope, subject, others), None
            state, basis = _state(asked, evidence), _basis(evidence)
        doubts = () if basis == "undefined" else self._doubts_on(evidence, subject)
        if state == "met" and doubts:
            state, basis = "inconclusive", "doubts"
        elif state == "met" and is_picked and evidence.depends_on_threshold:
            state, basis = "inconclusive", "picked_threshold"
        judged = Judgement(
            rule=rule,
            model=subject.model.name,
            figure=asked.figure,
            sign=asked.sign,
            bar=asked.bar,
            estimate=evidence.estimate,
            prevalence=evidence.prevalence,
            state=state,
            basis=basis,
            doubts=doubts,
            reason="",
            relation=asked.relation,
            of_class=scope.of_class,
            groups=groups,
            rival=evidence.rival,
        )
        at = subject.rule if evidence.depends_on_threshold else None
        facts = (judged, evidence.base, self.reading.data, subject.is_inverted, at)
        return judged.model_copy(
            update={"reason": plain_macro(settings, "text/reasons.j2", "reason", *facts)}
        )

    def _doubts_on(self, evidence: Evidence, subject: Subject) -> tuple[Doubt, ...]:
        bears = dict.fromkeys(self.doubts, True)
        size = subject.effective_cases(evidence.base) if evidence.size is None else evidence.size
        bears["few_cases"] = size < TOO_FEW_CASES
        bears["costs_concentrated"] = evidence.is_concentrated
        if evidence.base == "scored" and "rows_dropped" in bears:  # rows that lack only an outcome do count
            data = self.reading.data
            bears["rows_dropped"] = (
                1 - subject.model.scored.n / (data.n + data.dropped_cases) > TOO_MANY_DROPPED
            )
        return tuple(doubt for doubt in get_args(Doubt) if bears.get(doubt))


def verdict(judged: Sequence[Judgement]) -> State | None:
    """The worst state of the first model."""
    states = [each.state for each in judged if each.model == judged[0].model]
    return max(states, key=get_args(State).index, default=None)


def _evidence(asked: Criterion, scope: Scope, subject: Subject, others: Sequence[Subject]) -> Evidence:
    if asked.relation == "improvement":
        return improvement(asked.figure, subject, others)
    if scope.of_class is not None:
        return class_evidence(asked.figure, subject, scope.of_class)
    return evidence_of(asked.figure, subject)


def _basis(evidence: Evidence) -> Basis:
    if evidence.estimate.value is None:
        return "undefined"
    if evidence.is_statistic:
        return "value"
    return "no_interval" if evidence.estimate.low is None else "interval"


def _state(asked: Criterion, evidence: Evidence) -> State:
    if _basis(evidence) in ("undefined", "no_interval"):
        return "inconclusive"
    if asked.is_assured_by(evidence.estimate):
        return "met"
    return "not_met" if asked.is_ruled_out_by(evidence.estimate) else "inconclusive"
