"""The figures that an audit follows, and the earlier reports that they are compared with."""

from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.intervals import Estimate, proportion
from informe.results import Results
from informe.results.audit import PRICES, Baseline, Followed
from informe.results.data import Data
from informe.results.models import ModelResult

SHARES = ("flagged", "review_share")
_OF_THE_RULE = (*SHARES, "fnr", "fpr", "error_rate", "cost_per_case")
_OF_EACH_CLASS = ("auc", "fnr", "fpr", "cost_per_case")


def rates(model: ModelResult, data: Data) -> dict[str, Estimate]:
    """Return the figures that an audit tabulates besides the AUC: error rates, shares and cost."""
    reviewed = {"review_share": model.scored.reviewed} if model.scored.reviewed else {}
    if not data.is_binary:
        figures = {**reviewed, "error_rate": model.indicators["accuracy"].rescaled(-1, 1)}
        if model.cost_per_case is not None:
            figures["cost_per_case"] = model.cost or Estimate(model.cost_per_case)
        return figures
    counted = Estimate() if data.lacks_outcomes else proportion(data.positives or 0, data.n)
    figures = {
        "flagged": model.scored.flagged or Estimate(),
        **reviewed,
        "prevalence": model.scored.prevalence or counted,
        "fnr": model.indicators["fnr"],
        "fpr": model.indicators["fpr"],
    }
    if model.cost:
        figures["cost_per_case"] = model.cost
    return figures


def followed_figures(model: ModelResult, results: Results) -> tuple[Followed, ...]:
    """Return the figures that audits test: those with an interval, and enough cases to trust it."""
    data, unanswered = results.data, _share_unanswered(model, results.data)
    watches_few = model.scored.effective_cases < TOO_FEW_CASES
    if watches_few and not (data.maturity and data.smallest_class >= TOO_FEW_CASES):
        return unanswered
    figures = {"auc": model.auc} | rates(model, data)
    if calibration := model.calibration or model.class_calibration:
        figures["observed_expected"] = calibration.observed_expected
    if data.one_class and data.is_binary:
        cases = data.one_class.cases * model.scored.effective_cases / model.scored.n
        figures["prevalence"] = proportion(cases * data.one_class.is_positive, cases)
    left_out: list[str] = [*SHARES] if watches_few else []
    if results.settings.prevalence:  # the sample was drawn by class, so its shares are nobody's
        left_out += ("prevalence", *SHARES)
    if data.smallest_class < TOO_FEW_CASES:
        left_out += _OF_EACH_CLASS
    candidates = [Followed(figure=key, estimate=each) for key, each in figures.items() if key not in left_out]
    candidates += [
        Followed(figure=rate, estimate=part.indicators[rate], column=part.column, group=part.name, gap=gap)
        for part in model.groups
        if not part.is_pooled  # in another report, the same name may stand for other groups
        for rate, gap in part.gaps.items()
    ]
    return (*(each for each in candidates if each.tested.low is not None), *unanswered)


def _share_unanswered(model: ModelResult, data: Data) -> tuple[Followed, ...]:
    """Return the share of the cases received that the model did not answer, if enough were received.

    With weights or subjects, each case is taken to be worth as little as a scored one is.
    """
    if data.feed is None or data.feed.cases < TOO_FEW_CASES or not model.scored.n:
        return ()
    worth = model.scored.effective_cases / model.scored.n
    share = proportion(worth * data.feed.unanswered.get(model.name, 0), worth * data.feed.cases)
    return (Followed(figure="unanswered", estimate=share),)


def comparable_baselines(model: ModelResult, results: Results) -> tuple[Baseline, ...]:
    """Return the earlier figures that this report can be compared with, oldest first.

    Those that a change of rule, prices or prevalence would move by itself are left out.
    """
    if model.drift is None:
        return ()
    left_out: list[str] = []
    if not keeps_rule(model):
        left_out += _OF_THE_RULE
    if not set(results.changed_settings).isdisjoint(PRICES):
        left_out.append("cost_per_case")
    if "prevalence" in results.changed_settings:
        left_out += ("cost_per_case", "observed_expected")
    return tuple(
        Baseline(report=each.report, figures=tuple(f for f in each.figures if f.figure not in left_out))
        for each in model.drift.earlier.baselines
    )


def keeps_rule(model: ModelResult) -> bool:
    """Tell whether the model decides as it did in the previous report."""
    assert model.drift is not None
    earlier = model.drift.earlier
    if model.threshold_source == "previous" or model.kind == earlier.kind == "label":
        return True
    threshold = None if model.threshold_source == "labels" else model.threshold
    return not (earlier.rule or model.compound_rule) and earlier.threshold == threshold


def baselines_to_keep(model: ModelResult, results: Results) -> tuple[Baseline, ...]:
    """Return the baselines for the next audit: this report, and the first and last to have each figure."""
    figures = followed_figures(model, results)
    if results.data.one_class:  # or the return of the other class would be an alarm too
        figures = tuple(each for each in figures if each.figure != "prevalence")
    own = Baseline(report=len(results.history), figures=figures)
    chain = (*comparable_baselines(model, results), own)
    reports: dict[tuple[str | None, ...], list[int]] = {}
    for baseline in chain:
        for each in baseline.figures:
            reports.setdefault(each.key, []).append(baseline.report)
    kept = []
    for baseline in chain:
        ends = (f for f in baseline.figures if baseline.report in (reports[f.key][0], reports[f.key][-1]))
        kept.append(Baseline(report=baseline.report, figures=tuple(ends)))
    return tuple(each for each in kept if each.figures or each.report == own.report)
