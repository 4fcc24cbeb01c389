"""The report of a work: its page, which is made first, and its other formats, each made on request."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request, send_file

from informe.deliverable import Report
from informe.errors import InputError
from informe.messages import Message
from informe.pipeline import evaluate, load
from informe.records import Record
from informe.report.pdf import why_no_pdf
from informe.results import Results
from informe.web.works import Work

routes = Blueprint("downloads", __name__)
FORMATS = ("pdf", "docx", "html", "xlsx", "zip", "json")  # the zip holds the figures
# The report's own policy lists its script. The sandbox keeps it from the page around it.
_REPORT_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'self'"


class MadeReport(Record):
    """A report whose page and JSON are written."""

    folder: Path
    results: Results
    no_pdf: str | None  # why this machine cannot print it

    @property
    def formats(self) -> tuple[str, ...]:
        """The formats in which it can be downloaded."""
        return tuple(each for each in FORMATS if each != "pdf" or not self.no_pdf)


def report_of(work: Work) -> MadeReport:
    """Return the report of a work's data and options, as `Work.compute` does."""
    return work.compute(_make_report, work.data, dict(sorted(work.options.items())), work.folder)


@routes.url_defaults
def name_the_report(endpoint: str, values: dict[str, Any]) -> None:
    """Make each link say which report it was shown with."""
    values["de"] = report_of(values["work"]).folder.name


def _linked_folder(work: Work) -> Path:
    """Return the folder of a work's report, unless another tab has changed it since the link was shown."""
    folder = report_of(work).folder
    if request.args.get("de", folder.name) != folder.name:
        raise InputError("report_changed_elsewhere")
    return folder


@routes.get("/<work:work>/informe.html")
def page(work: Work) -> Response:
    """Send the report's page, to be shown in a frame or in a tab of its own."""
    response = send_file(_linked_folder(work) / "informe.html")
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@routes.get(f"/<work:work>/descargas/<any({','.join(FORMATS)}):suffix>")
def download(work: Work, suffix: str) -> Response:
    """Send the report as a file to keep."""
    arguments = (_linked_folder(work), suffix, bool(work.options.get("summary_only")))
    response = send_file(work.compute(_write, *arguments), as_attachment=True)
    if warnings := work.job(_write, *arguments).warnings:  # the script shows them beside the link
        response.headers["Informe-Warning"] = quote(" ".join(warnings))
    return response


def _make_report(data: Sequence[Path], options: Mapping[str, Any], parent: Path) -> MadeReport:
    """Run in a worker: evaluate the data, and write the page and the JSON in a new folder."""
    report, folder = evaluate(data, **options), Path(tempfile.mkdtemp(dir=parent))
    report.save(folder / "informe.html", folder / "informe.json")
    refusal = why_no_pdf()
    reason = str(Message("page_has_no_pdf", command=refusal.facts["command"])) if refusal else None
    return MadeReport(folder, report.results, reason)


def _write(folder: Path, suffix: str, summary_only: bool) -> Path:
    """Run in a worker: write the report of a folder in one format, unless it is there. Return the file."""
    if suffix == "zip":
        figures = tempfile.mkdtemp(dir=folder)
        _stored(folder, summary_only).save(figures=figures)
        return Path(shutil.make_archive(str(folder / "figuras"), "zip", figures))
    path = folder / f"informe.{suffix}"
    if not path.exists():
        _stored(folder, summary_only).save(path)
    return path


@lru_cache(maxsize=1)
def _stored(folder: Path, summary_only: bool) -> Report:
    """Open the report of a folder. The last one is kept, so that its figures are drawn only once."""
    return load(folder / "informe.json", summary_only=summary_only)
