"""The empty signature field over each signer's box, which any signing program can fill."""

from collections.abc import Sequence

from informe.records import Record


class SignatureField(Record):
    """The place in the PDF where one signer signs."""

    name: str
    role: str  # what a signing program calls it


def field_name(k: int) -> str:
    """Name the field of signer `k`, counted from 0. The name is also the id of its box on the page."""
    return f"firma-{k + 1}"


def signature_fields(signers: Sequence[str]) -> list[SignatureField]:
    """Return a field for each signer, in order."""
    return [SignatureField(field_name(k), role) for k, role in enumerate(signers)]
