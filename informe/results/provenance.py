"""When a report was made, and with what."""

import datetime
import os
import platform
from functools import cache
from importlib.metadata import version

from informe.errors import InputError
from informe.messages import quoted
from informe.results import Provenance

_PROGRAMS = ("informe", "numpy", "pyarrow", "matplotlib", "weasyprint")


def provenance(own_templates: bool) -> Provenance:
    return Provenance(date=today(), versions=versions(), own_templates=own_templates, wording_checksum=None)


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _PROGRAMS} | {"python": platform.python_version()}


def today() -> datetime.date:
    """SOURCE_DATE_EPOCH fixes the date, as reproducible builds expect."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH debe ser un número de segundos, no {quoted(epoch)}.") from None
