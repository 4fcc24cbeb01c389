"""The PDF: the HTML page, printed by WeasyPrint."""

import contextlib
import datetime
import io
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from informe.errors import InputError, listed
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


@dataclass(frozen=True)
class Printed:
    content: bytes
    warning: str | None  # why it cannot be PDF/A
    is_portable: bool  # all set in our own typeface, so any machine lays it out the same


def to_pdf(page: str, results: Results | None) -> Printed:
    """Without results, nothing is attached."""
    printed = _print(page, results, pdf_variant="pdf/a-3a")
    if printed.warning:  # the file must not claim a standard that it fails
        return _print(page, results, pdf_tags=True)
    return printed


def _print(page: str, results: Results | None, **standard: str | bool) -> Printed:
    from informe.report.typeface import FAMILY  # late: saving only JSON imports this module too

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
    options = standard | {"attachments": [weasyprint.Attachment(**_attachment(results))] if results else []}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"unclosed file .*\.icc", ResourceWarning)  # WeasyPrint's own
        document = weasyprint.HTML(string=page, url_fetcher=only_inline).render(**options)
        finish = partial(_finish, results.settings.signers if results else ())
        content = document.write_pdf(finisher=finish, **options)
    fonts = list(document.fonts.values())
    is_portable = all(font.family == FAMILY and not font.missing for font in fonts)
    return Printed(content, _font_warning(fonts), is_portable)


def _font_warning(fonts: Sequence[Any]) -> str | None:
    if missing := sorted({chr(code) for font in fonts for code in font.missing}):
        letters = listed(letter if letter.isprintable() else f"U+{ord(letter):04X}" for letter in missing)
        return (
            f"Aviso: ninguna fuente de este equipo permite escribir {letters}. El PDF muestra recuadros en "
            "su lugar y no cumple la norma de archivo PDF/A. Cambie esos caracteres, o instale una fuente "
            "que los incluya, como Noto, y genérelo de nuevo."
        )
    if any(font.png for font in fonts):
        return (
            "Aviso: el PDF lleva emojis en color y por eso no cumple la norma de archivo PDF/A. "
            "Si debe cumplirla, quítelos y genérelo de nuevo."
        )
    return None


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
