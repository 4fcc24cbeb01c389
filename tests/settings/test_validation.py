import pytest
from samples import on_terminal, refused

from informe import InputError
from informe.options import OPTIONS, Keywords, Trait
from informe.results.audit import WATCHED, changed_settings
from informe.settings import notation
from informe.settings.validation import Settings, validated
from informe.wording.terms import terms


def test_the_options_the_keywords_and_the_settings_agree():
    assert (
        set(OPTIONS)
        == Keywords.__optional_keys__
        == set(Settings.model_fields) - {"meanings", "inherited", "dropped"}
    )


def test_an_audit_has_words_for_each_option_that_it_watches():
    assert set(WATCHED) == set(terms()["watched"])


@pytest.mark.parametrize("option", OPTIONS.values(), ids=OPTIONS)
def test_an_options_traits_agree_with_its_usage(option):
    assert (Trait.PATH in option.traits) == (option.metavar in ("FICHERO", "CARPETA", "INFORME"))
    assert Trait.COLUMN in option.traits or Trait.AS_WRITTEN not in option.traits


def test_traits_sort_the_options_given():
    given = {"truth": "y", "id": "n", "where": "zona=sur", "cost_fp": 1, "cost_fn": "importe", "capacity": 0}
    settings = validated(given)
    assert settings.columns() == ["y", "n", "zona", "importe"]
    assert settings.columns(Trait.AS_WRITTEN) == ["n", "zona"]
    assert settings.keywords(Trait.NO_ENGINE) == ["id"]
    assert settings.two_class_keywords() == ["cost_fp", "cost_fn", "capacity"]
    assert settings.columns_by_keyword(Trait.AS_WRITTEN) == {"id": ["n"], "where": ["zona"]}
    assert settings.limits() == {"capacity": 0}


def test_naming_the_default_rule_changes_nothing():
    assert validated({"rule": "umbral"}) == validated({})


@pytest.mark.parametrize("word", ["por-caso", "Por-Caso", "per_case"])
def test_the_rule_by_case_is_stored_in_english(word):
    assert validated({"rule": word, "cost_fp": 1, "cost_fn": "importe"}).rule == "per_case"


def test_a_free_review_is_not_the_same_as_none_to_an_audit():
    costs = {"cost_fp": 1, "cost_fn": 9}
    free = validated(costs | {"cost_review": 0, "cost_tp": 0})
    assert changed_settings(validated(costs), free) == ("cost_review",)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2,5", 2.5),
        ("0.849", 0.849),
        ("1,2340", 1.234),
        ("7,3 %", 0.073),
        ("−3", -3),
        ("1.200.000", 1_200_000),
        ("1.200,50", 1200.5),
        ("12 500", 12_500),
        ("1e-3", 0.001),
    ],
)
def test_numbers_take_a_decimal_comma_or_point(text, value):
    assert notation.number(text) == value


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cost_fp": 1, "cost_fn": "2,500"}, ["--coste-fn", "2500", "2,5000"]),
        ({"cost_fp": 1}, ["--coste-fn"]),
        ({"cost_fp": 1, "cost_fn": -1}, ["--coste-fn"]),
        ({"cost_fp": 1, "cost_fn": float("nan")}, ["--coste-fn"]),
        ({"threshold": "1.200"}, ["--umbral", "1200"]),
        ({"threshold": ["0,2", "0,3"]}, ["--umbral", "dos"]),
        ({"sample": "otra"}, ["--muestra", "entrenamiento"]),
        ({"currency": "euros"}, ["--moneda", "EUR"]),
        ({"rule": "otra"}, ["--regla", "umbral", "por-caso"]),
        ({"rule": "por-caso"}, ["--regla", "--coste-fn"]),
        ({"rule": "por-caso", "cost_fp": 1, "cost_fn": 9}, ["--regla", "--coste-fn"]),
        ({"rule": "por-caso", "cost_fp": 1, "cost_fn": "x", "cost_review": 1}, ["--regla", "--coste-rev"]),
        ({"cost_review": 0}, ["--coste-revision", "--coste-fn"]),
        ({"cost_fp": 1, "cost_fn": 9, "cost_review": -1}, ["--coste-revision", "negativo"]),
        ({"cost_fp": 1, "cost_fn": 9, "cost_review": "horas"}, ["--coste-revision", "número"]),
        ({"cost_fp": 1, "cost_fn": 9, "review_capacity": 0}, ["--capacidad-revision", "--coste-revision"]),
        ({"model": "m"}, ["model", "models"]),
    ],
)
def test_a_bad_option_is_refused_by_name(options, words):
    with refused() as refusal:
        validated(options)
    assert [word for word in words if word not in on_terminal(refusal.value)] == []


@pytest.mark.parametrize(
    ("keyword", "value", "code"),
    [
        ("accent", "azul", "not_a_colour"),
        ("bands", "edad=joven", "cut_not_a_number"),
        ("capacity", 5, "not_a_share"),
        ("context", {"cazo": 1}, "context_key_unknown"),
        ("context", {"indicadores": {"nada": "Importa."}}, "unknown_figure"),
        ("criteria", "auc>=75", "invalid_criterion"),
        ("summary_only", "quizá", "invalid_value"),
        ("volume", "1.200", "ambiguous_number"),
        ("where", "fecha<2026-02-30", "no_such_date"),
    ],
)
def test_a_bad_value_keeps_its_cause_as_data_and_names_its_keyword_in_python(keyword, value, code):
    with pytest.raises(InputError, match=f"^En «{keyword}», ") as refusal:
        validated({keyword: value})
    error = refusal.value
    assert (error.code, error.facts["keyword"], error.facts["cause"].code) == (
        "invalid_option",
        keyword,
        code,
    )
    assert on_terminal(error).startswith(f"En {OPTIONS[keyword].flag}, ")
