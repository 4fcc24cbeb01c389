import json
import math
from fractions import Fraction

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from informe.results.canonical import CanonicalText

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text('%s"\\ñ😀\x7f.0,')
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text("%sñA"), inner), max_leaves=6
)


def cleaned(value, number):
    if isinstance(value, dict):
        items = ((key, cleaned(item, number)) for key, item in value.items())
        return {key: item for key, item in items if item is not False and item not in (None, [], {})}
    if isinstance(value, list):
        return [cleaned(item, number) for item in value]
    return number(value) if type(value) in (int, float) else value


def exact(number):
    return int(number) if isinstance(number, float) and number.is_integer() else number


def coarse(number):
    if not abs(number) < 1e300:
        return exact(number)
    size = math.frexp(number)[1]
    step = Fraction(2) ** max(size - 20, -30)
    step = min(step, 1) if size <= 40 else step
    return float(math.floor(Fraction(float(number)) / step + (3 - math.sqrt(5)) / 2) * step)


def written(value, number):
    return json.dumps(cleaned(value, number), sort_keys=True, separators=(",", ":"))


@given(VALUES)
@example([10**400, -0.0, 0.0, 1e-4, 9.9e-5, 1e15, 1e16, 1e301, 10.0, 2**53 + 1, math.nan, {"a": {"b": []}}])
def test_the_text_is_what_the_standard_library_writes(value):
    text = CanonicalText(value)
    assert (text.exact(), text.coarse()) == (written(value, exact), written(value, coarse))


def test_digits_are_those_of_python_even_halfway_between_two_shortest_texts():
    """Floats with few bits often lie exactly there, and every stored id depends on how they are written."""
    random = np.random.default_rng(0)
    numbers = np.ldexp(
        random.integers(1, 2 ** random.integers(1, 54, 50_000)), random.integers(-60, 5, 50_000)
    )
    assert CanonicalText(numbers.tolist()).exact() == written(numbers.tolist(), exact)
