"""Where each cell of a table lies, and how wide and how aligned each column is.

Widths are worked out here, as a browser would, because each word processor has its own idea of them.
"""

import re
from dataclasses import replace
from itertools import pairwise

from bs4 import Tag

from informe.records import Record
from informe.report.word.markup import classes, share_of_width

# In twentieths of a point: a digit at each size of type, and a cell's margins.
_LETTER, _SMALL_LETTER = 97, 81
_MARGINS, _MATRIX_MARGINS = 150, 90
_LONGEST_WHOLE_WORD = 18


class WordCell(Record):
    """A cell of a table, with its first column and the number of columns and rows that it spans."""

    tag: Tag
    column: int
    columns: int
    rows: int
    is_head: bool
    is_continued: bool = False  # it began in a row above

    @property
    def end(self) -> int:
        """The index of the column after the cell's last."""
        return self.column + self.columns


class TableLayout(Record):
    """The cells of a table by row, and the width of each column in twentieths of a point."""

    rows: list[list[WordCell]]
    widths: list[int]
    is_tight: bool  # it only fits in a smaller type
    text_columns: set[int]  # the columns that hold words rather than figures

    def width(self, cell: WordCell) -> int:
        """Return the width of the columns that a cell spans."""
        return sum(self.widths[cell.column : cell.end])


class _ColumnWidths(Record):
    """The least widths at which a column breaks no word, no figure or interval, and no line."""

    words: float
    figures: float
    lines: float
    is_fixed: bool = False


def lay_out_table(table: Tag, width: int) -> TableLayout:
    """Place the cells of an HTML table, and share `width` among its columns."""
    rows = _place_cells(table)
    cells = [cell for row in rows for cell in row]
    count = max((cell.end for cell in cells), default=0)
    columns = [[cell for cell in cells if (cell.column, cell.columns) == (k, 1)] for k in range(count)]
    is_matrix = "matrix" in classes(table)
    margins = _MATRIX_MARGINS if is_matrix else _MARGINS
    needs = [_measure_column(column, _LETTER, margins) for column in columns]
    is_tight = sum(need.words for need in needs) > width
    if is_tight:
        needs = [_measure_column(column, _SMALL_LETTER, margins) for column in columns]
    if is_matrix and count > 2:  # its cells are compared by eye, so they are all as wide
        widest = max(need.lines for need in needs[1:-1])
        needs[1:-1] = [replace(need, lines=widest) for need in needs[1:-1]]
    for k, column in enumerate(columns):
        if asked := width * max((share_of_width(cell.tag) or 0 for cell in column), default=0):
            needs[k] = _ColumnWidths(asked, asked, asked, is_fixed=True)
    text_columns = {k for k, column in enumerate(columns) if k == 0 or _holds_text(column)}
    return TableLayout(rows, _distribute_width(width, needs), is_tight, text_columns)


def _place_cells(table: Tag) -> list[list[WordCell]]:
    """Return each row's cells, with a continuation for each cell that spans it from above."""
    rows: list[list[WordCell]] = []
    for row in table.select(":scope > tr, :scope > * > tr"):
        is_head = row.parent is not None and row.parent.name == "thead"
        above = [cell for cell in (rows[-1] if rows else []) if cell.rows > 1]
        cells = [
            WordCell(each.tag, each.column, each.columns, each.rows - 1, is_head, True) for each in above
        ]
        column = 0
        for tag in row.find_all(("th", "td"), recursive=False):
            while any(cell.column <= column < cell.end for cell in cells):
                column += 1
            cells.append(WordCell(tag, column, _span(tag, "colspan"), _span(tag, "rowspan"), is_head))
        if cells:
            rows.append(sorted(cells, key=lambda cell: cell.column))
    return rows


def _span(tag: Tag, name: str) -> int:
    written = str(tag.get(name, ""))
    return max(1, int(written)) if written.isdecimal() else 1


def _measure_column(column: list[WordCell], letter: int, margins: int) -> _ColumnWidths:
    """Estimate the widths that a column needs, with every character `letter` wide."""
    words = figures = lines = letter
    for cell in column:
        details = [(small.get_text(), _SMALL_LETTER) for small in cell.tag.find_all("small")]
        own = "".join(text for text in cell.tag.find_all(string=True) if not text.find_parent("small"))
        for text, size in [(own, letter), *details]:
            parts = re.findall(r"[^ \n]+", text)
            line = " ".join(parts)
            words = max([words, *(size * min(len(part), _LONGEST_WHOLE_WORD) for part in parts)])
            lines = max(lines, size * len(line))
            if not cell.is_head and re.match(r"[-−+]?\d", line):
                figures = max(figures, size * len(line))
    return _ColumnWidths(words + margins, max(words, figures) + margins, lines + margins)


def _holds_text(column: list[WordCell]) -> bool:
    """Tell whether most of a column's cells start with a word rather than a figure."""
    starts = [cell.tag.get_text().strip()[:1] for cell in column if not cell.is_head]
    has_gaps = any(cell.tag.find(class_="undefined") for cell in column)
    return not has_gaps and 2 * sum(start.isalpha() or start == "«" for start in starts) > len(starts)


def _distribute_width(width: int, needs: list[_ColumnWidths]) -> list[int]:
    """Widen all columns to fit their words, then their figures, then their lines. Share the rest equally."""
    steps = [[0.0] * len(needs), *zip(*((n.words, n.figures, n.lines) for n in needs), strict=True)]
    for met, wanted in pairwise(steps):
        if sum(wanted) > width:
            granted = (width - sum(met)) / (sum(wanted) - sum(met))
            return [int(low + granted * (high - low)) for low, high in zip(met, wanted, strict=True)]
    spare, free = width - sum(steps[-1]), sum(not need.is_fixed for need in needs)
    return [int(need.lines if need.is_fixed else need.lines + spare / free) for need in needs]
