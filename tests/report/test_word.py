"""The Word file, read back as XML and never through the code that wrote it."""

import base64
import filecmp
import io
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import lxml.html
import pytest
from kinds import report_of
from lxml import etree
from PIL import Image
from samples import DATA

import informe
from informe.cli import main
from informe.report.word import pictures, to_docx

NAMES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
}
KINDS = ["signed off", "audit", "class costs", "odd classes"]
# The children of each element, in the order of its sequence in the schema of ECMA-376.
ORDER = {
    "pPr": "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs spacing ind jc "
    "outlineLvl",
    "rPr": "rStyle rFonts b i color sz u shd vertAlign lang",
    "tbl": "tblPr tblGrid tr",
    "tblPr": "tblStyle tblW tblBorders tblLayout tblCellMar tblLook",
    "tr": "trPr tc",
    "tcPr": "tcW gridSpan vMerge tcBorders shd vAlign",
    "style": "name basedOn next qFormat pPr rPr tblPr tcPr tblStylePr",
    "numbering": "abstractNum num",
    "lvl": "start numFmt lvlText lvlJc pPr rPr",
    "pBdr": "top left bottom right",
    "tblBorders": "top left bottom right insideH insideV",
    "tblCellMar": "top left bottom right",
}


class Word:
    def __init__(self, content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.parts = {
            name: etree.fromstring(xml) for name, xml in self.files.items() if name.endswith(".xml")
        }

    def find(self, path, part="document"):
        return found(self.parts[f"word/{part}.xml"], path)

    def texts(self, style=None, part="document"):
        path = f"//w:p[w:pPr/w:pStyle/@w:val = '{style}']" if style else "//w:p[.//w:t]"
        return [text_of(paragraph) for paragraph in self.find(path, part)]

    def pictures(self):
        return [Image.open(io.BytesIO(png)) for name, png in self.files.items() if name.endswith(".png")]


def found(element, path):
    return element.xpath(path, namespaces=NAMES)


def text_of(element):
    return "".join(piece.text or " " for piece in found(element, ".//w:t | .//w:br | .//w:r/w:tab"))


def saved(report):
    with TemporaryDirectory() as folder:
        report.save(f"{folder}/a.docx")
        return Path(folder, "a.docx").read_bytes()


@cache
def word_of(kind):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pictures, "_MOST_PIXELS", (150, 200))  # most of the time goes in drawing them
        return Word(saved(report_of(kind)))


def printed(kind):
    """The page's body, without what is only for a screen."""
    body = lxml.html.fromstring(report_of(kind).to_html()).body
    for element in body.xpath(".//script | .//*[@hidden] | .//*[contains(@class, 'interactive')] | .//svg/*"):
        element.drop_tree()
    return body


def converted(body):
    return Word(to_docx(f"<html><body>{body}</body></html>", report_of("iris").results))


def spaced(text):
    return re.sub(r"[ \n]+", " ", text).strip(" ")


def labels(**options):
    return informe.evaluate({"real": [0, 1] * 20, "m": [0, 1, 1, 1] * 10}, **options)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
