"""The analysis, which puts the statistics and the decision into the shape of the results."""
