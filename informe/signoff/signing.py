"""Signs a copy of a report. The signature is added to the end of the file, so earlier ones stay valid."""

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
from informe.messages import Message, shortened
from informe.report.outputs import check_outputs
from informe.report.signature_fields import field_name
from informe.report.typeface import FACES, replace_missing_letters
from informe.results.storage import StoredSummary, read_report
from informe.settings.notation import folded
from informe.settings.validation import Settings
from informe.signoff.algorithms import certificate_weakness
from informe.signoff.revisions import annotated_pages
from informe.signoff.signatures import Signature, common_name, load_pyhanko, signatures_in
from informe.wording.templating import plain_macro

PASSWORD = "INFORME_CLAVE"


def write_signed(report: Path, certificate: Path, role: str | None, target: Path | None) -> Path:
    """Write a signed copy of a report's PDF, beside it unless `target` is given, and return its path."""
    target = target or _signed_copy_path(report)
    if target.suffix.lower() != ".pdf":
        raise InputError("signed_copy_not_pdf", path=str(target))
    check_outputs([target], [report, certificate])
    write_all({target: _signed_pdf(report, certificate, role)})
    return target


def _signed_copy_path(report: Path) -> Path:
    """Name the signed copy: informe-firmado.pdf and, from that one, informe-firmado-2.pdf."""
    if again := re.fullmatch(r"(.*-firmado)(?:-(\d+))?", report.stem):
        return report.parent / f"{again[1]}-{int(again[2] or 1) + 1}.pdf"
    return report.parent / f"{report.stem}-firmado.pdf"


def _password(certificate: Path) -> str:
    """Get the certificate's password from the environment or a prompt.

    It is never an argument, since other users and the shell's history can read those.
    """
    if PASSWORD in os.environ or not sys.stdin.isatty():
        return os.environ.get(PASSWORD, "")
    return getpass(f"{Message('certificate_password_prompt', file=certificate.name)} ")


def _signed_pdf(report: Path, certificate: Path, role: str | None) -> bytes:
    """Return the report's PDF with one more signature, or refuse what cannot be signed."""
    try:
        load_pyhanko()
        import_module("pyhanko.pdf_utils.font.opentype")
    except ModuleNotFoundError:
        raise InputError("pyhanko_missing") from None

    pdf, settings, earlier = _read_unaltered(report)
    signer = _load_signer(certificate)
    try:
        return _with_signature(pdf, settings, earlier, signer, role)
    except InputError:
        raise
    except Exception as error:  # what another program left can fail anywhere in the parser
        raise InputError("pdf_cannot_be_signed", file=report.name) from error


def _with_signature(
    pdf: bytes, settings: Settings, earlier: Sequence[Signature], signer: Any, role: str | None
) -> bytes:
    """Append a PAdES signature and its stamp to a PDF, unless one of the `earlier` ones forbids it."""
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, PdfSigner, fields

    writer: Any = IncrementalPdfFileWriter(io.BytesIO(pdf))
    if "/Extensions" in writer.root:  # PDFBox sets its parts apart, and pyHanko wants them in place
        writer.root["/Extensions"] = _inlined(writer.root["/Extensions"])
        writer.update_root()
    filled = {name: value is not None for name, value, _ in fields.enumerate_sig_fields(writer)}
    field = _first_unlocked(_fields_to_sign(settings.signers, filled, role), earlier)
    metadata = PdfSignatureMetadata(field_name=field, subfilter=fields.SigSeedSubFilter.PADES)
    stamp = _stamp_style(settings, common_name(signer.signing_cert.subject))
    content: bytes = PdfSigner(metadata, signer, stamp_style=stamp).sign_pdf(writer).getvalue()
    return content


def _inlined(reference: Any) -> Any:
    """Return a copy of a PDF object that refers to no other object."""
    value = reference.get_object()
    kind: Any = type(value)
    if isinstance(value, dict):
        return kind({key: _inlined(item) for key, item in value.items()})
    if isinstance(value, list):
        return kind(_inlined(item) for item in value)
    return value


