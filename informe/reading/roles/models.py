"""A model's column: whether it holds labels, probabilities or scores."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import Kind
from informe.errors import InputError
from informe.maxima import LARGEST_SCORE, MOST_CLASSES
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset, is_out_of_range, within_range
from informe.reading.roles.orders import Orders, keys_of, levels_in
from informe.reading.values.labels import MAYBE_EMPTY, Labels, in_order, key_of, yes_and_no
from informe.settings.notation import readings
from informe.settings.values import DeclaredKind
from informe.shell import command_line

# MERGED: One model given as a column for each class: `p_no` and `p_sí`, `P (Class=a)` and `P (Class=b)`.

SLOT = "{clase}"
_TOKEN = re.compile(r"\d+|[^\W\d_][^\W\d_A-Z]*(?:(?<=[A-Z])[A-Z]+)?|.")


@dataclass(frozen=True, eq=False)
class Family:
    columns: dict[str, str]  # by class key, in the classes' order
    spellings: dict[str, str]
    values: Floats  # a column for each

    def keeping(self, rows: Flags) -> "Family":
        return Family(self.columns, self.spellings, self.values[rows])

    @property
    def adds_up(self) -> bool:
        """Every complete row sums to 1, give or take the rounding of two decimals."""
        return not (np.abs(self.values.sum(axis=1) - 1) > 0.005 * len(self.columns) + 1e-9).any()


def patterns_in(names: Iterable[str], truth: Labels) -> list[str]:
    """The patterns that give a column for every class."""
    classes = _by_bare_key(truth)
    longest = max((len(_TOKEN.findall(text)) for text in truth.spellings.values()), default=0) + 2
    found: dict[str, set[str]] = defaultdict(set)
    for name in names:
        edges = [0, *(token.end() for token in _TOKEN.finditer(name))]
        for k, start in enumerate(edges):
            for end in edges[k + 1 : k + 1 + longest]:
                if (key := classes.get(_bare(name[start:end]))) is not None:
                    found[f"{name[:start]}{SLOT}{name[end:]}"].add(key)
    return [pattern for pattern, keys in found.items() if len(keys) == len(truth.keys)]


def read_family(dataset: Dataset, pattern: str, truth: Labels, needed: Sequence[str]) -> Family:
    """`needed` are the classes that must have a column."""
    if pattern.count(SLOT) != 1:
        raise InputError(
            f'En --probabilidades, {quoted(pattern)} debe llevar {SLOT} en el lugar de la clase: "p_{SLOT}".'
        )
    classes, slots = _by_bare_key(truth), columns_like(dataset.header, pattern)
    _refuse_indexes(pattern, slots, truth)
    known = {classes[_bare(slot)]: name for name, slot in slots.items() if _bare(slot) in classes}
    if lacking := [pattern.replace(SLOT, truth.spellings[key]) for key in needed if key not in known]:
        raise InputError(
            f"Para --probabilidades {quoted(pattern)}, en {dataset.title} falta {listed(lacking)}. "
            f"Las columnas son {listed(filter(None, dataset.header), most=30)}."
        )
    family = _family(dataset, known, truth.spellings)
    if family.adds_up or len(known) < len(truth.keys):
        return family
    # The model may know classes that these cases lack.
    extra = {key_of(slot): name for name, slot in slots.items() if _holds_shares(dataset, name)}
    extra = {key: name for key, name in extra.items() if name not in known.values()}
    wider = _family(
        dataset, known | extra, {key: slots[name] for key, name in extra.items()} | truth.spellings
    )
    return wider if wider.adds_up else family


def columns_like(header: Iterable[str], pattern: str) -> dict[str, str]:
    """The columns that fit the pattern, each with what stands in its slot."""
    before, _, after = map(re.escape, pattern.partition(SLOT))
    return {name: match[1] for name in header if (match := re.fullmatch(f"{before}(.+){after}", name, re.I))}


def vector_pattern(name: str) -> str:
    """That of the columns which a column of vectors is spread into."""
    return f"{name}[{SLOT}]"


def classes_named(slots: Mapping[str, str], classes: Iterable[str]) -> list[str]:
    """The columns that have one of these classes in their slot."""
    known = set(map(_bare, classes))
    return [name for name, slot in slots.items() if _bare(slot) in known]


def classes_flag(classes: Iterable[str]) -> str:
    """The sentence that proposes `--clases`."""
    cells = ['"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text for text in classes]
    value = ",".join(cells)
    gap = "=" if value.startswith("-") else " "  # or it would be read as another flag
    flag = f"--clases{gap}{command_line(value)}"
    return f"Diga la clase de cada índice, desde el 0. Si van en este orden, añada {flag}."


def are_other_indexes(keys: Iterable[str], truth: Labels) -> bool:
    """They run from 0, and neither do they name all the classes nor are all of them classes."""
    found = set(keys)
    if len(found) < 2 or found != set(map(str, range(len(found)))):
        return False
    return not (found <= truth.spellings.keys() or truth.spellings.keys() <= found)


def _refuse_indexes(pattern: str, slots: Mapping[str, str], truth: Labels) -> None:
    """Columns 0 to 2 do not name the classes 1 to 3. Against -1 and 1, column 1 is that of class 1."""
    indexes = [key for key in map(key_of, slots.values()) if key.isdecimal()]
    if are_other_indexes(indexes, truth) and not ("1" in truth.spellings and yes_and_no(truth.keys)):
        raise InputError(
            f"Las columnas de {quoted(pattern)} van del 0 al {len(indexes) - 1}, pero las clases son "
            f"{listed(truth.spellings.values(), most=5)}. {classes_flag(truth.spellings.values())}"
        )


def _family(dataset: Dataset, names: dict[str, str], spellings: dict[str, str]) -> Family:
    columns = {key: names[key] for key in in_order(names)}
    values = np.column_stack([dataset.probabilities(name) for name in columns.values()])
    return Family(columns, {key: spellings[key] for key in columns}, values)


def _holds_shares(dataset: Dataset, name: str) -> bool:
    try:
        values = dataset.probabilities(name)
    except InputError:
        return False
    return bool(np.any((values > 0) & (values < 1)) or not values.any())


def _by_bare_key(truth: Labels) -> dict[str, str]:
    return {_bare(key): key for key in truth.keys}


def _bare(label: str) -> str:
    """R and SAS write a label's inner spaces as dots or underscores in a column's name."""
    return re.sub(r"(?<=[^\W_])[ ._-]+(?=[^\W_])", " ", key_of(label)) if label == label.strip() else ""


@dataclass(frozen=True, eq=False)
class ModelColumn:
    name: str
    kind: Kind
    values: Labels | Family | Floats
    columns: tuple[str, ...]  # those that it was read from
    is_kind_guessed: bool = False  # from the range of its numbers alone
    answers: Flags | None = None  # of a label with a confidence: the rows where it is the positive class
    levels: tuple[str, ...] = ()  # the ordered labels whose ranks, from 1, are its values

    @property
    def missing(self) -> Flags:
        if isinstance(self.values, Labels):
            return self.values.codes < 0
        if isinstance(self.values, Family):
            return np.asarray(np.isnan(self.values.values).any(axis=1))
        return np.isnan(self.values)

    def keeping(self, rows: Flags) -> "ModelColumn":
        values = self.values
        return replace(
            self,
            values=values[rows] if isinstance(values, np.ndarray) else values.keeping(rows),
            answers=None if self.answers is None else self.answers[rows],
        )


def read_model(dataset: Dataset, name: str, truth: Labels, kind: DeclaredKind | None = None) -> ModelColumn:
    """`kind` is the user's word, which overrides the guess."""
    assert kind != "logit", "logits are made probabilities before roles are assigned"
    if kind in (None, "label") and (said := predicted_labels(dataset, name, truth, kind == "label")):
        return ModelColumn(name, "label", said, (name,))
    _refuse_other_codes(dataset, name, truth, kind)
    values = dataset.probabilities(name) if kind == "probability" else dataset.numbers(name)
    too_large = (values > LARGEST_SCORE) | (values < -LARGEST_SCORE)
    dataset.refuse_any(name, too_large, "pasa de 1e300. Si es un código de dato ausente, vacíe la celda.")
    if kind is not None:
        return ModelColumn(name, kind, values, (name,))
    if _are_probabilities(values):
        return ModelColumn(name, "probability", within_range(values), (name,), is_kind_guessed=True)
    _refuse_lost_decimals(dataset, name, values)
    return ModelColumn(name, "score", values, (name,), is_kind_guessed=True)