class TestAgainstThePage:
    def test_it_says_all_that_the_page_says_in_order_and_only_adds_the_notice(self, kind):
        word, page = word_of(kind), printed(kind)
        [notice] = word.texts("p-notice")
        said = [re.sub(r"^(Tabla|Figura) \d+\. ", "", text) for text in word.texts() if text != notice]
        assert "".join("".join(said).split()) == "".join(page.text_content().split())
        sentences = page.xpath(".//main//p[not(.//br | .//small)] | .//figcaption | .//caption | .//h3")
        assert {spaced(each.text_content()) for each in sentences} - {""} <= set(said)

    def test_headings_and_numbered_captions_have_words_own_styles(self, kind):
        word, page = word_of(kind), printed(kind)
        for tag, style in (("h2", "Heading1"), ("h3", "Heading2"), ("h4", "Heading3")):
            assert word.texts(style) == [spaced(each.text_content()) for each in page.iter(tag)]
        for tag, label in (("caption", "Tabla"), ("figcaption", "Figura")):
            captions = word.find(f"//w:p[w:pPr/w:pStyle/@w:val='Caption'][contains(., 'SEQ {label} ')]")
            expected = [f"{label} {k}. {spaced(c.text_content())}" for k, c in enumerate(page.iter(tag), 1)]
            assert [text_of(each) for each in captions] == expected

    def test_every_cell_is_in_its_place_under_a_caption_and_heads_that_stay_with_it(self, kind):
        tables = word_of(kind).find("//w:tbl[preceding-sibling::*[1][contains(., 'SEQ Tabla')]]")
        for table, source in zip(tables, printed(kind).xpath(".//table[caption]"), strict=True):
            cells = [
                ["".join(text_of(c).split()) for c in found(row, "w:tc")] for row in found(table, "w:tr")
            ]
            assert cells == [["".join(c.text_content().split()) for c in row] for row in source.iter("tr")]
            assert len(found(table, "w:tr[w:trPr/w:tblHeader]")) == len(source.xpath("thead/tr"))
            assert found(table, "preceding-sibling::*[1]/w:pPr/w:keepNext")
            assert not found(table, "w:tr[not(w:trPr/w:cantSplit)]")

    def test_every_drawing_is_a_picture_with_its_description(self, kind):
        described = [" ".join(label.split()) for label in printed(kind).xpath(".//svg/@aria-label")]
        pictures = "//wp:docPr[not(ancestor::w:tbl[w:tblPr/w:tblStyle/@w:val='t-bars'])]/@descr"
        assert word_of(kind).find(pictures) == described

    def test_the_contents_lead_to_the_headings(self, kind):
        word = word_of(kind)
        targets = word.find("//w:sdt[contains(., 'TOC ')]//w:hyperlink/@w:anchor")
        reached = [text_of(word.find(f"//w:p[w:bookmarkStart/@w:name='{name}']")[0]) for name in targets]
        assert reached == word.texts("Heading1")
        assert not word.find("//w:updateFields", "settings") + word.find("//@w:dirty")  # Word would ask

    def test_it_keeps_the_rules_that_word_is_strict_about(self, kind):
        assert_valid(word_of(kind))


def assert_valid(word):
    for part in word.parts.values():
        for tag, order in ORDER.items():
            for element in found(part, f"//w:{tag}"):
                places = [order.split().index(etree.QName(child).localname) for child in element]
                assert places == sorted(places), tag
        assert not found(
            part, "//w:tc[not(*[last()][self::w:p])] | //w:tbl[following-sibling::*[1][self::w:tbl]]"
        )
        assert not found(part, "//w:pPr[preceding-sibling::*][parent::w:p]")
        used = found(part, "//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val | //w:basedOn/@w:val")
        assert set(used) <= set(word.find("//@w:styleId", "styles"))
        assert re.fullmatch("(beginseparateend)*", "".join(found(part, "//@w:fldCharType")))
    for row in word.find("//w:tr"):
        spans = [int(*found(cell, "w:tcPr/w:gridSpan/@w:val") or [1]) for cell in found(row, "w:tc")]
        spans += map(int, found(row, "w:trPr/w:gridAfter/@w:val"))
        assert sum(spans) == len(found(row, "../w:tblGrid/w:gridCol"))
    for unique in ("//wp:docPr/@id", "//w:bookmarkStart/@w:id", "//w:bookmarkStart/@w:name"):
        assert len(set(word.find(unique))) == len(word.find(unique))
    assert set(word.find("//@w:anchor")) <= set(word.find("//w:bookmarkStart/@w:name"))


