"""Outline the choice of a rule: what each option costs, whether the saving holds, and for which costs."""

from typing import Literal

from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.report.outline.discrimination import unproven_winners
from informe.report.outline.lineup import Lineup, Models, panels
from informe.report.outline.money import ROUND_NUMBER, Amount, CostBalance, balance
from informe.results import Results
from informe.results.recommendation import Band, BillLine, Range, Recommendation, RuleResult
from informe.settings.validation import Settings

MOST_PRICED_CLASSES = 8  # a larger cost matrix does not fit on the page
MOST_BARS = 6

SavingEvidence = Literal["clear", "doubted", "dearer", "includes_zero"]


class ListedOption(Record):
    """A row of the table of options: a rule and its yearly cost."""

    rule: RuleResult
    is_in_use: bool
    is_recommended: bool
    yearly: float | None


class Charge(Record):
    """A term of the sum that gives the recommended rule's cost."""

    line: BillLine
    price: float | None  # None if it comes from a column


class CostBars(Record):
    """The costs of the cheapest few rules and of the baseline, over a year or a round number of cases."""

    rules: tuple[RuleResult, ...]
    costs: tuple[float, ...]
    baseline: RuleResult | None
    recommended: int | None  # its index among the rules
    expected: Estimate


class OptionTable(Record):
    """What each option costs on these data, and how the recommended one's cost adds up."""

    listed: tuple[ListedOption, ...]
    bars: CostBars
    charges: tuple[Charge, ...]
    priced_answers: tuple[str, ...]  # the columns of the cost matrix, if it is shown
    cheapest: RuleResult
    against: RuleResult | None  # the baseline, if it costs something else


class NewCases(Record):
    """The costs and savings to expect on new cases."""

    recommended: CostBalance
    errors: Confusion | None  # the forecast, if it is not the rule's own matrix
    challenger: CostBalance | None
    by_case: Amount | None  # what a rule by case would save on top
    evidence: SavingEvidence
    beaten: tuple[str, ...]  # the other models, if the recommended one is clearly cheaper than them all


class Leeway(Record):
    """The range of thresholds that cost nearly as little as the best."""

    rule: RuleResult
    thresholds: Range
    implied_threshold: float | None

    @property
    def is_one_step(self) -> bool:
        """Whether no other threshold is nearly as cheap."""
        return self.thresholds.low == self.thresholds.high


class OtherCostsSection(Record):
    """Which option would be the cheapest at other cost ratios."""

    is_simplified: bool  # it ignores limits, or costs that vary from case to case
    sole_winner: Band | None
    holds_for: Range | None
    bands: tuple[Band, ...]  # to list, with neighbours that are too close to call as one
    winners: tuple[Band, ...]  # one for each model, or inverse, that wins somewhere
    unproven: Models


class RecommendationSection(Record):
    """The evidence for the recommended rule. With no costs, it has only `other_costs`."""

    has_probabilities: bool
    is_about_thresholds: bool  # false if the recommended rule is a compound one
    in_use: RuleResult | None
    options: OptionTable | None
    new_cases: NewCases | None
    leeway: Leeway | None
    cost_panels: tuple[Models, ...]
    other_costs: OtherCostsSection | None


def recommendation_section(results: Results, models: Lineup) -> RecommendationSection | None:
    """Outline the recommendation, or return None with no outcomes, or with many classes and no costs."""
    advice, data = results.recommendation, results.data
    if data.lacks_outcomes or not (data.is_binary or advice):
        return None
    return RecommendationSection(
        has_probabilities=any(model.kind == "probability" for model in results.models),
        is_about_thresholds=advice is None or advice.is_one_threshold,
        in_use=models.judged.in_use,
        options=options(results, advice) if advice else None,
        new_cases=_new_cases(results, advice) if advice and not results.is_infeasible else None,
        leeway=leeway(results, advice) if advice else None,
        cost_panels=panels(models.featured_among(models.scored)) if advice else (),
        other_costs=_other_costs(results) if data.is_binary else None,
    )


def options(results: Results, advice: Recommendation) -> OptionTable:
    """List the options with their costs, starting with the rule in use."""
    settings, baseline, cheapest = results.settings, advice.baseline, advice.options[0]

    def option(rule: RuleResult, is_in_use: bool = False) -> ListedOption:
        is_recommended = _behaviour(rule) == _behaviour(advice) and is_in_use == (advice.action == "keep")
        yearly = settings.volume * (rule.cost_per_case or 0) if settings.volume else None
        return ListedOption(rule, is_in_use, is_recommended, yearly)

    in_use = [option(baseline, is_in_use=True)] if baseline and baseline.model is not None else []
    prices = [(line, _price(line, settings, advice.model)) for line in advice.bill]
    matrix = settings.cost_matrix if isinstance(settings.cost_matrix, dict) else {}
    answers = tuple(next(iter(matrix.values()), ()))
    return OptionTable(
        listed=(*in_use, *map(option, advice.options)),
        bars=_bars(advice, settings.volume or ROUND_NUMBER),
        charges=tuple(Charge(line, None if isinstance(p, str) else p) for line, p in prices if p),
        priced_answers=answers if max(len(matrix), len(answers)) <= MOST_PRICED_CLASSES else (),
        cheapest=cheapest,
        against=baseline if baseline and baseline.cost_per_case != cheapest.cost_per_case else None,
    )


