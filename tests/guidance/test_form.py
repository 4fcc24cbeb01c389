"""The form comes from the declaration of the options, and gives back what was filled in."""

import re
import tomllib

import pytest

from informe import InputError
from informe.guidance.form import field, purposes, with_form
from informe.guidance.preview import preview
from informe.options import OPTIONS, Trait, keywords_with
from informe.settings.contexts import STOCK
from informe.settings.validation import validated

FIELDS = [each for purpose in purposes({}, None) for each in purpose.fields]


def test_every_option_that_stays_within_the_uploads_has_one_field_in_plain_words():
    offered = OPTIONS.keys() - set(keywords_with(Trait.NOT_ON_PAGE))
    assert sorted(each.keyword for each in FIELDS) == sorted(offered)
    assert len({each.label for each in FIELDS}) == len(FIELDS)
    assert [each.keyword for each in FIELDS if re.search(r"--|COL|toml|código de salida", each.hint)] == []


def test_every_choice_is_a_valid_value():
    assert set(OPTIONS["context"].choices) == set(STOCK)
    for each in FIELDS:
        for word in each.choices:
            validated({each.keyword: word, "cost_fp": 1, "cost_fn": "importe"})


@pytest.mark.parametrize("keyword", [each.keyword for each in FIELDS if each.control != "upload"])
def test_a_value_typed_as_its_field_shows_it_means_the_same(keyword):
    value = tomllib.loads(f"value = {OPTIONS[keyword].example}")["value"]
    shown = field(keyword, {keyword: value}, None)
    texts = ["\r\n".join(shown.values)] if shown.control == "lines" else ["", *shown.values]
    companions = {"date": "f", "cost_fp": 1, "cost_fn": "importe"} if keyword != "cost_error" else {}
    companions |= {"cost_review": 1} if keyword == "review_capacity" else {}
    assert validated(companions | with_form({}, {keyword: texts})) == validated(companions | {keyword: value})
    assert with_form({keyword: value}, {keyword: texts}) == {keyword: value}
    assert with_form({keyword: value}, {keyword: [""]}) == {}


def test_columns_and_values_are_chosen_from_the_file(tmp_path):
    (path := tmp_path / "d.csv").write_text("Real,m\nno,0.1\nsí,0.9\nno,0.2\n")
    shown, options = preview(path, {}), {"truth": "real", "groups": ["zona"]}
    assert list(field("positive", options, shown).choices) == ["no", "sí"]
    assert list(field("groups", options, shown).choices) == ["Real", "m", "zona"]


def test_ticking_another_model_keeps_the_validated_one_first():
    assert with_form({"models": ["c", "b"]}, {"models": ["a", "b", "c"]}) == {"models": ["c", "b", "a"]}


def test_a_form_names_no_file_folder_or_query():
    keywords = keywords_with(Trait.PATH | Trait.NOT_ON_PAGE)
    assert with_form({}, {keyword: ["datos.csv"] for keyword in (*keywords, "unknown")}) == {}
    with pytest.raises(InputError, match="No existe el contexto"):
        with_form({}, {"context": ["propio.TOML"]})
