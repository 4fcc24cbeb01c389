"""The figures that docs/results.md promises. They are all that one release can check in another's report."""

from typing import Any

_RULE = "model inverted rule threshold flags_low steps steps_by review confusion"
_SLICE = "name n positives auc confusion"
_CRITERION = "rule model estimate state relation of_class rival groups worst_case cases_needed"

# The documented keys of each part of the results, by its path. A part that is not listed is taken whole.
KEYS = {
    "": """data notices models comparisons recommendation by_cost_ratio criteria recommended_criteria verdict
        warning_criteria alarms features history""",
    "data": "n positives positive classes dropped exclusions period maturity features left_out",
    "notices": "code model",
    "data.maturity": "latest mature_until judged_since judged_until watched_since",
    "models": """name kind auc cost_per_case groups periods partitions drift shown threshold confusion
        possibly_optimal threshold_source indicators optimum at_prevalence gini ks average_precision
        partial_auc calibration grades matrix class_calibration classes unanswered
        estimated not_estimated estimate_check weak_segments""",
    "models.groups": f"column {_SLICE} is_reference ratios",
    "models.periods": _SLICE,
    "models.partitions": f"{_SLICE} psi",
    "models.drift": "psi auc_change auc_p",
    "models.estimated": "n report_id auc sensitivity specificity ppv cost_per_case tp fn fp tn",
    "models.shown": _RULE,
    "models.unanswered": "n positives",
    "models.calibration": "brier log_loss observed_expected intercept slope spiegelhalter_z",
    "models.grades": "name n positives expected_positives jeffreys_p_underestimate",
    "models.weak_segments": "conditions fault n positives expected_positives errors rate peer_rate",
    "models.class_calibration": "brier log_loss",
    "models.classes": "name auc indicators",
    "models.classes.indicators": "sensitivity specificity ppv npv f1",
    "comparisons": "a b delong_p mcnemar_p dominant",
    "recommendation": f"""action {_RULE} predicted_class cost_per_case expected_cost_per_case baseline
        saving_per_case evidence tied_with holds_for_cost_ratio held_out held_out_review
        baseline_cost_per_case worst_case_saving by_case forecast forecast_review forecast_by_class""",
    "recommendation.baseline": "action model threshold cost_per_case",
    "recommendation.by_case": "rule expected_cost_per_case saving_per_case",
    "recommendation.by_case.rule": _RULE,
    "by_cost_ratio": "low high action model inverted is_thin",
    "criteria": _CRITERION,
    "recommended_criteria": _CRITERION,
    "warning_criteria": _CRITERION,
    "alarms": "figure model column group direction raised_in",
    "features": "name psi",
    "history": "date period report_id n positives auc psi verdict",
}


def documented_figures(part: Any, path: str = "") -> Any:
    """Return a document of results, or its part at `path`, with only the documented figures."""
    if isinstance(part, list):
        return [documented_figures(item, path) for item in part]
    if not isinstance(part, dict) or path not in KEYS:
        return part
    kept = [key for key in KEYS[path].split() if key in part]
    return {key: documented_figures(part[key], f"{path}.{key}".lstrip(".")) for key in kept}
