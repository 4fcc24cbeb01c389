"""When a report was made, and with what."""

import datetime
import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from informe.errors import InputError
from informe.results import Provenance
from informe.settings.validation import Settings

_PROGRAMS = ("informe", "numpy", "pyarrow", "matplotlib", "weasyprint")


def provenance(settings: Settings) -> Provenance:
    """Describe a report made now with these settings. Its checksums are added with its id."""
    own_templates = settings.templates is not None
    return Provenance(
        date=today(),
        versions=versions(),
        own_templates=own_templates,
        stock_notices=own_templates and not has_own_sentences(settings),
        wording_checksum=None,
    )


def has_own_sentences(settings: Settings) -> bool:
    """Tell whether the user's templates replace any of those of plain text, which word the notices."""
    return settings.templates is not None and any(Path(settings.templates).glob("text/*.j2"))


@cache
def versions() -> dict[str, str]:
    """Return the installed versions of informe, Python and the libraries that shape a report."""
    return {name: version(name) for name in _PROGRAMS} | {"python": platform.python_version()}


def today() -> datetime.date:
    """Return the report's date. SOURCE_DATE_EPOCH fixes it, as reproducible builds expect."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise InputError("bad_source_date_epoch", value=epoch) from None
