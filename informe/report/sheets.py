"""The report's tables as rows, for the workbook and for notebooks."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, zip_longest
from typing import Any

from informe.records import Record
from informe.report.outline.estimates import model_estimates
from informe.report.outline.features import features
from informe.report.outline.flow import flow_table
from informe.report.outline.grades import grades
from informe.report.outline.lineup import printable_names
from informe.report.outline.matrices import reviewed_by_class
from informe.report.outline.recommendation import ListedOption, options
from informe.report.outline.segments import segments
from informe.report.sheet_columns import COLUMNS
from informe.results import Results
from informe.results.changes import significant_changes
from informe.results.criteria import Judgement
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.results.partitions import Partition
from informe.results.recommendation import Recommendation, RuleResult, Step
from informe.wording.names import Names, stand_in
from informe.wording.templating import plain_macro
from informe.wording.terms import term, terms

_LONGEST_CELL = 1000  # letters of a name


Row = dict[str, Any]
_NAMING_A_MODEL = ("model", "a", "b", "dominant", "rival")
_LEVELS = {"threshold": "level", "review_threshold": "review_level"}


class Worded(Record):
    """A cell that a program reads as a code, and a person in Spanish. It may be empty for either."""

    code: str | None
    words: str | None


def sheets(results: Results) -> dict[str, list[Row]]:
    """Return the rows of each table that is not empty, by its name. A row has every column of its table."""
    tables: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    for rows_of in (
        _data_rows,
        _decision_rows,
        _compound_rule_rows,
        _audit_rows,
        _feature_rows,
        _segment_rows,
    ):
        for name, row in rows_of(results):
            tables[name].append(row)
    for model in results.models:
        for name, row in (
            *_model_rows(model),
            *_class_rows(model),
            *_score_rows(model),
            *_estimate_rows(model),
        ):
            tables[name].append({"model": model.name} | row)
    if scale := grades(results):
        whole = {"model": scale.model.name, "grade": Worded(None, terms()["all_grades"]), "is_total": True}
        tables["grades"].append(whole | {"herfindahl": scale.herfindahl})
    if results.trivial:
        trivial = {"model": Worded(None, terms()["actions"]["trivial"]), "is_trivial": True}
        tables["models"].append(trivial | results.trivial.indicators)
    names = printable_names(results)
    return {
        name: [
            dict.fromkeys(COLUMNS[name]) | _with_names(_with_level(row, results, names), names.models)
            for row in rows
        ]
        for name, rows in tables.items()
        if rows
    }


def _worded(table: str, code: str | None) -> Worded:
    """Pair a code with its Spanish, from a table of terms.toml."""
    return Worded(code, None if code is None else terms()[table][code])


def _worded_figure(key: str) -> Worded:
    return Worded(key, term(key)["name"])


def _recommended_fields(results: Results) -> Row:
    model = results.recommendation.model if results.recommendation else None
    return {"model": Worded(model, terms()["actions"]["recommended"]), "is_recommended": True}


def _with_level(row: Row, results: Results, names: Names) -> Row:
    """Add the label of each threshold that is a rank among ordered labels."""
    if row.get("model") not in results.data.levels or "threshold" not in row:
        return row
    model = results.model(row["model"])
    flags_low = model.lower_is_positive != row.get("inverted", False)
    return row | {
        level: names.level(model.name, row[key], flags_low)
        for key, level in _LEVELS.items()
        if row.get(key) is not None
    }


def _with_names(row: Row, printed_names: Mapping[str, str]) -> Row:
    """Pair each model that a row mentions with its printed name."""
    named = (key for key in _NAMING_A_MODEL if isinstance(row.get(key), str))
    return row | {key: Worded(row[key], printed_names.get(row[key], row[key])) for key in named}


def _fields(source: Any, keys: str) -> Row:
    """Return the attributes that `keys` names, separated by spaces, as the cells of a row."""
    return {key: getattr(source, key) for key in keys.split()}


def _confusion_fields(source: Any) -> Row:
    return dict(vars(source.confusion)) if source.confusion else {}


def _rule_row(rule: RuleResult) -> Row:
    row = _fields(rule, "model inverted threshold predicted_class cost_per_case meets_limits")
    return (
        row | {"action": _worded("actions", rule.action)} | _confusion_fields(rule) | _compound_fields(rule)
    )


def _compound_fields(rule: RuleResult | None) -> Row:
    """Return the cells that describe a rule by case or a rule with review. Other rules have none."""
    if rule is None:
        return {}
    if rule.steps:
        return {"steps_by": rule.steps_by or Worded(None, terms()["steps"]["cost_ratio"])}
    if rule.review is None:
        return {}
    cut = "review_threshold" if rule.confusion else "review_expected_cost"
    return {cut: rule.review.threshold, "review_n": rule.review.n, "review_positives": rule.review.positives}


def _option_row(option: ListedOption) -> Row:
    return _rule_row(option.rule) | ({"action": _worded("actions", "in_use")} if option.is_in_use else {})


def _worded_cell(code: str) -> Worded:
    return Worded(code, term({"review": "review_n", "use": "cost_use"}.get(code, code))["name"])


def _data_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the classes, the flow of rows, the notices, the files and the comparisons between models."""
    for name, size in zip(results.data.classes, results.data.class_sizes, strict=True):
        yield "data", {"real": name, "n": size, "is_positive": name == results.data.positive}
    if results.data.effective_size is not None:
        whole = _fields(results.data, "n effective_size subjects shared_subjects weightless")
        yield "data", {"real": Worded(None, terms()["all_classes"]), "is_total": True} | whole
    models = printable_names(results).models
    for line, is_stage in flow_table(results.data):
        words = terms()["flow"][line.key].format(model=models.get(line.model or ""))
        count = {"remaining" if is_stage else "excluded": line.count}
        yield "flow", {"stage": Worded(line.key, words), "model": line.model} | count
    for notice in results.notices:
        yield "notices", _fields(notice, "model text") | {"code": Worded(notice.code, None)}
    joined = [results.data.join.file] if results.data.join else []
    yield from (("files", {"file": f.name, "sha256": f.sha256}) for f in (*results.data.files, *joined))
    for pair in results.comparisons:
        yield "comparisons", {key: getattr(pair, key) for key in COLUMNS["comparisons"]}


