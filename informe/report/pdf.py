"""The PDF: the page as printed, with its results and its seal. It claims PDF/A only if its fonts allow."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from informe.errors import InputError
from informe.files.pdf import APPLICATION, ATTACHMENT
from informe.messages import Message
from informe.progress import announce
from informe.records import Record
from informe.report.signature_fields import SignatureField, signature_fields
from informe.results import Results
from informe.results.storage import summary_mark, to_json

if TYPE_CHECKING:
    from informe.report.printer import AttachedResults, Printout, PrivateNote

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "conda install -c conda-forge weasyprint",
}
_ON_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


class PangoMissingError(InputError):
    """The system library that lays out the PDF's text is not installed."""


class Printed(Record):
    """A finished PDF, and what its fonts allow it to claim."""

    content: bytes
    warning: Message | None  # why it cannot be PDF/A
    is_portable: bool  # all set in our own typeface, so any machine lays it out the same


def to_pdf(page: str, results: Results, summary_only: bool = False, attachment: str | None = None) -> Printed:
    """Print a report's page, with its signature fields and its results attached.

    `attachment` is the JSON of the results, if they were stored before. A summary has nothing attached, and
    only says which report it is of.
    """
    _require_pango()
    from informe.report.printer import AttachedResults, PrivateNote

    date = results.provenance.date
    source: AttachedResults | PrivateNote
    if summary_only:
        source = PrivateNote(APPLICATION, summary_mark(results), date)
    else:
        description = str(Message("pdf_attachment_description"))
        source = AttachedResults(ATTACHMENT, description, (attachment or to_json(results)).encode(), date)
    return print_page(page, source, signature_fields(results.settings.signers))


def print_page(
    page: str, source: "AttachedResults | PrivateNote | None" = None, fields: Sequence[SignatureField] = ()
) -> Printed:
    """Print any page as PDF/A or, if its fonts do not allow that, as a plain PDF with a warning."""
    # Late imports: saving only JSON imports this module too.
    _require_pango()
    from informe.report.printer import print_to_pdf
    from informe.report.typeface import FAMILY

    announce(Message("step_printing_pdf"))
    printed = print_to_pdf(page, source, fields, archival=True)
    warning = _font_warning(printed)
    if warning:  # the file must not claim a standard that it fails
        printed = print_to_pdf(page, source, fields, archival=False)
    is_portable = printed.families <= {FAMILY} and not printed.missing_letters
    return Printed(printed.content, warning, is_portable)


def why_no_pdf() -> PangoMissingError | None:
    """Return the refusal that printing would meet on this machine, if any."""
    try:
        import informe.report.printer  # noqa: F401
    except OSError:
        command = _INSTALL_PANGO.get(sys.platform, _ON_DEBIAN)
        return PangoMissingError("pango_missing", command=command, written=[])
    return None


def _require_pango() -> None:
    if refusal := why_no_pdf():
        raise refusal


def _font_warning(printed: "Printout") -> Message | None:
    """Say why the fonts keep this PDF from being PDF/A, if they do."""
    if printed.missing_letters:
        letters = [each if each.isprintable() else f"U+{ord(each):04X}" for each in printed.missing_letters]
        return Message("pdf_lacks_letters", letters=letters)
    return Message("pdf_has_colour_emoji") if printed.has_picture_font else None
