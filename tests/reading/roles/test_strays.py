"""Each distinct label is a class, another spelling of one, no data, or a question."""

from collections import Counter

import numpy as np
import pytest
from samples import on_terminal, refused

import informe


def column(**sizes):
    return [label for label, size in sizes.items() for _ in range(size)]


def scored(sizes):
    real = column(**sizes)
    return {"real": real, "p": np.random.default_rng(0).uniform(0.01, 0.99, len(real)).round(3)}


def classes(report):
    return dict(zip(report.results.data.classes, report.results.data.class_sizes, strict=True))


def accuracy(report):
    return report.results.model_dump()["models"][0]["indicators"]["accuracy"]["value"]


def question(data, **options):
    with refused() as refusal:
        informe.evaluate(data, **options)
    return refusal.value


@pytest.mark.parametrize(
    ("sizes", "positive", "stray"),
    [
        ({"sí": 30, "no": 60, "otro": 20}, "sí", "otro"),
        ({"S": 30, "N": 60, "X": 20}, "S", "X"),
        ({"1": 30, "0": 60, "9": 40}, "1", "9"),
        ({"1": 30, "0": 60, "-1": 40}, "1", "-1"),
        ({"sí": 30, "no": 60, "-1": 4}, "sí", "-1"),
        ({"1": 30, "0": 60, "2": 4}, "1", "2"),
        ({"1": 30, "2": 60, "99": 40}, "2", "99"),
        ({"maligno": 30, "benigno": 60, "En estudio": 40}, "maligno", "En estudio"),
        ({"maligno": 30, "benigno": 60, "NS/NC": 4}, "maligno", "NS/NC"),
        ({"maligno": 30, "benigno": 60, "malgino": 2}, "maligno", "malgino"),
        ({"gato": 30, "perro": 60, "loro": 30, "-9": 5}, "gato", "-9"),
    ],
)
@pytest.mark.slow
def test_a_stray_true_value_is_asked_about_and_every_answer_works(sizes, positive, stray):
    data, call = scored(sizes), {"models": "p", "positive": positive}
    asked = question(data, **call)
    assert asked.code == "values_may_be_no_class"
    assert f"«{stray}», en {sizes[stray]} casos" in on_terminal(asked)
    readings = [classes(informe.evaluate(data, **call | each)) for each in asked.alternatives]
    assert {label: size for label, size in sizes.items() if label != stray} in readings
    assert readings[-1] == sizes


@pytest.mark.parametrize(
    "options", [{}, {"cost_fp": 1, "cost_fn": 2}, {"probabilities": "q_{clase}"}, {"models": "p"}]
)
@pytest.mark.slow
def test_a_positive_class_is_not_advised_while_a_value_is_pending(options):
    data = scored({"sí": 30, "no": 60, "pendiente": 9})
    data |= {"q_sí": data["p"], "q_no": 1 - data["p"]}
    assert "--positivo" not in on_terminal(asked := question(data, **options))
    assert informe.evaluate(data, **options | asked.alternatives[0]).results.data.n == 90


@pytest.mark.parametrize(
    "sizes",
    [
        {"pendiente": 30, "cerrado": 60},
        {"9": 30, "1": 60},
        {"0": 30, "1": 30, "2": 30},
        {str(digit): 10 for digit in range(10)},
        {"4": 30, "7": 30, "9": 30},
        {"-2": 10, "-1": 30, "0": 30, "1": 30, "2": 10},
        {"gato": 40, "pato": 30, "perro": 30},
        {"normal": 90, "anormal": 5, "límite": 20},
        {"grado II": 90, "grado III": 5, "grado I": 5},
        {"tipo A": 90, "tipo B": 5, "tipo 3": 5},
        {"AAAA": 90, "AAAA+": 5, "B": 5},
        {"N": 20, "S": 20, "E": 20, "O": 20},
        {"positivo": 30, "negativo": 30, "neutro": 30},
        {"1,5": 30, "1": 30, "5": 30},
        {"ropa|mujer": 30, "ropa|hombre": 30, "ropa": 30},
    ],
)
def test_ordinary_classes_are_not_questioned(sizes):
    assert classes(informe.evaluate(scored(sizes), models="p", positive=next(iter(sizes)))) == sizes


@pytest.mark.slow
def test_a_value_that_a_model_predicts_or_has_a_column_for_is_a_class():
    sizes = {"sí": 30, "no": 60, "dudoso": 9}
    data = scored(sizes)
    assert classes(informe.evaluate({"real": data["real"], "pred": data["real"][::-1]})) == sizes
    data |= {"p_sí": data["p"], "p_no": (1 - data["p"]) / 2, "p_dudoso": (1 - data["p"]) / 2}
    assert classes(informe.evaluate(data, models="p_sí", positive="sí")) == sizes


