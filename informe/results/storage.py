"""Writes results as JSON, and reads them back from a JSON or from the PDF that carries it."""

import json
import os
from pathlib import Path

from pydantic import Field, ValidationError
from pydantic_core import from_json

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.files.pdf import APPLICATION, ATTACHMENT, opened_pdf, private_note
from informe.maxima import MOST_REPORT_BYTES
from informe.records import Record
from informe.results import SCHEMA_VERSION, Results
from informe.results.base import Frozen
from informe.results.identity import Document, report_id
from informe.results.migration import migrated, with_derived_keys
from informe.settings.values import Region


class SummaryMark(Frozen):
    """What a summary's PDF carries in place of the results: enough to sign it, and no figure."""

    report_id: str = Field(pattern=r"^[0-9a-f-]{0,14}$")
    locale: Region
    signers: tuple[str, ...]


class StoredSummary(Record):
    """The PDF of a summary, which names its report but does not carry the results."""

    name: str
    pdf: bytes
    mark: SummaryMark


class Stored(Record):
    """A report as it was read from a file. Nothing in it is trusted."""

    name: str
    text: str  # the JSON, exactly as it was stored
    document: Document  # the same, parsed
    pdf: bytes | None
    actual_id: str  # computed from the document, whatever id that claims

    @property
    def is_intact(self) -> bool:
        """Whether it claims its actual id. That catches an edit, but not a forger who computes the new id."""
        return self.document.get("report_id") == self.actual_id

    def results(self) -> Results:
        """Return the results in the current schema and under their actual id, or refuse damaged ones."""
        try:
            document = migrated(self.document)
        except (LookupError, TypeError, AttributeError, RecursionError):
            raise InputError("damaged_results", file=self.name, key=None) from None
        try:
            results = Results.model_validate(document | {"report_id": self.actual_id})
        except ValidationError as invalid:
            key = ".".join(map(str, invalid.errors()[0]["loc"]))
            raise InputError("damaged_results", file=self.name, key=key) from None
        return with_derived_keys(results, self.document)

    def to_json(self) -> str:
        """Return the stored JSON unchanged. Only if it was edited does it get its actual id."""
        if self.is_intact:
            return self.text
        return json.dumps(self.document | {"report_id": self.actual_id}, indent=1) + "\n"


def to_json(results: Results) -> str:
    """Write new results as the JSON that is stored."""
    return results.model_dump_json(indent=1) + "\n"


def summary_mark(results: Results) -> str:
    """Write the `SummaryMark` of these results as JSON, in ASCII."""
    settings = results.settings
    mark = SummaryMark(report_id=results.report_id, locale=settings.locale, signers=settings.signers)
    return json.dumps(mark.model_dump())


def read_stored(path: Path) -> Stored:
    """Read a full report from its JSON or its PDF, and refuse a summary."""
    report = read_report(path)
    if isinstance(report, StoredSummary):
        raise InputError("report_is_a_summary", file=path.name, report_id=report.mark.report_id)
    return report


def read_report(path: Path) -> Stored | StoredSummary:
    """Read a report's JSON, its PDF or the PDF of its summary, and refuse any other file."""
    if os.path.isfile(path) and path.stat().st_size > MOST_REPORT_BYTES:  # noqa: PTH113
        raise InputError("report_too_large", file=path.name, megabytes=MOST_REPORT_BYTES >> 20)
    content = read_bytes(path)
    if content.startswith(b"PK") and b"word/document.xml" in content:  # a zip lists its files by name
        raise InputError("report_is_a_word_copy", file=path.name)
    pdf = content if content.startswith(b"%PDF") else None
    try:
        if pdf:
            carried = _attachment_or_mark(pdf, path.name)
            if isinstance(carried, SummaryMark):
                return StoredSummary(path.name, pdf, carried)
            content = carried
        text = content.decode(json.detect_encoding(content))
        document = from_json(text)  # several times quicker than the standard parser
        version = document["schema_version"]
        if isinstance(version, int) and version > SCHEMA_VERSION:
            raise InputError("report_of_newer_schema", file=path.name)
        return Stored(path.name, text, document, pdf, report_id(document))
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("not_a_report", file=path.name) from None


def _attachment_or_mark(pdf: bytes, name: str) -> bytes | SummaryMark:
    """Return the JSON attached to a report's PDF, or the mark that a summary has in its place."""
    with opened_pdf(pdf, name) as reader:
        attachments = reader.attachments.get(ATTACHMENT, [])
        mark = private_note(reader, APPLICATION)
    if mark and not attachments:
        return SummaryMark.model_validate_json(mark)
    if len(attachments) != 1:
        raise InputError("pdf_without_results", file=name)
    return attachments[0]
