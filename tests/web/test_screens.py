"""The screens' forms, with no browser: corrections, answers that are undone, and costs."""

import io
import re
from html import unescape

import pytest
from werkzeug.datastructures import MultiDict

from informe.guidance.amendments import Amendment
from informe.guidance.form import field
from informe.guidance.question import Answer
from informe.settings.criteria import criterion
from informe.web.costs import with_costs

HEADER = "real,revisado,a,b,importe"
ROWS = [
    f"{'sí' if k % 3 else 'no'},{'malo' if k % 4 else 'bueno'},{k * 7 % 90 / 100},{k * 11 % 90 / 100},{k + 5}"
    for k in range(60)
]


def table(header=HEADER, name="casos.csv"):
    return io.BytesIO("\n".join([header, *ROWS]).encode()), name


@pytest.fixture
def work(client, access, workspace):
    sent = client.post(f"/{access.key}/inicio", data={"data": table()})
    work = workspace.find(sent.location.split("/")[-2])
    work.options = {"truth": "real", "models": ["a", "b"]}
    return work


@pytest.fixture
def send(client, access, work):
    """Posts a form of the work, and returns the screen that follows."""

    def sent(path, **form):
        response = client.post(f"/{access.key}/{work.id}/{path}", data=form, follow_redirects=True)
        assert response.status_code == 200
        return unescape(response.text)

    return sent


def as_shown(**changes):
    shown = {"truth": "real", "positive": "sí", "main": "a", "compared": ["a", "b"]}
    return shown | {"was-truth": "real", "was-positive": "sí", "was-models": ["a", "b"]} | changes


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({}, {}),
        ({"positive": "no"}, {"positive": "no"}),
        ({"main": "b"}, {"models": ["b", "a"]}),
        ({"lower": ["b"]}, {"lower_is_positive": ["b"]}),
        ({"compared": [], "lower": ["b"]}, {"models": ["a"]}),
        ({"truth": "revisado", "positive": "no"}, {"truth": "revisado"}),
    ],
)
@pytest.mark.slow
def test_a_correction_sets_only_what_was_changed(work, send, changes, options):
    send("datos", **as_shown(**changes))
    assert work.options == {"truth": "real", "models": ["a", "b"]} | options


def test_a_second_click_on_an_answer_does_not_answer_the_next_question(work, send):
    work.options = {"models": ["a"]}
    question = send("fichero", data=table("visto,revisado,a,b,importe"))
    (answer,) = re.findall(r'value="(\w+)">La clase real es «revisado»', question)
    send("respuesta/data", answer=answer)
    assert "Se quiere detectar «malo»" in send("respuesta/data", answer=answer)
    assert work.options == {"models": ["a"], "truth": "revisado"}

    work.options = {**work.options, "positive": "malo"}
    send("deshacer/data", answer=answer)
    assert work.options == {"models": ["a"]}  # «malo» was a class of that column


def test_undoing_an_answer_keeps_what_later_ones_added_to_the_same_option():
    start = {"missing": ["?"]}
    one = Answer("", {"missing": ["?", "pendiente"], "aliases": {"Sii": "sí"}})
    two = Answer("", {"missing": ["?", "pendiente", "nd"], "aliases": {"Sii": "sí", "Noo": "no"}})
    first, second = Amendment.of(one, start), Amendment.of(two, one.options)
    assert first.holds_in(two.options)
    rest = first.undone_in(two.options)
    assert rest == {"missing": ["?", "nd"], "aliases": {"Noo": "no"}}
    assert (first.holds_in(rest), second.holds_in(rest)) == (False, True)
    assert second.undone_in(rest) == {"missing": ["?"], "aliases": None}


@pytest.mark.parametrize(
    ("before", "typed", "column", "after"),
    [
        ("9", "9", "importe", "importe"),
        ("importe", "7", "importe", "7"),
        ("importe", "", "importe", "importe"),
    ],
)
def test_of_a_number_and_a_column_the_new_one_is_the_cost(before, typed, column, after):
    form = {"shape": "pair", "cost_fn": typed, "cost_fn-column": column, "cost_fp": "1", "currency": ""}
    assert with_costs({"cost_fn": before}, MultiDict(form))["cost_fn"] == after


def test_one_cost_alone_is_kept_and_the_other_is_asked_for(work, send):
    screen = send("costes", shape="pair", cost_fn="20", cost_fp="", currency="")
    assert "Falta «Coste de una falsa alarma»" in screen
    assert 'value="20"' in screen


def test_a_wrong_option_is_mended_in_the_screen_that_refuses_it(work, send):
    screen = send("opciones/report", shown=["accent", "title"], accent="azul", title="Mío")
    assert re.search(r'name="accent"[^>]* value="azul"', screen)
    assert "Esto es lo que se ha entendido" in send("opciones/data", shown="accent", accent="")
    assert work.options["title"] == "Mío"


