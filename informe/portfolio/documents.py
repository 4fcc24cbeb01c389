"""The portfolio as a page, a PDF, a workbook, a JSON and a few lines for the terminal."""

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
from informe.portfolio.chains import Rejected, read_chains, report_files
from informe.portfolio.notification import notification
from informe.portfolio.overview import WORDING, ChainRow, Overview, overview
from informe.progress import announce, warn
from informe.report.outputs import check_outputs
from informe.report.pdf import print_page
from informe.report.sheets import Row
from informe.report.workbook import Link, workbook
from informe.results.provenance import today
from informe.settings.validation import Settings
from informe.wording.templating import environment, plain_macro
from informe.wording.terms import terms

SUFFIXES = (".html", ".pdf", ".xlsx", ".json")
_LONGEST_PATH = 120
_WIDTH, _HEIGHT = 100, 20  # of a trend's line
_LEAST_SPAN = 0.1  # of AUC in that height, so that noise looks flat


def write_portfolio(paths: Sequence[Path], targets: Sequence[Path]) -> Overview:
    """Read the reports in some files and folders, write their portfolio to each target, and return it."""
    if len(paths) > MOST_REPORTS:
        raise InputError("too_many_reports", count=len(paths), most=MOST_REPORTS)
    reports = report_files(paths)
    check_outputs(targets, reports, SUFFIXES)
    chains, rejected = read_chains(reports)
    if not chains and not rejected:
        raise InputError("portfolio_needs_operands")
    check_outputs(targets, [chain.file for chain in chains], SUFFIXES)  # the pages found beside the inputs
    announce(Message("step_writing"))
    portfolio = overview(chains, rejected, today())
    write_all({target: _content(portfolio, target) for target in targets})
    return portfolio


def _content(overview: Overview, target: Path) -> bytes:
    """Render the portfolio in the format of the target's suffix, with links that lead from its folder."""
    folder, suffix = target.parent, target.suffix.lower()
    if suffix == ".json":
        return notification(overview, lambda file: _relative(file, folder).as_posix()).encode()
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
        state = terms()["states"]["inconclusive"]
        return {"file": link, "needs_attention": True, "state": state, "finding": fault}
    aucs = row.trend.aucs
    return {
        "file": link,
        "needs_attention": row.needs_attention,
        "state": terms()["states"].get(row.verdict, terms()["portfolio"]["no_criteria"]),
        "verdict_date": row.verdict_date.isoformat() if row.verdict_date else None,
        "warnings_raised": row.warnings_raised,
        "title": row.title,
        "model": row.model,
        "finding": row.finding.text if row.finding else row.news,
        "is_overdue": row.is_overdue,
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
    path = _relative(file, folder)
    address = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return Link(_shortened_path(path), address)


def _relative(file: Path, folder: Path) -> Path:
    """Return the path from a folder to a file, or its absolute path if there is none."""
    try:
        return Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve()))
    except ValueError:  # on another of Windows' drives
        return file.absolute()


def _shortened_path(file: Path) -> str:
    return shortened(file.as_posix(), _LONGEST_PATH)


def _points(aucs: Sequence[float]) -> str:
    """Return the points of the SVG polyline that draws a trend of AUCs. Its y grows downwards."""
    middle, span = (max(aucs) + min(aucs)) / 2, max(max(aucs) - min(aucs), _LEAST_SPAN)
    step = _WIDTH / (len(aucs) - 1)
    heights = (_HEIGHT * (0.5 - (auc - middle) / span) for auc in aucs)
    return " ".join(f"{k * step:.1f},{height:.1f}" for k, height in enumerate(heights))
