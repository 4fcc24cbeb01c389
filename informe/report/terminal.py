"""The few lines that the command prints when it is done."""

from collections.abc import Sequence
from pathlib import Path

from informe.results import Results
from informe.wording.templating import environment


def summary(results: Results, written: Sequence[Path]) -> str:
    engine = environment(results.settings, html=False)
    text = engine.get_template("terminal.j2").render(r=results, written=[str(path) for path in written])
    return "\n".join(" ".join(line.split()) for line in text.split("¶") if line.strip())
