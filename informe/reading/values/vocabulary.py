"""What a label seems to mean, from its text and the labels beside it: no outcome, a code, a typo or a list.

These functions take keys (see `label_key`), and look at no row.
"""

import re
from collections.abc import Collection

from informe.reading.values.labels import YES, label_key, noes_among, undecorated
from informe.settings.notation import folded

_NO_OUTCOME = re.compile(
    r"(?:pendiente|pendente?|pdte|pte|pending|awaiting)(?: .+)?"
    r"|(?:desconocid|dudos|indeterminad|inciert|indefinid|ambigu|equivoc|inconclus|sospechos|censurad)[oa]s?"
    r"|(?:perdid|ignorad|invalid|excluid|vaci|nul)[oa]|duda|quizas?|tal vez|posible|probable|faltante"
    r"|en (?:estudio|curso|espera|revision|proceso|tramite|investigacion|seguimiento|blanco)"
    r"|(?:sin|por) (?:datos?|resultados?|informacion|diagnostico|respuesta|etiquetar?|determinar|confirmar"
    r"|clasificar|revisar|resolver|definir|especificar|evaluar|valorar|asignar)"
    r"|no (?:consta|sabe|se|se sabe|contesta|aplica|aplicable|procede|disponible|concluyente|valorable"
    r"|evaluable|(?:determinad|realizad|informad|evaluad|especificad)[oa])|ns ?nc|ns|nc|s d"
    r"|unknown|unk|undetermined|indeterminate|inconclusive|uncertain|unsure|unclear|doubtful|equivocal"
    r"|ambiguous|maybe|missing|unlabell?ed|undefined|unresolved|censored|invalid|tbd|tbc|no data"
    r"|in progress|(?:in|under) review|not (?:available|applicable|known|sure|done|tested)|[¿?]+"
)
_CODE = re.compile(r"-1|-?9+|9+[78]|77+|88+|-[789]|-9+[78]")  # as surveys and registries write «no data»
_NEUTRAL = frozenset({"neutro", "neutra", "neutral", "neu", "mixto", "mixta", "mixed"})
_LETTER_PAIRS = ({"s", "n"}, {"y", "n"}, {"t", "f"}, {"v", "f"})
_MEANINGFUL = re.compile(r"[\d+<>=*]|-(?!\w)|^-")  # digits and signs, which tell `AA+` from `AA`
_QUOTED_LIST = re.compile(r"""[\[{(](['"])[^'"]+\1,? ?['"].+['"][\]})]""")
_STAGE = re.compile(r"\d[a-d]?")
_SCALES = (
    ("muy baj[oa]", "baj[oa]", "(inter)?medi[oa]|moderad[oa]", "alt[oa]", "muy alt[oa]"),
    ("ausente|normal", "leve", "moderad[oa]", "grave|sever[oa]", "muy grave|critic[oa]"),
    ("negativ[oa]", "dudos[oa]|indeterminad[oa]", "positiv[oa]"),
    ("very low", "low", "medium|moderate", "high", "very high"),
    ("i", "ii", "iii", "iv", "v"),
)
_SHORTEST_WORD = 4  # shorter ones that differ in a letter, such as II and III, are usually two classes


def is_word_for_no_outcome(key: str) -> bool:
    """Tell whether a label is a usual way to say that an outcome is pending, doubtful or unknown."""
    return bool(_NO_OUTCOME.fullmatch(" ".join(_words(key)) or key))


def codes_among(keys: Collection[str]) -> list[str]:
    """Return the numbers, such as -1 or 99, that are usual codes and stand apart from the other labels."""
    numbers = {key: int(key) for key in keys if re.fullmatch(r"-?[0-9]{1,9}", key)}
    codes = [key for key in numbers if _CODE.fullmatch(key)]
    rest = sorted(number for key, number in numbers.items() if key not in codes)
    if not rest:
        return codes if len(codes) < len(keys) else []
    if rest == [0] and len(keys) - len(numbers) > 1:  # a zero among words
        return list(numbers)
    run = set(range(rest[0], rest[-1] + 1))
    while (after := max(run) + 1) in numbers.values():
        run.add(after)
    is_a_run = run <= set(numbers.values())
    return [
        key
        for key in codes
        if numbers[key] not in run
        and (rest[0] >= 0 if numbers[key] < 0 else is_a_run or numbers[key] > 3 * rest[-1])
    ]


