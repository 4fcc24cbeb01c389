"""The report's tables as rows, for the workbook and for notebooks. terms.toml titles their keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from informe.report.outline.audit import changes
from informe.report.outline.grades import grades
from informe.report.outline.lineup import names_in
from informe.report.outline.matrices import reviewed_by_class
from informe.report.outline.recommendation import Option, options
from informe.results import Results
from informe.results.audit import Judgement
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.results.partitions import Partition
from informe.results.recommendation import RuleResult, Step
from informe.wording.names import Names
from informe.wording.terms import term, terms

# MERGED: The columns of each table, in order. docs/python.md promises them: add freely, and rename nothing.

ESTIMATE = "±"  # after a key: the figure comes with the bounds of its interval

_CELLS = "tp fp fn tn"
_BEYOND = "steps_by review_threshold review_level review_expected_cost review_n review_positives"
_RULE = f"action model inverted threshold level predicted_class cost_per_case meets_limits {_CELLS} {_BEYOND}"
_RATES = "prevalence± flagged± fnr± fpr± ppv± npv± error_rate±"
_SLICE = f"""column name n positives {_CELLS} {_RATES} auc± cost_per_case± is_small
    fnr_gap± fpr_gap± error_rate_gap± expected_positives jeffreys_p jeffreys_p_underestimate"""

_DECLARED = {
    "recommendation": f"{_RULE} expected_cost_per_case± baseline_cost_per_case± saving_per_case± is_clear",
    "notices": "model code text",
    "data": "real is_total n is_positive effective_size subjects shared_subjects weightless",
    "options": _RULE,
    "bill": "cell cases total weight",
    "steps": "whose model inverted steps_by step_start step_end threshold level step_flags",
    "reviews": "whose model inverted real review_n",
    "cost_matrix": "real predicted cost",
    "limits": "limit bound seen on_new_cases± cost_per_case",
    "by_cost_ratio": "low high action model inverted is_thin",
    "scenarios": f"cost_ratio {_RULE} is_thin",
    "models": f"""model is_trivial kind threshold level threshold_source cost_per_case {_CELLS} {_BEYOND}
        flagged± review_share± accuracy± sensitivity± specificity± fpr± fnr± ppv± npv± fdr±
        false_omission_rate± f1± balanced_accuracy± youden± mcc± kappa± kappa_quadratic± f1_macro±
        f1_weighted± lr_positive± lr_negative± dor± auc± gini± ks± partial_auc± average_precision±
        distance_to_diagonal possibly_optimal""",
    "at_prevalence": "model accuracy± ppv± npv± fdr± false_omission_rate± f1± mcc± kappa±",
    "matrices": "model real predicted n share_of_class review_n",
    "classes": f"model real average n {_CELLS} sensitivity± specificity± ppv± npv± f1± auc±",
    "thresholds": f"model threshold level {_CELLS} sensitivity± specificity± ppv± npv±",
    "deciles": "model reviewed found precision lift",
    "comparisons": """a b auc_difference± delong_p delong_p_holm dominant
        only_a_right only_b_right mcnemar_p mcnemar_p_holm""",
    "calibration": "model brier± log_loss± observed_expected± intercept± slope± spiegelhalter_z± "
    "confidence hits±",
    "grades": """model grade is_total n share positives forecast observed±
        jeffreys_p_underestimate is_underestimated inversion_p_holm herfindahl""",
    "partitions": f"""model partition is_judged n positives {_CELLS} {_RATES} auc± observed_expected± brier±
        psi± is_small auc_p_holm fnr_p_holm fpr_p_holm error_rate_p_holm observed_expected_p_holm""",
    "groups": f"""model is_recommended {_SLICE} is_reference
        flagged_ratio± fnr_ratio± fpr_ratio± ppv_ratio± npv_ratio± error_rate_ratio±""",
    "periods": f"model {_SLICE}",
    "criteria": "model is_recommended rule estimate± state reason worst_group of_class rival",
    "drift": "model n psi± psi_typical psi_by_chance auc_change± auc_p",
    "changes": "model figure before± now± change±",
    "movements": "model group figure before now is_alarm since",
    "history": "period date report_id model n positives auc± psi state",
    "files": "file sha256",
    "provenance": "report_id date fingerprint",
}
# By table and key: whether the column is of estimates.
COLUMNS = {
    table: {key.removesuffix(ESTIMATE): key.endswith(ESTIMATE) for key in keys.split()}
    for table, keys in _DECLARED.items()
}

# They tell a program that a row is not like the others. The workbook says it in words, in the row's name.
MARKS = frozenset({"is_total", "is_trivial", "is_recommended"})

_TRUTHS = """inverted meets_limits possibly_optimal is_alarm is_clear is_judged is_positive is_reference
    is_small is_thin is_underestimated"""
_TEXTS = """a action average b cell code column date dominant figure file fingerprint grade group kind level
    limit model name of_class partition period predicted predicted_class real reason report_id review_level
    rival rule sha256 since state step_flags steps_by text threshold_source whose worst_group"""
# Every other column is of numbers.
TRUTHS, TEXTS = frozenset(_TRUTHS.split()), frozenset(_TEXTS.split())

Row = dict[str, Any]
_NAMING_A_MODEL = ("model", "a", "b", "dominant", "rival")
_LEVELS = {"threshold": "level", "review_threshold": "review_level"}


@dataclass(frozen=True)
class Worded:
    """A cell that a program reads as a code, and a person in Spanish. It may be empty for either."""

    code: str | None
    words: str | None


def sheets(results: Results) -> dict[str, list[Row]]:
    """Only those with something in them. A row has every column of its table."""
    found: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    for about in (_about_the_data, _about_the_decision, _about_the_rules, _about_the_audit):
        for name, row in about(results):
            found[name].append(row)
    for model in results.models:
        for name, row in (*_about_a_model(model), *_about_its_classes(model), *_about_its_scores(model)):
            found[name].append({"model": model.name} | row)
    if scale := grades(results):
        whole = {"model": scale.model.name, "grade": Worded(None, terms()["all_grades"]), "is_total": True}
        found["grades"].append(whole | {"herfindahl": scale.herfindahl})
    if results.trivial:
        trivial = {"model": Worded(None, terms()["actions"]["trivial"]), "is_trivial": True}
        found["models"].append(trivial | results.trivial.indicators)
    names = names_in(results)
    return {
        name: [
            dict.fromkeys(COLUMNS[name]) | _with_names(_with_level(row, results, names), names.models)
            for row in rows
        ]
        for name, rows in found.items()
        if rows
    }


def _worded(table: str, code: str | None) -> Worded:
    """By a table of terms.toml."""
    return Worded(code, None if code is None else terms()[table][code])


def _figure(key: str) -> Worded:
    return Worded(key, term(key)["name"])


def _recommended(results: Results) -> Row:
    model = results.recommendation.model if results.recommendation else None
    return {"model": Worded(model, terms()["actions"]["recommended"]), "is_recommended": True}


def _with_level(row: Row, results: Results, names: Names) -> Row:
    """A threshold on ordered labels is a rank, so its label goes beside it."""
    if row.get("model") not in results.data.levels or "threshold" not in row:
        return row
    model = results.model(row["model"])
    flags_low = model.lower_is_positive != row.get("inverted", False)
    return row | {
        level: names.level(model.name, row[key], flags_low)
        for key, level in _LEVELS.items()
        if row.get(key) is not None
    }


def _with_names(row: Row, called: Mapping[str, str]) -> Row:
    named = (key for key in _NAMING_A_MODEL if isinstance(row.get(key), str))
    return row | {key: Worded(row[key], called.get(row[key], row[key])) for key in named}


def _fields(source: Any, keys: str) -> Row:
    return {key: getattr(source, key) for key in keys.split()}


def _cells(source: Any) -> Row:
    return dict(vars(source.confusion)) if source.confusion else {}


def _rule(rule: RuleResult) -> Row:
    return (
        {"action": _worded("actions", rule.action)}
        | _fields(rule, "model inverted threshold predicted_class cost_per_case meets_limits")
        | _cells(rule)
        | _beyond_a_threshold(rule)
    )


def _beyond_a_threshold(rule: RuleResult | None) -> Row:
    if rule is None:
        return {}
    if rule.steps:
        return {"steps_by": rule.steps_by or Worded(None, terms()["steps"]["cost_ratio"])}
    if rule.review is None:
        return {}
    cut = "review_threshold" if rule.confusion else "review_expected_cost"
    return {cut: rule.review.threshold, "review_n": rule.review.n, "review_positives": rule.review.positives}


def _option(option: Option) -> Row:
    return _rule(option.rule) | ({"action": _worded("actions", "in_use")} if option.is_in_use else {})


def _cell(code: str) -> Worded:
    return Worded(code, term("review_n" if code == "review" else code)["name"])


def _about_the_data(results: Results) -> Iterator[tuple[str, Row]]:
    for name, size in zip(results.data.classes, results.data.class_sizes, strict=True):
        yield "data", {"real": name, "n": size, "is_positive": name == results.data.positive}
    if results.data.effective_size is not None:
        whole = _fields(results.data, "n effective_size subjects shared_subjects weightless")
        yield "data", {"real": Worded(None, terms()["all_classes"]), "is_total": True} | whole
    for notice in results.notices:
        yield "notices", _fields(notice, "model text") | {"code": Worded(notice.code, None)}
    joined = [results.data.join.file] if results.data.join else []
    yield from (("files", {"file": f.name, "sha256": f.sha256}) for f in (*results.data.files, *joined))
    for pair in results.comparisons:
        keys = "a b auc_difference delong_p delong_p_holm dominant"
        keys += " only_a_right only_b_right mcnemar_p mcnemar_p_holm"
        yield "comparisons", _fields(pair, keys)


def _about_the_decision(results: Results) -> Iterator[tuple[str, Row]]:
    if advice := results.recommendation:
        outlook = _fields(advice, "expected_cost_per_case baseline_cost_per_case saving_per_case")
        yield "recommendation", _rule(advice) | outlook | {"is_clear": advice.evidence == "clear"}
        yield from (("bill", dict(line) | {"cell": _cell(line.cell)}) for line in advice.bill)
        yield from (("options", _option(option)) for option in options(results, advice).listed)
        yield from (("groups", _recommended(results) | _slice(each)) for each in advice.groups)
    if isinstance(matrix := results.settings.cost_matrix, dict):
        for real, costs in matrix.items():
            yield from (
                ("cost_matrix", {"real": real, "predicted": said, "cost": cost})
                for said, cost in costs.items()
            )
    for item in results.limits.items if results.limits else ():
        yield (
            "limits",
            {"limit": _worded("limits", item.name)} | _fields(item, "bound seen on_new_cases cost_per_case"),
        )
    for band in results.by_cost_ratio:
        yield (
            "by_cost_ratio",
            _fields(band, "low high")
            | {"action": _worded("actions", band.action)}
            | _fields(band, "model inverted is_thin"),
        )
    for scenario in results.scenarios:
        yield (
            "scenarios",
            {"cost_ratio": scenario.cost_ratio} | _rule(scenario.rule) | _fields(scenario, "is_thin"),
        )


def _about_the_rules(results: Results) -> Iterator[tuple[str, Row]]:
    """What does not fit in a rule's own row: its table by case, and the classes of what it reviews."""
    for whose, rule in _distinct_rules(results):
        owner = {"whose": _worded("whose", whose)} | _fields(rule, "model inverted")
        for step, following in zip_longest(rule.steps, rule.steps[1:]):
            amounts = {"step_start": step.start, "step_end": following and following.start}
            flags = {"threshold": step.threshold, "step_flags": _worded("steps", _flagged_by(step, rule))}
            yield "steps", owner | _beyond_a_threshold(rule) | amounts | flags
        if rule.review and not results.data.lacks_outcomes:
            for real, cases in rule.review.by_class.items():
                yield "reviews", owner | {"real": real, "review_n": cases}