def _decision_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the recommendation with its bill and its options, and then the costs, limits and scenarios."""
    if advice := results.recommendation:
        outlook = _fields(advice, "expected_cost_per_case baseline_cost_per_case saving_per_case")
        yield "recommendation", _rule_row(advice) | outlook | {"is_clear": advice.evidence == "clear"}
        yield from (("bill", dict(line) | {"cell": _worded_cell(line.cell)}) for line in advice.bill)
        yield from (("forecast", row) for row in _forecast_rows(advice))
        yield from (("options", _option_row(option)) for option in options(results, advice).listed)
        yield from (("groups", _recommended_fields(results) | _slice_row(each)) for each in advice.groups)
    if isinstance(matrix := results.settings.cost_matrix, dict):
        for real, costs in matrix.items():
            for predicted, cost in costs.items():
                yield "cost_matrix", {"real": real, "predicted": predicted, "cost": cost}
    for item in results.limits.items if results.limits else ():
        row = _fields(item, "bound seen on_new_cases cost_per_case")
        yield "limits", row | {"limit": _worded("limits", item.name)}
    for band in results.by_cost_ratio:
        row = _fields(band, "low high model inverted is_thin")
        yield "by_cost_ratio", row | {"action": _worded("actions", band.action)}
    for scenario in results.scenarios:
        yield "scenarios", _fields(scenario, "cost_ratio is_thin") | _rule_row(scenario.rule)


def _forecast_rows(advice: Recommendation) -> Iterator[Row]:
    """Yield the cells of the recommended rule's matrix on as many new cases, and then its reviews."""
    for cell, cases in vars(advice.forecast).items() if advice.forecast else ():
        yield {"cell": _worded_cell(cell), "cases": cases}
    for real, answers in advice.forecast_by_class.items():
        yield from ({"real": real, "predicted": answer, "cases": cases} for answer, cases in answers.items())
    if advice.forecast_review:
        yield {"cell": _worded_cell("review"), "cases": advice.forecast_review.n}


