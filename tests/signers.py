"""Certificates made for the tests, and signatures and timestamps as other programs add them."""

import datetime
import io

from asn1crypto import keys
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12

PASSWORD = "contraseña de prueba"
STAMPED_AT = datetime.datetime.now(datetime.UTC).replace(microsecond=0)


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _issued(name, key, days_left=30, issuer=None):
    now = datetime.datetime.now(datetime.UTC)
    return (
        x509.CertificateBuilder(
            _name(issuer or name), _name(name), key.public_key(), x509.random_serial_number()
        )
        .not_valid_before(now - datetime.timedelta(100))
        .not_valid_after(now + datetime.timedelta(days_left))
        .sign(ec.generate_private_key(ec.SECP256R1()) if issuer else key, hashes.SHA256())
    )


def rsa_key(bits=2048):
    return rsa.generate_private_key(65537, bits)


def certificate(path, name, days_left=30, password=PASSWORD, key=None):
    key = key or ec.generate_private_key(ec.SECP256R1())
    locked = serialization.BestAvailableEncryption(password.encode())
    made = _issued(name, key, days_left)
    path.write_bytes(pkcs12.serialize_key_and_certificates(b"firma", key, made, None, locked))
    return str(path)


def credentials(name, key=None, issuer=None):
    """Return a certificate and its key, as pyHanko takes them."""
    key, der = key or ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.DER
    private = key.private_bytes(der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Certificate.load(_issued(name, key, issuer=issuer).public_bytes(der)), keys.PrivateKeyInfo.load(
        private
    )


def signed(pdf, field, holder=None, lock=None, box=None, permissions=None, **metadata):
    """Sign as a program that heeds no earlier lock. `lock` becomes the field's /Lock.

    With `permissions`, the signature certifies the document.
    """
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, PdfSigner, SimpleSigner, fields
    from pyhanko_certvalidator.registry import SimpleCertificateStore

    class Heedless(PdfSigner):
        def _enforce_certification_constraints(self, reader):
            pass

    if permissions:
        metadata |= {"certify": True, "docmdp_permissions": fields.MDPPerm(permissions)}
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    if lock:
        ((_, _, reference),) = fields.enumerate_sig_fields(writer, with_name=field)
        reference.get_object()["/Lock"] = writer.add_object(lock)
        writer.mark_update(reference)
    signer = SimpleSigner(*(holder or credentials("Sello")), SimpleCertificateStore())
    new_field = fields.SigFieldSpec(field, box=box) if box else None
    signing = Heedless(PdfSignatureMetadata(field, **metadata), signer, new_field_spec=new_field)
    return signing.sign_pdf(writer).getvalue()


def timestamped(pdf, digest="sha256"):
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfTimeStamper
    from pyhanko.sign.timestamps import DummyTimeStamper

    authority = DummyTimeStamper(*credentials("Reloj", rsa_key()), fixed_dt=STAMPED_AT)
    return (
        PdfTimeStamper(authority).timestamp_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), digest).getvalue()
    )