def _distinct_rules(results: Results) -> Iterator[tuple[str, RuleResult]]:
    """Each model's once, under the first name that fits it."""
    named = [("shown", model.compound_rule) for model in results.models]
    if advice := results.recommendation:
        named = [("recommended", advice), *named, *(("option", option) for option in advice.options)]
        if advice.by_case:
            named.append(("by_case", advice.by_case.rule))
    seen: list[RuleResult] = []
    for whose, rule in named:
        if rule and rule.model and not any(map(rule.decides_as, seen)):
            seen.append(rule)
            yield whose, rule


def _flagged_by(step: Step, rule: RuleResult) -> str:
    if step.threshold is None:
        return "all" if step.flags_all else "none"
    return "low" if rule.flags_low else "high"


def _judgement(judged: Judgement) -> Row:
    outcome = {"state": _worded("states", judged.state), "worst_group": judged.groups and judged.groups.worst}
    return _fields(judged, "model rule estimate reason of_class rival") | outcome


def _about_the_audit(results: Results) -> Iterator[tuple[str, Row]]:
    for each in results.criteria:
        yield "criteria", _judgement(each)
    for each in results.recommended_criteria:
        yield "criteria", _judgement(each) | _recommended(results)
    for model in results.models:
        yield from ((name, {"model": model.name} | row) for name, row in _about_its_drift(model))
    for moved in changes(results):
        row = _fields(moved, "model group before now is_alarm")
        yield "movements", row | {"figure": _figure(moved.figure), "since": moved.since.report_id}
    for past in (*results.history, results.milestone()) if results.history else ():
        row = _fields(past, "period report_id model n positives auc psi")
        yield "history", row | {"date": past.date.isoformat(), "state": _worded("states", past.verdict)}
    date = results.provenance.date.isoformat()
    yield (
        "provenance",
        {"report_id": results.report_id, "date": date, "fingerprint": results.data.fingerprint},
    )


