"""What is expected of the cases that wait for an outcome, and what a chain keeps to estimate and check it."""

from typing import Literal

from informe.metrics.estimates import ScoreRanges
from informe.metrics.intervals import Estimate
from informe.results.base import Frozen
from informe.results.data import Period

FIGURES = ("cost_per_case", "auc", "sensitivity", "specificity", "ppv")  # in the order in which they are told
CELLS = ("tp", "fn", "fp", "tn")

Hindrance = Literal[
    "many_classes",
    "few_waiting",
    "prevalence",  # one was given, so the sample's rates may not be those of the cases that wait
    "no_record",  # no report has sound outcomes of this model, on this scale
    "unseen_scores",
    "no_rule",  # this and the next leave only the AUC
    "own_labels",  # they are the rule, and do not follow from the scores
    "unknown_costs",  # this leaves all but the cost
]


class Terms(Frozen):
    """Short hashes of what a figure depends on, to tell whether two reports' figures can be compared."""

    scale: str
    rule: str
    prices: str

    def comparable(self, other: "Terms") -> tuple[str, ...]:
        """List the figures that mean the same under both."""
        if self.scale != other.scale:
            return ()
        if self.rule != other.rule:
            return ("auc",)
        return tuple(key for key in FIGURES if key != "cost_per_case" or self.prices == other.prices)


class TrackRecord(Frozen):
    """How a model's scores turned out in a report that had outcomes."""

    report_id: str | None  # None for the report that is being made
    ranges: ScoreRanges
    measured: dict[str, float]
    terms: Terms


class Estimated(Frozen):
    """A model's figures on the cases that wait, if its scores still mean what they meant."""

    n: int
    report_id: str | None = None  # of the track record; None if it is this report's
    auc: Estimate = Estimate()
    sensitivity: Estimate = Estimate()
    specificity: Estimate = Estimate()
    ppv: Estimate = Estimate()
    cost_per_case: Estimate = Estimate()
    # A reviewed case counts as answered rightly.
    tp: Estimate = Estimate()
    fn: Estimate = Estimate()
    fp: Estimate = Estimate()
    tn: Estimate = Estimate()
    measured: dict[str, float] = {}  # in that report, where the rule and the prices were the same
    scores_hash: str  # recognises the same cases when their outcomes arrive

    def figure(self, key: str) -> Estimate:
        """Return one of FIGURES or CELLS."""
        estimate: Estimate = getattr(self, key)
        return estimate


class OpenEstimate(Frozen):
    """An earlier report's estimate, whose outcomes the chain has not seen."""

    report_id: str
    period: Period | None  # only if every case of that report waited
    scores_hash: str
    terms: Terms
    figures: dict[str, Estimate]


class Expectations(Frozen):
    """What the chain hands on about one model."""

    record: TrackRecord | None = None
    open: tuple[OpenEstimate, ...] = ()  # the oldest first


class EstimateCheck(Frozen):
    """What an earlier report estimated of the cases that are judged now."""

    report_id: str
    # "rows" are the very same; "part" are some of them, estimated again alone; "period" share only dates.
    match: Literal["rows", "part", "period"]
    figures: dict[str, Estimate]
