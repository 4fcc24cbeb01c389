"""Several tables read as one. Each keeps its own way of writing numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace

import numpy as np
import pyarrow as pa

from informe.arrays import Flags, Floats, Ints
from informe.errors import Choice, InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.reading.table import Cells, Table
from informe.reading.values.codes import codes_of, without_codes
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, Labels, label_key, labels, undecorated
from informe.reading.values.numbers import numbers
from informe.records import Record
from informe.results.data import DataFile, Gap, Join, Shape
from informe.settings.validation import Settings

ROUNDING = 1e-6  # how far out of its range 32-bit arithmetic may leave a probability


def is_out_of_range(values: Floats) -> Flags:
    """Flag the values that lie too far outside [0, 1] to be probabilities."""
    return (values < -ROUNDING) | (values > 1 + ROUNDING)


def clip_probabilities(probabilities: Floats) -> Floats:
    """Clip probabilities to [0, 1]. The array, which may be very large, is copied only if a value moves."""
    has_strays = ((probabilities < 0) | (probabilities > 1)).any()
    return probabilities.clip(0, 1) if has_strays else probabilities


class Rounding(Record, eq=False):
    """How an engine rounded a column of scores in order to count it."""

    digits: int | None  # None if all were kept
    merged: Floats  # the scores, with high as positive, that stand for several


class Dataset(Record, eq=False):
    """The rows of all the tables, one after another, with a record of how they were filtered and joined."""

    tables: Sequence[Table]
    decimal_mark: str | None = None
    filtered_out: int = 0
    filter_gaps: tuple[Gap, ...] = ()
    join: Join | None = None
    unmatched: Flags | None = None  # the rows whose id is not in the file with the truth
    rounding: Mapping[str, Rounding] = field(default_factory=dict)  # of columns that an engine counted apart
    shape: Shape = field(default_factory=Shape)
    settings: Settings = field(default_factory=Settings)  # for what they say about the values in the cells
    # Cached, because guessing the models and reading them ask for the same columns.
    _labels: dict[tuple[str, int], Labels | None] = field(default_factory=dict, init=False)
    _numbers: dict[tuple[str, bool], Floats] = field(default_factory=dict, init=False)

    @property
    def header(self) -> tuple[str, ...]:
        return self.tables[0].header

    @property
    def title(self) -> Message:
        """The phrase that names the data in messages."""
        return self.tables[0].title

    @property
    def size(self) -> int:
        return sum(len(table.rows) for table in self.tables)

    @property
    def files(self) -> tuple[DataFile, ...]:
        """The records of the files that the rows came from."""
        return self.tables[0].parts or tuple(table.described() for table in self.tables if table.sha256)

    @property
    def repeats(self) -> Ints | None:
        """How many cases each row stands for, if an engine counted them or they are a matrix's cells."""
        parts = [table.repeats for table in self.tables if table.repeats is not None]
        if len(parts) > 1:
            return np.concatenate(parts)
        return parts[0] if parts else None

    def read_with(self, settings: Settings) -> "Dataset":
        """Return the dataset with its values read as these settings say."""
        keywords: tuple[str, ...] = ("missing", "aliases", "exact_labels", "confirmed")
        keywords += ("models", "threshold", "lower_is_positive", "unit")  # which tell labels from scores
        is_same = all(getattr(settings, key) == getattr(self.settings, key) for key in keywords)
        return self if is_same else replace(self, settings=settings)

    def rows_in(self, rows: Flags | None = None) -> int:
        """Count the user's rows that the flagged rows stand for, or that all do."""
        if self.repeats is not None:
            return int(self.repeats.sum(where=True if rows is None else rows))
        return self.size if rows is None else int(np.count_nonzero(rows))

    def has(self, name: str) -> bool:
        """Tell whether every table has exactly one column with this name."""
        return bool(name) and all(len(table.matches(name)) == 1 for table in self.tables)

    def name(self, typed: str) -> str:
        """Return a column's name as the data write it."""
        return self.header[self.tables[0].position(typed)]

    def missing_in(self, name: str | None) -> list[str]:
        """List the values that `--sin-dato` gives for this column or, with None, for no column."""
        missing = self.settings.missing
        if name is not None:
            return codes_of(self.tables[0], name, missing)
        columns = list(filter(self.has, self.header)) if any("=" in typed for typed in missing) else []
        return [typed for typed in missing if not any(codes_of(self.tables[0], n, [typed]) for n in columns)]

    def labels(self, name: str, most: int = MOST_CLASSES) -> Labels | None:
        """Read a column as true or predicted classes, with `--sin-dato` and `--equivale` applied.

        Return None if it has clearly more than `most` labels.
        """
        if (name, most) not in self._labels:
            spare = len(MAYBE_EMPTY) + len(self.settings.missing) + len(self.settings.aliases)
            column = labels([table.stored(name) for table in self.tables], most + spare, self.repeats)
            self._labels[name, most] = column and self.as_declared(column, name)
        return self._labels[name, most]

    def as_declared(self, column: Labels, name: str, keeping: Sequence[str] = ()) -> Labels:
        """Blank the labels that the user declared missing, and merge those declared to be another class.

        `keeping` are the keys of an ordered model's levels, which are scores, and so are left as they are.
        """
        if not (self.settings.missing or self.settings.aliases):
            return column
        missing = set(map(label_key, [*self.missing_in(None), *self.missing_in(name)])) - set(keeping)
        aliases: dict[str, str] = {}
        for value, label in self.settings.aliases.items():
            if label_key(aliases.setdefault(label_key(value), label)) != label_key(label):
                raise InputError("two_classes_for_an_alias", value=value)
        declared = missing | aliases.keys()
        forms = {
            key: key if key in declared else undecorated(key) for key in column.keys if key not in keeping
        }
        column = column.without({key for key, form in forms.items() if form in missing})
        merged = column.merging({key: aliases[form] for key, form in forms.items() if form in aliases})
        return merged.without(missing | EMPTY)

    def numbers(self, name: str, whole: bool = False) -> Floats:
        """Read a column as numbers, with NaN for a missing one. `whole` says that it holds counts."""
        if (name, whole) not in self._numbers:
            tables = (without_codes(table, name, self.settings.missing) for table in self.tables)
            parts = [numbers(table, name, self.decimal_mark, whole) for table in tables]
            self._numbers[name, whole] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._numbers[name, whole]

    def keeping(self, rows: Flags) -> "Dataset":
        """Return the dataset with only the flagged rows."""
        ends = np.cumsum([len(table.rows) for table in self.tables])
        parts = zip(self.tables, np.split(rows, ends[:-1]), strict=True)
        unmatched = None if self.unmatched is None else self.unmatched[rows]
        return replace(self, tables=[table.keeping(kept) for table, kept in parts], unmatched=unmatched)

    def replacing(self, names: Sequence[str], new: Mapping[str, Cells]) -> "Dataset":
        """Put new columns, which span all the tables, in place of the named ones."""
        spanning = [pa.chunked_array([pa.array(cells, from_pandas=True)]) for cells in new.values()]
        tables, start = [], 0
        for table in self.tables:
            replaced = set(map(table.position, names))
            kept = [k for k in range(len(table.header)) if k not in replaced]
            header, columns = [table.header[k] for k in kept], [table.columns[k] for k in kept]
            at = min(replaced)
            header[at:at] = new
            columns[at:at] = [cells.slice(start, len(table.rows)) for cells in spanning]
            tables.append(replace(table, header=tuple(header), columns=tuple(columns)))
            start += len(table.rows)
        return replace(self, tables=tables)

    def refuse_any(self, name: str, faulty: Flags, fault: Message, choices: Iterable[Choice] = ()) -> None:
        """Raise an error that points at the first faulty cell, if there is one."""
        if not faulty.any():
            return
        at = int(faulty.argmax())
        for table in self.tables:
            if at < len(table.rows):
                raise table.refusal(name, at, fault, choices)
            at -= len(table.rows)
