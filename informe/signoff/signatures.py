"""Checks that a PDF's signatures cover what it now says. Nothing is fetched, so no issuer is checked."""

import datetime
import io
import warnings
from importlib import import_module
from typing import Any

from informe.records import Record
from informe.signoff.algorithms import Weakness, is_self_signed, signature_weakness
from informe.signoff.locks import Lock, lock_of
from informe.signoff.revisions import LaterChange, change_since, field_names


class Signature(Record):
    """One signature or document timestamp of a PDF, and what has happened to the document since."""

    signer: str
    issuer: str
    certificate: str  # its SHA-256
    is_self_signed: bool
    timestamp: datetime.datetime | None  # in UTC, if it is a document timestamp and so names no signer
    weakness: Weakness | None
    is_intact: bool  # the bytes signed are the same
    field: str
    is_visible: bool
    later_change: LaterChange
    lock: Lock
    is_lock_broken: bool

    @property
    def is_broken(self) -> bool:
        """Whether the signed bytes changed or, afterwards, the pages, the results or what it locked."""
        return not self.is_intact or self.later_change == "content" or self.is_lock_broken

    @property
    def holds(self) -> bool:
        """Whether it is sound and intact, and only signatures that it allows were added after it."""
        return not (self.is_broken or self.weakness) and self.later_change == "signatures"


def load_pyhanko() -> None:
    """Import pyHanko, or raise ModuleNotFoundError if the extra is not installed."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DSA is deprecated")  # its own import, and no concern of the signer
        import_module("pyhanko.sign.validation")


def signatures_in(pdf: bytes) -> list[Signature]:
    """Validate each signature and timestamp of a PDF. The list is empty if they cannot be read."""
    load_pyhanko()
    from pyhanko.pdf_utils.reader import PdfFileReader

    try:
        reader = PdfFileReader(io.BytesIO(pdf), strict=False)
        return [_validated(each, pdf) for each in reader.embedded_signatures]
    except Exception:  # a damaged signature can fail anywhere in the parser
        return []


def common_name(name: Any) -> str:
    """Return the common name of a certificate's subject or issuer, or else its whole name."""
    return str(name.native.get("common_name") or name.human_friendly)


def _validated(signature: Any, pdf: bytes) -> Signature:
    """Validate one signature against its own certificate, and find what was added after it."""
    from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature, validate_pdf_timestamp
    from pyhanko_certvalidator import ValidationContext
    from pyhanko_certvalidator.policy_decl import AcceptAllAlgorithms

    certificate = signature.signer_cert
    # A weak algorithm is judged apart, so that it is named and not taken for damage.
    context = ValidationContext(
        trust_roots=[certificate], allow_fetching=False, algorithm_usage_policy=AcceptAllAlgorithms()
    )
    is_timestamp = signature.sig_object_type == "/DocTimeStamp"
    validate: Any = validate_pdf_timestamp if is_timestamp else validate_pdf_signature
    status = validate(signature, context, skip_diff=True)
    *_, start, length = signature.byte_range
    signed, lock = pdf[: start + length], lock_of(signature.sig_field)
    later_change: LaterChange = "unknown"
    is_lock_broken = False
    if signature.coverage >= SignatureCoverageLevel.ENTIRE_REVISION:
        later_change = change_since(signed, pdf)
        is_changed = later_change != "signatures"
        is_lock_broken = (lock.is_total and is_changed) or _is_signed_against(lock, signature, signed)
    return Signature(
        signer=common_name(certificate.subject),
        issuer=common_name(certificate.issuer),
        certificate=certificate.sha256.hex(),
        is_self_signed=is_self_signed(certificate),
        timestamp=status.timestamp.astimezone(datetime.UTC) if is_timestamp else None,
        weakness=signature_weakness(signature),
        is_intact=status.intact and status.valid,
        field=str(signature.field_name),
        is_visible=_is_visible(signature.sig_field),
        later_change=later_change,
        lock=lock,
        is_lock_broken=is_lock_broken,
    )


def _is_signed_against(lock: Lock, signature: Any, signed: bytes) -> bool:
    """Tell whether anyone signed later where a signature's lock forbids it. `signed` is what it covers."""
    for other in signature.reader.embedded_regular_signatures:
        if other.signed_revision > signature.signed_revision:
            is_new_stamp = _is_visible(other.sig_field) and other.field_name not in field_names(signed)
            if lock.forbids(other.field_name, is_new_stamp):
                return True
    return False


def _is_visible(field: Any) -> bool:
    """Tell whether a signature's field takes up any room on a page."""
    widgets = [kid.get_object() for kid in field["/Kids"]] if "/Kids" in field else [field]
    boxes = [widget["/Rect"] for widget in widgets if "/Rect" in widget]
    return any(left != right and bottom != top for left, bottom, right, top in boxes)
