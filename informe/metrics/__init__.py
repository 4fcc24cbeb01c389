"""Statistics of classifiers: pure functions on numpy arrays."""