def _about_its_drift(model: ModelResult) -> Iterator[tuple[str, Row]]:
    if (drift := model.drift) is None:
        return
    yield "drift", {"n": model.scored.n} | _fields(drift, "psi psi_typical psi_by_chance auc_change auc_p")
    if drift.earlier.auc.value is not None or model.auc.value is not None:
        areas = {"before": drift.earlier.auc, "now": model.auc, "change": drift.auc_change}
        yield "changes", {"figure": _figure("auc")} | areas
    for key, change in drift.changes.items():
        yield "changes", {"figure": _figure(key)} | dict(change)


def _about_a_model(model: ModelResult) -> Iterator[tuple[str, Row]]:
    areas = _fields(model, "auc gini ks partial_auc average_precision distance_to_diagonal possibly_optimal")
    rule = _beyond_a_threshold(model.shown or model.compound_rule)
    if model.shown is None:  # with no outcomes, its counts are the earlier report's
        rule |= {"review_n": None, "review_positives": None}
    shown = _fields(model, "threshold cost_per_case") | _cells(model) | rule
    shown |= {"kind": _worded("kinds", model.kind)}
    shown |= {"threshold_source": _worded("threshold_sources", model.threshold_source)}
    shown |= {"flagged": model.scored.flagged, "review_share": model.scored.reviewed}
    yield "models", shown | model.indicators | areas
    if model.at_prevalence:
        yield "at_prevalence", model.at_prevalence
    yield from (("groups", _slice(each)) for each in model.groups)
    yield from (("periods", _slice(each)) for each in model.periods)
    yield from (("partitions", _partition(each)) for each in model.partitions)


