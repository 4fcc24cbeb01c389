"""Reports drawn at random, each held to the rules that keep page one from misleading."""

import re

import pytest
from bs4 import BeautifulSoup
from drawn import drawn_report
from hypothesis import settings

from informe.cli.summary import summary
from informe.report import html, typeface
from informe.report.gravest import word_finding
from informe.report.outline import outline


def sums_add_up(results, page, words):
    if page.tiles is None:
        return
    tiles, advice = page.tiles, results.recommendation
    exact = tiles.cases * advice.expected_cost_per_case.value
    assert float(tiles.expected.value) == pytest.approx(exact, rel=0.006, abs=1e-6)
    if tiles.difference:
        saving = -tiles.difference.value if tiles.costs_more else tiles.difference.value
        assert tiles.baseline - tiles.expected.value == saving != 0
        assert (saving > 0) == (advice.saving_per_case.value > 0)
        assert tiles.expected.low is None, "only one sum has a range"
        assert tiles.difference.low is None or tiles.difference.low <= tiles.difference.value
        if not tiles.costs_more and tiles.difference.high is not None and not tiles.may_be_a_gain:
            assert tiles.difference.high <= max(tiles.baseline, tiles.difference.value)


def what_is_clear_is_clear(results, page, words):
    if "El ahorro es claro" in words:
        assert results.recommendation.saving_per_case.low > 0
        assert page.tiles.difference.low >= 0
        assert not results.doubts


def the_cases_told_cost_the_sum_printed(results, page, words):
    if not (page.tiles and page.practice) or results.settings.has_cost_columns:
        return
    told, costs = page.practice.after, results.settings.cell_costs()
    price = sum(cases * costs[cell] for cell, cases in vars(told.counts).items()) / told.counts.n
    price += told.review.n * (results.settings.cost_review or 0) / told.counts.n
    if not re.search("están redondeados|se ha ajustado con estos mismos datos", words):
        assert price == pytest.approx(
            results.recommendation.expected_cost_per_case.value, rel=0.0101, abs=1e-9
        )


def the_future_is_held_out_or_says_that_it_is_not(results, page, words):
    if page.practice is None or page.practice.after.rule.threshold is None:
        return
    chosen_here = results.recommendation or results.limits or results.models[0].threshold_source == "youden"
    if chosen_here and page.practice.role != "in_use":
        assert page.practice.basis == "held_out" or "se ha ajustado con estos mismos datos" in words
        assert "debería quedar" not in words


def no_order_goes_against_a_criterion_or_the_validator(results, page, words):
    advice = results.recommendation
    if not re.search(r"\b(Use|Mantenga) ", words):
        return
    own = results.recommended_criteria or [each for each in results.criteria if each.model == advice.model]
    assert all(each.state == "met" for each in own)
    assert not results.settings.conclusions


def the_verdict_is_the_exit_status_and_names_what_failed(results, page, words):
    assert (page.verdict and page.verdict.state) == results.verdict
    if results.verdict in ("not_met", "inconclusive"):
        assert page.verdict.named
        assert {each.state for each in page.verdict.named} == {results.verdict}
        assert words.count(": se pide ") == len(page.verdict.named)
    if any(each.figure in ("sensitivity", "accuracy") for each in results.criteria):
        assert not re.search("debería (quedar|acertar)", words), "another interval than the criterion's"


def nothing_untested_is_called_alike(results, page, words):
    if "No se detectan cambios desde" in words:
        assert results.data.smallest_class >= 30


def a_winner_has_beaten_all_the_others(results, page, words):
    if page.contest and len(page.contest.best) == 1:
        pairs = [pair for pair in results.comparisons if page.contest.best[0] in (pair.a, pair.b)]
        assert all((p.delong_p_holm if results.data.is_binary else p.mcnemar_p_holm) < 0.05 for p in pairs)


def what_would_change_the_decision_is_there(results, page, words):
    advice = results.recommendation
    if advice and advice.inverted and not results.is_infeasible:
        assert "invertido" in words
    if results.limits and page.answer != "no_better_than_chance":
        assert re.search("Se pide |No se puede ", words), "the limits are named"
    if "training_data" in results.doubts:
        assert "de entrenamiento" in words
    if "few_cases" in results.doubts and not results.data.lacks_outcomes:
        assert "muy pocos datos" in words
    if results.notices_with_code("costs_concentrated"):
        assert "concentran gran parte del coste" in words
    lead = outline(results).lineup.lead
    if lead.calibration and lead.calibration.is_miscalibrated and not lead.inverse:
        assert "no se cumplen" in words


def a_rule_is_told_whole(results, page, words):
    if not page.advice or page.advice.rule.action != "model":
        return
    rule = page.advice.rule
    assert rule.reviews == bool(re.search("(envíe|enviar) a revisión", words))
    assert bool(rule.steps) == bool(re.search("Puntuación (mínima|máxima) para señalar", words))
    if rule.reviews:
        assert "quien revisa acierta" in words
    if rule.reviews and page.practice:
        shares = re.search("señala (.*?) %, envía a revisión (.*?) % y deja sin señalar (.*?) %", words)
        assert sum(float(each.split()[-1].replace(",", ".")) for each in shares.groups()) == pytest.approx(
            100
        )


def every_finding_that_could_change_the_decision_is_told(results, page, words):
    for finding in page.findings:
        if not finding.is_note:
            assert " ".join(word_finding(finding, results, "claim").split()) in words, finding.code


def it_reads_as_prose(results, page, words):
    assert (
        re.findall(r".{0,30}(?:--|[{}]|\b(?:None|nan|inf)\b| [,.;)]|\( |\.\.|\b1 casos).{0,30}", words) == []
    )


RULES = [
    sums_add_up,
    what_is_clear_is_clear,
    the_cases_told_cost_the_sum_printed,
    the_future_is_held_out_or_says_that_it_is_not,
    no_order_goes_against_a_criterion_or_the_validator,
    the_verdict_is_the_exit_status_and_names_what_failed,
    nothing_untested_is_called_alike,
    a_winner_has_beaten_all_the_others,
    what_would_change_the_decision_is_there,
    a_rule_is_told_whole,
    every_finding_that_could_change_the_decision_is_told,
    it_reads_as_prose,
]
QUICK, ALL = 3, settings().max_examples * 2 // 5  # EXAMPLES=1000 draws 400


@pytest.mark.parametrize(
    "seed", [*range(QUICK), *(pytest.param(k, marks=pytest.mark.slow) for k in range(QUICK, ALL))]
)
def test_page_one_tells_one_true_story(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(typeface, "font_faces", lambda text: "")  # most of the time, and none of the words
    results = drawn_report(seed, tmp_path).results
    page = BeautifulSoup(html.render(results, summary_only=True).html, "html.parser").select_one("#summary")
    words = " ".join(page.get_text().split())
    for rule in RULES:
        rule(results, outline(results).summary, words)
    headline = " ".join(page.select_one(".headline").get_text().split())
    assert results.data.lacks_outcomes or headline in " ".join(summary(results, [], None).split())
