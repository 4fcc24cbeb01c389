import decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import rows

from informe.metrics.tally import tally
from informe.metrics.thresholds import Direction, roundest, threshold_of


@pytest.mark.parametrize(
    ("above", "up_to", "expected"),
    [
        (0.27, 0.38, 0.3),
        (0.3, 0.4, 0.4),
        (0.3, 0.39, 0.35),
        (0.11, 0.89, 0.5),
        (137, 143, 140),
        (95, 260, 200),
        (-0.2, 0.7, 0),
        (0, 0.004, 0.002),
        (-1.26, -1.19, -1.2),
        (0.1 + 0.2, 0.31, 0.31),
    ],
)
def test_the_threshold_has_the_fewest_digits(above, up_to, expected):
    assert roundest(above, up_to) == expected


@given(st.floats(-1e300, 1e300))
def test_neighbouring_floats_are_told_apart(score):
    following = float(np.nextafter(score, np.inf))
    assert roundest(score, following) == following


def test_the_callers_decimal_precision_changes_nothing():
    with decimal.localcontext(prec=2):
        assert roundest(0.12344, 0.12345) == 0.12345


@given(rows())
@pytest.mark.slow
def test_typing_a_threshold_back_gives_its_cut(data):
    counted = data.tally()
    cuts = range(1, counted.last_cut + 1)
    assert [counted.cut_at(threshold_of(counted, cut)) for cut in cuts] == list(cuts)


LOW, HIGH = Direction(lower_is_positive=True), Direction(lower_is_positive=False)


def test_only_a_model_that_flags_low_scores_is_turned():
    assert (LOW.oriented(0.3), HIGH.oriented(0.3)) == (-0.3, 0.3)


def test_a_threshold_of_zero_gains_no_minus_sign():
    assert str(LOW.oriented(0.0)) == "0.0"


@given(rows())
@pytest.mark.slow
def test_a_tally_turned_back_is_that_of_the_models_own_scores(data):
    found = LOW.oriented_tally(tally(LOW.oriented(data.scores), data.positive, data.counts))
    own = data.tally()
    assert np.array_equal([found.tp, found.fp], [own.tp, own.fp])
    assert np.array_equal(found.scores, own.scores)
