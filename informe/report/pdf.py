"""The PDF: the page as printed, with its results and its seal. It claims PDF/A only if its fonts allow."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from informe.errors import InputError
from informe.files.pdf import APPLICATION, ATTACHMENT
from informe.messages import listed
from informe.progress import announce
from informe.report.signature_fields import SignatureField, signature_fields
from informe.results import Results
from informe.results.storage import summary_mark, to_json

if TYPE_CHECKING:
    from informe.report.printer import Mark, Printout, Source

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "conda install -c conda-forge weasyprint",
}
_ON_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


class PangoMissingError(InputError):
    """The system library that lays out the PDF's text is not installed."""


@dataclass(frozen=True)
class Printed:
    content: bytes
    warning: str | None  # why it cannot be PDF/A
    is_portable: bool  # all set in our own typeface, so any machine lays it out the same


def to_pdf(page: str, results: Results, summary_only: bool = False, attachment: str | None = None) -> Printed:
    """A summary has nothing attached, and only says which report it is of."""
    _require_pango()
    from informe.report.printer import Mark, Source

    date = results.provenance.date
    source: Source | Mark
    if summary_only:
        source = Mark(APPLICATION, summary_mark(results), date)
    else:
        source = Source(ATTACHMENT, "Resultados del informe", (attachment or to_json(results)).encode(), date)
    return print_page(page, source, signature_fields(results.settings.signers))


def print_page(
    page: str, source: "Source | Mark | None" = None, fields: Sequence[SignatureField] = ()
) -> Printed:
    # Late imports: saving only JSON imports this module too.
    _require_pango()
    from informe.report.printer import printout
    from informe.report.typeface import FAMILY

    announce("Componiendo el PDF")
    printed = printout(page, source, fields, archival=True)
    warning = _font_warning(printed)
    if warning:  # the file must not claim a standard that it fails
        printed = printout(page, source, fields, archival=False)
    is_portable = printed.families <= {FAMILY} and not printed.missing_letters
    return Printed(printed.content, warning, is_portable)


def _require_pango() -> None:
    try:
        import informe.report.printer  # noqa: F401
    except OSError:
        raise PangoMissingError(
            "Para escribir el PDF hace falta la biblioteca Pango. Instálela con "
            f"«{_INSTALL_PANGO.get(sys.platform, _ON_DEBIAN)}», o pida solo el HTML con -o informe.html."
        ) from None


def _font_warning(printed: "Printout") -> str | None:
    if printed.missing_letters:
        letters = listed(map(_visible, printed.missing_letters))
        return (
            f"Aviso: ninguna fuente de este equipo permite escribir {letters}. El PDF muestra recuadros en "
            "su lugar y no cumple la norma de archivo PDF/A. Cambie esos caracteres, o instale una fuente "
            "que los incluya, como Noto, y genérelo de nuevo."
        )
    if printed.has_picture_font:
        return (
            "Aviso: el PDF lleva emojis en color y por eso no cumple la norma de archivo PDF/A. "
            "Si debe cumplirla, quítelos y genérelo de nuevo."
        )
    return None


def _visible(letter: str) -> str:
    return letter if letter.isprintable() else f"U+{ord(letter):04X}"