def ranked_model(dataset: Dataset, name: str, order: Orders) -> ModelColumn:
    places = levels_in(dataset, name, order, "--orden").positions_in(keys_of(order[name]))
    return ModelColumn(name, "score", np.where(places < 0, np.nan, places + 1), (name,), levels=order[name])


def _are_probabilities(values: Floats) -> bool:
    """Give or take a rounding error, unless the numbers are so small that it could be all they say."""
    if not ((values < 0) | (values > 1)).any():
        return True
    return not is_out_of_range(values).any() and bool((values > 1e-3).any())


def family_model(dataset: Dataset, pattern: str, truth: Labels, needed: Sequence[str]) -> ModelColumn:
    family = read_family(dataset, pattern, truth, needed)
    name = next((name for name in dataset.shape.vectors if vector_pattern(name) == pattern), pattern)
    return ModelColumn(name, "probability", family, tuple(family.columns.values()))


def with_confidence(
    dataset: Dataset, model: ModelColumn, name: str, truth: Labels, positive: str
) -> ModelColumn:
    """A label and the confidence in it, as the probability of the positive class."""
    if not isinstance(model.values, Labels) or len({*model.values.keys, *truth.keys}) != 2:
        raise InputError(
            f"--columna-confianza necesita dos clases y un --modelo que dé una de ellas, y "
            f"{quoted(model.name)} "
            "no lo es. Con más clases, use --probabilidades."
        )
    confidence = dataset.probabilities(name)
    answers = model.values.among({positive})
    # Rounded, so that 1 − 0.86 ties with 0.14 as it does on paper.
    values = np.where(answers, confidence, np.round(1 - confidence, 15))
    values[model.missing] = np.nan
    return ModelColumn(model.name, "probability", values, (model.name, name), answers=answers)


