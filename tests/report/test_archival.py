"""What a PDF needs for its claims to be true: colours that PDF/A allows, dates and alternative text."""

import base64
import io
import subprocess

import lxml.html
import pypdf
import pytest
from PIL import Image
from samples import DATA, sample

import informe

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def with_cmyk_logos(tmp_path_factory):
    """Two summaries with a red CMYK logo: a JPEG, and the same inside an SVG."""
    folder, jpeg = tmp_path_factory.mktemp("cmyk"), io.BytesIO()
    Image.new("CMYK", (90, 30), (0, 255, 255, 0)).save(jpeg, "JPEG")
    (folder / "a.jpg").write_bytes(jpeg.getvalue())
    (folder / "b.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><image width="90" height="30" '
        f'href="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"/></svg>'
    )
    for logo in (folder / "a.jpg", folder / "b.svg"):
        report = informe.evaluate(DATA / "iris.csv", count="casos", logo=logo, summary_only=True)
        report.save(logo.with_suffix(".pdf"))
    return [folder / "a.pdf", folder / "b.pdf"]


def test_a_cmyk_logo_is_printed_in_rgb_and_keeps_its_colour(with_cmyk_logos):
    for path in with_cmyk_logos:
        logo = pypdf.PdfReader(path).pages[0].images[0].image
        assert logo.mode == "RGB"
        assert logo.getpixel((45, 15)) == pytest.approx((255, 0, 0), abs=2)


@pytest.mark.peers
def test_a_pdf_with_a_cmyk_logo_is_archival(with_cmyk_logos, monkeypatch):
    monkeypatch.setenv("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # it starts sooner
    line = ["verapdf", "-f", "3a", "--format", "text", "-v", *with_cmyk_logos]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"PASS {path} 3a" for path in with_cmyk_logos]


def test_private_data_are_dated_as_the_document_is(with_cmyk_logos):
    """ISO 32000-1 wants /ModDate in the document information (table 317), and /LastModified in a note."""
    pdf = pypdf.PdfReader(with_cmyk_logos[0])
    assert {note["/LastModified"] for note in pdf.root_object["/PieceInfo"].values()} == {
        pdf.metadata["/ModDate"]
    }
    assert pdf.xmp_metadata.xmp_modify_date.date() == pdf.metadata.modification_date.date()


def figures_in(element):
    element = element.get_object()
    if isinstance(element, list):
        return [figure for kid in element for figure in figures_in(kid)]
    if not isinstance(element, dict):
        return []
    return (
        [element]
        if element.get("/S") == "/Figure"
        else figures_in(element.get("/K", pypdf.generic.NullObject()))
    )


def test_every_chart_has_alternative_text_in_the_pdf_and_no_tooltip_in_the_page(tmp_path):
    report = sample("pressure", cost_fp=1, cost_fn=4, omit=["glosario", "otros umbrales"])
    report.save(tmp_path / "i.pdf")
    page = lxml.html.fromstring(report.to_html())
    labels = page.xpath("//svg[not(ancestor::*[@hidden])]/@aria-label")
    figures = figures_in(pypdf.PdfReader(tmp_path / "i.pdf").root_object["/StructTreeRoot"])
    assert len(labels) > 3
    assert all(labels)
    assert [figure.get("/Alt") for figure in figures] == [" ".join(label.split()) for label in labels]
    assert not page.xpath("//svg//title")
