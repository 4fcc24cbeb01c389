"""How the rows were sampled: the cases that each one stands for, its weight and its subject."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.maxima import HEAVIEST_WEIGHT, LIGHTEST_WEIGHT, MOST_CASES, MOST_WEIGHT_RATIO
from informe.messages import quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import Says, says
from informe.reading.table import Cells, Table, first_true
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, Labels
from informe.results.data import Join
from informe.settings.validation import Settings

# MERGED: Ids: finding the repeated ones, and joining the truth from another file.

_FEW_IDS = 20
NO_ID = pa.array(sorted(EMPTY | MAYBE_EMPTY))


def identifiers(tables: Sequence[Table], name: str) -> Cells:
    """The ids of all the tables as one column of text."""
    parts = []
    for table in tables:
        cells = table.cells(name)
        if pa.types.is_floating(cells.type) and pc.all(pc.equal(cells, pc.floor(cells))).as_py():
            cells = cells.cast(pa.int64(), safe=False)  # a frame's whole numbers turn float beside a gap
        text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
        if (at := first_true(pc.match_substring_regex(text, r"^\d([.,]\d+)?[eE]\+\d+$"))) is not None:
            fault = "es un identificador que una hoja de cálculo ha abreviado. Expórtelo de nuevo como texto."
            raise table.refusal(name, at, fault)
        parts += pc.if_else(pc.equal(text, ""), None, text).chunks
    return pa.chunked_array(parts, pa.string())


def repeated(ids: Cells) -> int:
    """How many rows have an id that an earlier row has."""
    return int(pc.count(ids).as_py() - pc.count_distinct(ids).as_py())


def repeated_across(ids: Cells, subjects: Ints | None) -> int:
    """The same, where the rows of one subject may share an id."""
    if subjects is None:
        return repeated(ids)
    pairs = pa.table({"id": ids, "subject": subjects}).group_by(["id", "subject"]).aggregate([])
    return repeated(pairs["id"])


def looks_repeated(dataset: Dataset, name: str) -> bool:
    """It is named like an id, and has repeats, yet too many values to be the code of a class or a zone."""
    if not (says(name, Says.ID, Says.ROW_NUMBER) and dataset.has(name)):
        return False
    parts = [table.cells(name) for table in dataset.tables]
    if len(parts) > 1 and not says(name, Says.ROW_NUMBER):  # each file numbers its own rows
        parts = [pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks])]
    for ids in parts:
        if pa.types.is_null(ids.type) or pc.all(pc.less(ids[:-1], ids[1:]), skip_nulls=False).as_py():
            continue  # most ids come in order, which is far cheaper to see
        if pa.types.is_string(ids.type):
            ids = ids.filter(pc.invert(pc.is_in(pc.utf8_lower(ids), NO_ID)))
        present, repeats = pc.count(ids).as_py(), repeated(ids)
        if repeats and present - repeats >= min(_FEW_IDS, present / 2):
            return True
    return False


def joined(
    tables: Sequence[Table],
    outcomes: Dataset,
    id_name: str,
    truth_name: str,
    truth: Labels,
    may_be_late: bool,
) -> tuple[list[Table], Join]:
    """The tables with the truth's column, which is empty where an id has no outcome."""
    own, theirs = _comparable(identifiers(tables, id_name), identifiers(outcomes.tables, id_name))
    codes = truth.without(MAYBE_EMPTY).codes
    order = np.argsort(codes < 0, kind="stable")  # of an id's rows, one with an outcome speaks for it
    lookup = theirs.take(order).combine_chunks()

    def row_of(ids: Cells) -> Cells:
        return pa.array(order).take(pc.index_in(ids, lookup, skip_nulls=True))

    first = row_of(theirs).fill_null(-1).to_numpy()
    outcomes.refuse_any(
        id_name,
        (first >= 0) & (codes >= 0) & (codes[first] != codes),
        f"aparece más de una vez, con distinto valor en {quoted(truth_name)}. "
        "Deje un solo resultado por caso.",
    )
    rows = row_of(own)
    if rows.null_count == len(rows) and not may_be_late:
        raise InputError(
            f"Ningún identificador de {tables[0].title} está en {outcomes.title}: uno tiene "
            f"{quoted(own[0].as_py())} y el otro, {quoted(theirs[0].as_py())}. Revise --id."
        )
    column, start, result = outcomes.tables[0].cells(truth_name).take(rows), 0, []
    for table in tables:
        others = [k for k in range(len(table.header)) if k not in table.matches(truth_name)]
        header = (*(table.header[k] for k in others), truth_name)
        columns = (*(table.columns[k] for k in others), column[start : start + len(table.rows)])
        result.append(replace(table, header=header, columns=columns))
        start += len(table.rows)
    return result, Join(
        file=outcomes.tables[0].described(),
        without_outcome=rows.null_count,
        without_prediction=len(theirs)
        - pc.sum(pc.is_in(theirs, own.combine_chunks(), skip_nulls=True), min_count=0).as_py(),
        repeated_outcomes=repeated(theirs),
    )


