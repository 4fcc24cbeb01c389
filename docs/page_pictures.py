"""Writes pictures/abrir-*.png: it opens the local page, and takes the sample of biopsies to its costs."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

PICTURES = Path(__file__).resolve().parent / "pictures"
WIDTH, MARGIN = 1000, 28


def photograph(page: Page, name: str, last: str) -> None:
    """Save the screen down to an element, in few colours so that its file is small."""
    box = page.locator(last).first.bounding_box()
    page.wait_for_load_state()
    page.mouse.move(0, 0)
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + MARGIN}
    picture = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True))).convert("RGB")
    picture = picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(PICTURES / f"abrir-{name}.png", optimize=True)


def walk(page: Page, address: str) -> None:
    """Go through the first three screens, and photograph each."""
    page.goto(address)
    photograph(page, "inicio", ".choices")
    page.get_by_role("button", name="Biopsias").click()
    photograph(page, "datos", ".unless-correcting")
    page.get_by_role("link", name="Es correcto").click()
    page.locator("[name=cost_fn]").fill("20")
    page.locator("[name=cost_fp]").fill("1")
    page.locator("[name=cost_fp]").blur()
    photograph(page, "costes", ".actions")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "informe", "abrir", "--sin-navegador"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
            walk(browser.new_page(viewport={"width": WIDTH, "height": 900}), server.stdout.readline().strip())
        finally:
            server.terminate()