@pytest.mark.slow
def test_page_one_and_every_footer_say_that_it_is_a_copy_and_of_which_report():
    word, results = word_of("audit"), report_of("audit").results
    for text in (
        *word.texts("p-notice"),
        *word.texts(part="footer-first"),
        *word.texts(part="footer-default"),
    ):
        assert text.startswith(f"Copia editable del informe {results.report_id}.")
        assert "verificar y firmar es el PDF" in text
    assert word.find("//w:instrText/text()", "footer-default") == [" PAGE ", " NUMPAGES "]
    assert len(word.texts("p-box")) == len(results.settings.signers) == 3
    assert word.find("//w:pgSz/@w:w | //w:pgSz/@w:h") == ["11906", "16838"]


@pytest.mark.slow
def test_its_properties_and_styles_are_the_organisations(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    options = {"title": "Piloto", "organisation": "Riesgos", "accent": "#7a1030", "locale": "es_MX"}
    word = Word(saved(labels(summary_only=True, **options)))
    properties = {etree.QName(each).localname: each.text for each in word.parts["docProps/core.xml"]}
    assert (properties["title"], properties["creator"]) == ("Piloto", "Riesgos")
    assert properties["created"].startswith("1970-01-02")
    assert word.texts("Title") == ["Piloto"]
    assert word.texts("Heading1") == ["Resumen"]
    assert word.find("//w:lang/@w:val", "styles") == ["es-MX"]
    assert word.find("//w:style[@w:styleId='Heading1']//w:color/@w:val", "styles") == ["7a1030"]
    assert b"7a1030" not in word.files["word/document.xml"].lower()
    assert not any(b"python-docx" in content for content in word.files.values())


def red_logo(path, mode="RGB"):
    if path.suffix == ".svg":
        path.write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="6cm" height="2cm">'
            '<rect width="100%" height="100%" fill="red"/></svg>'
        )
    else:
        Image.new("RGB", (90, 30), "red").convert(mode).save(path)
    return path


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mode"), [("a.png", "P"), ("a.jpg", "CMYK"), ("a.svg", None)])
def test_the_logo_heads_page_one_in_its_own_shape(tmp_path, name, mode):
    word = Word(
        saved(labels(logo=red_logo(tmp_path / name, mode), organisation="Riesgos", summary_only=True))
    )
    assert word.find("//wp:docPr/@descr", "header-first") == ["Logotipo de Riesgos"]
    across, down = map(int, word.find("//wp:extent/@cx | //wp:extent/@cy", "header-first"))
    assert across / down == pytest.approx(3, abs=0.02)
    corners = [picture.convert("RGB").getpixel((1, 1)) for picture in word.pictures()]
    assert pytest.approx((255, 0, 0), abs=3) in corners


def test_a_drawing_cannot_bring_in_a_file(tmp_path):
    logo = red_logo(tmp_path / "a.png")
    inline = f"data:image/png;base64,{base64.b64encode(logo.read_bytes()).decode()}"
    for address, is_drawn in ((inline, True), (logo, False)):
        word = converted(f'<svg viewBox="0 0 90 3"><image width="9" height="3" href="{address}"/></svg>')
        assert (word.pictures()[0].convert("RGB").getpixel((20, 20)) == (255, 0, 0)) == is_drawn


def test_a_broken_drawing_is_refused_by_name():
    with pytest.raises(informe.InputError, match=r"«Sello» está dañada.*PNG"):
        converted('<img alt="Sello" src="data:image/svg+xml,<svg><g></svg>">')


@pytest.mark.slow
def test_users_text_stays_text():
    text = 'a\ufffeb { INCLUDETEXT "x" } <span data-field="DATE">c</span> <svg></svg> </w:t>'
    word = Word(saved(labels(conclusions=text, title=text, summary_only=True)))
    assert text.replace("\ufffe", "\ufffd") in word.texts("p-opinion")[0]
    assert not word.find("//w:instrText")
    assert converted("<p>a\x13b\x01</p>").texts()[-1] == "a\ufffdb\ufffd"


def test_a_shade_is_kept_as_it_looks_on_white():
    word = converted('<table><tr><td style="background: rgba(5, 105, 255, 0.2)">1<td>2</table>')
    assert word.find("//w:tc/w:tcPr/w:shd/@w:fill") == ["CDE1FF"]


