"""The glossary defines the terms that a report uses, and no others."""

import re

import pytest
from bs4 import BeautifulSoup
from kinds import COSTS, report_of
from samples import generated, text

import informe
from informe.report.html import finish_body
from informe.wording.terms import entries, mentions

KINDS = ("audit", "no outcomes", "credit", "review", "class probabilities", "three")
# Listed apart from terms.toml, from reading the reports.
JARGON = {
    "umbral": "Umbral",
    "intervalo": "Intervalo de confianza",
    "AUC": "AUC",
    "Gini": "Gini",
    "KS": "KS",
    "PSI": "PSI",
    "[Cc]alibra": "Calibración",
    "[Pp]revalencia": "Prevalencia",
    "validación cruzada": "Validación cruzada",
    "Holm": "Corrección de Holm",
    "Jeffreys": "Contraste de Jeffreys",
    "efectivo": "Tamaño efectivo",
    "Brier": "Puntuación de Brier",
    "McNemar": "McNemar",
    "envolvente": "Envolvente convexa",
    "[Pp]artici": "Partición",
    "Herfindahl": "Índice de Herfindahl",
}


def page_of(report):
    return BeautifulSoup(report.to_html(), "html.parser")


def dangling(page):
    return {link["href"][1:] for link in page.select("a[href^='#']")} - {
        each["id"] for each in page.select("[id]")
    }


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_it_has_every_term_that_the_page_uses_and_no_other(kind):
    page = page_of(report_of(kind))
    assert dangling(page) == set()
    defined = {each["id"].removeprefix("term-"): each.text for each in page.select(".glossary dt")}
    for unread in page.select("head, script, h1, .model, .synonyms, .glossary dt"):
        unread.decompose()
    words = " ".join(re.sub("«.*?»", "|", page.get_text("|")).split())
    assert {mention.key for mention in mentions(words)} <= set(defined)
    used = {name for jargon, name in JARGON.items() if re.search(jargon, words)}
    assert used == set(JARGON.values()) & set(defined.values())


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("Umbrales e intervalos", ["threshold", "interval"]),
        ("el AUC\nparcial y el AUC", ["partial_auc", "auc"]),
        ("dos falsas alarmas", ["fp"]),
        ("mover la ks con --umbral; un penumbral", []),
    ],
)
def test_a_term_is_found_in_whole_words_by_its_longest_spelling(words, found):
    assert [mention.key for mention in mentions(words)] == found


def test_each_term_is_found_by_its_own_name():
    for entry in entries(is_binary=True):
        assert [mention.key for mention in mentions(entry.name)] == [entry.key]


@pytest.mark.slow
def test_page_one_links_each_of_its_terms_once():
    links = [link["href"] for link in page_of(report_of("fraud")).select("#summary a")]
    assert {"#term-threshold", "#term-expected_cost", "#term-fp"} <= set(links)
    assert len(links) == len(set(links))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "error"), [("fraud", "Falsa alarma"), ("credit", "Rechazo indebido")])
def test_each_term_of_page_one_is_defined_in_other_words_and_links_back(kind, error):
    page = page_of(report_of(kind))
    links = page.select("#summary a[id^='use-']")
    assert len(page.select(".glossary .back")) == len(links)
    assert error in [page.select_one(link["href"]).text for link in links]
    for link in links:
        meaning = page.select_one(f"{link['href']} + dd")
        assert meaning.select_one(".back")["href"] == f"#{link['id']}"
        assert not re.search(rf"\b{link.text}\b", meaning.contents[0], re.IGNORECASE)


def test_no_chain_of_definitions_leads_back_to_where_it_started():
    uses = {each.key: {m.key for m in mentions(each.meaning)} for each in entries(is_binary=True)}
    for key in ("tp", "fn", "fp", "tn", "flagging", "threshold", "rule", "expected_cost", "expected_saving"):
        reached = set(uses[key])
        for _ in uses:
            reached = reached.union(*(uses[each] for each in reached))
        assert key not in reached


@pytest.mark.slow
def test_page_one_alone_has_the_same_words_and_no_link_to_a_glossary():
    alone = informe.Report(report_of("fraud").results, summary_only=True)
    assert page_of(alone).select("a[href^='#term']") == []
    assert (
        page_of(alone).select_one(".verdict").text == page_of(report_of("fraud")).select_one(".verdict").text
    )


@pytest.mark.slow
def test_the_users_words_are_neither_linked_nor_defined():
    said = "El PSI y Herfindahl --no importan."
    report = informe.evaluate(
        generated(m=2), names={"m": "Jeffreys» Holm"}, title="McNemar", conclusions=said, **COSTS
    )
    page = page_of(report)
    assert page.select_one("#summary .verbatim").decode_contents() == said
    assert "«Jeffreys» Holm»" in str(page.select_one(".verdict"))
    assert page.select("#term-psi, #term-herfindahl, #term-mcnemar") == []


def test_a_flag_is_kept_whole_in_prose_and_left_alone_elsewhere():
    untouched = '<p style="color: var(--ink)">«--mío» <code>--grupo</code></p>'
    assert finish_body(f"<li>Use --menor-es-positivo.</li>{untouched}") == (
        f"<li>Use <code>--menor-es-positivo</code>.</li>{untouched}"
    )


@pytest.mark.slow
def test_an_audit_tells_the_auc_as_pairs_in_order_and_not_as_a_mark():
    report = report_of("audit")
    found = re.search(r"acierta cuál es cuál ([\d,]+) de cada 100 veces; antes", text(report))
    assert float(found[1].replace(",", ".")) == pytest.approx(
        100 * report.results.models[0].auc.value, abs=0.05
    )
    assert not re.search(r"\bnota\b", text(report, drawn=True))
