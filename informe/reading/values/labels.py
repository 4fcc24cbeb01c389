"""A column's cells as labels. Spellings of one label share a key: `Sí` and `SI`, `1.0` and `True`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import field, replace

import numpy as np

from informe.arrays import Flags, Ints, occurrences
from informe.reading.table import Cells, is_empty
from informe.records import Record
from informe.settings.notation import folded

BOOLEANS = {"true": "1", "verdadero": "1", "false": "0", "falso": "0"}
# Capitals are keys only where labels are compared exactly.
YES = frozenset({"1", "si", "yes", "positivo", "positiva", "positive", "pos", "+", *"sytvSYTV"})
NO = frozenset({"0", "-1", "no", "negativo", "negativa", "negative", "neg", "-", *"nfNF"})

# An empty cell, or a spreadsheet's error in Spanish or English.
EMPTY = frozenset(
    {"", "#n/d", "#n/a", "#¡div/0!", "#div/0!", "#¡valor!", "#value!", "#¡ref!", "#ref!", "#¿nombre?"}
    | {"#name?", "#¡num!", "#num!", "#¡nulo!", "#null!", "nan", "<na>", "nat"}
)
# Missing too, unless the data show that it is a class.
MAYBE_EMPTY = frozenset({"na", "n/a", "n/d", "nd", "none", "null", "\\n", "?", ".", "-", "--", "—"})

# The words that are one label however they are written, even where labels are compared exactly.
_ALWAYS_FOLDED = {word for word in (*BOOLEANS, *YES, *NO, *EMPTY, *MAYBE_EMPTY) if len(word) > 1}
_QUOTES = "\"'`«»“”„‘’"
_is_exact: ContextVar[bool] = ContextVar("is_exact", default=False)


@contextmanager
def comparing_labels(exactly: bool) -> Iterator[None]:
    """Set whether case, accents and leading zeros tell labels apart, for the length of a `with` block.

    A whole run goes inside one block, so that the data, the options and an earlier report are compared alike.
    """
    token = _is_exact.set(exactly)
    try:
        yield
    finally:
        _is_exact.reset(token)


def label_key(label: object) -> str:
    """Return the key that all spellings of a label share, whatever their case, accents or padding."""
    key = folded(str(label)).replace("−", "-")
    if whole := re.fullmatch(r"([+-]?\d{1,30})(?:[.,]0+)?", key, re.ASCII):
        return whole[1].removeprefix("+") if _is_exact.get() else str(int(whole[1]))
    if _is_exact.get() and key not in _ALWAYS_FOLDED:
        return " ".join(unicodedata.normalize("NFC", str(label)).split())
    return BOOLEANS.get(key, key)


def undecorated(key: str) -> str:
    """Return a key without the quotes, emphasis and final punctuation around it: `**si**.` becomes `si`.

    A lone asterisk stays, since `A*` is not `A`. So does a label that is nothing but punctuation.
    """
    text, before = key, None
    while text != before:
        before, text = text, text.lstrip(_QUOTES + "¡¿ ").rstrip(_QUOTES + ".,;:!?…。 ")
        if len(text) > 2 and text[0] == text[-1] and text[0] in "*_":
            text = text[1:-1]
    return label_key(text) if text and text != key else key


def noes_among(keys: Collection[str]) -> list[str]:
    """Return the keys that mean no. A -1 beside another no is a code, unless it is the pair of a 1."""
    no = [key for key in keys if key in NO]
    is_code = "0" in keys or (len(no) > 1 and "1" not in keys)
    return [key for key in no if not (key == "-1" and is_code)]


def split_no_and_yes(keys: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """Split keys into the noes and the yeses. Return None if one is neither."""
    no, yes = noes_among(keys), [key for key in keys if key in YES]
    return (no, yes) if keys and len(no) + len(yes) == len(keys) else None


def natural_sorted(keys: Collection[str]) -> list[str]:
    """Sort keys alphabetically, but with their numbers by value: 2 before 10."""
    return sorted(
        keys,
        key=lambda key: (
            [float(part) if k % 2 else part for k, part in enumerate(re.split(r"(^-\d+|\d+)", key))],
            key,
        ),
    )


class Labels(Record, eq=False):
    """A column of labels: the distinct ones, and which of them each row has."""

    spellings: dict[str, str]  # each key, with the way in which the data most often write it
    codes: Ints  # positions in `spellings`; -1 where the cell is empty
    variants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a key's other spellings, sorted
    blanked: tuple[str, ...] = ()  # the labels that were taken for empty cells

    @property
    def keys(self) -> list[str]:
        return list(self.spellings)

    def key_of(self, label: str) -> str:
        """Return the key of a label that the user typed, which may have been merged into another."""
        key = label_key(label)
        if key in self.spellings:
            return key
        return next((own for own, texts in self.variants.items() if key in map(label_key, texts)), key)

    def sizes(self, counts: Ints | None = None) -> dict[str, int]:
        """Count the cases of each label, by key. `counts` gives the cases that each row stands for."""
        codes, size = self.codes + 1, len(self.spellings) + 1
        sizes = occurrences(codes, size) if counts is None else np.bincount(codes, counts, size)
        return dict(zip(self.spellings, sizes[1:].astype(np.int64).tolist(), strict=True))

    def among(self, keys: Collection[str]) -> Flags:
        """Flag the rows whose label is one of these keys."""
        return np.array([*(key in keys for key in self.spellings), False])[self.codes]

    def positions_in(self, keys: Sequence[str]) -> Ints:
        """Return the position in `keys` of each row's label, or -1 if it is not there."""
        place = {key: k for k, key in enumerate(keys)}
        return np.array([*(place.get(key, -1) for key in self.spellings), -1], dtype=np.int64)[self.codes]

    def without(self, keys: Collection[str]) -> "Labels":
        """Return the same column, with these labels taken as missing."""
        kept = {key: spelling for key, spelling in self.spellings.items() if key not in keys}
        if len(kept) == len(self.spellings):
            return self
        blanked = (*self.blanked, *(text for key, text in self.spellings.items() if key not in kept))
        return replace(self.listing(kept), blanked=blanked)

    def listing(self, spellings: dict[str, str]) -> "Labels":
        """Return the same column with these labels, in this order. Rows with any other become empty."""
        variants = {key: texts for key, texts in self.variants.items() if key in spellings}
        return Labels(spellings, self.positions_in(list(spellings)), variants, self.blanked)

    def merging(self, targets: Mapping[str, str]) -> "Labels":
        """Read some labels as others. `targets` maps a key to the label that it stands for."""
        moves = {key: label_key(targets[key]) for key in self.spellings if key in targets}
        if all(key == target for key, target in moves.items()):
            return self
        names = {target: targets[key] for key, target in moves.items()} | self.spellings
        written: dict[str, set[str]] = defaultdict(set)
        for key, text in self.spellings.items():
            written[moves.get(key, key)] |= {text, *self.variants.get(key, ())}
        place = {key: k for k, key in enumerate(natural_sorted(written))}
        codes = np.array([*(place[moves.get(key, key)] for key in self.spellings), -1], dtype=np.int64)
        spellings = {key: names[key] for key in place}
        return Labels(spellings, codes[self.codes], _variants(written, spellings), self.blanked)

    def in_terms_of(self, truth: "Labels") -> "Labels":
        """Translate a yes and a no into the truth's words (1 into `sí`), if both columns hold only those."""
        truth_sides, own_sides = split_no_and_yes(truth.keys), split_no_and_yes(self.keys)
        if not (truth_sides and own_sides and all(len(side) == 1 for side in truth_sides)):
            return self
        sides = [(theirs[0], mine) for theirs, mine in zip(truth_sides, own_sides, strict=True) if mine]
        merged = self.merging({key: truth.spellings[theirs] for theirs, mine in sides for key in mine})
        return merged.listing({key: truth.spellings[key] for key, _ in sides})

    def keeping(self, rows: Flags) -> "Labels":
        """Return the flagged rows, without the labels that no longer occur."""
        codes = self.codes[rows]
        occurs = np.bincount(codes + 1, minlength=len(self.spellings) + 1)[1:]
        return Labels(self.spellings, codes).without({self.keys[k] for k in np.flatnonzero(occurs == 0)})


