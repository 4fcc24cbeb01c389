"""A report is made and signed once; each test then changes one thing."""

import io
import os
import shutil
import subprocess
import zlib
from pathlib import Path

import pypdf
import pytest
from PIL import Image
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pypdf.annotations import FreeText
from samples import DATA, sample
from signers import PASSWORD, certificate

import informe
from informe.cli import main
from informe.files.pdf import Seal, digests_of, seal_in
from informe.signoff.signatures import signatures_in

pytestmark = pytest.mark.slow
CSV = DATA / "iris.csv"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """With a logo and two signers, signed once and twice. Short: checking a signature reads every object."""
    folder = tmp_path_factory.mktemp("made")
    Image.new("RGBA", (90, 30), (200, 30, 30, 128)).save(folder / "logo.png")
    more = f"--logo {folder}/logo.png --firmante Validación --firmante Dirección"
    more += f" -o {folder}/i.pdf -o {folder}/i.json"
    assert main(["generar", str(CSV), "--recuento", "casos", *more.split()]) == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INFORME_CLAVE", PASSWORD)
        first, second = (
            certificate(folder / "a.p12", "Sello de Dirección"),
            certificate(folder / "b.p12", "Sello 100% 公章"),
        )
        assert main(["firmar", f"{folder}/i.pdf", "--certificado", first, "--firmante", "direccion"]) == 0
        assert main(["firmar", f"{folder}/i-firmado.pdf", "--certificado", second]) == 0
    return folder


def verified(capsys, *paths):
    status = main(["verificar", *map(str, paths)])
    return status, "".join(capsys.readouterr())