def yes_and_no_among(keys: Collection[str]) -> tuple[list[str], list[str]] | None:
    """Return the spellings of no and those of yes, if the labels are such a pair, perhaps with other values.

    Among other letters, N and S are letters. In 0, 1, 2… all are numbers.
    """
    no = noes_among(keys)
    yes = [key for key in keys if key in YES]
    others = [key for key in keys if key not in no + yes]
    if "2" in others and "1" in yes:
        no, yes = ([key for key in side if key not in ("-1", "0", "1")] for side in (no, yes))
    other_letters = [key for key in others if len(key) == 1 and key.isalpha()]
    letters = {key.lower() for key in no + yes if len(key) == 1 and key.isalpha()}
    if other_letters and (len(other_letters) > 1 or letters not in _LETTER_PAIRS):
        no, yes = ([key for key in side if key.lower() not in letters] for side in (no, yes))
    return (no, yes) if no and yes else None


def is_neutral(key: str) -> bool:
    """Tell whether a label is the usual third class between a positive and a negative opinion."""
    return folded(key) in _NEUTRAL


def is_misspelling(key: str, other: str) -> bool:
    """Tell whether two labels differ only in punctuation, or by one slip in a word.

    A slip adds, drops or changes a letter, or swaps two. It is none in a short word, which may be a grade
    (`tipo A`), nor if it is the prefix that denies a word (`anormal`).
    """
    words, others = _words(key), _words(other)
    if not (words and others) or _MEANINGFUL.findall(key) != _MEANINGFUL.findall(other):
        return False
    if "".join(words) == "".join(others):
        return folded(key) != folded(other) and any(map(str.isalpha, key))
    pairs = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
    if len(words) != len(others) or len(pairs) != 1:
        return False
    short, long = sorted(pairs[0], key=len)
    is_swap = len(short) > 2 and sorted(short) == sorted(long)
    is_a_word = (len(long) >= _SHORTEST_WORD or is_swap) and long.isalpha() and long.strip("ivx") != ""
    return is_a_word and long != "a" + short and _differ_by_one_slip(short, long)


def nearest_class(key: str, classes: Collection[str]) -> str | None:
    """Return the only class that a label seems to misspell, if there is one.

    The label is known to be out of place, so a slip counts in a short word too: `Sii` is taken for `sí`.
    """
    plain = folded(undecorated(key))
    near = [other for other in classes if is_misspelling(key, other) or plain == folded(other)]
    if not near and plain.isalpha() and not is_word_for_no_outcome(key):
        words = {other: {"1": "si", "0": "no"}.get(other, folded(other)) for other in classes}
        near = [
            other
            for other, word in words.items()
            if len(word) > 1 and _differ_by_one_slip(*sorted((plain, word), key=len))
        ]
    return near[0] if len(near) == 1 else None


def evident_order(texts: Collection[str]) -> list[str]:
    """Sort labels that are plainly the steps of one scale, such as `bajo, alto` or `3, 4a, 4b`, or else none.

    The outcomes are never consulted, since the order that suits them best would flatter the model.
    """
    if all(_STAGE.fullmatch(folded(text)) for text in texts):
        return sorted(texts, key=folded)
    for scale in _SCALES:
        steps = {
            text: k for text in texts for k, step in enumerate(scale) if re.fullmatch(step, folded(text))
        }
        if len(set(steps.values())) == len(texts):
            return sorted(texts, key=steps.__getitem__)
    return []


def sets_of_labels(texts: Collection[str]) -> list[str]:
    """Return the values that list two or more labels.

    A list of quoted texts and a vector with several ones are plainly lists. Any other value, such as `a|b`,
    is one only if two of its parts also occur alone, since a class may have a comma in its name.
    """
    items = {text: _items(text) for text in texts}
    alone = {parts[0] for parts in items.values() if len(parts) == 1}
    return [
        text
        for text, parts in items.items()
        if len(alone.intersection(parts)) > 1 or _QUOTED_LIST.fullmatch(text) or _has_several_ones(text)
    ]


def _has_several_ones(text: str) -> bool:
    """Tell whether a value is a vector of zeros and ones that marks more than one class."""
    marks = re.split(r"[,\s]+", text[1:-1].strip()) if text[:1] + text[-1:] == "[]" else []
    keys = [label_key(mark.removesuffix(".")) for mark in marks]  # NumPy prints 1.0 as `1.`
    return set(keys) <= {"0", "1"} and keys.count("1") > 1


def _items(text: str) -> list[str]:
    """Split a cell into the keys that it lists. A number with a decimal comma is a single one."""
    if re.fullmatch(r"-?\d+,\d+", text):
        return [text]
    inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "{}", "()") else text
    return [undecorated(label_key(part)) for part in re.split(r"[|;,]|(?<=') (?=')", inner) if part.strip()]


def _words(key: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(key))


def _differ_by_one_slip(short: str, long: str) -> bool:
    """Tell whether the Damerau-Levenshtein distance between two different words is 1."""
    at = next((k for k, letter in enumerate(short) if letter != long[k]), len(short))
    mine, theirs = short[at:], long[at:]
    return theirs[1:] in (mine, mine[1:]) or theirs == mine[1::-1] + mine[2:]