def labels(parts: Sequence[Cells], most: int, repeats: Ints | None = None) -> Labels | None:
    """Read a column, with a part in each file, as labels. Return None if there are more than `most`.

    `repeats` gives the rows that each one stands for, which decides the commonest spelling.
    """
    if all(map(is_empty, parts)):
        return Labels({}, np.broadcast_to(np.int64(-1), sum(map(len, parts))))
    most_spellings = 8 * most  # each may have several spellings
    if any(len(part[: 10 * most_spellings].unique()) > most_spellings for part in parts):
        return None  # the first rows show that these are scores, which are slow to encode
    encoded = [part.combine_chunks().dictionary_encode() for part in parts]
    if any(len(part.dictionary) > most_spellings for part in encoded):
        return None
    written = [[_spelling(value) for value in part.dictionary.to_pylist()] for part in encoded]
    indices = [part.indices.fill_null(-1).to_numpy() for part in encoded]
    uses = Counter(text for texts in written for text in texts)
    if len(set(map(label_key, uses))) < len(uses):  # some label has several spellings
        ends = np.cumsum([len(part) for part in parts])
        for texts, index, end in zip(written, indices, ends, strict=True):
            weights = None if repeats is None else repeats[end - len(index) : end]
            for text, times in zip(texts, np.bincount(index + 1, weights, len(texts) + 1)[1:], strict=True):
                uses[text] += int(times) - 1
    commonest = {label_key(text): text for text in sorted(uses, key=lambda text: (uses[text], text))}
    keys = natural_sorted(commonest.keys() - EMPTY)
    if len(keys) > most:
        return None
    place = {key: k for k, key in enumerate(keys)}
    codes = [
        np.array([*(place.get(label_key(text), -1) for text in texts), -1], dtype=np.int64)[index]
        for texts, index in zip(written, indices, strict=True)
    ]
    spellings, by_key = {key: commonest[key] for key in keys}, defaultdict(set)
    for text in uses:
        by_key[label_key(text)].add(text)
    rows = codes[0] if len(codes) == 1 else np.concatenate(codes)
    return Labels(spellings, rows, _variants(by_key, spellings))


def _variants(written: Mapping[str, set[str]], spellings: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """Return the other ways in which each label is written, for those that have any."""
    others = {key: written[key] - {text} for key, text in spellings.items()}
    return {key: tuple(sorted(texts)) for key, texts in others.items() if texts}


def _spelling(value: object) -> str:
    """Return a value as it is written, except that 1.0 and +1 become 1."""
    text = " ".join(str(value).split())
    return label_key(text) if re.fullmatch(r"\+\d+|[+-]?\d+[.,]0+", text) else text
