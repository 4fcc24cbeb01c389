"""What the report calls each model, group and class, in the room that there is."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import lru_cache

from informe.cases import BLANK, OTHER_ANSWERS
from informe.messages import shortened
from informe.records import Record
from informe.wording.terms import terms

PLACEHOLDER = "{clase}"
_SHORTEST_STEM = 3  # of a pattern, to serve as a name
_LONGEST_LEVEL = 24
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*")


class Names(Record):
    """The names of a report's models and labels, which are shortened together so that they stay different."""

    models: Mapping[str, str] = field(default_factory=dict)  # by their name in the results
    labels: tuple[str, ...] = ()  # classes, groups and columns
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of models of ordered labels

    @classmethod
    def of(cls, models: Iterable[str], given: Mapping[str, str], labels: Iterable[str] = ()) -> "Names":
        """Give each model a unique name: the one in `given`, or else one made from its column."""
        keys = list(dict.fromkeys((*models, *given)))
        # The user's names, and plain columns, have the first claim to a name.
        keys.sort(key=lambda key: key not in given and PLACEHOLDER in key)
        called = _numbered([given.get(key) or _readable(key) for key in keys])
        return cls(dict(zip(keys, called, strict=True)), tuple(dict.fromkeys(labels)))

    def model(self, name: str, most: int) -> str:
        """Return a model's name in at most `most` characters."""
        return _shortened_among(self.models.get(name) or _readable(name), tuple(self.models.values()), most)

    def level(self, model: str, threshold: float, flags_low: bool) -> str | None:
        """Return the last label that a threshold on the ranks flags, or None for a model of numbers."""
        if not (levels := self.levels.get(model)):
            return None
        rank = math.floor(threshold) if flags_low else math.ceil(threshold)
        return _shortened_among(levels[min(max(rank, 1), len(levels)) - 1], levels, _LONGEST_LEVEL)

    def label(self, name: str, most: int) -> str:
        """Return a class, a group or a column in at most `most` characters."""
        return stand_in(name) or _shortened_among(name, self.labels, most)


def stand_in(label: str) -> str | None:
    """Return the Spanish for the label of blank answers or of pooled ones, or None for any other."""
    key = {BLANK: "no_answer", OTHER_ANSWERS: "other_answers"}.get(label)
    return key and str(terms()[key])


def _readable(name: str) -> str:
    """Name a model after its column, or after its pattern without the class: `nuevo_{clase}` is «nuevo»."""
    if PLACEHOLDER not in name:
        return name
    stem = " ".join(_WORD.findall(name.replace(PLACEHOLDER, " ")))
    return stem if len(stem) >= _SHORTEST_STEM else f"{terms()['unnamed_model']} {stem}".strip()


def _shortened_among(name: str, family: tuple[str, ...], most: int) -> str:
    """Shorten a name so that it differs from the shortened names of the rest of its family."""
    return _abbreviations(family if name in family else (name,), most)[name]


@lru_cache(maxsize=256)
def _abbreviations(family: tuple[str, ...], most: int) -> dict[str, str]:
    """Map each name of a family to a distinct abbreviation."""
    shared = Counter(word for name in family for word in set(_WORD.findall(name)))
    ordered = sorted(family, key=lambda name: len(name) > most)  # a whole name is never the one numbered
    return dict(zip(ordered, _numbered([_abbreviated(name, shared, most) for name in ordered]), strict=True))


def _abbreviated(name: str, shared: Counter[str], most: int) -> str:
    """Shorten a name by whole words, keeping first those that the fewest other names share."""
    name = shortened(name, len(name) + 1)  # on one line
    words = list(_WORD.finditer(name))
    if len(name) <= most:
        return name
    rarest = sorted(range(len(words)), key=lambda k: shared[words[k][0]])
    kept: set[int] = set()
    for k in rarest:
        if len(_with_gaps(name, words, kept | {k})) <= most:
            kept.add(k)
        elif kept:
            break  # a later, shorter word would only make a riddle
    return _with_gaps(name, words, kept) if kept else shortened(name, most)


def _with_gaps(name: str, words: list[re.Match[str]], kept: set[int]) -> str:
    """Rebuild a name from the words kept, with an ellipsis for each run of words left out."""
    text = ""
    for k, word in enumerate(words):
        if k not in kept:
            text += "" if text.endswith("…") else "…"
        elif k == 0 or k - 1 in kept:
            text += name[words[k - 1].end() if k else 0 : word.end()]
        else:
            text += word[0]
    return text + (name[words[-1].end() :] if len(words) - 1 in kept else "")


def _numbered(names: list[str]) -> list[str]:
    """Make names unique by adding (2), (3)… to the repeated ones."""
    taken: dict[str, None] = {}
    for name in names:
        unique, count = name, 1
        while unique in taken:
            count += 1
            unique = f"{name} ({count})"
        taken[unique] = None
    return list(taken)
