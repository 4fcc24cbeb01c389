"""The largest inputs accepted. Each is above what a readable report can hold."""

MOST_CLASSES = 100
MOST_MODELS = 50
MOST_CASES = 10**15  # counts stay exact as floats below 2**53