def _compound_rule_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the steps of each rule by case, and the classes of the cases that each rule reviews."""
    for role, rule in _distinct_rules(results):
        owner = {"whose": _worded("whose", role)} | _fields(rule, "model inverted")
        for step, following in zip_longest(rule.steps, rule.steps[1:]):
            amounts = {"step_start": step.start, "step_end": following and following.start}
            flags = {"threshold": step.threshold, "step_flags": _worded("steps", _flagged_by(step, rule))}
            yield "steps", owner | _compound_fields(rule) | amounts | flags
        if rule.review and not results.data.lacks_outcomes:
            for real, cases in rule.review.by_class.items():
                yield "reviews", owner | {"real": real, "review_n": cases}


def _distinct_rules(results: Results) -> Iterator[tuple[str, RuleResult]]:
    """Yield each distinct rule once, after the first role that it has in the report."""
    named = [("shown", model.compound_rule) for model in results.models]
    if advice := results.recommendation:
        named = [("recommended", advice), *named, *(("option", option) for option in advice.options)]
        if advice.by_case:
            named.append(("by_case", advice.by_case.rule))
    seen: list[RuleResult] = []
    for role, rule in named:
        if rule and rule.model and not any(map(rule.decides_as, seen)):
            seen.append(rule)
            yield role, rule


def _flagged_by(step: Step, rule: RuleResult) -> str:
    """Return which scores a step flags: all, none, the low ones or the high ones."""
    if step.threshold is None:
        return "all" if step.flags_all else "none"
    return "low" if rule.flags_low else "high"


def _criterion_row(judged: Judgement) -> Row:
    outcome = {"state": _worded("states", judged.state), "worst_group": judged.groups and judged.groups.worst}
    return _fields(judged, "model rule estimate reason of_class rival cases_needed") | outcome


def _audit_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the criteria, what has changed since earlier reports, the history and the provenance."""
    for each in results.criteria:
        yield "criteria", _criterion_row(each)
    for each in results.warning_criteria:
        yield "warning_criteria", _criterion_row(each)
    for each in results.recommended_criteria:
        yield "criteria", _criterion_row(each) | _recommended_fields(results)
    for model in results.models:
        yield from ((name, {"model": model.name} | row) for name, row in _drift_rows(model))
    for change in significant_changes(results):
        row = _fields(change, "model column group before now is_alarm")
        yield "movements", row | {"figure": _worded_figure(change.figure), "since": change.since.report_id}
    for alarm in results.alarms:
        source = results.milestone() if alarm.raised_in is None else results.history[alarm.raised_in]
        row = _fields(alarm, "model column group before now") | {"figure": _worded_figure(alarm.figure)}
        yield "alarms", row | {"report_id": source.report_id, "date": source.date.isoformat()}
    for past in (*results.history, results.milestone()) if results.history else ():
        row = _fields(past, "period report_id model n positives auc psi")
        yield "history", row | {"date": past.date.isoformat(), "state": _worded("states", past.verdict)}
    date, fingerprint = results.provenance.date.isoformat(), results.data.fingerprint
    yield "provenance", {"report_id": results.report_id, "date": date, "fingerprint": fingerprint}


def _feature_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield each input that has a reference, and the bins of every input."""
    section = features(results)
    for each in section.compared if section else ():
        row: Row = {"column": each.name, "psi": each.feature.psi, "psi_typical": each.shift.typical}
        row |= dict(zip(("missing_before", "missing_now"), each.missing, strict=True))
        row |= {
            "has_moved": each.has_moved if each.is_tested else None,
            "direction": _worded("directions", each.trend.direction if each.trend else None),
            "new_levels": ", ".join(each.shift.new_levels) or None,
            "since": None if each.shift.report is None else results.history[each.shift.report].report_id,
            "partition": each.shift.partition,
        }
        yield "features", row
    for feature in results.features:
        bins, shares = feature.distribution.bins, feature.distribution.shares
        own: list[Row] = [{"bin": level} for level in bins.levels]
        if bins.is_numeric:
            own = [{"range_start": a, "range_end": b} for a, b in pairwise((None, *bins.edges, None))]
        own += [{"bin": _worded("bins", code)} for code in ("<other>", "<missing>")]
        for row, before, now in zip_longest(own, feature.shift.before if feature.shift else (), shares):
            if before or now:
                yield "feature_bins", {"column": feature.name, "share_before": before, "share_now": now} | row


def _segment_rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Yield the weak segments in the order of their section, with no name shortened."""
    section = segments(results)
    for segment in (each.figures for each in section.segments) if section else ():
        row = _fields(segment, "n share positives expected_positives errors forecast peer_rate auc peer_auc")
        row |= _fields(segment, "error_cost error_cost_share confirmation_p")
        fault = terms()["faults"][segment.fault if segment.errors is None else "errors"]
        words = plain_macro(results.settings, "text/segments.j2", "conditions", segment, _LONGEST_CELL)
        named = {"model": results.models[0].name, "conditions": words, "fault": Worded(segment.fault, fault)}
        yield "weak_segments", named | row | {"observed": segment.rate}


def _drift_rows(model: ModelResult) -> Iterator[tuple[str, Row]]:
    if (drift := model.drift) is None:
        return
    yield "drift", {"n": model.scored.n} | _fields(drift, "psi psi_typical psi_by_chance auc_change auc_p")
    if drift.earlier.auc.value is not None or model.auc.value is not None:
        areas = {"before": drift.earlier.auc, "now": model.auc, "change": drift.auc_change}
        yield "changes", {"figure": _worded_figure("auc")} | areas
    for key, change in drift.changes.items():
        yield "changes", {"figure": _worded_figure(key)} | dict(change)