def test_a_bar_is_as_long_as_its_share():
    bar = '<td class="bar"><div><div style="width: 25.0%"></div></div></td><td>1 de 4</td>'
    word = converted(f'<table class="bars"><tr>{bar}</tr></table>')
    [picture] = word.pictures()
    assert sorted(n / picture.width / picture.height for n, _ in picture.getcolors()) == [0.25, 0.75]
    assert word.find("//wp:docPr/@descr") == ["1 de 4"]


def test_markup_that_no_section_uses_is_converted_too():
    word = converted(
        """<article>suelto <x-y>dentro</x-y><!-- no --><h4>Hondo</h4>
        <ol><li>uno<ul><li>anidado</li></ul></li></ol><ol><li><p>otro</p><p>y más</p></li></ol>
        <p class="prose">una\nlínea</p>
        <p><a href="https://example.org/">fuera</a> <a href="#nada">rota</a></p>
        <table><tr><td rowspan="2">a<td colspan="2">b<tr><td>c<td><table><tr><td>d</table><tr><td>e</table>
        <table></table><p id="vacio"></p><a href="#vacio">vuelta</a></article>"""
    )
    expected = "suelto dentro|Hondo|uno|anidado|otro|y más|una línea|fuera rota|a|b|c|d|e|vuelta"
    assert word.texts()[1:] == expected.split("|")
    assert word.texts("ListNumber") == ["uno", "otro"]
    assert len(set(word.find("//w:p[w:pPr/w:pStyle/@w:val='ListNumber']//w:numId/@w:val"))) == 2
    assert word.find("//w:p[.//w:t='anidado']//w:ilvl/@w:val") == ["1"]
    assert word.find("//w:vMerge/@w:val") == ["restart", "continue"]
    assert len(word.find("//w:br")) == 1
    assert_valid(word)


@pytest.mark.slow
def test_own_templates_and_omissions_reach_it(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections" / "matrices.html").write_text("<h3>Apartado propio</h3>")
    word = Word(saved(labels(templates=tmp_path, omit="indicadores")))
    assert "Apartado propio" in word.texts("Heading2")
    assert not [heading for heading in word.texts("Heading1") if heading.endswith(" Indicadores")]
    assert any("Indicadores" in text for text in word.texts("p-aside"))


@pytest.mark.slow
def test_another_process_without_pango_writes_the_same_bytes_from_the_json(tmp_path):
    import openpyxl  # noqa: F401  (it registers XML prefixes for the whole process)

    report = labels(summary_only=True)
    report.save(tmp_path / "a.json", tmp_path / "a.docx")
    code = (
        "import sys; sys.modules['weasyprint'] = None; import informe; "
        "informe.load('a.json', summary_only=True).save('b.docx')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert filecmp.cmp(tmp_path / "a.docx", tmp_path / "b.docx", shallow=False)


@pytest.mark.slow
def test_commands_that_need_the_results_say_what_to_give_instead(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    iris = [str(DATA / "iris.csv"), "--recuento", "casos"]
    Path("informe.toml").write_text('salida = ["a.docx", "a.json"]')
    assert main(["generar", *iris, "--config", "informe.toml"]) == 0
    for command in (
        ["verificar", "a.docx", iris[0]],
        ["aplicar", "a.docx", iris[0], "-o", "d.csv"],
        ["generar", *iris, "--informe-anterior", "a.docx", "-o", "b.json"],
    ):
        capsys.readouterr()
        assert main(command) == 2
        assert re.search("«a.docx» es un documento de Word.*PDF.*JSON", spaced(capsys.readouterr().err))
    assert main(["cartera", "a.json", "-o", "c.docx"]) == 2
    assert "«.html», «.pdf», «.xlsx» o «.json»" in spaced(capsys.readouterr().err)
    assert not Path("c.docx").exists()
