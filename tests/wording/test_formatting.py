import pytest
from hypothesis import given
from hypothesis import strategies as st

from informe.messages import joined
from informe.metrics.indicators import INDICATORS
from informe.metrics.multiclass import SUMMARIES
from informe.settings import notation
from informe.wording.formatting import Formatter
from informe.wording.terms import terms


@pytest.mark.parametrize(
    ("style", "value", "written"),
    [
        ("decimal", 0.7314, "0,731"),
        ("decimal", -0.0001, "0,000"),
        ("decimal", 0.99996, "0,99996"),
        ("decimal", None, "no definido"),
        ("percent", 0.125, "12,5 %"),
        ("percent", 0.1225, "12,3 %"),
        ("percent", 0.9996, "99,96 %"),
        ("percent", 0.00002, "0,002 %"),
        ("percent", 1.0, "100 %"),
        ("count", 9999, "9999"),
        ("count", 1_234_567, "1 234 567"),
        ("cost", 1250.4, "1250 €"),
        ("cost", -3.5, "−3,50 €"),
        ("cost", 0.004567, "0,00457 €"),
        ("significant", 120.0, "120"),
        ("significant", 3.6667, "3,67"),
        ("threshold", 1.234, "1,2340"),
        ("threshold", 0.849, "0,849"),
        ("threshold", 12000.0, "12000"),
    ],
)
def test_numbers_are_spanish(style, value, written):
    assert getattr(Formatter(currency="EUR"), style)(value).replace("\u00a0", " ") == written


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.integers(-999_999, 999_999).map(lambda k: k / 1000)
)
def test_a_printed_threshold_can_be_typed_back(value):
    assert notation.number(Formatter().threshold(value)) == value


def test_y_becomes_e_before_the_sound_of_an_i():
    assert [joined(["a", last]) for last in ("«iris»", "hilo", "hielo")] == [
        "a e «iris»",
        "a e hilo",
        "a y hielo",
    ]


def test_every_indicator_has_its_words():
    assert set(terms()["indicators"]) == {*INDICATORS, *SUMMARIES, "kappa_quadratic"}


@pytest.mark.parametrize("error", [-1e-15, 0, 1e-15])
def test_a_rounding_error_does_not_decide_a_half(error):
    assert Formatter().decimal(0.6875 + error) == "0,688"
