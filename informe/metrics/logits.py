"""Turns logits into probabilities that are the same, bit for bit, on every processor.

The fingerprint, the order of the cases and their folds all depend on those bits. A library's exponential does
not fix them, since it picks its code by processor. So this one only adds, multiplies and divides, in a fixed
order, and IEEE 754 settles each result.
"""

import math

import numpy as np

from informe.arrays import Floats, blocks

_LARGEST_LOGIT = 1e300  # so that the difference of two is finite
_UNDERFLOW = -750.0  # its exponential is zero in floats
# ln 2 in two parts. The first has only 32 bits, so that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 2977044471 / 2**32, 1.9082149292705877e-10
_TAYLOR = [1 / math.factorial(power) for power in range(13, -1, -1)]


def logistic(logits: Floats) -> Floats:
    """Return 1 / (1 + exp(−z)) for each logit z. A missing one stays missing."""
    shares = np.empty(len(logits))
    for rows in blocks(len(logits)):
        odds = _exp(-np.abs(logits[rows]))  # of the less likely outcome, so they cannot overflow
        shares[rows] = np.where(logits[rows] < 0, odds, 1) / (1 + odds)
    return shares


def softmax(logits: Floats) -> Floats:
    """Return exp(z) / Σ exp(z) along each row, whatever the order of the columns."""
    shares = np.empty(logits.shape)
    for rows in blocks(len(logits), 2048):
        finite = logits[rows].clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        odds = _exp(finite - finite.max(axis=1, keepdims=True))
        shares[rows] = odds / np.sort(odds, axis=1).cumsum(axis=1)[:, -1:]  # a running sum has one order
    return shares


def _exp(x: Floats) -> Floats:
    """Return exp(x) for x ≤ 0, as 2^k · exp(x − k ln 2) by Taylor's series (Cody and Waite, 1980)."""
    x = np.maximum(x, _UNDERFLOW)
    k = np.rint(np.nan_to_num(x) / (_LN2_HIGH + _LN2_LOW))
    rest = x - k * _LN2_HIGH - k * _LN2_LOW
    series = np.zeros_like(rest)
    for coefficient in _TAYLOR:
        series *= rest
        series += coefficient
    return np.ldexp(series, k.astype(np.int32))
