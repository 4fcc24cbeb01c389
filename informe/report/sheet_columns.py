"""The columns of the report's tables, in order, and what each one holds. terms.toml titles them."""

ESTIMATE = "±"  # after a key: the figure comes with the bounds of its interval
_CELLS = "tp fp fn tn"
_COMPOUND = "steps_by review_threshold review_level review_expected_cost review_n review_positives"
_RULE = (
    f"action model inverted threshold level predicted_class cost_per_case meets_limits {_CELLS} {_COMPOUND}"
)
_RATES = "prevalence± flagged± fnr± fpr± ppv± npv± error_rate±"
_SLICE = f"""column name n positives {_CELLS} {_RATES} auc± cost_per_case± is_small
    fnr_gap± fpr_gap± error_rate_gap± expected_positives jeffreys_p jeffreys_p_underestimate"""

# The columns of each table, in order. docs/python.md promises them: add freely, and rename nothing.
_DECLARED = {
    "recommendation": f"{_RULE} expected_cost_per_case± baseline_cost_per_case± saving_per_case± is_clear",
    "notices": "model code text",
    "data": "real is_total n is_positive effective_size subjects shared_subjects weightless",
    "flow": "stage model excluded remaining",
    "options": _RULE,
    "bill": "cell cases total weight",
    "forecast": "cell real predicted cases",
    "steps": "whose model inverted steps_by step_start step_end threshold level step_flags",
    "reviews": "whose model inverted real review_n",
    "cost_matrix": "real predicted cost",
    "limits": "limit bound seen on_new_cases± cost_per_case",
    "by_cost_ratio": "low high action model inverted is_thin",
    "scenarios": f"cost_ratio {_RULE} is_thin",
    "models": f"""model is_trivial kind threshold level threshold_source cost_per_case {_CELLS} {_COMPOUND}
        flagged± review_share± accuracy± sensitivity± specificity± fpr± fnr± ppv± npv± fdr±
        false_omission_rate± f1± balanced_accuracy± youden± mcc± kappa± kappa_quadratic± f1_macro±
        f1_weighted± lr_positive± lr_negative± dor± auc± gini± ks± partial_auc± average_precision±
        distance_to_diagonal possibly_optimal unanswered_n unanswered_positives share_answered±
        accuracy_if_answered±""",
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
    "weak_segments": """model conditions fault n share positives expected_positives errors forecast observed
        peer_rate auc peer_auc error_cost error_cost_share confirmation_p""",
    "periods": f"model {_SLICE}",
    "criteria": "model is_recommended rule estimate± state reason worst_group of_class rival cases_needed",
    "warning_criteria": "model rule estimate± state reason worst_group of_class rival cases_needed",
    "drift": "model n psi± psi_typical psi_by_chance auc_change± auc_p",
    "changes": "model figure before± now± change±",
    "movements": "model column group figure before now is_alarm since",
    "alarms": "model column group figure before now report_id date",
    "features": """column psi± psi_typical has_moved direction missing_before missing_now new_levels since
        partition""",
    "feature_bins": "column bin range_start range_end share_before share_now",
    "history": "period date report_id model n positives auc± psi state",
    "estimates": "model figure n estimated± measured report_id",
    "estimate_checks": "model figure estimated± measured is_outside report_id",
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

_BOOLEANS = """has_moved inverted meets_limits possibly_optimal is_alarm is_clear is_judged is_positive
    is_reference is_small is_thin is_underestimated is_outside"""
_TEXTS = """a action average b cell code column date dominant figure file fingerprint grade group kind level
    limit model name of_class partition period predicted predicted_class real reason report_id review_level
    rival rule sha256 since stage state step_flags steps_by text threshold_source whose worst_group
    conditions fault bin direction new_levels"""
# Every other column is of numbers.
BOOLEANS, TEXTS = frozenset(_BOOLEANS.split()), frozenset(_TEXTS.split())
