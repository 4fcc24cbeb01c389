"""No two statements of a report disagree."""

import re

import numpy as np
import pytest
from kinds import COSTS, page_of, report_of
from samples import generated, text

import informe
from informe.cli import main
from informe.cli.summary import summary
from informe.report.outline import outline
from informe.report.outline.performance import calibration_fault


def inverted_matrix(report):
    lines = outline(report.results).matrices.lines
    (matrix,) = [each for line in lines for each in line if each.is_inverted]
    return [[cell.cases for cell in row.cells] + [row.reviewed] for row in matrix.rows]


def counted(real, flagged, reviewed=False):
    answers = (flagged & ~np.array(reviewed), ~flagged & ~np.array(reviewed), reviewed)
    return [[int(np.sum((real == k) & each)) for each in answers] for k in (1, 0)]


def test_an_inverted_label_model_has_its_own_matrix():
    # The textbook's C has 24 true positives and 88 false ones, out of 100 of each class.
    assert inverted_matrix(report_of("three")) == [[76, 24, 0], [12, 88, 0]]
    captions = [each.get_text() for each in page_of("three").select("#matrices caption")]
    assert [each.partition("Modelo ")[2].strip() for each in captions[2:]] == [
        "C sin invertir.",
        "C invertido.",
    ]


def test_the_matrix_of_an_inverted_score_is_that_of_the_recommended_rule():
    data, report = generated(m=-2), report_of("backwards")
    assert inverted_matrix(report) == counted(
        data["real"], data["m"] <= report.results.recommendation.threshold
    )


def test_the_matrix_of_an_inverted_rule_keeps_its_reviews_apart():
    data = generated(m=-1.5)
    report = informe.evaluate(data, cost_fp=30, cost_fn=100, cost_review=6)
    rule = report.results.recommendation
    flagged = data["m"] <= rule.threshold
    reviewed = ~flagged & (data["m"] <= rule.review.threshold)
    assert reviewed.any()
    assert inverted_matrix(report) == counted(data["real"], flagged, reviewed)


def test_without_costs_an_inverted_model_answers_the_opposite():
    data = generated(m=-2)
    assert inverted_matrix(informe.evaluate(data)) == counted(data["real"], data["m"] < 0.5)


@pytest.mark.parametrize(("kind", "name"), [("three", "«C»"), ("backwards", "«m»")])
@pytest.mark.slow
def test_a_model_that_competes_inverted_is_never_named_bare_where_it_is_ranked(kind, name):
    said = text(report_of(kind), "#other_costs, #hull li, #roc figcaption, #ranking, #recommendation li")
    assert name in said
    assert not re.search(f"{name}(?! invertido| sin invertir|, punto a punto)", said)


@pytest.mark.parametrize("kind", ["three", "backwards"])
def test_an_inverted_model_is_advised_only_if_the_real_classes_are_right(kind):
    for section in ("#summary", "#recommendation"):
        assert "Si las clases reales son correctas, use" in text(report_of(kind), section)


def test_applying_an_inverted_rule_repeats_its_condition(tmp_path, capsys):
    report_of("backwards").save(tmp_path / "informe.json")
    (tmp_path / "nuevos.csv").write_text("id,m\n1,0.1\n2,0.9\n")
    main(
        [
            "aplicar",
            *(str(tmp_path / name) for name in ("informe.json", "nuevos.csv")),
            "-o",
            str(tmp_path / "d.csv"),
        ]
    )
    assert "se aplica invertido, lo que solo vale si" in " ".join("".join(capsys.readouterr()).split())


def cells(rates):
    """Make 200 cases for each part and probability, with exactly the share of positives that it is given."""
    rows = [(int(k < 200 * rate), p, part) for (part, p), rate in rates.items() for k in range(200)]
    return dict(zip(("real", "m", "part"), map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"grade": "part"}, "grades"),
        ({"groups": "part"}, "groups"),
        ({"date": "part", "period": "mes"}, "periods"),
    ],
)
@pytest.mark.slow
def test_probabilities_that_fail_in_a_part_are_not_called_sound(options, fault):
    # The errors of the two parts cancel out exactly.
    data = cells({("2025-01", 0.2): 0.1, ("2025-01", 0.6): 0.5, ("2025-02", 0.2): 0.3, ("2025-02", 0.6): 0.7})
    report = informe.evaluate(data, models="m", **options)
    assert calibration_fault(report.results.models[0]) == fault
    assert "Las de «m» no se cumplen en los" in text(report)
    assert "ningún desvío" not in text(report)


def test_groups_that_pass_do_not_vouch_for_probabilities_that_fail():
    data = cells({(part, p): rate for part in "ab" for p, rate in ((0.1, 0.4), (0.9, 0.6))})
    report = informe.evaluate(data, models="m", groups="part")
    assert "pero sus probabilidades fallan en otra comprobación" in text(report, "#groups")
    assert "va del" not in text(report, "#group_details")


@pytest.mark.parametrize("kind", ["iris", "twelve cases", "three"])
def test_no_class_is_the_commonest_or_the_rarest_among_equals(kind):
    assert not re.search(
        "(clase|respuesta) (más|menos) frecuente", text(report_of(kind), "#data, #indicators")
    )