def _model_rows(model: ModelResult) -> Iterator[tuple[str, Row]]:
    """Yield a model's figures on all the cases, and in each group, period and partition."""
    areas = _fields(model, "auc gini ks partial_auc average_precision distance_to_diagonal possibly_optimal")
    rule = _compound_fields(model.shown or model.compound_rule)
    if model.shown is None:  # with no outcomes, its counts are the earlier report's
        rule |= {"review_n": None, "review_positives": None}
    shown = _fields(model, "threshold cost_per_case") | _confusion_fields(model) | rule
    shown |= {"kind": _worded("kinds", model.kind)}
    shown |= {"threshold_source": _worded("threshold_sources", model.threshold_source)}
    shown |= {"flagged": model.scored.flagged, "review_share": model.scored.reviewed}
    if (unanswered := model.unanswered).n:
        shown |= {"unanswered_n": unanswered.n, "unanswered_positives": unanswered.positives}
        shown |= _fields(unanswered, "share_answered accuracy_if_answered")
    yield "models", shown | model.indicators | areas
    if model.at_prevalence:
        yield "at_prevalence", model.at_prevalence
    yield from (("groups", _slice_row(each)) for each in model.groups)
    yield from (("periods", _slice_row(each)) for each in model.periods)
    yield from (("partitions", _partition_row(each)) for each in model.partitions)


def _class_rows(model: ModelResult) -> Iterator[tuple[str, Row]]:
    """Yield a model's matrix and its figures by class. Reviewed cases count as hits, and in `review_n`."""
    reviewed = reviewed_by_class(model)
    for real, row in (model.matrix or {}).items():
        size = sum(row.values())
        for predicted, cases in row.items():
            answer = Worded(predicted, words) if (words := stand_in(predicted)) else predicted
            cell = {"real": real, "predicted": answer, "n": cases, "share_of_class": cases / size}
            yield "matrices", cell | {"review_n": reviewed.get(real) if predicted == real else None}
    for each in model.classes:
        counts = {"real": each.name, "n": each.confusion.positives} | _confusion_fields(each)
        yield "classes", counts | each.indicators | {"auc": each.auc}
    for kind, averages in model.averages.items():
        named = {"real": Worded(None, terms()["averages"][kind]), "average": Worded(kind, None)}
        yield "classes", named | averages


def _score_rows(model: ModelResult) -> Iterator[tuple[str, Row]]:
    if model.ranking:
        yield from (("deciles", dict(decile)) for decile in model.ranking.deciles)
        for row in model.ranking.thresholds:
            yield "thresholds", {"threshold": row.threshold} | _confusion_fields(row) | row.indicators
    if model.calibration:
        keys = "brier log_loss observed_expected intercept slope spiegelhalter_z"
        yield "calibration", _fields(model.calibration, keys)
    if model.class_calibration:
        yield "calibration", _fields(model.class_calibration, "brier log_loss confidence hits")
    for grade in model.grades:
        keys = "n share positives forecast observed"
        keys += " jeffreys_p_underestimate is_underestimated inversion_p_holm"
        yield "grades", {"grade": grade.name} | _fields(grade, keys)


def _estimate_rows(model: ModelResult) -> Iterator[tuple[str, Row]]:
    pairs = model_estimates(model)
    for pair in (*pairs.expected, *pairs.cells):
        row = {"figure": _worded_figure(pair.figure), "estimated": pair.estimate, "measured": pair.measured}
        yield "estimates", row | _fields(model.estimated, "n report_id")
    for pair in pairs.checked:
        row = {"figure": _worded_figure(pair.figure), "estimated": pair.estimate}
        yield (
            "estimate_checks",
            row | _fields(pair, "measured is_outside") | _fields(model.estimate_check, "report_id"),
        )


def _partition_row(part: Partition) -> Row:
    row = (
        {"partition": part.name}
        | _fields(part, "is_judged n positives")
        | _confusion_fields(part)
        | part.indicators
    )
    tests = {f"{key}_p_holm": p for key, p in part.p_holm.items()}
    return row | _fields(part, "auc observed_expected brier psi is_small") | tests


def _slice_row(part: Slice) -> Row:
    row = _fields(part, "column name n positives") | _confusion_fields(part) | part.indicators
    row |= _fields(part, "auc cost_per_case is_small")
    row |= {f"{rate}_gap": gap for rate, gap in part.gaps.items()}
    if part.is_reference or part.ratios:
        row |= _fields(part, "is_reference") | {f"{rate}_ratio": each for rate, each in part.ratios.items()}
    if part.back_test:
        row |= _fields(part.back_test, "expected_positives jeffreys_p jeffreys_p_underestimate")
    return row