@pytest.mark.peers
@pytest.mark.skipif(
    not (shutil.which("verapdf") or "CI" in os.environ), reason="veraPDF comes from conda-forge"
)
def test_the_pdf_is_archival_signed_or_not(made, monkeypatch):
    # With the figures and tables of scores and costs.
    sample("pressure", cost_fp=1, cost_fn=4, omit=["glosario", "otros umbrales"]).save(made / "largo.pdf")
    monkeypatch.setenv("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # it starts sooner
    informe.load(made / "i.json", summary_only=True).save(made / "r.pdf")
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    assert main(["firmar", f"{made}/r.pdf", "--certificado", f"{made}/a.p12"]) == 0
    files = [made / f"{name}.pdf" for name in ("largo", "i", "i-firmado", "i-firmado-2", "r", "r-firmado")]
    done = subprocess.run(
        ["verapdf", "-f", "3a", "--format", "text", "-v", *files], capture_output=True, text=True
    )
    assert done.stdout.splitlines() == [f"PASS {path} 3a" for path in files]


def test_the_pdf_is_tagged_and_carries_its_results_its_id_and_a_field_for_each_signer(made):
    pdf = pypdf.PdfReader(made / "i.pdf")
    assert pdf.root_object["/MarkInfo"]["/Marked"]
    assert pdf.attachments["resultados.json"] == [(made / "i.json").read_bytes()]
    identity = informe.load(made / "i.pdf").results.report_id
    assert all(identity in page.extract_text() for page in pdf.pages)
    signed = pypdf.PdfReader(made / "i-firmado.pdf").get_fields().values()
    assert {field["/TU"]: "/V" in field for field in signed} == {"Validación": False, "Dirección": True}


def test_an_untouched_report_holds_and_a_second_signature_leaves_the_first_valid(made, capsys):
    status, said = verified(capsys, made / "i-firmado-2.pdf", CSV)
    assert status == 0
    for words in (
        "«Sello de Dirección», en el campo «Dirección», está intacta",
        "«Sello 100% 公章», en el campo «Validación», está intacta",
        "texto de las páginas es el",
    ):
        assert words in said
    assert "solo una firma" in said


def test_changed_pages_and_notes_over_them_fail(made, tmp_path, capsys):
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    pdf.pages[2].merge_page(pdf.pages[0])
    pdf.add_annotation(0, FreeText(text="Aprobado", rect=(50, 700, 300, 750)))
    pdf.write(tmp_path / "e.pdf")
    status, said = verified(capsys, tmp_path / "e.pdf", CSV)
    assert status == 3
    assert "El texto de la página 3 no" in said
    assert "campos sobre la página 1" in said


def test_a_signature_breaks_if_its_bytes_change_or_more_is_added(made, tmp_path, later_release):
    signed = (made / "i-firmado.pdf").read_bytes()
    writer, later = IncrementalPdfFileWriter(io.BytesIO(signed)), io.BytesIO()
    page = writer.find_page_for_modification(0)[0].get_object()
    page["/Rotate"] = generic.NumberObject(180)
    writer.update_container(page)
    writer.write(later)
    assert [(each.is_intact, each.later_change) for each in signatures_in(later.getvalue())] == [
        (True, "content")
    ]

    (tmp_path / "e.pdf").write_bytes(signed.replace(b"%PDF-1.7", b"%PDF-1.6", 1))
    (failure,) = informe.verify(tmp_path / "e.pdf").failed
    assert "«Sello de Dirección», en el campo «Dirección», no es válida" in failure


def test_a_later_release_checks_the_pages_by_their_seal_and_claims_no_more(made, capsys, later_release):
    status, said = verified(capsys, made / "i.pdf", CSV)
    assert status == 0
    assert "Las páginas solo se han comparado con sus huellas" in said
    assert "El informe se corresponde" not in said


def redrawn(made, target, reseal=False):
    """One shape takes another colour. No letter changes."""
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    page = pdf.pages[2]
    content = page.get_contents()
    *_, colour = (operands for operands, operator in content.operations if operator in (b"rg", b"scn"))
    colour[0] = pypdf.generic.FloatObject(0.123)
    page.replace_contents(content)
    pdf.write(target)
    if reseal:
        content = target.read_bytes()
        seal = Seal(digests_of(content, ""), seal_in(content, "").typesetter)
        note = pdf.root_object["/PieceInfo"]["/informe-seal"]
        note[pypdf.generic.NameObject("/Private")] = pypdf.generic.TextStringObject(seal.to_text())
        pdf.write(target)
    return target


def test_another_drawing_fails_in_a_later_release_and_is_not_signed(made, tmp_path, capsys, later_release):
    edited = redrawn(made, tmp_path / "e.pdf")
    (failure,) = informe.verify(edited, CSV).failed
    assert "no coincide con las huellas" in failure
    assert main(["firmar", str(edited), "--certificado", f"{made}/a.p12"]) == 2
    assert "se ha modificado" in capsys.readouterr().err


def test_another_drawing_under_a_new_seal_fails_against_a_fresh_print(made, tmp_path):
    (failure,) = informe.verify(redrawn(made, tmp_path / "e.pdf", reseal=True), CSV).failed
    assert "Los gráficos o el aspecto" in failure


def test_another_image_under_the_same_name_fails(made, tmp_path, later_release):
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    drawn = [each.get_object() for each in pdf.pages[0]["/Resources"]["/XObject"].values()]
    (logo,) = (each for each in drawn if each["/Subtype"] == "/Image")
    del logo["/DecodeParms"]
    logo.set_data(bytes(90 * 30 * 3))
    pdf.write(tmp_path / "e.pdf")
    (failure,) = informe.verify(tmp_path / "e.pdf").failed
    assert "El contenido de la página 1 se ha modificado" in failure


def test_pages_without_a_seal_are_left_unchecked_by_a_later_release(made, tmp_path, later_release):
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    del pdf.root_object["/PieceInfo"]
    pdf.write(tmp_path / "e.pdf")
    found = informe.verify(tmp_path / "e.pdf", CSV)
    assert (len(found.failed), len(found.unchecked)) == (0, 1)


def test_an_empty_signature_field_may_show_nothing(made, tmp_path, later_release):
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    pdf.root_object["/AcroForm"]["/Fields"][0]["/AP"]["/N"].set_data(b"0 0 99 99 re f")
    pdf.write(tmp_path / "e.pdf")
    (failure,) = informe.verify(tmp_path / "e.pdf").failed
    assert "notas o campos" in failure


def test_a_change_of_unknown_kind_after_a_signature_is_unchecked(made, tmp_path, later_release):
    writer = IncrementalPdfFileWriter(io.BytesIO((made / "i-firmado.pdf").read_bytes()))
    writer.root["/PageMode"] = generic.NameObject("/FullScreen")
    writer.update_root()
    with (tmp_path / "e.pdf").open("wb") as file:
        writer.write(file)
    found = informe.verify(tmp_path / "e.pdf", CSV)
    (unchecked,) = found.unchecked
    assert "«Sello de Dirección», en el campo «Dirección», está intacta, pero" in unchecked
    assert "El campo «Validación» está sin firmar." in found.notes
    assert not found.failed


def test_other_results_attached_after_a_signature_break_it(made):
    writer, later = IncrementalPdfFileWriter(io.BytesIO((made / "i-firmado.pdf").read_bytes())), io.BytesIO()
    files = writer.root["/AF"][0]["/EF"]
    files["/F"] = writer.add_object(generic.StreamObject(stream_data=b"{}"))
    writer.update_container(files)
    writer.write(later)
    assert [each.later_change for each in signatures_in(later.getvalue())] == ["content"]


def test_metadata_spoilt_by_another_program_end_in_a_message(made, tmp_path, capsys, monkeypatch):
    pdf = pypdf.PdfWriter(clone_from=made / "i.pdf")
    metadata = pdf.root_object["/Metadata"]
    assert "/Filter" not in metadata
    metadata.set_data(zlib.compress(metadata.get_data()))
    pdf.write(tmp_path / "e.pdf")
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    assert main(["firmar", f"{tmp_path}/e.pdf", "--certificado", f"{made}/a.p12"]) == 2
    assert "No se puede firmar «e.pdf»" in capsys.readouterr().err


# The library, the field that it signs, and the file that it is given.
ELSEWHERE = [
    ("pdfbox", "firma-1", "i-firmado"),
    ("pdfbox", "nueva", "i-firmado"),
    ("itext", "firma-1", "i-firmado"),
    ("itext", "nueva", "i-firmado"),
    ("itext-anew", "firma-1", "i"),
]


@pytest.fixture(scope="module")
def cosigned(made):
    """By Debian's builds of the libraries, which `.ci/test --all` installs."""
    libraries = ("pdfbox2", "fontbox2", "commons-logging", "itext5", "bcprov", "bcpkix", "bcutil")
    jars = ":".join(f"/usr/share/java/{name}.jar" for name in libraries)
    key = certificate(made / "c.p12", "Sello ajeno", password="ascii")  # Java takes no other letters
    jobs = [f"{tool},{field},{source}.pdf,{tool}-{field}.pdf" for tool, field, source in ELSEWHERE]
    program = Path(__file__).with_name("Cosigner.java")
    subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-cp", jars, program, key, "ascii", *jobs], cwd=made, check=True
    )
    return made


