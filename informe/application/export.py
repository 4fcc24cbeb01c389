"""The user's rows with new columns, as a file. No cell of theirs loses a digit, or is run as a formula."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.reading.table import Cells, Table, as_text, decode_categories
from informe.reading.values.numbers import plain_decimal_mark
from informe.records import Record
from informe.settings.notation import AMBIGUOUS_NUMBER

SUFFIXES = (".csv", ".xlsx", ".parquet")
_SHEET_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's limits, the first without the header
_EXACT = 10**15  # Excel keeps 15 digits
_BATCH = 65_536
_FORMULA = r"^\s*[=+\-@]"
_NUMBER = r"^\s*[+-][-+\d.,' ]*([eE][+-]?\d+)?\s*[%€$£]?\s*$"  # or a mere sign, as for a test's result
_RENAMED_SUFFIX = "_original"


class Export(Record, eq=False):
    """The user's rows with the added columns, and the separator and decimal mark that their file used."""

    table: Any  # a pyarrow.Table
    added: tuple[str, ...]
    renamed: dict[str, str]  # the user's columns that had the name of a new one
    separator: str
    decimal_mark: str

    @classmethod
    def of(cls, tables: Sequence[Table], added: Mapping[str, Cells], decimal_mark: str | None) -> "Export":
        """Stack the tables and append the new columns, renaming any of the user's that has one's name."""
        tables = list(map(_as_saved, tables))
        header, columns = _stack_tables(tables)
        renamed = {
            name: _free_name(name + _RENAMED_SUFFIX, header) for name in header if name.lower() in added
        }
        names = [renamed.get(name, name) for name in header]
        first = tables[0]
        separator = first.separator if first.separator in (";", "\t", "|") else ","
        marks = filter(None, map(plain_decimal_mark, first.texts))
        mark = next(marks, None) or decimal_mark or ("," if separator == ";" else ".")
        table = pa.Table.from_arrays([*columns, *added.values()], [*names, *added])
        return cls(table, tuple(added), renamed, separator, mark)

    def content(self, suffix: str) -> bytes:
        """Return the bytes of the file in the format of this suffix."""
        return {".csv": self._csv, ".xlsx": self._xlsx, ".parquet": self._parquet}[suffix]()

    def to_pandas(self) -> Any:
        """Return the rows as a data frame, with a file's text as numbers where it clearly holds them."""
        columns = [_written_numbers(cells) for cells in self.table.columns]
        return pa.Table.from_arrays(columns, self.table.column_names).to_pandas()

    @property
    def formulas(self) -> int:
        """The number of cells that look like formulas, which a CSV writes after an apostrophe."""
        texts = [pa.array(self.table.column_names), *map(as_text, self.table.columns)]
        return sum(pc.sum(_is_formula(cells)).as_py() or 0 for cells in texts)

    def _csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator)
        writer.writerow(_escape_formulas(pa.array(self.table.column_names)).to_pylist())
        for batch in self.table.to_batches(_BATCH):
            columns = (_escape_formulas(self._csv_text(cells)).to_pylist() for cells in batch.columns)
            writer.writerows(zip(*columns, strict=True))
        content = text.getvalue()
        return content.encode("utf-8" if content.isascii() else "utf-8-sig")  # Excel needs the BOM

    def _csv_text(self, cells: Cells) -> Cells:
        if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
            return pc.replace_substring(as_text(cells), ".", self.decimal_mark)
        return as_text(cells)

    def _xlsx(self) -> bytes:
        import xlsxwriter

        if len(self.table) > _SHEET_ROWS:
            raise InputError("too_many_rows_for_excel")
        content = io.BytesIO()
        with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
            sheet, bold = book.add_worksheet("Decisiones"), book.add_format({"bold": True})
            sheet.set_row(0, None, bold)
            sheet.set_column(0, self.table.num_columns - 1, 18)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(self.table), self.table.num_columns - 1)
            for k, name in enumerate(self.table.column_names):
                for row, value in enumerate([name, *_sheet_values(self.table.column(k), name)]):
                    _write_cell(sheet, row, k, value)
        return content.getvalue()

    def _parquet(self) -> bytes:
        import pyarrow.parquet

        names: list[str] = []
        for name in self.table.column_names:  # readers need them distinct
            names.append(_free_name(name, names))
        content = io.BytesIO()
        pyarrow.parquet.write_table(self.table.rename_columns(names), content)
        return content.getvalue()


