"""How the rows were sampled: each one's count of cases, weight and subject, and the ids that repeat."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.maxima import HEAVIEST_WEIGHT, LIGHTEST_WEIGHT, MOST_CASES, MOST_WEIGHT_RATIO
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.table import Cells, Table, first_true
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY
from informe.settings.validation import Settings

_FEW_IDS = 20
NO_ID = pa.array(sorted(EMPTY | MAYBE_EMPTY))


def read_counts(dataset: Dataset, settings: Settings) -> Ints | None:
    """Read how many cases each row stands for, or return None if it is always one."""
    if not settings.count:
        return dataset.repeats
    name = dataset.name(settings.count)
    values = dataset.numbers(name, whole=True)
    dataset.refuse_any(name, ~(values >= 0) | (values != np.floor(values)), Message("invalid_count"))
    values = values if dataset.repeats is None else values * dataset.repeats
    dataset.refuse_any(name, np.cumsum(values) > MOST_CASES, Message("counts_exceed_maximum"))
    return values.astype(np.int64)


def read_weights(dataset: Dataset, settings: Settings) -> Floats | None:
    """Read each row's sampling weight, or return None if the settings name no such column."""
    if not settings.weight:
        return None
    name = dataset.name(settings.weight)
    weights = dataset.numbers(name)
    dataset.refuse_any(name, ~(weights >= 0), Message("invalid_weight"))
    counted = weights > 0
    if not counted.any():
        raise InputError("all_weights_zero", column=name)
    dataset.refuse_any(
        name,
        counted & ((weights < LIGHTEST_WEIGHT) | (weights > HEAVIEST_WEIGHT)),
        Message("weight_out_of_range"),
    )
    dataset.refuse_any(
        name,
        weights > MOST_WEIGHT_RATIO * weights.min(where=counted, initial=np.inf),
        Message("weights_too_unequal"),
    )
    return weights


def read_subjects(dataset: Dataset, settings: Settings) -> Ints | None:
    """Number each row's subject, in no meaningful order, or return None if there are no subjects.

    A row with no subject is refused: taken for a subject of its own, it would narrow every interval.
    """
    if not settings.subject:
        return None
    name = dataset.name(settings.subject)
    parts = [table.cells(name) for table in dataset.tables]
    are_numbers = len(parts) == 1 and pa.types.is_integer(parts[0].type)  # then writing them out is a waste
    if are_numbers and len(parts[0]) and not parts[0].null_count:
        numbers = parts[0].to_numpy()
        if numbers.min() >= 0 and numbers.max() <= len(numbers):  # they can serve as they are
            return np.asarray(numbers, dtype=np.int64)
    ids = parts[0] if are_numbers else read_identifiers(dataset.tables, name)
    encoded = ids.combine_chunks().dictionary_encode()
    codes: Ints = encoded.indices.fill_null(-1).to_numpy().astype(np.int64)
    unknown = codes < 0
    if not are_numbers:
        is_a_gap = pc.is_in(pc.utf8_lower(encoded.dictionary), NO_ID).to_numpy(zero_copy_only=False)
        unknown = np.append(is_a_gap, True)[codes]
    dataset.refuse_any(name, unknown, Message("subject_missing"))
    return codes


def read_identifiers(tables: Sequence[Table], name: str) -> Cells:
    """Return the ids of all the tables as one column of text. Refuse any that a spreadsheet shortened."""
    parts = []
    for table in tables:
        cells = table.cells(name)
        if pa.types.is_floating(cells.type) and pc.all(pc.equal(cells, pc.floor(cells))).as_py():
            cells = cells.cast(pa.int64(), safe=False)  # a frame's whole numbers turn float beside a gap
        text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
        if (at := first_true(pc.match_substring_regex(text, r"^\d([.,]\d+)?[eE]\+\d+$"))) is not None:
            raise table.refusal(name, at, Message("identifier_abbreviated"))
        parts += pc.if_else(pc.equal(text, ""), None, text).chunks
    return pa.chunked_array(parts, pa.string())


def count_repeats(ids: Cells) -> int:
    """Count the rows whose id an earlier row has too."""
    return int(pc.count(ids).as_py() - pc.count_distinct(ids).as_py())


def count_repeats_across(ids: Cells, subjects: Ints | None) -> int:
    """Count the repeated ids, leaving out the repeats within one subject."""
    if subjects is None:
        return count_repeats(ids)
    pairs = pa.table({"id": ids, "subject": subjects}).group_by(["id", "subject"]).aggregate([])
    return count_repeats(pairs["id"])


def looks_repeated(dataset: Dataset, name: str) -> bool:
    """Tell whether a column named like an id has repeats, yet too many values to be a zone's code."""
    if not (name_suggests(name, NameHint.ID, NameHint.ROW_NUMBER) and dataset.has(name)):
        return False
    parts = [table.cells(name) for table in dataset.tables]
    if len(parts) > 1 and not name_suggests(name, NameHint.ROW_NUMBER):  # each file numbers its own rows
        parts = [pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks])]
    for ids in parts:
        if pa.types.is_null(ids.type) or pc.all(pc.less(ids[:-1], ids[1:]), skip_nulls=False).as_py():
            continue  # most ids come in order, which is far cheaper to see
        if pa.types.is_string(ids.type):
            ids = ids.filter(pc.invert(pc.is_in(pc.utf8_lower(ids), NO_ID)))
        present, repeats = pc.count(ids).as_py(), count_repeats(ids)
        if repeats and present - repeats >= min(_FEW_IDS, present / 2):
            return True
    return False


def normalise_ids(*columns: Cells) -> Sequence[Cells]:
    """Strip ids of case and leading zeros, which spreadsheets change, unless that merges two of a file."""
    plain = [
        pc.replace_substring_regex(pc.utf8_lower(ids), r"^0*(\d+)(?:[.,]0+)?$", r"\1") for ids in columns
    ]
    return plain if list(map(count_repeats, plain)) == list(map(count_repeats, columns)) else columns


def stacked_texts(dataset: Dataset, column: str) -> Cells:
    """Return a column of all the tables as one, in text."""
    parts = (table.cells(column).cast(pa.string()) for table in dataset.tables)
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())
