"""Page one: each thing that it can say, on data for which it is true."""

import io
import re
from copy import copy

import pypdf
import pytest
from kinds import COSTS, KINDS, page_of, report_of
from samples import DATA, from_matrix, generated, refused, sample, text

import informe
from informe.cli import main
from informe.wording.terms import term


def page_one(report):
    return text(informe.Report(report.results, summary_only=True), "#summary")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_it_has_no_acronym_formula_flag_or_p_value(kind):
    page = copy(page_of(kind).select_one("#summary"))
    for label in page.select(".bars th"):  # users' names are there, and in quotes
        label.decompose()
    words = re.sub("«.*?»", "", page.get_text(" "))
    assert len(words.split()) > 40
    asked = {term(each.figure)["name"] for each in report_of(kind).results.criteria}  # the user named them
    assert set(re.findall(r"\b[A-Z]{2,}\b|[=<>≥≤±×]|valor p|\bF1\b|--\w+", words)) <= asked


@pytest.mark.parametrize(
    ("kind", "said", "unsaid"),
    [
        ("fraud", "El ahorro es claro", "podría costar"),
        ("cancer", "«bosque» y «arbol» podrían costar lo mismo", "€"),
        ("noise", "Ningún modelo demuestra aquí ser mejor que el azar", "Use "),
        ("constant", "Ningún modelo sale más barato", "Ahorro"),
        ("three", "use el modelo «C» al revés", "umbral"),
        (
            "backwards",
            "use el modelo «m» invertido y señale los casos con una puntuación de 0,44 o menos",
            "es claro",
        ),
        ("twelve cases", "Hay muy pocos datos. Solo hay 6 positivos", "es claro"),
        ("iris", "Responde «versicolor» en 5 casos que en realidad son «virginica»", "falsa"),
        ("pressure", "indique cuánto cuesta una falsa alarma", "Ahorro"),
        ("keep", "Mantenga la regla en uso", "nueva regla"),
        ("infeasible", "Ninguna regla cumple los límites", "Coste esperado"),
        ("limit alone", "Puede dejar de cumplirse el límite de sensibilidad mínima", "recomendada"),
        (
            "change",
            "Allí donde se usará el modelo, de cada 10 000 casos, 10 son positivos",
            "dejar de cumplirse",
        ),
        ("never flags", "no detecta ninguno, deja pasar 10 y no da ninguna falsa alarma", "Use "),
        ("groups and months", "Da más falsas alarmas en «Levante»", "Afecta a personas"),
        ("no outcomes", "Todavía no se puede medir", "detecta"),
        ("pressure", "El umbral se ha ajustado con estos mismos datos", "debería quedar"),
        ("fails a criterion", "Sensibilidad: se pide al menos 90 % y se obtiene 30,4 %", "Use "),
        ("fails a criterion", "pero esa regla no cumple los criterios", "AUC"),
        ("signed off", "Léala entera", "«arbol»"),
        ("contest", "qué modelo es mejor: «b» o «a». «c» queda por detrás", "Use "),
        ("contest", "Solo se han evaluado los casos en los que «g» es «x»", "Ahorro"),
        (
            "class costs",
            "el modelo «modelo p» y responda cada vez la clase de menor coste esperado",
            "{clase}",
        ),
        ("everything wrong", "Estos datos no bastan para aconsejar otra regla", "antener"),
        ("limit alone", "señalar los casos con una puntuación de 122 o más", "Use "),
        ("constant", "Es un consejo provisional", "es claro"),
        ("credit", "«pd» funciona peor en la muestra «posterior» que en «desarrollo»", "en todos los grupos"),
        ("credit", "Las cifras son solo de la muestra «posterior»", "repetidas"),
        ("rating", "con un nivel de «E» o más", "puntuación"),
        ("ordered classes", "cuando en realidad es «3»: el 3,6", "casos que en realidad son"),
        ("odd groups", "No se sabe si funciona igual en todos los grupos", "diferencias"),
        ("pressure in its words", "140 mmHg", "puntuación"),
    ],
)
@pytest.mark.slow
def test_each_sentence_is_true_for_its_data(kind, said, unsaid):
    words = " ".join(page_of(kind).select_one("#summary").get_text().split())
    assert said in words
    assert unsaid not in words


def test_the_conclusion_comes_before_the_verdict_and_that_before_the_advice():
    words = page_one(report_of("signed off"))
    places = [words.index(each) for each in ("No apto", "«Árbol vigente»", "«logistica» y señalar")]
    assert places == sorted(places)


def test_the_summary_alone_keeps_the_whole_conclusion_and_the_signature_boxes():
    page = informe.Report(report_of("signed off").results, summary_only=True)
    assert text(page, "#signatures").count("No apto mientras no se recalibre.") == 12
    assert 'id="firma-1"' in page.to_html()