def _about_its_classes(model: ModelResult) -> Iterator[tuple[str, Row]]:
    """As in the results, reviewed cases are among the hits; `review_n` says how many of those they are."""
    reviewed = reviewed_by_class(model)
    for real, row in (model.matrix or {}).items():
        size = sum(row.values())
        for said, cases in row.items():
            cell = {"real": real, "predicted": said, "n": cases, "share_of_class": cases / size}
            yield "matrices", cell | {"review_n": reviewed.get(real) if said == real else None}
    for each in model.classes:
        counts = {"real": each.name, "n": each.confusion.positives} | _cells(each)
        yield "classes", counts | each.indicators | {"auc": each.auc}
    for kind, averages in model.averages.items():
        named = {"real": Worded(None, terms()["averages"][kind]), "average": Worded(kind, None)}
        yield "classes", named | averages


def _about_its_scores(model: ModelResult) -> Iterator[tuple[str, Row]]:
    if model.ranking:
        yield from (("deciles", dict(decile)) for decile in model.ranking.deciles)
        for row in model.ranking.thresholds:
            yield "thresholds", {"threshold": row.threshold} | _cells(row) | row.indicators
    if model.calibration:
        yield (
            "calibration",
            _fields(model.calibration, "brier log_loss observed_expected intercept slope spiegelhalter_z"),
        )
    if model.class_calibration:
        yield "calibration", _fields(model.class_calibration, "brier log_loss confidence hits")
    for grade in model.grades:
        keys = "n share positives forecast observed"
        keys += " jeffreys_p_underestimate is_underestimated inversion_p_holm"
        yield "grades", {"grade": grade.name} | _fields(grade, keys)


def _partition(part: Partition) -> Row:
    row = {"partition": part.name} | _fields(part, "is_judged n positives") | _cells(part) | part.indicators
    tests = {f"{key}_p_holm": p for key, p in part.p_holm.items()}
    return row | _fields(part, "auc observed_expected brier psi is_small") | tests


def _slice(part: Slice) -> Row:
    row = _fields(part, "column name n positives") | _cells(part) | part.indicators
    row |= _fields(part, "auc cost_per_case is_small") | {
        f"{rate}_gap": gap for rate, gap in part.gaps.items()
    }
    if part.is_reference or part.ratios:
        row |= _fields(part, "is_reference") | {f"{rate}_ratio": each for rate, each in part.ratios.items()}
    return row | (
        _fields(part.back_test, "expected_positives jeffreys_p jeffreys_p_underestimate")
        if part.back_test
        else {}
    )
