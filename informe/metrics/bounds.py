"""The bounds by which figures are judged. The code applies them and the prose quotes them, both from here."""

CONFIDENCE = 0.95  # of every interval
SIGNIFICANT = 0.05  # a p-value under this is not put down to chance

FEW_CASES = 100  # in a class: the intervals are wide
TOO_FEW_CASES = 30  # behind a rate: its interval is unreliable, so it is shown but proves nothing
TOO_MANY_DROPPED = 0.2  # of the rows: those that are left may not stand for the rest
DROPPED_WORTH_SAYING = 0.05  # on page one
COLLAPSED_RATE = 1 / 3  # of its usual rate: an outcome this rare of late may not have had time to happen
RARE_POSITIVES = 0.1  # under this prevalence, a ROC curve flatters

FOLDS = 10  # of the cross-validation
NEARLY_AS_CHEAP = 0.05  # over the least cost, as a share of it

PARTIAL_AUC_FPR = 0.1  # the false positive rate at which the partial AUC ends
PARTIAL_AUC_BY_CHANCE = PARTIAL_AUC_FPR**2 / 2
PSI_THAT_MATTERS = 0.1
AUC_FALL_THAT_MATTERS = 0.02  # from one partition or report to another
COST_CHANGE_THAT_MATTERS = 0.1  # as a share of the earlier cost
RATE_CHANGE_THAT_MATTERS = 0.25  # as a share of the lower of the two rates
UNANSWERED_RISE_THAT_MATTERS = 0.05  # in the share of the cases that a model leaves without an answer
VOLUME_FALL_THAT_MATTERS = 3  # the earlier volume, as a multiple of this one
MISCALIBRATION_THAT_MATTERS = 0.25  # risks, or their spread, off by this share

# The level at which each suspect of a search is tested, the best first. Three searches spend 4.8 % in all.
SEGMENT_RATE_LEVELS, SEGMENT_FLAT_LEVELS = (0.006, 0.002, 0.002, 0.001, 0.001), (0.004,)
SEGMENT_ODDS_SOUGHT = 2  # times its peers': a search says how small a segment of these it could see
SEGMENT_ODDS_THAT_WARN = 1.5  # a milder segment is only a caveat
