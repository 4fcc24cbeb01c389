import numpy as np
import pytest

from informe.arrays import edges_reached, occurrences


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
