import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from informe.arrays import edges_reached, occurrences
from informe.cases import BinaryCases, Scorer


@pytest.mark.parametrize("size", [1, 32, 33, 300])
def test_occurrences_match_a_plain_count(size):
    codes = np.random.default_rng(size).integers(size, size=500)
    assert occurrences(codes, size).tolist() == [codes.tolist().count(code) for code in range(size)]


@pytest.mark.parametrize("count", [0, 1, 32, 33, 100])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_edges_reached_are_those_of_a_binary_search(count, is_sorted):
    random = np.random.default_rng(count)
    edges = np.sort(random.normal(size=count).round(1))
    values = np.append([np.nan, np.inf, -np.inf], random.normal(size=150_000).round(2))
    values = np.sort(values) if is_sorted else values
    assert np.array_equal(edges_reached(values, edges), np.searchsorted(edges, values, side="right"))


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=20))
def test_cases_are_sorted_by_the_last_digit_of_their_scores(numbers):
    scores = np.array([*np.nextafter(numbers, -np.inf), *numbers, *np.nextafter(numbers, np.inf), 0.0, -0.0])
    positive = np.arange(len(scores)) % 2 == 0
    ordered = BinaryCases(positive, (Scorer("m", "score", scores),)).in_order()
    expected = sorted(zip(-scores, positive, strict=True))
    assert list(zip(-ordered.models[0].scores, ordered.positive, strict=True)) == expected
