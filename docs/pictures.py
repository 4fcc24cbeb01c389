"""Writes the guides' pictures: it runs their commands, and photographs parts of the pages that they write."""

import io
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent
AUDITS = "examples/monthly-audit"
AUDIT_DAY = "1783209600"  # 5 July 2026, so that the portfolio's data are as recent as in its guide
MARGIN = 12

# Each picture's page, and the first and the last element that it shows.
PICTURES = {
    "prueba-matriz": ("prueba.html", "#matrices table", "#matrices table"),
    "prueba-resumen": ("consulta.html", "#summary .verdict", "#summary .icons"),
    "credito-criterios": ("validacion.html", "#criteria .table", "#criteria .table"),
    "credito-segmento": ("validacion.html", "#segments h2", "#segments .table"),
    "auditoria-resumen": (f"{AUDITS}/junio.html", "#summary .alert", "#summary .verdict"),
    "auditoria-cartera": (f"{AUDITS}/cartera.html", ".verdict", ".portfolio"),
    "texto-matrices": ("comparacion.html", "#matrices .table", "#matrices .table"),
    "texto-resumen": ("reparto.html", "#summary .verdict", "#summary .tiles"),
}


def follow(guide: Path, folder: Path) -> None:
    """Run in the folder those commands of a guide that lead to an HTML page."""
    script = "".join(re.findall(r"```sh\n(.*?)```", guide.read_text(encoding="utf-8"), re.DOTALL))
    lines = re.findall(r"^(?:cd .*|python .*|informe iniciar .*|informe .*\.html)", script, re.MULTILINE)
    environment = os.environ | {"SOURCE_DATE_EPOCH": AUDIT_DAY}
    # A criterion that is not met gives a status other than 0. A page that is missing fails later.
    subprocess.run(["sh", "-c", "\n".join(lines)], cwd=folder, env=environment, stdout=subprocess.DEVNULL)


def photograph(page: Page, first: str, last: str) -> Image.Image:
    """Return the part of the page between two elements, in few colours so that its file is small."""
    boxes = [page.locator(first).first.bounding_box(), page.locator(last).last.bounding_box()]
    left, top = (min(box[axis] for box in boxes) - MARGIN for axis in "xy")
    right = max(box["x"] + box["width"] for box in boxes) + MARGIN
    bottom = max(box["y"] + box["height"] for box in boxes) + MARGIN / 2
    clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    picture = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))
    return picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        for source in ("examples", "sample_data"):
            shutil.copytree(DOCS.parent / source, folder / source, ignore=shutil.ignore_patterns("historial"))
        for guide in (DOCS / "guias").glob("*.md"):
            follow(guide, folder)
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 860, "height": 900})
        for picture, (file, first, last) in PICTURES.items():
            page.goto((folder / file).as_uri())
            photograph(page, first, last).save(DOCS / "pictures" / f"{picture}.png", optimize=True)
