"""Which digests and keys are too weak for a signature to prove anything (NIST SP 800-131A, revision 2)."""

from typing import Any

from informe.records import Record

_BROKEN_DIGESTS = {"md2": "MD2", "md4": "MD4", "md5": "MD5", "sha1": "SHA-1"}
_FEWEST_BITS = {"rsa": 2048, "rsassa_pss": 2048, "dsa": 2048, "ec": 224}


class Weakness(Record):
    """Why a signature could be forged: a broken digest, named here, or a key with too few bits."""

    digest: str | None = None
    is_in_certificate: bool = False  # the issuer used that digest, and not the signer
    key_bits: int | None = None


def is_self_signed(certificate: Any) -> bool:
    """Tell whether a certificate gives its own holder and key as its issuer."""
    return bool(certificate.self_signed != "no")


def signature_weakness(signature: Any) -> Weakness | None:
    """Return the first weakness of a PDF's signature or timestamp, or of its certificate."""
    digests = (
        signature.md_algorithm,
        signature.external_md_algorithm,  # a timestamp may digest the document with another one
        _digest_of(signature.signer_info["signature_algorithm"]),
    )
    for digest in digests:
        if digest in _BROKEN_DIGESTS:
            return Weakness(_BROKEN_DIGESTS[digest])
    return certificate_weakness(signature.signer_cert)


def certificate_weakness(certificate: Any) -> Weakness | None:
    """Return the weakness of a certificate's key or of its issuer's signature.

    A certificate's signature of itself proves nothing with any digest, so that one is not judged.
    """
    key = certificate.public_key
    if key.algorithm in _FEWEST_BITS and key.bit_size < _FEWEST_BITS[key.algorithm]:
        return Weakness(key_bits=key.bit_size)
    digest = _digest_of(certificate["signature_algorithm"])
    if digest in _BROKEN_DIGESTS and not is_self_signed(certificate):
        return Weakness(_BROKEN_DIGESTS[digest], is_in_certificate=True)
    return None


def _digest_of(algorithm: Any) -> str:
    """Name the digest of a signature algorithm, or return an empty text if it names none."""
    try:
        return str(algorithm.hash_algo)
    except ValueError:
        return ""