def test_a_file_that_lacks_a_chosen_column_offers_the_field_that_names_it(work, send):
    work.options = {**work.options, "groups": ["revisado"]}
    screen = send("fichero", data=table("real,otra,a,b,importe"))
    assert 'name="groups" value="revisado" checked' in screen


def test_names_and_cells_stay_text(client, access, work):
    sent = {"data": table("real,<i>x</i>,a,b,importe", "a&b.csv")}
    screen = client.post(f"/{access.key}/{work.id}/fichero", data=sent, follow_redirects=True).text
    assert ("<i>" in screen, "&lt;i&gt;x" in screen, "a&amp;b.csv" in screen) == (False, True, True)


def test_saved_answers_ask_for_the_files_that_they_name(client, access):
    settings = io.BytesIO(b'real = "real"\nmodelo = "a"\nlogo = "marcas/escudo.png"'), "informe.toml"
    sent = {"settings": settings, "data": table()}
    screen = client.post(f"/{access.key}/repetir", data=sent, follow_redirects=True).text
    assert "«escudo.png»" in screen
    assert re.search(r'type="file"[^>]* name="logo"', screen)


@pytest.mark.parametrize("sample", ["biopsies", "payments", "flowers"])
@pytest.mark.slow
def test_a_sample_asks_nothing(client, access, sample):
    screen = client.post(f"/{access.key}/ejemplo", data={"sample": sample}, follow_redirects=True).text
    assert "Esto es lo que se ha entendido" in screen


def as_sent(screen, **typed):
    """The boxes of a screen as a browser would send them, with these texts typed, by prefix."""
    form = {"shown": ["threshold", "bands", "criteria"]}
    for keyword, prefix, text in re.findall(
        r'name="(\w+)-prefix" value="(.*?)">\s*<input [^\n]*? value="(.*?)"', screen
    ):
        form.setdefault(f"{keyword}-prefix", []).append(prefix)
        form.setdefault(f"{keyword}-box", []).append(typed[prefix].pop(0) if typed.get(prefix) else text)
    return form


def test_a_threshold_bands_and_a_criterion_need_no_syntax(client, access, work, send):
    def screen():
        return unescape(client.get(f"/{access.key}/{work.id}/opciones").text)

    before = {**work.options, "groups": ["importe"]}
    work.options = before
    send("opciones/data", **as_sent(screen(), **{"b=": ["0,4"], "importe=": ["20", "40"], "auc>=": ["0,7"]}))
    assert work.options == before | {
        "threshold": ["b=0,4"],
        "bands": ["importe=20", "importe=40"],
        "criteria": ["auc>=0,7"],
    }

    saved = before | {"threshold": 0.5, "bands": {"importe": [30]}, "criteria": ["auc>=0,7", "vpp>=50%"]}
    work.options = saved
    send("opciones/data", **as_sent(screen()))
    assert work.options == saved


def test_every_box_of_a_criterion_gives_a_valid_one():
    figures = [criterion(f"{row.prefix}80 %").figure for row in field("criteria", {}, None).rows]
    assert figures == ["sensitivity", "specificity", "ppv", "npv", "accuracy", "auc"]


def test_a_score_that_starts_with_a_limit_can_be_turned_round(send):
    rows = "\n".join([HEADER, "no,malo,>0.95,0.5,3", *ROWS])
    assert 'name="lower" value="a"' in send("fichero", data=(io.BytesIO(rows.encode()), "casos.csv"))


def test_an_uploaded_matrix_and_earlier_report_reach_the_results(client, access, work, send):
    def results():
        return client.get(f"/{access.key}/{work.id}/descargas/json")

    matrix = io.BytesIO("real,no,sí\nno,0,2\nsí,9,0".encode()), "costes.csv"
    send("costes", shape="matrix", currency="", then="options", cost_matrix=matrix)
    first = results()
    assert [first.json["settings"][key] for key in ("cost_fp", "cost_fn")] == [2, 9]
    send("opciones/data", shown="previous_report", previous_report=(io.BytesIO(first.data), "enero.json"))
    second = results().json
    assert second["report_id"] != first.json["report_id"]
    assert first.json["report_id"] in str(second)


def test_many_classes_are_not_asked_for_what_only_two_can_have(client, access):
    start = client.post(f"/{access.key}/ejemplo", data={"sample": "flowers"}).location
    screen = unescape(client.get(start.replace("/datos", "/opciones")).text)
    assert re.findall(r'name="criteria-prefix" value="(.*?)"', screen) == ["exactitud>="]
    assert "Umbral en uso" not in screen
