"""The report as Python callers hold it: its results, its documents and its rule."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from informe.application.decisions import REVIEW, apply_rule, rule_to_apply
from informe.application.mistakes import worst_mistakes
from informe.errors import InputError
from informe.files.disk import write_all
from informe.messages import Message
from informe.progress import announce, warn
from informe.reading.formats.databases.query import with_query
from informe.reading.formats.frames import index_of
from informe.reading.new_rows import NewRows, reading_as
from informe.report.outputs import FigureFolder, check_outputs, path_with_date
from informe.results import Results
from informe.results.recommendation import RuleResult
from informe.results.storage import Stored, to_json
from informe.settings.validation import validated

if TYPE_CHECKING:
    import pandas

    from informe.report.figures.gallery import Picture
    from informe.report.html import Page


class Report:
    """Results, and the documents made from them. `evaluate` and `load` return one."""

    _page: "Page | None" = None  # until it is first needed

    def __init__(
        self,
        results: Results,
        inputs: Iterable[Path] = (),
        templates: Path | None = None,
        summary_only: bool = False,
        stored: Stored | None = None,
    ) -> None:
        self._stored = stored
        self._is_edited = stored is not None and not stored.is_intact
        self._results = results
        self._templates = templates
        self._summary_only = summary_only
        self._inputs = [path.absolute() for path in inputs]

    @property
    def results(self) -> Results:
        """Every figure in the report, under the names of the JSON keys."""
        return self._results

    @property
    def figures(self) -> tuple["Picture", ...]:
        """The figures on the page. Each has a `name`, a `number`, a `caption`, `svg()` and `png(dpi)`."""
        return self._rendered().figures

    def decide(
        self, data: Any, sheet: str | None = None, decimal: str | None = None, query: str | None = None
    ) -> "pandas.Series[Any]":
        """Decide each row by the recommended rule or, without one, by the first model as it is shown.

        Each entry is "positive", "negative", "review" or a class, and is missing where the row lacks a score.
        The data are as for `evaluate`, and need only the columns that the rule reads.
        """
        import pandas

        with self._new_rows(data, sheet, decimal, query) as (rule, rows):
            decisions = apply_rule(rule, rows)
        words = np.array([*decisions.labels, REVIEW, None], dtype=object)
        return pandas.Series(words[decisions.codes], index=index_of(data), name="decision")

    def mistakes(
        self, data: Any, sheet: str | None = None, decimal: str | None = None, query: str | None = None
    ) -> "pandas.DataFrame":
        """Return the rows that `decide` gets wrong, with all their columns and their index.

        The costliest come first, and then those that the rule was surest of. The data need the real class.
        """
        import pandas

        from informe.application.export import Export

        with self._new_rows(data, sheet, decimal, query) as (rule, rows):
            positions = worst_mistakes(rule, rows)
        if isinstance(data, pandas.DataFrame):
            return data.take(positions)
        frame: pandas.DataFrame = Export.of(rows.tables, {}, rows.decimal_mark).to_pandas()
        index = index_of(data)
        return (frame if index is None else frame.set_axis(index)).take(positions)

    @contextmanager
    def _new_rows(
        self, data: Any, sheet: str | None, decimal: str | None, query: str | None
    ) -> Iterator[tuple[RuleResult, NewRows]]:
        """Yield the rule to apply and the rows of the data, which are read as the report read its own."""
        if self._is_edited:
            raise InputError("edited_results_cannot_decide")
        given = validated({"sheet": sheet, "decimal": decimal, "query": query})
        data, rule = with_query(data, given.query), rule_to_apply(self.results)
        with reading_as(self.results):
            yield rule, NewRows.read(data, self.results, given.sheet, given.decimal)

    def tables(self) -> dict[str, "pandas.DataFrame"]:
        """Return the workbook's tables, with English keys, columns and codes. Empty ones are left out."""
        from informe.report.notebook import tables

        with self._blaming_edits():
            return tables(self.results)

    def metrics(self) -> dict[str, float]:
        """Return the main figures, all finite, under keys that MLflow accepts: `models.forest.auc`."""
        from informe.report.notebook import metrics

        with self._blaming_edits():
            return metrics(self.results)

    def to_json(self) -> str:
        """Return the results as JSON. A loaded report returns the document that it was loaded from."""
        return self._stored.to_json() if self._stored else to_json(self.results)

    def to_html(self) -> str:
        """Return the report as one self-contained page."""
        return self._rendered().html

    def to_pdf(self) -> bytes:
        """Return the report as PDF/A-3, with the results attached unless it is only the summary."""
        from informe.report.pdf import to_pdf

        printed = to_pdf(self._rendered().html, self.results, self._summary_only, self.to_json())
        if printed.warning:
            warn(printed.warning)
        return printed.content

    def save(self, *paths: str | os.PathLike[str], figures: str | os.PathLike[str] | None = None) -> None:
        """Write each file in the format of its suffix. No file is ever left half written.

        `figures` is a folder for each figure as SVG and PNG. `{fecha}` in a name is the report's date.
        """
        from informe.report.pdf import PangoMissingError, why_no_pdf

        date = self.results.provenance.date
        targets = [path_with_date(path, date) for path in paths]
        check_outputs(targets, self._inputs)
        folder = (
            None
            if figures is None
            else FigureFolder.checked(path_with_date(figures, date), self._inputs, targets)
        )
        if any(target.suffix.lower() == ".pdf" for target in targets):
            self._rendered(meanwhile=why_no_pdf)  # asking loads the printer, which is slow to import
        contents, no_pdf = {}, None
        for target in targets:
            try:
                contents[target] = self._content(target.suffix.lower())
            except PangoMissingError as error:
                no_pdf = error
        if folder:
            announce(Message("step_drawing_figures"))
            folder.write(self.figures, self.results.report_id, along_with=contents)
        else:
            write_all(contents)
        if no_pdf:
            written = [*contents, folder.path] if folder else [*contents]
            raise InputError(
                "pango_missing", command=no_pdf.facts["command"], written=list(map(str, written))
            )

    def _content(self, suffix: str) -> bytes:
        """Return the bytes of the report in the format of this suffix."""
        if suffix == ".pdf":
            return self.to_pdf()
        if suffix == ".docx":
            from informe.report.word import to_docx

            return to_docx(self.to_html(), self.results, self._templates)
        if suffix == ".xlsx":
            from informe.report.workbook import to_xlsx

            with self._blaming_edits():
                return to_xlsx(self.results)
        return (self.to_json() if suffix == ".json" else self.to_html()).encode()

    def _rendered(self, meanwhile: Callable[[], object] = lambda: None) -> "Page":
        """Return the page with its figures, which are drawn only once. `meanwhile` is as for `render`."""
        if self._page is None:
            announce(Message("step_drawing_report"))
            from informe.report.html import render

            with self._blaming_edits():
                self._page = render(self.results, self._templates, self._summary_only, meanwhile)
        return self._page

    @contextmanager
    def _blaming_edits(self) -> Iterator[None]:
        """Turn a crash into a refusal if the results were edited, since their keys may then disagree."""
        try:
            yield
        except Exception as error:
            if not self._is_edited or isinstance(error, InputError):
                raise
            raise InputError("edited_results_inconsistent") from error

    def _repr_html_(self) -> str:
        """Show the page in a notebook, inside a frame that keeps their styles apart."""
        style = "width:100%;height:48rem;border:1px solid #ccc;background:#fff"
        # Without a base, a link to a section would load the notebook inside the frame.
        page = escape(self._rendered().html.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe title="Informe" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report of {[model.name for model in self.results.models]} on {self.results.data.n} cases>"
