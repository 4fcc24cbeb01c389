"""The refusals that a spreadsheet meets become questions, and each of their answers settles them."""

import numpy as np
import pytest

from informe import InputError
from informe.errors import Choice
from informe.guidance.interpretation import interpret
from informe.guidance.question import question
from informe.messages import Message

RANDOM = np.random.default_rng(1)
ILL = RANDOM.random(120) < 0.4
RISK = (1 / (1 + np.exp(1 - 2 * ILL - RANDOM.normal(size=120)))).round(3)
TRUTH = np.where(ILL, "maligno", "benigno")
ROLES = {"truth": "Biopsia", "positive": "maligno", "models": ["Peso"]}


def with_first(cells, *first):
    return [*first, *map(str, cells[len(first) :])]


def steps(*labels):
    return np.array(labels)[(RISK * len(labels)).astype(int)]


def asked(data, options):
    try:
        interpret(data, options)
    except InputError as error:
        return question(error, options)
    return None


@pytest.mark.parametrize(
    ("columns", "options", "likeliest"),
    [
        ({}, {"truth": None}, "La clase real es «Biopsia»"),
        ({}, {"positive": None}, "Se quiere detectar «maligno»"),
        (
            {"Biopsia": with_first(TRUTH, "pendiente")},
            {"positive": None},
            "«pendiente» indica que no se conoce",
        ),
        ({"Biopsia": with_first(TRUTH, "malingo")}, {"positive": None}, "«malingo» quiere decir «maligno»"),
        ({"Peso": with_first(RISK, "hemolizado")}, {}, "«hemolizado» significa que no hay puntuación"),
        ({"Peso": steps("sin hallazgos", "dudoso")}, {}, "«dudoso» quiere decir «maligno»"),
        ({"Peso": steps("-", "+")}, {}, "«+» quiere decir «maligno»"),
        ({"Peso": steps("Bajo", "Medio", "Alto")}, {}, "de menor a mayor: «Bajo», «Medio» y «Alto»"),
        ({"Peso": steps("3", "4a", "4b", "5")}, {}, "de menor a mayor: «3», «4a», «4b» y «5»"),
    ],
)
def test_every_answer_settles_its_question(columns, options, likeliest):
    data = {"Biopsia": TRUTH, "Peso": RISK} | columns
    first = asked(data, ROLES | options)
    assert likeliest in first.answers[0].label
    for answer in first.answers:
        following = asked(data, answer.options)
        assert following is None or (following.code != first.code and following.answers)


@pytest.mark.parametrize(
    ("columns", "options", "keywords"),
    [
        ({"Peso": with_first(RISK, "0,5 ng")}, {}, ("models",)),  # and not the option whose label is «Peso»
        ({"Peso": steps("rojo", "verde", "azul")}, {}, ("aliases", "order", "models")),
        ({"Biopsia": with_first(TRUTH, "-"), "Peso": steps("-", "+")}, {}, ("aliases", "order", "models")),
        ({}, {"groups": ["centro"], "where": ["centro!=Sur"]}, ("groups", "where")),
        ({}, {"cost_fp": "5"}, ("cost_fn",)),
        ({}, {"prevalence": "5"}, ("prevalence",)),
    ],
)
def test_a_question_with_no_answers_points_at_the_fields_that_settle_it(columns, options, keywords):
    first = asked({"Biopsia": TRUTH, "Peso": RISK} | columns, ROLES | options)
    assert (first.answers, first.keywords) == ((), keywords)


def test_a_pending_outcome_or_a_limit_does_not_mislead_the_offer_of_truths():
    data = {
        "Sexo": ["H", "M"] * 60,
        "Peso": with_first(RISK, "<0,01"),
        "Biopsia": with_first(TRUTH, "pendiente"),
    }
    assert [answer.options["truth"] for answer in asked(data, {}).answers] == ["Biopsia", "Sexo"]


def test_an_engine_is_never_offered():
    choice = Choice({"engine": "duckdb"}, Message("can_be_counted_on_disk"))
    assert question(InputError("too_large_for_memory", [choice], reason="No cabe."), {}).answers == ()
