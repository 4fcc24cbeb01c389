"""What the outline concludes, with nothing rendered."""

import pytest
from kinds import COSTS, report_of
from samples import ROOT, from_matrix, generated, sample

import informe
from informe.report.explorer import explorer_data
from informe.report.outline import outline
from informe.report.outline.lineup import names
from informe.wording.templating import formatter_for


def outline_of(kind):
    return outline(report_of(kind).results)


@pytest.mark.parametrize(
    ("kind", "present", "absent"),
    [
        ("fraud", "recommendation scores roc ranking comparison calibration", "audit groups criteria model"),
        ("iris", "matrices indicators", "recommendation roc class_curves scores calibration"),
        ("three", "recommendation roc comparison", "scores ranking calibration"),
        ("class probabilities", "class_curves groups periods", "roc ranking"),
        ("no outcomes", "audit criteria signatures", "recommendation matrices indicators roc"),
    ],
)
def test_a_section_with_nothing_to_say_is_left_out(kind, present, absent):
    sections = [section.id for section in outline_of(kind).contents]
    assert (sections[0], sections[-1]) == ("summary", "provenance")
    assert set(present.split()) <= set(sections)
    assert not set(absent.split()) & set(sections)


def test_the_recommended_model_is_featured_however_late_it_was_named():
    found = outline(informe.evaluate(generated(a=1, b=1, c=1, d=1, e=3), **COSTS).results).lineup
    assert (names(found.featured), names(found.others)) == (("a", "b", "c", "e"), ("d",))
    assert names(found.main_models) == ("a", "e")


def test_only_a_difference_beyond_chance_has_a_winner():
    found = outline(informe.evaluate(generated(a=0.5, b=3, c=0.5)).results).comparison
    assert found.winners == (("b", ("a", "c")),)
    assert not found.all_are_clear


def test_yearly_sums_are_the_volume_times_the_cost_of_a_case():
    report = from_matrix(tp=60, fp=10, fn=40, tn=890, volume=5000, **COSTS)
    listed = outline(report.results).recommendation.options.listed
    assert [option.yearly for option in listed] == pytest.approx([5 * (10 + 4 * 40), 5 * 4 * 100, 5 * 900])
    assert [option.is_recommended for option in listed] == [True, False, False]


def test_the_rule_in_use_is_listed_first_and_marked_if_it_is_kept():
    in_use, *others = outline_of("keep").recommendation.options.listed
    assert (in_use.is_in_use, in_use.is_recommended) == (True, True)
    assert not any(option.is_recommended for option in others)


def test_the_group_with_more_false_alarms_stands_out():
    (found,) = outline(sample("fraud", groups="region").results).groups.shown
    gaps = {name: [(gap.rate, gap.is_higher) for gap in own] for name, own in found.standing_out}
    assert gaps["Levante"] == [("fpr", True)]
    assert (found.span.rate, found.span.highest.name) == ("fpr", "Levante")


def test_an_audit_names_what_fell_and_the_models_that_came_and_went():
    found = outline_of("audit").audit
    assert {("auc", False), ("prevalence", True)} <= {(each.figure, each.is_higher) for each in found.changes}
    assert (found.new_models, found.gone_models, found.has_other_prices) == (("nuevo",), ("viejo",), True)


@pytest.mark.parametrize(("folder", "columns"), [("schema-1", {}), ("schema-2", {"fn": "importe"})])
def test_the_explorer_opens_with_no_costs_if_the_sums_of_a_cost_column_were_not_stored(folder, columns):
    results = informe.load(ROOT / "tests" / "stored" / folder / "informe.json").results
    data = explorer_data(results, outline(results), formatter_for(results.settings))
    assert results.settings.cost_fn == "importe"
    assert (data["columns"], data["costs"] is not None) == (columns, bool(columns))
