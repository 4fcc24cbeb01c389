"""Outline page one as one story: the gravest findings, the conclusion, the verdict and then the advice."""

import textwrap
from typing import Literal

from informe.records import Record
from informe.report.outline.criteria import Verdict, verdict, verdict_on_advice
from informe.report.outline.discrimination import Contest, contest
from informe.report.outline.findings import Finding, findings
from informe.report.outline.lineup import Lineup
from informe.report.outline.money import ROUND_NUMBER, CostTiles, tiles
from informe.report.outline.practice import ClassOverview, Practice, classes, practice
from informe.report.outline.recommendation import SavingEvidence, leeway, saving_evidence
from informe.results import Results
from informe.results.models import ModelResult
from informe.results.recommendation import Range, Recommendation, RuleResult

LONGEST_CONCLUSION = 320  # letters on page one
MOST_AT_THE_TOP = 3  # findings, above the advice and on the terminal
# These findings have a place of their own on page one: the box of the criteria, or that of the advice.
_IN_A_BOX = ("criteria_not_met", "criteria_inconclusive", "warning_criteria", "infeasible", "rule_by_case")

Answer = Literal[
    "pending",
    "infeasible",
    "recommendation",
    "no_better_than_chance",
    "within_limits",
    "only_inverted",
    "one_model",
    "contest",
]
Evidence = Literal[
    "clear",
    "no_baseline",
    "in_use_breaks_limits",
    "no_clear_change",
    "no_proven_model",
    "nothing_cheaper",
    "no_cheaper_model",
    "provisional",
]
# An order is given only if nothing above it on the page could forbid it.
Tone = Literal["order", "withheld", "by_cost_alone", "unconfirmed", "fails_criteria"]


class Conclusion(Record):
    """As much of the validator's conclusion as fits on page one."""

    text: str
    is_whole: bool


class AdviceSummary(Record):
    """The recommended rule, how firmly page one gives it, and with what reservations."""

    rule: Recommendation
    tone: Tone
    standing: Verdict | None  # of this rule before the criteria, if the verdict is on another
    evidence: Evidence
    saving_evidence: SavingEvidence
    tied_with: tuple[ModelResult, ...]
    ties_with_the_one_in_use: bool  # which page one shows at a dearer threshold
    as_cheap_with_no_model: RuleResult | None  # the saving is over the rule in use, but not over this
    is_too_good: bool  # its model makes no error at all
    leeway: Range | None  # thresholds that serve about as well
    needs_expected_cost: bool  # its answer is not the likeliest class
    likeliest_costs_times: float | None


class SummarySection(Record):
    """Everything on page one."""

    findings: tuple[Finding, ...]  # the gravest first
    conclusion: Conclusion | None
    verdict: Verdict | None
    answer: Answer
    advice: AdviceSummary | None
    contest: Contest | None
    tiles: CostTiles | None
    practice: Practice | None
    classes: ClassOverview | None

    @property
    def gravest(self) -> tuple[Finding, ...]:
        """The first few findings that need attention, with which the terminal starts."""
        return tuple(each for each in self.findings[:MOST_AT_THE_TOP] if each.needs_attention)

    @property
    def opening(self) -> tuple[Finding, ...]:
        """The findings that open the page: the gravest, and those after it that are grave too."""
        top = (each for each in self.gravest if each.is_grave or each is self.findings[0])
        return tuple(each for each in top if each.code not in _IN_A_BOX)

    @property
    def caveats(self) -> tuple[Finding, ...]:
        """The findings that are told nowhere else on the page, and so close it."""
        return tuple(
            each for each in self.findings if each not in self.opening and each.code not in _IN_A_BOX
        )

    def finding(self, code: str) -> Finding | None:
        """Return the finding with this code, if there is one."""
        return next((each for each in self.findings if each.code == code), None)

    @property
    def is_doubtful(self) -> bool:
        """Whether the headline's box is styled as a doubt."""
        if self.advice:
            is_reserved = self.advice.tone in ("unconfirmed", "fails_criteria") or self.advice.is_too_good
            return self.advice.evidence != "clear" or is_reserved
        return self.answer in ("pending", "infeasible", "no_better_than_chance", "only_inverted")


