"""A signed copy of a report. It is added to the end of the file, so earlier signatures stay valid."""

import datetime
import io
import os
import re
import sys
from collections.abc import Sequence
from getpass import getpass
from importlib import import_module
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.disk import read_bytes, write_all
from informe.files.pdf import digests_of, is_signed, seal_in
from informe.messages import listed, quoted, shortened
from informe.report.outputs import check_outputs
from informe.report.signature_fields import field_name
from informe.report.typeface import FACES, writable
from informe.results.storage import StoredSummary, read_report
from informe.settings.notation import folded
from informe.settings.validation import Settings
from informe.signoff.revisions import annotated_pages
from informe.signoff.signatures import common_name, load_pyhanko, signatures_in
from informe.wording.templating import plain_macro

PASSWORD = "INFORME_CLAVE"


def write_signed(report: Path, certificate: Path, role: str | None, target: Path | None) -> Path:
    target = target or _beside(report)
    if target.suffix.lower() != ".pdf":
        raise InputError(f"La copia firmada es un PDF: en -o, {quoted(target)} debe terminar en .pdf.")
    check_outputs([target], [report, certificate])
    write_all({target: _signed(report, certificate, role)})
    return target


def _beside(report: Path) -> Path:
    """informe-firmado.pdf, and from that one informe-firmado-2.pdf."""
    if again := re.fullmatch(r"(.*-firmado)(?:-(\d+))?", report.stem):
        return report.parent / f"{again[1]}-{int(again[2] or 1) + 1}.pdf"
    return report.parent / f"{report.stem}-firmado.pdf"


def _password(certificate: Path) -> str:
    """Never from the command line, which other users and the shell's history can read."""
    if PASSWORD in os.environ or not sys.stdin.isatty():
        return os.environ.get(PASSWORD, "")
    return getpass(f"Contraseña de {certificate.name}: ")


def _signed(report: Path, certificate: Path, role: str | None) -> bytes:
    """Signed in the field of `role`, or else in the first empty one; invisibly if the report has none."""
    try:
        load_pyhanko()
        import_module("pyhanko.pdf_utils.font.opentype")
    except ModuleNotFoundError:
        raise InputError(
            "Para firmar hace falta pyHanko: instálelo con «pip install 'pyhanko[opentype]'»."
        ) from None

    pdf, settings = _signable(report)
    signer = _signer(certificate)
    try:
        return _with_signature(pdf, settings, signer, role)
    except InputError:
        raise
    except Exception as error:  # what another program left can fail anywhere in the parser
        raise InputError(
            f"No se puede firmar {quoted(report.name)}: el PDF está dañado, o el programa que lo guardó o "
            "firmó antes no admite más firmas. Firme el PDF original, y después fírmelo con ese programa."
        ) from error


def _with_signature(pdf: bytes, settings: Settings, signer: Any, role: str | None) -> bytes:
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, PdfSigner, fields

    writer: Any = IncrementalPdfFileWriter(io.BytesIO(pdf))
    if "/Extensions" in writer.root:  # PDFBox sets its parts apart, and pyHanko wants them in place
        writer.root["/Extensions"] = _in_place(writer.root["/Extensions"])
        writer.update_root()
    filled = {name: value is not None for name, value, _ in fields.enumerate_sig_fields(writer)}
    metadata = PdfSignatureMetadata(
        field_name=_field(settings.signers, filled, role), subfilter=fields.SigSeedSubFilter.PADES
    )
    stamp = _stamp(settings, common_name(signer.signing_cert.subject))
    content: bytes = PdfSigner(metadata, signer, stamp_style=stamp).sign_pdf(writer).getvalue()
    return content


def _in_place(reference: Any) -> Any:
    """A copy that refers to no other object."""
    value = reference.get_object()
    kind: Any = type(value)
    if isinstance(value, dict):
        return kind({key: _in_place(item) for key, item in value.items()})
    if isinstance(value, list):
        return kind(_in_place(item) for item in value)
    return value


def _signable(report: Path) -> tuple[bytes, Settings]:
    """The PDF of a report or of its summary, and the settings that say who signs it."""
    stored = read_report(report)
    if stored.pdf is None:
        raise InputError(f"{quoted(stored.name)} no es un PDF, y solo se firman los PDF.")
    is_intact = isinstance(stored, StoredSummary) or stored.is_intact
    if not is_intact or _was_altered(stored.pdf, stored.name):
        raise InputError(
            f"{quoted(stored.name)} se ha modificado y no se puede firmar. "
            "Compruébelo con «informe verificar»."
        )
    if isinstance(stored, StoredSummary):
        return stored.pdf, Settings(locale=stored.mark.locale, signers=stored.mark.signers)
    return stored.pdf, stored.results().settings


def _was_altered(pdf: bytes, name: str) -> bool:
    seal = seal_in(pdf, name)
    if seal and (seal.digests != digests_of(pdf, name) or annotated_pages(pdf, name)):
        return True
    if not is_signed(pdf):
        return False
    found = signatures_in(pdf)
    return not found or any(signature.is_broken for signature in found)


def _signer(path: Path) -> Any:
    from pyhanko.sign.signers import SimpleSigner

    content, password = read_bytes(path), _password(path)
    try:
        signer = SimpleSigner.load_pkcs12_data(content, other_certs=(), passphrase=password.encode() or None)
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"No se puede abrir {quoted(path.name)}: la contraseña no es correcta, o no es un certificado "
            f"PKCS#12 (.p12 o .pfx) con su clave privada. Sin terminal, la contraseña se lee de {PASSWORD}."
        ) from None
    certificate = signer.signing_cert
    if not certificate.not_valid_before <= datetime.datetime.now(datetime.UTC) <= certificate.not_valid_after:
        raise InputError(
            f"El certificado {quoted(path.name)} solo es válido del "
            f"{certificate.not_valid_before:%d/%m/%Y} al {certificate.not_valid_after:%d/%m/%Y}. "
            "Firme con uno en vigor."
        )
    return signer


def _field(signers: Sequence[str], filled: dict[str, bool], role: str | None) -> str:
    free = [k for k in range(len(signers)) if filled.get(field_name(k)) is False]
    for k in free:
        if role is None or folded(role) == folded(signers[k]):
            return field_name(k)
    if role is None:
        return field_name(max(len(signers), len(filled)))
    left = "Quite --firmante para firmar sin campo visible."
    if free:
        left = f"Quedan {listed(signers[k] for k in free)}."
    raise InputError(f"El informe no tiene un campo de firma libre para {quoted(role)}. {left}")


def _stamp(settings: Settings, name: str) -> Any:
    """In the report's typeface: PDF/A forbids a font that is not embedded."""
    from pyhanko.pdf_utils.font.opentype import GlyphAccumulator, GlyphAccumulatorFactory
    from pyhanko.pdf_utils.text import TextBoxStyle
    from pyhanko.stamp import TextStampStyle

    class Typeface(GlyphAccumulatorFactory):  # the stock one never closes the font's file
        def create_font_engine(self, writer: Any, obj_stream: Any = None) -> Any:
            return GlyphAccumulator(writer, io.BytesIO(FACES[400].read_bytes()), self.font_size)

    shown = writable(shortened(name, 60))
    text = plain_macro(settings, "text/verification.j2", "stamp", shown, datetime.date.today())
    return TextStampStyle(
        stamp_text=text.replace("%", "%%"),
        border_width=0,
        text_box_style=TextBoxStyle(font=Typeface(str(FACES[400])), font_size=10, leading=13),
    )