def _price(line: BillLine, settings: Settings, model: str | None) -> float | str | None:
    """Return the unit cost of a line of the bill, or the name of the column that holds it."""
    if line.cell == "use":
        return settings.use_cost(model)
    return settings.cost_review if line.cell == "review" else settings.cell_costs()[line.cell]


def _bars(advice: Recommendation, cases: int) -> CostBars:
    rules, baseline = advice.options[:MOST_BARS], advice.baseline
    if baseline and (baseline.model is not None or baseline not in rules):
        rules = (*rules, baseline)
    places = [k for k, rule in enumerate(rules) if _behaviour(rule) == _behaviour(advice)]
    return CostBars(
        rules=rules,
        costs=tuple(cases * (rule.cost_per_case or 0) for rule in rules),
        baseline=baseline,
        recommended=places[-1] if places else None,
        expected=advice.expected_cost_per_case.rescaled(cases),
    )


def _behaviour(rule: RuleResult) -> object:
    """Return a key that is equal for two rules that use the same model and give the same answers."""
    return rule.model, rule.inverted, rule.confusion, rule.predicted_class, rule.reviews and rule.review


def _new_cases(results: Results, advice: Recommendation) -> NewCases:
    before, other = advice.baseline_cost_per_case, advice.challenger
    # Under limits, a rival may be out for breaking them and not for its cost.
    beats_all = advice.action == "model" and not advice.tied_with and not results.limits
    return NewCases(
        recommended=balance(advice.expected_cost_per_case, advice.saving_per_case, before),
        errors=None if advice.forecast == advice.confusion else advice.forecast,
        challenger=balance(other.expected_cost_per_case, other.saving_per_case, before) if other else None,
        by_case=_saving_by_case(advice),
        evidence=saving_evidence(advice),
        beaten=tuple(model.name for model in results.models if beats_all and model.name != advice.model),
    )


def _saving_by_case(advice: Recommendation) -> Amount | None:
    """Return what a threshold for each case would save over the recommended rule, if one was tried."""
    if (other := advice.by_case) is None:
        return None
    return balance(other.expected_cost_per_case, other.saving_per_case, advice.expected_cost_per_case).saving


def saving_evidence(advice: Recommendation) -> SavingEvidence:
    """Grade the evidence for the saving of the recommended change or, with none, of the cheapest rule."""
    saving = (advice.challenger or advice).saving_per_case
    if advice.evidence == "clear":
        return "clear"
    if saving.is_above(0):
        return "doubted"
    return "dearer" if saving.is_below(0) else "includes_zero"


def leeway(results: Results, advice: Recommendation) -> Leeway | None:
    """Find the nearly cheapest thresholds, or return None unless the rule is one model at one threshold."""
    rule = advice.challenger.rule if advice.challenger else advice
    if advice.nearly_as_cheap is None or rule.model is None or not rule.is_one_threshold:
        return None
    model, near = results.model(rule.model), advice.nearly_as_cheap
    if model.kind == "score" and near.low == 0 == model.curve.thresholds[-1] and not rule.inverted:
        # That zero only stands for flagging everybody, and the scale may start far above it.
        near = Range(low=min(model.curve.thresholds[-2] or 0, near.high or 0), high=near.high)
    is_risk = model.kind == "probability" and not rule.flags_low
    return Leeway(rule, near, advice.implied_threshold if is_risk else None)


def _other_costs(results: Results) -> OtherCostsSection:
    bands, advice = _merge_thin_bands(results.by_cost_ratio), results.recommendation
    firm = [band for band in bands if not band.is_thin]
    holds_for = advice.holds_for_cost_ratio if advice else None
    is_firm = holds_for is not None and any(band.low == holds_for.low for band in firm)
    return OtherCostsSection(
        is_simplified=bool(results.limits or (advice and advice.implied_threshold is None)),
        sole_winner=firm[0] if len(bands) == len(firm) == 1 else None,
        holds_for=holds_for if is_firm else None,
        bands=bands if len(bands) > 1 or advice is None else (),
        winners=tuple(
            {(band.model, band.inverted): band for band in firm if band.model is not None}.values()
        ),
        unproven=unproven_winners(results),
    )


def _merge_thin_bands(bands: tuple[Band, ...]) -> tuple[Band, ...]:
    """Join neighbouring bands of cost ratios whose winner is decided by a single case."""
    merged: list[Band] = []
    for band in bands:
        if band.is_thin and merged and merged[-1].is_thin:
            merged[-1] = merged[-1].model_copy(update={"high": band.high})
        else:
            merged.append(band)
    return tuple(merged)