def test_unequal_classes_keep_their_superlatives():
    assert "la clase menos frecuente solo hay 5" in text(report_of("never flags"), "#data")
    assert "la respuesta más frecuente" in text(report_of("never flags"), "#indicators")


def test_tied_models_and_grades_share_their_superlative():
    data = cells({("a", 0.2): 0.2, ("b", 0.6): 0.6})
    said = text(informe.evaluate(data | {"n": [p / 2 for p in data["m"]]}, models=["m", "n"], grade="part"))
    assert "empatan «m» y «n»" in said
    assert "No: cada uno reúne el 50,0" in said


def test_a_winner_that_does_not_beat_chance_is_said_to_be_lucky():
    for section in ("#other_costs", "#hull"):
        assert "esa ventaja puede ser casual" in text(report_of("noise"), section)
    assert "puede ser casual" not in text(report_of("three"))


def test_a_negative_net_benefit_is_not_passed_off_as_the_best():
    assert "menos que si no se señala nada" in text(report_of("backwards"), "#decision_curve")


def test_a_cheaper_rule_that_is_not_advised_is_explained():
    report = informe.evaluate(generated(), threshold=0.22, **COSTS)
    assert report.results.recommendation.challenger
    assert "no se aconseja un cambio cuyo ahorro no es claro" in text(report, "#recommendation")


def test_a_rule_chosen_by_its_limits_is_not_disowned_for_want_of_costs():
    said = text(report_of("limit alone"), "#recommendation, #other_costs")
    assert "solo se puede elegir una regla por los límites" in said
    assert "no hay una regla mejor" not in said


@pytest.mark.slow
def test_a_rule_that_breaks_the_limits_is_not_said_to_be_chosen_within_them():
    said = text(report_of("infeasible"), "#recommendation")
    assert "Como ninguna cumple los límites" in said
    assert "dentro de los límites" not in said
    assert "más barata" not in text(report_of("infeasible"), "#cost_details figcaption")


def terminal(report):
    return summary(report.results, [], None)


@pytest.mark.parametrize("option", ["criteria", "warning_criteria"])
def test_the_terminal_states_a_verdict_once(option):
    said = terminal(informe.evaluate(generated(m=1), models="m", **{option: ["auc>=0,99"]})).splitlines()
    claim = said[0].partition(". ")[0]
    assert "criterio" in claim
    assert not any(claim in line for line in said[1:])
    assert any(line.startswith("- AUC") for line in said)


@pytest.mark.parametrize(
    ("kind", "words"), [("three", "peor que el azar"), ("twelve cases", "bastante distintas")]
)
def test_the_terminal_tells_a_doubt_once(kind, words):
    assert terminal(report_of(kind)).count(words) == 1


@pytest.mark.parametrize(
    ("rates", "reason"),
    [
        ({0.1: 0.4, 0.9: 0.5}, "demasiado extremas"),  # 90 positives for each 100 announced
        ({0.2: 0.4, 0.4: 0.65}, "hay 175"),
        ({0.9: 0.82, 0.97: 0.94}, "demasiado altas"),  # 94 for each 100, but twice the negatives
    ],
)
@pytest.mark.slow
def test_the_reason_given_for_failed_probabilities_is_one_that_matters(rates, reason):
    data = cells({(part, p): rate for part in "abcde" for p, rate in rates.items()})
    report = informe.evaluate(data, models="m")
    assert reason in text(report, "#summary")
    assert reason in report.results.notices_with_code("miscalibrated")[0].text


def test_page_one_does_not_raise_a_fraction_of_a_miss_to_one():
    # Of 10 000 cases, 90 are positive, and one in 1000 of those is missed.
    rows = {"real": [1, 1, 0, 0], "m": [1, 0, 1, 0], "casos": [999, 1, 100, 900]}
    said = text(informe.evaluate(rows, models="m", count="casos", prevalence=0.009), "#summary")
    assert "deja pasar 0,09 y" in said
    assert "son promedios" in said


def test_rows_that_count_no_case_are_not_said_to_be_left_out():
    assert "No se ha descartado ninguno" in text(report_of("iris"), "#data figcaption")


def test_the_body_draws_the_groups_of_the_rule_that_page_one_advises():
    data = generated(m=2) | {"zona": ["norte", "sur"] * 200}
    report = informe.evaluate(data, models="m", groups="zona", threshold=0.99, **COSTS)
    missed = data["m"] < report.results.recommendation.threshold
    rates = sorted(missed[k::2][data["real"][k::2] == 1].mean() for k in (0, 1))
    caption = text(report, "#groups figcaption")
    assert "La regla recomendada" in caption
    assert "¿Funciona igual «m» con umbral 0,99, según" in text(report, "#groups")
    printed = [float(each.replace(",", ".")) for each in re.findall(r"(?:del|al) ([\d,]+)\s% en", caption)]
    assert printed == pytest.approx([100 * rate for rate in rates], abs=0.05)
