"""The text of a document that its hashes read, with exact or with rounded figures.

It is compact JSON in ASCII, with sorted keys and with numbers as Python writes them. Empty keys are dropped
and 1.0 is written as 1, so that neither a new key nor a JSON tool changes it.
"""

import json
import math
from collections.abc import Mapping
from functools import lru_cache
from json.encoder import encode_basestring_ascii
from typing import Any

import numpy as np
from pydantic_core import to_json

from informe.arrays import Floats

# The grid to which a figure is rounded, in powers of two.
_BITS = 20  # about six significant digits
_FINEST = -30  # about 1e-9, so that a zero and its rounding error are one figure
_WHOLE_BITS = 40  # up to about 1e12 no step is over 1, so that counts stay exact
_LARGEST = 1e300  # a larger number is not rounded
# Halves and short decimals are common figures, so no step ends on them: it ends at the golden section.
_OFFSET = (3 - math.sqrt(5)) / 2

_BLANKS = frozenset(("null", "false", "[]", "{}"))
_CONSTANTS = {None: "null", False: "false", True: "true"}
_NUMBER_TYPES = frozenset((int, float))


class CanonicalText:
    """A value as JSON holds it, with its numbers set apart so that one walk serves to write it both ways."""

    def __init__(self, value: Any) -> None:
        self._numbers: list[float] = []
        self._frame = self._framed(value)
        try:
            self._values = np.fromiter(self._numbers, np.float64, len(self._numbers))
        except OverflowError:  # a whole number may have more digits than any float
            self._values = np.array([x if abs(x) < _LARGEST else math.inf for x in self._numbers], np.float64)

    @property
    def is_blank(self) -> bool:
        """Whether a key with this value is dropped."""
        return self._frame in _BLANKS

    def exact(self) -> str:
        """Write the value with every digit."""
        texts = _quick_text(self._numbers).replace(".0,", ",").split(",")
        for k in _beyond_quick(self._values):
            texts[k] = _exact_text(self._numbers[k])
        return self._filled(texts)

    def coarse(self) -> str:
        """Write the value with its numbers on the grid. A number is rounded by its value, not by its type."""
        is_rounded = np.abs(self._values) < _LARGEST
        values = _on_the_grid(np.where(is_rounded, self._values, np.nan))
        rounded = values.tolist()
        texts = _quick_text(rounded).split(",")
        for k in _beyond_quick(values):
            texts[k] = repr(rounded[k]) if is_rounded[k] else _exact_text(self._numbers[k])
        return self._filled(texts)

    def _filled(self, texts: list[str]) -> str:
        texts.pop()  # the nothing after the last comma
        return self._frame % tuple(texts)

    def _framed(self, value: Any) -> str:
        """Write a value with %s in the place of each number, and keep the numbers."""
        if isinstance(value, dict):
            return self._framed_object(value)
        if isinstance(value, list):
            if _NUMBER_TYPES.issuperset(map(type, value)):
                self._numbers += value
                return f"[{('%s,' * len(value))[:-1]}]"
            return f"[{','.join(map(self._framed, value))}]"
        if value is None or isinstance(value, bool):
            return _CONSTANTS[value]
        if isinstance(value, str):
            return _quoted(value)
        self._numbers.append(value)
        return "%s"

    def _framed_object(self, value: dict[str, Any]) -> str:
        """Write an object as `_framed` does, without its empty keys."""
        members = []
        for key, label in _sorted_keys(tuple(value)):
            item = value[key]
            if type(item) in _NUMBER_TYPES:  # as most are
                self._numbers.append(item)
                members.append(label + "%s")
            elif item is not None and (text := self._framed(item)) not in _BLANKS:
                members.append(label + text)
        return f"{{{','.join(members)}}}"


def object_text(texts: Mapping[str, str]) -> str:
    """Write an object, given the text of each of its values."""
    return "{" + ",".join(f"{json.dumps(key)}:{texts[key]}" for key in sorted(texts)) + "}"


@lru_cache(maxsize=1024)  # objects with the same keys recur throughout
def _sorted_keys(keys: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Sort an object's keys, and give each with the text that goes before its value."""
    return tuple((key, f"{_quoted(key)}:") for key in sorted(keys))


def _quoted(text: str) -> str:
    """Write a string as a part of a frame."""
    return encode_basestring_ascii(text).replace("%", "%%")


def _on_the_grid(values: Floats) -> Floats:
    sizes = np.frexp(values)[1]
    steps = np.maximum(sizes - _BITS, _FINEST)
    steps = np.where(sizes <= _WHOLE_BITS, np.minimum(steps, 0), steps)
    return np.asarray(np.ldexp(np.floor(np.ldexp(values, -steps) + _OFFSET), steps))


def _quick_text(numbers: list[float]) -> str:
    """Write numbers, each with a comma. Pydantic finds the same digits as Python, several times sooner."""
    return f"{to_json(numbers)[1:-1].decode()}," if numbers else ""


def _beyond_quick(values: Floats) -> list[int]:
    """List the positions of the numbers that the two may write apart: −0.0, and those with an exponent."""
    sizes = np.abs(values)
    is_plain = ((sizes >= 1e-4) & (sizes < 1e15)) | ((values == 0) & ~np.signbit(values))
    return list(np.flatnonzero(~is_plain).tolist())


def _exact_text(number: float) -> str:
    return json.dumps(int(number) if isinstance(number, float) and number.is_integer() else number)