def test_a_copy_of_the_truth_vouches_for_nothing():
    data = scored({"sí": 30, "no": 60, "dudoso": 9})
    assert question(data | {"nota": data["real"]}, positive="sí").code == "values_may_be_no_class"


def test_rarity_is_judged_by_cases_and_not_by_rows():
    table = {"real": ["gato", "gatto", "perro"] * 2, "p": [0.2, 0.3, 0.4, 0.6, 0.7, 0.8]}
    call = {"models": "p", "positive": "gato", "count": "n"}
    assert question(table | {"n": [50, 1, 50] * 2}, **call).alternatives[0] == {"aliases": {"gatto": "gato"}}
    assert informe.evaluate(table | {"n": [50] * 6}, **call).results.data.n == 300


def test_spellings_of_yes_and_no_merge_beside_a_stray():
    data = scored({"sí": 20, "S": 10, "1": 5, "no": 50, "N": 10, "Sii": 2, "9": 3})
    first = question(data, models="p").alternatives[0]
    assert first == {"missing": ["9"], "aliases": {"Sii": "sí"}}
    assert classes(informe.evaluate(data, models="p", **first)) == {"no": 60, "sí": 37}


def test_an_alternative_keeps_the_values_already_declared():
    data = scored({"sí": 30, "no": 60, "9": 3, "pendiente": 4})
    assert question(data, missing="real=9").alternatives[0] == {"missing": ["real=9", "pendiente"]}
    with refused("«rael» no es ninguna.*«real»"):
        informe.evaluate(data, missing="rael=9")


def test_an_audit_asks_about_a_value_that_is_neither_earlier_class(tmp_path):
    informe.evaluate(scored({"1": 30, "0": 60})).save(earlier := tmp_path / "earlier.json")
    data = scored({"sí": 30, "no": 60, "pendiente": 9})
    asked = question(data, previous_report=earlier)
    assert asked.alternatives[0] == {"missing": ["pendiente"]}
    audits = [informe.evaluate(data, previous_report=earlier, **each) for each in asked.alternatives]
    assert [classes(audit)["1"] for audit in audits] == [30, 30, 39]


def test_an_answer_that_is_neither_class_is_asked_about():
    data = {"real": column(fraude=20, normal=30), "pred": column(fraude=15, fraud=5, normal=26, ni_idea=4)}
    asked = question(data, positive="fraude")
    assert asked.code == "answers_are_no_class"
    *whole, one, other, plain = asked.alternatives
    found = [accuracy(informe.evaluate(data, positive="fraude", **each)) for each in (*whole, plain)]
    assert found == pytest.approx([46 / 50, 41 / 50, 46 / 50, 1, 45 / 50])
    assert question(data, positive="fraude", **one).facts["labels"] == ["ni_idea"]
    assert question(data, positive="fraude", **other).facts["labels"] == ["fraud"]


@pytest.mark.parametrize("answers", [(0, 1, -1), (0, 1, 9), ("no", "sí", "no lo sé")])
def test_a_code_or_a_doubt_among_yeses_and_noes_is_asked_about(answers):
    data = {"real": [0, 1] * 25, "pred": [*answers[:2]] * 22 + [answers[2]] * 6}
    reports = [informe.evaluate(data, **each) for each in question(data).alternatives]
    assert accuracy(reports[0]) == pytest.approx(44 / 50)
    assert any(report.results.models[0].kind == "score" for report in reports) == (answers[0] == 0)


def test_a_few_whole_numbers_are_still_scores():
    for values, options in (([0, 1, 2, 1], {}), ([-1, 0, 1, 1], {"threshold": 1})):
        report = informe.evaluate({"real": [0, 1] * 10, "pred": values * 5}, **options)
        assert report.results.models[0].kind == "score"


def test_two_spellings_that_are_the_only_classes_are_asked_about():
    data = {"real": list("aA") * 10, "pred": list("aAAa") * 5}
    assert question(data).alternatives[0] == {"exact_labels": True}


def test_against_the_rest_any_other_answer_is_the_rest():
    data = {"real": column(a=10, b=10, c=10), "pred": column(a=10, b=10, ni_idea=10)}
    assert accuracy(informe.evaluate(data, positive="a")) == 1


