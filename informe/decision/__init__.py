"""Which rule costs least: pure functions on numpy arrays."""