def _comparable(*columns: Cells) -> Sequence[Cells]:
    """Ids without case or leading zeros, which spreadsheets change, unless that merges two of one file."""
    plain = [
        pc.replace_substring_regex(pc.utf8_lower(ids), r"^0*(\d+)(?:[.,]0+)?$", r"\1") for ids in columns
    ]
    return plain if list(map(repeated, plain)) == list(map(repeated, columns)) else columns


def case_counts(dataset: Dataset, settings: Settings) -> Ints | None:
    """How many cases each row stands for; None if it is always one."""
    if not settings.count:
        return dataset.repeats
    name = dataset.name(settings.count)
    values = dataset.numbers(name, whole=True)
    dataset.refuse_any(
        name,
        ~(values >= 0) | (values != np.floor(values)),
        "no vale como recuento. La columna de --recuento solo admite números enteros, de cero en adelante.",
    )
    values = values if dataset.repeats is None else values * dataset.repeats
    dataset.refuse_any(
        name, np.cumsum(values) > MOST_CASES, "lleva el total más allá del máximo, 10¹⁵ casos."
    )
    return values.astype(np.int64)


def case_weights(dataset: Dataset, settings: Settings) -> Floats | None:
    if not settings.weight:
        return None
    name = dataset.name(settings.weight)
    weights = dataset.numbers(name)
    fault = "no vale como peso. La columna de --peso necesita en cada fila un número, de cero en adelante."
    dataset.refuse_any(name, ~(weights >= 0), fault)
    counted = weights > 0
    if not counted.any():
        raise InputError(f"Todos los pesos de {quoted(name)} son cero. Revise --peso.")
    dataset.refuse_any(
        name,
        counted & ((weights < LIGHTEST_WEIGHT) | (weights > HEAVIEST_WEIGHT)),
        "queda fuera de lo que admite --peso, de 10⁻³⁰ a 10³⁰. Corríjalo, o cambie la escala de los pesos.",
    )
    dataset.refuse_any(
        name,
        weights > MOST_WEIGHT_RATIO * weights.min(where=counted, initial=np.inf),
        "es más de 10⁹ veces el menor de los pesos, y --peso no admite tanta diferencia. Corríjalo, o ponga "
        "un cero en las filas que no deban contar.",
    )
    return weights


def subject_codes(dataset: Dataset, settings: Settings) -> Ints | None:
    """A number for each subject, in no meaningful order.

    A row with none is refused: taken for a subject of its own, it would narrow every interval.
    """
    if not settings.subject:
        return None
    name = dataset.name(settings.subject)
    parts = [table.cells(name) for table in dataset.tables]
    are_numbers = len(parts) == 1 and pa.types.is_integer(parts[0].type)  # then writing them out is a waste
    ids = parts[0] if are_numbers else identifiers(dataset.tables, name)
    encoded = ids.combine_chunks().dictionary_encode()
    codes: Ints = encoded.indices.fill_null(-1).to_numpy().astype(np.int64)
    unknown = codes < 0
    if not are_numbers:
        is_a_gap = pc.is_in(pc.utf8_lower(encoded.dictionary), NO_ID).to_numpy(zero_copy_only=False)
        unknown = np.append(is_a_gap, True)[codes]
    dataset.refuse_any(
        name,
        unknown,
        "no dice a quién pertenece la fila, y --sujeto lo necesita. Complete el dato o, si la fila es "
        "independiente de las demás, dele un valor propio.",
    )
    return codes
