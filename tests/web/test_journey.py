"""From a file to its report, in a real browser and against `informe abrir` itself. All data are synthetic."""

import json
import re
import shlex
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import chromium
from playwright.sync_api import expect

from informe.cli import main
from informe.options import OPTIONS

pytestmark = pytest.mark.slow
NARROW = 360
# A flag, a keyword or a code.
JARGON = re.compile("|".join([r"--[a-z]", r"\b[a-z]+_[a-z]+\b", *(f"«{keyword}»" for keyword in OPTIONS)]))
TOGGLE_FOLDS = "document.querySelectorAll('details').forEach((each) => each.open = !each.open)"
PATIENCE = 60_000  # milliseconds, for a busy machine


class Server:
    """One `informe abrir` for all the tests. It is started again only if a test has ended it."""

    process = None

    def address(self):
        if self.process is None:
            command = [sys.executable, "-m", "informe", "abrir", "--sin-navegador"]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
            self._address = next(
                found[0] for line in self.process.stdout if (found := re.search(r"http\S+", line))
            )
        return self._address

    def end(self):
        if self.process:
            self.process.terminate()
            self.process.communicate()
            self.process = None


@pytest.fixture(scope="module")
def server():
    server = Server()
    server.address()  # it starts while the browser does
    yield server
    server.end()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as launched:
        yield launched
    expect.set_options(timeout=None)