def predicted_labels(dataset: Dataset, name: str, truth: Labels, declared: bool = False) -> Labels | None:
    """The column's labels, if it holds the truth's. Text may hold others too; numbers only if declared."""
    found = dataset.labels(name)
    if found is None:
        return None
    found = in_terms_of_classes(found, truth)
    foreign = found.spellings.keys() - truth.spellings.keys()
    shares_some = len(foreign) < len(found.keys)
    return found if shares_some and (declared or not any(map(readings, foreign))) else None


def in_terms_of_classes(found: Labels, truth: Labels) -> Labels:
    """Without the words for a gap, and with other ways of naming a class written as the truth does."""
    found = found.without(MAYBE_EMPTY - truth.spellings.keys())
    return _without_index_prefix(found, truth).in_terms_of(truth)


def index_in(key: str) -> int | None:
    """The index that a label's key stands for: `2`, or `LABEL_2` as Transformers writes it."""
    match = re.fullmatch(r"(?:label_)?([0-9]{1,9})", key)
    return int(match[1]) if match else None


def _without_index_prefix(found: Labels, truth: Labels) -> Labels:
    """`LABEL_1` is the class 1 where the classes are the indexes themselves."""
    if truth.keys != list(map(str, range(len(truth.keys)))):
        return found
    if not all(key.startswith("label_") and index_in(key) is not None for key in found.keys):
        return found
    keys = [str(index_in(key)) for key in found.keys]
    if len(set(keys)) < len(keys):
        return found
    return Labels({key: truth.spellings.get(key, key) for key in keys}, found.codes)


def _refuse_indexes_2(name: str, keys: Collection[str], truth: Labels) -> None:
    """A bare 0 and 1 are left alone: they say whether a case is flagged."""
    indexes = list(map(index_in, keys))
    if not keys or not all(index in range(len(truth.keys)) for index in indexes):
        return
    is_prefixed = not any(map(str.isdecimal, keys))
    if is_prefixed or (len(keys) > 2 and are_other_indexes(keys, truth)):
        raise InputError(
            f"La columna {quoted(name)} parece dar el índice de cada clase, y las clases son "
            f"{listed(truth.spellings.values(), most=5)}. {classes_flag(truth.spellings.values())}"
        )


def _refuse_other_codes(dataset: Dataset, name: str, truth: Labels, kind: Kind | None) -> None:
    found = dataset.labels(name)
    words = found.without(MAYBE_EMPTY).spellings if found else {}
    if kind in (None, "label"):
        _refuse_indexes_2(name, words, truth)
    if kind == "label" or (kind is None and words and not any(map(readings, words))):
        holds = listed(words.values(), most=5) if words else f"más de {MOST_CLASSES} valores distintos"
        as_a_scale = "" if kind else " Si son niveles de una escala, ordénelos de menor a mayor con --orden."
        raise InputError(
            f"La columna {quoted(name)} de {dataset.title} contiene {holds}, "
            f"pero las clases reales son {listed(truth.spellings.values(), most=5)}. "
            f"Escriba las predicciones con las mismas etiquetas que la clase real.{as_a_scale}"
        )


def _refuse_lost_decimals(dataset: Dataset, name: str, values: Floats) -> None:
    """A spreadsheet in another region reads 0.731 as 731, and leaves 0.73 alone."""
    size = np.abs(values)
    whole = size == np.floor(size)
    fractions = size[~whole & ~np.isnan(size)]
    if len(fractions) and fractions.max() < 10 and len(np.unique(fractions[:1000])) >= 3:
        dataset.refuse_any(
            name,
            whole & (size > 50 * max(1.0, float(fractions.max()))),
            "es un entero enorme entre decimales pequeños: parece que una hoja de cálculo le ha quitado el "
            "signo decimal, o que es un código de dato ausente. Corríjalo o, si es correcto, añada "
            f"--tipo {command_line(f'{name}=puntuacion')}.",
        )