@pytest.mark.parametrize("form", ['"{}"', "**{}**.", "«{}»", "`{}`", "¡{}!", "_{}_", '**"{}."**'])
def test_quotes_emphasis_and_final_punctuation_mean_nothing(form):
    real = column(**{"A": 5, "A*": 5, "S.A.": 5})
    assert accuracy(informe.evaluate({"real": real, "pred": list(map(form.format, real))})) == 1
    said = list(map(form.format, column(No=5, Sí=5)))
    assert accuracy(informe.evaluate({"real": [0] * 5 + [1] * 5, "pred": said})) == 1


def test_a_model_may_invent_any_number_of_answers():
    real = column(gato=400, loro=400, perro=400)
    said = [label if k % 4 == 0 else f"No sé qué es el {k}" for k, label in enumerate(real)]
    assert accuracy(informe.evaluate({"real": real, "pred": said})) == 0.25


@pytest.mark.parametrize("labels", [("a", "A", "b"), ("01", "1", "2"), ("papa", "papá", "mamá")])
def test_spellings_that_look_like_classes_are_asked_about(labels, tmp_path):
    real = [label for label in labels for _ in range(20)]
    said = real[2:] + real[:2]
    path = tmp_path / "data.csv"
    path.write_text("real,pred\n" + "\n".join(map(",".join, zip(real, said, strict=True))), encoding="utf-8")
    exact, merged = question(path).alternatives
    assert classes(report := informe.evaluate(path, **exact)) == Counter(real)
    assert accuracy(report) == pytest.approx(54 / 60)
    assert accuracy(informe.evaluate(path, positive=labels[2], **merged)) == pytest.approx(56 / 60)


@pytest.mark.parametrize(
    "sizes", [{"Gato": 20, "gato": 20, "perro": 40}, {"A": 38, "a": 2, "B": 40}, {"S": 20, "s": 20, "N": 40}]
)
def test_careless_spellings_merge_and_are_recorded(sizes):
    report = informe.evaluate(scored(sizes), models="p", positive=next(iter(sizes)))
    assert report.results.data.class_sizes == (40, 40)
    (merged,) = report.results.data.merged
    assert {merged.name, *merged.spellings} == set(list(sizes)[:2])


def test_exact_labels_hold_wherever_a_class_is_named(tmp_path):
    real, said = column(a=10, A=20, b=30), column(a=15, A=15, b=30)
    data, exact = {"real": real, "pred": said}, {"exact_labels": True}
    assert informe.evaluate(data, positive="A", **exact).results.data.positives == 20
    assert informe.evaluate(data, order={"real": ["b", "a", "A"]}, **exact).results.data.classes == tuple(
        "baA"
    )
    costs = {row: {answer: 0 if row == answer else 1 for answer in "aAb"} for row in "aAb"}
    costs["A"]["a"] = 12
    priced = informe.evaluate(data, cost_matrix=costs, **exact)
    assert priced.results.model_dump()["models"][0]["cost_per_case"] == pytest.approx(5 * 12 / 60)
    family = {f"p_{label}": [0.8 if each == label else 0.1 for each in said] for label in "aAb"}
    by_columns = informe.evaluate({"real": real} | family, probabilities="p_{clase}", **exact)
    assert accuracy(by_columns) == pytest.approx(55 / 60)
    priced.save(earlier := tmp_path / "earlier.json")
    assert classes(informe.evaluate(data, previous_report=earlier, **exact)) == Counter(real)


def test_merged_classes_add_their_probabilities():
    data = {"real": column(leve=5, grave=5, sano=5, otro=5)}
    rows = [(0.3, 0.3, 0.4, 0)] * 10 + [(0.1, 0.1, 0.8, 0)] * 5 + [(0, 0, 0.1, 0.9)] * 5
    data |= dict(zip(("p_leve", "p_grave", "p_sano", "p_otro"), zip(*rows, strict=True), strict=True))
    report = informe.evaluate(data, aliases={"leve": "grave"})
    assert (classes(report), accuracy(report)) == ({"grave": 10, "otro": 5, "sano": 5}, 1)
    assert informe.evaluate(data, aliases={"leve": "grave"}, positive="leve").results.data.positives == 10


def test_the_positive_class_is_asked_for_when_nine_tenths_are_one():
    data = scored({"1": 90, "-1": 10})
    reports = [informe.evaluate(data, **each) for each in question(data).alternatives]
    assert [report.results.data.positives for report in reports] == [10, 90, 90]
    assert informe.evaluate(scored({"1": 89, "-1": 11})).results.data.positives == 89


@pytest.mark.parametrize("cells", [("a", "b", "a|b"), ("a", "b", "b, a"), ("['a']", "['b']", "['a', 'b']")])
def test_several_labels_in_a_cell_are_refused_by_that_cause(cells):
    with refused("varias etiquetas"):
        informe.evaluate({"real": cells * 5, "pred": cells[::-1] * 5})
