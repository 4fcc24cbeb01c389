import datetime
import json
import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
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


def notified(*files):
    status = main(["cartera", *map(str, files), "-o", "cartera.json"])
    return status, json.loads(Path("cartera.json").read_text(encoding="utf-8"))


def set_today(monkeypatch, day):
    midnight = datetime.datetime.fromisoformat(day).replace(tzinfo=datetime.UTC)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(midnight.timestamp())))


def monthly(monkeypatch, separations, lacking=(), **options):
    """Audit on the first of each month of 2026, into the folder `m`. Some months lack their outcomes."""
    Path("m").mkdir()
    for month, separation in enumerate(separations, 1):
        set_today(monkeypatch, f"2026-{month:02}-01")
        data = generated(seed=month, m=2.0)
        if separation < 2:  # the same scores, and outcomes that follow them less
            data["real"][:200] = np.random.default_rng(month).permutation(data["real"][:200])
        if month in lacking:
            data["real"] = [None] * 400
        earlier = f"m/{month - 1}.json" if month > 1 else None
        informe.evaluate(data, models="m", previous_report=earlier, **options).save(f"m/{month}.json")


def chains(*files):
    found, rejected = read_chains([Path(file) for file in files])
    assert rejected == []
    return sorted((chain.file.name, chain.is_forked) for chain in found)


@pytest.mark.parametrize("names", ["abc", "cab", "ac", "cca"])
@pytest.mark.slow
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
    told = capsys.readouterr().out.splitlines()
    assert told[0] == page.select_one(".headline").text == headline
    assert told[-2] == "Criterios: 1 no los cumple; 1 queda en duda; 1 no tiene ninguno; 1 los cumple."
    assert page.text.count("bifurcada") == 2
    assert page.script is None
    assert TITLE in page.text


@pytest.mark.slow
def test_the_finding_is_in_the_words_of_the_reports_first_page():
    change = portfolio("b.json")[1].select_one("tbody td").text
    assert change.split() == text(informe.load("b.json"), "#summary .news").split()


def test_a_first_report_without_criteria_needs_attention_if_its_model_has_fallen():
    before, now = generated(2000, m=1.5), generated(2000, seed=1, m=0.8)
    data = {key: np.concatenate([before[key], now[key]]) for key in before}
    data["muestra"] = ["desarrollo"] * 2000 + ["posterior"] * 2000
    informe.evaluate(data, models="m", partition={"muestra": "posterior"}).save("fallen.json")
    _, page = notified("a.json", "fallen.json", "free.json")
    assert (page["headline"], page["needing_attention"]) == ("1 de 3 series necesita atención.", 1)
    assert [chain["needs_attention"] for chain in page["chains"]] == [True, False, False]
    assert (page["chains"][0]["file"], page["chains"][0]["finding"]["code"]) == ("fallen.json", "fall")
    assert "funciona peor en la muestra «posterior» que en «desarrollo»" in page["chains"][0]["message"]


@pytest.mark.parametrize(("criteria", "verdict"), [("auc>=0,8", "not_met"), (None, None)])
@pytest.mark.slow
def test_a_failure_and_its_alarm_stand_through_a_month_with_no_outcomes(criteria, verdict, monkeypatch):
    monthly(monkeypatch, [2, 1, 2], lacking=[3], criteria=criteria)
    status, page = notified("m")
    [chain] = page["chains"]
    assert (status, chain["verdict"], chain["verdict_date"]) == (3, verdict, verdict and "2026-02-01")
    assert ("auc", "2026-02-01") in [(alarm["figure"], alarm["date"]) for alarm in chain["alarms"]]
    assert (chain["needs_attention"], chain["finding"]["gravity"]) == (True, "failure")