@pytest.fixture
def start(server, browser, tmp_path, monkeypatch):
    """Opens the first screen, and fails the test if a script fails or anything is fetched from outside."""
    faults, contexts = [], []
    monkeypatch.chdir(tmp_path)

    def opened(**options):
        address = server.address()
        contexts.append(browser.new_context(viewport={"width": NARROW, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def at(page, heading, audit=False):
    """Wait for a screen, and check that it is plain, fits a telephone and, if asked, is accessible."""
    expect(page.locator("h1")).to_contain_text(heading)
    page.wait_for_load_state()
    assert JARGON.findall(page.locator("body").inner_text()) == []
    if audit:
        page.evaluate(TOGGLE_FOLDS)
        found = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response
        assert [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]] == []
        assert JARGON.findall(page.locator("body").inner_text()) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW
        page.evaluate(TOGGLE_FOLDS)


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def comparable(text):
    """The results, id included, without when they were made or the notices' wording, which names flags."""
    results = json.loads(text)
    return results | {"provenance": None, "notices": [each["code"] for each in results["notices"]]}


def on_the_page(page):
    at(page, "Su informe está listo")
    return comparable(page.request.get(page.url.removesuffix("informe") + "descargas/json").text())


def by_command(line, folder):
    assert main([*shlex.split(line)[1:], "-o", str(folder / "orden.json")]) == 0
    return comparable((folder / "orden.json").read_text(encoding="utf-8"))


def clinical_sheet(path):
    """120 patients as someone would type them: a title, several spellings, four pending and some limits."""
    random, book = np.random.default_rng(1), openpyxl.Workbook()
    book.active.append(["Troponina en urgencias (datos sintéticos)"])
    book.active.append([])
    book.active.append(["Paciente", "Sexo", "Troponina", "Infarto"])
    for k in range(120):
        is_ill = k % 3 == 0
        level = round(float(random.lognormal(-1.5 if is_ill else -3.8, 1.1)), 2)
        outcome = "pendiente" if k % 30 == 7 else ["Sí", "sí"][k % 2] if is_ill else "No"
        book.active.append([f"P{k:03}", "MH"[k % 2], "<0,01" if level <= 0.01 else level, outcome])
    book.save(path)
    return path


def bank_file(path, seed=2):
    """400 loans, with semicolons, decimal commas and Windows' encoding."""
    random = np.random.default_rng(seed)
    risks, amounts = random.beta(1.2, 5, 400), random.integers(1000, 20_000, 400)
    rows = [
        f"{k};{risk:.4f};{amount};{'Sí' if random.random() < risk else 'No'}".replace(".", ",")
        for k, (risk, amount) in enumerate(zip(risks, amounts, strict=True))
    ]
    path.write_text("\n".join(["Operación;PD;Importe;Impago", *rows]), encoding="cp1252")
    return path


def test_a_hand_typed_sheet_reaches_the_results_of_the_command(start, tmp_path):
    page = start()
    at(page, "¿Cuánto acierta", audit=True)
    page.get_by_label("Suelte aquí").set_input_files(clinical_sheet(tmp_path / "urgencias.xlsx"))
    at(page, "Una pregunta antes de seguir", audit=True)
    press(page, "La clase real es «Infarto»")
    press(page, "«pendiente» quiere decir «No»")
    expect(page.locator(".facts")).to_contain_text("120")
    page.get_by_role("button", name="Deshacer").last.click()
    press(page, "«pendiente» indica que no se conoce el resultado")
    at(page, "Esto es lo que se ha entendido", audit=True)
    facts = page.locator(".facts")
    for fact in ("«Infarto»", "«Troponina»", "116", "en la fila 3", "Quedan fuera 4 filas"):
        expect(facts).to_contain_text(fact)
    press(page, "Es correcto")
    press(page, "Diagnóstico")
    page.get_by_label("Un enfermo no detectado", exact=True).fill("20")
    page.get_by_label("Una falsa alarma", exact=True).fill("1,5")
    at(page, "¿Cuánto cuesta cada error?", audit=True)
    page.keyboard.press("Enter")
    results = on_the_page(page)
    at(page, "Su informe está listo", audit=True)
    expect(page.frame_locator("iframe").locator("#summary")).to_contain_text("pacientes")
    typed = "--real Infarto --sin-dato pendiente --contexto salud --coste-fn 20 --coste-fp 1,5"
    assert results == by_command(f"informe generar urgencias.xlsx {typed}", tmp_path)


def test_a_banks_file_reaches_the_results_of_the_command_and_is_repeated_next_month(start, tmp_path):
    page = start()
    page.get_by_label("Suelte aquí").set_input_files(bank_file(tmp_path / "enero.csv"))
    press(page, "La clase real es «Impago»")
    press(page, "Es correcto")
    press(page, "Crédito")
    page.get_by_label("Un rechazo indebido", exact=True).fill("600")
    page.get_by_text("Es distinto en cada caso").first.click()
    page.get_by_label("Columna con el coste de un impago no previsto").select_option("Importe")
    page.get_by_label("Moneda").select_option("EUR")
    press(page, "Más opciones")
    at(page, "Más opciones", audit=True)
    page.get_by_text("El umbral que se usa hoy").click()
    page.get_by_label("Umbral en uso: PD").fill("20%")
    page.get_by_text("El encabezado y el aspecto").click()
    page.get_by_label("Solo el resumen").check()
    press(page, "Guardar y ver el informe")
    results = on_the_page(page)
    typed = "--real Impago --contexto credito --coste-fp 600 --coste-fn Importe --moneda EUR --umbral PD=20%"
    assert results == by_command(f"informe generar enero.csv {typed}", tmp_path)

    press(page, "Repetirlo otro día")
    at(page, "Repetirlo otro día")
    assert results == by_command(page.locator("#command").text_content(), tmp_path)
    with page.expect_download() as download:
        press(page, "Guardar mis respuestas")
    download.value.save_as(tmp_path / "informe.toml")
    assert results == by_command("informe generar --config informe.toml", tmp_path)

    press(page, "empezar otro")
    press(page, "Repetir un informe con datos nuevos")
    page.get_by_label("Sus respuestas guardadas").set_input_files(tmp_path / "informe.toml")
    page.get_by_label("Los datos nuevos").set_input_files(bank_file(tmp_path / "febrero.csv", seed=3))
    press(page, "Continuar")
    press(page, "Es correcto")
    expect(page.get_by_label("Un rechazo indebido", exact=True)).to_have_value("600")
    expect(page.get_by_label("Columna con el coste de un impago no previsto")).to_have_value("Importe")


def test_many_classes_reach_the_results_of_the_command_without_any_script(start, tmp_path):
    random, classes = np.random.default_rng(4), ["leve", "grave", "crítico"]
    rows = [f"{real},{real if random.random() < 0.7 else random.choice(classes)}" for real in classes * 50]
    (tmp_path / "triaje.csv").write_text("\n".join(["real,prediccion", *rows]), encoding="utf-8")
    (tmp_path / "costes.csv").write_text(
        "real,leve,grave,crítico\nleve,0,1,1\ngrave,1,0,1\ncrítico,9,1,0", encoding="utf-8"
    )
    page = start(java_script_enabled=False)
    page.get_by_label("Suelte aquí").set_input_files(tmp_path / "triaje.csv")
    press(page, "Continuar")
    press(page, "Es correcto")
    page.get_by_label("Unas confusiones son peores").check()
    page.get_by_label("Era «crítico» y dijo «leve»").fill("9")
    press(page, "Ver el informe")
    expect(page.locator(".fault")).to_contain_text("Quedan casillas vacías")
    for cell in page.locator("[name=cell]").all():
        cell.fill(cell.input_value() or "1")
    at(page, "¿Cuánto cuesta cada error?")
    press(page, "Ver el informe")
    assert on_the_page(page) == by_command("informe generar triaje.csv --matriz-costes costes.csv", tmp_path)


def test_a_wrong_file_is_told_and_another_may_be_dropped(start, tmp_path):
    page = start()
    (tmp_path / "foto.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    page.get_by_label("Suelte aquí").set_input_files(tmp_path / "foto.png")
    at(page, "No se puede leer este fichero", audit=True)
    expect(page.locator("#question")).to_contain_text("foto.png")
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "enero.csv"));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(drop, bank_file(tmp_path / "enero.csv").read_text(encoding="cp1252"))
    expect(page.get_by_role("columnheader", name="Operación")).to_be_visible()


def test_a_reload_loses_nothing_and_a_lost_server_is_told(start, server, tmp_path):
    page = start()
    page.get_by_label("Suelte aquí").set_input_files(bank_file(tmp_path / "enero.csv"))
    press(page, "La clase real es «Impago»")
    press(page, "Es correcto")
    cost = page.get_by_label("Una falsa alarma", exact=True)
    cost.fill("mucho")
    press(page, "Ver el informe")
    expect(page.locator(".fault")).to_contain_text("«mucho» no es un número")
    page.reload()
    expect(cost).to_have_value("mucho")
    page.get_by_role("link", name="Datos").click()
    at(page, "Esto es lo que se ha entendido")
    page.go_back()
    expect(cost).to_have_value("mucho")

    cost.fill("5")
    page.reload()  # before it is sent
    expect(cost).to_have_value("5")

    server.end()
    press(page, "Ver el informe")
    expect(page.locator("#notices")).to_contain_text("El programa se ha cerrado")
    expect(cost).to_have_value("5")