def test_the_demos_dots_cost_what_its_tile_says_and_its_sums_add_up():
    page = informe.Report(report_of("cancer").results, summary_only=True)
    before, after, saving = map(int, re.findall(r"(\d+) puntos", text(page, ".tiles strong")))
    _, missed, alarms, _ = map(int, text(page, ".icons strong").split())
    assert before - after == saving
    assert 20 * missed + alarms == pytest.approx(after, rel=0.01)  # the forecast is not in whole cases
    assert text(page, ".tiles").count("por cada 10 000 casos") == 3


def test_a_figure_just_under_its_bar_is_not_printed_as_the_bar():
    words = page_one(from_matrix(96_996_000, 1, 3_004_000, 99, criteria="sensibilidad>=97%"))
    assert "se pide al menos 97 % y se obtiene 96,996 %" in words


@pytest.mark.slow
def test_a_scale_from_one_is_never_cut_at_zero():
    data = {"real": [0, 1, 0, 1, 1, 0] * 9, "m": [1, 1, 2, 3, 4, 5] * 9}
    assert " 0 o más" not in text(informe.evaluate(data, cost_fp=1, cost_fn=50))


def test_a_crowded_page_still_gives_every_doubt():
    words = page_one(report_of("everything wrong"))
    for doubt in (
        "de entrenamiento",
        "descartado el 25 %",
        "personas repetidas",
        "muy pocos datos",
        "sospechoso",
    ):
        assert doubt in words


def test_the_rule_in_use_comes_first_and_is_named():
    words = page_one(report_of("fraud in its words"))
    assert re.search(r"La regla en uso \(«bosque» con umbral 0,5\).*La nueva regla detecta", words)


@pytest.mark.slow
def test_the_groups_are_judged_by_the_recommended_rule_and_not_the_one_in_use():
    report = sample("fraud", threshold=0.5, groups="region")
    at_its_threshold = sample("fraud", groups="region").results.models[0].groups
    assert report.results.recommendation.groups == at_its_threshold
    assert not any(group.stands_out for group in report.results.models[0].groups)
    assert "Da más falsas alarmas en «Levante»" in page_one(report)
    assert "¿Funciona igual la regla recomendada, según «region»? No." in text(report, "#groups")


def test_flagging_everybody_cannot_cost_more_than_a_false_alarm_for_each():
    advice = from_matrix(30, 20, 20, 30, cost_fp=1, cost_fn=100).results.recommendation
    assert advice.action == "flag_all"
    assert 0.35 < advice.expected_cost_per_case.low < 0.5 < advice.expected_cost_per_case.high < 0.65


@pytest.mark.slow
def test_a_limit_that_clearly_costs_more_says_so():
    assert "aunque cuesta más" in page_one(sample("fraud", threshold=0.05, capacity="5%"))


def test_the_counts_are_those_of_the_matrix_and_add_up():
    words = page_one(from_matrix(tp=160, fp=310, fn=40, tn=9490, context="fraude"))
    assert "De cada 1000 operaciones, 20 son fraude" in words
    assert "detecta 16, deja pasar 4 y da 31 falsas alarmas" in words
    assert "949 operaciones legítimas" in words


@pytest.mark.slow
def test_the_summary_alone_is_one_page_with_nothing_attached(tmp_path):
    outputs = [f"-o{tmp_path}/r.{suffix}" for suffix in ("pdf", "html", "json")]
    assert main(["generar", str(DATA / "iris.csv"), "--recuento", "casos", "--solo-resumen", *outputs]) == 0
    pdf = pypdf.PdfReader(io.BytesIO((tmp_path / "r.pdf").read_bytes()))
    assert (len(pdf.pages), dict(pdf.attachments)) == (1, {})
    assert not re.search("<script|<nav|data-results", (tmp_path / "r.html").read_text(encoding="utf-8"))
    whole = informe.load(tmp_path / "r.json")
    assert whole.results.report_id == sample("iris").results.report_id
    assert "Glosario" in text(whole)


@pytest.mark.parametrize(("locale", "share"), [("es_MX", "0.25 o más"), ("es_AR", "0,25 o más")])
@pytest.mark.slow
def test_each_region_has_its_decimal_mark(locale, share):
    assert share in text(informe.evaluate(generated(), threshold=0.25, locale=locale, **COSTS), "#reading")


def test_one_unit_cannot_serve_two_scales():
    data = {"real": [0, 1, 1], "peso": [60, 80, 90], "talla": [150, 170, 160]}
    with refused("--unidad COL=VALOR"):
        informe.evaluate(data, models=["peso", "talla"], unit="kg")
    models = informe.evaluate(data, models=["peso", "talla"], unit=["peso=kg", "cm"]).results.models
    assert [model.unit for model in models] == ["kg", "cm"]
