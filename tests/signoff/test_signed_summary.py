"""A summary carries no results, but is signed like the whole report."""

import pypdf
import pytest
from samples import DATA
from signers import PASSWORD, certificate

import informe
from informe.cli import main

pytestmark = pytest.mark.slow
ROLES = ["Validación (2.ª línea)", "Dirección"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    report = informe.evaluate(DATA / "iris.csv", count="casos", signers=ROLES, summary_only=True)
    report.save(folder / "r.pdf", folder / "r.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INFORME_CLAVE", PASSWORD)
        line = ["--certificado", certificate(folder / "a.p12", "Sello")]
        assert main(["firmar", f"{folder}/r.pdf", *line, "--firmante", "direccion"]) == 0
        assert main(["firmar", f"{folder}/r-firmado.pdf", *line]) == 0
    return folder


def test_each_signer_signs_in_their_own_field_and_nothing_is_attached(made):
    for name, signed in (("r", []), ("r-firmado", ROLES[1:]), ("r-firmado-2", ROLES)):
        pdf = pypdf.PdfReader(made / f"{name}.pdf")
        fields = {field["/TU"]: "/V" in field for field in pdf.get_fields().values()}
        assert fields == {role: role in signed for role in ROLES}
        assert not pdf.attachments


def test_verification_checks_the_signatures_and_names_the_report_that_has_the_figures(made):
    found = informe.verify(made / "r-firmado-2.pdf", DATA / "iris.csv")
    assert ["«Sello», en el campo" in sentence for sentence in found.passed] == [False, True, True]
    (unchecked,) = found.unchecked
    assert informe.load(made / "r.json").results.report_id in unchecked
    assert not found.failed
    (note,) = found.notes
    assert "Un mismo certificado" in note
    assert all(role in note for role in ROLES)


def test_an_edited_summary_fails_though_nobody_signed_it(made, tmp_path):
    pdf = pypdf.PdfWriter(clone_from=made / "r.pdf")
    pdf.pages[0].add_transformation(pypdf.Transformation().translate(0, 200))
    pdf.write(tmp_path / "e.pdf")
    (failure,) = informe.verify(tmp_path / "e.pdf").failed
    assert "la página 1 se ha modificado" in failure


def test_a_summary_changed_after_signing_fails_and_is_not_signed_again(made, tmp_path, capsys):
    edited = tmp_path / "e.pdf"
    edited.write_bytes((made / "r-firmado.pdf").read_bytes().replace(b"%PDF-1.7", b"%PDF-1.6", 1))
    assert main(["verificar", str(edited)]) == 3
    assert main(["firmar", str(edited), "--certificado", f"{made}/a.p12"]) == 2
    assert "se ha modificado" in capsys.readouterr().err


def test_a_summary_is_no_source_of_results(made):
    with pytest.raises(informe.InputError, match="solo un resumen"):
        informe.load(made / "r.pdf")


def test_a_pdf_that_is_not_ours_is_not_signed(made, tmp_path, capsys):
    other = pypdf.PdfWriter()
    other.add_blank_page(100, 100)
    other.write(tmp_path / "otro.pdf")
    assert main(["firmar", f"{tmp_path}/otro.pdf", "--certificado", f"{made}/a.p12"]) == 2
    assert "no lleva adjuntos los resultados" in capsys.readouterr().err
