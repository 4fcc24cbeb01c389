"""How long each screen of `informe abrir` takes on 100,000 rows, from a real server on loopback.

The data have two models, and the server is started eight seconds before. Each figure is the median of three
runs. Only the upload parses a workbook; later steps reuse the sheet.
"""

import subprocess
import sys
import tempfile
import time
from http import HTTPStatus
from pathlib import Path
from statistics import median
from urllib.request import Request, urlopen

import pandas as pd
from cases import predictions
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

ROWS = 100_000
RUNS = 3
TARGET = 1.5  # seconds, for each step before the report
CHOOSING = 8  # seconds that someone takes to find the file, while the worker warms up
REPORT = "The report"


def visit(address: str, form: dict[str, object] | None = None) -> tuple[str, float]:
    """Ask for a screen until it is ready. Return where it led, and the seconds that it took."""
    request = Request(address)
    if form:
        boundary, body = encode_multipart(form)
        request = Request(address, body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})
    start = time.perf_counter()
    while True:
        with urlopen(request) as response:
            response.read()
        if response.status != HTTPStatus.ACCEPTED:
            return response.url, time.perf_counter() - start
        request = Request(response.url)


def journey(path: Path) -> dict[str, float]:
    """Take a file to its report in a new server, and return the seconds of each step."""
    line = [sys.executable, "-m", "informe", "abrir", "--sin-navegador"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address, seconds = server.stdout.readline().strip(), {}
            time.sleep(CHOOSING)
            with path.open("rb") as file:
                upload = {"data": FileStorage(file, path.name)}
                screen, seconds["Upload, and what was understood"] = visit(f"{address}inicio", upload)
            work = screen.removesuffix("datos")
            correction = {"shown": "positive", "positive": "1"}
            _, seconds["A changed answer"] = visit(f"{work}opciones/data", correction)
            _, seconds["Costs"] = visit(f"{work}costes")
            _, seconds["More options"] = visit(f"{work}opciones")
            costs = {"shown": ["cost_fp", "cost_fn"], "cost_fp": "1", "cost_fn": "20"}
            _, seconds[REPORT] = visit(f"{work}opciones/report", costs)
            return seconds
        finally:
            server.terminate()


def main() -> int:
    frame = pd.DataFrame(predictions(ROWS, 2))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "datos.csv"), Path(folder, "datos.xlsx")]
        frame.to_csv(paths[0], index=False)
        frame.to_excel(paths[1], index=False)
        runs = [[journey(path) for _ in range(RUNS)] for path in paths]
    print("| Step | CSV | Workbook |\n|---|---|---|")
    slowest = 0.0
    for step in runs[0][0]:
        medians = [median(run[step] for run in of_a_file) for of_a_file in runs]
        print(f"| {step} | {' | '.join(f'{seconds:.2f} s' for seconds in medians)} |")
        if step != REPORT:
            slowest = max(slowest, *medians)
    return int(slowest > TARGET)


if __name__ == "__main__":
    sys.exit(main())