def _as_saved(table: Table) -> Table:
    """Put back the columns that reading changed."""
    pairs = zip(table.header, table.columns, strict=True)
    return replace(table, columns=tuple(table.originals.get(name, cells) for name, cells in pairs))


def _stack_tables(tables: Sequence[Table]) -> tuple[list[str], list[Cells]]:
    """Stack tables by column name, with empty cells where one lacks a column. A name may repeat in one."""
    places: dict[tuple[str, int], dict[int, Cells]] = {}
    for k, table in enumerate(tables):
        seen: Counter[str] = Counter()
        for name, cells in zip(table.header, table.columns, strict=True):
            places.setdefault((name, seen[name]), {})[k] = decode_categories(cells)
            seen[name] += 1
    columns = []
    for parts in places.values():
        if len({cells.type for cells in parts.values()}) > 1:
            parts = dict(zip(parts, _in_one_type(list(parts.values())), strict=True))
        kind = next(iter(parts.values())).type
        chunks: list[Cells] = []
        for k, table in enumerate(tables):
            chunks += parts[k].chunks if k in parts else [pa.nulls(len(table.rows), kind)]
        columns.append(pa.chunked_array(chunks, kind))
    return [name for name, _ in places], columns


def _in_one_type(parts: Sequence[Cells]) -> list[Cells]:
    """Convert the parts of a column to floats if all are numbers that fit, or else to text."""
    floats = list(map(_exact_floats, parts))
    return floats if all(each is not None for each in floats) else list(map(as_text, parts))


def _free_name(name: str, taken: Sequence[str]) -> str:
    """Return the name, followed by a number if it is already taken in any case."""
    used = {each.lower() for each in taken}
    tries = (f"{name}_{k}" if k > 1 else name for k in count(1))
    return next(each for each in tries if each.lower() not in used)


def _is_formula(texts: Cells) -> Cells:
    return pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))


def _escape_formulas(texts: Cells) -> Cells:
    """Put an apostrophe before each formula, which a spreadsheet would run even between quotes."""
    return pc.if_else(_is_formula(texts), pc.binary_join_element_wise("'", texts, ""), texts)


def _sheet_values(cells: Cells, name: str) -> list[Any]:
    """Return a column as numbers if it holds them and Excel can keep them exactly, or else as text."""
    values = _written_decimals(cells) if pa.types.is_string(cells.type) else _exact_floats(cells)
    if values is not None:
        return list(values.to_pylist())
    texts = as_text(cells)
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > _LONGEST_CELL:
        raise InputError("text_too_long_for_excel", column=name)
    return list(texts.to_pylist())


def _exact_floats(cells: Cells) -> Cells | None:
    """Convert a column of typed numbers to floats. Return None for any other, or if digits would be lost."""
    kind = cells.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        return None
    values = as_text(cells).cast(pa.float64())  # by its digits: a 32-bit 0.7 is 0.7
    return values if pc.all(pc.less(pc.abs(values), _EXACT), min_count=0).as_py() else None


def _written_numbers(cells: Cells) -> Cells:
    """Convert a column of text to whole numbers or floats if no digit is lost, or else return it as it is."""
    if not pa.types.is_string(cells.type):
        return cells
    if pc.all(pc.match_substring_regex(cells, r"^(0|-?[1-9]\d{0,14})$")).as_py():
        return cells.cast(pa.int64())
    decimals = _written_decimals(cells)
    return cells if decimals is None else decimals


def _written_decimals(texts: Cells) -> Cells | None:
    """Convert a column of text to floats if it clearly holds numbers with decimals, or else return None.

    Whole numbers may be codes. So may those with a leading zero, or those that differ only as 1.1 and 1.10.
    """
    for mark in ".,":
        is_bare = pc.match_substring_regex(texts, rf"^-?(0|[1-9]\d{{0,14}})(\{mark}\d+([eE][+-]?\d\d?)?)?$")
        is_doubtful = pc.match_substring_regex(texts, f"^{AMBIGUOUS_NUMBER}$")
        if (
            pc.all(is_bare).as_py()
            and pc.any(pc.and_not(pc.match_substring(texts, mark), is_doubtful)).as_py()
        ):
            values = pc.replace_substring(texts, mark, ".").cast(pa.float64())
            return values if len(values.unique()) == len(texts.unique()) else None
    return None


def _write_cell(sheet: Any, row: int, column: int, value: str | float | None) -> None:
    if isinstance(value, float):
        sheet.write_number(row, column, value)
    elif value and value.startswith("<r>"):  # as one string, the library would take it for its own markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif value:
        sheet.write_string(row, column, value)
