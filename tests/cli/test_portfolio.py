import datetime
import json
import os
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes

import openpyxl
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader
from samples import ROOT, generated, text

import informe
from informe.cli import main
from informe.maxima import MOST_REPORTS
from informe.portfolio.chains import read_chains

STORED = ROOT / "tests" / "stored" / "schema-1"
TITLE = "=1+1 <script>alert(1)</script>"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The chain a, b, c fails only in b. `branch` also continues a, and fails. `free` has no criteria."""
    folder = tmp_path_factory.mktemp("reports")
    plan = [("a", 2.5, None), ("b", 0.3, "a"), ("c", 2.5, "b"), ("branch", 0.3, "a")]
    for seed, (name, separation, earlier) in enumerate(plan):
        options = {"criteria": "auc>=0,8", "previous_report": earlier and folder / f"{earlier}.json"}
        report = informe.evaluate(generated(seed=seed, m=separation), models="m", **options)
        report.save(folder / f"{name}.json")
    dated = generated(seed=9) | {"dia": ["2024-03-01", "2024-03-31"] * 200}
    informe.evaluate(dated, title=TITLE, date="dia").save(folder / "free.json")
    return folder


@pytest.fixture(autouse=True)
def _among_the_reports(reports, tmp_path, monkeypatch):
    shutil.copytree(reports, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def portfolio(*files, target="cartera.html"):
    status = main(["cartera", *map(str, files), "-o", target])
    return status, BeautifulSoup(Path(target).read_text(encoding="utf-8"), "html.parser")


def rows(page):
    return [(row.a["href"], row.select_one(".state").text) for row in page.select("tbody tr")]


def chains(*files):
    found, rejected = read_chains([Path(file) for file in files])
    assert rejected == []
    return sorted((chain.file.name, chain.is_forked) for chain in found)


@pytest.mark.parametrize("names", ["abc", "cab", "ac", "cca"])
def test_a_chain_is_its_latest_in_any_order_and_with_links_missing(names):
    assert chains(*(f"{name}.json" for name in names)) == [("c.json", False)]


def test_both_branches_of_a_fork_are_shown_without_their_trunk():
    assert chains("c.json", "branch.json") == [("branch.json", True), ("c.json", True)]


@pytest.mark.slow
def test_an_old_failure_does_not_fail_a_chain_that_has_recovered():
    status, page = portfolio("a.json", "b.json", "c.json")
    assert (status, rows(page)) == (0, [("c.json", "se cumple")])
    assert "3 informes; el anterior tuvo otro resultado" in " ".join(page.text.split())


@pytest.mark.slow
def test_the_worst_go_first_and_the_terminal_agrees_with_the_page(capsys):
    Path("broken.json").write_text("{")
    status, page = portfolio("c.json", "free.json", "broken.json", "branch.json")
    assert status == 3
    assert rows(page) == [
        ("branch.json", "no se cumple"),
        ("c.json", "se cumple"),  # its scores have moved
        ("broken.json", "no concluyente"),
        ("free.json", "sin criterios"),
    ]
    headline = "2 de 3 series necesitan atención. No se ha podido usar 1 fichero."
    assert capsys.readouterr().out.splitlines()[0] == page.select_one(".headline").text == headline
    assert page.text.count("bifurcada") == 2
    assert page.script is None
    assert TITLE in page.text


@pytest.mark.slow
def test_the_finding_is_in_the_words_of_the_reports_first_page():
    change = portfolio("b.json")[1].select_one("tbody td").text
    assert change.split() == text(informe.load("b.json"), "#summary .news").split()


@pytest.mark.slow
def test_an_edited_report_is_inconclusive_and_hides_no_other():
    document = json.loads(Path("branch.json").read_text(encoding="utf-8"))
    Path("branch.json").write_text(json.dumps(document | {"verdict": "met"}))
    status, page = portfolio("a.json", "branch.json")
    assert (status, rows(page)) == (4, [("branch.json", "no concluyente"), ("a.json", "se cumple")])
    assert "Modificado" in page.text


@pytest.mark.slow
def test_without_criteria_nothing_is_called_met_and_age_is_that_of_the_data(monkeypatch, capsys):
    today = datetime.datetime(2024, 4, 10, tzinfo=datetime.UTC)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(today.timestamp())))
    status, page = portfolio("free.json")
    assert status == 0
    assert "cumpl" not in page.main.text + capsys.readouterr().out
    assert page.select("tbody td")[-1].text.split() == ["10", "días", "datos", "de", "2024-03"]


@pytest.mark.parametrize("name", ["a #1?%20 ñ&\"'.json", "javascript:x.json"])
@pytest.mark.slow
def test_a_link_leads_from_the_pages_folder_to_a_file_of_any_name(name):
    Path("a.json").rename(name)
    Path("out").mkdir()
    [(address, _)] = rows(portfolio(name, target="out/cartera.html")[1])
    assert not set(address) & set(" #?:")
    assert Path("out", os.fsdecode(unquote_to_bytes(address))).samefile(name)


def test_the_workbook_keeps_text_as_text_and_links_to_the_report():
    assert main(["cartera", "free.json", "-o", "cartera.xlsx"]) == 0
    cells = {title.value: cell for title, cell in openpyxl.load_workbook("cartera.xlsx").active.columns}
    assert (cells["Título"].value, cells["Título"].data_type) == (TITLE, "s")
    assert cells["Resultado"].value == "sin criterios"
    assert cells["Fichero"].hyperlink.target == "free.json"


@pytest.mark.slow
def test_a_page_beside_the_json_is_linked_only_if_it_is_the_same_report_and_never_overwritten():
    informe.load("b.json").save("b.html", "a.html")
    before = Path("b.html").read_bytes()
    assert chains("a.json") == [("a.json", False)]
    assert chains("b.json") == chains("b.json", "b.html") == [("b.html", False)]
    assert main(["cartera", "b.json", "-o", "b.html"]) == 2
    assert Path("b.html").read_bytes() == before


@pytest.mark.slow
def test_the_first_releases_json_and_pdf_count_once_and_the_printed_portfolio_links_to_the_pdf():
    shutil.copytree(STORED, "old")
    files = ["old/informe.json", "old/informe.pdf", "old/anterior.json"]
    assert chains(*files) == chains(files[0]) == [("informe.pdf", False)]
    main(["cartera", *files, "-o", "cartera.pdf"])
    [page] = PdfReader("cartera.pdf").pages
    assert {link.get_object()["/A"]["/URI"] for link in page["/Annots"]} == {"old/informe.pdf"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.json"], "dónde escribir"),
        (["a.json", "-o", "x.csv"], "debe terminar en"),
        (["a.json", "-o", "a.json"], "no se sobrescribe"),
        ([*["a.json"] * (MOST_REPORTS + 1), "-o", "x.html"], f"admite {MOST_REPORTS}"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(arguments, cause, capsys):
    assert main(["cartera", *arguments]) == 2
    assert cause in capsys.readouterr().err
