"""Locks, timestamps, issuers and weak algorithms, on a summary, which is the shortest PDF."""

import io

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from pyhanko.pdf_utils.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from samples import DATA
from signers import PASSWORD, STAMPED_AT, certificate, credentials, rsa_key, signed, timestamped

import informe
from informe.cli import main
from informe.signoff.algorithms import Weakness, certificate_weakness
from informe.signoff.signatures import load_pyhanko

pytestmark = pytest.mark.slow


def field_lock(action, *names, permissions=None):
    lock = DictionaryObject({NameObject("/Action"): NameObject(f"/{action.title()}")})
    if names:
        lock["/Fields"] = ArrayObject(map(TextStringObject, names))
    if permissions:
        lock["/P"] = NumberObject(permissions)
    return {"lock": lock}


CERTIFIED = {"permissions": 2}  # later signers may fill fields
CLOSED = {"permissions": 1}  # nothing may change
FORBIDDING = [
    CLOSED,
    field_lock("ALL"),
    field_lock("INCLUDE", "firma-2"),
    field_lock("EXCLUDE", "firma-3"),
    field_lock("INCLUDE", "firma-3", permissions=1),
]
ALLOWING = [CERTIFIED, field_lock("INCLUDE", "firma-3"), field_lock("EXCLUDE", "firma-2")]


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    load_pyhanko()
    path = tmp_path_factory.mktemp("trust") / "r.pdf"
    roles = ["Validación", "Dirección", "Auditoría"]
    informe.evaluate(DATA / "iris.csv", count="casos", signers=roles, summary_only=True).save(path)
    return path.read_bytes()


@pytest.fixture
def verify(tmp_path):
    def verified(content):
        (tmp_path / "v.pdf").write_bytes(content)
        return informe.verify(tmp_path / "v.pdf")

    return verified


@pytest.fixture
def sign(tmp_path, monkeypatch, capsys):
    """Run `firmar`, and return the signed PDF or, if it refuses, what it says."""
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)

    def run(content, *more, key=None):
        source, target = tmp_path / "s.pdf", tmp_path / "s-firmado.pdf"
        source.write_bytes(content)
        status = main(
            ["firmar", str(source), "--certificado", certificate(tmp_path / "c.p12", "Otro", key=key), *more]
        )
        assert status == (0 if target.exists() else 2)
        return target.read_bytes() if status == 0 else " ".join(capsys.readouterr().err.split())

    return run


def intact(found):
    assert not found.failed
    return [sentence for sentence in found.passed if "está intact" in sentence]


@pytest.mark.parametrize("lock", FORBIDDING)
def test_what_a_signer_locked_is_not_signed_and_fails_if_another_program_signs_it(pdf, sign, verify, lock):
    locked = signed(pdf, "firma-1", **lock)
    assert "La firma de «Sello» bloqueó" in sign(locked, "--firmante", "Dirección")
    (failure,) = verify(signed(locked, "firma-2")).failed
    assert "en el campo «Validación», no es válida: bloqueó" in failure


@pytest.mark.parametrize("lock", ALLOWING)
def test_a_lock_leaves_other_fields_free(pdf, sign, verify, lock):
    assert len(intact(verify(sign(signed(pdf, "firma-1", **lock), "--firmante", "Dirección")))) == 2


def test_without_a_role_a_locked_field_is_skipped(pdf, sign, verify):
    found = verify(sign(signed(pdf, "firma-1", **field_lock("INCLUDE", "firma-2"))))
    assert "«Otro», en el campo «Auditoría»" in intact(found)[1]


def test_a_lock_binds_neither_earlier_signatures_nor_timestamps(pdf, verify):
    locked = signed(signed(pdf, "firma-2"), "firma-1", **field_lock("ALL", permissions=1))
    assert len(intact(verify(timestamped(locked)))) == 3


def test_a_certification_forbids_a_new_visible_field(pdf, verify):
    (failure,) = verify(signed(signed(pdf, "firma-1", **CERTIFIED), "nueva", box=(9, 9, 99, 49))).failed
    assert "donde no lo permitía" in failure


def test_a_change_of_unknown_kind_breaks_a_total_lock(pdf, verify):
    writer, later = IncrementalPdfFileWriter(io.BytesIO(signed(pdf, "firma-1", **CLOSED))), io.BytesIO()
    writer.root["/PageMode"] = NameObject("/FullScreen")
    writer.update_root()
    writer.write(later)
    (failure,) = verify(later.getvalue()).failed
    assert "bloqueó el documento" in failure


def test_a_timestamp_on_its_own_passes_fills_no_role_and_can_be_signed(pdf, sign, verify):
    stamped = timestamped(pdf)
    found = verify(stamped)
    (sentence,) = intact(found)
    assert "El sello de tiempo de «Reloj» está intacto" in sentence
    assert f"{STAMPED_AT:%d/%m/%Y a las %H:%M} (UTC)" in sentence
    assert sum("sin firmar" in note for note in found.notes) == 3
    assert len(intact(verify(sign(stamped)))) == 2


def test_a_timestamp_fails_if_the_document_changes_or_its_digest_is_broken(pdf, verify):
    (failure,) = verify(timestamped(pdf).replace(b"%PDF-1.7", b"%PDF-1.6", 1)).failed
    assert "El sello de tiempo de «Reloj» no es válido" in failure
    (failure,) = verify(timestamped(pdf, "sha1")).failed
    assert "usa SHA-1" in failure


def test_each_signer_is_said_to_be_self_signed_or_of_an_unchecked_issuer(pdf, verify):
    holder = credentials("Otro", ed25519.Ed25519PrivateKey.generate(), issuer="Autoridad")
    own, issued = intact(verify(signed(signed(pdf, "firma-1"), "firma-2", holder)))
    assert "autofirmado" in own
    assert "emisor «Autoridad», pero no se ha comprobado" in issued
    assert "autofirmado" not in issued


@pytest.mark.parametrize(
    ("key", "digest", "cause"),
    [
        (rsa_key, "sha1", "usa SHA-1"),
        (rsa_key, "md5", "usa MD5"),
        (lambda: rsa_key(1024), "sha256", "solo tiene 1024 bits"),
        (lambda: ec.generate_private_key(ec.SECP192R1()), "sha256", "solo tiene 192 bits"),
    ],
)
def test_a_broken_digest_or_a_short_key_fails(pdf, verify, key, digest, cause):
    (failure,) = verify(signed(pdf, "firma-1", credentials("Sello", key()), md_algorithm=digest)).failed
    assert cause in failure


def test_a_short_key_is_refused_for_signing(pdf, sign):
    assert "solo tiene 1024 bits" in sign(pdf, key=rsa_key(1024))


@pytest.mark.parametrize(("issuer", "weakness"), [("Autoridad", Weakness("SHA-1", True)), (None, None)])
def test_a_broken_digest_weakens_a_certificate_only_if_someone_else_issued_it(issuer, weakness):
    made, _ = credentials("Sello", issuer=issuer)
    made["signature_algorithm"] = {"algorithm": "sha1_ecdsa"}
    assert certificate_weakness(made) == weakness
