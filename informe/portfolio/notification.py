"""The portfolio as JSON, with what a scheduler needs to notify someone. docs/audit.md lists its keys."""

import datetime
import json
from collections.abc import Callable
from pathlib import Path

from informe.portfolio.chains import FORMAT
from informe.portfolio.overview import WORDING, ChainRow, Overview
from informe.report.gravest import GravestFinding
from informe.settings.validation import Settings
from informe.wording.templating import plain_macro


def notification(overview: Overview, path_of: Callable[[Path], str]) -> str:
    """Write the portfolio as JSON. It is ASCII, so that a file's name survives whatever its encoding."""
    document = {
        "format": FORMAT,
        "date": overview.date,
        "headline": _worded("headline", overview),
        "needing_attention": len(overview.needing_attention) + len(overview.rejected),
        "verdict": overview.verdict,
        "chains": [{"file": path_of(row.file)} | _chain(row) for row in overview.entries],
        "rejected": [
            {"file": path_of(each.file), "message": _worded("fault", each)} for each in overview.rejected
        ],
    }
    return json.dumps(document, indent=1, default=datetime.date.isoformat) + "\n"


def _chain(row: ChainRow) -> dict[str, object]:
    """Return a chain's row under the keys that the JSON promises."""
    return {
        "report_id": row.report_id,
        "title": row.title,
        "model": row.model,
        "date": row.date,
        "period": row.period,
        "needs_attention": row.needs_attention,
        "message": _worded("message", row),
        "finding": _finding(row.finding) if row.finding else None,
        "verdict": row.verdict,
        "verdict_date": row.verdict_date,
        "alarms": [
            alarm.model_dump(include={"figure", "model", "column", "group"}) | {"date": date}
            for alarm, date in row.alarms
        ],
        "overdue": row.is_overdue,
        "due_date": row.rhythm.due if row.rhythm else None,
        "forked": row.is_forked,
    }


def _finding(finding: GravestFinding) -> dict[str, object]:
    return {
        "code": finding.code,
        "gravity": finding.gravity.name.lower(),
        "text": finding.text,
        "step": finding.step or None,
    }


def _worded(macro: str, subject: object) -> str:
    return plain_macro(Settings(), WORDING, macro, subject)
