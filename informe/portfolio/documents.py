"""The portfolio as a page, a PDF, a workbook and a few lines for the terminal."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from informe.errors import InputError
from informe.files.disk import write_all
from informe.maxima import MOST_REPORTS
from informe.messages import shortened
from informe.portfolio.overview import WORDING, Entry, Overview, Rejected, overview, read_chains
from informe.progress import announce, warn
from informe.report.outputs import check_outputs
from informe.report.pdf import print_page
from informe.report.sheets import Row
from informe.report.workbook import Link, workbook
from informe.results.provenance import today
from informe.settings.validation import Settings
from informe.wording.templating import environment, plain_macro
from informe.wording.terms import terms

SUFFIXES = (".html", ".pdf", ".xlsx")
_LONGEST_PATH = 120
_WIDTH, _HEIGHT = 100, 20  # of a trend's line
_LEAST_SPAN = 0.1  # of AUC in that height, so that noise looks flat


def content(overview: Overview, target: Path) -> bytes:
    """In the format of the target's suffix, with links that lead from its folder."""
    folder, suffix = target.parent, target.suffix.lower()
    if suffix == ".xlsx":
        rows = [_cells(row, folder) for row in overview.rows]
        return workbook({terms()["portfolio"]["sheet"]: rows}, overview.date)
    page = _page(overview, folder)
    if suffix == ".html":
        return page.encode()
    printed = print_page(page)
    if printed.warning:
        warn(printed.warning)
    return printed.content


def account(overview: Overview, written: Sequence[Path]) -> str:
    return plain_macro(Settings(), WORDING, "account", overview, written, _shown)


def _page(overview: Overview, folder: Path) -> str:
    from informe.report.typeface import font_faces  # a workbook needs no font tools

    engine = environment(Settings(), html=True)
    body = engine.get_template("portfolio/body.html").render(
        p=overview, link=partial(_link, folder=folder), points=_points, names=None
    )
    fonts = Markup(font_faces(body))
    return engine.get_template("portfolio/frame.html").render(p=overview, body=Markup(body), fonts=fonts)


def _cells(row: Entry | Rejected, folder: Path) -> Row:
    said = partial(plain_macro, Settings(), WORDING)
    link = _link(row.file, folder)
    if isinstance(row, Rejected):
        return {"file": link, "state": terms()["states"]["inconclusive"], "text": said("fault", row)}
    aucs = row.trend.aucs
    return {
        "file": link,
        "state": terms()["states"].get(row.verdict, terms()["portfolio"]["no_criteria"]),
        "title": row.title,
        "model": row.model,
        "main_change": row.change,
        "reports": row.trend.reports,
        "streak": row.trend.streak,
        "first_auc": aucs[0] if aucs else None,
        "last_auc": aucs[-1] if aucs else None,
        "period": row.period,
        "date": row.date.isoformat(),
        "age": row.age,
        "report_id": row.report_id,
        "text": terms()["portfolio"]["fork"] if row.is_forked else None,
    }


def _link(file: Path, folder: Path) -> Link:
    """Encoded from its bytes, so that no name reads as a scheme, a query or a fragment."""
    try:
        relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve()))
    except ValueError:  # on another of Windows' drives
        return Link(_shown(file), file.absolute().as_uri())
    return Link(_shown(relative), quote(os.fsencode(relative.as_posix())))


def _shown(file: Path) -> str:
    return shortened(file.as_posix(), _LONGEST_PATH)


def _points(aucs: Sequence[float]) -> str:
    """For an SVG polyline, whose y grows downwards."""
    middle, span = (max(aucs) + min(aucs)) / 2, max(max(aucs) - min(aucs), _LEAST_SPAN)
    step = _WIDTH / (len(aucs) - 1)
    heights = (_HEIGHT * (0.5 - (auc - middle) / span) for auc in aucs)
    return " ".join(f"{k * step:.1f},{height:.1f}" for k, height in enumerate(heights))


# MERGED: `informe cartera`: from the reports' files to the portfolio's.


def write_portfolio(reports: Sequence[Path], targets: Sequence[Path]) -> Overview:
    if len(reports) > MOST_REPORTS:
        raise InputError(
            f"Se han indicado {len(reports)} informes, y una cartera admite {MOST_REPORTS}. "
            "Basta el último de cada serie."
        )
    check_outputs(targets, reports, SUFFIXES)
    chains, rejected = read_chains(reports)
    check_outputs(targets, [chain.file for chain in chains], SUFFIXES)  # those found beside the inputs
    announce("Escribiendo")
    found = overview(chains, rejected, today())
    write_all({target: content(found, target) for target in targets})
    return found
