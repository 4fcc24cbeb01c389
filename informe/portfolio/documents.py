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
from informe.messages import Message, shortened
from informe.portfolio.overview import WORDING, ChainRow, Overview, Rejected, overview, read_chains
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


def write_portfolio(reports: Sequence[Path], targets: Sequence[Path]) -> Overview:
    """Read the reports, write their portfolio to each target, and return what it says."""
    if len(reports) > MOST_REPORTS:
        raise InputError("too_many_reports", count=len(reports), most=MOST_REPORTS)
    check_outputs(targets, reports, SUFFIXES)
    chains, rejected = read_chains(reports)
    check_outputs(targets, [chain.file for chain in chains], SUFFIXES)  # those portfolio beside the inputs
    announce(Message("step_writing"))
    portfolio = overview(chains, rejected, today())
    write_all({target: _content(portfolio, target) for target in targets})
    return portfolio


def _content(overview: Overview, target: Path) -> bytes:
    """Render the portfolio in the format of the target's suffix, with links that lead from its folder."""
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


def terminal_summary(overview: Overview, written: Sequence[Path]) -> str:
    """Word the portfolio's verdict, the reports that need attention and the files written."""
    return plain_macro(Settings(), WORDING, "summary", overview, written, _shortened_path)


def _page(overview: Overview, folder: Path) -> str:
    """Render the portfolio as one HTML page, with the fonts that it needs embedded."""
    from informe.report.typeface import font_faces  # a workbook needs no font tools

    engine = environment(Settings(), html=True)
    body = engine.get_template("portfolio/body.html").render(
        p=overview, link=partial(_link, folder=folder), points=_points, names=None
    )
    fonts = Markup(font_faces(body))
    return engine.get_template("portfolio/frame.html").render(p=overview, body=Markup(body), fonts=fonts)


def _cells(row: ChainRow | Rejected, folder: Path) -> Row:
    """Return the workbook's row for a chain or for a rejected file."""
    link = _link(row.file, folder)
    if isinstance(row, Rejected):
        fault = plain_macro(Settings(), WORDING, "fault", row)
        return {"file": link, "state": terms()["states"]["inconclusive"], "text": fault}
    aucs = row.trend.aucs
    return {
        "file": link,
        "state": terms()["states"].get(row.verdict, terms()["portfolio"]["no_criteria"]),
        "warnings_raised": row.warnings_raised,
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
    """Link from a folder to a file, percent-encoded so that no name reads as a scheme or a query."""
    try:
        relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve()))
    except ValueError:  # on another of Windows' drives
        return Link(_shortened_path(file), file.absolute().as_uri())
    return Link(_shortened_path(relative), quote(os.fsencode(relative.as_posix())))


def _shortened_path(file: Path) -> str:
    return shortened(file.as_posix(), _LONGEST_PATH)


def _points(aucs: Sequence[float]) -> str:
    """Return the points of the SVG polyline that draws a trend of AUCs. Its y grows downwards."""
    middle, span = (max(aucs) + min(aucs)) / 2, max(max(aucs) - min(aucs), _LEAST_SPAN)
    step = _WIDTH / (len(aucs) - 1)
    heights = (_HEIGHT * (0.5 - (auc - middle) / span) for auc in aucs)
    return " ".join(f"{k * step:.1f},{height:.1f}" for k, height in enumerate(heights))