def summary(results: Results, models: Lineup) -> SummarySection:
    """Outline page one."""
    answer = _answer(results)
    ranking = contest(results, models) if answer == "contest" else None
    best = results.model(ranking.best[0]) if ranking and models.judged.name not in ranking.best else None
    example = practice(results, best or models.judged)
    chosen = results.recommendation if answer == "recommendation" else None
    round_number = round(example.after.counts.n) if example else ROUND_NUMBER
    return SummarySection(
        findings=findings(results),
        conclusion=_conclusion(results.settings.conclusions),
        verdict=verdict(results),
        answer=answer,
        advice=_advice(results, chosen) if chosen else None,
        contest=ranking,
        tiles=tiles(results, chosen, round_number) if chosen else None,
        practice=example,
        classes=classes(results, best or models.lead),
    )


def _conclusion(text: str | None) -> Conclusion | None:
    if not text:
        return None
    whole = " ".join(text.split())
    if len(whole) <= LONGEST_CONCLUSION:
        return Conclusion(whole, is_whole=True)
    return Conclusion(
        textwrap.wrap(whole, LONGEST_CONCLUSION, max_lines=1, placeholder="…")[0], is_whole=False
    )


def _answer(results: Results) -> Answer:
    """Choose the kind of headline."""
    if results.data.lacks_outcomes:
        return "pending"
    if results.is_infeasible:
        return "infeasible"
    if results.recommendation:
        return "recommendation"
    if not any(model.is_informative for model in results.models):
        return "no_better_than_chance"
    if results.limits:
        return "within_limits"
    if not any(model.beats_chance for model in results.models):
        return "only_inverted"
    return "contest" if results.comparisons else "one_model"


def _advice(results: Results, rule: Recommendation) -> AdviceSummary:
    """Outline what page one says of the recommended rule: its tone, its evidence, its ties and its leeway."""
    standing = verdict_on_advice(results, rule)
    is_the_verdict = standing == verdict(results)
    near, likeliest = leeway(results, rule), rule.likeliest_cost_per_case
    is_dearer = likeliest is not None and likeliest > (rule.cost_per_case or 0) > 0 and not rule.reviews
    return AdviceSummary(
        rule=rule,
        tone=_tone(results, rule, standing),
        standing=None if is_the_verdict else standing,
        evidence=_evidence(rule),
        saving_evidence=saving_evidence(rule),
        tied_with=tuple(map(results.model, rule.tied_with)),
        ties_with_the_one_in_use=rule.baseline is not None and rule.baseline.model in rule.tied_with,
        as_cheap_with_no_model=_as_cheap_with_no_model(rule),
        is_too_good=any(
            notice.model == rule.model for notice in results.notices_with_code("perfect_separation")
        ),
        leeway=near.thresholds if near and not near.is_one_step and rule.action == "model" else None,
        needs_expected_cost=_gives_class_probabilities(results, rule),
        likeliest_costs_times=(likeliest or 0) / (rule.cost_per_case or 1) if is_dearer else None,
    )


def _as_cheap_with_no_model(rule: Recommendation) -> RuleResult | None:
    """Find a trivial rule within the limits that costs no more than the model is expected to."""
    expected = rule.expected_cost_per_case.value or 0
    if rule.action != "model":
        return None
    trivial = (option for option in rule.options if option.model is None and option.meets_limits)
    return next((option for option in trivial if (option.cost_per_case or 0) <= expected), None)


def _gives_class_probabilities(results: Results, rule: Recommendation) -> bool:
    if results.data.is_binary or rule.model is None:
        return False
    return results.model(rule.model).kind == "probability"


def _tone(results: Results, rule: Recommendation, standing: Verdict | None) -> Tone:
    """Choose how firmly to advise, so as not to contradict the criteria or the validator."""
    if standing and standing.state == "not_met":
        return "fails_criteria"
    if standing and standing.state == "inconclusive":
        return "unconfirmed"
    if rule.action == "keep" and saving_evidence(rule) == "doubted":
        return "withheld"  # it is kept only because these data cannot be trusted
    return "by_cost_alone" if results.settings.conclusions else "order"


def _evidence(advice: Recommendation) -> Evidence:
    """Classify the evidence for the advice: clear, or the reason why it is not."""
    if advice.evidence == "clear":
        return "clear"
    if advice.baseline is None:
        return "no_baseline"
    if not advice.baseline.meets_limits:
        return "in_use_breaks_limits"
    if advice.action == "keep":
        return "no_clear_change" if advice.challenger else "nothing_cheaper"
    if advice.challenger:
        return "no_proven_model"
    if advice.action != "model" and advice.baseline.model is None:
        return "no_cheaper_model"
    return "provisional"