def test_a_pass_stands_through_a_month_with_no_outcomes_and_says_its_date(monkeypatch):
    monthly(monkeypatch, [2, 2, 2], lacking=[3], criteria="auc>=0,8")
    status, page = notified("m")
    [chain] = page["chains"]
    assert (status, chain["verdict"], chain["needs_attention"]) == (0, "met", False)
    assert "se cumple, según el informe del 1 feb 2026" in " ".join(chain["message"].split())


@pytest.mark.slow
def test_a_sound_chain_needs_attention_only_once_it_is_overdue(monkeypatch):
    monthly(monkeypatch, [2, 2, 2], criteria="auc>=0,8")
    assert notified("m")[1]["headline"] == "La única serie no necesita atención."
    set_today(monkeypatch, "2026-05-01")
    status, page = notified("a.json", "m")
    chain = page["chains"][0]
    assert (status, page["needing_attention"], chain["overdue"]) == (0, 1, True)
    assert chain["due_date"] == "2026-04-01"
    assert "cada 31 días, y lleva 61 días sin ninguno" in " ".join(chain["message"].split())


def test_a_folder_of_histories_has_a_row_for_each_and_an_empty_one_is_not_passed_over():
    for folder, names in {"one": ["a.json", "b.json"], "two": ["free.json"], "never": []}.items():
        Path("all", folder).mkdir(parents=True)
        Path("all", folder, ".hidden.json").touch()
        for name in names:
            shutil.copy(name, Path("all", folder))
    status, page = notified("all")
    assert [chain["file"] for chain in page["chains"]] == ["all/one/b.json", "all/two/free.json"]
    assert (status, [each["file"] for each in page["rejected"]]) == (3, ["all/never"])
    assert notified("all/two", "all/never")[0] == 4


@pytest.mark.slow
def test_only_the_latest_report_of_a_folder_of_history_is_read():
    for seed in range(3):
        latest = informe.evaluate(generated(seed=seed), models="m", history_folder="kept")
    min(Path("kept").glob("[0-9]*.json")).write_text("{")
    status, page = notified("kept")
    assert (status, [chain["report_id"] for chain in page["chains"]]) == (0, [latest.results.report_id])


@pytest.mark.slow
def test_a_portfolio_written_among_its_reports_is_not_read_as_one():
    assert notified(".") == notified(".") == notified(*Path().glob("*.json"))


def test_every_key_of_the_json_is_documented():
    manual = (ROOT / "docs" / "audit.md").read_text(encoding="utf-8")
    notified("b.json", "missing.json")
    keys = set(re.findall(r'"(\w+)": ', Path("cartera.json").read_text(encoding="utf-8")))
    assert {"figure", "step"} <= keys <= set(re.findall(r"`(\w+)(?:\[\])?`", manual))


@pytest.mark.parametrize("schema", ["schema-1", "schema-2"])
def test_a_sound_audit_of_an_earlier_release_needs_no_attention(schema):
    status, page = notified(STORED.with_name(schema))
    [chain] = page["chains"]
    assert (status, chain["verdict"], chain["needs_attention"], chain["alarms"]) == (0, "met", False, [])


@pytest.mark.slow
def test_an_edited_report_is_inconclusive_and_hides_no_other():
    document = json.loads(Path("branch.json").read_text(encoding="utf-8"))
    Path("branch.json").write_text(json.dumps(document | {"verdict": "met"}))
    status, page = portfolio("a.json", "branch.json")
    assert (status, rows(page)) == (4, [("branch.json", "no concluyente"), ("a.json", "se cumple")])
    assert "Modificado" in page.text


@pytest.mark.slow
def test_without_criteria_nothing_is_called_met_and_age_is_that_of_the_data(monkeypatch, capsys):
    set_today(monkeypatch, "2024-04-10")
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
        ([".", "-o", "a.json"], "no se sobrescribe"),
        ([*["a.json"] * (MOST_REPORTS + 1), "-o", "x.html"], f"admite {MOST_REPORTS}"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(arguments, cause, capsys):
    assert main(["cartera", *arguments]) == 2
    assert cause in capsys.readouterr().err
