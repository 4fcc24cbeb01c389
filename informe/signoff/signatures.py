"""Checks that a PDF's signatures cover what it now says. Nothing is fetched, so no issuer is checked."""

import io
import warnings
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from informe.signoff.revisions import LaterChange, change_since


@dataclass(frozen=True)
class Signature:
    """One signature of a PDF, and what has happened to the document since."""

    signer: str
    issuer: str
    certificate: str  # its SHA-256
    is_intact: bool  # the bytes signed are the same
    field: str
    is_visible: bool
    later_change: LaterChange

    @property
    def is_broken(self) -> bool:
        """Whether the signed bytes changed or, afterwards, the pages or the results."""
        return not self.is_intact or self.later_change == "content"

    @property
    def holds(self) -> bool:
        """Whether it is intact, and only other signatures were added after it."""
        return self.is_intact and self.later_change == "signatures"


def load_pyhanko() -> None:
    """Import pyHanko, or raise ModuleNotFoundError if the extra is not installed."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DSA is deprecated")  # its own import, and no concern of the signer
        import_module("pyhanko.sign.validation")


def signatures_in(pdf: bytes) -> list[Signature]:
    """Validate each signature of a PDF. The list is empty if they cannot be read."""
    load_pyhanko()
    from pyhanko.pdf_utils.reader import PdfFileReader

    try:
        reader = PdfFileReader(io.BytesIO(pdf), strict=False)
        return [_validated(each, pdf) for each in reader.embedded_regular_signatures]
    except Exception:  # a damaged signature can fail anywhere in the parser
        return []


def common_name(name: Any) -> str:
    """Return the common name of a certificate's subject or issuer, or else its whole name."""
    return str(name.native.get("common_name") or name.human_friendly)


def _validated(signature: Any, pdf: bytes) -> Signature:
    """Validate one signature against its own certificate, and find what was added after it."""
    from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature
    from pyhanko_certvalidator import ValidationContext

    certificate = signature.signer_cert
    context = ValidationContext(trust_roots=[certificate], allow_fetching=False)
    status = validate_pdf_signature(signature, context, skip_diff=True)
    later_change: LaterChange = "unknown"
    if signature.coverage >= SignatureCoverageLevel.ENTIRE_REVISION:
        *_, start, length = signature.byte_range
        later_change = change_since(pdf[: start + length], pdf)
    return Signature(
        signer=common_name(certificate.subject),
        issuer=common_name(certificate.issuer),
        certificate=certificate.sha256.hex(),
        is_intact=status.intact and status.valid,
        field=str(signature.field_name),
        is_visible=_is_visible(signature.sig_field),
        later_change=later_change,
    )


def _is_visible(field: Any) -> bool:
    """Tell whether a signature's field takes up any room on a page."""
    widgets = [kid.get_object() for kid in field["/Kids"]] if "/Kids" in field else [field]
    boxes = [widget["/Rect"] for widget in widgets if "/Rect" in widget]
    return any(left != right and bottom != top for left, bottom, right, top in boxes)
