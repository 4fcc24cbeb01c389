"""The PDF: the HTML page, printed by WeasyPrint."""

import contextlib
import io
import sys

from informe.errors import InputError

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (en MSYS2)",
}
_ON_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


class PangoMissingError(InputError):
    """The system library that lays out the PDF's text is not installed."""


def to_pdf(page: str) -> bytes:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its own advice, in English
            import weasyprint
    except OSError:
        raise PangoMissingError(
            "Para escribir el PDF hace falta la biblioteca Pango. Instálela con "
            f"«{_INSTALL_PANGO.get(sys.platform, _ON_DEBIAN)}», o pida solo el HTML con -o informe.html."
        ) from None
    only_inline = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
    content: bytes = weasyprint.HTML(string=page, url_fetcher=only_inline).write_pdf()
    return content
