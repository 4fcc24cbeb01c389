import numpy as np
from hypothesis import given
from strategies import rows

from informe.metrics.tally import tally
from informe.metrics.thresholds import Direction

LOW, HIGH = Direction(lower_is_positive=True), Direction(lower_is_positive=False)


def test_only_a_model_that_flags_low_scores_is_turned():
    assert (LOW.turned(0.3), HIGH.turned(0.3)) == (-0.3, 0.3)


def test_a_threshold_of_zero_gains_no_minus_sign():
    assert str(LOW.turned(0.0)) == "0.0"


@given(rows())
def test_a_tally_turned_back_is_that_of_the_models_own_scores(data):
    found = LOW.turned_tally(tally(LOW.turned(data.scores), data.positive, data.counts))
    own = data.tally()
    assert np.array_equal([found.tp, found.fp], [own.tp, own.fp])
    assert np.array_equal(found.scores, own.scores)