@pytest.mark.peers
@pytest.mark.parametrize(("tool", "field", "source"), ELSEWHERE)
def test_a_signature_made_elsewhere_passes_as_it_does_in_pdfsig(cosigned, tool, field, source, later_release):
    path, signatures = cosigned / f"{tool}-{field}.pdf", 1 if source == "i" else 2
    poppler = subprocess.run(["pdfsig", "-nocert", path], capture_output=True, text=True)
    assert poppler.stdout.count("Signature is Valid") == signatures
    found = informe.verify(path, CSV)
    assert (found.failed, found.unchecked) == ((), ())
    assert sum("está intacta" in sentence for sentence in found.passed) == signatures
    assert any("«Sello ajeno», en el campo «Validación»" in each for each in found.passed) == (
        field == "firma-1"
    )
    assert any("no tapa nada" in note for note in found.notes) == ((tool, field) == ("itext", "nueva"))


@pytest.mark.peers
@pytest.mark.parametrize("tool", ["pdfbox", "itext-anew"])
def test_a_pdf_signed_elsewhere_can_be_signed_again(cosigned, tool, tmp_path, monkeypatch):
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    line = ["firmar", f"{cosigned}/{tool}-firma-1.pdf", "--certificado", f"{cosigned}/a.p12"]
    assert main([*line, "-o", f"{tmp_path}/f.pdf"]) == 0
    assert {each.holds for each in signatures_in((tmp_path / "f.pdf").read_bytes())} == {True}


def test_a_signed_pdf_is_never_overwritten(made):
    before = (made / "i-firmado.pdf").read_bytes()
    with pytest.raises(informe.InputError, match="está firmado"):
        informe.load(made / "i.json").save(made / "i-firmado.pdf")
    assert (made / "i-firmado.pdf").read_bytes() == before


@pytest.mark.parametrize(
    ("report", "password", "days", "more", "cause"),
    [
        ("i.pdf", "otra", 9, [], "la contraseña no es correcta"),
        ("i.pdf", PASSWORD, -9, [], "uno en vigor"),
        ("i.json", PASSWORD, 9, [], "no es un PDF"),
        ("i-firmado.pdf", PASSWORD, 9, ["--firmante", "Dirección"], "Quedan «Validación»"),
    ],
)
def test_signing_says_what_is_wrong(made, report, password, days, more, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("INFORME_CLAVE", password)
    line = ["firmar", str(made / report), "--certificado", certificate(tmp_path / "c.p12", "Sello", days)]
    assert main([*line, *more, "-o", str(tmp_path / "f.pdf")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "f.pdf").exists()


def test_one_more_signature_than_fields_leaves_the_others_valid(made, tmp_path, monkeypatch):
    monkeypatch.setenv("INFORME_CLAVE", PASSWORD)
    line = ["firmar", f"{made}/i-firmado-2.pdf", "--certificado", f"{made}/a.p12", "-o", f"{tmp_path}/f.pdf"]
    assert main(line) == 0
    assert [each.holds for each in signatures_in((tmp_path / "f.pdf").read_bytes())] == [True] * 3
