"""The PDF: the HTML page, printed by WeasyPrint."""

import contextlib
import datetime
import io
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from informe.errors import InputError
from informe.progress import announce
from informe.report.signature_fields import add_signature_fields
from informe.results import Results
from informe.results.storage import ATTACHMENT, to_json

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (en MSYS2)",
}
_ON_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


class PangoMissingError(InputError):
    """The system library that lays out the PDF's text is not installed."""


def to_pdf(page: str, results: Results | None) -> bytes:
    """Without results, nothing is attached."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its own advice, in English
            import weasyprint
    except OSError:
        raise PangoMissingError(
            "Para escribir el PDF hace falta la biblioteca Pango. Instálela con "
            f"«{_INSTALL_PANGO.get(sys.platform, _ON_DEBIAN)}», o pida solo el HTML con -o informe.html."
        ) from None
    announce("Componiendo el PDF")
    only_inline = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"unclosed file .*\.icc", ResourceWarning)  # WeasyPrint's own
        content: bytes = weasyprint.HTML(string=page, url_fetcher=only_inline).write_pdf(
            pdf_variant="pdf/a-3a",
            attachments=[weasyprint.Attachment(**_attachment(results))] if results else [],
            finisher=partial(_finish, results.settings.signers if results else ()),
        )
    return content


def _attachment(results: Results) -> dict[str, Any]:
    day = datetime.datetime.combine(results.provenance.date, datetime.time())
    return {
        "string": to_json(results).encode(),
        "name": ATTACHMENT,
        "description": "Resultados del informe",
        "created": day,
        "modified": day,
        "relationship": "Source",
    }


def _finish(signers: Sequence[str], document: Any, pdf: Any) -> None:
    add_signature_fields(signers, document, pdf)
    # Pages stay compressed, but the tags do not share one object stream: checking a second
    # signature reads such a stream once for each object in it, which takes minutes.
    write = pdf.write
    pdf.write = lambda output, version, identifier, compress: write(
        output, version, identifier, compress=False
    )
