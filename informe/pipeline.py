"""The one way through: data, cases, findings, results, report."""

import os
from pathlib import Path
from typing import Any

from informe.analysis.binary import binary_findings
from informe.analysis.multiclass import multiclass_findings
from informe.analysis.notices import doubts, notices
from informe.cases import BinaryCases
from informe.files import read_bytes
from informe.provenance import provenance
from informe.reading.assembly import read_cases
from informe.reading.sources import paths_in
from informe.report import Report
from informe.results import Results
from informe.results.storage import from_json
from informe.settings import Settings, validated


def evaluate(data: Any, **options: Any) -> Report:
    """Judge the models in `data`: a path, a list of paths, a data frame or a dict of arrays.

    The options are those of `informe generar`, under their English names (see docs/options.md)::

        evaluate(frame, truth="fraude", models=["bosque", "logistica"], cost_fp=5, cost_fn=120)

    Raises InputError when the data or the options cannot give a trustworthy report.
    """
    settings = validated(options)
    return Report(analyse(data, settings), inputs=[*paths_in(data), *settings.paths().values()])


def load(path: str | os.PathLike[str]) -> Report:
    """The report of stored results. The data are not needed."""
    return Report(from_json(read_bytes(Path(path)), Path(path).name))


def analyse(data: Any, settings: Settings) -> Results:
    reading = read_cases(data, settings)
    cases, settings = reading.cases, reading.settings
    in_doubt = doubts(reading.data, settings)
    if isinstance(cases, BinaryCases):
        findings = binary_findings(cases, settings, bool(in_doubt))
    else:
        findings = multiclass_findings(cases, bool(in_doubt))
    return Results(
        **dict(findings),
        provenance=provenance(),
        settings=settings.without_folders(),
        data=reading.data,
        notices=notices(reading, findings, settings),
        doubts=in_doubt,
    )