def _read_unaltered(report: Path) -> tuple[bytes, Settings, list[Signature]]:
    """Return the PDF of a report or of its summary, the settings that name its signers and its signatures."""
    stored = read_report(report)
    if stored.pdf is None:
        raise InputError("only_pdfs_are_signed", file=stored.name)
    is_intact = isinstance(stored, StoredSummary) or stored.is_intact
    signatures = signatures_in(stored.pdf) if is_signed(stored.pdf) else []
    if not is_intact or _was_altered(stored.pdf, stored.name, signatures):
        raise InputError("edited_report_not_signed", file=stored.name)
    if isinstance(stored, StoredSummary):
        return stored.pdf, Settings(locale=stored.mark.locale, signers=stored.mark.signers), signatures
    return stored.pdf, stored.results().settings, signatures


def _was_altered(pdf: bytes, name: str, signatures: Sequence[Signature]) -> bool:
    """Tell whether a PDF breaks its seal or one of its signatures."""
    seal = seal_in(pdf, name)
    if seal and (seal.digests != digests_of(pdf, name) or annotated_pages(pdf, name)):
        return True
    return is_signed(pdf) and (not signatures or any(each.is_broken for each in signatures))


def _load_signer(path: Path) -> Any:
    """Load a PKCS#12 certificate with its key, and refuse one that is weak or not in force."""
    from pyhanko.sign.signers import SimpleSigner

    content, password = read_bytes(path), _password(path)
    try:
        signer = SimpleSigner.load_pkcs12_data(content, other_certs=(), passphrase=password.encode() or None)
    except (ValueError, TypeError, AttributeError):
        raise InputError("certificate_unreadable", file=path.name, variable=PASSWORD) from None
    start, end = signer.signing_cert.not_valid_before, signer.signing_cert.not_valid_after
    if not start <= datetime.datetime.now(datetime.UTC) <= end:
        raise InputError("certificate_out_of_date", file=path.name, start=start.date(), end=end.date())
    if weakness := certificate_weakness(signer.signing_cert):
        raise InputError(
            "certificate_too_weak", file=path.name, digest=weakness.digest, bits=weakness.key_bits
        )
    return signer


def _fields_to_sign(signers: Sequence[str], filled: dict[str, bool], role: str | None) -> list[str]:
    """Name the fields to choose from: those of `role`, else the empty ones, else a new invisible one."""
    free = [k for k in range(len(signers)) if filled.get(field_name(k)) is False]
    if fields := [field_name(k) for k in free if role is None or folded(role) == folded(signers[k])]:
        return fields
    if role is None:
        return [field_name(max(len(signers), len(filled)))]
    raise InputError("no_free_signature_field", role=role, free=[signers[k] for k in free])


def _first_unlocked(fields: Sequence[str], earlier: Sequence[Signature]) -> str:
    """Return the first of these fields that no earlier signature has locked, or refuse to sign."""
    for field in fields:
        if not any(each.lock.forbids(field) for each in earlier):
            return field
    locker = next(each for each in earlier if each.lock.forbids(fields[0]))
    raise InputError("pdf_locked_by_signer", signer=locker.signer, is_total=locker.lock.is_total)


def _stamp_style(settings: Settings, name: str) -> Any:
    """Design the stamp in the report's typeface, since PDF/A forbids a font that is not embedded."""
    from pyhanko.pdf_utils.font.opentype import GlyphAccumulator, GlyphAccumulatorFactory
    from pyhanko.pdf_utils.text import TextBoxStyle
    from pyhanko.stamp import TextStampStyle

    class Typeface(GlyphAccumulatorFactory):  # the stock one never closes the font's file
        def create_font_engine(self, writer: Any, obj_stream: Any = None) -> Any:
            return GlyphAccumulator(writer, io.BytesIO(FACES[400].read_bytes()), self.font_size)

    shown = replace_missing_letters(shortened(name, 60))
    text = plain_macro(settings, "text/verification.j2", "stamp", shown, datetime.date.today())
    return TextStampStyle(
        stamp_text=text.replace("%", "%%"),
        border_width=0,
        text_box_style=TextBoxStyle(font=Typeface(str(FACES[400])), font_size=10, leading=13),
    )
